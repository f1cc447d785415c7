//! The pages that a guest maps for itself, and its memory limit.

use std::ops::Range;

use palisade_validate::layout::PAGE_BYTES;
use rustix::io::{Errno, Result};

use crate::space::{Access, Space};

/// Mappings avoid this much at the start while they can, so that the break has room to grow.
const BREAK_ROOM_BYTES: u32 = 256 << 20;

pub struct Heap {
    area: Range<u32>,
    program_break: u32,
    used_bytes: u64,
    limit_bytes: u64,
}

impl Heap {
    pub fn new(area: Range<u32>, limit_bytes: u64) -> Self {
        Self { program_break: area.start, area, used_bytes: 0, limit_bytes }
    }

    /// Returns where the break is, which is where it was if it cannot move.
    pub fn move_break(&mut self, space: &mut Space, wanted: u32) -> u32 {
        if self.area.contains(&wanted) {
            let [old, new] = [self.program_break, wanted].map(|end| end.next_multiple_of(PAGE_BYTES));
            let outcome =
                if new > old { self.grow(space, old..new, Access::Write) } else { self.unmap(space, new..old) };
            self.program_break = outcome.map_or(self.program_break, |()| wanted);
        }
        self.program_break
    }

    /// The pages that a guest means, if they are all in the heap.
    pub fn pages(&self, start: u32, len: usize) -> Result<Range<u32>> {
        let end = start.checked_add(whole_pages(len)?).filter(|&end| end <= self.area.end);
        end.filter(|_| start >= self.area.start && start.is_multiple_of(PAGE_BYTES))
            .map(|end| start..end)
            .ok_or(Errno::INVAL)
    }

    pub fn map(&mut self, space: &mut Space, len: usize, access: Access) -> Result<u32> {
        let pages = self.find_free(space, whole_pages(len)?)?;
        self.grow(space, pages.clone(), access).map(|()| pages.start)
    }

    /// Replaces whatever is there with zeros.
    pub fn map_at(&mut self, space: &mut Space, pages: Range<u32>, access: Access) -> Result<()> {
        self.check_limit(pages.len() as u64 - mapped_bytes(space, &pages))?;
        self.unmap(space, pages.clone())?;
        self.grow(space, pages, access)
    }

    pub fn unmap(&mut self, space: &mut Space, pages: Range<u32>) -> Result<()> {
        self.charging(space, pages, Space::unmap)
    }

    pub fn protect(&mut self, space: &mut Space, pages: Range<u32>, access: Access) -> Result<()> {
        if mapped_bytes(space, &pages) != pages.len() as u64 {
            return Err(Errno::NOMEM);
        }
        space.protect(pages, access)
    }

    /// Changes the length of writable pages, where they are if it can. Returns their start.
    pub fn resize(&mut self, space: &mut Space, old: Range<u32>, len: usize, may_move: bool) -> Result<u32> {
        if !space.allows(old.start, old.len(), |access| access == Access::Write) {
            return Err(Errno::FAULT);
        }
        let len = whole_pages(len)?;
        if len as usize <= old.len() {
            return self.unmap(space, old.start + len..old.end).map(|()| old.start);
        }
        let added = len as usize - old.len();
        self.check_limit(added as u64)?;
        match self.pages(old.end, added).and_then(|pages| self.grow(space, pages, Access::Write)) {
            Ok(()) => Ok(old.start),
            Err(_) if may_move => self.relocate(space, old, len),
            Err(_) => Err(Errno::NOMEM),
        }
    }

    /// It copies, because the kernel's way to move pages would leave a hole in the reservation for a moment. Each
    /// piece is given up at once, so the limit is passed by at most one piece.
    fn relocate(&mut self, space: &mut Space, old: Range<u32>, len: u32) -> Result<u32> {
        const PIECE_BYTES: usize = 256 << 10;
        let new = self.find_free(space, len)?;
        self.charging(space, new.clone(), |space, pages| space.protect(pages, Access::Write))?;
        let mut piece = Vec::new();
        for start in old.clone().step_by(PIECE_BYTES) {
            let pages = start..old.end.min(start.saturating_add(PIECE_BYTES as u32));
            space.bytes(start, pages.len()).ok_or(Errno::FAULT)?.clone_into(&mut piece);
            space.bytes_mut(new.start + (start - old.start), piece.len()).ok_or(Errno::FAULT)?.copy_from_slice(&piece);
            self.unmap(space, pages)?;
        }
        Ok(new.start)
    }

    fn grow(&mut self, space: &mut Space, pages: Range<u32>, access: Access) -> Result<()> {
        self.check_limit(pages.len() as u64)?;
        if mapped_bytes(space, &pages) != 0 {
            return Err(Errno::NOMEM);
        }
        self.charging(space, pages, |space, pages| space.protect(pages, access))
    }

    /// Keeps count of what a change really did, even if it failed.
    fn charging(
        &mut self,
        space: &mut Space,
        pages: Range<u32>,
        change: impl FnOnce(&mut Space, Range<u32>) -> Result<()>,
    ) -> Result<()> {
        if pages.is_empty() {
            return Ok(());
        }
        self.used_bytes -= mapped_bytes(space, &pages);
        let outcome = change(space, pages.clone());
        self.used_bytes += mapped_bytes(space, &pages);
        outcome
    }

    fn check_limit(&self, more_bytes: u64) -> Result<()> {
        if self.used_bytes + more_bytes <= self.limit_bytes { Ok(()) } else { Err(Errno::NOMEM) }
    }

    fn find_free(&self, space: &Space, len: u32) -> Result<Range<u32>> {
        let first_fit = |mut start: u32| {
            for (region, _) in space.regions_in(start..self.area.end) {
                if region.start.saturating_sub(start) >= len {
                    break;
                }
                start = region.end;
            }
            self.pages(start, len as usize).ok()
        };
        let preferred = (self.area.start + BREAK_ROOM_BYTES).min(self.area.end);
        first_fit(preferred).or_else(|| first_fit(self.area.start)).ok_or(Errno::NOMEM)
    }
}

fn whole_pages(len: usize) -> Result<u32> {
    match u32::try_from(len).ok().and_then(|len| len.checked_next_multiple_of(PAGE_BYTES)) {
        Some(0) => Err(Errno::INVAL),
        rounded => rounded.ok_or(Errno::NOMEM),
    }
}

fn mapped_bytes(space: &Space, pages: &Range<u32>) -> u64 {
    let overlap = |(region, _): (Range<u32>, _)| u64::from(region.end.min(pages.end) - region.start.max(pages.start));
    space.regions_in(pages.clone()).map(overlap).sum()
}

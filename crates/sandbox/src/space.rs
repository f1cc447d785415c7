//! The address space of one sandbox, and the record of what is mapped in it.
//!
//! The whole space and its guards stay reserved for as long as it lives: pages are replaced, never unmapped, so
//! nothing of the host's can come to lie there. Slices are lent only where the record says that pages are mapped.

#![expect(unsafe_code, reason = "maps memory")]

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::{ptr, slice};

use palisade_validate::layout::{PAGE_BYTES, TARGET_MAP_DISTANCE};
use rustix::io::{Errno, Result};
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};

use crate::switch::{self, MACHINE};

pub const WORD_BYTES: usize = size_of::<usize>();

/// Each region may be a mapping of its own, and the kernel limits those for the whole process.
const MOST_REGIONS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    None,
    Read,
    Write,
    Execute,
}

impl Access {
    fn flags(self) -> MprotectFlags {
        match self {
            Self::None => MprotectFlags::empty(),
            Self::Read => MprotectFlags::READ,
            Self::Write => MprotectFlags::READ | MprotectFlags::WRITE,
            Self::Execute => MprotectFlags::READ | MprotectFlags::EXEC,
        }
    }
}

/// Addresses are offsets from the base.
pub struct Space {
    base: usize,
    /// By their starts, each with its end. Neighbours differ in their access.
    regions: BTreeMap<u32, (u32, Access)>,
}

impl Space {
    pub fn new() -> crate::Result<Self> {
        Ok(Self { base: switch::reserve()?, regions: BTreeMap::new() })
    }

    #[inline]
    pub fn base(&self) -> usize {
        self.base
    }

    /// Forgets everything, the target map included.
    pub fn clear(&mut self) -> Result<()> {
        while let Some((&start, &(end, _))) = self.regions.first_key_value() {
            self.unmap(start..end)?;
        }
        if switch::BUNDLE_BYTES.is_none() {
            // SAFETY: the target map is within the lower guard, which is reserved for this space.
            unsafe { discard(self.target_address(0)..self.base) }?;
        }
        Ok(())
    }

    /// Gives pages an access. Those that were not mapped are zero.
    pub fn protect(&mut self, pages: Range<u32>, access: Access) -> Result<()> {
        self.check_room()?;
        // If the call fails half way, the host must not count on these pages.
        self.record(pages.clone(), Some(Access::None));
        let host = self.host_pages(&pages);
        // SAFETY: the pages are reserved for this space, and `&mut self` shows that no slice of them is on loan.
        unsafe { mm::mprotect(host.start as _, host.len(), access.flags()) }?;
        if access == Access::Execute {
            switch::flush_code(host);
        }
        self.record(pages, Some(access));
        Ok(())
    }

    pub fn unmap(&mut self, pages: Range<u32>) -> Result<()> {
        if self.regions_in(pages.clone()).all(|(region, _)| region.start < pages.start && region.end > pages.end) {
            self.check_room()?;
        }
        // SAFETY: as in `protect`.
        unsafe { discard(self.host_pages(&pages)) }?;
        self.record(pages, None);
        Ok(())
    }

    /// Maps a private copy of the same offsets of a sealed file.
    pub fn map_file(&mut self, pages: Range<u32>, file: &File, access: Access) -> Result<()> {
        // SAFETY: as in `protect`.
        unsafe { map_file(self.host_pages(&pages), file, pages.start.into(), access) }?;
        self.record(pages, Some(access));
        Ok(())
    }

    /// Maps the targets of these pages of code, which lie as far above their addresses in the file as they lie below
    /// them in memory.
    pub fn map_targets(&mut self, pages: Range<u32>, file: &File) -> Result<()> {
        // SAFETY: as in `clear`.
        unsafe { map_file(self.target_pages(&pages), file, TARGET_MAP_DISTANCE + u64::from(pages.start), Access::Read) }
    }

    pub fn write_targets(&mut self, address: u32, targets: &[u8]) -> Result<()> {
        let pages = pages_of(address..address + targets.len() as u32);
        let host = self.target_pages(&pages);
        // SAFETY: as in `clear`. The copy lies within the pages that were just made writable.
        unsafe {
            mm::mprotect(host.start as _, host.len(), Access::Write.flags())?;
            let place = host.start + (address - pages.start) as usize;
            ptr::copy_nonoverlapping(targets.as_ptr(), place as *mut u8, targets.len());
            mm::mprotect(host.start as _, host.len(), Access::Read.flags())
        }
    }

    /// Whether a branch may land at `address`.
    pub fn is_target(&self, address: u32) -> bool {
        let is_code = self.allows(address, 1, |access| access == Access::Execute);
        match switch::BUNDLE_BYTES {
            Some(bundle_bytes) => is_code && address.is_multiple_of(bundle_bytes),
            // SAFETY: a page's targets are mapped before it becomes code.
            None => is_code && unsafe { *(self.target_address(address) as *const u8) } != 0,
        }
    }

    pub fn bytes(&self, address: u32, len: usize) -> Option<&[u8]> {
        if len == 0 {
            return Some(&[]);
        }
        let is_readable = self.allows(address, len, |access| access != Access::None);
        // SAFETY: the pages are readable, and neither the guest nor anything else can change them without `&mut self`.
        is_readable.then(|| unsafe { slice::from_raw_parts(self.host(address), len) })
    }

    pub fn bytes_mut(&mut self, address: u32, len: usize) -> Option<&mut [u8]> {
        if len == 0 {
            return Some(&mut []);
        }
        let is_writable = self.allows(address, len, |access| access == Access::Write);
        // SAFETY: the pages are writable, and the loan is the only one.
        is_writable.then(|| unsafe { slice::from_raw_parts_mut(self.host(address), len) })
    }

    /// `pointer` is as the guest holds it.
    pub fn read_word(&self, pointer: usize) -> Option<usize> {
        Some(usize::from_le_bytes(*self.bytes(pointer as u32, WORD_BYTES)?.first_chunk()?))
    }

    /// The bytes before the next zero.
    pub fn c_string(&self, address: u32) -> Option<&[u8]> {
        let mut len = 0;
        loop {
            let next = address.checked_add(len)?;
            let page = self.bytes(next, (PAGE_BYTES - next % PAGE_BYTES) as usize)?;
            match page.iter().position(|&byte| byte == 0) {
                Some(end) => return self.bytes(address, len as usize + end),
                None => len += page.len() as u32,
            }
        }
    }

    /// Whether all the bytes are mapped, with an access that suits.
    pub fn allows(&self, address: u32, len: usize, suits: impl Fn(Access) -> bool) -> bool {
        let Some(end) = u32::try_from(len).ok().and_then(|len| address.checked_add(len)) else { return false };
        let mut reached = address;
        while reached < end {
            match self.regions.range(..=reached).next_back() {
                Some((_, &(end, access))) if end > reached && suits(access) => reached = end,
                _ => return false,
            }
        }
        true
    }

    /// The whole of each region that overlaps `range`, in rising order.
    pub fn regions_in(&self, range: Range<u32>) -> impl Iterator<Item = (Range<u32>, Access)> {
        let before = self.regions.range(..range.start).next_back().filter(|(_, (end, _))| *end > range.start);
        before.into_iter().chain(self.regions.range(range)).map(|(&start, &(end, access))| (start..end, access))
    }

    fn check_room(&self) -> Result<()> {
        if self.regions.len() < MOST_REGIONS { Ok(()) } else { Err(Errno::NOMEM) }
    }

    fn record(&mut self, pages: Range<u32>, access: Option<Access>) {
        let mut joined = pages.clone();
        for (region, old) in Vec::from_iter(self.regions_in(pages.start - 1..pages.end + 1)) {
            self.regions.remove(&region.start);
            if Some(old) == access {
                joined = joined.start.min(region.start)..joined.end.max(region.end);
                continue;
            }
            let rests = [region.start..region.end.min(pages.start), region.start.max(pages.end)..region.end];
            self.regions
                .extend(rests.into_iter().filter(|rest| !rest.is_empty()).map(|rest| (rest.start, (rest.end, old))));
        }
        self.regions.extend(access.map(|access| (joined.start, (joined.end, access))));
    }

    fn host(&self, address: u32) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.base + address as usize)
    }

    fn host_pages(&self, pages: &Range<u32>) -> Range<usize> {
        assert!(pages.start >= 0x10000 && pages.start < pages.end && u64::from(pages.end) < MACHINE.sandbox_bytes());
        assert_eq!(pages_of(pages.clone()), *pages);
        self.base + pages.start as usize..self.base + pages.end as usize
    }

    fn target_address(&self, address: u32) -> usize {
        assert!(switch::BUNDLE_BYTES.is_none() && u64::from(address) < TARGET_MAP_DISTANCE);
        self.base - TARGET_MAP_DISTANCE as usize + address as usize
    }

    fn target_pages(&self, pages: &Range<u32>) -> Range<usize> {
        self.target_address(pages.start)..self.target_address(pages.end)
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        // On ARM the next space gets the same range, and must not find anything there.
        if self.clear().is_ok() {
            // SAFETY: the base came from `reserve`, and nothing is on loan.
            unsafe { switch::release(self.base) };
        }
    }
}

/// The whole pages that hold `range`.
pub fn pages_of(range: Range<u32>) -> Range<u32> {
    range.start / PAGE_BYTES * PAGE_BYTES..range.end.next_multiple_of(PAGE_BYTES)
}

/// Puts inaccessible zero pages in place of whatever is there.
///
/// # Safety
/// The caller owns the range, and has no reference into it.
pub unsafe fn discard(host: Range<usize>) -> Result<()> {
    let flags = MapFlags::PRIVATE | MapFlags::FIXED | MapFlags::NORESERVE;
    // SAFETY: the caller owns the range.
    unsafe { mm::mmap_anonymous(host.start as _, host.len(), ProtFlags::empty(), flags) }.map(drop)
}

/// # Safety
/// As for [`discard`].
unsafe fn map_file(host: Range<usize>, file: &File, offset: u64, access: Access) -> Result<()> {
    let (access, flags) = (ProtFlags::from_bits_retain(access.flags().bits()), MapFlags::PRIVATE | MapFlags::FIXED);
    // SAFETY: the caller owns the range, and a sealed file cannot change or shrink under it.
    unsafe { mm::mmap(host.start as _, host.len(), access, flags, file, offset) }.map(drop)
}

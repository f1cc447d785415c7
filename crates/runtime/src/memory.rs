//! The memory of a program that runs in this process, unconfined.
//!
//! A page of code is never writable once it is executable. To add to one, a longer copy is made elsewhere, made
//! executable, and moved over the old page in one step, which threads that are running there do not notice.

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, ptr};

use memmap2::MmapMut;
use palisade_ir::{Error, Result};

use crate::space::{Extent, Parts, Space, WORD_BYTES};
use crate::{Libraries, machine};

pub const PAGE_BYTES: u64 = 4096;

/// The room for code that is added later, and as much again for its data. It takes only address space.
const ROOM_BYTES: u64 = if WORD_BYTES == 8 { 256 << 20 } else { 64 << 20 };
/// Data is made writable in steps of this much, since that is what counts against a memory limit.
const STEP_BYTES: u64 = 64 << 10;
/// Held back, so that a program which has used up its memory can still call the function that says so.
const SPARE_BYTES: usize = 1 << 20;

pub struct OwnMemory {
    libraries: Libraries,
    room_bytes: u64,
    spare: Option<MmapMut>,
    /// What is free, once there is a first object.
    arenas: Option<Parts<Arena>>,
    /// The addresses of all code, and of the whole index.
    pub(crate) code: Range<u64>,
    pub(crate) index: Range<u64>,
}

#[derive(Clone, Copy)]
struct Arena {
    next: u64,
    writable_end: u64,
    end: u64,
}

impl OwnMemory {
    /// For a program of one object.
    pub fn new(libraries: Libraries) -> Self {
        Self { libraries, room_bytes: 0, spare: None, arenas: None, code: 0..0, index: 0..0 }
    }

    /// For a program that grows as it runs.
    pub fn with_room(libraries: Libraries) -> Self {
        Self { room_bytes: ROOM_BYTES, spare: MmapMut::map_anon(SPARE_BYTES).ok(), ..Self::new(libraries) }
    }

    /// # Safety
    /// `address` must be that of a word of an object's data.
    pub unsafe fn read_word(&self, address: u64) -> u64 {
        // SAFETY: as the caller promises.
        unsafe { (address as *const usize).read() as u64 }
    }

    /// The first object's data is last, so that it can have any size and leave all the rest within reach.
    fn reserve_first(&mut self, Parts { code, index, data }: Parts<Extent>) -> io::Result<Parts<u64>> {
        let (room, align) = (self.room_bytes, code.align.max(data.align).max(PAGE_BYTES));
        let sizes = [room, index.size + room / 16, code.size + room, data.size];
        let total = sizes.iter().try_fold(align, |sum, size| sum.checked_add(size.checked_next_multiple_of(align)?));
        let total = total.and_then(|total| usize::try_from(total).ok()).ok_or(io::ErrorKind::OutOfMemory)?;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the kernel chooses addresses that nothing else uses.
        let mut end = match unsafe { libc::mmap(ptr::null_mut(), total, libc::PROT_NONE, flags, -1, 0) } {
            libc::MAP_FAILED => return Err(io::Error::last_os_error()),
            start => (start as u64).next_multiple_of(align),
        };
        let [added_data, index_arena, code_arena, mut first_data] = sizes.map(|size| {
            let next = end;
            end += size.next_multiple_of(align);
            Arena { next, writable_end: next, end }
        });
        (self.code, self.index) = (code_arena.next..code_arena.next, index_arena.next..index_arena.next);
        let arenas = self.arenas.insert(Parts { code: code_arena, index: index_arena, data: added_data });
        Ok(Parts { code: code_arena.next, index: arenas.index.open(index)?, data: first_data.open(data)? })
    }

    /// If `work` lacks memory, it gets the spare for a second try.
    fn with_spare<T>(&mut self, mut work: impl FnMut(&mut Self) -> io::Result<T>) -> io::Result<T> {
        work(self).or_else(|error| {
            let bytes = self.spare.take().ok_or(error)?.len();
            let outcome = work(self);
            let mut sizes = (0..=bytes).rev().step_by(STEP_BYTES as usize);
            self.spare = sizes.find_map(|bytes| MmapMut::map_anon(bytes).ok());
            outcome
        })
    }

    fn reserve_more(&mut self, extents: Parts<Extent>) -> io::Result<Parts<u64>> {
        let arenas = self.arenas.as_mut().expect("there is a first object");
        let data = arenas.data.open(extents.data)?;
        arenas.data.next = data + extents.data.size;
        Ok(Parts { code: arenas.code.fit(extents.code)?, index: arenas.index.open(extents.index)?, data })
    }
}

impl Arena {
    fn fit(&self, extent: Extent) -> io::Result<u64> {
        let start = self.next.next_multiple_of(extent.align.max(1));
        let fits = start.saturating_add(extent.size) <= self.end;
        fits.then_some(start).ok_or_else(|| io::Error::other("there is no room left for more code"))
    }

    /// Makes the next bytes writable.
    fn open(&mut self, extent: Extent) -> io::Result<u64> {
        let start = self.fit(extent)?;
        if start + extent.size > self.writable_end {
            let end = (start + extent.size).next_multiple_of(STEP_BYTES).min(self.end);
            // SAFETY: the pages are this arena's, and have not been in use.
            unsafe { protect(self.writable_end..end, libc::PROT_READ | libc::PROT_WRITE) }?;
            self.writable_end = end;
        }
        Ok(start)
    }
}

impl Space for OwnMemory {
    const HAS_STATIC_THREAD_LOCALS: bool = false;

    fn reserve(&mut self, extents: Parts<Extent>) -> Result<Parts<u64>> {
        let starts = match self.arenas {
            Some(_) => self.with_spare(|this| this.reserve_more(extents)),
            None => self.reserve_first(extents),
        };
        starts.map_err(|error| cannot_map(extents.code.size.saturating_add(extents.data.size), error))
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: the loader writes only to room that `reserve` has just given it.
        unsafe { (address as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    fn write_word(&mut self, address: u64, value: u64) -> Result<()> {
        // SAFETY: the word is an aligned slot of a table in a loaded object, which the program only loads.
        unsafe { AtomicUsize::from_ptr(address as *mut usize) }.store(value as usize, Ordering::Release);
        Ok(())
    }

    fn add_code(&mut self, address: u64, code: &[u8], index: &[u8], frames: Option<u64>) -> Result<()> {
        // SAFETY: `reserve` gave out these addresses, and all that is before them in their first page is code or unused.
        let installed = self.with_spare(|this| unsafe { install(this.code.end, address, code) });
        installed.map_err(|error| cannot_map(code.len() as u64, error))?;
        self.write(self.index.end, index)?;
        (self.code.end, self.index.end) = (address + code.len() as u64, self.index.end + index.len() as u64);
        let arenas = self.arenas.as_mut().expect("room was reserved");
        (arenas.code.next, arenas.index.next) = (self.code.end, self.index.end);
        // SAFETY: the tables are complete and stay mapped.
        unsafe { machine::announce_unwind_tables(self, frames) };
        Ok(())
    }

    fn find(&mut self, name: &CStr) -> Option<u64> {
        self.libraries.find(name)
    }
}

fn cannot_map(bytes: u64, error: io::Error) -> Error {
    Error::unsupported(format!("cannot map the program's {bytes} bytes: {error}"))
}

/// # Safety
/// The pages for `code` must belong to the arena of code, which is in use up to `used_end`.
unsafe fn install(used_end: u64, address: u64, code: &[u8]) -> io::Result<()> {
    let start = address / PAGE_BYTES * PAGE_BYTES;
    let (kept, offset) = (used_end.saturating_sub(start) as usize, (address - start) as usize);
    let len = (offset + code.len()).max(1).next_multiple_of(PAGE_BYTES as usize);
    let mut pages = MmapMut::map_anon(len)?;
    pages.as_chunks_mut().0.fill(machine::FILL);
    // SAFETY: code is readable, and never changes.
    pages[..kept].copy_from_slice(unsafe { std::slice::from_raw_parts(start as *const u8, kept) });
    pages[offset..][..code.len()].copy_from_slice(code);
    let pages = pages.make_exec()?;
    let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
    // SAFETY: the pages that this replaces are the arena's, and every byte of them that is in use stays the same.
    if unsafe { libc::mremap(pages.as_ptr() as *mut c_void, len, len, flags, start as *mut c_void) } == libc::MAP_FAILED
    {
        return Err(io::Error::last_os_error());
    }
    std::mem::forget(pages);
    machine::flush_code(start..start + len as u64);
    Ok(())
}

/// # Safety
/// `pages` must be whole pages that no Rust code will use in a way that `access` forbids.
pub unsafe fn protect(pages: Range<u64>, access: c_int) -> io::Result<()> {
    // SAFETY: as the caller promises.
    let status = unsafe { libc::mprotect(pages.start as *mut c_void, (pages.end - pages.start) as usize, access) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

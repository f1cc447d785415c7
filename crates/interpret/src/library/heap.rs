//! `malloc` and its kin.

use super::errno::{EINVAL, ENOMEM};
use crate::machine::Machine;
use crate::memory::{Allocator, Kind, Request};
use crate::stop::Result;
use crate::word::Pointer;

/// What every block is aligned to.
pub const ALIGN: u64 = 16;

shims! { SHIMS, "":
    "malloc" "p:l" |m, a| m.malloc(a.size(0))?;
    "calloc" "p:ll" |m, a| allocate(m, a.size(0).saturating_mul(a.size(1)), ALIGN, true)?;
    "aligned_alloc" | "memalign" "p:ll" |m, a| allocate(m, a.size(1), a.size(0), false)?;
    "posix_memalign" "i:pll" |m, a| match allocate(m, a.size(2), a.size(1), false)? {
        _ if !a.size(1).is_power_of_two() || a.size(1) < 8 => EINVAL,
        Some(block) => m.memory.set_pointer(a.pointer(0), block).map(|()| 0)?,
        None => ENOMEM,
    };
    "realloc" "p:pl" |m, a| m.realloc(a.pointer(0), a.size(1))?;
    "reallocarray" "p:pll" |m, a| m.realloc(a.pointer(0), a.size(1).saturating_mul(a.size(2)))?;
    "free" ":p" |m, a| m.free(a.pointer(0), Allocator::Malloc)?;
    "malloc_usable_size" "l:p" |m, a| match a.pointer(0) {
        block if block.is_null() => 0,
        block => m.memory.heap_block(block, Allocator::Malloc)?.size,
    };
}

fn allocate(machine: &mut Machine, size: u64, align: u64, is_zeroed: bool) -> Result<Option<Pointer>> {
    if !align.is_power_of_two() {
        return machine.fail(EINVAL, None);
    }
    let request = Request::uninitialised(Kind::Heap(Allocator::Malloc), size, align.max(ALIGN), machine.site());
    match machine.memory.allocate(Request { is_zeroed, ..request }) {
        None => machine.fail(ENOMEM, None),
        block => Ok(block),
    }
}

impl Machine<'_> {
    pub(super) fn malloc(&mut self, size: u64) -> Result<Option<Pointer>> {
        allocate(self, size, ALIGN, false)
    }

    /// A copy of the text, with a zero after it.
    pub(super) fn malloc_string(&mut self, text: &[u8]) -> Result<Option<Pointer>> {
        let Some(copy) = self.malloc(text.len() as u64 + 1)? else { return Ok(None) };
        self.memory.write_string(copy, text).map(|()| Some(copy))
    }

    /// Always moves the block, so that a pointer to the old one is always caught.
    pub(super) fn realloc(&mut self, old: Pointer, size: u64) -> Result<Option<Pointer>> {
        if old.is_null() {
            return self.malloc(size);
        }
        let old_size = self.memory.heap_block(old, Allocator::Malloc)?.size;
        if size == 0 {
            return self.free(old, Allocator::Malloc).map(|()| None);
        }
        let Some(new) = self.malloc(size)? else { return Ok(None) };
        self.memory.hand_over(new, old, size.min(old_size))?;
        self.free(old, Allocator::Malloc).map(|()| Some(new))
    }

    pub(super) fn free(&mut self, block: Pointer, allocator: Allocator) -> Result<()> {
        if block.is_null() { Ok(()) } else { self.memory.free(block, allocator, self.site()) }
    }
}

//! A host that Palisade has no code for. No object loads there, so none of this runs.

use std::ffi::{c_char, c_int, c_void};
use std::ops::Range;

use object::elf;

use crate::OwnMemory;
use crate::link::Referent;

pub const MACHINE: elf::Machine = elf::EM_NONE;
pub const VENEER_BYTES: u64 = 0;
pub const FILL: [u8; 4] = [0; 4];

pub struct Field {
    pub referent: Referent,
}

impl Field {
    pub fn fill(&self, _: &mut [u8], _: u64, _: u64, _: i64) -> bool {
        false
    }
}

pub fn field(_: elf::RelocationType) -> Result<Field, &'static str> {
    Err("another processor")
}

pub fn is_only_a_mark(_: elf::RelocationType) -> bool {
    false
}

pub fn veneer(_: u64, _: u64) -> Option<[u8; 0]> {
    None
}

pub fn flush_code(_: Range<u64>) {}

pub unsafe fn announce_unwind_tables(_: &OwnMemory, _: Option<u64>) {}

pub unsafe fn enter(_: c_int, _: *const *const c_char, _: *const *const c_char, _: usize) -> usize {
    unreachable!()
}

pub unsafe fn call_on_stack(_: usize, _: extern "C" fn(usize) -> usize, _: *mut c_void) -> usize {
    unreachable!()
}

pub fn first_call_entry() -> *const () {
    crate::first_call::resolve as *const ()
}

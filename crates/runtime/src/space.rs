//! What the loader asks of the memory that a program lives in. Addresses are the program's own.

use std::ffi::CStr;

use palisade_ir::Result;

pub const WORD_BYTES: u64 = size_of::<usize>() as u64;

/// Something for each of the places that an object is spread over.
#[derive(Clone, Copy, Default)]
pub struct Parts<T> {
    pub code: T,
    /// ARM's `.ARM.exidx`. The entries of all objects form one table, in the order of their code.
    pub index: T,
    pub data: T,
}

#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub size: u64,
    /// Zero means one.
    pub align: u64,
}

pub trait Space {
    /// Whether each thread-local variable is at a fixed offset from the thread pointer.
    const HAS_STATIC_THREAD_LOCALS: bool;

    /// Finds room for an object, with its data zeroed. The room for code and index is used up only by `add_code`.
    fn reserve(&mut self, extents: Parts<Extent>) -> Result<Parts<u64>>;

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()>;

    /// Another thread sees either the old word or the new one.
    fn write_word(&mut self, address: u64, value: u64) -> Result<()>;

    /// Makes code runnable, and lets the unwinder know its index or the `.eh_frame` at `frames`.
    fn add_code(&mut self, address: u64, code: &[u8], index: &[u8], frames: Option<u64>) -> Result<()>;

    /// A symbol of the libraries that the program is linked with.
    fn find(&mut self, name: &CStr) -> Option<u64>;
}

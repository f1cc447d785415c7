//! A host that has no sandbox. No module loads there, so none of this runs.

use std::ops::Range;

use palisade_validate::{Accepted, Machine};

use super::{Context, Snapshot};

pub const IS_SUPPORTED: bool = false;
pub const MACHINE: Machine = Machine::X86_64;
pub const BUNDLE_BYTES: Option<u32> = None;
pub const INT_REGISTERS: usize = 2;
pub const INT_ARGUMENTS: usize = 2;
pub const INT_RESULT: usize = 0;
pub const RETURN_ADDRESS_BYTES: u32 = 0;
pub const STACK_POINTER: usize = 0;
pub const PROGRAM_COUNTER: usize = 0;

#[derive(Clone, Copy)]
pub struct Lasting;
pub type Kept = ();

macro_rules! never_called {
    ($([$($signature:tt)*])*) => { $(pub $($signature)* { unreachable!("no module loads on this host") })* };
}

impl Lasting {
    never_called! {
        [fn new() -> Self]
        [fn allow_for(&mut self, _: &Accepted)]
        [fn set_thread_pointer(&mut self, _: usize)]
    }
}

never_called! {
    [fn reserve() -> crate::Result<usize>]
    [unsafe fn release(_: usize)]
    [fn is_within_guards(_: usize) -> bool]
    [fn flush_code(_: Range<usize>)]
    [fn trampolines() -> (Vec<u8>, Vec<u8>)]
    [unsafe fn enter(_: *mut Context) -> u32]
    [fn snapshot(_: &Context, _: impl FnOnce() -> usize) -> Snapshot]
    [fn interrupted_registers(_: &libc::mcontext_t) -> Snapshot]
    [fn divert(_: &mut libc::mcontext_t)]
}

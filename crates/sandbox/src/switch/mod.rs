//! Passes control to a guest, and takes it back. All that depends on the host's processor is here.

#![expect(unsafe_code, reason = "enters compiled code")]

#[cfg_attr(target_arch = "x86_64", path = "x86.rs")]
#[cfg_attr(target_arch = "arm", path = "arm.rs")]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "arm")), path = "none.rs")]
mod host;

use std::time::Instant;

pub use host::*;
use palisade_validate::layout::{TRAMPOLINE_BYTES, TRAMPOLINES};

use crate::signals;
use crate::space::Space;

/// The numbers of the trampolines. [`run`] gives the last for a signal.
pub const RETURN: u32 = 0;
pub const SYSTEM_CALL: u32 = 1;
pub const FIRST_CALLBACK: u32 = 16;
pub const TRAMPOLINE_COUNT: u32 = 2048;
pub const SIGNALLED: u32 = TRAMPOLINE_COUNT;

pub const fn trampoline(number: u32) -> u32 {
    TRAMPOLINES + number * TRAMPOLINE_BYTES
}

/// The registers that carry arguments and results.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Passed {
    pub ints: [usize; INT_REGISTERS],
    /// The low 64 bits of each.
    pub floats: [u64; 8],
}

/// A guest's registers by their DWARF numbers, as far as they are known. On x86-64 the last is `rip`.
pub type Snapshot = [usize; 17];

#[derive(Clone, Copy)]
pub struct Signal {
    pub number: i32,
    pub address: usize,
    pub registers: Snapshot,
}

/// One call into a guest. It lives on the host's stack, where the guest cannot reach it.
#[repr(C)]
pub struct Context {
    /// First, because on ARM the guest may read the two words at its start.
    pub lasting: Lasting,
    pub passed: Passed,
    kept: Kept,
    /// An offset from the base. The guest chooses it, so it may point anywhere.
    pub stack: usize,
    /// The function to call, or 0 to return from a trampoline.
    target: usize,
    pub base: usize,
    pub deadline: Option<Instant>,
    pub signal: Option<Signal>,
}

/// An address at which a branch may land. Code is never taken away, so it stays one until the space is cleared.
#[derive(Clone, Copy, Debug)]
pub struct Entry(pub u32);

impl Context {
    #[inline]
    pub fn new(lasting: Lasting, Entry(target): Entry, stack: u32, deadline: Option<Instant>) -> Self {
        let (passed, kept, stack, target) = (Passed::default(), Kept::default(), stack as usize, target as usize);
        Self { lasting, passed, kept, stack, target, base: 0, deadline, signal: None }
    }
}

/// Calls the context's target, or else returns from the trampoline that it last left by. Gives the number of the
/// trampoline by which it leaves next. The thread must have been prepared for signals.
#[inline]
pub fn run(space: &mut Space, context: &mut Context) -> u32 {
    context.base = space.base();
    context.stack &= (MACHINE.sandbox_bytes() - 1) as usize;
    // SAFETY: all code in the space is valid, the target is an entry of it, and the stack pointer is inside it. So the
    // guest can touch only the space, which is borrowed whole, and can leave only by returning here.
    let number = signals::while_running(context, |context| unsafe { enter(context) });
    context.stack = context.stack.wrapping_sub(context.base);
    context.target = 0;
    number
}

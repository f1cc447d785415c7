//! The switch on ARMv7. `r9` points at the context, where a trampoline finds the address of `leave`.
//!
//! The sandbox is the low 1 GiB, so a process has one at a time, and must be linked to leave that range free:
//! `scripts/build-arm` has the options.

use std::arch::{global_asm, naked_asm};
use std::mem::offset_of;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use palisade_validate::arm::FILL;
use palisade_validate::layout::{PAGE_BYTES, TRAMPOLINES};
use palisade_validate::{Accepted, Machine};
use rustix::mm::{self, MprotectFlags};

use super::{Context, RETURN, SIGNALLED, Snapshot, TRAMPOLINE_COUNT, trampoline};
use crate::space::discard;
use crate::{Error, ErrorKind, Result};

pub const IS_SUPPORTED: bool = true;
pub const MACHINE: Machine = Machine::Armv7;
pub const BUNDLE_BYTES: Option<u32> = Some(palisade_validate::arm::BUNDLE_BYTES);

pub const INT_REGISTERS: usize = 4;
pub const INT_ARGUMENTS: usize = 4;
pub const INT_RESULT: usize = 0;
pub const RETURN_ADDRESS_BYTES: u32 = 0;
pub const STACK_POINTER: usize = 13;
pub const PROGRAM_COUNTER: usize = 15;

/// The sandbox from its trampolines on, and the guard above it.
const RESERVED: Range<usize> = TRAMPOLINES as usize..0x4000_2000;

// As part of the program, the range is taken before the dynamic linker can put anything there.
global_asm!(
    ".pushsection .sandbox, \"aw\", %nobits; .globl {name}; .hidden {name}; {name}: .space {len}; .popsection",
    name = sym PALISADE_SANDBOX,
    len = const RESERVED.end - RESERVED.start,
);

unsafe extern "C" {
    static PALISADE_SANDBOX: u8;
    /// The linker's name for the program's own ELF header.
    static __ehdr_start: u8;
}

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// The state that a guest keeps from one call to the next.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Lasting {
    thread_pointers: [usize; 2],
    leave: usize,
    fpscr: u32,
}

#[derive(Default)]
#[repr(C)]
pub struct Kept {
    /// `d8` to `d15`.
    floats: [u64; 8],
    /// `r4` to `r8`, `r10`, `r11` and `lr`.
    ints: [usize; 8],
    host_stack: usize,
}

impl Lasting {
    pub fn new() -> Self {
        Self { thread_pointers: [0; 2], leave: leave as *const () as usize, fpscr: 0 }
    }

    pub fn allow_for(&mut self, _: &Accepted) {}

    pub fn set_thread_pointer(&mut self, value: usize) {
        self.thread_pointers[0] = value;
    }
}

/// Returns the base of the sandbox.
pub fn reserve() -> Result<usize> {
    let [section, code] = std::hint::black_box([&raw const PALISADE_SANDBOX as usize, leave as *const () as usize]);
    // An odd address is that of Thumb code.
    if section != RESERVED.start || code % 2 != 0 {
        let message = "this program is not A32 code that was linked with room for a sandbox";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    static IS_CLAIMED: LazyLock<rustix::io::Result<()>> = LazyLock::new(claim);
    IS_CLAIMED.map_err(|error| Error::io("reserve the sandbox", error))?;
    if IS_TAKEN.swap(true, Ordering::Acquire) {
        return Err(Error::new(ErrorKind::Unsupported, "on ARM a process can have only one instance at a time"));
    }
    Ok(0)
}

/// The linker puts the program's headers just below the section, writable. Unwinding needs to read them.
fn claim() -> rustix::io::Result<()> {
    let headers = &raw const __ehdr_start as usize;
    // SAFETY: the section exists only to be the sandbox, and nothing writes the headers.
    unsafe {
        discard(RESERVED)?;
        if headers < RESERVED.start {
            mm::mprotect(headers as _, RESERVED.start - headers, MprotectFlags::READ)?;
        }
    }
    Ok(())
}

/// # Safety
/// The sandbox was reserved, is empty, and is not used again.
pub unsafe fn release(_: usize) {
    IS_TAKEN.store(false, Ordering::Release);
}

/// Whether an address is in the sandbox or its guards. Linux never maps the last page.
pub fn is_within_guards(address: usize) -> bool {
    address < RESERVED.end || address.wrapping_neg() <= PAGE_BYTES as usize
}

pub fn flush_code(range: Range<usize>) {
    const CACHEFLUSH: libc::c_long = 0xf0002;
    // SAFETY: it changes no memory.
    unsafe { libc::syscall(CACHEFLUSH, range.start, range.end, 0) };
}

/// The code of all the trampolines. It has no target map, and the second bundle of each traps.
pub fn trampolines() -> (Vec<u8>, Vec<u8>) {
    let words = (0..TRAMPOLINE_COUNT).flat_map(|number| {
        // movw ip, #NUMBER; ldr pc, [r9, #leave]
        let way_out = [0xe300_c000 | number, 0xe599_f000 | offset_of!(Context, lasting.leave) as u32];
        way_out.into_iter().chain([FILL; 6])
    });
    (words.flat_map(u32::to_le_bytes).collect(), Vec::new())
}

/// Both halves of the switch name the context's fields alike.
macro_rules! switch_asm {
    ($($line:literal,)* $($name:ident = $value:expr,)*) => {
        naked_asm!(
            ".fpu vfpv3-d16",
            $($line,)*
            $($name = const $value,)*
            ints = const offset_of!(Context, passed.ints),
            floats = const offset_of!(Context, passed.floats),
            kept_floats = const offset_of!(Context, kept.floats),
            kept_ints = const offset_of!(Context, kept.ints),
            host_stack = const offset_of!(Context, kept.host_stack),
            stack = const offset_of!(Context, stack),
            fpscr = const offset_of!(Context, lasting.fpscr),
        )
    };
}

/// Leaves the host's preserved registers and FPSCR on its stack. Then it gives every register that a guest can read a
/// value of the guest's own.
///
/// # Safety
/// See [`super::run`].
#[unsafe(naked)]
pub(super) unsafe extern "C" fn enter(context: *mut Context) -> u32 {
    switch_asm!(
        "vmrs r3, fpscr; push {{r3-r11, lr}}; vpush {{d8-d15}}",
        "mov r9, r0; str sp, [r9, #{host_stack}]",
        "ldr r0, [r9, #{fpscr}]; vmsr fpscr, r0",
        "add r0, r9, #{floats}; vldm r0, {{d0-d7}}; add r0, r9, #{kept_floats}; vldm r0, {{d8-d15}}",
        "add r0, r9, #{kept_ints}; ldm r0, {{r4-r8, r10, r11, lr}}",
        "ldr ip, [r9, #{target}]; cmp ip, #0; moveq ip, lr; movne lr, #{return_trampoline}",
        "mov r0, #0; msr APSR_nzcvqg, r0",
        "ldr sp, [r9, #{stack}]; add r0, r9, #{ints}; ldm r0, {{r0-r3}}",
        "bic ip, ip, #0xc000000f; bx ip",
        target = offset_of!(Context, target),
        return_trampoline = trampoline(RETURN),
    )
}

/// Returns from `enter`. A trampoline has put its number in `ip`.
#[unsafe(naked)]
unsafe extern "C" fn leave() {
    switch_asm!(
        "str sp, [r9, #{stack}]; ldr sp, [r9, #{host_stack}]",
        "str r0, [r9, #{ints}]; add r0, r9, #{ints}; stmib r0, {{r1-r3}}",
        "add r0, r9, #{kept_ints}; stm r0, {{r4-r8, r10, r11, lr}}",
        "add r0, r9, #{floats}; vstm r0, {{d0-d7}}; add r0, r9, #{kept_floats}; vstm r0, {{d8-d15}}",
        "vmrs r0, fpscr; str r0, [r9, #{fpscr}]",
        "vpop {{d8-d15}}; pop {{r3-r11, lr}}; vmsr fpscr, r3; mov r0, ip; bx lr",
    )
}

/// The registers of a guest that has just called a trampoline.
pub fn snapshot(context: &Context, _: impl FnOnce() -> usize) -> Snapshot {
    let mut registers = Snapshot::default();
    let numbers = [4, 5, 6, 7, 8, 10, 11, PROGRAM_COUNTER];
    numbers.into_iter().zip(context.kept.ints).for_each(|(number, value)| registers[number] = value);
    registers[STACK_POINTER] = context.stack;
    registers
}

pub fn interrupted_registers(machine: &libc::mcontext_t) -> Snapshot {
    let m = machine;
    [
        m.arm_r0, m.arm_r1, m.arm_r2, m.arm_r3, m.arm_r4, m.arm_r5, m.arm_r6, m.arm_r7, m.arm_r8, 0, m.arm_r10,
        m.arm_fp, m.arm_ip, m.arm_sp, m.arm_lr, m.arm_pc, 0,
    ]
    .map(|value| value as usize)
}

/// Makes an interrupted guest leave, as if by a trampoline.
pub fn divert(machine: &mut libc::mcontext_t) {
    (machine.arm_ip, machine.arm_pc) = (SIGNALLED, leave as *const () as _);
}

//! The switch on x86-64.
//!
//! The lowest page of a sandbox's reservation, which no accepted instruction can reach, holds the address of `leave`
//! and the host's stack pointer. The trampolines find it from `r14`, so they hold no address of the host's.

use std::arch::{asm, naked_asm};
use std::mem::offset_of;
use std::ops::Range;
use std::ptr;
use std::sync::LazyLock;

use palisade_validate::layout::{PAGE_BYTES, TARGET_MAP_DISTANCE, TRAMPOLINE_BYTES, X86_64_REACH};
use palisade_validate::{Accepted, Machine};
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};

use super::{Context, RETURN, SIGNALLED, Snapshot, TRAMPOLINE_COUNT, trampoline};
use crate::{Error, Result};

pub const IS_SUPPORTED: bool = true;
pub const MACHINE: Machine = Machine::X86_64;
/// There is a target map instead.
pub const BUNDLE_BYTES: Option<u32> = None;

/// The six arguments, and `rax`.
pub const INT_REGISTERS: usize = 7;
pub const INT_ARGUMENTS: usize = 6;
pub const INT_RESULT: usize = 6;
pub const RETURN_ADDRESS_BYTES: u32 = 8;
pub const STACK_POINTER: usize = 7;
pub const PROGRAM_COUNTER: usize = 16;

const BELOW_BYTES: usize = 1 << 32;
const ABOVE_BYTES: usize = X86_64_REACH.next_multiple_of(1 << 32) as usize;

/// Two trampolines' room holds code by which the host enters. Being in the sandbox, it may fault.
const CALL_GATE_ROOM: u32 = trampoline(14);
const RETURN_GATE: u32 = trampoline(15);
/// It checks nothing, so it lies behind a `hlt`, where no branch of the guest's can land.
const CALL_GATE: u32 = CALL_GATE_ROOM + 1;

/// The psABI's initial states, in which all exceptions are masked.
const USUAL_MXCSR: u32 = 0x1f80;
const USUAL_X87_CONTROL: u16 = 0x37f;

const HAS_AVX: u8 = 1;
const HAS_GS_INSTRUCTIONS: u8 = 2;
const USES_X87: u8 = 4;
const USES_MXCSR: u8 = 8;

/// The state that a guest keeps from one call to the next.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Lasting {
    mxcsr: u32,
    x87_control: u16,
    flags: u8,
}

/// `rbx`, `rbp`, `r12`, `r13` and `r15`.
#[derive(Default)]
#[repr(C)]
pub struct Kept([usize; 5]);

impl Lasting {
    pub fn new() -> Self {
        static OF_PROCESSOR: LazyLock<u8> = LazyLock::new(|| {
            const HWCAP2_FSGSBASE: usize = 2;
            let has_gs_instructions = rustix::param::linux_hwcap().1 & HWCAP2_FSGSBASE != 0;
            u8::from(is_x86_feature_detected!("avx")) * HAS_AVX + u8::from(has_gs_instructions) * HAS_GS_INSTRUCTIONS
        });
        Self { mxcsr: USUAL_MXCSR, x87_control: USUAL_X87_CONTROL, flags: *OF_PROCESSOR }
    }

    /// Control state that no code can see or change need not be switched.
    pub fn allow_for(&mut self, code: &Accepted) {
        self.flags |= (u8::from(code.uses_x87) * USES_X87) | (u8::from(code.uses_mxcsr) * USES_MXCSR);
    }

    pub fn set_thread_pointer(&mut self, _: usize) {}
}

/// Returns the base of a new sandbox.
pub fn reserve() -> Result<usize> {
    let (len, flags) = (BELOW_BYTES + ABOVE_BYTES + (1 << 32), MapFlags::PRIVATE | MapFlags::NORESERVE);
    let failed = |error| Error::io("reserve 48 GiB of address space for a sandbox", error);
    // SAFETY: the kernel chooses a free range, and the rest touches only that.
    unsafe {
        let start = mm::mmap_anonymous(ptr::null_mut(), len, ProtFlags::empty(), flags).map_err(failed)? as usize;
        let base = (start + BELOW_BYTES).next_multiple_of(1 << 32);
        for spare in [start..base - BELOW_BYTES, base + ABOVE_BYTES..start + len] {
            _ = mm::munmap(spare.start as _, spare.len());
        }
        let page = (base - BELOW_BYTES) as *mut usize;
        if let Err(error) = mm::mprotect(page.cast(), PAGE_BYTES as usize, MprotectFlags::READ | MprotectFlags::WRITE) {
            release(base);
            return Err(failed(error));
        }
        page.write(leave as *const () as usize);
        Ok(base)
    }
}

/// # Safety
/// `base` came from [`reserve`], and is not used again.
pub unsafe fn release(base: usize) {
    // SAFETY: this is the range that was reserved.
    _ = unsafe { mm::munmap((base - BELOW_BYTES) as _, BELOW_BYTES + ABOVE_BYTES) };
}

/// Whether an address, as an offset from the base, is in the sandbox or its guards.
pub fn is_within_guards(offset: usize) -> bool {
    offset < ABOVE_BYTES || offset.wrapping_neg() <= TARGET_MAP_DISTANCE as usize
}

pub fn flush_code(_: Range<usize>) {}

/// The code of all the trampolines, and its targets.
///
/// A guest can branch to each target, and directly to the start of each trampoline, with anything in its registers.
pub fn trampolines() -> (Vec<u8>, Vec<u8>) {
    // mov r11d, NUMBER; mov r10, -BELOW_BYTES; jmp [r14 + r10]
    let way_out = |number: u32| {
        let distance = BELOW_BYTES.wrapping_neg().to_le_bytes();
        [&[0x41, 0xbb][..], &number.to_le_bytes(), &[0x49, 0xba], &distance, &[0x43, 0xff, 0x24, 0x16]].concat()
    };
    const HLT_THEN_CALL_R11: [u8; 4] = [0xf4, 0x41, 0xff, 0xd3];
    // The sequence by which any function returns, with `hlt` for its trap.
    const CHECKED_RETURN: &[u8] = b"\x44\x8b\x1c\x24\x47\x38\xb4\x1e\0\0\0\x80\x74\x08\x4d\x01\xf3\x4c\x89\x1c\x24\xc3";
    let len = (TRAMPOLINE_COUNT * TRAMPOLINE_BYTES) as usize;
    let (mut code, mut targets) = (vec![MACHINE.fill()[0]; len], vec![0; len]);
    for (number, start) in (0..TRAMPOLINE_COUNT).zip((0..).step_by(TRAMPOLINE_BYTES as usize)) {
        let (bytes, target) = match trampoline(number) {
            CALL_GATE_ROOM => ([&HLT_THEN_CALL_R11[..], &way_out(RETURN)].concat(), HLT_THEN_CALL_R11.len()),
            RETURN_GATE => (CHECKED_RETURN.to_vec(), 0),
            _ => (way_out(number), 0),
        };
        code[start..start + bytes.len()].copy_from_slice(&bytes);
        targets[start + target] = 1;
    }
    (code, targets)
}

/// # Safety
/// See [`super::run`].
#[inline]
pub(super) unsafe fn enter(context: *mut Context) -> u32 {
    const ARCH_SET_GS: libc::c_int = 0x1001;
    // SAFETY: the caller vouches for the context. No Linux ABI gives `gs` a meaning, so it is left as it is set here.
    unsafe {
        let base = (*context).base;
        if (*context).lasting.flags & HAS_GS_INSTRUCTIONS != 0 {
            // Writing the base is ten times slower than reading it.
            asm!("rdgsbase {old}", "cmp {old}, {new}", "je 2f", "wrgsbase {new}", "2:",
                old = out(reg) _, new = in(reg) base, options(nomem, nostack));
        } else {
            assert_eq!(libc::syscall(libc::SYS_arch_prctl, ARCH_SET_GS, base), 0, "cannot set the base of gs");
        }
        switch(context)
    }
}

/// Both halves of the switch name the context's fields alike.
macro_rules! switch_asm {
    ($($line:literal,)* $($name:ident = $value:expr,)*) => {
        naked_asm!(
            $($line,)*
            $($name = const $value,)*
            ints = const offset_of!(Context, passed.ints),
            floats = const offset_of!(Context, passed.floats),
            kept = const offset_of!(Context, kept),
            stack = const offset_of!(Context, stack),
            mxcsr = const offset_of!(Context, lasting.mxcsr),
            x87_control = const offset_of!(Context, lasting.x87_control),
            flags = const offset_of!(Context, lasting.flags),
            has_avx = const HAS_AVX,
            uses_x87 = const USES_X87,
            uses_mxcsr = const USES_MXCSR,
        )
    };
}

/// Leaves on the host's stack: the context, the host's MXCSR and x87 control word, and its preserved registers. Then
/// it gives every register that a guest can read a value of the guest's own.
#[unsafe(naked)]
unsafe extern "C" fn switch(context: *mut Context) -> u32 {
    switch_asm!(
        "push rbx; push rbp; push r12; push r13; push r14; push r15; push rax; push rdi",
        "mov r14, [rdi + {base}]; mov rax, -{below}; mov [r14 + rax + 8], rsp",
        "movzx eax, byte ptr [rdi + {flags}]",
        "test al, {uses_mxcsr}; jz 2f; stmxcsr [rsp + 8]; ldmxcsr [rdi + {mxcsr}]; 2:",
        "test al, {uses_x87}; jz 2f; fnstcw [rsp + 12]; movzx ecx, word ptr [rsp + 12]",
        "cmp cx, [rdi + {x87_control}]; je 2f; fldcw [rdi + {x87_control}]; 2:",
        "test al, {has_avx}; jz 2f; vzeroupper; 2:",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; movq xmm\\n, [rdi + {floats} + 8 * \\n]; .endr",
        ".irp n, 8, 9, 10, 11, 12, 13, 14, 15; xorps xmm\\n, xmm\\n; .endr",
        "mov rbx, [rdi + {kept}]; mov rbp, [rdi + {kept} + 8]; mov r12, [rdi + {kept} + 16]",
        "mov r13, [rdi + {kept} + 24]; mov r15, [rdi + {kept} + 32]",
        "mov r11, [rdi + {target}]; lea r10, [r14 + {call_gate}]; lea rax, [r14 + {return_gate}]",
        "test r11, r11; cmovz r10, rax; add r11, r14",
        "mov rax, [rdi + {stack}]; lea rsp, [r14 + rax]",
        "mov rsi, [rdi + {ints} + 8]; mov rdx, [rdi + {ints} + 16]; mov rcx, [rdi + {ints} + 24]",
        "mov r8, [rdi + {ints} + 32]; mov r9, [rdi + {ints} + 40]; mov rax, [rdi + {ints} + 48]",
        "mov rdi, [rdi + {ints}]; jmp r10",
        base = offset_of!(Context, base),
        target = offset_of!(Context, target),
        below = BELOW_BYTES,
        call_gate = CALL_GATE,
        return_gate = RETURN_GATE,
    )
}

/// Returns from `switch`. A trampoline has put its number in `r11`, and `-BELOW_BYTES` in `r10`.
#[unsafe(naked)]
unsafe extern "C" fn leave() {
    switch_asm!(
        "mov r14, [r14 + r10 + 8]; mov r10, rsp; mov rsp, r14; pop r14",
        "mov [r14 + {stack}], r10; mov [r14 + {ints} + 48], rax; movq [r14 + {floats}], xmm0",
        "test r11d, r11d; jz 2f",
        "mov [r14 + {ints}], rdi; mov [r14 + {ints} + 8], rsi; mov [r14 + {ints} + 16], rdx",
        "mov [r14 + {ints} + 24], rcx; mov [r14 + {ints} + 32], r8; mov [r14 + {ints} + 40], r9",
        ".irp n, 1, 2, 3, 4, 5, 6, 7; movq [r14 + {floats} + 8 * \\n], xmm\\n; .endr",
        "mov [r14 + {kept}], rbx; mov [r14 + {kept} + 8], rbp; mov [r14 + {kept} + 16], r12",
        "mov [r14 + {kept} + 24], r13; mov [r14 + {kept} + 32], r15",
        "2: movzx ecx, byte ptr [r14 + {flags}]",
        "test cl, {has_avx}; jz 2f; vzeroupper; 2:",
        "test cl, {uses_mxcsr}; jz 2f; stmxcsr [r14 + {mxcsr}]; ldmxcsr [rsp]; 2:",
        // Only with another control word than the usual one can the guest have left an exception pending, which the
        // next waiting instruction would raise in the host. Asking the status word would cost three plain calls.
        "test cl, {uses_x87}; jz 2f; fnstcw [rsp + 6]; movzx eax, word ptr [rsp + 6]",
        "cmp eax, {usual}; jne 3f; cmp ax, [rsp + 4]; jne 3f; cmp ax, [r14 + {x87_control}]; je 4f",
        "3: mov [r14 + {x87_control}], ax; fnclex; fldcw [rsp + 4]",
        "4: .irp n, 0, 1, 2, 3, 4, 5, 6, 7; ffree st(\\n); .endr",
        "2: mov eax, r11d; pop rcx; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx; ret",
        usual = USUAL_X87_CONTROL,
    )
}

/// The registers of a guest that has just called a trampoline. Only `return_address` can read its stack.
pub fn snapshot(context: &Context, return_address: impl FnOnce() -> usize) -> Snapshot {
    let mut registers = Snapshot::default();
    [3, 6, 12, 13, 15].into_iter().zip(context.kept.0).for_each(|(number, value)| registers[number] = value);
    registers[STACK_POINTER] = context.base.wrapping_add(context.stack).wrapping_add(8);
    registers[PROGRAM_COUNTER] = return_address();
    registers
}

pub fn interrupted_registers(machine: &libc::mcontext_t) -> Snapshot {
    use libc::*;
    let low = [REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP];
    let high = [REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP];
    std::array::from_fn(|number| machine.gregs[*low.get(number).unwrap_or_else(|| &high[number - 8]) as usize] as usize)
}

/// Makes an interrupted guest leave, as if by a trampoline.
pub fn divert(machine: &mut libc::mcontext_t) {
    machine.gregs[libc::REG_R10 as usize] = -(BELOW_BYTES as i64);
    machine.gregs[libc::REG_R11 as usize] = SIGNALLED.into();
    machine.gregs[libc::REG_RIP as usize] = leave as *const () as i64;
}

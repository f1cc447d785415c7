//! What the loader knows about x86-64: its relocations, and the code that stands between Rust and a program.

use std::arch::naked_asm;
use std::ffi::{c_char, c_int, c_void};
use std::ops::Range;

use object::elf;

use crate::OwnMemory;
use crate::link::Referent;

pub const MACHINE: elf::Machine = elf::EM_X86_64;
pub const VENEER_BYTES: u64 = 8;
/// Repeats in the gaps between code. It traps.
pub const FILL: [u8; 4] = [0xcc; 4];

/// `jmp [rip + distance]`, to stand at `address` and jump through the word at `slot`.
pub fn veneer(address: u64, slot: u64) -> Option<[u8; VENEER_BYTES as usize]> {
    let [a, b, c, d] = i32::try_from(slot.wrapping_sub(address + 6) as i64).ok()?.to_le_bytes();
    Some([0xff, 0x25, a, b, c, d, 0xcc, 0xcc])
}

pub struct Field {
    pub referent: Referent,
    bytes: usize,
    is_relative: bool,
}

pub fn is_only_a_mark(relocation: elf::RelocationType) -> bool {
    relocation == elf::R_X86_64_NONE
}

/// The error names what the loader lacks.
pub fn field(relocation: elf::RelocationType) -> Result<Field, &'static str> {
    let relative = |referent, bytes| Ok(Field { referent, bytes, is_relative: true });
    let absolute = |referent, bytes| Ok(Field { referent, bytes, is_relative: false });
    match relocation {
        elf::R_X86_64_64 | elf::R_X86_64_DTPOFF64 => absolute(Referent::Symbol, 8),
        elf::R_X86_64_PC8 => relative(Referent::Symbol, 1),
        elf::R_X86_64_PC16 => relative(Referent::Symbol, 2),
        elf::R_X86_64_PC32 => relative(Referent::Symbol, 4),
        elf::R_X86_64_PC64 => relative(Referent::Symbol, 8),
        elf::R_X86_64_PLT32 => relative(Referent::Function, 4),
        elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX | elf::R_X86_64_TLSGD => {
            relative(Referent::Slot, 4)
        }
        elf::R_X86_64_TPOFF32 => absolute(Referent::ThreadOffset, 4),
        elf::R_X86_64_8 | elf::R_X86_64_16 | elf::R_X86_64_32 | elf::R_X86_64_32S => Err("a truncated address"),
        elf::R_X86_64_GOTTPOFF => Err("a fixed offset from the thread pointer"),
        _ => Err("an unknown relocation"),
    }
}

impl Field {
    /// Writes the field that starts `bytes` and will be at `place`, if the value fits.
    pub fn fill(&self, bytes: &mut [u8], place: u64, target: u64, addend: i64) -> bool {
        let value = target.wrapping_add_signed(addend).wrapping_sub(if self.is_relative { place } else { 0 }) as i64;
        let spare_bits = 64 - 8 * self.bytes;
        let fits = value << spare_bits >> spare_bits == value;
        if fits {
            bytes[..self.bytes].copy_from_slice(&value.to_le_bytes()[..self.bytes]);
        }
        fits
    }
}

/// The processor keeps its caches of code up to date.
pub fn flush_code(_: Range<u64>) {}

/// # Safety
/// `frames` must be the address of a whole `.eh_frame` that stays mapped.
pub unsafe fn announce_unwind_tables(_: &OwnMemory, frames: Option<u64>) {
    unsafe extern "C" {
        fn __register_frame_info(eh_frame: *const c_void, record: *mut [usize; 8]);
    }
    if let Some(frames) = frames {
        // SAFETY: libgcc's record takes six words. Giving it one keeps it out of a `malloc` that may be interrupted.
        unsafe { __register_frame_info(frames as *const c_void, Box::leak(Box::default())) };
    }
}

/// Calls `function` with the other arguments. It has no unwind table, so to an exception or to `pthread_exit` it is
/// the bottom of the stack, and neither reaches a frame of Rust.
#[unsafe(naked)]
pub unsafe extern "C" fn enter(_: c_int, _: *const *const c_char, _: *const *const c_char, function: usize) -> usize {
    naked_asm!("push rax", "call rcx", "pop rcx", "ret")
}

#[unsafe(naked)]
pub unsafe extern "C" fn call_on_stack(_: usize, function: extern "C" fn(usize) -> usize, top: *mut c_void) -> usize {
    naked_asm!("push rbp", "mov rbp, rsp", "mov rsp, rdx", "call rsi", "leave", "ret")
}

/// Where a stub goes until its function is compiled.
pub fn first_call_entry() -> *const () {
    if is_x86_feature_detected!("xsave") { first_call::<1> as *const () } else { first_call::<0> as *const () }
}

/// The stub leaves the address of its slot in `r11`. Every other register is kept, whatever the calling convention.
#[unsafe(naked)]
unsafe extern "C" fn first_call<const HAS_XSAVE: u8>() {
    /// The x87, SSE, AVX and AVX-512 states, and the size of their standard form.
    const STATES: u32 = 0xe7;
    const STATE_BYTES: u32 = 2688;
    const DEFAULT_MXCSR: u32 = 0x1f80;
    naked_asm!(
        "push rbp; mov rbp, rsp",
        "push rax; push rcx; push rdx; push rsi; push rdi; push r8; push r9; push r10",
        "sub rsp, {state_bytes}; and rsp, -64",
        ".if {has_xsave}",
        // `xsave` leaves most of its header alone, and `xrstor` wants zeros there.
        "lea rdi, [rsp + 512]; mov ecx, 8; xor eax, eax; rep stosq",
        "mov eax, {states}; xor edx, edx; xsave [rsp]",
        ".else",
        "fxsave [rsp]",
        ".endif",
        "push {mxcsr}; ldmxcsr [rsp]; pop rax",
        "mov rdi, r11; call {resolve}; mov r11, rax",
        ".if {has_xsave}",
        "mov eax, {states}; xor edx, edx; xrstor [rsp]",
        ".else",
        "fxrstor [rsp]",
        ".endif",
        "lea rsp, [rbp - 64]",
        "pop r10; pop r9; pop r8; pop rdi; pop rsi; pop rdx; pop rcx; pop rax",
        "pop rbp; jmp r11",
        has_xsave = const HAS_XSAVE,
        states = const STATES,
        state_bytes = const STATE_BYTES,
        mxcsr = const DEFAULT_MXCSR,
        resolve = sym crate::first_call::resolve,
    )
}

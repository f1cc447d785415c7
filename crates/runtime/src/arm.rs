//! What the loader knows about ARMv7: its relocations, how its unwinder finds tables, and the code that stands between
//! Rust and a program.

use std::arch::{global_asm, naked_asm};
use std::ffi::{c_char, c_int, c_long, c_void};
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use object::elf;
use palisade_elf::{load_addend, store_addend};

use crate::OwnMemory;
use crate::link::Referent;

pub const MACHINE: elf::Machine = elf::EM_ARM;
pub const VENEER_BYTES: u64 = 12;
/// Repeats in the gaps between code. It traps.
pub const FILL: [u8; 4] = palisade_elf::ARM_FILL;

const INDEX_ENTRY_BYTES: usize = 8;

/// `ldr ip, [pc]; ldr pc, [ip]`, which jumps through the word at `slot`, to Thumb code too.
pub fn veneer(_: u64, slot: u64) -> Option<Vec<u8>> {
    Some([0xe59f_c000, 0xe59c_f000, slot as u32].map(u32::to_le_bytes).concat())
}

pub struct Field {
    pub referent: Referent,
    kind: elf::RelocationType,
    is_relative: bool,
}

pub fn is_only_a_mark(relocation: elf::RelocationType) -> bool {
    matches!(relocation, elf::R_ARM_NONE | elf::R_ARM_V4BX)
}

/// The error names what the loader lacks.
pub fn field(kind: elf::RelocationType) -> Result<Field, &'static str> {
    use elf::*;
    let (referent, is_relative) = match kind {
        R_ARM_ABS32 | R_ARM_TARGET1 | R_ARM_MOVW_ABS_NC | R_ARM_MOVT_ABS | R_ARM_TLS_LDO32 => (Referent::Symbol, false),
        R_ARM_REL32 | R_ARM_MOVW_PREL_NC | R_ARM_MOVT_PREL => (Referent::Symbol, true),
        R_ARM_CALL | R_ARM_JUMP24 | R_ARM_PC24 | R_ARM_PLT32 | R_ARM_PREL31 => (Referent::Function, true),
        R_ARM_GOT_PREL | R_ARM_TARGET2 | R_ARM_TLS_GD32 => (Referent::Slot, true),
        R_ARM_TLS_LE32 => (Referent::ThreadOffset, false),
        R_ARM_ABS8 | R_ARM_ABS16 => return Err("a truncated address"),
        R_ARM_TLS_IE32 => return Err("a fixed offset from the thread pointer"),
        _ => return Err("an unknown relocation"),
    };
    Ok(Field { referent, kind, is_relative })
}

impl Field {
    /// Writes the field that starts `bytes` and will be at `place`, if the value fits. It holds its own addend.
    /// The odd address of Thumb code does not fit a branch, and so gets a veneer.
    pub fn fill(&self, bytes: &mut [u8], place: u64, target: u64, _: i64) -> bool {
        let addend = load_addend(self.kind, bytes).expect("every field that is loaded has an addend");
        let value = target.wrapping_add_signed(addend).wrapping_sub(if self.is_relative { place } else { 0 }) as i32;
        let value = match self.kind {
            elf::R_ARM_MOVW_ABS_NC | elf::R_ARM_MOVW_PREL_NC => (value as i16).into(),
            elf::R_ARM_MOVT_ABS | elf::R_ARM_MOVT_PREL => value >> 16,
            _ => value,
        };
        store_addend(self.kind, bytes, value.into())
    }
}

pub fn flush_code(code: Range<u64>) {
    const CACHE_FLUSH: c_long = 0xf_0002;
    // SAFETY: this changes no memory.
    unsafe { libc::syscall(CACHE_FLUSH, code.start as usize, code.end as usize, 0) };
}

/// The code of a program and its index, both of which only grow. Readers take no lock, as they may be signal handlers.
struct Indexed {
    code_start: usize,
    code_end: AtomicUsize,
    index_start: usize,
    index_end: AtomicUsize,
    next: Option<&'static Self>,
}

static PROGRAMS: AtomicPtr<Indexed> = AtomicPtr::new(ptr::null_mut());

fn programs() -> impl Iterator<Item = &'static Indexed> {
    // SAFETY: the pointer is null or leaked.
    std::iter::successors(unsafe { PROGRAMS.load(Acquire).as_ref() }, |program| program.next)
}

/// # Safety
/// The index must be complete, and stay mapped.
pub unsafe fn announce_unwind_tables(memory: &OwnMemory, _: Option<u64>) {
    let [code_start, code_end, index_start, index_end] =
        [memory.code.start, memory.code.end, memory.index.start, memory.index.end].map(|address| address as usize);
    if let Some(program) = programs().find(|program| program.code_start == code_start) {
        program.index_end.store(index_end, Release);
        return program.code_end.store(code_end, Release);
    }
    crate::exclusively(|| {
        let (code_end, index_end, next) = (code_end.into(), index_end.into(), programs().next());
        PROGRAMS.store(Box::leak(Box::new(Indexed { code_start, code_end, index_start, index_end, next })), Release);
    });
}

// libgcc asks this function of the C library for the index of an address. The linker lets ours take its place.
global_asm!(
    ".globl __gnu_Unwind_Find_exidx",
    ".type __gnu_Unwind_Find_exidx, %function",
    "__gnu_Unwind_Find_exidx: b {find_index}",
    find_index = sym find_index,
);

type FindIndex = unsafe extern "C" fn(usize, &mut c_int) -> usize;

unsafe extern "C" fn find_index(address: usize, count: &mut c_int) -> usize {
    if let Some(program) = programs().find(|one| (one.code_start..one.code_end.load(Acquire)).contains(&address)) {
        *count = ((program.index_end.load(Acquire) - program.index_start) / INDEX_ENTRY_BYTES) as c_int;
        return program.index_start;
    }
    // SAFETY: the C library's function has the same type as this one.
    unsafe {
        let next = libc::dlsym(libc::RTLD_NEXT, c"__gnu_Unwind_Find_exidx".as_ptr());
        std::mem::transmute::<*mut c_void, Option<FindIndex>>(next).map_or(0, |next| next(address, count))
    }
}

/// Calls `function` with the other arguments. It has no unwind table, so to an exception or to `pthread_exit` it is
/// the bottom of the stack, and neither reaches a frame of Rust.
#[unsafe(naked)]
pub unsafe extern "C" fn enter(_: c_int, _: *const *const c_char, _: *const *const c_char, function: usize) -> usize {
    naked_asm!(".fnstart", ".cantunwind", "push {{r4, lr}}", "blx r3", "pop {{r4, pc}}", ".fnend")
}

#[unsafe(naked)]
pub unsafe extern "C" fn call_on_stack(_: usize, function: extern "C" fn(usize) -> usize, top: *mut c_void) -> usize {
    naked_asm!("push {{r4, lr}}", "mov r4, sp", "mov sp, r2", "blx r1", "mov sp, r4", "pop {{r4, pc}}")
}

/// Where a stub goes until its function is compiled.
pub fn first_call_entry() -> *const () {
    first_call as *const ()
}

/// The stub leaves the address of its slot in `ip`.
#[unsafe(naked)]
unsafe extern "C" fn first_call() {
    naked_asm!(
        ".fpu vfpv3-d16",
        "push {{r0-r4, lr}}; vpush {{d0-d7}}",
        "vmrs r4, fpscr; mov r0, #0; vmsr fpscr, r0",
        "mov r0, ip; bl {resolve}; mov ip, r0",
        "vmsr fpscr, r4",
        "vpop {{d0-d7}}; pop {{r0-r4, lr}}",
        "bx ip",
        resolve = sym crate::first_call::resolve,
    )
}

//! What the loader knows about x86-64: its relocations and two scraps of code.

use object::elf;

pub const MACHINE: elf::Machine = elf::EM_X86_64;
pub const IS_HOST: bool = cfg!(target_arch = "x86_64");
pub const PAGE_BYTES: u64 = 4096;
pub const STUB_BYTES: u64 = 8;

/// `push rax; call rcx; pop rcx; ret`: calls its fourth argument with the first three. It has no unwind table, so to
/// an exception or to `pthread_exit` it is the bottom of the stack, and neither reaches a frame of Rust.
pub const ENTRY_THUNK: &[u8] = &[0x50, 0xff, 0xd1, 0x59, 0xc3];

/// `jmp [rip + distance]`, to stand at `stub` and jump through the word at `slot`.
pub fn stub(stub: u64, slot: u64) -> Option<[u8; STUB_BYTES as usize]> {
    let [a, b, c, d] = i32::try_from(slot.wrapping_sub(stub + 6) as i64).ok()?.to_le_bytes();
    Some([0xff, 0x25, a, b, c, d, 0xcc, 0xcc])
}

/// What a relocation refers to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Referent {
    Symbol,
    /// The symbol, or its stub if that is too far away.
    Function,
    /// The symbol's entry in the table of addresses.
    Slot,
}

pub struct Field {
    pub referent: Referent,
    pub bytes: usize,
    pub is_relative: bool,
}

/// The error names what the loader lacks.
pub fn field(relocation: elf::RelocationType) -> Result<Field, &'static str> {
    let relative = |referent, bytes| Ok(Field { referent, bytes, is_relative: true });
    match relocation {
        elf::R_X86_64_64 => Ok(Field { referent: Referent::Symbol, bytes: 8, is_relative: false }),
        elf::R_X86_64_PC8 => relative(Referent::Symbol, 1),
        elf::R_X86_64_PC16 => relative(Referent::Symbol, 2),
        elf::R_X86_64_PC32 => relative(Referent::Symbol, 4),
        elf::R_X86_64_PC64 => relative(Referent::Symbol, 8),
        elf::R_X86_64_PLT32 => relative(Referent::Function, 4),
        elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX | elf::R_X86_64_TLSGD => {
            relative(Referent::Slot, 4)
        }
        elf::R_X86_64_8 | elf::R_X86_64_16 | elf::R_X86_64_32 | elf::R_X86_64_32S => Err("a truncated address"),
        elf::R_X86_64_GOTTPOFF | elf::R_X86_64_TPOFF32 => Err("a fixed offset from the thread pointer"),
        _ => Err("an unknown relocation"),
    }
}

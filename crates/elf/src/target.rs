//! All that this crate knows about a processor and its ABI.

use object::elf;
use palisade_codegen::fragment::RelocationKind;
use palisade_ir::Align;

use crate::listing::Disassembler;
use crate::model::Fixup;

pub struct Target {
    pub(crate) machine: elf::Machine,
    pub(crate) pointer_bytes: u8,
    /// The alignment of a function that is not optimised for size.
    pub(crate) function_align: Align,
    /// Fills the gaps between functions. It traps.
    pub(crate) code_padding: u8,
    pub(crate) relocation_type: fn(Fixup) -> elf::RelocationType,
    /// Writes `distance` into the field that starts `code`, in place of a `Relative` or `Call` relocation.
    pub(crate) resolve_in_code: fn(code: &mut [u8], distance: i32),
    pub(crate) unwind_section_type: elf::SectionType,
    pub(crate) entry_frame: EntryFrame,
    pub(crate) disassemble: Disassembler,
}

/// The frame at a function's first instruction. Registers have their DWARF numbers.
pub(crate) struct EntryFrame {
    pub stack_pointer: u8,
    /// The canonical frame address, counted from the stack pointer.
    pub cfa_offset: i32,
    pub return_address: u8,
    /// Where the return address is, counted from the canonical frame address.
    pub return_address_offset: i32,
}

pub static X86_64: Target = Target {
    machine: elf::EM_X86_64,
    pointer_bytes: 8,
    function_align: Align::from_bytes(16).unwrap(),
    code_padding: 0xcc,
    relocation_type: x86_64_relocation_type,
    resolve_in_code: |code, distance| code[..4].copy_from_slice(&distance.to_le_bytes()),
    unwind_section_type: elf::SHT_X86_64_UNWIND,
    entry_frame: EntryFrame { stack_pointer: 7, cfa_offset: 8, return_address: 16, return_address_offset: -8 },
    disassemble: crate::listing_x86::disassemble,
};

impl Target {
    pub(crate) fn pointer_align(&self) -> Align {
        Align::from_bytes(self.pointer_bytes.into()).expect("a pointer's size is a power of two")
    }
}

fn x86_64_relocation_type(fixup: Fixup) -> elf::RelocationType {
    match fixup {
        Fixup::Foreign(kind) => kind,
        Fixup::Absolute { bytes: 1 } => elf::R_X86_64_8,
        Fixup::Absolute { bytes: 2 } => elf::R_X86_64_16,
        Fixup::Absolute { bytes: 4 } => elf::R_X86_64_32,
        Fixup::Absolute { .. } => elf::R_X86_64_64,
        Fixup::Relative { bytes: 1 } => elf::R_X86_64_PC8,
        Fixup::Relative { bytes: 2 } => elf::R_X86_64_PC16,
        Fixup::Relative { bytes: 4 } | Fixup::Code(RelocationKind::Relative) => elf::R_X86_64_PC32,
        Fixup::Relative { .. } => elf::R_X86_64_PC64,
        Fixup::RelativeStub | Fixup::Code(RelocationKind::Call) => elf::R_X86_64_PLT32,
        Fixup::ThreadOffset => elf::R_X86_64_DTPOFF64,
        Fixup::Code(RelocationKind::Got) => elf::R_X86_64_GOTPCREL,
        Fixup::Code(RelocationKind::GotRelaxable) => elf::R_X86_64_GOTPCRELX,
        Fixup::Code(RelocationKind::GotRelaxableRex) => elf::R_X86_64_REX_GOTPCRELX,
        Fixup::Code(RelocationKind::TlsGeneralDynamic) => elf::R_X86_64_TLSGD,
        Fixup::Code(RelocationKind::TlsInitialExec) => elf::R_X86_64_GOTTPOFF,
        Fixup::Code(RelocationKind::TlsLocalExec) => elf::R_X86_64_TPOFF32,
    }
}

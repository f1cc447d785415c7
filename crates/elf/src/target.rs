//! All that this crate asks of a processor and its ABI.

use object::elf;
use palisade_ir::Align;

use crate::listing::Disassembler;
use crate::model::Fixup;

pub struct Target {
    pub(crate) machine: elf::Machine,
    pub(crate) flags: elf::FileFlags,
    pub(crate) pointer_bytes: u8,
    /// The alignment of a function that is not optimised for size.
    pub(crate) function_align: Align,
    /// Repeats in the gaps between functions. It traps.
    pub(crate) code_padding: [u8; 4],
    pub(crate) relocation_type: fn(Fixup) -> Option<elf::RelocationType>,
    pub(crate) addends: Addends,
    /// Writes `distance` into the field that starts `code`, in place of a direct relocation, if it fits.
    pub(crate) resolve_in_code: fn(code: &mut [u8], distance: i32) -> bool,
    /// Points the branch whose last four bytes start `code` at this distance from its end.
    pub(crate) retarget_branch: fn(code: &mut [u8], distance: i32),
    pub(crate) unwinding: Unwinding,
    pub(crate) entry_frame: EntryFrame,
    pub(crate) assembler: Assembler,
    pub(crate) disassemble: Disassembler,
}

/// Where relocations keep their addends.
pub(crate) enum Addends {
    InTable,
    /// In the field that starts `bytes`. Each fails for an addend or a kind of relocation that it cannot deal with.
    InPlace {
        store: fn(elf::RelocationType, bytes: &mut [u8], addend: i64) -> bool,
        load: fn(elf::RelocationType, bytes: &[u8]) -> Option<i64>,
    },
}

/// What exceptions unwind by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unwinding {
    /// `.eh_frame`, in a section of this type.
    Frames(elf::SectionType),
    /// `.ARM.exidx`
    Index,
}

/// The frame at a function's first instruction. Registers have their DWARF numbers.
pub(crate) struct EntryFrame {
    pub stack_pointer: u16,
    /// The canonical frame address, counted from the stack pointer.
    pub cfa_offset: i32,
    pub return_address: u16,
    /// Where the return address is, counted from the canonical frame address, unless it is in its register.
    pub return_address_offset: Option<i32>,
}

/// The GNU assembler for the target.
pub(crate) struct Assembler {
    pub command: &'static [&'static str],
    /// Undoes what a piece of text may have done to the syntax.
    pub reset: &'static str,
    /// A directive that reserves so many bytes, which count as instructions.
    pub room_for_code: fn(usize) -> String,
    /// Starts a comment.
    pub comment: u8,
}

impl Target {
    pub(crate) fn pointer_align(&self) -> Align {
        Align::from_bytes(self.pointer_bytes.into()).expect("a pointer's size is a power of two")
    }
}

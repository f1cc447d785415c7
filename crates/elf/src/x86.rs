//! x86-64: its relocations, and its instructions for the listing, in Intel's syntax.

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, OpKind, SymbolResolver, SymbolResult};
use object::elf;
use palisade_codegen::fragment::RelocationKind;
use palisade_ir::Align;

use crate::listing::{Instruction, REFERENCE};
use crate::model::Fixup;
use crate::target::{Addends, Assembler, EntryFrame, Target, Unwinding};

pub static X86_64: Target = Target {
    machine: elf::EM_X86_64,
    flags: elf::FileFlags(0),
    pointer_bytes: 8,
    function_align: Align::from_bytes(16).unwrap(),
    code_padding: [0xcc; 4],
    relocation_type,
    addends: Addends::InTable,
    resolve_in_code: |code, distance| {
        write_distance(code, distance);
        true
    },
    retarget_branch: write_distance,
    unwinding: Unwinding::Frames(elf::SHT_X86_64_UNWIND),
    entry_frame: EntryFrame { stack_pointer: 7, cfa_offset: 8, return_address: 16, return_address_offset: Some(-8) },
    assembler: Assembler {
        command: &["as", "--64"],
        reset: ".att_syntax",
        room_for_code: |bytes| format!(".fill {bytes}"),
        comment: b'#',
    },
    disassemble,
};

fn write_distance(code: &mut [u8], distance: i32) {
    code[..4].copy_from_slice(&distance.to_le_bytes());
}

fn relocation_type(fixup: Fixup) -> Option<elf::RelocationType> {
    Some(match fixup {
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
        Fixup::Word(_) | Fixup::Code(RelocationKind::Jump | RelocationKind::Half { .. }) => return None,
    })
}

fn disassemble(code: &[u8], offset: u64) -> Vec<Instruction> {
    let mut formatter = IntelFormatter::with_options(Some(Box::new(Placeholder)), None);
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_show_branch_size(false);
    let decoded = Decoder::with_ip(64, code, offset, DecoderOptions::NONE).into_iter().map(|instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        let target = (0..instruction.op_count()).find_map(|operand| relative_target(&instruction, operand));
        Instruction { range: instruction.ip()..instruction.next_ip(), text, target, origin: instruction.next_ip() }
    });
    decoded.collect()
}

fn relative_target(instruction: &iced_x86::Instruction, operand: u32) -> Option<u64> {
    match instruction.op_kind(operand) {
        OpKind::NearBranch64 => Some(instruction.near_branch_target()),
        OpKind::Memory if instruction.is_ip_rel_memory_operand() => Some(instruction.ip_rel_memory_address()),
        _ => None,
    }
}

struct Placeholder;

impl SymbolResolver for Placeholder {
    fn symbol(
        &mut self,
        instruction: &iced_x86::Instruction,
        _: u32,
        operand: Option<u32>,
        address: u64,
        _: u32,
    ) -> Option<SymbolResult<'_>> {
        relative_target(instruction, operand?).map(|_| SymbolResult::with_str(address, REFERENCE))
    }
}

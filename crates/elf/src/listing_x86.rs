//! Decodes x86-64 instructions for the listing, in Intel's syntax.

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, OpKind, SymbolResolver, SymbolResult};

use crate::listing::{Instruction, REFERENCE};

pub fn disassemble(code: &[u8], offset: u64) -> Vec<Instruction> {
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
        Instruction { range: instruction.ip()..instruction.next_ip(), text, target }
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

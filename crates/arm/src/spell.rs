//! A word as text, for listings. It knows the instructions that have rows.

use crate::encode::*;
use crate::op::Cond;
use crate::regs::NAMES;
use crate::rows::{Field, Opcode, Row, Tail};

/// Stands in the text for the target of a branch.
pub const REFERENCE: &str = "{}";

/// Returns the text and, for a branch, the distance of its target.
pub fn spell(word: u32) -> (String, Option<i32>) {
    let Some((opcode, row)) =
        Opcode::ALL.iter().map(|&opcode| (opcode, opcode.row())).find(|pair| is_instance(pair.1, word))
    else {
        return (format!(".inst {word:#010x}"), None);
    };
    let field = |at: u8| word >> at & 15;
    let spell_field = |&one: &Field| match one {
        Field::R(at) => NAMES[field(at) as usize].to_owned(),
        Field::D(at) => format!("d{}", field(at)),
        Field::S(at, high) | Field::H(at, high) => format!("s{}", 2 * field(at) + (word >> high & 1)),
    };
    let mut operands: Vec<String> = row.fields.iter().map(spell_field).collect();
    // These name the first register of a pair.
    if let (Opcode::Ldrd | Opcode::Strd | Opcode::Ldrexd | Opcode::Strexd, Some(&Field::R(at))) =
        (opcode, row.fields.last())
    {
        operands.push(NAMES[field(at) as usize | 1].to_owned());
    }
    let operands = match row.tail {
        Tail::Text(text) => text.replace(REFERENCE, &operands.join(", ")),
        tail => operands.into_iter().chain(spell_tail(tail, word)).collect::<Vec<_>>().join(", "),
    };
    let sets_flags = row.tail == Tail::Operand2 && word & !row.bits & SETS_FLAGS != 0;
    let text = format!("{} {operands}", mnemonic(row, sets_flags, Cond((word >> 28) as u8)));
    (text.trim_end().to_owned(), (row.tail == Tail::Branch).then(|| ((word << 8) as i32 >> 6) + PC_AHEAD_BYTES))
}

pub fn mnemonic(row: &Row, sets_flags: bool, cond: Cond) -> String {
    let (stem, suffix) = row.name.split_at(row.name.find('.').unwrap_or(row.name.len()));
    format!("{stem}{}{}{suffix}", if sets_flags { "s" } else { "" }, cond.name())
}

fn is_instance(row: &Row, word: u32) -> bool {
    let field_bits = |field: &Field| match *field {
        Field::R(at) | Field::D(at) => 15 << at,
        Field::S(at, high) | Field::H(at, high) => 15 << at | 1 << high,
    };
    let is_register_form = word & IMMEDIATE_OPERAND == 0;
    let tail_bits = match row.tail {
        Tail::Pseudo => return false,
        Tail::Operand2 if is_register_form && word & 0x90 == 0x90 => return false,
        Tail::WordAddress if !is_register_form && word & SHIFTS_BY_REGISTER != 0 => return false,
        Tail::None | Tail::Text(_) => 0,
        Tail::Operand2 => IMMEDIATE_OPERAND | (SETS_FLAGS & !row.bits) | 0xfff,
        Tail::WordAddress => IMMEDIATE_OPERAND | ADDS_OFFSET | 0xf_0fff,
        Tail::HalfAddress => HALF_IMMEDIATE | ADDS_OFFSET | 0xf_0f0f,
        Tail::FloatAddress => ADDS_OFFSET | 0xf_00ff,
        Tail::BareAddress => 0xf_0000,
        Tail::Imm16 => 0xf_0fff,
        Tail::BitField => 0x1f_0f80,
        Tail::FloatImm => 0xf_000f,
        Tail::List => 0xffff,
        Tail::FloatList => 0xf0fe,
        Tail::Branch => 0xff_ffff,
    };
    // The condition 15 starts another table of instructions.
    let cond_bits = if word >> 28 == 15 { 0 } else { 15 << 28 & !row.bits };
    word & !row.fields.iter().map(field_bits).fold(tail_bits | cond_bits, |all, bits| all | bits) == row.bits
}

fn spell_tail(tail: Tail, word: u32) -> Option<String> {
    let reg = |at: u32| NAMES[(word >> at & 15) as usize];
    let sign = if word & ADDS_OFFSET == 0 { "-" } else { "" };
    let at =
        |offset: u32| if offset == 0 { format!("[{}]", reg(16)) } else { format!("[{}, #{sign}{offset}]", reg(16)) };
    let list = |names: Vec<String>| format!("{{{}}}", names.join(", "));
    Some(match tail {
        Tail::None | Tail::Text(_) | Tail::Pseudo => return None,
        Tail::Operand2 if word & IMMEDIATE_OPERAND == 0 => shifted(word),
        Tail::Operand2 => match (word & 0xff).rotate_right(2 * (word >> 8 & 15)) {
            small @ ..0x1_0000 => format!("#{small}"),
            large => format!("#{large:#x}"),
        },
        Tail::WordAddress if word & IMMEDIATE_OPERAND == 0 => at(word & 0xfff),
        Tail::WordAddress => format!("[{}, {sign}{}]", reg(16), shifted(word)),
        Tail::HalfAddress if word & HALF_IMMEDIATE != 0 => at(word >> 4 & 0xf0 | word & 15),
        Tail::HalfAddress => format!("[{}, {sign}{}]", reg(16), reg(0)),
        Tail::FloatAddress => at(4 * (word & 0xff)),
        Tail::BareAddress => at(0),
        Tail::Imm16 => format!("#{}", word >> 4 & 0xf000 | word & 0xfff),
        Tail::BitField => format!("#{}, #{}", word >> 7 & 31, (word >> 16 & 31) + 1),
        Tail::FloatImm => {
            let exponent = (word >> 16 & 7 ^ 4) as i32 - 3;
            let magnitude = f64::from(16 + (word & 15)) / 16.0 * 2f64.powi(exponent);
            format!("#{:?}", if word >> 19 & 1 == 0 { magnitude } else { -magnitude })
        }
        Tail::List => {
            list((0..16).filter(|number| word >> number & 1 != 0).map(|number| NAMES[number].into()).collect())
        }
        Tail::FloatList => {
            list((0..(word & 0xff) / 2).map(|index| format!("d{}", (word >> 12 & 15) + index)).collect())
        }
        Tail::Branch => REFERENCE.to_owned(),
    })
}

fn shifted(word: u32) -> String {
    let (reg, kind) =
        (|at: u32| NAMES[(word >> at & 15) as usize], ["lsl", "lsr", "asr", "ror"][(word >> 5 & 3) as usize]);
    match (word & SHIFTS_BY_REGISTER != 0, word >> 7 & 31, kind) {
        (true, ..) => format!("{}, {kind} {}", reg(0), reg(8)),
        (_, 0, "lsl") => reg(0).to_owned(),
        (_, 0, "ror") => format!("{}, rrx", reg(0)),
        (_, count, _) => format!("{}, {kind} #{}", reg(0), if count == 0 { 32 } else { count }),
    }
}

//! Turns an instruction and its registers into a word.

use crate::op::Op;
use crate::rows::{Field, Tail};

pub const IMMEDIATE_OPERAND: u32 = 1 << 25;
pub const ADDS_OFFSET: u32 = 1 << 23;
pub const HALF_IMMEDIATE: u32 = 1 << 22;
pub const SETS_FLAGS: u32 = 1 << 20;
pub const SHIFTS_BY_REGISTER: u32 = 1 << 4;

/// The field for a second operand of this value: eight bits, rotated right by an even count.
#[inline]
pub fn rotated_immediate(value: u32) -> Option<u32> {
    if value <= 0xff {
        return Some(value);
    }
    (1..16)
        .map(|half| (half, value.rotate_left(2 * half)))
        .find(|pair| pair.1 <= 0xff)
        .map(|(half, low)| half << 8 | low)
}

#[inline]
pub fn is_immediate(value: u32) -> bool {
    rotated_immediate(value).is_some()
}

/// Immediates that add up to `value`, lowest first.
pub fn immediate_parts(mut value: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let part = value & 0xff_u32.checked_shl(value.trailing_zeros() & !1)?;
        value -= part;
        Some(part)
    })
}

/// The eight bits for `vmov` of a number with these bits: a sign, a small exponent and four bits of fraction.
pub fn float_immediate(bits: u64, is_double: bool) -> Option<u32> {
    let (low_bits, repeats) = if is_double { (48, 8) } else { (19, 5) };
    let (top, ones) = ((bits >> low_bits) as u32, (1 << repeats) - 1);
    let exponent = top >> 6 & (ones << 1 | 1);
    let fits = bits.trailing_zeros() >= low_bits && (exponent == ones || exponent == ones + 1);
    fits.then(|| top >> (7 + repeats) << 7 | top & 0x7f)
}

/// Whether an address of this kind can hold the offset.
pub fn offset_fits(tail: Tail, offset: i64) -> bool {
    match tail {
        Tail::WordAddress => offset.abs() <= 4095,
        Tail::HalfAddress => offset.abs() <= 255,
        Tail::FloatAddress => offset.abs() <= 1020 && offset % 4 == 0,
        _ => offset == 0,
    }
}

/// `regs` are the numbers for the row's fields, then those of its second operand or its address.
pub fn encode(op: &Op, regs: &[u8]) -> u32 {
    let row = op.opcode.row();
    let (named, rest) = regs.split_at(row.fields.len());
    let place = |(field, &number): (&Field, &u8)| match *field {
        Field::R(at) | Field::D(at) | Field::S(at, _) => u32::from(number) << at,
        Field::H(at, high) => u32::from(number) << at | 1 << high,
    };
    let fields = row.fields.iter().zip(named).map(place).fold(0, |all, field| all | field);
    row.bits
        | u32::from(op.cond.0) << 28
        | if op.sets_flags { SETS_FLAGS } else { 0 }
        | fields
        | tail(op, row.tail, rest)
}

fn tail(op: &Op, tail: Tail, regs: &[u8]) -> u32 {
    let reg = |index: usize, at: u32| u32::from(regs[index]) << at;
    let (imm, kind) = (op.imm as u32, (op.shift.kind as u32) << 5);
    let shift = u32::from(op.shift.count) << 7 | kind;
    let offset = || {
        assert!(offset_fits(tail, op.imm), "{op} has been expanded");
        (if op.imm >= 0 { ADDS_OFFSET } else { 0 } | reg(0, 16), op.imm.unsigned_abs() as u32)
    };
    match (tail, regs.len()) {
        (Tail::None | Tail::Text(_), _) => 0,
        (Tail::Operand2, 0) => IMMEDIATE_OPERAND | rotated_immediate(imm).expect("an immediate that fits"),
        (Tail::Operand2, 1) => reg(0, 0) | shift,
        (Tail::Operand2, _) => reg(0, 0) | reg(1, 8) | kind | SHIFTS_BY_REGISTER,
        (Tail::WordAddress, 2) => IMMEDIATE_OPERAND | ADDS_OFFSET | reg(0, 16) | reg(1, 0) | shift,
        (Tail::HalfAddress, 2) => ADDS_OFFSET | reg(0, 16) | reg(1, 0),
        (Tail::WordAddress, _) => offset().0 | offset().1,
        (Tail::HalfAddress, _) => HALF_IMMEDIATE | offset().0 | nibbles(offset().1, 8),
        (Tail::FloatAddress, _) => offset().0 | (offset().1 / 4),
        (Tail::BareAddress, _) => reg(0, 16),
        (Tail::Imm16, _) => (imm & 0xf000) << 4 | imm & 0xfff,
        (Tail::BitField, _) => ((imm >> 8) - 1) << 16 | (imm & 0xff) << 7,
        (Tail::FloatImm, _) => nibbles(imm, 16),
        (Tail::List, _) => imm,
        (Tail::FloatList, _) => (imm & 0xff) << 12 | (2 * (imm >> 8)),
        (Tail::Branch, _) => branch_field(op.imm as i32),
        (Tail::Pseudo, _) => unreachable!("{op} has been expanded"),
    }
}

/// A byte whose high half goes at `high_at`, and whose low half at 0.
fn nibbles(byte: u32, high_at: u32) -> u32 {
    byte >> 4 << high_at | byte & 0xf
}

/// `pc` reads as the address of the instruction plus this.
pub const PC_AHEAD_BYTES: i32 = 8;

/// For a target at this distance from the branch.
pub fn branch_field(distance: i32) -> u32 {
    ((distance - PC_AHEAD_BYTES) >> 2) as u32 & 0xff_ffff
}

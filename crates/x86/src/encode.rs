//! Turns one instruction into bytes (Intel SDM, volume 2, chapter 2).

use crate::op::{Op, Size};
use crate::rows::{Form, Imm, Row, Traits};

/// A memory operand whose registers and displacement are known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Address {
    pub base: Option<u8>,
    pub index: Option<u8>,
    pub scale_log2: u8,
    pub displacement: i32,
    /// Relative to the end of the instruction. It has neither base nor index.
    pub is_relative: bool,
    /// The linker fills in the displacement, so it takes all 32 bits.
    pub is_relocated: bool,
    pub is_in_thread: bool,
    /// Cut to 32 bits, in the `gs` segment.
    pub is_in_sandbox: bool,
}

/// Appends the instruction. `regs` are the numbers of its named registers, in the order of its operands.
/// Returns where its displacement starts.
pub fn encode(code: &mut Vec<u8>, op: &Op, regs: &[u8], address: Option<&Address>, may_use_vex: bool) -> usize {
    let row = op.opcode.row();
    let (first, last) = (regs.first().copied().unwrap_or(0), regs.last().copied().unwrap_or(0));
    let digit = row.digit.unwrap_or(0);
    // The registers for ModRM's two fields, and the one for the VEX prefix.
    let (reg, rm, third) = match row.form {
        Form::Bare => (digit, 0, 0),
        Form::Stack(number) => (digit, number, 0),
        Form::InOpcode | Form::TiedInOpcode => (0, first, 0),
        Form::Rm => (digit, last, 0),
        Form::TiedRm => (digit, last, first),
        Form::RegRm => (first, last, 0),
        Form::TiedRegRm => (first, last, regs[regs.len() - 1 - usize::from(address.is_none())]),
        Form::RmReg => (last, first, 0),
        Form::RegRmReg => (first, regs[1], last),
    };
    let (base, index) = address.map_or((rm, 0), |address| (address.base.unwrap_or(0), address.index.unwrap_or(0)));
    let size = if row.traits.contains(Traits::SIZED) { op.size } else { Size::Dword };
    let is_wide = size == Size::Qword || row.traits.contains(Traits::WIDE);
    let rex = u8::from(is_wide) << 3 | (reg >> 3) << 2 | (index >> 3) << 1 | base >> 3;
    if address.is_some_and(|address| address.is_in_thread) {
        code.push(0x64);
    } else if address.is_some_and(|address| address.is_in_sandbox) {
        code.extend([0x65, 0x67]);
    }
    if row.traits.contains(Traits::ONLY_VEX) || (may_use_vex && row.traits.contains(Traits::VECTOR)) {
        vex_prefix(code, row, rex, third, op.size == Size::Ymm);
    } else {
        // Without a REX prefix, the numbers 4 to 7 would mean `ah` to `bh`.
        let has_byte_rm = address.is_none() && (size == Size::Byte || row.traits.contains(Traits::BYTE_SOURCE));
        let needs_rex = (has_byte_rm && rm >= 4) || (size == Size::Byte && row.digit.is_none() && reg >= 4);
        legacy_prefixes(code, row, size, (rex != 0 || needs_rex).then_some(rex));
    }
    let imm_bytes = imm_bytes(row.imm, size, op.imm);
    let mut opcode = row.opcode;
    opcode -= u8::from(size == Size::Byte && row.traits.contains(Traits::HAS_BYTE_FORM));
    opcode |= u8::from(row.imm == Imm::Short && imm_bytes == 1 && size != Size::Byte) << 1;
    opcode += if row.traits.contains(Traits::CONDITIONAL) { op.cond.0 } else { 0 };
    let mut displacement_at = 0;
    match (row.form, address) {
        (Form::InOpcode | Form::TiedInOpcode, _) => code.push(opcode + (rm & 7)),
        (Form::Bare, _) if row.digit.is_none() => code.push(opcode),
        (_, None) => code.extend([opcode, mod_rm(3, reg, rm)]),
        (_, Some(address)) => {
            code.push(opcode);
            displacement_at = memory_operand(code, reg, address);
        }
    }
    append_low_bytes(code, op.imm, imm_bytes);
    displacement_at
}

/// A copy of fixed size and a truncation are much quicker than a copy of varying size.
#[inline]
fn append_low_bytes(code: &mut Vec<u8>, value: i64, bytes: usize) {
    code.extend(value.to_le_bytes());
    code.truncate(code.len() - 8 + bytes);
}

fn legacy_prefixes(code: &mut Vec<u8>, row: &Row, size: Size, rex: Option<u8>) {
    if row.traits.contains(Traits::LOCKED) {
        code.push(0xf0);
    }
    if size == Size::Word {
        code.push(0x66);
    }
    if row.prefix != 0 {
        code.push([0, 0x66, 0xf3, 0xf2][usize::from(row.prefix)]);
    }
    if let Some(rex) = rex {
        code.push(0x40 | rex);
    }
    match row.map {
        0 => {}
        1 => code.push(0x0f),
        map => code.extend([0x0f, if map == 2 { 0x38 } else { 0x3a }]),
    }
}

fn vex_prefix(code: &mut Vec<u8>, row: &Row, rex: u8, third: u8, is_long: bool) {
    let tail = (!third & 15) << 3 | u8::from(is_long) << 2 | row.prefix;
    if rex & 0b1011 == 0 && row.map == 1 {
        code.extend([0xc5, (!rex & 4) << 5 | tail]);
    } else {
        code.extend([0xc4, (!rex & 7) << 5 | row.map, (rex & 8) << 4 | tail]);
    }
}

fn imm_bytes(imm: Imm, size: Size, value: i64) -> usize {
    match imm {
        Imm::None => 0,
        Imm::Byte => 1,
        Imm::Short if i8::try_from(value).is_ok() => 1,
        Imm::Short | Imm::Full => size.min(Size::Dword) as usize,
        Imm::Wide => size as usize,
    }
}

/// Also the layout of a SIB byte.
fn mod_rm(mode: u8, reg: u8, rm: u8) -> u8 {
    mode << 6 | (reg & 7) << 3 | rm & 7
}

/// Returns where the displacement starts.
fn memory_operand(code: &mut Vec<u8>, reg: u8, address: &Address) -> usize {
    // These numbers are escapes: in Rm, to a SIB byte; as an index, to none; as a base in mode 0, to none.
    const SIB: u8 = 4;
    const NO_INDEX: u8 = 4;
    const NO_BASE: u8 = 5;
    let (mode, displacement_bytes) = match address.base {
        None => (0, 4),
        Some(_) if address.is_relocated => (2, 4),
        Some(base) if address.displacement == 0 && base & 7 != NO_BASE => (0, 0),
        Some(_) if i8::try_from(address.displacement).is_ok() => (1, 1),
        Some(_) => (2, 4),
    };
    match (address.base, address.index) {
        _ if address.is_relative => code.push(mod_rm(0, reg, NO_BASE)),
        (Some(base), None) if base & 7 != SIB => code.push(mod_rm(mode, reg, base)),
        (base, index) => code.extend([
            mod_rm(mode, reg, SIB),
            mod_rm(address.scale_log2, index.unwrap_or(NO_INDEX), base.unwrap_or(NO_BASE)),
        ]),
    }
    let start = code.len();
    append_low_bytes(code, address.displacement.into(), displacement_bytes);
    start
}

/// Appends `len` bytes that do nothing, in as few instructions as the manual recommends.
pub fn pad(code: &mut Vec<u8>, mut len: usize) {
    const NOPS: [&[u8]; 9] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0x00],
        &[0x0f, 0x1f, 0x40, 0x00],
        &[0x0f, 0x1f, 0x44, 0x00, 0x00],
        &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
        &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
        &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        &[0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    ];
    while len > 0 {
        let nop = NOPS[len.min(NOPS.len()) - 1];
        code.extend(nop);
        len -= nop.len();
    }
}

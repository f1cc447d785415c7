//! Translates a `!DIExpression` and its operand into a DWARF location description, or declines.
//!
//! A debugger computes in whole words, but a narrow value has arbitrary bits above it in its register or slot. Those
//! do no harm to addition, multiplication or logic. Operations that would bring them down are stated only where the
//! value is known to fill the word.

use std::ops::Range;

use gimli::DwOp;
use palisade_codegen::fragment::DebugOperand;
use palisade_ir::debug_info::{Key, operand_count};
use palisade_ir::{Data, GlobalId, MetadataId, Module};

use crate::section::{Section, Target};

const FRAGMENT: u64 = 0x1000;
const CONVERT: u64 = 0x1001;
const TAG_OFFSET: u64 = 0x1002;
const ARGUMENT: u64 = 0x1005;
const EXTRACT_SIGNED_BITS: u64 = 0x1006;
const EXTRACT_UNSIGNED_BITS: u64 = 0x1007;

/// Longer expressions are not stated. One is repeated for each place that its operand moves to.
const LENGTH_LIMIT: usize = 256;

/// The widest constant that is spelt out byte by byte.
const CONSTANT_LIMIT_BITS: u64 = 512;

/// The registers below this number have operations of their own.
const SHORT_REGISTERS: u8 = 32;

const WHOLE: Range<u64> = 0..u64::MAX;

#[derive(Clone, Copy)]
pub enum Operand {
    /// The expression needs none.
    None,
    Local(DebugOperand),
    /// The global's address.
    Global(GlobalId),
    ThreadLocal(GlobalId),
}

/// Where a variable, or a run of its bits, is.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    operand: Operand,
    /// The numbers of the expression, less the operations that the fields below stand for.
    body: &'a [Data],
    /// The first bit, and the one after the last.
    bits: (u64, u64),
    /// The body computes the value itself, and not its address.
    is_value: bool,
}

#[derive(Clone, Copy)]
struct Operation {
    code: u64,
    operands: [u64; 2],
}

impl Operation {
    /// `DW_OP_nop` stands for LLVM's own operations, which take more than a byte.
    fn standard(self) -> DwOp {
        u8::try_from(self.code).map_or(gimli::DW_OP_nop, DwOp)
    }

    fn length(self) -> usize {
        1 + operand_count(self.code)
    }
}

fn operations(mut numbers: &[Data]) -> impl Iterator<Item = Operation> {
    std::iter::from_fn(move || {
        let number = |index| if let Some(&Data::Number(number)) = numbers.get(index) { number } else { 0 };
        let operation = Operation { code: number(0), operands: [number(1), number(2)] };
        numbers = numbers.get(operation.length()..)?;
        Some(operation)
    })
}

impl<'a> Piece<'a> {
    /// `is_address` says whether the expression gives the variable's address unless it says otherwise.
    pub fn new(module: &'a Module, operand: Operand, expression: Option<MetadataId>, is_address: bool) -> Self {
        let numbers = expression.and_then(|id| module.debug_node(id)).map_or(&[][..], |node| node.list(Key::Elements));
        if numbers.len() > LENGTH_LIMIT {
            return Self { operand: Operand::None, body: &[], bits: (WHOLE.start, WHOLE.end), is_value: true };
        }
        let numbers = numbers.strip_prefix(&[Data::Number(ARGUMENT), Data::Number(0)]).unwrap_or(numbers);
        let (mut length, mut bits, mut is_value, mut ends_in_load) = (0, (WHOLE.start, WHOLE.end), false, false);
        for operation in operations(numbers) {
            match (operation.code, operation.operands) {
                (FRAGMENT, [start, size]) => bits = (start, start.saturating_add(size)),
                _ if operation.standard() == gimli::DW_OP_stack_value => is_value = true,
                (code, _) => {
                    is_value |= matches!(code, EXTRACT_SIGNED_BITS | EXTRACT_UNSIGNED_BITS);
                    ends_in_load = operation.standard() == gimli::DW_OP_deref;
                    length += operation.length();
                }
            }
        }
        // In a record of a value, a body without `DW_OP_stack_value` finds the value in memory.
        if !is_address && !is_value {
            is_value = length == 0;
            length -= usize::from(ends_in_load);
        }
        Self { operand, body: &numbers[..length], bits, is_value }
    }

    pub fn bits(&self) -> Range<u64> {
        self.bits.0..self.bits.1
    }

    pub fn is_whole(&self) -> bool {
        self.bits() == WHOLE
    }

    /// The value of an expression that is only a constant.
    pub fn constant(&self) -> Option<u64> {
        let &[Data::Number(code), Data::Number(value)] = self.body else { return None };
        let is_constant = [gimli::DW_OP_constu, gimli::DW_OP_consts].iter().any(|op| code == op.0.into());
        (is_constant && self.is_value).then_some(value)
    }
}

#[derive(Clone, Copy)]
pub struct Translator {
    pub address_bytes: u8,
    pub variable_bits: Option<u64>,
}

impl Translator {
    /// Replaces `out` with the description of a variable that is made of these pieces. Returns whether it says
    /// anything. Where pieces overlap there is no telling which is right, so both are left out.
    pub fn describe(self, pieces: &mut [Piece], out: &mut Section) -> bool {
        out.clear();
        if let [piece] = pieces
            && piece.is_whole()
        {
            return self.piece(piece, self.variable_bits, out).is_some();
        }
        pieces.sort_by_key(|piece| piece.bits);
        let (mut described_bits, mut claimed_bits) = (0, 0);
        for (index, piece) in pieces.iter().enumerate() {
            let Range { start, end } = piece.bits();
            let overlaps = start < claimed_bits || pieces.get(index + 1).is_some_and(|next| next.bits.0 < end);
            claimed_bits = claimed_bits.max(end);
            if overlaps || start == end || piece.is_whole() {
                continue;
            }
            let size_before = out.size();
            end_piece(start - described_bits, out);
            match self.piece(piece, Some(end - start), out) {
                Some(()) => end_piece(end - start, out),
                None => {
                    out.truncate(size_before);
                    continue;
                }
            }
            described_bits = end;
        }
        described_bits != 0
    }

    fn word_bits(self) -> u64 {
        8 * u64::from(self.address_bytes)
    }

    fn piece(self, piece: &Piece, size_bits: Option<u64>, out: &mut Section) -> Option<()> {
        let is_wide = size_bits.is_some_and(|bits| bits > self.word_bits());
        match (piece.operand, piece.is_value && piece.body.is_empty()) {
            (Operand::Local(DebugOperand::Register(number)), true) => register(number, out),
            (Operand::Local(DebugOperand::InFrame(offset)), true) => frame_address(offset, out),
            (Operand::Local(DebugOperand::Constant(value)), true) if is_wide => wide_constant(value, size_bits?, out)?,
            _ if piece.is_value && is_wide => return None,
            _ => self.computation(piece, size_bits, out)?,
        }
        Some(())
    }

    fn computation(self, piece: &Piece, size_bits: Option<u64>, out: &mut Section) -> Option<()> {
        // Without conversions, all of the arithmetic has the width of the result.
        let keeps_width = operations(piece.body).all(|operation| operation.code <= u8::MAX.into());
        let fills_word = keeps_width && (!piece.is_value || size_bits == Some(self.word_bits()));
        let mut depth = self.push_operand(piece.operand, out);
        for operation in operations(piece.body) {
            let (taken, given) = self.operation(operation, fills_word, out)?;
            depth = depth.checked_sub(taken)? + given;
        }
        if piece.is_value {
            out.byte(gimli::DW_OP_stack_value.0);
        }
        (depth != 0).then_some(())
    }

    /// Returns how many words it pushed.
    fn push_operand(self, operand: Operand, out: &mut Section) -> usize {
        match operand {
            Operand::None => return 0,
            Operand::Local(DebugOperand::Register(number)) => register_plus(number, 0, out),
            Operand::Local(DebugOperand::InFrame(offset)) => {
                frame_address(offset, out);
                out.byte(gimli::DW_OP_deref.0);
            }
            Operand::Local(DebugOperand::FrameAddress(offset)) => frame_address(offset, out),
            Operand::Local(DebugOperand::Constant(value)) => {
                out.byte(gimli::DW_OP_consts.0);
                out.signed(value);
            }
            Operand::Global(global) => {
                out.byte(gimli::DW_OP_addr.0);
                out.address(Target::Global(global), 0, self.address_bytes);
            }
            Operand::ThreadLocal(global) => {
                out.byte(if self.address_bytes == 8 { gimli::DW_OP_const8u.0 } else { gimli::DW_OP_const4u.0 });
                out.address(Target::ThreadOffset(global), 0, self.address_bytes);
                out.byte(gimli::DW_OP_form_tls_address.0);
            }
        }
        1
    }

    /// Returns how many words the operation takes from the stack, and how many it leaves.
    fn operation(self, operation: Operation, fills_word: bool, out: &mut Section) -> Option<(usize, usize)> {
        let [first, second] = operation.operands;
        let is_signed = [gimli::DW_ATE_signed, gimli::DW_ATE_signed_char].iter().any(|ate| second == ate.0.into());
        match operation.code {
            TAG_OFFSET => return Some((0, 0)),
            CONVERT => return self.extract(0, first, is_signed, out),
            EXTRACT_SIGNED_BITS => return self.extract(first, second, true, out),
            EXTRACT_UNSIGNED_BITS => return self.extract(first, second, false, out),
            _ => {}
        }
        let op = operation.standard();
        out.byte(op.0);
        match op {
            gimli::DW_OP_constu | gimli::DW_OP_plus_uconst => out.unsigned(first),
            gimli::DW_OP_consts => out.signed(first as i64),
            gimli::DW_OP_deref_size => out.byte(u8::try_from(first).ok().filter(|&size| size <= self.address_bytes)?),
            _ => {}
        }
        match op {
            gimli::DW_OP_constu | gimli::DW_OP_consts => Some((0, 1)),
            _ if (gimli::DW_OP_lit0..=gimli::DW_OP_lit31).contains(&op) => Some((0, 1)),
            gimli::DW_OP_deref | gimli::DW_OP_deref_size | gimli::DW_OP_plus_uconst => Some((1, 1)),
            gimli::DW_OP_not | gimli::DW_OP_neg => Some((1, 1)),
            gimli::DW_OP_plus | gimli::DW_OP_minus | gimli::DW_OP_mul | gimli::DW_OP_shl => Some((2, 1)),
            gimli::DW_OP_and | gimli::DW_OP_or | gimli::DW_OP_xor => Some((2, 1)),
            gimli::DW_OP_shr | gimli::DW_OP_shra | gimli::DW_OP_div if fills_word => Some((2, 1)),
            gimli::DW_OP_dup => Some((1, 2)),
            gimli::DW_OP_swap => Some((2, 2)),
            gimli::DW_OP_over => Some((2, 3)),
            _ => None,
        }
    }

    /// Keeps `size_bits` bits from bit `start` on, and extends them to a word.
    fn extract(self, start: u64, size_bits: u64, is_signed: bool, out: &mut Section) -> Option<(usize, usize)> {
        let above = self.word_bits().checked_sub(start)?.checked_sub(size_bits).filter(|_| size_bits != 0)?;
        let down = if is_signed { gimli::DW_OP_shra } else { gimli::DW_OP_shr };
        for (count, shift) in [(above, gimli::DW_OP_shl), (above + start, down)] {
            if count != 0 {
                out.bytes.extend([gimli::DW_OP_const1u.0, count as u8, shift.0]);
            }
        }
        Some((1, 1))
    }
}

fn register(number: u16, out: &mut Section) {
    if number < SHORT_REGISTERS.into() {
        out.byte(gimli::DW_OP_reg0.0 + number as u8);
    } else {
        out.byte(gimli::DW_OP_regx.0);
        out.unsigned(number.into());
    }
}

fn register_plus(number: u16, offset: i32, out: &mut Section) {
    if number < SHORT_REGISTERS.into() {
        out.byte(gimli::DW_OP_breg0.0 + number as u8);
    } else {
        out.byte(gimli::DW_OP_bregx.0);
        out.unsigned(number.into());
    }
    out.signed(offset.into());
}

fn frame_address(offset: i32, out: &mut Section) {
    out.byte(gimli::DW_OP_fbreg.0);
    out.signed(offset.into());
}

fn wide_constant(value: i64, size_bits: u64, out: &mut Section) -> Option<()> {
    let size_bytes = (size_bits <= CONSTANT_LIMIT_BITS).then(|| size_bits.div_ceil(8))?;
    out.byte(gimli::DW_OP_implicit_value.0);
    out.unsigned(size_bytes);
    out.bytes.extend(
        value.to_le_bytes().into_iter().chain(std::iter::repeat((value >> 63) as u8)).take(size_bytes as usize),
    );
    Some(())
}

/// Says how many bits the description before it stands for. Without one, they are unknown.
fn end_piece(size_bits: u64, out: &mut Section) {
    if !size_bits.is_multiple_of(8) {
        out.byte(gimli::DW_OP_bit_piece.0);
        out.unsigned(size_bits);
        out.unsigned(0);
    } else if size_bits != 0 {
        out.byte(gimli::DW_OP_piece.0);
        out.unsigned(size_bits / 8);
    }
}

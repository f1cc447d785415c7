//! Integer arithmetic, logic, shifts and extensions.

use palisade_codegen::RegSet;
use palisade_codegen::lir::{self, Node, Ty, Val};
use palisade_codegen::mir::Operand;
use palisade_ir::IntPredicate;

use super::{Address, Rules, Source};
use crate::features::Features;
use crate::op::{Op, Size};
use crate::regs::{RAX, RCX, RDX};
use crate::rows::Opcode;

/// The three encodings of an operation: into a register, into memory, and with an immediate.
#[derive(Clone, Copy)]
pub struct Alu {
    pub into_reg: Opcode,
    pub into_memory: Opcode,
    pub immediate: Opcode,
}

pub const ADD: Alu = Alu { into_reg: Opcode::Add, into_memory: Opcode::AddTo, immediate: Opcode::AddImm };
pub const SUB: Alu = Alu { into_reg: Opcode::Sub, into_memory: Opcode::SubTo, immediate: Opcode::SubImm };
pub const AND: Alu = Alu { into_reg: Opcode::And, into_memory: Opcode::AndTo, immediate: Opcode::AndImm };
pub const OR: Alu = Alu { into_reg: Opcode::Or, into_memory: Opcode::OrTo, immediate: Opcode::OrImm };
pub const XOR: Alu = Alu { into_reg: Opcode::Xor, into_memory: Opcode::XorTo, immediate: Opcode::XorImm };

impl Rules<'_, '_> {
    pub(super) fn arithmetic(&mut self, alu: Alu, result: Val, lhs: Val, rhs: Val) {
        // Truth values are combined before they are extended.
        let is_of_bytes =
            self.cx.wanted_bits(result) <= 8 && [lhs, rhs].iter().any(|&term| self.lir.op(term).is_condition());
        self.arithmetic_sized(alu, if is_of_bytes { Size::Byte } else { self.size_for(result) }, result, lhs, rhs);
    }

    pub(super) fn arithmetic_sized(&mut self, alu: Alu, size: Size, result: Val, lhs: Val, rhs: Val) {
        match self.immediate(rhs, size) {
            Some(imm) => self.in_place(Op::sized(alu.immediate, size).with_imm(imm), result, lhs),
            None => self.binary(Op::sized(alu.into_reg, size), result, lhs, rhs),
        }
    }

    /// An instruction that overwrites its one operand.
    fn in_place(&mut self, op: Op, result: Val, value: Val) {
        let operands = [self.tied(op.opcode, result), self.used(value, op.size)];
        self.push(op, &operands);
    }

    pub(super) fn add(&mut self, result: Val, lhs: Val, rhs: Val) {
        let size = self.size_for(result);
        if self.add_carry(Opcode::AdcImm, result, lhs, rhs) || self.add_carry(Opcode::AdcImm, result, rhs, lhs) {
            return;
        }
        match self.as_address(lhs, rhs, size) {
            Some(address) => {
                self.push_with(Op::sized(Opcode::Lea, size), &[Operand::result(result)], Source::Memory(address))
            }
            None => self.arithmetic(ADD, result, lhs, rhs),
        }
    }

    /// A sum as `lea`, if that absorbs a term or saves a copy. The peephole turns a plain one back into `add`.
    fn as_address(&self, lhs: Val, rhs: Val, size: Size) -> Option<Address> {
        if let Some(imm) = self.immediate(rhs, size) {
            let inner = self.lir.as_binary(lhs, lir::Op::Add).filter(|&(a, b)| {
                self.cx.may_absorb(lhs)
                    && self.lir.constant(b).is_none()
                    && [a, b].iter().all(|&term| self.readable_in_place(term, size as u32).is_none())
            });
            let scaled = || {
                self.as_scaled(lhs, true).map(|(index, scale_log2)| {
                    Address::scaled(
                        (scale_log2 == 1).then_some(index),
                        index,
                        if scale_log2 == 1 { 0 } else { scale_log2 },
                    )
                })
            };
            return inner
                .map(|(a, b)| self.sum(a, b, true))
                .or_else(scaled)
                .unwrap_or_else(|| self.based(lhs))
                .displaced(imm);
        }
        let address = self.sum(lhs, rhs, true);
        let is_plain = address.base == Some(lhs) && address.index == Some(rhs);
        let suits_add = |term| {
            self.cx.may_absorb(term)
                || self.lir.op(term) == lir::Op::Const
                || self.readable_in_place(term, size as u32).is_some()
        };
        (!is_plain || !(suits_add(lhs) || suits_add(rhs))).then_some(address)
    }

    /// `x + (a < b)` and `x - (a < b)` take the carry flag as it is.
    fn add_carry(&mut self, opcode: Opcode, result: Val, x: Val, bit: Val) -> bool {
        let truth = self.lir.as_unary(bit, lir::Op::ZExt).filter(|_| self.cx.may_absorb(bit)).unwrap_or(bit);
        let (below, above) = match self.lir.nodes[truth] {
            Node { op: lir::Op::Compare(IntPredicate::Ult), args: [a, b, _], .. } => (a, b),
            Node { op: lir::Op::Compare(IntPredicate::Ugt), args: [a, b, _], .. } if self.lir.constant(b).is_none() => {
                (b, a)
            }
            _ => return false,
        };
        if !self.cx.may_absorb(truth) {
            return false;
        }
        self.compare_in_order(Size::of(self.lir.ty(below)), below, above);
        self.in_place(Op::sized(opcode, self.size_for(result)), result, x);
        true
    }

    pub(super) fn subtract(&mut self, result: Val, lhs: Val, rhs: Val) {
        if self.lir.constant(lhs) == Some(0) {
            self.in_place(Op::sized(Opcode::Neg, self.size_for(result)), result, rhs);
        } else if !self.add_carry(Opcode::SbbImm, result, lhs, rhs) {
            self.arithmetic(SUB, result, lhs, rhs);
        }
    }

    pub(super) fn multiply(&mut self, result: Val, lhs: Val, rhs: Val) {
        let size = self.size_for(result);
        match self.immediate(rhs, size) {
            Some(factor @ (3 | 5 | 9)) => {
                let address = Address::scaled(Some(lhs), lhs, (factor - 1).ilog2() as u8);
                self.push_with(Op::sized(Opcode::Lea, size), &[Operand::result(result)], Source::Memory(address));
            }
            Some(factor) => self.unary(Op::sized(Opcode::ImulImm, size).with_imm(factor), result, lhs),
            None => self.binary(Op::sized(Opcode::Imul, size), result, lhs, rhs),
        }
    }

    pub(super) fn and(&mut self, result: Val, lhs: Val, rhs: Val) {
        let size = self.size_for(result);
        let inverted = |value| {
            self.lir
                .with_constant(value, lir::Op::Xor)
                .filter(|&(_, mask)| mask == -1 && self.cx.may_absorb(value))
                .map(|(inner, _)| inner)
        };
        let with_bmi = |rule: &dyn Fn(Val) -> Option<Val>, feature| {
            rule(lhs)
                .map(|found| (found, rhs))
                .or(rule(rhs).map(|found| (found, lhs)))
                .filter(|_| self.features.contains(feature))
        };
        match self.lir.unsigned_constant(self.unpinned(rhs)) {
            Some(0xff) => self.unary(Op::new(Opcode::Movzx8), result, lhs),
            Some(0xffff) => self.unary(Op::new(Opcode::Movzx16), result, lhs),
            Some(0xffff_ffff) => self.unary(Op::new(Opcode::Mov), result, lhs),
            // A 32-bit operation clears the upper half, as the mask would.
            Some(mask) if mask <= u32::MAX.into() => self.arithmetic_sized(AND, Size::Dword, result, lhs, rhs),
            None if let Some((inner, other)) = with_bmi(&inverted, Features::BMI) => {
                self.binary(Op::sized(Opcode::Andn, size), result, inner, other)
            }
            None if let Some((count, other)) = with_bmi(&|value| self.low_mask_width(value), Features::BMI2) => {
                let operands = [Operand::result(result), self.used(other, size), self.used(count, Size::Byte)];
                self.push(Op::sized(Opcode::Bzhi, size), &operands);
            }
            _ => self.arithmetic(AND, result, lhs, rhs),
        }
    }

    /// `n`, if `mask` is `(1 << n) - 1` or `!(-1 << n)`.
    fn low_mask_width(&self, mask: Val) -> Option<Val> {
        let (shifted, start) = match self.lir.nodes[mask] {
            Node { op: op @ (lir::Op::Add | lir::Op::Xor), args: [shifted, minus_one, _], .. }
                if self.lir.constant(minus_one) == Some(-1) =>
            {
                (shifted, if op == lir::Op::Add { 1 } else { -1 })
            }
            _ => return None,
        };
        self.lir
            .as_binary(shifted, lir::Op::Shl)
            .filter(|&(value, _)| self.lir.constant(value) == Some(start) && self.cx.is_in_this_loop(mask))
            .map(|(_, count)| count)
    }

    pub(super) fn xor(&mut self, result: Val, lhs: Val, rhs: Val) {
        match self.lir.constant(rhs) {
            Some(-1) => self.in_place(Op::sized(Opcode::Not, self.size_for(result)), result, lhs),
            _ => self.arithmetic(XOR, result, lhs, rhs),
        }
    }

    pub(super) fn multiply_high(&mut self, result: Val, node: Node) {
        let opcode = if node.op == lir::Op::UMulHigh { Opcode::MulWide } else { Opcode::ImulWide };
        let low = self.cx.take_previous(&Node { op: lir::Op::Mul, ..node });
        self.widening_multiply(opcode, [low, Some(result)], node.args[0], node.args[1]);
    }

    pub(super) fn widening_multiply(&mut self, opcode: Opcode, [low, high]: [Option<Val>; 2], lhs: Val, rhs: Val) {
        // A constant is made straight in `rax`.
        let (lhs, rhs) = if self.lir.constant(self.unpinned(rhs)).is_some() { (rhs, lhs) } else { (lhs, rhs) };
        let op = Op::sized(opcode, Size::of(self.lir.ty(lhs)));
        let [low, high] = [low, high].map(|half| Operand::result(half.unwrap_or_else(|| self.cx.temporary(Ty::I64))));
        let (first, source) = (self.used(lhs, op.size).in_reg(RAX), self.source(&op, rhs));
        self.push_with(op, &[low.in_reg(RAX), high.in_reg(RDX), first], source);
    }

    /// The encoder extends the sign for `idiv`; the undefined operand keeps the divisor out of `rdx` meanwhile.
    pub(super) fn divide(&mut self, result: Val, node: Node) {
        let [lhs, rhs, _] = node.args;
        let is_small = self.lir.fits_unsigned(lhs, 31) && self.lir.fits_unsigned(rhs, 31);
        let is_signed = matches!(node.op, lir::Op::SDiv | lir::Op::SRem) && !is_small;
        let op = Op::sized(
            if is_signed { Opcode::Idiv } else { Opcode::Div },
            if is_small { Size::Dword } else { Size::of(node.ty) },
        );
        let high = if is_signed { self.cx.undefined(node.ty) } else { self.zero() };
        let result =
            Operand::result(result).in_reg(if matches!(node.op, lir::Op::UDiv | lir::Op::SDiv) { RAX } else { RDX });
        let leading = [result, self.used(lhs, op.size).in_reg(RAX), Operand::used(high).in_reg(RDX)];
        let source = self.source(&op, rhs);
        self.push_with(op, &leading, source);
        self.cx.clobber(RegSet::of(&[RAX, RDX]));
    }

    pub(super) fn shift(&mut self, result: Val, node: Node) {
        let [value, count, _] = node.args;
        let (by_constant, by_cl, by_any) = match node.op {
            lir::Op::Shl => (Opcode::ShlImm, Opcode::Shl, Some(Opcode::Shlx)),
            lir::Op::LShr => (Opcode::ShrImm, Opcode::Shr, Some(Opcode::Shrx)),
            lir::Op::AShr => (Opcode::SarImm, Opcode::Sar, Some(Opcode::Sarx)),
            lir::Op::RotateLeft => (Opcode::RolImm, Opcode::Rol, None),
            _ => (Opcode::RorImm, Opcode::Ror, None),
        };
        let (mut size, width) = (Size::of(node.ty), i64::from(node.ty.bits()));
        let has_bmi2 = self.features.contains(Features::BMI2);
        if let Some(count) = self.lir.constant(count).map(|count| count & (width - 1)) {
            if count < 32
                && ((node.op == lir::Op::Shl && self.size_for(result) == Size::Dword)
                    || (node.op == lir::Op::LShr && self.lir.fits_unsigned(value, 32)))
            {
                size = Size::Dword;
            }
            return match node.op {
                lir::Op::Shl if count == 1 => self.push_with(
                    Op::sized(Opcode::Lea, size),
                    &[Operand::result(result)],
                    Source::Memory(Address::scaled(Some(value), value, 0)),
                ),
                lir::Op::RotateLeft if has_bmi2 => {
                    self.unary(Op::sized(Opcode::Rorx, size).with_imm(-count & (width - 1)), result, value)
                }
                _ => self.in_place(Op::sized(by_constant, size).with_imm(count), result, value),
            };
        }
        let (value, count) = (self.used(value, size), self.shift_count(count, size));
        match by_any.filter(|_| has_bmi2) {
            Some(opcode) => self.push(Op::sized(opcode, size), &[Operand::result(result), value, count]),
            None => self.push(Op::sized(by_cl, size), &[self.tied(by_cl, result), value, count.in_reg(RCX)]),
        }
    }

    /// The processor takes a count modulo the width, so a mask that does no more is dropped.
    pub(super) fn shift_count(&mut self, count: Val, size: Size) -> Operand {
        Operand::used(self.cx.low_bits(count, size.bits().ilog2() as u8))
    }

    /// Extends the low `bits` of `value`, and absorbs a narrower extension under it.
    pub(super) fn sign_extend(&mut self, result: Val, value: Val, bits: u8) {
        let (value, bits) = match self.lir.nodes[value] {
            Node { op: lir::Op::SignExtendLow(inner), args, .. } if inner < bits && self.cx.may_absorb(value) => {
                (args[0], inner)
            }
            _ => (value, bits),
        };
        let op = match bits {
            8 => Op::sized(Opcode::Movsx8, self.size_for(result)),
            16 => Op::sized(Opcode::Movsx16, self.size_for(result)),
            _ => Op::sized(Opcode::Movsx32, Size::Qword),
        };
        self.unary(op, result, value);
    }
}

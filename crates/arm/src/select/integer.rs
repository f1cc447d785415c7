//! Integer arithmetic.

use palisade_codegen::lir::{self, Node, Ty, Val};
use palisade_codegen::mir::Operand;
use palisade_ir::IntPredicate;

use super::{Operand2, Rules};
use crate::encode::{immediate_parts, is_immediate};
use crate::op::{Op, Shift, ShiftKind};
use crate::rows::Opcode::{self, *};

impl Rules<'_, '_> {
    pub(super) fn add(&mut self, result: Val, lhs: Val, rhs: Val) {
        if let Some(bits) = self.constant(rhs) {
            let ways = [(Add, bits), (Sub, bits.wrapping_neg())];
            if self.with_immediates(&ways, result, lhs, rhs) {
                return;
            }
        }
        for (sum, term) in [(lhs, rhs), (rhs, lhs)] {
            if let Some((a, b)) = self.as_carry(term) {
                self.compare_with(Cmn, a, b);
                return self.with_carry(Adc, lir::Op::Add, result, sum);
            }
            if let Some((a, b)) =
                self.absorbable(term, lir::Op::Mul).filter(|pair| self.as_shift_and_add(pair.1).is_none())
            {
                return self.plain(Mla, result, &[a, b, sum]);
            }
        }
        self.commutative(Add, result, lhs, rhs);
    }

    pub(super) fn subtract(&mut self, result: Val, lhs: Val, rhs: Val) {
        if let Some((a, b)) =
            self.lir.as_binary(rhs, lir::Op::Compare(IntPredicate::Ult)).filter(|_| self.cx.may_absorb(rhs))
        {
            self.compare_with(Cmp, a, b);
            return self.with_carry(Sbc, lir::Op::Sub, result, lhs);
        }
        if let Some((a, b)) = self.absorbable(rhs, lir::Op::Mul) {
            return self.plain(Mls, result, &[a, b, lhs]);
        }
        match (self.operand2(lhs), self.operand2(rhs)) {
            (first, second) if second.is_plain() && !first.is_plain() => self.binary(Rsb, result, rhs, first),
            (_, second) => self.binary(Sub, result, lhs, second),
        }
    }

    /// `(a, b)` if `value` is the carry out of `a + b`, as wide addition spells it.
    fn as_carry(&self, value: Val) -> Option<(Val, Val)> {
        let (sum, term) = self.absorbable(value, lir::Op::Compare(IntPredicate::Ult))?;
        self.lir.as_binary(sum, lir::Op::Add).filter(|&(a, b)| term == a || term == b)
    }

    /// `value` plus the carry or less the borrow. If it is itself an `inner`, one instruction does both.
    fn with_carry(&mut self, opcode: Opcode, inner: lir::Op, result: Val, value: Val) {
        let Some((lhs, rhs)) = self.absorbable(value, inner) else {
            return self.binary(opcode, result, value, Operand2::Imm(0));
        };
        match (opcode, self.operand2(lhs)) {
            (Sbc, first @ Operand2::Imm(_)) => self.binary(Rsc, result, rhs, first),
            _ => self.binary(opcode, result, lhs, self.operand2(rhs)),
        }
    }

    /// Tries each opcode with its constant as one immediate, and then, outside loops, as two.
    fn with_immediates(&mut self, ways: &[(Opcode, u32)], result: Val, lhs: Val, rhs: Val) -> bool {
        if let Some(&(opcode, bits)) = ways.iter().find(|way| is_immediate(way.1)) {
            self.binary(opcode, result, lhs, Operand2::Imm(bits));
            return true;
        }
        let is_split = |way: &&(Opcode, u32)| way.0 != And && immediate_parts(way.1).count() == 2;
        let Some(&(opcode, bits)) = ways.iter().find(is_split).filter(|_| self.lir.op(rhs) != lir::Op::Pin) else {
            return false;
        };
        let (low, partial) = (immediate_parts(bits).next().expect("two parts"), self.cx.temporary(Ty::I32));
        self.binary(opcode, partial, lhs, Operand2::Imm(low));
        self.data(opcode, &[Operand::result(result), Operand::used(partial)], Operand2::Imm(bits - low));
        true
    }

    pub(super) fn commutative(&mut self, opcode: Opcode, result: Val, lhs: Val, rhs: Val) {
        match (self.operand2(lhs), self.operand2(rhs)) {
            (first, second) if second.is_plain() && !first.is_plain() => self.binary(opcode, result, rhs, first),
            (_, second) => self.binary(opcode, result, lhs, second),
        }
    }

    pub(super) fn and(&mut self, result: Val, lhs: Val, rhs: Val) {
        if let Some(mask) = self.constant(rhs) {
            let width = mask.wrapping_add(1).is_power_of_two().then(|| mask.count_ones());
            let shifted =
                self.absorbable(lhs, lir::Op::LShr).and_then(|(value, count)| Some((value, self.constant(count)?)));
            let field = match (width, shifted) {
                (Some(width), Some((value, lowest))) if lowest + width <= 32 => Some((value, lowest, width)),
                (Some(width), _) if !is_immediate(mask) && !is_immediate(!mask) => Some((lhs, 0, width)),
                _ => None,
            };
            if let Some((value, lowest, width)) = field {
                return self.extract(Ubfx, result, value, lowest, width);
            }
            if self.with_immediates(&[(And, mask), (Bic, !mask)], result, lhs, rhs) {
                return;
            }
        }
        for (kept, other) in [(lhs, rhs), (rhs, lhs)] {
            if let Some((cleared, _)) =
                self.absorbable(other, lir::Op::Xor).filter(|pair| self.constant(pair.1) == Some(u32::MAX))
            {
                return self.binary(Bic, result, kept, self.operand2(cleared));
            }
        }
        self.commutative(And, result, lhs, rhs);
    }

    pub(super) fn xor(&mut self, result: Val, lhs: Val, rhs: Val) {
        match self.constant(rhs) {
            Some(u32::MAX) => self.data(Mvn, &[Operand::result(result)], self.operand2(lhs)),
            _ => self.commutative(Eor, result, lhs, rhs),
        }
    }

    fn extract(&mut self, opcode: Opcode, result: Val, value: Val, lowest: u32, width: u32) {
        let source = Operand::used(self.cx.low_bits(value, (lowest + width) as u8));
        let op = match (opcode, lowest, width) {
            (Ubfx, 0, 16) => Uxth.into(),
            (Sbfx, 0, 8) => Sxtb.into(),
            (Sbfx, 0, 16) => Sxth.into(),
            _ => Op::new(opcode).with_imm((lowest | width << 8).into()),
        };
        self.push(op, &[Operand::result(result), source]);
    }

    pub(super) fn sign_extend(&mut self, result: Val, value: Val, bits: u8) {
        match self.cx.absorbable_load(value) {
            Some((address, _, bytes)) if 8 * bytes == bits => {
                self.access(if bytes == 1 { Ldrsb } else { Ldrsh }.into(), Some(Operand::result(result)), address);
            }
            _ => self.extract(Sbfx, result, value, 0, bits.into()),
        }
    }

    pub(super) fn shift(&mut self, result: Val, node: Node) {
        let [value, count, _] = node.args;
        let raised = self.absorbable(value, lir::Op::Shl).and_then(|(inner, up)| Some((inner, self.constant(up)?)));
        if let (lir::Op::LShr | lir::Op::AShr, Some((inner, up)), Some(down @ ..32)) =
            (node.op, raised, self.constant(count))
            && up <= down
        {
            return self.extract(
                if node.op == lir::Op::LShr { Ubfx } else { Sbfx },
                result,
                inner,
                down - up,
                32 - down,
            );
        }
        if let Some(shifted) = self.as_shift(node) {
            return self.data(Mov, &[Operand::result(result)], shifted);
        }
        let negated = self.cx.temporary(Ty::I32);
        self.binary(Rsb, negated, count, Operand2::Imm(0));
        let operands = [Operand::result(result), self.used(value), Operand::used(negated)];
        self.push(Op::new(Mov).with_shift(Shift::new(ShiftKind::Ror, 0)), &operands);
    }

    /// For a factor next to a power of two: the instruction that adds or subtracts, and the shift.
    fn as_shift_and_add(&self, factor: Val) -> Option<(Opcode, u8)> {
        let factor = self.constant(factor)?;
        let power = [(Add, factor.wrapping_sub(1)), (Rsb, factor.wrapping_add(1))]
            .into_iter()
            .find(|way| way.1.is_power_of_two())?;
        Some((power.0, power.1.ilog2() as u8))
    }

    pub(super) fn multiply(&mut self, result: Val, lhs: Val, rhs: Val) {
        match self.as_shift_and_add(rhs) {
            Some((opcode, count)) => {
                self.binary(opcode, result, lhs, Operand2::Shifted(lhs, Shift::new(ShiftKind::Lsl, count)))
            }
            None => self.plain(Mul, result, &[lhs, rhs]),
        }
    }

    /// Returns the low half.
    pub(super) fn long_multiply(&mut self, opcode: Opcode, high: Val, lhs: Val, rhs: Val) -> Val {
        let low = self.cx.temporary(Ty::I32);
        let operands = [Operand::result(low), Operand::result(high), self.used(lhs), self.used(rhs)];
        self.push(opcode, &operands);
        low
    }

    /// Only a processor that has the instructions gets here.
    pub(super) fn divide(&mut self, result: Val, node: Node) {
        let [lhs, rhs, _] = node.args;
        let opcode = if matches!(node.op, lir::Op::SDiv | lir::Op::SRem) { Sdiv } else { Udiv };
        if matches!(node.op, lir::Op::SDiv | lir::Op::UDiv) {
            return self.plain(opcode, result, &[lhs, rhs]);
        }
        let quotient = self.cx.temporary(Ty::I32);
        self.plain(opcode, quotient, &[lhs, rhs]);
        let operands = [Operand::result(result), Operand::used(quotient), self.used(rhs), self.used(lhs)];
        self.push(Mls, &operands);
    }
}

//! Integers that fit one register, and the comparisons and resizing of integers of any width.

use palisade_ir::{BinaryOp, Flags, IntPredicate};

use super::*;

impl Lowerer<'_> {
    pub(super) fn narrow_binary(&mut self, op: BinaryOp, flags: Flags, bits: u32, lhs: Val, rhs: Val) -> Val {
        let low = match op {
            // Arithmetic on one bit. A division or a shift has only one defined right operand, which changes nothing.
            BinaryOp::Add | BinaryOp::Sub if bits == 1 => Op::Xor,
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr if bits == 1 => {
                return lhs;
            }
            BinaryOp::URem | BinaryOp::SRem if bits == 1 => return self.b.int(Ty::BOOL, 0),
            // As an addition, it can become part of an address.
            BinaryOp::Or if flags.contains(Flags::DISJOINT) && bits >= 32 && self.b.constant(rhs).is_some() => Op::Add,
            BinaryOp::Add => Op::Add,
            BinaryOp::Sub => Op::Sub,
            BinaryOp::Mul => Op::Mul,
            BinaryOp::And => Op::And,
            BinaryOp::Or => Op::Or,
            BinaryOp::Xor => Op::Xor,
            BinaryOp::Shl => return self.narrow_shift(Op::Shl, bits, lhs, rhs),
            BinaryOp::LShr => return self.narrow_shift(Op::LShr, bits, lhs, rhs),
            BinaryOp::AShr => return self.narrow_shift(Op::AShr, bits, lhs, rhs),
            BinaryOp::UDiv => return self.narrow_divide(Op::UDiv, flags, bits, lhs, rhs),
            BinaryOp::SDiv => return self.narrow_divide(Op::SDiv, flags, bits, lhs, rhs),
            BinaryOp::URem => return self.narrow_divide(Op::URem, flags, bits, lhs, rhs),
            BinaryOp::SRem => return self.narrow_divide(Op::SRem, flags, bits, lhs, rhs),
            _ => unreachable!("`{op}` on integers"),
        };
        // The high bits of the result do not matter, so the constant may be the one that is shortest to encode.
        let rhs = match self.b.constant(rhs) {
            Some(constant) if low == Op::Add && bits < 32 => self.b.int(Ty::I32, sign_extend(constant, bits)),
            _ => rhs,
        };
        self.b.binary(low, lhs, rhs)
    }

    fn narrow_shift(&mut self, op: Op, bits: u32, value: Val, count: Val) -> Val {
        let value = if op == Op::Shl { value } else { self.b.extend_low(value, bits, op == Op::AShr) };
        let count = self.b.extend_low(count, bits, false);
        self.b.binary(op, value, count)
    }

    fn narrow_divide(&mut self, op: Op, flags: Flags, bits: u32, lhs: Val, rhs: Val) -> Val {
        let signed = matches!(op, Op::SDiv | Op::SRem);
        let [lhs, rhs] = [lhs, rhs].map(|value| self.b.extend_low(value, bits, signed));
        match self.b.constant(rhs) {
            Some(divisor) if flags.contains(Flags::EXACT) && divisor != 0 => {
                self.b.divide_exactly(lhs, divisor, signed)
            }
            None | Some(0) if !self.abilities.contains(Abilities::DIVIDES) => {
                let name = match op {
                    Op::UDiv => "__udivsi3",
                    Op::SDiv => "__divsi3",
                    Op::URem => "__umodsi3",
                    _ => "__modsi3",
                };
                self.runtime_call(name, Type::I32, &[lhs, rhs].map(|value| Lowered::one(Type::I32, value))).parts[0]
            }
            _ => self.b.binary(op, lhs, rhs),
        }
    }

    pub(super) fn compare_ints(&mut self, predicate: IntPredicate, lhs: &Lowered, rhs: &Lowered) -> Val {
        let (&[a], &[b]) = (&lhs.parts[..], &rhs.parts[..]) else { return self.wide_compare(predicate, lhs, rhs) };
        let bits = self.int_bits(lhs.ty);
        let [a, b] = [a, b].map(|value| self.b.extend_low(value, bits, predicate.is_signed()));
        self.b.compare(predicate, a, b)
    }

    /// The limbs of an integer, with the top one extended over the bits that the type does not have.
    pub(super) fn clean_limbs(&mut self, value: &Lowered, signed: bool) -> Parts {
        let mut limbs = value.parts.clone();
        let top = limbs.len() - 1;
        let top_bits = self.int_bits(value.ty) - top as u32 * self.b.word.bits();
        limbs[top] = self.b.extend_low(limbs[top], top_bits, signed);
        limbs
    }

    /// The limb that lies above `top` when a number is extended.
    pub(super) fn extension_limb(&mut self, top: Val, signed: bool) -> Val {
        let ty = self.b.ty(top);
        if signed { self.b.binary_imm(Op::AShr, top, i64::from(ty.bits()) - 1) } else { self.b.zero(ty) }
    }

    pub(super) fn resize_int(&mut self, ty: Type, value: &Lowered, signed: bool) -> Lowered {
        let bits = self.int_bits(ty);
        let mut parts =
            if bits > self.int_bits(value.ty) { self.clean_limbs(value, signed) } else { value.parts.clone() };
        parts[0] = self.b.resize(self.limb_ty(bits), parts[0], signed);
        let count = self.limb_count(bits);
        if count > parts.len() {
            let above = self.extension_limb(parts[parts.len() - 1], signed);
            parts.resize(count, above);
        }
        parts.truncate(count);
        if bits == 1 {
            parts[0] = self.b.extend_low(parts[0], 1, false);
        }
        Lowered { ty, parts }
    }

    /// An integer as an index or a size: one word.
    #[inline]
    pub(super) fn as_word(&mut self, value: &Lowered, signed: bool) -> Val {
        if value.ty == self.word_type() {
            value.parts[0]
        } else {
            self.resize_int(self.word_type(), value, signed).parts[0]
        }
    }
}

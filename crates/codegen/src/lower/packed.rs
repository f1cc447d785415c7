//! Operations that no machine has for packed lanes, in terms of those that it has. Lane by lane they would take several
//! times as long, and the front end's vectoriser counts on better.

use palisade_ir::BinaryOp::{self, Add, And, LShr, Mul, Sub, Xor};
use palisade_ir::CastOp;

use super::bits::{OCTETS, PAIRS, QUADS};
use super::*;

impl Lowerer<'_> {
    /// A division or a remainder by the same number in every lane. `divisor` has the lane's bits, and is not zero.
    pub(super) fn packed_division(&mut self, op: BinaryOp, lane: Lane, x: &Lowered, divisor: u64) -> Option<Lowered> {
        let x = &self.apply(Operation::Freeze, x.ty, &[x]);
        let quotient = if matches!(op, BinaryOp::UDiv | BinaryOp::URem) {
            self.packed_quotient(lane, x, divisor)?
        } else {
            let divisor = sign_extend(divisor as i64, lane.bits());
            let sign = self.binary_imm(BinaryOp::AShr, x, i64::from(lane.bits()) - 1);
            let magnitude = self.negated_where(&sign, x);
            let quotient = self.packed_quotient(lane, &magnitude, divisor.unsigned_abs())?;
            let sign = if divisor < 0 { self.binary_imm(Xor, &sign, -1) } else { sign };
            self.negated_where(&sign, &quotient)
        };
        if matches!(op, BinaryOp::UDiv | BinaryOp::SDiv) {
            return Some(quotient);
        }
        let product = self.binary_imm(Mul, &quotient, divisor as i64);
        Some(self.binary(Sub, x, &product))
    }

    fn negated_where(&mut self, mask: &Lowered, value: &Lowered) -> Lowered {
        let flipped = self.binary(Xor, value, mask);
        self.binary(Sub, &flipped, mask)
    }

    /// Unsigned, as in `lir/divide.rs`.
    fn packed_quotient(&mut self, lane: Lane, x: &Lowered, divisor: u64) -> Option<Lowered> {
        let width = lane.bits();
        if divisor.is_power_of_two() {
            return Some(self.binary_imm(LShr, x, divisor.ilog2().into()));
        }
        if lane == Lane::I8 {
            let words = self.cast(CastOp::ZExt, self.like(x.ty, Type::I16), x);
            let quotient = self.packed_high_product(Lane::I16, &words, reciprocal(divisor, 8, 16).0)?;
            return Some(self.cast(CastOp::Trunc, x.ty, &quotient));
        }
        let (factor, shift) = (divisor >> (width - 1) == 0).then(|| reciprocal(divisor, width, width))?;
        let high = self.packed_high_product(lane, x, factor)?;
        if factor >> width == 0 {
            return Some(self.binary_imm(LShr, &high, shift.into()));
        }
        let difference = self.binary(Sub, x, &high);
        let half = self.binary_imm(LShr, &difference, 1);
        let sum = self.binary(Add, &half, &high);
        Some(self.binary_imm(LShr, &sum, i64::from(shift) - 1))
    }

    fn packed_high_product(&mut self, lane: Lane, x: &Lowered, factor: u128) -> Option<Lowered> {
        let factor = self.int(x.ty, factor as i64);
        let parts = self.packed(Primitive::MultiplyHigh { signed: false }, lane, lane, &[x, &factor])?;
        Some(Lowered { ty: x.ty, parts })
    }

    /// Sums of 2, 4 and 8 bits side by side, and then of the bytes.
    pub(super) fn packed_population(&mut self, lane: Lane, x: &Lowered) -> Lowered {
        let x = &self.apply(Operation::Freeze, x.ty, &[x]);
        let odd = self.packed_field(x, 1, PAIRS);
        let pairs = self.binary(Sub, x, &odd);
        let (low, high) = (self.packed_field(&pairs, 0, QUADS), self.packed_field(&pairs, 2, QUADS));
        let mut sums = self.binary(Add, &low, &high);
        for step in 2..lane.bits().ilog2() {
            let upper = self.binary_imm(LShr, &sums, 1 << step);
            sums = self.binary(Add, &sums, &upper);
            sums = if step == 2 { self.binary_imm(And, &sums, OCTETS) } else { sums };
        }
        if lane == Lane::I8 { sums } else { self.binary_imm(And, &sums, 0xff) }
    }

    fn packed_field(&mut self, value: &Lowered, count: i64, mask: i64) -> Lowered {
        let shifted = self.binary_imm(LShr, value, count);
        self.binary_imm(And, &shifted, mask)
    }

    /// Converts unsigned 32-bit lanes half by half. Each half is exact, so only their sum is rounded.
    pub(super) fn packed_unsigned_to_float(&mut self, ty: Type, x: &Lowered) -> Lowered {
        let halves = [self.binary_imm(LShr, x, 16), self.binary_imm(And, x, 0xffff)];
        let [high, low] = halves.map(|half| self.cast(CastOp::SiToFp, ty, &half));
        let scale = self.power_of_two(ty, 16);
        let high = self.binary(BinaryOp::FMul, &high, &scale);
        self.binary(BinaryOp::FAdd, &high, &low)
    }
}

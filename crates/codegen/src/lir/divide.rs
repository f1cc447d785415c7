//! Division by a constant, as a multiplication by its scaled reciprocal (Granlund and Montgomery, 1994).

use palisade_ir::IntPredicate;

use super::*;

impl Builder {
    /// `op` is a division or a remainder, and `divisor` is not zero.
    pub(super) fn divide_by_constant(&mut self, op: Op, x: Val, divisor: i64) -> Val {
        let unsigned = divisor as u64 & low_mask(self.ty(x).bits());
        let is_signed =
            matches!(op, Op::SDiv | Op::SRem) && !(divisor > 0 && self.fits_unsigned(x, self.ty(x).bits() - 1));
        let wants_quotient = matches!(op, Op::UDiv | Op::SDiv);
        if !is_signed && !wants_quotient && unsigned.is_power_of_two() {
            return self.binary_imm(Op::And, x, (unsigned - 1) as i64);
        }
        let quotient = if is_signed { self.signed_quotient(x, divisor) } else { self.unsigned_quotient(x, unsigned) };
        if wants_quotient {
            return quotient;
        }
        let divisor = self.int(self.ty(x), divisor);
        self.remainder(x, divisor, quotient)
    }

    pub(super) fn remainder(&mut self, x: Val, divisor: Val, quotient: Val) -> Val {
        let product = self.binary(Op::Mul, quotient, divisor);
        self.binary(Op::Sub, x, product)
    }

    /// Divides a number that is known to be a multiple of `divisor`, by multiplying with its inverse.
    pub fn divide_exactly(&mut self, x: Val, divisor: i64, signed: bool) -> Val {
        let zeros = divisor.trailing_zeros();
        let odd =
            if signed { divisor >> zeros } else { ((divisor as u64 & low_mask(self.ty(x).bits())) >> zeros) as i64 };
        // Each Newton step doubles the number of right bits, from three.
        let inverse = (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(inverse))));
        let shifted = self.binary_imm(if signed { Op::AShr } else { Op::LShr }, x, zeros.into());
        self.binary_imm(Op::Mul, shifted, inverse)
    }

    fn unsigned_quotient(&mut self, x: Val, divisor: u64) -> Val {
        let ty = self.ty(x);
        let width = ty.bits();
        if divisor.is_power_of_two() {
            return self.binary_imm(Op::LShr, x, divisor.ilog2().into());
        }
        if divisor >> (width - 1) != 0 {
            let truth = self.compare_imm(IntPredicate::Uge, x, divisor as i64);
            return self.resize(ty, truth, false);
        }
        let (factor, shift) = reciprocal(divisor, self.facts[x].unsigned_bits.into(), width);
        if factor >> width == 0 {
            return self.multiply_high(x, factor as i64, shift, false);
        }
        if divisor.is_multiple_of(2) {
            let zeros = divisor.trailing_zeros();
            let shifted = self.binary_imm(Op::LShr, x, zeros.into());
            return self.unsigned_quotient(shifted, divisor >> zeros);
        }
        // The factor has one bit too many. That bit adds `x`, which is done in halves so that nothing overflows.
        let high = self.multiply_high(x, factor as i64, 0, false);
        let difference = self.binary(Op::Sub, x, high);
        let half = self.binary_imm(Op::LShr, difference, 1);
        let sum = self.binary(Op::Add, half, high);
        self.binary_imm(Op::LShr, sum, i64::from(shift) - 1)
    }

    fn signed_quotient(&mut self, x: Val, divisor: i64) -> Val {
        let width = self.ty(x).bits();
        let magnitude = divisor.unsigned_abs();
        let quotient = if magnitude.is_power_of_two() {
            // A negative dividend is first raised by `magnitude - 1`, so that the shift rounds toward zero.
            let sign = if magnitude == 2 { x } else { self.binary_imm(Op::AShr, x, i64::from(width) - 1) };
            let bias = self.binary_imm(Op::LShr, sign, (width - magnitude.ilog2()).into());
            let raised = self.binary(Op::Add, x, bias);
            self.binary_imm(Op::AShr, raised, magnitude.ilog2().into())
        } else {
            let (factor, shift) = reciprocal(magnitude, width - 1, width);
            let floor = if factor >> (width - 1) == 0 {
                self.multiply_high(x, factor as i64, shift, true)
            } else {
                // Read as signed, the factor is too small by 2^width.
                let high = self.multiply_high(x, factor as i64, 0, true);
                let sum = self.binary(Op::Add, high, x);
                self.binary_imm(Op::AShr, sum, shift.into())
            };
            let is_negative = self.binary_imm(Op::LShr, x, i64::from(width) - 1);
            self.binary(Op::Add, floor, is_negative)
        };
        if divisor < 0 { self.negate(quotient) } else { quotient }
    }

    /// The high half of `x * factor`, shifted right.
    fn multiply_high(&mut self, x: Val, factor: i64, shift: u32, signed: bool) -> Val {
        let ty = self.ty(x);
        let factor = self.int(ty, factor);
        let shift_right = if signed { Op::AShr } else { Op::LShr };
        if ty == self.word {
            let high = self.binary(if signed { Op::SMulHigh } else { Op::UMulHigh }, x, factor);
            return self.binary_imm(shift_right, high, shift.into());
        }
        let [x, factor] = [x, factor].map(|value| self.resize(self.word, value, signed));
        let product = self.binary(Op::Mul, x, factor);
        let high = self.binary_imm(shift_right, product, (ty.bits() + shift).into());
        self.resize(ty, high, signed)
    }
}

/// The least `shift`, with its `factor`, for which `x * factor >> (width + shift)` is `x / divisor` for every `x`
/// below `2^bits`. `divisor` is below `2^(width - 1)` and no power of two.
pub fn reciprocal(divisor: u64, bits: u32, width: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    (0..width)
        .map(|shift| ((1u128 << (width + shift)).div_ceil(divisor), shift))
        .find(|&(factor, shift)| factor * divisor - (1 << (width + shift)) <= 1 << (width + shift - bits))
        .expect("the error is below the divisor, so a shift by the divisor's width always does")
}

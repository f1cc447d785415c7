//! Integers of several limbs. The code for each operation is linear in the number of limbs.

use palisade_ir::{Align, BinaryOp, IntPredicate};

use super::*;

/// Up to this many limbs, a product is written out in full.
const UNROLLED_PRODUCT_LIMBS: usize = 4;

impl Lowerer<'_> {
    pub(super) fn wide_binary(&mut self, op: BinaryOp, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        let (a, b) = (&lhs.parts[..], &rhs.parts[..]);
        let mut each = |op| a.iter().zip(b).map(|(&a, &b)| self.b.binary(op, a, b)).collect();
        let parts = match op {
            BinaryOp::And => each(Op::And),
            BinaryOp::Or => each(Op::Or),
            BinaryOp::Xor => each(Op::Xor),
            BinaryOp::Add => self.add_limbs(Op::Add, a, b),
            BinaryOp::Sub => self.add_limbs(Op::Sub, a, b),
            BinaryOp::Mul => self.multiply_limbs(a, b),
            BinaryOp::Shl => self.shift_limbs(Op::Shl, a, b[0]),
            BinaryOp::LShr | BinaryOp::AShr => {
                let limbs = self.clean_limbs(lhs, op == BinaryOp::AShr);
                self.shift_limbs(if op == BinaryOp::AShr { Op::AShr } else { Op::LShr }, &limbs, b[0])
            }
            _ => return self.wide_divide(op, lhs, rhs),
        };
        Lowered { ty: lhs.ty, parts }
    }

    /// `op` is `Add` or `Sub`.
    fn add_limbs(&mut self, op: Op, lhs: &[Val], rhs: &[Val]) -> Parts {
        let mut carry = self.b.zero(self.b.word);
        let step = |(&a, &b)| {
            let (partial, first) = self.with_carry(op, a, b);
            let (limb, second) = self.with_carry(op, partial, carry);
            let either = self.b.binary(Op::Or, first, second);
            carry = self.b.resize(self.b.word, either, false);
            limb
        };
        lhs.iter().zip(rhs).map(step).collect()
    }

    /// A sum or a difference, and whether it wrapped.
    fn with_carry(&mut self, op: Op, a: Val, b: Val) -> (Val, Val) {
        let result = self.b.binary(op, a, b);
        let wrapped = match op {
            _ if result == a && self.b.constant(b) == Some(0) => self.b.int(Ty::BOOL, 0),
            Op::Add => self.b.compare(IntPredicate::Ult, result, b),
            _ => self.b.compare(IntPredicate::Ult, a, b),
        };
        (result, wrapped)
    }

    fn multiply_limbs(&mut self, lhs: &[Val], rhs: &[Val]) -> Parts {
        let (count, zero) = (lhs.len(), self.b.zero(self.b.word));
        let is_extended = |limbs: &[Val]| {
            let top = i64::from(self.b.word.bits()) - 1;
            matches!(*limbs, [low, high] if self.b.with_constant(high, Op::AShr) == Some((low, top)))
        };
        if is_extended(lhs) && is_extended(rhs) {
            return [Op::Mul, Op::SMulHigh].map(|op| self.b.binary(op, lhs[0], rhs[0]))[..].into();
        }
        let mut sum: Parts = smallvec![zero; count];
        if count <= UNROLLED_PRODUCT_LIMBS {
            for (index, &factor) in rhs.iter().enumerate() {
                let updated = self.add_multiple(&sum[index..], &lhs[..count - index], factor);
                sum[index..].copy_from_slice(&updated);
            }
            return sum;
        }
        // Each round takes the lowest limb of `rhs`, and then moves `lhs` up and `rhs` down by a limb.
        let rounds = self.b.int(Ty::I32, count as i64);
        let (header, state) = self.b.start_loop(&[&sum[..], lhs, rhs, &[rounds]].concat());
        let (sum, lhs, rhs) = (&state[..count], &state[count..2 * count], &state[2 * count..3 * count]);
        let sum = self.add_multiple(sum, lhs, rhs[0]);
        let rounds = self.b.offset(state[3 * count], -1);
        let again = self.b.compare_imm(IntPredicate::Ne, rounds, 0);
        self.b.repeat_while(
            again,
            header,
            &[&sum[..], &[zero], &lhs[..count - 1], &rhs[1..], &[zero, rounds]].concat(),
        );
        sum
    }

    /// `sum + limbs * factor`, cut to the length of `sum`.
    fn add_multiple(&mut self, sum: &[Val], limbs: &[Val], factor: Val) -> Parts {
        let mut carry = self.b.zero(self.b.word);
        let step = |(&before, &limb)| {
            let (low, high) = (self.b.binary(Op::Mul, limb, factor), self.b.binary(Op::UMulHigh, limb, factor));
            let (partial, first) = self.with_carry(Op::Add, low, before);
            let (after, second) = self.with_carry(Op::Add, partial, carry);
            // A product and two more limbs always fit two limbs.
            carry = [first, second].into_iter().fold(high, |total, bit| {
                let bit = self.b.resize(self.b.word, bit, false);
                self.b.binary(Op::Add, total, bit)
            });
            after
        };
        sum.iter().zip(limbs).map(step).collect()
    }

    /// For a right shift, the top limb must be clean.
    fn shift_limbs(&mut self, op: Op, limbs: &[Val], count: Val) -> Parts {
        let (len, limb_bits) = (limbs.len(), i64::from(self.b.word.bits()));
        let fill = self.extension_limb(limbs[len - 1], op == Op::AShr);
        let whole = self.b.binary_imm(Op::LShr, count, limb_bits.ilog2().into());
        let rest = self.b.binary_imm(Op::And, count, limb_bits - 1);
        let at = |index: usize, by: usize| {
            let from = if op == Op::Shl { index.checked_sub(by) } else { index.checked_add(by) };
            from.and_then(|from| limbs.get(from)).copied().unwrap_or(fill)
        };
        // First whole limbs move, and then the bits within them.
        let moved: Parts = match self.b.unsigned_constant(whole) {
            Some(by) => (0..len).map(|index| at(index, by as usize)).collect(),
            None if len == 2 => {
                let bit = self.b.binary_imm(Op::And, count, limb_bits);
                let is_far = self.b.compare_imm(IntPredicate::Ne, bit, 0);
                (0..len).map(|index| self.b.select(is_far, at(index, 1), at(index, 0))).collect()
            }
            None => self.move_limbs_through_memory(op, limbs, fill, whole),
        };
        let shift = |index: usize| match op {
            Op::Shl if index > 0 => self.funnel(Op::Shl, moved[index], moved[index - 1], rest),
            Op::LShr | Op::AShr if index + 1 < len => self.funnel(Op::LShr, moved[index], moved[index + 1], rest),
            _ => self.b.binary(op, moved[index], rest),
        };
        (0..len).map(shift).collect()
    }

    fn move_limbs_through_memory(&mut self, op: Op, limbs: &[Val], fill: Val, by: Val) -> Parts {
        let (word, len) = (self.b.word, limbs.len() as i64);
        let size = i64::from(word.bytes());
        let buffer = self.b.new_slot((2 * len * size) as u32, Align::from_bytes(size as u64).expect("a word"));
        let (value_at, fill_at) = if op == Op::Shl { (len, 0) } else { (0, len) };
        for (index, &limb) in (0..).zip(limbs) {
            for (position, part) in [(value_at + index, limb), (fill_at + index, fill)] {
                let address = self.b.offset(buffer, position * size);
                self.b.store(word.bytes(), address, part);
            }
        }
        // Too large a count gives poison, but must not read outside the buffer.
        let most = self.b.int(word, len);
        let is_near = self.b.compare(IntPredicate::Ult, by, most);
        let by = self.b.select(is_near, by, most);
        let distance = self.b.binary_imm(Op::Mul, by, if op == Op::Shl { -size } else { size });
        let start = self.b.binary(Op::Add, buffer, distance);
        let load = |index| {
            let address = self.b.offset(start, (value_at + index) * size);
            self.b.load(word, word.bytes(), address)
        };
        (0..len).map(load).collect()
    }

    /// Shifts `limb` by less than its width, filling in from `next`. `op` is `Shl` or `LShr`.
    fn funnel(&mut self, op: Op, limb: Val, next: Val, count: Val) -> Val {
        let opposite = if op == Op::Shl { Op::LShr } else { Op::Shl };
        let kept = self.b.binary(op, limb, count);
        // Two steps, since a count of 0 must take nothing from `next`.
        let first = self.b.binary_imm(opposite, next, 1);
        let others = self.b.binary_imm(Op::Xor, count, i64::from(self.b.word.bits()) - 1);
        let taken = self.b.binary(opposite, first, others);
        self.b.binary(Op::Or, kept, taken)
    }

    fn wide_divide(&mut self, op: BinaryOp, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let wants_quotient = matches!(op, BinaryOp::UDiv | BinaryOp::SDiv);
        if lhs.parts.len() == 2 {
            const ROUTINES: [[&str; 4]; 2] = [
                ["__umoddi3", "__udivdi3", "__moddi3", "__divdi3"],
                ["__umodti3", "__udivti3", "__modti3", "__divti3"],
            ];
            let name =
                ROUTINES[usize::from(self.b.word == Ty::I64)][2 * usize::from(signed) + usize::from(wants_quotient)];
            let pair = Type::int(2 * self.b.word.bits());
            let args = [lhs, rhs].map(|value| self.resize_int(pair, value, signed));
            return Lowered { ty: lhs.ty, ..self.runtime_call(name, pair, &args) };
        }
        if !signed {
            let (quotient, remainder) = self.long_division(lhs, rhs);
            return if wants_quotient { quotient } else { remainder };
        }
        let [dividend, divisor] = [lhs, rhs].map(|value| self.lanewise(ir::Intrinsic::Abs, &[value]));
        let (quotient, remainder) = self.long_division(&dividend, &divisor);
        let (magnitude, sign) =
            if wants_quotient { (quotient, self.binary(BinaryOp::Xor, lhs, rhs)) } else { (remainder, lhs.clone()) };
        let (is_negative, negated) = (self.compare_imm(IntPredicate::Slt, &sign, 0), self.negate(&magnitude));
        self.select(&is_negative, &negated, &magnitude)
    }

    /// Unsigned division, a bit a round. The dividend leaves its limbs at the top as the quotient enters below.
    fn long_division(&mut self, lhs: &Lowered, rhs: &Lowered) -> (Lowered, Lowered) {
        let (count, word) = (lhs.parts.len(), self.b.word);
        let whole = Type::int(count as u32 * word.bits());
        let (dividend, divisor) = (self.resize_int(whole, lhs, false), self.resize_int(whole, rhs, false));
        let (zero, one) = (self.zero(whole), self.b.int(word, 1));
        let rounds = self.b.int(Ty::I32, (count as u32 * word.bits()).into());
        let (header, state) = self.b.start_loop(&[&dividend.parts[..], &zero.parts, &[rounds]].concat());
        // The remainder is below 2^n after n rounds, so doubling it never loses a bit.
        let doubled = self.shift_limbs(Op::Shl, &state[..2 * count], one);
        let partial = Lowered { ty: whole, parts: doubled[count..].into() };
        let fits = self.compare(IntPredicate::Uge, &partial, &divisor);
        let reduced = self.binary(BinaryOp::Sub, &partial, &divisor);
        let remainder = self.select(&fits, &reduced, &partial).parts;
        let mut quotient = Parts::from(&doubled[..count]);
        let bit = self.b.resize(word, fits.parts[0], false);
        quotient[0] = self.b.binary(Op::Or, quotient[0], bit);
        let rounds = self.b.offset(state[2 * count], -1);
        let again = self.b.compare_imm(IntPredicate::Ne, rounds, 0);
        self.b.repeat_while(again, header, &[&quotient[..], &remainder, &[rounds]].concat());
        (Lowered { ty: lhs.ty, parts: quotient }, Lowered { ty: lhs.ty, parts: remainder })
    }

    pub(super) fn wide_compare(&mut self, predicate: IntPredicate, lhs: &Lowered, rhs: &Lowered) -> Val {
        let [a, b] = [lhs, rhs].map(|value| self.clean_limbs(value, predicate.is_signed()));
        let top = a.len() - 1;
        if predicate.is_equality() {
            let differences: Parts = a.iter().zip(&b).map(|(&a, &b)| self.b.binary(Op::Xor, a, b)).collect();
            let any = differences[1..].iter().fold(differences[0], |any, &limb| self.b.binary(Op::Or, any, limb));
            return self.b.compare_imm(predicate, any, 0);
        }
        let mut result = self.b.compare(predicate.unsigned(), a[0], b[0]);
        for index in 1..=top {
            let test = if index == top { predicate } else { predicate.unsigned() };
            if self.b.constant(result).is_some() {
                // The lower limbs always decide a tie in the same way: by making the test strict, or not.
                let holds_on_tie = matches!(test.unsigned(), IntPredicate::Uge | IntPredicate::Ule);
                let wanted = self.b.constant(result) == Some(1);
                let test = if holds_on_tie == wanted { test } else { test.inverse().swapped() };
                result = self.b.compare(test, a[index], b[index]);
                continue;
            }
            let (tie, decided) =
                (self.b.compare(IntPredicate::Eq, a[index], b[index]), self.b.compare(test, a[index], b[index]));
            result = self.b.select(tie, result, decided);
        }
        result
    }
}

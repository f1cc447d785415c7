//! Counting and reordering the bits of an integer of any width.

use palisade_ir::{BinaryOp, IntPredicate, Intrinsic};

use super::*;

impl Lowerer<'_> {
    pub(super) fn bit_intrinsic(&mut self, intrinsic: Intrinsic, args: &[&Lowered]) -> Lowered {
        let value = args[0];
        let zero_is_poison = args.get(1).is_some_and(|flag| self.b.constant(flag.parts[0]) == Some(1));
        let count = match intrinsic {
            Intrinsic::Ctpop => self.population(value),
            Intrinsic::Ctlz => self.leading_zeros(value, !zero_is_poison),
            Intrinsic::Cttz => self.trailing_zeros(value, !zero_is_poison),
            Intrinsic::Bswap | Intrinsic::Bitreverse => return self.reverse(intrinsic, value),
            _ => unreachable!("{intrinsic:?} has an expansion of its own"),
        };
        self.resize_int(value.ty, &Lowered::one(Type::int(self.b.ty(count).bits()), count), false)
    }

    fn population(&mut self, value: &Lowered) -> Val {
        let counts: Parts = self.clean_limbs(value, false).into_iter().map(|limb| self.limb_population(limb)).collect();
        counts[1..].iter().fold(counts[0], |total, &count| self.b.binary(Op::Add, total, count))
    }

    fn limb_population(&mut self, limb: Val) -> Val {
        let ty = self.b.ty(limb);
        if let Some(count) = self.primitive(Primitive::Intrinsic(Intrinsic::Ctpop), ty, &[limb]) {
            return count;
        }
        // Sums of 2, 4 and 8 bits side by side; a multiplication then gathers the bytes in the top one.
        let odd = self.shifted_field(limb, 1, PAIRS);
        let pairs = self.b.binary(Op::Sub, limb, odd);
        let (low, high) = (self.shifted_field(pairs, 0, QUADS), self.shifted_field(pairs, 2, QUADS));
        let quads = self.b.binary(Op::Add, low, high);
        let upper = self.b.binary_imm(Op::LShr, quads, 4);
        let sums = self.b.binary(Op::Add, quads, upper);
        let bytes = self.shifted_field(sums, 0, OCTETS);
        let gathered = self.b.binary_imm(Op::Mul, bytes, 0x0101_0101_0101_0101);
        self.b.binary_imm(Op::LShr, gathered, i64::from(ty.bits()) - 8)
    }

    fn shifted_field(&mut self, value: Val, count: i64, mask: i64) -> Val {
        let shifted = self.b.binary_imm(Op::LShr, value, count);
        self.b.binary_imm(Op::And, shifted, mask)
    }

    fn leading_zeros(&mut self, value: &Lowered, of_zero: bool) -> Val {
        let limbs = self.clean_limbs(value, false);
        let spare = limbs.len() as u32 * self.b.ty(limbs[0]).bits() - self.int_bits(value.ty);
        let count =
            self.zeros_from_end(limbs.iter().rev().copied(), of_zero, |of_zero| Primitive::LeadingZeros { of_zero });
        self.b.offset(count, -i64::from(spare))
    }

    fn trailing_zeros(&mut self, value: &Lowered, mut of_zero: bool) -> Val {
        let mut limbs = value.parts.clone();
        let top = limbs.len() - 1;
        let top_bits = self.int_bits(value.ty) % self.b.ty(limbs[top]).bits();
        if of_zero && top_bits != 0 {
            limbs[top] = self.b.binary_imm(Op::Or, limbs[top], 1 << top_bits);
            of_zero = false;
        }
        self.zeros_from_end(limbs.iter().copied(), of_zero, |of_zero| Primitive::TrailingZeros { of_zero })
    }

    /// Counts zeros through `limbs`, which come in the order of counting.
    fn zeros_from_end(
        &mut self,
        limbs: impl DoubleEndedIterator<Item = Val>,
        of_zero: bool,
        primitive: fn(bool) -> Primitive<'static>,
    ) -> Val {
        let mut beyond = None;
        for limb in limbs.rev() {
            let ty = self.b.ty(limb);
            let whole = match beyond {
                Some(count) => self.b.offset(count, ty.bits().into()),
                None => match self.primitive(primitive(of_zero), ty, &[limb]) {
                    Some(count) => {
                        beyond = Some(count);
                        continue;
                    }
                    None => self.b.int(ty, ty.bits().into()),
                },
            };
            let within = self.required(primitive(false), ty, &[limb]);
            let is_zero = self.b.compare_imm(IntPredicate::Eq, limb, 0);
            beyond = Some(self.b.select(is_zero, whole, within));
        }
        beyond.expect("an integer has a limb")
    }

    /// Reverses whole limbs, and then shifts out what came from above the type's width.
    fn reverse(&mut self, intrinsic: Intrinsic, value: &Lowered) -> Lowered {
        let ty = self.b.ty(value.parts[0]);
        let mut parts = Parts::new();
        for &limb in value.parts.iter().rev() {
            if intrinsic == Intrinsic::Bitreverse
                && let Some(reversed) = self.primitive(Primitive::Intrinsic(intrinsic), ty, &[limb])
            {
                parts.push(reversed);
                continue;
            }
            let mut reversed = self.required(Primitive::Intrinsic(Intrinsic::Bswap), ty, &[limb]);
            for (count, mask) in
                [(4, OCTETS), (2, QUADS), (1, PAIRS)].into_iter().filter(|_| intrinsic == Intrinsic::Bitreverse)
            {
                let (high, low) = (self.shifted_field(reversed, count, mask), self.shifted_field(reversed, 0, mask));
                let raised = self.b.binary_imm(Op::Shl, low, count);
                reversed = self.b.binary(Op::Or, high, raised);
            }
            parts.push(reversed);
        }
        let whole_bits = parts.len() as u32 * ty.bits();
        let whole = Lowered { ty: Type::int(whole_bits), parts };
        Lowered {
            ty: value.ty,
            ..self.binary_imm(BinaryOp::LShr, &whole, (whole_bits - self.int_bits(value.ty)).into())
        }
    }

    /// `llvm.fshl` and `llvm.fshr`, on integers or vectors.
    pub(super) fn funnel_shift(&mut self, left: bool, [high, low, count]: [&Lowered; 3]) -> Lowered {
        let bits = self.int_bits(high.ty);
        if bits == 1 {
            return if left { high } else { low }.clone();
        }
        if self.shape(high.ty) == Shape::Int(self.b.ty(high.parts[0]).bits()) && high.parts == low.parts {
            let op = if left { Op::RotateLeft } else { Op::RotateRight };
            return Lowered::one(high.ty, self.b.binary(op, high.parts[0], count.parts[0]));
        }
        let last = self.int(high.ty, i64::from(bits) - 1);
        let count = match bits.is_power_of_two() {
            true => self.binary(BinaryOp::And, count, &last),
            false => self.binary_imm(BinaryOp::URem, count, bits.into()),
        };
        let others = self.binary(BinaryOp::Sub, &last, &count);
        let (near, op, far, opposite) =
            if left { (high, BinaryOp::Shl, low, BinaryOp::LShr) } else { (low, BinaryOp::LShr, high, BinaryOp::Shl) };
        let kept = self.binary(op, near, &count);
        // Two steps, since a count of 0 must take nothing from the far operand.
        let first = self.binary_imm(opposite, far, 1);
        let taken = self.binary(opposite, &first, &others);
        self.binary(BinaryOp::Or, &kept, &taken)
    }
}

/// The low half of every group of 2, 4 and 8 bits.
pub(super) const PAIRS: i64 = 0x5555_5555_5555_5555;
pub(super) const QUADS: i64 = 0x3333_3333_3333_3333;
pub(super) const OCTETS: i64 = 0x0f0f_0f0f_0f0f_0f0f;

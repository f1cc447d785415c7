//! Floating-point arithmetic and comparison.
//!
//! `float` and `double` are the target's own. `half` and `bfloat` are computed in `float`, which has enough extra
//! digits that rounding twice does no harm. `x86_fp80` goes to the target's extended unit, `fp128` to libgcc.

use palisade_ir::{BinaryOp, CastOp, FloatKind, FloatPredicate, IntPredicate};

use super::*;
use crate::isa::Extended;

impl Lowerer<'_> {
    /// The kind of a float, or of the lanes of a vector of floats.
    pub(super) fn float_kind(&self, ty: Type) -> FloatKind {
        self.module.types.scalar(ty).float_kind().expect("a floating-point type")
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        let ty = lhs.ty;
        match self.float_kind(ty) {
            FloatKind::Half | FloatKind::BFloat => {
                let [lhs, rhs] = [lhs, rhs].map(|value| self.cast(CastOp::FpExt, Type::FLOAT, value));
                let result = self.float_binary(op, &lhs, &rhs);
                self.cast(CastOp::FpTrunc, ty, &result)
            }
            _ if op == BinaryOp::FRem => self.math_call(["fmodf", "fmod", "fmodl", "fmodf128"], ty, &[lhs, rhs]),
            FloatKind::X86Fp80 => self.extended(Extended::Binary(op), ty, &[lhs, rhs]),
            FloatKind::Fp128 => {
                let name = match op {
                    BinaryOp::FAdd => "__addtf3",
                    BinaryOp::FSub => "__subtf3",
                    BinaryOp::FMul => "__multf3",
                    _ => "__divtf3",
                };
                self.runtime_call(name, ty, &[lhs.clone(), rhs.clone()])
            }
            _ => {
                let args = [lhs.parts[0], rhs.parts[0]];
                Lowered::one(ty, self.required(Primitive::Binary(op), self.b.ty(args[0]), &args))
            }
        }
    }

    pub(super) fn extended(&mut self, op: Extended, ty: Type, args: &[&Lowered]) -> Lowered {
        let args: Parts = args.iter().flat_map(|arg| arg.parts.iter().copied()).collect();
        match self.isa.extended(self.b, op, &args) {
            Some(parts) => Lowered { ty, parts: parts.into() },
            None => self.refuse("x86_fp80 on this target", ty),
        }
    }

    pub(super) fn compare_floats(&mut self, predicate: FloatPredicate, lhs: &Lowered, rhs: &Lowered) -> Val {
        if let FloatPredicate::False | FloatPredicate::True = predicate {
            return self.b.int(Ty::BOOL, (predicate == FloatPredicate::True).into());
        }
        match self.float_kind(lhs.ty) {
            FloatKind::Half | FloatKind::BFloat => {
                let [lhs, rhs] = [lhs, rhs].map(|value| self.cast(CastOp::FpExt, Type::FLOAT, value));
                self.compare_floats(predicate, &lhs, &rhs)
            }
            FloatKind::X86Fp80 => self.extended(Extended::Compare(predicate), Type::I1, &[lhs, rhs]).parts[0],
            FloatKind::Fp128 => self.compare_quads(predicate, lhs, rhs),
            _ => self.b.emit(Node::new(Op::FloatCompare(predicate), Ty::BOOL, [lhs.parts[0], rhs.parts[0]])),
        }
    }

    /// Each libgcc routine gives an integer that stands to zero as the operands stand to each other, and makes its
    /// own test fail for a NaN.
    fn compare_quads(&mut self, predicate: FloatPredicate, lhs: &Lowered, rhs: &Lowered) -> Val {
        let (name, test) = match predicate {
            FloatPredicate::Oeq => ("__eqtf2", IntPredicate::Eq),
            FloatPredicate::Ogt => ("__gttf2", IntPredicate::Sgt),
            FloatPredicate::Oge => ("__getf2", IntPredicate::Sge),
            FloatPredicate::Olt => ("__lttf2", IntPredicate::Slt),
            FloatPredicate::Ole => ("__letf2", IntPredicate::Sle),
            FloatPredicate::Ord => ("__unordtf2", IntPredicate::Eq),
            FloatPredicate::One => {
                let [less, more] = [FloatPredicate::Olt, FloatPredicate::Ogt].map(|p| self.compare_quads(p, lhs, rhs));
                return self.b.binary(Op::Or, less, more);
            }
            unordered => {
                let opposite = self.compare_quads(unordered.inverse(), lhs, rhs);
                return self.b.not(opposite);
            }
        };
        let order = self.runtime_call(name, Type::I32, &[lhs.clone(), rhs.clone()]);
        self.b.compare_imm(test, order.parts[0], 0)
    }

    /// Applies `op` to the part that holds the sign, with the sign bit or with all other bits.
    fn mask_sign(&mut self, op: Op, value: &Lowered, inverted: bool) -> Lowered {
        let mut result = self.canonical(value.clone());
        let mask = self.one_bit(value.ty, self.float_kind(value.ty).bits() - 1, inverted);
        let mask = self.canonical(mask);
        for (part, mask) in result.parts.iter_mut().zip(mask.parts) {
            *part = self.b.binary(op, *part, mask);
        }
        result
    }

    /// These three work on floats and on vectors of them, and touch no bit but the sign.
    pub(super) fn flip_sign(&mut self, value: &Lowered) -> Lowered {
        self.mask_sign(Op::Xor, value, false)
    }

    pub(super) fn clear_sign(&mut self, value: &Lowered) -> Lowered {
        self.mask_sign(Op::And, value, true)
    }

    pub(super) fn copy_sign(&mut self, magnitude: &Lowered, sign: &Lowered) -> Lowered {
        let (magnitude, sign) = (self.clear_sign(magnitude), self.mask_sign(Op::And, sign, false));
        let parts = magnitude.parts.iter().zip(sign.parts).map(|(&a, b)| self.b.binary(Op::Or, a, b));
        Lowered { ty: magnitude.ty, parts: parts.collect() }
    }

    /// `2^exponent` as a float or a vector; infinity if that is too large.
    pub(super) fn power_of_two(&mut self, ty: Type, exponent: u32) -> Lowered {
        let format = FloatFormat::of(self.float_kind(ty));
        let bits = format.with_exponent((format.max_exponent() / 2 + u128::from(exponent)).min(format.max_exponent()));
        self.of_wide_bits(ty, bits)
    }

    pub(super) fn of_wide_bits(&mut self, ty: Type, bits: u128) -> Lowered {
        self.of_bits(ty, |index| (bits >> (64 * index)) as u64)
    }
}

/// The fields of a floating-point number, below its sign.
#[derive(Clone, Copy)]
pub(super) struct FloatFormat {
    pub fraction_bits: u32,
    exponent_bits: u32,
    /// The leading 1 is stored, above the fraction.
    stores_leading_bit: bool,
}

impl FloatFormat {
    pub fn of(kind: FloatKind) -> Self {
        Self {
            fraction_bits: kind.fraction_bits(),
            exponent_bits: kind.exponent_bits(),
            stores_leading_bit: kind.stores_unit(),
        }
    }

    /// The biased exponent of infinity.
    pub fn max_exponent(self) -> u128 {
        (1 << self.exponent_bits) - 1
    }

    /// The bits of the power of two with this biased exponent, which is not 0.
    pub fn with_exponent(self, biased: u128) -> u128 {
        let significand = if self.stores_leading_bit { biased << 1 | 1 } else { biased };
        significand << self.fraction_bits
    }
}

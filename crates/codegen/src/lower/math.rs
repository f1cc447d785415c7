//! The floating-point intrinsics: an instruction where the target has one, and otherwise the C library.

use palisade_ir::{BinaryOp, CastOp, FloatKind, FloatPredicate, IntPredicate, Intrinsic};

use super::convert::routine_column;
use super::float::FloatFormat;
use super::*;
use crate::isa::Extended;

macro_rules! libm {
    ($name:literal) => {
        [concat!($name, "f"), $name, concat!($name, "l"), concat!($name, "f128")]
    };
}

/// The routines that compute an intrinsic, for `float`, `double`, `x86_fp80` and `fp128`.
pub(super) fn routines(intrinsic: Intrinsic) -> Option<[&'static str; 4]> {
    use Intrinsic::*;
    Some(match intrinsic {
        Acos => libm!("acos"),
        Asin => libm!("asin"),
        Atan => libm!("atan"),
        Atan2 => libm!("atan2"),
        Ceil => libm!("ceil"),
        Cos => libm!("cos"),
        Cosh => libm!("cosh"),
        Exp => libm!("exp"),
        Exp10 => libm!("exp10"),
        Exp2 => libm!("exp2"),
        Floor => libm!("floor"),
        Fma => libm!("fma"),
        Ldexp => libm!("ldexp"),
        Llrint | Lrint => libm!("llrint"),
        Llround | Lround => libm!("llround"),
        Log => libm!("log"),
        Log10 => libm!("log10"),
        Log2 => libm!("log2"),
        Nearbyint => libm!("nearbyint"),
        Pow => libm!("pow"),
        Powi => ["__powisf2", "__powidf2", "__powixf2", "__powitf2"],
        Rint => libm!("rint"),
        Round => libm!("round"),
        Roundeven => libm!("roundeven"),
        Sin => libm!("sin"),
        Sinh => libm!("sinh"),
        Sqrt => libm!("sqrt"),
        Tan => libm!("tan"),
        Tanh => libm!("tanh"),
        Trunc => libm!("trunc"),
        _ => return None,
    })
}

/// Likewise for the extremes, whose usual expansion signals on a quiet NaN.
pub(super) fn extreme_routines(intrinsic: Intrinsic) -> Option<[&'static str; 4]> {
    Some(match intrinsic {
        Intrinsic::Minnum => libm!("fmin"),
        Intrinsic::Maxnum => libm!("fmax"),
        Intrinsic::Minimum => libm!("fminimum"),
        Intrinsic::Maximum => libm!("fmaximum"),
        _ => return None,
    })
}

impl Lowerer<'_> {
    /// One of the intrinsics that have [`routines`], on scalars.
    pub(super) fn float_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[&Lowered]) -> Lowered {
        let names = routines(intrinsic).expect("an intrinsic of the C library");
        match self.float_kind(args[0].ty) {
            FloatKind::X86Fp80 if intrinsic == Intrinsic::Sqrt => return self.extended(Extended::SquareRoot, ty, args),
            FloatKind::Float | FloatKind::Double if args.iter().all(|arg| arg.ty == ty) => {
                let parts: Parts = args.iter().map(|arg| arg.parts[0]).collect();
                if let Some(result) = self.primitive(Primitive::Intrinsic(intrinsic), self.b.ty(parts[0]), &parts) {
                    return Lowered::one(ty, result);
                }
            }
            _ => {}
        }
        match args {
            _ if ty.is_int() => {
                let rounded = self.math_call(names, Type::I64, args);
                self.resize_int(ty, &rounded, true)
            }
            [value, exponent] if exponent.ty.is_int() => {
                let exponent = self.as_c_int(exponent);
                self.math_call(names, ty, &[value, &exponent])
            }
            _ => self.math_call(names, ty, args),
        }
    }

    /// A signed integer, clamped to 32 bits.
    fn as_c_int(&mut self, value: &Lowered) -> Lowered {
        let mut value = value.clone();
        if self.int_bits(value.ty) > 32 {
            for (intrinsic, bound) in [(Intrinsic::Smin, i32::MAX), (Intrinsic::Smax, i32::MIN)] {
                let bound = self.int(value.ty, bound.into());
                value = self.lanewise(intrinsic, &[&value, &bound]);
            }
        }
        self.resize_int(Type::I32, &value, true)
    }

    /// Calls the routine for the type of the first operand.
    pub(super) fn math_call(&mut self, names: [&'static str; 4], ty: Type, args: &[&Lowered]) -> Lowered {
        let given = args[0].ty;
        let kind = self.float_kind(given);
        // Of `half` operands, even a fused multiply-add is exact enough in `double`.
        let computed = match routine_column(kind) {
            Some(_) => given,
            None if args.len() == 3 && kind == FloatKind::Half => Type::DOUBLE,
            None => Type::FLOAT,
        };
        let widen =
            |&arg: &&Lowered| if arg.ty == given { self.cast(CastOp::FpExt, computed, arg) } else { arg.clone() };
        let args: SmallVec<[Lowered; 3]> = args.iter().map(widen).collect();
        let name = names[routine_column(self.float_kind(computed)).expect("not a 16-bit type")];
        let result = self.runtime_call(name, if ty == given { computed } else { ty }, &args);
        self.cast(CastOp::FpTrunc, ty, &result)
    }

    /// `llvm.frexp`, `llvm.modf` and `llvm.sincos`, which have two results.
    pub(super) fn float_pair(&mut self, intrinsic: Intrinsic, ty: Type, value: &Lowered) -> Lowered {
        let second_ty = self.module.types.member(ty, 1).expect("a pair");
        let results = if let Shape::Vector { element, .. } = self.shape(value.ty) {
            let pair = self.module.types.structure(&[element, self.module.types.scalar(second_ty)]);
            let (mut first, mut second) = (Parts::new(), Parts::new());
            for lane in self.lanes(value) {
                let both = self.float_pair(intrinsic, pair, &lane).parts;
                first.extend_from_slice(&both[..lane.parts.len()]);
                second.extend_from_slice(&both[lane.parts.len()..]);
            }
            [Lowered { ty: value.ty, parts: first }, Lowered { ty: second_ty, parts: second }]
        } else if intrinsic == Intrinsic::Sincos {
            [Intrinsic::Sin, Intrinsic::Cos].map(|each| self.lanewise(each, &[value]))
        } else {
            let slot = Lowered::one(Type::PTR, self.temporary(Type::I128));
            let (names, stored) = match routine_column(self.float_kind(value.ty)) {
                _ if intrinsic == Intrinsic::Frexp => (libm!("frexp"), Type::I32),
                Some(_) => (libm!("modf"), value.ty),
                None => (libm!("modf"), Type::FLOAT),
            };
            let first = self.math_call(names, value.ty, &[value, &slot]);
            let second = self.load_plain(stored, slot.parts[0]);
            [first, self.cast(if stored.is_int() { CastOp::SExt } else { CastOp::FpTrunc }, second_ty, &second)]
        };
        self.aggregate(ty, results)
    }

    /// The six minimum and maximum intrinsics, on floats or vectors.
    pub(super) fn float_extreme(&mut self, intrinsic: Intrinsic, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        use Intrinsic::*;
        let is_minimum = matches!(intrinsic, Minnum | Minimum | Minimumnum);
        let prefers_lhs =
            self.float_compare(if is_minimum { FloatPredicate::Olt } else { FloatPredicate::Ogt }, lhs, rhs);
        let mut result = self.select(&prefers_lhs, lhs, rhs);
        if !matches!(intrinsic, Minnum | Maxnum) {
            // Equal operands may be zeros of different signs, of which the negative one is the smaller.
            let bits = self.like(lhs.ty, Type::int(self.float_kind(lhs.ty).bits()));
            let [a, b] = [lhs, rhs].map(|value| self.bitcast(bits, value));
            let merged = self.binary(if is_minimum { BinaryOp::Or } else { BinaryOp::And }, &a, &b);
            let (merged, tie) = (self.bitcast(lhs.ty, &merged), self.float_compare(FloatPredicate::Oeq, lhs, rhs));
            result = self.select(&tie, &merged, &result);
        }
        // So far a NaN on either side has given `rhs`.
        let tested = if matches!(intrinsic, Minimum | Maximum) { lhs } else { rhs };
        let is_nan = self.float_compare(FloatPredicate::Uno, tested, tested);
        self.select(&is_nan, lhs, &result)
    }

    /// `llvm.is.fpclass`. Read as integers, the magnitudes of each class form one range.
    pub(super) fn float_class(&mut self, value: &Lowered, classes: u64) -> Lowered {
        let kind = self.float_kind(value.ty);
        let (format, int) = (FloatFormat::of(kind), self.like(value.ty, Type::int(kind.bits())));
        let infinity = format.with_exponent(format.max_exponent());
        let (normal, quiet) = (format.with_exponent(1), infinity | 1 << (format.fraction_bits - 1));
        let sign = 1u128 << (kind.bits() - 1);
        let signed = [(infinity, infinity + 1), (normal, infinity), (1, normal), (0, 1)];
        let bits = self.bitcast(int, value);
        let all_but_sign = self.of_wide_bits(int, sign - 1);
        let magnitude = self.binary(BinaryOp::And, &bits, &all_but_sign);
        // The bits of `classes`: signalling and quiet NaN, then from negative infinity up to positive infinity.
        let mut tests = Vec::new();
        for (bit, range) in [(infinity + 1, quiet), (quiet, sign)].into_iter().enumerate() {
            tests.extend((classes >> bit & 1 != 0).then_some((&magnitude, range.0, range.1 - range.0)));
        }
        for (bit, (start, end)) in signed.into_iter().enumerate() {
            tests.extend(match (classes >> (2 + bit) & 1, classes >> (9 - bit) & 1) {
                (0, 0) => None,
                (0, _) => Some((&bits, start, end - start)),
                (_, 0) => Some((&bits, sign | start, end - start)),
                _ => Some((&magnitude, start, end - start)),
            });
        }
        let none = self.zero(self.like(value.ty, Type::I1));
        tests.into_iter().fold(none, |any, (tested, start, len)| {
            let [start, len] = [start, len].map(|bits| self.of_wide_bits(int, bits));
            let distance = self.binary(BinaryOp::Sub, tested, &start);
            let within = self.compare(IntPredicate::Ult, &distance, &len);
            self.binary(BinaryOp::Or, &any, &within)
        })
    }
}

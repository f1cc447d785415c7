//! Conversions of scalars: between widths, and between integers and floats.

use palisade_ir::{BinaryOp, CastOp, FloatKind, FloatPredicate, IntPredicate, Intrinsic};

use super::*;
use crate::isa::Extended;

/// libgcc's conversions from and to `i128`, unsigned then signed, for `float`, `double`, `x86_fp80` and `fp128`.
const FROM_I128: [[&str; 4]; 2] = [
    ["__floatuntisf", "__floatuntidf", "__floatuntixf", "__floatuntitf"],
    ["__floattisf", "__floattidf", "__floattixf", "__floattitf"],
];
const TO_I128: [[&str; 4]; 2] = [
    ["__fixunssfti", "__fixunsdfti", "__fixunsxfti", "__fixunstfti"],
    ["__fixsfti", "__fixdfti", "__fixxfti", "__fixtfti"],
];

/// The same for `i64`, where that is two words and there are only the first two types.
const FROM_I64: [[&str; 2]; 2] = [["__floatundisf", "__floatundidf"], ["__floatdisf", "__floatdidf"]];
const TO_I64: [[&str; 2]; 2] = [["__fixunssfdi", "__fixunsdfdi"], ["__fixsfdi", "__fixdfdi"]];

/// The position of a float type in a row of routines. The 16-bit types have none.
pub(super) fn routine_column(kind: FloatKind) -> Option<usize> {
    [FloatKind::Float, FloatKind::Double, FloatKind::X86Fp80, FloatKind::Fp128].iter().position(|&other| other == kind)
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn convert(&mut self, op: CastOp, ty: Type, value: &Lowered) -> Lowered {
        match op {
            CastOp::SiToFp | CastOp::UiToFp => self.int_to_float(ty, value, op == CastOp::SiToFp),
            CastOp::FpToSi | CastOp::FpToUi => self.float_to_int(ty, value, op == CastOp::FpToSi),
            CastOp::FpExt | CastOp::FpTrunc => self.resize_float(ty, value),
            _ => self.resize_int(ty, value, op == CastOp::SExt),
        }
    }

    fn resize_float(&mut self, ty: Type, value: &Lowered) -> Lowered {
        use FloatKind::*;
        let part = value.parts[0];
        let name = match (self.float_kind(value.ty), self.float_kind(ty)) {
            (Float, Double) => return Lowered::one(ty, self.required(Primitive::ResizeFloat, Ty::F64, &[part])),
            (Double, Float) => return Lowered::one(ty, self.required(Primitive::ResizeFloat, Ty::F32, &[part])),
            (Float | Double, X86Fp80) => return self.extended(Extended::From, ty, &[value]),
            (X86Fp80, Float) => return self.extended(Extended::To(Ty::F32), ty, &[value]),
            (X86Fp80, Double) => return self.extended(Extended::To(Ty::F64), ty, &[value]),
            (BFloat, Float) => {
                let bits = self.b.binary_imm(Op::Shl, part, 16);
                return Lowered::one(ty, self.b.bitcast(Ty::F32, bits));
            }
            (Float, BFloat) => return Lowered::one(ty, self.round_to_bfloat(part)),
            (Half, Float) => "__extendhfsf2",
            (Half | BFloat, _) => {
                let single = self.resize_float(Type::FLOAT, value);
                return self.resize_float(ty, &single);
            }
            (Float, Half) => "__truncsfhf2",
            (Double, Half) => "__truncdfhf2",
            (X86Fp80, Half) => "__truncxfhf2",
            (Fp128, Half) => "__trunctfhf2",
            (Double, BFloat) => "__truncdfbf2",
            (X86Fp80, BFloat) => "__truncxfbf2",
            (Fp128, BFloat) => "__trunctfbf2",
            (Float, Fp128) => "__extendsftf2",
            (Double, Fp128) => "__extenddftf2",
            (X86Fp80, Fp128) => "__extendxftf2",
            (Fp128, Float) => "__trunctfsf2",
            (Fp128, Double) => "__trunctfdf2",
            (Fp128, X86Fp80) => "__trunctfxf2",
            (from, to) => return self.refuse(format_args!("a conversion from {from} to {to}"), ty),
        };
        self.runtime_call(name, ty, std::slice::from_ref(value))
    }

    /// Rounds to nearest, ties to even. A NaN is made quiet, so that it stays one without its low bits.
    fn round_to_bfloat(&mut self, single: Val) -> Val {
        let bits = self.b.bitcast(Ty::I32, single);
        let high = self.b.binary_imm(Op::LShr, bits, 16);
        let odd = self.b.binary_imm(Op::And, high, 1);
        let raised = self.b.offset(bits, 0x7fff);
        let sum = self.b.binary(Op::Add, raised, odd);
        let (rounded, quiet) = (self.b.binary_imm(Op::LShr, sum, 16), self.b.binary_imm(Op::Or, high, 0x40));
        let is_nan = self.b.emit(Node::new(Op::FloatCompare(FloatPredicate::Uno), Ty::BOOL, [single, single]));
        self.b.select(is_nan, quiet, rounded)
    }

    /// The signed integer type of one register that holds every value of `ty`.
    fn signed_register_for(&self, ty: Type, signed: bool) -> Option<Type> {
        let bits = self.int_bits(ty) + u32::from(!signed);
        (bits <= self.b.word.bits()).then(|| Type::int(Ty::holding(bits).bits()))
    }

    /// The widest integer type that libgcc converts.
    fn pair_type(&self) -> Type {
        Type::int(2 * self.b.word.bits())
    }

    fn int_to_float(&mut self, ty: Type, value: &Lowered, signed: bool) -> Lowered {
        let (kind, bits) = (self.float_kind(ty), self.int_bits(value.ty));
        let Some(column) = routine_column(kind) else {
            // The first step must be exact wherever the second does not overflow.
            let exact = match bits {
                _ if kind == FloatKind::Half || bits <= 24 => Type::FLOAT,
                ..=53 => Type::DOUBLE,
                54..=113 if self.abilities.contains(Abilities::VECTORS) => Type::float(FloatKind::Fp128),
                _ => return self.refuse(format_args!("a conversion from i{bits} to bfloat"), ty),
            };
            let exact = self.int_to_float(exact, value, signed);
            return self.resize_float(ty, &exact);
        };
        let is_small = value.parts.len() == 1 && self.b.fits_unsigned(value.parts[0], bits - 1);
        let register = self.signed_register_for(value.ty, signed || is_small).filter(|_| kind != FloatKind::Fp128);
        match register.map(|register| self.resize_int(register, value, signed)) {
            Some(int) if kind == FloatKind::X86Fp80 => self.extended(Extended::From, ty, &[&int]),
            Some(int) => {
                let result = self.part_types(ty)[0];
                Lowered::one(ty, self.required(Primitive::IntToFloat, result, &int.parts))
            }
            None if value.parts.len() == 1 && kind.bits() <= 64 => self.unsigned_word_to_float(ty, value),
            None if value.parts.len() <= 2 => {
                let (int, row) = (self.resize_int(self.pair_type(), value, signed), usize::from(signed));
                self.runtime_call(
                    if int.ty == Type::I64 { FROM_I64[row][column] } else { FROM_I128[row][column] },
                    ty,
                    &[int],
                )
            }
            None => self.huge_int_to_float(ty, value, signed),
        }
    }

    /// A number with its top bit set is halved, keeping the lost bit so that it rounds alike, and doubled again.
    fn unsigned_word_to_float(&mut self, ty: Type, value: &Lowered) -> Lowered {
        let result = self.part_types(ty)[0];
        if let Some(converted) = self.primitive(Primitive::UnsignedToFloat, result, &value.parts) {
            return Lowered::one(ty, converted);
        }
        let is_large = self.compare_imm(IntPredicate::Slt, value, 0);
        let (half, odd) = (self.binary_imm(BinaryOp::LShr, value, 1), self.binary_imm(BinaryOp::And, value, 1));
        let half = self.binary(BinaryOp::Or, &half, &odd);
        let small = self.select(&is_large, &half, value);
        let converted = self.int_to_float(ty, &small, true);
        let doubled = self.binary(BinaryOp::FAdd, &converted, &converted);
        self.select(&is_large, &doubled, &converted)
    }

    /// Converts the top two words of significant bits, with one more for any below them, and scales the result.
    fn huge_int_to_float(&mut self, ty: Type, value: &Lowered, signed: bool) -> Lowered {
        let magnitude = if signed { self.lanewise(Intrinsic::Abs, &[value]) } else { value.clone() };
        let (zeros, spare) =
            (self.lanewise(Intrinsic::Ctlz, &[&magnitude]), self.int_bits(value.ty) - 2 * self.b.word.bits());
        let spare = self.int(value.ty, spare.into());
        let dropped = self.lanewise(Intrinsic::UsubSat, &[&spare, &zeros]);
        let top = self.binary(BinaryOp::LShr, &magnitude, &dropped);
        let back = self.binary(BinaryOp::Shl, &top, &dropped);
        let inexact = self.compare(IntPredicate::Ne, &back, &magnitude);
        let [top, inexact] = [top, inexact].map(|value| self.resize_int(self.pair_type(), &value, false));
        let top = self.binary(BinaryOp::Or, &top, &inexact);
        let (converted, scale) = (self.int_to_float(ty, &top, false), self.resize_int(Type::I32, &dropped, false));
        let result = self.lanewise(Intrinsic::Ldexp, &[&converted, &scale]);
        if !signed {
            return result;
        }
        let (is_negative, negated) = (self.compare_imm(IntPredicate::Slt, value, 0), self.flip_sign(&result));
        self.select(&is_negative, &negated, &result)
    }

    fn float_to_int(&mut self, ty: Type, value: &Lowered, signed: bool) -> Lowered {
        let (kind, bits) = (self.float_kind(value.ty), self.int_bits(ty));
        let Some(column) = routine_column(kind) else {
            let single = self.resize_float(Type::FLOAT, value);
            return self.float_to_int(ty, &single, signed);
        };
        let int = match self.signed_register_for(ty, signed).filter(|_| kind != FloatKind::Fp128) {
            Some(register) => {
                let part = self.limb_ty(self.int_bits(register));
                match kind {
                    FloatKind::X86Fp80 => self.extended(Extended::To(part), register, &[value]),
                    _ => Lowered::one(register, self.required(Primitive::FloatToInt, part, &value.parts)),
                }
            }
            None if bits == self.b.word.bits() && kind != FloatKind::Fp128 => self.float_to_unsigned_word(ty, value),
            None if self.limb_count(bits) <= 2 => {
                let (pair, row) = (self.pair_type(), usize::from(signed));
                self.runtime_call(
                    if pair == Type::I64 { TO_I64[row][column] } else { TO_I128[row][column] },
                    pair,
                    std::slice::from_ref(value),
                )
            }
            None => self.float_to_huge_int(ty, value),
        };
        self.resize_int(ty, &int, signed)
    }

    /// A number past the signed range is lowered into it, and the top bit is set afterwards.
    fn float_to_unsigned_word(&mut self, ty: Type, value: &Lowered) -> Lowered {
        if value.parts.len() == 1
            && let Some(converted) = self.primitive(Primitive::FloatToUnsigned, self.b.word, &value.parts)
        {
            return Lowered::one(ty, converted);
        }
        let top = self.b.word.bits() - 1;
        let (bound, top_bit) = (self.power_of_two(value.ty, top), self.one_bit(ty, top, false));
        let lowered = self.binary(BinaryOp::FSub, value, &bound);
        let [small, large] = [value, &lowered].map(|value| self.float_to_int(ty, value, true));
        let large = self.binary(BinaryOp::Xor, &large, &top_bit);
        let is_small = self.float_compare(FloatPredicate::Olt, value, &bound);
        self.select(&is_small, &small, &large)
    }

    /// Scales the number into the range of two words, which keeps all its digits, and shifts the integer back.
    fn float_to_huge_int(&mut self, ty: Type, value: &Lowered) -> Lowered {
        let exponent = self.math_call(["ilogbf", "ilogb", "ilogbl", "ilogbf128"], Type::I32, &[value]);
        let most = self.int(Type::I32, (2 * self.b.word.bits() - 2).into());
        let exponent = self.lanewise(Intrinsic::Smax, &[&exponent, &most]);
        let [up, down] = [(&exponent, &most), (&most, &exponent)].map(|(a, b)| self.binary(BinaryOp::Sub, a, b));
        let scaled = self.lanewise(Intrinsic::Ldexp, &[value, &down]);
        let int = self.float_to_int(self.pair_type(), &scaled, true);
        let [int, up] = [int, up].map(|value| self.resize_int(ty, &value, true));
        self.binary(BinaryOp::Shl, &int, &up)
    }

    /// `llvm.fptosi.sat` and `llvm.fptoui.sat`, on floats or vectors.
    pub(super) fn saturating_float_to_int(&mut self, ty: Type, value: &Lowered, signed: bool) -> Lowered {
        let top = self.int_bits(ty) - 1;
        let converted = self.cast(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, ty, value);
        let (zero, high) = (self.int(ty, 0), self.power_of_two(value.ty, top + u32::from(!signed)));
        let (low, least, most) = match signed {
            true => (self.flip_sign(&high), self.one_bit(ty, top, false), self.one_bit(ty, top, true)),
            false => (self.zero(value.ty), zero.clone(), self.int(ty, -1)),
        };
        let cases = [
            (FloatPredicate::Ule, &low, &least),
            (FloatPredicate::Oge, &high, &most),
            (FloatPredicate::Uno, value, &zero),
        ];
        cases[..2 + usize::from(signed)].iter().fold(converted, |result, &(predicate, bound, clamped)| {
            let applies = self.float_compare(predicate, value, bound);
            self.select(&applies, clamped, &result)
        })
    }
}

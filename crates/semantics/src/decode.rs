//! From instructions and intrinsics to operations.

use palisade_ir::{
    BinaryOp, Body, Call, CastOp, ConstantKind, Flags, FloatKind, InstId, Intrinsic, Module, Op, Type, Value,
};

use crate::{FloatOp, IntegerOp, Kind, Library, NanRule, Operation, Primitive, Rounding};

/// How an instruction applies an operation. The operands are its first [`Operation::arity`] operands or arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// To scalars, or to each lane. The condition of a `select` may be one scalar for all lanes.
    Lanewise(Operation),
    /// Two operations on the same operands, for the two fields of the result.
    Pair(Operation, Operation),
    /// From left to right over all lanes of all arguments.
    Reduce(Operation),
}

impl Meaning {
    /// `None` for whatever involves memory, control or provenance, moves lanes about, or is not known.
    pub fn of(module: &Module, body: &Body, inst: InstId) -> Option<Self> {
        let (op, result) = (body.insts[inst].op, body.insts[inst].ty);
        let operands = body.operands(inst);
        if let Op::Call(_) = op {
            return Self::of_call(module, body, body.as_call(inst)?, result);
        }
        let mut meaning = Self::of_op(module, op, result, body.type_of(module, *operands.first()?))?;
        if let Self::Lanewise(Operation { kind: Kind::Compare { literal, .. }, .. }) = &mut meaning {
            *literal = operands.iter().any(|&operand| is_literal(module, operand));
        }
        Some(meaning)
    }

    /// The same for an operation that is not a call, given the types of its result and its first operand.
    pub fn of_op(module: &Module, op: Op, result: Type, operand: Type) -> Option<Self> {
        let (result, operand) = (module.types.scalar(result), module.types.scalar(operand));
        let float = |op: FloatOp| Some(Kind::Float(op, float_kind(operand)?));
        let compute = |primitive: Primitive| float(FloatOp::Compute(primitive));
        let (kind, flags) = match op {
            Op::Binary(BinaryOp::FAdd, flags) => (compute(Primitive::Add)?, flags),
            Op::Binary(BinaryOp::FSub, flags) => (compute(Primitive::Sub)?, flags),
            Op::Binary(BinaryOp::FMul, flags) => (compute(Primitive::Mul)?, flags),
            Op::Binary(BinaryOp::FDiv, flags) => (compute(Primitive::Div)?, flags),
            Op::Binary(BinaryOp::FRem, flags) => (compute(Primitive::Rem)?, flags),
            Op::Binary(op, flags) => (Kind::Binary(op), flags),
            Op::FNeg(flags) => (float(FloatOp::Negate)?, flags),
            Op::ICmp(predicate, flags) => (Kind::Compare { predicate, literal: false }, flags),
            Op::FCmp(predicate, flags) => (float(FloatOp::Compare(predicate))?, flags),
            Op::Select(flags) => (Kind::Select(float_kind(result)), flags),
            Op::Freeze => (Kind::Freeze, Flags::empty()),
            Op::Cast(op, flags) => (cast(op, result, operand)?, flags),
            _ => return None,
        };
        Some(Self::Lanewise(Operation { kind, flags }))
    }

    fn of_call(module: &Module, body: &Body, call: Call<'_>, result: Type) -> Option<Self> {
        let intrinsic = Intrinsic::from_name(module.global_name(module.as_global(call.callee)?))?;
        let operand = module.types.scalar(body.type_of(module, *call.arguments.first()?));
        let immediate = || module.constants[call.arguments.get(1)?.as_constant()?].as_unsigned();
        let width = || module.types.scalar(result).int_bits();
        let with_flags = |kind: Kind| Operation { kind, flags: call.site.flags };
        if let Some(op) = overflowing(intrinsic) {
            let signed = intrinsic.name().starts_with('s');
            return Some(Self::Pair(
                Kind::Binary(op).into(),
                Kind::Integer(IntegerOp::Overflows { op, signed }).into(),
            ));
        }
        if operand.is_int() {
            let lanewise = || integer_op(intrinsic, immediate() == Some(1), width());
            let lanewise = || Some(Self::Lanewise(Kind::Integer(lanewise()?).into()));
            return integer_reduction(intrinsic).map(|kind| Self::Reduce(kind.into())).or_else(lanewise);
        }
        let kind = float_kind(operand)?;
        let float = |op: FloatOp| with_flags(Kind::Float(op, kind));
        let compute = |primitive: Primitive| float(FloatOp::Compute(primitive));
        // The C library's functions are known only for the types that the host has.
        let library = |function: Library| (kind.bits() <= 64).then(|| compute(Primitive::Library(function)));
        Some(match intrinsic {
            Intrinsic::Frexp => {
                let width = module.types.scalar(module.types.member(result, 1)?).int_bits()?;
                Self::Pair(compute(Primitive::Fraction), compute(Primitive::Exponent(width)))
            }
            Intrinsic::Modf => {
                Self::Pair(float(FloatOp::FractionalPart), compute(Primitive::Round(Rounding::TowardZero)))
            }
            Intrinsic::Sincos => Self::Pair(library(Library::Sin)?, library(Library::Cos)?),
            Intrinsic::IsFpclass => Self::Lanewise(float(FloatOp::IsClass(immediate()? as u16))),
            _ => match (float_reduction(intrinsic), float_op(intrinsic, width())) {
                (Some(op), _) => Self::Reduce(float(op)),
                (_, Some(op)) => Self::Lanewise(float(op)),
                _ => Self::Lanewise(library(library_function(intrinsic)?)?),
            },
        })
    }
}

fn is_literal(module: &Module, value: Value) -> bool {
    use ConstantKind::*;
    value.as_constant().is_some_and(|constant| {
        matches!(module.constants[constant].kind, Int(_) | WideInt(_) | Zero | Aggregate(_) | Bytes(_) | Splat(_))
    })
}

fn float_kind(ty: Type) -> Option<FloatKind> {
    ty.float_kind().filter(|&kind| kind != FloatKind::PpcFp128)
}

fn cast(op: CastOp, result: Type, operand: Type) -> Option<Kind> {
    let compute = |primitive: Primitive, ty: Type| Some(Kind::Float(FloatOp::Compute(primitive), float_kind(ty)?));
    match op {
        CastOp::Trunc => result.int_bits().map(Kind::Trunc),
        CastOp::ZExt => result.int_bits().map(Kind::ZExt),
        CastOp::SExt => result.int_bits().map(Kind::SExt),
        CastOp::FpToUi | CastOp::FpToSi => {
            compute(Primitive::ToInt { signed: op == CastOp::FpToSi, width: result.int_bits()? }, operand)
        }
        CastOp::UiToFp | CastOp::SiToFp => compute(Primitive::FromInt { signed: op == CastOp::SiToFp }, result),
        CastOp::FpTrunc | CastOp::FpExt => compute(Primitive::Convert(float_kind(result)?), operand),
        CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr | CastOp::BitCast | CastOp::AddrSpaceCast => None,
    }
}

fn overflowing(intrinsic: Intrinsic) -> Option<BinaryOp> {
    match intrinsic {
        Intrinsic::SaddWithOverflow | Intrinsic::UaddWithOverflow => Some(BinaryOp::Add),
        Intrinsic::SsubWithOverflow | Intrinsic::UsubWithOverflow => Some(BinaryOp::Sub),
        Intrinsic::SmulWithOverflow | Intrinsic::UmulWithOverflow => Some(BinaryOp::Mul),
        _ => None,
    }
}

fn integer_op(intrinsic: Intrinsic, flag: bool, result_width: Option<u32>) -> Option<IntegerOp> {
    use Intrinsic::*;
    let signed = intrinsic.name().starts_with('s');
    Some(match intrinsic {
        Abs => IntegerOp::Abs { smallest_is_poison: flag },
        Ctlz => IntegerOp::LeadingZeros { zero_is_poison: flag },
        Cttz => IntegerOp::TrailingZeros { zero_is_poison: flag },
        Ctpop => IntegerOp::CountOnes,
        Bswap => IntegerOp::SwapBytes,
        Bitreverse => IntegerOp::ReverseBits,
        Fshl => IntegerOp::FunnelLeft,
        Fshr => IntegerOp::FunnelRight,
        Clmul => IntegerOp::CarrylessMul,
        Smin | Umin => IntegerOp::Min { signed },
        Smax | Umax => IntegerOp::Max { signed },
        SaddSat | UaddSat => IntegerOp::Saturating { op: BinaryOp::Add, signed },
        SsubSat | UsubSat => IntegerOp::Saturating { op: BinaryOp::Sub, signed },
        SshlSat | UshlSat => IntegerOp::Saturating { op: BinaryOp::Shl, signed },
        Scmp | Ucmp => IntegerOp::ThreeWay { signed, width: result_width? },
        _ => return None,
    })
}

fn integer_reduction(intrinsic: Intrinsic) -> Option<Kind> {
    use Intrinsic::*;
    Some(match intrinsic {
        VectorReduceAdd => Kind::Binary(BinaryOp::Add),
        VectorReduceMul => Kind::Binary(BinaryOp::Mul),
        VectorReduceAnd => Kind::Binary(BinaryOp::And),
        VectorReduceOr => Kind::Binary(BinaryOp::Or),
        VectorReduceXor => Kind::Binary(BinaryOp::Xor),
        VectorReduceSmin | VectorReduceUmin => Kind::Integer(IntegerOp::Min { signed: intrinsic == VectorReduceSmin }),
        VectorReduceSmax | VectorReduceUmax => Kind::Integer(IntegerOp::Max { signed: intrinsic == VectorReduceSmax }),
        _ => return None,
    })
}

fn float_reduction(intrinsic: Intrinsic) -> Option<FloatOp> {
    use Intrinsic::*;
    Some(match intrinsic {
        VectorReduceFadd => FloatOp::Compute(Primitive::Add),
        VectorReduceFmul => FloatOp::Compute(Primitive::Mul),
        VectorReduceFmin => FloatOp::Minimum(NanRule::NumberIfQuiet),
        VectorReduceFmax => FloatOp::Maximum(NanRule::NumberIfQuiet),
        VectorReduceFminimum => FloatOp::Minimum(NanRule::Nan),
        VectorReduceFmaximum => FloatOp::Maximum(NanRule::Nan),
        _ => return None,
    })
}

fn float_op(intrinsic: Intrinsic, result_width: Option<u32>) -> Option<FloatOp> {
    use Intrinsic::*;
    let round = |rounding: Rounding| FloatOp::Compute(Primitive::Round(rounding));
    Some(match intrinsic {
        Fabs => FloatOp::Absolute,
        Copysign => FloatOp::CopySign,
        Canonicalize => FloatOp::Canonicalize,
        ArithmeticFence => FloatOp::Keep,
        Sqrt => FloatOp::Compute(Primitive::Sqrt),
        Fma => FloatOp::Compute(Primitive::Fma),
        Ldexp => FloatOp::Compute(Primitive::Scale),
        Fmuladd => FloatOp::MulAdd,
        Floor => round(Rounding::Down),
        Ceil => round(Rounding::Up),
        Trunc => round(Rounding::TowardZero),
        Round => round(Rounding::TiesAway),
        Roundeven | Rint | Nearbyint => round(Rounding::TiesToEven),
        Lrint | Llrint => FloatOp::RoundToInt(Rounding::TiesToEven, result_width?),
        Lround | Llround => FloatOp::RoundToInt(Rounding::TiesAway, result_width?),
        FptosiSat | FptouiSat => FloatOp::ToIntSaturating { signed: intrinsic == FptosiSat, width: result_width? },
        Minnum => FloatOp::Minimum(NanRule::NumberIfQuiet),
        Maxnum => FloatOp::Maximum(NanRule::NumberIfQuiet),
        Minimum => FloatOp::Minimum(NanRule::Nan),
        Maximum => FloatOp::Maximum(NanRule::Nan),
        Minimumnum => FloatOp::Minimum(NanRule::Number),
        Maximumnum => FloatOp::Maximum(NanRule::Number),
        _ => return None,
    })
}

fn library_function(intrinsic: Intrinsic) -> Option<Library> {
    macro_rules! namesakes {
        ($($name:ident)*) => {
            match intrinsic {
                $(Intrinsic::$name => Some(Library::$name),)*
                _ => None,
            }
        };
    }
    namesakes!(Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Exp Exp2 Exp10 Log Log2 Log10 Pow Powi)
}

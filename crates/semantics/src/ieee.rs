//! Floating-point arithmetic on known bit patterns: by the host where it has the type, else in software.

use num_bigint::BigUint;
use palisade_ir::FloatKind;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::{Library, Primitive, Rounding};

/// `digits * 2^scale`. Where digits were dropped to fit, the lowest one that is left is set, which rounds the same.
pub(crate) struct Integer {
    pub negative: bool,
    pub digits: u128,
    pub scale: u32,
}

macro_rules! in_software {
    ($kind:expr, $float:ident => $value:expr) => {
        in_software!($kind, $float => $value;
            Half Half, BFloat BFloat, Float Single, Double Double, X86Fp80 X87DoubleExtended, Fp128 Quad)
    };
    ($kind:expr, $float:ident => $value:expr; $($variant:ident $type:ty),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $float = $type;
                $value
            })*
            FloatKind::PpcFp128 => unreachable!("no operation is decoded for ppc_fp128"),
        }
    };
}

macro_rules! on_host {
    ($float:ty, $primitive:expr, $operands:expr, $integer:expr) => {{
        let [a, b, c] = $operands.map(|bits| <$float>::from_bits(bits as _));
        let result = match $primitive {
            Primitive::Add => Some(a + b),
            Primitive::Sub => Some(a - b),
            Primitive::Mul => Some(a * b),
            Primitive::Div => Some(a / b),
            Primitive::Rem => Some(a % b),
            Primitive::Fma => Some(a.mul_add(b, c)),
            Primitive::Sqrt => Some(a.sqrt()),
            Primitive::Round(Rounding::Down) => Some(a.floor()),
            Primitive::Round(Rounding::Up) => Some(a.ceil()),
            Primitive::Round(Rounding::TowardZero) => Some(a.trunc()),
            Primitive::FromInt { signed } => match $integer(signed) {
                Integer { negative, digits, scale: 0 } if digits <= u64::MAX.into() => {
                    Some(if negative { -(digits as u64 as $float) } else { digits as u64 as $float })
                }
                _ => None,
            },
            Primitive::Library(function) => Some(match function {
                Library::Sin => a.sin(),
                Library::Cos => a.cos(),
                Library::Tan => a.tan(),
                Library::Asin => a.asin(),
                Library::Acos => a.acos(),
                Library::Atan => a.atan(),
                Library::Atan2 => a.atan2(b),
                Library::Sinh => a.sinh(),
                Library::Cosh => a.cosh(),
                Library::Tanh => a.tanh(),
                Library::Exp => a.exp(),
                Library::Exp2 => a.exp2(),
                Library::Exp10 => <$float>::powf(10.0, a),
                Library::Log => a.ln(),
                Library::Log2 => a.log2(),
                Library::Log10 => a.log10(),
                Library::Pow => a.powf(b),
                Library::Powi => a.powi(clamped($integer(true), i32::MAX)),
            }),
            _ => None,
        };
        result.map(|value| u128::from(value.to_bits()))
    }};
}

/// Any primitive but `ToInt`. `integer` reads the last operand as a signed or an unsigned number.
#[inline]
pub(crate) fn compute(
    primitive: Primitive,
    kind: FloatKind,
    operands: [u128; 3],
    integer: impl Fn(bool) -> Integer,
) -> u128 {
    let by_host = match (kind, primitive) {
        (FloatKind::Float, Primitive::Convert(FloatKind::Double)) => {
            Some(f64::from(f32::from_bits(operands[0] as u32)).to_bits().into())
        }
        (FloatKind::Double, Primitive::Convert(FloatKind::Float)) => {
            Some((f64::from_bits(operands[0] as u64) as f32).to_bits().into())
        }
        (FloatKind::Float, _) => on_host!(f32, primitive, operands, integer),
        (FloatKind::Double, _) => on_host!(f64, primitive, operands, integer),
        _ => None,
    };
    by_host.unwrap_or_else(|| in_software(primitive, kind, operands, &integer))
}

fn in_software(primitive: Primitive, kind: FloatKind, operands: [u128; 3], integer: &dyn Fn(bool) -> Integer) -> u128 {
    match primitive {
        Primitive::Convert(to) => convert(operands[0], kind, to),
        Primitive::Library(_) => {
            let widened = operands.map(|bits| convert(bits, kind, FloatKind::Float));
            convert(compute(primitive, FloatKind::Float, widened, integer), FloatKind::Float, kind)
        }
        _ => in_software!(kind, F => arithmetic(primitive, operands.map(F::from_bits), integer)),
    }
}

fn convert(bits: u128, from: FloatKind, to: FloatKind) -> u128 {
    // Every format fits this one exactly, so there is only one rounding.
    let exact: Quad = in_software!(from, F => F::from_bits(bits).convert(&mut false).value);
    in_software!(to, F => FloatConvert::<F>::convert(exact, &mut false).value.to_bits())
}

fn arithmetic<F: Float>(primitive: Primitive, [a, b, c]: [F; 3], integer: &dyn Fn(bool) -> Integer) -> u128 {
    /// Enough to take the smallest number of any format past the largest.
    const MAX_SCALE: i32 = 1 << 16;
    let mut exponent = 0;
    let result = match primitive {
        Primitive::Add => (a + b).value,
        Primitive::Sub => (a - b).value,
        Primitive::Mul => (a * b).value,
        Primitive::Div => (a / b).value,
        Primitive::Rem => a.c_fmod(b).value,
        Primitive::Fma => a.mul_add(b, c).value,
        Primitive::Sqrt => square_root(a),
        Primitive::Round(rounding) => a.round_to_integral(direction(rounding)).value,
        Primitive::FromInt { signed } => {
            let Integer { negative, digits, scale } = integer(signed);
            let magnitude = F::from_u128(digits).value.scalbn((scale as i32).min(MAX_SCALE));
            if negative { -magnitude } else { magnitude }
        }
        Primitive::Scale => a.scalbn(clamped(integer(true), MAX_SCALE)),
        Primitive::Fraction => a.frexp(&mut exponent),
        Primitive::Exponent(_) => {
            if a.is_finite() {
                let _ = a.frexp(&mut exponent);
            }
            return i128::from(exponent) as u128;
        }
        Primitive::Convert(_) | Primitive::ToInt { .. } | Primitive::Library(_) => unreachable!("callers do these"),
    };
    result.to_bits()
}

fn direction(rounding: Rounding) -> Round {
    match rounding {
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::TiesToEven => Round::NearestTiesToEven,
        Rounding::TiesAway => Round::NearestTiesToAway,
    }
}

fn clamped(integer: Integer, limit: i32) -> i32 {
    let magnitude = integer.digits.min(limit as u128) as i32;
    if integer.negative { -magnitude } else { magnitude }
}

/// The digits and the exponent of a finite number that is not zero: its magnitude is `digits * 2^exponent`.
fn split<F: Float>(value: F) -> (u128, i32) {
    let exponent = value.ilogb() + 1 - F::PRECISION as i32;
    (value.abs().scalbn(-exponent).to_u128(128).value, exponent)
}

fn square_root<F: Float>(value: F) -> F {
    if value.is_negative() && !value.is_zero() && !value.is_nan() {
        return F::NAN;
    }
    if !value.is_finite_non_zero() {
        return value;
    }
    let (digits, exponent) = split(value);
    // An even exponent, and a root with a few more digits than the format holds.
    let extra = F::PRECISION as i32 + 6;
    let extra = extra + ((exponent - extra) & 1);
    let square = BigUint::from(digits) << extra;
    let root = square.sqrt();
    let inexact = &root * &root != square;
    let root = u128::try_from(root).expect("a root has at most 117 digits") | u128::from(inexact);
    F::from_u128(root).value.scalbn((exponent - extra) / 2)
}

/// Rounds toward zero. What is not finite gives 0.
#[inline]
pub(crate) fn to_integer(kind: FloatKind, bits: u128) -> Integer {
    let on_host = match kind {
        FloatKind::Float => f32::from_bits(bits as u32).into(),
        FloatKind::Double => f64::from_bits(bits as u64),
        _ => f64::NAN,
    };
    if on_host.abs() < u64::MAX as f64 {
        return Integer { negative: on_host < 0.0, digits: (on_host.abs() as u64).into(), scale: 0 };
    }
    in_software!(kind, F => truncate(F::from_bits(bits)))
}

fn truncate<F: Float>(value: F) -> Integer {
    let (digits, exponent) = if value.is_finite_non_zero() { split(value) } else { (0, 0) };
    let digits = digits.checked_shr(exponent.min(0).unsigned_abs()).unwrap_or(0);
    Integer { negative: value.is_negative(), digits, scale: exponent.max(0) as u32 }
}

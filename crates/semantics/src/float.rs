//! Floating-point operations on defined operands: their fast-math flags, and which NaNs they may return.

use palisade_ir::{Flags, FloatKind, FloatPredicate};

use crate::{Bits, Format, Library, Plain, Primitive, Rounding};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    /// What the domain computes. A conversion to an integer is poison if the number does not fit.
    Compute(Primitive),
    /// Only applies the flags, as on a `phi` or a call.
    Keep,
    Negate,
    Absolute,
    CopySign,
    Canonicalize,
    /// A product and a sum, with one rounding or with two.
    MulAdd,
    Compare(FloatPredicate),
    Minimum(NanRule),
    Maximum(NanRule),
    IsClass(u16),
    /// The attribute `nofpclass`.
    NotClass(u16),
    ToIntSaturating {
        signed: bool,
        width: u32,
    },
    /// `lrint` and `lround`.
    RoundToInt(Rounding, u32),
    /// The first result of `modf`.
    FractionalPart,
}

/// What a minimum or maximum of a number and a NaN is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NanRule {
    Nan,
    Number,
    /// The number, though a signalling NaN may also give a NaN.
    NumberIfQuiet,
}

const REWRITES: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

impl FloatOp {
    pub const fn arity(self) -> usize {
        use Primitive::*;
        match self {
            Self::Compute(Fma) | Self::MulAdd => 3,
            Self::Compute(Add | Sub | Mul | Div | Rem | Scale)
            | Self::Compute(Library(crate::Library::Atan2 | crate::Library::Pow | crate::Library::Powi))
            | Self::CopySign
            | Self::Compare(_)
            | Self::Minimum(_)
            | Self::Maximum(_) => 2,
            _ => 1,
        }
    }

    /// How many of the operands are floating-point numbers. They come first.
    #[inline]
    const fn float_operands(self) -> usize {
        match self {
            Self::Compute(Primitive::FromInt { .. }) => 0,
            Self::Compute(Primitive::Scale | Primitive::Library(Library::Powi)) => 1,
            _ => self.arity(),
        }
    }

    /// `None` if the result is an integer.
    #[inline]
    const fn result_kind(self, kind: FloatKind) -> Option<FloatKind> {
        match self {
            Self::Compute(primitive) => primitive.result_kind(kind),
            Self::Compare(_) | Self::IsClass(_) | Self::ToIntSaturating { .. } | Self::RoundToInt(..) => None,
            _ => Some(kind),
        }
    }

    #[inline(always)]
    pub(crate) fn on_defined<B: Bits>(self, kind: FloatKind, flags: Flags, operands: &[B]) -> Plain<B> {
        if flags.intersects(Flags::FAST) {
            return self.with_fast_math(kind, flags, operands);
        }
        let (format, a) = (Format::of(kind), operands[0]);
        let bits = match self {
            Self::Compute(primitive @ Primitive::ToInt { signed, width }) => {
                return Plain::of(B::float(primitive, kind, &[a])).poison_if(!fits(kind, a, signed, width));
            }
            Self::Compute(primitive @ Primitive::FromInt { .. }) => {
                let negative = a.truth(flags.contains(Flags::NNEG)) & a.sign();
                return Plain::of(B::float(primitive, kind, &[a])).poison_if(negative);
            }
            Self::Compute(primitive @ Primitive::Exponent(_)) => {
                let exponent = B::float(primitive, kind, &[a]);
                (format.is_nan(a) | format.is_infinite(a)).select(exponent.choose(), exponent)
            }
            Self::Compute(primitive) => self.settle_nan(kind, operands, B::float(primitive, kind, operands)),
            Self::Keep => a,
            Self::Negate => Format::with_sign(a, !a.sign()),
            Self::Absolute => Format::with_sign(a, a.truth(false)),
            Self::CopySign => Format::with_sign(a, operands[1].sign()),
            Self::Canonicalize => {
                let nan = self.settle_nan(kind, operands, a) | a.like(format.quiet_bit());
                format.is_nan(a).select(nan, a)
            }
            Self::MulAdd => self.settle_nan(kind, operands, multiply_add(kind, operands)),
            Self::Compare(predicate) => compare(format, predicate, a, operands[1]),
            Self::Minimum(rule) | Self::Maximum(rule) => {
                let b = operands[1];
                let first = if let Self::Minimum(_) = self { Format::precedes(a, b) } else { Format::precedes(b, a) };
                self.settle_nan(kind, operands, extremum(format, rule, a, b, first))
            }
            Self::IsClass(mask) => format.is_in_class(a, mask),
            Self::NotClass(mask) => return Plain::of(a).poison_if(format.is_in_class(a, mask)),
            Self::ToIntSaturating { signed, width } => saturate(kind, a, signed, width),
            Self::RoundToInt(rounding, width) => {
                let whole = B::float(Primitive::Round(rounding), kind, &[a]);
                let integer = B::float(Primitive::ToInt { signed: true, width }, kind, &[whole]);
                fits(kind, whole, true, width).select(integer, integer.sign_mask().choose())
            }
            Self::FractionalPart => {
                let whole = B::float(Primitive::Round(Rounding::TowardZero), kind, &[a]);
                let rest = format.is_infinite(a).select(a.zeros(), B::float(Primitive::Sub, kind, &[a, whole]));
                self.settle_nan(kind, operands, Format::with_sign(rest, a.sign()))
            }
        };
        Plain::of(bits)
    }

    fn with_fast_math<B: Bits>(self, kind: FloatKind, flags: Flags, operands: &[B]) -> Plain<B> {
        let ruled_out = |kind: FloatKind, value: B| {
            let nan = value.truth(flags.contains(Flags::NNAN)) & Format::of(kind).is_nan(value);
            nan | (value.truth(flags.contains(Flags::NINF)) & Format::of(kind).is_infinite(value))
        };
        let either_zero = |value: B| match flags.contains(Flags::NSZ) {
            true => Format::is_zero(value).select(Format::with_sign(value, value.sign().choose()), value),
            false => value,
        };
        let mut seen = [operands[0]; 3];
        let mut poison = operands[0].truth(false);
        for (index, &operand) in operands.iter().enumerate() {
            seen[index] = operand;
            if index < self.float_operands() {
                poison = poison | ruled_out(kind, operand);
                // Only these can turn the sign of a zero into more than the sign of a zero result.
                if let Self::CopySign | Self::Compute(Primitive::Div | Primitive::Library(_)) = self {
                    seen[index] = either_zero(operand);
                }
            }
        }
        let mut result = self.on_defined(kind, flags - Flags::FAST, &seen[..operands.len()]).poison_if(poison);
        if let Some(kind) = self.result_kind(kind) {
            if flags.intersects(REWRITES) && matches!(self, Self::Compute(_) | Self::MulAdd) {
                result.bits = result.bits.loosen(flags & REWRITES);
            }
            result = result.poison_if(ruled_out(kind, result.bits));
            result.bits = either_zero(result.bits);
        }
        result
    }

    #[inline(always)]
    fn settle_nan<B: Bits>(self, kind: FloatKind, operands: &[B], result: B) -> B {
        let (from, to) = (Format::of(kind), Format::of(self.result_kind(kind).unwrap_or(kind)));
        let is_nan = to.is_nan(result);
        if is_nan.never() {
            return result;
        }
        is_nan.select(allowed_nan(from, to, &operands[..self.float_operands()], result), result)
    }
}

/// LangRef, "Behavior of Floating-Point NaN values": any sign; and no payload, or that of an operand, quieted or not.
fn allowed_nan<B: Bits>(from: Format, to: Format, operands: &[B], computed: B) -> B {
    let choice = computed.choose();
    let wanted = to.fraction(choice);
    let quiet = wanted.like(to.quiet_bit());
    let mut allowed = wanted.truth(false);
    for &operand in operands {
        let payload = match to.fraction_bits.checked_sub(from.fraction_bits) {
            Some(0) => from.fraction(operand),
            Some(more) => from.fraction(operand).concat(operand.constant(more, 0)),
            None => operand.extract(from.fraction_bits - to.fraction_bits, to.fraction_bits),
        };
        let copied = wanted.equals(payload | quiet) | (wanted.equals(payload) & payload.any());
        allowed = allowed | (from.is_nan(operand) & copied);
    }
    let exponent = computed.like(to.infinity()).extract(to.fraction_bits, computed.width() - 1 - to.fraction_bits);
    choice.sign().concat(exponent).concat(allowed.select(wanted, quiet))
}

fn multiply_add<B: Bits>(kind: FloatKind, operands: &[B]) -> B {
    let product = B::float(Primitive::Mul, kind, &operands[..2]);
    let sum = B::float(Primitive::Add, kind, &[product, operands[2]]);
    let fused = sum.truth(false).choose();
    if fused.never() { sum } else { fused.select(B::float(Primitive::Fma, kind, operands), sum) }
}

#[inline]
fn compare<B: Bits>(format: Format, predicate: FloatPredicate, a: B, b: B) -> B {
    let [equal, greater, less, unordered] = [1, 2, 4, 8].map(|outcome| a.truth(predicate as u8 & outcome != 0));
    let same = a.equals(b) | (Format::is_zero(a) & Format::is_zero(b));
    let ordered = same.select(equal, Format::precedes(a, b).select(less, greater));
    (format.is_nan(a) | format.is_nan(b)).select(unordered, ordered)
}

/// `first` says whether `a` wins if both are numbers.
fn extremum<B: Bits>(format: Format, rule: NanRule, a: B, b: B, first: B) -> B {
    let nan_wins = |nan: B| match rule {
        NanRule::Nan => nan.truth(true),
        NanRule::Number => nan.truth(false),
        NanRule::NumberIfQuiet => format.is_signalling(nan) & nan.truth(false).choose(),
    };
    format.is_nan(a).select(nan_wins(a), format.is_nan(b).select(!nan_wins(b), first)).select(a, b)
}

/// Whether the number, rounded toward zero, is an integer of this width.
#[inline]
fn fits<B: Bits>(kind: FloatKind, value: B, signed: bool, width: u32) -> B {
    let format = Format::of(kind);
    let size = Format::with_sign(value, value.truth(false));
    let below = |exponent: u32| size.ult(value.like(format.power_of_two(exponent)));
    if !signed {
        return value.sign().select(below(0), below(width)) & !format.is_nan(value);
    }
    // The smallest integer is reached from up to one below it: so many steps between neighbouring numbers.
    let steps = 1 << format.fraction_bits.saturating_sub(width - 1);
    let smallest = (size - value.like(format.power_of_two(width - 1))).ult(value.like(steps));
    (below(width - 1) | (value.sign() & smallest & !format.is_infinite(value))) & !format.is_nan(value)
}

fn saturate<B: Bits>(kind: FloatKind, value: B, signed: bool, width: u32) -> B {
    let integer = B::float(Primitive::ToInt { signed, width }, kind, &[value]);
    let smallest = if signed { integer.sign_mask() } else { integer.zeros() };
    let beyond = Format::of(kind).is_nan(value).select(integer.zeros(), value.sign().select(smallest, !smallest));
    fits(kind, value, signed, width).select(integer, beyond)
}

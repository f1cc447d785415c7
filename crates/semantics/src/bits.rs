//! The domain that meanings are written over: bit-vectors, either known or symbolic.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use palisade_ir::FloatKind;

/// A bit-vector that knows its width. A condition is one bit wide.
///
/// Every operation is total, and means what it does in SMT-LIB: arithmetic wraps, a long shift moves every bit out,
/// `x / 0` has all bits set and `x % 0` is `x`. `>>` shifts zeros in. Both operands have the same width.
pub trait Bits:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<Output = Self>
    + Shr<Output = Self>
    + Not<Output = Self>
{
    /// Whether [`Self::choose`] stands for every value.
    const CHOOSES: bool = false;

    fn width(self) -> u32;
    /// `value`, truncated or zero-extended to `width` bits. `self` only says where to keep it.
    fn constant(self, width: u32, value: u128) -> Self;
    /// The value, if it is known and fits.
    fn known(self) -> Option<u128>;

    fn ashr(self, amount: Self) -> Self;
    fn udiv(self, divisor: Self) -> Self;
    fn urem(self, divisor: Self) -> Self;
    fn equals(self, other: Self) -> Self;
    fn ult(self, other: Self) -> Self;
    fn slt(self, other: Self) -> Self;
    fn umul_overflows(self, other: Self) -> Self;
    fn smul_overflows(self, other: Self) -> Self;
    /// `then` if this condition holds, else `otherwise`.
    fn select(self, then: Self, otherwise: Self) -> Self;
    /// `width` bits, from bit `low` up.
    fn extract(self, low: u32, width: u32) -> Self;
    /// These bits above those of `low`.
    fn concat(self, low: Self) -> Self;
    fn zext(self, width: u32) -> Self;
    fn sext(self, width: u32) -> Self;
    /// IEEE arithmetic on bit patterns. A NaN result may be any NaN.
    fn float(primitive: Primitive, kind: FloatKind, operands: &[Self]) -> Self;

    /// Any value of this width. A domain that has to settle on one keeps `self`.
    #[inline]
    fn choose(self) -> Self {
        self
    }

    /// This result, or another that the fast-math rewrites in `licence` could lead to.
    #[inline]
    fn loosen(self, licence: palisade_ir::Flags) -> Self {
        let _ = licence;
        self
    }

    #[inline]
    fn sdiv(self, divisor: Self) -> Self {
        let quotient = self.magnitude().udiv(divisor.magnitude());
        (self.sign() ^ divisor.sign()).select(quotient.negated(), quotient)
    }

    #[inline]
    fn srem(self, divisor: Self) -> Self {
        let remainder = self.magnitude().urem(divisor.magnitude());
        self.sign().select(remainder.negated(), remainder)
    }

    fn count_ones(self) -> Self {
        let narrow = self.width().ilog2() + 1;
        let bits = (0..self.width()).map(|index| self.bit(index).zext(narrow));
        bits.fold(self.constant(narrow, 0), |sum, bit| sum + bit).zext(self.width())
    }

    fn leading_zeros(self) -> Self {
        let width = self.width();
        (0..width).fold(self.like(width.into()), |count, index| {
            self.bit(index).select(self.like((width - 1 - index).into()), count)
        })
    }

    fn trailing_zeros(self) -> Self {
        let indices = (0..self.width()).rev();
        indices.fold(self.like(self.width().into()), |count, at| self.bit(at).select(self.like(at.into()), count))
    }

    /// The groups of `group` bits in the opposite order.
    fn reversed(self, group: u32) -> Self {
        let groups = self.width() / group;
        if groups == 1 {
            return self;
        }
        let low = groups / 2 * group;
        self.extract(0, low).reversed(group).concat(self.extract(low, self.width() - low).reversed(group))
    }

    /// A constant of this width.
    #[inline]
    fn like(self, value: u128) -> Self {
        self.constant(self.width(), value)
    }

    #[inline]
    fn truth(self, value: bool) -> Self {
        self.constant(1, value.into())
    }

    #[inline]
    fn zeros(self) -> Self {
        self.like(0)
    }

    #[inline]
    fn ones(self) -> Self {
        !self.like(0)
    }

    /// The smallest signed number of this width.
    #[inline]
    fn sign_mask(self) -> Self {
        !(self.ones() >> self.like(1))
    }

    #[inline]
    fn bit(self, index: u32) -> Self {
        self.extract(index, 1)
    }

    #[inline]
    fn sign(self) -> Self {
        self.bit(self.width() - 1)
    }

    #[inline]
    fn negated(self) -> Self {
        self.zeros() - self
    }

    #[inline]
    fn magnitude(self) -> Self {
        self.sign().select(self.negated(), self)
    }

    #[inline]
    fn is_zero(self) -> Self {
        self.equals(self.zeros())
    }

    /// Whether any bit is set.
    #[inline]
    fn any(self) -> Self {
        !self.is_zero()
    }

    /// Whether this condition is known to hold.
    #[inline]
    fn holds(self) -> bool {
        self.known() == Some(1)
    }

    /// Whether every bit is known to be clear.
    #[inline]
    fn never(self) -> bool {
        self.known() == Some(0)
    }

    #[inline]
    fn less(self, other: Self, signed: bool) -> Self {
        if signed { self.slt(other) } else { self.ult(other) }
    }

    /// Truncated or extended to `width` bits.
    #[inline]
    fn resize(self, width: u32, signed: bool) -> Self {
        match (width <= self.width(), signed) {
            (true, _) => self.extract(0, width),
            (false, true) => self.sext(width),
            (false, false) => self.zext(width),
        }
    }
}

/// The floating-point operations that a domain supplies. They round to nearest, ties to even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Add,
    Sub,
    Mul,
    Div,
    /// C's `fmod`.
    Rem,
    Fma,
    Sqrt,
    Round(Rounding),
    Convert(FloatKind),
    /// The operand is an integer, and the kind is the result's.
    FromInt {
        signed: bool,
    },
    /// Rounds toward zero. The result means nothing if it does not fit.
    ToInt {
        signed: bool,
        width: u32,
    },
    /// `ldexp`. The second operand is a signed integer.
    Scale,
    /// The first result of `frexp`.
    Fraction,
    /// The second result of `frexp`, in so many bits.
    Exponent(u32),
    Library(Library),
}

impl Primitive {
    /// `None` if the result is an integer.
    #[inline]
    pub const fn result_kind(self, kind: FloatKind) -> Option<FloatKind> {
        match self {
            Self::Convert(to) => Some(to),
            Self::ToInt { .. } | Self::Exponent(_) => None,
            _ => Some(kind),
        }
    }

    pub const fn result_width(self, kind: FloatKind) -> u32 {
        match self {
            Self::Convert(to) => to.bits(),
            Self::ToInt { width, .. } | Self::Exponent(width) => width,
            _ => kind.bits(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Down,
    Up,
    TowardZero,
    TiesToEven,
    TiesAway,
}

/// Functions whose last digit is up to the C library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Library {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Pow,
    /// The second operand is a signed integer.
    Powi,
}

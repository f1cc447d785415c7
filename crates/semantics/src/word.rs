//! Known bit-vectors that fit a machine word.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use palisade_ir::FloatKind;

use crate::ieee::{self, Integer};
use crate::{Bits, Primitive};

/// From 1 to 64 known bits. The operands and the result of an operation must all fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    value: u64,
    width: u32,
}

impl Word {
    pub const MAX_WIDTH: u32 = 64;

    /// The low `width` bits of `value`.
    #[inline]
    pub const fn new(width: u32, value: u64) -> Self {
        debug_assert!(width >= 1 && width <= Self::MAX_WIDTH);
        Self { value: value & (u64::MAX >> (64 - width)), width }
    }

    #[inline]
    pub const fn value(self) -> u64 {
        self.value
    }

    #[inline]
    pub const fn signed(self) -> i64 {
        (self.value as i64) << (64 - self.width) >> (64 - self.width)
    }

    #[inline]
    const fn with(self, value: u64) -> Self {
        Self::new(self.width, value)
    }

    #[inline]
    const fn flag(value: bool) -> Self {
        Self { value: value as u64, width: 1 }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident |$a:ident, $b:ident| $value:expr;)*) => {$(
        impl $trait for Word {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                debug_assert_eq!(self.width, other.width);
                let ($a, $b) = (self.value, other.value);
                self.with($value)
            }
        }
    )*};
}

operators! {
    Add add |a, b| a.wrapping_add(b);
    Sub sub |a, b| a.wrapping_sub(b);
    Mul mul |a, b| a.wrapping_mul(b);
    BitAnd bitand |a, b| a & b;
    BitOr bitor |a, b| a | b;
    BitXor bitxor |a, b| a ^ b;
    Shl shl |a, b| if b < 64 { a << b } else { 0 };
    Shr shr |a, b| if b < 64 { a >> b } else { 0 };
}

impl Not for Word {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.with(!self.value)
    }
}

impl Bits for Word {
    #[inline]
    fn width(self) -> u32 {
        self.width
    }

    #[inline]
    fn constant(self, width: u32, value: u128) -> Self {
        Self::new(width, value as u64)
    }

    #[inline]
    fn known(self) -> Option<u128> {
        Some(self.value.into())
    }

    #[inline]
    fn ashr(self, amount: Self) -> Self {
        self.with((self.signed() >> amount.value.min(63)) as u64)
    }

    #[inline]
    fn udiv(self, divisor: Self) -> Self {
        self.with(self.value.checked_div(divisor.value).unwrap_or(u64::MAX))
    }

    #[inline]
    fn urem(self, divisor: Self) -> Self {
        self.with(self.value.checked_rem(divisor.value).unwrap_or(self.value))
    }

    #[inline]
    fn equals(self, other: Self) -> Self {
        Self::flag(self.value == other.value)
    }

    #[inline]
    fn ult(self, other: Self) -> Self {
        Self::flag(self.value < other.value)
    }

    #[inline]
    fn slt(self, other: Self) -> Self {
        Self::flag(self.signed() < other.signed())
    }

    #[inline]
    fn umul_overflows(self, other: Self) -> Self {
        Self::flag(self.value.checked_mul(other.value) != Some((self * other).value))
    }

    #[inline]
    fn smul_overflows(self, other: Self) -> Self {
        Self::flag(self.signed().checked_mul(other.signed()) != Some((self * other).signed()))
    }

    #[inline]
    fn select(self, then: Self, otherwise: Self) -> Self {
        if self.value != 0 { then } else { otherwise }
    }

    #[inline]
    fn extract(self, low: u32, width: u32) -> Self {
        Self::new(width, self.value >> low)
    }

    #[inline]
    fn concat(self, low: Self) -> Self {
        Self::new(self.width + low.width, self.value << low.width | low.value)
    }

    #[inline]
    fn zext(self, width: u32) -> Self {
        Self::new(width, self.value)
    }

    #[inline]
    fn sext(self, width: u32) -> Self {
        Self::new(width, self.signed() as u64)
    }

    #[inline]
    fn float(primitive: Primitive, kind: FloatKind, operands: &[Self]) -> Self {
        let bits = |index: usize| operands.get(index).map_or(0, |word| word.value.into());
        let last = operands[operands.len() - 1];
        let integer = |signed: bool| match signed && last.signed() < 0 {
            true => Integer { negative: true, digits: last.signed().unsigned_abs().into(), scale: 0 },
            false => Integer { negative: false, digits: last.value.into(), scale: 0 },
        };
        let result = match primitive {
            Primitive::ToInt { .. } => {
                let Integer { negative, digits, scale } = ieee::to_integer(kind, bits(0));
                let magnitude = digits.checked_shl(scale).unwrap_or(0);
                if negative { magnitude.wrapping_neg() } else { magnitude }
            }
            _ => ieee::compute(primitive, kind, [bits(0), bits(1), bits(2)], integer),
        };
        Self::new(primitive.result_width(kind), result as u64)
    }

    #[inline]
    fn count_ones(self) -> Self {
        self.with(self.value.count_ones().into())
    }

    #[inline]
    fn leading_zeros(self) -> Self {
        self.with((self.value.leading_zeros() - (64 - self.width)).into())
    }

    #[inline]
    fn trailing_zeros(self) -> Self {
        self.with(self.value.trailing_zeros().min(self.width).into())
    }
}

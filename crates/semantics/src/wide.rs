//! Known bit-vectors of any width.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use num_bigint::BigUint;
use palisade_ir::FloatKind;

use crate::ieee::{self, Integer};
use crate::{Bits, Primitive};

/// Holds the digits of [`Wide`] numbers, so that they can be copied freely. It only grows: use one for a short job.
#[derive(Default)]
pub struct WideArena(typed_arena::Arena<BigUint>);

impl WideArena {
    /// The low `width` bits of `limbs`, which has the lowest first.
    pub fn number(&self, width: u32, limbs: &[u64]) -> Wide<'_> {
        self.keep(width, BigUint::new(limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect()))
    }

    fn keep(&self, width: u32, mut value: BigUint) -> Wide<'_> {
        if value.bits() > width.into() {
            value &= all_ones(width);
        }
        Wide { arena: self, value: self.0.alloc(value), width }
    }
}

fn all_ones(width: u32) -> BigUint {
    (BigUint::from(1u8) << width) - 1u8
}

#[derive(Clone, Copy)]
pub struct Wide<'a> {
    arena: &'a WideArena,
    value: &'a BigUint,
    width: u32,
}

impl Wide<'_> {
    /// As many limbs as the width needs, lowest first.
    pub fn limbs(self) -> Vec<u64> {
        let mut limbs = self.value.to_u64_digits();
        limbs.resize(self.width.div_ceil(64) as usize, 0);
        limbs
    }

    fn with(self, value: BigUint) -> Self {
        self.arena.keep(self.width, value)
    }

    /// As the amount of a shift, where all from the width up act alike.
    fn amount(self) -> u32 {
        u32::try_from(self.value).map_or(self.width, |amount| amount.min(self.width))
    }

    fn to_integer(self, signed: bool) -> Integer {
        let negative = signed && self.sign().holds();
        let magnitude = if negative { self.negated().value } else { self.value };
        let scale = magnitude.bits().saturating_sub(128);
        let inexact = magnitude.trailing_zeros().is_some_and(|zeros| zeros < scale);
        let digits = u128::try_from(magnitude >> scale).expect("128 bits are left") | u128::from(inexact);
        Integer { negative, digits, scale: scale as u32 }
    }
}

impl std::fmt::Display for Wide<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value.fmt(f)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident |$a:ident, $b:ident| $value:expr;)*) => {$(
        impl $trait for Wide<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                debug_assert_eq!(self.width, other.width);
                let ($a, $b) = (self, other);
                self.with($value)
            }
        }
    )*};
}

operators! {
    Add add |a, b| a.value + b.value;
    Sub sub |a, b| (BigUint::from(1u8) << a.width) + a.value - b.value;
    Mul mul |a, b| a.value * b.value;
    BitAnd bitand |a, b| a.value & b.value;
    BitOr bitor |a, b| a.value | b.value;
    BitXor bitxor |a, b| a.value ^ b.value;
    Shl shl |a, b| a.value << b.amount();
    Shr shr |a, b| a.value >> b.amount();
}

impl Not for Wide<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.with(all_ones(self.width) ^ self.value)
    }
}

impl Bits for Wide<'_> {
    fn width(self) -> u32 {
        self.width
    }

    fn constant(self, width: u32, value: u128) -> Self {
        self.arena.keep(width, value.into())
    }

    fn known(self) -> Option<u128> {
        self.value.try_into().ok()
    }

    fn ashr(self, amount: Self) -> Self {
        if self.sign().holds() { !(!self >> amount) } else { self >> amount }
    }

    fn udiv(self, divisor: Self) -> Self {
        if divisor.never() { self.ones() } else { self.with(self.value / divisor.value) }
    }

    fn urem(self, divisor: Self) -> Self {
        if divisor.never() { self } else { self.with(self.value % divisor.value) }
    }

    fn equals(self, other: Self) -> Self {
        self.truth(self.value == other.value)
    }

    fn ult(self, other: Self) -> Self {
        self.truth(self.value < other.value)
    }

    fn slt(self, other: Self) -> Self {
        self.sign().equals(other.sign()).select(self.ult(other), self.sign())
    }

    fn umul_overflows(self, other: Self) -> Self {
        self.truth((self.value * other.value).bits() > self.width.into())
    }

    fn smul_overflows(self, other: Self) -> Self {
        let double = 2 * self.width;
        !(self.sext(double) * other.sext(double)).equals((self * other).sext(double))
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        if self.holds() { then } else { otherwise }
    }

    fn extract(self, low: u32, width: u32) -> Self {
        if width == 1 { self.truth(self.value.bit(low.into())) } else { self.arena.keep(width, self.value >> low) }
    }

    fn concat(self, low: Self) -> Self {
        self.arena.keep(self.width + low.width, self.value << low.width | low.value)
    }

    fn zext(self, width: u32) -> Self {
        Self { width, ..self }
    }

    fn sext(self, width: u32) -> Self {
        if self.sign().holds() { !(!self).zext(width) } else { self.zext(width) }
    }

    fn float(primitive: Primitive, kind: FloatKind, operands: &[Self]) -> Self {
        let bits = |index: usize| operands.get(index).and_then(|operand| operand.known()).unwrap_or(0);
        let (last, width) = (operands[operands.len() - 1], primitive.result_width(kind));
        if let Primitive::ToInt { .. } = primitive {
            let Integer { negative, digits, scale } = ieee::to_integer(kind, bits(0));
            let magnitude = last.arena.keep(width, BigUint::from(digits) << scale);
            return if negative { magnitude.negated() } else { magnitude };
        }
        let result = ieee::compute(primitive, kind, [bits(0), bits(1), bits(2)], |signed| last.to_integer(signed));
        last.constant(128, result).resize(width, true)
    }

    fn count_ones(self) -> Self {
        self.like(self.value.count_ones().into())
    }

    fn leading_zeros(self) -> Self {
        self.like((u64::from(self.width) - self.value.bits()).into())
    }

    fn trailing_zeros(self) -> Self {
        self.like(self.value.trailing_zeros().unwrap_or(self.width.into()).into())
    }
}

//! The fields of floating-point numbers, and all that can be told from them without arithmetic.

use palisade_ir::FloatKind;

use crate::Bits;

/// The bits of the masks of `llvm.is.fpclass` and `nofpclass`.
pub mod class {
    pub const SIGNALLING_NAN: u16 = 1 << 0;
    pub const QUIET_NAN: u16 = 1 << 1;
    /// The bits of infinite, normal, subnormal and zero numbers: negative, then positive.
    pub const NUMBERS: [[u16; 2]; 4] = [[1 << 2, 1 << 9], [1 << 3, 1 << 8], [1 << 4, 1 << 7], [1 << 5, 1 << 6]];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    /// Whether the digit before the point is stored, between the exponent and the fraction.
    pub stores_unit: bool,
}

impl Format {
    #[inline]
    pub const fn of(kind: FloatKind) -> Self {
        Self {
            exponent_bits: kind.exponent_bits(),
            fraction_bits: kind.fraction_bits(),
            stores_unit: kind.stores_unit(),
        }
    }

    #[inline]
    const fn exponent_shift(self) -> u32 {
        self.fraction_bits + self.stores_unit as u32
    }

    /// The positive number with this biased exponent and no fraction.
    #[inline]
    const fn with_exponent(self, biased: u128) -> u128 {
        biased << self.exponent_shift() | (self.stores_unit as u128) << self.fraction_bits
    }

    #[inline]
    pub const fn infinity(self) -> u128 {
        self.with_exponent((1 << self.exponent_bits) - 1)
    }

    #[inline]
    pub const fn quiet_bit(self) -> u128 {
        1 << (self.fraction_bits - 1)
    }

    /// The quiet NaN with no sign and no payload.
    pub const fn nan(self) -> u128 {
        self.infinity() | self.quiet_bit()
    }

    /// Infinity if the power is too large.
    #[inline]
    pub fn power_of_two(self, exponent: u32) -> u128 {
        let bias = (1 << (self.exponent_bits - 1)) - 1;
        self.with_exponent(u128::from(exponent.min(bias + 1) + bias))
    }

    #[inline]
    pub fn fraction<B: Bits>(self, value: B) -> B {
        value.extract(0, self.fraction_bits)
    }

    #[inline]
    fn exponent<B: Bits>(self, value: B) -> B {
        value.extract(self.exponent_shift(), self.exponent_bits)
    }

    /// All but the sign.
    #[inline]
    fn size<B: Bits>(value: B) -> B {
        value.extract(0, value.width() - 1)
    }

    #[inline]
    pub fn with_sign<B: Bits>(value: B, sign: B) -> B {
        sign.concat(Self::size(value))
    }

    #[inline]
    pub fn is_nan<B: Bits>(self, value: B) -> B {
        let nan = (!self.exponent(value)).is_zero() & self.fraction(value).any();
        // The x87 takes a number whose stored unit is wrongly clear for a NaN.
        if self.stores_unit { nan | (self.exponent(value).any() & !value.bit(self.fraction_bits)) } else { nan }
    }

    #[inline]
    pub fn is_signalling<B: Bits>(self, value: B) -> B {
        self.is_nan(value) & !value.bit(self.fraction_bits - 1)
    }

    #[inline]
    pub fn is_infinite<B: Bits>(self, value: B) -> B {
        Self::size(value).equals(Self::size(value.like(self.infinity())))
    }

    #[inline]
    pub fn is_zero<B: Bits>(value: B) -> B {
        Self::size(value).is_zero()
    }

    pub fn is_in_class<B: Bits>(self, value: B, mask: u16) -> B {
        let wanted = |bit: u16| value.truth(mask & bit != 0);
        let signed = class::NUMBERS.map(|[negative, positive]| value.sign().select(wanted(negative), wanted(positive)));
        let [infinite, normal, subnormal, zero] = signed;
        let tiny = Self::is_zero(value).select(zero, subnormal);
        let number = self.is_infinite(value).select(infinite, self.exponent(value).any().select(normal, tiny));
        let nan = self.is_signalling(value).select(wanted(class::SIGNALLING_NAN), wanted(class::QUIET_NAN));
        self.is_nan(value).select(nan, number)
    }

    /// Orders numbers that are not NaNs, with -0 before +0.
    #[inline]
    pub fn precedes<B: Bits>(a: B, b: B) -> B {
        (a.sign() & b.sign()).select(b.slt(a), a.slt(b))
    }
}

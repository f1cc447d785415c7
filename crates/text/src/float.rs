//! Text spells the narrow floating-point types as the `double` of the same value. These conversions are exact.

use palisade_ir::FloatKind;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

const DOUBLE_FRACTION_BITS: u32 = 52;

/// The bits of `value` as a number of type `kind`, unless that would change it. The wide types have only their own
/// hexadecimal spelling.
pub fn from_double(value: f64, kind: FloatKind) -> Option<u128> {
    match kind {
        FloatKind::Half => narrow::<Half>(value),
        FloatKind::BFloat => narrow::<BFloat>(value),
        FloatKind::Float => narrow::<Single>(value),
        FloatKind::Double => Some(value.to_bits().into()),
        FloatKind::X86Fp80 | FloatKind::Fp128 | FloatKind::PpcFp128 => None,
    }
}

fn narrow<Narrow: Float>(value: f64) -> Option<u128>
where
    Double: FloatConvert<Narrow>,
{
    let bits = u128::from(value.to_bits());
    if value.is_nan() {
        // A conversion would make a signalling NaN quiet.
        let dropped = DOUBLE_FRACTION_BITS + 1 - Narrow::PRECISION as u32;
        let fraction = bits & ((1 << DOUBLE_FRACTION_BITS) - 1);
        let narrow = bits >> 63 << (Narrow::BITS - 1) | Narrow::INFINITY.to_bits() | fraction >> dropped;
        return (fraction.trailing_zeros() >= dropped).then_some(narrow);
    }
    let mut inexact = false;
    let narrow: Narrow = Double::from_bits(bits).convert(&mut inexact).value;
    (!inexact).then(|| narrow.to_bits())
}

/// The `double` that spells the `float` with these bits.
pub fn widen(bits: u32) -> f64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return value.into();
    }
    f64::from_bits(u64::from(bits >> 31) << 63 | f64::INFINITY.to_bits() | u64::from(bits & 0x7f_ffff) << 29)
}

/// The value of the `half` with these bits.
pub fn half(bits: u128) -> f64 {
    let wide: Double = Half::from_bits(bits).convert(&mut false).value;
    f64::from_bits(wide.to_bits() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sort_of_float_comes_back() {
        for bits in [0, 1, 0x8000_0000, 0x3f80_0001, 0x7f80_0000, 0x7f80_0001, 0xffc0_0000] {
            assert_eq!(from_double(widen(bits), FloatKind::Float), Some(bits.into()));
        }
    }

    #[test]
    fn rounding_is_refused() {
        assert_eq!(from_double(0.1, FloatKind::Float), None);
        assert_eq!(from_double(1e10, FloatKind::Half), None);
        assert_eq!(from_double(1.0, FloatKind::Half), Some(0x3c00));
    }
}

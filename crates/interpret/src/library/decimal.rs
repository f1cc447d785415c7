//! Writes floating-point numbers as `printf` does: exactly, and then rounded to even.

/// A `double` or a `long double`, taken apart.
#[derive(Clone, Copy)]
pub struct Real {
    pub is_negative: bool,
    pub magnitude: Magnitude,
}

#[derive(Clone, Copy)]
pub enum Magnitude {
    Nan,
    Infinite,
    Finite(Finite),
}

/// `significand` times two to the `exponent`.
#[derive(Clone, Copy)]
pub struct Finite {
    significand: u64,
    exponent: i32,
    /// How many digits `%a` has after the point, at most.
    hex_digits: usize,
}

impl Real {
    pub fn double(bits: u64) -> Self {
        let (field, fraction) = ((bits >> 52 & 0x7ff) as i32, bits & ((1 << 52) - 1));
        let finite = Finite {
            significand: fraction | u64::from(field != 0) << 52,
            exponent: field.max(1) - 1075,
            hex_digits: 13,
        };
        Self::new(bits >> 63 != 0, field == 0x7ff, fraction, finite)
    }

    pub fn long_double(significand: u64, top: u64) -> Self {
        let field = (top & 0x7fff) as i32;
        let finite = Finite { significand, exponent: field.max(1) - 16446, hex_digits: 15 };
        Self::new(top >> 15 & 1 != 0, field == 0x7fff, significand << 1, finite)
    }

    fn new(is_negative: bool, is_special: bool, fraction: u64, finite: Finite) -> Self {
        let special = if fraction == 0 { Magnitude::Infinite } else { Magnitude::Nan };
        Self { is_negative, magnitude: if is_special { special } else { Magnitude::Finite(finite) } }
    }
}

impl Finite {
    /// For a `style` of `a`, `e`, `f` or `g`, without the `0x`. The alternate form keeps the point and its zeros.
    pub fn format(self, style: u8, precision: Option<usize>, is_alternate: bool) -> String {
        let (digits, places) = (Digits::of(self), precision.unwrap_or(6));
        let (number, suffix) = match style {
            b'a' => self.hexadecimal(precision),
            b'e' => digits.scientific(places),
            b'f' => (digits.fixed(places), String::new()),
            _ => {
                let significant = places.max(1) as i64;
                match digits.clone().rounded(significant).point - 1 {
                    power if (-4..significant).contains(&power) => {
                        (digits.fixed((significant - 1 - power) as usize), String::new())
                    }
                    _ => digits.scientific(significant as usize - 1),
                }
            }
        };
        let drops_zeros = (style == b'g' && !is_alternate) || (style == b'a' && precision.is_none());
        let number = if drops_zeros { number.trim_end_matches('0') } else { &number };
        format!("{}{suffix}", if is_alternate { number } else { number.trim_end_matches('.') })
    }

    fn hexadecimal(self, precision: Option<usize>) -> (String, String) {
        let places = precision.unwrap_or(self.hex_digits);
        let kept = places.min(self.hex_digits);
        let unit = 1u128 << (4 * (self.hex_digits - kept));
        let (whole, rest) = (u128::from(self.significand) / unit, u128::from(self.significand) % unit);
        let rounded = whole + u128::from(2 * rest + whole % 2 > unit);
        let text = format!("{rounded:0width$x}", width = kept + 1);
        let power = if self.significand == 0 { 0 } else { self.exponent + 4 * self.hex_digits as i32 };
        let (first, fraction) = text.split_at(text.len() - kept);
        (format!("{first}.{fraction}{}", "0".repeat(places - kept)), format!("p{power:+}"))
    }
}

/// Decimal digits, of which the first is not 0 unless the number is. `point` of them come before the point.
#[derive(Clone)]
struct Digits {
    digits: Vec<u8>,
    point: i64,
}

impl Digits {
    /// To halve is to multiply by five and move the point, so every binary fraction is an integer in decimal.
    fn of(number: Finite) -> Self {
        const BASE: u64 = 1_000_000_000;
        let Finite { significand, exponent, .. } = number;
        if significand == 0 {
            return Self { digits: vec![b'0'], point: 1 };
        }
        let mut limbs = vec![significand % BASE, significand / BASE % BASE, significand / BASE / BASE];
        let (factor, mut count) = (if exponent < 0 { 5u64 } else { 2 }, exponent.unsigned_abs());
        while count != 0 {
            let (multiplier, mut carry) = (factor.pow(count.min(12)), 0);
            for limb in &mut limbs {
                carry += *limb * multiplier;
                (*limb, carry) = (carry % BASE, carry / BASE);
            }
            limbs.extend((carry != 0).then_some(carry));
            count -= count.min(12);
        }
        let text: Vec<String> = limbs.iter().rev().map(|limb| format!("{limb:09}")).collect();
        let digits = text.concat().trim_start_matches('0').as_bytes().to_vec();
        Self { point: digits.len() as i64 + i64::from(exponent.min(0)), digits }
    }

    fn rounded(mut self, kept: i64) -> Self {
        let Ok(kept) = usize::try_from(kept) else { return Self { digits: Vec::new(), ..self } };
        let lost = self.digits.split_off(kept.min(self.digits.len()));
        let is_odd = self.digits.last().is_some_and(|digit| digit % 2 == 1);
        let goes_up = lost.split_first().is_some_and(|(&first, rest)| {
            first > b'5' || first == b'5' && (is_odd || rest.iter().any(|&digit| digit != b'0'))
        });
        if goes_up {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => self = Self { digits: vec![b'1'], point: self.point + 1 },
            }
        }
        self
    }

    /// The digits at these indices, with zeros on either side.
    fn text(&self, indices: std::ops::Range<i64>) -> String {
        let digit = |index| usize::try_from(index).ok().and_then(|index| self.digits.get(index));
        indices.map(|index| digit(index).map_or('0', |&digit| digit.into())).collect()
    }

    fn fixed(self, places: usize) -> String {
        let kept = self.point + places as i64;
        let number = self.rounded(kept);
        let point = number.point;
        format!("{}.{}", number.text((point - 1).min(0)..point), number.text(point..point + places as i64))
    }

    fn scientific(self, places: usize) -> (String, String) {
        let number = self.rounded(places as i64 + 1);
        (format!("{}.{}", number.text(0..1), number.text(1..places as i64 + 1)), format!("e{:+03}", number.point - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_agree_with_those_of_rust() {
        let mut random = fastrand::Rng::with_seed(1);
        let halves = [0.0, 0.5, 1.5, 2.5, 0.125, 0.05, 9.995, 999.5, 5e-324, f64::MAX];
        let numbers = Vec::from_iter((0..300).map(|_| f64::from_bits(random.u64(..0x7ff0 << 48))).chain(halves));
        for (number, places) in numbers.into_iter().flat_map(|number| [0, 2, 17].map(|places| (number, places))) {
            let Magnitude::Finite(finite) = Real::double(number.to_bits()).magnitude else { panic!("{number}") };
            assert_eq!(finite.format(b'f', Some(places), false), format!("{number:.places$}"));
            let expected = format!("{number:.places$e}");
            let (digits, power) = expected.split_once('e').unwrap();
            assert_eq!(
                finite.format(b'e', Some(places), false),
                format!("{digits}e{:+03}", power.parse::<i32>().unwrap())
            );
        }
    }
}

//! Integer and floating-point literals.

use palisade_ir::{Align, Constant, Error, FloatKind, Result, Type};

use super::parser::{Parser, invalid};
use crate::float;

/// Converting a decimal number takes time in the square of its length.
const DECIMAL_DIGIT_LIMIT: usize = 100_000;

impl Parser<'_> {
    /// The decimal number at `start` and its end, if there is one and it fits.
    #[inline(always)]
    pub fn digits_at(&self, start: usize) -> Option<(u64, usize)> {
        let (mut number, mut end) = (0u64, start);
        while let digit @ 0..=9 = self.byte(end).wrapping_sub(b'0') {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            end += 1;
        }
        match end - start {
            0 => None,
            1..=19 => Some((number, end)),
            _ => Some((long_number(&self.text[start..end])?, end)),
        }
    }

    #[inline]
    pub fn unsigned(&mut self, max: u64) -> Result<u64> {
        match self.digits_at(self.pos) {
            Some((number, end)) if number <= max && self.byte(end) != b'.' => {
                self.finish(end);
                Ok(number)
            }
            _ => self.unusual_unsigned(max),
        }
    }

    #[cold]
    fn unusual_unsigned(&mut self, max: u64) -> Result<u64> {
        let start = self.pos;
        if self.looking_at("u0x")
            && let [number] | [number, 0] = self.limbs()?[..]
            && number <= max
        {
            return Ok(number);
        }
        self.pos = start;
        Err(self.expected(format_args!("a number from 0 to {max}")))
    }

    pub fn unsigned32(&mut self) -> Result<u32> {
        Ok(self.unsigned(u32::MAX.into())? as u32)
    }

    pub fn signed(&mut self) -> Result<i64> {
        let place = self.place();
        match self.limbs()?[..] {
            [number] => Ok(number as i64),
            _ => Err(invalid(place, "this number does not fit in 64 signed bits")),
        }
    }

    #[inline]
    pub fn alignment(&mut self) -> Result<Align> {
        let place = self.place();
        let bytes = self.unsigned(u64::MAX)?;
        Align::from_bytes(bytes).ok_or_else(|| invalid(place, "an alignment must be a power of two, at most 2^32"))
    }

    #[inline]
    pub fn int(&mut self, ty: Type, value: i64) -> Constant {
        *self.caches.ints.entry((ty, value)).or_insert_with(|| self.module.constants.int(ty, value))
    }

    /// A decimal integer that fits in 64 signed bits, or nothing.
    #[inline(always)]
    pub fn eat_small_integer(&mut self) -> Option<i64> {
        let negative = self.peek() == b'-';
        let (magnitude, end) = self.digits_at(self.pos + usize::from(negative))?;
        let magnitude = i64::try_from(magnitude).ok().filter(|_| !matches!(self.byte(end), b'.' | b'x'))?;
        self.finish(end);
        Some(if negative { -magnitude } else { magnitude })
    }

    /// A literal of type `ty`. As in LLVM, an integer that is too large for its type wraps.
    #[inline]
    pub fn number(&mut self, ty: Type) -> Result<Constant> {
        if ty.is_int()
            && let Some(value) = self.eat_small_integer()
        {
            return Ok(self.int(ty, value));
        }
        self.other_number(ty)
    }

    fn other_number(&mut self, ty: Type) -> Result<Constant> {
        match ty.float_kind() {
            Some(kind) => Ok(self.module.constants.float(ty, self.float_bits(kind)?)),
            None if ty.is_int() => Ok(self.module.constants.wide_int(ty, &self.limbs()?)),
            None => Err(self.expected(format_args!("a value of type {}", self.show(ty)))),
        }
    }

    /// An integer of any size, in as few two's-complement limbs as hold it, lowest first.
    pub fn limbs(&mut self) -> Result<Vec<u64>> {
        let word = self.run_at(self.pos);
        let all_digits =
            |digits: &[u8], radix| !digits.is_empty() && digits.iter().all(|&d| (d as char).is_digit(radix));
        let mut limbs = match word {
            [sign @ (b'u' | b's'), b'0', b'x', digits @ ..] if all_digits(digits, 16) => {
                let mut limbs: Vec<u64> = digits.rchunks(16).map(|chunk| hex(chunk) as u64).chain([0]).collect();
                if *sign == b's' {
                    extend_highest_one(&mut limbs);
                }
                limbs
            }
            _ if word.len() > DECIMAL_DIGIT_LIMIT => {
                let message = format!("a decimal number may have {DECIMAL_DIGIT_LIMIT} digits at most; use `u0x`");
                return Err(Error::unsupported(message).at(self.place()));
            }
            [b'-', digits @ ..] if all_digits(digits, 10) => negated(decimal(digits)),
            digits if all_digits(digits, 10) => decimal(digits),
            _ => return Err(self.expected("an integer")),
        };
        while matches!(limbs[..], [.., below, top] if top == ((below as i64) >> 63) as u64) {
            limbs.pop();
        }
        self.finish(self.pos + word.len());
        Ok(limbs)
    }

    pub fn float_bits(&mut self, kind: FloatKind) -> Result<u128> {
        let place = self.place();
        let (bits, end) = if self.looking_at("0x") {
            let word = self.run_at(self.pos);
            (hex_float(&word[2..], kind), self.pos + word.len())
        } else {
            let (value, end) = self.decimal_float().ok_or_else(|| self.expected(format_args!("a {kind}, like 1.0")))?;
            (float::from_double(value, kind), end)
        };
        self.finish(end);
        bits.ok_or_else(|| invalid(place, format_args!("this is not the exact spelling of any {kind}")))
    }

    /// The point is required, and the exponent is not.
    fn decimal_float(&self) -> Option<(f64, usize)> {
        let digits = |pos: usize| pos + self.text[pos..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let sign = |pos: usize| pos + usize::from(matches!(self.byte(pos), b'+' | b'-'));
        let point = Some(digits(sign(self.pos))).filter(|&point| point > sign(self.pos) && self.byte(point) == b'.')?;
        let mut end = digits(point + 1);
        if matches!(self.byte(end), b'e' | b'E') && self.byte(sign(end + 1)).is_ascii_digit() {
            end = digits(sign(end + 1));
        }
        Some((str::from_utf8(&self.text[self.pos..end]).ok()?.parse().ok()?, end))
    }
}

#[cold]
fn long_number(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// What follows `0x`: the bits of a `double`, or a letter for the type and its own bits.
fn hex_float(word: &[u8], kind: FloatKind) -> Option<u128> {
    let (letter, digits) = match word {
        [letter @ (b'H' | b'R' | b'K' | b'L' | b'M'), digits @ ..] => (Some(*letter), digits),
        digits => (None, digits),
    };
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_hexdigit) {
        return None;
    }
    let number = |bits: u32| {
        let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
        (digits.len() as u64 * 4 <= bits.into()).then(|| hex(digits))
    };
    match (letter, kind, digits.len()) {
        (None, ..) => float::from_double(f64::from_bits(number(64)? as u64), kind),
        (Some(b'H'), FloatKind::Half, _) | (Some(b'R'), FloatKind::BFloat, _) => number(16),
        (Some(b'K'), FloatKind::X86Fp80, len @ ..=20) => {
            let (high, low) = digits.split_at(len.min(4));
            Some(hex(high) << 64 | hex(low))
        }
        (Some(b'L'), FloatKind::Fp128, len @ ..=32) | (Some(b'M'), FloatKind::PpcFp128, len @ ..=32) => {
            let (low, high) = digits.split_at(if len < 16 { 0 } else { 16 });
            Some(hex(high) << 64 | hex(low))
        }
        (Some(b'H'), FloatKind::Float | FloatKind::Double, _) => float::from_double(float::half(number(16)?), kind),
        (Some(b'R'), FloatKind::Float | FloatKind::Double, _) => {
            float::from_double(float::widen((number(16)? as u32) << 16), kind)
        }
        _ => None,
    }
}

fn hex(digits: &[u8]) -> u128 {
    digits.iter().fold(0, |number, &digit| number << 4 | u128::from((digit as char).to_digit(16).unwrap_or(0)))
}

/// The limbs of a decimal number, with a zero on top for its sign.
fn decimal(digits: &[u8]) -> Vec<u64> {
    let mut limbs = Vec::new();
    for chunk in digits.chunks(19) {
        let factor = u128::from(10u64.pow(chunk.len() as u32));
        let mut carry = chunk.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0'));
        for limb in &mut limbs {
            let product = u128::from(*limb) * factor + u128::from(carry);
            (*limb, carry) = (product as u64, (product >> 64) as u64);
        }
        limbs.extend((carry != 0).then_some(carry));
    }
    limbs.push(0);
    limbs
}

pub fn negated(mut limbs: Vec<u64>) -> Vec<u64> {
    let mut carry = true;
    for limb in &mut limbs {
        (*limb, carry) = (!*limb).overflowing_add(carry.into());
    }
    limbs
}

/// After `s0x`, the highest bit that is set is the sign.
fn extend_highest_one(limbs: &mut Vec<u64>) {
    if let Some(top) = limbs.iter().rposition(|&limb| limb != 0) {
        limbs.truncate(top + 1);
        limbs[top] |= u64::MAX << limbs[top].ilog2();
    }
}

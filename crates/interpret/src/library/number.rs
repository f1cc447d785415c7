//! Numbers from text, and the arithmetic of `<stdlib.h>`.

use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};
use rustc_apfloat::{Float, Round, Status};

use super::Arguments;
use super::character::is_space;
use super::errno::{EINVAL, ERANGE};
use crate::machine::Machine;
use crate::stop::{Result, undefined_behaviour};
use crate::word::{Pointer, Word, Words};

shims! { SHIMS, "":
    "atoi" "i:p" |m, a| integer(m, a.pointer(0), Pointer::NULL, 10, Integer::signed)? as i32;
    "atol" | "atoll" "l:p" |m, a| integer(m, a.pointer(0), Pointer::NULL, 10, Integer::signed)?;
    "strtol" | "strtoll" | "strtoimax" | "__isoc23_strtol" | "__isoc23_strtoll" "l:ppi" |m, a| {
        integer(m, a.pointer(0), a.pointer(1), a.int(2), Integer::signed)?
    };
    "strtoul" | "strtoull" | "strtoumax" | "__isoc23_strtoul" | "__isoc23_strtoull" "l:ppi" |m, a| {
        integer(m, a.pointer(0), a.pointer(1), a.int(2), Integer::unsigned)?
    };
    "atof" "d:p" |m, a| float::<Double>(m, a.pointer(0), Pointer::NULL)?;
    "strtod" "d:pp" |m, a| float::<Double>(m, a.pointer(0), a.pointer(1))?;
    "strtof" "f:pp" |m, a| float::<Single>(m, a.pointer(0), a.pointer(1))?;
    "strtold" "x:pp" |m, a| float::<X87DoubleExtended>(m, a.pointer(0), a.pointer(1))?;
    "abs" "i:i" |_, a| a.int(0).checked_abs().ok_or_else(|| undefined_behaviour("`abs` of the smallest integer"))?;
    "labs" | "llabs" | "imaxabs" "l:l" |_, a| {
        a.long(0).checked_abs().ok_or_else(|| undefined_behaviour("`labs` of the smallest integer"))?
    };
    "div" "l:ii" |_, a| {
        let quotient = a.int(0).checked_div(a.int(1)).ok_or_else(|| undefined_behaviour("`div` has no result"))?;
        i64::from(a.int(0) % a.int(1)) << 32 | i64::from(quotient as u32)
    };
    "ldiv" | "lldiv" | "imaxdiv" "ll:ll" |_, a| long_division(a)?;
    "ffs" "i:i" |_, a| (a.size(0).trailing_zeros() as i32 + 1) % 65;
    "ffsl" | "ffsll" "i:l" |_, a| (a.size(0).trailing_zeros() as i32 + 1) % 65;
    "htonl" | "ntohl" "i:i" |_, a| a.int(0).swap_bytes();
    "htons" | "ntohs" "s:s" |_, a| u64::from((a.size(0) as u16).swap_bytes());
}

fn long_division(arguments: Arguments) -> Result<(i64, i64)> {
    let (dividend, divisor) = (arguments.long(0), arguments.long(1));
    dividend
        .checked_div(divisor)
        .zip(dividend.checked_rem(divisor))
        .ok_or_else(|| undefined_behaviour("`ldiv` has no result"))
}

/// Text that is fetched a byte at a time, so that nothing is read past what decides the number.
pub trait Text {
    /// Zero at the end.
    fn at(&mut self, index: usize) -> Result<u8>;

    /// The index after the bytes from `start` on that pass.
    fn skip(&mut self, mut start: usize, passes: impl Fn(&u8) -> bool) -> Result<usize> {
        while passes(&self.at(start)?) {
            start += 1;
        }
        Ok(start)
    }

    /// Whether `word`, which is in lower case, is at `start` in either case.
    fn has(&mut self, start: usize, word: &str) -> Result<bool> {
        for (index, letter) in (start..).zip(word.bytes()) {
            if self.at(index)?.to_ascii_lowercase() != letter {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the number after any space is negative, and where it starts after its sign.
    fn sign(&mut self) -> Result<(bool, usize)> {
        let start = self.skip(0, is_space)?;
        let sign = self.at(start)?;
        Ok((sign == b'-', start + usize::from(b"+-".contains(&sign))))
    }
}

impl<F: FnMut(usize) -> Result<u8>> Text for F {
    fn at(&mut self, index: usize) -> Result<u8> {
        self(index)
    }
}

#[derive(Clone, Copy)]
pub struct Integer {
    is_negative: bool,
    /// `None` past 64 bits.
    magnitude: Option<u64>,
}

impl Integer {
    /// The error is the nearest value, if the number is out of range.
    pub fn signed(self) -> Result<u64, u64> {
        let limit = i64::MAX as u64 + u64::from(self.is_negative);
        self.unsigned().ok().filter(|_| self.magnitude <= Some(limit)).ok_or(limit)
    }

    pub fn unsigned(self) -> Result<u64, u64> {
        self.magnitude
            .map(|magnitude| if self.is_negative { magnitude.wrapping_neg() } else { magnitude })
            .ok_or(u64::MAX)
    }
}

/// The number and its length, which is 0 if there is none. A base of 0 is taken from the prefix.
pub fn parse_integer(text: &mut impl Text, base: u32) -> Result<(Integer, usize)> {
    let (is_negative, start) = text.sign()?;
    let is_hex = matches!(base, 0 | 16) && text.has(start, "0x")? && text.at(start + 2)?.is_ascii_hexdigit();
    let (base, start) = match base {
        _ if is_hex => (16, start + 2),
        0 => (if text.at(start)? == b'0' { 8 } else { 10 }, start),
        _ => (base, start),
    };
    let (mut magnitude, mut end) = (Some(0u64), start);
    while let Some(digit) = char::from(text.at(end)?).to_digit(base) {
        magnitude = magnitude.and_then(|sum| sum.checked_mul(base.into())?.checked_add(digit.into()));
        end += 1;
    }
    Ok((Integer { is_negative, magnitude }, if end == start { 0 } else { end }))
}

/// The words of the number, whether it is out of range, and its length, which is 0 if there is none.
pub fn parse_float<F: Float>(text: &mut impl Text) -> Result<(Words, bool, usize)> {
    let (is_negative, start) = text.sign()?;
    let (value, status, end) = if text.has(start, "inf")? {
        (F::INFINITY, Status::OK, start + if text.has(start, "infinity")? { 8 } else { 3 })
    } else if text.has(start, "nan")? {
        (F::NAN, Status::OK, start + 3)
    } else {
        let (literal, end) = float_literal(text, start)?;
        let parsed = F::from_str_r(&literal, Round::NearestTiesToEven).ok().filter(|_| end != start);
        parsed.map_or((F::ZERO, Status::OK, 0), |parsed| (parsed.value, parsed.status, end))
    };
    let bits = if is_negative && end != 0 { -value } else { value }.to_bits();
    let words = (0..F::BITS.div_ceil(64)).map(|limb| Word::plain((bits >> (limb * 64)) as u64)).collect();
    Ok((words, status.intersects(Status::OVERFLOW | Status::UNDERFLOW), end))
}

/// The digits from `start` on, with an exponent, and where they end.
fn float_literal(text: &mut impl Text, start: usize) -> Result<(String, usize)> {
    let is_hex = text.has(start, "0x")? && {
        let first = start + 2 + usize::from(text.at(start + 2)? == b'.');
        text.at(first)?.is_ascii_hexdigit()
    };
    let (is_digit, first, marker): (fn(&u8) -> bool, _, _) =
        if is_hex { (u8::is_ascii_hexdigit, start + 2, "p") } else { (u8::is_ascii_digit, start, "e") };
    let point = text.skip(first, is_digit)?;
    let has_point = text.at(point)? == b'.';
    let digits_end = if has_point { text.skip(point + 1, is_digit)? } else { point };
    if digits_end - first == usize::from(has_point) {
        return Ok((String::new(), start));
    }
    let mut end = digits_end;
    if text.has(end, marker)? {
        let digits = end + 1 + usize::from(b"+-".contains(&text.at(end + 1)?));
        end = Some(text.skip(digits, u8::is_ascii_digit)?).filter(|&after| after != digits).unwrap_or(end);
    }
    let literal = (start..end).map(|index| text.at(index).map(char::from)).collect::<Result<String>>()?;
    Ok((if end == digits_end { format!("{literal}{marker}0") } else { literal }, end))
}

fn integer(
    machine: &mut Machine,
    text: Pointer,
    end: Pointer,
    base: i32,
    fit: fn(Integer) -> Result<u64, u64>,
) -> Result<u64> {
    if !matches!(base, 0 | 2..=36) {
        return machine.fail(EINVAL, 0);
    }
    let (number, len) = parse_integer(&mut |index| machine.memory.byte(text.plus(index as u64)), base as u32)?;
    set_end(machine, end, text, len)?;
    fit(number).or_else(|nearest| machine.fail(ERANGE, nearest))
}

fn float<F: Float>(machine: &mut Machine, text: Pointer, end: Pointer) -> Result<Words> {
    let (words, is_out_of_range, len) = parse_float::<F>(&mut |index| machine.memory.byte(text.plus(index as u64)))?;
    set_end(machine, end, text, len)?;
    if is_out_of_range { machine.fail(ERANGE, words) } else { Ok(words) }
}

fn set_end(machine: &mut Machine, end: Pointer, text: Pointer, len: usize) -> Result<()> {
    if end.is_null() { Ok(()) } else { machine.memory.set_pointer(end, text.plus(len as u64)) }
}

//! `>>`, `getline` and `get` on C++ streams.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single};

use super::super::Arguments;
use super::super::character::is_space;
use super::super::number::{parse_float, parse_integer};
use super::ios::{DEC, EOF, FAIL, FLAGS, HEX, Ios, OCT, SKIPWS};
use super::string;
use crate::machine::Machine;
use crate::stop::Result;
use crate::word::{Pointer, low_bits};

shims! { SHIMS, "_Z":
    "NSirsERs" "p:pp" |m, a| integer(m, a, true, 2)?;
    "NSirsERt" | "NSi10_M_extractItEERSiRT_" "p:pp" |m, a| integer(m, a, false, 2)?;
    "NSirsERi" "p:pp" |m, a| integer(m, a, true, 4)?;
    "NSirsERj" | "NSi10_M_extractIjEERSiRT_" "p:pp" |m, a| integer(m, a, false, 4)?;
    "NSirsERl" | "NSirsERx" | "NSi10_M_extractIlEERSiRT_" | "NSi10_M_extractIxEERSiRT_" "p:pp" |m, a| {
        integer(m, a, true, 8)?
    };
    "NSirsERm" | "NSirsERy" | "NSi10_M_extractImEERSiRT_" | "NSi10_M_extractIyEERSiRT_" "p:pp" |m, a| {
        integer(m, a, false, 8)?
    };
    "NSirsERf" | "NSi10_M_extractIfEERSiRT_" "p:pp" |m, a| real::<Single>(m, a)?;
    "NSirsERd" | "NSi10_M_extractIdEERSiRT_" "p:pp" |m, a| real::<Double>(m, a)?;
    "NSirsEPFRSt8ios_baseS0_E" "p:pp" |m, a| super::ostream::manipulate(m, a)?;
    "StrsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_RS3_" "p:pp" |m, a| character(m, a, true)?;
    "NSi3getERc" "p:pp" |m, a| character(m, a, false)?;
    "StrsIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE" "p:pp" |m, a| {
        extract(m, a.pointer(0), true, |m, ios| {
            let word = take(m, ios, usize::MAX, |byte| !is_space(byte))?;
            string::overwrite(m, a.pointer(1), 0, u64::MAX, &word).map(|()| !word.is_empty())
        })?
    };
    "St7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EE"
        "p:pp" |m, a| {
        line(m, a, b'\n')?
    };
    "St7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EES4_"
        "p:ppc" |m, a| {
        line(m, a, a.byte(2))?
    };
    "NSirsEPFRSiS_E" "p:pp" |m, a| m.call_back(a.pointer(1), "p:p", &[a.word(0)])?;
    "St2wsIcSt11char_traitsIcEERSt13basic_istreamIT_T0_ES6_" "p:p" |m, a| {
        extract(m, a.pointer(0), false, |m, ios| take(m, ios, usize::MAX, is_space).map(|_| true))?
    };
    "NSi6ignoreEv" "p:p" |m, a| ignore(m, a.pointer(0), 1, -1)?;
    "NSi6ignoreEl" "p:pl" |m, a| ignore(m, a.pointer(0), a.long(1), -1)?;
    "NSi6ignoreEli" "p:pli" |m, a| ignore(m, a.pointer(0), a.long(1), a.int(2))?;
    "NSi3getEv" "i:p" |m, a| code(m, a.pointer(0), true)?;
    "NSi4peekEv" "i:p" |m, a| code(m, a.pointer(0), false)?;
}

/// Calls `read` if the stream is good, perhaps after space. The stream fails unless that says that it succeeded.
fn extract(
    machine: &mut Machine,
    stream: Pointer,
    skips: bool,
    read: impl FnOnce(&mut Machine, Ios) -> Result<bool>,
) -> Result<Pointer> {
    let ios = Ios::of(machine, stream)?;
    if skips && ios.state(machine)? == 0 && ios.get(machine, FLAGS)? & SKIPWS != 0 {
        take(machine, ios, usize::MAX, is_space)?;
    }
    if ios.state(machine)? != 0 || !read(machine, ios)? {
        ios.add_state(machine, FAIL)?;
    }
    Ok(stream)
}

fn peek(machine: &mut Machine, ios: Ios, ahead: usize) -> Result<Option<u8>> {
    let byte = ios.peek(machine, ahead)?;
    ios.add_state(machine, if byte.is_none() { EOF } else { 0 }).map(|()| byte)
}

fn take(machine: &mut Machine, ios: Ios, limit: usize, passes: impl Fn(&u8) -> bool) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    while text.len() < limit
        && let Some(byte) = peek(machine, ios, 0)?.filter(&passes)
    {
        text.push(byte);
        ios.advance(machine)?;
    }
    Ok(text)
}

fn character(machine: &mut Machine, arguments: Arguments, skips: bool) -> Result<Pointer> {
    extract(machine, arguments.pointer(0), skips, |machine, ios| {
        let text = take(machine, ios, 1, |_| true)?;
        machine.memory.write_bytes(arguments.pointer(1), &text).map(|()| !text.is_empty())
    })
}

/// The next character, or -1. Only to take one fails at the end.
fn code(machine: &mut Machine, stream: Pointer, takes: bool) -> Result<i32> {
    let mut next = None;
    extract(machine, stream, false, |machine, ios| {
        next = peek(machine, ios, 0)?;
        take(machine, ios, takes.into(), |_| true).map(|_| next.is_some() || !takes)
    })?;
    Ok(next.map_or(-1, i32::from))
}

/// Skips at most `count` characters, up to and with the `last`.
fn ignore(machine: &mut Machine, stream: Pointer, count: i64, last: i32) -> Result<Pointer> {
    extract(machine, stream, false, |machine, ios| {
        let count = count.max(0) as usize;
        let skipped = take(machine, ios, count, |&byte| i32::from(byte) != last)?.len();
        take(machine, ios, (skipped < count).into(), |_| true).map(|_| true)
    })
}

fn line(machine: &mut Machine, arguments: Arguments, end: u8) -> Result<Pointer> {
    extract(machine, arguments.pointer(0), false, |machine, ios| {
        let text = take(machine, ios, usize::MAX, |byte| *byte != end)?;
        let ending = take(machine, ios, 1, |_| true)?;
        string::overwrite(machine, arguments.pointer(1), 0, u64::MAX, &text).map(|()| text.len() + ending.len() != 0)
    })
}

/// A number that is out of range fails, and gives the nearest one.
fn integer(machine: &mut Machine, arguments: Arguments, is_signed: bool, bytes: u32) -> Result<Pointer> {
    extract(machine, arguments.pointer(0), true, |machine, ios| {
        let base = match ios.get(machine, FLAGS)? & (DEC | HEX | OCT) {
            HEX => 16,
            OCT => 8,
            0 => 0,
            _ => 10,
        };
        let (number, len) = parse_integer(&mut |ahead| Ok(peek(machine, ios, ahead)?.unwrap_or(0)), base)?;
        let most = low_bits(bytes * 8 - u32::from(is_signed));
        let fitted = match if is_signed { number.signed() } else { number.unsigned() } {
            Ok(value) if value <= most || (value as i64) < 0 && !value <= most => Ok(value),
            Ok(value) | Err(value) => Err(if is_signed && (value as i64) < 0 { !most } else { most }),
        };
        take(machine, ios, len, |_| true)?;
        machine.memory.set_integer(arguments.pointer(1), bytes, fitted.unwrap_or_else(|nearest| nearest))?;
        Ok(len != 0 && fitted.is_ok())
    })
}

fn real<F: Float>(machine: &mut Machine, arguments: Arguments) -> Result<Pointer> {
    extract(machine, arguments.pointer(0), true, |machine, ios| {
        // A stream knows no hexadecimal, infinity or NaN.
        let mut text =
            |ahead| Ok(peek(machine, ios, ahead)?.filter(|byte| b"+-.eE0123456789".contains(byte)).unwrap_or(0));
        let (words, _, len) = parse_float::<F>(&mut text)?;
        take(machine, ios, len, |_| true)?;
        machine.memory.set_integer(arguments.pointer(1), F::BITS as u32 / 8, words[0].bits).map(|()| len != 0)
    })
}

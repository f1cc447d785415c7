//! `<<` on C++ streams.

use super::super::Arguments;
use super::super::printf::Field;
use super::ios::{
    BOOLALPHA, DEC, FILL, FIXED, FLAGS, HEX, INTERNAL, Ios, LEFT, OCT, PRECISION, SCIENTIFIC, SHOWBASE, SHOWPOINT,
    SHOWPOS, UPPERCASE, WIDTH,
};
use super::string;
use crate::machine::Machine;
use crate::stop::Result;
use crate::word::{Pointer, Word};

shims! { SHIMS, "_Z":
    "St16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l" "p:ppl" |m, a| {
        m.memory.read_bytes(a.pointer(1), a.size(2)).and_then(|text| insert(m, a, &text, 0))?
    };
    "StlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc" "p:pp" |m, a| {
        m.memory.string(a.pointer(1)).and_then(|text| insert(m, a, &text, 0))?
    };
    "StlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c" | "StlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_a"
        | "StlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_h" "p:pc" |m, a| insert(m, a, &[a.byte(1)], 0)?;
    "StlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_RKNSt7__cxx1112basic_stringIS4_S5_T1_EE" "p:pp" |m, a| {
        string::bytes(m, a.pointer(1)).and_then(|text| insert(m, a, &text, 0))?
    };
    "NSo3putEc" "p:pc" |m, a| write(m, a.pointer(0), &[a.byte(1)])?;
    "NSo5writeEPKcl" "p:ppl" |m, a| {
        m.memory.read_raw(a.pointer(1), a.size(2)).and_then(|text| write(m, a.pointer(0), &text))?
    };
    "NSo5flushEv" | "St5flushIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_" "p:p" |m, a| flush(m, a.pointer(0))?;
    "St4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_" "p:p" |m, a| {
        write(m, a.pointer(0), b"\n").and_then(|stream| flush(m, stream))?
    };

    "NSolsEs" "p:ps" |m, a| integer(m, a, b'd', 16)?;
    "NSolsEt" "p:ps" |m, a| integer(m, a, b'u', 16)?;
    "NSolsEi" "p:pi" |m, a| integer(m, a, b'd', 32)?;
    "NSolsEj" "p:pi" |m, a| integer(m, a, b'u', 32)?;
    "NSolsEl" | "NSolsEx" | "NSo9_M_insertIlEERSoT_" | "NSo9_M_insertIxEERSoT_" "p:pl" |m, a| integer(m, a, b'd', 64)?;
    "NSolsEm" | "NSolsEy" | "NSo9_M_insertImEERSoT_" | "NSo9_M_insertIyEERSoT_" "p:pl" |m, a| integer(m, a, b'u', 64)?;
    "NSolsEb" | "NSo9_M_insertIbEERSoT_" "p:pb" |m, a| match flags(m, a)? & BOOLALPHA {
        0 => integer(m, a, b'd', 8)?,
        _ => insert(m, a, (a.size(1) != 0).to_string().as_bytes(), 0)?,
    };
    "NSolsEf" "p:pf" |m, a| real(m, a, &[Word::plain(f64::from(a.float(1)).to_bits())])?;
    "NSolsEd" | "NSo9_M_insertIdEERSoT_" "p:pd" |m, a| real(m, a, &a.words[1..])?;
    "NSolsEe" | "NSo9_M_insertIeEERSoT_" "p:px" |m, a| real(m, a, &a.words[1..])?;
    "NSolsEPKv" | "NSo9_M_insertIPKvEERSoT_" "p:pp" |m, a| {
        insert(m, a, &Field { is_alternate: true, ..Field::default() }.integer(b'x', a.size(1), 64), 0)?
    };

    "NSolsEPFRSoS_E" "p:pp" |m, a| m.call_back(a.pointer(1), "p:p", &[a.word(0)])?;
    "NSolsEPFRSt8ios_baseS0_E" "p:pp" |m, a| manipulate(m, a)?;
    "StlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St5_Setw" "p:pi" |m, a| set(m, a, WIDTH, a.int(1).into())?;
    "StlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St13_Setprecision" "p:pi" |m, a| {
        set(m, a, PRECISION, a.int(1).into())?
    };
    "StlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St8_SetfillIS3_E" "p:pc" |m, a| set(m, a, FILL, a.long(1))?;
}

/// Applies a function such as `std::hex`.
pub fn manipulate(machine: &mut Machine, arguments: Arguments) -> Result<Pointer> {
    let ios = Ios::of(machine, arguments.pointer(0))?;
    machine.call_back(arguments.pointer(1), "p:p", &[ios.0.into()]).map(|_| arguments.pointer(0))
}

fn get(machine: &mut Machine, arguments: Arguments, field: u64) -> Result<u64> {
    Ios::of(machine, arguments.pointer(0))?.get(machine, field)
}

fn set(machine: &mut Machine, arguments: Arguments, field: u64, value: i64) -> Result<Pointer> {
    Ios::of(machine, arguments.pointer(0))?.set(machine, field, value as u64).map(|()| arguments.pointer(0))
}

fn flags(machine: &mut Machine, arguments: Arguments) -> Result<u64> {
    get(machine, arguments, FLAGS)
}

fn write(machine: &mut Machine, stream: Pointer, text: &[u8]) -> Result<Pointer> {
    Ios::of(machine, stream)?.write(machine, text).map(|()| stream)
}

fn flush(machine: &mut Machine, stream: Pointer) -> Result<Pointer> {
    Ios::of(machine, stream)?.flush(machine).map(|()| stream)
}

/// Pads the text to the width, which holds only once. Internal padding follows the `prefix` first bytes.
fn insert(machine: &mut Machine, arguments: Arguments, text: &[u8], prefix: usize) -> Result<Pointer> {
    let width = (get(machine, arguments, WIDTH)? as i64).max(0) as usize;
    let width = Field { width, ..Field::default() }.within_limit()?.width;
    let padding = vec![get(machine, arguments, FILL)? as u8; width.saturating_sub(text.len())];
    let (before, after) = text.split_at(match flags(machine, arguments)? {
        flags if flags & LEFT != 0 => text.len(),
        flags if flags & INTERNAL != 0 => prefix,
        _ => 0,
    });
    set(machine, arguments, WIDTH, 0).and_then(|stream| write(machine, stream, &[before, &padding, after].concat()))
}

fn insert_number(machine: &mut Machine, arguments: Arguments, text: &[u8]) -> Result<Pointer> {
    let prefix = ["+", "-", "0x", "0X"].into_iter().find(|prefix| text.starts_with(prefix.as_bytes()));
    insert(machine, arguments, text, prefix.map_or(0, str::len))
}

fn field(flags: u64, alternate: u64) -> Field {
    Field {
        is_alternate: flags & alternate != 0,
        plus: if flags & SHOWPOS != 0 { "+" } else { "" },
        ..Field::default()
    }
}

fn integer(machine: &mut Machine, arguments: Arguments, decimal: u8, bits: u32) -> Result<Pointer> {
    let flags = flags(machine, arguments)?;
    let letter = match flags & (DEC | HEX | OCT) {
        HEX if flags & UPPERCASE != 0 => b'X',
        HEX => b'x',
        OCT => b'o',
        _ => decimal,
    };
    insert_number(machine, arguments, &field(flags, SHOWBASE).integer(letter, arguments.size(1), bits))
}

fn real(machine: &mut Machine, arguments: Arguments, words: &[Word]) -> Result<Pointer> {
    let (flags, precision) = (flags(machine, arguments)?, get(machine, arguments, PRECISION)? as i64);
    let style = b"gfea"[usize::from(flags & FIXED != 0) + 2 * usize::from(flags & SCIENTIFIC != 0)];
    let precision = usize::try_from(precision).ok().filter(|_| style != b'a');
    let letter = if flags & UPPERCASE != 0 { style.to_ascii_uppercase() } else { style };
    insert_number(
        machine,
        arguments,
        &Field { precision, ..field(flags, SHOWPOINT) }.within_limit()?.real(letter, words),
    )
}

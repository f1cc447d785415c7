//! `std::cout` and `std::cerr`, which write through the C streams.
//!
//! Inline code reads and writes their formats in place, so those fields are where GNU's headers have them.

use super::super::Arguments;
use super::super::printf::Field;
use super::string;
use crate::machine::Machine;
use crate::stop::{Result, unsupported};
use crate::word::{Pointer, Word};

const STREAM_BYTES: u64 = 272;
/// Where the `basic_ios` of an `ostream` starts, and its fields.
const IOS: u64 = 8;
const PRECISION: u64 = 8;
const WIDTH: u64 = 16;
const FLAGS: u64 = 24;
const STATE: u64 = 32;
const FILL: u64 = 224;
const HAS_FILL: u64 = 225;
/// In place of a stream buffer, this has the `FILE`.
const BUFFER: u64 = 232;
const CTYPE: u64 = 240;

const BOOLALPHA: u64 = 1;
const DEC: u64 = 1 << 1;
const FIXED: u64 = 1 << 2;
const HEX: u64 = 1 << 3;
const INTERNAL: u64 = 1 << 4;
const LEFT: u64 = 1 << 5;
const OCT: u64 = 1 << 6;
const SCIENTIFIC: u64 = 1 << 8;
const SHOWBASE: u64 = 1 << 9;
const SHOWPOINT: u64 = 1 << 10;
const SHOWPOS: u64 = 1 << 11;
const SKIPWS: u64 = 1 << 12;
const UPPERCASE: u64 = 1 << 14;

shims! { SHIMS, "_Z":
    "NSt8ios_base4InitC1Ev" | "NSt8ios_base4InitD1Ev" ":p" |_, _| ();
    "NSt8ios_base15sync_with_stdioEb" "b:b" |_, _| true;
    "NSt9basic_iosIcSt11char_traitsIcEE5clearESt12_Ios_Iostate" ":pi" |m, a| {
        m.memory.set_integer(a.pointer(0).plus(STATE), 4, a.size(1))?
    };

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
    "NSo5writeEPKcl" "p:ppl" |m, a| m.memory.read_bytes(a.pointer(1), a.size(2)).and_then(|text| write(m, a.pointer(0), &text))?;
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
    "NSolsEPFRSt8ios_baseS0_E" "p:pp" |m, a| {
        m.call_back(a.pointer(1), "p:p", &[a.pointer(0).plus(IOS).into()]).map(|_| a.pointer(0))?
    };
    "StlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St5_Setw" "p:pi" |m, a| set(m, a, WIDTH, 8, a.int(1).into())?;
    "StlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St13_Setprecision" "p:pi" |m, a| set(m, a, PRECISION, 8, a.int(1).into())?;
    "StlsIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_St8_SetfillIS3_E" "p:pc" |m, a| set(m, a, FILL, 1, a.long(1))?;
}

pub fn standard(machine: &mut Machine, name: &str, descriptor: usize) -> Result<Pointer> {
    // Before its start, a virtual table says where the virtual base is.
    let table =
        machine.own_object("the table of an ostream", 24, |machine, at| machine.memory.set_integer(at, 8, IOS))?;
    // The facet says that it has a table for `widen`, which follows.
    let ctype = machine.own_object("ctype", 576, |machine, at| {
        machine.memory.write_bytes(at.plus(56), &Vec::from_iter([1].into_iter().chain(0..=u8::MAX)))
    })?;
    let file = machine.standard_stream(descriptor)?;
    machine.own_object(name, STREAM_BYTES, |machine, stream| {
        let (memory, ios) = (&mut machine.memory, stream.plus(IOS));
        let numbers = [(PRECISION, 8, 6), (FLAGS, 4, DEC | SKIPWS), (FILL, 1, b' '.into()), (HAS_FILL, 1, 1)];
        numbers.into_iter().try_for_each(|(field, bytes, value)| memory.set_integer(ios.plus(field), bytes, value))?;
        let pointers = [(stream, table.plus(24)), (ios.plus(BUFFER), file), (ios.plus(CTYPE), ctype)];
        pointers.into_iter().try_for_each(|(field, value)| memory.set_pointer(field, value))
    })
}

fn get(machine: &mut Machine, arguments: Arguments, field: u64, bytes: u32) -> Result<u64> {
    machine.memory.integer(arguments.pointer(0).plus(IOS + field), bytes)
}

fn set(machine: &mut Machine, arguments: Arguments, field: u64, bytes: u32, value: i64) -> Result<Pointer> {
    machine
        .memory
        .set_integer(arguments.pointer(0).plus(IOS + field), bytes, value as u64)
        .map(|()| arguments.pointer(0))
}

fn flags(machine: &mut Machine, arguments: Arguments) -> Result<u64> {
    get(machine, arguments, FLAGS, 4)
}

fn file(machine: &mut Machine, stream: Pointer) -> Result<Pointer> {
    let file = machine.memory.pointer(stream.plus(IOS + BUFFER))?;
    let is_standard = file == machine.standard_stream(1)? || file == machine.standard_stream(2)?;
    is_standard.then_some(file).ok_or_else(|| unsupported("stream buffers other than the standard ones"))
}

fn write(machine: &mut Machine, stream: Pointer, text: &[u8]) -> Result<Pointer> {
    file(machine, stream).and_then(|file| machine.write_stream(file, text)).map(|_| stream)
}

fn flush(machine: &mut Machine, stream: Pointer) -> Result<Pointer> {
    file(machine, stream).and_then(|file| machine.flush_stream(file)).map(|_| stream)
}

/// Pads the text to the width, which holds only once. Internal padding follows the `prefix` first bytes.
fn insert(machine: &mut Machine, arguments: Arguments, text: &[u8], prefix: usize) -> Result<Pointer> {
    let width = (get(machine, arguments, WIDTH, 8)? as i64).max(0) as usize;
    let width = Field { width, ..Field::default() }.within_limit()?.width;
    let padding = vec![get(machine, arguments, FILL, 1)? as u8; width.saturating_sub(text.len())];
    let (before, after) = text.split_at(match flags(machine, arguments)? {
        flags if flags & LEFT != 0 => text.len(),
        flags if flags & INTERNAL != 0 => prefix,
        _ => 0,
    });
    set(machine, arguments, WIDTH, 8, 0).and_then(|stream| write(machine, stream, &[before, &padding, after].concat()))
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
    let (flags, precision) = (flags(machine, arguments)?, get(machine, arguments, PRECISION, 8)? as i64);
    let style = b"gfea"[usize::from(flags & FIXED != 0) + 2 * usize::from(flags & SCIENTIFIC != 0)];
    let precision = usize::try_from(precision).ok().filter(|_| style != b'a');
    let letter = if flags & UPPERCASE != 0 { style.to_ascii_uppercase() } else { style };
    insert_number(
        machine,
        arguments,
        &Field { precision, ..field(flags, SHOWPOINT) }.within_limit()?.real(letter, words),
    )
}

//! The objects behind C++ streams: the three standard ones, and those over strings.
//!
//! Inline code builds, reads and destroys them in place, so their fields are where GNU's headers have them. A standard
//! stream has its `FILE` for a buffer. A string buffer keeps all its text in its string, and no area to put or get.

use super::super::{Answer, Shim};
use super::string;
use crate::machine::Machine;
use crate::stop::{Result, unsupported};
use crate::word::Pointer;

/// The fields of a `basic_ios`.
pub const PRECISION: u64 = 8;
pub const WIDTH: u64 = 16;
pub const FLAGS: u64 = 24;
const EXCEPTIONS: u64 = 28;
const STATE: u64 = 32;
pub const FILL: u64 = 224;
const HAS_FILL: u64 = 225;
const BUFFER: u64 = 232;
const CTYPE: u64 = 240;
const IOS_BYTES: u64 = 264;

pub const BOOLALPHA: u64 = 1;
pub const DEC: u64 = 1 << 1;
pub const FIXED: u64 = 1 << 2;
pub const HEX: u64 = 1 << 3;
pub const INTERNAL: u64 = 1 << 4;
pub const LEFT: u64 = 1 << 5;
pub const OCT: u64 = 1 << 6;
pub const SCIENTIFIC: u64 = 1 << 8;
pub const SHOWBASE: u64 = 1 << 9;
pub const SHOWPOINT: u64 = 1 << 10;
pub const SHOWPOS: u64 = 1 << 11;
pub const SKIPWS: u64 = 1 << 12;
pub const UPPERCASE: u64 = 1 << 14;

const BAD: u64 = 1;
pub const EOF: u64 = 2;
pub const FAIL: u64 = 4;

/// The fields of a `stringbuf`. The two positions are numbers, in place of pointers that inline code does not follow.
const READ_POSITION: u64 = 8;
const WRITE_POSITION: u64 = 32;
const MODE: u64 = 64;
const TEXT: u64 = 72;
const STRINGBUF_BYTES: u64 = 104;
const STRINGBUF: &str = "NSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEEE";
/// The modes `app` and `ate`.
const AT_END: u64 = 3;

/// A class of streams over strings. Its buffer follows its stream parts, and its `basic_ios` follows that.
struct Class {
    name: &'static str,
    buffer: u64,
    /// Where the part is that each entry of its table of virtual tables is for. Those for the `basic_ios` count as 0.
    parts: &'static [u64],
}

macro_rules! classes {
    ($($index:literal $name:literal $buffer:literal $parts:expr;)*) => {
        const CLASSES: &[Class] = &[$(Class { name: concat!("N", $name, "E"), buffer: $buffer, parts: &$parts }),*];
        pub const STRING_STREAMS: &[Shim] = [$(classes!(@ $name, |m, a| {
            "_ZN" "C1Ev" ":p" CLASSES[$index].construct(m, a.pointer(0), None, 0);
            "_ZN" "C1ERKNS_12basic_stringIcS2_S3_EESt13_Ios_Openmode" ":ppi"
                CLASSES[$index].construct(m, a.pointer(0), Some(a.pointer(1)), a.size(2));
            "_ZN" "C1EONS_12basic_stringIcS2_S3_EESt13_Ios_Openmode" ":ppi"
                CLASSES[$index].construct(m, a.pointer(0), Some(a.pointer(1)), a.size(2));
            "_ZN" "D1Ev" ":p" string::destroy(m, a.pointer(0).plus($buffer + TEXT));
            "_ZN" "3strERKNS_12basic_stringIcS2_S3_EE" ":pp" set_text(m, a.pointer(0).plus($buffer), a.pointer(1));
            "_ZN" "3strEONS_12basic_stringIcS2_S3_EE" ":pp" set_text(m, a.pointer(0).plus($buffer), a.pointer(1));
            "_ZNKR" "3strEv" ":pp" string::copy(m, a.pointer(0), Some(a.pointer(1).plus($buffer + TEXT)));
            "_ZNK" "3strEv" ":pp" string::copy(m, a.pointer(0), Some(a.pointer(1).plus($buffer + TEXT)));
        })),*].as_flattened();
    };
    (@ $name:literal, |$m:ident, $a:ident| {$($kind:literal $member:literal $signature:literal $body:expr;)*}) => {
        [$(Shim {
            names: &[concat!($kind, $name, $member)],
            signature: $signature,
            run: |$m, $a| $body.map(Answer::words),
        }),*]
    };
}

classes! {
    0 "St7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEE" 8 [0; 4];
    1 "St7__cxx1119basic_istringstreamIcSt11char_traitsIcESaIcEE" 16 [0; 4];
    2 "St7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE" 24 [0, 0, 0, 0, 16, 0, 0, 16, 0, 16];
}

shims! { SHIMS, "_ZN":
    "St8ios_base4InitC1Ev" | "St8ios_base4InitD1Ev" | "St8ios_baseC2Ev" | "St8ios_baseD2Ev" | "St6localeC1Ev"
        | "St6localeD1Ev" ":p" |_, _| ();
    "St8ios_base15sync_with_stdioEb" "b:b" |_, _| true;
    "St9basic_iosIcSt11char_traitsIcEE4initEPSt15basic_streambufIcS1_E" ":pp" |m, a| {
        Ios(a.pointer(0)).init(m, a.pointer(1))?
    };
    "St9basic_iosIcSt11char_traitsIcEE5clearESt12_Ios_Iostate" ":pi" |m, a| Ios(a.pointer(0)).clear(m, a.size(1))?;
    "St9basic_iosIcSt11char_traitsIcEE3tieEPSo" "p:pp" |_, _| Pointer::NULL;
    "KSt9basic_iosIcSt11char_traitsIcEEcvbEv" "b:p" |m, a| Ios(a.pointer(0)).state(m)? & (FAIL | BAD) == 0;
    "KSt9basic_iosIcSt11char_traitsIcEEntEv" | "KSt9basic_iosIcSt11char_traitsIcEE4failEv" "b:p" |m, a| {
        Ios(a.pointer(0)).state(m)? & (FAIL | BAD) != 0
    };
    "KSt9basic_iosIcSt11char_traitsIcEE4goodEv" "b:p" |m, a| Ios(a.pointer(0)).state(m)? == 0;
    "KSt9basic_iosIcSt11char_traitsIcEE3eofEv" "b:p" |m, a| Ios(a.pointer(0)).state(m)? & EOF != 0;
    "St9basic_iosIcSt11char_traitsIcEE4fillEc" "c:pc" |m, a| {
        let old = Ios(a.pointer(0)).get(m, FILL)?;
        Ios(a.pointer(0)).set(m, FILL, a.size(1)).map(|()| old)?
    };
    "KSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEE3strEv"
        | "KRSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEE3strEv" ":pp" |m, a| {
        string::copy(m, a.pointer(0), Some(a.pointer(1).plus(TEXT)))?
    };
    "St7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEE7_M_syncEPcmm" ":ppll" |m, a| {
        let positions = [a.size(2), 0, 0, a.size(3)].map(u64::to_le_bytes);
        m.memory.write_bytes(a.pointer(0).plus(READ_POSITION), positions.as_flattened())?
    };
    "St15basic_streambufIcSt11char_traitsIcEE8overflowEi" "i:." |_, _| {
        Err::<(), _>(unsupported("virtual functions of streams"))?
    };
}

pub fn variable(machine: &mut Machine, name: &str) -> Result<Option<Pointer>> {
    let class = |prefix| CLASSES.iter().find(|class| name.strip_prefix(prefix) == Some(class.name));
    Ok(Some(match (name, class("_ZTV"), class("_ZTT")) {
        ("_ZSt3cin", ..) => standard(machine, name, 0, 16)?,
        ("_ZSt4cout", ..) => standard(machine, name, 1, 8)?,
        ("_ZSt4cerr" | "_ZSt4clog", ..) => standard(machine, name, 2, 8)?,
        (_, Some(class), _) => vtable(machine, class.ios())?,
        (_, _, Some(class)) => machine.own_object(name, class.parts.len() as u64 * 8, |machine, at| {
            let table = vtable(machine, class.ios())?;
            machine.set_pointers(at, &Vec::from_iter(class.parts.iter().map(|&part| address_point(table, part))))
        })?,
        _ if name.strip_prefix("_ZTV") == Some(STRINGBUF) => stringbuf_table(machine)?,
        _ => return Ok(None),
    }))
}

/// That of a stream whose `basic_ios` is at this offset: five words for each part, of which the first is that distance.
fn vtable(machine: &mut Machine, ios: u64) -> Result<Pointer> {
    machine.own_object(format!("the table of a stream of {ios}"), 120, |machine, at| {
        refuse_calls(machine, at, 15)?;
        machine
            .memory
            .set_integer(at, 8, ios)
            .and_then(|()| machine.memory.set_integer(at.plus(40), 8, ios.wrapping_sub(16)))
    })
}

fn address_point(table: Pointer, part: u64) -> Pointer {
    table.plus(if part == 0 { 24 } else { 64 })
}

fn stringbuf_table(machine: &mut Machine) -> Result<Pointer> {
    machine.own_object(STRINGBUF, 128, |machine, at| refuse_calls(machine, at, 16))
}

fn refuse_calls(machine: &mut Machine, table: Pointer, entries: usize) -> Result<()> {
    let refusal = machine.own_function("_ZNSt15basic_streambufIcSt11char_traitsIcEE8overflowEi")?;
    machine.set_pointers(table, &vec![refusal; entries])
}

fn standard(machine: &mut Machine, name: &str, descriptor: usize, ios: u64) -> Result<Pointer> {
    let (file, table) = (machine.standard_stream(descriptor)?, vtable(machine, ios)?);
    machine.own_object(name, ios + IOS_BYTES, |machine, stream| {
        machine
            .memory
            .set_pointer(stream, address_point(table, 0))
            .and_then(|()| Ios(stream.plus(ios)).init(machine, file))
    })
}

impl Class {
    const fn ios(&self) -> u64 {
        self.buffer + STRINGBUF_BYTES
    }

    fn construct(&self, machine: &mut Machine, this: Pointer, text: Option<Pointer>, mode: u64) -> Result<()> {
        let (table, buffer) = (vtable(machine, self.ios())?, this.plus(self.buffer));
        let buffer_table = stringbuf_table(machine)?.plus(16);
        machine.memory.write_bytes(this, &vec![0; self.ios() as usize])?;
        self.parts
            .iter()
            .try_for_each(|&part| machine.memory.set_pointer(this.plus(part), address_point(table, part)))?;
        machine.memory.set_pointer(buffer, buffer_table)?;
        machine.memory.set_integer(buffer.plus(MODE), 4, mode)?;
        string::copy(machine, buffer.plus(TEXT), None)?;
        text.map_or(Ok(()), |text| set_text(machine, buffer, text))?;
        Ios(this.plus(self.ios())).init(machine, buffer)
    }
}

fn set_text(machine: &mut Machine, buffer: Pointer, text: Pointer) -> Result<()> {
    let text = string::bytes(machine, text)?;
    string::overwrite(machine, buffer.plus(TEXT), 0, u64::MAX, &text)?;
    let is_at_end = machine.memory.integer(buffer.plus(MODE), 4)? & AT_END != 0;
    machine.memory.set_integer(buffer.plus(READ_POSITION), 8, 0)?;
    machine.memory.set_integer(buffer.plus(WRITE_POSITION), 8, if is_at_end { text.len() as u64 } else { 0 })
}

enum Buffer {
    File(Pointer),
    String(Pointer),
}

/// A `basic_ios`.
#[derive(Clone, Copy)]
pub struct Ios(pub Pointer);

impl Ios {
    pub fn of(machine: &mut Machine, stream: Pointer) -> Result<Self> {
        let table = machine.memory.pointer(stream)?;
        Ok(Self(stream.plus(machine.memory.integer(table.minus(24), 8)?)))
    }

    fn init(self, machine: &mut Machine, buffer: Pointer) -> Result<()> {
        // The facet says that it has a table for `widen`, which follows.
        let ctype = machine.own_object("ctype", 576, |machine, at| {
            machine.memory.write_bytes(at.plus(56), &Vec::from_iter([1].into_iter().chain(0..=u8::MAX)))
        })?;
        machine.memory.write_bytes(self.0.plus(PRECISION), &[0; (IOS_BYTES - PRECISION) as usize])?;
        let numbers = [(PRECISION, 6), (FLAGS, DEC | SKIPWS), (FILL, b' '.into()), (HAS_FILL, 1)];
        numbers.into_iter().try_for_each(|(field, value)| self.set(machine, field, value))?;
        machine
            .memory
            .set_pointer(self.0.plus(BUFFER), buffer)
            .and_then(|()| machine.memory.set_pointer(self.0.plus(CTYPE), ctype))
    }

    const fn field_bytes(field: u64) -> u32 {
        match field {
            PRECISION | WIDTH => 8,
            FILL | HAS_FILL => 1,
            _ => 4,
        }
    }

    pub fn get(self, machine: &mut Machine, field: u64) -> Result<u64> {
        machine.memory.integer(self.0.plus(field), Self::field_bytes(field))
    }

    pub fn set(self, machine: &mut Machine, field: u64, value: u64) -> Result<()> {
        machine.memory.set_integer(self.0.plus(field), Self::field_bytes(field), value)
    }

    pub fn state(self, machine: &mut Machine) -> Result<u64> {
        self.get(machine, STATE)
    }

    pub fn add_state(self, machine: &mut Machine, bits: u64) -> Result<()> {
        self.state(machine).and_then(|state| self.clear(machine, state | bits))
    }

    fn clear(self, machine: &mut Machine, state: u64) -> Result<()> {
        if state & self.get(machine, EXCEPTIONS)? != 0 {
            return Err(unsupported("exceptions from streams"));
        }
        self.set(machine, STATE, state)
    }

    fn buffer(self, machine: &mut Machine) -> Result<Buffer> {
        let buffer = machine.memory.pointer(self.0.plus(BUFFER))?;
        if machine.stream(buffer).is_ok() {
            return Ok(Buffer::File(buffer));
        }
        let is_string = !buffer.is_null() && machine.memory.pointer(buffer)? == stringbuf_table(machine)?.plus(16);
        is_string
            .then_some(Buffer::String(buffer))
            .ok_or_else(|| unsupported("streams but the standard ones and those over strings"))
    }

    /// Does nothing once the stream has failed or ended.
    pub fn write(self, machine: &mut Machine, text: &[u8]) -> Result<()> {
        match self.buffer(machine)? {
            _ if self.state(machine)? != 0 => Ok(()),
            Buffer::File(file) => {
                machine.write_stream(file, text).and_then(|worked| self.add_state(machine, u64::from(!worked) * BAD))
            }
            Buffer::String(buffer) => {
                let (position, len) = (machine.memory.integer(buffer.plus(WRITE_POSITION), 8)?, text.len() as u64);
                string::overwrite(machine, buffer.plus(TEXT), position, len, text)?;
                machine.memory.set_integer(buffer.plus(WRITE_POSITION), 8, position + len)
            }
        }
    }

    pub fn flush(self, machine: &mut Machine) -> Result<()> {
        if let Buffer::File(file) = self.buffer(machine)? { machine.flush_stream(file).map(drop) } else { Ok(()) }
    }

    /// The byte that will be read after `ahead` others.
    pub fn peek(self, machine: &mut Machine, ahead: usize) -> Result<Option<u8>> {
        match self.buffer(machine)? {
            Buffer::File(file) => machine.peek_stream(file, ahead),
            Buffer::String(buffer) => {
                let position = machine.memory.integer(buffer.plus(READ_POSITION), 8)?;
                string::byte(machine, buffer.plus(TEXT), position.saturating_add(ahead as u64))
            }
        }
    }

    /// Moves past a byte that is there.
    pub fn advance(self, machine: &mut Machine) -> Result<()> {
        match self.buffer(machine)? {
            Buffer::File(file) => machine.read_byte(file).map(drop),
            Buffer::String(buffer) => {
                let position = machine.memory.integer(buffer.plus(READ_POSITION), 8)?;
                machine.memory.set_integer(buffer.plus(READ_POSITION), 8, position + 1)
            }
        }
    }
}

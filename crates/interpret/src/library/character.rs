//! `<ctype.h>` and `<locale.h>`, for the "C" locale alone.

use crate::machine::Machine;
use crate::stop::Result;
use crate::word::Pointer;

type Test = fn(&u8) -> bool;

/// The bit that each class has in the table that the header's macros read.
const CLASSES: [(u64, Test); 12] = [
    (0x100, u8::is_ascii_uppercase),
    (0x200, u8::is_ascii_lowercase),
    (0x400, u8::is_ascii_alphabetic),
    (0x800, u8::is_ascii_digit),
    (0x1000, u8::is_ascii_hexdigit),
    (0x2000, is_space),
    (0x4000, |byte| (b' '..=b'~').contains(byte)),
    (0x8000, u8::is_ascii_graphic),
    (0x1, |byte| b" \t".contains(byte)),
    (0x2, u8::is_ascii_control),
    (0x4, u8::is_ascii_punctuation),
    (0x8, u8::is_ascii_alphanumeric),
];

shims! { SHIMS, "":
    "isupper" "i:i" |_, a| classes(a.int(0)) & 0x100;
    "islower" "i:i" |_, a| classes(a.int(0)) & 0x200;
    "isalpha" "i:i" |_, a| classes(a.int(0)) & 0x400;
    "isdigit" "i:i" |_, a| classes(a.int(0)) & 0x800;
    "isxdigit" "i:i" |_, a| classes(a.int(0)) & 0x1000;
    "isspace" "i:i" |_, a| classes(a.int(0)) & 0x2000;
    "isprint" "i:i" |_, a| classes(a.int(0)) & 0x4000;
    "isgraph" "i:i" |_, a| classes(a.int(0)) & 0x8000;
    "isblank" "i:i" |_, a| classes(a.int(0)) & 0x1;
    "iscntrl" "i:i" |_, a| classes(a.int(0)) & 0x2;
    "ispunct" "i:i" |_, a| classes(a.int(0)) & 0x4;
    "isalnum" "i:i" |_, a| classes(a.int(0)) & 0x8;
    "isascii" "i:i" |_, a| a.size(0) < 128;
    "tolower" "i:i" |_, a| convert(a.int(0), u8::to_ascii_lowercase);
    "toupper" "i:i" |_, a| convert(a.int(0), u8::to_ascii_uppercase);
    "__ctype_b_loc" "p:" |m, _| table(m, "classes", 2, classes)?;
    "__ctype_tolower_loc" "p:" |m, _| table(m, "lower", 4, |code| convert(code, u8::to_ascii_lowercase) as u64)?;
    "__ctype_toupper_loc" "p:" |m, _| table(m, "upper", 4, |code| convert(code, u8::to_ascii_uppercase) as u64)?;
    "setlocale" "p:ip" |m, a| {
        let is_known = a.pointer(1).is_null() || matches!(&m.memory.string(a.pointer(1))?[..], b"" | b"C" | b"POSIX");
        is_known.then(|| m.own_string("C")).transpose()?
    };
    "localeconv" "p:" |m, _| m.own_object("lconv", 96, |m, at| {
        let mut strings = [m.own_string("")?; 10];
        strings[0] = m.own_string(".")?;
        m.set_pointers(at, &strings)?;
        m.memory.write_bytes(at.plus(80), &[i8::MAX as u8; 14])
    })?;
}

/// Rust's own test leaves out the vertical tab.
pub fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn classes(code: i32) -> u64 {
    u8::try_from(code).map_or(0, |byte| CLASSES.iter().filter(|class| class.1(&byte)).map(|class| class.0).sum())
}

fn convert(code: i32, change: fn(&u8) -> u8) -> i32 {
    if code == -1 || !(-128..256).contains(&code) { code } else { change(&(code as u8)).into() }
}

/// A variable that points into a table with an entry for each signed and each unsigned character.
fn table(machine: &mut Machine, name: &str, entry_bytes: u32, entry: fn(i32) -> u64) -> Result<Pointer> {
    machine.own_object(name, 8, |machine, variable| {
        let stride = u64::from(entry_bytes);
        let table = machine.own_object(format!("{name} table"), 384 * stride, |machine, table| {
            (0..384).try_for_each(|row| {
                machine.memory.set_integer(table.plus(row * stride), entry_bytes, entry(row as i32 - 128))
            })
        })?;
        machine.memory.set_pointer(variable, table.plus(128 * stride))
    })
}

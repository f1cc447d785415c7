//! `printf` and its kin.

use std::ops::Range;

use palisade_ir::Type;

use super::decimal::{Magnitude, Real};
use super::{Arguments, LONG_DOUBLE, errno};
use crate::machine::Machine;
use crate::shape::lane_bits;
use crate::stop::{Result, defined, undefined_behaviour, unsupported};
use crate::word::{Pointer, Word, Words, low_bits, sign_extend};

/// The largest width or precision.
const FIELD_LIMIT: usize = 1 << 24;

shims! { SHIMS, "":
    "printf" "i:p." |m, a| print(m, None, a.pointer(0), Rest::Given(a.skip(1)))?;
    "vprintf" "i:pp" |m, a| print(m, None, a.pointer(0), Rest::List(a.pointer(1)))?;
    "fprintf" "i:pp." |m, a| print(m, Some(a.pointer(0)), a.pointer(1), Rest::Given(a.skip(2)))?;
    "vfprintf" "i:ppp" |m, a| print(m, Some(a.pointer(0)), a.pointer(1), Rest::List(a.pointer(2)))?;
    "dprintf" "i:ip." |m, a| send(m, a.int(0), a.pointer(1), Rest::Given(a.skip(2)))?;
    "vdprintf" "i:ipp" |m, a| send(m, a.int(0), a.pointer(1), Rest::List(a.pointer(2)))?;
    "sprintf" "i:pp." |m, a| store(m, a.pointer(0), u64::MAX, a.pointer(1), Rest::Given(a.skip(2)))?;
    "vsprintf" "i:ppp" |m, a| store(m, a.pointer(0), u64::MAX, a.pointer(1), Rest::List(a.pointer(2)))?;
    "snprintf" "i:plp." |m, a| store(m, a.pointer(0), a.size(1), a.pointer(2), Rest::Given(a.skip(3)))?;
    "vsnprintf" "i:plpp" |m, a| store(m, a.pointer(0), a.size(1), a.pointer(2), Rest::List(a.pointer(3)))?;
    "asprintf" "i:pp." |m, a| allocate(m, a.pointer(0), a.pointer(1), Rest::Given(a.skip(2)))?;
    "vasprintf" "i:ppp" |m, a| allocate(m, a.pointer(0), a.pointer(1), Rest::List(a.pointer(2)))?;
}

fn print(machine: &mut Machine, file: Option<Pointer>, template: Pointer, rest: Rest) -> Result<i32> {
    let file = file.map_or_else(|| machine.standard_stream(1), Ok)?;
    let text = format(machine, template, rest)?;
    Ok(if machine.write_stream(file, &text)? { text.len() as i32 } else { -1 })
}

fn send(machine: &mut Machine, descriptor: i32, template: Pointer, rest: Rest) -> Result<i32> {
    let text = format(machine, template, rest)?;
    Ok(if machine.write_descriptor(descriptor, &text)? { text.len() as i32 } else { -1 })
}

fn store(machine: &mut Machine, buffer: Pointer, size: u64, template: Pointer, rest: Rest) -> Result<i32> {
    let mut sources = Sources::new();
    let text = format_from(machine, template, rest, &mut sources)?;
    let end = buffer.address + machine.write_truncated(buffer, size, &text)?;
    if sources.iter().any(|source| source.start.max(buffer.address) < source.end.min(end)) {
        return Err(undefined_behaviour("formatted text is written over a string that it is made from"));
    }
    Ok(text.len() as i32)
}

fn allocate(machine: &mut Machine, result: Pointer, template: Pointer, rest: Rest) -> Result<i32> {
    let text = format(machine, template, rest)?;
    let Some(copy) = machine.malloc_string(&text)? else { return Ok(-1) };
    machine.memory.set_pointer(result, copy).map(|()| text.len() as i32)
}

/// The arguments that a format has not used yet.
pub enum Rest<'a> {
    Given(Arguments<'a>),
    /// A `va_list`.
    List(Pointer),
}

impl Rest<'_> {
    /// A wider integer will do for a narrower one, as it does in a `va_list`.
    fn next(&mut self, machine: &mut Machine, wanted: Type) -> Result<Words> {
        let module = machine.module;
        let words = match self {
            Self::List(list) => machine.next_argument(*list, wanted)?,
            Self::Given(arguments) => {
                let too_few = || undefined_behaviour("a format needs more arguments than it is given");
                let (given, words) = arguments.values().next().ok_or_else(too_few)?;
                let is_word = |ty| [Type::I32, Type::I64, Type::PTR].contains(&ty);
                if given != wanted && !(is_word(given) && is_word(wanted) && lane_bits(module, given) == 64) {
                    let (wanted, given) = (module.display_type(wanted), module.display_type(given));
                    return Err(undefined_behaviour(format!(
                        "a format needs an argument of type {wanted}, and is given {given}"
                    )));
                }
                *arguments = arguments.skip(1);
                words.into()
            }
        };
        defined(&words, "an argument of a format").map(|_| words)
    }

    fn int(&mut self, machine: &mut Machine) -> Result<i32> {
        Ok(self.next(machine, Type::I32)?[0].bits as i32)
    }

    pub fn pointer(&mut self, machine: &mut Machine) -> Result<Pointer> {
        Ok(self.next(machine, Type::PTR)?[0].pointer())
    }
}

/// One conversion, less its letter.
#[derive(Clone, Copy, Default)]
pub struct Field {
    pub is_left: bool,
    pub pads_with_zeros: bool,
    pub is_alternate: bool,
    /// What a number that is not negative starts with.
    pub plus: &'static str,
    pub width: usize,
    pub precision: Option<usize>,
}

/// The addresses of the strings that were read.
type Sources = Vec<Range<u64>>;

fn read_source(machine: &mut Machine, at: Pointer, limit: u64, sources: &mut Sources) -> Result<Vec<u8>> {
    let text = machine.memory.string_within(at, limit)?;
    sources.push(at.address..at.address + limit.min(text.len() as u64 + 1));
    Ok(text)
}

pub fn format(machine: &mut Machine, template: Pointer, rest: Rest) -> Result<Vec<u8>> {
    format_from(machine, template, rest, &mut Sources::new())
}

fn format_from(machine: &mut Machine, template: Pointer, mut rest: Rest, sources: &mut Sources) -> Result<Vec<u8>> {
    let template = read_source(machine, template, u64::MAX, sources)?;
    let (mut template, mut text) = (&template[..], Vec::new());
    while let Some(&byte) = template.split_off_first() {
        if byte != b'%' {
            text.push(byte);
            continue;
        }
        let field = parse_field(machine, &mut template, &mut rest)?;
        let size = parse_size(&mut template);
        match template.split_off_first().copied().unwrap_or(0) {
            b'%' => text.push(b'%'),
            b'n' => {
                rest.pointer(machine).and_then(|at| machine.memory.set_integer(at, size.bytes(), text.len() as u64))?
            }
            b's' if size == Size::Plain => {
                let (at, limit) = (rest.pointer(machine)?, field.precision.map_or(u64::MAX, |limit| limit as u64));
                text.extend(field.text(&read_source(machine, at, limit, sources)?));
            }
            letter => text.extend(convert(machine, field, size, letter, &mut rest)?),
        }
        if text.len() > i32::MAX as usize / 4 {
            return Err(unsupported("formatted text of more than 512 MiB"));
        }
    }
    Ok(text)
}

fn parse_field(machine: &mut Machine, template: &mut &[u8], rest: &mut Rest) -> Result<Field> {
    let mut field = Field::default();
    while let Some(flag) = take_one_of(template, b"-0#+ '") {
        match flag {
            b'-' => field.is_left = true,
            b'0' => field.pads_with_zeros = true,
            b'#' => field.is_alternate = true,
            b'+' => field.plus = "+",
            b' ' if field.plus.is_empty() => field.plus = " ",
            _ => {}
        }
    }
    let mut number = |template: &mut &[u8]| match take_one_of(template, b"*") {
        Some(_) => rest.int(machine).map(i64::from),
        None => Ok(take_number(template) as i64),
    };
    let width = number(template)?;
    (field.width, field.is_left) = (width.unsigned_abs() as usize, field.is_left || width < 0);
    if take_one_of(template, b".").is_some() {
        field.precision = number(template)?.try_into().ok();
    }
    field.within_limit()
}

pub fn take_one_of(template: &mut &[u8], set: &[u8]) -> Option<u8> {
    template.first().filter(|first| set.contains(first))?;
    template.split_off_first().copied()
}

/// 0 if there are no digits.
pub fn take_number(template: &mut &[u8]) -> u32 {
    let digits = std::iter::from_fn(|| take_one_of(template, b"0123456789"));
    digits.fold(0, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
}

/// A length modifier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Char,
    Short,
    Plain,
    Long,
    LongDouble,
}

impl Size {
    /// Of an integer.
    pub fn bytes(self) -> u32 {
        [1, 2, 4, 8, 8][self as usize]
    }
}

pub fn parse_size(template: &mut &[u8]) -> Size {
    match take_one_of(template, b"hljztqL") {
        Some(b'h') => take_one_of(template, b"h").map_or(Size::Short, |_| Size::Char),
        Some(b'L') => Size::LongDouble,
        Some(_) => {
            take_one_of(template, b"l");
            Size::Long
        }
        None => Size::Plain,
    }
}

fn convert(machine: &mut Machine, field: Field, size: Size, letter: u8, rest: &mut Rest) -> Result<Vec<u8>> {
    Ok(match letter {
        b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' => {
            let bits = rest.next(machine, if size.bytes() == 8 { Type::I64 } else { Type::I32 })?[0].bits;
            field.integer(letter, bits, size.bytes() * 8)
        }
        b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
            field.real(letter, &rest.next(machine, if size == Size::LongDouble { LONG_DOUBLE } else { Type::DOUBLE })?)
        }
        b'p' => field.address(rest.pointer(machine)?.address),
        b'c' if size == Size::Plain => field.text(&[rest.int(machine)? as u8]),
        b'm' => {
            let errno = machine.errno()?;
            field.text(errno::message(machine.memory.integer(errno, 4)? as i32).as_bytes())
        }
        b'c' | b's' | b'C' | b'S' => return Err(unsupported("wide characters in a format")),
        b'$' => return Err(unsupported("numbered arguments in a format")),
        _ => {
            return Err(undefined_behaviour(format!(
                "a format has the unknown conversion `{}`",
                letter.escape_ascii()
            )));
        }
    })
}

impl Field {
    pub fn within_limit(self) -> Result<Self> {
        let fits = self.width.max(self.precision.unwrap_or(0)) <= FIELD_LIMIT;
        fits.then_some(self).ok_or_else(|| unsupported(format_args!("a width or precision of more than {FIELD_LIMIT}")))
    }

    pub fn integer(self, letter: u8, bits: u64, width_bits: u32) -> Vec<u8> {
        let (is_signed, signed) = (matches!(letter, b'd' | b'i'), sign_extend(bits, width_bits));
        let value = if is_signed { signed.unsigned_abs() } else { bits & low_bits(width_bits) };
        let (digits, marker) = match letter {
            _ if value == 0 && self.precision == Some(0) => (String::new(), ""),
            b'o' => (format!("{value:o}"), ""),
            b'x' => (format!("{value:x}"), "0x"),
            b'X' => (format!("{value:X}"), "0X"),
            b'b' => (format!("{value:b}"), "0b"),
            _ => (value.to_string(), ""),
        };
        let digits = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits;
        let prefix = match letter {
            _ if is_signed => self.sign(signed < 0),
            b'o' if self.is_alternate && !digits.starts_with('0') => "0",
            _ if self.is_alternate && value != 0 => marker,
            _ => "",
        };
        Self { pads_with_zeros: self.pads_with_zeros && self.precision.is_none(), ..self }
            .pad(prefix, digits.as_bytes())
    }

    pub fn address(self, address: u64) -> Vec<u8> {
        if address == 0 { self.text(b"(nil)") } else { Self { is_alternate: true, ..self }.integer(b'x', address, 64) }
    }

    /// `words` are those of a `double` or a `long double`.
    pub fn real(self, letter: u8, words: &[Word]) -> Vec<u8> {
        let real = words.get(1).map_or(Real::double(words[0].bits), |top| Real::long_double(words[0].bits, top.bits));
        let (sign, style) = (self.sign(real.is_negative), letter.to_ascii_lowercase());
        let text = match real.magnitude {
            Magnitude::Nan => self.text(format!("{sign}nan").as_bytes()),
            Magnitude::Infinite => self.text(format!("{sign}inf").as_bytes()),
            Magnitude::Finite(number) => {
                let prefix = format!("{sign}{}", if style == b'a' { "0x" } else { "" });
                self.pad(&prefix, number.format(style, self.precision, self.is_alternate).as_bytes())
            }
        };
        if letter == style { text } else { text.to_ascii_uppercase() }
    }

    fn sign(self, is_negative: bool) -> &'static str {
        if is_negative { "-" } else { self.plus }
    }

    fn text(self, text: &[u8]) -> Vec<u8> {
        Self { pads_with_zeros: false, ..self }.pad("", text)
    }

    pub fn pad(self, prefix: &str, body: &[u8]) -> Vec<u8> {
        let (prefix, missing) = (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        match (self.is_left, self.pads_with_zeros) {
            (true, _) => [prefix, body, &vec![b' '; missing]].concat(),
            (false, true) => [prefix, &vec![b'0'; missing], body].concat(),
            (false, false) => [&vec![b' '; missing], prefix, body].concat(),
        }
    }
}

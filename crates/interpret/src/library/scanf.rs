//! `scanf` and its kin.

use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};

use super::character::is_space;
use super::number::{Integer, parse_float, parse_integer};
use super::printf::{Rest, Size, parse_size, take_number, take_one_of};
use crate::machine::Machine;
use crate::stop::{Result, unsupported};
use crate::word::Pointer;

const EOF: i32 = -1;

shims! { SHIMS, "":
    "sscanf" | "__isoc99_sscanf" | "__isoc23_sscanf" "i:pp." |m, a| {
        scan(m, Input::String(a.pointer(0)), a.pointer(1), Rest::Given(a.skip(2)))?
    };
    "vsscanf" | "__isoc99_vsscanf" | "__isoc23_vsscanf" "i:ppp" |m, a| {
        scan(m, Input::String(a.pointer(0)), a.pointer(1), Rest::List(a.pointer(2)))?
    };
    "fscanf" | "__isoc99_fscanf" | "__isoc23_fscanf" "i:pp." |m, a| {
        scan(m, Input::Stream(a.pointer(0)), a.pointer(1), Rest::Given(a.skip(2)))?
    };
    "vscanf" | "__isoc99_vscanf" | "__isoc23_vscanf" "i:pp" |m, a| {
        m.standard_stream(0).and_then(|file| scan(m, Input::Stream(file), a.pointer(0), Rest::List(a.pointer(1))))?
    };
    "vfscanf" | "__isoc99_vfscanf" | "__isoc23_vfscanf" "i:ppp" |m, a| {
        scan(m, Input::Stream(a.pointer(0)), a.pointer(1), Rest::List(a.pointer(2)))?
    };
    "scanf" | "__isoc99_scanf" | "__isoc23_scanf" "i:p." |m, a| {
        let file = m.standard_stream(0)?;
        scan(m, Input::Stream(file), a.pointer(0), Rest::Given(a.skip(1)))?
    };
}

#[derive(Clone, Copy)]
enum Input {
    String(Pointer),
    Stream(Pointer),
}

fn scan(machine: &mut Machine, input: Input, template: Pointer, rest: Rest) -> Result<i32> {
    let template = machine.memory.string(template)?;
    let mut scanner = Scanner { machine, input, rest, consumed: 0, assigned: 0 };
    let mut template = &template[..];
    while let Some(&byte) = template.split_off_first() {
        let matches = match byte {
            _ if is_space(&byte) => scanner.skip_space().map(|()| true)?,
            b'%' => scanner.conversion(&mut template)?,
            _ => !scanner.take(1, |next| *next == byte)?.is_empty(),
        };
        if !matches {
            return Ok(if scanner.assigned == 0 && scanner.peek(0)?.is_none() { EOF } else { scanner.assigned });
        }
    }
    Ok(scanner.assigned)
}

struct Scanner<'s, 'm> {
    machine: &'s mut Machine<'m>,
    input: Input,
    rest: Rest<'s>,
    consumed: usize,
    assigned: i32,
}

impl Scanner<'_, '_> {
    fn peek(&mut self, ahead: usize) -> Result<Option<u8>> {
        match self.input {
            Input::String(text) => {
                Ok(Some(self.machine.memory.byte(text.plus((self.consumed + ahead) as u64))?).filter(|&byte| byte != 0))
            }
            Input::Stream(file) => self.machine.peek_stream(file, ahead),
        }
    }

    fn take(&mut self, limit: usize, passes: impl Fn(&u8) -> bool) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < limit
            && let Some(byte) = self.peek(0)?.filter(&passes)
        {
            text.push(byte);
            self.consumed += 1;
            if let Input::Stream(file) = self.input {
                self.machine.read_byte(file)?;
            }
        }
        Ok(text)
    }

    fn skip_space(&mut self) -> Result<()> {
        self.take(usize::MAX, is_space).map(drop)
    }

    /// Whether the input matches.
    fn conversion(&mut self, template: &mut &[u8]) -> Result<bool> {
        let is_stored = take_one_of(template, b"*").is_none();
        let width = Some(take_number(template) as usize).filter(|&width| width != 0);
        let size = parse_size(template);
        let letter = template.split_off_first().copied().unwrap_or(0);
        if !b"cn[".contains(&letter) {
            self.skip_space()?;
        }
        let limit = width.unwrap_or(usize::MAX);
        let terminated = |text: Vec<u8>| (!text.is_empty()).then(|| [text, vec![0]].concat());
        let bytes = match (letter, size) {
            (b'%', _) => return Ok(!self.take(1, |byte| *byte == b'%')?.is_empty()),
            (b'n', _) => Some(self.consumed.to_le_bytes()[..size.bytes() as usize].to_vec()),
            (b'd', _) => self.integer(limit, 10, size, Integer::signed)?,
            (b'i', _) => self.integer(limit, 0, size, Integer::signed)?,
            (b'u', _) => self.integer(limit, 10, size, Integer::unsigned)?,
            (b'o', _) => self.integer(limit, 8, size, Integer::unsigned)?,
            (b'x' | b'X', _) => self.integer(limit, 16, size, Integer::unsigned)?,
            (b'p', _) => self.integer(limit, 16, Size::Long, Integer::unsigned)?,
            (b'a' | b'e' | b'f' | b'g' | b'A' | b'E' | b'F' | b'G', _) => match size {
                Size::LongDouble => self.float::<X87DoubleExtended>(limit)?,
                Size::Long => self.float::<Double>(limit)?,
                _ => self.float::<Single>(limit)?,
            },
            (b'c', Size::Plain) => Some(self.take(width.unwrap_or(1), |_| true)?).filter(|text| !text.is_empty()),
            (b's', Size::Plain) => terminated(self.take(limit, |byte| !is_space(byte))?),
            (b'[', Size::Plain) => {
                let set = parse_set(template);
                terminated(self.take(limit, |&byte| set[usize::from(byte)])?)
            }
            _ => {
                return Err(unsupported(format_args!(
                    "this use of `{}` in a format of `scanf`",
                    letter.escape_ascii()
                )));
            }
        };
        let Some(bytes) = bytes else { return Ok(false) };
        if is_stored {
            let place = self.rest.pointer(self.machine)?;
            self.machine.memory.write_bytes(place, &bytes)?;
            self.assigned += i32::from(letter != b'n');
        }
        Ok(true)
    }

    /// The next `limit` bytes of input, and then zeros.
    fn text(&mut self, limit: usize) -> impl FnMut(usize) -> Result<u8> {
        move |index| Ok(if index < limit { self.peek(index)?.unwrap_or(0) } else { 0 })
    }

    fn integer(
        &mut self,
        limit: usize,
        base: u32,
        size: Size,
        fit: fn(Integer) -> Result<u64, u64>,
    ) -> Result<Option<Vec<u8>>> {
        let (number, len) = parse_integer(&mut self.text(limit), base)?;
        let bytes = fit(number).unwrap_or_else(|nearest| nearest).to_le_bytes();
        self.take(len, |_| true).map(|_| (len != 0).then(|| bytes[..size.bytes() as usize].to_vec()))
    }

    fn float<F: rustc_apfloat::Float>(&mut self, limit: usize) -> Result<Option<Vec<u8>>> {
        let (words, _, len) = parse_float::<F>(&mut self.text(limit))?;
        let bytes = words.iter().flat_map(|word| word.bits.to_le_bytes()).take(F::BITS / 8);
        self.take(len, |_| true).map(|_| (len != 0).then(|| bytes.collect()))
    }
}

/// The bytes that a `%[` accepts.
fn parse_set(template: &mut &[u8]) -> [bool; 256] {
    let is_negated = take_one_of(template, b"^").is_some();
    let mut set = [is_negated; 256];
    let mut is_first = true;
    while let Some(&low) = template.split_off_first().filter(|&&byte| byte != b']' || is_first) {
        let mut high = low;
        if let [b'-', end, rest @ ..] = *template
            && *end != b']'
        {
            (high, *template) = (*end, rest);
        }
        (low..=high).for_each(|byte| set[usize::from(byte)] = !is_negated);
        is_first = false;
    }
    set
}

//! `getopt` and `getopt_long`. As GNU's do, they look past operands, and move those behind the options in the end.

use super::Arguments;
use crate::machine::Machine;
use crate::stop::Result;
use crate::word::Pointer;

const END: i32 = -1;
const OPTION_BYTES: u64 = 32;

#[derive(Default)]
pub struct Scan {
    /// The indices of the operands that were passed over.
    operands: Vec<u64>,
    /// The index of a group of letters that has been started, and how far.
    group: (u64, u64),
}

shims! { SHIMS, "":
    "getopt" "i:ipp" |m, a| next(m, a, Order::Any)?;
    "__posix_getopt" "i:ipp" |m, a| next(m, a, Order::OptionsFirst)?;
    "getopt_long" "i:ipppp" |m, a| next(m, a, Order::Any)?;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Any,
    OptionsFirst,
    /// An operand is returned as the argument of option 1.
    AsGiven,
}

impl Machine<'_> {
    pub(super) fn option_variable(&mut self, name: &str) -> Result<Pointer> {
        let (size, first) = match name {
            "optarg" => (8, 0),
            "optopt" => (4, b'?'.into()),
            _ => (4, 1),
        };
        self.own_object(name, size.into(), |machine, at| machine.memory.set_integer(at, size, first))
    }
}

/// One call.
struct Parser<'a, 'm> {
    machine: &'a mut Machine<'m>,
    arguments: Arguments<'a>,
    count: u64,
    index: u64,
    letters: &'a [u8],
    /// What becomes of `optarg`.
    value: Pointer,
}

fn next(machine: &mut Machine, arguments: Arguments, order: Order) -> Result<i32> {
    let letters = machine.memory.string(arguments.pointer(2))?;
    let is_strict = machine.library.host.environment.iter().any(|entry| entry.starts_with(b"POSIXLY_CORRECT="));
    let (order, letters) = match &letters[..] {
        [b'+', rest @ ..] => (Order::OptionsFirst, rest),
        [b'-', rest @ ..] => (Order::AsGiven, rest),
        all => (if is_strict { Order::OptionsFirst } else { order }, all),
    };
    let (optind, optarg) = (machine.option_variable("optind")?, machine.option_variable("optarg")?);
    let index = machine.memory.integer(optind, 4)?;
    // The program may have set the index back, to start again.
    let scan = &mut machine.library.options;
    scan.operands.truncate(scan.operands.partition_point(|&operand| operand < index));
    if scan.group.0 != index {
        scan.group = (0, 0);
    }
    let count = arguments.int(0).max(0) as u64;
    let mut parser = Parser { machine, arguments, count, index: index.max(1), letters, value: Pointer::NULL };
    let result = parser.next(order)?;
    let Parser { index, value, .. } = parser;
    machine.memory.set_integer(optind, 4, index)?;
    machine.memory.set_pointer(optarg, value).map(|()| result)
}

impl Parser<'_, '_> {
    fn word(&mut self, index: u64) -> Result<Pointer> {
        self.machine.memory.pointer(self.arguments.pointer(1).plus(index * 8))
    }

    /// Passes the next word, if there is one.
    fn take(&mut self) -> Result<Option<Pointer>> {
        let word = (self.index < self.count).then(|| self.word(self.index)).transpose()?;
        self.index += u64::from(word.is_some());
        Ok(word)
    }

    fn next(&mut self, order: Order) -> Result<i32> {
        let has_long_options = self.arguments.operands.len() > 3 && !self.arguments.pointer(3).is_null();
        while let Some(word) = self.take()? {
            match &self.machine.memory.string(word)?[..] {
                b"--" => break,
                [b'-', b'-', rest @ ..] if has_long_options => return self.long_option(word.plus(2), rest),
                text @ [b'-', _, ..] => return self.letter(word, text),
                _ if order == Order::Any => self.machine.library.options.operands.push(self.index - 1),
                _ if order == Order::AsGiven => {
                    self.value = word;
                    return Ok(1);
                }
                _ => {
                    self.index -= 1;
                    break;
                }
            }
        }
        self.move_operands().map(|()| END)
    }

    fn move_operands(&mut self) -> Result<()> {
        let operands = std::mem::take(&mut self.machine.library.options.operands);
        let Some(&first) = operands.first() else { return Ok(()) };
        let options = (first..self.index).filter(|index| operands.binary_search(index).is_err());
        let words =
            options.chain(operands.iter().copied()).map(|index| self.word(index)).collect::<Result<Vec<_>>>()?;
        self.index -= operands.len() as u64;
        self.machine.set_pointers(self.arguments.pointer(1).plus(first * 8), &words)
    }

    fn letter(&mut self, word: Pointer, text: &[u8]) -> Result<i32> {
        let position = std::mem::take(&mut self.machine.library.options.group).1.clamp(1, text.len() as u64 - 1);
        let (letter, is_last) = (text[position as usize], position + 1 == text.len() as u64);
        let row =
            self.letters.iter().position(|&known| known == letter && letter != b':').map(|at| &self.letters[at + 1..]);
        match row {
            Some([b':', ..]) if !is_last => self.value = word.plus(position + 1),
            Some([b':', b':', ..]) => {}
            Some([b':', ..]) => match self.take()? {
                Some(value) => self.value = value,
                None => {
                    return self.lacks_value(
                        letter.into(),
                        &format!("option requires an argument -- '{}'", char::from(letter)),
                    );
                }
            },
            _ if is_last => {}
            _ => {
                self.index -= 1;
                self.machine.library.options.group = (self.index, position + 1);
            }
        }
        match row {
            Some(_) => Ok(letter.into()),
            None => self.refuse(letter.into(), &format!("invalid option -- '{}'", char::from(letter))),
        }
    }

    /// The rows of the table whose names start with `name`, or only the one that has no more.
    fn candidates(&mut self, name: &[u8]) -> Result<Vec<(u64, String)>> {
        let (memory, mut found) = (&mut self.machine.memory, Vec::new());
        for index in 0.. {
            let own = memory.pointer(self.arguments.pointer(3).plus(index * OPTION_BYTES))?;
            if own.is_null() {
                break;
            }
            let own = memory.string(own)?;
            let row = (index, String::from_utf8_lossy(&own).into_owned());
            if own == name {
                return Ok(vec![row]);
            }
            found.extend(own.starts_with(name).then_some(row));
        }
        Ok(found)
    }

    fn long_option(&mut self, at: Pointer, text: &[u8]) -> Result<i32> {
        const NONE: u64 = 0;
        const REQUIRED: u64 = 1;
        let (equals, given) = (text.iter().position(|&byte| byte == b'='), String::from_utf8_lossy(text));
        let (index, name) = match &self.candidates(&text[..equals.unwrap_or(text.len())])?[..] {
            [only] => only.clone(),
            [] => return self.refuse(0, &format!("unrecognized option '--{given}'")),
            _ => return self.refuse(0, &format!("option '--{given}' is ambiguous")),
        };
        let (memory, row) = (&mut self.machine.memory, self.arguments.pointer(3).plus(index * OPTION_BYTES));
        let (wanted, flag, code) =
            (memory.integer(row.plus(8), 4)?, memory.pointer(row.plus(16))?, memory.integer(row.plus(24), 4)?);
        match (wanted, equals) {
            (NONE, Some(_)) => return self.refuse(code, &format!("option '--{name}' doesn't allow an argument")),
            (_, Some(equals)) => self.value = at.plus(equals as u64 + 1),
            (REQUIRED, None) => match self.take()? {
                Some(value) => self.value = value,
                None => return self.lacks_value(code, &format!("option '--{name}' requires an argument")),
            },
            _ => {}
        }
        if !self.arguments.pointer(4).is_null() {
            self.machine.memory.set_integer(self.arguments.pointer(4), 4, index)?;
        }
        if flag.is_null() { Ok(code as i32) } else { self.machine.memory.set_integer(flag, 4, code).map(|()| 0) }
    }

    fn lacks_value(&mut self, option: u64, message: &str) -> Result<i32> {
        self.refuse(option, message).map(|result| if self.letters.starts_with(b":") { b':'.into() } else { result })
    }

    fn refuse(&mut self, option: u64, message: &str) -> Result<i32> {
        let (optopt, opterr) = (self.machine.option_variable("optopt")?, self.machine.option_variable("opterr")?);
        self.machine.memory.set_integer(optopt, 4, option)?;
        if self.machine.memory.integer(opterr, 4)? != 0 && !self.letters.starts_with(b":") {
            let (program, errors) =
                (self.word(0).and_then(|name| self.machine.text(name))?, self.machine.standard_stream(2)?);
            self.machine.write_stream(errors, format!("{program}: {message}\n").as_bytes())?;
        }
        Ok(b'?'.into())
    }
}

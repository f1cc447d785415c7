//! The C library and the C++ runtime of x86-64 Linux, as tables of checked functions called shims.
//!
//! A shim reaches the program's memory only through [`Memory`](crate::memory::Memory), so it finds the same faults as
//! an instruction would. Its caller has checked the types of the arguments, and that the fixed ones are defined.

/// Defines a table. A row is the names, which all start with the prefix, the signature, and the function.
macro_rules! shims {
    ($table:ident, $prefix:literal:
        $($($name:literal)|+ $signature:literal |$m:pat_param, $a:pat_param| $body:expr;)*
    ) => {
        pub const $table: &[$crate::library::Shim] = &[$($crate::library::Shim {
            names: &[$(concat!($prefix, $name)),+],
            signature: $signature,
            run: |$m, $a| Ok($crate::library::Answer::words($body)),
        }),*];
    };
}

mod calendar;
mod character;
mod cxx;
mod decimal;
mod errno;
mod fortify;
mod getopt;
mod heap;
mod long_double;
mod math;
mod number;
mod posix;
mod printf;
mod process;
mod random;
mod scanf;
mod search;
mod signal;
mod stdio;
mod stream;
mod string;
mod thread;
mod time;

use std::io::{Read, Write};
use std::sync::LazyLock;

use palisade_ir::{FloatKind, Type};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use crate::call::Callee;
use crate::code::Operand;
use crate::machine::Machine;
use crate::memory::{Kind, Request};
use crate::stop::Result;
use crate::word::{Pointer, Word, Words};

pub const LONG_DOUBLE: Type = Type::float(FloatKind::X86Fp80);

const C_TABLES: &[&[Shim]] = &[
    calendar::SHIMS,
    character::SHIMS,
    fortify::SHIMS,
    getopt::SHIMS,
    heap::SHIMS,
    long_double::SHIMS,
    math::SHIMS,
    math::ONE_ARGUMENT,
    math::TWO_ARGUMENTS,
    number::SHIMS,
    posix::SHIMS,
    printf::SHIMS,
    process::SHIMS,
    random::SHIMS,
    scanf::SHIMS,
    search::SHIMS,
    signal::SHIMS,
    stdio::SHIMS,
    string::SHIMS,
    thread::SHIMS,
    time::SHIMS,
];

pub struct Shim {
    pub names: &'static [&'static str],
    /// The scalars of the result, a colon, and the parameters, one letter each. A final dot means "and more".
    pub signature: &'static str,
    pub run: fn(&mut Machine, Arguments) -> Result<Words>,
}

fn all_shims() -> impl Iterator<Item = &'static Shim> {
    C_TABLES.iter().chain(cxx::TABLES).copied().flatten()
}

pub fn find_shim(name: &str) -> Option<&'static Shim> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Shim>> =
        LazyLock::new(|| all_shims().flat_map(|shim| shim.names.iter().map(move |&name| (name, shim))).collect());
    BY_NAME.get(name).copied()
}

/// The types of the result and of the parameters, and whether more may follow.
pub fn parse_signature(
    signature: &str,
) -> (impl Iterator<Item = Type> + Clone, impl Iterator<Item = Type> + Clone, bool) {
    let (results, parameters) = signature.split_at(signature.bytes().take_while(|&letter| letter != b':').count());
    (results.bytes().filter_map(letter_type), parameters.bytes().filter_map(letter_type), signature.ends_with('.'))
}

fn letter_type(letter: u8) -> Option<Type> {
    Some(match letter {
        b'b' => Type::I1,
        b'c' => Type::I8,
        b's' => Type::I16,
        b'i' => Type::I32,
        b'l' => Type::I64,
        b'p' => Type::PTR,
        b'f' => Type::FLOAT,
        b'd' => Type::DOUBLE,
        b'x' => LONG_DOUBLE,
        _ => return None,
    })
}

/// The arguments of a call: their types, and their words one after another.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub operands: &'a [Operand],
    pub words: &'a [Word],
}

impl<'a> Arguments<'a> {
    /// How many words come before an argument.
    pub fn start(self, index: usize) -> usize {
        self.operands[..index].iter().map(|operand| operand.len as usize).sum()
    }

    pub fn values(self) -> impl Iterator<Item = (Type, &'a [Word])> {
        self.operands
            .iter()
            .scan(self.words, |rest, operand| Some((operand.ty, rest.split_off(..operand.len as usize)?)))
    }

    fn skip(self, count: usize) -> Self {
        Self { operands: &self.operands[count..], words: &self.words[self.start(count)..] }
    }

    fn word(self, index: usize) -> Word {
        self.words[self.start(index)]
    }

    fn pointer(self, index: usize) -> Pointer {
        self.word(index).pointer()
    }

    fn size(self, index: usize) -> u64 {
        self.word(index).bits
    }

    fn long(self, index: usize) -> i64 {
        self.size(index) as i64
    }

    fn int(self, index: usize) -> i32 {
        self.size(index) as i32
    }

    fn byte(self, index: usize) -> u8 {
        self.size(index) as u8
    }

    fn double(self, index: usize) -> f64 {
        f64::from_bits(self.size(index))
    }

    fn float(self, index: usize) -> f32 {
        f32::from_bits(self.size(index) as u32)
    }
}

/// What a shim may return.
pub trait Answer {
    fn words(self) -> Words;
}

macro_rules! answers {
    ($($ty:ty, |$value:pat_param| $words:expr;)*) => {$(
        impl Answer for $ty {
            fn words(self) -> Words {
                let $value = self;
                $words
            }
        }
    )*};
}

answers! {
    (), |()| Words::new();
    Words, |words| words;
    Word, |word| smallvec![word];
    Pointer, |pointer| Word::from(pointer).words();
    Option<Pointer>, |pointer| pointer.unwrap_or(Pointer::NULL).words();
    u64, |number| Word::plain(number).words();
    usize, |number| (number as u64).words();
    i64, |number| (number as u64).words();
    i32, |number| u64::from(number as u32).words();
    bool, |truth| u64::from(truth).words();
    f64, |number| number.to_bits().words();
    f32, |number| u64::from(number.to_bits()).words();
}

impl<A: Answer, B: Answer> Answer for (A, B) {
    fn words(self) -> Words {
        self.0.words().into_iter().chain(self.1.words()).collect()
    }
}

/// What a program has of the world, besides files and the clock.
pub struct Host<'h> {
    pub input: Box<dyn Read + 'h>,
    pub output: Box<dyn Write + 'h>,
    pub errors: Box<dyn Write + 'h>,
    /// Each is `NAME=VALUE`.
    pub environment: Vec<Vec<u8>>,
}

pub struct Library<'h> {
    host: Host<'h>,
    /// The library's own objects by name, each made when it is first needed.
    objects: FxHashMap<Vec<u8>, Pointer>,
    files: stream::Files,
    process: process::Process,
    signals: signal::Actions,
    random: random::Generators,
    options: getopt::Scan,
    /// Where `strtok` goes on.
    token: Pointer,
    cxx: cxx::Runtime,
    operators: cxx::Operators,
}

impl<'h> Library<'h> {
    pub fn new(host: Host<'h>) -> Self {
        let (objects, files, process, signals, random, options, token, cxx, operators) = Default::default();
        Self { host, objects, files, process, signals, random, options, token, cxx, operators }
    }
}

impl Machine<'_> {
    /// The variable of this name, if the library has one.
    pub fn library_variable(&mut self, name: &str) -> Result<Option<Pointer>> {
        let pointer = match name {
            "stdin" => self.standard_variable(0)?,
            "stdout" => self.standard_variable(1)?,
            "stderr" => self.standard_variable(2)?,
            "environ" | "__environ" => self.environment_variable()?,
            "optarg" | "optind" | "opterr" | "optopt" => self.option_variable(name)?,
            "__dso_handle" => self.own_object(name, 8, |_, _| Ok(()))?,
            "__libc_single_threaded" => self.own_object(name, 1, |machine, at| machine.memory.set_integer(at, 1, 1))?,
            _ => return cxx::variable(self, name),
        };
        Ok(Some(pointer))
    }

    /// The library's object of this name. `fill` is called once, on zeros.
    fn own_object(
        &mut self,
        name: impl AsRef<[u8]>,
        size: u64,
        fill: impl FnOnce(&mut Self, Pointer) -> Result<()>,
    ) -> Result<Pointer> {
        if let Some(&pointer) = self.library.objects.get(name.as_ref()) {
            return Ok(pointer);
        }
        let pointer = self.memory.require(Request::anonymous(Kind::Library, size))?;
        self.library.objects.insert(name.as_ref().to_vec(), pointer);
        fill(self, pointer).map(|()| pointer)
    }

    /// A string that lasts, and that the program may not change.
    fn own_string(&mut self, text: impl AsRef<[u8]>) -> Result<Pointer> {
        let text = text.as_ref();
        self.own_object([b"\"", text].concat(), text.len() as u64 + 1, |machine, at| {
            machine.memory.write_bytes(at, text).map(|()| machine.memory.make_constant(at.identity))
        })
    }

    /// The address of one of the library's functions.
    fn own_function(&mut self, name: &str) -> Result<Pointer> {
        let shim = find_shim(name).expect("the library has the function");
        self.memory.require(Request::anonymous(Kind::Function(Callee::Shim(shim)), 0))
    }

    /// Fills an array of pointers.
    fn set_pointers(&mut self, at: Pointer, pointers: &[Pointer]) -> Result<()> {
        (0..).zip(pointers).try_for_each(|(index, &pointer)| self.memory.set_pointer(at.plus(index * 8), pointer))
    }

    /// An array like `argv`.
    pub fn string_array(&mut self, strings: &[Vec<u8>]) -> Result<Pointer> {
        let array = self.memory.require(Request::anonymous(Kind::Library, (strings.len() as u64 + 1) * 8))?;
        for (index, text) in (0..).zip(strings) {
            let copy = self.memory.require(Request::anonymous(Kind::Library, text.len() as u64 + 1))?;
            self.memory.write_bytes(copy, text)?;
            self.memory.set_pointer(array.plus(index * 8), copy)?;
        }
        Ok(array)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_has_one_row_and_every_signature_is_well_formed() {
        let mut names = rustc_hash::FxHashSet::default();
        for shim in all_shims() {
            assert!(shim.names.iter().all(|name| names.insert(name)), "{:?} is there twice", shim.names);
            let (results, parameters, is_variadic) = parse_signature(shim.signature);
            let letters = results.count() + 1 + parameters.count() + usize::from(is_variadic);
            assert!(shim.signature.contains(':') && letters == shim.signature.len(), "{:?}", shim.names);
        }
    }
}

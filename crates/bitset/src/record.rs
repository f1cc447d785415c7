//! What a unit tells the link step. The linker puts the records of the objects that take part end to end.
//! `docs/bit-sets.md` has the format.

use palisade_ir::{Error, Result, Visibility};

use crate::runtime::Parts;
use crate::target::Protection;

pub const SECTION: &str = ".palisade.bitsets";

const MAGIC: &[u8] = b"bitsets\0";
const VERSION: u64 = 1;

/// The words of a descriptor, which holds the constants of a test. For [`Shape::Words`], a byte for each index follows.
pub const DESCRIPTOR_WORDS: u64 = 5;
pub enum Field {
    Start,
    Count,
    Array,
    Mask,
    Shift,
}

/// What a test's code assumes of its descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Nothing: the test is true for every member.
    Exact,
    /// Members are whole words apart.
    Words,
    /// Members are neighbours in the jump table, so no bits are needed.
    Jumps,
}

impl Shape {
    const ALL: [Self; 3] = [Self::Exact, Self::Words, Self::Jumps];

    pub fn descriptor_symbol(self, key: u64) -> String {
        format!("__palisade_set_{key:016x}_{}", self as u8)
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Record {
    pub unit: u64,
    pub source: Vec<u8>,
    /// Whether it was compiled for control-flow integrity.
    pub is_checked: bool,
    pub support: Parts,
    pub protection: Protection,
    pub tests: Vec<(u64, Shape)>,
    /// The functions whose addresses it takes.
    pub taken: Vec<Vec<u8>>,
    pub members: Vec<Member>,
    /// A bitcode module for the unit's target, which defines those members that are variables.
    pub variables: Vec<u8>,
}

#[derive(Debug, PartialEq)]
pub struct Member {
    /// The first is the member's own; the others are aliases. The object defines them all as weak.
    pub symbols: Vec<Symbol>,
    pub is_function: bool,
    /// The source has asked for something of the function's address that an entry in a jump table would not have.
    pub keeps_address: bool,
    pub binding: Binding,
    pub description: Vec<u8>,
    /// The key of each set, and the offset that is in it.
    pub sets: Vec<(u64, u64)>,
}

/// What the source asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local,
    Weak,
    Strong,
}

#[derive(Debug, PartialEq)]
pub struct Symbol {
    pub name: Vec<u8>,
    pub offset: u64,
    pub size: u64,
    pub visibility: Visibility,
}

impl Symbol {
    /// The hidden symbol that keeps naming the object's own definition once the tables have taken over this one.
    pub fn original(&self) -> Vec<u8> {
        [&self.name[..], b".cfi"].concat()
    }
}

/// What a unit's local names have in them, once other objects can refer to them. Its length is fixed.
pub fn local_infix(unit: u64) -> String {
    format!(".{unit:016x}.")
}

impl Record {
    pub fn write(&self) -> Vec<u8> {
        let mut out = Writer(MAGIC.to_vec());
        out.numbers(&[VERSION, self.unit, self.is_checked.into(), self.support.bits(), self.protection.bits()]);
        out.bytes(&self.source);
        out.list(&self.tests, |out, &(key, shape)| out.numbers(&[key, shape as u64]));
        out.list(&self.taken, |out, name| out.bytes(name));
        out.list(&self.members, |out, member| {
            out.list(&member.symbols, |out, symbol| {
                out.bytes(&symbol.name);
                out.numbers(&[symbol.offset, symbol.size, symbol.visibility as u64]);
            });
            out.numbers(&[member.is_function.into(), member.keeps_address.into(), member.binding as u64]);
            out.bytes(&member.description);
            out.list(&member.sets, |out, &(key, offset)| out.numbers(&[key, offset]));
        });
        out.bytes(&self.variables);
        out.0
    }

    pub fn read_all(section: &[u8]) -> Result<Vec<Self>> {
        let (mut input, mut records) = (Reader(section), Vec::new());
        let damaged = || Error::invalid(format!("the section {SECTION} of an object is damaged"));
        while !input.0.is_empty() {
            input.0 = input.0.strip_prefix(MAGIC).ok_or_else(damaged)?;
            match input.number().ok_or_else(damaged)? {
                VERSION => records.push(Self::read(&mut input).ok_or_else(damaged)?),
                other => {
                    let message = format!(
                        "an object has version {other} of {SECTION}, and this Palisade reads version {VERSION}"
                    );
                    return Err(Error::unsupported(message));
                }
            }
        }
        Ok(records)
    }

    fn read(input: &mut Reader) -> Option<Self> {
        let symbol = |input: &mut Reader| {
            let (name, offset, size) = (input.bytes()?, input.number()?, input.number()?);
            Some(Symbol { name, offset, size, visibility: input.choice(Visibility::ALL)? })
        };
        let member = |input: &mut Reader| {
            Some(Member {
                symbols: input.list(symbol).filter(|symbols| !symbols.is_empty())?,
                is_function: input.choice(&[false, true])?,
                keeps_address: input.choice(&[false, true])?,
                binding: input.choice(&[Binding::Local, Binding::Weak, Binding::Strong])?,
                description: input.bytes()?,
                sets: input.list(|input| Some((input.number()?, input.number()?)))?,
            })
        };
        Some(Self {
            unit: input.number()?,
            is_checked: input.choice(&[false, true])?,
            support: Parts::from_bits(input.number()?)?,
            protection: Protection::from_bits(input.number()?)?,
            source: input.bytes()?,
            tests: input.list(|input| Some((input.number()?, input.choice(&Shape::ALL)?)))?,
            taken: input.list(Reader::bytes)?,
            members: input.list(member)?,
            variables: input.bytes()?,
        })
    }
}

struct Writer(Vec<u8>);

impl Writer {
    /// Each is in unsigned LEB128.
    fn numbers(&mut self, numbers: &[u64]) {
        for &(mut number) in numbers {
            while number >= 0x80 {
                self.0.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.0.push(number as u8);
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.numbers(&[bytes.len() as u64]);
        self.0.extend(bytes);
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.numbers(&[items.len() as u64]);
        items.iter().for_each(|item| write(self, item));
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn number(&mut self) -> Option<u64> {
        let last = self.0.iter().take(10).position(|byte| byte & 0x80 == 0)?;
        Some(self.0.split_off(..=last)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
    }

    fn length(&mut self) -> Option<usize> {
        self.number()?.try_into().ok()
    }

    fn choice<T: Copy>(&mut self, all: &[T]) -> Option<T> {
        all.get(self.length()?).copied()
    }

    fn bytes(&mut self) -> Option<Vec<u8>> {
        let length = self.length()?;
        self.0.split_off(..length).map(<[u8]>::to_vec)
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.length()?).map(|_| read(self)).collect()
    }
}

//! The code that a pass can insert.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use palisade_codegen::RegSet;
use palisade_codegen::assembly::Chunk;
use palisade_codegen::edit::{self, AreaKind, Point, Snippet};
use palisade_codegen::fragment::Symbol;
use palisade_codegen::mir::FrameState;

use super::{Function, Register};
use crate::{Error, ErrorKind, Result};

/// What every target passes in registers.
const ARGUMENT_LIMIT: usize = 4;

/// A place at which to insert code. Insertions at one place run in the order in which they were made.
///
/// Each keeps every register that is in use, and the unwind and line tables right. It may change the flags and the
/// free registers.
pub struct Cursor<'f, 'a> {
    pub(super) function: &'f mut Function<'a>,
    pub(super) point: Point,
}

/// An argument of [`Cursor::call`], as wide as a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// This number.
    Number(i64),
    /// The address of the function that is being compiled.
    ThisFunction,
    /// The address of this symbol.
    Address(&'a str),
}

impl Cursor<'_, '_> {
    /// The registers that hold nothing here.
    pub fn free_registers(&mut self) -> Vec<Register> {
        let free = self.function.machine.site(self.point).free;
        self.function.list(free)
    }

    /// Whether the place is between a prologue and an epilogue.
    pub fn has_frame(&mut self) -> bool {
        self.function.machine.site(self.point).frame == FrameState::Open
    }

    /// An instruction that does nothing.
    pub fn no_op(&mut self) -> Result<()> {
        self.insert(&Snippet::NoOp)
    }

    /// An instruction that stops the program.
    pub fn trap(&mut self) -> Result<()> {
        self.insert(&Snippet::Trap)
    }

    /// Calls a C function with up to four arguments, and drops its result. It must not throw. If the pass also runs on
    /// that function, it should leave it alone.
    pub fn call(&mut self, symbol: &str, arguments: &[Argument]) -> Result<()> {
        if arguments.len() > ARGUMENT_LIMIT {
            let message = format!("an inserted call with more than {ARGUMENT_LIMIT} arguments is not supported");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let lower = |argument: &Argument| match *argument {
            Argument::Number(number) => Ok(edit::Argument::Number(number)),
            Argument::ThisFunction => Ok(edit::Argument::Address(Symbol::Global(self.function.subject.function))),
            Argument::Address(name) => self.symbol(name).map(edit::Argument::Address),
        };
        let arguments = arguments.iter().map(lower).collect::<Result<Vec<_>>>()?;
        self.insert(&Snippet::Call(self.symbol(symbol)?, &arguments))
    }

    /// Adds one, atomically, to the `uint64_t` of this name.
    pub fn count(&mut self, symbol: &str) -> Result<()> {
        self.insert(&Snippet::Count(self.symbol(symbol)?))
    }

    /// Zeroes bytes of the frame, below the saved registers. The range counts as those of [`Function::frame`] do.
    pub fn zero_stack(&mut self, range: Range<i64>) -> Result<()> {
        let mut areas = self.function.machine.areas();
        areas.retain(|area| area.kind != AreaKind::SavedRegisters);
        let (bottom, top) = (areas.first().map(|area| area.range.start), areas.iter().map(|area| area.range.end).max());
        let is_inside = i64::from(bottom.unwrap_or(0)) <= range.start && range.end <= top.unwrap_or(0).into();
        match range.is_empty() {
            true => Ok(()),
            false if !self.has_frame() => Err(Error::new(ErrorKind::Usage, "there is no frame to zero at this place")),
            false if !is_inside => Err(Error::new(ErrorKind::Usage, format!("the bytes {range:?} are not all slots"))),
            false => self.insert(&Snippet::ZeroStack(std::slice::from_ref(&(range.start as i32..range.end as i32)))),
        }
    }

    /// Zeroes a register that is free.
    pub fn zero_register(&mut self, register: Register) -> Result<()> {
        if !self.free_registers().contains(&register) {
            return Err(Error::new(ErrorKind::Usage, format!("{register} is not free at this place")));
        }
        self.insert(&Snippet::ZeroRegisters(register.reg.into()))
    }

    /// The target's own instructions, as the system's assembler reads them. They must fall through, leave the stack
    /// pointer alone, and change no register but `clobbers`.
    pub fn assembly(&mut self, text: &str, clobbers: &[Register]) -> Result<()> {
        self.statement(self.function.machine.translate(text), clobbers)
    }

    /// Like [`Self::assembly`], for instructions that are encoded already.
    pub fn encoded(&mut self, bytes: &[u8], clobbers: &[Register]) -> Result<()> {
        self.statement(vec![Chunk::Bytes(bytes.into())], clobbers)
    }

    fn statement(&mut self, chunks: Vec<Chunk>, clobbers: &[Register]) -> Result<()> {
        let clobbers = RegSet::from_iter(clobbers.iter().map(|register| register.reg));
        let number = self.function.machine.add_statement(chunks, clobbers);
        self.insert(&Snippet::Statement(number))
    }

    fn insert(&mut self, snippet: &Snippet) -> Result<()> {
        self.function.machine.insert(self.point, snippet).map_err(|error| Error::from_stage(&error))
    }

    fn symbol(&self, name: &str) -> Result<Symbol> {
        /// The back end keeps the names of outside symbols for good. Each is stored once.
        static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        if name.is_empty() || name.contains('\0') {
            return Err(Error::new(ErrorKind::Usage, format!("{name:?} cannot name a symbol")));
        }
        let module = self.function.subject.module;
        if let Some(global) = module.find_global(name) {
            return match module.globals[global].thread_local {
                Some(_) => {
                    Err(Error::new(ErrorKind::Unsupported, format!("@{name} is thread-local, which is not supported")))
                }
                None => Ok(Symbol::Global(global)),
            };
        }
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = names.get(name).copied().unwrap_or_else(|| String::from(name).leak());
        names.insert(kept);
        Ok(Symbol::Runtime(kept))
    }
}

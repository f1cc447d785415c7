//! Every reason to leave the normal order of execution.

use palisade_ir::{Error, GlobalId};

use crate::origin::{Origin, Site};
use crate::word::{Pointer, Word, origin_of};

pub type Result<T, E = Box<Stop>> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Stop {
    Undefined(Fault),
    /// The program needs what the interpreter lacks. The text is a whole sentence.
    Unsupported(String),
    /// The program uses a global that neither it nor the library defines.
    Missing(GlobalId),
    Exit(i32),
    /// A real process would have died of this signal.
    Signal {
        number: u8,
        reason: String,
    },
    OutOfTime,
    OutOfStack,
    /// An exception is on its way to a landing pad.
    Unwind(Pointer),
    /// `longjmp` is on its way to the frame at this depth.
    Jump {
        depth: usize,
        point: usize,
        value: u32,
    },
}

/// Undefined behaviour at the current instruction.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    /// The history of the object that is involved.
    pub notes: Vec<(&'static str, Site)>,
    /// The history of the value that is involved.
    pub origin: Option<Origin>,
}

#[cold]
pub fn undefined_behaviour(message: impl Into<String>) -> Box<Stop> {
    Box::new(Stop::Undefined(Fault { message: message.into(), notes: Vec::new(), origin: None }))
}

/// `subject` must be defined, and is not.
#[cold]
pub fn undefined_use(subject: impl std::fmt::Display, origin: Origin) -> Box<Stop> {
    let state = if origin.is_poison() { "poison" } else { "uninitialised" };
    Box::new(Stop::Undefined(Fault {
        message: format!("{subject} is {state}"),
        notes: Vec::new(),
        origin: Some(origin),
    }))
}

#[cold]
pub fn unsupported(what: impl std::fmt::Display) -> Box<Stop> {
    Box::new(Stop::Unsupported(format!("the interpreter does not support {what}")))
}

#[cold]
pub fn abort(reason: impl Into<String>) -> Box<Stop> {
    const SIGABRT: u8 = 6;
    Box::new(Stop::Signal { number: SIGABRT, reason: reason.into() })
}

/// The lowest word of a value that must be wholly defined.
#[inline]
pub fn defined(words: &[Word], subject: &str) -> Result<Word> {
    match origin_of(words) {
        Some(origin) => Err(undefined_use(subject, origin)),
        None => Ok(words.first().copied().unwrap_or_default()),
    }
}

impl From<Error> for Box<Stop> {
    fn from(error: Error) -> Self {
        Box::new(Stop::Unsupported(error.message().to_owned()))
    }
}

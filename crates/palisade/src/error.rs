//! The library's error: what kind of failure, in which file and where, and why.

use std::fmt;

use crate::Location;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. It displays as `FILE:LINE:COLUMN: MESSAGE`, with as much of the place as is known.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    file: Option<String>,
    offset: Option<usize>,
    location: Option<Location>,
    dump: String,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input breaks a rule of the language.
    Invalid,
    /// The input may be valid, but it needs something that Palisade lacks, or is past a stated limit.
    Unsupported,
    /// The caller asked for something that makes no sense, such as a pass that does not exist.
    Usage,
    /// A file could not be read or written.
    Io,
}

impl Error {
    /// An error that has no place.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            file: None,
            offset: None,
            location: None,
            dump: String::new(),
        }))
    }

    /// Names the file that the error is about.
    #[must_use]
    pub fn in_file(mut self, file: impl Into<String>) -> Self {
        self.0.file = Some(file.into());
        self
    }

    pub(crate) fn at(mut self, offset: Option<usize>, location: Option<Location>) -> Self {
        (self.0.offset, self.0.location) = (offset, location);
        self
    }

    pub(crate) fn with_dump(mut self, dump: String) -> Self {
        self.0.dump = dump;
        self
    }

    pub(crate) fn from_stage(error: &palisade_ir::Error) -> Self {
        let kind = match error.kind() {
            palisade_ir::ErrorKind::Invalid => ErrorKind::Invalid,
            palisade_ir::ErrorKind::Unsupported => ErrorKind::Unsupported,
        };
        Self::new(kind, error.message())
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name of the [`Source`](crate::Source) or other file.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The place in bytes from the start of the file, in text and bitcode alike.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The place in a text file.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// What [`Compiler::print_after`](crate::Compiler::print_after) gave for the failed function, up to the failure.
    pub fn dump(&self) -> &str {
        &self.0.dump
    }

    /// `FILE:LINE:COLUMN` for text, `FILE: byte OFFSET` for bitcode, or just `FILE`.
    pub fn place(&self) -> Option<String> {
        let file = self.file()?;
        Some(match (self.location(), self.offset()) {
            (Some(location), _) => format!("{file}:{}:{}", location.line, location.column),
            (None, Some(offset)) => format!("{file}: byte {offset}"),
            (None, None) => file.to_owned(),
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place() {
            Some(place) => write!(f, "{place}: {}", self.message()),
            None => f.write_str(self.message()),
        }
    }
}

impl std::error::Error for Error {}

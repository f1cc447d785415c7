//! The error that every stage returns. Only the command line prints it.

use std::fmt;

/// Where something stands in the input: a byte offset, in text and in bitcode alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(u32);

impl Place {
    /// The place of what was built in memory.
    pub const NOWHERE: Self = Self(u32::MAX);
    /// The longest input whose every byte has a place.
    pub const INPUT_LIMIT_BYTES: usize = u32::MAX as usize - 1;

    #[inline]
    pub fn at(offset: usize) -> Self {
        u32::try_from(offset).map_or(Self::NOWHERE, Self)
    }

    /// The same place once `bytes` of other input stand before it.
    #[inline]
    #[must_use]
    pub fn shifted(self, bytes: usize) -> Self {
        self.offset().map_or(self, |offset| Self::at(offset + bytes))
    }

    pub fn offset(self) -> Option<usize> {
        (self != Self::NOWHERE).then_some(self.0 as usize)
    }
}

impl Default for Place {
    fn default() -> Self {
        Self::NOWHERE
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input breaks a rule of the language.
    Invalid,
    /// The input may be valid, but it uses a construct that Palisade lacks, or is past a stated limit.
    Unsupported,
}

/// Boxed, so that a `Result` costs one word on the readers' hot paths.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Place,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind: ErrorKind::Invalid, message: message.into(), place: Place::NOWHERE }))
    }

    /// `message` is a whole sentence that names the construct or the limit.
    #[cold]
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind: ErrorKind::Unsupported, message: message.into(), place: Place::NOWHERE }))
    }

    /// Gives the error a place, unless it has one: the innermost caller knows best.
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        if self.0.place == Place::NOWHERE {
            self.0.place = place;
        }
        self
    }

    /// Moves the error's place as [`Place::shifted`] does.
    #[must_use]
    pub fn shifted(mut self, bytes: usize) -> Self {
        self.0.place = self.0.place.shifted(bytes);
        self
    }

    /// Puts `context: ` before the message.
    #[must_use]
    pub fn within(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn place(&self) -> Place {
        self.0.place
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

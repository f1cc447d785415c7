//! Why loading a module, or a call into it, failed.

use std::{fmt, io};

use palisade_validate::{Rejection, image};

use crate::Frame;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. It displays as one line; `{:#}` adds the guest's backtrace.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    rejection: Option<Rejection>,
    backtrace: Vec<Frame>,
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file is no module, or its code breaks a rule.
    Invalid,
    /// The module is for another processor, or of another version.
    Unsupported,
    /// The host asked for something that makes no sense, such as an export that does not exist.
    Usage,
    /// The operating system refused something.
    Io,
    /// The guest made a bad access, ran a trap, or aborted.
    Fault,
    /// The guest ran past its time limit.
    TimeLimit,
    /// The guest called `exit` with this status.
    Exit(i32),
    /// A callback failed, with [`Error::host`].
    Host,
    /// A pointer does not lead to enough guest memory of the right kind.
    BadPointer,
    /// The guest has no room left.
    OutOfMemory,
    /// An earlier call was cut short, and the instance has not been reset.
    Stopped,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), rejection: None, backtrace: Vec::new(), source: None }))
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn stopped() -> Self {
        Self::new(ErrorKind::Stopped, "the instance has stopped, and must be reset")
    }

    pub(crate) fn io(action: &str, error: impl Into<io::Error>) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {action}: {}", error.into()))
    }

    /// For a callback to stop the guest with. The cause is the error's [`source`](std::error::Error::source).
    pub fn host(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        let mut error = Self::new(ErrorKind::Host, "a callback failed");
        error.0.source = Some(cause.into());
        error
    }

    /// An error from a nested call keeps its own backtrace.
    pub(crate) fn with_backtrace(mut self, backtrace: impl FnOnce() -> Vec<Frame>) -> Self {
        if self.0.backtrace.is_empty() {
            self.0.backtrace = backtrace();
        }
        self
    }

    /// What kind of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The instruction that the validator refused, if that is the cause.
    pub fn rejection(&self) -> Option<&Rejection> {
        self.0.rejection.as_ref()
    }

    /// Where the guest was stopped, innermost first. The guest can forge it.
    pub fn backtrace(&self) -> &[Frame] {
        &self.0.backtrace
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        if f.alternate() {
            self.0.source.iter().try_for_each(|source| write!(f, ": {source}"))?;
            self.0.backtrace.iter().enumerate().try_for_each(|(depth, frame)| write!(f, "\n  {depth:>2}: {frame}"))?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        let mut error = Self::new(ErrorKind::Invalid, rejection.to_string());
        error.0.rejection = Some(rejection);
        error
    }
}

pub fn from_image(error: image::Error) -> Error {
    match error {
        image::Error::Malformed(message) => Error::new(ErrorKind::Invalid, message),
        image::Error::Rejected(rejection) => rejection.into(),
        image::Error::Version(version) => Error::new(
            ErrorKind::Unsupported,
            format!("the module has version {version}, and only version {} is supported", image::VERSION),
        ),
    }
}

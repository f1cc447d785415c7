//! Why a driver gave up.

use std::fmt;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Error {
    /// A wrong call, a missing program, or a file that cannot be read or written.
    Usage(String),
    /// A whole sentence that names what Palisade lacks.
    Unsupported(String),
    /// Whatever the [`Host`](crate::Host) returned.
    Host(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// For `map_err`: "cannot VERB PATH: CAUSE".
    pub fn cannot<Cause: fmt::Display>(verb: &str, path: impl AsRef<Path>) -> impl FnOnce(Cause) -> Self {
        move |cause| Self::Usage(format!("cannot {verb} {}: {cause}", path.as_ref().display()))
    }
}

impl From<palisade_ir::Error> for Error {
    fn from(error: palisade_ir::Error) -> Self {
        Self::Unsupported(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) | Self::Unsupported(message) => f.write_str(message),
            Self::Host(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

//! The options of control-flow integrity.

use std::path::PathBuf;

use crate::cfi::Cfi;
use crate::{Result, Source};

#[derive(clap::Args)]
pub struct Checks {
    /// Check virtual and indirect calls; a violation aborts the program
    #[arg(long, value_name = "MODE", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    cfi: Option<Vec<Mode>>,
    /// Leave unchecked the functions, files and types that this file lists
    #[arg(long, value_name = "FILE", requires = "cfi")]
    pub cfi_ignore: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Mode {
    /// Print each violating site once, and go on
    Report,
    /// Refuse targets that were built without checks
    Strict,
}

impl Checks {
    pub fn are_on(&self) -> bool {
        self.cfi.is_some()
    }

    pub fn options(&self) -> Result<Option<Cfi>> {
        let Some(modes) = &self.cfi else { return Ok(None) };
        let cfi = Cfi::new().report(modes.contains(&Mode::Report)).strict(modes.contains(&Mode::Strict));
        self.cfi_ignore.iter().try_fold(cfi, |cfi, path| cfi.ignore(&Source::open(path)?)).map(Some)
    }
}

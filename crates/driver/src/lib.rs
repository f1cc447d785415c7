//! Runs clang, cargo, rustc and the linker so that they leave all code generation to Palisade. Internal to Palisade:
//! use the `palisade` crate.
//!
//! This crate knows other programs' command lines, and nothing of how code is generated: that, and all printing, is
//! up to the [`Host`]. A call that runs a program returns its exit status, and the program has explained any failure.

pub mod archive;
mod assembly;
pub mod bisect;
pub mod cargo;
pub mod cc;
mod error;
mod interrupt;
mod link;
pub mod process;
pub mod words;

use std::path::Path;

pub use error::{Error, Result};

/// What every object says in its `.comment` section.
const PRODUCER: &str = concat!("palisade ", env!("CARGO_PKG_VERSION"));

/// The code generator and the user's terminal.
pub trait Host {
    /// Makes an ELF object of each module.
    fn compile(&self, modules: Vec<Bitcode>, sections: Sections) -> Result<Vec<Vec<u8>>>;

    /// Writes a file whole or not at all. `-` is standard output.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()>;

    /// Shows text on standard error.
    fn report(&self, text: &str);
}

pub struct Bitcode {
    /// What messages call the module.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// What gets a section of its own, so that the linker can drop it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sections {
    pub per_function: bool,
    pub per_variable: bool,
}

impl Sections {
    pub const PER_SYMBOL: Self = Self { per_function: true, per_variable: true };
}

fn compile_one(host: &dyn Host, module: Bitcode, sections: Sections) -> Result<Vec<u8>> {
    Ok(host.compile(vec![module], sections)?.pop().expect("an object for each module"))
}

//! Builds the C and C++ library of sandboxed programs, and links programs with it. Internal to Palisade: use the
//! `palisade` crate.
//!
//! The library is musl, libc++, libc++abi and libunwind (`source`), with our own files in place of all that touches
//! the machine (`port`). Clang turns it into bitcode (`recipe`, `front_end`), and the [`Backend`] turns that into
//! objects (`library`). Each stage has its own entries in the `cache`, so a new Palisade repeats only the last.

mod cache;
pub mod cc;
pub mod check;
mod filler;
mod front_end;
mod imports;
mod library;
mod port;
mod recipe;
mod source;
mod sysroot;
mod target;

use std::path::Path;

use palisade_driver::{Bitcode, Result};

/// The code generator and the validator.
pub trait Backend {
    /// All that decides its output, besides the running program.
    fn options(&self) -> String;

    /// Makes a sandboxed object of each module, with a section for each symbol.
    fn compile(&self, modules: Vec<Bitcode>) -> Result<Vec<Vec<u8>>>;

    /// Fails unless the runtime would accept this module, which is meant for the file `name`.
    fn validate(&self, module: &[u8], name: &Path) -> Result<()>;

    /// Writes a whole file, or leaves it as it was.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()>;
}

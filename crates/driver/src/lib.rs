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
pub mod interrupt;
pub mod link;
pub mod process;
pub mod progress;
pub mod words;

use std::path::{Path, PathBuf};

pub use error::{Error, Result};

/// What every object says in its `.comment` section.
const PRODUCER: &str = concat!("palisade ", env!("CARGO_PKG_VERSION"));

/// The code generator and the user's terminal.
pub trait Host {
    /// Makes an ELF object of each module.
    fn compile(&self, modules: Vec<Bitcode>, sections: Sections) -> Result<Vec<Vec<u8>>>;

    /// The same for modules that no front end of this driver has made. One that lacks type tests gets no checks.
    fn compile_found(&self, modules: Vec<Bitcode>, sections: Sections) -> Result<Vec<Vec<u8>>> {
        self.compile(modules, sections)
    }

    fn protections(&self) -> Protections {
        Protections::default()
    }

    /// Writes a file whole or not at all. `-` is standard output.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()>;

    /// Shows text on standard error.
    fn report(&self, text: &str);
}

/// What the code generator's options need of front ends and of the linker.
#[derive(Default)]
pub struct Protections {
    /// Front ends must write a type test before each indirect call, but for those that the lists name.
    pub checks_calls: bool,
    pub ignore_lists: Vec<PathBuf>,
    /// Lazy binding would save the registers of a function's first call on the stack, and leave them there.
    pub binds_at_start: bool,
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

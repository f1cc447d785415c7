//! Machine passes: code of your own that sees each function after registers are assigned and the frame is laid out.
//!
//! ```
//! use palisade::machine::{Function, Pass};
//! use palisade::{Compiler, Module, Result, Source};
//!
//! struct TrapFirst;
//!
//! impl Pass for TrapFirst {
//!     fn name(&self) -> &'static str {
//!         "trap-first"
//!     }
//!
//!     fn run(&self, function: &mut Function) -> Result<bool> {
//!         function.at_entry().trap()?;
//!         Ok(true)
//!     }
//! }
//!
//! let mut module = Module::read(&Source::new("f.ll", "define void @f() {\n  ret void\n}\n"))?;
//! let compiler = Compiler::new().target("x86_64-linux-gnu").add_pass(TrapFirst);
//! assert!(compiler.compile(&mut module)?.listing()?.contains("ud2"));
//! # Ok::<(), palisade::Error>(())
//! ```

mod cursor;
mod function;

use palisade_codegen::edit::Machine;
use palisade_codegen::{AddedPass, Position, Subject};

pub use self::cursor::{Argument, Cursor};
pub use self::function::{Area, AreaKind, Block, Function, Instruction, InstructionKind, Register};
use crate::{Architecture, ErrorKind, Result};

/// A machine pass. Functions are compiled in parallel, so it is shared between threads.
pub trait Pass: Send + Sync + 'static {
    /// What `--print-after`, `--time-passes` and the other options call it.
    fn name(&self) -> &'static str;

    /// A few words for `palisade passes`.
    fn summary(&self) -> &'static str {
        ""
    }

    /// Where it goes. By default that is after every pass that moves or changes code.
    fn stage(&self) -> Stage {
        Stage::After("peephole")
    }

    /// If not, a compilation for that architecture is refused.
    fn supports(&self, architecture: Architecture) -> bool {
        _ = architecture;
        true
    }

    /// Whether it waits to be named by `--machine-pass` or [`Compiler::machine_passes`](crate::Compiler::machine_passes).
    fn is_on_request(&self) -> bool {
        false
    }

    /// Returns whether it changed the function. An error stops the compilation.
    fn run(&self, function: &mut Function) -> Result<bool>;
}

/// A place in the pipeline, next to a built-in pass or one that was added earlier. It must be after `frame` and
/// before `sandbox`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// It follows the pass of this name.
    After(&'static str),
    /// It precedes the pass of this name.
    Before(&'static str),
}

/// A line of [`Compiler::passes`](crate::Compiler::passes).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassInfo {
    /// Its name in options.
    pub name: &'static str,
    /// What it does.
    pub summary: &'static str,
    /// It can be left out.
    pub is_optional: bool,
    /// It runs only if it is named.
    pub is_on_request: bool,
}

/// A pass as the back end knows it.
pub(crate) struct Adapter {
    pub pass: std::sync::Arc<dyn Pass>,
    pub architecture: Architecture,
}

impl AddedPass for Adapter {
    fn name(&self) -> &'static str {
        self.pass.name()
    }

    fn summary(&self) -> &'static str {
        self.pass.summary()
    }

    fn position(&self) -> Position {
        match self.pass.stage() {
            Stage::After(other) => Position::After(other),
            Stage::Before(other) => Position::Before(other),
        }
    }

    fn is_on_request(&self) -> bool {
        self.pass.is_on_request()
    }

    fn run(&self, subject: Subject<'_>, machine: &mut dyn Machine) -> palisade_ir::Result<bool> {
        if !self.pass.supports(self.architecture) {
            return Err(palisade_ir::Error::unsupported(format!("{} is not supported", self.architecture)));
        }
        self.pass.run(&mut Function::new(subject, machine, self.architecture)).map_err(|error| match error.kind() {
            ErrorKind::Unsupported => palisade_ir::Error::unsupported(error.message()),
            _ => palisade_ir::Error::invalid(error.message()),
        })
    }
}

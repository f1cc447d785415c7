//! A compiler for LLVM IR that needs no LLVM. Every command of the `palisade` program is a few calls to this library.
//!
//! ```
//! use palisade::{Module, Source};
//!
//! let source = Source::new("answer.ll", "define i32 @answer() {\n  ret i64 42\n}\n");
//! let error = Module::read(&source).and_then(|module| module.verify()).unwrap_err();
//! assert_eq!(error.kind(), palisade::ErrorKind::Invalid);
//! assert_eq!(error.location().map(|location| location.line), Some(2));
//! ```
//!
//! Work on functions is spread over the current [rayon] thread pool, and no result depends on its size. IR that nests
//! as deeply as the readers allow needs [`STACK_BYTES`] of stack on each thread.

#![warn(missing_docs)]

// The derive macros name the crate as its users do.
extern crate self as palisade;

pub mod audit;
pub mod cfi;
pub mod cli;
mod compile;
mod error;
pub mod ext;
mod functions;
pub mod interpret;
pub mod ir;
pub mod jit;
mod link;
pub mod machine;
mod module;
pub mod poison;
mod program;
pub mod refine;
pub mod sandbox;
mod source;
mod target;

pub use compile::{ClearStack, Compiled, Compiler};
pub use error::{Error, ErrorKind, Result};
pub use functions::current_function;
pub use link::Linked;
pub use module::Module;
pub use palisade_runtime::{exit_at_once, limit_memory, restore_default_signals};
pub use program::Program;
pub use source::{Location, Source};
pub use target::Architecture;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

/// A size of stack that is enough for any input.
pub const STACK_BYTES: usize = 8 << 20;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/machine-passes.md")]
struct MachinePassManual;

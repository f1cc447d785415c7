//! What LLVM's operations mean on values, under both models of poison. Internal to Palisade: use the `palisade` crate.
//!
//! Each meaning is written once, over the trait [`Bits`]. With [`Word`] or [`Wide`] it computes, for the interpreter
//! and the constant folder. With the refinement checker's terms it builds a formula.
//!
//! [`Meaning::of`] finds the [`Operation`] behind an instruction, which can then be asked at three levels:
//!
//! | call | operands |
//! | --- | --- |
//! | [`Operation::on_defined`] | Plain bits. The models agree here. |
//! | [`Operation::apply`] | [`Lane`]s, which may be poison. |
//! | [`Operation::track`] | [`Tracked`] lanes, which may also have undef bits. |
//!
//! Memory, control flow and the provenance of pointers are left to the callers.

mod bits;
mod bitwise;
pub mod catalogue;
mod completion;
mod decode;
mod float;
mod format;
mod ieee;
mod integer;
mod lane;
mod operation;
mod promise;
pub mod vector;
mod wide;
mod word;
pub mod x86;

pub use bits::{Bits, Library, Primitive, Rounding};
pub use decode::Meaning;
pub use float::{FloatOp, NanRule};
pub use format::{Format, class};
pub use integer::IntegerOp;
pub use lane::{Lane, Model, Tracked};
pub use operation::{Kind, Operation, Outcome, Plain};
pub use promise::{Promises, flushes_subnormals};
pub use wide::{Wide, WideArena};
pub use word::Word;

//! Proves that one function may replace another. Internal to Palisade: use the `palisade` crate.
//!
//! `run` executes each function on symbols, with the meanings of `palisade-semantics` and the history in `memory`.
//! `compare` lists how the two behaviours could differ, `check` turns that into questions, `logic` answers them with
//! an SMT solver, and `report` words a counterexample.

#![expect(clippy::mutable_key_type, reason = "a term hashes as its index, which never changes")]

mod check;
mod compare;
mod describe;
mod function;
mod logic;
mod memory;
mod opaque;
mod report;
mod run;
mod value;
mod world;

pub use check::{Options, Verdict, check};
pub use function::Function;
pub use logic::Solver;
pub use report::{Counterexample, Replay, Run};

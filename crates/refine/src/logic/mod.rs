//! Formulas over bit-vectors, and the search for values that satisfy them. Nothing here knows of IR.

mod domain;
mod guess;
mod rewrite;
mod search;
mod simplify;
mod smt;
mod solver;
mod term;
#[cfg(test)]
mod tests;

pub use rewrite::{Assignment, Substitution};
pub use search::{Example, Question, Search};
pub use solver::{Solver, Stop};
pub use term::{Choice, Op, Side, Term, Terms, Traits};

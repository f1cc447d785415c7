//! The part of code generation that all targets share. Internal to Palisade: use the `palisade` crate.
//!
//! A function goes from LLVM IR to [`lir`], to [`mir`], to a [`fragment`]. `passes.rs` lists the passes on the way.

pub mod assembly;
mod clear;
pub mod edit;
mod flow;
pub mod fragment;
pub mod frame;
pub mod isa;
pub mod lir;
mod lower;
pub mod mir;
mod opt;
mod passes;
mod pipeline;
mod place;
pub mod record;
mod reg;
mod regalloc;
pub mod select;
mod tails;
mod target;
mod thread;
pub mod variables;

pub use clear::Clearing;
pub use isa::Isa;
pub use lower::PAGE_BYTES;
pub use passes::{AddedPass, PassEntry, Position, Presence, Subject, list_passes};
pub use pipeline::{Backend, Options, Pipeline, Worker, current_pass};
pub use reg::{Reg, RegClass, RegSet};
pub use regalloc::check::run as check_allocation;
pub use target::{Kind, Target};

/// The number that up to 16 bytes spell, lowest first.
pub fn little_endian(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u128::from(byte))
}

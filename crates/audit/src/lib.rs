//! Finds the protections in machine code. Internal to Palisade: use the `palisade` crate.
//!
//! An [`Image`] is a file as it would be in memory, cut into functions. Each protection has an analysis of one function,
//! in a module of its own, and a field in [`Findings`].

mod arm;
pub mod calls;
pub mod frames;
mod image;
mod step;
mod x86;

use palisade_ir::Result;
use rayon::prelude::*;

pub use image::{Function, Image, Machine};

pub struct Findings {
    pub function: Function,
    pub calls: Vec<calls::IndirectCall>,
    pub clearing: frames::Clearing,
}

/// For each function of an ELF object, program or shared library, in the order of their addresses.
pub fn audit(file: &[u8]) -> Result<Vec<Findings>> {
    let image = Image::load(file)?;
    let calls = calls::Analysis::new(&image);
    let examine = |(function, clearing): (&Function, _)| Findings {
        function: function.clone(),
        calls: calls.run(function),
        clearing,
    };
    Ok(image.functions.par_iter().zip(frames::run(&image)).map(examine).collect())
}

//! `palisade passes`, and the machine passes that a program has added to the command line.

use std::sync::{Arc, OnceLock};

use super::streams;
use crate::machine::Pass;
use crate::{Compiler, Result};

pub static ADDED: OnceLock<Vec<Arc<dyn Pass>>> = OnceLock::new();

/// List the passes of the code generator, in order
#[derive(clap::Args)]
#[command(after_help = "Example:\n  palisade passes | grep optional")]
pub struct Arguments {}

/// One that has the added passes.
pub fn new_compiler() -> Compiler {
    ADDED.get().into_iter().flatten().cloned().fold(Compiler::new(), Compiler::add_shared_pass)
}

pub fn run(_: &Arguments) -> Result<()> {
    let passes = new_compiler().passes()?;
    let width = passes.iter().map(|pass| pass.name.chars().count()).max().unwrap_or(0);
    let lines = passes.iter().map(|pass| {
        let presence = if pass.is_on_request {
            "on request"
        } else if pass.is_optional {
            "optional"
        } else {
            "always"
        };
        format!("{:width$}  {presence:10}  {}", pass.name, pass.summary).trim_end().to_owned() + "\n"
    });
    streams::print(&String::from_iter(lines))
}

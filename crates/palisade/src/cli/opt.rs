//! `palisade opt`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use crate::Result;

use super::schemas::Schemas;
use super::streams;
use super::threads::Threads;

/// Read IR, verify it, run passes, and write it as text or bitcode
#[derive(clap::Args)]
#[command(after_help = "Example:\n  palisade opt program.bc -o program.ll")]
pub struct Arguments {
    /// A module, as text or bitcode
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where to write; bitcode if the name ends in .bc, else text
    #[arg(short, long, value_name = "OUT", default_value = streams::STANDARD_STREAM)]
    output: PathBuf,
    #[command(flatten)]
    threads: Threads,
    /// Run these IR passes in order: lower-ext, raise-ext, expand-ext
    #[arg(short, long, value_name = "PASS", value_delimiter = ',')]
    passes: Vec<String>,
    #[command(flatten)]
    schemas: Schemas,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let sources = [streams::read(&arguments.input)?];
    let wants_bitcode = arguments.output.extension().is_some_and(|extension| extension == "bc");
    let bytes = arguments.threads.run(&sources, || {
        // The process is about to end, which frees the module much faster.
        let mut module = ManuallyDrop::new(arguments.schemas.context()?.read(&sources[0])?);
        arguments.passes.iter().filter(|pass| !pass.is_empty()).try_for_each(|pass| module.run_pass(pass))?;
        if wants_bitcode { module.to_bitcode() } else { module.to_text() }
    })?;
    streams::write(&arguments.output, &bytes)
}

//! `palisade opt`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use palisade::{Error, ErrorKind, Module, Result};

use crate::streams;
use crate::threads::Threads;

/// Read IR, verify it, and write it as text or bitcode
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
    #[arg(short, long, value_delimiter = ',', hide = true)]
    passes: Vec<String>,
    #[arg(long, hide = true)]
    schema: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    crate::refuse_options(&[("--schema", !arguments.schema.is_empty())])?;
    if let Some(pass) = arguments.passes.iter().find(|pass| !pass.is_empty()) {
        return Err(Error::new(ErrorKind::Usage, format!("there is no IR pass named `{pass}`")));
    }
    let sources = [streams::read(&arguments.input)?];
    let wants_bitcode = arguments.output.extension().is_some_and(|extension| extension == "bc");
    let bytes = arguments.threads.run(&sources, || {
        // The process is about to end, which frees the module much faster.
        let module = ManuallyDrop::new(Module::read(&sources[0])?);
        if wants_bitcode { module.to_bitcode() } else { module.to_text() }
    })?;
    streams::write(&arguments.output, &bytes)
}

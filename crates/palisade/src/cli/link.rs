//! `palisade link`, and the linking of several inputs for other commands.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use crate::ext::Context;
use crate::{Module, Result, Source};
use rayon::prelude::*;

use super::schemas::Schemas;
use super::threads::Threads;
use super::{report, streams};

/// Join modules into one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  palisade link main.ll library.bc -o program.bc")]
pub struct Arguments {
    /// Modules, as text or bitcode
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// Where to write; bitcode if the name ends in .bc, else text
    #[arg(short, long, value_name = "OUT", default_value = streams::STANDARD_STREAM)]
    output: PathBuf,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    schemas: Schemas,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let sources = arguments.inputs.iter().map(|path| streams::read(path)).collect::<Result<Vec<_>>>()?;
    let wants_bitcode = arguments.output.extension().is_some_and(|extension| extension == "bc");
    let bytes = arguments.threads.run(&sources, || {
        // The process is about to end, which frees the module much faster.
        let module = ManuallyDrop::new(read_as_one(&arguments.schemas.context()?, &sources)?);
        if wants_bitcode { module.to_bitcode() } else { module.to_text() }
    })?;
    streams::write(&arguments.output, &bytes)
}

/// Reads the sources, links them if there are several, and prints the linker's warnings.
pub fn read_as_one(context: &Context, sources: &[Source]) -> Result<Module> {
    if let [only] = sources {
        return context.read(only);
    }
    let modules: Vec<_> = sources.par_iter().map(|source| context.read(source)).collect();
    let linked = Module::link(&modules.into_iter().collect::<Result<Vec<_>>>()?)?;
    linked.warnings.iter().for_each(report::warning);
    Ok(linked.module)
}

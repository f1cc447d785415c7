//! `palisade opt`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use crate::cfi::Packing;
use crate::{Module, Result};

use super::schemas::Schemas;
use super::streams;
use super::threads::Threads;

/// Read IR, verify it, run passes, and write it as text or bitcode
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  palisade opt program.bc -o program.ll\n  palisade opt -p default program.ll -o optimised.bc"
)]
pub struct Arguments {
    /// A module, as text or bitcode
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where to write; bitcode if the name ends in .bc, else text
    #[arg(short, long, value_name = "OUT", default_value = streams::STANDARD_STREAM)]
    output: PathBuf,
    #[command(flatten)]
    threads: Threads,
    #[arg(short, long, value_name = "PASS", value_delimiter = ',', help = passes_help())]
    passes: Vec<String>,
    /// Make lower-bitsets print the layout and the bits on standard error
    #[arg(long)]
    print_bitsets: bool,
    /// Make lower-bitsets leave no padding between members
    #[arg(long)]
    tight_bitsets: bool,
    #[command(flatten)]
    schemas: Schemas,
}

fn passes_help() -> String {
    format!("Run these IR passes in order: {}", Module::pass_names().collect::<Vec<_>>().join(", "))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let sources = [streams::read(&arguments.input)?];
    let wants_bitcode = arguments.output.extension().is_some_and(|extension| extension == "bc");
    let bytes = arguments.threads.run(&sources, || {
        // The process is about to end, which frees the module much faster.
        let mut module = ManuallyDrop::new(arguments.schemas.context()?.read(&sources[0])?);
        arguments
            .passes
            .iter()
            .filter(|pass| !pass.is_empty())
            .try_for_each(|pass| run_pass(arguments, &mut module, pass))?;
        if wants_bitcode { module.to_bitcode() } else { module.to_text() }
    })?;
    streams::write(&arguments.output, &bytes)
}

fn run_pass(arguments: &Arguments, module: &mut Module, name: &str) -> Result<()> {
    if name != "lower-bitsets" {
        return module.run_pass(name);
    }
    let layout = module.lower_bitsets(if arguments.tight_bitsets { Packing::Tight } else { Packing::Padded })?;
    if arguments.print_bitsets {
        super::report::print(&layout.to_string());
    }
    Ok(())
}

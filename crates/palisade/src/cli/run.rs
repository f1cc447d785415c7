//! `palisade run`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use std::{process, thread};

use crate::{Error, ErrorKind, Program, Result};

use super::codegen::{Codegen, Product};
use super::{report, streams};

const OUT_OF_TIME: i32 = 124;
const NOT_STARTED: u8 = 125;

const AFTER_HELP: &str = "\
The exit status is the program's own, or 124 for the time limit, or 125 if it could not be started.

Example:
  palisade run --time-limit 10 program.ll first second";

/// Compile IR and run it, with no linker
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, override_usage = "palisade run [OPTIONS] <FILE> [ARG]...")]
pub struct Arguments {
    /// A module that defines `main`; all that follows it belongs to the program
    #[arg(required = true, trailing_var_arg = true, value_name = "FILE")]
    command_line: Vec<OsString>,
    /// Look for undefined symbols in this shared library too
    #[arg(long, value_name = "LIBRARY")]
    load: Vec<PathBuf>,
    /// Stop the program after this much real time
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// Make the program's allocations fail past this much memory
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<u64>,
    #[command(flatten)]
    codegen: Codegen,
    #[arg(long, hide = true)]
    lazy: bool,
    #[arg(long, hide = true)]
    stats: bool,
    #[arg(long, hide = true)]
    dir: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    match start(arguments) {
        // This runs the program's exit handlers and flushes its streams.
        Ok(status) => process::exit(status),
        Err(error) if error.kind() == ErrorKind::Usage => Err(error),
        Err(error) => {
            report::error(&error);
            Ok(NOT_STARTED)
        }
    }
}

#[expect(unsafe_code, reason = "enters compiled code")]
fn start(arguments: &Arguments) -> Result<i32> {
    let Arguments { lazy, stats, dir, .. } = arguments;
    super::refuse_options(&[("--lazy", *lazy), ("--stats", *stats), ("--dir", !dir.is_empty())])?;
    let compiler = arguments.codegen.compiler()?.in_process(true);
    let sources = [streams::read(arguments.command_line[0].as_ref())?];
    let object = arguments.codegen.build(compiler, &sources, Product::Obj)?;

    let cannot_limit = |error| Error::new(ErrorKind::Io, format!("cannot set the limit: {error}"));
    if let Some(limit) = arguments.time_limit {
        thread::Builder::new().spawn(move || stop_after(limit)).map_err(cannot_limit)?;
    }
    if let Some(mebibytes) = arguments.memory_limit {
        crate::limit_memory(mebibytes.saturating_mul(1 << 20)).map_err(cannot_limit)?;
    }
    // SAFETY: the user asked for these libraries and this program to run, and the process has no other work left.
    unsafe {
        let program = Program::load(&object, &arguments.load).map_err(|error| error.in_file(sources[0].name()))?;
        crate::restore_default_signals();
        program.run(&arguments.command_line)
    }
}

fn stop_after(limit: Duration) {
    thread::sleep(limit);
    report::print(&format!("palisade: the program was stopped at its time limit of {} s\n", limit.as_secs_f64()));
    crate::exit_at_once(OUT_OF_TIME);
}

fn parse_seconds(text: &str) -> Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

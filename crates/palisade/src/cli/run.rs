//! `palisade run`.

pub(super) mod emulator;
mod in_process;
mod sandboxed;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use std::{process, thread};

use crate::jit::{Lazy, Statistics};
use crate::sandbox::Target;
use crate::{Error, ErrorKind, Module, Result, Source};

use super::codegen::Codegen;
use super::{report, streams};

pub(super) const OUT_OF_TIME: i32 = 124;
pub(super) const NOT_STARTED: u8 = 125;
const FAULTED: i32 = 126;

const ELF_MAGIC: &[u8] = b"\x7fELF";

const AFTER_HELP: &str = "\
The exit status is the program's own, or 124 for the time limit, 125 if it could not be started or a
function could not be compiled, or 126 for a fault in the sandbox.

Examples:
  palisade run --time-limit 10 program.ll first second
  palisade run --lazy --stats --sandbox program.bc
  palisade cc --sandbox -O2 count.c -o count && palisade run --dir data count data/words.txt";

/// Compile IR and run it, or validate a sandbox module and run it
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, override_usage = "palisade run [OPTIONS] <FILE> [ARG]...")]
pub struct Arguments {
    /// IR that defines `main`, or a sandbox module; all that follows it belongs to the program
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
    /// Let a sandboxed program use the files under this folder
    #[arg(long, value_name = "PATH")]
    dir: Vec<PathBuf>,
    /// Give a sandboxed program this variable; it has no others
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_variable)]
    env: Vec<(String, String)>,
    /// Compile each function at its first call
    #[arg(long, conflicts_with = "time_passes")]
    lazy: bool,
    /// Say at the end how many functions were compiled
    #[arg(long, requires = "lazy")]
    stats: bool,
    #[command(flatten)]
    codegen: Codegen,
}

impl Arguments {
    fn memory_limit_bytes(&self) -> Option<u64> {
        self.memory_limit.map(|mebibytes| mebibytes.saturating_mul(1 << 20))
    }

    /// Also gives what `inspect` finds in the module.
    fn prepare_lazily<T: Send>(&self, source: &Source, inspect: fn(&Module) -> T) -> Result<(Lazy, T)> {
        let compiler = self.codegen.compiler()?;
        self.codegen.threads.run(std::slice::from_ref(source), || {
            let module = self.codegen.schemas.context()?.read(source)?;
            let finding = inspect(&module);
            Ok((Lazy::new(compiler, module)?, finding))
        })
    }

    /// Hands over to the ARM build, with the module that the IR was linked into. It returns only an error.
    fn emulate(&self, module: Option<&[u8]>) -> Error {
        if self.command_line[0] == streams::STANDARD_STREAM {
            return super::unsupported("running ARM code from standard input");
        }
        emulator::become_arm_palisade(module)
    }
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

fn start(arguments: &Arguments) -> Result<i32> {
    let source = streams::read(arguments.command_line[0].as_ref())?;
    let is_module = source.bytes().starts_with(ELF_MAGIC);
    if (is_module || arguments.codegen.sandbox) && !arguments.load.is_empty() {
        return Err(Error::new(ErrorKind::Usage, "a sandboxed program cannot --load a library"));
    }
    match is_module {
        true => sandboxed::run_module(arguments, &source),
        false if arguments.codegen.sandbox => sandboxed::run_ir(arguments, &source),
        false => in_process::run(arguments, source),
    }
}

fn is_for_emulator(elf_file: &[u8]) -> bool {
    Target::of_file(elf_file) == Some(Target::Armv7) && Target::HOST != Some(Target::Armv7)
}

fn report_progress(dump: &str, statistics: Option<Statistics>) {
    report::print(dump);
    if let Some(Statistics { compiled, functions }) = statistics {
        report::print(&format!("palisade: compiled {compiled} of {functions} functions\n"));
    }
}

pub(super) fn stop_after(limit: Duration) {
    thread::sleep(limit);
    report::print(&format!("palisade: the program was stopped at its time limit of {} s\n", limit.as_secs_f64()));
    crate::exit_at_once(OUT_OF_TIME);
}

pub(super) fn parse_seconds(text: &str) -> Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn parse_variable(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("it has no `=`")
}

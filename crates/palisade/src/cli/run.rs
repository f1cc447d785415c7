//! `palisade run`.

mod emulator;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use std::{process, thread};

use crate::sandbox::{self, Instance, Target};
use crate::{Error, ErrorKind, Program, Result, Source};

use super::codegen::{Codegen, Product};
use super::{report, streams};

pub(super) const OUT_OF_TIME: i32 = 124;
pub(super) const NOT_STARTED: u8 = 125;
const FAULTED: i32 = 126;

const ELF_MAGIC: &[u8] = b"\x7fELF";

const AFTER_HELP: &str = "\
The exit status is the program's own, or 124 for the time limit, 125 if it could not be started, or 126 for
a fault in the sandbox.

Examples:
  palisade run --time-limit 10 program.ll first second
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
    #[command(flatten)]
    codegen: Codegen,
    #[arg(long, hide = true)]
    lazy: bool,
    #[arg(long, hide = true)]
    stats: bool,
}

impl Arguments {
    fn memory_limit_bytes(&self) -> Option<u64> {
        self.memory_limit.map(|mebibytes| mebibytes.saturating_mul(1 << 20))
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
    super::refuse_options(&[("--lazy", arguments.lazy), ("--stats", arguments.stats)])?;
    let source = streams::read(arguments.command_line[0].as_ref())?;
    if source.bytes().starts_with(ELF_MAGIC) { run_module(arguments, &source) } else { run_ir(arguments, source) }
}

fn run_module(arguments: &Arguments, source: &Source) -> Result<i32> {
    if !arguments.load.is_empty() {
        return Err(Error::new(ErrorKind::Usage, "a sandboxed program cannot --load a library"));
    }
    let in_file = |error: sandbox::Error| Error::from(error).in_file(source.name());
    if is_for_emulator(source.bytes()) {
        sandbox::validate(source.bytes()).map_err(in_file)?;
        return Err(emulate(arguments));
    }
    // A source may be a mapping of its file, which someone could change between the check and the load.
    let module = sandbox::Module::new(&Vec::from(source.bytes())).map_err(in_file)?;
    if module.is_library() || module.imports().next().is_some() {
        let message = "this module is a library or has imports, so only a program that embeds it can run it";
        return Err(Error::new(ErrorKind::Invalid, message).in_file(source.name()));
    }
    run_instance(&mut Instance::new(&module, &sandbox_options(arguments)?).map_err(in_file)?)
}

fn sandbox_options(arguments: &Arguments) -> sandbox::Result<sandbox::Options> {
    let options = sandbox::Options::new().arguments(&arguments.command_line).inherit_streams()?;
    let options = arguments.env.iter().fold(options, |options, (name, value)| options.variable(name, value));
    let options = arguments.time_limit.into_iter().fold(options, sandbox::Options::time_limit);
    let options = arguments.memory_limit_bytes().into_iter().fold(options, sandbox::Options::memory_limit);
    arguments.dir.iter().try_fold(options, sandbox::Options::folder)
}

fn run_instance(instance: &mut Instance) -> Result<i32> {
    instance.run().or_else(|error| {
        let status = match error.kind() {
            sandbox::ErrorKind::TimeLimit => OUT_OF_TIME,
            sandbox::ErrorKind::Fault => FAULTED,
            _ => return Err(error.into()),
        };
        report::print(&format!("palisade: {error:#}\n"));
        Ok(status)
    })
}

fn is_for_emulator(elf_file: &[u8]) -> bool {
    Target::of_file(elf_file) == Some(Target::Armv7) && Target::HOST != Some(Target::Armv7)
}

fn emulate(arguments: &Arguments) -> Error {
    if arguments.command_line[0] == streams::STANDARD_STREAM {
        return super::unsupported("running ARM code from standard input");
    }
    emulator::become_arm_palisade()
}

#[expect(unsafe_code, reason = "enters compiled code")]
fn run_ir(arguments: &Arguments, source: Source) -> Result<i32> {
    super::refuse_options(&[("--sandbox, for IR", arguments.codegen.sandbox)])?;
    if !arguments.dir.is_empty() || !arguments.env.is_empty() {
        return Err(Error::new(ErrorKind::Usage, "--dir and --env are for a sandboxed program, and this is not one"));
    }
    let (compiler, sources) = (arguments.codegen.compiler()?.in_process(true), [source]);
    let object = arguments.codegen.build(compiler, &sources, Product::Obj)?;
    if is_for_emulator(&object) {
        return Err(emulate(arguments));
    }

    let cannot_limit = |error| Error::new(ErrorKind::Io, format!("cannot set the limit: {error}"));
    if let Some(limit) = arguments.time_limit {
        thread::Builder::new().spawn(move || stop_after(limit)).map_err(cannot_limit)?;
    }
    if let Some(bytes) = arguments.memory_limit_bytes() {
        crate::limit_memory(bytes).map_err(cannot_limit)?;
    }
    // SAFETY: the user asked for these libraries and this program to run, and the process has no other work left.
    unsafe {
        let program = Program::load(&object, &arguments.load).map_err(|error| error.in_file(sources[0].name()))?;
        crate::restore_default_signals();
        program.run(&arguments.command_line)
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

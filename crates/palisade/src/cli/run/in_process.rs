//! Runs IR in this process, unconfined.

#![expect(unsafe_code, reason = "enters compiled code")]

use std::sync::OnceLock;
use std::thread;

use super::{Arguments, NOT_STARTED, is_for_emulator, report_progress, stop_after};
use crate::cli::codegen::Product;
use crate::cli::report;
use crate::jit::Jit;
use crate::{Error, ErrorKind, Program, Result, Source};

/// With whether `--stats` was given.
static JIT: OnceLock<(Jit, bool)> = OnceLock::new();

pub fn run(arguments: &Arguments, source: Source) -> Result<i32> {
    if !arguments.dir.is_empty() || !arguments.env.is_empty() {
        return Err(Error::new(ErrorKind::Usage, "--dir and --env are for a sandboxed program, and this is not one"));
    }
    let program = if arguments.lazy { load_lazily(arguments, &source) } else { load(arguments, source) }?;
    crate::restore_default_signals();
    // SAFETY: the user asked for this program to run, and the process has no other work left.
    unsafe { program.run(&arguments.command_line) }
}

fn load(arguments: &Arguments, source: Source) -> Result<Program> {
    let (compiler, sources) = (arguments.codegen.compiler()?.in_process(true), [source]);
    let object = arguments.codegen.build(compiler, &sources, Product::Obj)?;
    if is_for_emulator(&object) {
        return Err(arguments.emulate(None));
    }
    set_limits(arguments, 0)?;
    // SAFETY: the user asked for these libraries.
    unsafe { Program::load(&object, &arguments.load) }.map_err(|error| error.in_file(sources[0].name()))
}

fn load_lazily(arguments: &Arguments, source: &Source) -> Result<Program> {
    let lazy = arguments.prepare_lazily(source, |_| ())?.0;
    if is_for_emulator(lazy.object()) {
        return Err(arguments.emulate(None));
    }
    set_limits(arguments, crate::STACK_BYTES as u64)?;
    // SAFETY: the user asked for these libraries.
    let (program, jit) = unsafe { lazy.load(&arguments.load, fail) }?;
    JIT.get_or_init(|| (jit, arguments.stats));
    palisade_runtime::at_exit(report_at_exit);
    Ok(program)
}

fn fail(error: Error) -> ! {
    report::error(&error);
    palisade_runtime::flush_standard_output();
    crate::exit_at_once(NOT_STARTED.into())
}

extern "C" fn report_at_exit() {
    let (jit, wants_statistics) = JIT.get().expect("it was set before this was registered");
    report_progress(&jit.take_dump(), wants_statistics.then(|| jit.statistics()));
}

/// `own_bytes` are yet to be mapped, and are not the program's.
fn set_limits(arguments: &Arguments, own_bytes: u64) -> Result<()> {
    let cannot_limit = |error| Error::new(ErrorKind::Io, format!("cannot set the limit: {error}"));
    if let Some(limit) = arguments.time_limit {
        thread::Builder::new().spawn(move || stop_after(limit)).map_err(cannot_limit)?;
    }
    let bytes = arguments.memory_limit_bytes().map(|bytes| bytes.saturating_add(own_bytes));
    bytes.map_or(Ok(()), crate::limit_memory).map_err(cannot_limit)
}

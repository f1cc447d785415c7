//! Runs a sandbox module, or links IR into one and runs that.

use std::error::Error as _;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use palisade_driver::cc::Language;
use palisade_driver::process::Scratch;

use super::{Arguments, FAULTED, NOT_STARTED, OUT_OF_TIME, emulator, is_for_emulator, report_progress};
use crate::cli::codegen::Product;
use crate::cli::{host, report};
use crate::jit::{Lazy, needs_cxx_library};
use crate::sandbox::{self, Frame, Instance, Target};
use crate::{Error, ErrorKind, Module, Result, Source};

pub fn run_module(arguments: &Arguments, source: &Source) -> Result<i32> {
    if arguments.lazy {
        return Err(Error::new(ErrorKind::Usage, "--lazy is for IR, and this is a module that is compiled already"));
    }
    if is_for_emulator(source.bytes()) {
        sandbox::validate(source.bytes()).map_err(|error| Error::from(error).in_file(source.name()))?;
        return Err(arguments.emulate(None));
    }
    // A source may be a mapping of its file, which someone could change between the check and the load.
    run_linked(arguments, &Vec::from(source.bytes()), None).map_err(|error| error.in_file(source.name()))
}

pub fn run_ir(arguments: &Arguments, source: &Source) -> Result<i32> {
    let language = |module: &Module| if needs_cxx_library(&module.ir) { Language::Cxx } else { Language::C };
    let lazy = arguments.lazy.then(|| arguments.prepare_lazily(source, language)).transpose()?;
    let module = match (emulator::handed_module()?, &lazy) {
        (Some(module), _) => module,
        (None, Some((lazy, language))) => link(arguments, lazy.object(), *language, lazy.needed_symbols())?,
        (None, None) => {
            let sources = std::slice::from_ref(source);
            let object = arguments.codegen.build(arguments.codegen.compiler()?, sources, Product::Obj)?;
            link(arguments, &object, language(&Module::read(source)?), Vec::new())?
        }
    };
    if is_for_emulator(&module) {
        return Err(arguments.emulate(Some(&module)));
    }
    run_linked(arguments, &module, lazy.map(|lazy| lazy.0))
}

/// Does what `cc --sandbox` would.
fn link(arguments: &Arguments, object: &[u8], language: Language, kept: Vec<Vec<u8>>) -> Result<Vec<u8>> {
    let scratch = Scratch::begin();
    let input = scratch.add("program.o", object).map_err(host::from_driver)?;
    let output = input.with_file_name("module");
    let mut words = vec![input.into(), "-o".into(), output.clone().into()];
    words.extend((Target::of_file(object) == Some(Target::Armv7)).then(|| "--target=armv7-linux-gnueabihf".into()));
    words.extend(
        kept.iter().flat_map(|name| ["-Xlinker".into(), OsString::from_vec([b"--undefined=", &name[..]].concat())]),
    );
    let codegen = &arguments.codegen;
    match host::drive(codegen, |host| palisade_guest::cc::run(host, codegen, language, &words))? {
        0 => fs::read(output).map_err(|error| Error::new(ErrorKind::Io, format!("cannot read the module: {error}"))),
        _ => Err(Error::new(ErrorKind::Invalid, "the program cannot be linked with the guest library")),
    }
}

fn run_linked(arguments: &Arguments, module: &[u8], lazy: Option<Lazy>) -> Result<i32> {
    let (module, options) = (sandbox::Module::new(module)?, options(arguments)?);
    let Some(lazy) = lazy else {
        if module.is_library() || module.imports().next().is_some() {
            let message = "this module is a library or has imports, so only a program that embeds it can run it";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        return run_instance(&mut Instance::new(&module, &options)?);
    };
    let (mut instance, jit) = lazy.instantiate(&module, options)?;
    let status = run_instance(&mut instance);
    report_progress(&jit.take_dump(), arguments.stats.then(|| jit.statistics()));
    status
}

fn options(arguments: &Arguments) -> sandbox::Result<sandbox::Options> {
    let options = sandbox::Options::new().arguments(&arguments.command_line).inherit_streams()?;
    let options = arguments.env.iter().fold(options, |options, (name, value)| options.variable(name, value));
    let options = arguments.time_limit.into_iter().fold(options, sandbox::Options::time_limit);
    let options = arguments.memory_limit_bytes().into_iter().fold(options, sandbox::Options::memory_limit);
    arguments.dir.iter().try_fold(options, sandbox::Options::folder)
}

fn run_instance(instance: &mut Instance) -> Result<i32> {
    instance.run().or_else(|error| {
        if let Some(cause) = error.source().and_then(|cause| cause.downcast_ref()) {
            report::error(cause);
            return Ok(NOT_STARTED.into());
        }
        let status = match error.kind() {
            sandbox::ErrorKind::TimeLimit => OUT_OF_TIME,
            sandbox::ErrorKind::Fault => FAULTED,
            _ => return Err(error.into()),
        };
        let frames = demangled(error.backtrace()).into_iter().enumerate();
        let lines = String::from_iter(frames.map(|(depth, frame)| format!("  {depth:>2}: {frame}\n")));
        report::print(&format!("palisade: {error}\n{lines}"));
        Ok(status)
    })
}

/// A hostile name could take for ever, so a thread does the work, and is left behind for the exit to end if it is slow.
fn demangled(frames: &[Frame]) -> Vec<Frame> {
    const PATIENCE: Duration = Duration::from_secs(1);
    let (copy, (sender, receiver)) = (frames.to_vec(), mpsc::channel());
    _ = thread::Builder::new().spawn(move || sender.send(copy.iter().map(Frame::demangled).collect()));
    receiver.recv_timeout(PATIENCE).unwrap_or_else(|_| frames.to_vec())
}

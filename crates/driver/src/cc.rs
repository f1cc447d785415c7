//! Stands in for clang.
//!
//! Clang says which jobs a command line needs, so all of its options mean what they always do. The jobs are then run
//! from here, and each one that would generate code stops at optimised bitcode instead.

mod back_end;
mod checks;
mod plan;
mod shortcut;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::plan::{Generation, Job, Product};
use crate::process::{self, Scratch};
use crate::words::{self, Word};
use crate::{Bitcode, Error, Host, PRODUCER, Result, assembly, link};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

/// The system that programs are built for.
pub trait Platform {
    /// For clang, before the user's. They must leave the back end alone.
    fn options(&self) -> Vec<OsString> {
        Vec::new()
    }

    /// Given the arguments that clang has for the linker, and a way to run it.
    fn link(&self, arguments: &[OsString], run: &dyn Fn(&[OsString]) -> Result<u8>) -> Result<u8> {
        run(arguments)
    }
}

/// Whatever clang finds on this machine.
struct Native;

impl Platform for Native {}

/// Replaces each `@FILE` by the words in it.
pub fn expand_response_files(arguments: &[OsString]) -> Result<Vec<OsString>> {
    words::expand_response_files(arguments)
}

/// Does what `clang` or `clang++` would do with these arguments, whose response files are expanded.
pub fn run(host: &dyn Host, language: Language, arguments: &[OsString]) -> Result<u8> {
    run_for(host, &Native, language, arguments)
}

/// Like [`run`], for another platform.
pub fn run_for(host: &dyn Host, platform: &dyn Platform, language: Language, arguments: &[OsString]) -> Result<u8> {
    let driver = Driver { host, platform, clang: find_clang()?, scratch: Scratch::begin() };
    let is_verbose = arguments.iter().any(|word| word == "-v");
    let arguments = for_clang(language, arguments)?;
    let start = [vec![driver.clang.clone().into()], platform.options()].concat();
    if let Some(job) = shortcut::job(&start, &arguments) {
        return driver.run_job(&job);
    }
    let arguments = [&start[1..], &arguments].concat();
    let mut plan = plan::ask(&driver.clang, &arguments, &driver.scratch)?;
    if plan.status != 0 {
        host.report(&plan.diagnostics);
        return Ok(plan.status);
    }
    if plan.commands.is_empty() || arguments.iter().any(|word| word == "-###") {
        return driver.answer_query(&arguments);
    }
    host.report(if is_verbose { &plan.banner } else { "" });
    host.report(&plan.diagnostics);
    if wants_colour(&arguments) {
        let front_ends = plan.commands.iter_mut().filter(|command| is_front_end(command));
        front_ends.for_each(|command| command.insert(2, "-fcolor-diagnostics".into()));
    }
    let is_checked = host.protections().checks_calls;
    let jobs = plan.commands.iter().map(|command| Job::new(command, is_checked)).collect::<Result<Vec<_>>>()?;
    let (mut status, mut missing) = (0, Vec::new());
    for (job, command) in jobs.iter().zip(&plan.commands) {
        let outcome = if command.iter().any(|word| missing.contains(&word.as_os_str())) {
            status
        } else {
            // CMake and libtool read the libraries of the language from this line.
            host.report(&if is_verbose { plan::display(command) } else { String::new() });
            driver.run_job(job)?
        };
        if outcome != 0 {
            status = outcome;
            missing.extend(words::values(command, "-o", "=").into_iter().filter(|&output| output != "-"));
        }
    }
    Ok(status)
}

/// The commands that clang would run for these arguments, each a program and its arguments.
pub fn commands(clang: &Path, arguments: &[OsString]) -> Result<Vec<Vec<OsString>>> {
    let plan = plan::ask(clang, arguments, &Scratch::begin())?;
    if plan.status == 0 { Ok(plan.commands) } else { Err(Error::Usage(plan.diagnostics)) }
}

pub fn find_clang() -> Result<PathBuf> {
    process::setting("PALISADE_CLANG").map(PathBuf::from).or_else(|| process::newest("clang")).ok_or_else(|| {
        Error::Usage("C and C++ need clang, and there is none on PATH; install it, or name it in PALISADE_CLANG".into())
    })
}

fn is_front_end(command: &[OsString]) -> bool {
    command.get(1).is_some_and(|mode| mode == "-cc1")
}

/// Clang made its plan with a pipe for standard error, so it could not tell.
fn wants_colour(arguments: &[OsString]) -> bool {
    let chooses =
        |word: &OsString| word.begins_any(&["-fno-color-diag", "-fno-diagnostics-color", "-fdiagnostics-color=never"]);
    io::stderr().is_terminal()
        && process::setting("TERM").is_some_and(|terminal| terminal != "dumb")
        && process::setting("NO_COLOR").is_none()
        && !arguments.iter().any(chooses)
}

fn for_clang(language: Language, arguments: &[OsString]) -> Result<Vec<OsString>> {
    let (options, files) =
        arguments.split_at(arguments.iter().position(|word| word == "--").unwrap_or(arguments.len()));
    options.iter().try_for_each(|option| back_end::refuse_whole_program_option(option))?;
    let mut words = Vec::from_iter((language == Language::Cxx).then(|| "--driver-mode=g++".into()));
    words.extend(options.iter().map(|word| if word == "--target" { "-target".into() } else { word.clone() }));
    // Bitcode for link-time optimisation is only half optimised, and the linker would give it to LLVM.
    if !options.iter().any(|word| word == "-emit-llvm") {
        words.retain(|word| !word.begins("-flto") && !word.is_any(&["-ffat-lto-objects", "-fwhole-program-vtables"]));
        words.insert(0, "-fno-lto".into());
    }
    words.extend_from_slice(files);
    Ok(words)
}

struct Driver<'a> {
    host: &'a dyn Host,
    platform: &'a dyn Platform,
    clang: PathBuf,
    scratch: Scratch,
}

impl Driver<'_> {
    /// For `--version`, `-print-search-dirs` and the like, which run no job.
    fn answer_query(&self, arguments: &[OsString]) -> Result<u8> {
        let status = process::run(&mut self.scratch.command(&self.clang, arguments)?)?;
        if arguments.iter().any(|word| word == "--version") {
            self.host.write("-".as_ref(), format!("Code generator: {PRODUCER}\n").as_bytes())?;
        }
        Ok(status)
    }

    fn run_job(&self, job: &Job) -> Result<u8> {
        match job {
            Job::Generate(generation) => {
                let outcome = self.generate(generation);
                // An older file would look like the result.
                let output = &generation.output;
                if !matches!(outcome, Ok(0)) && output != "-" && output.is_file() {
                    _ = fs::remove_file(output);
                }
                outcome
            }
            Job::Assemble(command) => self.assemble(command),
            Job::Link(command) => self
                .platform
                .link(&command[1..], &|arguments| link::run(self.host, &self.scratch, &command[0], arguments)),
            Job::Other(command) => process::run(&mut self.scratch.command(&command[0], &command[1..])?),
        }
    }

    fn generate(&self, generation: &Generation) -> Result<u8> {
        let Generation { command, source, output, product, sections, is_silent } = generation;
        let is_checked = self.host.protections().checks_calls;
        let bytes = match if is_checked {
            self.instrument(command, source)
        } else if *is_silent {
            self.pipe_front_end(command)
        } else {
            self.run_front_end(command, None, None)
        }? {
            Ok(bytes) => bytes,
            Err(status) => return Ok(status),
        };
        let compile =
            |bytes| crate::compile_one(self.host, Bitcode { name: source.display().to_string(), bytes }, *sections);
        let bytes = match product {
            Product::Object => compile(bytes)?,
            Product::Assembly => assembly::from_object(&compile(bytes)?)?,
            Product::Bitcode => bytes,
            Product::Text => palisade_text::write(&palisade_bitcode::read(Arc::new(bytes))?)?,
        };
        self.host.write(output, &bytes).map(|()| 0)
    }

    /// Runs a command that writes bitcode. Gives that, or the status of a failure. The files are for its standard input
    /// and standard error.
    fn run_front_end(
        &self,
        command: &[OsString],
        input: Option<&Path>,
        log: Option<&Path>,
    ) -> Result<Result<Vec<u8>, u8>> {
        let path = self.scratch.path()?.join("module.bc");
        let arguments = [&command[1..], &["-o".into(), path.clone().into()]].concat();
        let mut front_end = self.scratch.command(&command[0], &arguments)?;
        if let Some(input) = input {
            front_end.stdin(File::open(input).map_err(Error::cannot("read", input))?);
        }
        if let Some(log) = log {
            front_end.stderr(File::create(log).map_err(Error::cannot("write", log))?);
        }
        match process::run(&mut front_end)? {
            0 => fs::read(&path).map(Ok).map_err(Error::cannot("read", &path)),
            status => Ok(Err(status)),
        }
    }

    /// Like [`Self::run_front_end`], without a temporary file.
    fn pipe_front_end(&self, command: &[OsString]) -> Result<Result<Vec<u8>, u8>> {
        let arguments = [&command[1..], &["-o".into(), "-".into()]].concat();
        let (status, bytes) = process::run_for_output(&mut self.scratch.command(&command[0], &arguments)?)?;
        Ok(if status == 0 { Ok(bytes) } else { Err(status) })
    }

    /// Runs clang's assembler, whose last argument is the input, with a first line that marks the object.
    fn assemble(&self, command: &[OsString]) -> Result<u8> {
        let (input, options) = command[1..].split_last().expect("the command has `-cc1as`");
        let source = read_input(input)?;
        let mut text = format!(".ident \"{PRODUCER}\"\n").into_bytes();
        if !source.starts_with(b"# 1 \"") {
            text.extend([b"# 1 ", &words::quote(input)[..], b"\n"].concat());
        }
        text.extend(source);
        let path = self.scratch.add("marked.s", &text)?;
        // As standard input, the temporary file cannot leave its name in the debug information.
        let marked = File::open(&path).map_err(Error::cannot("read", &path))?;
        process::run(self.scratch.command(&command[0], options)?.arg("-").stdin(marked))
    }
}

fn read_input(name: &OsStr) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if name == "-" { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(name) };
    read.map_err(Error::cannot("read", Path::new(name)))
}

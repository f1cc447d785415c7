//! The `palisade` command: its subcommands and its exit statuses.

mod audit;
mod bisect;
mod cfi;
mod codegen;
mod compile;
mod doctor;
mod guest;
mod host;
mod interpret;
mod job_server;
mod link;
mod manual;
mod opt;
mod passes;
mod refine;
mod report;
mod run;
mod schemas;
mod stand_in;
mod streams;
mod threads;
mod validate;
mod verify;

use std::process::ExitCode;
use std::sync::Arc;

use crate::machine::Pass;
use crate::{Error, ErrorKind, Result};
use clap::{CommandFactory, Parser, Subcommand};

const AFTER_HELP: &str = "\
Examples:
  palisade compile program.ll -o program.o
  make CC=palisade-cc CXX=palisade-c++

Exit status:
  0  done, or the answer is yes
  1  the answer is no: invalid IR, a counterexample, rejected code
  2  a wrong call, or a file that cannot be read or written
  3  a construct that is not supported, or a stated limit";

/// A fast optimising compiler for LLVM IR.
///
/// Input is text or bitcode, told apart by its content. `-` is standard input or output.
#[derive(Parser)]
#[command(name = "palisade", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Compile(compile::Arguments),
    Run(run::Arguments),
    /// Stand in for clang, with Palisade as the code generator
    #[command(after_help = "Example:\n  palisade cc -O2 --cfi main.c -o main")]
    Cc(stand_in::Arguments),
    /// Stand in for clang++
    #[command(name = "c++", after_help = "Example:\n  palisade c++ -O2 --cfi main.cc -o main")]
    Cxx(stand_in::Arguments),
    /// Run cargo, with Palisade as the code generator
    #[command(after_help = "Example:\n  palisade cargo --clear-stack=exit build --release")]
    Cargo(stand_in::Arguments),
    Verify(verify::Arguments),
    Opt(opt::Arguments),
    Link(link::Arguments),
    Interpret(interpret::Arguments),
    Refine(refine::Arguments),
    Validate(validate::Arguments),
    Audit(audit::Arguments),
    Bisect(bisect::Arguments),
    Passes(passes::Arguments),
    /// Put the links palisade-cc and palisade-c++ beside this program
    #[command(after_help = "Example:\n  palisade install-links && make CC=palisade-cc")]
    InstallLinks,
    Doctor(doctor::Arguments),
    Completions(manual::Completions),
    Man(manual::Page),
}

/// The whole `palisade` command, for a program that offers it with passes of its own.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     palisade::cli::CommandLine::new().run()
/// }
/// ```
#[derive(Default)]
#[must_use]
pub struct CommandLine {
    passes: Vec<Arc<dyn Pass>>,
}

impl CommandLine {
    /// The command as it is installed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a machine pass to every subcommand that generates code.
    pub fn add_pass(mut self, pass: impl Pass) -> Self {
        self.passes.push(Arc::new(pass));
        self
    }

    /// Does what the arguments of the process ask. It takes over the process, so call it once, first thing in `main`.
    pub fn run(self) -> ExitCode {
        job_server::connect();
        report::install_panic_hook();
        passes::ADDED.get_or_init(|| self.passes);
        let outcome = stand_in::run(&Vec::from_iter(std::env::args_os())).unwrap_or_else(run_own_command);
        ExitCode::from(outcome.unwrap_or_else(|error| {
            report::error(&error);
            status(&error)
        }))
    }
}

fn run_own_command() -> Result<u8> {
    match Arguments::parse().command {
        Command::Compile(arguments) => compile::run(&arguments).map(|()| 0),
        Command::Run(arguments) => run::run(&arguments),
        Command::Audit(arguments) => audit::run(&arguments),
        Command::Interpret(arguments) => interpret::run(&arguments),
        Command::Refine(arguments) => refine::run(&arguments),
        Command::Validate(arguments) => validate::run(&arguments),
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Passes(arguments) => passes::run(&arguments).map(|()| 0),
        Command::Link(arguments) => link::run(&arguments).map(|()| 0),
        Command::Opt(arguments) => opt::run(&arguments).map(|()| 0),
        Command::InstallLinks => stand_in::install_links().map(|()| 0),
        Command::Doctor(arguments) => doctor::run(&arguments).map(|()| 0),
        Command::Completions(arguments) => manual::completions(&arguments, Arguments::command()).map(|()| 0),
        Command::Man(arguments) => manual::page(&arguments, Arguments::command()).map(|()| 0),
        Command::Bisect(arguments) => bisect::run(&arguments),
        Command::Cc(_) | Command::Cxx(_) | Command::Cargo(_) => unreachable!("these never reach the parser"),
    }
}

fn status(error: &Error) -> u8 {
    match error.kind() {
        ErrorKind::Invalid => 1,
        ErrorKind::Unsupported => 3,
        _ => 2,
    }
}

fn unsupported(what: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("{what} is not supported"))
}

#[test]
fn the_arguments_are_consistent() {
    Arguments::command().debug_assert();
}

#[test]
fn every_help_has_an_example() {
    let all = Arguments::command();
    for mut command in all.get_subcommands().chain([&all]).cloned() {
        for help in [command.render_help(), command.render_long_help()] {
            assert!(help.to_string().contains("\nExample"), "{help}");
        }
    }
}

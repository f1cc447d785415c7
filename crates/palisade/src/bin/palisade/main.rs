//! The `palisade` command: its subcommands and its exit statuses.

mod bisect;
mod codegen;
mod compile;
mod host;
mod job_server;
mod link;
mod opt;
mod report;
mod run;
mod schemas;
mod stand_in;
mod streams;
mod threads;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use palisade::{Error, ErrorKind, Result};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const STATUS_HELP: &str = "\
Exit status:
  0  done, or the answer is yes
  1  invalid IR
  2  a wrong call, or a file that cannot be read or written
  3  a construct that is not supported, or a stated limit";

/// Commands whose names are reserved.
const UNSUPPORTED_COMMANDS: &[&str] = &["interpret", "refine", "validate", "audit"];

/// A fast optimising compiler for LLVM IR.
///
/// Input is text or bitcode, told apart by its content. `-` is standard input or output.
#[derive(Parser)]
#[command(version, after_long_help = STATUS_HELP, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Compile(compile::Arguments),
    Run(run::Arguments),
    /// Stand in for clang, with Palisade as the code generator
    Cc(stand_in::Arguments),
    /// Stand in for clang++
    #[command(name = "c++")]
    Cxx(stand_in::Arguments),
    /// Run cargo, with Palisade as the code generator
    Cargo(stand_in::Arguments),
    /// Put the links palisade-cc and palisade-c++ beside this program
    InstallLinks,
    Bisect(bisect::Arguments),
    Verify(verify::Arguments),
    Opt(opt::Arguments),
    Link(link::Arguments),
}

fn main() -> ExitCode {
    job_server::connect();
    report::install_panic_hook();
    let outcome = stand_in::run(&Vec::from_iter(std::env::args_os())).unwrap_or_else(run_own_command);
    ExitCode::from(outcome.unwrap_or_else(|error| {
        report::error(&error);
        status(&error)
    }))
}

fn run_own_command() -> Result<u8> {
    parse_arguments().and_then(|command| match command {
        Command::Compile(arguments) => compile::run(&arguments).map(|()| 0),
        Command::Run(arguments) => run::run(&arguments),
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Link(arguments) => link::run(&arguments).map(|()| 0),
        Command::Opt(arguments) => opt::run(&arguments).map(|()| 0),
        Command::InstallLinks => stand_in::install_links().map(|()| 0),
        Command::Bisect(arguments) => bisect::run(&arguments),
        Command::Cc(_) | Command::Cxx(_) | Command::Cargo(_) => unreachable!("these never reach the parser"),
    })
}

fn parse_arguments() -> Result<Command> {
    let first: Option<OsString> = std::env::args_os().nth(1);
    match UNSUPPORTED_COMMANDS.iter().find(|&&name| first.as_deref() == Some(name.as_ref())) {
        Some(name) => Err(unsupported(&format!("the command `{name}`"))),
        None => Ok(Arguments::parse().command),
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

/// Fails for the first of these reserved options that was given.
fn refuse_options(options: &[(&str, bool)]) -> Result<()> {
    options
        .iter()
        .find(|option| option.1)
        .map_or(Ok(()), |option| Err(unsupported(&format!("the option {}", option.0))))
}

#[test]
fn the_arguments_are_consistent() {
    use clap::CommandFactory;
    Arguments::command().debug_assert();
}

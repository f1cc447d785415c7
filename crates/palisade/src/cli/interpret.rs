//! `palisade interpret`.

use std::ffi::OsString;
use std::time::Duration;
use std::{env, io, thread};

use annotate_snippets::renderer::{AnsiColor, Style};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::run::{NOT_STARTED, OUT_OF_TIME, parse_seconds, stop_after};
use super::schemas::Schemas;
use super::{report, streams};
use crate::interpret::{Interpreter, Outcome, Report};
use crate::poison::Poison;
use crate::{Error, ErrorKind, Result};

const STOPPED: u8 = 126;
/// A shell adds the number of a fatal signal to this.
const SIGNALLED: u8 = 128;
/// How long after its time limit a program that waits for input or output is ended from outside.
const GRACE: Duration = Duration::from_secs(1);

const AFTER_HELP: &str = "\
The exit status is the program's own, or 124 for the time limit, or 125 if it could not be started or needs what the \
interpreter lacks, or 126 for undefined behaviour.

Example:
  clang -g -S -emit-llvm program.c && palisade interpret program.ll first second";

/// Run IR and stop at the first undefined behaviour
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, override_usage = "palisade interpret [OPTIONS] <FILE> [ARG]...")]
pub struct Arguments {
    /// A module that defines `main`; all that follows it belongs to the program
    #[arg(required = true, trailing_var_arg = true, value_name = "FILE")]
    command_line: Vec<OsString>,
    /// What poison means
    #[arg(long, value_name = "MODEL", value_parser = poison_parser(), default_value = "llvm")]
    poison: Poison,
    /// Stop the program after this much real time
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// Make the program's allocations fail past this much memory
    #[arg(long, value_name = "MIB", default_value_t = Interpreter::DEFAULT_MEMORY_LIMIT_BYTES >> 20)]
    memory_limit: u64,
    #[command(flatten)]
    schemas: Schemas,
}

pub fn poison_parser() -> impl TypedValueParser<Value = Poison> {
    PossibleValuesParser::new(["llvm", "bitwise"])
        .map(|name| if name == "llvm" { Poison::Llvm } else { Poison::Bitwise })
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let (status, heading, report) = match interpret(arguments) {
        Ok(Outcome::Exited(status)) => return Ok(status),
        Ok(Outcome::Signalled(signal, report)) => (SIGNALLED + signal, "the program aborted: ", report),
        Ok(Outcome::Undefined(report)) => (STOPPED, "undefined behaviour: ", report),
        Ok(Outcome::Unsupported(report)) => (NOT_STARTED, "", report),
        Ok(Outcome::OutOfStack(report)) => (STOPPED, "", report),
        Ok(Outcome::OutOfTime(report)) => (OUT_OF_TIME as u8, "", report),
        Err(error) if error.kind() == ErrorKind::Usage => return Err(error),
        Err(error) => {
            report::error(&error);
            return Ok(NOT_STARTED);
        }
    };
    print(heading, &report);
    Ok(status)
}

fn interpret(arguments: &Arguments) -> Result<Outcome> {
    let mut module = arguments.schemas.context()?.read(&streams::read(arguments.command_line[0].as_ref())?)?;
    let mut interpreter = Interpreter::new()
        .poison(arguments.poison)
        .arguments(&arguments.command_line)
        .environment(env::vars_os())
        .input(io::stdin())
        .output(io::stdout().lock())
        .errors(io::stderr())
        .memory_limit(arguments.memory_limit.saturating_mul(1 << 20));
    if let Some(limit) = arguments.time_limit {
        interpreter = interpreter.time_limit(limit);
        let watchdog = thread::Builder::new().spawn(move || {
            thread::sleep(GRACE);
            stop_after(limit);
        });
        watchdog.map_err(|error| Error::new(ErrorKind::Io, format!("cannot set the limit: {error}")))?;
    }
    interpreter.run(&mut module)
}

fn print(heading: &str, report: &Report) {
    let (bold, red, blue) =
        (Style::new().bold(), AnsiColor::BrightRed.on_default().bold(), AnsiColor::BrightBlue.on_default().bold());
    let mut text = format!("{bold}{}:{bold:#} {red}error:{red:#} {heading}{}\n", report.backtrace[0], report.message);
    for calls in report.backtrace.chunk_by(PartialEq::eq) {
        let repeats = if calls.len() > 1 { format!(", {} times", calls.len()) } else { String::new() };
        text += &format!("    in {} at {}{repeats}\n", calls[0].symbol, calls[0]);
    }
    if report.omitted_calls != 0 {
        text += &format!("    and in {} more calls\n", report.omitted_calls);
    }
    for event in &report.trail {
        // Without a line, the function is all that there is to go by.
        let within = if event.at.line.is_none() { format!(", in {}", event.at.symbol) } else { String::new() };
        text += &format!("{bold}{}:{bold:#} {blue}note:{blue:#} {}{within}\n", event.at, event.message);
    }
    report::print(&text);
}

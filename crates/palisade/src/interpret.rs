//! The interpreter: runs a program, and stops it at the first undefined behaviour.
//!
//! ```
//! use palisade::interpret::{Interpreter, Outcome};
//! use palisade::{Module, Source};
//!
//! let text = "define i32 @main() {\n  %sum = add nsw i32 2147483647, 1\n  ret i32 %sum\n}\n";
//! let mut module = Module::read(&Source::new("sum.ll", text))?;
//! let Outcome::Undefined(report) = Interpreter::new().run(&mut module)? else { panic!() };
//! assert_eq!(report.message, "the result of `main` is poison");
//! assert_eq!(report.backtrace[0].line, Some(3));
//! assert_eq!(report.trail[0].at.line, Some(2));
//! # Ok::<(), palisade::Error>(())
//! ```

use std::ffi::OsStr;
use std::fmt;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use palisade_interpret::{Ending, Host, Options, Spot};

use crate::poison::Poison;
use crate::{Error, ErrorKind, Module, Result, Source};

/// Runs one program. Unless it is given them, the program has no input and no environment, and its output is dropped.
///
/// The program can use every file that this process can.
#[must_use]
pub struct Interpreter<'a> {
    options: Options,
    host: Host<'a>,
}

/// How a program ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// It returned from `main` or called `exit`, with this status.
    Exited(u8),
    /// It ended itself as by the signal of this number: with `abort`, a trap, or an exception that nothing catches.
    Signalled(u8, Report),
    /// It has undefined behaviour.
    Undefined(Report),
    /// It reached a function or a construct that the interpreter lacks.
    Unsupported(Report),
    /// Its calls nest too deeply, or their variables are too large.
    OutOfStack(Report),
    /// It reached the time limit.
    OutOfTime(Report),
}

/// Why and where a program was stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The cause.
    pub message: String,
    /// Where the program was, and then the calls that led there. Never empty.
    pub backtrace: Vec<Position>,
    /// How many outer calls are left out of a long backtrace.
    pub omitted_calls: usize,
    /// What happened to the value or the object before, earliest first.
    pub trail: Vec<Event>,
}

/// One step in the history of a value or an object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub message: String,
    /// Where it happened.
    pub at: Position,
}

/// A place in the program's source if it has debug information, or else in its IR. It displays as `FILE:LINE:COLUMN`,
/// with as much as is known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The name of the function or the global variable.
    pub symbol: String,
    /// The name of the file.
    pub file: String,
    /// Counts from 1. Bitcode has no lines.
    pub line: Option<usize>,
    /// Counts from 1.
    pub column: Option<usize>,
}

impl Default for Interpreter<'_> {
    fn default() -> Self {
        let (input, output, errors) = (Box::new(io::empty()), Box::new(io::sink()), Box::new(io::sink()));
        let options = Options {
            model: Poison::default().model(),
            arguments: Vec::new(),
            time_limit: None,
            memory_limit_bytes: Self::DEFAULT_MEMORY_LIMIT_BYTES,
        };
        Self { options, host: Host { input, output, errors, environment: Vec::new() } }
    }
}

impl<'a> Interpreter<'a> {
    /// What [`Self::memory_limit`] is unless it is set.
    pub const DEFAULT_MEMORY_LIMIT_BYTES: u64 = 2 << 30;

    /// An interpreter that follows LLVM's rules, with no time limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses what poison means.
    pub fn poison(mut self, poison: Poison) -> Self {
        self.options.model = poison.model();
        self
    }

    /// Sets `argv`, whose first is the program's name. By default that is the name of the module, alone.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.options.arguments = arguments.into_iter().map(|argument| argument.as_ref().as_bytes().to_vec()).collect();
        self
    }

    /// Sets the variables of the environment, as names with their values.
    pub fn environment<S: AsRef<OsStr>>(mut self, variables: impl IntoIterator<Item = (S, S)>) -> Self {
        let entry = |(name, value): (S, S)| [name.as_ref().as_bytes(), b"=", value.as_ref().as_bytes()].concat();
        self.host.environment = variables.into_iter().map(entry).collect();
        self
    }

    /// Sets the program's standard input.
    pub fn input(mut self, input: impl Read + 'a) -> Self {
        self.host.input = Box::new(input);
        self
    }

    /// Sets the program's standard output.
    pub fn output(mut self, output: impl Write + 'a) -> Self {
        self.host.output = Box::new(output);
        self
    }

    /// Sets the program's standard error.
    pub fn errors(mut self, errors: impl Write + 'a) -> Self {
        self.host.errors = Box::new(errors);
        self
    }

    /// Stops the program after this much real time. A read or a write that blocks is not interrupted.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.options.time_limit = Some(limit);
        self
    }

    /// Makes allocations fail once the heap and the global variables have this many bytes.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.options.memory_limit_bytes = bytes;
        self
    }

    /// Verifies the module and runs its `main`. Extended instructions are expanded first, which changes the module.
    ///
    /// The error says why the program could not be started.
    pub fn run(mut self, module: &mut Module) -> Result<Outcome> {
        if module.library.has_classes() {
            module.expand_extensions()?;
        }
        module.verify()?;
        if self.options.arguments.is_empty() {
            self.options.arguments.push(module.source.name().into());
        }
        if self.options.arguments.iter().chain(&self.host.environment).any(|text| text.contains(&0)) {
            return Err(Error::new(ErrorKind::Usage, "an argument or a variable contains a zero byte"));
        }
        let report = |report| Report::new(report, &module.source);
        Ok(match module.blame(palisade_interpret::run(&module.ir, &self.options, self.host))? {
            Ending::Exited(status) => Outcome::Exited(status as u8),
            Ending::Signalled(signal, found) => Outcome::Signalled(signal, report(found)),
            Ending::Undefined(found) => Outcome::Undefined(report(found)),
            Ending::Unsupported(found) => Outcome::Unsupported(report(found)),
            Ending::OutOfStack(found) => Outcome::OutOfStack(report(found)),
            Ending::OutOfTime(found) => Outcome::OutOfTime(report(found)),
        })
    }
}

impl Report {
    fn new(report: palisade_interpret::Report, source: &Source) -> Self {
        let event = |(message, spot)| Event { message, at: Position::new(spot, source) };
        Self {
            message: report.message,
            backtrace: report.backtrace.into_iter().map(|spot| Position::new(spot, source)).collect(),
            omitted_calls: report.omitted_calls,
            trail: report.trail.into_iter().map(event).collect(),
        }
    }
}

impl Position {
    fn new(Spot { symbol, source: in_source, place }: Spot, source: &Source) -> Self {
        if let Some((file, line, column)) = in_source {
            return Self { symbol, file, line: Some(line as usize), column: (column != 0).then_some(column as usize) };
        }
        let in_ir = source.blame(&palisade_ir::Error::invalid("").at(place));
        let (line, column) = in_ir.location().map(|location| (location.line, location.column)).unzip();
        Self { symbol, file: in_ir.file().unwrap_or(source.name()).into(), line, column }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.into_iter().chain(self.column).try_for_each(|number| write!(f, ":{number}"))
    }
}

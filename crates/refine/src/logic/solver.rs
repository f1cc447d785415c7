//! Runs an SMT solver, one process for each query.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use palisade_semantics::Bits;

use super::smt::{Query, Reading};
use super::{Assignment, Term};

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    OutOfTime,
    /// This question is beyond the checker or the solver.
    Unknown(String),
    /// The solver does not work, so no other question will fare better.
    Broken(String),
}

/// A program that reads SMT-LIB 2 on its standard input.
#[derive(Clone, Debug)]
pub struct Solver {
    program: OsString,
    arguments: Vec<OsString>,
}

/// More than any reply to a query within the checker's limits.
const REPLY_LIMIT_BYTES: u64 = 1 << 28;

impl Default for Solver {
    fn default() -> Self {
        Self::new("z3".into(), Vec::new())
    }
}

impl Solver {
    pub fn new(program: OsString, mut arguments: Vec<OsString>) -> Self {
        if arguments.is_empty() && Path::new(&program).file_stem().is_some_and(|stem| stem == "z3") {
            arguments.push("-in".into());
        }
        Self { program, arguments }
    }

    /// Values that make the formula true, or `None` if there are none.
    pub fn solve<'t>(&self, formula: Term<'t>, deadline: Instant) -> Result<Option<Assignment<'t>>, Stop> {
        self.solve_as(formula, Reading::Exact, deadline)
    }

    pub(super) fn solve_as<'t>(
        &self,
        formula: Term<'t>,
        reading: Reading,
        deadline: Instant,
    ) -> Result<Option<Assignment<'t>>, Stop> {
        if formula.is_constant() {
            return Ok(formula.holds().then(Assignment::default));
        }
        let query = Query::new(formula, reading);
        let reply = self.ask(query.text.clone(), deadline)?;
        let (verdict, rest) = reply.trim_start().split_once('\n').unwrap_or((&reply, ""));
        let name = self.program.display();
        match verdict.trim() {
            "unsat" => Ok(None),
            "sat" => {
                query.assignment(rest).map(Some).ok_or(Stop::Unknown(format!("the solver `{name}` gave no values")))
            }
            "unknown" | "timeout" => Err(Stop::Unknown("the solver gave up".into())),
            "" => Err(Stop::Unknown(format!("the solver `{name}` ended without an answer"))),
            other => {
                Err(Stop::Unknown(format!("the solver `{name}` said: {}", String::from_iter(other.chars().take(200)))))
            }
        }
    }

    fn ask(&self, query: String, deadline: Instant) -> Result<String, Stop> {
        let time = deadline.checked_duration_since(Instant::now()).ok_or(Stop::OutOfTime)?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        if self.arguments == ["-in"] {
            // Then z3 ends even if this process is killed first.
            command.arg(format!("-T:{}", time.as_secs().min(1 << 20) + 2));
        }
        let mut child = command.spawn().map_err(|error| self.cannot_start(&error))?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        // Neither thread is joined: a child of the solver could keep a pipe open after the solver is killed.
        thread::spawn(move || input.write_all(query.as_bytes()));
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut reply = Vec::new();
            let _ = output.take(REPLY_LIMIT_BYTES).read_to_end(&mut reply);
            sender.send(reply)
        });
        let reply = receiver.recv_timeout(time);
        let _ = child.kill();
        let _ = child.wait();
        reply.map(|reply| String::from_utf8_lossy(&reply).into_owned()).map_err(|_| Stop::OutOfTime)
    }

    fn cannot_start(&self, error: &io::Error) -> Stop {
        let name = self.program.display();
        Stop::Broken(match error.kind() {
            io::ErrorKind::NotFound => format!(
                "the solver `{name}` was not found; install z3 (`apt install z3` on Debian), or name another with --solver"
            ),
            _ => format!("cannot start the solver `{name}`: {error}"),
        })
    }
}

//! Runs a whole program: its constructors, `main`, and what waits for its exit.

use std::time::{Duration, Instant};

use palisade_ir::{Error, GlobalId, Module, Type};
use palisade_semantics::Model;

use crate::call::Callee;
use crate::code::Operand;
use crate::frame::STACK_LIMIT_BYTES;
use crate::library::{Arguments, Host};
use crate::machine::{Machine, Patience};
use crate::report::Report;
use crate::stop::{Fault, Result, Stop, defined};
use crate::word::{Word, Words};

pub struct Options {
    pub model: Model,
    /// The first is the program's name.
    pub arguments: Vec<Vec<u8>>,
    pub time_limit: Option<Duration>,
    pub memory_limit_bytes: u64,
}

#[derive(Clone, Debug)]
pub enum Ending {
    Exited(i32),
    /// A real process would have died of this signal.
    Signalled(u8, Report),
    Undefined(Report),
    Unsupported(Report),
    OutOfStack(Report),
    OutOfTime(Report),
}

/// The error says why the module is no program that can be run.
pub fn run<'m>(module: &'m Module, options: &Options, host: Host<'m>) -> Result<Ending, Error> {
    let triple = module.names.lossy(module.triple);
    if !(triple.is_empty() || triple.starts_with("x86_64") && triple.contains("linux")) {
        return Err(Error::unsupported(format!("the interpreter runs programs for x86-64 Linux, not for {triple}")));
    }
    let is_defined =
        |&main: &GlobalId| module.globals[main].as_function().is_some() && !module.globals[main].is_declaration();
    let main = module.find_global("main").filter(is_defined);
    let main = main.ok_or_else(|| Error::invalid("the module does not define the function @main"))?;

    let mut machine = Machine::new(module, main, options.model, options.memory_limit_bytes, host);
    machine.patience = options
        .time_limit
        .and_then(|limit| Instant::now().checked_add(limit))
        .map_or(Patience::Endless, Patience::Until);
    let stop = machine.run_program(main, &options.arguments).expect_err("a program ends by `exit`");
    // As at the end of a real process, there is nobody left to tell of a failure.
    _ = machine.library.flush_all();
    Ok(machine.ending(*stop))
}

impl Machine<'_> {
    fn run_program(&mut self, main: GlobalId, arguments: &[Vec<u8>]) -> Result<()> {
        self.load_globals()?;
        for destructor in self.listed_functions("llvm.global_dtors", ".fini_array")? {
            self.at_exit(destructor, None);
        }
        let environment = self.environment_variable()?;
        let words = [
            Word::plain(arguments.len() as u64),
            self.string_array(arguments)?.into(),
            self.memory.pointer(environment)?.into(),
        ];
        for constructor in self.listed_functions("llvm.global_ctors", ".init_array")? {
            match self.callee(constructor)? {
                Callee::Defined(function) => self.start(function, &words).map(drop)?,
                _ => self.call_back(constructor, ":", &[]).map(drop)?,
            }
        }
        let status = self.start(main, &words)?;
        self.exit(defined(&status, "the result of `main`")?.bits as i32)
    }

    /// Calls a function with as many of `argc`, `argv` and `envp` as it takes.
    fn start(&mut self, function: GlobalId, words: &[Word; 3]) -> Result<Words> {
        let module = self.module;
        let count =
            module.types.as_function(module.globals[function].value_type).map_or(0, |ty| ty.params.len().min(3));
        let operands = &[Type::I32, Type::PTR, Type::PTR].map(|ty| Operand { ty, len: 1, ..Operand::NONE })[..count];
        self.check_fit(function, operands, Type::VOID)?;
        self.run_function(function, Arguments { operands, words: &words[..count] })
    }

    pub fn ending(&self, stop: Stop) -> Ending {
        let report = |message: String| self.report(Fault { message, notes: Vec::new(), origin: None });
        match stop {
            Stop::Exit(status) => Ending::Exited(status),
            Stop::Signal { number, reason } => Ending::Signalled(number, report(reason)),
            Stop::Undefined(fault) => Ending::Undefined(self.report(fault)),
            Stop::Unwind(_) | Stop::Jump { .. } => {
                Ending::Undefined(report("control leaves the outermost function".into()))
            }
            Stop::Unsupported(message) => Ending::Unsupported(report(message)),
            Stop::Missing(global) => {
                let name = self.module.display_global(global);
                Ending::Unsupported(report(format!(
                    "{name} is defined neither by the program nor by the interpreter's library"
                )))
            }
            Stop::OutOfStack => {
                Ending::OutOfStack(report(format!("the stack grew past {} MiB", STACK_LIMIT_BYTES >> 20)))
            }
            Stop::OutOfTime => Ending::OutOfTime(report("the time limit was reached".into())),
        }
    }
}

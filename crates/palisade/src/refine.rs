//! The refinement checker: may this function replace that one?
//!
//! ```
//! use palisade::refine::{Checker, Verdict};
//! use palisade::{Module, Source};
//!
//! let text = "define i8 @src(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}\n\
//!             define i8 @tgt(i8 %x) {\n  %y = add nsw i8 %x, 1\n  ret i8 %y\n}\n";
//! let module = Module::read(&Source::new("flag.ll", text))?;
//! let checker = Checker::new();
//! assert!(matches!(checker.functions(&module, "tgt", &module, "src")?, Verdict::Proved));
//! let Verdict::Refuted(counterexample) = checker.functions(&module, "src", &module, "tgt")? else { panic!() };
//! assert_eq!(counterexample.inputs[0].value, "i8 127");
//! # Ok::<(), palisade::Error>(())
//! ```

mod replay;

use std::ffi::OsString;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use palisade_ir::{GlobalId, display_name};
use palisade_refine::{self as engine, Function, Options, Solver};
use rayon::prelude::*;

use crate::poison::Poison;
use crate::{Error, ErrorKind, Module, Result};

/// Settings for checking refinement. It needs an SMT solver, by default `z3` from the `PATH`.
#[derive(Clone, Debug)]
pub struct Checker {
    options: Options,
    only: Vec<String>,
}

/// Whether a target may replace a source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// It may: the two are the same but for local names and debug information.
    Identical,
    /// It may.
    Proved,
    /// It may not.
    Refuted(Box<Counterexample>),
    /// There is no answer, for this reason.
    Unknown(String),
}

/// Inputs on which the target does something that the source cannot. It displays as an indented report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// What differs.
    pub reason: String,
    /// The arguments.
    pub inputs: Vec<NamedValue>,
    /// One of the runs that the source has for them.
    pub source: Run,
    /// The run of the target that none of those matches.
    pub target: Run,
    /// The byte of memory that differs, if one does.
    pub memory: Option<String>,
    /// Whether the interpreter ran both functions on the inputs and saw them differ too.
    pub replayed: bool,
}

/// What one function does in a [`Counterexample`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The results of instructions, in the order of the run.
    pub values: Vec<NamedValue>,
    /// How many values before those are left out.
    pub omitted: usize,
    /// The calls that may write memory, with their arguments.
    pub calls: Vec<String>,
    /// How the run ends.
    pub outcome: String,
}

/// A parameter or a result, such as `%x`, and its value, such as `i8 127`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NamedValue {
    /// As in the text form.
    pub name: String,
    /// The type, then the value.
    pub value: String,
}

/// The verdict on one function of a module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// As in the text form, with its `@`.
    pub function: String,
    /// Whether the target's function may replace the source's.
    pub verdict: Verdict,
}

impl Default for Checker {
    fn default() -> Self {
        Self::new()
    }
}

impl Checker {
    /// LLVM's model of poison, ten seconds for each function, and loops up to 128 rounds.
    pub fn new() -> Self {
        let time_limit = Duration::from_secs(10);
        Self {
            options: Options {
                model: Poison::Llvm.model(),
                solver: Solver::default(),
                time_limit,
                unroll: 128,
                opaque_callees: false,
            },
            only: Vec::new(),
        }
    }

    /// Sets the model of poison.
    #[must_use]
    pub fn poison(mut self, poison: Poison) -> Self {
        self.options.model = poison.model();
        self
    }

    /// Names the solver: a program that reads SMT-LIB 2 on its standard input when it gets these arguments.
    #[must_use]
    pub fn solver(
        mut self,
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        self.options.solver = Solver::new(program.into(), arguments.into_iter().map(Into::into).collect());
        self
    }

    /// Sets the time after which a function is unknown.
    #[must_use]
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.options.time_limit = limit;
        self
    }

    /// Sets how many rounds of each nest of loops are followed.
    #[must_use]
    pub fn unroll(mut self, rounds: u32) -> Self {
        self.options.unroll = rounds;
        self
    }

    /// Lets every callee do anything that its attributes allow, even one with a body. That suits changes that look at
    /// one function at a time. Otherwise a difference that involves such a call is unknown.
    #[must_use]
    pub fn opaque_callees(mut self, opaque: bool) -> Self {
        self.options.opaque_callees = opaque;
        self
    }

    /// Limits [`Self::modules`] to this function, and any others that are named so. The name has no `@`.
    #[must_use]
    pub fn only(mut self, function: impl Into<String>) -> Self {
        self.only.push(function.into());
        self
    }

    /// Checks one pair of functions, which may be in the same module. The names have no `@`.
    pub fn functions(&self, source: &Module, source_name: &str, target: &Module, target_name: &str) -> Result<Verdict> {
        source.verify()?;
        target.verify()?;
        self.check(source, find(source, source_name)?, target, find(target, target_name)?)
    }

    /// Checks each function that `source` defines against its namesake in `target`, in the order of `source`.
    ///
    /// A local function that `target` no longer has is left out. `progress` gets the numbers of functions that are
    /// done and that there are.
    pub fn modules(
        &self,
        source: &Module,
        target: &Module,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Vec<Checked>> {
        source.verify()?;
        target.verify()?;
        let chosen = self.only.iter().map(|name| find(source, name)).collect::<Result<Vec<_>>>()?;
        let namesake =
            |id: GlobalId| target.ir.find_global(source.ir.global_name(id)).filter(|&id| is_defined(target, id));
        let may_go = |id: GlobalId| !source.ir.global_name(id).is_empty() && is_discardable(source, id);
        let is_wanted =
            |id: GlobalId| if chosen.is_empty() { namesake(id).is_some() || !may_go(id) } else { chosen.contains(&id) };
        let functions: Vec<_> = source.ir.globals.ids().filter(|&id| is_defined(source, id) && is_wanted(id)).collect();
        let done = AtomicUsize::new(0);
        let check = |&id: &GlobalId| {
            let verdict = match namesake(id) {
                Some(other) => self.check(source, id, target, other)?,
                None => Verdict::Unknown("the target defines no function of this name".into()),
            };
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, functions.len());
            Ok(Checked { function: source.ir.display_global(id).to_string(), verdict })
        };
        functions.par_iter().with_max_len(1).map(check).collect()
    }

    fn check(&self, source: &Module, own: GlobalId, target: &Module, other: GlobalId) -> Result<Verdict> {
        let (own, other) =
            (source.blame(Function::new(&source.ir, own))?, target.blame(Function::new(&target.ir, other))?);
        Ok(match engine::check(&own, &other, &self.options).map_err(|why| Error::new(ErrorKind::Usage, why))? {
            engine::Verdict::Identical => Verdict::Identical,
            engine::Verdict::Proved => Verdict::Proved,
            engine::Verdict::Refuted(found) => {
                match found
                    .replay
                    .as_ref()
                    .and_then(|replay| replay::confirms(&own, &other, replay, self.options.model))
                {
                    Some(false) => {
                        Verdict::Unknown("the interpreter does not confirm the solver's counterexample".into())
                    }
                    confirmed => Verdict::Refuted(Box::new(Counterexample::new(*found, confirmed.is_some()))),
                }
            }
            engine::Verdict::Unknown(reason) => Verdict::Unknown(reason),
        })
    }
}

fn is_defined(module: &Module, id: GlobalId) -> bool {
    module.ir.globals[id].as_function().is_some() && !module.ir.globals[id].is_declaration()
}

fn is_discardable(module: &Module, id: GlobalId) -> bool {
    use palisade_ir::Linkage::*;
    matches!(module.ir.globals[id].linkage, Internal | Private | LinkOnce | LinkOnceOdr | AvailableExternally)
}

fn find(module: &Module, name: &str) -> Result<GlobalId> {
    module.ir.find_global(name).filter(|&id| is_defined(module, id)).ok_or_else(|| {
        let message = format!("no function {} is defined", display_name('@', name.as_bytes()));
        Error::new(ErrorKind::Usage, message).in_file(module.source.name())
    })
}

impl Counterexample {
    fn new(found: engine::Counterexample, replayed: bool) -> Self {
        let named = |values: Vec<(String, String)>| {
            values.into_iter().map(|(name, value)| NamedValue { name, value }).collect()
        };
        let [source, target] = found.runs.map(|engine::Run { values, omitted, calls, outcome }| Run {
            values: named(values),
            omitted,
            calls,
            outcome,
        });
        Self { reason: found.reason, inputs: named(found.inputs), source, target, memory: found.memory, replayed }
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |f: &mut fmt::Formatter<'_>, values: &[NamedValue]| {
            values.iter().try_for_each(|it| writeln!(f, "    {} = {}", it.name, it.value))
        };
        writeln!(f, "{}", self.reason)?;
        if !self.inputs.is_empty() {
            writeln!(f, "  inputs")?;
            list(f, &self.inputs)?;
        }
        for (side, run) in [("source", &self.source), ("target", &self.target)] {
            writeln!(f, "  {side}")?;
            if run.omitted > 0 {
                writeln!(f, "    ({} earlier values)", run.omitted)?;
            }
            list(f, &run.values)?;
            run.calls.iter().try_for_each(|call| writeln!(f, "    calls {call}"))?;
            writeln!(f, "    {}", run.outcome)?;
        }
        let replay = self.replayed.then_some("the interpreter confirms this");
        self.memory.as_deref().into_iter().chain(replay).try_for_each(|note| writeln!(f, "  {note}"))
    }
}

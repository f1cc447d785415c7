//! The one loop that runs, times, dumps and checks the passes.

use std::cell::Cell;
use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use palisade_ir::{Body, Error, GlobalId, Module, Result};

use crate::edit::{Editor, Point, Snippet};
use crate::fragment::Fragment;
use crate::lir::ENTRY;
use crate::opt::Unit;
use crate::passes::{self, Action, AddedPass, Pass, Subject};
use crate::{Clearing, Target, lower, mir, regalloc, select};

#[derive(Clone, Default)]
pub struct Options {
    /// For each function that makes no request of its own.
    pub clearing: Clearing,
    pub sandbox: bool,
    pub jump_tables: bool,
    pub added_passes: Vec<Arc<dyn AddedPass>>,
    /// Passes that run only when they are named.
    pub machine_passes: Vec<String>,
    /// Optional passes to leave out, which narrows down a miscompilation.
    pub disabled_passes: Vec<String>,
    /// Runs the symbolic checker on every allocation.
    pub verify_each: bool,
    pub time_passes: bool,
    /// Names of passes, `all`, or `last` for the code as it is encoded.
    pub print_after: Vec<String>,
    pub print_function: Option<String>,
}

/// The passes that some options choose.
pub struct Pipeline<T: Target> {
    options: Options,
    /// Each with whether to print the function after it.
    passes: Vec<(Pass<T>, bool)>,
}

impl<T: Target> Pipeline<T> {
    /// Fails if the options name a pass that does not exist.
    pub fn new(options: Options) -> Result<Self> {
        Ok(Self { passes: passes::chosen(&options)?, options })
    }
}

/// A code generator for one module. Threads share it, and each has its own [`Worker`].
pub struct Backend<'m, T: Target> {
    module: &'m Module,
    facts: lower::ModuleFacts,
    options: Options,
    passes: Vec<(Pass<T>, bool)>,
}

impl<'m, T: Target> Backend<'m, T> {
    /// The module must be verified, and so must each body before it is compiled.
    pub fn new(module: &'m Module, Pipeline { options, passes }: Pipeline<T>) -> Result<Self> {
        T::check_module(module)?;
        Ok(Self { module, facts: lower::ModuleFacts::new(module, &options)?, options, passes })
    }

    /// What the options, or its own request, make a function clear.
    pub fn clearing_of(&self, function: GlobalId) -> Clearing {
        self.facts.clearing_of(function)
    }

    pub fn worker(&self) -> Worker<'_, T> {
        let (lowering, selection, allocation, mir, dump) = Default::default();
        let times = vec![Duration::ZERO; self.passes.len()];
        Worker { backend: self, unit: Unit::new(T::WORD), lowering, selection, allocation, mir, times, dump }
    }
}

thread_local! {
    static CURRENT_PASS: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// The pass that this thread is in, for a panic hook.
pub fn current_pass() -> Option<&'static str> {
    CURRENT_PASS.get()
}

/// The storage that one thread reuses from function to function.
pub struct Worker<'b, T: Target> {
    backend: &'b Backend<'b, T>,
    unit: Unit,
    lowering: lower::Scratch,
    selection: select::Scratch,
    allocation: regalloc::Scratch<T>,
    mir: mir::Function<T>,
    times: Vec<Duration>,
    dump: String,
}

/// The compilation of one function.
pub(crate) struct Job<'j, 'b, T: Target> {
    worker: &'j mut Worker<'b, T>,
    target: T,
    function: GlobalId,
    body: &'j Body,
    is_selected: bool,
    fragment: Fragment,
}

impl<T: Target> Worker<'_, T> {
    pub fn compile(&mut self, function: GlobalId, body: &Body) -> Result<Fragment> {
        let module = self.backend.module;
        let outcome = self.run_passes(function, body);
        CURRENT_PASS.set(None);
        outcome.map_err(|error| {
            error.at(module.globals[function].place).within(format_args!("in {}", module.display_global(function)))
        })
    }

    fn run_passes(&mut self, function: GlobalId, body: &Body) -> Result<Fragment> {
        let Backend { module, options, passes, .. } = self.backend;
        let attributes = module.globals[function].as_function().expect("a function").attributes;
        let target = T::for_function(module, module.attributes.of_function(attributes), options)?;
        let is_shown =
            options.print_function.as_ref().is_none_or(|name| name.as_bytes() == module.global_name(function));
        let mut job = Job { worker: self, target, function, body, is_selected: false, fragment: Fragment::default() };
        for (index, ((pass, action), is_printed)) in passes.iter().enumerate() {
            CURRENT_PASS.set(Some(pass.name));
            let start = options.time_passes.then(Instant::now);
            let has_changed = match action {
                Action::BuiltIn(run) => run(&mut job).map(|()| true)?,
                Action::Added(added) => {
                    job.run_added(&**added).map_err(|error| error.within(format_args!("pass `{}`", pass.name)))?
                }
            };
            let worker = &mut *job.worker;
            worker.times[index] += start.map_or(Duration::ZERO, |start| start.elapsed());
            if *is_printed && is_shown {
                let code: &dyn std::fmt::Display = match job.is_selected {
                    _ if !has_changed => &"; unchanged\n",
                    true => &worker.mir,
                    false => &*worker.unit.b,
                };
                writeln!(worker.dump, "; {} after {}\n{code}", module.display_global(function), pass.name)
                    .expect("a string takes anything");
            }
        }
        Ok(job.fragment)
    }

    /// What [`Options::print_after`] has printed since the last call.
    pub fn take_dump(&mut self) -> String {
        std::mem::take(&mut self.dump)
    }

    /// The time that this worker has spent in each pass, if [`Options::time_passes`] is set.
    pub fn timings(&self) -> Vec<(&'static str, Duration)> {
        self.backend.passes.iter().map(|((pass, _), _)| pass.name).zip(self.times.iter().copied()).collect()
    }
}

impl<T: Target> Job<'_, '_, T> {
    pub fn unit(&mut self) -> &mut Unit {
        &mut self.worker.unit
    }

    pub fn mir(&mut self) -> &mut mir::Function<T> {
        &mut self.worker.mir
    }

    pub fn on_target<R>(&mut self, pass: impl FnOnce(&T, &mut mir::Function<T>) -> R) -> R {
        pass(&self.target, &mut self.worker.mir)
    }

    pub fn on_unit(&mut self, pass: fn(&dyn crate::Isa, &mut Unit)) {
        pass(&self.target, &mut self.worker.unit);
    }

    pub fn estimate_flow(&mut self) {
        self.worker.unit.flow.compute(&mut self.worker.unit.b);
    }

    /// No edge leads back to the entry, so the no-op runs once a call.
    pub fn insert_no_op(&mut self) -> Result<()> {
        let mut editor = Editor::new(&self.target, &mut self.worker.mir);
        editor.insert(Point { block: ENTRY, index: 0 }, &Snippet::NoOp)?;
        editor.finish();
        Ok(())
    }

    fn run_added(&mut self, pass: &dyn AddedPass) -> Result<bool> {
        let subject = Subject { module: self.worker.backend.module, function: self.function, body: self.body };
        let mut editor = Editor::new(&self.target, &mut self.worker.mir);
        match (pass.run(subject, &mut editor)?, editor.finish()) {
            (false, true) => Err(Error::invalid("it inserted code, but says that it changed nothing")),
            (has_changed, _) => Ok(has_changed),
        }
    }

    pub fn confine(&mut self) -> Result<()> {
        if self.worker.backend.options.sandbox { self.on_target(T::confine) } else { Ok(()) }
    }

    pub fn encode(&mut self) -> Result<()> {
        self.target.encode(&mut self.worker.mir, self.body).map(|fragment| self.fragment = fragment)
    }

    pub fn lower(&mut self) -> Result<()> {
        let Worker { backend, unit, lowering, .. } = &mut *self.worker;
        lower::run((backend.module, &backend.facts), (self.function, self.body), &self.target, &mut unit.b, lowering)?;
        unit.flow.compute_edges(&mut unit.b);
        Ok(())
    }

    pub fn select(&mut self) {
        let Worker { unit, mir, selection, .. } = &mut *self.worker;
        select::run(&self.target, unit, self.body.blocks.len() as u32, mir, selection);
        self.is_selected = true;
    }

    pub fn allocate(&mut self) {
        let Worker { backend, unit, mir, allocation, .. } = &mut *self.worker;
        regalloc::run(&self.target, mir, &unit.flow, allocation);
        if backend.options.verify_each
            && let Err(fault) = regalloc::check::run(self.target.allocatable(), mir)
        {
            panic!("the register allocation is wrong: {fault}");
        }
    }
}

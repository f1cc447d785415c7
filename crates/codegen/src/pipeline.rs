//! The list of passes, and the one loop that runs, times, dumps and checks them.

use std::fmt::Write;
use std::time::{Duration, Instant};

use palisade_ir::{Body, Error, GlobalId, Module, Result};

use crate::fragment::Fragment;
use crate::lir::ENTRY;
use crate::opt::{self, Unit};
use crate::{Target, frame, lower, mir, place, regalloc, select, thread};

#[derive(Clone, Debug, Default)]
pub struct Options {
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

struct Pass<T: Target> {
    name: &'static str,
    presence: Presence,
    run: fn(&mut Job<'_, '_, T>) -> Result<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Required,
    Optional,
    OnRequest,
}

fn all_passes<T: Target>() -> Vec<Pass<T>> {
    macro_rules! pass {
        ($presence:ident $name:literal, |$job:ident| $run:expr) => {
            Pass::<T> { name: $name, presence: Presence::$presence, run: |$job| Outcome::into_result($run) }
        };
    }
    vec![
        pass!(Required "lower", |job| job.lower()),
        pass!(Optional "promote", |job| opt::promote::run(&mut job.worker.unit)),
        pass!(Required "simplify", |job| opt::simplify::run(&mut job.worker.unit)),
        pass!(Required "dead", |job| opt::dead::run(&mut job.worker.unit)),
        pass!(Optional "branches", |job| opt::branches::run(&mut job.worker.unit)),
        // The passes from here to allocation leave the blocks and edges alone.
        pass!(Required "flow", |job| job.worker.unit.flow.compute(&mut job.worker.unit.b)),
        pass!(Optional "hoist", |job| opt::hoist::run(&mut job.worker.unit)),
        pass!(Optional "sink", |job| opt::sink::run(&mut job.worker.unit)),
        pass!(Required "select", |job| job.select()),
        pass!(Required "regalloc", |job| job.allocate()),
        pass!(Required "thread", |job| thread::skip_empty_blocks(&mut job.worker.mir)),
        // Follows allocation, which decides the spill slots and the registers to save.
        pass!(Required "frame", |job| frame::run(&job.target, &mut job.worker.mir)),
        pass!(Optional "copy-dispatch", |job| thread::copy_dispatch(&mut job.worker.mir)),
        pass!(Optional "place", |job| place::run(&mut job.worker.mir)),
        pass!(Optional "copy-tails", |job| thread::copy_short_tails(&mut job.worker.mir)),
        pass!(Optional "peephole", |job| job.target.peephole(&mut job.worker.mir)),
        pass!(OnRequest "nop", |job| insert_no_op(&mut job.worker.mir)),
        pass!(Required "encode", |job| job.target.encode(&job.worker.mir, job.body).map(|code| job.fragment = code)),
    ]
}

/// Lets a pass that cannot fail return nothing.
trait Outcome {
    fn into_result(self) -> Result<()>;
}

impl Outcome for () {
    fn into_result(self) -> Result<()> {
        Ok(())
    }
}

impl Outcome for Result<()> {
    fn into_result(self) -> Result<()> {
        self
    }
}

/// No edge leads back to the entry, so the no-op runs once a call.
fn insert_no_op<T: Target>(function: &mut mir::Function<T>) {
    let no_op = function.inst(mir::Op::Target(T::NO_OP), &[]);
    function.blocks[ENTRY].insts.insert(0, no_op);
}

/// A code generator for one module. Threads share it, and each has its own [`Worker`].
pub struct Backend<'m, T: Target> {
    module: &'m Module,
    facts: lower::ModuleFacts,
    options: Options,
    /// Each with whether to print the function after it.
    passes: Vec<(Pass<T>, bool)>,
}

impl<'m, T: Target> Backend<'m, T> {
    /// The module must be verified, and so must each body before it is compiled.
    pub fn new(module: &'m Module, options: &Options) -> Result<Self> {
        let all = all_passes::<T>();
        let check_names = |given: &[String], what: &str, extra: &[&'static str], presence: Option<Presence>| {
            let known = all.iter().filter(|pass| presence.is_none_or(|presence| pass.presence == presence));
            let known: Vec<&str> = known.map(|pass| pass.name).chain(extra.iter().copied()).collect();
            let unknown = given.iter().find(|name| !known.contains(&name.as_str()));
            unknown.map_or(Ok(()), |name| {
                Err(Error::invalid(format!("there is no {what} `{name}`; choose from: {}", known.join(", "))))
            })
        };
        check_names(&options.machine_passes, "machine pass", &[], Some(Presence::OnRequest))?;
        check_names(&options.disabled_passes, "optional pass", &[], Some(Presence::Optional))?;
        check_names(&options.print_after, "pass", &["all", "last"], None)?;
        T::check_module(module)?;
        let has = |list: &[String], name: &str| list.iter().any(|other| other == name);
        let runs = |pass: &Pass<T>| {
            !has(&options.disabled_passes, pass.name)
                && (pass.presence != Presence::OnRequest || has(&options.machine_passes, pass.name))
        };
        let with_printing = |pass: Pass<T>| {
            let is_printed = [pass.name, if pass.name == "encode" { "last" } else { "all" }]
                .iter()
                .any(|name| has(&options.print_after, name));
            (pass, is_printed)
        };
        let passes = all.into_iter().filter(runs).map(with_printing).collect();
        Ok(Self { module, facts: lower::ModuleFacts::new(module)?, options: options.clone(), passes })
    }

    pub fn worker(&self) -> Worker<'_, T> {
        let (lowering, selection, allocation, mir, dump) = Default::default();
        let times = vec![Duration::ZERO; self.passes.len()];
        Worker { backend: self, unit: Unit::new(T::WORD), lowering, selection, allocation, mir, times, dump }
    }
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
struct Job<'j, 'b, T: Target> {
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
        self.run_passes(function, body).map_err(|error| {
            error.at(module.globals[function].place).within(format_args!("in {}", module.display_global(function)))
        })
    }

    fn run_passes(&mut self, function: GlobalId, body: &Body) -> Result<Fragment> {
        let Backend { module, options, passes, .. } = self.backend;
        let attributes = module.globals[function].as_function().expect("a function").attributes;
        let target = T::for_function(module, module.attributes.of_function(attributes))?;
        let is_shown =
            options.print_function.as_ref().is_none_or(|name| name.as_bytes() == module.global_name(function));
        let mut job = Job { worker: self, target, function, body, is_selected: false, fragment: Fragment::default() };
        for (index, (pass, is_printed)) in passes.iter().enumerate() {
            let start = options.time_passes.then(Instant::now);
            (pass.run)(&mut job)?;
            let worker = &mut *job.worker;
            worker.times[index] += start.map_or(Duration::ZERO, |start| start.elapsed());
            if *is_printed && is_shown {
                let code: &dyn std::fmt::Display = if job.is_selected { &worker.mir } else { &*worker.unit.b };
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
        self.backend.passes.iter().map(|(pass, _)| pass.name).zip(self.times.iter().copied()).collect()
    }
}

impl<T: Target> Job<'_, '_, T> {
    fn lower(&mut self) -> Result<()> {
        let Worker { backend, unit, lowering, .. } = &mut *self.worker;
        lower::run((backend.module, &backend.facts), (self.function, self.body), &self.target, &mut unit.b, lowering)?;
        unit.flow.compute_edges(&mut unit.b);
        Ok(())
    }

    fn select(&mut self) {
        let Worker { unit, mir, selection, .. } = &mut *self.worker;
        select::run(&self.target, unit, self.body.blocks.len() as u32, mir, selection);
        self.is_selected = true;
    }

    fn allocate(&mut self) {
        let Worker { backend, unit, mir, allocation, .. } = &mut *self.worker;
        regalloc::run(&self.target, mir, &unit.flow, allocation);
        if backend.options.verify_each
            && let Err(fault) = regalloc::check::run(mir)
        {
            panic!("the register allocation is wrong: {fault}");
        }
    }
}

//! The list of passes: the built-in ones in order, and where the added ones go among them.

use std::sync::Arc;

use palisade_ir::{Body, Error, GlobalId, Module, Result};

use crate::edit::Machine;
use crate::pipeline::Job;
use crate::{Options, Target, clear, frame, opt, place, tails, thread};

/// A machine pass from outside this crate.
pub trait AddedPass: Send + Sync {
    fn name(&self) -> &'static str;

    fn summary(&self) -> &'static str;

    fn position(&self) -> Position;

    /// Whether it runs only if [`Options::machine_passes`] names it.
    fn is_on_request(&self) -> bool;

    /// Returns whether it changed the function.
    fn run(&self, subject: Subject<'_>, machine: &mut dyn Machine) -> Result<bool>;
}

/// What a function was compiled from.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub module: &'a Module,
    pub function: GlobalId,
    pub body: &'a Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    After(&'static str),
    Before(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    OnRequest,
}

#[derive(Clone, Copy, Debug)]
pub struct PassEntry {
    pub name: &'static str,
    pub summary: &'static str,
    pub presence: Presence,
}

pub(crate) enum Action<T: Target> {
    BuiltIn(fn(&mut Job<'_, '_, T>) -> Result<()>),
    Added(Arc<dyn AddedPass>),
}

pub(crate) type Pass<T> = (PassEntry, Action<T>);

/// Added passes go between these two. Before the one the frame is unknown; after the other nothing may change.
const OPEN_SPAN: [&str; 2] = ["frame", "sandbox"];

#[rustfmt::skip]
fn built_in<T: Target>() -> Vec<Pass<T>> {
    macro_rules! passes {
        ($job:ident; $($presence:ident $name:literal $summary:literal $run:expr;)*) => {
            vec![$((
                PassEntry { name: $name, summary: $summary, presence: Presence::$presence },
                Action::<T>::BuiltIn(|$job| Outcome::into_result($run)),
            )),*]
        };
    }
    passes! { job;
        Required "lower" "turns LLVM IR into low-level IR" job.lower();
        Optional "promote" "moves stack slots into values" opt::promote::run(job.unit());
        Optional "bytes" "joins narrow loads and stores" job.on_unit(opt::bytes::run);
        Required "simplify" "folds what lowering made" opt::simplify::run(job.unit());
        Required "dead" "drops unused values" opt::dead::run(job.unit());
        Optional "branches" "splits branches on `and` and `or`" opt::branches::run(job.unit());
        // The passes from here to allocation leave the blocks and edges alone.
        Required "flow" "finds loops and how often blocks run" job.estimate_flow();
        Optional "hoist" "moves invariant values out of loops" opt::hoist::run(job.unit());
        Optional "sink" "moves values to colder paths" opt::sink::run(job.unit());
        Required "select" "chooses instructions" job.select();
        Required "regalloc" "assigns registers" job.allocate();
        Required "thread" "skips blocks that only jump" thread::skip_empty_blocks(job.mir());
        // Follows allocation, which decides the spill slots and the registers to save.
        Required "frame" "lays out the frame and adds its code" job.on_target(frame::run);
        Optional "share-tails" "merges blocks that end alike" tails::run(job.mir());
        Required "clear-stack" "zeroes frames, where that is asked for" job.on_target(clear::run);
        Optional "copy-dispatch" "gives each handler its own indirect jump" thread::copy_dispatch(job.mir());
        Optional "place" "orders the blocks" place::run(job.mir());
        Optional "copy-tails" "replaces jumps to short blocks by copies" thread::copy_short_tails(job.mir());
        Optional "peephole" "shortens instructions" job.on_target(T::peephole);
        OnRequest "nop" "puts a no-op first in every function" job.insert_no_op();
        Required "sandbox" "enforces the sandbox's rules, if it is asked for" job.confine();
        Required "encode" "writes machine code and its tables" job.encode();
    }
}

/// Every pass that `options` knows, in order, whether or not it is to run.
pub fn list_passes<T: Target>(options: &Options) -> Result<Vec<PassEntry>> {
    Ok(all::<T>(options)?.into_iter().map(|pass| pass.0).collect())
}

fn all<T: Target>(options: &Options) -> Result<Vec<Pass<T>>> {
    let mut passes = built_in();
    for added in &options.added_passes {
        let (name, find) = (added.name(), |name| passes.iter().position(|pass| pass.0.name == name));
        if find(name).is_some() || ["", "all", "last"].contains(&name) {
            return Err(Error::invalid(format!("a machine pass cannot be named `{name}`: the name is taken")));
        }
        let [first, last] = OPEN_SPAN.map(|name| find(name).expect("a built-in pass"));
        let (index, (relation, other)) = match added.position() {
            // Passes that follow the same one run in the order of their adding.
            position @ Position::After(other) => {
                let is_sibling =
                    |pass: &&Pass<T>| matches!(&pass.1, Action::Added(pass) if pass.position() == position);
                let after_siblings =
                    |index: usize| index + 1 + passes[index + 1..].iter().take_while(is_sibling).count();
                (find(other).map(after_siblings), ("follow", other))
            }
            Position::Before(other) => (find(other), ("precede", other)),
        };
        let index = index.filter(|&index| first < index && index <= last).ok_or_else(|| {
            let known = Vec::from_iter(passes[first..=last].iter().map(|pass| pass.0.name)).join(", ");
            Error::invalid(format!(
                "the machine pass `{name}` cannot {relation} `{other}`; it must go between two of: {known}"
            ))
        })?;
        let presence = if added.is_on_request() { Presence::OnRequest } else { Presence::Optional };
        passes.insert(index, (PassEntry { name, summary: added.summary(), presence }, Action::Added(added.clone())));
    }
    Ok(passes)
}

/// The passes to run, each with whether to print the function after it.
pub(crate) fn chosen<T: Target>(options: &Options) -> Result<Vec<(Pass<T>, bool)>> {
    let all = all::<T>(options)?;
    let check_names = |given: &[String], what: &str, extra: &[&'static str], presence: Option<Presence>| {
        let known = all.iter().filter(|pass| presence.is_none_or(|presence| pass.0.presence == presence));
        let known: Vec<&str> = known.map(|pass| pass.0.name).chain(extra.iter().copied()).collect();
        let unknown = given.iter().find(|name| !known.contains(&name.as_str()));
        unknown.map_or(Ok(()), |name| {
            Err(Error::invalid(format!("there is no {what} `{name}`; choose from: {}", known.join(", "))))
        })
    };
    check_names(&options.machine_passes, "machine pass", &[], Some(Presence::OnRequest))?;
    check_names(&options.disabled_passes, "optional pass", &[], Some(Presence::Optional))?;
    check_names(&options.print_after, "pass", &["all", "last"], None)?;
    let has = |list: &[String], name: &str| list.iter().any(|other| other == name);
    let runs = |(entry, _): &Pass<T>| {
        !has(&options.disabled_passes, entry.name)
            && (entry.presence != Presence::OnRequest || has(&options.machine_passes, entry.name))
    };
    let with_printing = |pass: Pass<T>| {
        let names = [pass.0.name, if pass.0.name == "encode" { "last" } else { "all" }];
        (pass, names.iter().any(|name| has(&options.print_after, name)))
    };
    Ok(all.into_iter().filter(runs).map(with_printing).collect())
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

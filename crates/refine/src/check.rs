//! Decides whether one function refines another.
//!
//! Two formulas are built from the two runs. Where the *possible* one is false the target refines the source; where
//! the *certain* one is true it does not. A verdict needs one or the other, and all between them is unknown.

use std::time::{Duration, Instant};

use palisade_ir::{AttrKind, Type};
use palisade_semantics::{Bits, Lane, Model, flushes_subnormals};

use crate::compare::Comparison;
use crate::describe::describe;
use crate::function::Function;
use crate::logic::{Example, Question, Search, Side, Solver, Stop, Term, Terms, Traits};
use crate::report::{Counterexample, Reporter};
use crate::run::{Behaviour, Pairing, Setting, TERM_LIMIT, run};
use crate::value::{Place, Scalar, Value, scalar_types};
use crate::world::{BLOCK_BITS, Findings, World};

/// Terms and the history of memory are walked by recursion, to a depth that only their number limits.
const STACK_BYTES: usize = 1 << 30;
const FIRST_BOUND: u32 = 2;

#[derive(Clone, Debug)]
pub struct Options {
    pub model: Model,
    pub solver: Solver,
    /// For one pair of functions.
    pub time_limit: Duration,
    /// How often a nest of loops may go round.
    pub unroll: u32,
    /// Whether a callee that has a body may do anything all the same.
    pub opaque_callees: bool,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    /// The two are the same but for names and debug information.
    Identical,
    Proved,
    Refuted(Box<Counterexample>),
    Unknown(String),
}

/// Whether `target` may replace `source`. The error says why the solver cannot be run.
pub fn check(source: &Function<'_>, target: &Function<'_>, options: &Options) -> Result<Verdict, String> {
    let work = || match decide([source, target], options) {
        Ok(verdict) => Ok(verdict),
        Err(Stop::Broken(why)) => Err(why),
        Err(Stop::Unknown(why)) => Ok(Verdict::Unknown(why)),
        Err(Stop::OutOfTime) => Ok(Verdict::Unknown(format!("no answer in {:?}", options.time_limit))),
    };
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(format!("cannot start a thread: {error}")),
    })
}

fn decide(functions: [&Function<'_>; 2], options: &Options) -> Result<Verdict, Stop> {
    let [source, target] = functions;
    let differ = |aspect: &dyn Fn(&Function<'_>) -> String| aspect(source) != aspect(target);
    if differ(&|function| function.module.data_layout().as_str().into()) {
        return Err(Stop::Unknown("the modules have different data layouts".into()));
    }
    if !differ(&|function| describe(function.module, |text| text.function(function.id, &function.body))) {
        return Ok(Verdict::Identical);
    }
    if differ(&|function| describe(function.module, |text| text.ty(function.module.globals[function.id].value_type))) {
        return Err(Stop::Unknown("the functions have different types".into()));
    }
    refuse_odd_settings(functions)?;
    let deadline =
        Instant::now().checked_add(options.time_limit).unwrap_or(Instant::now() + Duration::from_secs(1 << 30));
    let search = Search { solver: &options.solver, deadline };
    let may_be_undef = (0..source.body.param_types.len()).any(|index| !is_well_defined(source, index));
    let phases = if may_be_undef && options.model == Model::Llvm { &[false, true][..] } else { &[false] };
    let (mut bound, mut last_bound) = (FIRST_BOUND.min(options.unroll), None);
    loop {
        let mut worst = Answer::Holds;
        for &with_undef in phases {
            let attempt = Attempt { functions, options, bound, with_undef, search };
            match (attempt.answer(), last_bound) {
                (Ok(Answer::Fails(counterexample)), _) => return Ok(Verdict::Refuted(counterexample)),
                (Ok(Answer::Holds), _) => {}
                (Ok(Answer::Unclear(_)), _) if matches!(worst, Answer::BeyondBound) => {}
                (Ok(answer), _) => worst = answer,
                (Err(Stop::OutOfTime | Stop::Unknown(_)), Some(bound)) => return Err(beyond(bound)),
                (Err(stop), _) => return Err(stop),
            }
        }
        match worst {
            Answer::BeyondBound if bound < options.unroll => {}
            Answer::BeyondBound => return Err(beyond(bound)),
            Answer::Unclear(why) => return Err(Stop::Unknown(why)),
            _ => return Ok(Verdict::Proved),
        }
        (bound, last_bound) = (bound.saturating_mul(4).min(options.unroll), Some(bound));
    }
}

fn beyond(bound: u32) -> Stop {
    Stop::Unknown(format!("a loop may go round more than {bound} times; no counterexample was found up to there"))
}

fn refuse_odd_settings(functions: [&Function<'_>; 2]) -> Result<(), Stop> {
    let pointer = functions[0].module.data_layout().pointer(0);
    let [own, other] = functions.map(|function| function.attributes().has(AttrKind::NullPointerIsValid));
    let [own_entry, other_entry] = functions.map(|function| {
        let entry = function.module.globals[function.id].as_function().expect("it has a body");
        describe(function.module, |text| text.entry(entry))
    });
    // They decide in which registers vectors and floating-point numbers are passed.
    let [own_machine, other_machine] = functions.map(|function| {
        ["target-cpu", "target-features", "use-soft-float"]
            .map(|key| function.attributes().string(&function.module.names, key))
    });
    let flushes = |function: &Function<'_>| flushes_subnormals(function.module, function.attributes());
    let faults = [
        (
            pointer.size_bits != pointer.index_bits
                || !(8..=64).contains(&pointer.size_bits)
                || !pointer.size_bits.is_multiple_of(8),
            "this size of pointer",
        ),
        (own != other, "a change of `null_pointer_is_valid`"),
        (own_entry != other_entry, "a change of the calling convention, `gc`, `prefix` or `prologue`"),
        (own_machine != other_machine, "a change of the processor or its features"),
        (functions.into_iter().any(flushes), "flushing subnormal numbers"),
    ];
    faults
        .iter()
        .find(|fault| fault.0)
        .map_or(Ok(()), |fault| Err(Stop::Unknown(format!("{} is not supported", fault.1))))
}

/// Whether the source is undefined unless this argument is neither poison nor undef.
fn is_well_defined(source: &Function<'_>, index: usize) -> bool {
    use AttrKind::*;
    [NoUndef, Dereferenceable, DereferenceableOrNull, ByVal]
        .into_iter()
        .any(|kind| source.param_attributes(index).has(kind))
}

enum Answer {
    Holds,
    Fails(Box<Counterexample>),
    BeyondBound,
    Unclear(String),
}

struct Attempt<'a> {
    functions: [&'a Function<'a>; 2],
    options: &'a Options,
    bound: u32,
    /// Whether to look at the inputs of which some are undef, or at all the others. Those are far easier.
    with_undef: bool,
    search: Search<'a>,
}

struct Runs<'t> {
    world: World<'t>,
    inputs: Vec<Value<'t>>,
    /// What this attempt takes for granted of the inputs.
    premise: Term<'t>,
    behaviours: [Behaviour<'t>; 2],
}

impl Attempt<'_> {
    fn answer(&self) -> Result<Answer, Stop> {
        let terms = Terms::default();
        let mut runs = self.run_both(&terms, &Default::default())?;
        if let Some(pairings) = Pairing::of(&runs.behaviours[0], &runs.behaviours[1]) {
            runs = self.run_both(&terms, &pairings)?;
        }
        let (world, [source, target]) = (&runs.world, &runs.behaviours);
        let comparison = Comparison::new(world, self.functions, source, target);
        if comparison.is_cut_short() {
            return Err(Stop::Unknown(format!("the comparison needs more than {TERM_LIMIT} terms")));
        }
        let dies = |block| {
            [source, target].iter().flat_map(|side| &side.locals).any(|local| local.dies && local.covers(block))
        };
        let facts = world.finish(dies);
        let (doubts, minor_doubts) = (world.doubts.take(), world.minor_doubts.take());

        let is_defined = runs.premise & !source.is_undefined();
        let (target_undefined, beyond) = (target.is_undefined(), source.beyond_bound | target.beyond_bound);
        let fails = target_undefined | target.gaps.any(&terms) | (comparison.possible.any(&terms) & !beyond);
        let is_sure = !(doubts.any(&terms)
            | minor_doubts.any(&terms)
            | source.gaps.any(&terms)
            | target.gaps.any(&terms)
            | source.beyond_bound);
        let surely_fails = is_sure & (target_undefined | (comparison.certain.any(&terms) & !target.beyond_bound));
        let find = |condition| {
            self.search.find(&Question { formula: is_defined & condition, facts, pairs: &comparison.pairs })
        };

        let Some(mut example) = find(fails | beyond)? else { return Ok(Answer::Holds) };
        let mut reason = first_reason(&mut example, &[&target.gaps, &source.gaps, &doubts, &minor_doubts]);
        let certain = is_defined & surely_fails;
        if certain.has(Traits::PLACEMENT | Traits::LOOSE) {
            let cause = if certain.has(Traits::LOOSE) { "fast-math rewrites" } else { "where a local lies" };
            reason = Some(format!("the verdict may depend on {cause}"));
        } else {
            let is_final =
                surely_fails == fails | beyond || (!certain.has(Traits::SOURCE_CHOICE) && example.holds(certain));
            let reporter = Reporter {
                functions: self.functions,
                world,
                inputs: &runs.inputs,
                behaviours: [source, target],
                comparison: &comparison,
            };
            if is_final {
                return Ok(Answer::Fails(reporter.counterexample(&mut example, certain).into()));
            }
            if let Some(mut example) = find(surely_fails)? {
                return Ok(Answer::Fails(reporter.counterexample(&mut example, certain).into()));
            }
        }
        if example.holds(beyond) || (!beyond.never() && find(beyond)?.is_some()) {
            return Ok(Answer::BeyondBound);
        }
        let fault = target.undefined.iter().find(|fault| example.holds(fault.condition));
        let difference = fault.map(|fault| format!("the target has undefined behaviour ({})", fault.reason));
        let difference = difference.or_else(|| first_reason(&mut example, &[&comparison.possible]));
        Ok(Answer::Unclear(match (difference, reason) {
            (Some(difference), Some(reason)) if !difference.contains(&reason) && !reason.contains(&difference) => {
                format!("perhaps {difference}, but {reason}")
            }
            (_, Some(reason)) => reason,
            (difference, None) => format!("it cannot be ruled out that {}", difference.unwrap_or("they differ".into())),
        }))
    }

    fn run_both<'t>(&self, terms: &'t Terms, pairings: &[Pairing; 2]) -> Result<Runs<'t>, Stop> {
        let source = self.functions[0];
        let world =
            World::new(terms, self.options.model, source.module, source.attributes().has(AttrKind::NullPointerIsValid));
        let stop = |error: palisade_ir::Error| {
            if Instant::now() > self.search.deadline { Stop::OutOfTime } else { Stop::Unknown(error.message().into()) }
        };
        let mut premise = terms.truth(!self.with_undef);
        let inputs = (0..source.body.param_types.len()).map(|index| self.input(&world, index, &mut premise));
        let inputs: Vec<_> = inputs.collect::<Result<_, _>>().map_err(stop)?;
        let setting = Setting {
            world: &world,
            inputs: &inputs,
            bound: self.bound,
            opaque_callees: self.options.opaque_callees,
            deadline: self.search.deadline,
        };
        let run =
            |side: Side| run(self.functions[side as usize], side, &pairings[side as usize], &setting).map_err(stop);
        let behaviours = [run(Side::Source)?, run(Side::Target)?];
        Ok(Runs { world, inputs, premise, behaviours })
    }

    fn input<'t>(&self, world: &World<'t>, index: usize, some_undef: &mut Term<'t>) -> palisade_ir::Result<Value<'t>> {
        let (source, terms) = (self.functions[0], world.terms);
        let scalar = |(position, ty): (usize, Type)| {
            let part = |name: &str, width: u32| terms.input(&format!("argument {index} {position} {name}"), width);
            let width = source.module.bit_width(ty).expect("a scalar has a width") as u32;
            let (bits, block) = (part("bits", width), part("block", BLOCK_BITS - 1));
            let make = |bits: Term<'t>, block: Term<'t>| match ty {
                Type::PTR => Scalar::pointer(Place { block: block.zext(BLOCK_BITS), offset: bits }),
                _ => Scalar::defined(bits),
            };
            let mut scalar = make(bits, block);
            if ty == Type::PTR {
                world.is_null_if_zero(scalar.place().block, bits);
            }
            if is_well_defined(source, index) {
                return scalar;
            }
            if self.with_undef {
                *some_undef = *some_undef | part("undef", 1);
                scalar = Scalar::pick(part("undef", 1), make(bits.undef(), block.undef()), scalar);
            }
            let poison = part("poison", if self.options.model == Model::Llvm { 1 } else { width }).sext(width);
            Scalar { lane: Lane { poison, ..scalar.lane }, ..scalar }
        };
        Ok(scalar_types(source.module, source.body.param_types[index])?.into_iter().enumerate().map(scalar).collect())
    }
}

pub fn first_reason<'t>(example: &mut Example<'t>, lists: &[&Findings<'t>]) -> Option<String> {
    lists
        .iter()
        .flat_map(|findings| &findings.list)
        .find(|finding| example.holds(finding.condition))
        .map(|finding| finding.reason.clone())
}

//! Runs one function on symbols, along all its paths at once, and records all that can be seen of it.
//!
//! A run goes on after undefined behaviour, with values that mean nothing. Where the rules are unclear or are not
//! modelled it records a *gap*: no proof goes through a gap in the target, and no counterexample through any.

mod access;
mod alias;
mod attribute;
mod builtin;
mod call;
mod constant;
mod event;
mod flow;
mod instruction;
mod intrinsic;
mod libc;
mod library;
mod local;
mod pointer;
mod site;

use std::time::Instant;

use palisade_ir::{self as ir, AttrKind, AttrSetData, Error, InstId, Result, Table, Type, ValueKind};
use palisade_semantics::Bits;
use rustc_hash::FxHashMap;

pub use access::TypedAccess;
pub use alias::{Access, Observation};
pub use attribute::Effects;
pub use event::{Event, View};
pub use local::{Local, Pairing};

use crate::function::Function;
use crate::logic::{Side, Term};
use crate::memory::Memory;
use crate::value::{Scalar, Undefs, Value};
use crate::world::{Findings, World};
use flow::State;

/// A function that needs more terms than this is given up.
pub const TERM_LIMIT: usize = 1 << 20;
/// Calls, accesses and edges are compared in pairs, so there is a limit on each too.
const LIST_LIMIT: usize = 1 << 12;

pub struct Behaviour<'t> {
    /// In the order of the run.
    pub undefined: Vec<Fault<'t>>,
    pub gaps: Findings<'t>,
    /// Whether a loop goes round more often than the bound.
    pub beyond_bound: Term<'t>,
    pub returns: Term<'t>,
    /// Seen twice, so that undef shows.
    pub result: Vec<[Scalar<'t>; 2]>,
    /// Memory on return.
    pub memory: Vec<View<'t>>,
    pub events: Vec<Event<'t>>,
    pub accesses: Vec<Access<'t>>,
    pub observations: Vec<Observation<'t>>,
    /// Whether a parameter that limits accesses goes where it is not followed.
    pub leaks: bool,
    pub typed: Vec<TypedAccess<'t>>,
    pub locals: Vec<Local<'t>>,
    /// The locals that other code may see, in the order in which that first happens.
    pub exposed: Vec<usize>,
    /// Each value that is computed, with the condition for it.
    pub trace: Vec<(Term<'t>, InstId, Value<'t>)>,
}

impl<'t> Behaviour<'t> {
    pub fn is_undefined(&self) -> Term<'t> {
        self.returns.terms.any(self.undefined.iter().map(|fault| fault.condition))
    }
}

pub struct Fault<'t> {
    pub condition: Term<'t>,
    pub reason: String,
    /// How much of the trace comes before it.
    pub steps: usize,
}

pub struct Setting<'a, 't> {
    pub world: &'a World<'t>,
    pub inputs: &'a [Value<'t>],
    /// How often control may go back to the start of a loop, for each nest of loops.
    pub bound: u32,
    pub opaque_callees: bool,
    pub deadline: Instant,
}

struct Run<'a, 't> {
    world: &'a World<'t>,
    setting: &'a Setting<'a, 't>,
    side: Side,
    function: &'a Function<'a>,
    module: &'a ir::Module,
    body: &'a ir::Body,
    pairing: &'a Pairing,
    memory: Memory<'a, 't>,
    state: State<'t>,
    /// Whether control is here: the conjunction of the state's path and its running.
    guard: Term<'t>,
    inst: Option<InstId>,
    params: Vec<Value<'t>>,
    /// The values that no other block uses.
    temporaries: Table<InstId, Option<Value<'t>>>,
    /// Where a state keeps each of the others, and the contents of each `alloca` that is only loaded and stored.
    slots: FxHashMap<InstId, usize>,
    variables: FxHashMap<InstId, usize>,
    behaviour: Behaviour<'t>,
}

pub fn run<'t>(
    function: &Function<'_>,
    side: Side,
    pairing: &Pairing,
    setting: &Setting<'_, 't>,
) -> Result<Behaviour<'t>> {
    let (world, body) = (setting.world, &*function.body);
    let never = world.terms.truth(false);

    let (slots, variables) = flow::assign_slots(function);
    let mut run = Run {
        world,
        setting,
        side,
        function,
        module: function.module,
        body,
        pairing,
        memory: Memory::new(world),
        state: State::at_entry(world, slots.len() + variables.len()),
        guard: !never,
        inst: None,
        params: Vec::new(),
        temporaries: Table::filled(body.insts.len(), None),
        slots,
        variables,
        behaviour: Behaviour {
            undefined: Vec::new(),
            gaps: Findings::default(),
            beyond_bound: never,
            returns: never,
            result: Vec::new(),
            memory: Vec::new(),
            events: Vec::new(),
            accesses: Vec::new(),
            observations: Vec::new(),
            leaks: false,
            typed: Vec::new(),
            locals: Vec::new(),
            exposed: Vec::new(),
            trace: Vec::new(),
        },
    };
    world.terms.as_side(side, || run.enter().and_then(|()| run.all_blocks()))?;
    Ok(run.behaviour)
}

fn unsupported<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Error::unsupported(format!("{what} is not supported")))
}

/// A value as two uses see it.
fn observe<'t>(value: &[Scalar<'t>]) -> Vec<[Scalar<'t>; 2]> {
    value.iter().zip(Undefs::Again.in_value(value).iter()).map(|(&first, &second)| [first, second]).collect()
}

impl<'a, 't> Run<'a, 't> {
    fn truth(&self, value: bool) -> Term<'t> {
        self.world.terms.truth(value)
    }

    fn own_attributes(&self) -> &'a AttrSetData {
        self.function.attributes()
    }

    fn promises(&self, kind: AttrKind) -> Term<'t> {
        self.truth(self.own_attributes().has(kind))
    }

    fn here(&self) -> String {
        self.inst.map_or_else(|| "on entry".to_owned(), |inst| self.function.locate(inst))
    }

    fn undefined_if(&mut self, condition: Term<'t>, cause: &str) {
        if !condition.never() {
            let (reason, steps) = (format!("{cause}, {}", self.here()), self.behaviour.trace.len());
            self.behaviour.undefined.push(Fault { condition: self.guard & condition, reason, steps });
        }
    }

    fn gap_if(&mut self, condition: Term<'t>, what: &str) {
        self.behaviour.gaps.add(self.guard & condition, &format!("{what} is not modelled"));
    }

    fn doubt_if(&self, condition: Term<'t>, reason: &str) {
        self.world.doubt(self.guard & condition, reason);
    }

    fn check_limits(&self) -> Result<()> {
        if self.world.terms.count() + self.memory.work() > TERM_LIMIT {
            return Err(Error::unsupported(format!("the function needs more than {TERM_LIMIT} terms")));
        }
        let Behaviour { events, accesses, observations, .. } = &self.behaviour;
        let edges = self
            .inst
            .filter(|&inst| self.body.insts[inst].op == ir::Op::Switch)
            .map_or(0, |inst| self.body.operands(inst).len() / 2);
        if [events.len(), accesses.len(), observations.len(), edges].into_iter().any(|count| count > LIST_LIMIT) {
            return Err(Error::unsupported(format!(
                "the function has more than {LIST_LIMIT} calls, accesses or cases"
            )));
        }
        if Instant::now() > self.setting.deadline {
            return Err(Error::unsupported("out of time"));
        }
        Ok(())
    }

    fn type_of(&self, operand: ir::Value) -> Type {
        self.body.type_of(self.module, operand)
    }

    /// An operand as one use sees it.
    fn value(&mut self, operand: ir::Value) -> Result<Value<'t>> {
        let value = match operand.kind() {
            ValueKind::Constant(constant) => return self.constant(constant),
            ValueKind::Param(index) => Some(&self.params[index as usize]),
            ValueKind::Inst(inst) => match self.slots.get(&inst) {
                Some(&slot) => self.state.values[slot].as_ref(),
                None => self.temporaries[inst].as_ref(),
            },
            ValueKind::Block(_) | ValueKind::Metadata(_) | ValueKind::Literal(_) => return Ok(Value::default()),
        };
        Ok(Undefs::Again.in_value(value.expect("a definition dominates its uses")))
    }

    fn values(&mut self, operands: &[ir::Value]) -> Result<Vec<Value<'t>>> {
        operands.iter().map(|&operand| self.value(operand)).collect()
    }

    fn define(&mut self, inst: InstId, value: Value<'t>) {
        if !value.is_empty() {
            self.behaviour.trace.push((self.guard, inst, value.clone()));
        }
        match self.slots.get(&inst) {
            Some(&slot) => self.state.values[slot] = Some(value),
            None => self.temporaries[inst] = Some(value),
        }
    }

    /// A scalar for a use that is undefined behaviour unless the scalar has just one value.
    fn well_defined(&mut self, scalar: Scalar<'t>, what: &str) -> Scalar<'t> {
        let fixed = scalar.map(Undefs::Zero.rewriter());
        self.undefined_if(scalar.lane.is_poison() | fixed.lane.is_poison(), &format!("{what} is poison"));
        self.undefined_if(!scalar.equals(fixed), &format!("{what} is undef"));
        Scalar { provenance: fixed.provenance, ..Scalar::defined(fixed.lane.bits) }
    }
}

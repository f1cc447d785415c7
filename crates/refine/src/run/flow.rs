//! Control flow. Paths split at branches and merge again at the blocks where they meet. Each nest of loops is swept
//! from top to bottom as often as the bound allows, which needs no particular shape of loop.

use std::rc::Rc;

use palisade_ir::{self as ir, AttrKind, BlockId, Cfg, InstId, Op, Result, Table};
use palisade_semantics::Bits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alias::type_tag;
use super::{Run, observe, unsupported};
use crate::function::Function;
use crate::logic::Term;
use crate::memory::{Change, Memory, Moment};
use crate::value::{Scalar, Value};
use crate::world::World;

const COUNT_BITS: u32 = 16;

#[derive(Clone)]
pub struct State<'t> {
    /// The conditions of the branches that lead here.
    path: Vec<Term<'t>>,
    /// Whether all calls so far have returned.
    pub running: Term<'t>,
    /// How many calls that write memory were made.
    pub calls: Term<'t>,
    pub moment: Moment,
    pub values: Vec<Option<Value<'t>>>,
    /// For the first so many locals, whether other code may have kept a pointer.
    pub escaped: Vec<Term<'t>>,
    /// Whether one of those is only counted as escaped to be safe.
    pub escaped_loosely: Term<'t>,
    /// What an `invoke` threw, or a `ret` returns.
    pub payload: Option<Value<'t>>,
}

impl<'t> State<'t> {
    pub fn at_entry(world: &World<'t>, slots: usize) -> Self {
        Self {
            path: Vec::new(),
            running: world.terms.truth(true),
            calls: world.terms.number(COUNT_BITS, 0),
            moment: Memory::START,
            values: vec![None; slots],
            escaped: Vec::new(),
            escaped_loosely: world.terms.truth(false),
            payload: None,
        }
    }

    pub fn guard(&self) -> Term<'t> {
        self.running.terms.all(self.path.iter().copied()) & self.running
    }

    fn shared_path(&self, other: &Self) -> usize {
        self.path.iter().zip(&other.path).take_while(|(a, b)| a == b).count()
    }

    /// The two paths exclude each other, so what tells them apart is the condition. That is how a `select` has it too.
    fn merge(mut self, other: Self, memory: &mut Memory<'_, 't>) -> Self {
        let (terms, shared) = (self.running.terms, self.shared_path(&other));
        let [own, condition] = [&self, &other].map(|state| terms.all(state.path[shared..].iter().copied()));
        self.path.truncate(shared);
        self.path.extend(Some(own | condition).filter(|either| !either.holds()));
        let pick = |own: &mut Term<'t>, other: Term<'t>| *own = condition.select(other, *own);
        pick(&mut self.running, other.running);
        pick(&mut self.calls, other.calls);
        pick(&mut self.escaped_loosely, other.escaped_loosely);
        self.escaped.resize(self.escaped.len().max(other.escaped.len()), terms.truth(false));
        for (index, own) in self.escaped.iter_mut().enumerate() {
            pick(own, other.escaped.get(index).copied().unwrap_or(terms.truth(false)));
        }
        if self.moment != other.moment {
            self.moment = memory.change(self.moment, Change::Join { condition, other: other.moment });
        }
        let others = other.values.into_iter().chain([other.payload]);
        for (own, other) in self.values.iter_mut().chain([&mut self.payload]).zip(others) {
            *own = own.take().zip(other).map(|(own, other)| match Rc::ptr_eq(&own, &other) {
                true => own,
                false => other.iter().zip(own.iter()).map(|(&a, &b)| Scalar::pick(condition, a, b)).collect(),
            });
        }
        self
    }
}

/// Slots for the values that cross blocks, and then for the allocas that can be plain variables.
pub fn assign_slots(function: &Function<'_>) -> (FxHashMap<InstId, usize>, FxHashMap<InstId, usize>) {
    let (body, module) = (&*function.body, function.module);
    let (mut crossing, mut addressed) = (FxHashSet::default(), FxHashSet::default());
    let mut tags = FxHashMap::default();
    for inst in body.all_insts() {
        let (op, operands) = (body.insts[inst].op, body.operands(inst));
        let is_phi = matches!(op, Op::Phi(_));
        crossing.extend(is_phi.then_some(inst));
        for (position, used) in operands.iter().enumerate().filter_map(|(at, value)| Some((at, value.as_inst()?))) {
            crossing.extend((is_phi || function.block_of(used) != function.block_of(inst)).then_some(used));
            let Op::Alloca { allocated, align, .. } = body.insts[used].op else { continue };
            let access = match (op, position) {
                (Op::Load(access), 0) => Some((access, body.insts[inst].ty)),
                (Op::Store(access), 1) => Some((access, body.type_of(module, operands[0]))),
                _ => None,
            };
            let is_whole =
                access.is_some_and(|(access, ty)| ty == allocated && access.is_plain() && access.align <= align);
            // Accesses as different types have to be compared, which a variable's are not.
            let tag = type_tag(function, inst);
            let has_one_type = tag.is_none_or(|tag| *tags.entry(used).or_insert_with(|| tag.clone()) == tag);
            addressed.extend((!is_whole || !has_one_type).then_some(used));
        }
    }
    let is_one =
        |count: ir::Value| count.as_constant().is_some_and(|count| module.constants[count].as_unsigned() == Some(1));
    let is_variable = |inst: &InstId| match body.insts[*inst].op {
        Op::Alloca { allocated, .. } => {
            !addressed.contains(inst) && is_one(body.operands(*inst)[0]) && !module.types.is_aggregate(allocated)
        }
        _ => false,
    };
    let slots: FxHashMap<_, _> =
        body.all_insts().filter(|inst| crossing.contains(inst) && !is_variable(inst)).zip(0..).collect();
    let variables = body.all_insts().filter(is_variable).zip(slots.len()..).collect();
    (slots, variables)
}

/// The sets of blocks that can all reach each other, in an order in which edges only go forward.
fn components(cfg: &Cfg) -> Vec<Vec<BlockId>> {
    let (mut seen, mut components) = (FxHashSet::default(), Vec::new());
    for &root in cfg.reverse_postorder() {
        let (mut members, mut stack) = (Vec::new(), vec![root]);
        while let Some(block) = stack.pop() {
            if cfg.is_reachable(block) && seen.insert(block) {
                members.push(block);
                stack.extend(cfg.predecessors(block));
            }
        }
        members.sort_unstable_by_key(|&block| cfg.rpo_number(block));
        components.push(members);
    }
    components
}

/// The states that wait at each block, and at the exit.
struct Pending<'t> {
    blocks: Table<BlockId, Vec<State<'t>>>,
    returns: Vec<State<'t>>,
}

impl<'t> Run<'_, 't> {
    pub(super) fn all_blocks(&mut self) -> Result<()> {
        let (body, mut cfg) = (self.body, Cfg::default());
        cfg.compute(body.blocks.len(), body.layout[0], |block| body.successors(block));
        let mut pending = Pending { blocks: Table::filled(body.blocks.len(), Vec::new()), returns: Vec::new() };
        pending.blocks[body.layout[0]].push(self.state.clone());
        for component in components(&cfg) {
            for _ in 0..=self.setting.bound {
                for &block in &component {
                    if self.resume(std::mem::take(&mut pending.blocks[block])) {
                        self.block(block, &mut pending)?;
                    }
                }
                if component.iter().all(|&block| pending.blocks[block].is_empty()) {
                    break;
                }
            }
            let left = component.iter().flat_map(|&block| &pending.blocks[block]).map(State::guard);
            self.behaviour.beyond_bound = self.behaviour.beyond_bound | self.world.terms.any(left);
        }
        if self.resume(pending.returns) {
            self.behaviour.returns = self.guard;
            self.behaviour.result = observe(&self.state.payload.clone().unwrap_or_default());
            self.behaviour.memory = self.views_on_return();
        }
        self.check_limits()
    }

    /// Goes on from all these states at once, if there are any. Those that parted last are merged first.
    fn resume(&mut self, mut states: Vec<State<'t>>) -> bool {
        states.sort_by_cached_key(|state| Vec::from_iter(state.path.iter().map(|term| term.id)));
        while let Some(at) = (1..states.len()).max_by_key(|&at| states[at].shared_path(&states[at - 1])) {
            let (second, first) = (states.remove(at), states.remove(at - 1));
            states.insert(at - 1, second.merge(first, &mut self.memory));
        }
        let Some(state) = states.pop() else { return false };
        (self.guard, self.state) = (state.guard(), state);
        !self.guard.never()
    }

    fn block(&mut self, block: BlockId, pending: &mut Pending<'t>) -> Result<()> {
        for &inst in &self.body.blocks[block].insts {
            self.inst = Some(inst);
            self.check_limits()?;
            if self.body.insts[inst].op.is_terminator() {
                self.terminator(block, inst, pending)?;
            } else if let Some(value) = self.instruction(inst)? {
                self.define(inst, value);
            }
        }
        Ok(())
    }

    fn terminator(&mut self, block: BlockId, inst: InstId, pending: &mut Pending<'t>) -> Result<()> {
        let (op, operands) = (self.body.insts[inst].op, self.body.operands(inst));
        let targets: Vec<_> = self.body.successors(block).collect();
        let conditions = match op {
            Op::Br => vec![self.truth(true)],
            Op::CondBr | Op::Switch => {
                let value = self.value(operands[0])?[0];
                let bits = self.well_defined(value, "the condition of a branch").lane.bits;
                if op == Op::CondBr { vec![bits, !bits] } else { self.switch(bits, &operands[2..])? }
            }
            Op::Invoke(_) => {
                let (value, throws) = self.call(inst)?;
                self.define(inst, value);
                vec![!throws, throws]
            }
            Op::Ret => {
                let value = operands.first().map_or(Ok(Value::default()), |&operand| self.value(operand))?;
                self.undefined_if(self.promises(AttrKind::NoReturn), "a `noreturn` function returns");
                self.state.payload = Some(self.leave(value)?);
                pending.returns.push(self.state.clone());
                Vec::new()
            }
            Op::Resume => {
                self.undefined_if(self.promises(AttrKind::NoUnwind), "a `nounwind` function unwinds");
                self.opaque(inst).map(|_| Vec::new())?
            }
            Op::Unreachable => {
                self.undefined_if(self.truth(true), "control gets where it must not");
                Vec::new()
            }
            _ => return unsupported(format_args!("`{}`", op.keyword())),
        };
        for (position, &target) in targets.iter().enumerate().filter(|&(at, target)| !targets[..at].contains(target)) {
            let edges = targets.iter().zip(&conditions).skip(position).filter(|edge| *edge.0 == target);
            let condition = self.world.terms.any(edges.map(|edge| *edge.1));
            if !(self.guard & condition).never() && !self.state.path.contains(&!condition) {
                pending.blocks[target].push(self.follow(block, target, condition)?);
            }
        }
        Ok(())
    }

    /// The condition of the default, and then of each case.
    fn switch(&mut self, bits: Term<'t>, cases: &[ir::Value]) -> Result<Vec<Term<'t>>> {
        let mut conditions = Vec::new();
        for case in cases.chunks(2) {
            conditions.push(bits.equals(self.value(case[0])?[0].lane.bits));
        }
        conditions.insert(0, !self.world.terms.any(conditions.clone()));
        Ok(conditions)
    }

    /// The state at the far end of an edge.
    fn follow(&mut self, from: BlockId, to: BlockId, condition: Term<'t>) -> Result<State<'t>> {
        let mut state = self.state.clone();
        if !condition.holds() && !state.path.contains(&condition) {
            state.path.push(condition);
        }
        for &inst in &self.body.blocks[to].insts {
            let Op::Phi(flags) = self.body.insts[inst].op else { continue };
            let mut incoming = self.body.operands(inst).chunks(2);
            let value =
                self.value(incoming.find(|pair| pair[1] == from.into()).expect("the verifier checks phis")[0])?;
            let ty = self.body.insts[inst].ty;
            state.values[self.slots[&inst]] = Some(self.with_fast_math(value, ty, flags)?);
        }
        Ok(state)
    }
}

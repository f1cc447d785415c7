//! Runs a function on symbols until what is known at each block stops changing.

use std::collections::{BTreeMap, BTreeSet};

use super::guard::{Guard, Range};
use super::state::{State, Trust, Value};
use super::switch;
use super::term::{Term, TermId, Terms};
use super::{Analysis, Callee, Check, IndirectCall, Reason, Verdict};
use crate::Function;
use crate::step::{Condition, Convention, Operation, Placed, Reg, Source, Step};

/// How often a block may be run, on average, before the function is given up.
const RUNS_PER_BLOCK: usize = 200;

/// The source of the state that a block has when no instruction is seen to lead to it.
const OUTSIDE: (usize, bool) = (usize::MAX, false);

/// A block is known by the index of its first step.
pub struct Flow<'a> {
    pub analysis: &'a Analysis<'a>,
    function: &'a Function,
    pub steps: &'a [Placed],
    pub terms: Terms<'a>,
    /// For each block, what each edge brings. An edge is its last step, and whether it falls through.
    incoming: BTreeMap<usize, BTreeMap<(usize, bool), State>>,
    pending: BTreeSet<usize>,
    /// The blocks that tables in read-only memory lead to, by the address of the table.
    pub tables: BTreeMap<u64, Vec<usize>>,
    /// The stack pointer at the entry.
    pub frame: TermId,
    /// The register, if the function uses it as one.
    pub frame_pointer: Option<Reg>,
    calls: BTreeMap<usize, IndirectCall>,
}

/// Nothing, if the analysis does not settle.
pub fn run(analysis: &Analysis, function: &Function, steps: &[Placed]) -> Option<Vec<IndirectCall>> {
    let mut terms = Terms::new(analysis.image);
    let frame = State::unknown(&mut terms, steps.len())[analysis.convention.stack_pointer].term;
    let Convention { stack_pointer, frame_pointer, .. } = *analysis.convention;
    let frame_pointer =
        frame_pointer.filter(|&reg| steps.iter().any(|placed| placed.1 == Step::Move(reg, Source::Reg(stack_pointer))));
    let (incoming, pending, tables, calls) = Default::default();
    let mut flow = Flow { analysis, function, steps, terms, incoming, pending, tables, frame, frame_pointer, calls };
    flow.find_blocks();
    let mut budget = flow.incoming.len() * RUNS_PER_BLOCK;
    // After the entry come landing pads, and whatever else is still unreached.
    for block in Vec::from_iter(flow.incoming.keys().copied()) {
        if flow.incoming[&block].is_empty() {
            let mut state = State::unknown(&mut flow.terms, steps.len() + block);
            state.is_exposed = block != 0;
            flow.reach(OUTSIDE, block, state);
        }
        while let Some(block) = flow.pending.pop_first() {
            budget = budget.checked_sub(1)?;
            flow.run_block(block);
        }
    }
    Some(flow.calls.into_values().collect())
}

impl Flow<'_> {
    /// No-ops have no steps, so a branch to one leads to the next instruction that has.
    pub fn block_at(&self, address: u64) -> Option<usize> {
        let index = self.steps.partition_point(|placed| placed.0 < address);
        (address.wrapping_sub(self.function.address) < self.function.size && index < self.steps.len()).then_some(index)
    }

    fn find_blocks(&mut self) {
        let mut starts = vec![0];
        if self.steps.iter().any(|placed| matches!(placed.1, Step::Jump(Source::Reg(_)))) {
            self.find_tables();
        }
        for (index, &(_, step)) in self.steps.iter().enumerate() {
            if let Step::Branch(_, target) | Step::Jump(Source::Number(target)) = step {
                starts.extend(self.block_at(target));
            }
            let ends = matches!(step, Step::Branch(..) | Step::Jump(_) | Step::Call(_) | Step::Return | Step::Trap);
            starts.extend((ends && index + 1 < self.steps.len()).then_some(index + 1));
        }
        starts.extend(self.tables.values().flatten());
        self.incoming = starts.into_iter().map(|start| (start, BTreeMap::new())).collect();
    }

    fn reach(&mut self, edge: (usize, bool), block: usize, state: State) {
        let Some(edges) = self.incoming.get_mut(&block) else { return };
        if edges.get(&edge) != Some(&state) {
            edges.insert(edge, state);
            self.pending.insert(block);
        }
    }

    fn run_block(&mut self, block: usize) {
        let edges: Vec<_> = self.incoming[&block].values().collect();
        let mut state = State::join(&mut self.terms, 2 * self.steps.len() + block, &edges);
        let site = self.analysis.convention.check_arguments[1];
        let sites = edges.iter().map(|edge| edge.sites_of(&self.terms, edge[site].term)).collect::<Option<Vec<_>>>();
        state.sites = sites.map(|sites| (state[site].term, sites.into_iter().flatten().collect()));
        let loses = |reg: Reg| {
            edges.iter().any(|edge| edge[reg].term != state[reg].term && self.is_in_frame(edge, edge[reg].term))
        };
        state.is_exposed |= self.frame_pointer.is_some_and(loses);
        let end = self.incoming.range(block + 1..).next().map_or(self.steps.len(), |next| *next.0);
        if (block..end).all(|index| self.step(&mut state, index)) {
            self.reach((end - 1, true), end, state);
        }
    }

    pub fn value(&mut self, state: &State, source: Source) -> Value {
        match source {
            Source::Reg(reg) => state[reg].clone(),
            Source::Number(number) => Value::plain(self.terms.number(number)),
        }
    }

    fn forget(&mut self, state: &mut State, index: usize, regs: &[Reg]) {
        regs.iter().for_each(|&reg| state[reg] = Value::plain(self.terms.intern(Term::Unknown(index, reg.into()))));
    }

    /// Says whether the next step follows.
    pub fn step(&mut self, state: &mut State, index: usize) -> bool {
        match self.steps[index].1 {
            Step::Move(to, from) => {
                let value = self.value(state, from);
                self.set(state, to, value);
            }
            Step::Compute(to, operation, lhs, rhs) => {
                let (lhs, rhs) = (self.value(state, lhs), self.value(state, rhs));
                let term = self.terms.compute(operation, lhs.term, rhs.term);
                let is_from_frame = [&lhs, &rhs].iter().any(|value| self.is_in_frame(state, value.term));
                state.is_exposed |= is_from_frame && !self.is_in_frame(state, term);
                self.set(state, to, if term == lhs.term { lhs } else { Value::plain(term) });
            }
            Step::Load { to, address, bytes, is_signed } => {
                state[to] = self.load(state, index, address, bytes, is_signed)
            }
            Step::Store { from, address, bytes } => self.store(state, index, from, address, bytes),
            Step::StoreAnywhere => self.store_anywhere(state, index),
            Step::Lose(reg) => state.is_exposed |= self.is_in_frame(state, state[reg].term),
            Step::Forget(reg) => self.forget(state, index, &[reg]),
            Step::Compare(lhs, rhs) => {
                state.compared = Some((self.value(state, lhs).term, self.value(state, rhs).term))
            }
            Step::ForgetFlags => state.compared = None,
            Step::Branch(condition, target) => {
                if let Some(block) = self.block_at(target) {
                    let mut taken = state.clone();
                    self.assume(&mut taken, condition);
                    self.reach((index, false), block, taken);
                }
                self.assume(state, condition.inverse());
            }
            Step::Jump(target) => {
                self.jump(state, index, target);
                return false;
            }
            Step::Call(target) => return self.call(state, index, target),
            Step::Return | Step::Trap => return false,
        }
        true
    }

    fn assume(&mut self, state: &mut State, condition: Condition) {
        let (Some((lhs, rhs)), terms) = (state.compared, &self.terms) else { return };
        if let Some((pointer, site)) =
            self.answer_in(lhs).filter(|_| condition == Condition::NotEqual && terms.constant(rhs) == Some(0))
        {
            return state.confine(terms, pointer, [Guard::Slow(site)].into());
        }
        state.bound = switch::bound(terms, condition, lhs, rhs).or(state.bound);
        let narrowed = || state.range.as_ref()?.narrowed(terms, condition, lhs, rhs);
        if let Some(range) = Range::from_comparison(self.analysis.image, terms, condition, lhs, rhs).or_else(narrowed) {
            state.confine(terms, range.pointer, [Guard::Inline(range.addresses(terms))].into());
            state.range = Some(range);
        }
    }

    /// The pointer and the site, if the term is zero unless the run-time support has said yes.
    fn answer_in(&self, mut term: TermId) -> Option<(TermId, u64)> {
        loop {
            match self.terms[term] {
                Term::Answer(pointer, site) => return Some((pointer, site)),
                Term::Binary(Operation::And, inner, _) => term = inner,
                _ => return None,
            }
        }
    }

    fn jump(&mut self, state: &State, index: usize, target: Source) {
        let blocks = match target {
            Source::Number(address) => Vec::from_iter(self.block_at(address)),
            Source::Reg(reg) => match self.switch_table(state[reg].term).map(<[_]>::to_vec) {
                Some(blocks) => {
                    self.calls.remove(&index);
                    if !self.stays_in_table(state, state[reg].term, &blocks) {
                        self.record(index, Verdict::Unchecked(Reason::Unbounded));
                    }
                    blocks
                }
                // It may be a tail call, or else lead to any label whose address is taken.
                None if self.judge(index, &state[reg]) => Vec::new(),
                None => self.tables.values().flatten().copied().collect(),
            },
        };
        blocks.into_iter().for_each(|block| self.reach((index, false), block, state.clone()));
    }

    fn call(&mut self, state: &mut State, index: usize, target: Source) -> bool {
        let (value, convention) = (self.value(state, target), self.analysis.convention);
        if matches!(target, Source::Reg(_)) {
            self.judge(index, &value);
        }
        let callee = match self.terms[value.term] {
            Term::Load { address, step: None, .. }
                if let Some(slot) = self.terms.constant(address)
                    && self.analysis.image.import_at(slot).is_some() =>
            {
                self.analysis.callee(slot)
            }
            _ => self.terms.constant(value.term).map_or(Callee::Other, |address| self.analysis.callee(address)),
        };
        let arguments = if callee == Callee::Check { convention.check_arguments } else { convention.arguments };
        let [pointer, site] = arguments.map(|reg| state[reg].term);
        if let Some(sites) = state.sites_of(&self.terms, site).filter(|_| callee == Callee::Check) {
            state.confine(&self.terms, pointer, sites.into_iter().map(Guard::Slow).collect());
        }
        let site = self.terms.constant(site);
        self.lend_stack(state, index, !matches!(callee, Callee::Check | Callee::Ask));
        self.forget(
            state,
            index,
            if callee == Callee::Check { convention.clobbered_by_check } else { convention.clobbered },
        );
        if let Some(site) = site.filter(|_| callee == Callee::Ask) {
            state[convention.result] = Value::plain(self.terms.intern(Term::Answer(pointer, site)));
        }
        (state.compared, state.range) = (None, None);
        callee != Callee::Ending
    }

    /// Records the verdict on a call, and says whether it is a good one.
    fn judge(&mut self, index: usize, target: &Value) -> bool {
        let (image, address) = (self.analysis.image, self.steps[index].0);
        let slot =
            if let Term::Load { address, .. } = self.terms[target.term] { self.terms.constant(address) } else { None };
        // ARM code makes a long direct jump by adding a word of itself to `pc`.
        if let Term::Offset(base, _) = self.terms[target.term]
            && matches!(self.terms[base], Term::Load { address, .. } if self.terms.constant(address).is_some_and(|at| image.is_code(at)))
        {
            return true;
        }
        let verdict = match target.trust.as_deref() {
            Some(trust) if trust.is_spoilt => Verdict::Unchecked(Reason::Overwritable),
            Some(trust)
                if trust.is_on_every_path
                    && let Some(check) = self.check(trust) =>
            {
                Verdict::Checked(check)
            }
            _ if self.terms.constant(target.term).is_some() => Verdict::Constant,
            Some(_) => Verdict::Unchecked(Reason::Bypassed),
            None if slot.is_some() && self.function.section.contains("plt") => Verdict::Unchecked(Reason::LazyBinding),
            None if image.directory.claims(address) => Verdict::Unchecked(Reason::Exempt),
            None => Verdict::Unchecked(Reason::NotInstrumented),
        };
        let is_good = !matches!(verdict, Verdict::Unchecked(_));
        self.record(index, verdict);
        is_good
    }

    fn record(&mut self, index: usize, verdict: Verdict) {
        let (address, step) = self.steps[index];
        let (offset, is_jump) = (address - self.function.address, matches!(step, Step::Jump(_)));
        self.calls.insert(index, IndirectCall { offset, is_jump, verdict });
    }

    /// Nothing, if the run-time support is given a site that is not one.
    fn check(&self, trust: &Trust) -> Option<Check> {
        let image = self.analysis.image;
        let (mut targets, mut is_known, mut sites) = (BTreeSet::new(), true, Vec::new());
        for guard in &trust.guards {
            match guard {
                Guard::Inline(Some(addresses)) => targets.extend(addresses.iter().copied()),
                Guard::Inline(None) => is_known = false,
                Guard::Slow(site) => sites.push(image.directory.site(*site, &|address| image.constants(address))?),
            }
        }
        sites.dedup();
        Some(Check { is_virtual: trust.is_from_table, inline_targets: is_known.then_some(targets.len() as u64), sites })
    }
}

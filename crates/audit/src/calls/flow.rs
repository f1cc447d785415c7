//! Runs a function on symbols until what is known at each block stops changing.

use std::collections::{BTreeMap, BTreeSet};

use super::guard::{Guard, Range};
use super::state::{State, Trust, Value};
use super::term::{Term, TermId, Terms};
use super::{Analysis, Callee, Check, IndirectCall, Reason, Verdict};
use crate::Function;
use crate::step::{Condition, Operation, Placed, Reg, Source, Step};

/// How often a block may be run, on average, before the function is given up.
const RUNS_PER_BLOCK: usize = 200;

/// The source of the state that a block has when no instruction is seen to lead to it.
const OUTSIDE: (usize, bool) = (usize::MAX, false);

/// A block is known by the index of its first step.
struct Flow<'a> {
    analysis: &'a Analysis<'a>,
    function: &'a Function,
    steps: &'a [Placed],
    terms: Terms<'a>,
    /// For each block, what each edge brings. An edge is its last step, and whether it falls through.
    incoming: BTreeMap<usize, BTreeMap<(usize, bool), State>>,
    pending: BTreeSet<usize>,
    /// The blocks that tables in read-only memory lead to, by the address of the table.
    tables: BTreeMap<u64, Vec<usize>>,
    /// The stack pointer at the entry.
    frame: TermId,
    calls: BTreeMap<usize, IndirectCall>,
}

/// Nothing, if the analysis does not settle.
pub fn run(analysis: &Analysis, function: &Function, steps: &[Placed]) -> Option<Vec<IndirectCall>> {
    let mut terms = Terms::new(analysis.image);
    let frame = State::unknown(&mut terms, steps.len())[analysis.convention.stack_pointer].term;
    let (incoming, pending, tables, calls) = Default::default();
    let mut flow = Flow { analysis, function, steps, terms, incoming, pending, tables, frame, calls };
    flow.find_blocks();
    let mut budget = flow.incoming.len() * RUNS_PER_BLOCK;
    // After the entry come landing pads, and whatever else is still unreached.
    for block in Vec::from_iter(flow.incoming.keys().copied()) {
        if flow.incoming[&block].is_empty() {
            let state = State::unknown(&mut flow.terms, steps.len() + block);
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
    fn block_at(&self, address: u64) -> Option<usize> {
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

    /// Any number that the code forms may be the address of a table. Neighbouring steps form it, so order is enough.
    fn find_tables(&mut self) {
        let (mut state, mut starts) = (State::unknown(&mut self.terms, self.steps.len()), BTreeSet::new());
        for (index, &(_, step)) in self.steps.iter().enumerate() {
            if let Step::Move(to, _) | Step::Compute(to, ..) | Step::Load { to, .. } | Step::Forget(to) = step {
                self.step(&mut state, index);
                if let Term::Number(number) = self.terms[state[to].term] {
                    starts.extend((!self.analysis.image.is_code(number)).then_some(number));
                }
            }
        }
        let ends = starts.iter().copied().skip(1).chain([u64::MAX]);
        self.tables = starts.iter().zip(ends).map(|(&start, end)| (start, self.read_table(start, end))).collect();
    }

    /// A table holds distances from itself, or addresses. It is taken to go on while they lead to instructions here.
    fn read_table(&self, start: u64, end: u64) -> Vec<usize> {
        let image = self.analysis.image;
        let block = |address| self.block_at(address).filter(|&block| self.steps[block].0 == address && block != 0);
        let entries = |bytes: u8| (start..end).step_by(bytes.into()).map_while(move |at| image.constant(at, bytes));
        let distances = entries(4).map_while(|distance| block(start.wrapping_add_signed((distance as i32).into())));
        BTreeSet::from_iter(distances.chain(entries(image.word_bytes()).map_while(block))).into_iter().collect()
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
        let end = self.incoming.range(block + 1..).next().map_or(self.steps.len(), |next| *next.0);
        if (block..end).all(|index| self.step(&mut state, index)) {
            self.reach((end - 1, true), end, state);
        }
    }

    fn value(&mut self, state: &State, source: Source) -> Value {
        match source {
            Source::Reg(reg) => state[reg].clone(),
            Source::Number(number) => Value::plain(self.terms.number(number)),
        }
    }

    fn forget(&mut self, state: &mut State, index: usize, regs: &[Reg]) {
        regs.iter().for_each(|&reg| state[reg] = Value::plain(self.terms.intern(Term::Unknown(index, reg.into()))));
    }

    /// Says whether the next step follows.
    fn step(&mut self, state: &mut State, index: usize) -> bool {
        match self.steps[index].1 {
            Step::Move(to, from) => state[to] = self.value(state, from),
            Step::Compute(to, operation, lhs, rhs) => {
                let (lhs, rhs) = (self.value(state, lhs), self.value(state, rhs));
                let term = self.terms.compute(operation, lhs.term, rhs.term);
                state[to] = if term == lhs.term { lhs } else { Value::plain(term) };
            }
            Step::Load { to, address, bytes, is_signed } => {
                state[to] = self.load(state, index, address, bytes, is_signed)
            }
            Step::Store { from, address, bytes } => self.store(state, from, address, bytes),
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

    /// The base and the offset of an address, if it is on the stack.
    fn stack_place(&self, state: &State, address: TermId) -> Option<(TermId, i64)> {
        let (base, offset) = self.terms.split(address);
        let top = self.terms.split(state[self.analysis.convention.stack_pointer].term).0;
        base.filter(|&base| base == self.frame || Some(base) == top).map(|base| (base, (offset as i32).into()))
    }

    fn load(&mut self, state: &State, index: usize, address: Source, bytes: u8, is_signed: bool) -> Value {
        let (address, image) = (self.value(state, address).term, self.analysis.image);
        let slot = self.stack_place(state, address).and_then(|(base, offset)| state.slot(base, offset));
        if let Some(value) = slot.filter(|_| bytes == image.word_bytes()) {
            return value.clone();
        }
        let is_fixed = self.terms.constant(address).is_some_and(|address| image.constant(address, bytes).is_some());
        let term = self.terms.intern(Term::Load { address, bytes, is_signed, step: (!is_fixed).then_some(index) });
        let trust = state.trust_near(&self.terms, address).filter(|_| bytes == image.word_bytes());
        Value { term, trust: trust.and_then(|trust| trust.of_entry()) }
    }

    fn store(&mut self, state: &mut State, from: Option<Reg>, address: Source, bytes: u8) {
        let (address, word_bytes) = (self.value(state, address).term, self.analysis.image.word_bytes());
        if let Some((base, offset)) = self.stack_place(state, address) {
            let word = from.filter(|_| bytes == word_bytes).map(|reg| (offset, state[reg].clone()));
            state.store(base, offset + 1 - i64::from(word_bytes)..offset + i64::from(bytes), word);
        }
    }

    fn assume(&mut self, state: &mut State, condition: Condition) {
        let (Some((lhs, rhs)), terms) = (state.compared, &self.terms) else { return };
        if let Some((pointer, site)) =
            self.answer_in(lhs).filter(|_| condition == Condition::NotEqual && terms.constant(rhs) == Some(0))
        {
            return state.confine(terms, pointer, Guard::Slow(site));
        }
        let narrowed = || state.range.as_ref()?.narrowed(terms, condition, lhs, rhs);
        if let Some(range) = Range::from_comparison(self.analysis.image, terms, condition, lhs, rhs).or_else(narrowed) {
            state.confine(terms, range.pointer, Guard::Inline(range.addresses(terms)));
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
                    blocks
                }
                // It may be a tail call, or else lead to any label whose address is taken.
                None if self.judge(index, &state[reg]) => Vec::new(),
                None => self.tables.values().flatten().copied().collect(),
            },
        };
        blocks.into_iter().for_each(|block| self.reach((index, false), block, state.clone()));
    }

    /// The blocks of the table, if the target is an entry of one, or the table's address plus an entry.
    fn switch_table(&self, target: TermId) -> Option<&[usize]> {
        let (entry, _) = self.terms.split(target);
        let Term::Load { address, step: Some(_), .. } = self.terms[entry?] else { return None };
        self.tables.get(&self.terms.split(address).1).map(Vec::as_slice).filter(|blocks| !blocks.is_empty())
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
        let [pointer, site] = convention.arguments.map(|reg| state[reg].term);
        let site = self.terms.constant(site);
        if let Some(site) = site.filter(|_| callee == Callee::Check) {
            state.confine(&self.terms, pointer, Guard::Slow(site));
        }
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
        let (image, (address, step)) = (self.analysis.image, self.steps[index]);
        let slot =
            if let Term::Load { address, .. } = self.terms[target.term] { self.terms.constant(address) } else { None };
        // ARM code makes a long direct jump by adding a word of itself to `pc`.
        if let Term::Offset(base, _) = self.terms[target.term]
            && matches!(self.terms[base], Term::Load { address, .. } if self.terms.constant(address).is_some_and(|at| image.is_code(at)))
        {
            return true;
        }
        let verdict = match target.trust.as_deref() {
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
        let (offset, is_jump) = (address - self.function.address, matches!(step, Step::Jump(_)));
        self.calls.insert(index, IndirectCall { offset, is_jump, verdict });
        is_good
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

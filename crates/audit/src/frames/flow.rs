//! Runs one function until what is known at each join stops changing, and judges its calls, loads and ways out.
//!
//! The edges that the code shows come first. Then come guesses, which can only turn a good verdict into a doubt: a jump
//! that is not understood may lead to any label, and a call or such a jump to any code that nothing else reaches.

use std::collections::{BTreeMap, BTreeSet};

use super::effect::{Code, Convention, Operand, Regs, Transfer};
use super::labels::Tables;
use super::state::{Access, FRAME, State, Value};
use super::{Clearing, Doubt, Gap, Judged, Verdict, loops};
use crate::Image;

/// The work that a function may take for each of its instructions.
const STEPS_PER_INST: usize = 2000;

struct Flow<'a> {
    tables: Tables<'a>,
    code: &'a Code,
    convention: &'a Convention,
    /// What is known before each instruction that a jump leads to.
    joins: BTreeMap<usize, Option<Box<State>>>,
    pending: BTreeSet<usize>,
    is_reached: Vec<bool>,
    steps_left: usize,
    is_guessing: bool,
    /// What is known after all calls, and at all jumps that are not understood.
    after_calls: Option<State>,
    at_jumps: Option<State>,
    /// The functions of this file that it calls, in the order of their bits.
    callees: Vec<u64>,
    has_calls: bool,
    /// The lowest that the stack pointer goes, and the lowest place that the code forms an address of.
    lowest_pointer: i64,
    lowest_place: i64,
    /// For each end, the highest byte that is a gap if it turns out to be part of the frame, and the verdict then.
    suspects: [Option<(i64, Verdict)>; 2],
    verdicts: [Verdict; 2],
    has_exit: bool,
    relies_on: BTreeMap<u64, u64>,
}

const ENTRY: usize = 0;
const EXIT: usize = 1;

pub fn run(image: &Image, convention: &Convention, code: &Code, starts: &BTreeSet<u64>) -> Judged {
    let direct = |transfer| match transfer {
        Transfer::Branch { target, .. } => code.index_of(target),
        Transfer::Jump(Operand::Number(target)) => code.index_of(target as u64),
        _ => None,
    };
    let joins = code.insts.iter().flat_map(|inst| [direct(inst.transfer), inst.skips_to]).flatten();
    let mut flow = Flow {
        tables: Tables { image, code, starts },
        code,
        convention,
        joins: joins.map(|index| (index, None)).collect(),
        pending: BTreeSet::new(),
        is_reached: vec![false; code.insts.len()],
        steps_left: STEPS_PER_INST * code.insts.len(),
        is_guessing: false,
        after_calls: None,
        at_jumps: None,
        callees: Vec::new(),
        has_calls: code.insts.iter().any(|inst| matches!(inst.transfer, Transfer::Call(_))),
        lowest_pointer: 0,
        lowest_place: 0,
        suspects: [None; 2],
        verdicts: [Verdict::NoFrame; 2],
        has_exit: false,
        relies_on: BTreeMap::new(),
    };
    flow.reach(0, &State::at_entry(convention));
    flow.settle();
    flow.guess();
    flow.finish()
}

impl Flow<'_> {
    fn reach(&mut self, index: usize, state: &State) {
        self.spend(state.stale.range_count() + state.dirty.range_count() + state.reachable.range_count());
        if index < self.code.insts.len() && self.steps_left > 0 {
            let known = self.joins.entry(index).or_default();
            if known.is_none() | known.get_or_insert_with(|| Box::new(state.clone())).join(state) {
                self.pending.insert(index);
            }
        }
    }

    fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(1 + steps);
    }

    fn settle(&mut self) {
        while let Some(index) = self.pending.pop_first().filter(|_| self.steps_left > 0) {
            let state = self.joins[&index].as_deref().expect("a pending join has a state").clone();
            self.run_from(index, state);
        }
        let bottom = self.bottom();
        for end in [ENTRY, EXIT] {
            let gap = self.suspects[end].take_if(|&mut (byte, _)| byte >= bottom);
            gap.into_iter().for_each(|(_, verdict)| self.conclude(end, verdict));
        }
    }

    fn guess(&mut self) {
        self.is_guessing = true;
        let labels = self.at_jumps.as_ref().map(|_| self.tables.all_labels(self.convention)).unwrap_or_default();
        let (mut orphans, mut searched) = (Vec::new(), 0..self.code.insts.len());
        // Each change to what the guesses start from has to reach all their targets again.
        let mut offered = [None, None];
        while self.steps_left > 0 && !self.verdicts.iter().all(|verdict| matches!(verdict, Verdict::NotCleared(..))) {
            let sources = [self.after_calls.clone(), self.at_jumps.clone()];
            let first_new = if sources == offered { orphans.len() } else { 0 };
            if sources == offered {
                let is_idle =
                    |index: usize| matches!(self.code.insts[index].transfer, Transfer::Padding | Transfer::Trap);
                let Some(orphan) = searched.find(|&index| !self.is_reached[index] && !is_idle(index)) else { return };
                orphans.push(orphan);
            } else if let Some(state) = &sources[1] {
                labels.iter().for_each(|&label| self.reach(label, state));
            }
            for state in sources.iter().flatten() {
                orphans[first_new..].iter().for_each(|&orphan| self.reach(orphan, state));
            }
            offered = sources;
            self.settle();
        }
    }

    fn finish(mut self) -> Judged {
        if self.steps_left == 0 {
            self.doubt(Doubt::Budget, 0);
        }
        if self.bottom() < 0 {
            [ENTRY, EXIT].into_iter().for_each(|end| self.conclude(end, Verdict::Cleared));
        }
        if !self.has_exit {
            self.conclude(EXIT, Verdict::NeverReturns);
        }
        let [entry, exit] = self.verdicts;
        Judged { clearing: Clearing { entry, exit }, relies_on: self.relies_on.into_iter().collect() }
    }

    /// Where the frame ends.
    fn bottom(&self) -> i64 {
        let red_zone_bytes = if self.has_calls { 0 } else { self.convention.red_zone_bytes };
        self.lowest_place.clamp(self.lowest_pointer - red_zone_bytes, self.lowest_pointer)
    }

    fn offset(&self, index: usize) -> u64 {
        self.code.insts[index].address - self.code.start
    }

    /// Keeps the worst verdict, and of equal kinds the first.
    fn conclude(&mut self, end: usize, verdict: Verdict) {
        let known = &mut self.verdicts[end];
        if verdict > *known && std::mem::discriminant(&verdict) != std::mem::discriminant(known) {
            *known = verdict;
        }
    }

    fn failure(&self, gap: Gap, index: usize) -> Verdict {
        let offset = self.offset(index);
        if self.is_guessing { Verdict::CannotTell(Doubt::Flow, offset) } else { Verdict::NotCleared(gap, offset) }
    }

    fn fail(&mut self, end: usize, gap: Gap, index: usize) {
        self.conclude(end, self.failure(gap, index));
    }

    /// A failure that stands only if `byte` is in the frame, whose depth may not be known yet.
    fn suspect(&mut self, end: usize, gap: Gap, index: usize, byte: Option<i64>) {
        if let Some(byte) = byte.filter(|&byte| self.suspects[end].is_none_or(|known| byte > known.0)) {
            self.suspects[end] = Some((byte, self.failure(gap, index)));
        }
    }

    fn doubt(&mut self, doubt: Doubt, offset: u64) {
        [ENTRY, EXIT].into_iter().for_each(|end| self.conclude(end, Verdict::CannotTell(doubt, offset)));
    }

    fn stack_pointer(&mut self, state: &State, index: usize) -> Option<i64> {
        let Value::Stack(offset) = state.peek(Operand::Reg(self.convention.stack_pointer)) else {
            self.doubt(if self.is_guessing { Doubt::Flow } else { Doubt::StackPointer }, self.offset(index));
            return None;
        };
        self.lowest_pointer = self.lowest_pointer.min(offset);
        Some(offset)
    }

    /// Runs up to the next join.
    fn run_from(&mut self, start: usize, mut state: State) {
        if let Some((end, after)) = loops::run(self.code, start, &state) {
            self.is_reached[start..end].fill(true);
            return self.reach(end, &after);
        }
        let mut skips_to = None;
        for (index, inst) in self.code.insts.iter().enumerate().skip(start) {
            if index != start && self.joins.contains_key(&index) {
                return self.reach(index, &state);
            }
            self.is_reached[index] = true;
            self.spend(0);
            if std::mem::replace(&mut skips_to, inst.skips_to) != inst.skips_to {
                inst.skips_to.into_iter().for_each(|after| self.reach(after, &state));
            }
            for &effect in self.code.effects(inst) {
                self.lowest_place = self.lowest_place.min(state.place_of(effect).unwrap_or(0));
                match state.apply(effect) {
                    Some(Access::Load(offset, bytes)) if state.stale.last_in(offset..offset + bytes).is_some() => {
                        self.fail(ENTRY, Gap::Unwritten, index);
                    }
                    Some(Access::LoadAnywhere) => {
                        self.suspect(ENTRY, Gap::Unwritten, index, state.stale.last_in(FRAME))
                    }
                    _ => {}
                }
            }
            if self.stack_pointer(&state, index).and_then(|top| self.transfer(&mut state, index, top)).is_none() {
                return;
            }
        }
        // Only a call that does not return may be the last thing in a function.
        let last = self.code.insts.iter().rposition(|inst| inst.transfer != Transfer::Padding);
        if let Some(last) =
            last.filter(|&last| matches!(self.code.insts[last].transfer, Transfer::Next | Transfer::Branch { .. }))
        {
            self.doubt(Doubt::Flow, self.offset(last));
        }
    }

    /// `None` unless the next instruction follows.
    fn transfer(&mut self, state: &mut State, index: usize, top: i64) -> Option<()> {
        match self.code.insts[index].transfer {
            Transfer::Next | Transfer::Padding => return Some(()),
            Transfer::Branch { target, .. } => {
                self.jump(state, index, top, Operand::Number(target as i64));
                return Some(());
            }
            Transfer::Call(target) => {
                self.call(state, index, top, target);
                return Some(());
            }
            Transfer::Jump(target) => self.jump(state, index, top, target),
            Transfer::Return => self.leave(state, index, self.convention.results, i64::MAX),
            Transfer::Trap => {}
            Transfer::Unknown => self.doubt(Doubt::Instruction, self.offset(index)),
        }
        None
    }

    fn local_function(&self, target: Value) -> Option<u64> {
        let Value::Number(address) = target else { return None };
        self.tables.image.function_at(address as u64).map(|function| function.address)
    }

    fn call(&mut self, state: &mut State, index: usize, top: i64, target: Operand) {
        if state.stale.last_in(top..0).is_some() {
            self.fail(ENTRY, Gap::Unwritten, index);
        }
        let Convention { arguments, clobbered, .. } = *self.convention;
        let callee = self.local_function(state.read(target));
        for reg in 0..state.values.len() {
            if arguments >> reg & 1 == 1 {
                state.lose(state.values[reg]);
            }
            if clobbered >> reg & 1 == 1 {
                state.values[reg] = Value::Unknown;
            }
        }
        state.write_anywhere();
        if let Some(callee) = callee {
            let known = self.callees.iter().position(|&known| known == callee);
            self.spend(self.callees.len() / 16);
            self.callees.extend(known.is_none().then_some(callee));
            state.callees |= 1 << (known.unwrap_or(self.callees.len() - 1) % 128);
            state.lent_regs |= clobbered;
        } else {
            state.dirty_regs |= clobbered;
        }
        self.after_calls.get_or_insert_with(|| state.clone()).join(state);
    }

    fn jump(&mut self, state: &State, index: usize, top: i64, target: Operand) {
        let value = state.peek(target);
        let targets = self.tables.targets(value);
        match value {
            Value::Number(address) if self.code.contains(address as u64) => match self.code.index_of(address as u64) {
                Some(label) => self.reach(label, state),
                None => self.doubt(Doubt::Instruction, self.offset(index)),
            },
            _ if !targets.is_empty() => targets.into_iter().for_each(|label| self.reach(label, state)),
            // The rest of this function may be elsewhere, as its cold part.
            Value::Number(_) if top != 0 => self.doubt(Doubt::Flow, self.offset(index)),
            _ if top != 0 => _ = self.at_jumps.get_or_insert_with(|| state.clone()).join(state),
            _ => self.tail_call(state, index, target),
        }
    }

    fn tail_call(&mut self, state: &State, index: usize, target: Operand) {
        let holder = if let Operand::Reg(reg) = target { 1 << reg } else { 0 };
        self.leave(state, index, self.convention.arguments | self.convention.results | holder, 0);
        match self.local_function(state.peek(target)) {
            Some(callee) => _ = self.relies_on.insert(callee, self.offset(index)),
            None => self.fail(EXIT, Gap::Callee, index),
        }
        // With no frame to tell them apart, it may also be a jump to a label.
        if !matches!(state.peek(target), Value::Number(_)) {
            self.at_jumps.get_or_insert_with(|| state.clone()).join(state);
        }
    }

    /// `kept` are the registers that may carry something out, and from `end` on the stack may.
    fn leave(&mut self, state: &State, index: usize, kept: Regs, end: i64) {
        self.has_exit = true;
        if state.dirty.last_in(FRAME.start..end).is_some() {
            self.fail(EXIT, Gap::Stack, index);
        }
        self.suspect(EXIT, Gap::Stack, index, state.reachable.last_in(FRAME));
        let wiped = self.convention.scratch & !kept;
        if state.dirty_regs & wiped != 0 {
            self.fail(EXIT, Gap::Registers, index);
        } else if state.lent_regs & wiped != 0 {
            self.spend(self.callees.len());
            let called = self.callees.iter().enumerate().filter(|(bit, _)| state.callees >> (bit % 128) & 1 == 1);
            let offset = self.offset(index);
            self.relies_on.extend(called.map(|(_, &callee)| (callee, offset)));
        }
    }
}

//! Chooses what the registers hold at the start of a block.

use super::liveness::{DEAD, Live};
use super::{Allocator, State};
use crate::flow::{EdgeId, LoopId};
use crate::lir::{BlockId, Val};
use crate::{Reg, RegClass, RegSet, Target};

/// One entry of the block's live list, as the predecessors that are already scanned leave it.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    live: Live,
    is_param: bool,
    /// Its register on the hottest edge that has it in one, and that edge's frequency.
    reg: Option<Reg>,
    reg_frequency: f32,
    /// The shares of the arrivals on which it is in a register, and on which it is only in its own slot.
    in_reg: f32,
    in_slot: f32,
    is_clean: bool,
    /// How much a register is worth to it, and the registers that will do.
    worth: f32,
    allowed: RegSet,
}

impl<T: Target> Allocator<'_, T> {
    pub(super) fn enter(&mut self, block: BlockId) {
        self.header = self.flow.loop_of[block].map(|id| self.flow.loops[id].header).filter(|&header| header != block);
        if !self.s.live.is_coarse {
            self.index_list(block);
            match self.only_predecessor(block) {
                Some(before) => self.inherit(block, before),
                None => self.merge(block),
            }
        }
        self.s.entries[block] = self.state;
        self.header = self.flow.loop_of[block].map(|id| self.flow.loops[id].header);
    }

    /// The block whose last state this one simply goes on from.
    pub(super) fn only_predecessor(&self, block: BlockId) -> Option<BlockId> {
        match self.flow.incoming(block) {
            [edge] if self.mir.blocks[block].params.is_empty() => Some(edge.from),
            _ => None,
        }
    }

    pub(super) fn index_list(&mut self, block: BlockId) {
        for (index, live) in (0..).zip(self.s.live.list(block)) {
            self.s.records[live.value].list_index = index;
        }
    }

    /// The value's position in the indexed block's list, if it is live into the block and no parameter of it.
    #[inline]
    pub(super) fn live_index(&self, block: BlockId, value: Val) -> Option<usize> {
        let index = self.s.records[value].list_index as usize;
        (index >= self.mir.blocks[block].params.len() && self.s.live.list(block).get(index)?.value == value)
            .then_some(index)
    }

    fn inherit(&mut self, block: BlockId, before: BlockId) {
        let exit = self.s.exits[before];
        for reg in exit.occupied {
            let value = exit.holder[reg.index()];
            if let Some(index) = self.live_index(block, value) {
                self.occupy(reg, value, exit.clean.contains(reg), self.s.live.list(block)[index].next_use);
            }
        }
    }

    fn merge(&mut self, block: BlockId) {
        let mut candidates = std::mem::take(&mut self.s.candidates);
        self.survey(block, &mut candidates);
        let headed = self.flow.loop_headed_by(block);
        match headed {
            Some(id) => self.rate_for_loop(id, &mut candidates),
            None => candidates.retain_mut(|candidate| self.rate_for_join(candidate)),
        }
        candidates.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        let mut room = RegClass::ALL.map(|class| (self.usable & class.regs()).len());
        candidates.retain(|candidate| {
            let room = &mut room[self.mir.class(candidate.live.value) as usize];
            room.checked_sub(1).map(|left| *room = left).is_some()
        });
        // First those that can stay where they are, and then the others.
        for stays in [true, false] {
            candidates.retain(|candidate| {
                let (value, free) = (candidate.live.value, candidate.allowed - self.state.occupied);
                let reg = match stays {
                    true => candidate.reg.filter(|&reg| free.contains(reg)),
                    false => (!free.is_empty()).then(|| self.choose(value, free, RegSet::EMPTY)),
                };
                let Some(reg) = reg else { return true };
                self.occupy(reg, value, candidate.is_clean, candidate.live.next_use);
                if headed.is_some() {
                    self.s.records[self.s.webs.leader(value)].favourite = Some(reg);
                }
                false
            });
        }
        self.s.candidates = candidates;
    }

    fn survey(&self, block: BlockId, candidates: &mut Vec<Candidate>) {
        let params = &self.mir.blocks[block].params;
        let is_scanned = |edge: &&EdgeId| !self.flow.is_back_edge(edge.from, block);
        let edges = self.flow.incoming(block).iter().filter(is_scanned);
        let is_complete = edges.clone().count() == self.flow.incoming(block).len();
        let total: f32 = edges.clone().map(|&edge| self.flow.edge_frequency(edge)).sum();
        candidates.clear();
        candidates.extend(self.s.live.list(block).iter().enumerate().map(|(index, &live)| Candidate {
            live,
            is_param: index < params.len(),
            reg: None,
            reg_frequency: -1.0,
            in_reg: 0.0,
            in_slot: 0.0,
            is_clean: is_complete || index >= params.len(),
            worth: 0.0,
            allowed: self.regs_for(live.value),
        }));
        for &edge in edges {
            let (exit, frequency) = (&self.s.exits[edge.from], self.flow.edge_frequency(edge));
            let share = frequency / total.max(f32::MIN_POSITIVE);
            let note = |candidate: &mut Candidate, exit: &State, reg: Reg| {
                candidate.in_reg += share;
                candidate.is_clean &= exit.clean.contains(reg);
                if frequency > candidate.reg_frequency {
                    (candidate.reg, candidate.reg_frequency) = (Some(reg), frequency);
                }
            };
            for reg in exit.occupied {
                if let Some(index) = self.live_index(block, exit.holder[reg.index()]) {
                    note(&mut candidates[index], exit, reg);
                }
            }
            for (candidate, &arg) in
                candidates.iter_mut().zip(&self.mir.blocks[edge.from].edges[edge.index as usize].args)
            {
                let shares_slot = self.s.webs.leader(arg) == self.s.webs.leader(candidate.live.value);
                candidate.is_clean &= shares_slot;
                match exit.find(arg) {
                    Some(reg) => note(candidate, exit, reg),
                    None if shares_slot => candidate.in_slot += share,
                    None => {}
                }
            }
        }
    }

    /// Returns whether a register saves more than the reloads that it takes on the edges where the value has none.
    fn rate_for_join(&self, candidate: &mut Candidate) -> bool {
        let Candidate { live, reg, .. } = *candidate;
        if live.next_use == DEAD || (reg.is_none() && !candidate.is_param) {
            return false;
        }
        let missing = if candidate.is_param { candidate.in_slot } else { 1.0 - candidate.in_reg };
        let saved_reload = if reg.is_some_and(|reg| self.preserved.contains(reg)) { live.urgency } else { live.calm };
        let saved_store = (1.0 - missing) * self.store_cost(live.value, candidate.is_clean);
        let is_expected = reg.is_some_and(|reg| self.is_expected_in(reg, live.value));
        let saved_reload = if is_expected { saved_reload.max(0.5) } else { saved_reload };
        candidate.worth = live.urgency + saved_store - missing + if is_expected { 0.5 } else { 0.0 };
        missing < 0.01 || saved_reload + saved_store > missing
    }

    /// Keeps as many values as the loop has room for. One that would be given up inside the loop anyway, to
    /// pressure or to a call, is better left out: it would be reloaded in every round, needed or not.
    fn rate_for_loop(&self, id: LoopId, candidates: &mut Vec<Candidate>) {
        /// Below this urgency a value is taken to be idle in the loop.
        const IDLE: f32 = 0.08;
        let demand = self.s.live.loops[id];
        let calls_per_round = (demand.calls / self.frequency).min(1.0);
        let mut live = [0; 2];
        for candidate in candidates.iter_mut() {
            live[self.mir.class(candidate.live.value) as usize] += 1;
            let changes = if candidate.is_param { 0.7 } else { 0.0 };
            let is_constant = self.is_constant(candidate.live.value);
            candidate.worth =
                candidate.live.urgency * if is_constant { 0.4 } else { 1.0 } + changes * candidate.live.urgency.sqrt();
        }
        candidates.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        let mut room = RegClass::ALL.map(|class| {
            let regs = (self.usable & class.regs()).len() as u32;
            regs.saturating_sub(demand.pressure[class as usize].saturating_sub(live[class as usize])).max(regs / 3)
        });
        let mut shelters = (self.preserved.len() as u32)
            .saturating_sub(demand.across_calls.saturating_sub(live[RegClass::Int as usize]).min(3));
        candidates.retain_mut(|candidate| {
            let (value, class) = (candidate.live.value, self.mir.class(candidate.live.value));
            let is_idle = candidate.live.urgency < IDLE;
            if room[class as usize] == 0 || candidate.live.next_use == DEAD || (is_idle && candidate.reg.is_none()) {
                return false;
            }
            let crossing = self.s.webs.extent(self.s.webs.leader(value), self.mir, &self.s.live).crossing;
            let own_shelters = candidate.allowed & self.shelters();
            let is_sheltered = candidate.reg.is_some_and(|reg| self.preserved.contains(reg));
            let wants_shelter = calls_per_round > 0.02 && crossing > 0.02 * self.frequency && !own_shelters.is_empty();
            if wants_shelter && shelters > 0 && (is_sheltered || !is_idle) {
                shelters -= 1;
                candidate.allowed = own_shelters;
            } else if calls_per_round > 0.02 && crossing > 0.02 * self.frequency {
                if candidate.live.calm + if candidate.is_param { 0.3 } else { 0.0 } <= calls_per_round {
                    return false;
                }
                candidate.allowed -= self.preserved;
            }
            room[class as usize] -= 1;
            true
        });
    }
}

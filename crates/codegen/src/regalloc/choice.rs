//! The allocator's judgement: which free register a value gets, and which value gives one up.

use super::Allocator;
use super::liveness::{LATER, discount};
use crate::lir::Val;
use crate::{Reg, RegSet, Target};

/// A preserved register costs a save and a restore for each call of the function. It is worth that to a value that
/// would otherwise be spilled this often.
const WORTH_OPENING: f32 = 0.3;

impl<T: Target> Allocator<'_, T> {
    #[inline]
    pub(super) fn regs_for(&self, value: Val) -> RegSet {
        self.usable & self.mir.class(value).regs()
    }

    /// The registers that cost nothing more to use.
    #[inline]
    pub(super) fn cheap_regs(&self) -> RegSet {
        (self.usable - self.preserved) | self.opened
    }

    /// The registers in which a value can sit out calls. Saving one takes less code than a spill and a reload, so even
    /// a rare call is worth it.
    pub(super) fn shelters(&self) -> RegSet {
        self.preserved - T::LINK
    }

    /// The register that the value's web, or the web that it flows into, had first.
    #[inline]
    fn favourite(&self, value: Val) -> Option<(Reg, Val)> {
        let of = |value| {
            let leader = self.s.webs.leader(value);
            self.s.records[leader].favourite.map(|reg| (reg, leader))
        };
        of(value).or_else(|| Some(self.s.live.values[value].like).filter(|&like| like != Val::NONE).and_then(of))
    }

    /// Whether the header of the innermost loop has a member of the value's web in `reg`.
    #[inline]
    pub(super) fn is_expected_in(&self, reg: Reg, value: Val) -> bool {
        self.header.map(|header| &self.s.entries[header]).is_some_and(|state| {
            state.occupied.contains(reg) && self.s.webs.leader(state.holder[reg.index()]) == self.s.webs.leader(value)
        })
    }

    /// The one register that would suit the value best.
    pub(super) fn wish(&self, value: Val) -> Option<Reg> {
        self.favourite(value).map(|(reg, _)| reg).or(self.s.live.values[value].wanted)
    }

    /// The best of the `free` registers, of which there is at least one. `freed` were the operands' just now.
    pub(super) fn choose(&self, value: Val, free: RegSet, freed: RegSet) -> Reg {
        let facts = &self.s.live.values[value];
        let like = self.s.live.values.get(facts.like).unwrap_or(facts);
        let crossing = if self.mir.vregs[value].origin.is_defined() { facts.crossing.max(like.crossing) } else { 0.0 };
        // Until a call is certain, a value stays out of the preserved registers, so that a fast path needs no frame.
        let threshold = if self.opened.is_empty() { 0.9 } else { 0.1 };
        let shelters = if crossing > threshold * self.frequency { free & self.shelters() } else { RegSet::EMPTY };
        let header = self.header.map(|header| &self.s.entries[header]);
        if let Some((reg, leader)) = self.favourite(value).filter(|favourite| free.contains(favourite.0)) {
            let is_expected = self.is_expected_in(reg, leader);
            if is_expected || shelters.contains(reg) || (shelters.is_empty() && self.cheap_regs().contains(reg)) {
                return reg;
            }
        }
        let unreserved = RegSet::ALL - header.map_or(RegSet::EMPTY, |state| state.occupied);
        let candidates = match facts.wanted.or(like.wanted) {
            _ if !shelters.is_empty() => shelters.preferring(unreserved).preferring(self.opened),
            Some(reg) if free.contains(reg) => reg.into(),
            _ => {
                let cheap = free.preferring(self.cheap_regs()).preferring(RegSet::ALL - facts.avoid);
                cheap.preferring(RegSet::ALL - self.preserved).preferring(freed).preferring(unreserved)
            }
        };
        candidates.first().expect("a free register")
    }

    /// Frees one of the `allowed` registers for `value`, evicting another value if need be.
    #[inline]
    pub(super) fn take_reg(&mut self, value: Val, allowed: RegSet, freed: RegSet) -> Reg {
        let free = allowed - self.state.occupied;
        if !(free & self.cheap_regs()).is_empty() {
            return self.choose(value, free, freed);
        }
        self.look_ahead();
        let victim = self.least_needed(allowed);
        // A cold block had better spill than make every call of the function save one more register.
        match victim.filter(|&(_, cost)| free.is_empty() || cost * self.frequency < WORTH_OPENING) {
            Some((reg, _)) => {
                self.clean(reg);
                self.release(reg);
                reg
            }
            None => self.choose(value, free, freed),
        }
    }

    /// The occupied register among `regs` that costs least to give up, and that cost.
    pub(super) fn least_needed(&self, regs: RegSet) -> Option<(Reg, f32)> {
        (regs & self.state.occupied).map(|reg| (reg, self.eviction_cost(reg))).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The expected number of memory accesses, for each run of this block, that giving up the register causes.
    pub(super) fn eviction_cost(&self, reg: Reg) -> f32 {
        let value = self.state.holder[reg.index()];
        let urgency = match self.next_use[reg.index()] {
            LATER.. => self.s.live.at_exit(value).0.min(1.0) * discount(self.s.live.end_of(self.block) - self.position),
            next_use => discount(next_use.saturating_sub(self.position)),
        };
        if self.is_constant(value) {
            return 0.4 * urgency;
        }
        // What the loop's header expects in a register is reloaded on the way back, needed or not.
        let is_expected = self.is_expected_in(reg, value);
        (if is_expected { urgency.max(0.5) } else { urgency }) + self.store_cost(value, self.state.clean.contains(reg))
    }

    /// The part of a store that falls on each run of this block. It can go where the value is defined.
    pub(super) fn store_cost(&self, value: Val, is_clean: bool) -> f32 {
        let defined = self.flow.frequency[self.s.live.values[value].home];
        if is_clean {
            0.0
        } else {
            0.7 * ((defined - self.s.records[value].spill_cost) / self.frequency).clamp(0.0, 1.0)
        }
    }
}

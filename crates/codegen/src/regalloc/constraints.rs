//! Makes way for an instruction that has fixed operands or overwrites registers, as a call does.

use smallvec::SmallVec;

use super::Allocator;
use super::liveness::DEAD;
use super::moves::{Location, Move};
use crate::lir::Val;
use crate::mir::{Inst, Operand, Role};
use crate::{Kind, Reg, RegSet, Target, mir};

impl<T: Target> Allocator<'_, T> {
    /// Fills the fixed uses, and moves or saves every value that is in the way, in one parallel copy.
    /// Returns the registers of the fixed uses, and those that the instruction overwrites.
    pub(super) fn meet_constraints(&mut self, inst: &Inst<T::Op>) -> (RegSet, RegSet) {
        let (mut inputs, mut overwritten) = (RegSet::EMPTY, inst.clobbers);
        // The inputs that are in place, and the registers that other operands are read from.
        let (mut in_place, mut read) = (RegSet::EMPTY, RegSet::EMPTY);
        let mut moves = SmallVec::<[Move; 8]>::new();
        let busy = self.state.occupied;
        for index in inst.operands.range() {
            let Operand { vreg, reg, role } = self.mir.operands[index];
            if role.contains(Role::RESULT) {
                overwritten |= role.contains(Role::FIXED).then_some(reg);
                continue;
            }
            let present = self.s.records[vreg].reg;
            if let Some(present) = present {
                self.next_use[present.index()] = self.s.live.next_uses[index];
            }
            if !role.contains(Role::FIXED) {
                read |= present;
            } else if present == Some(reg) {
                (inputs, in_place) = (inputs | reg, in_place | reg);
            } else {
                inputs |= reg;
                moves.push(Move {
                    to: Location::Reg(reg),
                    from: present.map_or_else(|| self.home_of(vreg), Location::Reg),
                    value: vreg,
                });
            }
        }
        (busy - read).for_each(|reg| {
            if self.next_use[reg.index()] == DEAD {
                self.release(reg);
            }
        });
        let replaced = inputs - in_place;
        let in_the_way = (replaced | overwritten) & self.state.occupied;
        if !in_the_way.is_empty() {
            self.look_ahead();
        }
        let mut displaced: SmallVec<[(Reg, f32); 8]> = in_the_way.map(|reg| (reg, self.eviction_cost(reg))).collect();
        displaced.sort_by(|a, b| b.1.total_cmp(&a.1));
        let is_call = matches!(&inst.op, mir::Op::Target(op) if T::kind(op) == Kind::Call);
        self.opened |= self.preserved & inst.clobbers & T::LINK;
        let mut arrivals = RegSet::EMPTY;
        for (reg, cost) in displaced {
            let (value, next_use) = (self.state.holder[reg.index()], self.next_use[reg.index()]);
            if next_use == DEAD && !replaced.contains(reg) {
                continue;
            }
            let safe = self.regs_for(value) - inputs - if next_use == DEAD { RegSet::EMPTY } else { overwritten };
            let refuge = match is_call && next_use != DEAD {
                true => self.shelter(reg, cost, safe - read - arrivals),
                false => Some((safe & self.cheap_regs()) - self.state.occupied)
                    .filter(|free| !free.is_empty())
                    .map(|free| self.choose(value, free, RegSet::EMPTY)),
            };
            let is_clean = self.state.clean.contains(reg);
            if refuge.is_none() {
                self.clean(reg);
            }
            if refuge.is_some() || replaced.contains(reg) {
                self.release(reg);
            }
            if let Some(refuge) = refuge {
                moves.push(Move { to: Location::Reg(refuge), from: Location::Reg(reg), value });
                self.occupy(refuge, value, is_clean, next_use);
                arrivals |= refuge;
            }
        }
        if !moves.is_empty() {
            self.emit_parallel_moves(&mut moves, self.cheap_regs() - busy - inputs - arrivals);
        }
        (inputs, overwritten)
    }

    /// If the register that a use of `value` asks for holds something that will have to leave it then, moves that
    /// now, so that `value` can be made in place. The copy keeps out of the `busy` registers.
    #[inline]
    pub(super) fn vacate_for(&mut self, value: Val, first_use: u32, busy: RegSet, barred: RegSet) {
        let facts = self.s.live.values[value];
        let Some(reg) = facts.wanted.filter(|&reg| (self.state.occupied - barred).contains(reg)) else { return };
        let (holder, next_use) = (self.state.holder[reg.index()], self.next_use[reg.index()]);
        let is_local = !facts.is_global && facts.crossing == 0.0 && facts.end == first_use && facts.like == Val::NONE;
        self.look_ahead();
        let outlasts = next_use > first_use || self.s.live.at_exit(holder).0 > 0.0;
        if !is_local || !outlasts || self.is_constant(holder) || self.s.live.values[holder].crossing == 0.0 {
            return;
        }
        let free = (self.shelters() & self.regs_for(holder)) - self.state.occupied - busy;
        if !free.is_empty() {
            let (refuge, is_clean) = (self.choose(holder, free, RegSet::EMPTY), self.state.clean.contains(reg));
            self.emit_move(Location::Reg(refuge), Location::Reg(reg), holder);
            self.release(reg);
            self.occupy(refuge, holder, is_clean, next_use);
        } else if next_use > first_use {
            self.clean(reg);
            self.release(reg);
        }
    }

    /// A register among `safe` in which the value in `reg` can sit out a call, if that beats giving it up.
    fn shelter(&mut self, reg: Reg, cost: f32, safe: RegSet) -> Option<Reg> {
        /// A copy is cheaper than an access to memory, but not free.
        const COPY_COST: f32 = 0.25;
        let value = self.state.holder[reg.index()];
        if self.is_constant(value) || cost < COPY_COST {
            return None;
        }
        let worth_having = safe & (self.shelters() | self.cheap_regs());
        let free = worth_having - self.state.occupied;
        if !free.is_empty() {
            return Some(self.choose(value, free, RegSet::EMPTY));
        }
        let (victim, _) = self.least_needed(safe).filter(|&(_, loss)| 1.5 * loss + COPY_COST < cost)?;
        self.clean(victim);
        self.release(victim);
        Some(victim)
    }
}

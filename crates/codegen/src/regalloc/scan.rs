//! The forward scan: gives each operand of each instruction its register.

use super::Allocator;
use super::liveness::{DEAD, LATER};
use super::moves::Location;
use crate::lir::{BlockId, Val};
use crate::mir::{Inst, Op, Operand, Role};
use crate::{Reg, RegSet, Target, variables};

impl<T: Target> Allocator<'_, T> {
    pub(super) fn scan_block(&mut self, block: BlockId) {
        (self.block, self.frequency) = (block, self.flow.frequency[block]);
        self.position = self.s.live.start_of(block);
        self.enter(block);
        let mut insts = std::mem::take(&mut self.mir.blocks[block].insts);
        let mut notes = self.mir.tables.notes_of(block).peekable();
        for (index, inst) in (0..).zip(insts.drain(..)) {
            while let Some(note) = notes.next_if(|&note| self.mir.tables.notes[note].after <= index) {
                self.place_note(note);
            }
            self.position += 1;
            self.location = inst.location;
            self.assign(inst);
        }
        self.s.exits[block] = self.state;
        self.state.occupied.for_each(|reg| self.release(reg));
        self.mir.blocks[block].insts = std::mem::replace(&mut self.s.out, insts);
    }

    /// Must come before any question about the end of the block. Most blocks raise none.
    #[inline]
    pub(super) fn look_ahead(&mut self) {
        if self.looked_past.replace(self.block) != Some(self.block) {
            self.s.live.look_past(self.mir, self.block);
        }
    }

    fn place_note(&mut self, index: usize) {
        let note = &mut self.mir.tables.notes[index];
        if let Some(reg) = self.s.records.get(note.value).and_then(|record| record.reg) {
            note.operand = Some(variables::Operand::Reg(reg));
        }
        self.s.out.push(self.mir.inst(Op::Note(index as u32), &[]));
    }

    fn assign(&mut self, mut inst: Inst<T::Op>) {
        let operands = inst.operands.range();
        // A pinned constant gets a register when a loop's header or a use asks for one.
        if matches!(inst.op, Op::Available) {
            return;
        }
        let roles = self.mir.operands[operands.clone()].iter().fold(Role::empty(), |all, operand| all | operand.role);
        let first_use =
            operands.start + self.mir.operands[operands.clone()].iter().take_while(|o| o.is_result()).count();
        let is_tied = roles.contains(Role::TIED);
        let (mut locked, mut overwritten) = (RegSet::EMPTY, RegSet::EMPTY);
        if roles.contains(Role::FIXED) || !inst.clobbers.is_empty() {
            (locked, overwritten) = self.meet_constraints(&inst);
        }
        if roles.contains(Role::COMMUTES) {
            self.commute(operands.start);
        }
        let uses = first_use + usize::from(is_tied)..operands.end;
        locked = self.assign_uses(&mut inst, uses.clone(), locked, is_tied.then_some(first_use));
        if is_tied {
            self.assign_tied(operands.start, locked);
        }
        let mut freed = RegSet::EMPTY;
        for index in uses {
            freed |= self.advance(self.mir.operands[index].vreg, self.s.live.next_uses[index]);
        }
        (overwritten & self.state.occupied).for_each(|reg| self.release(reg));
        let mut taken = RegSet::EMPTY;
        for index in operands.start..first_use {
            let Operand { vreg, mut reg, role } = self.mir.operands[index];
            if !role.intersects(Role::FIXED | Role::TIED) {
                let barred = taken | overwritten | if role.contains(Role::EARLY) { locked } else { RegSet::EMPTY };
                self.vacate_for(vreg, self.s.live.next_uses[index], locked | freed | barred, barred);
                reg = self.take_reg(vreg, self.regs_for(vreg) - barred, freed);
                self.mir.operands[index].reg = reg;
            }
            taken |= reg;
            let is_stored = self.s.live.is_coarse && self.s.live.values[vreg].is_global;
            self.occupy(reg, vreg, is_stored, self.s.live.next_uses[index]);
        }
        taken.for_each(|reg| {
            if self.next_use[reg.index()] == DEAD {
                self.release(reg);
            }
        });
        self.s.out.push(inst);
    }

    /// Brings the uses that are not fixed into registers, and returns `locked` with those registers.
    #[inline]
    fn assign_uses(
        &mut self,
        inst: &mut Inst<T::Op>,
        uses: std::ops::Range<usize>,
        mut locked: RegSet,
        tied: Option<usize>,
    ) -> RegSet {
        let mut is_complete = true;
        for operand in self.mir.operands[uses.clone()].iter_mut().filter(|operand| !operand.role.contains(Role::FIXED))
        {
            match self.s.records[operand.vreg].reg {
                Some(reg) => (operand.reg, locked) = (reg, locked | reg),
                None => is_complete = false,
            }
        }
        if is_complete {
            return locked;
        }
        let tied_reg = tied.and_then(|index| self.s.records[self.mir.operands[index].vreg].reg);
        for index in uses {
            let Operand { vreg, role, .. } = self.mir.operands[index];
            if role.contains(Role::FIXED) || (role.contains(Role::MAY_FOLD) && self.fold(inst, index)) {
                continue;
            }
            let reg = self.s.records[vreg].reg.unwrap_or_else(|| {
                let reg = self.take_reg(vreg, self.regs_for(vreg) - locked - tied_reg, RegSet::EMPTY);
                self.fetch(reg, vreg);
                self.occupy(reg, vreg, true, self.position);
                reg
            });
            (self.mir.operands[index].reg, locked) = (reg, locked | reg);
        }
        locked
    }

    /// Lets the instruction read a spilled operand from its slot, unless a reload would soon pay off.
    fn fold(&mut self, inst: &mut Inst<T::Op>, index: usize) -> bool {
        let value = self.mir.operands[index].vreg;
        if self.s.records[value].reg.is_some() || self.is_constant(value) {
            return false;
        }
        self.look_ahead();
        let is_needed_soon = match self.s.live.next_uses[index] {
            DEAD => false,
            LATER => self.s.live.at_exit(value).1 > 0.6,
            _ => true,
        };
        let Op::Target(op) = &mut inst.op else { return false };
        if self.mir.tables.traits.has_misaligned_frame && self.mir.vregs[value].ty.bytes() > 8 {
            return false;
        }
        if is_needed_soon && !((self.regs_for(value) & self.cheap_regs()) - self.state.occupied).is_empty() {
            return false;
        }
        let folded = self.target.fold_slot(op, self.mir.vregs[value].ty, || super::slot_of(self.mir, self.s, value));
        self.mir.operands[index].role.set(Role::FOLDED, folded);
        folded
    }

    /// Ties the result to whichever operand dies here; if both do, to the one in the register that it wants.
    fn commute(&mut self, result: usize) {
        let dying_in = |index: usize| {
            self.s.records[self.mir.operands[index].vreg].reg.filter(|_| self.s.live.next_uses[index] == DEAD)
        };
        let swaps = match (dying_in(result + 1), dying_in(result + 2)) {
            (_, None) => false,
            (None, Some(_)) => true,
            (Some(_), second) => self.wish(self.mir.operands[result].vreg) == second,
        };
        if swaps {
            let [first, second] = self.mir.operands.get_disjoint_mut([result + 1, result + 2]).expect("two operands");
            std::mem::swap(&mut first.vreg, &mut second.vreg);
            self.s.live.next_uses.swap(result + 1, result + 2);
        }
    }

    /// Finds a register that holds the tied operand and that the instruction may overwrite.
    fn assign_tied(&mut self, index: usize, locked: RegSet) {
        let (result, source) = (self.mir.operands[index].vreg, self.mir.operands[index + 1].vreg);
        let (present, next_use) = (self.s.records[source].reg, self.s.live.next_uses[index + 1]);
        let reg = match present {
            Some(reg) if next_use == DEAD => reg,
            // The result belongs where the operand is, so it is the operand that moves on.
            Some(reg) if self.wish(result) == present && !locked.contains(reg) => {
                self.next_use[reg.index()] = next_use;
                let other = self.take_reg(source, self.regs_for(source) - locked, RegSet::EMPTY);
                if other != reg {
                    self.emit_move(Location::Reg(other), Location::Reg(reg), source);
                    let is_clean = self.state.clean.contains(reg);
                    self.release(reg);
                    self.occupy(other, source, is_clean, next_use);
                }
                reg
            }
            _ => {
                self.advance(source, next_use);
                let reg = self.take_reg(result, self.regs_for(result) - locked, RegSet::EMPTY);
                match present {
                    Some(from) if from != reg => self.emit_move(Location::Reg(reg), Location::Reg(from), source),
                    Some(_) => {}
                    None => self.fetch(reg, source),
                }
                reg
            }
        };
        if self.state.occupied.contains(reg) {
            self.release(reg);
        }
        (self.mir.operands[index].reg, self.mir.operands[index + 1].reg) = (reg, reg);
    }

    /// Steps a value past the current instruction. Returns its register if that is free now.
    #[inline]
    fn advance(&mut self, value: Val, next_use: u32) -> Option<Reg> {
        let reg = self.s.records[value].reg?;
        self.next_use[reg.index()] = next_use;
        (next_use == DEAD).then(|| self.release(reg)).map(|()| reg)
    }

    #[inline]
    pub(super) fn occupy(&mut self, reg: Reg, value: Val, is_clean: bool, next_use: u32) {
        self.state.put(reg, value, is_clean);
        self.next_use[reg.index()] = next_use;
        self.opened |= self.preserved & reg;
        self.s.records[value].reg = Some(reg);
        self.s.records[self.s.webs.leader(value)].favourite.get_or_insert(reg);
    }

    #[inline]
    pub(super) fn release(&mut self, reg: Reg) {
        self.s.records[self.state.holder[reg.index()]].reg = None;
        self.state.occupied -= reg;
    }

    /// Makes sure that the register's value is also in its slot.
    pub(super) fn clean(&mut self, reg: Reg) {
        if !self.state.clean.contains(reg) {
            self.emit_tentative_spill(reg, self.state.holder[reg.index()]);
            self.state.clean |= reg;
        }
    }

    /// Loads or remakes a value that is in no register.
    fn fetch(&mut self, reg: Reg, value: Val) {
        let from = self.home_of(value);
        self.emit_move(Location::Reg(reg), from, value);
    }

    /// Where a value is to be had when it is in no register.
    pub(super) fn home_of(&mut self, value: Val) -> Location {
        if self.is_constant(value) { Location::Constant(value) } else { Location::Slot(self.slot_of(value)) }
    }
}

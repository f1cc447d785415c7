//! Decides where each spilled value is stored: once at its definition, or at each place where it was given up.

use super::Allocator;
use crate::lir::{BlockId, Val};
use crate::mir::{Inst, Op, Operand, Role};
use crate::{Reg, Target};

impl<T: Target> Allocator<'_, T> {
    pub(super) fn place_spills(&mut self) {
        if self.mir.spills.is_empty() {
            return;
        }
        for position in 0..self.mir.order.len() {
            self.rewrite(self.mir.order[position]);
        }
    }

    /// One store wins a tie, since it is less code.
    #[inline]
    fn is_stored_early(&self, value: Val) -> bool {
        let Some(record) = self.s.records.get(value) else { return false };
        let facts = &self.s.live.values[value];
        let was_taken_as_stored = self.s.live.is_coarse && facts.is_global && !self.is_constant(value);
        was_taken_as_stored || (record.spill_cost > 0.0 && record.spill_cost > 0.95 * self.flow.frequency[facts.home])
    }

    fn rewrite(&mut self, block: BlockId) {
        for position in 0..self.mir.blocks[block].params.len() {
            let param = self.mir.blocks[block].params[position];
            if let Some(reg) = self.s.entries[block].find(param).filter(|_| self.is_stored_early(param)) {
                self.store(reg, param, None);
            }
        }
        let mut insts = std::mem::take(&mut self.mir.blocks[block].insts);
        for inst in insts.drain(..) {
            let first = self.mir.operands(&inst).first().copied();
            if first.is_some_and(|first| first.role.contains(Role::TENTATIVE) && self.is_stored_early(first.vreg)) {
                continue;
            }
            self.s.out.push(inst);
            for index in inst.operands.range() {
                match self.mir.operands[index] {
                    operand if !operand.is_result() => break,
                    Operand { vreg, reg, .. } if self.is_stored_early(vreg) => self.store(reg, vreg, inst.location),
                    _ => {}
                }
            }
        }
        self.mir.blocks[block].insts = std::mem::replace(&mut self.s.out, insts);
    }

    fn store(&mut self, reg: Reg, value: Val, location: Option<palisade_ir::LocationId>) {
        let op = Op::Spill(self.mir.vregs[value].ty, self.slot_of(value));
        let inst = self.mir.inst(op, &[Operand::physical(reg, Role::empty())]);
        self.s.out.push(Inst { location, ..inst });
    }
}

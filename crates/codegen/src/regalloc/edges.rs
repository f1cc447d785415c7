//! Makes the state at the end of each predecessor agree with the one that its successor starts from.

use smallvec::SmallVec;

use super::moves::{Location, Move};
use super::{Allocator, State};
use crate::flow::EdgeId;
use crate::lir::{BlockId, Val};
use crate::mir::{Inst, Op, Origin};
use crate::{Reg, RegSet, Target};

impl<T: Target> Allocator<'_, T> {
    pub(super) fn resolve_edges_into(&mut self, block: BlockId) {
        if self.only_predecessor(block).is_some() {
            return;
        }
        self.index_list(block);
        self.location = None;
        let entry = self.s.entries[block];
        for &edge in self.flow.incoming(block) {
            self.frequency = self.flow.edge_frequency(edge);
            self.carry_constants(edge.from);
            self.emit_transition(edge, block, &entry);
            if self.s.out.is_empty() {
                continue;
            }
            if self.hoist_above_branch(edge) {
                continue;
            }
            let source = &self.mir.blocks[edge.from];
            let only_jumps = source.edges.len() == 1 && source.insts.last().is_some_and(|last| last.op == Op::Jump);
            let holder = if only_jumps { edge.from } else { self.mir.split_edge(edge.from, edge.index as usize) };
            let insts = &mut self.mir.blocks[holder].insts;
            let jump = insts.pop();
            insts.extend(self.s.out.drain(..).chain(jump));
        }
    }

    /// Notes the constants that were made above the branch before a short block, and that outlast the block. A chain
    /// of tests that all fail with one result then makes it once.
    fn carry_constants(&mut self, block: BlockId) {
        const LEN_LIMIT: usize = 8;
        let Some(before) = self.only_predecessor(block) else { return };
        let (earlier, insts) = (&self.s.exits[before], &self.mir.blocks[block].insts);
        let holds_constant = |reg: &Reg| {
            self.mir
                .vregs
                .get(earlier.holder[reg.index()])
                .is_some_and(|vreg| matches!(vreg.origin, Origin::Constant(_)))
        };
        let carried: RegSet = (earlier.occupied - self.s.exits[block].occupied).filter(holds_constant).collect();
        if carried.is_empty() || self.mir.blocks[block].code_len() > LEN_LIMIT {
            return;
        }
        for reg in insts.iter().fold(carried, |regs, inst| regs - self.mir.written_regs(inst)) {
            let constant = self.s.exits[before].holder[reg.index()];
            self.s.exits[block].put(reg, constant, true);
        }
    }

    /// Makes a few cheap moves before the branch, if the other way has no use for the registers that they write.
    /// That spares the edge a block and a jump. They go before the comparison too, which likes to be next to its branch.
    fn hoist_above_branch(&mut self, edge: EdgeId) -> bool {
        let (mir, moves) = (&*self.mir, &self.s.out);
        let insts = &mir.blocks[edge.from].insts;
        let limit = if self.flow.probability(edge) > 0.3 { 2 } else { usize::from(self.flow.probability(edge) > 0.1) };
        let mut code = insts.iter().enumerate().rev().filter(|(_, inst)| !matches!(inst.op, Op::Note(_)));
        let (Some((_, branch)), Some((position, test))) = (code.next(), code.next()) else { return false };
        let is_test = matches!(test.op, Op::Target(_)) && mir.written_regs(test).is_empty();
        if !matches!(branch.op, Op::Branch(_)) || !is_test || moves.len() > limit {
            return false;
        }
        let written = moves.iter().fold(RegSet::EMPTY, |regs, inst| regs | mir.written_regs(inst));
        let in_use =
            self.s.exits[edge.from].occupied | mir.operands(test).iter().map(|operand| operand.reg).collect::<RegSet>();
        let is_cheap = |inst: &Inst<T::Op>| matches!(inst.op, Op::Copy(_) | Op::Target(_));
        if !moves.iter().all(is_cheap) || !(written & in_use).is_empty() {
            return false;
        }
        for result in moves.iter().flat_map(|inst| mir.operands(inst)).filter(|operand| operand.is_result()) {
            self.s.exits[edge.from].put(result.reg, result.vreg, true);
        }
        self.mir.blocks[edge.from].insts.splice(position..position, self.s.out.drain(..));
        true
    }

    fn emit_transition(&mut self, edge: EdgeId, block: BlockId, entry: &State) {
        let exit = self.s.exits[edge.from];
        let mut moves = SmallVec::<[Move; 8]>::new();
        for reg in exit.occupied - exit.clean {
            let value = exit.holder[reg.index()];
            if self.live_index(block, value).is_some() && entry.find(value).is_none_or(|reg| entry.clean.contains(reg))
            {
                self.emit_tentative_spill(reg, value);
            }
        }
        let mut filled = RegSet::EMPTY;
        for position in 0..self.mir.blocks[block].params.len() {
            let param = self.mir.blocks[block].params[position];
            let arg = self.mir.blocks[edge.from].edges[edge.index as usize].args[position];
            let to = match entry.find(param) {
                Some(reg) => {
                    filled |= reg;
                    Location::Reg(reg)
                }
                None if self.s.webs.leader(arg) == self.s.webs.leader(param) => {
                    if let Some(reg) = exit.find(arg).filter(|&reg| !exit.clean.contains(reg)) {
                        self.emit_tentative_spill(reg, arg);
                    }
                    continue;
                }
                None => Location::Slot(self.slot_of(param)),
            };
            moves.push(Move { to, from: self.whereabouts(&exit, arg), value: param });
        }
        for reg in entry.occupied - filled {
            let value = entry.holder[reg.index()];
            if !exit.occupied.contains(reg) || exit.holder[reg.index()] != value {
                moves.push(Move { to: Location::Reg(reg), from: self.whereabouts(&exit, value), value });
            }
        }
        if !moves.is_empty() {
            self.emit_parallel_moves(&mut moves, self.usable - self.preserved - exit.occupied - entry.occupied);
        }
    }

    fn whereabouts(&mut self, state: &State, value: Val) -> Location {
        state.find(value).map_or_else(|| self.home_of(value), Location::Reg)
    }
}

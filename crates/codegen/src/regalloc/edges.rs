//! Makes the state at the end of each predecessor agree with the one that its successor starts from.

use smallvec::SmallVec;

use super::moves::{Location, Move};
use super::{Allocator, State};
use crate::Target;
use crate::flow::EdgeId;
use crate::lir::{BlockId, Val};
use crate::mir::Op;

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
            self.emit_transition(edge, block, &entry);
            if self.s.out.is_empty() {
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
        let mut filled = crate::RegSet::EMPTY;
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

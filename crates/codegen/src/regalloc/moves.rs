//! Emits moves between registers, slots and constants, and orders those that must seem to happen at once.

use palisade_ir::Id;

use super::{Allocator, new_slot};
use crate::isa::Abilities;
use crate::lir::{Lane, SlotId, Ty, Val};
use crate::mir::{Inst, Op, Operand, Origin, Role};
use crate::{Reg, RegClass, RegSet, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Location {
    Reg(Reg),
    Slot(SlotId),
    /// Only ever a source.
    Constant(Val),
}

impl Location {
    fn index(self) -> Option<usize> {
        match self {
            Self::Reg(reg) => Some(reg.index()),
            Self::Slot(slot) => Some(Reg::COUNT + slot.index()),
            Self::Constant(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub to: Location,
    pub from: Location,
    /// Gives the type.
    pub value: Val,
}

#[derive(Default)]
pub(super) struct Scratch {
    /// For each location, how many pending moves read it, and which one writes it. All idle between calls.
    locations: Vec<(u32, Option<u32>)>,
    ready: Vec<u32>,
    /// For when no register is free: one slot to break a cycle, and one to borrow a register.
    spare_slots: [Option<SlotId>; 2],
}

impl Scratch {
    pub fn start_function(&mut self) {
        self.spare_slots = [None; 2];
    }
}

impl<T: Target> Allocator<'_, T> {
    fn emit(&mut self, op: Op<T::Op>, operands: &[Operand]) {
        let inst = self.mir.inst(op, operands);
        self.s.out.push(Inst { location: self.location, ..inst });
    }

    /// A store of `value` to its slot, which `spills` removes if it stores the value at its definition.
    pub(super) fn emit_tentative_spill(&mut self, reg: Reg, value: Val) {
        /// What the bytes of one more store cost, in runs of a store at the definition.
        const CODE_COST: f32 = 0.2;
        let at_home = self.flow.frequency[self.s.live.values[value].home];
        self.s.records[value].spill_cost += self.frequency.max(f32::MIN_POSITIVE) + CODE_COST * at_home;
        let op = Op::Spill(self.mir.vregs[value].ty, self.slot_of(value));
        self.emit(op, &[Operand { vreg: value, reg, role: Role::TENTATIVE }]);
    }

    /// At least one of the two locations is a register.
    pub(super) fn emit_move(&mut self, to: Location, from: Location, value: Val) {
        self.emit_typed_move(to, from, self.mir.vregs[value].ty);
    }

    fn emit_typed_move(&mut self, to: Location, from: Location, ty: Ty) {
        let (result, used) = (|reg| Operand::physical(reg, Role::RESULT), |reg| Operand::physical(reg, Role::empty()));
        match (to, from) {
            (Location::Reg(to), Location::Reg(from)) => self.emit(Op::Copy(ty), &[result(to), used(from)]),
            (Location::Reg(to), Location::Slot(slot)) => self.emit(Op::Reload(ty, slot), &[result(to)]),
            (Location::Slot(slot), Location::Reg(from)) => self.emit(Op::Spill(ty, slot), &[used(from)]),
            (Location::Reg(reg), Location::Constant(vreg)) => {
                if let Origin::Constant(index) | Origin::Pinned(index) = self.mir.vregs[vreg].origin {
                    self.emit(
                        Op::Target(self.mir.constants[index as usize]),
                        &[Operand { vreg, reg, role: Role::RESULT }],
                    );
                }
            }
            _ => unreachable!("a move from {from:?} to {to:?}"),
        }
    }

    /// No two moves have one destination. The `free` registers may be overwritten.
    pub(super) fn emit_parallel_moves(&mut self, moves: &mut [Move], free: RegSet) {
        let mut scratch = std::mem::take(&mut self.s.moves);
        let needed = Reg::COUNT + self.mir.tables.slots.len() + scratch.spare_slots.len();
        if scratch.locations.len() < needed {
            scratch.locations.resize(needed, (0, None));
        }
        let destination = |of: &Move| of.to.index().expect("a constant is no destination");
        for (index, each) in (0..).zip(moves.iter()).filter(|(_, each)| each.to != each.from) {
            scratch.locations[destination(each)].1 = Some(index);
            each.from.index().into_iter().for_each(|source| scratch.locations[source].0 += 1);
        }
        let is_ready = |each: &Move| matches!(scratch.locations[destination(each)], (0, Some(_)));
        scratch.ready.extend((0..moves.len() as u32).rev().filter(|&index| is_ready(&moves[index as usize])));
        let mut unvisited = 0..moves.len();
        let mut parked = None;
        loop {
            let released = if let Some(index) = scratch.ready.pop() {
                let each = moves[index as usize];
                self.emit_any_move(each, free - parked, &mut scratch);
                scratch.locations[destination(&each)].1 = None;
                each.from
            } else if let Some(index) =
                unvisited.find(|&index| scratch.locations[destination(&moves[index])].1.is_some())
            {
                // Only cycles are left. Parking one source turns its cycle into a chain.
                let each = &mut moves[index];
                parked = (free & self.regs_for(each.value)).first();
                let park = parked.map_or_else(|| Location::Slot(self.spare_slot(0, &mut scratch)), Location::Reg);
                self.emit_any_move(Move { to: park, ..*each }, free - parked, &mut scratch);
                park.index().into_iter().for_each(|park| scratch.locations[park].0 += 1);
                std::mem::replace(&mut each.from, park)
            } else {
                break;
            };
            if let Some((readers, writer)) = released.index().map(|source| &mut scratch.locations[source]) {
                *readers -= 1;
                scratch.ready.extend(writer.filter(|_| *readers == 0));
            }
        }
        self.s.moves = scratch;
    }

    fn emit_any_move(&mut self, Move { to, from, value }: Move, free: RegSet, scratch: &mut Scratch) {
        if matches!(to, Location::Reg(_)) || matches!(from, Location::Reg(_)) {
            return self.emit_move(to, from, value);
        }
        if matches!(from, Location::Constant(source) if self.mir.vregs[source].origin == Origin::Undefined) {
            return;
        }
        let regs = self.regs_for(value);
        let reg = (regs - self.preserved).preferring(free).first().expect("a register of the class");
        let whole = match reg.class() {
            RegClass::Int => T::WORD,
            RegClass::Float if self.target.passes_wide() => Ty::Wide(Lane::I64),
            RegClass::Float if self.target.abilities().contains(Abilities::VECTORS) => Ty::Vector(Lane::I64),
            RegClass::Float => Ty::F64,
        };
        let saved = (!free.contains(reg)).then(|| Location::Slot(self.spare_slot(1, scratch)));
        saved.into_iter().for_each(|saved| self.emit_typed_move(saved, Location::Reg(reg), whole));
        self.emit_move(Location::Reg(reg), from, value);
        self.emit_move(to, Location::Reg(reg), value);
        saved.into_iter().for_each(|saved| self.emit_typed_move(Location::Reg(reg), saved, whole));
    }

    fn spare_slot(&mut self, index: usize, scratch: &mut Scratch) -> SlotId {
        *scratch.spare_slots[index].get_or_insert_with(|| new_slot(self.mir, Ty::Wide(Lane::I64).bytes()))
    }
}

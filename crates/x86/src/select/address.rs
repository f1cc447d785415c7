//! Addressing modes: `base + index * scale + displacement`, in a slot, or relative to the instruction.

use palisade_codegen::lir::{self, Node, Val};

use super::Rules;
use crate::op::{Base, Memory};

#[derive(Clone, Copy)]
pub struct Address {
    pub memory: Memory,
    pub base: Option<Val>,
    pub index: Option<Val>,
}

impl Address {
    pub fn fixed(memory: Memory) -> Self {
        Self { memory, base: None, index: None }
    }

    pub fn scaled(base: Option<Val>, index: Val, scale_log2: u8) -> Self {
        Self { memory: Memory { scale_log2, ..Memory::at(Base::Reg) }, base, index: Some(index) }
    }

    /// Adds to the displacement, if that stays within reach.
    pub fn displaced(mut self, by: i64) -> Option<Self> {
        // What a linker or the frame will add must fit too.
        let reach = if self.memory.base == Base::Reg { i64::from(i32::MAX) } else { 1 << 24 };
        let sum = by.checked_add(self.memory.displacement.into()).filter(|sum| (-reach..=reach).contains(sum))?;
        self.memory.displacement = sum as i32;
        Some(self)
    }
}

impl Rules<'_, '_> {
    /// The best address for a load or a store.
    pub(super) fn address(&self, value: Val) -> Address {
        // Looking through a loop's step would keep the old value alive beside the new one.
        let offset = self.lir.with_constant(value, lir::Op::Add).filter(|_| !self.cx.is_step(value));
        offset.and_then(|(inner, by)| self.undisplaced(inner).displaced(by)).unwrap_or_else(|| self.undisplaced(value))
    }

    fn undisplaced(&self, value: Val) -> Address {
        let Node { op, imm, args: [a, b, _], .. } = self.lir.nodes[self.unpinned(value)];
        match op {
            lir::Op::Symbol(id) if self.cx.mir.tables.symbols[id].is_local && !self.uses_table() => {
                Address::fixed(Memory::at(Base::Symbol(id)).plus(imm as i32))
            }
            lir::Op::Add if self.lir.constant(b).is_none() && self.is_worth_repeating(value) => self.sum(a, b, false),
            _ => self.based(value),
        }
    }

    /// Whether an address had better hold the two terms of a sum than the sum.
    fn is_worth_repeating(&self, sum: Val) -> bool {
        match self.cx.is_only_an_address(sum) {
            true => self.cx.is_in_this_loop(sum),
            false => self.cx.is_in_this_block(sum) && !self.cx.is_step(sum),
        }
    }

    /// `value` as the base, which leaves room for an index.
    pub(super) fn based(&self, value: Val) -> Address {
        match self.lir.nodes[value] {
            Node { op: lir::Op::Slot(slot), imm, .. } => Address::fixed(Memory::at(Base::Slot(slot)).plus(imm as i32)),
            _ => Address { memory: Memory::at(Base::Reg), base: Some(value), index: None },
        }
    }

    /// `a + b`. For arithmetic (`is_exclusive`), a term is taken apart only if that saves its instruction.
    pub(super) fn sum(&self, a: Val, b: Val, is_exclusive: bool) -> Address {
        let is_slot = |value| matches!(self.lir.op(value), lir::Op::Slot(_));
        let (base, index) =
            if is_slot(b) || (self.as_scaled(a, is_exclusive).is_some() && self.as_scaled(b, is_exclusive).is_none()) {
                (b, a)
            } else {
                (a, b)
            };
        let (index, scale_log2) = self.as_scaled(index, is_exclusive).unwrap_or((index, 0));
        let with = |base, index| {
            let based = self.based(base);
            Address { memory: Memory { scale_log2, ..based.memory }, index: Some(index), ..based }
        };
        let ((inner_base, first), (inner_index, second)) =
            (self.less_constant(base, is_exclusive), self.less_constant(index, is_exclusive));
        let displaced =
            with(inner_base, inner_index).displaced(first.wrapping_add(second.wrapping_shl(scale_log2.into())));
        displaced.unwrap_or_else(|| with(base, index))
    }

    pub(super) fn as_scaled(&self, value: Val, is_exclusive: bool) -> Option<(Val, u8)> {
        let (index, count) = self.lir.with_constant(value, lir::Op::Shl)?;
        ((1..=3).contains(&count) && (!is_exclusive || self.cx.may_absorb(value))).then_some((index, count as u8))
    }

    /// Splits a constant off a term, if no register has to live longer for it.
    fn less_constant(&self, value: Val, is_exclusive: bool) -> (Val, i64) {
        let is_free = |&(inner, _): &(Val, i64)| {
            let follows_variable =
                !is_exclusive && self.lir.op(inner) == lir::Op::Param && self.cx.is_in_this_loop(value);
            !self.cx.is_step(value) && (self.cx.may_absorb(value) || follows_variable)
        };
        self.lir.with_constant(value, lir::Op::Add).filter(is_free).unwrap_or((value, 0))
    }
}

//! The part of stack clearing that needs values and their types. `clear/` does the rest, on the finished frame.

use palisade_ir::{Access, Align, IntPredicate, Linkage};

use super::*;
use crate::RegSet;

use crate::fragment::Symbol;

impl Lowerer<'_> {
    pub(super) fn clears(&self, clearing: Clearing) -> bool {
        self.b.tables.traits.clearing.intersects(clearing)
    }

    /// If the function clears at this end: the value with zeros in the rest of its registers. Those bits would
    /// travel with it, into a spill slot or back to the caller.
    pub(super) fn scrubbed(&mut self, value: Lowered, end: Clearing) -> Lowered {
        if !self.clears(end) || value.parts.is_empty() {
            return value;
        }
        if self.shape(value.ty) == Shape::Aggregate {
            let leaves = self.leaf_values(&value);
            let parts = leaves.into_iter().flat_map(|(leaf, _)| self.scrubbed(leaf, end).parts).collect();
            return Lowered { ty: value.ty, parts };
        }
        let (mut parts, top) = (value.parts.clone(), value.parts.len() - 1);
        let part_bits = self.b.ty(parts[top]).bits();
        let used_bits = |bits: u32| (bits - 1) % part_bits + 1;
        match self.shape(value.ty) {
            Shape::Int(bits) => parts[top] = self.b.extend_low(parts[top], used_bits(bits), false),
            Shape::Float(kind) if self.b.ty(parts[top]).is_int() => {
                parts[top] = self.b.extend_low(parts[top], used_bits(kind.bits()), false);
            }
            Shape::Vector { lanes, form: Form::Packed(lane) | Form::Mask(lane), .. } if lanes < lane.count() => {
                let mask = std::array::from_fn(|index| if index < lanes * lane.bytes() { 0xff } else { 0 });
                let mask = self.b.vector(lane, mask);
                parts[top] = self.b.binary(Op::And, parts[top], mask);
            }
            _ => {}
        }
        for part in &mut parts {
            if !self.b.op(*part).is_leaf() {
                *part = self.primitive(Primitive::Scrub, self.b.ty(*part), &[*part]).unwrap_or(*part);
            }
        }
        Lowered { ty: value.ty, parts }
    }

    /// What a call leaves for this function to wipe.
    pub(super) fn residue(&self, callee: Option<Symbol>, results: RegSet) -> Residue {
        match callee {
            Some(Symbol::Global(callee)) if self.wipes_for_certain(callee) => Residue::Only(results),
            // The user cannot see these calls, and so cannot allow for them.
            Some(Symbol::Runtime(name)) if !name.starts_with("mem") => Residue::RegistersAndStack,
            _ => Residue::Registers,
        }
    }

    /// Whether the function wipes on exit, and no linker can put another in its place.
    fn wipes_for_certain(&self, function: GlobalId) -> bool {
        let global = &self.module.globals[function];
        self.facts.clearing.of(function).contains(Clearing::EXIT)
            && global.is_dso_local()
            && matches!(global.linkage, Linkage::Private | Linkage::Internal | Linkage::External)
    }

    /// Moves the stack pointer down, and clears what that exposes.
    pub(super) fn lower_stack_pointer(&mut self, top: Val, bottom: Val) {
        self.set_stack_pointer(bottom);
        if self.clears(Clearing::ENTRY) {
            self.zero_stack(bottom, top);
        }
    }

    /// Wipes what was allocated since the stack pointer was at `top`, and moves it back there.
    pub(super) fn raise_stack_pointer(&mut self, top: Val) {
        self.wipe_allocations(top);
        self.set_stack_pointer(top);
    }

    pub(super) fn wipe_allocations(&mut self, top: Val) {
        if self.clears(Clearing::EXIT_STACK) {
            let (bottom, outgoing) = (self.stack_pointer(), self.b.emit(Node::new(Op::OutgoingBytes, self.b.word, [])));
            let end = self.b.binary(Op::Add, top, outgoing);
            self.zero_stack(bottom, end);
        }
    }

    /// From the top down, so that pages are touched in order. If `top` is not aligned as the stack is, the last store
    /// reaches below `bottom`.
    fn zero_stack(&mut self, bottom: Val, top: Val) {
        let ty =
            if self.isa.stack_align().bytes() >= VECTOR_BYTES as u64 { Ty::Vector(Lane::I64) } else { self.b.word };
        let (start, done) = (self.b.new_block(), self.b.new_block());
        let has_any = self.b.compare(IntPredicate::Ugt, top, bottom);
        self.b.branch(has_any, Edge::to(start), Edge::to(done));
        self.b.switch_to(start);
        let (header, state) = self.b.start_loop(&[top]);
        let (next, zero) = (self.b.offset(state[0], -i64::from(ty.bytes())), self.b.zero(ty));
        let access = Access { volatile: true, ..Access::plain(Align::ONE) };
        self.b.emit(Node::new(Op::Store(access, ty.bytes() as u8), Ty::Void, [next, zero]));
        let has_more = self.b.compare(IntPredicate::Ugt, next, bottom);
        self.b.branch(has_more, Edge::to(header).with_args(&[next]), Edge::to(done));
        self.b.switch_to(done);
    }
}

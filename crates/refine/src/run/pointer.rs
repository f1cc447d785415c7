//! Operations on pointers.

use palisade_ir::{BinaryOp, CastOp, Flags, Result, Type, TypeKind};
use palisade_semantics::{Bits, Kind, Lane, Model, Operation};

use super::{Run, unsupported};
use crate::logic::{Op, Term};
use crate::memory::foreign_block;
use crate::value::{Place, Scalar};
use crate::world::{BLOCK_BITS, same_block};

impl<'t> Run<'_, 't> {
    pub(super) fn size_of(&self, ty: Type) -> Result<u64> {
        let is_scalable = self.module.types.as_vector(ty).is_some_and(|vector| vector.scalable);
        match self.module.layout(ty).filter(|_| !is_scalable) {
            Some(layout) => Ok(layout.size_bytes),
            None => unsupported(format_args!("the size of {}", self.module.display_type(ty))),
        }
    }

    pub(super) fn address(&self, pointer: Scalar<'t>, is_observed: bool) -> Lane<Term<'t>> {
        Lane { bits: self.base(pointer.place().block, is_observed) + pointer.lane.bits, ..pointer.lane }
    }

    pub(super) fn is_null(&self, pointer: Scalar<'t>) -> Term<'t> {
        let Place { block, offset } = pointer.place();
        block.by_cases(|leaf| {
            match !self.world.null_is_valid && (leaf.any() & !self.block_size(leaf).ult(offset)).holds() {
                true => self.truth(false),
                false => (self.base(leaf, false) + offset).is_zero(),
            }
        })
    }

    pub(super) fn is_misaligned(&self, pointer: Scalar<'t>, align_log2: u8) -> Term<'t> {
        let (Place { block, offset }, bits) = (pointer.place(), u32::from(align_log2).min(self.world.pointer_bits));
        if bits == 0 {
            return self.truth(false);
        }
        let start = block.by_cases(|leaf| self.base(leaf, false).extract(0, bits));
        let low = (start + offset.low_bits(bits)).any();
        low | pointer.lane.poison.extract(0, bits).any()
    }

    /// In the bitwise model, the result would be a pointer of which only some bits are known.
    pub(super) fn partial_pointer(&mut self, condition: Term<'t>) {
        self.gap_if(condition & self.truth(self.world.model == Model::Bitwise), "a pointer that is partly poison");
    }

    pub(super) fn operate_on_pointers(&mut self, operation: Operation, operands: &[Scalar<'t>]) -> Scalar<'t> {
        let (model, first) = (self.world.model, operands[0]);
        match operation.kind {
            Kind::Select(_) => {
                let (then, otherwise) = (operands[1], operands[2]);
                let is_unsure = first.lane.is_poison() & (self.truth(model == Model::Llvm) | !then.equals(otherwise));
                self.partial_pointer(first.lane.is_poison());
                Scalar::pick(first.lane.bits, then, otherwise).poison_if(is_unsure)
            }
            Kind::Freeze if first.lane.poison.never() => first,
            Kind::Freeze => {
                self.partial_pointer(first.lane.is_poison() & (!first.lane.poison).any());
                let block = first.lane.bits.constant(BLOCK_BITS - 1, 0).choose().zext(BLOCK_BITS);
                let any = Scalar::pointer(Place { block, offset: self.world.offset(0).choose() });
                Scalar::pick(first.lane.is_poison(), any, Scalar { lane: Lane::defined(first.lane.bits), ..first })
            }
            _ => self.compare_pointers(operation, first, operands[1]).into(),
        }
    }

    fn compare_pointers(&mut self, operation: Operation, a: Scalar<'t>, b: Scalar<'t>) -> Lane<Term<'t>> {
        let Kind::Compare { predicate, .. } = operation.kind else { unreachable!("nothing else takes pointers") };
        let null = self.zero(Type::PTR);
        let is_exact = self.world.model == Model::Llvm || (a.lane.poison | b.lane.poison).never();
        let is_plain = predicate.is_equality() && operation.flags.is_empty() && is_exact;
        let numbers = match [a, b] {
            [pointer, other] | [other, pointer] if is_plain && other == null => {
                let not_null = Lane::defined(!self.is_null(pointer)).poison_if(pointer.lane.is_poison());
                [not_null, Lane::defined(self.truth(false))]
            }
            _ if is_plain && same_block(a.place().block, b.place().block).holds() => [a.lane, b.lane],
            _ => [a, b].map(|pointer| self.address(pointer, true)),
        };
        // Whether two pointers from the same one are equal is a matter of their offsets.
        if !predicate.is_equality() || !operation.flags.is_empty() || a.place().block != b.place().block {
            self.note_observation(a, predicate.is_equality() && b == null);
            self.note_observation(b, predicate.is_equality() && a == null);
        }
        operation.apply(self.world.model, &numbers).lane
    }

    pub(super) fn pointer_to_integer(&mut self, op: CastOp, pointer: Scalar<'t>, width: u32) -> Scalar<'t> {
        if op == CastOp::PtrToInt {
            self.lose_track(pointer, self.truth(false));
        } else {
            self.expose(pointer);
            self.note_observation(pointer, false);
        }
        self.resize(self.address(pointer, true), width, Kind::ZExt(width), Flags::empty()).into()
    }

    /// `flags` are for a truncation.
    fn resize(&self, lane: Lane<Term<'t>>, width: u32, extension: Kind, flags: Flags) -> Lane<Term<'t>> {
        let operation = match width.cmp(&lane.bits.width()) {
            std::cmp::Ordering::Equal => return lane,
            std::cmp::Ordering::Less => Operation { kind: Kind::Trunc(width), flags },
            std::cmp::Ordering::Greater => extension.into(),
        };
        operation.apply(self.world.model, &[lane]).lane
    }

    pub(super) fn integer_to_pointer(&mut self, integer: Lane<Term<'t>>) -> Scalar<'t> {
        let width = self.world.pointer_bits;
        self.pointer_at(self.resize(integer, width, Kind::ZExt(width), Flags::empty()), self.world.block(0))
    }

    /// The pointer with this address and block. One without a block takes whichever the solver likes.
    pub(super) fn pointer_at(&mut self, address: Lane<Term<'t>>, block: Term<'t>) -> Scalar<'t> {
        let is_bare = same_block(block, self.world.block(0)) & address.bits.any() & !address.is_poison();
        self.doubt_if(is_bare, "which object an integer points into is not modelled");
        let owner = || foreign_block(self.world.terms.apply("owner", BLOCK_BITS, &[address.bits]), &self.escaped());
        let block =
            block.by_cases(|leaf| if leaf.never() { address.bits.is_zero().select(leaf, owner()) } else { leaf });
        let offset = self.offset_of(address.bits, block, 0);
        Scalar { lane: Lane { bits: offset, ..address }, ..Scalar::pointer(Place { block, offset }) }
    }

    /// Where both come from the same selects, each case cancels its own base.
    fn offset_of(&self, address: Term<'t>, block: Term<'t>, depth: u32) -> Term<'t> {
        match (address.as_op(Op::Select), block.as_op(Op::Select)) {
            (Some([condition, a, b]), Some([same, c, d])) if condition == same && depth < 6 => {
                condition.select(self.offset_of(a, c, depth + 1), self.offset_of(b, d, depth + 1))
            }
            _ => address - self.base(block, false),
        }
    }

    /// The pointer comes from other code, which cannot name a local that it was not given.
    pub(super) fn foreign_pointer(&self, raw_block: Term<'t>, offset: Term<'t>) -> Scalar<'t> {
        let pointer = Scalar::pointer(Place { block: foreign_block(raw_block, &self.escaped()), offset });
        self.world.is_null_if_zero(raw_block.extract(0, BLOCK_BITS - 1).zext(BLOCK_BITS), offset);
        pointer
    }

    /// `getelementptr` on one lane.
    pub(super) fn element_pointer(
        &mut self,
        source: Type,
        flags: Flags,
        operands: &[Scalar<'t>],
    ) -> Result<Scalar<'t>> {
        let (pointer, width) = (operands[0], self.world.pointer_bits);
        let (in_bounds, mut wrapping) = (flags.contains(Flags::INBOUNDS), flags & Flags::NUW);
        wrapping.set(Flags::NSW, flags.contains(Flags::NUSW));
        let checked = |op: BinaryOp, flags: Flags, a: Term<'t>, b: Term<'t>| {
            Operation { kind: Kind::Binary(op), flags }.on_defined(&[a, b])
        };
        let (start, size) = (pointer.lane.bits, self.block_size(pointer.place().block));
        let (mut total, mut poison) = (self.world.offset(0), pointer.lane.is_poison());
        let (mut moves, mut outside) = (self.truth(false), size.ult(start));
        let mut ty = None;
        for index in &operands[1..] {
            poison = poison | index.lane.is_poison();
            let index = self.resize(Lane::defined(index.lane.bits), width, Kind::SExt(width), wrapping);
            let step;
            (step, ty) = match ty.map(|ty| (ty, self.module.types.kind(ty))) {
                None => (
                    checked(BinaryOp::Mul, wrapping, index.bits, self.world.offset(self.size_of(source)?)),
                    Some(source),
                ),
                Some((whole, TypeKind::Array { .. } | TypeKind::Vector(_))) => {
                    let (element, stride) = self.element(whole)?;
                    (checked(BinaryOp::Mul, wrapping, index.bits, self.world.offset(stride)), Some(element))
                }
                Some((whole, _)) => {
                    let field = index.bits.known().expect("the verifier asks for a constant") as usize;
                    let offset = self.world.offset(self.module.field_offsets(whole)[field]);
                    (
                        checked(BinaryOp::Add, wrapping, offset, offset.zeros()),
                        self.module.types.member(whole, field as u64),
                    )
                }
            };
            poison = poison | index.is_poison() | step.poison;
            if step.bits.never() {
                continue;
            }
            moves = moves | index.bits.any();
            if in_bounds {
                // Within a block nothing wraps, except that a step back is huge as an unsigned number.
                poison = poison | (self.truth(flags.contains(Flags::NUW)) & step.bits.sign());
                outside = outside | size.ult(start + total + step.bits);
            } else if !wrapping.is_empty() {
                let before = self.address(pointer, false).bits + total;
                let carries = (before + step.bits).ult(before);
                poison = poison | checked(BinaryOp::Add, wrapping, total, step.bits).poison;
                poison = poison | (self.truth(flags.contains(Flags::NUW)) & carries);
                poison = poison | (self.truth(flags.contains(Flags::NUSW)) & (carries ^ step.bits.sign()));
            }
            total = total + step.bits;
        }
        let lane = Lane::defined(start + total).poison_if(poison | (self.truth(in_bounds) & moves & outside));
        Ok(Scalar { lane, ..pointer })
    }

    /// The type of an element, and the distance between two. Lanes have no padding.
    fn element(&self, sequence: Type) -> Result<(Type, u64)> {
        if let TypeKind::Array { element, .. } = *self.module.types.kind(sequence) {
            return Ok((element, self.size_of(element)?));
        }
        let lane = self.module.types.scalar(sequence);
        match self.width(lane) {
            bits if bits % 8 == 0 => Ok((lane, (bits / 8).into())),
            _ => unsupported("`getelementptr` to a lane that is part of a byte"),
        }
    }
}

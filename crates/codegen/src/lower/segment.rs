//! Pointers that count from the start of a segment, as those of `__seg_gs` and `__seg_fs` do.
//!
//! A load or a store names the segment. Anything else that follows such a pointer first adds the segment's base.

use std::ops::RangeInclusive;

use palisade_ir::{Access, Ordering, SyncScope, TypeKind};

use super::*;

/// The address spaces that a target may take for segments.
pub(super) const SEGMENTS: RangeInclusive<u32> = 256..=258;

impl Lowerer<'_> {
    #[inline]
    pub(super) fn segment_of(&self, ty: Type) -> Option<u32> {
        if ty == Type::PTR || ty.is_int() {
            return None;
        }
        match *self.module.types.kind(self.module.types.scalar(ty)) {
            TypeKind::Ptr { address_space } => Some(address_space).filter(|space| SEGMENTS.contains(space)),
            _ => None,
        }
    }

    /// The ordinary pointer to the same place. Any other value stays as it is.
    #[inline]
    pub(super) fn dereferenced(&mut self, value: Lowered) -> Lowered {
        let Some(segment) = self.segment_of(value.ty) else { return value };
        let (ty, base) =
            (self.like(value.ty, Type::PTR), self.primitive(Primitive::SegmentBase(segment), self.b.word, &[]));
        let Some(base) = base else { return self.refuse(format_args!("address space {segment}"), ty) };
        let bases = self.splat(ty, &Lowered::one(Type::PTR, base));
        self.binary(ir::BinaryOp::Add, &Lowered { ty, ..value }, &bases)
    }

    #[inline]
    pub(super) fn address(&mut self, pointer: Value) -> Result<Val> {
        let pointer = self.value(pointer)?;
        Ok(self.dereferenced(pointer).parts[0])
    }

    /// The arguments of an intrinsic. Each single pointer is one that it follows.
    pub(super) fn dereferenced_values(&mut self, values: &[Value]) -> Result<SmallVec<[Lowered; 4]>> {
        let mut args = self.values(values)?;
        for arg in &mut args {
            if self.segment_of(arg.ty).is_some() {
                *arg = match self.module.types.is_pointer(arg.ty) {
                    true => self.dereferenced(arg.clone()),
                    false => self.refuse("a vector of segment pointers as the argument of an intrinsic", arg.ty),
                };
            }
        }
        Ok(args)
    }

    /// The size of a value that one access through a segment can move.
    fn segment_bytes(&self, ty: Type, access: Access) -> Option<u8> {
        let bytes = self.module.bit_width(ty).filter(|&bits| bits >= 8 && bits.is_power_of_two())? / 8;
        let is_whole = access.ordering.is_none() || bytes <= access.align.bytes();
        (bytes <= self.b.word.bytes().into() && is_whole).then_some(bytes as u8)
    }

    #[cold]
    pub(super) fn segment_load(&mut self, ty: Type, pointer: &Lowered, access: Access) -> Option<Lowered> {
        let (segment, bytes) = (self.segment_of(pointer.ty)?, self.segment_bytes(ty, access)?);
        let part = self.limb_ty(8 * u32::from(bytes));
        let bits = self.primitive(Primitive::SegmentLoad(segment, bytes), part, &pointer.parts)?;
        Some(self.bitcast(ty, &Lowered::one(self.bits_type(ty), bits)))
    }

    #[cold]
    pub(super) fn segment_store(&mut self, value: &Lowered, pointer: &Lowered, access: Access) -> Option<Lowered> {
        let (segment, bytes) = (self.segment_of(pointer.ty)?, self.segment_bytes(value.ty, access)?);
        let bits = self.bitcast(self.bits_type(value.ty), value);
        self.primitive(Primitive::SegmentStore(segment, bytes), Ty::Void, &[pointer.parts[0], bits.parts[0]])?;
        if access.ordering == Some(Ordering::SeqCst) {
            self.fence(Ordering::SeqCst, SyncScope::SYSTEM);
        }
        Some(Lowered::void())
    }
}

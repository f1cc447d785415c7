//! How a value of each IR type is split into parts.
//!
//! - An integer or a pointer is limbs of a word each, lowest first; at most 32 bits are one `I32`. The bits above
//!   its width hold anything, except that an `i1` is exactly 0 or 1.
//! - `half` and `bfloat` are their bits in an `I32`. `x86_fp80` is the limbs of its bits. `fp128` is one vector.
//! - An aggregate is its members' parts, in order.
//! - A vector may always be its lanes' parts, in order. If its lanes suit the machine it may instead be *packed*
//!   into vector registers, with anything in the lanes left over. A vector of `i1` is packed as a mask, with lanes of
//!   any one width. The parts' own types tell which form a value has.
//!
//! Where paths meet (phis, calls, aggregates) a vector has its *canonical* form: packed if it can be.

use palisade_ir::{FloatKind, TypeKind};

use super::*;

/// The most parts that one value may have. It bounds the code that one instruction can turn into.
const PART_LIMIT: u64 = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Int(u32),
    Float(FloatKind),
    Vector { element: Type, lanes: usize, form: Form },
    Aggregate,
    Empty,
}

/// The canonical form of a vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Packed(Lane),
    Mask(Lane),
    Lanes,
}

impl Form {
    pub fn lane(self) -> Option<Lane> {
        if let Self::Packed(lane) | Self::Mask(lane) = self { Some(lane) } else { None }
    }
}

pub(super) type PartTypes = SmallVec<[Ty; 8]>;

/// A member of an aggregate that is no aggregate itself, and its offset in bytes.
pub(super) type Leaves = SmallVec<[(Type, u64); 4]>;

impl Lowerer<'_> {
    /// `ty` must have passed [`Self::part_count`].
    #[inline]
    pub(super) fn shape(&self, ty: Type) -> Shape {
        match ty.int_bits() {
            Some(bits) => Shape::Int(bits),
            None if ty == Type::PTR => Shape::Int(self.b.word.bits()),
            None => self.other_shape(ty),
        }
    }

    fn other_shape(&self, ty: Type) -> Shape {
        match *self.module.types.kind(ty) {
            TypeKind::Ptr { .. } => Shape::Int(self.b.word.bits()),
            TypeKind::Float(kind) => Shape::Float(kind),
            TypeKind::Vector(ir::VectorType { element, lanes, .. }) => {
                Shape::Vector { element, lanes: lanes as usize, form: self.form(element, lanes) }
            }
            TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Named(_) => Shape::Aggregate,
            TypeKind::Target(_) if self.module.target_type_layout(ty).is_some() => Shape::Aggregate,
            _ => Shape::Empty,
        }
    }

    /// Agrees with the form in which LLVM passes the vector to a function.
    fn form(&self, element: Type, lanes: u32) -> Form {
        match self.shape(element) {
            _ if lanes == 1 || !self.abilities.contains(Abilities::VECTORS) => Form::Lanes,
            Shape::Int(1) => Form::Mask(Lane::int((128 / lanes.next_power_of_two()).max(8)).expect("8 to 64 bits")),
            Shape::Int(bits) => Lane::int(bits).map_or(Form::Lanes, Form::Packed),
            Shape::Float(FloatKind::Half | FloatKind::BFloat) => Form::Packed(Lane::I16),
            Shape::Float(FloatKind::Float) => Form::Packed(Lane::F32),
            Shape::Float(FloatKind::Double) => Form::Packed(Lane::F64),
            _ => Form::Lanes,
        }
    }

    /// The number of parts in the canonical form of `ty`. Refuses a type that cannot be lowered.
    #[inline]
    pub(super) fn part_count(&mut self, ty: Type) -> Result<u32> {
        match ty {
            Type::VOID => Ok(0),
            Type::PTR | Type::I1 | Type::I8 | Type::I16 | Type::I32 => Ok(1),
            Type::I64 => Ok(64 / self.b.word.bits()),
            _ => self.count_parts(ty),
        }
    }

    fn count_parts(&mut self, ty: Type) -> Result<u32> {
        if let Some(&count) = self.scratch.part_counts.get(&ty) {
            return Ok(count);
        }
        let module = self.module;
        let refused = |why: &str| Error::unsupported(format!("a value of type {} {why}", module.display_type(ty)));
        let too_large = || refused(&format!("is too large: the limit is {PART_LIMIT} registers or lanes"));
        let count = match *module.types.kind(ty) {
            TypeKind::Int => self.limb_count(self.int_bits(ty)) as u64,
            TypeKind::Float(kind) if kind.bits() > 64 && !self.abilities.contains(Abilities::VECTORS) => {
                return Err(refused("is not supported on this target"));
            }
            TypeKind::Float(FloatKind::X86Fp80) => self.limb_count(80) as u64,
            TypeKind::Float(kind) if kind != FloatKind::PpcFp128 => 1,
            // The address spaces after the segments select pointer widths.
            TypeKind::Ptr { address_space }
                if address_space <= *segment::SEGMENTS.end()
                    && module.bit_width(ty) == Some(self.b.word.bits().into()) =>
            {
                1
            }
            TypeKind::Vector(ir::VectorType { element, lanes, scalable: false }) => {
                let apart = u64::from(self.part_count(element)?) * u64::from(lanes);
                if apart > PART_LIMIT {
                    return Err(too_large());
                }
                self.form(element, lanes).lane().map_or(apart, |lane| apart.div_ceil(lane.count() as u64))
            }
            TypeKind::Array { element, len } => u64::from(self.part_count(element)?).saturating_mul(len),
            TypeKind::Struct(_) | TypeKind::Named(_) => {
                let fields = &module.types.as_struct(ty).ok_or_else(|| refused("has no known layout"))?.fields;
                fields.iter().map(|&field| self.part_count(field).map(u64::from)).sum::<Result<u64>>()?
            }
            TypeKind::Target(_) => {
                self.part_count(module.target_type_layout(ty).ok_or_else(|| refused("has no `layout`"))?)?.into()
            }
            // Only intrinsics that stop the program make or use a tile.
            TypeKind::Void | TypeKind::Token | TypeKind::X86Amx => 0,
            _ => return Err(refused("is not supported")),
        };
        if count > PART_LIMIT {
            return Err(too_large());
        }
        self.scratch.part_counts.insert(ty, count as u32);
        Ok(count as u32)
    }

    /// [`Self::part_count`] of a type that is known to pass.
    pub(super) fn known_part_count(&mut self, ty: Type) -> usize {
        self.part_count(ty).expect("a member of a type that was accepted") as usize
    }

    pub(super) fn part_types(&mut self, ty: Type) -> PartTypes {
        let limbs = |this: &Self, bits| smallvec![this.limb_ty(bits); this.limb_count(bits)];
        match self.shape(ty) {
            Shape::Int(bits) => limbs(self, bits),
            Shape::Float(FloatKind::Float) => smallvec![Ty::F32],
            Shape::Float(FloatKind::Double) => smallvec![Ty::F64],
            Shape::Float(FloatKind::Fp128) => smallvec![Ty::Vector(Lane::I64)],
            Shape::Float(kind) => limbs(self, kind.bits()),
            Shape::Vector { element, lanes, form } => match form.lane() {
                Some(lane) => smallvec![Ty::Vector(lane); lanes.div_ceil(lane.count())],
                None => self.part_types(element).repeat(lanes).into(),
            },
            Shape::Aggregate => self.leaves(ty).into_iter().flat_map(|(leaf, _)| self.part_types(leaf)).collect(),
            Shape::Empty => PartTypes::new(),
        }
    }

    /// The members of `ty` that have parts, at any depth. A type that is no aggregate is its own leaf.
    pub(super) fn leaves(&mut self, ty: Type) -> Leaves {
        let mut leaves = Leaves::new();
        self.collect_leaves(ty, 0, &mut leaves);
        leaves
    }

    fn collect_leaves(&mut self, ty: Type, offset: u64, leaves: &mut Leaves) {
        let module = self.module;
        if self.known_part_count(ty) == 0 {
            return;
        }
        if self.shape(ty) != Shape::Aggregate {
            return leaves.push((ty, offset));
        }
        if let TypeKind::Array { element, len } = *module.types.kind(ty) {
            let stride = self.size_of(element);
            (0..len).for_each(|index| self.collect_leaves(element, offset + index * stride, leaves));
        } else if let Some(body) = module.types.as_struct(ty) {
            // A structure that holds a token has no offsets, and never reaches memory.
            let offsets = module.field_offsets(ty).iter().chain(std::iter::repeat(&0));
            body.fields.iter().zip(offsets).for_each(|(&field, at)| self.collect_leaves(field, offset + at, leaves));
        } else if let Some(layout) = module.target_type_layout(ty) {
            self.collect_leaves(layout, offset, leaves);
        }
    }

    /// The distance between neighbours in an array of `ty`.
    #[inline]
    pub(super) fn size_of(&self, ty: Type) -> u64 {
        self.module.layout(ty).map_or(0, |layout| layout.size_bytes)
    }

    /// The width of an integer or a pointer, or of the lanes of a vector of them.
    #[inline]
    pub(super) fn int_bits(&self, ty: Type) -> u32 {
        ty.int_bits().or_else(|| self.module.types.scalar(ty).int_bits()).unwrap_or(self.b.word.bits())
    }

    #[inline]
    pub(super) fn limb_ty(&self, bits: u32) -> Ty {
        if bits <= 32 { Ty::I32 } else { self.b.word }
    }

    #[inline]
    pub(super) fn limb_count(&self, bits: u32) -> usize {
        bits.div_ceil(self.b.word.bits()) as usize
    }

    /// The integer type as wide as an address.
    pub(super) fn word_type(&self) -> Type {
        Type::int(self.b.word.bits())
    }

    /// `scalar`, or a vector of it with as many lanes as `shape` has.
    pub(super) fn like(&self, shape: Type, scalar: Type) -> Type {
        self.module.types.with_scalar(shape, scalar)
    }

    #[inline]
    pub(super) fn is_vector(&self, ty: Type) -> bool {
        matches!(self.shape(ty), Shape::Vector { .. })
    }
}

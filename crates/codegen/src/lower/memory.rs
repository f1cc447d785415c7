//! Loads and stores of any type. They touch exactly the bytes of the value, and never its padding.

use palisade_ir::{Access, Align, FloatKind};

use super::*;

impl Lowerer<'_> {
    pub(super) fn load_inst(&mut self, ty: Type, pointer: Value, access: Access) -> Result<Lowered> {
        let pointer = self.value(pointer)?;
        if pointer.ty != Type::PTR
            && let Some(loaded) = self.segment_load(ty, &pointer, access)
        {
            return Ok(loaded);
        }
        let address = self.dereferenced(pointer).parts[0];
        Ok(if access.ordering.is_some() {
            self.atomic_load(ty, address, access)
        } else {
            self.load(ty, address, access)
        })
    }

    pub(super) fn store_inst(&mut self, value: Value, pointer: Value, access: Access) -> Result<Lowered> {
        let (value, pointer) = (self.value(value)?, self.value(pointer)?);
        if pointer.ty != Type::PTR
            && let Some(done) = self.segment_store(&value, &pointer, access)
        {
            return Ok(done);
        }
        let address = self.dereferenced(pointer).parts[0];
        match access.ordering {
            Some(_) => self.atomic_store(&value, address, access),
            None => self.store(&value, address, access),
        }
        Ok(Lowered::void())
    }

    pub(super) fn load_plain(&mut self, ty: Type, address: Val) -> Lowered {
        self.load(ty, address, Access::plain(Align::ONE))
    }

    pub(super) fn store_plain(&mut self, value: &Lowered, address: Val) {
        self.store(value, address, Access::plain(Align::ONE));
    }

    /// The width of a value that is held as the limbs of an integer.
    #[inline]
    fn limb_bits(shape: Shape) -> Option<u32> {
        match shape {
            Shape::Int(bits) => Some(bits),
            Shape::Float(kind @ (FloatKind::Half | FloatKind::BFloat | FloatKind::X86Fp80)) => Some(kind.bits()),
            _ => None,
        }
    }

    pub(super) fn load(&mut self, ty: Type, address: Val, access: Access) -> Lowered {
        let shape = self.shape(ty);
        if let Some(bits) = Self::limb_bits(shape) {
            let limb = self.limb_ty(bits);
            if bits == 1 {
                let byte = self.load_part(limb, 1, address, 0, access);
                return Lowered::one(ty, self.b.extend_low(byte, 1, false));
            }
            if bits == limb.bits() {
                return Lowered::one(ty, self.load_part(limb, limb.bytes(), address, 0, access));
            }
            let parts =
                spans(bits.div_ceil(8), limb).map(|(at, bytes)| self.load_part(limb, bytes, address, at, access));
            return Lowered { ty, parts: parts.collect() };
        }
        match shape {
            Shape::Float(_) => {
                let part = self.part_types(ty)[0];
                Lowered::one(ty, self.load_part(part, part.bytes(), address, 0, access))
            }
            Shape::Vector { .. } => self.load_vector(ty, address, access),
            Shape::Empty => self.refuse(format_args!("a load of {}", self.module.display_type(ty)), ty),
            _ => {
                let leaves = self.leaves(ty).into_iter().map(|(leaf, offset)| {
                    let (address, access) = self.displaced(address, offset, access);
                    self.load(leaf, address, access)
                });
                let leaves: Vec<Lowered> = leaves.collect();
                self.aggregate(ty, leaves)
            }
        }
    }

    pub(super) fn store(&mut self, value: &Lowered, address: Val, access: Access) {
        let shape = self.shape(value.ty);
        if let Some(bits) = Self::limb_bits(shape) {
            let limbs = if bits % 8 == 0 { value.parts.clone() } else { self.clean_limbs(value, false) };
            for ((offset, bytes), limb) in spans(bits.div_ceil(8), self.limb_ty(bits)).zip(limbs) {
                self.store_part(limb, bytes, address, offset, access);
            }
            return;
        }
        match shape {
            Shape::Float(kind) => self.store_part(value.parts[0], kind.bits() / 8, address, 0, access),
            Shape::Vector { .. } => self.store_vector(value, address, access),
            _ => {
                for (leaf, offset) in self.leaf_values(value) {
                    let (address, access) = self.displaced(address, offset, access);
                    self.store(&leaf, address, access);
                }
            }
        }
    }

    /// The [leaves](Self::leaves) of a value in canonical form, each with its offset.
    pub(super) fn leaf_values(&mut self, value: &Lowered) -> SmallVec<[(Lowered, u64); 2]> {
        let (leaves, mut rest) = (self.leaves(value.ty), &value.parts[..]);
        let split = |(ty, offset)| {
            let parts = rest.split_off(..self.known_part_count(ty)).expect("a part for each leaf");
            (Lowered { ty, parts: parts.into() }, offset)
        };
        leaves.into_iter().map(split).collect()
    }

    #[inline]
    pub(super) fn displaced(&mut self, address: Val, offset: u64, access: Access) -> (Val, Access) {
        let align = Align::from_log2(offset.trailing_zeros().into()).map_or(access.align, |own| own.min(access.align));
        (self.b.offset(address, offset as i64), Access { align, ..access })
    }

    /// Only an integer part may have a size that is no power of two.
    pub(super) fn load_part(&mut self, ty: Ty, bytes: u32, address: Val, offset: u32, access: Access) -> Val {
        let first = 1 << bytes.ilog2();
        let (at, own) = self.displaced(address, offset.into(), access);
        let low = self.b.unary(Op::Load(own, first as u8), ty, at);
        if first == bytes {
            return low;
        }
        let high = self.load_part(ty, bytes - first, address, offset + first, access);
        let raised = self.b.binary_imm(Op::Shl, high, (8 * first).into());
        self.b.binary(Op::Or, low, raised)
    }

    pub(super) fn store_part(&mut self, part: Val, bytes: u32, address: Val, offset: u32, access: Access) {
        let first = 1 << bytes.ilog2();
        let (at, own) = self.displaced(address, offset.into(), access);
        self.b.emit(Node::new(Op::Store(own, first as u8), Ty::Void, [at, part]));
        if first < bytes {
            let high = self.b.binary_imm(Op::LShr, part, (8 * first).into());
            self.store_part(high, bytes - first, address, offset + first, access);
        }
    }
}

/// Cuts `total_bytes` into pieces of one register: the offset and the size of each.
pub(super) fn spans(total_bytes: u32, register: Ty) -> impl Iterator<Item = (u32, u32)> {
    let step = register.bytes();
    (0..total_bytes.div_ceil(step)).map(move |index| (index * step, step.min(total_bytes - index * step)))
}

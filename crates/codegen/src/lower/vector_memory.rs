//! Loads and stores of vectors, whole or under a mask. In memory a vector's lanes follow each other bit by bit.

use palisade_ir::{Access, Align, Intrinsic};

use super::memory::spans;
use super::*;

impl Lowerer<'_> {
    /// The registers of a vector with the offset and size of each, if each can be moved in one access.
    fn register_spans(&self, ty: Type) -> Option<(Lane, impl Iterator<Item = (u32, u32)> + use<>)> {
        let (_, lanes, Form::Packed(lane)) = self.vector_shape(ty) else { return None };
        let bytes = lanes * lane.bytes();
        (bytes % VECTOR_BYTES).count_ones().le(&1).then(|| (lane, spans(bytes as u32, Ty::Vector(lane))))
    }

    /// The lane type of a vector that exactly fills double-width registers, if the target computes on them.
    fn wide_lane(&self, ty: Type) -> Option<Lane> {
        let (_, lanes, Form::Packed(lane)) = self.vector_shape(ty) else { return None };
        (self.fuses && lanes.is_multiple_of(2 * lane.count())).then_some(lane)
    }

    /// The size of a lane, if it is whole bytes.
    pub(super) fn lane_bytes(&self, ty: Type) -> Option<u64> {
        self.module.bit_width(self.module.types.scalar(ty)).filter(|bits| bits % 8 == 0).map(|bits| bits / 8)
    }

    pub(super) fn load_vector(&mut self, ty: Type, address: Val, access: Access) -> Lowered {
        let (element, lanes, _) = self.vector_shape(ty);
        if let Some(lane) = self.wide_lane(ty) {
            let load = |(offset, bytes)| {
                let wide = self.load_part(Ty::Wide(lane), bytes, address, offset, access);
                self.b.halves(wide)
            };
            return Lowered {
                ty,
                parts: spans((lanes * lane.bytes()) as u32, Ty::Wide(lane)).flat_map(load).collect(),
            };
        }
        if let Some((lane, spans)) = self.register_spans(ty) {
            let load = |(offset, bytes)| {
                let loaded =
                    self.load_part(if bytes < 4 { Ty::I32 } else { Ty::Vector(lane) }, bytes, address, offset, access);
                self.b.bitcast(Ty::Vector(lane), loaded)
            };
            return Lowered { ty, parts: spans.map(load).collect() };
        }
        let Some(stride) = self.lane_bytes(ty) else {
            let bits = self.load(self.bits_type(ty), address, access);
            return self.bitcast(ty, &bits);
        };
        let load = |index| {
            let (address, access) = self.displaced(address, index * stride, access);
            self.load(element, address, access).parts
        };
        Lowered { ty, parts: (0..lanes as u64).flat_map(load).collect() }
    }

    pub(super) fn store_vector(&mut self, value: &Lowered, address: Val, access: Access) {
        // Packing many different narrow scalars costs more than storing them one by one.
        let is_worth_packing = self.packed_lane(value).is_some()
            || !access.is_plain()
            || self.lane_bytes(value.ty) >= Some(4)
            || value.parts.iter().all(|&part| self.b.op(part) == Op::Const)
            || self.uniform_lane(value).is_some();
        if let Some(lane) = self.wide_lane(value.ty).filter(|_| is_worth_packing) {
            let (registers, half_bytes) = (self.pack(value, lane), VECTOR_BYTES as u32);
            for (offset, &pair) in (0..).step_by(2 * VECTOR_BYTES).zip(registers.as_chunks().0) {
                match self.b.split_from(pair) {
                    Some(wide) => self.store_part(wide, 2 * half_bytes, address, offset, access),
                    None => (0..).zip(pair).for_each(|(index, half)| {
                        self.store_part(half, half_bytes, address, offset + index * half_bytes, access)
                    }),
                }
            }
        } else if let Some((lane, spans)) = self.register_spans(value.ty).filter(|_| is_worth_packing) {
            for ((offset, bytes), register) in spans.zip(self.pack(value, lane)) {
                let part = if bytes < 4 { self.b.bitcast(Ty::I32, register) } else { register };
                self.store_part(part, bytes, address, offset, access);
            }
        } else if let Some(stride) = self.lane_bytes(value.ty) {
            for (index, lane) in (0..).zip(self.lanes(value)) {
                let (address, access) = self.displaced(address, index * stride, access);
                self.store(&lane, address, access);
            }
        } else {
            let bits = self.bitcast(self.bits_type(value.ty), value);
            self.store(&bits, address, access);
        }
    }

    /// A load or a store under a mask, a register at a time, if the target can.
    fn masked_registers(&mut self, is_load: bool, address: Val, mask: &Lowered, data: &Lowered) -> Option<Lowered> {
        let (_, lanes, Form::Packed(lane)) = self.vector_shape(data.ty) else { return None };
        let masks = lanes.is_multiple_of(lane.count()).then(|| self.pack(mask, lane.as_int()))?;
        let mut parts = Parts::new();
        for ((offset, mask), register) in (0..).step_by(VECTOR_BYTES).zip(masks).zip(self.pack(data, lane)) {
            let (ty, address, mask) = (Ty::Vector(lane), self.b.offset(address, offset), self.b.frozen(mask));
            if is_load {
                let loaded = self.primitive(Primitive::MaskedLoad, ty, &[address, mask])?;
                let is_enough = self.b.frozen(register) == self.b.zero(ty);
                parts.push(if is_enough {
                    loaded
                } else {
                    self.required(Primitive::Blend, ty, &[mask, loaded, register])
                });
            } else {
                self.primitive(Primitive::MaskedStore, Ty::Void, &[address, mask, register])?;
            }
        }
        Some(Lowered { ty: if is_load { data.ty } else { Type::VOID }, parts })
    }

    /// The six `llvm.masked.*` intrinsics. A lane that is off is sent to a scratch slot, which needs no branch.
    pub(super) fn masked_access(&mut self, intrinsic: Intrinsic, args: &[Lowered]) -> Lowered {
        use Intrinsic::*;
        let is_load = matches!(intrinsic, MaskedLoad | MaskedGather | MaskedExpandload);
        let (pointer, mask, data) =
            if is_load { (&args[0], &args[1], &args[2]) } else { (&args[1], &args[2], &args[0]) };
        if matches!(intrinsic, MaskedLoad | MaskedStore)
            && let Some(result) = self.masked_registers(is_load, pointer.parts[0], mask, data)
        {
            return result;
        }
        let (element, lanes, _) = self.vector_shape(data.ty);
        let Some(stride) = self.lane_bytes(data.ty) else {
            return self.refuse(
                "a masked access to lanes that are not whole bytes",
                if is_load { data.ty } else { Type::VOID },
            );
        };
        let (scratch, mut next, mut parts) = (self.temporary(element), pointer.parts[0], Parts::new());
        for index in 0..lanes {
            let (is_on, lane) = (self.lane(mask, index), self.lane(data, index));
            let wanted =
                if let MaskedGather | MaskedScatter = intrinsic { self.lane(pointer, index).parts[0] } else { next };
            let address = self.b.select(is_on.parts[0], wanted, scratch);
            if is_load {
                let loaded = self.load(element, address, Access::plain(Align::ONE));
                parts.extend(self.select(&is_on, &loaded, &lane).parts);
            } else {
                self.store_plain(&lane, address);
            }
            next = match intrinsic {
                MaskedLoad | MaskedStore => self.b.offset(next, stride as i64),
                MaskedExpandload | MaskedCompressstore => {
                    let after = self.b.offset(next, stride as i64);
                    self.b.select(is_on.parts[0], after, next)
                }
                _ => next,
            };
        }
        Lowered { ty: if is_load { data.ty } else { Type::VOID }, parts }
    }
}

//! Loads and stores, and when they are undefined.

use palisade_ir::{Align, InstId, Result, Type};
use palisade_semantics::{Bits, Lane, Model};

use super::attribute::{READ, WRITE};
use super::{Effects, Run};
use crate::logic::{Op, Term};
use crate::memory::{Byte, Change, Probe};
use crate::value::{Place, Scalar, Tags, Value, pieces};
use crate::world::{is_local, same_block};

/// A load or store of one scalar, other than a store of zeros.
pub struct TypedAccess<'t> {
    pub guard: Term<'t>,
    at: Place<'t>,
    size: u64,
    pub writes: bool,
    pub is_pointer: bool,
}

impl TypedAccess<'_> {
    /// Whether they are sure to.
    pub fn overlaps(&self, other: &Self) -> bool {
        let starts_in =
            |a: &Self, b: &Self| (a.at.offset - b.at.offset).known().is_some_and(|distance| distance < b.size.into());
        self.at.block == other.at.block && (starts_in(self, other) || starts_in(other, self))
    }
}

impl<'t> Run<'_, 't> {
    fn note_type(&mut self, at: Place<'t>, size: u64, value: &[Scalar<'t>], writes: bool) {
        if let [scalar] = value
            && !(writes && scalar.terms().all(Bits::never))
        {
            self.behaviour.typed.push(TypedAccess {
                guard: self.guard,
                at,
                size,
                writes,
                is_pointer: scalar.provenance.is_some(),
            });
        }
    }

    pub(super) fn load(&mut self, inst: InstId, align: Align) -> Result<Value<'t>> {
        let (pointer, ty) = (self.body.operands(inst)[0], self.body.insts[inst].ty);
        let value = match pointer.as_inst().and_then(|alloca| self.variables.get(&alloca)) {
            Some(&slot) => self.state.values[slot].clone().expect("the alloca dominates its uses"),
            None => {
                let (pointer, size) = (self.value(pointer)?[0], self.stored_size(ty)?);
                let at = self.access(pointer, self.world.offset(size), align, READ);
                let bytes = self.read(at, size, align);
                let value = self.read_value(&bytes, ty)?;
                self.note_type(at, size, &value, false);
                value
            }
        };
        self.apply_metadata(inst, value)
    }

    pub(super) fn store(&mut self, inst: InstId, align: Align) -> Result<()> {
        let &[operand, pointer] = self.body.operands(inst) else { unreachable!("a store has two operands") };
        let value = self.value(operand)?;
        self.apply_metadata(inst, Value::default())?;
        if let Some(&slot) = pointer.as_inst().and_then(|alloca| self.variables.get(&alloca)) {
            self.state.values[slot] = Some(value);
            return Ok(());
        }
        let (pointer, bytes) = (self.value(pointer)?[0], self.bytes_of(&value, self.type_of(operand))?);
        self.gap_if(self.truth(bytes.is_empty()) & pointer.lane.is_poison(), "a store of nothing through poison");
        if !bytes.is_empty() {
            let at = self.access(pointer, self.world.offset(bytes.len() as u64), align, WRITE);
            value.iter().for_each(|&scalar| self.lose_track(scalar, !is_local(at.block)));
            self.note_type(at, bytes.len() as u64, &value, true);
            self.change(Change::Store { at, align: align.bytes(), bytes });
        }
        Ok(())
    }

    fn stored_size(&self, ty: Type) -> Result<u64> {
        pieces(self.module, ty)?;
        Ok(self.module.layout(ty).map_or(0, |layout| layout.store_bytes))
    }

    /// Whether `size` bytes from here are in a live block.
    pub(super) fn is_dereferenceable(&mut self, at: Place<'t>, size: Term<'t>) -> Term<'t> {
        self.is_in_bounds(at, size) & self.is_live(at.block)
    }

    fn is_in_bounds(&self, Place { block, offset }: Place<'t>, size: Term<'t>) -> Term<'t> {
        !offset.sign() & !size.sign() & !self.block_size(block).ult(offset + size)
    }

    /// Checks an access, of which `mode` says whether it reads or writes. One of no bytes is always allowed.
    pub(super) fn access(&mut self, pointer: Scalar<'t>, size: Term<'t>, align: Align, mode: u8) -> Place<'t> {
        let outer = self.guard;
        self.guard = outer & size.any();
        let pointer = self.well_defined(pointer, "an address");
        let (at, writes) = (pointer.place(), mode == WRITE);
        // LangRef, "Allocated Objects": the stack may be read outside the lifetime of an object, and is poison there.
        let may_be_dead = self.truth(!writes) & self.is_on_stack(at.block);
        let is_inside = self.is_in_bounds(at, size) & (may_be_dead | self.is_live(at.block));
        self.undefined_if(!is_inside, "an access is outside any live object");
        self.undefined_if(self.is_misaligned(pointer, align.log2()), "an access is misaligned");
        self.undefined_if(self.truth(writes) & !self.is_writable(at.block), "constant memory is written");
        self.check_permission(pointer, mode);
        self.note_access(at, size, writes);
        self.guard = outer;
        at
    }

    /// What the attributes of the function and its parameters allow.
    fn check_permission(&mut self, pointer: Scalar<'t>, mode: u8) {
        let forbidding = if mode == WRITE { Tags::NO_WRITE } else { Tags::NO_READ };
        self.undefined_if(pointer.is_tagged(forbidding), "an access breaks the attributes of a parameter");
        let (effects, block) = (Effects::of(&[self.own_attributes()]), pointer.place().block);
        let lacks = |allowed: u8| self.truth(allowed & mode == 0);
        let is_argument = pointer.is_tagged(Tags::ARGUMENT);
        let is_breach = is_argument.select(lacks(effects.arguments), lacks(effects.other) & !is_local(block));
        if is_breach.never() {
            return;
        }
        let is_breach = is_breach & self.is_writable(block);
        // A pointer that went through memory or a call may still be based on an argument.
        let blocks = self.params.iter().flat_map(|value| value.iter()).filter_map(|scalar| scalar.provenance);
        let may_be_argument = !is_argument & self.world.terms.any(blocks.map(|other| same_block(other.block, block)));
        let may_read_own_write = self.truth(mode == READ && (effects.arguments | effects.other) & WRITE != 0);
        let is_unclear = (may_be_argument & !lacks(effects.arguments)) | may_read_own_write;
        self.gap_if(is_breach & is_unclear, "this use of `memory(...)`");
        self.undefined_if(is_breach & !is_unclear, "an access breaks the function's `memory(...)`");
    }

    pub(super) fn read(&mut self, at: Place<'t>, size: u64, align: Align) -> Vec<Byte<'t>> {
        self.learn_constants(at.block);
        let probe = |index: u64| Probe { at: at.plus(index), align: align.bytes(), residue: index % align.bytes() };
        (0..size).map(|index| self.memory.read(self.state.moment, probe(index))).collect()
    }

    /// A byte's bits, with undef for those that were never stored.
    pub(super) fn byte_lane(byte: Byte<'t>) -> Lane<Term<'t>> {
        if byte.is_fresh.never() {
            return byte.lane;
        }
        Lane { bits: byte.is_fresh.select(byte.lane.bits.zeros().undef(), byte.lane.bits), ..byte.lane }
    }

    fn read_value(&mut self, bytes: &[Byte<'t>], ty: Type) -> Result<Value<'t>> {
        let mut value = Vec::new();
        for (offset, piece) in pieces(self.module, ty)? {
            let (scalar, bits) = (self.module.types.scalar(piece), self.width(piece));
            let bytes = &bytes[offset as usize..][..bits.div_ceil(8) as usize];
            if bytes.iter().all(|byte| byte.is_fresh.holds()) {
                value.extend((0..bits / self.width(scalar)).map(|_| self.undef(scalar)));
                continue;
            }
            let mut lanes: Vec<_> = bytes.iter().map(|&byte| Self::byte_lane(byte)).collect();
            if let (used @ 1.., Some(last)) = (bits % 8, lanes.last_mut()) {
                self.gap_if(self.truth(self.world.big_endian), "a big-endian access to part of a byte");
                self.doubt_if(
                    self.truth(last.bits.is_constant()),
                    "a load of part of a byte needs a store of its type",
                );
                *last = last.map(|bits| bits.extract(0, used));
            }
            let lanes = self.regroup(self.world.model, lanes, self.width(scalar));
            for (lane, bytes) in lanes
                .into_iter()
                .zip(bytes.chunks(self.world.pointer_bits as usize / 8).chain(std::iter::repeat(bytes)))
            {
                value.push(if scalar == Type::PTR { self.read_pointer(lane, bytes) } else { lane.into() });
            }
        }
        Ok(value.into())
    }

    /// A pointer has the provenance of its first byte.
    fn read_pointer(&mut self, address: Lane<Term<'t>>, bytes: &[Byte<'t>]) -> Scalar<'t> {
        let block = bytes[0].block;
        let is_unknown = |byte: &Byte<'t>| byte.block.as_op::<2>(Op::Concat).is_some();
        if bytes.iter().all(is_unknown) {
            let is_whole = self.world.terms.all(bytes.iter().map(|byte| byte.block.equals(block)));
            self.world.fact(is_whole & (block.is_zero() | address.bits.any()));
        }
        self.pointer_at(address, block)
    }

    pub(super) fn bytes_of(&mut self, value: &[Scalar<'t>], ty: Type) -> Result<Vec<Byte<'t>>> {
        let mut bytes = vec![Byte::fresh(self.world); self.stored_size(ty)? as usize];
        let mut rest = value;
        for (offset, piece) in pieces(self.module, ty)? {
            let (bits, width) = (self.width(piece), self.width(self.module.types.scalar(piece)));
            let scalars = rest.split_off(..(bits / width) as usize).expect("the value has this type");
            let as_number =
                |scalar: &Scalar<'t>| scalar.provenance.map_or(scalar.lane, |_| self.address(*scalar, false));
            let mut lanes: Vec<_> = scalars.iter().map(as_number).collect();
            if bits % 8 != 0 {
                self.gap_if(self.truth(self.world.big_endian), "a big-endian access to part of a byte");
                lanes.push(self.undef(Type::int(8 - bits % 8)).lane);
            }
            for (index, lane) in self.regroup(Model::Bitwise, lanes, 8).into_iter().enumerate() {
                let provenance = scalars.get(index * 8 / width as usize).and_then(|scalar| scalar.provenance);
                let plain = Byte::plain(lane);
                bytes[offset as usize + index] =
                    Byte { block: provenance.map_or(plain.block, |own| own.block), ..plain };
            }
        }
        Ok(bytes)
    }
}

//! `getelementptr`, and casts between pointers and integers.

use palisade_ir::{CastOp, Flags, Module, Op, Type, TypeKind};
use palisade_semantics::Kind;
use smallvec::SmallVec;

use super::{Input, Scalar};
use crate::machine::Machine;
use crate::origin::{Cause, Site};
use crate::shape::{lane_bits, lane_count, size_of_type};
use crate::stop::Result;
use crate::word::{Identity, Pointer, Word, Words, limb_widths, origin_of, sign_extend};

/// What an index of `getelementptr` adds, in bytes.
#[derive(Clone, Copy)]
pub enum Stride {
    Field(u64),
    /// The index times this.
    Elements(u64),
}

/// `field` gives the value of an index that chooses a field.
pub fn strides(module: &Module, source: Type, count: usize, field: impl Fn(usize) -> u64) -> SmallVec<[Stride; 4]> {
    let mut ty = source;
    let stride = |index| match *module.types.kind(ty) {
        _ if index == 0 => Stride::Elements(size_of_type(module, ty)),
        TypeKind::Array { element, .. } | TypeKind::Vector(palisade_ir::VectorType { element, .. }) => {
            ty = element;
            Stride::Elements(size_of_type(module, element))
        }
        _ => {
            let offset = module.field_offsets(ty)[field(index) as usize];
            ty = module.types.member(ty, field(index)).expect("the verifier checks fields");
            Stride::Field(offset)
        }
    };
    (0..count).map(stride).collect()
}

impl Machine<'_> {
    pub(super) fn element_addresses(
        &mut self,
        source: Type,
        flags: Flags,
        ty: Type,
        inputs: &[Input],
        site: Site,
    ) -> Words {
        let strides = strides(self.module, source, inputs.len() - 1, |index| inputs[index + 1].words[0].bits);
        let lanes = 0..lane_count(self.module, ty);
        let address = |lane| {
            let operands = SmallVec::<[Scalar; 4]>::from_iter(inputs.iter().map(|&input| self.lane(input, lane)));
            let origin = match origin_of(operands.iter().flat_map(|operand| operand.words)) {
                Some(origin) => origin,
                None => match self.element_address(operands[0].words[0].pointer(), flags, &strides, &operands[1..]) {
                    Ok(pointer) => return pointer.into(),
                    Err(cause) => self.memory.origins.start(site, cause),
                },
            };
            Word::partly(0, u64::MAX, origin)
        };
        lanes.map(address).collect()
    }

    fn element_address(
        &self,
        base: Pointer,
        flags: Flags,
        strides: &[Stride],
        indices: &[Scalar],
    ) -> Result<Pointer, Cause> {
        let base = self.memory.resolved(base);
        // Nothing is known of the bounds of an object that is forgotten, or that an integer no longer leads to.
        let object = self.memory.object(base.identity).filter(|_| base.identity != Identity::NONE || base.is_null());
        let (mut pointer, mut total) = (base, 0i64);
        for (&stride, &index) in strides.iter().zip(indices) {
            let (factor, size) = match stride {
                Stride::Field(offset) => (Factor::exactly(1), offset),
                Stride::Elements(size) => (Factor::of(index), size),
            };
            let next = pointer.plus((factor.value as u64).wrapping_mul(size));
            let is_inside = object.is_none_or(|object| object.spans(pointer.address) && object.spans(next.address));
            if flags.contains(Flags::INBOUNDS) && !is_inside && index.words.iter().any(|word| word.bits != 0) {
                return Err(Cause::OutOfBounds);
            }
            let signed = i64::try_from(i128::from(factor.value) * i128::from(size)).ok().filter(|_| factor.fits_signed);
            let sum = signed.and_then(|bytes| pointer.address.checked_add_signed(bytes).and(total.checked_add(bytes)));
            let unsigned = (factor.value as u64).checked_mul(size).filter(|_| factor.fits_unsigned);
            let wraps_unsigned = unsigned.and_then(|bytes| pointer.address.checked_add(bytes)).is_none();
            if flags.contains(Flags::NUSW) && sum.is_none() || flags.contains(Flags::NUW) && wraps_unsigned {
                return Err(Cause::AddressWrapped);
            }
            (pointer, total) = (next, sum.unwrap_or(0));
        }
        Ok(pointer)
    }

    pub(super) fn cast_pointers(&mut self, op: Op, ty: Type, input: Input, site: Site) -> Result<Words> {
        let (from_bits, to_bits) = (lane_bits(self.module, input.ty), lane_bits(self.module, ty));
        let mut words = match to_bits.cmp(&from_bits) {
            std::cmp::Ordering::Less => self.lanewise(Kind::Trunc(to_bits).into(), ty, &[input], site)?,
            std::cmp::Ordering::Equal => {
                input.words.iter().map(|&word| if word.mask == 0 { Word::plain(word.bits) } else { word }).collect()
            }
            std::cmp::Ordering::Greater => self.lanewise(Kind::ZExt(to_bits).into(), ty, &[input], site)?,
        };
        match op {
            Op::Cast(CastOp::PtrToInt, _) => {
                input
                    .words
                    .iter()
                    .filter(|word| word.mask == 0)
                    .for_each(|word| self.memory.expose(Identity(word.tag)));
            }
            Op::Cast(CastOp::IntToPtr, _) => {
                words
                    .iter_mut()
                    .filter(|word| word.mask == 0)
                    .for_each(|word| *word = self.memory.pointer_at(word.bits).into());
            }
            _ => {}
        }
        Ok(words)
    }
}

/// An index, brought to 64 bits.
struct Factor {
    value: i64,
    fits_signed: bool,
    fits_unsigned: bool,
}

impl Factor {
    const fn exactly(value: i64) -> Self {
        Self { value, fits_signed: true, fits_unsigned: true }
    }

    fn of(index: Scalar) -> Self {
        let value = sign_extend(index.words[0].bits, index.bits.min(64));
        let high = || index.words.iter().zip(limb_widths(index.bits)).skip(1);
        let fits_signed = high().all(|(word, bits)| sign_extend(word.bits, bits) == value >> 63);
        Self { value, fits_signed, fits_unsigned: high().all(|(word, _)| word.bits == 0) }
    }
}

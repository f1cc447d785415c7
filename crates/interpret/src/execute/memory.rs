//! Loads and stores of any type, and the atomic operations, which with one thread are no more than those.

use palisade_ir::{BinaryOp, IntPredicate, RmwOp, Type};
use palisade_semantics::{FloatOp, IntegerOp, Kind, NanRule, Primitive};

use super::Input;
use crate::machine::Machine;
use crate::memory::Use;
use crate::origin::{Cause, Site};
use crate::shape::{lane_bits, repack};
use crate::stop::{Result, defined};
use crate::word::{Pointer, Word, Words, limb_widths, low_bits};

impl Machine<'_> {
    pub fn load(&mut self, pointer: Pointer, ty: Type, align: u64) -> Result<Words> {
        let (shape, mut words) = (self.shapes.of(ty)?, Words::new());
        let start = match self.memory.check(pointer, shape.store_bytes, align, Use::Read) {
            Ok(start) => start,
            Err(_) if shape.store_bytes == 0 => return Ok(words),
            Err(_) if self.memory.is_dormant(pointer, shape.store_bytes) => {
                return self.undefined_value(ty, self.site(), Cause::OutsideLifetime);
            }
            Err(fault) => return Err(fault),
        };
        for part in &shape.parts {
            let (at, total_bits) = (start.plus(part.offset), part.bits * part.lanes);
            let limbs = limb_widths(total_bits).zip(0..).map(|(bits, limb)| {
                let word = if part.is_pointer {
                    self.memory.read_pointer(at)
                } else {
                    self.memory.read(at.plus(limb * 8), bits.div_ceil(8))
                };
                word.origin().map_or(Word { bits: word.bits & low_bits(bits), ..word }, |origin| {
                    Word::partly(word.bits & low_bits(bits), word.mask & low_bits(bits), origin)
                })
            });
            let limbs = Words::from_iter(limbs);
            let lanes =
                if part.lanes == 1 { limbs } else { repack(&limbs, total_bits, part.bits, part.lanes as usize) };
            words.extend(self.settled(lanes, part.bits));
        }
        Ok(words)
    }

    pub fn store(&mut self, pointer: Pointer, ty: Type, align: u64, mut words: &[Word]) -> Result<()> {
        let shape = self.shapes.of(ty)?;
        if shape.store_bytes == 0 {
            return Ok(());
        }
        let start = self.memory.check(pointer, shape.store_bytes, align, Use::Write)?;
        for part in &shape.parts {
            let (lanes, total_bits) =
                (words.split_off(..part.words()).expect("the shape fits the value"), part.bits * part.lanes);
            let limbs = if part.lanes == 1 { lanes.into() } else { repack(lanes, part.bits, total_bits, 1) };
            for ((bits, word), limb) in limb_widths(total_bits).zip(limbs).zip(0..) {
                self.memory.write(start.plus(part.offset + limb * 8), bits.div_ceil(8), word);
            }
        }
        Ok(())
    }

    /// A store that shows in the trail of what it stores. It has no result.
    pub(super) fn store_traced(&mut self, pointer: Pointer, value: Input, align: u64, site: Site) -> Result<Words> {
        let origins = &mut self.memory.origins;
        let trace = |word: &Word| {
            word.origin().map_or(*word, |origin| Word::partly(word.bits, word.mask, origins.stored(origin, site)))
        };
        let words = Words::from_iter(value.words.iter().map(trace));
        self.store(pointer, value.ty, align, &words).map(|()| Words::new())
    }

    /// `cmpxchg`, which never fails without cause.
    pub(super) fn exchange(
        &mut self,
        pointer: Pointer,
        expected: Input,
        new: Input,
        align: u64,
        site: Site,
    ) -> Result<Words> {
        let mut old = self.load_for_update(pointer, new.ty, align)?;
        let is_equal =
            self.lanewise(compare(IntPredicate::Eq).into(), Type::I1, &[Input { words: &old, ..new }, expected], site)?;
        if defined(&is_equal, "the comparison of `cmpxchg`")?.bits != 0 {
            self.store_traced(pointer, new, align, site)?;
        }
        old.extend(is_equal);
        Ok(old)
    }

    /// `atomicrmw`.
    pub(super) fn modify(
        &mut self,
        op: RmwOp,
        pointer: Pointer,
        operand: Input,
        align: u64,
        site: Site,
    ) -> Result<Words> {
        let old = self.load_for_update(pointer, operand.ty, align)?;
        let new = self.modified(op, &old, operand, site)?;
        self.store_traced(pointer, Input { words: &new, ..operand }, align, site).map(|_| old)
    }

    fn load_for_update(&mut self, pointer: Pointer, ty: Type, align: u64) -> Result<Words> {
        self.memory.check(pointer, self.shapes.of(ty)?.store_bytes, align, Use::Write)?;
        self.load(pointer, ty, align)
    }

    fn modified(&mut self, op: RmwOp, old: &[Word], Input { ty, words: operand }: Input, site: Site) -> Result<Words> {
        let (bits, float_kind) = (lane_bits(self.module, ty), self.module.types.scalar(ty).float_kind());
        let float = |op| Kind::Float(op, float_kind.expect("the verifier checks the type"));
        let number = |low: u64, rest: u64| {
            Words::from_iter(
                limb_widths(bits)
                    .enumerate()
                    .map(|(limb, bits)| Word::plain(if limb == 0 { low } else { rest } & low_bits(bits))),
            )
        };
        let mut apply = |kind: Kind, operands: &[&[Word]]| {
            let mut inputs = Vec::from_iter(operands.iter().map(|&words| Input { ty, words }));
            inputs[0].ty = if let Kind::Select(_) = kind { Type::I1 } else { ty };
            self.lanewise(kind.into(), if let Kind::Compare { .. } = kind { Type::I1 } else { ty }, &inputs, site)
        };
        let (add, sub, select) = (Kind::Binary(BinaryOp::Add), Kind::Binary(BinaryOp::Sub), Kind::Select(None));
        let kind = match op {
            RmwOp::Xchg => return Ok(operand.into()),
            RmwOp::Add => add,
            RmwOp::Sub => sub,
            RmwOp::And => Kind::Binary(BinaryOp::And),
            RmwOp::Or => Kind::Binary(BinaryOp::Or),
            RmwOp::Xor => Kind::Binary(BinaryOp::Xor),
            RmwOp::Max | RmwOp::UMax => Kind::Integer(IntegerOp::Max { signed: op == RmwOp::Max }),
            RmwOp::Min | RmwOp::UMin => Kind::Integer(IntegerOp::Min { signed: op == RmwOp::Min }),
            RmwOp::USubSat => Kind::Integer(IntegerOp::Saturating { op: BinaryOp::Sub, signed: false }),
            RmwOp::FAdd => float(FloatOp::Compute(Primitive::Add)),
            RmwOp::FSub => float(FloatOp::Compute(Primitive::Sub)),
            RmwOp::FMax => float(FloatOp::Maximum(NanRule::NumberIfQuiet)),
            RmwOp::FMin => float(FloatOp::Minimum(NanRule::NumberIfQuiet)),
            RmwOp::FMaximum => float(FloatOp::Maximum(NanRule::Nan)),
            RmwOp::FMinimum => float(FloatOp::Minimum(NanRule::Nan)),
            RmwOp::Nand => {
                let both = apply(Kind::Binary(BinaryOp::And), &[old, operand])?;
                return apply(Kind::Binary(BinaryOp::Xor), &[&both, &number(u64::MAX, u64::MAX)]);
            }
            RmwOp::UIncWrap => {
                let (wraps, next) =
                    (apply(compare(IntPredicate::Uge), &[old, operand])?, apply(add, &[old, &number(1, 0)])?);
                return apply(select, &[&wraps, &number(0, 0), &next]);
            }
            RmwOp::UDecWrap => {
                let next = apply(sub, &[old, &number(1, 0)])?;
                return apply(Kind::Integer(IntegerOp::Min { signed: false }), &[&next, operand]);
            }
            RmwOp::USubCond => {
                let (fits, rest) = (apply(compare(IntPredicate::Uge), &[old, operand])?, apply(sub, &[old, operand])?);
                return apply(select, &[&fits, &rest, old]);
            }
        };
        apply(kind, &[old, operand])
    }
}

const fn compare(predicate: IntPredicate) -> Kind {
    Kind::Compare { predicate, literal: false }
}

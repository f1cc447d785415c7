//! Decodes the instructions that compute, load or store a value: into moves, shortcuts or [`Step::General`].

use palisade_ir::{Access, CastOp, Flags, InstId, Op, Type, Value};

use super::{Decoder, has_poison_flags};
use crate::code::{Operand, Register, Step, Three, Transfer};
use crate::execute::{Stride, strides};
use crate::origin::{Cause, Site};
use crate::shape::{lane_bits, lane_count};
use crate::stop::Result;
use crate::word::undefined;

/// A value of more words has no shortcut, which keeps the steps in proportion to the instructions.
const SHORTCUT_WORDS: u32 = 64;

impl Decoder<'_, '_> {
    pub(super) fn value(&mut self, inst: InstId, inputs: &[Operand], result: Operand) -> Result<()> {
        if self.rearrangement(inst, inputs, result)? {
            return Ok(());
        }
        match self.shortcut(inst, inputs, result).filter(|_| self.machine.takes_shortcuts) {
            Some(steps) => steps.into_iter().for_each(|step| self.emit(step)),
            None => self.emit(Step::General),
        }
        Ok(())
    }

    /// Emits the moves of an instruction that does nothing else, whatever its operands hold.
    fn rearrangement(&mut self, inst: InstId, inputs: &[Operand], result: Operand) -> Result<bool> {
        let (module, operands) = (self.machine.module, self.body.operands(inst));
        let indices = operands.iter().filter_map(|index| index.as_literal());
        let lane = |index: Value| self.unsigned(index).filter(|&lane| lane < lane_count(module, inputs[0].ty) as u64);
        match self.body.insts[inst].op {
            Op::ExtractValue => {
                let (_, before) = self.machine.shapes.member(inputs[0].ty, indices)?;
                self.emit_move(result.start, inputs[0].start + before, result.len);
            }
            Op::InsertValue => {
                let (_, before) = self.machine.shapes.member(inputs[0].ty, indices)?;
                self.emit_move(result.start, inputs[0].start, result.len);
                self.emit_move(result.start + before, inputs[1].start, inputs[1].len);
            }
            Op::ExtractElement => {
                let Some(lane) = lane(operands[1]) else { return Ok(false) };
                self.emit_move(result.start, inputs[0].start + lane as u32 * result.len, result.len);
            }
            Op::InsertElement => {
                let Some(lane) = lane(operands[2]) else { return Ok(false) };
                self.emit_move(result.start, inputs[0].start, result.len);
                self.emit_move(result.start + lane as u32 * inputs[1].len, inputs[1].start, inputs[1].len);
            }
            Op::ShuffleVector => self.shuffle(inputs, result)?,
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast, _)
                if lane_bits(module, inputs[0].ty) == lane_bits(module, result.ty) =>
            {
                self.emit_move(result.start, inputs[0].start, result.len);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn shuffle(&mut self, inputs: &[Operand], result: Operand) -> Result<()> {
        let module = self.machine.module;
        let poison = self.reserve(module.types.scalar(result.ty))?;
        let site = Site { global: self.code.function, inst: self.inst };
        let words =
            undefined(lane_bits(module, result.ty), self.machine.memory.origins.start(site, Cause::PoisonConstant));
        self.code.registers[poison.range()].iter_mut().zip(words).for_each(|(register, word)| *register = word);
        for (lane, register) in inputs[2].range().enumerate() {
            let choice = self.code.registers[register];
            let from = match choice.bits as u32 * poison.len {
                _ if choice.mask != 0 => poison.start,
                word if word < inputs[0].len => inputs[0].start + word,
                word => inputs[1].start + word - inputs[0].len,
            };
            self.emit_move(result.start + lane as u32 * poison.len, from, poison.len);
        }
        Ok(())
    }

    fn shortcut(&mut self, inst: InstId, inputs: &[Operand], result: Operand) -> Option<Vec<Step>> {
        let module = self.machine.module;
        let is_native = |ty| matches!(module.types.scalar(ty), Type::FLOAT | Type::DOUBLE);
        let words = (result.len <= SHORTCUT_WORDS).then_some(0..result.len)?;
        match self.body.insts[inst].op {
            Op::Binary(op, flags) if !op.is_float() => {
                self.lanewise(inputs, result, |width, at| Step::Binary { op, flags, width, at })
            }
            Op::Binary(op, flags) if is_native(result.ty) && !has_poison_flags(flags) => {
                self.lanewise(inputs, result, |width, at| Step::FloatBinary { op, width, at })
            }
            Op::ICmp(predicate, flags) => {
                let same_sign = flags.contains(Flags::SAMESIGN);
                self.lanewise(inputs, result, |width, at| Step::Compare { predicate, same_sign, width, at })
            }
            Op::FCmp(predicate, flags) if is_native(inputs[0].ty) && !has_poison_flags(flags) => {
                self.lanewise(inputs, result, |width, at| Step::FloatCompare { predicate, width, at })
            }
            Op::Cast(op, flags) if !has_poison_flags(flags) => {
                let is_easy = |ty| is_native(ty) || module.types.scalar(ty).float_kind().is_none();
                let to_width = self.narrow(result.ty).filter(|_| is_easy(inputs[0].ty) && is_easy(result.ty))?;
                let cast =
                    |from_width, at: Three| Step::Cast { op, flags, from_width, to_width, to: at.to, from: at.left };
                self.lanewise(&[inputs[0]; 2], result, cast).filter(|_| op != CastOp::BitCast)
            }
            Op::Select(flags) if !has_poison_flags(flags) => {
                let select = |word: u32| {
                    let condition = inputs[0].start + word / (result.len / inputs[0].len);
                    Step::Select { condition, at: three(result, inputs[1], inputs[2], word) }
                };
                Some(words.map(select).collect())
            }
            Op::Freeze => {
                Some(words.map(|word| Step::Freeze { to: result.start + word, from: inputs[0].start + word }).collect())
            }
            Op::Load(access) => self.transfers(result, inputs[0].start, access, |transfer, is_pointer| {
                if is_pointer { Step::LoadPointer(transfer) } else { Step::Load(transfer) }
            }),
            Op::Store(access) => {
                self.transfers(inputs[0], inputs[1].start, access, |transfer, _| Step::Store(transfer))
            }
            Op::GetElementPtr { source, flags } if module.types.is_pointer(result.ty) => {
                self.offsets(source, flags, inputs, result.start)
            }
            _ => None,
        }
    }

    /// The width of the type's lanes, if each is one word.
    fn narrow(&self, ty: Type) -> Option<u8> {
        Some(lane_bits(self.machine.module, ty)).filter(|&bits| bits <= 64).map(|bits| bits as u8)
    }

    /// One step for each lane of two operands.
    pub(super) fn lanewise(
        &self,
        inputs: &[Operand],
        result: Operand,
        step: impl Fn(u8, Three) -> Step,
    ) -> Option<Vec<Step>> {
        let width =
            self.narrow(inputs[0].ty).filter(|_| result.len <= SHORTCUT_WORDS && self.machine.takes_shortcuts)?;
        Some((0..result.len).map(|lane| step(width, three(result, inputs[0], inputs[1], lane))).collect())
    }

    fn transfers(
        &mut self,
        value: Operand,
        pointer: Register,
        access: Access,
        step: impl Fn(Transfer, bool) -> Step,
    ) -> Option<Vec<Step>> {
        let shape = self.machine.shapes.of(value.ty).ok().filter(|_| (1..=SHORTCUT_WORDS).contains(&value.len))?;
        let last = shape.parts.last()?;
        // The parts vouch for the whole range only if they are at both of its ends.
        if shape.parts[0].offset != 0 || last.offset + u64::from(last.bits / 8) != shape.store_bytes {
            return None;
        }
        let steps = shape.parts.iter().zip(value.start..).map(|(part, value)| {
            let bytes = matches!(part.bits, 8 | 16 | 32 | 64).then_some((part.bits / 8) as u8)?;
            let align_mask = if part.offset == 0 { u8::try_from(access.align.bytes() - 1).ok()? } else { 0 };
            Some(step(
                Transfer { value, pointer, offset: part.offset.try_into().ok()?, bytes, align_mask },
                part.is_pointer,
            ))
        });
        steps.collect()
    }

    /// One step for each index that is not constant, and one for each run of constant ones that only go forward.
    fn offsets(&mut self, source: Type, flags: Flags, inputs: &[Operand], to: Register) -> Option<Vec<Step>> {
        let field = |index: usize| self.code.registers[inputs[index + 1].start as usize].bits;
        let strides = strides(self.machine.module, source, inputs.len() - 1, field);
        let (mut terms, mut run) = (Vec::new(), 0u64);
        for (stride, index) in strides.into_iter().zip(&inputs[1..]) {
            let (width, word) = (self.narrow(index.ty)?, self.code.registers[index.start as usize]);
            let is_forward = index.is_constant && word.mask == 0 && word.bits >> (width - 1) == 0;
            match stride {
                Stride::Field(offset) => run = run.checked_add(offset)?,
                Stride::Elements(size) if is_forward && (size != 0 || word.bits == 0) => {
                    run = run.checked_add(size.checked_mul(word.bits)?)?;
                }
                Stride::Elements(size) => {
                    terms.extend(self.constant_term(std::mem::take(&mut run))?);
                    terms.push((index.start, width, u32::try_from(size).ok()?));
                }
            }
        }
        terms.extend(self.constant_term(run)?);
        if terms.is_empty() {
            return Some(vec![Step::Move { to, from: inputs[0].start }]);
        }
        let bases = std::iter::once(inputs[0].start).chain(std::iter::repeat(to));
        let step = |((right, index_width, scale), left)| Step::Offset {
            flags,
            index_width,
            scale,
            at: Three { to, left, right },
        };
        Some(terms.into_iter().zip(bases).map(step).collect())
    }

    /// The term, if any, that adds `bytes`. `None` if no shortcut can.
    fn constant_term(&mut self, bytes: u64) -> Option<Option<(Register, u8, u32)>> {
        i64::try_from(bytes).ok()?;
        Some((bytes != 0).then(|| (self.number(bytes), 64, 1)))
    }
}

fn three(to: Operand, left: Operand, right: Operand, word: u32) -> Three {
    Three { to: to.start + word, left: left.start + word, right: right.start + word }
}

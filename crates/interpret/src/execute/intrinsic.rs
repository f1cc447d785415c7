//! The intrinsics that involve memory, frames or the order of lanes. Those on plain values have a
//! [`Meaning`](palisade_semantics::Meaning), and those that do nothing are dropped by the decoder.

use palisade_ir::{BinaryOp, Intrinsic, Type};
use palisade_semantics::Kind;

use super::Input;
use crate::code::Operand;
use crate::library::{Answer, Arguments, LONG_DOUBLE, find_shim};
use crate::machine::Machine;
use crate::origin::{Cause, Site};
use crate::shape::{lane_bits, lane_count, size_of_type};
use crate::stop::{Result, Stop, defined, undefined_behaviour, unsupported};
use crate::varargs::LIST_BYTES;
use crate::word::{Pointer, Word, Words, low_bits, origin_of, sign_extend, undefined};

/// Frames and code have no bytes. Their addresses are made up, far from those of objects.
const STACK_TOP: u64 = 0x7fff_0000_0000;
const CODE_START: u64 = 0x40_0000;
const SIGILL: u8 = 4;

impl Machine<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, inputs: &[Input], site: Site) -> Result<Words> {
        use Intrinsic::*;
        let word = |index: usize| match origin_of(inputs[index].words) {
            None => Ok(inputs[index].words[0]),
            Some(_) => defined(inputs[index].words, &format!("argument {} of `llvm.{}`", index + 1, intrinsic.name())),
        };
        let (pointer, number) = (|index| word(index).map(Word::pointer), |index| word(index).map(|word| word.bits));
        Ok(match intrinsic {
            LifetimeStart | LifetimeEnd => {
                match (pointer(0), intrinsic) {
                    (Ok(variable), LifetimeStart) => self.memory.start_lifetime(variable.identity),
                    (Ok(variable), _) => self.memory.end_lifetime(variable.identity, Some(site)),
                    // On poison they do nothing.
                    (Err(_), _) => {}
                }
                Words::new()
            }
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline if number(2)? == 0 => Words::new(),
            Memcpy | MemcpyInline | Memmove if self.memory.is_dormant(pointer(1)?, number(2)?) => {
                let poison = Word::partly(0, 0xff, self.memory.origins.start(site, Cause::OutsideLifetime));
                self.memory.fill(pointer(0)?, poison, number(2)?)?.words()
            }
            Memcpy | MemcpyInline => self.memory.copy(pointer(0)?, pointer(1)?, number(2)?)?.words(),
            Memmove => self.memory.copy_overlapping(pointer(0)?, pointer(1)?, number(2)?)?.words(),
            Memset | MemsetInline => self.memory.fill(pointer(0)?, inputs[1].words[0], number(2)?)?.words(),
            ExperimentalMemsetPattern => {
                let stride = size_of_type(self.module, inputs[1].ty);
                let mut each = (0..number(2)?).take_while(|_| stride != 0);
                each.try_for_each(|index| {
                    self.store(pointer(0)?.plus(index * stride), inputs[1].ty, 1, inputs[1].words)
                })?
                .words()
            }
            MaskedLoad | MaskedGather | MaskedExpandload => self.masked_load(intrinsic, inputs)?,
            MaskedStore | MaskedScatter | MaskedCompressstore => self.masked_store(intrinsic, inputs)?.words(),
            LoadRelative => {
                let offset = sign_extend(number(1)?, lane_bits(self.module, inputs[1].ty).min(64));
                let entry = defined(&self.load(pointer(0)?.plus(offset as u64), Type::I32, 4)?, "an entry of a table")?;
                self.memory.pointer_at(number(0)?.wrapping_add_signed(sign_extend(entry.bits, 32))).words()
            }
            Ptrmask => {
                let mut masked = self.lanewise(Kind::Binary(BinaryOp::And).into(), ty, inputs, site)?;
                let both = masked.iter_mut().zip(inputs[0].words).filter(|(new, old)| new.mask | old.mask == 0);
                both.for_each(|(new, old)| new.tag = old.tag);
                masked
            }

            VaStart => self.start_list(pointer(0)?)?.words(),
            VaCopy => self.memory.copy(pointer(0)?, pointer(1)?, LIST_BYTES)?.words(),
            Stacksave => (STACK_TOP - self.stack.objects.len() as u64).words(),
            Stackrestore => self.restore_stack(STACK_TOP.wrapping_sub(number(0)?) as usize)?.words(),
            Frameaddress => {
                self.outer_frame(number(0)?).map_or(0, |depth| STACK_TOP - ((depth as u64 + 1) << 24)).words()
            }
            Returnaddress => {
                let caller = self.outer_frame(number(0)? + 1).map(|depth| &self.frames[depth]);
                caller
                    .map_or(0, |caller| CODE_START + (u64::from(caller.code.function.0) << 24) + caller.pc as u64)
                    .words()
            }
            EhSjljSetjmp => self.set_jump(pointer(0)?).map(|()| 0)?.words(),
            EhSjljLongjmp => self.long_jump(pointer(0)?, 1)?.words(),
            EhTypeidFor => u64::from(self.type_id(pointer(0)?)).words(),

            Assume if number(0)? == 0 => return Err(undefined_behaviour("the condition of `llvm.assume` is false")),
            Assume => Words::new(),
            Trap | Debugtrap | Ubsantrap => {
                return Err(Box::new(Stop::Signal {
                    number: SIGILL,
                    reason: format!("it reached `llvm.{}`", intrinsic.name()),
                }));
            }
            IsConstant => false.words(),
            AllowRuntimeCheck | AllowUbsanCheck | ExperimentalWidenableCondition | GetRounding => true.words(),
            Objectsize => (if number(1)? == 0 { low_bits(lane_bits(self.module, ty)) } else { 0 }).words(),
            Log | Log2 | Log10 | Exp | Exp2 | Pow if ty == LONG_DOUBLE => self.in_long_double(intrinsic, inputs)?,
            _ => return self.lane_intrinsic(intrinsic, ty, inputs, site),
        })
    }

    /// Takes the library's function of the same name.
    fn in_long_double(&mut self, intrinsic: Intrinsic, inputs: &[Input]) -> Result<Words> {
        let words = Words::from_iter(inputs.iter().flat_map(|input| input.words).copied());
        if let Some(origin) = origin_of(&words) {
            return Ok(undefined(80, origin).collect());
        }
        let operands = &[Operand { ty: LONG_DOUBLE, len: 2, ..Operand::NONE }; 2][..inputs.len()];
        let shim = find_shim(&format!("{}l", intrinsic.name())).expect("the library has the function");
        (shim.run)(self, Arguments { operands, words: &words })
    }

    fn restore_stack(&mut self, kept: usize) -> Result<()> {
        if !(self.frame().floor..=self.stack.objects.len()).contains(&kept) {
            return Err(undefined_behaviour("`llvm.stackrestore` is given no state that this call has saved"));
        }
        self.release_stack_objects(kept);
        Ok(())
    }

    fn outer_frame(&self, level: u64) -> Option<usize> {
        self.frames.len().checked_sub(level as usize + 1)
    }

    /// The lanes that the mask turns on, each with its address.
    fn masked_lanes(
        &self,
        intrinsic: Intrinsic,
        pointers: Input,
        mask: Input,
        lane: Type,
    ) -> Result<Vec<(usize, Pointer)>> {
        let bits = lane_bits(self.module, lane);
        if !bits.is_multiple_of(8) {
            return Err(unsupported(format_args!("`llvm.{}` on lanes of {bits} bits", intrinsic.name())));
        }
        defined(mask.words, "the mask")?;
        let active = (0..mask.words.len()).filter(|&lane| mask.words[lane].bits != 0);
        let place = |(count, lane)| {
            let index = match intrinsic {
                Intrinsic::MaskedLoad | Intrinsic::MaskedStore => lane,
                Intrinsic::MaskedExpandload | Intrinsic::MaskedCompressstore => count,
                _ => 0,
            };
            Ok((
                lane,
                defined(self.lane(pointers, lane).words, "the address")?
                    .pointer()
                    .plus(index as u64 * u64::from(bits / 8)),
            ))
        };
        active.enumerate().map(place).collect()
    }

    fn masked_load(&mut self, intrinsic: Intrinsic, inputs: &[Input]) -> Result<Words> {
        let (scalar, mut words) = (self.module.types.scalar(inputs[2].ty), Words::from_slice(inputs[2].words));
        for (lane, pointer) in self.masked_lanes(intrinsic, inputs[0], inputs[1], scalar)? {
            let loaded = self.load(pointer, scalar, 1)?;
            words[lane * loaded.len()..][..loaded.len()].copy_from_slice(&loaded);
        }
        Ok(words)
    }

    fn masked_store(&mut self, intrinsic: Intrinsic, inputs: &[Input]) -> Result<()> {
        let scalar = self.module.types.scalar(inputs[0].ty);
        let mut lanes = self.masked_lanes(intrinsic, inputs[1], inputs[2], scalar)?.into_iter();
        lanes.try_for_each(|(lane, pointer)| self.store(pointer, scalar, 1, self.lane(inputs[0], lane).words))
    }

    fn lane_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, inputs: &[Input], site: Site) -> Result<Words> {
        let (bits, count) = (lane_bits(self.module, ty), lane_count(self.module, ty));
        let number = |number: usize| {
            (0..bits.div_ceil(64))
                .map(move |limb| Word::plain(if limb == 0 { number as u64 & low_bits(bits) } else { 0 }))
        };
        let lanes =
            |input: usize| inputs[input].words.chunks(lane_bits(self.module, inputs[input].ty).div_ceil(64) as usize);
        Ok(match intrinsic {
            Intrinsic::VectorReverse => lanes(0).rev().flatten().copied().collect(),
            Intrinsic::VectorInterleave2 => {
                lanes(0).zip(lanes(1)).flat_map(|(even, odd)| even.iter().chain(odd)).copied().collect()
            }
            Intrinsic::VectorDeinterleave2 => {
                lanes(0).step_by(2).chain(lanes(0).skip(1).step_by(2)).flatten().copied().collect()
            }
            Intrinsic::Stepvector => (0..count).flat_map(number).collect(),
            Intrinsic::ExperimentalCttzElts => {
                let first = lanes(0).position(|lane| lane.iter().any(|word| word.bits | word.mask != 0));
                match first.map(|lane| origin_of(self.lane(inputs[0], lane).words)) {
                    Some(Some(origin)) => undefined(bits, origin).collect(),
                    None if inputs[1].words[0].bits != 0 => self.undefined_value(ty, site, Cause::Operation)?,
                    _ => number(first.unwrap_or(lanes(0).len())).collect(),
                }
            }
            _ => return Err(unsupported(format_args!("this use of the intrinsic `llvm.{}`", intrinsic.name()))),
        })
    }
}

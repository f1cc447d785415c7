//! Evaluates constants, into words or straight into memory.

use palisade_ir::{Constant, ConstantKind, Expr, Type};
use palisade_semantics::Meaning;

use crate::execute::Input;
use crate::machine::Machine;
use crate::origin::{Cause, Site};
use crate::shape::{lane_bits, lane_count, size_of_type};
use crate::stop::{Result, unsupported};
use crate::word::{Pointer, Word, Words, limb_widths, low_bits, undefined};

impl Machine<'_> {
    /// `site` is the origin of any undef or poison in it.
    pub fn constant(&mut self, constant: Constant, site: Site) -> Result<Words> {
        let (module, data) = (self.module, &self.module.constants[constant]);
        let word_count = self.shapes.of(data.ty)?.words as usize;
        let limbs = |limb: &dyn Fn(usize) -> u64| {
            let widths = limb_widths(lane_bits(module, data.ty)).enumerate();
            widths.map(|(index, width)| Word::plain(limb(index) & low_bits(width))).collect()
        };
        Ok(match &data.kind {
            _ if word_count == 0 => Words::new(),
            ConstantKind::Int(_) | ConstantKind::WideInt(_) => limbs(&|index| data.limb(index).unwrap_or(0)),
            ConstantKind::Float(halves) => limbs(&|index| halves[index]),
            ConstantKind::Zero => Words::from_elem(Word::ZERO, word_count),
            ConstantKind::Undef => self.undefined_value(data.ty, site, Cause::UndefConstant)?,
            ConstantKind::Poison => self.undefined_value(data.ty, site, Cause::PoisonConstant)?,
            ConstantKind::Global(global) | ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global) => {
                Words::from_elem(self.address_of(*global)?, 1)
            }
            ConstantKind::Aggregate(members) => {
                let mut words = Words::with_capacity(word_count);
                for &member in members {
                    words.extend(self.constant(member, site)?);
                }
                words
            }
            ConstantKind::Bytes(bytes) => {
                let element =
                    |bytes: &[u8]| Word::plain(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
                bytes.chunks(bytes.len() / word_count).map(element).collect()
            }
            ConstantKind::Splat(lane) => self.constant(*lane, site)?.repeat(lane_count(module, data.ty)).into(),
            ConstantKind::Expr(expr) => match self.globals.expressions.get(&constant) {
                Some(words) => words.clone(),
                None => {
                    let words = self.expression(expr, data.ty, site)?;
                    self.globals.expressions.entry(constant).or_insert(words).clone()
                }
            },
            ConstantKind::BlockAddress { function, block } => {
                Words::from_elem(self.block_address(*function, *block)?.into(), 1)
            }
            ConstantKind::PtrAuth(_) => return Err(unsupported("`ptrauth` constants")),
            ConstantKind::InlineAsm(_) => return Err(unsupported("inline assembly")),
        })
    }

    fn expression(&mut self, expr: &Expr, ty: Type, site: Site) -> Result<Words> {
        let values: Vec<Words> =
            expr.operands.iter().map(|&operand| self.constant(operand, site)).collect::<Result<_>>()?;
        let input = |(&operand, words)| Input { ty: self.module.constants[operand].ty, words };
        let inputs = Vec::from_iter(expr.operands.iter().zip(values.iter().map(|words| &words[..])).map(input));
        match Meaning::of_op(self.module, expr.op, ty, inputs[0].ty) {
            Some(meaning) => self.evaluate(meaning, ty, &inputs, site),
            None => self.compute(expr.op, ty, &inputs, site),
        }
    }

    /// A value that has no defined bit.
    pub fn undefined_value(&mut self, ty: Type, site: Site, cause: Cause) -> Result<Words> {
        let origin = self.memory.origins.start(site, cause);
        Ok(self.shapes.of(ty)?.scalars().flat_map(|(_, bits)| undefined(bits, origin)).collect())
    }

    /// Writes an initialiser to memory that is zero. It may be far larger than any value.
    pub fn initialise(&mut self, at: Pointer, constant: Constant, site: Site) -> Result<()> {
        let (module, data) = (self.module, &self.module.constants[constant]);
        match &data.kind {
            ConstantKind::Zero => Ok(()),
            ConstantKind::Bytes(bytes) => self.memory.write_bytes(at, bytes),
            ConstantKind::Undef | ConstantKind::Poison => {
                let cause = if data.kind == ConstantKind::Undef { Cause::UndefConstant } else { Cause::PoisonConstant };
                let byte = Word::partly(0, 0xff, self.memory.origins.start(site, cause));
                self.memory.fill(at, byte, module.layout(data.ty).map_or(0, |layout| layout.store_bytes))
            }
            ConstantKind::Aggregate(members) if module.types.is_aggregate(data.ty) => {
                members.iter().enumerate().try_for_each(|(index, &member)| {
                    let element = || index as u64 * size_of_type(module, module.constants[member].ty);
                    let offset = module.field_offsets(data.ty).get(index).copied().unwrap_or_else(element);
                    self.initialise(at.plus(offset), member, site)
                })
            }
            _ => {
                let words = self.constant(constant, site)?;
                self.store(at, data.ty, 1, &words)
            }
        }
    }
}

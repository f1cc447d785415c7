//! Constants, and the contents of constant globals.

use std::rc::Rc;

use palisade_ir::{Constant, ConstantKind, GlobalId, GlobalKind, Linkage, Result, Type};
use palisade_semantics::{Bits, Meaning, Model};

use super::{Run, unsupported};
use crate::logic::Term;
use crate::memory::Byte;
use crate::value::{Place, Scalar, Value, scalar_types};
use crate::world::BLOCK_BITS;

/// Larger constants count as unknown.
const CONTENTS_LIMIT_BYTES: u64 = 1 << 15;

impl<'t> Run<'_, 't> {
    pub(super) fn constant(&mut self, constant: Constant) -> Result<Value<'t>> {
        let (module, terms) = (self.module, self.world.terms);
        let data = &module.constants[constant];
        let types = scalar_types(module, data.ty)?;
        let number = |width: u32, limbs: &[u64]| Scalar::defined(terms.limbs(width, limbs));
        Ok(match &data.kind {
            ConstantKind::Int(_) | ConstantKind::WideInt(_) => {
                let width = self.width(data.ty);
                [number(width, &Vec::from_iter((0..width.div_ceil(64)).filter_map(|at| data.limb(at as usize))))].into()
            }
            ConstantKind::Float(limbs) => [number(self.width(data.ty), limbs)].into(),
            ConstantKind::Zero => types.iter().map(|&ty| self.zero(ty)).collect(),
            ConstantKind::Undef => types.iter().map(|&ty| self.undef(ty)).collect(),
            ConstantKind::Poison => types.iter().map(|&ty| self.zero(ty).poison_if(self.truth(true))).collect(),
            ConstantKind::Bytes(bytes) => {
                let Some(width) = types.first().map(|&ty| self.width(ty)) else { return Ok(Value::default()) };
                let limb = |chunk: &[u8]| chunk.iter().rfold(0, |limb, &byte| limb << 8 | u64::from(byte));
                bytes.chunks(width as usize / 8).map(|chunk| number(width, &[limb(chunk)])).collect()
            }
            ConstantKind::Aggregate(members) => self.constants(members)?.concat().into(),
            ConstantKind::Splat(lane) => self.constants(&vec![*lane; types.len()])?.concat().into(),
            ConstantKind::Global(global) => self.address_of(*global)?,
            ConstantKind::Expr(expr) => {
                self.gap_if(self.truth(expr.in_range.is_some()), "`inrange`");
                let (operands, first) = (self.constants(&expr.operands)?, module.constants[expr.operands[0]].ty);
                match Meaning::of_op(module, expr.op, data.ty, first) {
                    Some(meaning) => self.compute(meaning, &operands),
                    None => self.rearrange(expr.op, data.ty, first, &operands)?,
                }
            }
            ConstantKind::BlockAddress { .. } => return unsupported("`blockaddress`"),
            ConstantKind::DsoLocalEquivalent(_) => return unsupported("`dso_local_equivalent`"),
            ConstantKind::NoCfi(_) => return unsupported("`no_cfi`"),
            ConstantKind::PtrAuth(_) => return unsupported("`ptrauth`"),
            ConstantKind::InlineAsm(_) => Value::default(),
        })
    }

    fn constants(&mut self, constants: &[Constant]) -> Result<Vec<Value<'t>>> {
        constants.iter().map(|&constant| self.constant(constant)).collect()
    }

    pub(super) fn zero(&self, ty: Type) -> Scalar<'t> {
        match ty {
            Type::PTR => Scalar::pointer(Place { block: self.world.block(0), offset: self.world.offset(0) }),
            _ => Scalar::defined(self.world.terms.number(self.width(ty), 0)),
        }
    }

    pub(super) fn undef(&self, ty: Type) -> Scalar<'t> {
        let zero = self.zero(ty);
        match (self.world.model, ty) {
            (Model::Bitwise, _) => zero.poison_if(self.truth(true)),
            (Model::Llvm, Type::PTR) => {
                let block = self.world.terms.number(BLOCK_BITS - 1, 0).undef().zext(BLOCK_BITS);
                Scalar::pointer(Place { block, offset: zero.lane.bits.undef() })
            }
            (Model::Llvm, _) => Scalar::defined(zero.lane.bits.undef()),
        }
    }

    fn address_of(&mut self, id: GlobalId) -> Result<Value<'t>> {
        let (global, name) = (&self.module.globals[id], self.module.display_global(id));
        if let GlobalKind::Alias { aliasee } = global.kind {
            return if global.linkage.is_weak() {
                unsupported(format_args!("the weak alias {name}"))
            } else {
                self.constant(aliasee)
            };
        }
        let is_absent = match global.linkage {
            Linkage::ExternWeak => self.world.terms.input(&format!("absent {name}"), 1),
            _ => self.truth(false),
        };
        let block = is_absent.select(self.world.block(0), self.world.global(self.side, self.module, id)?);
        Ok([Scalar::pointer(Place { block, offset: self.world.offset(0) })].into())
    }

    /// Gives memory the contents of each constant that the block may be.
    pub(super) fn learn_constants(&mut self, block: Term<'t>) {
        for leaf in block.leaves() {
            let index = leaf.known().and_then(|number| (number as usize).checked_sub(1));
            let known = |index: usize| {
                self.world.globals.borrow().get(index).filter(|global| global.is_known)?.ids[self.side as usize]
            };
            let Some(id) = index.and_then(known).filter(|_| !self.memory.constants.contains_key(&leaf)) else {
                continue;
            };
            let contents = self.contents(id);
            self.memory.constants.insert(leaf, contents);
        }
    }

    fn contents(&mut self, id: GlobalId) -> Option<Rc<[Byte<'t>]>> {
        let global = &self.module.globals[id];
        let size = self.module.layout(global.value_type)?.size_bytes;
        if size > CONTENTS_LIMIT_BYTES {
            return None;
        }
        let value = self.constant(global.as_variable()?.initializer?).ok()?;
        let mut bytes = self.bytes_of(&value, global.value_type).ok()?;
        bytes.resize(size as usize, Byte::fresh(self.world));
        Some(bytes.into())
    }
}

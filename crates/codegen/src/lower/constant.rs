//! Constants and the addresses of globals.

use palisade_ir::{Constant, ConstantKind, FloatKind, Linkage, TlsModel};

use super::*;
use crate::fragment::Symbol;

impl Lowerer<'_> {
    #[inline]
    pub(super) fn constant(&mut self, constant: Constant) -> Result<Lowered> {
        let ir::ConstantData { ty, ref kind } = self.module.constants[constant];
        self.part_count(ty)?;
        match *kind {
            ConstantKind::Int(value) => Ok(self.int(ty, value)),
            ConstantKind::Global(global) | ConstantKind::NoCfi(global) => Ok(Lowered::one(ty, self.address_of(global))),
            ConstantKind::Zero => Ok(self.zero(ty)),
            _ => self.rare_constant(constant),
        }
    }

    fn rare_constant(&mut self, constant: Constant) -> Result<Lowered> {
        let data = &self.module.constants[constant];
        let ty = data.ty;
        Ok(match data.kind {
            ConstantKind::WideInt(_) => self.of_bits(ty, |index| data.limb(index).unwrap_or(0)),
            ConstantKind::Float(halves) => self.of_bits(ty, |index| halves[index]),
            ConstantKind::Undef | ConstantKind::Poison => self.undefined(ty),
            ConstantKind::Splat(lane) => {
                let lane = self.constant(lane)?;
                self.splat(ty, &lane)
            }
            ConstantKind::Aggregate(ref members) => {
                let mut parts = Parts::new();
                for &member in members {
                    let member = match self.module.constants[member] {
                        ir::ConstantData { ty: lane, kind: ConstantKind::Undef | ConstantKind::Poison }
                            if self.shape(ty) != Shape::Aggregate =>
                        {
                            self.undefined_parts(lane)
                        }
                        _ => self.constant(member)?,
                    };
                    parts.extend(self.canonical(member).parts);
                }
                Lowered { ty, parts }
            }
            ConstantKind::Bytes(ref bytes) => {
                let element = self.module.types.member(ty, 0).unwrap_or(Type::I8);
                let size = self.module.bit_width(element).unwrap_or(8) as usize / 8;

                let parts = bytes
                    .chunks(size)
                    .flat_map(|bytes| self.of_bits(element, |_| crate::little_endian(bytes) as u64).parts);
                Lowered { ty, parts: parts.collect() }
            }
            ConstantKind::Expr(ref expr) => {
                let operands: SmallVec<[Value; 4]> = expr.operands.iter().map(|&operand| operand.into()).collect();
                self.expression(expr.op, ty, &operands)?
            }
            ConstantKind::BlockAddress { function, block } => {
                Lowered::one(ty, self.b.symbol(Symbol::Block(function, block), true))
            }
            ConstantKind::DsoLocalEquivalent(global) => Lowered::one(ty, self.address_of(global)),
            ConstantKind::PtrAuth(_) => self.refuse("a `ptrauth` constant", ty),
            _ => self.refuse("inline assembly", ty),
        })
    }

    /// An integer, sign-extended to its type; or a vector of it.
    #[inline]
    pub(super) fn int(&mut self, ty: Type, value: i64) -> Lowered {
        match self.shape(ty) {
            Shape::Int(bits @ ..=32) => Lowered::one(ty, self.b.int(Ty::I32, value & low_mask(bits) as i64)),
            Shape::Int(bits) if bits <= self.b.word.bits() => Lowered::one(ty, self.b.int(self.b.word, value)),
            _ => self.of_bits(ty, |index| if index == 0 { value } else { value >> 63 } as u64),
        }
    }

    /// The integer with only `bit` set, or with all others set; or a vector of it.
    pub(super) fn one_bit(&mut self, ty: Type, bit: u32, inverted: bool) -> Lowered {
        let flip = if inverted { u64::MAX } else { 0 };
        self.of_bits(ty, |index| u64::from(index == bit as usize / 64) << (bit % 64) ^ flip)
    }

    /// The integer or float whose bits `limb` gives, 64 at a time; or a vector of it.
    pub(super) fn of_bits(&mut self, ty: Type, limb: impl Fn(usize) -> u64) -> Lowered {
        let element = self.module.types.scalar(ty);
        let parts = match self.shape(element) {
            Shape::Float(FloatKind::Fp128) => {
                smallvec![self.b.vector(Lane::I64, (u128::from(limb(1)) << 64 | u128::from(limb(0))).to_le_bytes())]
            }
            Shape::Int(bits @ ..32) => smallvec![self.b.int(Ty::I32, (limb(0) & low_mask(bits)) as i64)],
            _ => {
                let parts = self.part_types(element).into_iter().enumerate();
                let at = |index, part: Ty| index * part.bits() as usize;
                parts.map(|(i, part)| self.b.int(part, (limb(at(i, part) / 64) >> (at(i, part) % 64)) as i64)).collect()
            }
        };
        self.splat(ty, &Lowered { ty: element, parts })
    }

    /// `lane` in every lane of `ty`, or just `lane` if `ty` is no vector.
    pub(super) fn splat(&mut self, ty: Type, lane: &Lowered) -> Lowered {
        let lanes = self.module.types.as_vector(ty).map_or(1, |vector| vector.lanes as usize);
        Lowered { ty, parts: lane.parts.iter().copied().cycle().take(lanes * lane.parts.len()).collect() }
    }

    pub(super) fn zero(&mut self, ty: Type) -> Lowered {
        Lowered { ty, parts: self.part_types(ty).into_iter().map(|part| self.b.zero(part)).collect() }
    }

    /// `undef` or `poison`. It is zero, so that no operation needs to know about it; but the lanes of a vector stay
    /// undefined, since vectors are built by filling them in.
    fn undefined(&mut self, ty: Type) -> Lowered {
        let Shape::Vector { element, .. } = self.shape(ty) else { return self.zero(ty) };
        let lane = self.undefined_parts(element);
        self.splat(ty, &lane)
    }

    /// A value that may be passed on but not computed with.
    pub(super) fn undefined_parts(&mut self, ty: Type) -> Lowered {
        // A truth value or a mask must be well formed even then.
        if self.shape(ty) == Shape::Aggregate || self.module.types.scalar(ty) == Type::I1 {
            return self.zero(ty);
        }
        Lowered { ty, parts: self.part_types(ty).into_iter().map(|part| self.b.undef(part)).collect() }
    }

    /// Like [`Self::value`], in canonical form, for a value that is only passed on.
    pub(super) fn passed_value(&mut self, value: Value) -> Result<Lowered> {
        let lowered = self.value(value)?;
        Ok(match value.as_constant().map(|constant| &self.module.constants[constant].kind) {
            Some(ConstantKind::Undef | ConstantKind::Poison) => self.undefined_parts(lowered.ty),
            _ => self.canonical(lowered),
        })
    }

    pub(super) fn address_of(&mut self, id: GlobalId) -> Val {
        let global = &self.module.globals[id];
        // An absent weak symbol is at address 0, and an ifunc at whatever its resolver says: both far from the code.
        let is_local = global.is_dso_local()
            && global.linkage != Linkage::ExternWeak
            && !matches!(global.kind, ir::GlobalKind::IFunc { .. });
        let symbol = self.b.symbol_id(Symbol::Global(id), is_local);
        let Some(asked) = global.thread_local else { return self.b.leaf(Op::Symbol(symbol), self.b.word, 0) };
        let possible = match (self.facts.is_executable, is_local) {
            _ if self.facts.is_sandboxed => TlsModel::LocalExec,
            (true, true) => TlsModel::LocalExec,
            (true, false) => TlsModel::InitialExec,
            (false, _) => TlsModel::GeneralDynamic,
        };
        self.b.emit(Node::new(Op::ThreadLocal(symbol, asked.max(possible)), self.b.word, []))
    }
}

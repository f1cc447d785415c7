//! Reduces a constant expression to what a relocation can say: a number, plus one symbol, minus another.
//!
//! Vectors are evaluated a lane at a time, and a scalar has the same value in every lane. Poison is zero.

use object::elf;
use palisade_ir::{BinaryOp, CastOp, Constant, ConstantKind, Error, Expr, IntPredicate, Op, Result, Type, TypeKind};

use crate::builder::Builder;
use crate::model::{Scope, SymbolId};

#[derive(Clone, Copy, Default)]
pub struct Sum {
    /// Zero above the width of its type.
    pub number: u128,
    pub plus: Option<SymbolId>,
    pub minus: Option<SymbolId>,
    /// Whether a stub that jumps to `plus` would do as well, as `dso_local_equivalent` says.
    pub allows_stub: bool,
}

impl Sum {
    fn number(number: u128) -> Self {
        Self { number, ..Self::default() }
    }

    fn address(symbol: SymbolId) -> Self {
        Self { plus: Some(symbol), ..Self::default() }
    }

    pub fn is_number(self) -> bool {
        self.plus.is_none() && self.minus.is_none()
    }

    fn negated(self) -> Self {
        Self { number: self.number.wrapping_neg(), plus: self.minus, minus: self.plus, allows_stub: false }
    }

    /// The number, for an operation that cannot be left to the linker.
    fn known(self, op: Op) -> Result<u128> {
        if self.is_number() {
            return Ok(self.number);
        }
        Err(Error::unsupported(format!("no relocation can apply `{}` to an address", op.keyword())))
    }
}

impl Builder<'_> {
    pub fn evaluate(&mut self, constant: Constant, lane: u32) -> Result<Sum> {
        let data = &self.module.constants[constant];
        let bits = self.bits_of(data.ty);
        if bits > 128 {
            return Err(Error::unsupported("a constant expression wider than 128 bits is not supported"));
        }
        let lane = if self.module.types.as_vector(data.ty).is_some() { lane } else { 0 };
        let join = |low: u64, high: u64| Sum::number(u128::from(high) << 64 | u128::from(low));
        let sum = match &data.kind {
            ConstantKind::Int(value) => Sum::number(*value as u128),
            ConstantKind::WideInt(limbs) => join(limbs[0], limbs[1]),
            ConstantKind::Float([low, high]) => join(*low, *high),
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Sum::default(),
            ConstantKind::Global(global) | ConstantKind::NoCfi(global) => Sum::address(self.global_symbols[*global]),
            ConstantKind::DsoLocalEquivalent(global) => {
                Sum { allows_stub: true, ..Sum::address(self.global_symbols[*global]) }
            }
            ConstantKind::BlockAddress { function, block } => Sum::address(self.block_symbol(*function, *block)),
            ConstantKind::Aggregate(lanes) if bits != 0 => self.evaluate(lanes[lane as usize], 0)?,
            ConstantKind::Splat(every) => self.evaluate(*every, 0)?,
            ConstantKind::Bytes(bytes) if bits != 0 => {
                let bytes = &bytes[lane as usize * (bits / 8) as usize..][..(bits / 8) as usize];
                Sum::number(palisade_codegen::little_endian(bytes))
            }
            ConstantKind::Expr(expr) if bits != 0 => match self.sums.get(&(constant, lane)) {
                Some(&known) => known,
                None => {
                    let sum = self.evaluate_expr(expr, bits, lane)?;
                    self.sums.insert((constant, lane), sum);
                    sum
                }
            },
            ConstantKind::PtrAuth(_) => return Err(Error::unsupported("`ptrauth` is not supported on this target")),
            _ => return Err(Error::unsupported("a constant expression on aggregates is not supported")),
        };
        Ok(Sum { number: sum.number & mask(bits), ..sum })
    }

    fn evaluate_expr(&mut self, expr: &Expr, bits: u64, lane: u32) -> Result<Sum> {
        let op = expr.op;
        match (op, &expr.operands[..]) {
            (Op::Cast(CastOp::BitCast, _), &[value]) => self.reinterpret(op, value, bits, lane),
            (Op::Cast(cast, _), &[value]) => self.cast(op, cast, value, bits, lane),
            (Op::GetElementPtr { source, .. }, &[base, ref indices @ ..]) => {
                let offset = self.element_offset(op, source, indices, lane)?;
                let base = self.evaluate(base, lane)?;
                Ok(Sum { number: base.number.wrapping_add(offset), ..base })
            }
            (Op::Binary(binary, _), &[lhs, rhs]) => {
                let (lhs, rhs) = (self.evaluate(lhs, lane)?, self.evaluate(rhs, lane)?);
                match binary {
                    BinaryOp::Add => self.add(lhs, rhs),
                    BinaryOp::Sub => self.add(lhs, rhs.negated()),
                    _ => arithmetic(binary, lhs.known(op)?, rhs.known(op)?, bits)
                        .map(Sum::number)
                        .ok_or_else(|| lacks(op)),
                }
            }
            (Op::ICmp(predicate, _), &[lhs, rhs]) => {
                let bits = self.operand_bits(lhs);
                let (lhs, rhs) = (self.known(op, lhs, lane)?, self.known(op, rhs, lane)?);
                Ok(Sum::number(compare(predicate, lhs, rhs, bits).into()))
            }
            (Op::Select(_), &[condition, then, otherwise]) => {
                let chosen = if self.known(op, condition, lane)? != 0 { then } else { otherwise };
                self.evaluate(chosen, lane)
            }
            (Op::ExtractElement, &[vector, index]) => {
                let index = self.known(op, index, 0)?;
                self.lane_or_poison(vector, index)
            }
            (Op::InsertElement, &[vector, inserted, index]) => {
                let chosen = if self.known(op, index, 0)? == lane.into() { inserted } else { vector };
                self.evaluate(chosen, lane)
            }
            (Op::ShuffleVector, &[first, second, mask]) => {
                let index = self.known(op, mask, lane)?;
                match index.checked_sub(self.lane_count(first)) {
                    None => self.lane_or_poison(first, index),
                    Some(index) => self.lane_or_poison(second, index),
                }
            }
            _ => Err(lacks(op)),
        }
    }

    fn known(&mut self, op: Op, constant: Constant, lane: u32) -> Result<u128> {
        self.evaluate(constant, lane)?.known(op)
    }

    fn operand_bits(&self, constant: Constant) -> u64 {
        self.bits_of(self.module.constants[constant].ty)
    }

    fn lane_count(&self, vector: Constant) -> u128 {
        self.module.types.member_count(self.module.constants[vector].ty).into()
    }

    fn lane_or_poison(&mut self, vector: Constant, index: u128) -> Result<Sum> {
        if index < self.lane_count(vector) { self.evaluate(vector, index as u32) } else { Ok(Sum::default()) }
    }

    fn add(&self, lhs: Sum, rhs: Sum) -> Result<Sum> {
        let mut number = lhs.number.wrapping_add(rhs.number);
        let (mut plus, mut minus) = ([lhs.plus, rhs.plus], [lhs.minus, rhs.minus]);
        for (to, from) in [(0, 1), (1, 0)] {
            if let Some(distance) = plus[to].zip(minus[from]).and_then(|(to, from)| self.fixed_distance(from, to)) {
                number = number.wrapping_add(distance as u128);
                (plus[to], minus[from]) = (None, None);
            }
        }
        if [plus, minus].iter().any(|pair| pair[0].is_some() && pair[1].is_some()) {
            return Err(Error::unsupported("no relocation can add two addresses"));
        }
        let allows_stub = if plus[0].is_some() { lhs.allows_stub } else { rhs.allows_stub };
        Ok(Sum { number, plus: plus[0].or(plus[1]), minus: minus[0].or(minus[1]), allows_stub })
    }

    /// The distance between two symbols, if linking cannot change it.
    fn fixed_distance(&self, from: SymbolId, to: SymbolId) -> Option<i64> {
        if from == to {
            return Some(0);
        }
        let target = &self.object.symbols[to];
        let (from, to) = (self.object.symbols[from].position()?, target.position()?);
        let may_move =
            target.scope == Scope::Weak || target.kind == elf::STT_GNU_IFUNC || self.object.is_merged(to.section);
        (from.section == to.section && !may_move).then(|| to.offset.wrapping_sub(from.offset) as i64)
    }

    fn cast(&mut self, op: Op, cast: CastOp, value: Constant, bits: u64, lane: u32) -> Result<Sum> {
        use CastOp::*;
        let (sum, from_bits) = (self.evaluate(value, lane)?, self.operand_bits(value));
        match cast {
            Trunc | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast if bits <= from_bits => Ok(sum),
            ZExt | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast => sum.known(op).map(Sum::number),
            SExt => Ok(Sum::number(signed(sum.known(op)?, from_bits) as u128)),
            _ => Err(lacks(op)),
        }
    }

    /// One lane of a `bitcast`, gathered from the lanes of the operand that it overlaps.
    fn reinterpret(&mut self, op: Op, value: Constant, bits: u64, lane: u32) -> Result<Sum> {
        let from_bits = self.operand_bits(value);
        if from_bits == bits || from_bits == 0 {
            return self.evaluate(value, lane);
        }
        let start = u64::from(lane) * bits;
        let mut number = 0;
        for source in start / from_bits..(start + bits).div_ceil(from_bits) {
            let (part, part_start) = (self.known(op, value, source as u32)?, source * from_bits);
            number |= part << part_start.saturating_sub(start) >> start.saturating_sub(part_start);
        }
        Ok(Sum::number(number))
    }

    fn element_offset(&mut self, op: Op, source: Type, indices: &[Constant], lane: u32) -> Result<u128> {
        let module = self.module;
        let (mut offset, mut ty) = (0u128, source);
        for (depth, &index) in indices.iter().enumerate() {
            let index = signed(self.known(op, index, lane)?, self.operand_bits(index)) as u128;
            let element = match *module.types.kind(ty) {
                _ if depth == 0 => ty,
                TypeKind::Array { element, .. } => element,
                TypeKind::Vector(vector) => vector.element,
                _ => {
                    let field_offset = module.field_offsets(ty).get(index as usize).ok_or_else(|| lacks(op))?;
                    offset = offset.wrapping_add((*field_offset).into());
                    ty = module.types.member(ty, index as u64).ok_or_else(|| lacks(op))?;
                    continue;
                }
            };
            if module.types.as_vector(element).is_some_and(|vector| vector.scalable) {
                return Err(Error::unsupported("a scalable vector in an initialiser is not supported"));
            }
            let stride = module.layout(element).ok_or_else(|| lacks(op))?.size_bytes;
            (offset, ty) = (offset.wrapping_add(index.wrapping_mul(stride.into())), element);
        }
        Ok(offset)
    }
}

fn lacks(op: Op) -> Error {
    Error::unsupported(format!("this constant `{}` in an initialiser is not supported", op.keyword()))
}

fn mask(bits: u64) -> u128 {
    u128::MAX.unbounded_shr(128 - bits as u32)
}

pub fn signed(number: u128, bits: u64) -> i128 {
    (number as i128) << (128 - bits) >> (128 - bits)
}

fn arithmetic(op: BinaryOp, lhs: u128, rhs: u128, bits: u64) -> Option<u128> {
    let (signed_lhs, signed_rhs) = (signed(lhs, bits), signed(rhs, bits));
    let shift = rhs.min(128) as u32;
    Some(match op {
        BinaryOp::Mul => lhs.wrapping_mul(rhs),
        BinaryOp::UDiv => lhs.checked_div(rhs).unwrap_or(0),
        BinaryOp::URem => lhs.checked_rem(rhs).unwrap_or(0),
        BinaryOp::SDiv => signed_lhs.checked_div(signed_rhs).unwrap_or(0) as u128,
        BinaryOp::SRem => signed_lhs.checked_rem(signed_rhs).unwrap_or(0) as u128,
        BinaryOp::Shl => lhs.unbounded_shl(shift),
        BinaryOp::LShr => lhs.unbounded_shr(shift),
        BinaryOp::AShr => signed_lhs.unbounded_shr(shift) as u128,
        BinaryOp::And => lhs & rhs,
        BinaryOp::Or => lhs | rhs,
        BinaryOp::Xor => lhs ^ rhs,
        _ => return None,
    })
}

fn compare(predicate: IntPredicate, lhs: u128, rhs: u128, bits: u64) -> bool {
    let order = if predicate.is_signed() { signed(lhs, bits).cmp(&signed(rhs, bits)) } else { lhs.cmp(&rhs) };
    predicate.holds(order)
}

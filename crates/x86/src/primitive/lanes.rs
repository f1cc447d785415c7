//! Moves scalars into and out of vectors.

use palisade_codegen::lir::{Lane, Op, Ty, Val};

use super::Expander;
use crate::features::Features;
use crate::rows::Opcode::*;

impl Expander<'_> {
    pub(super) fn extract(&mut self, vector: Val, index: u8) -> Val {
        let lane = self.lane_of(vector);
        let (ty, has_sse41) = (lane.scalar(), self.has(Features::SSE41));
        let mut zero_extended = |opcode, index: u8, bits| {
            let scalar = self.node(opcode, ty, [vector], index.into());
            self.b.assume(scalar, bits, 64);
            scalar
        };
        match lane {
            Lane::I16 => zero_extended(Pextrw, index, 16),
            _ if index == 0 => self.b.bitcast(ty, vector),
            Lane::I8 if has_sse41 => zero_extended(Pextrb, index, 8),
            Lane::I8 => {
                let pair = zero_extended(Pextrw, index / 2, 16);
                self.b.binary_imm(Op::LShr, pair, (index % 2 * 8).into())
            }
            Lane::I32 | Lane::I64 if has_sse41 => zero_extended(Pextrd, index, 64),
            _ => {
                let lowered = self.unary(Pshufd, vector, if lane.bytes() == 8 { 0b11_10 } else { index.into() });
                self.b.bitcast(ty, lowered)
            }
        }
    }

    pub(super) fn insert(&mut self, vector: Val, scalar: Val, index: u8) -> Val {
        let (ty, lane) = (self.b.ty(vector), self.lane_of(vector));
        let opcode = match lane {
            _ if index == 0 && self.b.op(vector) == Op::Undef => return self.b.bitcast(ty, scalar),
            Lane::I16 => Pinsrw,
            Lane::I8 if self.has(Features::SSE41) => Pinsrb,
            Lane::I32 | Lane::I64 if self.has(Features::SSE41) => Pinsrd,
            Lane::I8 => {
                let mut bytes = [self.extract(vector, index ^ 1); 2];
                bytes[usize::from(index % 2)] = scalar;
                let pair = self.byte_pair(bytes);
                return self.node(Pinsrw, ty, [vector, pair], (index / 2).into());
            }
            _ => {
                let (count, other) = (lane.count() as u8, self.b.bitcast(ty, scalar));
                let picks: Vec<_> =
                    (0..count).map(|position| Some(if position == index { count } else { position })).collect();
                return self.shuffle(vector, other, &picks).expect("any shuffle of whole dwords can be done");
            }
        };
        self.node(opcode, ty, [vector, scalar], index.into())
    }

    fn byte_pair(&mut self, [low, high]: [Val; 2]) -> Val {
        if self.b.op(high) == Op::Undef {
            return low;
        }
        let low = self.b.frozen(low);
        let (low, high) = (self.b.extend_low(low, 8, false), self.b.binary_imm(Op::Shl, high, 8));
        self.b.binary(Op::Or, high, low)
    }

    pub(super) fn build(&mut self, lane: Lane, scalars: &[Val]) -> Val {
        let ty = Ty::Vector(lane);
        let defined: Vec<(u8, Val)> =
            (0..).zip(scalars.iter().copied()).filter(|&(_, scalar)| self.b.op(scalar) != Op::Undef).collect();
        let Some(&(_, first)) = defined.first() else { return self.b.undef(ty) };
        if defined.iter().all(|&(_, scalar)| scalar == first) {
            let low = self.b.bitcast(ty, first);
            let picks: Vec<_> = scalars.iter().map(|&scalar| (scalar == first).then_some(0)).collect();
            return self.shuffle(low, low, &picks).expect("any splat can be done");
        }
        match lane {
            Lane::I8 if !self.has(Features::SSE41) => {
                let pairs: Vec<Val> = scalars.as_chunks().0.iter().map(|&pair| self.byte_pair(pair)).collect();
                let words = self.build(Lane::I16, &pairs);
                self.b.bitcast(ty, words)
            }
            Lane::I8 | Lane::I16 => {
                // Constant lanes come for free with the vector that the others go into.
                let is_constant = |scalar| self.b.op(scalar) == Op::Const;
                let (constants, others): (Vec<_>, Vec<_>) =
                    defined.into_iter().partition(|&(_, scalar)| is_constant(scalar));
                let bits = constants.iter().fold(0u128, |bits, &(index, scalar)| {
                    bits | u128::from(self.b.nodes[scalar].imm as u16 & (u16::MAX >> (16 - lane.bits())))
                        << (u32::from(index) * lane.bits())
                });
                let start = match constants.is_empty() && others[0].0 == 0 {
                    true => self.b.undef(ty),
                    false => self.b.vector(lane, bits.to_le_bytes()),
                };
                others.into_iter().fold(start, |vector, (index, scalar)| self.insert(vector, scalar, index))
            }
            _ => {
                let mut vectors: Vec<Val> = scalars.iter().map(|&scalar| self.b.bitcast(ty, scalar)).collect();
                for opcode in [Punpckldq, Punpcklqdq].into_iter().skip(usize::from(lane.bytes() == 8)) {
                    let join = |&[low, high]: &[Val; 2]| {
                        if self.b.op(high) == Op::Undef { low } else { self.binary(opcode, low, high) }
                    };
                    vectors = vectors.as_chunks().0.iter().map(join).collect();
                }
                vectors[0]
            }
        }
    }
}

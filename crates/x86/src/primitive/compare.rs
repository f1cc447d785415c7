//! Comparisons that give masks, and choices made by them.

use palisade_codegen::lir::{Lane, Node, Op, Ty, Val};
use palisade_ir::{FloatPredicate, IntPredicate};

use super::{Expander, for_float, for_lane};
use crate::features::Features;
use crate::rows::Opcode::*;

impl Expander<'_> {
    pub(super) fn compare_ints(&mut self, predicate: IntPredicate, lhs: Val, rhs: Val) -> Val {
        use IntPredicate::*;
        let lane = self.lane_of(lhs);
        match predicate {
            Eq if lane == Lane::I64 && !self.has(Features::SSE41) => {
                let halves = self.binary(Pcmpeqd, lhs, rhs);
                let partners = self.unary(Pshufd, halves, 0b10_11_00_01);
                self.b.binary(Op::And, halves, partners)
            }
            // The high halves decide, unless they are equal: then the borrow out of the low halves does.
            Sgt if lane == Lane::I64 && !self.has(Features::SSE42) => {
                let (greater, equal) = (self.binary(Pcmpgtd, lhs, rhs), self.binary(Pcmpeqd, lhs, rhs));
                let difference = self.binary(Psubq, rhs, lhs);
                let borrowed = self.b.binary(Op::And, difference, equal);
                let either = self.b.binary(Op::Or, borrowed, greater);
                self.unary(Pshufd, either, 0b11_11_01_01)
            }
            Eq | Sgt => {
                let opcodes = if predicate == Eq {
                    [Pcmpeqb, Pcmpeqw, Pcmpeqd, Pcmpeqq]
                } else {
                    [Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtq]
                };
                self.binary(for_lane(lane, &opcodes).expect("a row for each lane"), lhs, rhs)
            }
            Ule if lane == Lane::I8 => {
                let least = self.binary(Pminub, lhs, rhs);
                self.binary(Pcmpeqb, least, lhs)
            }
            Ugt => {
                let [lhs, rhs] = [lhs, rhs].map(|value| self.b.binary_imm(Op::Xor, value, 1 << (lane.bits() - 1)));
                self.compare_ints(Sgt, lhs, rhs)
            }
            Slt | Ult | Sge | Uge => self.compare_ints(predicate.swapped(), rhs, lhs),
            Ne | Sle | Ule => {
                let opposite = self.compare_ints(predicate.inverse(), lhs, rhs);
                self.b.binary_imm(Op::Xor, opposite, -1)
            }
        }
    }

    /// A mask of type `ty`. Of scalars, only its low lane means anything.
    pub(super) fn float_mask(&mut self, predicate: FloatPredicate, ty: Ty, lhs: Val, rhs: Val) -> Val {
        use FloatPredicate::*;
        match [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord].iter().position(|&native| native == predicate) {
            Some(imm) => self.node(for_float(self.b.ty(lhs), [Cmpss, Cmpsd, Cmpps, Cmppd]), ty, [lhs, rhs], imm as i64),
            None if predicate == One || predicate == Ueq => {
                let (op, parts) = if predicate == One { (Op::And, [Ord, Une]) } else { (Op::Or, [Uno, Oeq]) };
                let [first, second] = parts.map(|part| self.float_mask(part, ty, lhs, rhs));
                self.b.binary(op, first, second)
            }
            None => self.float_mask(predicate.swapped(), ty, rhs, lhs),
        }
    }

    pub(super) fn blend(&mut self, mask: Val, then: Val, otherwise: Val) -> Val {
        let ty = self.b.ty(then);
        if let Node { op: Op::Native(opcode), args: [lhs, rhs, _], imm: 1, .. } = self.b.nodes[mask]
            && (opcode == Cmpps as u16 || opcode == Cmppd as u16)
            && let Some(extreme) = self.extreme((lhs, rhs), then, otherwise)
        {
            return extreme;
        }
        if let Some((inner, _)) =
            self.b.as_binary(mask, Op::Xor).filter(|&(_, ones)| self.b.literal(ones) == Some([0xff; 16]))
        {
            return self.blend(inner, otherwise, then);
        }
        let (mask, zero) = (self.b.bitcast(ty, mask), self.b.zero(ty));
        let is_int = ty.lane().is_some_and(|lane| lane == lane.as_int());
        let (chosen, rest) =
            (self.b.binary(Op::And, then, mask), self.binary(if is_int { Pandn } else { Andnps }, mask, otherwise));
        match (then == zero, otherwise == zero) {
            (true, _) => rest,
            (_, true) => chosen,
            _ => self.b.binary(Op::Or, chosen, rest),
        }
    }

    /// `minsd a, b` is exactly `a < b ? a : b`, and `maxsd a, b` is `b < a ? a : b`.
    fn extreme(&mut self, (less, more): (Val, Val), then: Val, otherwise: Val) -> Option<Val> {
        let opcodes = match (then, otherwise) {
            arms if arms == (less, more) => [Minss, Minsd, Minps, Minpd],
            arms if arms == (more, less) => [Maxss, Maxsd, Maxps, Maxpd],
            _ => return None,
        };
        Some(self.binary(for_float(self.b.ty(then), opcodes), then, otherwise))
    }

    /// Chooses a float or a vector by a truth value, without a branch.
    pub(super) fn select(&mut self, truth: Val, then: Val, otherwise: Val) -> Val {
        let ty = self.b.ty(then);
        let mask = match self.b.nodes[truth] {
            Node { op: Op::FloatCompare(predicate), args: [lhs, rhs, _], .. } if self.b.ty(lhs) == ty => {
                let extreme = match predicate {
                    FloatPredicate::Olt => self.extreme((lhs, rhs), then, otherwise),
                    FloatPredicate::Ogt => self.extreme((rhs, lhs), then, otherwise),
                    FloatPredicate::Uge => self.extreme((lhs, rhs), otherwise, then),
                    FloatPredicate::Ule => self.extreme((rhs, lhs), otherwise, then),
                    _ => None,
                };
                if let Some(extreme) = extreme {
                    return extreme;
                }
                self.float_mask(predicate, ty, lhs, rhs)
            }
            _ => {
                let bits = self.b.negate(truth);
                self.build(Lane::I32, &[bits; 4])
            }
        };
        self.blend(mask, then, otherwise)
    }

    pub(super) fn mask_bits(&mut self, mask: Val) -> Val {
        let lane = self.lane_of(mask);
        let (opcode, mask) = match lane.bytes() {
            1 => (Pmovmskb, mask),
            2 => {
                let zero = self.b.zero(Ty::Vector(lane));
                (Pmovmskb, self.binary(Packsswb, mask, zero))
            }
            4 => (Movmskps, mask),
            _ => (Movmskpd, mask),
        };
        let bits = self.node(opcode, Ty::I32, [mask], 0);
        self.b.assume(bits, lane.count() as u32, 32);
        bits
    }
}

//! Arithmetic on packed integers. SSE2 has gaps for some lane widths, which short sequences fill.

use palisade_codegen::lir::{Lane, Op, Ty, Val, low_mask};
use palisade_ir::{BinaryOp, Intrinsic};

use super::{Expander, for_lane};
use crate::features::Features;
use crate::rows::Opcode::*;

impl Expander<'_> {
    pub(super) fn int_binary(&mut self, op: BinaryOp, lane: Lane, lhs: Val, rhs: Val) -> Option<Val> {
        let opcode = match (op, lane) {
            (BinaryOp::Add, _) => for_lane(lane, &[Paddb, Paddw, Paddd, Paddq])?,
            (BinaryOp::Sub, _) => for_lane(lane, &[Psubb, Psubw, Psubd, Psubq])?,
            (BinaryOp::Mul, Lane::I8) => return Some(self.multiply_bytes(lhs, rhs)),
            (BinaryOp::Mul, Lane::I16) => Pmullw,
            (BinaryOp::Mul, Lane::I32) if self.has(Features::SSE41) => Pmulld,
            (BinaryOp::Mul, Lane::I32) => return Some(self.multiply_dwords(lhs, rhs, 0)),
            (BinaryOp::Mul, _) => return Some(self.multiply_qwords(lhs, rhs)),
            (BinaryOp::Shl, _)
                if let Some(counts) = self.b.literal(rhs).filter(|_| !self.has(Features::AVX2) || lane.bytes() < 4) =>
            {
                let factor = |byte: usize| {
                    (1u64 << (u32::from(counts[byte - byte % lane.bytes()]) % lane.bits())).to_le_bytes()
                        [byte % lane.bytes()]
                };
                let factors = self.b.vector(lane, std::array::from_fn(factor));
                return self.int_binary(BinaryOp::Mul, lane, lhs, factors);
            }
            _ if !self.has(Features::AVX2) => return None,
            (BinaryOp::Shl, Lane::I32) => Psllvd,
            (BinaryOp::Shl, Lane::I64) => Psllvq,
            (BinaryOp::LShr, Lane::I32) => Psrlvd,
            (BinaryOp::LShr, Lane::I64) => Psrlvq,
            (BinaryOp::AShr, Lane::I32) => Psravd,
            _ => return None,
        };
        Some(self.binary(opcode, lhs, rhs))
    }

    /// The even and the odd bytes are each multiplied as words.
    fn multiply_bytes(&mut self, lhs: Val, rhs: Val) -> Val {
        let [lhs, rhs] = [lhs, rhs].map(|value| self.b.bitcast(Ty::Vector(Lane::I16), value));
        let (product, lowered) = (self.binary(Pmullw, lhs, rhs), self.unary(PsrlwImm, lhs, 8));
        let (even, raised) = (self.b.binary_imm(Op::And, product, 0x00ff), self.b.binary_imm(Op::And, rhs, 0xff00));
        let odd = self.binary(Pmullw, lowered, raised);
        let both = self.b.binary(Op::Or, even, odd);
        self.b.bitcast(Ty::Vector(Lane::I8), both)
    }

    /// `pmuludq` multiplies the even lanes. Half 0 of the products is the low one.
    fn multiply_dwords(&mut self, lhs: Val, rhs: Val, half: i64) -> Val {
        let [odd_lhs, odd_rhs] = [lhs, rhs].map(|value| self.unary(Pshufd, value, 0b11_11_01_01));
        let products = [self.binary(Pmuludq, lhs, rhs), self.binary(Pmuludq, odd_lhs, odd_rhs)];
        let [even, odd] = products.map(|product| self.unary(Pshufd, product, 0b10_00 + 0b01_01 * half));
        self.binary(Punpckldq, even, odd)
    }

    fn multiply_qwords(&mut self, lhs: Val, rhs: Val) -> Val {
        let [high_lhs, high_rhs] = [lhs, rhs].map(|value| self.unary(PsrlqImm, value, 32));
        let (first, second) = (self.binary(Pmuludq, high_lhs, rhs), self.binary(Pmuludq, high_rhs, lhs));
        let (cross, low) = (self.binary(Paddq, first, second), self.binary(Pmuludq, lhs, rhs));
        let raised = self.unary(PsllqImm, cross, 32);
        self.binary(Paddq, low, raised)
    }

    pub(super) fn multiply_high(&mut self, signed: bool, lhs: Val, rhs: Val) -> Option<Val> {
        match (self.lane_of(lhs), signed) {
            (Lane::I16, _) => Some(self.binary(if signed { Pmulhw } else { Pmulhuw }, lhs, rhs)),
            (Lane::I32, false) => Some(self.multiply_dwords(lhs, rhs, 1)),
            _ => None,
        }
    }

    pub(super) fn saturate(&mut self, signed: bool, ty: Ty, low: Val, high: Val) -> Option<Val> {
        let opcodes: &[_] = match signed {
            true => &[Packsswb, Packssdw],
            false if self.has(Features::SSE41) => &[Packuswb, Packusdw],
            false => &[Packuswb],
        };
        Some(self.node(for_lane(ty.lane()?, opcodes)?, ty, [low, high], 0))
    }

    pub(super) fn extend(&mut self, signed: bool, ty: Ty, value: Val) -> Option<Val> {
        let (Ty::Vector(to) | Ty::Wide(to)) = ty else { return None };
        let opcodes = match (self.lane_of(value), to) {
            (Lane::I8, Lane::I16) => [Pmovzxbw, Pmovsxbw],
            (Lane::I8, Lane::I32) => [Pmovzxbd, Pmovsxbd],
            (Lane::I8, _) => [Pmovzxbq, Pmovsxbq],
            (Lane::I16, Lane::I32) => [Pmovzxwd, Pmovsxwd],
            (Lane::I16, _) => [Pmovzxwq, Pmovsxwq],
            _ => [Pmovzxdq, Pmovsxdq],
        };
        self.has(Features::SSE41).then(|| self.node(opcodes[usize::from(signed)], ty, [value], 0))
    }

    pub(super) fn shift_all(&mut self, op: BinaryOp, lane: Lane, value: Val, count: Val) -> Option<Val> {
        let (by_constant, by_register): (&[_], &[_]) = match op {
            BinaryOp::Shl => (&[PsllwImm, PsllwImm, PslldImm, PsllqImm], &[Psllw, Psllw, Pslld, Psllq]),
            BinaryOp::LShr => (&[PsrlwImm, PsrlwImm, PsrldImm, PsrlqImm], &[Psrlw, Psrlw, Psrld, Psrlq]),
            _ => (&[PsrawImm, PsrawImm, PsradImm], &[Psraw, Psraw, Psrad]),
        };
        let constant = self.b.unsigned_constant(count).map(|count| count as u32 % lane.bits());
        match (op, lane, constant) {
            (_, _, Some(0)) => Some(value),
            // Shifted without its sign, the old sign bit is flipped and subtracted, which spreads it upward.
            (BinaryOp::AShr, Lane::I8 | Lane::I64, _) => {
                let sign = self.b.splat(Ty::Vector(lane), 1 << (lane.bits() - 1 - constant?));
                let shifted = self.shift_all(BinaryOp::LShr, lane, value, count)?;
                let flipped = self.b.binary(Op::Xor, shifted, sign);
                self.int_binary(BinaryOp::Sub, lane, flipped, sign)
            }
            // Bytes move as words, and what crosses between them is masked off.
            (_, Lane::I8, _) => {
                let shifted = self.unary(by_constant[0], value, constant?.into());
                let kept = if op == BinaryOp::Shl { 0xff << constant? } else { low_mask(8 - constant?) };
                Some(self.b.binary_imm(Op::And, shifted, kept as i64))
            }
            (_, _, Some(count)) => Some(self.unary(for_lane(lane, by_constant)?, value, count.into())),
            (_, _, None) => {
                let count = self.b.resize(Ty::I64, count, false);
                let count = self.b.bitcast(Ty::Vector(Lane::I64), count);
                Some(self.binary(for_lane(lane, by_register)?, value, count))
            }
        }
    }

    /// Looks each half of a byte up in a table, and sums the bytes of each lane.
    fn population(&mut self, lane: Lane, value: Val) -> Val {
        let table = self.b.vector(lane, std::array::from_fn(|nibble| nibble.count_ones() as u8));
        let [low, high] = [value, self.unary(PsrlwImm, value, 4)].map(|shifted| {
            let nibbles = self.b.binary_imm(Op::And, shifted, 0x0f0f_0f0f_0f0f_0f0f);
            self.binary(Pshufb, table, nibbles)
        });
        let steps: &[_] = match lane {
            Lane::I8 => &[],
            Lane::I16 => &[(Pmaddubsw, 0x0101)],
            Lane::I32 => &[(Pmaddubsw, 0x0101_0101), (Pmaddwd, 0x0001_0001)],
            _ => &[(Psadbw, 0)],
        };
        steps.iter().fold(self.binary(Paddb, low, high), |sums, &(opcode, operand)| {
            let operand = self.b.splat(Ty::Vector(lane), operand);
            self.binary(opcode, sums, operand)
        })
    }

    pub(super) fn int_intrinsic(&mut self, intrinsic: Intrinsic, lane: Lane, args: &[Val]) -> Option<Val> {
        let has_all_extremes = self.has(Features::SSE41);
        let opcodes: &[_] = match intrinsic {
            Intrinsic::SaddSat => &[Paddsb, Paddsw],
            Intrinsic::UaddSat => &[Paddusb, Paddusw],
            Intrinsic::SsubSat => &[Psubsb, Psubsw],
            Intrinsic::UsubSat => &[Psubusb, Psubusw],
            Intrinsic::Smin if has_all_extremes || lane == Lane::I16 => &[Pminsb, Pminsw, Pminsd],
            Intrinsic::Smax if has_all_extremes || lane == Lane::I16 => &[Pmaxsb, Pmaxsw, Pmaxsd],
            Intrinsic::Umin if has_all_extremes || lane == Lane::I8 => &[Pminub, Pminuw, Pminud],
            Intrinsic::Umax if has_all_extremes || lane == Lane::I8 => &[Pmaxub, Pmaxuw, Pmaxud],
            Intrinsic::Umin | Intrinsic::Umax if lane == Lane::I16 => {
                let excess = self.binary(Psubusw, args[0], args[1]);
                let (opcode, start) = if intrinsic == Intrinsic::Umin { (Psubw, args[0]) } else { (Paddw, args[1]) };
                return Some(self.binary(opcode, start, excess));
            }
            Intrinsic::Abs if self.has(Features::SSSE3) => {
                return Some(self.unary(for_lane(lane, &[Pabsb, Pabsw, Pabsd])?, args[0], 0));
            }
            Intrinsic::Ctpop if self.has(Features::SSSE3) => return Some(self.population(lane, args[0])),
            Intrinsic::Bswap => {
                let reversed: [_; 16] = std::array::from_fn(|byte| Some((byte ^ (lane.bytes() - 1)) as u8));
                return self.shuffle(args[0], args[0], &reversed);
            }
            _ => return None,
        };
        Some(self.binary(for_lane(lane, opcodes)?, args[0], args[1]))
    }
}

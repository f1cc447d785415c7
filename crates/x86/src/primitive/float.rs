//! Floating-point arithmetic and conversion, on scalars and vectors.

use palisade_codegen::lir::{Lane, Ty, Val};
use palisade_ir::{BinaryOp, Intrinsic};

use super::{Expander, for_float};
use crate::features::Features;
use crate::rows::Opcode::*;

impl Expander<'_> {
    pub(super) fn float_binary(&mut self, op: BinaryOp, lhs: Val, rhs: Val) -> Option<Val> {
        let opcodes = match op {
            BinaryOp::FAdd => [Addss, Addsd, Addps, Addpd],
            BinaryOp::FSub => [Subss, Subsd, Subps, Subpd],
            BinaryOp::FMul => [Mulss, Mulsd, Mulps, Mulpd],
            BinaryOp::FDiv => [Divss, Divsd, Divps, Divpd],
            _ => return None,
        };
        Some(self.binary(for_float(self.b.ty(lhs), opcodes), lhs, rhs))
    }

    pub(super) fn float_intrinsic(&mut self, intrinsic: Intrinsic, ty: Ty, args: &[Val]) -> Option<Val> {
        // The immediate of `roundsd`: a direction or "as MXCSR says", and "raise no inexact exception".
        const CURRENT: i64 = 4;
        const QUIET: i64 = 8;
        let rounding = |mode| self.has(Features::SSE41).then_some(([Roundss, Roundsd, Roundps, Roundpd], mode));
        let (opcodes, imm) = match intrinsic {
            Intrinsic::Fma | Intrinsic::Fmuladd if self.has(Features::FMA) => {
                return Some(self.node(
                    for_float(ty, [Fmaddss, Fmaddsd, Fmaddps, Fmaddpd]),
                    ty,
                    [args[2], args[0], args[1]],
                    0,
                ));
            }
            Intrinsic::Sqrt => ([Sqrtss, Sqrtsd, Sqrtps, Sqrtpd], 0),
            Intrinsic::Roundeven => rounding(QUIET)?,
            Intrinsic::Floor => rounding(QUIET | 1)?,
            Intrinsic::Ceil => rounding(QUIET | 2)?,
            Intrinsic::Trunc => rounding(QUIET | 3)?,
            Intrinsic::Rint => rounding(CURRENT)?,
            Intrinsic::Nearbyint => rounding(QUIET | CURRENT)?,
            _ => return None,
        };
        // A scalar form keeps the upper lanes of its first operand. Naming the source twice adds no dependency.
        let opcode = for_float(ty, opcodes);
        Some(if ty.lane().is_some() {
            self.node(opcode, ty, [args[0]], imm)
        } else {
            self.node(opcode, ty, [args[0]; 2], imm)
        })
    }

    pub(super) fn convert(&mut self, to: Ty, value: Val) -> Option<Val> {
        use Lane::{F32, F64, I32};
        let opcode = match (self.b.ty(value), to) {
            (Ty::I32 | Ty::I64, Ty::F32 | Ty::F64) => {
                // Starting from zero cuts the dependency on what the register held.
                let zero = self.b.zero(to);
                return Some(self.binary(if to == Ty::F32 { Cvtsi2ss } else { Cvtsi2sd }, zero, value));
            }
            (Ty::F32, Ty::F64) => return Some(self.node(Cvtss2sd, to, [value; 2], 0)),
            (Ty::F64, Ty::F32) => return Some(self.node(Cvtsd2ss, to, [value; 2], 0)),
            (Ty::F32, Ty::I32 | Ty::I64) => Cvttss2si,
            (Ty::F64, Ty::I32 | Ty::I64) => Cvttsd2si,
            (Ty::Vector(F32), Ty::Vector(F64)) => Cvtps2pd,
            (Ty::Vector(F64), Ty::Vector(F32)) => Cvtpd2ps,
            (Ty::Vector(I32), Ty::Vector(F32)) => Cvtdq2ps,
            (Ty::Vector(I32), Ty::Vector(F64)) => Cvtdq2pd,
            (Ty::Vector(F32), Ty::Vector(I32)) => Cvttps2dq,
            (Ty::Vector(F64), Ty::Vector(I32)) => Cvttpd2dq,
            _ => return None,
        };
        Some(self.node(opcode, to, [value], 0))
    }
}

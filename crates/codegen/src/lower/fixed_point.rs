//! Fixed-point multiplication and division, computed exactly in twice the width.

use palisade_ir::{BinaryOp, IntPredicate, Intrinsic};

use super::*;

impl Lowerer<'_> {
    /// The eight `llvm.*.fix*` intrinsics. They round toward negative infinity, as LLVM's do.
    pub(super) fn fixed_point(&mut self, intrinsic: Intrinsic, args: &[&Lowered]) -> Lowered {
        use Intrinsic::*;
        let (ty, bits) = (args[0].ty, self.int_bits(args[0].ty));
        let signed = matches!(intrinsic, SmulFix | SmulFixSat | SdivFix | SdivFixSat);
        let (wide, scale) =
            (self.like(ty, Type::int((2 * bits).next_power_of_two())), self.b.constant(args[2].parts[0]).unwrap_or(0));
        if self.part_count(wide).is_err() {
            return self.refuse(format_args!("fixed-point arithmetic on {}", self.module.display_type(ty)), ty);
        }
        let [lhs, rhs] = [args[0], args[1]].map(|value| self.resize(wide, value, signed));
        let mut exact = if matches!(intrinsic, SmulFix | SmulFixSat | UmulFix | UmulFixSat) {
            let product = self.binary(BinaryOp::Mul, &lhs, &rhs);
            self.binary_imm(if signed { BinaryOp::AShr } else { BinaryOp::LShr }, &product, scale)
        } else {
            let scaled = self.binary_imm(BinaryOp::Shl, &lhs, scale);
            if signed { self.floor_divide(&scaled, &rhs) } else { self.binary(BinaryOp::UDiv, &scaled, &rhs) }
        };
        if matches!(intrinsic, SmulFixSat | SdivFixSat | UmulFixSat | UdivFixSat) {
            let bounds = match signed {
                true => vec![(Smin, self.one_bit(ty, bits - 1, true)), (Smax, self.one_bit(ty, bits - 1, false))],
                false => vec![(Umin, self.int(ty, -1))],
            };
            for (clamp, bound) in bounds {
                let bound = self.resize(wide, &bound, signed);
                exact = self.lanewise(clamp, &[&exact, &bound]);
            }
        }
        self.resize(ty, &exact, false)
    }

    fn floor_divide(&mut self, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        let (quotient, remainder) = (self.binary(BinaryOp::SDiv, lhs, rhs), self.binary(BinaryOp::SRem, lhs, rhs));
        let signs = self.binary(BinaryOp::Xor, lhs, rhs);
        let (is_negative, is_inexact) =
            (self.compare_imm(IntPredicate::Slt, &signs, 0), self.compare_imm(IntPredicate::Ne, &remainder, 0));
        let was_raised = self.binary(BinaryOp::And, &is_negative, &is_inexact);
        let correction = self.resize(lhs.ty, &was_raised, false);
        self.binary(BinaryOp::Sub, &quotient, &correction)
    }
}

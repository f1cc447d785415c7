//! Arithmetic that reports overflow or saturates, on integers and vectors of any width.

use palisade_ir::{BinaryOp, IntPredicate};

use super::*;

impl Lowerer<'_> {
    /// The wrapped result of an addition, subtraction or multiplication, and whether it wrapped.
    pub(super) fn with_overflow(&mut self, op: BinaryOp, signed: bool, lhs: &Lowered, rhs: &Lowered) -> [Lowered; 2] {
        let result = self.binary(op, lhs, rhs);
        let checked = match (op, signed) {
            (BinaryOp::Add, false) => return [result.clone(), self.compare(IntPredicate::Ult, &result, rhs)],
            (BinaryOp::Sub, false) => return [result, self.compare(IntPredicate::Ult, lhs, rhs)],
            (BinaryOp::Add, true) => Checked::SAdd,
            (BinaryOp::Sub, true) => Checked::SSub,
            (_, true) => Checked::SMul,
            (_, false) => Checked::UMul,
        };
        let wrapped = if self.shape(lhs.ty) == Shape::Int(self.b.ty(lhs.parts[0]).bits()) {
            let test = Node::new(Op::Overflows(checked), Ty::BOOL, [lhs.parts[0], rhs.parts[0]]);
            Lowered::one(Type::I1, self.b.emit(test))
        } else if op == BinaryOp::Mul {
            let double = self.like(lhs.ty, Type::int(2 * self.int_bits(lhs.ty)));
            if let Err(error) = self.part_count(double) {
                self.refusal.get_or_insert(error);
                return [result, self.zero(self.like(lhs.ty, Type::I1))];
            }
            let [lhs, rhs, wrapped] = [lhs, rhs, &result].map(|value| self.resize(double, value, signed));
            let exact = self.binary(op, &lhs, &rhs);
            self.compare(IntPredicate::Ne, &exact, &wrapped)
        } else {
            // The result's sign differs from that of `lhs`, though the sign of `rhs` should have kept it.
            let changed = self.binary(BinaryOp::Xor, &result, lhs);
            let should_not = self.binary(BinaryOp::Xor, rhs, if op == BinaryOp::Add { &result } else { lhs });
            let both = self.binary(BinaryOp::And, &changed, &should_not);
            self.compare_imm(IntPredicate::Slt, &both, 0)
        };
        [result, wrapped]
    }

    /// A saturating addition, subtraction or left shift.
    pub(super) fn saturating(&mut self, op: BinaryOp, signed: bool, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        let [result, wrapped] = if op == BinaryOp::Shl {
            let result = self.binary(op, lhs, rhs);
            let back = self.binary(if signed { BinaryOp::AShr } else { BinaryOp::LShr }, &result, rhs);
            [result, self.compare(IntPredicate::Ne, &back, lhs)]
        } else {
            self.with_overflow(op, signed, lhs, rhs)
        };
        let bound = if signed {
            // A signed operation can only overflow on the side of zero where `lhs` is.
            let top = self.int_bits(lhs.ty) - 1;
            let (sign, most) = (self.binary_imm(BinaryOp::AShr, lhs, top.into()), self.one_bit(lhs.ty, top, true));
            self.binary(BinaryOp::Xor, &sign, &most)
        } else {
            self.int(lhs.ty, if op == BinaryOp::Sub { 0 } else { -1 })
        };
        self.select(&wrapped, &bound, &result)
    }
}

//! Operations on lowered values of any type, and the dispatch to the file that knows the type.

use palisade_ir::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Intrinsic};

use super::*;

/// What computes its result from its operands alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Binary(BinaryOp, Flags),
    Cast(CastOp),
    Compare(IntPredicate),
    FloatCompare(FloatPredicate),
    Negate,
    Select,
    Freeze,
    ExtractElement,
    InsertElement,
    /// One of those that work lane by lane.
    Intrinsic(Intrinsic),
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn apply(&mut self, operation: Operation, ty: Type, args: &[&Lowered]) -> Lowered {
        use Operation::*;
        match (operation, self.shape(args[0].ty)) {
            (Freeze, _) => Lowered { ty, parts: args[0].parts.iter().map(|&part| self.b.frozen(part)).collect() },
            (Cast(CastOp::BitCast), _) => self.bitcast(ty, args[0]),
            (ExtractElement, _) => self.extract_element(args[0], args[1]),
            (InsertElement, _) => self.insert_element(args[0], args[1], args[2]),
            (_, Shape::Vector { .. }) => self.vector_operation(operation, ty, args),
            (Select, _) => self.select_whole(args[0].parts[0], args[1], args[2]),
            (Binary(op, flags), Shape::Int(bits)) => match (&args[0].parts[..], &args[1].parts[..]) {
                (&[lhs], &[rhs]) => Lowered::one(ty, self.narrow_binary(op, flags, bits, lhs, rhs)),
                _ => self.wide_binary(op, args[0], args[1]),
            },
            (Binary(op, _), _) => self.float_binary(op, args[0], args[1]),
            (Compare(predicate), _) => Lowered::one(ty, self.compare_ints(predicate, args[0], args[1])),
            (FloatCompare(predicate), _) => Lowered::one(ty, self.compare_floats(predicate, args[0], args[1])),
            (Negate, _) => self.flip_sign(args[0]),
            (Cast(op), _) => self.convert(op, ty, args[0]),
            (Intrinsic(intrinsic), Shape::Float(_)) => self.float_intrinsic(intrinsic, ty, args),
            (Intrinsic(intrinsic), _) => self.bit_intrinsic(intrinsic, args),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        self.apply(Operation::Binary(op, Flags::empty()), lhs.ty, &[lhs, rhs])
    }

    pub(super) fn binary_imm(&mut self, op: BinaryOp, lhs: &Lowered, rhs: i64) -> Lowered {
        let rhs = self.int(lhs.ty, rhs);
        self.binary(op, lhs, &rhs)
    }

    pub(super) fn negate(&mut self, value: &Lowered) -> Lowered {
        let zero = self.int(value.ty, 0);
        self.binary(BinaryOp::Sub, &zero, value)
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        self.apply(Operation::Compare(predicate), self.like(lhs.ty, Type::I1), &[lhs, rhs])
    }

    pub(super) fn compare_imm(&mut self, predicate: IntPredicate, lhs: &Lowered, rhs: i64) -> Lowered {
        let rhs = self.int(lhs.ty, rhs);
        self.compare(predicate, lhs, &rhs)
    }

    pub(super) fn float_compare(&mut self, predicate: FloatPredicate, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        self.apply(Operation::FloatCompare(predicate), self.like(lhs.ty, Type::I1), &[lhs, rhs])
    }

    pub(super) fn select(&mut self, condition: &Lowered, then: &Lowered, otherwise: &Lowered) -> Lowered {
        self.apply(Operation::Select, then.ty, &[condition, then, otherwise])
    }

    pub(super) fn cast(&mut self, op: CastOp, ty: Type, value: &Lowered) -> Lowered {
        if value.ty == ty { value.clone() } else { self.apply(Operation::Cast(op), ty, &[value]) }
    }

    /// Truncates or extends integers.
    pub(super) fn resize(&mut self, ty: Type, value: &Lowered, signed: bool) -> Lowered {
        self.cast(if signed { CastOp::SExt } else { CastOp::ZExt }, ty, value)
    }

    /// An intrinsic whose result has the type of its first operand.
    pub(super) fn lanewise(&mut self, intrinsic: Intrinsic, args: &[&Lowered]) -> Lowered {
        self.expand_intrinsic(intrinsic, args[0].ty, args)
    }

    /// Chooses between two values of any type by one truth value.
    fn select_whole(&mut self, truth: Val, then: &Lowered, otherwise: &Lowered) -> Lowered {
        let (then, otherwise) = (self.canonical(then.clone()), self.canonical(otherwise.clone()));
        let parts = then.parts.iter().zip(&otherwise.parts).map(|(&a, &b)| self.select_part(truth, a, b));
        Lowered { ty: then.ty, parts: parts.collect() }
    }

    pub(super) fn select_part(&mut self, truth: Val, then: Val, otherwise: Val) -> Val {
        let ty = self.b.ty(then);
        if ty.is_int() || then == otherwise || self.b.constant(truth).is_some() {
            return self.b.select(truth, then, otherwise);
        }
        self.required(Primitive::Select, ty, &[truth, then, otherwise])
    }
}

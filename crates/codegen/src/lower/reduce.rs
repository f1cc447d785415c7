//! The intrinsics that work across the lanes of a vector.

use palisade_ir::{BinaryOp, Flags, IntPredicate, Intrinsic};

use super::*;

/// The operation that an `llvm.vector.reduce.*` intrinsic repeats.
pub(super) fn reduction(intrinsic: Intrinsic) -> Option<Operation> {
    use Intrinsic::*;
    let binary = |op| Operation::Binary(op, Flags::empty());
    Some(match intrinsic {
        VectorReduceAdd => binary(BinaryOp::Add),
        VectorReduceMul => binary(BinaryOp::Mul),
        VectorReduceAnd => binary(BinaryOp::And),
        VectorReduceOr => binary(BinaryOp::Or),
        VectorReduceXor => binary(BinaryOp::Xor),
        VectorReduceFadd => binary(BinaryOp::FAdd),
        VectorReduceFmul => binary(BinaryOp::FMul),
        VectorReduceSmax => Operation::Intrinsic(Smax),
        VectorReduceSmin => Operation::Intrinsic(Smin),
        VectorReduceUmax => Operation::Intrinsic(Umax),
        VectorReduceUmin => Operation::Intrinsic(Umin),
        VectorReduceFmax => Operation::Intrinsic(Maxnum),
        VectorReduceFmin => Operation::Intrinsic(Minnum),
        VectorReduceFmaximum => Operation::Intrinsic(Maximum),
        VectorReduceFminimum => Operation::Intrinsic(Minimum),
        _ => return None,
    })
}

impl Lowerer<'_> {
    /// `args` is the vector, after a start value if the intrinsic has one. Only then does the order matter.
    pub(super) fn reduce(&mut self, operation: Operation, args: &[Lowered], flags: Flags) -> Lowered {
        let (mut vector, start) = (args[args.len() - 1].clone(), args.first().filter(|_| args.len() == 2));
        if let (Operation::Binary(op @ (BinaryOp::And | BinaryOp::Or), _), (Type::I1, ..)) =
            (operation, self.vector_shape(vector.ty))
        {
            let bits = self.bitcast(self.bits_type(vector.ty), &vector);
            return if op == BinaryOp::And {
                self.compare_imm(IntPredicate::Eq, &bits, -1)
            } else {
                self.compare_imm(IntPredicate::Ne, &bits, 0)
            };
        }
        let may_reorder = start.is_none() || flags.contains(Flags::REASSOC);
        loop {
            let lanes = self.vector_shape(vector.ty).1;
            if !may_reorder || !lanes.is_multiple_of(2) || self.packed_lane(&vector).is_none() {
                break;
            }
            let [low, high] = [0, lanes / 2].map(|start| self.lane_range(&vector, &vector, start, lanes / 2));
            vector = self.combine(operation, &low, &high);
        }
        let lanes = self.lanes(&vector);
        let mut all = start.into_iter().chain(&lanes);
        let first = all.next().expect("a vector has a lane").clone();
        all.fold(first, |total, lane| self.combine(operation, &total, lane))
    }

    pub(super) fn combine(&mut self, operation: Operation, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        match operation {
            Operation::Intrinsic(intrinsic) => self.lanewise(intrinsic, &[lhs, rhs]),
            _ => self.apply(operation, lhs.ty, &[lhs, rhs]),
        }
    }

    /// `len` lanes from `start` on, of two vectors laid end to end.
    pub(super) fn lane_range(&mut self, first: &Lowered, second: &Lowered, start: usize, len: usize) -> Lowered {
        self.shuffle_by(first, second, len, |index| start + index)
    }

    pub(super) fn shuffle_by(
        &mut self,
        first: &Lowered,
        second: &Lowered,
        len: usize,
        pick: impl Fn(usize) -> usize,
    ) -> Lowered {
        let total = 2 * self.vector_shape(first.ty).1;
        self.shuffle(
            first,
            second,
            &(0..len).map(|index| Some(pick(index)).filter(|&pick| pick < total)).collect::<Vec<_>>(),
        )
    }

    /// The intrinsics that only choose, number or count lanes. `None` for any other.
    pub(super) fn lane_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Lowered]) -> Option<Lowered> {
        use Intrinsic::*;
        let len = self.module.types.member_count(ty) as usize;
        let last = args.last().and_then(|last| last.parts.first()).and_then(|&last| self.b.unsigned_constant(last));
        let last = last.map(|last| last.min(u32::MAX.into()) as usize);
        Some(match intrinsic {
            VectorReverse => self.shuffle_by(&args[0], &args[0], len, |index| len - 1 - index),
            VectorExtract => self.lane_range(&args[0], &args[0], last?, len),
            VectorSpliceLeft => self.lane_range(&args[0], &args[1], last?, len),
            VectorSpliceRight => self.lane_range(&args[0], &args[1], len.checked_sub(last?)?, len),
            VectorInterleave2 => self.shuffle_by(&args[0], &args[1], len, |index| index % 2 * (len / 2) + index / 2),
            VectorInterleave3 | VectorInterleave4 | VectorInterleave5 | VectorInterleave6 | VectorInterleave7
            | VectorInterleave8 => {
                let lane = |index: usize| self.lane(&args[index % args.len()], index / args.len()).parts;
                Lowered { ty, parts: (0..len).flat_map(lane).collect() }
            }
            VectorDeinterleave2 | VectorDeinterleave3 | VectorDeinterleave4 | VectorDeinterleave5
            | VectorDeinterleave6 | VectorDeinterleave7 | VectorDeinterleave8 => {
                let each = self.lane_count(args[0].ty) / len;
                let strand = |start| self.shuffle_by(&args[0], &args[0], each, |index| start + len * index);
                let strands: Vec<_> = (0..len).map(strand).collect();
                self.aggregate(ty, strands)
            }
            VectorInsert => {
                let (start, wide) = (last?, self.lane_range(&args[1], &args[1], 0, len));
                let inserted = start..start + self.vector_shape(args[1].ty).1;
                self.shuffle_by(&args[0], &wide, len, |index| {
                    if inserted.contains(&index) { len + index - start } else { index }
                })
            }
            Stepvector => self.lane_numbers(ty),
            GetActiveLaneMask => {
                let ints = self.like(ty, args[0].ty);
                let [base, count] = [&args[0], &args[1]].map(|scalar| self.splat(ints, scalar));
                let numbers = self.lane_numbers(ints);
                let positions = self.lanewise(UaddSat, &[&base, &numbers]);
                self.compare(IntPredicate::Ult, &positions, &count)
            }
            ExperimentalCttzElts => {
                let is_set = self.compare_imm(IntPredicate::Ne, &args[0], 0);
                let bits = self.bitcast(self.bits_type(is_set.ty), &is_set);
                let bits = self.resize_int(Type::int(self.int_bits(bits.ty) + 1), &bits, false);
                let end = self.one_bit(bits.ty, self.int_bits(bits.ty) - 1, false);
                let bits = self.binary(BinaryOp::Or, &bits, &end);
                let count = self.lanewise(Cttz, &[&bits]);
                self.resize_int(ty, &count, false)
            }
            _ => return None,
        })
    }

    pub(super) fn lane_numbers(&mut self, ty: Type) -> Lowered {
        let (element, lanes, _) = self.vector_shape(ty);
        Lowered { ty, parts: (0..lanes as i64).flat_map(|index| self.int(element, index).parts).collect() }
    }
}

//! The intrinsics with which vectorisers express loops that search, filter, count or may alias.

use palisade_ir::{BinaryOp, IntPredicate, Intrinsic};

use super::*;

/// The most operations that an intrinsic which combines every lane with every other may take.
pub(super) const PAIR_LIMIT: usize = 1 << 18;

impl Lowerer<'_> {
    /// `None` for any other intrinsic.
    pub(super) fn loop_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Lowered]) -> Option<Lowered> {
        use Intrinsic::*;
        Some(match intrinsic {
            ExperimentalVectorCompress => {
                let [vector, rest] = [&args[0], &args[2]].map(|vector| self.in_whole_bytes(vector));
                let copy = self.in_memory(&rest);
                self.masked_access(MaskedCompressstore, &[vector, Lowered::one(Type::PTR, copy), args[1].clone()]);
                let compressed = self.load_plain(rest.ty, copy);
                self.resize(ty, &compressed, false)
            }
            ExperimentalVectorExtractLastActive => {
                let lanes = self.lanes(&args[0]).into_iter().zip(self.lanes(&args[1]));
                lanes.fold(args[2].clone(), |earlier, (lane, is_on)| self.select(&is_on, &lane, &earlier))
            }
            ExperimentalVectorMatch if self.lane_count(ty) * self.lane_count(args[1].ty) <= PAIR_LIMIT => {
                let none = self.zero(ty);
                let any = self.lanes(&args[1]).iter().fold(none, |any, needle| {
                    let needles = self.splat(args[0].ty, needle);
                    let is_equal = self.compare(IntPredicate::Eq, &args[0], &needles);
                    self.binary(BinaryOp::Or, &any, &is_equal)
                });
                self.binary(BinaryOp::And, &any, &args[2])
            }
            ExperimentalVectorHistogramAdd => {
                self.histogram(Operation::Binary(BinaryOp::Add, Default::default()), args)
            }
            ExperimentalVectorHistogramUaddSat => self.histogram(Operation::Intrinsic(UaddSat), args),
            ExperimentalVectorHistogramUmax => self.histogram(Operation::Intrinsic(Umax), args),
            ExperimentalVectorHistogramUmin => self.histogram(Operation::Intrinsic(Umin), args),
            VectorPartialReduceAdd | VectorPartialReduceFadd => {
                let op = if intrinsic == VectorPartialReduceAdd { BinaryOp::Add } else { BinaryOp::FAdd };
                let (len, all) = (self.lane_count(ty), self.module.types.as_vector(args[1].ty)?.lanes as usize);
                (0..all).step_by(len).fold(args[0].clone(), |sum, start| {
                    let part = self.lane_range(&args[1], &args[1], start, len);
                    self.binary(op, &sum, &part)
                })
            }
            LoopDependenceWarMask | LoopDependenceRawMask => {
                let [from, to] = [0, 1].map(|index| Lowered::one(self.word_type(), args[index].parts[0]));
                let mut distance = self.binary(BinaryOp::Sub, &to, &from);
                if intrinsic == LoopDependenceRawMask {
                    distance = self.lanewise(Abs, &[&distance]);
                }
                let (is_harmless, all) = (self.compare_imm(IntPredicate::Sle, &distance, 0), self.int(ty, 1));
                let below = self.lanes_below(ty, &distance, self.b.constant(args[2].parts[0])?);
                self.select(&is_harmless, &all, &below)
            }
            // The last argument asks for a multiple of `vscale`, which only scalable vectors have.
            ExperimentalGetVectorLength if self.b.constant(args[2].parts[0]) == Some(0) => {
                let wide = Type::int(self.int_bits(args[0].ty).max(32));
                let [left, most] = [&args[0], &args[1]].map(|count| self.resize(wide, count, false));
                let len = self.lanewise(Umin, &[&left, &most]);
                self.resize(ty, &len, false)
            }
            _ => return None,
        })
    }

    /// `[pointers, operand, mask]`. Lane by lane, since pointers may repeat.
    fn histogram(&mut self, operation: Operation, args: &[Lowered]) -> Lowered {
        let scratch = self.in_memory(&args[1]);
        for (pointer, is_on) in self.lanes(&args[0]).into_iter().zip(self.lanes(&args[2])) {
            let address = self.b.select(is_on.parts[0], pointer.parts[0], scratch);
            let old = self.load_plain(args[1].ty, address);
            let new = self.combine(operation, &old, &args[1]);
            self.store_plain(&new, address);
        }
        Lowered::void()
    }

    /// The mask of the lanes whose number times `step` is below `bound`.
    pub(super) fn lanes_below(&mut self, mask: Type, bound: &Lowered, step: i64) -> Lowered {
        let ints = self.like(mask, bound.ty);
        let (numbers, bounds) = (self.lane_numbers(ints), self.splat(ints, bound));
        let positions = self.binary_imm(BinaryOp::Mul, &numbers, step);
        self.compare(IntPredicate::Ult, &positions, &bounds)
    }

    /// A vector with its lanes widened until each has an address of its own in memory.
    pub(super) fn in_whole_bytes(&mut self, vector: &Lowered) -> Lowered {
        if self.lane_bytes(vector.ty).is_some() {
            return vector.clone();
        }
        let wide = Type::int(self.int_bits(vector.ty).next_multiple_of(8));
        self.resize(self.like(vector.ty, wide), vector, false)
    }
}

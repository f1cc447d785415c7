//! The `llvm.matrix.*` intrinsics. A matrix is a vector of its columns laid end to end.

use palisade_ir::{Access, Align, BinaryOp, Call, Intrinsic};

use super::vectoriser::PAIR_LIMIT;
use super::*;

impl Lowerer<'_> {
    /// `None` for any other intrinsic.
    pub(super) fn matrix(
        &mut self,
        intrinsic: Intrinsic,
        (ty, call): (Type, Call<'_>),
        args: &[Lowered],
    ) -> Option<Lowered> {
        let number = |index: usize| self.immediate(call.arguments[index]) as usize;
        Some(match intrinsic {
            Intrinsic::MatrixTranspose => {
                let (rows, columns) = (number(1), number(2));
                self.shuffle_by(&args[0], &args[0], self.lane_count(ty), |index| {
                    index % columns * rows + index / columns
                })
            }
            Intrinsic::MatrixMultiply => self.multiply_matrices(ty, args, [2, 3, 4].map(number))?,
            Intrinsic::MatrixColumnMajorLoad => {
                let (places, element) = (self.element_places(ty, args, number(3)), self.module.types.scalar(ty));
                let parts = places.into_iter().flat_map(|(address, access)| self.load(element, address, access).parts);
                Lowered { ty, parts: parts.collect() }
            }
            Intrinsic::MatrixColumnMajorStore => {
                let places = self.element_places(args[0].ty, &args[1..], number(4));
                for ((address, access), lane) in places.into_iter().zip(self.lanes(&args[0])) {
                    self.store(&lane, address, access);
                }
                Lowered::void()
            }
            _ => return None,
        })
    }

    /// `args` starts with the address, the number of elements from one column to the next, and whether it is volatile.
    fn element_places(&mut self, matrix: Type, args: &[Lowered], rows: usize) -> Vec<(Val, Access)> {
        let size = self.size_of(self.module.types.scalar(matrix)) as i64;
        let access = Access { volatile: self.b.constant(args[2].parts[0]) == Some(1), ..Access::plain(Align::ONE) };
        let (stride, lanes) = (self.as_word(&args[1], false), self.lane_count(matrix));
        let place = |index: usize| {
            let distance = self.b.binary_imm(Op::Mul, stride, (index / rows) as i64 * size);
            let column = self.b.binary(Op::Add, args[0].parts[0], distance);
            (self.b.offset(column, (index % rows) as i64 * size), access)
        };
        (0..lanes).map(place).collect()
    }

    /// Each column of the result is a sum of the first matrix's columns, weighted by one of the second's.
    fn multiply_matrices(&mut self, ty: Type, args: &[Lowered], [rows, inner, columns]: [usize; 3]) -> Option<Lowered> {
        let is_float = self.module.types.scalar(ty).float_kind().is_some();
        let (add, multiply) = if is_float { (BinaryOp::FAdd, BinaryOp::FMul) } else { (BinaryOp::Add, BinaryOp::Mul) };
        if rows * inner * columns > PAIR_LIMIT {
            return None;
        }
        let firsts: Vec<_> = (0..inner).map(|index| self.lane_range(&args[0], &args[0], index * rows, rows)).collect();
        let mut parts = Parts::new();
        for weights in self.lanes(&args[1]).chunks(inner) {
            let weigh = |(column, weight): (&Lowered, &Lowered)| {
                let weights = self.splat(column.ty, weight);
                self.binary(multiply, column, &weights)
            };
            let terms: Vec<_> = firsts.iter().zip(weights).map(weigh).collect();
            let sum = terms.into_iter().reduce(|sum, term| self.binary(add, &sum, &term))?;
            parts.extend(self.lanes(&sum).into_iter().flat_map(|lane| lane.parts));
        }
        Some(Lowered { ty, parts })
    }
}

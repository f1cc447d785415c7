//! The intrinsics on vectors and matrices: how their lanes, sizes and indices must agree.

use palisade_ir::{AttrKind, CastOp, IntPredicate, Intrinsic, Result, Type, VectorType};

use super::Checker;
use super::call::CheckedCall;
use super::intrinsic::float_predicate;

impl Checker<'_> {
    pub(super) fn vector_intrinsic(&self, intrinsic: Intrinsic, call: &CheckedCall) -> Result<()> {
        use Intrinsic::*;
        let (verifier, result, types) = (self.verifier, call.signature.result, call.types);
        let immediate = |index| self.immediate(call, index);
        match intrinsic {
            VectorReduceAdd | VectorReduceMul | VectorReduceAnd | VectorReduceOr | VectorReduceXor
            | VectorReduceSmax | VectorReduceSmin | VectorReduceUmax | VectorReduceUmin => {
                ensure!(result.is_int(), "the lanes must be integers")
            }
            VectorReduceFadd | VectorReduceFmul | VectorReduceFmax | VectorReduceFmin => {
                ensure!(verifier.is_floats(result), "the lanes must be floating-point numbers");
            }
            VectorPartialReduceAdd | VectorPartialReduceFadd => {
                ensure!(
                    self.vector(types[1])?.lanes.is_multiple_of(self.vector(types[0])?.lanes),
                    "the input's lanes must be a multiple of the result's"
                );
            }
            GetActiveLaneMask => ensure!(self.vector(result)?.element == Type::I1, "the result must be a vector of i1"),
            ExperimentalGetVectorLength => {
                ensure!((1..1 << 31).contains(&immediate(1)), "the vectorisation factor must be positive")
            }
            Stepvector => ensure!(
                self.vector(result)?.element.int_bits() >= Some(8),
                "the lanes must be integers of at least 8 bits"
            ),
            ExperimentalVectorMatch => {
                let (haystack, needles) = (self.vector(types[0])?, self.vector(types[1])?);
                ensure!(
                    haystack.element.is_int() && haystack.element == needles.element,
                    "both vectors must hold one type of integer"
                );
                ensure!(!needles.scalable, "the second vector cannot be scalable");
            }
            VectorInsert => self.subvector(result, types[1], immediate(2))?,
            VectorExtract => self.subvector(types[0], result, immediate(1))?,
            VectorSpliceLeft => self.splice(result, immediate(2) + 1)?,
            VectorSpliceRight => self.splice(result, immediate(2))?,
            ExperimentalVpSplice => self.signed_splice(call)?,
            MatrixMultiply => {
                let [rows, inner, columns] = [2, 3, 4].map(immediate);
                self.matrix(types[0], rows, inner, result)?;
                self.matrix(types[1], inner, columns, result)?;
                self.matrix(result, rows, columns, result)?;
            }
            MatrixTranspose => self.matrix(result, immediate(1), immediate(2), result)?,
            MatrixColumnMajorLoad => self.matrix_in_memory(call, result, 1)?,
            MatrixColumnMajorStore => self.matrix_in_memory(call, types[0], 2)?,
            VpFcmp => float_predicate(self.metadata_string(call.arguments[2]))?,
            VpIcmp => {
                let known = self.metadata_string(call.arguments[2]).and_then(IntPredicate::from_keyword).is_some();
                ensure!(known, "the third argument must name an integer comparison");
            }
            _ => {
                let fits = predicated_cast(intrinsic).is_none_or(|cast| verifier.can_cast(cast, types[0], result));
                ensure!(fits, "cannot convert {} to {}", verifier.show(types[0]), verifier.show(result));
            }
        }
        Ok(())
    }

    fn vector(&self, ty: Type) -> Result<VectorType> {
        match self.module.types.as_vector(ty) {
            Some(vector) => Ok(vector),
            None => bail!("{} is not a vector", self.verifier.show(ty)),
        }
    }

    fn subvector(&self, whole: Type, part: Type, index: u64) -> Result<()> {
        let (whole, part) = (self.vector(whole)?, self.vector(part)?);
        ensure!(whole.element == part.element, "both vectors must have one type of lane");
        ensure!(index.is_multiple_of(part.lanes.into()), "the index must be a multiple of {}", part.lanes);
        let fits = whole.scalable != part.scalable || index.saturating_add(part.lanes.into()) <= whole.lanes.into();
        ensure!(fits, "the part would reach past the end of the vector");
        Ok(())
    }

    /// A splice whose index counts from the end if it is negative.
    pub(super) fn signed_splice(&self, call: &CheckedCall) -> Result<()> {
        let index = call.arguments.get(2).and_then(|&index| self.constant(index)?.as_signed());
        let Some(index) = index else { bail!("the third argument of a splice must be a literal number") };
        self.splice(call.signature.result, index.unsigned_abs() + u64::from(index >= 0))
    }

    fn splice(&self, ty: Type, lanes_needed: u64) -> Result<()> {
        let vector = self.vector(ty)?;
        let range = self.module.attributes.of_function(self.function.attributes).int(AttrKind::VScaleRange);
        let least_scale = range.filter(|_| vector.scalable).map_or(1, |packed| packed >> 32);
        ensure!(
            lanes_needed <= u64::from(vector.lanes) * least_scale,
            "the index lies beyond the lanes that {} is sure to have",
            self.verifier.show(ty)
        );
        Ok(())
    }

    /// Checks that `ty` holds a matrix of this size, with the same elements as `like`.
    fn matrix(&self, ty: Type, rows: u64, columns: u64, like: Type) -> Result<()> {
        let (vector, shown) = (self.vector(ty)?, self.verifier.show(ty));
        ensure!(self.verifier.is_ints(ty) || self.verifier.is_floats(ty), "a matrix must hold numbers, unlike {shown}");
        ensure!(vector.element == self.vector(like)?.element, "all matrices must have one type of element");
        ensure!(rows * columns == vector.lanes.into(), "{shown} is not a matrix of {rows} by {columns}");
        Ok(())
    }

    fn matrix_in_memory(&self, call: &CheckedCall, ty: Type, stride_index: usize) -> Result<()> {
        let rows = self.immediate(call, stride_index + 2);
        ensure!(
            self.number(call.arguments[stride_index]).is_none_or(|stride| stride >= rows),
            "the stride must be at least the number of rows"
        );
        self.matrix(ty, rows, self.immediate(call, stride_index + 3), ty)
    }
}

/// The cast whose typing rule an intrinsic shares.
fn predicated_cast(intrinsic: Intrinsic) -> Option<CastOp> {
    match intrinsic {
        Intrinsic::VpLrint | Intrinsic::VpLlrint => Some(CastOp::FpToSi),
        _ => CastOp::from_keyword(intrinsic.name().strip_prefix("vp.")?.as_bytes()),
    }
}

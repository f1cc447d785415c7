//! The typing rules of operations that only compute a value. Instructions and constant expressions share them.

use palisade_ir::{BinaryOp, CastOp, ConstantKind, Flags, Op, Result, Type, TypeKind, Value};

use crate::Verifier;
use crate::types::Facts;

/// The lanes of a vector, and whether it is scalable; `None` for a scalar.
pub(crate) type Shape = Option<(u32, bool)>;

pub(crate) const GEP_FLAGS: Flags = Flags::INBOUNDS.union(Flags::NUSW).union(Flags::NUW);

impl Verifier<'_> {
    /// `types` has the type of each of `operands`, which have been checked one by one.
    #[inline]
    pub(crate) fn operation(&self, op: Op, result: Type, operands: &[Value], types: &[Type]) -> Result<()> {
        let name = || op.keyword();
        let expected = match (op, types) {
            (Op::Binary(binary, flags), &[lhs, rhs]) => {
                self.same_operands(op, lhs, rhs)?;
                let fits = if binary.is_float() { self.is_floats(lhs) } else { self.is_ints(lhs) };
                ensure!(fits, "{binary} does not apply to {}", self.show(lhs));
                allow_flags(op, flags, binary_flags(binary))?;
                lhs
            }
            (Op::FNeg(flags), &[value]) => {
                ensure!(self.is_floats(value), "fneg does not apply to {}", self.show(value));
                allow_flags(op, flags, Flags::FAST)?;
                value
            }
            (Op::Cast(cast, flags), &[value]) => {
                self.facts(result)?;
                ensure!(
                    self.can_cast(cast, value, result),
                    "cannot {cast} {} to {}",
                    self.show(value),
                    self.show(result)
                );
                return allow_flags(op, flags, cast_flags(cast));
            }
            (Op::ICmp(_, flags), &[lhs, rhs]) => {
                self.same_operands(op, lhs, rhs)?;
                ensure!(self.is_ints(lhs) || self.is_pointers(lhs), "icmp does not apply to {}", self.show(lhs));
                allow_flags(op, flags, Flags::SAMESIGN)?;
                return self.comparison_result(op, result, lhs);
            }
            (Op::FCmp(_, flags), &[lhs, rhs]) => {
                self.same_operands(op, lhs, rhs)?;
                ensure!(self.is_floats(lhs), "fcmp does not apply to {}", self.show(lhs));
                allow_flags(op, flags, Flags::FAST)?;
                return self.comparison_result(op, result, lhs);
            }
            (Op::Select(flags), &[condition, then, otherwise]) => {
                self.same_operands(op, then, otherwise)?;
                ensure!(!self.facts(then)?.contains(Facts::TOKEN_LIKE), "select cannot choose between tokens");
                let fits = condition == Type::I1 || self.is_mask_for(condition, then);
                ensure!(fits, "{} cannot be the condition of a select of {}", self.show(condition), self.show(then));
                self.fast_math(op, flags, then)?;
                then
            }
            (Op::Freeze, &[value]) => value,
            (Op::GetElementPtr { source, flags }, &[base, ref indices @ ..]) => {
                allow_flags(op, flags, GEP_FLAGS)?;
                return self.element_pointer(source, base, &operands[1..], indices, result);
            }
            (Op::ExtractElement, &[vector, index]) => self.lane(op, vector, index)?,
            (Op::InsertElement, &[vector, lane, index]) => {
                let fits = self.lane(op, vector, index)? == lane;
                ensure!(fits, "cannot insert {} into {}", self.show(lane), self.show(vector));
                vector
            }
            (Op::ShuffleVector, &[first, second, mask]) => {
                self.same_operands(op, first, second)?;
                return self.shuffle(first, operands[2], mask, result);
            }
            (Op::ExtractValue, &[aggregate, _, ..]) => self.nested_member(aggregate, &operands[1..])?,
            (Op::InsertValue, &[aggregate, member, _, ..]) => {
                let slot = self.nested_member(aggregate, &operands[2..])?;
                ensure!(slot == member, "cannot insert {} where {} belongs", self.show(member), self.show(slot));
                aggregate
            }
            _ => bail!("{} cannot have {} operands here", name(), types.len()),
        };
        self.gives(op, result, expected)
    }

    /// Checks the type that an operation claims for its result.
    #[inline]
    pub(crate) fn gives(&self, op: Op, claimed: Type, actual: Type) -> Result<()> {
        ensure!(claimed == actual, "this {} gives {}, not {}", op.keyword(), self.show(actual), self.show(claimed));
        Ok(())
    }

    /// For the operations that take fast-math flags only when their result is floating-point.
    #[inline]
    pub(crate) fn fast_math(&self, op: Op, flags: Flags, result: Type) -> Result<()> {
        let applies = flags.is_empty() || self.is_float_like(result);
        ensure!(applies, "a {} of type {} cannot have fast-math flags", op.keyword(), self.show(result));
        allow_flags(op, flags, Flags::FAST)
    }

    #[inline]
    pub(crate) fn is_ints(&self, ty: Type) -> bool {
        self.module.types.scalar(ty).is_int()
    }

    #[inline]
    pub(crate) fn is_floats(&self, ty: Type) -> bool {
        self.module.types.scalar(ty).float_kind().is_some()
    }

    #[inline]
    pub(crate) fn is_pointers(&self, ty: Type) -> bool {
        ty == Type::PTR || self.module.types.is_pointer(self.module.types.scalar(ty))
    }

    #[inline]
    pub(crate) fn shape(&self, ty: Type) -> Shape {
        if ty == Type::PTR {
            return None;
        }
        self.module.types.as_vector(ty).map(|vector| (vector.lanes, vector.scalable))
    }

    /// The width of a scalar or of a vector's lanes; 0 if there is none.
    pub(crate) fn lane_bits(&self, ty: Type) -> u64 {
        self.module.bit_width(self.module.types.scalar(ty)).unwrap_or(0)
    }

    /// Whether `mask` has one `i1` for each lane of `ty`.
    #[inline]
    fn is_mask_for(&self, mask: Type, ty: Type) -> bool {
        self.module.types.scalar(mask) == Type::I1 && self.shape(mask) == self.shape(ty)
    }

    #[inline]
    fn same_operands(&self, op: Op, a: Type, b: Type) -> Result<()> {
        ensure!(a == b, "{} needs operands of one type, but has {} and {}", op.keyword(), self.show(a), self.show(b));
        Ok(())
    }

    #[inline]
    fn comparison_result(&self, op: Op, result: Type, operand: Type) -> Result<()> {
        if self.is_mask_for(result, operand) {
            return Ok(());
        }
        self.gives(op, result, self.module.types.with_scalar(operand, Type::I1))
    }

    pub(crate) fn can_cast(&self, cast: CastOp, from: Type, to: Type) -> bool {
        let types = &self.module.types;
        let (from_lane, to_lane) = (types.scalar(from), types.scalar(to));
        let ints = || from_lane.int_bits().zip(to_lane.int_bits());
        let floats = || from_lane.float_kind().zip(to_lane.float_kind()).map(|(from, to)| (from.bits(), to.bits()));
        let lanes_fit = match cast {
            CastOp::BitCast => return self.can_bitcast(from, to),
            CastOp::Trunc => ints().is_some_and(|(from, to)| from > to),
            CastOp::ZExt | CastOp::SExt => ints().is_some_and(|(from, to)| from < to),
            CastOp::FpTrunc => floats().is_some_and(|(from, to)| from > to),
            CastOp::FpExt => floats().is_some_and(|(from, to)| from < to),
            CastOp::FpToUi | CastOp::FpToSi => from_lane.float_kind().is_some() && to_lane.is_int(),
            CastOp::UiToFp | CastOp::SiToFp => from_lane.is_int() && to_lane.float_kind().is_some(),
            CastOp::PtrToInt => types.is_pointer(from_lane) && to_lane.is_int(),
            CastOp::IntToPtr => from_lane.is_int() && types.is_pointer(to_lane),
            CastOp::PtrToAddr => self.index_bits(from_lane).is_some_and(|bits| to_lane.int_bits() == Some(bits)),
            CastOp::AddrSpaceCast => types.is_pointer(from_lane) && types.is_pointer(to_lane) && from_lane != to_lane,
        };
        lanes_fit && self.shape(from) == self.shape(to)
    }

    pub(crate) fn index_bits(&self, pointer: Type) -> Option<u32> {
        Some(self.module.data_layout().pointer(self.module.types.address_space(pointer)?).index_bits)
    }

    fn can_bitcast(&self, from: Type, to: Type) -> bool {
        let types = &self.module.types;
        if [from, to]
            .iter()
            .any(|&ty| !self.is_first_class(ty) || types.is_aggregate(ty) || ty == Type::LABEL || ty == Type::METADATA)
        {
            return false;
        }
        let lanes = |ty| self.shape(ty).unwrap_or((1, false));
        if self.is_pointers(from) || self.is_pointers(to) {
            return types.scalar(from) == types.scalar(to) && lanes(from) == lanes(to);
        }
        self.module.bit_width(from) == self.module.bit_width(to) && lanes(from).1 == lanes(to).1
    }

    #[inline]
    fn element_pointer(
        &self,
        source: Type,
        base: Type,
        indices: &[Value],
        index_types: &[Type],
        result: Type,
    ) -> Result<()> {
        let types = &self.module.types;
        ensure!(self.is_pointers(base), "getelementptr needs a pointer, not {}", self.show(base));
        self.sized(source, "getelementptr")?;
        let scalable_fields = self.facts(source)?.contains(Facts::SCALABLE) && types.as_struct(source).is_some();
        ensure!(!scalable_fields, "getelementptr cannot index {}, which has scalable fields", self.show(source));
        let (mut shape, mut current) = (self.shape(base), source);
        for (position, (&index, &ty)) in indices.iter().zip(index_types).enumerate() {
            if !ty.is_int() {
                ensure!(self.is_ints(ty), "an index must be an integer, not {}", self.show(ty));
                ensure!(shape.is_none() || shape == self.shape(ty), "the vectors of a getelementptr differ in length");
                shape = self.shape(ty);
            }
            if position > 0 {
                current = match *types.kind(current) {
                    TypeKind::Array { element, .. } => element,
                    TypeKind::Vector(vector) => vector.element,
                    TypeKind::Struct(_) | TypeKind::Named(_) => self.field(current, index)?,
                    _ => bail!("getelementptr has an index into {}, which has no members", self.show(current)),
                };
            }
        }
        let fits = self.shape(result) == shape && (result == base || types.scalar(result) == types.scalar(base));
        ensure!(fits, "this getelementptr does not give {}", self.show(result));
        Ok(())
    }

    fn field(&self, structure: Type, index: Value) -> Result<Type> {
        let number = index.as_constant().and_then(|constant| {
            let constant = &self.module.constants[constant];
            let number_of = |lane| self.module.constants[lane].as_unsigned();
            if self.module.types.scalar(constant.ty) != Type::I32 || matches!(self.shape(constant.ty), Some((_, true)))
            {
                return None;
            }
            match &constant.kind {
                ConstantKind::Zero => Some(0),
                ConstantKind::Splat(lane) => number_of(*lane),
                ConstantKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => number_of(lanes[0]),
                ConstantKind::Bytes(bytes) => {
                    let (lanes, _) = bytes.as_chunks();
                    lanes.iter().all(|lane| *lane == lanes[0]).then(|| u32::from_le_bytes(lanes[0]).into())
                }
                _ => constant.as_unsigned(),
            }
        });
        let Some(number) = number else { bail!("an index into {} must be an i32 constant", self.show(structure)) };
        match self.module.types.member(structure, number) {
            Some(field) => Ok(field),
            None => bail!("{} has no field {number}", self.show(structure)),
        }
    }

    fn lane(&self, op: Op, vector: Type, index: Type) -> Result<Type> {
        let Some(vector) = self.module.types.as_vector(vector) else {
            bail!("{} needs a vector, not {}", op.keyword(), self.show(vector));
        };
        ensure!(index.is_int(), "an index must be an integer, not {}", self.show(index));
        Ok(vector.element)
    }

    fn shuffle(&self, input: Type, mask: Value, mask_type: Type, result: Type) -> Result<()> {
        let types = &self.module.types;
        let Some(input) = types.as_vector(input) else {
            bail!("shufflevector needs vectors, not {}", self.show(input))
        };
        let fits =
            types.as_vector(mask_type).is_some_and(|mask| mask.element == Type::I32 && mask.scalable == input.scalable);
        ensure!(fits, "{} cannot be the mask of this shufflevector", self.show(mask_type));
        let Some(mask) = mask.as_constant() else { bail!("the mask of a shufflevector must be constant") };
        let limit = if input.scalable { 1 } else { 2 * u64::from(input.lanes) };
        let mask = &self.module.constants[mask];
        let in_range = match &mask.kind {
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => true,
            ConstantKind::Bytes(bytes) => {
                bytes.as_chunks().0.iter().all(|&lane| u64::from(u32::from_le_bytes(lane)) < limit)
            }
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => mask.operands().iter().all(|&lane| {
                let lane = &self.module.constants[lane];
                matches!(lane.kind, ConstantKind::Undef | ConstantKind::Poison)
                    || lane.as_unsigned().is_some_and(|lane| lane < limit)
            }),
            _ => false,
        };
        ensure!(in_range, "each lane of this shufflevector's mask must be poison or a number below {limit}");
        let fits = types.scalar(result) == input.element && self.shape(result) == self.shape(mask_type);
        ensure!(fits, "this shufflevector does not give {}", self.show(result));
        Ok(())
    }

    fn nested_member(&self, aggregate: Type, indices: &[Value]) -> Result<Type> {
        let types = &self.module.types;
        indices.iter().try_fold(aggregate, |ty, index| {
            let Some(index) = index.as_literal() else { bail!("an index into an aggregate must be a plain number") };
            ensure!(types.is_aggregate(ty), "{} is neither a structure nor an array", self.show(ty));
            match types.member(ty, index.into()) {
                Some(member) => Ok(member),
                None => bail!("{} has no member {index}", self.show(ty)),
            }
        })
    }
}

#[inline]
fn allow_flags(op: Op, flags: Flags, allowed: Flags) -> Result<()> {
    ensure!(allowed.contains(flags), "{} has a flag that does not apply to it", op.keyword());
    Ok(())
}

#[inline]
pub(crate) fn binary_flags(op: BinaryOp) -> Flags {
    use BinaryOp::*;
    match op {
        Add | Sub | Mul | Shl => Flags::NUW | Flags::NSW,
        UDiv | SDiv | LShr | AShr => Flags::EXACT,
        Or => Flags::DISJOINT,
        URem | SRem | And | Xor => Flags::empty(),
        FAdd | FSub | FMul | FDiv | FRem => Flags::FAST,
    }
}

#[inline]
pub(crate) fn cast_flags(op: CastOp) -> Flags {
    match op {
        CastOp::Trunc => Flags::NUW | Flags::NSW,
        CastOp::ZExt | CastOp::UiToFp => Flags::NNEG,
        CastOp::FpTrunc | CastOp::FpExt => Flags::FAST,
        _ => Flags::empty(),
    }
}

//! Vector operations that IR spells on wide lanes, and that a machine does on narrow ones.
//!
//! Each is recognised at its last instruction. What was made for the earlier ones dies, unless it has other uses.

use palisade_ir::{BinaryOp, CastOp, Intrinsic};

use super::*;

impl<'a> Lowerer<'a> {
    /// `trunc` of a vector to `ty`.
    pub(super) fn narrowing_idiom(&mut self, ty: Type, wide: Value) -> Option<Lowered> {
        let (_, _, Form::Packed(lane)) = self.vector_shape(ty) else { return None };
        let parts = match self.definition(wide)? {
            (ir::Op::Binary(BinaryOp::LShr | BinaryOp::AShr, _), &[shifted, count]) => match self.splat_value(count)? {
                1 => self.average(ty, lane, shifted),
                count if count == lane.bits().into() => self.high_product(ty, lane, shifted),
                _ => None,
            },
            _ => self.saturated(lane, wide),
        };
        Some(Lowered { ty, parts: parts? })
    }

    /// `mul` of vectors whose values take only half of each lane.
    pub(super) fn product_idiom(&mut self, ty: Type, factors: &[Value]) -> Option<Lowered> {
        let (_, _, Form::Packed(lane @ (Lane::I32 | Lane::I64))) = self.vector_shape(ty) else { return None };
        let (lhs, rhs) = (self.value(factors[0]).ok()?, self.value(factors[1]).ok()?);
        let lhs = if lane == Lane::I32 {
            let half = self.like(ty, Type::I16);
            let (lhs, _) = (self.narrowed(factors[0], half, true)?, self.narrowed(factors[1], half, true)?);
            self.resize(ty, &lhs, false)
        } else {
            factors.iter().all(|&factor| self.has_clear_upper_half(factor)).then_some(lhs)?
        };
        Some(Lowered { ty, parts: self.packed(Primitive::MultiplyHalves, lane, lane, &[&lhs, &rhs])? })
    }

    /// `sum` is `a + b + 1`, in any order.
    fn average(&mut self, ty: Type, lane: Lane, sum: Value) -> Option<Parts> {
        let [first, second] = self.as_binary(sum, BinaryOp::Add)?;
        let spread = |inner, other| self.as_binary(inner, BinaryOp::Add).map(|[a, b]| [a, b, other]);
        let mut terms = spread(first, second).or_else(|| spread(second, first))?;
        let one = terms.iter().position(|&term| self.splat_value(term) == Some(1))?;
        terms.swap(one, 2);
        let (a, b) = (self.narrowed(terms[0], ty, false)?, self.narrowed(terms[1], ty, false)?);
        self.packed(Primitive::Average, lane, lane, &[&a, &b])
    }

    fn high_product(&mut self, ty: Type, lane: Lane, product: Value) -> Option<Parts> {
        let is_whole = self.int_bits(self.body.type_of(self.module, product)) >= 2 * lane.bits();
        let [a, b] = self.as_binary(product, BinaryOp::Mul).filter(|_| is_whole)?;
        [false, true].into_iter().find_map(|signed| {
            let (a, b) = (self.narrowed(a, ty, signed)?, self.narrowed(b, ty, signed)?);
            self.packed(Primitive::MultiplyHigh { signed }, lane, lane, &[&a, &b])
        })
    }

    /// `clamped` is a signed number that is kept within the signed or the unsigned range of `lane`.
    fn saturated(&mut self, lane: Lane, clamped: Value) -> Option<Parts> {
        let (outer, inner, outer_bound) = self.as_extreme(clamped)?;
        let (inner, value, inner_bound) = self.as_extreme(inner)?;
        let (low, high) = match (outer, inner) {
            (Intrinsic::Smin, Intrinsic::Smax) => (inner_bound, outer_bound),
            (Intrinsic::Umin, Intrinsic::Smax) if inner_bound == 0 => (0, outer_bound),
            (Intrinsic::Smax, Intrinsic::Smin) => (outer_bound, inner_bound),
            _ => return None,
        };
        let signed = [false, true].into_iter().find(|&signed| range_of(lane.bits(), signed) == Some(low..=high))?;
        let value = self.value(value).ok()?;
        let (_, _, Form::Packed(mut from)) = self.vector_shape(value.ty) else { return None };
        let mut registers = self.pack(&value, from);
        while from != lane {
            from = Lane::int(from.bits() / 2)?;
            let primitive = Primitive::Saturate { signed: signed || from != lane };
            let narrow = |pair: &[Val]| self.primitive(primitive, Ty::Vector(from), &[pair[0], pair[pair.len() - 1]]);
            registers = registers.chunks(2).map(narrow).collect::<Option<_>>()?;
        }
        Some(registers)
    }

    /// The value of type `ty` that gives `wide` when it is extended.
    fn narrowed(&mut self, wide: Value, ty: Type, signed: bool) -> Option<Lowered> {
        if let Some(constant) = self.splat_value(wide) {
            return range_of(self.int_bits(ty), signed)?.contains(&constant).then(|| self.int(ty, constant));
        }
        let (ir::Op::Cast(op @ (CastOp::ZExt | CastOp::SExt), _), &[source]) = self.definition(wide)? else {
            return None;
        };
        let source = self.value(source).ok()?;
        let fits = self.int_bits(source.ty) + u32::from(signed && op == CastOp::ZExt) <= self.int_bits(ty);
        (fits && (signed || op == CastOp::ZExt)).then(|| self.cast(op, ty, &source))
    }

    /// Of 64-bit lanes.
    fn has_clear_upper_half(&mut self, value: Value) -> bool {
        let is_small = |constant: i64| u32::try_from(constant).is_ok();
        match self.definition(value) {
            Some((ir::Op::Cast(CastOp::ZExt, _), &[source])) => {
                self.int_bits(self.body.type_of(self.module, source)) <= 32
            }
            Some((ir::Op::Binary(BinaryOp::LShr, _), &[_, count])) => self.splat_value(count) >= Some(32),
            Some((ir::Op::Binary(BinaryOp::And, _), &[_, mask])) => self.splat_value(mask).is_some_and(is_small),
            _ => self.splat_value(value).is_some_and(is_small),
        }
    }

    /// An intrinsic that is given a value and a constant.
    fn as_extreme(&mut self, value: Value) -> Option<(Intrinsic, Value, i64)> {
        let call = self.body.as_call(value.as_inst()?)?;
        let &[operand, bound] = call.arguments else { return None };
        Some((self.intrinsic_of(call.callee)?, operand, self.splat_value(bound)?))
    }

    fn as_binary(&self, value: Value, wanted: BinaryOp) -> Option<[Value; 2]> {
        let (ir::Op::Binary(op, _), &[lhs, rhs]) = self.definition(value)? else { return None };
        (op == wanted).then_some([lhs, rhs])
    }

    fn definition(&self, value: Value) -> Option<(ir::Op, &'a [Value])> {
        value.as_inst().map(|inst| (self.body.insts[inst].op, self.body.operands(inst)))
    }

    /// The number in each lane of a constant vector of integers, with its sign extended.
    fn splat_value(&mut self, value: Value) -> Option<i64> {
        let vector = self.constant(value.as_constant()?).ok()?;
        let Shape::Vector { form: Form::Packed(lane), .. } = self.shape(vector.ty) else { return None };
        let scalar = self.uniform_lane(&vector)?;
        Some(sign_extend(self.b.constant(scalar)?, lane.bits()))
    }
}

fn range_of(bits: u32, signed: bool) -> Option<std::ops::RangeInclusive<i64>> {
    let count = (bits <= 32).then(|| 1 << bits)?;
    Some(if signed { -count / 2..=count / 2 - 1 } else { 0..=count - 1 })
}

//! Operations on vectors: a register at a time where the target can, and otherwise a lane at a time.

use palisade_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Intrinsic};

use super::lanes::Widening;
use super::*;

impl Lowerer<'_> {
    pub(super) fn vector_operation(&mut self, operation: Operation, ty: Type, args: &[&Lowered]) -> Lowered {
        if let Some(parts) = self.packed_operation(operation, ty, args) {
            return Lowered { ty, parts };
        }
        let (element, lanes, _) = self.vector_shape(ty);
        let mut parts = Parts::new();
        for index in 0..lanes {
            let scalars: SmallVec<[Lowered; 3]> = args.iter().map(|arg| self.lane(arg, index)).collect();
            parts.extend(self.apply(operation, element, &scalars.iter().collect::<SmallVec<[_; 3]>>()).parts);
        }
        Lowered { ty, parts }
    }

    pub(super) fn packed_operation(&mut self, operation: Operation, ty: Type, args: &[&Lowered]) -> Option<Parts> {
        let operand = args[usize::from(operation == Operation::Select)];
        let Shape::Vector { element, form, .. } = self.shape(operand.ty) else { return None };
        let is_vector = |arg: &&&Lowered| matches!(self.shape(arg.ty), Shape::Vector { .. });
        // Constants fold lane by lane, and stay visible as constants.
        if args
            .iter()
            .filter(is_vector)
            .all(|arg| arg.parts.iter().all(|&part| matches!(self.b.op(part), Op::Const | Op::Undef)))
            && element.float_kind().is_none()
        {
            return None;
        }
        let lane = match form {
            Form::Packed(Lane::I16) if element.float_kind().is_some() && operation != Operation::Select => return None,
            Form::Packed(lane) => lane,
            // Masks that are all still lane by lane are cheaper to leave so.
            Form::Mask(_) => args.iter().filter(is_vector).find_map(|arg| self.packed_lane(arg))?,
            Form::Lanes => return None,
        };
        let is_mask = matches!(form, Form::Mask(_));
        match operation {
            Operation::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor), _) => {
                let op = if op == BinaryOp::And {
                    Op::And
                } else if op == BinaryOp::Or {
                    Op::Or
                } else {
                    Op::Xor
                };
                let (lhs, rhs) = (self.pack(args[0], lane), self.pack(args[1], lane));
                Some(lhs.into_iter().zip(rhs).map(|(a, b)| self.b.binary(op, a, b)).collect())
            }
            Operation::Select => {
                let operands = [self.pack(args[0], lane.as_int()), self.pack(args[1], lane), self.pack(args[2], lane)];
                self.each_register(Primitive::Blend, lane, &operands)
            }
            Operation::Cast(op) => self.packed_cast(op, ty, operand, lane),
            _ if is_mask => None,
            Operation::Negate => Some(self.flip_sign(operand).parts),
            Operation::Binary(op, _) => self.packed_binary(op, lane, args[0], args[1]),
            Operation::Compare(predicate) => self.packed(Primitive::Compare(predicate), lane, lane, args),
            Operation::FloatCompare(FloatPredicate::False | FloatPredicate::True) => None,
            Operation::FloatCompare(predicate) => {
                self.packed(Primitive::FloatCompare(predicate), lane.as_int(), lane, args)
            }
            Operation::Intrinsic(Intrinsic::Ctpop) => {
                let native = self.packed(Primitive::Intrinsic(Intrinsic::Ctpop), lane, lane, args);
                Some(native.unwrap_or_else(|| self.packed_population(lane, operand).parts))
            }
            Operation::Intrinsic(intrinsic) if ty == operand.ty => {
                let own: SmallVec<[&Lowered; 3]> = args.iter().copied().filter(|arg| arg.ty == ty).collect();
                self.packed(Primitive::Intrinsic(intrinsic), lane, lane, &own)
            }
            _ => None,
        }
    }

    fn packed_binary(&mut self, op: BinaryOp, lane: Lane, lhs: &Lowered, rhs: &Lowered) -> Option<Parts> {
        let uniform = self.uniform_lane(rhs);
        let constant = uniform.and_then(|scalar| Some(self.b.unsigned_constant(scalar)? & low_mask(lane.bits())));
        let power = constant.filter(|factor| factor.is_power_of_two());
        match (op, uniform, power.map(|power| i64::from(power.ilog2()))) {
            (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, Some(count), _) => {
                let (count, registers) = (self.b.extend_low(count, lane.bits(), false), self.pack(lhs, lane));
                let counts = smallvec![count; registers.len()];
                self.each_register(Primitive::ShiftAll(op), lane, &[registers, counts])
            }
            (BinaryOp::Mul | BinaryOp::UDiv, _, Some(log2)) => {
                let shifted =
                    self.binary_imm(if op == BinaryOp::Mul { BinaryOp::Shl } else { BinaryOp::LShr }, lhs, log2);
                Some(shifted.parts)
            }
            (BinaryOp::URem, _, Some(log2)) => {
                Some(self.binary_imm(BinaryOp::And, lhs, low_mask(log2 as u32) as i64).parts)
            }
            (BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem, ..) => {
                Some(self.packed_division(op, lane, lhs, constant.filter(|&divisor| divisor != 0)?)?.parts)
            }
            _ => self.packed(Primitive::Binary(op), lane, lane, &[lhs, rhs]),
        }
    }

    pub(super) fn packed(
        &mut self,
        primitive: Primitive<'_>,
        result: Lane,
        lane: Lane,
        args: &[&Lowered],
    ) -> Option<Parts> {
        let operands: SmallVec<[Parts; 3]> = args.iter().map(|arg| self.pack(arg, lane)).collect();
        self.each_register(primitive, result, &operands)
    }

    fn each_register(&mut self, primitive: Primitive<'_>, result: Lane, operands: &[Parts]) -> Option<Parts> {
        let register = |index: usize| {
            let args: Parts = operands.iter().map(|registers| self.b.frozen(registers[index])).collect();
            self.primitive(primitive, Ty::Vector(result), &args)
        };
        (0..operands[0].len()).map(register).collect()
    }

    fn packed_cast(&mut self, op: CastOp, ty: Type, value: &Lowered, from: Lane) -> Option<Parts> {
        let (element, lanes, form) = self.vector_shape(ty);
        let from_mask = self.module.types.scalar(value.ty) == Type::I1;
        let to = form.lane().filter(|&to| to != Lane::I16 || element.float_kind().is_none())?;
        let ints = self.like(ty, Type::I32);
        match op {
            CastOp::FpExt | CastOp::FpTrunc => {
                self.resize_float_lanes(value, (from, to), lanes, Primitive::ResizeFloat)
            }
            CastOp::SiToFp | CastOp::UiToFp if self.int_bits(value.ty) + u32::from(op == CastOp::UiToFp) <= 32 => {
                let ints = self.resize(ints, value, op == CastOp::SiToFp);
                self.resize_float_lanes(&ints, (Lane::I32, to), lanes, Primitive::IntToFloat)
            }
            CastOp::FpToSi | CastOp::FpToUi if self.int_bits(ty) + u32::from(op == CastOp::FpToUi) <= 32 => {
                let parts = self.resize_float_lanes(value, (from, Lane::I32), lanes, Primitive::FloatToInt)?;
                Some(self.resize(ty, &Lowered { ty: ints, parts }, true).parts)
            }
            CastOp::UiToFp if from == Lane::I32 => Some(self.packed_unsigned_to_float(ty, value).parts),
            CastOp::SiToFp | CastOp::UiToFp | CastOp::FpToSi | CastOp::FpToUi => None,
            _ if element == Type::I1 => {
                let ints = Lowered { ty: self.like(ty, Type::int(from.bits())), parts: self.pack(value, from) };
                let low = self.binary_imm(BinaryOp::And, &ints, 1);
                Some(self.compare_imm(IntPredicate::Eq, &low, 1).parts)
            }
            _ if from_mask => {
                let mask = self.pack(value, to);
                Some(
                    mask.into_iter()
                        .map(|m| if op == CastOp::SExt { m } else { self.b.binary_imm(Op::And, m, 1) })
                        .collect(),
                )
            }
            _ => {
                let registers = self.pack(value, from);
                Some(self.resize_lanes(
                    registers,
                    (from, to),
                    lanes,
                    if op == CastOp::SExt { Widening::Sign } else { Widening::Zeros },
                ))
            }
        }
    }

    /// Converts between lanes of 32 and 64 bits with a primitive that works on the low lanes of a register.
    fn resize_float_lanes(
        &mut self,
        value: &Lowered,
        (from, to): (Lane, Lane),
        lanes: usize,
        primitive: Primitive<'_>,
    ) -> Option<Parts> {
        let registers = self.pack(value, from);
        let step = from.count().min(to.count());
        let mut converted = Parts::new();
        for start in (0..lanes).step_by(step) {
            let picks: Vec<_> =
                (0..step).map(|index| Some((registers[start / from.count()], start % from.count() + index))).collect();
            let low = self.gather_lanes(from, &picks);
            converted.push(self.primitive(primitive, Ty::Vector(to), &[low])?);
        }
        let picks: Vec<_> = (0..lanes).map(|index| Some((converted[index / step], index % step))).collect();
        Some(picks.chunks(to.count()).map(|picks| self.gather_lanes(to, picks)).collect())
    }
}

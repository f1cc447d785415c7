//! Instructions that only compute.

use palisade_ir::{self as ir, CastOp, Flags, InstId, Op, Result, Type};
use palisade_semantics::{Bits, FloatOp, Format, Kind, Lane, Meaning, Model, NanRule, Operation, Primitive, vector};

use super::{Run, unsupported};
use crate::logic::Term;
use crate::value::{Scalar, Undefs, Value, scalar_types};

pub fn lanes<'t>(value: &[Scalar<'t>]) -> Vec<Lane<Term<'t>>> {
    value.iter().map(|scalar| scalar.lane).collect()
}

impl<'t> Run<'_, 't> {
    /// The result, unless the instruction has none to keep.
    pub(super) fn instruction(&mut self, inst: InstId) -> Result<Option<Value<'t>>> {
        let (ir::Inst { op, ty, .. }, operands) = (self.body.insts[inst], self.body.operands(inst));
        Ok(Some(match op {
            Op::Debug(_) => return Ok(None),
            Op::Phi(_) => self.state.values[self.slots[&inst]].clone().expect("each edge sets it"),
            Op::Alloca { .. } => return self.alloca(inst),
            Op::Load(access) if access.is_plain() => self.load(inst, access.align)?,
            Op::Store(access) if access.is_plain() => return self.store(inst, access.align).map(|()| None),
            Op::Load(_) | Op::Store(_) | Op::Fence(..) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg => {
                self.opaque(inst)?
            }
            Op::Call(_) => self.call(inst)?.0,
            Op::LandingPad { .. } => self.caught(ty)?,
            Op::ExtractValue | Op::InsertValue => self.member(op, operands)?,
            _ => {
                let (values, first) =
                    (self.values(operands)?, operands.first().map_or(Type::VOID, |&first| self.type_of(first)));
                match Meaning::of(self.module, self.body, inst) {
                    Some(meaning) => self.compute(meaning, &values),
                    None => self.rearrange(op, ty, first, &values)?,
                }
            }
        }))
    }

    pub(super) fn compute(&mut self, meaning: Meaning, operands: &[Value<'t>]) -> Value<'t> {
        match meaning {
            Meaning::Lanewise(operation) => self.lanewise(operation, operands).into(),
            Meaning::Pair(first, second) => {
                [self.lanewise(first, operands), self.lanewise(second, operands)].concat().into()
            }
            Meaning::Reduce(operation) => {
                // With `reassoc` the order is free, which the flags of each step allow for.
                let lanes = operands.iter().flat_map(|value| value.iter().copied());
                lanes.reduce(|sum, lane| self.operate(operation, &[sum, lane])).into_iter().collect()
            }
        }
    }

    fn lanewise(&mut self, operation: Operation, operands: &[Value<'t>]) -> Vec<Scalar<'t>> {
        let mut operands = operands[..operation.arity()].to_vec();
        if operation.kind == Kind::Freeze {
            operands[0] = Undefs::Frozen.in_value(&operands[0]);
        }
        let is_select = matches!(operation.kind, Kind::Select(_));
        let lane = |index: usize| Vec::from_iter(operands.iter().map(|value| value[index.min(value.len() - 1)]));
        (0..operands[usize::from(is_select)].len()).map(|index| self.operate(operation, &lane(index))).collect()
    }

    pub(super) fn operate(&mut self, operation: Operation, operands: &[Scalar<'t>]) -> Scalar<'t> {
        if operands.iter().any(|operand| operand.provenance.is_some()) {
            return self.operate_on_pointers(operation, operands);
        }
        if let Kind::Float(FloatOp::Compute(Primitive::Library(_)), _) = operation.kind {
            self.doubt_if(self.truth(true), "the results of the C library's mathematical functions are not modelled");
        }
        if let Kind::Float(FloatOp::Minimum(NanRule::NumberIfQuiet) | FloatOp::Maximum(NanRule::NumberIfQuiet), kind) =
            operation.kind
        {
            let [a, b] = [0, 1].map(|index| operands[index].lane.bits);
            let is_odd = (Format::is_zero(a | b) & (a ^ b).sign())
                | Format::of(kind).is_signalling(a)
                | Format::of(kind).is_signalling(b);
            self.doubt_if(is_odd, "targets disagree on `minnum` and `maxnum` of zeros and signalling NaNs");
        }
        let outcome = operation.apply(self.world.model, &lanes(operands));
        self.undefined_if(outcome.undefined, "a division overflows, or its divisor is zero or poison");
        outcome.lane.into()
    }

    /// Applies the fast-math flags of a `phi` or a call.
    pub(super) fn with_fast_math(&mut self, value: Value<'t>, ty: Type, flags: Flags) -> Result<Value<'t>> {
        if flags.is_empty() {
            return Ok(value);
        }
        let scalars = value.iter().zip(scalar_types(self.module, ty)?);
        let apply = |(&scalar, ty): (&Scalar<'t>, Type)| match ty.float_kind() {
            Some(kind) => self.operate(Operation { kind: Kind::Float(FloatOp::Keep, kind), flags }, &[scalar]),
            None => scalar,
        };
        Ok(scalars.map(apply).collect())
    }

    /// The operations that have no [`Meaning`] of their own. `first` is the type of the first operand.
    pub(super) fn rearrange(&mut self, op: Op, ty: Type, first: Type, operands: &[Value<'t>]) -> Result<Value<'t>> {
        let types = scalar_types(self.module, ty)?;
        Ok(match op {
            Op::GetElementPtr { source, flags } => {
                let lane =
                    |index: usize| Vec::from_iter(operands.iter().map(|value| value[index.min(value.len() - 1)]));
                (0..types.len())
                    .map(|index| self.element_pointer(source, flags, &lane(index)))
                    .collect::<Result<_>>()?
            }
            Op::Cast(op @ (CastOp::PtrToInt | CastOp::PtrToAddr), _) => {
                let width = self.width(types[0]);
                operands[0].iter().map(|&pointer| self.pointer_to_integer(op, pointer, width)).collect()
            }
            Op::Cast(CastOp::IntToPtr, _) => {
                operands[0].iter().map(|integer| self.integer_to_pointer(integer.lane)).collect()
            }
            Op::Cast(CastOp::BitCast, _) if self.module.types.scalar(first) == Type::PTR => operands[0].clone(),
            Op::Cast(CastOp::BitCast, _) => self
                .regroup(self.world.model, lanes(&operands[0]), self.width(types[0]))
                .into_iter()
                .map(Scalar::from)
                .collect(),
            Op::ExtractElement => [self.extract_element(&operands[0], operands[1][0].lane)].into(),
            Op::InsertElement => self.insert_element(&operands[0], operands[1][0], operands[2][0].lane),
            Op::ShuffleVector => {
                let both = [&operands[0][..], &operands[1][..]].concat();
                let pick = |index: &Scalar<'t>| match index.lane.bits.known().filter(|_| index.lane.poison.never()) {
                    // Each lane is a use of its own.
                    Some(index) => both[index as usize].map(Undefs::Again.rewriter()),
                    None => both[0].poison_if(self.truth(true)),
                };
                operands[2].iter().map(pick).collect()
            }
            _ => return unsupported(format_args!("`{}` on {}", op.keyword(), self.module.display_type(first))),
        })
    }

    pub(super) fn width(&self, scalar: Type) -> u32 {
        self.module.bit_width(scalar).expect("a scalar has a width") as u32
    }

    /// The same bits in lanes of another width, in the target's order.
    pub(super) fn regroup(&self, model: Model, mut lanes: Vec<Lane<Term<'t>>>, width: u32) -> Vec<Lane<Term<'t>>> {
        if self.world.big_endian {
            lanes.reverse();
        }
        let mut lanes = vector::regroup(model, &lanes, width);
        if self.world.big_endian {
            lanes.reverse();
        }
        lanes
    }

    fn extract_element(&mut self, vector: &[Scalar<'t>], index: Lane<Term<'t>>) -> Scalar<'t> {
        let positions = self.positions(vector, index);
        let chosen =
            vector.iter().zip(positions).fold(vector[0], |other, (&lane, is_it)| Scalar::pick(is_it, lane, other));
        Scalar { lane: vector::extract(self.world.model, &lanes(vector), index), ..chosen }
    }

    fn insert_element(&mut self, vector: &[Scalar<'t>], new: Scalar<'t>, index: Lane<Term<'t>>) -> Value<'t> {
        let mut result = lanes(vector);
        vector::insert(self.world.model, &mut result, new.lane, index);
        let scalars =
            vector.iter().zip(self.positions(vector, index)).map(|(&old, is_it)| Scalar::pick(is_it, new, old));
        scalars.zip(result).map(|(scalar, lane)| Scalar { lane, ..scalar }).collect()
    }

    /// For each lane, whether the index names it. This moves the provenance of pointers.
    fn positions(&mut self, vector: &[Scalar<'t>], index: Lane<Term<'t>>) -> Vec<Term<'t>> {
        if vector[0].provenance.is_some() {
            self.partial_pointer(index.is_poison());
        }
        let index = index.bits.zext(index.bits.width().max(32));
        (0..vector.len()).map(|position| index.equals(index.like(position as u128))).collect()
    }

    fn member(&mut self, op: Op, operands: &[ir::Value]) -> Result<Value<'t>> {
        let (module, mut ty, mut start) = (self.module, self.type_of(operands[0]), 0);
        let whole = self.value(operands[0])?;
        let count = |ty: Type| scalar_types(module, ty).map(|types| types.len());
        for index in operands.iter().filter_map(|operand| operand.as_literal()) {
            let member = module.types.member(ty, index.into()).expect("the verifier checks indices");
            start += match module.types.as_struct(ty) {
                Some(body) => body.fields[..index as usize].iter().map(|&field| count(field)).sum::<Result<usize>>()?,
                None => index as usize * count(member)?,
            };
            ty = member;
        }
        let end = start + count(ty)?;
        Ok(match op {
            Op::ExtractValue => whole[start..end].into(),
            _ => [&whole[..start], &self.value(operands[1])?, &whole[end..]].concat().into(),
        })
    }
}

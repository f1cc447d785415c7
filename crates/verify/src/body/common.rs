//! A short cut for the commonest instructions, on integers and plain pointers.
//!
//! It only ever says yes. At the least doubt the full rules decide, and word the error. A debug build applies them
//! to everything that passes here, too.

use std::cell::Cell;

use palisade_ir::{
    Access, AttrList, BlockId, CallSite, CallingConvention, CastOp, Constant, Flags, Inst, InstId, Op, SyncScope,
    TailKind, Type, Value, ValueKind,
};

use super::Checker;
use crate::operation::{binary_flags, cast_flags};

/// What one thread has lately found right. An entry displaces any other that has its slot.
pub(super) struct Recent {
    /// The verifier that the entries hold for.
    pub owner: u64,
    constants: Box<[Cell<(Constant, Type)>; SLOTS]>,
    calls: Box<[Cell<Option<CallShape>>; SLOTS]>,
}

const SLOTS: usize = 2048;

impl Recent {
    pub fn new(owner: u64) -> Self {
        Self {
            owner,
            constants: Box::new([const { Cell::new((Constant(u32::MAX), Type::VOID)) }; SLOTS]),
            calls: Box::new([const { Cell::new(None) }; SLOTS]),
        }
    }
}

/// All that the validity of an ordinary direct call depends on, apart from its arguments and targets.
#[derive(Clone, Copy, PartialEq, Eq)]
struct CallShape {
    callee: Constant,
    function_type: Type,
    attributes: AttrList,
    convention: CallingConvention,
    flags: Flags,
}

impl CallShape {
    #[inline]
    fn of(site: &CallSite, callee: Value) -> Option<Self> {
        let CallSite { function_type, attributes, convention, flags, .. } = *site;
        let plain = site.bundles.is_empty() && site.tail != Some(TailKind::MustTail);
        Some(Self { callee: callee.as_constant().filter(|_| plain)?, function_type, attributes, convention, flags })
    }

    #[inline]
    fn slot(self) -> usize {
        (self.callee.0 as usize + self.attributes.0 as usize * 61) % SLOTS
    }
}

#[inline]
fn is_scalar(ty: Type) -> bool {
    ty.is_int() || ty == Type::PTR || ty.float_kind().is_some()
}

#[inline]
fn is_plain(access: Access) -> bool {
    access.ordering.is_none() && access.scope == SyncScope::SYSTEM
}

impl Checker<'_> {
    /// `index` is the instruction's position in `block`.
    #[inline(always)]
    pub(super) fn is_plainly_right(&self, block: BlockId, index: u32, inst: InstId) -> bool {
        let Inst { op, ty, .. } = self.body.insts[inst];
        let of = |value| self.known_type(value, block, index);
        let target = |value| self.flow.is_plain_target(value);
        match (op, self.body.operands(inst)) {
            (Op::Load(access), &[pointer]) => is_plain(access) && is_scalar(ty) && of(pointer) == Type::PTR,
            (Op::Store(access), &[value, pointer]) => {
                is_plain(access) && ty == Type::VOID && is_scalar(of(value)) && of(pointer) == Type::PTR
            }
            (Op::Br, &[to]) => ty == Type::VOID && target(to),
            (Op::CondBr, &[condition, then, otherwise]) => {
                ty == Type::VOID && of(condition) == Type::I1 && target(then) && target(otherwise)
            }
            (Op::Binary(op, flags), &[lhs, rhs]) => {
                let fits = if op.is_float() { ty.float_kind().is_some() } else { ty.is_int() };
                fits && binary_flags(op).contains(flags) && of(lhs) == ty && of(rhs) == ty
            }
            (Op::ICmp(_, flags), &[lhs, rhs]) => {
                let lhs = of(lhs);
                ty == Type::I1
                    && Flags::SAMESIGN.contains(flags)
                    && (lhs.is_int() || lhs == Type::PTR)
                    && of(rhs) == lhs
            }
            (Op::Cast(cast @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt), flags), &[value]) => {
                let (narrow, wide) = if cast == CastOp::Trunc { (ty, of(value)) } else { (of(value), ty) };
                cast_flags(cast).contains(flags) && narrow.is_int() && narrow.int_bits() < wide.int_bits()
            }
            (Op::GetElementPtr { source, flags }, &[base, offset]) => {
                crate::operation::GEP_FLAGS.contains(flags)
                    && ty == Type::PTR
                    && is_scalar(source)
                    && of(base) == ty
                    && of(offset).is_int()
            }
            (Op::Call(id), [callee, arguments @ ..]) => {
                self.is_known_call(&self.body.calls[id], *callee, ty, arguments.iter().map(|&value| of(value)))
            }
            _ => false,
        }
    }

    /// The type of a value that is right to use at this position; otherwise `void`.
    #[inline(always)]
    pub(super) fn known_type(&self, value: Value, block: BlockId, index: u32) -> Type {
        match value.kind() {
            ValueKind::Inst(definition) => self.flow.available_type(definition, block, index),
            ValueKind::Constant(constant) => match self.recent.constants[constant.0 as usize % SLOTS].get() {
                (known, ty) if known == constant => ty,
                _ => self.learn_constant(constant),
            },
            ValueKind::Param(index) => self.body.param_types.get(index as usize).copied().unwrap_or(Type::VOID),
            _ => Type::VOID,
        }
    }

    #[inline(never)]
    fn learn_constant(&self, constant: Constant) -> Type {
        let ty = self.verifier.constant(constant).unwrap_or(Type::VOID);
        self.recent.constants[constant.0 as usize % SLOTS].set((constant, ty));
        ty
    }

    #[inline]
    fn is_known_call(
        &self,
        site: &CallSite,
        callee: Value,
        result: Type,
        arguments: impl ExactSizeIterator<Item = Type>,
    ) -> bool {
        let known =
            CallShape::of(site, callee).is_some_and(|shape| self.recent.calls[shape.slot()].get() == Some(shape));
        let Some(signature) = self.module.types.as_function(site.function_type).filter(|_| known) else { return false };
        let count = signature.params.len();
        signature.result == result
            && site.argument_count as usize == count
            && arguments.len() == count
            && arguments.zip(&signature.params).all(|(actual, &param)| actual == param)
    }

    /// Remembers a call that has passed, and for which no rule looked at the values of the arguments.
    pub(super) fn remember_call(&self, site: &CallSite, callee: Value) {
        if let Some(shape) = CallShape::of(site, callee) {
            self.recent.calls[shape.slot()].set(Some(shape));
        }
    }
}

//! What an instruction does besides giving its result, and whether that result can be poison.

use palisade_ir::{AttrKind, BinaryOp, CastOp, InstId, Op, TailKind, Value, ValueKind};
use palisade_semantics::Meaning;

use crate::function::Function;

/// How many instructions deep [`Function::is_defined`] looks.
const DEPTH: u32 = 3;

/// From the least freedom for a pass to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    /// It may write memory, transfer control or be seen in some other way.
    Fixed,
    /// It may go if it is unused, but its result depends on where it stands.
    Removable,
    /// Its result depends on its operands alone, but some operands make its behaviour undefined.
    Repeatable,
    /// It may run anywhere: at worst it gives poison.
    Speculatable,
}

impl Function<'_> {
    pub fn freedom(&self, inst: InstId) -> Freedom {
        use BinaryOp::*;
        match self.op(inst) {
            Op::Binary(op @ (UDiv | URem | SDiv | SRem), _) => match self.int(self.body.operands(inst)[1]) {
                None | Some(0) => Freedom::Repeatable,
                Some(-1) if matches!(op, SDiv | SRem) => Freedom::Repeatable,
                Some(_) => Freedom::Speculatable,
            },
            // The pointer belongs to whichever object has that address at the time.
            Op::Cast(CastOp::IntToPtr, _) => Freedom::Removable,
            Op::Binary(..)
            | Op::FNeg(_)
            | Op::Cast(..)
            | Op::ICmp(..)
            | Op::FCmp(..)
            | Op::Select(_)
            | Op::Freeze
            | Op::GetElementPtr { .. }
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ShuffleVector
            | Op::ExtractValue
            | Op::InsertValue => Freedom::Speculatable,
            Op::Phi(_) | Op::Alloca { inalloca: false, .. } => Freedom::Removable,
            Op::Load(access) if access.is_plain() => Freedom::Removable,
            Op::Call(_) if self.meaning(inst).is_some() => Freedom::Repeatable,
            _ => Freedom::Fixed,
        }
    }

    /// What the instruction computes, if that is all that it does.
    pub fn meaning(&self, inst: InstId) -> Option<Meaning> {
        let site = self.body.as_call(inst).map(|call| call.site);
        let is_special = site.is_some_and(|site| !site.bundles.is_empty() || site.tail == Some(TailKind::MustTail));
        if is_special { None } else { Meaning::of(self.module, self.body, inst) }
    }

    /// Whether a value is sure to be neither poison nor undef.
    pub fn is_defined(&self, value: Value) -> bool {
        self.is_defined_within(value, DEPTH)
    }

    fn is_defined_within(&self, value: Value, depth: u32) -> bool {
        use BinaryOp::*;
        let attributes = &self.module.attributes;
        let inst = match value.kind() {
            ValueKind::Inst(inst) => inst,
            ValueKind::Param(index) => {
                return attributes[attributes[self.attributes].param(index as usize)].has(AttrKind::NoUndef);
            }
            _ => return self.int(value).is_some(),
        };
        match self.op(inst) {
            Op::Freeze => true,
            Op::ICmp(_, flags)
            | Op::Binary(Add | Sub | Mul | And | Or | Xor, flags)
            | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt, flags)
                if flags.is_empty() && depth > 0 =>
            {
                self.body.operands(inst).iter().all(|&operand| self.is_defined_within(operand, depth - 1))
            }
            _ => false,
        }
    }
}

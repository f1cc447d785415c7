//! `musttail`: the call must end the function, and take over its frame as it is.

use palisade_ir::AttrKind::{self, *};
use palisade_ir::{AttrSetData, CastOp, ConstantKind, Op, Result, Value};

use super::Checker;
use super::call::{CheckedCall, Target};
use crate::function::convention;

/// The attributes that change how an argument is passed.
const ABI: [AttrKind; 10] =
    [StructRet, ByVal, InAlloca, InReg, StackAlignment, SwiftSelf, SwiftAsync, SwiftError, Preallocated, ByRef];

/// Those that the conventions made for tail calls cannot handle.
const NOT_WITH_TAIL_CONVENTIONS: [AttrKind; 5] = [InAlloca, InReg, SwiftError, Preallocated, ByRef];

impl Checker<'_> {
    pub(super) fn must_tail(&self, call: &CheckedCall) -> Result<()> {
        let (caller, callee) = (self.signature, call.signature);
        ensure!(!matches!(call.target, Target::Assembly(_)), "inline assembly cannot be musttail");
        ensure!(caller.variadic == callee.variadic, "musttail needs caller and callee to be both variadic, or neither");
        ensure!(caller.result == callee.result, "musttail needs caller and callee to return the same type");
        ensure!(
            self.function.convention == call.site.convention,
            "musttail needs caller and callee to have one calling convention"
        );
        self.returns_at_once(call)?;
        let attributes = &self.module.attributes;
        let (own, passed) = (&attributes[self.function.attributes], &attributes[call.site.attributes]);
        if matches!(call.site.convention.0, convention::TAIL | convention::SWIFT_TAIL) {
            for &set in own.params.iter().chain(&passed.params) {
                if let Some(kind) = NOT_WITH_TAIL_CONVENTIONS.into_iter().find(|&kind| attributes[set].has(kind)) {
                    bail!("with this calling convention, musttail allows no {kind} parameter in caller or callee");
                }
            }
            ensure!(!caller.variadic, "with this calling convention, a musttail call cannot be variadic");
            return Ok(());
        }
        let same_params = caller.params == callee.params || matches!(call.target, Target::Reserved(..));
        ensure!(same_params, "musttail needs caller and callee to have the same parameter types");
        for index in 0..caller.params.len() {
            let alike = passed_alike(&attributes[own.param(index)], &attributes[passed.param(index)]);
            ensure!(alike, "musttail needs caller and callee to pass parameter {index} in the same way");
        }
        Ok(())
    }

    fn returns_at_once(&self, call: &CheckedCall) -> Result<()> {
        let mut result = Value::from(call.inst);
        let mut following = self.following(call.inst).peekable();
        if let Some(cast) = following.next_if(|&next| matches!(self.op(next), Op::Cast(CastOp::BitCast, _))) {
            ensure!(self.body.operands(cast) == [result], "a bitcast after a musttail call must be of its result");
            result = cast.into();
        }
        let Some(ret) = following.next().filter(|&next| self.op(next) == Op::Ret) else {
            bail!("a musttail call must be followed by ret")
        };
        let is_undefined = |value| {
            self.constant(value)
                .is_some_and(|constant| matches!(constant.kind, ConstantKind::Undef | ConstantKind::Poison))
        };
        let returns_it = self.body.operands(ret).iter().all(|&value| value == result || is_undefined(value));
        ensure!(returns_it, "the result of a musttail call must be returned");
        Ok(())
    }
}

fn passed_alike(a: &AttrSetData, b: &AttrSetData) -> bool {
    let in_memory = a.has(ByVal) || a.has(ByRef);
    ABI.into_iter().all(|kind| a.get(kind) == b.get(kind)) && (!in_memory || a.get(Alignment) == b.get(Alignment))
}

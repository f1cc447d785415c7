//! `call`, `invoke` and `callbr`: the callee, the arguments and their attributes.

use palisade_ir::{
    AttrKind, AttrSetData, BlockId, CallSite, CastOp, ConstantKind, FunctionType, GlobalId, InlineAsm, InstId,
    Intrinsic, Op, Result, TailKind, Type, Value, ValueKind,
};

use super::{Checker, Rare};
use crate::attribute::Callee;
use crate::function::convention;
use crate::types::Facts;

/// A call whose operands have been checked one by one.
pub(super) struct CheckedCall<'a> {
    pub inst: InstId,
    pub op: Op,
    pub site: &'a CallSite,
    pub signature: &'a FunctionType,
    pub target: Target<'a>,
    pub arguments: &'a [Value],
    pub types: &'a [Type],
    pub bundle_operands: &'a [Value],
}

#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    Function(GlobalId),
    /// A function whose name starts with `llvm.`.
    Reserved(GlobalId, Option<Intrinsic>),
    Assembly(&'a InlineAsm),
    Indirect,
}

/// What the rules for a call's attributes had to know of its arguments.
#[derive(PartialEq, Eq)]
enum Rules {
    ByType,
    ByValue,
}

impl CheckedCall<'_> {
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        if let Target::Reserved(_, intrinsic) = self.target { intrinsic } else { None }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn call(&self, block: BlockId, inst: InstId, site: &CallSite, types: &mut Vec<Type>) -> Result<()> {
        let (verifier, op, operands) = (self.verifier, self.op(inst), self.body.operands(inst));
        let target = self.target(operands[0], block, inst)?;
        let (arguments, rest) = operands[1..].split_at(site.argument_count as usize);
        let in_bundles = site.bundles.iter().map(|bundle| bundle.operand_count as usize).sum();
        let Some((bundle_operands, blocks)) = rest.split_at_checked(in_bundles) else {
            bail!("an operand bundle lacks operands")
        };
        let callee = match target {
            Target::Reserved(..) => Callee::Intrinsic,
            Target::Assembly(_) => Callee::Assembly,
            _ => Callee::Ordinary,
        };
        let signature = verifier.signature(site.function_type, site.attributes, callee)?;
        verifier.gives(op, self.body.insts[inst].ty, signature.result)?;
        verifier.fast_math(op, site.flags, signature.result)?;
        types.clear();
        let tests_set = matches!(target, Target::Reserved(_, Some(Intrinsic::BitsetTest)));
        for &value in arguments {
            types.push(match value.as_metadata() {
                _ if tests_set && types.len() == 1 => verifier.tested_set(value)?,
                Some(id) => self.metadata_argument(id)?,
                None => self.operand(value, block, inst)?,
            });
        }
        let call = CheckedCall { inst, op, site, signature, target, arguments, types, bundle_operands };
        self.arguments(&call)?;
        let by_type_alone = self.call_attributes(&call)? == Rules::ByType && arguments.len() == signature.params.len();
        ensure!(site.convention.0 <= convention::LAST, "a calling convention is at most {}", convention::LAST);
        ensure!(
            !convention::is_entry_point(site.convention.0),
            "a function with this calling convention cannot be called"
        );
        if !site.bundles.is_empty() {
            self.bundles(&call, block)?;
        }
        self.call_edges(&call, blocks)?;
        match target {
            Target::Function(_) if by_type_alone => self.remember_call(site, operands[0]),
            Target::Function(_) => {}
            Target::Indirect => verifier.ordinary_result(signature.result)?,
            Target::Reserved(callee, _) => self.reserved_call(&call, callee)?,
            Target::Assembly(asm) => {
                let labels = if matches!(op, Op::CallBr(_)) { blocks.len() - 1 } else { 0 };
                verifier.inline_asm(&self.module.names[asm.constraints], signature, site.attributes, labels)?;
            }
        }
        if site.tail == Some(TailKind::MustTail) { self.must_tail(&call) } else { Ok(()) }
    }

    #[inline]
    fn target(&self, callee: Value, block: BlockId, inst: InstId) -> Result<Target<'a>> {
        match self.constant(callee).map(|constant| (constant.ty, &constant.kind)) {
            Some((_, ConstantKind::InlineAsm(asm))) => return Ok(Target::Assembly(asm)),
            Some((ty, &ConstantKind::Global(id))) if self.verifier.global_at(id, ty)?.as_function().is_some() => {
                let symbol = &self.verifier.symbols[id];
                return Ok(if symbol.reserved { Target::Reserved(id, symbol.intrinsic) } else { Target::Function(id) });
            }
            _ => {}
        }
        self.pointer(self.op(inst), self.operand(callee, block, inst)?)?;
        Ok(Target::Indirect)
    }

    #[inline]
    fn arguments(&self, call: &CheckedCall) -> Result<()> {
        let (wanted, given) = (call.signature.params.len(), call.arguments.len());
        let at_least = if call.signature.variadic { "at least " } else { "" };
        ensure!(
            given == wanted || (given > wanted && call.signature.variadic),
            "the call has {given} arguments, but its type takes {at_least}{wanted}"
        );
        for ((&value, &actual), &param) in call.arguments.iter().zip(call.types).zip(&call.signature.params) {
            self.used_as(value, actual, param)?;
        }
        if !matches!(call.target, Target::Reserved(..)) {
            for &ty in call.signature.params.iter().chain([&call.signature.result]).filter(|&&ty| ty != Type::PTR) {
                let overaligned = self.verifier.facts(ty)?.contains(Facts::OVERALIGNED);
                ensure!(!overaligned, "{} cannot be passed, as its alignment is above 2^32", self.verifier.show(ty));
            }
        }
        Ok(())
    }

    pub(super) fn argument_attributes(&self, site: &CallSite, index: usize) -> &'a AttrSetData {
        &self.module.attributes[self.module.attributes[site.attributes].param(index)]
    }

    /// Whether the call or its callee says so of an argument.
    pub(super) fn argument_has(&self, site: &CallSite, callee: Value, index: usize, kind: AttrKind) -> bool {
        let attributes = &self.module.attributes;
        let function = self.module.as_global(callee).and_then(|callee| self.module.globals[callee].as_function());
        self.argument_attributes(site, index).has(kind)
            || function.is_some_and(|function| attributes[attributes[function.attributes].param(index)].has(kind))
    }

    fn call_attributes(&self, call: &CheckedCall) -> Result<Rules> {
        let attributes = &self.module.attributes;
        let list = &attributes[call.site.attributes];
        ensure!(list.params.len() <= call.arguments.len(), "there are attributes for more arguments than the call has");
        let own = &attributes[list.function];
        if own.has(AttrKind::Speculatable) {
            let agrees = match call.target {
                Target::Function(id) => self.module.globals[id]
                    .as_function()
                    .is_some_and(|callee| attributes.of_function(callee.attributes).has(AttrKind::Speculatable)),
                target => matches!(target, Target::Reserved(..)),
            };
            ensure!(agrees, "a call can be speculatable only if its callee is");
        }
        let takes_slot = call.intrinsic() == Some(Intrinsic::CallPreallocatedArg);
        ensure!(
            own.has(AttrKind::Preallocated) == takes_slot,
            "a call of llvm.call.preallocated.arg, and no other, must be preallocated"
        );
        if list.params.len() > call.signature.params.len() {
            self.verifier.variadic_attributes(call.signature, call.site.attributes, call.types)?;
        }
        let mut rules = Rules::ByType;
        for (index, &set) in list.params.iter().enumerate() {
            let set = &attributes[set];
            let special = [AttrKind::SwiftError, AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::ImmArg];
            if index >= call.signature.params.len() {
                let forwards = call.intrinsic() == Some(Intrinsic::ExperimentalGcStatepoint);
                ensure!(forwards || !set.has(AttrKind::StructRet), "a variadic argument cannot be sret");
            } else if special.into_iter().any(|kind| set.has(kind)) {
                self.special_argument(call, index, set)?;
                rules = Rules::ByValue;
            }
        }
        Ok(rules)
    }

    fn special_argument(&self, call: &CheckedCall, index: usize, set: &AttrSetData) -> Result<()> {
        let origin = || self.underlying(call.arguments[index], true);
        if set.has(AttrKind::SwiftError) {
            ensure!(self.is_swift_error(origin()), "a swifterror argument must be a swifterror alloca or parameter");
        }
        if set.has(AttrKind::InAlloca) {
            let plain = matches!(self.defining_op(origin()), Some(Op::Alloca { inalloca: false, .. }));
            ensure!(!plain, "the alloca of an inalloca argument must be inalloca too");
        }
        if set.has(AttrKind::Preallocated) {
            let must_tail = call.site.tail == Some(TailKind::MustTail);
            let bundled = self.bundle(call.inst, "preallocated").is_some();
            ensure!(bundled != must_tail, "a preallocated argument needs either a preallocated bundle or musttail");
        }
        if set.has(AttrKind::ImmArg) {
            let agrees = matches!(call.target, Target::Reserved(id, _) if index >= 64 || self.verifier.symbols[id].immediates >> index & 1 != 0);
            ensure!(agrees, "argument {index} is immarg, but the callee's parameter is not");
        }
        Ok(())
    }

    /// The pointer under a few casts and zero offsets, and under any in-bounds offsets if `offsets` is set.
    pub(super) fn underlying(&self, mut value: Value, offsets: bool) -> Value {
        // The bound also ends the cycles that unreachable code may have.
        for _ in 0..palisade_ir::NESTING_LIMIT {
            let Some(inst) = value.as_inst().filter(|&inst| self.flow.block_of(inst).is_some()) else { break };
            let is_zero = |index: &Value| self.number(*index) == Some(0);
            value = match (self.op(inst), self.body.operands(inst)) {
                (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast, _), &[inner]) => inner,
                (Op::GetElementPtr { flags, .. }, [base, indices @ ..])
                    if (offsets && flags.contains(palisade_ir::Flags::INBOUNDS)) || indices.iter().all(is_zero) =>
                {
                    *base
                }
                _ => break,
            };
        }
        value
    }

    pub(super) fn is_swift_error(&self, value: Value) -> bool {
        let attributes = &self.module.attributes;
        match value.kind() {
            ValueKind::Param(index) => {
                attributes[attributes[self.function.attributes].param(index as usize)].has(AttrKind::SwiftError)
            }
            ValueKind::Inst(inst) => {
                matches!(self.body.insts.get(inst).map(|inst| inst.op), Some(Op::Alloca { swifterror: true, .. }))
            }
            _ => false,
        }
    }

    fn call_edges(&self, call: &CheckedCall, blocks: &[Value]) -> Result<()> {
        match (call.op, blocks) {
            (Op::Call(_), []) => return Ok(()),
            (Op::Invoke(_), &[normal, unwind]) => {
                self.plain_target(normal)?;
                match self.head_op(unwind)? {
                    Op::LandingPad { .. } => {}
                    Op::CatchSwitch { .. } | Op::CleanupPad => self.note(Rare::FUNCLETS),
                    _ => bail!(
                        "an invoke unwinds to {}, which must start with landingpad, catchswitch or cleanuppad",
                        self.describe(unwind)
                    ),
                }
            }
            (Op::CallBr(_), [_, ..]) => {
                match call.target {
                    Target::Assembly(asm) => ensure!(!asm.unwinds, "the assembly of a callbr cannot unwind"),
                    Target::Reserved(id, _) if self.module.global_name(id) == b"llvm.amdgcn.kill" => {}
                    _ => bail!("callbr is only for inline assembly"),
                }
                blocks.iter().try_for_each(|&target| self.plain_target(target))?;
            }
            _ => bail!("{} cannot have {} targets", call.op.keyword(), blocks.len()),
        }
        ensure!(call.site.tail.is_none(), "only a plain call can be a tail call");
        Ok(())
    }
}

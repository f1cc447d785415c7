//! Rules that tie several instructions together: statepoints, preallocated calls, convergence, `swifterror` and
//! escaped locals.

use palisade_ir::{AttrKind, ConstantKind, FunctionType, GlobalId, InstId, Intrinsic, Op, Result, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::call::CheckedCall;
use super::{Checker, Rare};

/// The arguments of a statepoint before those of the call that it wraps.
const STATEPOINT_HEADER: usize = 5;

pub(super) fn controls_convergence(intrinsic: Intrinsic) -> bool {
    intrinsic.name().starts_with("experimental.convergence.")
}

impl<'a> Checker<'a> {
    pub(super) fn statepoint(&self, call: &CheckedCall) -> Result<()> {
        self.note(Rare::TOKEN_USERS);
        self.has_collector()?;
        let effects = self.module.attributes.of_function(call.site.attributes).int(AttrKind::Memory);
        const WRITES_BEYOND_ARGUMENTS: u64 = 0xaaaa_aaa8;
        ensure!(
            effects.is_none_or(|effects| effects & WRITES_BEYOND_ARGUMENTS != 0),
            "the call must be allowed to write any memory"
        );
        ensure!(self.immediate(call, 1) < 1 << 31, "the number of bytes to patch cannot be negative");
        ensure!(self.immediate(call, 4) < 4, "the flags have only 2 bits");
        let Some(wrapped) = self.module.types.as_function(self.element_type(call, 2)?) else {
            bail!("the elementtype of the callee must be a function type")
        };
        ensure!(!wrapped.variadic || wrapped.result == Type::VOID, "a variadic callee must return void");
        let (count, wanted) = (self.immediate(call, 3) as usize, wrapped.params.len());
        ensure!(
            count == wanted || (wrapped.variadic && count > wanted),
            "the callee takes {wanted} arguments, not {count}"
        );
        let trailer = call.arguments[STATEPOINT_HEADER..].get(count..).unwrap_or_default();
        let ends_in_zeros = trailer.len() == 2 && trailer.iter().all(|&value| self.number(value) == Some(0));
        ensure!(ends_in_zeros, "the callee's {count} arguments must be followed by two zeros, and nothing else");
        for (index, &param) in (STATEPOINT_HEADER..).zip(&wrapped.params) {
            self.used_as(call.arguments[index], call.types[index], param)?;
            ensure!(
                !wrapped.variadic || !self.argument_attributes(call.site, index).has(AttrKind::StructRet),
                "a variadic callee cannot have sret"
            );
        }
        Ok(())
    }

    pub(super) fn preallocation(&self, intrinsic: Intrinsic, call: &CheckedCall) -> Result<()> {
        self.note(Rare::TOKEN_USERS);
        if intrinsic == Intrinsic::CallPreallocatedSetup {
            return Ok(());
        }
        let Some(count) = self.preallocated_count(call.arguments[0]) else {
            bail!("the token must come from llvm.call.preallocated.setup")
        };
        ensure!(
            intrinsic != Intrinsic::CallPreallocatedArg || self.immediate(call, 1) < count,
            "the index must be below {count}"
        );
        Ok(())
    }

    fn preallocated_count(&self, token: Value) -> Option<u64> {
        let (Intrinsic::CallPreallocatedSetup, &[count]) = self.intrinsic_call(token)? else { return None };
        self.number(count)
    }

    /// Who may use the tokens of statepoints and of preallocated calls.
    pub(super) fn token_users(&self) -> Result<()> {
        use Intrinsic::*;
        let mut consumed = FxHashSet::default();
        self.each_inst(|inst| {
            let user = self.intrinsic_call(inst.into());
            match user {
                Some((ExperimentalGcResult, &[token])) => self.statepoint_result(inst, token)?,
                Some((ExperimentalGcRelocate, &[token, base, derived])) => {
                    self.relocation(inst, token, [base, derived])?
                }
                _ => {}
            }
            for &value in self.body.operands(inst) {
                match (self.intrinsic_call(value).map(|source| source.0), user.map(|user| user.0)) {
                    (Some(ExperimentalGcStatepoint), Some(ExperimentalGcResult | ExperimentalGcRelocate)) => {}
                    (Some(ExperimentalGcStatepoint), _) => {
                        bail!("only gc.result and gc.relocate can use the token of a statepoint")
                    }
                    (Some(CallPreallocatedSetup), Some(CallPreallocatedArg | CallPreallocatedTeardown)) => {}
                    (Some(CallPreallocatedSetup), _) => {
                        ensure!(
                            consumed.insert(value),
                            "only one call can use the token of llvm.call.preallocated.setup"
                        );
                        self.preallocated_call(inst, value)?;
                    }
                    _ => {}
                }
            }
            Ok(())
        })
    }

    fn preallocated_call(&self, inst: InstId, token: Value) -> Result<()> {
        let Some(call) = self.body.as_call(inst).filter(|_| self.bundle(inst, "preallocated") == Some(&[token])) else {
            bail!("the token of llvm.call.preallocated.setup belongs in a preallocated bundle");
        };
        let marked = (0..call.arguments.len())
            .filter(|&index| self.argument_has(call.site, call.callee, index, AttrKind::Preallocated))
            .count();
        ensure!(
            marked != 0 && self.preallocated_count(token) == Some(marked as u64),
            "the call has {marked} preallocated arguments, unlike its setup"
        );
        Ok(())
    }

    /// The statepoint that a token comes from; `None` for `undef` and `poison`.
    fn statepoint_of(&self, token: Value) -> Result<Option<InstId>> {
        if self.constant(token).is_some_and(|token| token.kind != ConstantKind::Zero) {
            return Ok(None);
        }
        let is_statepoint = matches!(self.intrinsic_call(token), Some((Intrinsic::ExperimentalGcStatepoint, _)));
        ensure!(is_statepoint, "the token must come from a statepoint");
        Ok(token.as_inst())
    }

    fn wrapped_type(&self, statepoint: InstId) -> Option<&'a FunctionType> {
        let site = self.body.as_call(statepoint)?.site;
        self.module.types.as_function(self.argument_attributes(site, 2).ty(AttrKind::ElementType)?)
    }

    fn statepoint_result(&self, inst: InstId, token: Value) -> Result<()> {
        self.has_collector()?;
        let wrapped = self.statepoint_of(token)?.and_then(|statepoint| self.wrapped_type(statepoint));
        ensure!(
            wrapped.is_none_or(|ty| ty.result == self.body.insts[inst].ty),
            "gc.result must have the result type of the statepoint's callee"
        );
        Ok(())
    }

    fn relocation(&self, inst: InstId, mut token: Value, indices: [Value; 2]) -> Result<()> {
        let (verifier, result) = (self.verifier, self.body.insts[inst].ty);
        ensure!(verifier.is_pointers(result), "gc.relocate must give a pointer, or a vector of them");
        if let Some(pad) = token.as_inst().filter(|&pad| matches!(self.op(pad), Op::LandingPad { .. })) {
            let &[from] = self.flow.cfg.predecessors(self.flow.position(pad).0) else {
                bail!("the landingpad of a statepoint must have one predecessor")
            };
            token = self.body.terminator(from).map_or(token, Value::from);
        }
        let Some(statepoint) = self.statepoint_of(token)? else { return Ok(()) };
        let Some(live) = self.bundle(statepoint, "gc-live") else { return Ok(()) };
        let types = indices.map(|index| Some(self.body.type_of(self.module, *live.get(self.number(index)? as usize)?)));
        let [Some(base), Some(derived)] = types else { bail!("gc.relocate has an index beyond the gc-live bundle") };
        ensure!(verifier.is_pointers(base), "gc.relocate needs a pointer as its base");
        let scalar = |ty| self.module.types.scalar(ty);
        let alike =
            scalar(derived) == scalar(result) && verifier.shape(derived).is_some() == verifier.shape(result).is_some();
        ensure!(alike, "gc.relocate cannot turn {} into {}", verifier.show(derived), verifier.show(result));
        Ok(())
    }

    /// The rules of convergence control that do not depend on the function's cycles.
    pub(super) fn convergence(&self) -> Result<()> {
        let attributes = &self.module.attributes;
        let is_convergent = |list| attributes.of_function(list).has(AttrKind::Convergent);
        let mut last_convergent_block = None;
        self.each_inst(|inst| {
            let Some(call) = self.body.as_call(inst) else { return Ok(()) };
            let control = self
                .intrinsic_call(inst.into())
                .map(|call| call.0)
                .filter(|&intrinsic| controls_convergence(intrinsic));
            let callee = self.module.as_global(call.callee);
            let declared =
                callee.and_then(|callee| self.module.globals[callee].as_function()).map(|callee| callee.attributes);
            let convergent =
                control.is_some() || is_convergent(call.site.attributes) || declared.is_some_and(is_convergent);
            let (block, has_token) = (self.flow.position(inst).0, self.bundle(inst, "convergencectrl").is_some());
            let first_in_block = !convergent || last_convergent_block.replace(block) != Some(block);
            let Some(control) = control else {
                // A target's intrinsic may be convergent without its declaration saying so.
                let unknown = callee.is_some_and(|callee| self.verifier.symbols[callee].reserved);
                ensure!(
                    has_token == convergent || (has_token && unknown),
                    "in this function, the convergent calls and no others need a convergencectrl bundle"
                );
                return Ok(());
            };
            let name = control.name();
            ensure!(
                has_token == (control == Intrinsic::ExperimentalConvergenceLoop),
                "of the convergence intrinsics, loop and no other needs a convergencectrl bundle"
            );
            ensure!(
                first_in_block || control == Intrinsic::ExperimentalConvergenceAnchor,
                "llvm.{name} must be the first convergent call in its block"
            );
            let at_entry = block == self.body.layout[0] && is_convergent(self.function.attributes);
            ensure!(
                at_entry || control != Intrinsic::ExperimentalConvergenceEntry,
                "llvm.{name} belongs in the entry block of a convergent function"
            );
            Ok(())
        })
    }

    pub(super) fn swift_errors(&self) -> Result<()> {
        self.each_inst(|inst| {
            let (op, operands) = (self.op(inst), self.body.operands(inst));
            if let Op::Alloca { allocated, swifterror: true, .. } = op {
                ensure!(
                    self.module.types.is_pointer(allocated) && self.number(operands[0]) == Some(1),
                    "a swifterror alloca must hold one pointer"
                );
            }
            for index in (0..operands.len()).filter(|&index| self.is_swift_error(operands[index])) {
                let allowed = match self.body.as_call(inst) {
                    Some(call) => {
                        !(1..=call.arguments.len()).contains(&index)
                            || self.argument_has(call.site, call.callee, index - 1, AttrKind::SwiftError)
                    }
                    None => matches!((op, index), (Op::Load(_), 0) | (Op::Store(_), 1)),
                };
                ensure!(
                    allowed,
                    "{} can only be loaded from, stored to, or passed as swifterror",
                    self.describe(operands[index])
                );
            }
            Ok(())
        })
    }

    /// `llvm.localescape` and `llvm.localrecover`.
    pub(super) fn local_escapes(&self) -> Result<()> {
        let entry = self.body.layout[0];
        let mut escaped = false;
        let mut counts = FxHashMap::default();
        self.each_inst(|inst| match self.intrinsic_call(inst.into()) {
            Some((Intrinsic::Localescape, slots)) => {
                let first = !std::mem::replace(&mut escaped, true);
                ensure!(
                    first && self.flow.position(inst).0 == entry,
                    "llvm.localescape can be called once, in the entry block"
                );
                let is_null = |slot| self.constant(slot).is_some_and(|slot| slot.kind == ConstantKind::Zero);
                let is_static = |slot| {
                    self.underlying(slot, false).as_inst().is_some_and(|slot| {
                        matches!(self.op(slot), Op::Alloca { inalloca: false, .. })
                            && self.number(self.body.operands(slot)[0]).is_some()
                    })
                };
                ensure!(
                    slots.iter().all(|&slot| is_null(slot) || is_static(slot)),
                    "llvm.localescape takes only allocas of fixed size"
                );
                Ok(())
            }
            Some((Intrinsic::Localrecover, &[parent, _, index])) => {
                let parent =
                    self.defined_function(parent).filter(|&parent| !self.module.globals[parent].is_declaration());
                let Some(parent) = parent else { bail!("llvm.localrecover needs a function that this module defines") };
                let count = counts.entry(parent).or_insert_with(|| self.escaped_count(parent)).clone()?;
                ensure!(
                    self.number(index) < Some(count),
                    "{} lets only {count} allocas escape",
                    self.module.display_global(parent)
                );
                Ok(())
            }
            _ => Ok(()),
        })
    }

    /// Looks into another function, whose body may not have been checked.
    fn escaped_count(&self, function: GlobalId) -> Result<u64> {
        let Some(body) = self.module.body(function)? else { return Ok(0) };
        let count = body.insts.entries().find_map(|(id, inst)| {
            let site = body.calls.get(inst.op.call_id()?)?;
            let callee = self.verifier.symbols.get(self.module.as_global(*body.operands(id).first()?)?)?;
            (callee.intrinsic == Some(Intrinsic::Localescape)).then_some(site.argument_count)
        });
        Ok(count.unwrap_or(0).into())
    }
}

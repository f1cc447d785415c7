//! Exception handling: landing pads, and the funclets of Windows and WebAssembly.

use palisade_ir::{ConstantKind, Error, InstId, Intrinsic, Op, Result, Type, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, Rare};

/// A `catchswitch`, `catchpad` or `cleanuppad`. `None` is the function itself, or as a destination, its caller.
type Pad = Option<InstId>;

impl Checker<'_> {
    /// `landingpad` and `resume`.
    pub(super) fn landing(&self, inst: InstId, values: &[Value], types: &[Type], targets: &[Value]) -> Result<()> {
        let (op, result) = (self.op(inst), self.body.insts[inst].ty);
        let carried = match (op, types, targets) {
            (Op::Resume, &[exception], []) if result == Type::VOID => exception,
            (Op::LandingPad { cleanup }, ..) => {
                self.verifier.facts(result)?;
                ensure!(
                    self.verifier.is_first_class(result),
                    "a landingpad cannot give {}",
                    self.verifier.show(result)
                );
                ensure!(cleanup || !values.is_empty(), "a landingpad needs a clause, or `cleanup`");
                self.starts_block(inst)?;
                values.iter().try_for_each(|&clause| self.clause(clause))?;
                result
            }
            _ => bail!("resume needs one operand"),
        };
        self.has_personality(op)?;
        let earlier = self.exception_type.replace(Some(carried)).unwrap_or(carried);
        let show = |ty| self.verifier.show(ty);
        ensure!(
            earlier == carried,
            "exceptions in this function have type {}, but this one has {}",
            show(earlier),
            show(carried)
        );
        Ok(())
    }

    fn clause(&self, clause: Value) -> Result<()> {
        let Some(clause) = self.constant(clause) else { bail!("a clause must be constant") };
        match self.module.types.kind(clause.ty) {
            TypeKind::Ptr { .. } => {}
            TypeKind::Array { .. } => {
                ensure!(
                    matches!(clause.kind, ConstantKind::Aggregate(_) | ConstantKind::Zero),
                    "a filter must list its types"
                );
            }
            _ => bail!("a catch needs a pointer, not {}", self.verifier.show(clause.ty)),
        }
        Ok(())
    }

    fn has_personality(&self, op: Op) -> Result<()> {
        ensure!(self.function.personality.is_some(), "{} needs the function to have a personality", op.keyword());
        Ok(())
    }

    fn starts_block(&self, pad: InstId) -> Result<()> {
        let (block, name) = (self.flow.position(pad).0, self.op(pad).keyword());
        ensure!(self.flow.head(self.body, block) == pad, "only phis can come before a {name}");
        ensure!(block != self.body.layout[0], "the entry block cannot have a {name}");
        Ok(())
    }

    /// The instructions that open and close funclets, each by itself.
    pub(super) fn funclet_op(&self, inst: InstId, values: &[Value], targets: &[Value]) -> Result<()> {
        let op = self.op(inst);
        self.note(Rare::FUNCLETS);
        let opens = !matches!(op, Op::CatchRet | Op::CleanupRet);
        self.verifier.gives(op, self.body.insts[inst].ty, if opens { Type::TOKEN } else { Type::VOID })?;
        if opens {
            self.has_personality(op)?;
            self.starts_block(inst)?;
        }
        let Some(&first) = values.first().filter(|_| values.len() == 1 || !op.is_terminator()) else {
            bail!("{} has the wrong operands", op.keyword());
        };
        let parent = self.defining_op(first);
        let is_none = self
            .constant(first)
            .is_some_and(|constant| constant.ty == Type::TOKEN && constant.kind == ConstantKind::Zero);
        let (fits, wanted) = match op {
            Op::CatchRet => (parent == Some(Op::CatchPad), "a catchpad"),
            Op::CleanupRet => (parent == Some(Op::CleanupPad), "a cleanuppad"),
            Op::CatchPad => (matches!(parent, Some(Op::CatchSwitch { .. })), "a catchswitch"),
            _ => (is_none || matches!(parent, Some(Op::CatchPad | Op::CleanupPad)), "a catchpad, a cleanuppad or none"),
        };
        ensure!(fits, "{} needs {wanted}, which {} is not", op.keyword(), self.describe(first));
        match (op, targets) {
            (Op::CatchRet, &[target]) => self.plain_target(target),
            (Op::CleanupRet | Op::CatchPad | Op::CleanupPad, []) => Ok(()),
            (Op::CleanupRet, &[unwind]) => self.unwind_target(unwind),
            (Op::CatchSwitch { has_unwind: false }, handlers) => self.handlers(inst, handlers),
            (Op::CatchSwitch { has_unwind: true }, [handlers @ .., unwind]) => {
                self.unwind_target(*unwind)?;
                self.handlers(inst, handlers)
            }
            _ => bail!("{} cannot have {} targets", op.keyword(), targets.len()),
        }
    }

    fn unwind_target(&self, target: Value) -> Result<()> {
        let fits = matches!(self.head_op(target)?, Op::CatchSwitch { .. } | Op::CleanupPad);
        ensure!(
            fits,
            "a funclet unwinds to {}, which must start with catchswitch or cleanuppad",
            self.describe(target)
        );
        Ok(())
    }

    fn handlers(&self, switch: InstId, handlers: &[Value]) -> Result<()> {
        ensure!(!handlers.is_empty(), "a catchswitch needs a handler");
        for &handler in handlers {
            let fits = self.head_op(handler)? == Op::CatchPad && self.parent(self.pad_at(handler)) == Some(switch);
            ensure!(fits, "the handler {} must start with a catchpad within this catchswitch", self.describe(handler));
        }
        Ok(())
    }

    fn pad_at(&self, target: Value) -> Pad {
        Some(self.flow.head(self.body, target.as_block()?))
    }

    fn parent(&self, pad: Pad) -> Pad {
        self.body.operands(pad?).first()?.as_inst()
    }

    /// The pad that an instruction unwinds from, and the one that it unwinds to.
    fn unwind_edge(&self, inst: InstId) -> Option<(Pad, Pad)> {
        let operands = self.body.operands(inst);
        let to = || operands.last().and_then(|&target| self.pad_at(target));
        match self.op(inst) {
            Op::CleanupRet => Some((self.parent(Some(inst)), to())),
            Op::CatchSwitch { has_unwind: true } => Some((Some(inst), to())),
            Op::Invoke(_) => {
                use Intrinsic::*;
                let is_marker = matches!(
                    self.intrinsic_call(inst.into()),
                    Some((Donothing | SehScopeBegin | SehScopeEnd | SehTryBegin | SehTryEnd, _))
                );
                let to_funclet = to().is_some_and(|pad| !matches!(self.op(pad), Op::LandingPad { .. }));
                (to_funclet && !is_marker)
                    .then(|| (self.bundle(inst, "funclet").and_then(|pad| pad.first()?.as_inst()), to()))
            }
            _ => None,
        }
    }

    /// Funclets must nest, and all unwinding out of one must go to one place.
    pub(super) fn funclets(&self) -> Result<()> {
        let mut exits = FxHashMap::default();
        self.each_inst(|inst| match self.unwind_edge(inst) {
            Some((from, to)) => self.leave_pads(inst, from, to, &mut exits),
            None => Ok(()),
        })?;
        self.no_cycle(|pad| self.parent(Some(pad)), "this pad is nested within itself")?;
        let sibling =
            |pad| exits.get(&pad).copied().flatten().filter(|&to| self.parent(Some(to)) == self.parent(Some(pad)));
        self.no_cycle(sibling, "these pads unwind to each other in a cycle")?;
        self.runtime_calls_in_funclets()
    }

    /// Records that the edge leaves `from` and its ancestors, up to the parent of `to`.
    fn leave_pads(&self, edge: InstId, mut from: Pad, to: Pad, exits: &mut FxHashMap<InstId, Pad>) -> Result<()> {
        let outermost = self.parent(to);
        ensure!(from != outermost || self.op(edge) != Op::CleanupRet, "a cleanupret must leave its cleanuppad");
        while from != outermost {
            let Some(pad) = from else { bail!("an unwind edge can enter only one pad, but this one enters several") };
            ensure!(from != to, "a pad cannot handle an exception that is raised within it");
            // A catchswitch states its destination, and answers for the pads around it.
            let stated = match self.op(pad) {
                Op::CatchSwitch { .. } if pad != edge => Some(self.unwind_edge(pad).and_then(|edge| edge.1)),
                _ => exits.insert(pad, to),
            };
            if let Some(stated) = stated {
                ensure!(stated == to, "all unwinding out of {} must go to one place", self.describe(pad.into()));
                break;
            }
            from = self.parent(from);
        }
        Ok(())
    }

    fn no_cycle(&self, next: impl Fn(InstId) -> Pad, fault: &str) -> Result<()> {
        let mut first_reached_from = FxHashMap::default();
        for start in self
            .body
            .all_insts()
            .filter(|&inst| matches!(self.op(inst), Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad))
        {
            for pad in std::iter::successors(Some(start), |&pad| next(pad)) {
                match first_reached_from.insert(pad, start) {
                    Some(earlier) if earlier == start => return Err(Error::invalid(fault).at(self.body.place(pad))),
                    Some(_) => break,
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// The Objective-C intrinsics become real calls, which must say what funclet they are in.
    fn runtime_calls_in_funclets(&self) -> Result<()> {
        let head = |block| self.op(self.flow.head(self.body, block));
        let mut pending: Vec<_> = self
            .body
            .layout
            .iter()
            .copied()
            .filter(|&block| matches!(head(block), Op::CatchPad | Op::CleanupPad))
            .collect();
        let mut inside: FxHashSet<_> = pending.iter().copied().collect();
        while let Some(block) = pending.pop() {
            if self.body.terminator(block).is_some_and(|last| self.op(last) != Op::CatchRet) {
                pending.extend(
                    self.flow
                        .cfg
                        .successors(block)
                        .iter()
                        .filter(|&&next| !matches!(head(next), Op::CatchSwitch { .. }) && inside.insert(next)),
                );
            }
        }
        self.each_inst(|inst| {
            let Some(name) = self.intrinsic_call(inst.into()).map(|call| call.0.name()) else { return Ok(()) };
            let is_call = name.starts_with("objc.") && !name.contains(".arc.");
            let unmarked =
                is_call && inside.contains(&self.flow.position(inst).0) && self.bundle(inst, "funclet").is_none();
            ensure!(!unmarked, "in a funclet, a call of llvm.{name} needs a funclet bundle");
            Ok(())
        })
    }
}

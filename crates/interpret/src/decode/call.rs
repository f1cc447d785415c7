//! Decodes calls, and the attributes on either side of them.

use palisade_ir::{
    AttrKind, AttrList, BlockId, Call, ConstantKind, InstId, IntPredicate, Intrinsic, Module, Op, TailKind,
};

use super::Decoder;
use super::flow::block_of;
use crate::code::{ByValue, CallPlan, Operand, Step};
use crate::promise::{Promise, Subject};
use crate::shape::size_of_type;
use crate::stop::Result;

impl Decoder<'_, '_> {
    pub(super) fn check_parameters(&mut self) {
        let module = self.machine.module;
        let attributes = module.globals[self.code.function].as_function().expect("a function").attributes;
        for index in 0..self.parameters.len() {
            let set = module.attributes[attributes].param(index);
            self.promise(self.parameters[index], Promise::of_attributes(module, &[set], Subject::Argument(index)));
        }
    }

    pub(super) fn intrinsic(&self, inst: InstId) -> Option<Intrinsic> {
        let module = self.machine.module;
        Intrinsic::from_name(module.global_name(module.as_global(self.body.as_call(inst)?.callee)?))
    }

    pub(super) fn call(&mut self, inst: InstId, block: BlockId, next: Option<BlockId>) -> Result<()> {
        let (module, body) = (self.machine.module, self.body);
        let call = body.as_call(inst).expect("a call");
        // A defined function checks its own attributes.
        let declared = module.as_global(call.callee).map(|callee| &module.globals[callee]);
        let declared =
            declared.filter(|callee| callee.is_declaration() && callee.value_type == call.site.function_type);
        let declared =
            declared.and_then(|callee| callee.as_function()).map_or(AttrList::EMPTY, |callee| callee.attributes);
        let lists = [call.site.attributes, declared].map(|list| &module.attributes[list]);

        let mut inputs = self.operands(call.arguments)?;
        for (index, input) in inputs.iter_mut().enumerate() {
            let sets = lists.map(|list| list.param(index));
            *input = self.promised(*input, Promise::of_attributes(module, &sets, Subject::Argument(index)))?;
        }
        self.set_inputs(inst, &inputs);
        let result = self.code.signatures[inst].result;
        match self.intrinsic(inst) {
            Some(intrinsic) => self.emit_together(|decoder| {
                decoder.intrinsic_call(intrinsic, &inputs, result);
                Ok(())
            })?,
            None if is_function(module, call) => self.function_call(inst, call, block)?,
            None => self.emit(Step::General),
        }
        self.promise(result, Promise::of_flags(call.site.flags));
        self.promise(result, Promise::of_attributes(module, &lists.map(|list| list.result), Subject::Result));
        if let Some(normal) = body.successors(block).next().filter(|_| body.insts[inst].op.is_terminator()) {
            self.go(block, normal, next)?;
            self.emit_waiting_edges()?;
        }
        Ok(())
    }

    fn function_call(&mut self, inst: InstId, call: Call, block: BlockId) -> Result<()> {
        let (module, body) = (self.machine.module, self.body);
        let unwind = body.operands(inst).last().filter(|_| matches!(body.insts[inst].op, Op::Invoke(_)));
        let landing = unwind.and_then(|&unwind| {
            let mut insts = body.blocks[block_of(unwind)].insts.iter().copied();
            let pad = insts.find(|&pad| matches!(body.insts[pad].op, Op::LandingPad { .. }))?;
            Some((self.flow.label(block, unwind), pad))
        });
        let attributes = module.attributes.of_function(call.site.attributes);
        let plan = CallPlan {
            callee: self.operand(call.callee)?.start,
            function_type: call.site.function_type,
            convention: call.site.convention,
            signature: self.code.signatures[inst].clone(),
            by_value: by_value(module, call.site.attributes),
            landing,
            may_return: !attributes.has(AttrKind::NoReturn),
            may_unwind: !attributes.has(AttrKind::NoUnwind),
            replaces_caller: call.site.tail == Some(TailKind::MustTail),
        };
        self.emit(Step::Call { index: self.code.calls.len() as u32 });
        self.code.calls.push(plan);
        Ok(())
    }

    fn intrinsic_call(&mut self, intrinsic: Intrinsic, inputs: &[Operand], result: Operand) {
        use Intrinsic::*;
        let extreme = |predicate| move |width, at| Step::Extreme { predicate, width, at };
        let shortcut = match intrinsic {
            Donothing
            | Sideeffect
            | Prefetch
            | ExperimentalNoaliasScopeDecl
            | VarAnnotation
            | FakeUse
            | VaEnd
            | InvariantStart
            | InvariantEnd
            | Pseudoprobe
            | DbgAssign
            | DbgDeclare
            | DbgLabel
            | DbgValue
            | EhUnwindInit
            | ClearCache => return,
            Expect
            | ExpectWithProbability
            | SsaCopy
            | LaunderInvariantGroup
            | StripInvariantGroup
            | Annotation
            | PtrAnnotation
            | ThreadlocalAddress
            | ArithmeticFence => {
                return self.emit_move(result.start, inputs[0].start, result.len);
            }
            Smax => self.lanewise(inputs, result, extreme(IntPredicate::Sgt)),
            Smin => self.lanewise(inputs, result, extreme(IntPredicate::Slt)),
            Umax => self.lanewise(inputs, result, extreme(IntPredicate::Ugt)),
            Umin => self.lanewise(inputs, result, extreme(IntPredicate::Ult)),
            _ => None,
        };
        match shortcut {
            Some(steps) => steps.into_iter().for_each(|step| self.emit(step)),
            None => self.emit(Step::Intrinsic(intrinsic)),
        }
    }
}

/// Neither inline assembly nor an intrinsic of a target.
fn is_function(module: &Module, call: Call) -> bool {
    match call.callee.as_constant().map(|callee| &module.constants[callee].kind) {
        Some(ConstantKind::InlineAsm(_)) => false,
        Some(&ConstantKind::Global(callee)) => !module.global_name(callee).starts_with(b"llvm."),
        _ => true,
    }
}

pub fn by_value(module: &Module, attributes: AttrList) -> Vec<ByValue> {
    let sets = module.attributes[attributes].params.iter().map(|&set| &module.attributes[set]);
    let copies = sets.enumerate().filter_map(|(argument, set)| {
        let ty = set.ty(AttrKind::ByVal)?;
        let align = set.int(AttrKind::Alignment).or_else(|| Some(module.layout(ty)?.align.bytes()))?;
        Some(ByValue { argument, size: size_of_type(module, ty), align })
    });
    copies.collect()
}

//! Exceptions in the Itanium style: `invoke`, `landingpad` and `resume`.
//!
//! Each invoke gets a landing block of its own, which takes over the unwinder's registers and jumps to the IR's pad.
//! So the allocator can put moves on that edge like on any other; blocks that stay empty are removed later.

use palisade_ir::{Constant, ConstantKind};

use super::*;
use crate::fragment::{Clause, TypeInfo};

#[derive(Default)]
pub(super) struct Exceptions {
    selectors: FxHashMap<TypeInfo, u32>,
    pads: FxHashMap<BlockId, Pad>,
}

#[derive(Clone, Copy)]
struct Pad {
    handler: u32,
    /// The pad's first two parameters: the exception and the selector.
    params: [Val; 2],
}

impl Lowerer<'_> {
    pub(super) fn invoke(&mut self, inst: InstId) -> Result<()> {
        let call = self.body.as_call(inst).expect("an invoke");
        let &[.., normal, unwind] = self.body.operands(inst) else { unreachable!("an invoke has two targets") };
        let [normal, unwind] = [normal, unwind].map(|target| target.as_block().expect("a label"));
        let pad = self.pad(unwind)?;
        if let Some(result) = self.inline_call(inst, call)? {
            self.define(inst, &result);
            self.b.jump(head_of(normal), &[]);
            return Ok(());
        }
        let mut outgoing = self.plan_call(call, self.body.insts[inst].ty)?;
        self.emit_invoke(&mut outgoing, pad.handler);
        let (returned, unwound) = (self.b.new_block(), self.b.new_block());
        self.b.end_block(End::Invoke, [Edge::to(returned), Edge::to(unwound)]);

        self.b.switch_to(unwound);
        self.b.blocks[unwound].is_cold = true;
        let regs = self.isa.exception_regs();
        let thrown =
            [0, 1].map(|index| self.b.emit(Node::new(Op::Receive(regs[index]), self.b.ty(pad.params[index]), [])));
        self.restore_stack_pointer(&outgoing);
        self.b.jump(head_of(unwind), &thrown);

        self.b.switch_to(returned);
        let result = self.call_result(&outgoing);
        self.define(inst, &result);
        self.b.jump(head_of(normal), &[]);
        Ok(())
    }

    fn pad(&mut self, block: BlockId) -> Result<Pad> {
        if let Some(&pad) = self.exceptions.pads.get(&block) {
            return Ok(pad);
        }
        let body = self.body;
        let first = body.blocks[block]
            .insts
            .iter()
            .find(|&&inst| !matches!(body.insts[inst].op, ir::Op::Phi(_) | ir::Op::Debug(_)));
        let first = *first.expect("a block has a terminator");
        let ir::Op::LandingPad { cleanup } = body.insts[first].op else {
            return Err(Error::unsupported(format!(
                "the `{}` instruction is not supported",
                body.insts[first].op.keyword()
            )));
        };
        let clauses = body.operands(first).iter().filter_map(|clause| clause.as_constant());
        let clauses = clauses.map(|clause| self.clause(clause)).collect::<Result<_>>()?;
        self.b.tables.handlers.push(Handler { cleanup, clauses });
        let params = [self.b.word, Ty::I32].map(|ty| self.b.add_param(head_of(block), ty));
        let pad = Pad { handler: self.b.tables.handlers.len() as u32 - 1, params };
        self.exceptions.pads.insert(block, pad);
        Ok(pad)
    }

    fn clause(&mut self, clause: Constant) -> Result<Clause> {
        let data = &self.module.constants[clause];
        if self.module.types.is_pointer(data.ty) {
            return Ok(Clause::Catch { selector: self.selector(clause)?, type_info: self.type_info(clause)? });
        }
        match data.kind {
            ConstantKind::Zero => {
                Ok(Clause::Filter(vec![None; self.module.types.member_count(data.ty).min(1) as usize]))
            }
            _ => {
                data.operands().iter().map(|&member| self.type_info(member)).collect::<Result<_>>().map(Clause::Filter)
            }
        }
    }

    fn type_info(&self, constant: Constant) -> Result<TypeInfo> {
        match self.module.constants[constant].kind {
            ConstantKind::Zero => Ok(None),
            ConstantKind::Global(global) => Ok(Some(global)),
            _ => Err(Error::unsupported("an exception type that is neither a global nor null is not supported")),
        }
    }

    /// The number that stands for an exception type in this function.
    pub(super) fn selector(&mut self, type_info: Constant) -> Result<u32> {
        let (type_info, next) = (self.type_info(type_info)?, self.exceptions.selectors.len() as u32 + 1);
        Ok(*self.exceptions.selectors.entry(type_info).or_insert(next))
    }

    pub(super) fn landing_pad(&mut self, block: BlockId, ty: Type) -> Lowered {
        let params = self.exceptions.pads[&block].params;
        if self.part_types(ty).iter().copied().ne(params.map(|param| self.b.ty(param))) {
            return self.refuse(format_args!("a `landingpad` of type {}", self.module.display_type(ty)), ty);
        }
        Lowered { ty, parts: params[..].into() }
    }

    pub(super) fn resume(&mut self, thrown: Value) -> Result<()> {
        // There the C++ library keeps the exceptions whose cleanups are running, and must be told that one has ended.
        let personality = self.module.globals[self.function].as_function().and_then(|function| function.personality);
        let is_cxx = |routine: Constant| {
            self.module
                .as_global(routine.into())
                .is_some_and(|routine| self.module.global_name(routine) == b"__gxx_personality_v0")
        };
        if self.abilities.contains(Abilities::ENDS_CLEANUPS) && personality.is_some_and(is_cxx) {
            return self.raise("__cxa_end_cleanup", None);
        }
        match self.value(thrown)?.parts.first() {
            Some(&exception) if self.b.ty(exception) == self.b.word => {
                self.raise("_Unwind_Resume", Some(&Lowered::one(Type::PTR, exception)))
            }
            _ => Err(Error::unsupported("a `resume` whose value does not start with a pointer is not supported")),
        }
    }
}

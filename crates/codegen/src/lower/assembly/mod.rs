//! Inline assembly and `asm goto`, and the other calls that only the target can lower.

mod assign;
mod constraint;
mod operand;
mod stage;
mod template;

use palisade_ir::{Call, CastOp, ConstantKind, InlineAsm};

use self::assign::ExtendedStack;
use self::constraint::Role;
use self::operand::{EXTENDED, Operand, Way};
use super::switch::Case;
use super::*;
use crate::assembly::{Binding, Chunk, Dialect, Spelled, Statement, Term, Wrapping, label_name, without_comments};
use crate::isa::Extended;
use crate::{Reg, RegClass, RegSet};

/// Choosing registers compares operands with each other. GCC allows 30.
const CONSTRAINT_LIMIT: usize = 1024;

/// A statement as it is written.
#[derive(Clone, Copy)]
struct Source<'a> {
    template: &'a [u8],
    constraints: &'a [u8],
    dialect: Dialect,
    is_like_call: bool,
}

impl<'a> Lowerer<'a> {
    fn source(&self, asm: &InlineAsm) -> Result<Source<'a>> {
        if asm.unwinds {
            return Err(Error::unsupported("inline assembly that may `unwind` is not supported"));
        }
        let names = &self.module.names;
        Ok(Source {
            template: &names[asm.template],
            constraints: &names[asm.constraints],
            dialect: if asm.intel_dialect { Dialect::Intel } else { Dialect::Default },
            is_like_call: asm.align_stack,
        })
    }

    pub(super) fn inline_assembly(&mut self, asm: &InlineAsm, ty: Type, call: Call<'_>) -> Result<Lowered> {
        Ok(self.assembly_statement(self.source(asm)?, (ty, call), 0)?.0)
    }

    /// The statement itself always falls through, with the number of the label that it chose. So its outputs are
    /// defined in one place, and no pass has to know of edges that leave the middle of an instruction.
    pub(super) fn call_branch(&mut self, inst: InstId) -> Result<()> {
        let call = self.body.as_call(inst).expect("a `callbr`");
        let callee = call.callee.as_constant().map(|callee| &self.module.constants[callee].kind);
        let Some(ConstantKind::InlineAsm(asm)) = callee else {
            return Err(Error::unsupported("a `callbr` of anything but inline assembly is not supported"));
        };
        let targets: Vec<BlockId> = self.body.operands(inst).iter().filter_map(|operand| operand.as_block()).collect();
        let (result, label) =
            self.assembly_statement(self.source(asm)?, (self.body.insts[inst].ty, call), targets.len() - 1)?;
        self.define(inst, &result);
        let case = |(number, &target)| Case { low: number, high: number, target: head_of(target), weight: 1.0 };
        match label {
            Some(label) => {
                self.switch(label, (1..).zip(&targets[1..]).map(case).collect(), Some((head_of(targets[0]), 4.0)))
            }
            None => self.b.jump(head_of(targets[0]), &[]),
        }
        Ok(())
    }

    /// Returns the result and, if there are labels, the number of the one that was taken.
    fn assembly_statement(
        &mut self,
        source: Source<'_>,
        site: (Type, Call<'_>),
        labels: usize,
    ) -> Result<(Lowered, Option<Val>)> {
        let (dialect, ty) = (source.dialect, site.0);
        let written = constraint::parse(source.constraints);
        if written.len() > CONSTRAINT_LIMIT {
            return Ok((
                self.refuse(format_args!("inline assembly with over {CONSTRAINT_LIMIT} constraints"), ty),
                None,
            ));
        }

        let is_blank = without_comments(source.template).trim_ascii().is_empty();
        let (mut operands, clobbers) = (self.assembly_operands(&written, site, is_blank)?, self.clobbers(&written)?);
        let is_free = |operand: &Operand<'_>| match operand.way {
            Way::Regs { pool, .. } => pool.len() > 1,
            Way::Memory | Way::Address | Way::Constant(_) => true,
            _ => false,
        };
        if is_blank && clobbers.regs.is_empty() && operands.iter().all(is_free) {
            return Ok((self.blank_statement(ty, &operands), None));
        }
        self.assign_regs(&mut operands, clobbers.regs)?;
        stage::assign_banks(&mut operands, &clobbers)?;
        let stack = assign::extended_stack(&operands, &clobbers)?;
        let mut inputs = self.statement_inputs(&operands, &stack);
        let outputs = operands.iter().filter(|operand| operand.is_output() && !matches!(operand.way, Way::Memory));
        let outputs: RegSet = outputs.flat_map(|output| output.regs.iter().copied()).collect();
        let mut wrapping = wide_vectors(&operands);
        if labels > 0 {
            wrapping.labels = Some((self.label_reg(&operands)?, labels));
        }

        let mut bindings: Vec<_> = (0..operands.len()).map(|index| self.binding(&operands, index, &stack)).collect();
        bindings.extend((0..labels).map(|index| Binding::Label(label_name(index))));
        let label_reg = wrapping.labels.map(|(reg, _)| reg);
        wrapping.staged = self.staged_operands(&operands, &bindings);
        if !wrapping.staged.is_empty() {
            let reg = self.stage_reg(&operands, clobbers.regs | label_reg)?;
            inputs.push((reg, self.stage_address(0, operands.len())));
            wrapping.stage = Some(reg);
        }
        let text = template::expand(source.template, &bindings, dialect, self.isa)?;
        let chunks = self.isa.translate(&text, dialect, &wrapping);

        let mut clobbers = clobbers.regs | outputs | label_reg;
        if wrapping.has_wide_vectors() {
            clobbers |= RegClass::Float.regs();
        }
        let frame_pointer = self.isa.frame_regs()[1];
        self.frame.lends_frame_pointer |=
            clobbers.contains(frame_pointer) || inputs.iter().any(|input| input.0 == frame_pointer);
        let is_text = chunks.iter().any(|chunk| matches!(chunk, Chunk::Text(_)));
        self.b.tables.traits.defines_labels |= is_text && (labels > 0 || text.contains(&b':'));
        let op = self.isa.statement_op(source.is_like_call && is_text && !self.frame.is_naked);
        self.b.statement(op, &inputs, Statement { chunks, clobbers, passed: 0 });
        let label = label_reg.map(|reg| self.b.receive(reg, Ty::I32));
        Ok((self.statement_outputs(ty, &operands, &stack), label))
    }

    /// No code reads the operands, so each may stay in whatever register it has.
    fn blank_statement(&mut self, ty: Type, operands: &[Operand<'_>]) -> Lowered {
        let (op, mut tied) = (self.isa.opaque_op(), vec![None; operands.len()]);
        for operand in operands.iter().filter(|operand| !operand.is_output() || matches!(operand.way, Way::Memory)) {
            let Some(mut value) = self.operand_value(operand, operands) else { continue };
            for part in &mut value.parts {
                *part = self.b.unary(op, if operand.tie.is_some() { self.b.ty(*part) } else { Ty::Void }, *part);
            }
            if let Some(output) = operand.tie {
                tied[output] = Some(value);
            }
        }
        self.b.statement(self.isa.statement_op(false), &[], Statement::default());
        let values = operands.iter().zip(tied).map(|(operand, tied)| match operand.way {
            Way::Regs { carrier, .. } if operand.is_output() => Some(tied.unwrap_or_else(|| self.zero(carrier))),
            _ => None,
        });
        let values = values.collect();
        self.deliver_outputs(ty, operands, values)
    }

    /// What the operand's registers must hold when the statement starts.
    fn operand_value(&mut self, operand: &Operand<'_>, all: &[Operand<'_>]) -> Option<Lowered> {
        let (argument, is_indirect) = (operand.argument.clone()?, operand.written.is_indirect);
        let value = |this: &mut Self| match is_indirect {
            true => this.load_plain(operand.ty, argument.parts[0]),
            false => argument.clone(),
        };
        match (&operand.way, operand.tie) {
            (Way::Memory, Some(output)) => {
                let value = value(self);
                self.store_plain(&value, all[output].argument.as_ref()?.parts[0]);
                None
            }
            (Way::Memory, None) if !is_indirect => Some(Lowered::one(Type::PTR, self.in_memory(&argument))),
            (Way::Memory | Way::Address, _) => Some(argument),
            (Way::Constant(_) | Way::Flag(_), _) => None,
            _ if operand.is_output() => None,
            (Way::Regs { carrier, .. } | Way::Bank { carrier, .. }, _) => {
                let value = value(self);
                let value = self.canonical(value);
                Some(self.reinterpret(*carrier, &value))
            }
            (Way::Extended(_), _) if operand.ty != EXTENDED => {
                let value = value(self);
                Some(self.cast(CastOp::FpExt, EXTENDED, &value))
            }
            _ => Some(value(self)),
        }
    }

    /// Fills the `x86_fp80` unit's stack, and returns what goes in registers.
    fn statement_inputs(&mut self, operands: &[Operand<'_>], stack: &ExtendedStack) -> Vec<(Reg, Val)> {
        let mut values: Vec<_> = operands.iter().map(|operand| self.operand_value(operand, operands)).collect();
        for (index, operand) in operands.iter().enumerate() {
            if let Some(value) = values[index].take_if(|_| self.staged_type(operand).is_some()) {
                let address = self.stage_address(index, operands.len());
                self.store_plain(&value, address);
            }
        }
        for value in stack.inputs.iter().rev().flat_map(|&index| &values[index]) {
            self.extended(Extended::Push, Type::VOID, &[value]);
        }
        let given = operands.iter().zip(values).filter_map(|(operand, value)| Some((operand, value?)));
        given.flat_map(|(operand, value)| operand.regs.iter().copied().zip(value.parts)).collect()
    }

    fn binding(&self, operands: &[Operand<'_>], index: usize, stack: &ExtendedStack) -> Binding {
        let operand = &operands[index];
        match operand.way {
            Way::Regs { carrier, .. } => Binding::Reg { reg: operand.regs[0], bytes: self.size_of(carrier) as u32 },
            Way::Bank { ref bank, carrier } => {
                let number = match operand.tie.map(|output| &operands[output].way) {
                    Some(Way::Bank { bank, .. }) => bank.numbers.start,
                    _ => bank.numbers.start,
                };
                let ty = if bank.like == RegClass::Int { operand.ty } else { carrier };
                Binding::InBank { name: bank.name, number, bytes: self.size_of(ty) as u32 }
            }
            Way::RegPair([reg, _]) => Binding::Reg { reg, bytes: self.b.word.bytes() },
            Way::Extended(depth) => {
                Binding::Extended(depth.unwrap_or(stack.inputs.iter().take_while(|&&at| at != index).count() as u8))
            }
            Way::Flag(_) => Binding::Flag,
            Way::Memory | Way::Address => Binding::Memory(operand.regs[0]),
            Way::Constant(ref binding) => binding.clone(),
        }
    }

    /// Must come straight after the statement.
    fn statement_outputs(&mut self, ty: Type, operands: &[Operand<'_>], stack: &ExtendedStack) -> Lowered {
        let mut values = vec![None; operands.len()];
        for (operand, value) in operands.iter().zip(&mut values).filter(|pair| pair.0.is_output()) {
            let ty = match operand.way {
                _ if self.staged_type(operand).is_some() => continue,
                Way::Regs { carrier, .. } => carrier,
                Way::RegPair(_) => operand.ty,
                _ => continue,
            };
            let parts = operand.regs.iter().zip(self.part_types(ty)).map(|(&reg, part)| self.b.receive(reg, part));
            *value = Some(Lowered { ty, parts: parts.collect() });
        }
        for (operand, value) in operands.iter().zip(&mut values) {
            if let Way::Flag(condition) = operand.way {
                *value = Some(Lowered::one(Type::I32, self.isa.read_flag(self.b, condition)));
            }
        }
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.is_output()) {
            if let Some(carrier) = self.staged_type(operand) {
                let address = self.stage_address(index, operands.len());
                let read = if carrier == Type::I64 { self.bits_type(operand.ty) } else { carrier };
                values[index] = Some(self.load_plain(read, address));
            }
        }
        stack.outputs.iter().for_each(|&index| values[index] = Some(self.extended(Extended::Pop, EXTENDED, &[])));
        (0..stack.left_over).for_each(|_| _ = self.extended(Extended::Pop, EXTENDED, &[]));
        self.deliver_outputs(ty, operands, values)
    }

    /// Stores the outputs that have an address, and gathers the others into the result.
    fn deliver_outputs(&mut self, ty: Type, operands: &[Operand<'_>], values: Vec<Option<Lowered>>) -> Lowered {
        let mut results = Vec::new();
        for (operand, value) in operands.iter().zip(values) {
            let value = match (value, &operand.way) {
                (None, _) => continue,
                (Some(value), Way::Extended(_)) if operand.ty != EXTENDED => {
                    self.cast(CastOp::FpTrunc, operand.ty, &value)
                }
                (Some(value), _) => self.reinterpret(operand.ty, &value),
            };
            match &operand.argument {
                Some(address) => self.store_plain(&value, address.parts[0]),
                None => results.push(value),
            }
        }
        self.aggregate(ty, results)
    }

    pub(super) fn target_intrinsic(&mut self, name: &[u8], ty: Type, call: Call<'_>) -> Result<Lowered> {
        let args = self.values(call.arguments)?;
        let args: Vec<Lowered> = args.into_iter().map(|arg| self.canonical(arg)).collect();
        let (parts, result): (Vec<&[Val]>, _) = (args.iter().map(|arg| &arg.parts[..]).collect(), self.part_types(ty));
        if let Some(parts) = self.isa.target_intrinsic(self.b, name, &parts, &result) {
            return Ok(Lowered { ty, parts: parts.into() });
        }
        let Some(spelled) = self.spelled_intrinsic(name, ty, &args) else {
            return Ok(self.refuse(format_args!("the intrinsic @{}", String::from_utf8_lossy(name)), ty));
        };
        let (template, constraints) = (spelled.template.as_bytes(), spelled.constraints.as_bytes());
        let source = Source { template, constraints, dialect: Dialect::Default, is_like_call: spelled.uses_stack };
        Ok(self.assembly_statement(source, (ty, call), 0)?.0)
    }

    /// The verifier knows no signatures of the target's intrinsics, so the operands are counted here.
    fn spelled_intrinsic(&self, name: &[u8], ty: Type, args: &[Lowered]) -> Option<Spelled> {
        let term = |ty: Type, constant| match self.shape(ty) {
            Shape::Int(_) => Some(Term::Int(constant)),
            Shape::Float(_) => Some(Term::Float),
            Shape::Vector { element: Type::I1, .. } => Some(Term::Mask),
            Shape::Vector { .. } => Some(Term::Vector { bits: self.module.bit_width(ty)? }),
            _ => None,
        };
        let fields = self.module.types.as_struct(ty).map_or(std::slice::from_ref(&ty), |body| &body.fields);
        let results = fields.iter().filter(|_| ty != Type::VOID).map(|&ty| term(ty, None));
        let results = results.collect::<Option<Vec<_>>>()?;
        let args = args.iter().map(|arg| term(arg.ty, self.b.constant(*arg.parts.first()?)));
        let args = args.collect::<Option<Vec<_>>>()?;
        let spelled = self.isa.spell_intrinsic(name, &args, &results)?;
        let written = constraint::parse(spelled.constraints.as_bytes());
        let count = |role| written.iter().filter(|written| written.role == role).count();
        let ties_nothing = results.is_empty() && written.iter().any(|written| written.tie(0).is_some());
        (count(Role::Output) == results.len() && count(Role::Input) == args.len() && !ties_nothing).then_some(spelled)
    }

    pub(super) fn set_jump(&mut self, buffer: Val) -> Val {
        let traits = &mut self.b.tables.traits;
        (traits.returns_twice, traits.needs_frame_pointer, self.frame.allows_tail_calls) = (true, true, false);
        self.isa.set_jump(self.b, buffer)
    }

    /// A `naked` function has no frame and saves nothing, so its body can be nothing but assembly.
    pub(super) fn enter_naked(&mut self) -> Result<()> {
        let is_allowed = |inst| match self.body.as_call(inst) {
            Some(call) if self.intrinsic_of(call.callee) == Some(ir::Intrinsic::Trap) => true,
            Some(call) => (call.callee.as_constant())
                .is_some_and(|callee| matches!(self.module.constants[callee].kind, ConstantKind::InlineAsm(_))),
            None => matches!(self.body.insts[inst].op, ir::Op::Unreachable | ir::Op::Ret | ir::Op::Debug(_)),
        };
        if !self.body.all_insts().all(is_allowed) {
            return Err(Error::unsupported("a `naked` function with anything but inline assembly is not supported"));
        }
        (self.b.tables.traits, self.frame.is_naked) =
            (Traits { marks: self.b.tables.traits.marks, ..Traits::default() }, true);
        Ok(())
    }

    /// Only when all is lowered is it known whether the function needs its frame pointer.
    pub(super) fn check_frame_pointer(&self) -> Result<()> {
        if self.frame.lends_frame_pointer && self.b.tables.traits.needs_frame_pointer {
            return Err(Error::unsupported(
                "inline assembly cannot have the frame pointer of a function that needs it",
            ));
        }
        Ok(())
    }
}

fn wide_vectors(operands: &[Operand<'_>]) -> Wrapping {
    let mut wrapping = Wrapping::default();
    for operand in operands {
        if let [lower, upper] = operand.regs[..]
            && lower.class() == RegClass::Float
        {
            if operand.is_output() { &mut wrapping.wide_outputs } else { &mut wrapping.wide_inputs }
                .push([lower, upper]);
        }
    }
    wrapping
}

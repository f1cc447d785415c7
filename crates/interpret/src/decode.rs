//! Turns a verified function into [`Code`], at its first call.
//!
//! An instruction that the interpreter lacks is refused when it is reached, not here.

mod call;
mod flow;
mod value;

use palisade_ir::{
    AttrKind, BlockId, Body, Constant, Flags, GlobalId, InstId, Intrinsic, Op, Table, Type, Value, ValueKind,
};
use palisade_semantics::Meaning;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Code, Local, Operand, Register, Signature, Source, Step};
use crate::machine::Machine;
use crate::origin::Site;
use crate::promise::Promise;
use crate::shape::size_of_type;
use crate::stop::{Result, Stop};
use crate::word::{Word, origin_of};

const REGISTER_LIMIT: usize = 1 << 24;
/// What a frame, and each variable in it, costs under the stack limit besides its registers and bytes.
pub const STACK_OVERHEAD_BYTES: u64 = 48;

pub fn decode<'m>(machine: &mut Machine<'m>, function: GlobalId) -> Result<Code<'m>> {
    let module = machine.module;
    let body = module.body(function)?.expect("only defined functions are decoded");
    let header = module.globals[function].as_function().expect("a function");
    let attributes = module.attributes.of_function(header.attributes);
    let code = Code {
        function,
        body: Default::default(),
        steps: Vec::new(),
        sources: Vec::new(),
        registers: Vec::new(),
        operands: Vec::new(),
        signatures: Table::filled(body.insts.len(), Signature { inputs: 0..0, result: Operand::NONE, meaning: None }),
        promises: Vec::new(),
        switches: Vec::new(),
        labels: Vec::new(),
        calls: Vec::new(),
        locals: Vec::new(),
        parameter_words: 0,
        by_value: call::by_value(module, header.attributes),
        convention: header.convention,
        is_variadic: module.types.as_function(module.globals[function].value_type).is_some_and(|ty| ty.variadic),
        may_return: !attributes.has(AttrKind::NoReturn),
        may_unwind: !attributes.has(AttrKind::NoUnwind),
        stack_bytes: 0,
    };
    let mut decoder = Decoder {
        machine,
        body: &body,
        code,
        inst: None,
        parameters: Vec::new(),
        constants: FxHashMap::default(),
        numbers: FxHashMap::default(),
        flow: flow::Flow::new(&body),
    };
    decoder.function()?;
    let code = decoder.code;
    Ok(Code { body, ..code })
}

struct Decoder<'d, 'm> {
    machine: &'d mut Machine<'m>,
    body: &'d Body,
    code: Code<'m>,
    /// The instruction that new steps come from.
    inst: Option<InstId>,
    parameters: Vec<Operand>,
    constants: FxHashMap<Constant, Operand>,
    numbers: FxHashMap<u64, Register>,
    flow: flow::Flow,
}

impl Decoder<'_, '_> {
    fn function(&mut self) -> Result<()> {
        let body = self.body;
        self.parameters = body.param_types.iter().map(|&ty| self.reserve(ty)).collect::<Result<_>>()?;
        self.code.parameter_words = self.code.registers.len();
        for inst in body.all_insts() {
            self.code.signatures[inst].result = self.reserve(body.insts[inst].ty)?;
        }
        self.check_parameters();
        let mut variables = self.find_locals();
        for (index, &block) in body.layout.iter().enumerate() {
            self.start_block(block);
            for &inst in &body.blocks[block].insts {
                self.inst = Some(inst);
                if !variables.remove(&inst) {
                    self.instruction(inst, block, body.layout.get(index + 1).copied())?;
                }
            }
        }
        self.resolve_labels();
        let own_bytes = self.code.registers.len() as u64 * 8 + STACK_OVERHEAD_BYTES;
        let cost = |local: &Local| local.size.saturating_add(STACK_OVERHEAD_BYTES);
        self.code.stack_bytes = self.code.locals.iter().map(cost).fold(own_bytes, u64::saturating_add);
        Ok(())
    }

    /// Lists the `alloca`s that a frame is born with.
    fn find_locals(&mut self) -> FxHashSet<InstId> {
        let (body, module) = (self.body, self.machine.module);
        let starts = body.all_insts().filter(|&inst| self.intrinsic(inst) == Some(Intrinsic::LifetimeStart));
        let started: FxHashSet<Value> = starts.map(|inst| body.operands(inst)[1]).collect();
        for &inst in &body.blocks[body.layout[0]].insts {
            let Op::Alloca { allocated, align, .. } = body.insts[inst].op else { continue };
            let Some(count) = self.unsigned(body.operands(inst)[0]) else { continue };
            self.code.locals.push(Local {
                inst,
                register: self.code.signatures[inst].result.start,
                size: size_of_type(module, allocated).saturating_mul(count),
                align: align.bytes(),
                starts_live: !started.contains(&inst.into()),
            });
        }
        self.code.locals.iter().map(|local| local.inst).collect()
    }

    fn instruction(&mut self, inst: InstId, block: BlockId, next: Option<BlockId>) -> Result<()> {
        let (op, result) = (self.body.insts[inst].op, self.code.signatures[inst].result);
        match op {
            Op::Debug(_) | Op::Fence(..) => {}
            Op::Phi(flags) => self.promise(result, Promise::of_flags(flags)),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call(inst, block, next)?,
            Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr => self.terminator(inst, block, next)?,
            _ => {
                let inputs = self.operands(self.body.operands(inst))?;
                self.set_inputs(inst, &inputs);
                self.emit_together(|decoder| decoder.value(inst, &inputs, result))?;
                if let Op::Load(_) = op {
                    self.promise(result, Promise::of_load(self.machine.module, self.body, inst));
                }
            }
        }
        Ok(())
    }

    fn emit(&mut self, step: Step) {
        self.code.steps.push(step);
        self.code.sources.push(Source { inst: self.inst, next: self.code.steps.len() as u32 });
    }

    /// Emits steps that one execution of the instruction in full stands in for.
    fn emit_together(&mut self, emit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.code.steps.len();
        emit(self)?;
        let next = self.code.steps.len() as u32;
        self.code.sources[start..].iter_mut().for_each(|source| source.next = next);
        Ok(())
    }

    fn emit_move(&mut self, to: Register, from: Register, count: u32) {
        match count {
            0 => {}
            1 => self.emit(Step::Move { to, from }),
            _ => self.emit(Step::MoveMany { to, from, count }),
        }
    }

    /// Checks a value in place.
    fn promise(&mut self, value: Operand, promise: Promise) {
        if !promise.is_empty() && value.len != 0 {
            self.emit(Step::Promise { value: value.start, index: self.code.promises.len() as u32 });
            self.code.promises.push(promise.about(self.machine.module, value));
        }
    }

    /// Checks a value that has other uses, which must not see it turn to poison.
    fn promised(&mut self, value: Operand, promise: Promise) -> Result<Operand> {
        let checked = if promise.can_poison() { self.copy_of(value)? } else { value };
        self.promise(checked, promise);
        Ok(checked)
    }

    fn copy_of(&mut self, value: Operand) -> Result<Operand> {
        let copy = self.reserve(value.ty)?;
        self.emit_move(copy.start, value.start, value.len);
        Ok(copy)
    }

    fn reserve(&mut self, ty: Type) -> Result<Operand> {
        let (start, len) = (self.code.registers.len(), self.machine.shapes.of(ty)?.words);
        if start + len as usize > REGISTER_LIMIT {
            let message = format!("a function may have at most {REGISTER_LIMIT} scalars or limbs in its values");
            return Err(Box::new(Stop::Unsupported(message)));
        }
        self.code.registers.resize(start + len as usize, Word::ZERO);
        Ok(Operand { ty, start: start as u32, len, is_constant: false })
    }

    fn set_inputs(&mut self, inst: InstId, inputs: &[Operand]) {
        let start = self.code.operands.len() as u32;
        self.code.operands.extend(inputs);
        self.code.signatures[inst].inputs = start..self.code.operands.len() as u32;
        self.code.signatures[inst].meaning = Meaning::of(self.machine.module, self.body, inst);
    }

    fn operands(&mut self, values: &[Value]) -> Result<Vec<Operand>> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    fn operand(&mut self, value: Value) -> Result<Operand> {
        Ok(match value.kind() {
            ValueKind::Inst(inst) => self.code.signatures[inst].result,
            ValueKind::Param(index) => self.parameters[index as usize],
            ValueKind::Constant(constant) => self.constant(constant)?,
            _ => Operand::NONE,
        })
    }

    fn constant(&mut self, constant: Constant) -> Result<Operand> {
        if let Some(&operand) = self.constants.get(&constant) {
            return Ok(operand);
        }
        let operand = Operand { is_constant: true, ..self.reserve(self.machine.module.constants[constant].ty)? };
        let words = self.machine.constant(constant, Site { global: self.code.function, inst: self.inst })?;
        self.code.registers[operand.range()].copy_from_slice(&words);
        // Each use of undef or poison is an origin of its own.
        if origin_of(&words).is_none() {
            self.constants.insert(constant, operand);
        }
        Ok(operand)
    }

    fn number(&mut self, number: u64) -> Register {
        *self.numbers.entry(number).or_insert_with(|| {
            self.code.registers.push(Word::plain(number));
            self.code.registers.len() as Register - 1
        })
    }

    fn unsigned(&self, value: Value) -> Option<u64> {
        self.machine.module.constants[value.as_constant()?].as_unsigned()
    }
}

/// Whether the flags can make a floating-point result poison.
fn has_poison_flags(flags: Flags) -> bool {
    flags.intersects(Flags::NNAN | Flags::NINF)
}

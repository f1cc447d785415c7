//! Turns x86-64 code into steps. Of an instruction that no check uses, only what it overwrites is kept.

use iced_x86::{
    ConditionCode, Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess,
    OpKind, Register,
};

use crate::step::{Condition, Convention, NOTHING, Operation, Placed, Reg, Source, Step, TEMPORARIES};

const RSP: Reg = 4;
const RBP: Reg = 5;
const ADDRESS: Reg = TEMPORARIES[0];

pub static CONVENTION: Convention = Convention {
    stack_pointer: RSP,
    frame_pointer: Some(RBP),
    check_arguments: [8, 9],
    arguments: [7, 6],
    result: 0,
    clobbered: &[0, 1, 2, 6, 7, 8, 9, 10, 11],
    clobbered_by_check: &[11],
};

pub fn decode(code: &[u8], address: u64) -> Vec<Placed> {
    let mut translator = Translator { steps: Vec::new(), inst: Instruction::new(), tests_carry: false };
    let mut factory = InstructionInfoFactory::new();
    for inst in Decoder::with_ip(64, code, address, DecoderOptions::NONE) {
        translator.inst = inst;
        let length = translator.steps.len();
        if inst.rflags_modified() != 0 {
            translator.tests_carry = inst.mnemonic() == Mnemonic::Bt;
            translator.push(Step::ForgetFlags);
        }
        if translator.transfer().or_else(|| translator.data()).is_none() {
            translator.steps.truncate(length);
            translator.overwrite(&mut factory);
        }
        if translator.steps.len() == length && inst.mnemonic() != Mnemonic::Nop {
            translator.push(NOTHING);
        }
    }
    translator.steps
}

struct Translator {
    steps: Vec<Placed>,
    inst: Instruction,
    /// The flags are those of `bt`, which is told as a comparison of the bit with 0.
    tests_carry: bool,
}

fn number(register: Register) -> Option<Reg> {
    let is_high_byte = matches!(register, Register::AH | Register::BH | Register::CH | Register::DH);
    (register.is_gpr() && !is_high_byte).then(|| register.full_register().number() as Reg)
}

impl Translator {
    fn push(&mut self, step: Step) {
        self.steps.push((self.inst.ip(), step));
    }

    fn compute(&mut self, to: Reg, operation: Operation, lhs: Source, rhs: Source) -> Source {
        self.push(Step::Compute(to, operation, lhs, rhs));
        Source::Reg(to)
    }

    fn transfer(&mut self) -> Option<()> {
        let target = self.inst.near_branch_target();
        let step = match self.inst.flow_control() {
            FlowControl::UnconditionalBranch => Step::Jump(Source::Number(target)),
            FlowControl::Call if self.inst.is_call_near() => Step::Call(Source::Number(target)),
            FlowControl::IndirectBranch => Step::Jump(self.target()),
            FlowControl::IndirectCall => Step::Call(self.target()),
            FlowControl::ConditionalBranch => Step::Branch(self.condition(), target),
            FlowControl::Return => Step::Return,
            FlowControl::Exception => Step::Trap,
            _ if matches!(self.inst.mnemonic(), Mnemonic::Int3 | Mnemonic::Hlt) => Step::Trap,
            _ => return None,
        };
        self.push(step);
        Some(())
    }

    fn target(&mut self) -> Source {
        self.source(0, TEMPORARIES[1]).unwrap_or_else(|| {
            self.push(Step::Forget(TEMPORARIES[1]));
            Source::Reg(TEMPORARIES[1])
        })
    }

    fn condition(&self) -> Condition {
        match (self.inst.condition_code(), self.tests_carry) {
            _ if !self.inst.is_jcc_short_or_near() => Condition::Other,
            (ConditionCode::e, false) | (ConditionCode::ae, true) => Condition::Equal,
            (ConditionCode::ne, false) | (ConditionCode::b, true) => Condition::NotEqual,
            (ConditionCode::b, false) => Condition::Below,
            (ConditionCode::be, false) => Condition::BelowOrEqual,
            (ConditionCode::a, false) => Condition::Above,
            (ConditionCode::ae, false) => Condition::AboveOrEqual,
            _ => Condition::Other,
        }
    }

    fn data(&mut self) -> Option<()> {
        use Mnemonic::*;
        let [_, first, second] = TEMPORARIES;
        match self.inst.mnemonic() {
            Mov if self.inst.op0_kind() == OpKind::Memory => {
                let (from, address) = (number(self.inst.op1_register()), self.address()?);
                self.push(Step::Store { from, address, bytes: self.bytes(0) });
            }
            Mov | Movzx => self.source(1, first).and_then(|value| self.write(value))?,
            Movsxd if self.inst.op1_kind() == OpKind::Memory && self.bytes(0) == 8 => {
                let (to, address) = (number(self.inst.op0_register())?, self.address()?);
                self.push(Step::Load { to, address, bytes: 4, is_signed: true });
            }
            Lea => self.address().and_then(|address| self.write(address))?,
            Push if self.bytes(0) == 8 => {
                let address = self.compute(RSP, Operation::Subtract, Source::Reg(RSP), Source::Number(8));
                self.push(Step::Store { from: number(self.inst.op0_register()), address, bytes: 8 });
            }
            Pop if self.bytes(0) == 8 => {
                let to = number(self.inst.op0_register())?;
                self.push(Step::Load { to, address: Source::Reg(RSP), bytes: 8, is_signed: false });
                self.compute(RSP, Operation::Add, Source::Reg(RSP), Source::Number(8));
            }
            Leave => {
                self.push(Step::Move(RSP, Source::Reg(RBP)));
                self.push(Step::Load { to: RBP, address: Source::Reg(RSP), bytes: 8, is_signed: false });
                self.compute(RSP, Operation::Add, Source::Reg(RSP), Source::Number(8));
            }
            Cmp => {
                let step = Step::Compare(self.source(0, first)?, self.source(1, second)?);
                self.push(step);
            }
            Test | Bt => self.test_bits()?,
            _ => self.arithmetic()?,
        }
        Some(())
    }

    fn test_bits(&mut self) -> Option<()> {
        let [_, first, second] = TEMPORARIES;
        let (mut bits, mut mask) = (self.source(0, first)?, self.source(1, second)?);
        if self.inst.mnemonic() == Mnemonic::Bt {
            number(self.inst.op0_register())?;
            let place = self.compute(second, Operation::And, mask, Source::Number(u64::from(self.bytes(0)) * 8 - 1));
            (bits, mask) = (self.compute(first, Operation::ShiftRight, bits, place), Source::Number(1));
        }
        let common = self.compute(first, Operation::And, bits, mask);
        self.push(Step::Compare(common, Source::Number(0)));
        Some(())
    }

    fn arithmetic(&mut self) -> Option<()> {
        use {Mnemonic as M, Operation::*};
        let (mnemonic, [_, first, second]) = (self.inst.mnemonic(), TEMPORARIES);
        let is_whole = self.inst.op_count() > 0 && self.bytes(0) == 8;
        let operation = match mnemonic {
            M::Add | M::Inc => Add,
            M::Sub | M::Dec => Subtract,
            M::And => And,
            M::Shl | M::Shlx if is_whole => ShiftLeft,
            M::Shr | M::Shrx if is_whole => ShiftRight,
            M::Ror | M::Rol | M::Rorx if is_whole => RotateRight,
            _ => return None,
        };
        let count = self.inst.op_count();
        let lhs = self.source(count.saturating_sub(2), first)?;
        let mut rhs = if count == 1 { Source::Number(1) } else { self.source(count - 1, second)? };
        if mnemonic == M::Rol {
            rhs = self.compute(second, Subtract, Source::Number(64), rhs);
        }
        let result = self.compute(first, operation, lhs, rhs);
        self.write(result)
    }

    fn bytes(&self, operand: u32) -> u8 {
        match self.inst.op_kind(operand) {
            OpKind::Register => self.inst.op_register(operand).size() as u8,
            OpKind::Memory => self.inst.memory_size().size() as u8,
            _ => 8,
        }
    }

    fn narrow(&mut self, to: Reg, value: Source, bytes: u8) -> Source {
        if bytes == 8 { value } else { self.compute(to, Operation::And, value, Source::Number((1 << (bytes * 8)) - 1)) }
    }

    fn source(&mut self, operand: u32, to: Reg) -> Option<Source> {
        let bytes = self.bytes(operand);
        match self.inst.op_kind(operand) {
            OpKind::Register => Some(self.narrow(to, Source::Reg(number(self.inst.op_register(operand))?), bytes)),
            OpKind::Memory if bytes.is_power_of_two() && bytes <= 8 => {
                let address = self.address()?;
                self.push(Step::Load { to, address, bytes, is_signed: false });
                Some(Source::Reg(to))
            }
            _ => Some(self.narrow(to, Source::Number(self.inst.try_immediate(operand).ok()?), self.bytes(0).min(8))),
        }
    }

    /// A write of less than 32 bits keeps the rest of its register.
    fn write(&mut self, value: Source) -> Option<()> {
        let to = number(self.inst.op0_register()).filter(|_| self.bytes(0) >= 4)?;
        let value = self.narrow(to, value, self.bytes(0));
        self.push(Step::Move(to, value));
        Some(())
    }

    fn address(&mut self) -> Option<Source> {
        let inst = self.inst;
        if matches!(inst.memory_segment(), Register::FS | Register::GS) {
            return None;
        }
        if inst.is_ip_rel_memory_operand() {
            return Some(Source::Number(inst.ip_rel_memory_address()));
        }
        let part = |register: Register| match register {
            Register::None => Some(Source::Number(0)),
            _ => number(register).filter(|_| register.is_gpr64()).map(Source::Reg),
        };
        let (base, index) = (part(inst.memory_base())?, part(inst.memory_index())?);
        let scaled = self.compute(
            ADDRESS,
            Operation::ShiftLeft,
            index,
            Source::Number(inst.memory_index_scale().ilog2().into()),
        );
        let sum = self.compute(ADDRESS, Operation::Add, base, scaled);
        Some(self.compute(ADDRESS, Operation::Add, sum, Source::Number(inst.memory_displacement64())))
    }

    fn overwrite_memory(&mut self) {
        let is_named = self.inst.op_kinds().any(|kind| kind == OpKind::Memory);
        let bytes = u8::try_from(self.inst.memory_size().size()).ok().filter(|&bytes| bytes != 0 && is_named);
        if let Some((bytes, address)) = bytes.zip(self.address()) {
            return self.push(Step::Store { from: None, address, bytes });
        }
        number(self.inst.memory_base()).into_iter().for_each(|base| self.push(Step::Lose(base)));
        self.push(Step::StoreAnywhere);
    }

    fn overwrite(&mut self, factory: &mut InstructionInfoFactory) {
        let inst = self.inst;
        let writes =
            |access| !matches!(access, OpAccess::None | OpAccess::Read | OpAccess::CondRead | OpAccess::NoMemAccess);
        let info = factory.info(&inst);
        let sources = (0..inst.op_count()).filter(|&operand| info.op_access(operand) != OpAccess::Write);
        sources.filter_map(|operand| number(inst.op_register(operand))).for_each(|reg| self.push(Step::Lose(reg)));
        // The one call that gets here is a system call.
        if inst.flow_control() != FlowControl::Next || info.used_memory().iter().any(|memory| writes(memory.access())) {
            self.overwrite_memory();
        }
        for used in info.used_registers().iter().filter(|used| writes(used.access())) {
            number(used.register().full_register()).into_iter().for_each(|reg| self.push(Step::Forget(reg)));
        }
        let is_written = inst.op_count() > 0 && matches!(info.op0_access(), OpAccess::Write | OpAccess::ReadWrite);
        if let Some(to) = number(inst.op0_register()).filter(|_| is_written && inst.op0_register().is_gpr32()) {
            self.narrow(to, Source::Reg(to), 4);
        }
        if inst.rflags_modified() != 0 {
            self.push(Step::ForgetFlags);
        }
    }
}

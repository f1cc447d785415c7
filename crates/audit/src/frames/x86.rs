//! Turns x86-64 code into effects. What clearing is made of is followed exactly; of the rest, what it reads and writes.

use iced_x86::{
    ConditionCode, Decoder, DecoderOptions, EncodingKind, FlowControl, Instruction, InstructionInfoFactory, Mnemonic,
    OpAccess, OpKind, Register,
};

use super::effect::{Address, Code, Convention, Effect, Operand, Reg, Transfer, regs, span};

const RSP: Reg = 4;
const RBP: Reg = 5;
const XMM: Reg = 16;
/// The upper halves of `ymm0` to `ymm15`, which SSE instructions leave alone.
const UPPER: Reg = 32;
const X87: Reg = 48;
/// The registers of MMX, AVX-512 and AMX. No wipe of these is recognised.
const OTHER: Reg = 49;
const TEMPORARY: Reg = 50;

/// The x87 stack has eight registers, of which two may hold results.
const X87_WIPE_LENGTH: usize = 6;

pub static CONVENTION: Convention = Convention {
    stack_pointer: RSP,
    red_zone_bytes: 128,
    clobbered: regs(&[0, 1, 2, 6, 7]) | span(8, 4) | span(XMM, 16),
    scratch: regs(&[0, 1, 2, 6, 7, X87, OTHER]) | span(8, 4) | span(XMM, 32),
    arguments: regs(&[1, 2, 6, 7, 8, 9, 10]) | span(XMM, 8) | span(UPPER, 8),
    results: regs(&[0, 2, XMM, XMM + 1, UPPER]),
};

pub fn decode(code: &mut Code, bytes: &[u8]) {
    let (mut factory, mut zeros_pushed) = (InstructionInfoFactory::new(), 0);
    for inst in Decoder::with_ip(64, bytes, code.start, DecoderOptions::NONE) {
        let mut translator = Translator { code, inst };
        let transfer = translator.transfer();
        if transfer == Transfer::Next && translator.exactly().is_none() {
            translator.roughly(&mut factory);
        }
        zeros_pushed = if inst.mnemonic() == Mnemonic::Fldz { zeros_pushed + 1 } else { 0 };
        if zeros_pushed == X87_WIPE_LENGTH {
            code.push(Effect::Set(X87, Operand::Number(0)));
        }
        code.end_inst(inst.ip(), transfer);
    }
}

struct Translator<'a> {
    code: &'a mut Code,
    inst: Instruction,
}

/// The parts of a register that it covers, as the analysis numbers them.
fn parts(register: Register) -> impl Iterator<Item = Reg> {
    let number = register.full_register().number() as Reg;
    let [low, high] = match register {
        _ if register.is_gpr() => [Some(number), None],
        _ if register.is_xmm() && number < 16 => [Some(XMM + number), None],
        _ if register.is_ymm() && number < 16 => [Some(XMM + number), Some(UPPER + number)],
        _ if register.is_vector_register() || register.is_k() || register.is_mm() || register.is_tmm() => {
            [Some(OTHER), None]
        }
        _ => [None; 2],
    };
    low.into_iter().chain(high)
}

/// A general register of 32 or 64 bits, which a write replaces as a whole.
fn whole(register: Register) -> Option<Reg> {
    (register.is_gpr32() || register.is_gpr64()).then(|| register.number() as Reg)
}

impl Translator<'_> {
    fn transfer(&mut self) -> Transfer {
        let (inst, target) = (self.inst, self.inst.near_branch_target());
        match (inst.flow_control(), inst.mnemonic()) {
            _ if inst.is_invalid() => Transfer::Unknown,
            (_, Mnemonic::Nop) => Transfer::Padding,
            (_, Mnemonic::Int3 | Mnemonic::Hlt) | (FlowControl::Exception, _) => Transfer::Trap,
            (_, Mnemonic::Syscall) => Transfer::Call(Operand::Unknown),
            (FlowControl::Next, _) => Transfer::Next,
            (FlowControl::Return, Mnemonic::Ret) => Transfer::Return,
            (FlowControl::UnconditionalBranch, _) => Transfer::Jump(Operand::Number(target as i64)),
            (FlowControl::Call, Mnemonic::Call) => Transfer::Call(Operand::Number(target as i64)),
            (FlowControl::IndirectBranch, _) => Transfer::Jump(self.source(0)),
            (FlowControl::IndirectCall, _) => Transfer::Call(self.source(0)),
            (FlowControl::ConditionalBranch, _) if inst.is_jcc_short_or_near() => {
                Transfer::Branch { target, if_not_equal: inst.condition_code() == ConditionCode::ne }
            }
            _ => Transfer::Unknown,
        }
    }

    fn address(&mut self) -> Address {
        let inst = self.inst;
        if inst.is_ip_rel_memory_operand() {
            return Address::new(Operand::Number(inst.ip_rel_memory_address() as i64), 0);
        }
        let registers = [inst.memory_base(), inst.memory_index()];
        let is_plain = registers.iter().all(|&register| register == Register::None || register.is_gpr64());
        if !is_plain || matches!(inst.memory_segment(), Register::FS | Register::GS) {
            registers.into_iter().flat_map(parts).for_each(|reg| self.code.push(Effect::Use(reg)));
            return Address::new(Operand::Unknown, 0);
        }
        Address {
            base: whole(registers[0]).map_or(Operand::Number(0), Operand::Reg),
            index: whole(registers[1]).map(|reg| (reg, inst.memory_index_scale() as u8)),
            offset: inst.memory_displacement64() as i64,
        }
    }

    fn memory_bytes(&self) -> i64 {
        self.inst.memory_size().size() as i64
    }

    /// An operand that is a general register, memory or an immediate.
    fn source(&mut self, operand: u32) -> Operand {
        match self.inst.op_kind(operand) {
            OpKind::Register => parts(self.inst.op_register(operand)).next().map_or(Operand::Unknown, Operand::Reg),
            OpKind::Memory => {
                let load = Effect::Load(Some(TEMPORARY), self.address(), self.memory_bytes());
                self.code.push(load);
                Operand::Reg(TEMPORARY)
            }
            _ => self.inst.try_immediate(operand).map_or(Operand::Unknown, |number| Operand::Number(number as i64)),
        }
    }

    /// It adds no effect unless it succeeds.
    fn exactly(&mut self) -> Option<()> {
        use Mnemonic::*;
        let inst = self.inst;
        let (to_memory, top) = (inst.op0_kind() == OpKind::Memory, Address::new(Operand::Reg(RSP), 0));
        let cancels = inst.op_count() > 1
            && inst.op_register(inst.op_count() - 1) != Register::None
            && inst.op_register(inst.op_count() - 1) == inst.op_register(inst.op_count() - 2);
        match inst.mnemonic() {
            Xor | Xorps | Xorpd | Pxor | Vxorps | Vxorpd | Vpxor if cancels && inst.op0_register().size() >= 4 => {
                self.write(inst.op0_register(), Operand::Number(0));
            }
            Vzeroupper => (UPPER..UPPER + 16).for_each(|reg| self.code.push(Effect::Set(reg, Operand::Number(0)))),
            Mov | Movups | Movaps | Movdqu | Movdqa | Vmovups | Vmovaps | Vmovdqu | Vmovdqa
                if to_memory && inst.encoding() != EncodingKind::EVEX =>
            {
                self.store();
            }
            Push if inst.stack_pointer_increment() == -8 => {
                let value = self.source(0);
                self.code.push(Effect::Store(value, Address { offset: -8, ..top }, 8));
                self.code.push(Effect::Add(RSP, Address { offset: -8, ..top }));
            }
            Pop if inst.op0_register().is_gpr64() => self.pop(whole(inst.op0_register())?),
            Leave => {
                self.code.push(Effect::Set(RSP, Operand::Reg(RBP)));
                self.pop(RBP);
            }
            Cmp if inst.op0_register().is_gpr64() => {
                let compare = Effect::Compare(self.source(0), self.source(1));
                self.code.push(compare);
            }
            // A stack probe touches a page and uses nothing of it.
            Test if inst.op1_register() == Register::ESP => {}
            // What a wipe of the x87 stack is made of.
            Fldz => {}
            Fstp if inst.op0_register() == Register::ST0 => {}
            _ => self.arithmetic(whole(inst.op0_register())?)?,
        }
        Some(())
    }

    fn store(&mut self) {
        let (address, bytes, register) = (self.address(), self.memory_bytes(), self.inst.op1_register());
        if register.is_ymm() {
            for (reg, offset) in parts(register).zip([address.offset, address.offset.wrapping_add(16)]) {
                self.code.push(Effect::Store(Operand::Reg(reg), Address { offset, ..address }, 16));
            }
        } else {
            let value = self.source(1);
            self.code.push(Effect::Store(value, address, bytes));
        }
    }

    fn pop(&mut self, to: Reg) {
        self.code.push(Effect::Load(Some(TEMPORARY), Address::new(Operand::Reg(RSP), 0), 8));
        self.code.push(Effect::Add(RSP, Address::new(Operand::Reg(RSP), 8)));
        self.code.push(Effect::Set(to, Operand::Reg(TEMPORARY)));
    }

    fn arithmetic(&mut self, to: Reg) -> Option<()> {
        let (mnemonic, own) = (self.inst.mnemonic(), Operand::Reg(to));
        let effect = match mnemonic {
            Mnemonic::Mov => Effect::Set(to, self.source(1)),
            Mnemonic::Movsxd if self.inst.op1_kind() == OpKind::Memory => Effect::Set(to, self.source(1)),
            Mnemonic::Lea => Effect::Add(to, self.address()),
            Mnemonic::Add => Effect::Add(to, Address { base: self.source(1), index: Some((to, 1)), offset: 0 }),
            Mnemonic::Sub => Effect::Subtract(to, own, self.source(1)),
            _ => return None,
        };
        self.code.push(effect);
        if self.inst.op0_register().is_gpr32() {
            self.code.push(Effect::Narrow(to));
        }
        if matches!(mnemonic, Mnemonic::Add | Mnemonic::Sub) {
            self.code.push(Effect::Compare(own, Operand::Number(0)));
        }
        Some(())
    }

    fn write(&mut self, register: Register, value: Operand) {
        parts(register)
            .for_each(|reg| self.code.push(Effect::Set(reg, if reg == OTHER { Operand::Unknown } else { value })));
        if register.is_xmm() && register.number() < 16 && self.inst.encoding() == EncodingKind::VEX {
            self.code.push(Effect::Set(UPPER + register.number() as Reg, Operand::Number(0)));
        }
    }

    fn roughly(&mut self, factory: &mut InstructionInfoFactory) {
        use OpAccess::*;
        let (inst, info) = (self.inst, factory.info(&self.inst));
        let is_explicit = (0..inst.op_count()).any(|operand| inst.op_kind(operand) == OpKind::Memory);
        let is_exact = is_explicit && info.used_memory().len() == 1 && self.memory_bytes() > 0;
        let address = if is_exact { self.address() } else { Address::new(Operand::Unknown, 0) };
        let operands = || (0..inst.op_count()).map(|operand| inst.op_register(operand));
        let addressing = |register: Register| [inst.memory_base(), inst.memory_index()].contains(&register);
        for used in info.used_registers().iter().filter(|used| !matches!(used.access(), Write | CondWrite | None)) {
            let is_data = operands().any(|operand| operand.full_register() == used.register().full_register());
            if is_data || !is_exact || !addressing(used.register()) {
                parts(used.register()).for_each(|reg| self.code.push(Effect::Use(reg)));
            }
        }
        for memory in info.used_memory().iter().filter(|memory| memory.access() != NoMemAccess) {
            // A store that may not happen must not count as a write of its bytes, so it demands them as a load does.
            if memory.access() != Write {
                self.code.push(Effect::Load(Option::None, address, self.memory_bytes()));
            }
            if !matches!(memory.access(), Read | CondRead) {
                self.code.push(Effect::Store(Operand::Unknown, address, self.memory_bytes()));
            }
        }
        for used in info.used_registers().iter().filter(|used| !matches!(used.access(), Read | CondRead | None)) {
            // The decoder reports the whole `zmm` register for any write with a VEX prefix.
            let named = operands().find(|operand| operand.full_register() == used.register() && !operand.is_gpr());
            if used.access() != Write || used.register().size() < 4 {
                parts(named.unwrap_or(used.register())).for_each(|reg| self.code.push(Effect::Use(reg)));
            }
            self.write(named.unwrap_or(used.register()), Operand::Unknown);
        }
        if inst.fpu_stack_increment_info().writes_top() || operands().any(Register::is_st) {
            self.code.push(Effect::Set(X87, Operand::Unknown));
        }
        if inst.rflags_modified() != 0 {
            self.code.push(Effect::Compare(Operand::Unknown, Operand::Unknown));
        }
    }
}

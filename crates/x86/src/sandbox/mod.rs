//! Makes allocated code obey the rules of the sandbox, which `docs/sandbox.md` gives.
//!
//! Only `r14` is reserved: it holds the base. Each sequence works in a register that the instruction overwrites anyway,
//! or in one that it gives its old value back, or in `r11` where the calling convention has nothing in it.
//!
//! Most accesses need no instruction at all. The encoder gives them a 32-bit address in the `gs` segment.

pub mod text;

use palisade_codegen::Reg;
use palisade_codegen::fragment::Symbol;
use palisade_codegen::lir::{BlockId, SymbolUse};
use palisade_codegen::mir::{self, FrameState, Operand, Role};
use palisade_ir::{Error, LocationId, Result};

use crate::encode::Address;
use crate::op::{Base, Memory, Op, Size};
use crate::regs::{R11, R14, RSP};
use crate::rows::Opcode::*;
use crate::{Function, Inst};

pub const BASE: Reg = R14;

/// From the base to the map that has a byte for each byte of code, which is zero where no branch may land.
const TARGET_MAP: i32 = i32::MIN;
/// This much at each end of the sandbox is never mapped, so a base this near to a valid address is inside too.
const UNMAPPED_BYTES: u32 = 64 << 10;
/// The most that may be added to the stack pointer before it is used.
const STACK_STEP_BYTES: i64 = 1 << 20;

/// Goes on at `rax`, with the stack at `rcx`.
#[rustfmt::skip]
pub const RESUME: &[u8] = &[
    0x89, 0xc9,                                     // mov ecx, ecx
    0x49, 0x8d, 0x24, 0x0e,                         // lea rsp, [r14 + rcx]
    0x89, 0xc0,                                     // mov eax, eax
    0x45, 0x38, 0xb4, 0x06, 0x00, 0x00, 0x00, 0x80, // cmp [r14 + rax + TARGET_MAP], r14b
    0x74, 0x05,                                     // je trap
    0x4c, 0x01, 0xf0,                               // add rax, r14
    0xff, 0xe0,                                     // jmp rax
    0x0f, 0x0b,                                     // trap: ud2
];

/// Whether an access needs the segment.
pub fn needs_segment(address: &Address) -> bool {
    let base = |reg: Reg| address.base == Some(reg.number());
    !(address.is_relative || base(BASE) || (base(RSP) && address.index.is_none()))
}

pub fn confine(function: &mut Function) -> Result<()> {
    if function.tables.traits.marks.branch_targets {
        return Err(Error::unsupported("-fcf-protection is not supported with --sandbox"));
    }
    let mut rewriter =
        Rewriter { function, insts: Vec::new(), location: None, has_frame: false, must_touch: false, traps: [None; 2] };
    for position in 0..rewriter.function.order.len() {
        rewriter.block(rewriter.function.order[position]);
    }
    let traps = rewriter.traps;
    function.order.extend(traps.into_iter().flatten());
    Ok(())
}

struct Rewriter<'a> {
    function: &'a mut Function,
    insts: Vec<Inst>,
    location: Option<LocationId>,
    has_frame: bool,
    /// The stack pointer has moved, and the next instruction must use it.
    must_touch: bool,
    /// Where a bad branch goes, without and with a frame, so that a backtrace from there is right.
    traps: [Option<BlockId>; 2],
}

impl Rewriter<'_> {
    fn block(&mut self, id: BlockId) {
        let block = &mut self.function.blocks[id];
        let mut old = std::mem::take(&mut block.insts);
        self.has_frame = block.has_frame;
        for &inst in &old {
            self.location = inst.location;
            if inst.op.has_code() && std::mem::take(&mut self.must_touch) && !self.touches_stack(&inst) {
                self.touch_stack();
            }
            match inst.op {
                mir::Op::Target(op) => self.inst(inst, op),
                mir::Op::Frame(state) => {
                    self.has_frame = state == FrameState::Open;
                    self.insts.push(inst);
                }
                _ => self.insts.push(inst),
            }
        }
        old.clear();
        self.function.blocks[id].insts = std::mem::replace(&mut self.insts, old);
    }

    fn inst(&mut self, inst: Inst, op: Op) {
        let first =
            self.function.operands(&inst).first().filter(|operand| operand.is_result()).map(|result| result.reg);
        match (op.opcode, first) {
            (Ret, _) => self.leave(inst),
            (CallIndirect | TailCallIndirect, _) => self.call(inst, op),
            (JumpIndirect, _) => self.jump(inst),
            (AddImm | SubImm, Some(RSP)) => self.move_stack_pointer(inst, op),
            // A frame may save the base, though nothing changes it.
            (Pop, Some(BASE)) => {
                self.push(Op::sized(AddImm, Size::Qword).with_imm(8), &[written(RSP), read(RSP)]);
                self.touch_stack();
            }
            (SetStackPointer, _) | (Lea, Some(RSP)) => self.set_stack_pointer(inst, op),
            (Mov, Some(result)) if let Some(Memory { base: Base::Thread, displacement, .. }) = op.memory => {
                self.read_thread(result, displacement);
            }
            (Mov, Some(result)) if op.size == Size::Qword => self.load(inst, op, result),
            _ => self.insts.push(inst),
        }
    }

    /// The segment adds a cycle to a load from a plain base, whereas the processor needs none to copy a register.
    fn load(&mut self, inst: Inst, op: Op, result: Reg) {
        match (op.memory, self.function.operands(&inst)) {
            (Some(memory @ Memory { base: Base::Reg, .. }), &[_, base])
                if base.role.contains(Role::BASE)
                    && base.reg != RSP
                    && memory.displacement.unsigned_abs() < UNMAPPED_BYTES =>
            {
                self.push(Op::new(Mov), &[written(result), read(base.reg)]);
                let [base, index] = inside(result);
                self.push(op.with_memory(Memory { scale_log2: 0, ..memory }), &[written(result), base, index]);
            }
            _ => self.insts.push(inst),
        }
    }

    /// There is one thread, so the words of its control block are variables.
    fn read_thread(&mut self, result: Reg, offset: i32) {
        let symbol = Symbol::Runtime(if offset == 0 { "__palisade_thread_pointer" } else { "__stack_chk_guard" });
        let variable = self.function.tables.symbols.push(SymbolUse { symbol, is_local: true });
        self.push(Op::sized(Mov, Size::Qword).with_memory(Memory::at(Base::Symbol(variable))), &[written(result)]);
    }

    /// It ends in `ret`, which keeps the processor's prediction of returns.
    fn leave(&mut self, inst: Inst) {
        let address = Memory::at(Base::StackPointer);
        self.push(Op::new(Mov).with_memory(address), &[written(R11)]);
        self.check_target(R11);
        self.push(Op::sized(MovTo, Size::Qword).with_memory(address), &[read(R11)]);
        self.insts.push(inst);
    }

    fn call(&mut self, inst: Inst, op: Op) {
        let named = self.function.operands(&inst).iter().filter(|operand| !operand.role.contains(Role::IMPLICIT));
        let callee: smallvec::SmallVec<[_; 4]> = [written(R11)].into_iter().chain(named.copied()).collect();
        self.push(Op { memory: op.memory, ..Op::new(Mov) }, &callee);
        self.check_target(R11);
        let passed = self.function.operands(&inst).iter().filter(|operand| operand.role.contains(Role::IMPLICIT));
        let operands: smallvec::SmallVec<[_; 8]> = passed.copied().chain([read(R11)]).collect();
        let operands = self.function.inst(inst.op, &operands).operands;
        self.insts.push(Inst { op: mir::Op::Target(Op { memory: None, ..op }), operands, ..inst });
    }

    /// Selection leaves the target in a register. A valid one comes out of the check as it went in.
    fn jump(&mut self, inst: Inst) {
        let target = self.function.operands(&inst)[0].reg;
        match self.insts.last_mut() {
            Some(Inst { op: mir::Op::Target(op @ Op { opcode: Mov | Add, .. }), operands, .. })
                if self.function.operands[operands.start as usize].reg == target =>
            {
                op.size = Size::Dword;
            }
            _ => self.push(Op::new(Mov), &[written(target), read(target)]),
        }
        self.check_target(target);
        self.insts.push(inst);
    }

    /// Turns an offset into an address of code.
    fn check_target(&mut self, target: Reg) {
        let (function, has_frame) = (&mut *self.function, self.has_frame);
        // The encoder ends a block that leads nowhere with a trap.
        let trap = *self.traps[usize::from(has_frame)].get_or_insert_with(|| {
            let trap = function.new_block(0.0, u32::MAX);
            function.blocks[trap].has_frame = has_frame;
            trap
        });
        let ([base, index], entry) = (inside(target), Memory::at(Base::Reg).plus(TARGET_MAP));
        // The base's low byte is zero.
        let check = Op::sized(TrapIfEqual, Size::Byte).with_memory(entry).with_imm(trap.0.into());
        self.push(check, &[read(BASE), base, index]);
        self.push(Op::sized(Add, Size::Qword), &[written(target), read(target), read(BASE)]);
    }

    fn move_stack_pointer(&mut self, inst: Inst, mut op: Op) {
        while op.imm > STACK_STEP_BYTES {
            self.insts.push(Inst { op: mir::Op::Target(op.with_imm(STACK_STEP_BYTES)), ..inst });
            self.touch_stack();
            op.imm -= STACK_STEP_BYTES;
        }
        self.insts.push(Inst { op: mir::Op::Target(op), ..inst });
        self.must_touch = true;
    }

    /// Whether the instruction, once it is rewritten, starts with an access at the stack pointer.
    fn touches_stack(&self, inst: &Inst) -> bool {
        match inst.op {
            mir::Op::Target(Op { opcode: Pop, .. }) => self.function.operands(inst)[0].reg != BASE,
            op => matches!(op, mir::Op::Target(Op { opcode: Push | Call | Ret, .. })),
        }
    }

    fn touch_stack(&mut self) {
        self.push(Op::new(Test).with_memory(Memory::at(Base::StackPointer)), &[read(RSP)]);
    }

    /// The source register is cut to an offset, and then made again from the new stack pointer.
    fn set_stack_pointer(&mut self, inst: Inst, op: Op) {
        let source = self.function.operands(&inst).last().expect("a source").reg;
        let offset = op.memory.map_or(0, |memory| memory.displacement);
        let address = |size, offset| Op::sized(Lea, size).with_memory(Memory::at(Base::Reg).plus(offset));
        let [base, index] = inside(source);
        self.push(address(Size::Dword, offset), &[written(source), Operand::physical(source, Role::BASE)]);
        self.push(address(Size::Qword, 0), &[written(RSP), base, index]);
        self.push(address(Size::Qword, -offset), &[written(source), Operand::physical(RSP, Role::BASE)]);
    }

    fn push(&mut self, op: Op, operands: &[Operand]) {
        self.insts.push(Inst { location: self.location, ..self.function.inst(mir::Op::Target(op), operands) });
    }
}

fn written(reg: Reg) -> Operand {
    Operand::physical(reg, Role::RESULT)
}

fn read(reg: Reg) -> Operand {
    Operand::physical(reg, Role::empty())
}

/// The operands for the address of an offset.
fn inside(offset: Reg) -> [Operand; 2] {
    [Operand::physical(BASE, Role::BASE), Operand::physical(offset, Role::INDEX)]
}

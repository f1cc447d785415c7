//! Replaces each instruction by ones of exactly one word, whose bases are registers and whose offsets fit.
//!
//! Expansions keep the flags and the condition, and overwrite nothing but `ip`. Expanding twice changes nothing.

use palisade_codegen::frame::kind_of;
use palisade_codegen::lir::Ty;
use palisade_codegen::mir::{self, Operand, Role};
use palisade_codegen::{Kind, Reg, RegClass};
use smallvec::SmallVec;

use crate::encode::{float_immediate, immediate_parts, is_immediate, offset_fits};
use crate::op::{Base, Cond, Op, Shift, ShiftKind};
use crate::regs::*;
use crate::rows::Opcode::{self, *};
use crate::rows::Tail;
use crate::{Armv7, Function, Inst, frame};

/// A relocation of `movw` or `movt` keeps its addend in 16 bits, along with the distance to `pc`.
const ADDEND_LIMIT: i64 = 32_000;

pub type Operands = SmallVec<[Operand; 4]>;

/// Writes the instructions that stand for one.
pub struct Rewriter<'a> {
    pub function: &'a mut Function,
    original: Inst,
    cond: Cond,
    out: &'a mut Vec<Inst>,
}

/// Calls `rewrite` for each instruction with code of its own. That returns `false` to keep the instruction.
pub fn rewrite_all(function: &mut Function, mut rewrite: impl FnMut(&mut Rewriter<'_>, Op, Operands) -> bool) {
    let mut out = Vec::new();
    for position in 0..function.order.len() {
        let block = function.order[position];
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for original in insts.drain(..) {
            let is_rewritten = as_target(function, &original).is_some_and(|op| {
                let operands = function.operands(&original).into();
                rewrite(&mut Rewriter { function, original, cond: op.cond, out: &mut out }, op, operands)
            });
            if !is_rewritten {
                out.push(original);
            }
        }
        function.blocks[block].insts = std::mem::replace(&mut out, insts);
    }
}

/// An instruction, or one of the allocator's moves, in the target's terms.
pub fn as_target(function: &Function, inst: &Inst) -> Option<Op> {
    // A whole register is moved as a double, whatever type the allocator gives it.
    let by_type = |ty: Ty, [int, single, double]: [Opcode; 3]| {
        if ty.is_int() {
            int
        } else if ty == Ty::F32 {
            single
        } else {
            double
        }
    };
    let in_slot =
        |opcode, slot| Op { is_joinable: matches!(opcode, Ldr | Str), ..Op::new(opcode).with_base(Base::Slot(slot)) };
    let scrubs = !function.tables.traits.clearing.is_empty();
    Some(match inst.op {
        mir::Op::Target(op) => op,
        // The other half of the destination would stay as it is.
        mir::Op::Copy(Ty::F32) if scrubs => VmovD.into(),
        mir::Op::Copy(ty) => by_type(ty, [Mov, VmovS, VmovD]).into(),
        mir::Op::Spill(ty, slot) => in_slot(by_type(ty, [Str, VstrS, VstrD]), slot),
        mir::Op::Reload(ty, slot) => in_slot(by_type(ty, [Ldr, VldrS, VldrD]), slot),
        _ => return None,
    })
}

pub fn run(target: &Armv7, function: &mut Function) {
    // Code that is never reached traps, unless what comes before it cannot return.
    let trap = function.inst(mir::Op::Target(Trap.into()), &[]);
    for block in function.blocks.iter_mut().filter(|block| block.edges.is_empty()) {
        if !block.insts.last().is_some_and(|last| kind_of::<Armv7>(last) != Kind::Plain || last.op == trap.op) {
            block.insts.push(trap);
        }
    }
    rewrite_all(function, |to, op, operands| {
        let first = operands.first().map_or(IP, |first| first.reg);
        match (op.opcode, op.base) {
            (Constant, _) => to.constant(first, op.imm as u32),
            (ConstantS | ConstantD, _) => to.float_constant(first, op.imm as u64, op.opcode == ConstantD),
            (Address, _) => to.address(target, first, op.base, op.imm),
            (AtomicSwap | AtomicAdd | AtomicCompareSwap, _) => to.atomic(op, &operands),
            (SetStackPointer, _) => to.push(Mov, &[result(SP), used(first)]),
            (ThreadPointer, _) if target.is_sandboxed => to.push(Ldr, &[result(first), base(THREAD)]),
            (Blx, Base::Table(_)) => {
                to.access(target, Op::new(Ldr).with_base(op.base), [result(IP)].into_iter().collect());
                to.finish(op.with_base(Base::Reg), &[&operands[..], &[used(IP)]].concat());
            }
            _ if op.accesses_memory() => return to.access(target, op, operands),
            _ => return false,
        }
        true
    });
}

impl Rewriter<'_> {
    /// Under the condition of the original.
    pub fn push(&mut self, op: impl Into<Op>, operands: &[Operand]) {
        self.push_exactly(op.into().with_cond(self.cond), operands);
    }

    fn push_exactly(&mut self, op: Op, operands: &[Operand]) {
        self.out.push(Inst { location: self.original.location, ..self.function.inst(mir::Op::Target(op), operands) });
    }

    /// The instruction that does the original's own work, and so has its clobbers.
    pub fn finish(&mut self, op: Op, operands: &[Operand]) {
        self.push_exactly(op, operands);
        self.out.last_mut().expect("just pushed").clobbers = self.original.clobbers;
    }

    /// Keeps the original, at this place among the new instructions.
    pub fn keep(&mut self) {
        self.out.push(self.original);
    }

    fn constant(&mut self, reg: Reg, bits: u32) {
        if let Some((opcode, imm)) = [(Mov, bits), (Mvn, !bits)].into_iter().find(|way| is_immediate(way.1)) {
            return self.push(Op::new(opcode).with_imm(imm.into()), &[result(reg)]);
        }
        self.push(Op::new(Movw).with_imm((bits & 0xffff).into()), &[result(reg)]);
        if bits > 0xffff {
            self.upper_half(Op::new(Movt).with_imm((bits >> 16).into()), reg);
        }
    }

    fn upper_half(&mut self, op: Op, reg: Reg) {
        self.push(op, &[result(reg), Operand::physical(reg, Role::IMPLICIT)]);
    }

    fn float_constant(&mut self, reg: Reg, bits: u64, is_double: bool) {
        let (low, high) = (bits as u32, (bits >> 32) as u32);
        if let Some(imm) = float_immediate(if is_double { bits } else { low.into() }, is_double) {
            return self
                .push(Op::new(if is_double { VmovImmD } else { VmovImmS }).with_imm(imm.into()), &[result(reg)]);
        }
        self.constant(IP, low);
        if is_double && high == low {
            return self.push(VmovIntsToD, &[result(reg), used(IP), used(IP)]);
        }
        self.push(VmovIntToLow, &[result(reg), used(IP)]);
        if is_double {
            self.constant(IP, high);
            self.push(VmovIntToHigh, &[result(reg), Operand::physical(reg, Role::IMPLICIT), used(IP)]);
        }
    }

    /// `to = from + offset`
    fn add(&mut self, to: Reg, mut from: Reg, offset: i64) {
        if offset == 0 && to != from {
            return self.push(Mov, &[result(to), used(from)]);
        }
        for part in immediate_parts(offset.unsigned_abs() as u32) {
            self.push(Op::new(if offset < 0 { Sub } else { Add }).with_imm(part.into()), &[result(to), used(from)]);
            from = to;
        }
    }

    fn address(&mut self, target: &Armv7, reg: Reg, base: Base, offset: i64) {
        match self.register_base(base) {
            Some((from, start)) => self.add(reg, from, start + offset),
            None => {
                let near = if offset.abs() < ADDEND_LIMIT { offset } else { 0 };
                self.halves(reg, base, near);
                if !target.is_sandboxed {
                    self.push(Add, &[result(reg), used(PC), used(reg)]);
                }
                self.add(reg, reg, offset - near);
            }
        }
    }

    /// The address itself in the sandbox, and elsewhere its distance from `pc` as the next instruction reads it.
    fn halves(&mut self, reg: Reg, base: Base, offset: i64) {
        self.push(Op::new(Movw).with_base(base).with_imm(offset), &[result(reg)]);
        self.upper_half(Op::new(Movt).with_base(base).with_imm(offset), reg);
    }

    fn register_base(&self, base: Base) -> Option<(Reg, i64)> {
        match base {
            Base::Slot(slot) => Some(frame::slot_address(self.function, slot)),
            Base::StackPointer => Some((SP, 0)),
            Base::FramePointer => Some((FP, 0)),
            Base::Table(index) => Some((TABLE, 4 * i64::from(index))),
            Base::Reg | Base::Symbol(_) | Base::Word(..) => None,
        }
    }

    /// Returns `false` if the instruction can stay as it is.
    fn access(&mut self, target: &Armv7, op: Op, mut operands: Operands) -> bool {
        let tail = op.opcode.row().tail;
        let is_indexed = operands.last().is_some_and(|last| last.role.contains(Role::INDEX));
        let index = (is_indexed && target.is_sandboxed).then(|| operands.pop()).flatten();
        let is_direct = op.base == Base::Reg && index.is_none() && (offset_fits(tail, op.imm) || tail == Tail::List);
        // The allocator's own moves stay, so that variables can be followed through them.
        let is_move = !matches!(self.original.op, mir::Op::Target(_));
        if is_direct
            || self.register_base(op.base).is_some_and(|(reg, start)| is_move && reg == SP && offset_fits(tail, start))
        {
            return false;
        }
        // A load can form its address in its own result, and leave `ip` alone.
        let loaded = operands
            .first()
            .filter(|first| first.is_result() && first.reg.class() == RegClass::Int && op.opcode != Ldrd);
        let spare = loaded.map_or(IP, |loaded| loaded.reg);
        let (mut from, mut offset) = match op.base {
            Base::Reg => (operands.pop().expect("a base").reg, op.imm),
            Base::Word(..) if !target.is_sandboxed => {
                self.halves(spare, op.base, 0);
                self.finish(op.with_base(Base::Reg), &[result(spare), base(PC), Operand::physical(spare, Role::INDEX)]);
                return true;
            }
            Base::Word(..) => {
                self.halves(spare, op.base, 0);
                (spare, 0)
            }
            other => self.register_base(other).map(|(reg, start)| (reg, start + op.imm)).expect("a base in a register"),
        };
        if let Some(index) = index {
            self.push(Op::new(Add).with_shift(op.shift), &[result(spare), used(from), used(index.reg)]);
            from = spare;
        }
        if !offset_fits(tail, offset) {
            let near = [4096, 1024, 256]
                .into_iter()
                .map(|reach| offset % reach)
                .find(|&near| offset_fits(tail, near))
                .unwrap_or(0);
            self.add(spare, from, offset - near);
            (from, offset) = (spare, near);
        }
        operands.push(base(from));
        self.finish(op.with_base(Base::Reg).with_imm(offset).with_shift(Shift::NONE), &operands);
        true
    }

    fn atomic(&mut self, op: Op, operands: &[Operand]) {
        let [old, status, third, value, address] = [0, 1, 2, 3, 4].map(|index| operands[index].reg);
        let size = op.imm.ilog2() as usize;
        let store = Op::new([Strexb, Strexh, Strex][size]);
        self.push(LoopStart, &[]);
        self.push([Ldrexb, Ldrexh, Ldrex][size], &[result(old), base(address)]);
        match op.opcode {
            AtomicSwap => self.push(store, &[result(status), used(value), base(address)]),
            AtomicAdd => {
                self.push(Add, &[result(third), used(old), used(value)]);
                self.push(store, &[result(status), used(third), base(address)]);
            }
            _ => {
                // Only the low bytes of the expected value count.
                let raised = Shift::new(ShiftKind::Lsl, 32 - 8 * op.imm as u8);
                self.push(Eor, &[result(status), used(old), used(third)]);
                self.push(Op::new(Mov).with_shift(raised).setting_flags(), &[result(status), used(status)]);
                self.push(Mov, &[result(status)]);
                self.push_exactly(store.with_cond(Cond::EQ), &[result(status), used(value), base(address)]);
            }
        }
        self.push(Cmp, &[used(status)]);
        self.push_exactly(Op::new(LoopEnd).with_cond(Cond::NE), &[]);
    }
}

//! Shorter forms that depend on which registers were assigned, or on whether the flags are in use.
//!
//! The flags are never live from one block to the next.

use palisade_codegen::frame::kind_of;
use palisade_codegen::mir::{self, Operand, Role};
use palisade_codegen::{Kind, RegSet};

use crate::op::{Base, Cond, Memory, Op, Size};
use crate::rows::{Opcode, Traits};
use crate::{Function, Inst, X86_64};

/// What later instructions read of the flags as they are at some point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Demand {
    Nothing,
    Zero,
    SignAndZero,
    All,
}

/// How far back an instruction that already set the flags is looked for.
const LOOK_BACK: usize = 6;

pub fn run(function: &mut Function) {
    for position in 0..function.order.len() {
        let block = function.order[position];
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        let (mut demand, mut tests) = (Demand::Nothing, smallvec::SmallVec::<[_; 8]>::new());
        for (index, inst) in insts.iter_mut().enumerate().rev() {
            let mir::Op::Target(op) = inst.op else {
                if let mir::Op::Branch(cond) = inst.op {
                    demand = demand_of(Cond(cond));
                }
                continue;
            };
            let op = shorten(function, inst, op, demand == Demand::Nothing);
            if matches!(op.opcode, Opcode::Test | Opcode::Cmp | Opcode::CmpImm) && op.memory.is_none() {
                tests.push((index, demand));
            }
            let traits = op.opcode.row().traits;
            if traits.contains(Traits::WRITES_FLAGS) {
                demand = Demand::Nothing;
            }
            if traits.contains(Traits::READS_FLAGS) {
                demand =
                    demand.max(if traits.contains(Traits::CONDITIONAL) { demand_of(op.cond) } else { Demand::All });
            }
        }
        // Last first, so that a test which makes a later one needless takes over its demand.
        let mut inherited = (usize::MAX, Demand::Nothing);
        for (index, demand) in tests {
            let demand = if inherited.0 == index { demand.max(inherited.1) } else { demand };
            if let Some(setter) = earlier_setter(function, &insts[..=index], demand) {
                (insts[index].op, inherited) = (mir::Op::Available, (setter, demand));
            }
        }
        insts.retain(|inst| inst.op != mir::Op::Available);
        insts.iter_mut().for_each(use_step);
        (1..insts.len()).for_each(|index| zero_before_comparing(function, &mut insts, index));
        function.blocks[block].insts = insts;
    }
}

/// A register that is zeroed or extended after a comparison can be cleared before it, by a shorter instruction.
fn zero_before_comparing(function: &mut Function, insts: &mut [Inst], index: usize) {
    let target_op = |inst: &Inst| if let mir::Op::Target(op) = inst.op { Some(op) } else { None };
    let (steps, result) = match (target_op(&insts[index]), function.operands(&insts[index])) {
        (Some(Op { opcode: Opcode::MovImm, imm: 0, .. }), &[result]) => (0, result),
        (Some(Op { opcode: Opcode::Movzx8, memory: None, .. }), &[result, byte]) if result.reg == byte.reg => {
            (1, result)
        }
        _ => return,
    };
    let mut earlier = insts[..index].iter().enumerate().rev().filter(|(_, inst)| inst.op.has_code());
    let sets_result = |inst: &Inst| {
        target_op(inst).is_some_and(|op| op.opcode == Opcode::Set) && function.written_regs(inst).contains(result.reg)
    };
    let setter = earlier.by_ref().take(steps).last();
    let mentions = |inst: &Inst| function.operands(inst).iter().any(|operand| operand.reg == result.reg);
    let compares = |inst: &Inst| {
        target_op(inst)
            .is_some_and(|op| matches!(op.opcode, Opcode::Cmp | Opcode::CmpImm | Opcode::Test | Opcode::TestImm))
    };
    let is_in_the_way =
        |inst: &Inst| mentions(inst) || kind_of::<X86_64>(inst) != Kind::Plain || !inst.clobbers.is_empty();
    let found = earlier.take(LOOK_BACK).take_while(|(_, inst)| !is_in_the_way(inst)).find(|(_, inst)| compares(inst));
    let (Some((position, _)), true) = (found, setter.is_none_or(|(_, inst)| sets_result(inst))) else { return };
    if let Some((position, _)) = setter {
        // It now keeps the rest of its register.
        let kept = Operand::physical(result.reg, Role::IMPLICIT);
        insts[position].operands = function.inst(insts[position].op, &[result, kept]).operands;
    }
    let plain = Operand::physical(result.reg, Role::empty());
    let clear = function.inst(mir::Op::Target(Op::new(Opcode::Xor)), &[result, plain, plain]);
    insts[index] = Inst { location: insts[position].location, ..clear };
    insts[position..=index].rotate_right(1);
}

/// `inc` and `dec` are a byte shorter. They leave the carry flag alone, which nothing reads after an `add`.
fn use_step(inst: &mut Inst) {
    if let mir::Op::Target(op @ Op { opcode: Opcode::AddImm, imm: 1 | -1, .. }) = &mut inst.op {
        (op.opcode, op.imm) = (if op.imm == 1 { Opcode::Inc } else { Opcode::Dec }, 0);
    }
}

fn demand_of(cond: Cond) -> Demand {
    match cond {
        Cond::E | Cond::NE => Demand::Zero,
        Cond::S | Cond::NS => Demand::SignAndZero,
        _ => Demand::All,
    }
}

/// Rewrites `inst` if it has a shorter form, and returns what it is now.
fn shorten(function: &mut Function, inst: &mut Inst, op: Op, may_write_flags: bool) -> Op {
    let plain = |operand: &Operand| Operand::physical(operand.reg, Role::empty());
    let sized = |opcode| Op::sized(opcode, op.size);
    let (shorter, operands): (Op, &[Operand]) = match (op.opcode, op.memory, function.operands(inst)) {
        (Opcode::MovImm, _, [result]) if op.imm == 0 && may_write_flags => {
            (Op::new(Opcode::Xor), &[*result, plain(result), plain(result)])
        }
        (Opcode::CmpImm, None, [value]) if op.imm == 0 => (sized(Opcode::Test), &[plain(value), plain(value)]),
        (Opcode::Lea, Some(Memory { base: Base::Reg, scale_log2: 0, displacement }), operands) if may_write_flags => {
            match operands {
                [result, base] if result.reg == base.reg => {
                    (sized(Opcode::AddImm).with_imm(displacement.into()), &[*result, plain(base)])
                }
                [result, same, other] | [result, other, same] if displacement == 0 && result.reg == same.reg => {
                    (sized(Opcode::Add), &[*result, plain(same), plain(other)])
                }
                _ => return op,
            }
        }
        _ => return op,
    };
    let operands = smallvec::SmallVec::<[Operand; 3]>::from(operands);
    *inst = Inst { location: inst.location, ..function.inst(mir::Op::Target(shorter), &operands) };
    shorter
}

/// The position of an instruction that leaves the flags as the last of `insts`, a comparison of registers, would.
fn earlier_setter(function: &Function, insts: &[Inst], demand: Demand) -> Option<usize> {
    let (test, before) = insts.split_last()?;
    let mir::Op::Target(tested) = test.op else { return None };
    let regs = |inst| function.operands(inst).iter().map(|operand| operand.reg);
    let read: RegSet = regs(test).collect();
    for (position, inst) in
        before.iter().enumerate().rev().filter(|(_, inst)| !matches!(inst.op, mir::Op::Note(_))).take(LOOK_BACK)
    {
        let changes_operand = !(function.written_regs(inst) & read).is_empty();
        let op = match inst.op {
            mir::Op::Target(op) if op.opcode.row().traits.contains(Traits::WRITES_FLAGS) => op,
            _ if changes_operand => return None,
            _ => continue,
        };
        // A 32-bit result is zero just if its register is, and so is what a mask of a few low bits leaves.
        let has_same_zero = (op.size, tested.size) == (Size::Dword, Size::Qword)
            || (op.opcode == Opcode::AndImm && (0..=0x7f).contains(&op.imm) && tested.size < op.size);
        let is_alike = op.size == tested.size || (has_same_zero && demand <= Demand::Zero);
        let tests_result = tested.opcode == Opcode::Test && read.len() == 1 && changes_operand && is_alike;
        let is_enough = match op.opcode {
            Opcode::And | Opcode::AndImm | Opcode::Or | Opcode::OrImm | Opcode::Xor | Opcode::XorImm => tests_result,
            Opcode::Add | Opcode::AddImm | Opcode::Sub | Opcode::SubImm | Opcode::Neg => {
                tests_result && demand <= Demand::SignAndZero
            }
            _ => op == tested && regs(inst).eq(regs(test)),
        };
        return is_enough.then_some(position);
    }
    None
}

//! Shorter forms that depend on which registers were assigned, or on whether the flags are in use.
//!
//! The flags are never live from one block to the next.

use palisade_codegen::mir::{self, Role};

use crate::op::{Cond, Flow, Op};
use crate::regs::{LR, PC};
use crate::rows::Opcode::*;
use crate::rows::Tail;
use crate::{Armv7, Function, Inst, frame, join, predicate};

/// How far back an instruction that already set the flags is looked for.
const LOOK_BACK: usize = 6;

pub fn run(target: &Armv7, function: &mut Function) {
    for position in 0..function.order.len() {
        let block = function.order[position];
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        drop_comparisons(function, &mut insts);
        join::run(function, &mut insts);
        if !target.is_sandboxed {
            return_by_popping(function, &mut insts);
        }
        function.blocks[block].insts = insts;
    }
    predicate::run(function);
}

/// Lets an earlier instruction set the flags in place of a comparison.
fn drop_comparisons(function: &Function, insts: &mut Vec<Inst>) {
    // Whether a later instruction reads more than the sign and zero flags, as they are here.
    let mut wants_carry = false;
    for index in (0..insts.len()).rev() {
        let op = match insts[index].op {
            mir::Op::Branch(cond) => Op::new(B).with_cond(Cond(cond)),
            mir::Op::Target(op) => op,
            _ => continue,
        };
        if matches!(op.opcode, Cmp | Cmn | Tst)
            && op.cond == Cond::AL
            && let Some(setter) = earlier_setter(function, &insts[..=index], op, wants_carry)
        {
            if let mir::Op::Target(setter) = &mut insts[setter].op {
                setter.sets_flags |= !setter.writes_flags();
            }
            insts[index].op = mir::Op::Available;
            continue;
        }
        let reads_carry = ![Cond::EQ, Cond::NE, Cond::MI, Cond::PL, Cond::AL].contains(&op.cond)
            || matches!(op.opcode, Adc | Sbc | Rsc);
        wants_carry = reads_carry || (wants_carry && !(op.writes_flags() && op.cond == Cond::AL));
    }
    insts.retain(|inst| inst.op != mir::Op::Available);
}

/// The position of an instruction that can leave the flags as `test`, the last of `insts`, would.
fn earlier_setter(function: &Function, insts: &[Inst], test: Op, wants_carry: bool) -> Option<usize> {
    let (tested, before) = insts.split_last()?;
    let sources =
        |inst| function.operands(inst).iter().filter(|operand| !operand.is_result()).map(|operand| operand.reg);
    let (read, mut is_read_between) = (function.read_regs(tested), false);
    for (position, inst) in
        before.iter().enumerate().rev().filter(|pair| !matches!(pair.1.op, mir::Op::Note(_))).take(LOOK_BACK)
    {
        let changes_operand = !(function.written_regs(inst) & read).is_empty();
        if let mir::Op::Target(op @ Op { cond: Cond::AL, .. }) = inst.op {
            let has_same_sources =
                (op.imm, op.shift) == (test.imm, test.shift) && sources(inst).eq(sources(tested)) && !changes_operand;
            let computes_alike = has_same_sources && matches!((op.opcode, test.opcode), (Add, Cmn) | (Sub, Cmp));
            let is_against_zero = test.opcode == Cmp && test.imm == 0 && function.operands(tested).len() == 1;
            let makes_operand =
                is_against_zero && changes_operand && op.opcode.row().tail == Tail::Operand2 && !wants_carry;
            if (op == test && has_same_sources)
                || ((computes_alike || makes_operand) && (op.sets_flags || !is_read_between))
            {
                return Some(position);
            }
        }
        match inst.op {
            mir::Op::Target(op) if op.writes_flags() || op.opcode == LoopStart => return None,
            mir::Op::Target(op) => is_read_between |= op.reads_flags(),
            mir::Op::Frame(_) => return None,
            _ => {}
        }
        if changes_operand {
            return None;
        }
    }
    None
}

/// `pop {..., lr}` and `bx lr` become `pop {..., pc}`.
fn return_by_popping(function: &mut Function, insts: &mut Vec<Inst>) {
    let Some(&exit @ Inst { op: mir::Op::Target(Op { flow: Flow::Return, .. }), .. }) = insts.last() else { return };
    let Some(at) = insts[..insts.len() - 1].iter().rposition(|inst| inst.op.has_code()) else { return };
    let popped = function.written_regs(&insts[at]);
    if matches!(insts[at].op, mir::Op::Target(Op { opcode: Pop, .. })) && popped.contains(LR) {
        let (op, mut operands) = frame::list(Pop, (popped - LR) | PC);
        operands.extend(function.operands(&exit).iter().filter(|operand| operand.role.contains(Role::IMPLICIT)));
        insts.truncate(at);
        insts.push(Inst {
            location: exit.location,
            ..function.inst(mir::Op::Target(op.with_flow(Flow::Return)), &operands)
        });
    }
}

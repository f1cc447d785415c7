//! The allocation checker must accept a right allocation, and reject each way of breaking it.

use palisade_codegen::lir::{BlockId, Edge, Slot, SlotId, Ty, Val};
use palisade_codegen::mir::{self, Operand, Origin, Role, VirtualReg};
use palisade_codegen::{Reg, RegSet, check_allocation};
use palisade_ir::Align;

use crate::Function;
use crate::op::Op;
use crate::regs::*;
use crate::rows::Opcode;

const ENTRY: BlockId = BlockId(0);
const LOOP: BlockId = BlockId(1);
const EXIT: BlockId = BlockId(2);
const SLOTS: [SlotId; 2] = [SlotId(2), SlotId(3)];
const START: Val = Val(0);
const STEP: Val = Val(1);
const SUM: Val = Val(2);
const NEXT: Val = Val(3);

/// A loop that adds `STEP` to `SUM` and makes a call. `SUM` stays in `rbx`, and `STEP` in a slot.
fn allocated() -> Function {
    let mut function = Function::default();
    for _ in 0..4 {
        function.vregs.push(VirtualReg { ty: Ty::I64, origin: Origin::Computed });
        function.tables.slots.push(Slot { size_bytes: 8, align: Align::ONE });
    }
    function.spills = SLOTS.map(|slot| (slot, 0, 9)).into();
    function.order = (0..3).map(|rank| function.new_block(1.0, rank)).collect();
    let used = |vreg, reg| Operand { vreg, reg, role: Role::empty() };
    let result = |vreg, reg| Operand { vreg, reg, role: Role::RESULT };
    let target = |opcode| mir::Op::Target(Op::new(opcode));
    let sum = Operand { vreg: NEXT, reg: RBX, role: Role::RESULT | Role::TIED };
    let insts: [(_, _, &[Operand]); 8] = [
        (ENTRY, mir::Op::Receive, &[result(START, RDI), result(STEP, RSI)]),
        (ENTRY, mir::Op::Spill(Ty::I64, SLOTS[0]), &[used(STEP, RSI)]),
        (ENTRY, mir::Op::Spill(Ty::I64, SLOTS[1]), &[used(START, RDI)]),
        (ENTRY, mir::Op::Copy(Ty::I64), &[result(START, RBX), used(START, RDI)]),
        (LOOP, mir::Op::Reload(Ty::I64, SLOTS[0]), &[result(STEP, RSI)]),
        (LOOP, target(Opcode::Add), &[sum, used(SUM, RBX), used(STEP, RSI)]),
        (LOOP, target(Opcode::Call), &[]),
        (EXIT, target(Opcode::Ret), &[used(NEXT, RBX)]),
    ];
    for (block, op, operands) in insts {
        let inst = function.inst(op, operands);
        function.blocks[block].insts.push(inst);
    }
    function.blocks[LOOP].insts[2].clobbers = RegSet::ALL - crate::abi::PRESERVED;
    function.blocks[LOOP].params.push(SUM);
    function.blocks[ENTRY].edges.push(Edge::to(LOOP).with_args(&[START]));
    function.blocks[LOOP].edges.extend([Edge::to(LOOP).with_args(&[NEXT]), Edge::to(EXIT)]);
    function
}

fn operand(function: &mut Function, block: BlockId, inst: usize, index: usize) -> &mut Operand {
    let start = function.blocks[block].insts[inst].operands.start;
    &mut function.operands[start as usize + index]
}

fn rename(function: &mut Function, from: Reg, to: Reg) {
    function.operands.iter_mut().filter(|operand| operand.reg == from).for_each(|operand| operand.reg = to);
}

#[track_caller]
fn assert_rejected(complaint: &str, damage: impl FnOnce(&mut Function)) {
    let mut function = allocated();
    damage(&mut function);
    let fault = check_allocation(RegSet::ALL - crate::regs::RSP, &function).expect_err("the allocation is broken");
    assert!(fault.contains(complaint), "{fault}");
}

#[test]
fn a_right_allocation_passes() {
    let mut function = allocated();
    assert_eq!(check_allocation(RegSet::ALL - crate::regs::RSP, &function), Ok(()));
    rename(&mut function, RBX, R12);
    assert_eq!(check_allocation(RegSet::ALL - crate::regs::RSP, &function), Ok(()));
}

#[test]
fn a_value_must_be_where_it_is_read() {
    assert_rejected("v1 is read from", |function| operand(function, LOOP, 1, 2).reg = RDI);
    assert_rejected("v2 is read from", |function| _ = function.blocks[ENTRY].insts.remove(3));
    assert_rejected("v1 is read from", |function| _ = function.blocks[ENTRY].insts.remove(1));
    assert_rejected("v1 is read from", |function| {
        function.blocks[LOOP].insts[0].op = mir::Op::Reload(Ty::I64, SLOTS[1]);
    });
}

#[test]
fn a_call_destroys_registers() {
    assert_rejected("is read from", |function| rename(function, RBX, RCX));
    // Without the reload, only the second round goes wrong.
    assert_rejected("v1 is read from", |function| _ = function.blocks[LOOP].insts.remove(0));
}

#[test]
fn live_slots_may_not_share_space() {
    assert_rejected("v1 is read from", |function| function.spills = vec![(SLOTS[0], 0, 1), (SLOTS[1], 2, 3)]);
}

#[test]
fn an_argument_must_reach_its_parameter_on_every_edge() {
    assert_rejected("v2 is read from", |function| function.blocks[ENTRY].edges[0].args[0] = STEP);
    assert_rejected("v2 is read from", |function| function.blocks[LOOP].edges[0].args[0] = SUM);
}

#[test]
fn roles_must_be_respected() {
    assert_rejected("apart from its tied operand", |function| operand(function, LOOP, 1, 0).reg = R12);
    assert_rejected("shares its register", |function| operand(function, ENTRY, 0, 1).reg = RDI);
    assert_rejected("shares its register", |function| operand(function, LOOP, 1, 0).role = Role::RESULT | Role::EARLY);
    assert_rejected("reserved register", |function| rename(function, RBX, RSP));
    assert_rejected("wrong class", |function| rename(function, RBX, xmm(3)));
}

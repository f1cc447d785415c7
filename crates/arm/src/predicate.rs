//! Runs a short block under the condition of the branch that leads to it, in place of branching.

use palisade_codegen::lir::{BlockId, ENTRY};
use palisade_codegen::mir::{self, Operand, Role};
use palisade_ir::Table;

use crate::op::{Base, Cond, Flow, Op};
use crate::rows::Opcode::*;
use crate::rows::Tail;
use crate::{Function, Inst, expand};

/// Instructions that do not run still take their turn, so only a few are worth a branch.
const LEN_LIMIT: usize = 4;

pub fn run(function: &mut Function) {
    if function.tables.traits.is_for_debugging {
        return;
    }
    let mut entries = Table::<BlockId, u32>::filled(function.blocks.len(), 0);
    entries[ENTRY] = 2;
    function.order.iter().flat_map(|&block| &function.blocks[block].edges).for_each(|edge| entries[edge.target] += 1);
    for position in 0..function.order.len() {
        let block = function.order[position];
        for edge in [1, 0] {
            if entries[block] > 0 {
                absorb(function, &mut entries, block, edge);
            }
        }
    }
    function.order.retain(|&block| entries[block] > 0);
}

/// If the edge's target is short and has no other entry, moves it before the branch.
fn absorb(function: &mut Function, entries: &mut Table<BlockId, u32>, id: BlockId, edge: usize) {
    let block = &function.blocks[id];
    let Some(&branch @ Inst { op: mir::Op::Branch(taken), .. }) = block.insts.last() else { return };
    let (side_id, other) = (block.edges[edge].target, block.edges[1 - edge].target);
    let side = &function.blocks[side_id];
    let is_short = side.code_len() <= LEN_LIMIT + 1 && entries[side_id] == 1 && side.edges.len() <= 1 && side_id != id;
    if !is_short || side.insts.is_empty() || !side.insts.iter().all(|inst| may_be_conditional(function, inst)) {
        return;
    }
    let onward = side.edges.first().map(|edge| edge.target);
    let leaves = matches!(
        side.insts[side.insts.len() - 1].op,
        mir::Op::Target(Op { flow: Flow::Return | Flow::TailCall(_), .. })
    );
    if (onward.is_none() && !leaves) || onward == Some(side_id) {
        return;
    }
    let cond = if edge == 0 { Cond(taken) } else { Cond(taken).opposite() };
    let moved: Vec<Inst> = side.insts.clone().iter().filter_map(|inst| conditional(function, inst, cond)).collect();
    entries[side_id] = 0;
    let block = &mut function.blocks[id];
    block.insts.pop();
    block.insts.extend(moved);
    match onward {
        Some(onward) if onward != other => {
            block.edges[edge].target = onward;
            block.insts.push(branch);
        }
        _ => {
            entries[other] -= u32::from(onward.is_some());
            block.edges.remove(edge);
            block.edges[0].weight = 1.0;
            block.insts.push(Inst { op: mir::Op::Jump, ..branch });
        }
    }
}

/// Of a frame's code, only an epilogue that is all one return qualifies: no unwind step can be conditional.
fn may_be_conditional(function: &Function, inst: &Inst) -> bool {
    match expand::as_target(function, inst) {
        None => matches!(inst.op, mir::Op::Jump | mir::Op::Frame(mir::FrameState::Closing)),
        Some(op) => {
            let is_one_word = !matches!((op.opcode, op.base), (_, Base::Word(..)) | (Address, Base::Symbol(_)));
            let is_plain = op.opcode.row().tail != Tail::Pseudo || matches!(op.opcode, Constant | Address);
            let is_unconditional = op.opcode.row().bits >> 28 != 0 || matches!(op.opcode, Trap | Breakpoint);
            is_one_word
                && is_plain
                && !is_unconditional
                && !op.reads_flags()
                && !op.writes_flags()
                && !matches!(op.flow, Flow::Indirect(_))
        }
    }
}

fn conditional(function: &mut Function, inst: &Inst, cond: Cond) -> Option<Inst> {
    let op = expand::as_target(function, inst)?.with_cond(cond);
    let mut operands = function.operands(inst).to_vec();
    // What it does not overwrite lives on. The new operands go before any address.
    let results = operands.iter().take_while(|operand| operand.is_result()).count();
    let kept: Vec<_> = operands[..results].iter().map(|result| Operand::physical(result.reg, Role::IMPLICIT)).collect();
    operands.splice(results..results, kept);
    Some(Inst { location: inst.location, ..function.inst(mir::Op::Target(op), &operands) })
}

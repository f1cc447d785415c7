//! Shortens jumps after allocation: past blocks that do nothing, and into small blocks by copying them.

use palisade_ir::Table;

use crate::frame::kind_of;
use crate::lir::{BlockId, ENTRY};
use crate::mir::{Block, Function, Op};
use crate::{Kind, Target};

/// An interpreter's dispatch is copied into each handler, so that each copy is predicted on its own.
const DISPATCH_COPY_LIMIT: usize = 16;

/// Leaves SSA for good, and points every edge past the blocks that only jump.
pub fn skip_empty_blocks<T: Target>(function: &mut Function<T>) {
    let mut onward = Table::<BlockId, BlockId>::from_iter(function.blocks.ids());
    for &id in function.order.iter().rev() {
        let block = &mut function.blocks[id];
        block.params.clear();
        block.edges.iter_mut().for_each(|edge| edge.args.clear());
        if block.edges.len() == 1
            && block.insts.iter().all(|inst| inst.op == Op::Jump || !inst.op.has_code())
            && id != ENTRY
        {
            onward[id] = final_target(&mut onward, block.edges[0].target);
        }
    }
    if !function.tables.notes.is_empty() {
        forget_skipped_notes(function, &mut onward);
    }
    for &id in &function.order {
        let block = &mut function.blocks[id];
        block.edges.iter_mut().for_each(|edge| edge.target = final_target(&mut onward, edge.target));
        if let (Some(last), [first, second]) = (block.insts.last_mut(), &mut block.edges[..])
            && matches!(last.op, Op::Branch(_))
            && first.target == second.target
        {
            (last.op, first.weight) = (Op::Jump, 1.0);
            block.edges.truncate(1);
        }
    }
    drop_unreachable(function);
}

/// A variable that a skipped block assigns is nowhere where that block led, since other paths lead there too.
fn forget_skipped_notes<T: Target>(function: &mut Function<T>, onward: &mut Table<BlockId, BlockId>) {
    let mut moved = Vec::new();
    for &id in &function.order {
        let target = final_target(onward, id);
        for inst in function.blocks[id].insts.iter().filter(|_| target != id) {
            if let Op::Note(index) = inst.op {
                function.tables.notes[index as usize].operand = None;
                moved.push((target, *inst));
            }
        }
    }
    moved.sort_by_key(|&(target, _)| target);
    for notes in moved.chunk_by(|a, b| a.0 == b.0) {
        function.blocks[notes[0].0].insts.splice(0..0, notes.iter().map(|&(_, inst)| inst));
    }
}

fn final_target(onward: &mut Table<BlockId, BlockId>, mut block: BlockId) -> BlockId {
    while onward[block] != block {
        onward[block] = onward[onward[block]];
        block = onward[block];
    }
    block
}

pub fn copy_dispatch<T: Target>(function: &mut Function<T>) {
    /// Each copy repeats all edges, so their product is bounded.
    const EDGE_BUDGET: usize = 1 << 17;
    if function.tables.indirect_targets.is_empty() || function.tables.traits.prefers_size {
        return;
    }
    let dispatches = |block: &Block<T::Op>| {
        block.insts.last().is_some_and(|last| kind_of::<T>(last) == Kind::IndirectJump)
            && block.code_len() <= DISPATCH_COPY_LIMIT
    };
    let mut budget = EDGE_BUDGET;
    // The fetch before the jump is often a block of its own, which takes a second round.
    for _round in 0..2 {
        for position in (0..function.order.len()).rev() {
            let id = function.order[position];
            let Some(target) = jump_target(function, id).filter(|&target| dispatches(&function.blocks[target])) else {
                continue;
            };
            if let Some(left) = budget.checked_sub(function.blocks[target].edges.len()) {
                budget = left;
                absorb(function, id, target);
            }
        }
    }
    drop_unreachable(function);
}

/// Once blocks are placed, replaces a hot jump to a very short block by a copy of it.
pub fn copy_short_tails<T: Target>(function: &mut Function<T>) {
    for position in 0..function.order.len() {
        let (id, next) = (function.order[position], function.order.get(position + 1).copied());
        let Some(target) = jump_target(function, id).filter(|&target| Some(target) != next) else { continue };
        let (tail, frequency) = (&function.blocks[target], function.blocks[id].frequency);
        let limit = match tail.insts.last().map(|last| (last.op, kind_of::<T>(last))) {
            Some((_, Kind::Exit)) => {
                if frequency > 0.2 && !function.tables.traits.prefers_size {
                    4
                } else {
                    2
                }
            }
            Some((Op::Branch(_), _)) if frequency > 2.0 && !function.tables.traits.prefers_size => 4,
            _ => 0,
        };
        if !tail.insts.is_empty() && tail.code_len() <= limit {
            absorb(function, id, target);
        }
    }
    drop_unreachable(function);
}

fn jump_target<T: Target>(function: &Function<T>, id: BlockId) -> Option<BlockId> {
    let block = &function.blocks[id];
    let [edge] = &block.edges[..] else { return None };
    (block.insts.last()?.op == Op::Jump && edge.target != id && !function.tables.traits.defines_labels)
        .then_some(edge.target)
}

/// Replaces the jump that ends `id` by a copy of its target.
fn absorb<T: Target>(function: &mut Function<T>, id: BlockId, target: BlockId) {
    let [block, tail] = function.blocks.get_disjoint_mut([id.0 as usize, target.0 as usize]).expect("two blocks");
    block.insts.pop();
    block.insts.extend_from_slice(&tail.insts);
    block.edges.clone_from(&tail.edges);
    tail.frequency = (tail.frequency - block.frequency).max(0.0);
}

fn drop_unreachable<T: Target>(function: &mut Function<T>) {
    let mut is_reached = Table::<BlockId, bool>::filled(function.blocks.len(), false);
    is_reached[ENTRY] = true;
    let mut pending = vec![ENTRY];
    while let Some(block) = pending.pop() {
        let targets = function.blocks[block].edges.iter().map(|edge| edge.target);
        pending.extend(targets.filter(|&target| !std::mem::replace(&mut is_reached[target], true)));
    }
    function.order.retain(|&block| is_reached[block]);
}

//! Moves a node down to the paths that use it, and the step of a loop variable down past the variable's other uses.

use palisade_ir::Table;

use super::Unit;
use crate::Clearing;
use crate::flow::Flow;
use crate::lir::*;

const UNUSED: BlockId = BlockId(u32::MAX);

/// How far up the dominator tree a common block of two uses is looked for.
const SEARCH_LIMIT: usize = 8;

pub fn run(unit: &mut Unit) {
    if unit.b.tables.traits.is_for_debugging || unit.flow.order().len() == 1 {
        return;
    }
    let Unit { b, flow, uses, homes, .. } = unit;
    // For each value, a block that dominates all uses seen so far. Uses are seen before their definitions.
    let mut needed_in = Table::<Val, BlockId>::filled(b.nodes.len(), UNUSED);
    let (mut arrivals, scrubs) = (Vec::new(), b.tables.traits.clearing.contains(Clearing::ENTRY));
    for &block in flow.order().iter().rev() {
        let note_use = |needed_in: &mut Table<Val, BlockId>, homes: &Table<Val, BlockId>, value: Val, user: BlockId| {
            let known = &mut needed_in[value];
            *known = if *known == UNUSED || *known == user {
                user
            } else {
                common_dominator(flow, *known, user).unwrap_or(homes[value])
            };
        };
        b.blocks[block].end_uses().for_each(|value| note_use(&mut needed_in, homes, value, block));
        let (mut memory_changes, mut kept) = (false, b.blocks[block].nodes.len());
        for position in (0..kept).rev() {
            let value = b.blocks[block].nodes[position];
            let (node, wanted) = (&b.nodes[value], needed_in[value]);
            let has_effect = node.op.has_effect();
            if uses[value] == 0 && !has_effect {
                continue;
            }
            memory_changes |= has_effect;
            let target = match node.op {
                _ if has_effect || wanted == block || wanted == UNUSED => None,
                Op::Load(..) if !memory_changes => successor_toward(flow, block, wanted),
                Op::Pin => None,
                // What scrubs a received register must do so before the register can be spilled.
                _ if scrubs && node.args().any(|arg| matches!(b.op(arg), Op::Receive(_))) => None,
                op => op.is_pure().then(|| colder_block(flow, block, wanted)).flatten(),
            };
            for arg in node.args() {
                note_use(&mut needed_in, homes, arg, target.unwrap_or(block));
            }
            match target {
                Some(target) => {
                    homes[value] = target;
                    arrivals.push((target, value));
                }
                None => {
                    kept -= 1;
                    b.blocks[block].nodes[kept] = value;
                }
            }
        }
        b.blocks[block].nodes.drain(..kept);
    }
    arrivals.reverse();
    arrivals.sort_by_key(|&(target, _)| target);
    for arrivals in arrivals.chunk_by(|a, b| a.0 == b.0) {
        let block = arrivals[0].0;
        let start = b.blocks[block].nodes.iter().take_while(|&&value| matches!(b.op(value), Op::Receive(_))).count();
        b.blocks[block].nodes.splice(start..start, arrivals.iter().map(|&(_, value)| value));
    }
    flow.order().iter().for_each(|&block| delay_steps(b, flow, homes, block));
}

#[inline]
fn common_dominator(flow: &Flow, first: BlockId, second: BlockId) -> Option<BlockId> {
    if flow.dominators.dominates(first, second) {
        return Some(first);
    }
    let above = std::iter::successors(Some(second), |&block| flow.dominators.parent(block));
    above.take(SEARCH_LIMIT).find(|&block| flow.dominators.dominates(block, first))
}

/// The lowest block between `from` and `wanted` that runs less often than `from`, and is in no loop of its own.
fn colder_block(flow: &Flow, from: BlockId, wanted: BlockId) -> Option<BlockId> {
    let above = std::iter::successors(Some(wanted), |&block| flow.dominators.parent(block));
    above
        .take(SEARCH_LIMIT)
        .take_while(|&block| block != from)
        .find(|&block| flow.frequency[block] < 0.9 * flow.frequency[from] && flow.is_in_loop(from, flow.loop_of[block]))
}

/// The successor of `from` that nothing else leads to and that dominates `wanted`. Memory is the same at its start.
fn successor_toward(flow: &Flow, from: BlockId, wanted: BlockId) -> Option<BlockId> {
    let successors = flow.cfg.successors(from);
    let is_the_way = |&next: &BlockId| flow.incoming(next).len() == 1 && flow.dominators.dominates(next, wanted);
    successors.iter().copied().take(SEARCH_LIMIT).find(is_the_way).filter(|_| successors.len() > 1)
}

/// If `i + 1` is computed while `i` is still needed, the two take a register each and the back edge takes a copy.
fn delay_steps(function: &mut Function, flow: &Flow, homes: &Table<Val, BlockId>, block: BlockId) {
    /// Each step costs a scan of the block.
    const STEP_LIMIT: usize = 16;
    for index in 0..function.blocks[block].edges.len().min(2) {
        let header = function.blocks[block].edges[index].target;
        if !flow.is_back_edge(block, header) {
            continue;
        }
        for position in 0..function.blocks[header].params.len().min(STEP_LIMIT) {
            let (param, step) =
                (function.blocks[header].params[position], function.blocks[block].edges[index].args[position]);
            if homes[step] != block || function.as_binary(step, Op::Add).is_none_or(|(base, _)| base != param) {
                continue;
            }
            let nodes = &function.blocks[block].nodes;
            let from = nodes.iter().position(|&value| value == step).expect("a node is in its home");
            let stays_before = |&value: &Val| {
                matches!(function.op(value), Op::Pass(_) | Op::Call(_))
                    || function.nodes[value].args().any(|arg| arg == step)
            };
            let to = nodes[from..].iter().position(stays_before).map_or(nodes.len(), |distance| from + distance);
            function.blocks[block].nodes[from..to].rotate_left(1);
        }
    }
}

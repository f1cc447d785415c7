//! Folds every node again, now that the arguments of all blocks are known.
//!
//! A parameter that always gets one value, or one offset from it, is replaced by it, and any other learns
//! the facts that its arguments share. A branch on a constant becomes a jump.

use palisade_ir::Table;

use super::Unit;
use crate::lir::*;

pub fn run(unit: &mut Unit) {
    let Unit { b, flow, scratch: replacements, pending, .. } = unit;
    replacements.reset(b.nodes.len(), Val::NONE);
    let offsets = super::offsets::find(b, flow);
    for &block in flow.order() {
        b.switch_to(block);
        std::mem::swap(pending, &mut b.blocks[block].nodes);
        for position in 0..b.blocks[block].params.len() {
            let param = b.blocks[block].params[position];
            let edges = flow.incoming(block).iter().map(|edge| &b.blocks[edge.from].edges[edge.index as usize]);
            let args = edges.map(|edge| resolve(replacements, edge.args[position]));
            let mut args = args.filter(|&arg| arg != param);
            let Some(first) = args.next() else { continue };
            let (facts, is_only) = args.fold((b.facts[first], true), |(facts, is_only), arg| {
                (facts.either(b.facts[arg]), is_only && arg == first)
            });
            b.facts[param] = b.facts[param].both(facts);
            if is_only {
                replacements[param] = b.frozen(first);
            } else if let Some(&(base, by)) = offsets.get(&param) {
                b.location = None;
                replacements[param] = b.offset(resolve(replacements, base), by);
            }
        }
        for value in pending.drain(..) {
            let mut node = b.nodes[value];
            node.args_mut().for_each(|arg| *arg = resolve(replacements, *arg));
            let result = b.emit_again(value, node);
            if result != value {
                replacements[value] = result;
            }
        }
        b.blocks[block].end_uses_mut().for_each(|value| *value = resolve(replacements, *value));
    }
    b.tables.notes.iter_mut().for_each(|note| note.value = resolve(replacements, note.value));
    if flow.order().iter().fold(false, |changed, &block| simplify_branch(b, block) | changed) {
        flow.compute_edges(b);
    }
}

#[inline]
fn resolve(replacements: &Table<Val, Val>, value: Val) -> Val {
    replacements.get(value).copied().filter(|&replacement| replacement != Val::NONE).unwrap_or(value)
}

/// Returns whether the block's edges have changed.
fn simplify_branch(function: &mut Function, id: BlockId) -> bool {
    let End::Branch(truth) = function.blocks[id].end else { return false };
    let (constant, opposite) = (function.constant(truth), function.with_constant(truth, Op::Xor));
    let block = &mut function.blocks[id];
    match (constant, opposite) {
        (Some(constant), _) => {
            block.edges.remove(constant as usize & 1);
            block.end = End::Jump;
        }
        (_, Some((opposite, 1))) => {
            block.edges.swap(0, 1);
            block.end = End::Branch(opposite);
        }
        _ => return false,
    }
    true
}

//! Moves out of loops the pure nodes that lowering made inside them, and offers costly constants a register.
//!
//! A node goes to the immediate dominator of the loop's header, so no block has to be made for it.

use rustc_hash::FxHashMap;

use super::Unit;
use crate::lir::*;

/// How many loops a node may leave. It bounds the work on a deep nest.
const LEVEL_LIMIT: usize = 4;

pub fn run(unit: &mut Unit) {
    if unit.flow.loops.is_empty() || unit.b.tables.traits.is_for_debugging {
        return;
    }
    let mut pins = FxHashMap::default();
    for position in 0..unit.flow.order().len() {
        let block = unit.flow.order()[position];
        if unit.flow.loop_of[block].is_none() {
            continue;
        }
        let mut nodes = std::mem::take(&mut unit.b.blocks[block].nodes);
        nodes.retain(|&value| {
            let node = unit.b.nodes[value];
            // A comparison is cheaper to repeat than its result is to keep and test.
            let may_move = node.op.is_pure() && !node.op.may_trap() && !node.op.is_condition() && unit.uses[value] > 0;
            match may_move.then(|| outside(unit, block, &node)).flatten() {
                Some(target) => {
                    unit.b.blocks[target].nodes.push(value);
                    unit.homes[value] = target;
                    false
                }
                None => {
                    pin_constants(unit, block, value, &mut pins);
                    true
                }
            }
        });
        unit.b.blocks[block].nodes = nodes;
    }
}

/// The block before the outermost loop around `block` that `node` can leave, if it runs less often there.
fn outside(unit: &Unit, block: BlockId, node: &Node) -> Option<BlockId> {
    let flow = &unit.flow;
    let enclosing = std::iter::successors(flow.loop_of[block], |&id| flow.loops[id].parent).take(LEVEL_LIMIT);
    let candidates = enclosing.map_while(|id| flow.dominators.parent(flow.loops[id].header));
    candidates
        .take_while(|&before| {
            flow.dominators.dominates(before, block)
                && node.args().all(|arg| flow.dominators.dominates(unit.homes[arg], before))
        })
        .filter(|&before| {
            unit.b.blocks[before].end != End::Invoke && 1.5 * flow.frequency[before] < flow.frequency[block]
        })
        .min_by(|&a, &b| flow.frequency[a].total_cmp(&flow.frequency[b]))
}

fn pin_constants(unit: &mut Unit, block: BlockId, user: Val, pins: &mut FxHashMap<(Val, BlockId), Val>) {
    let node = unit.b.nodes[user];
    for (position, leaf) in node.args().enumerate() {
        if !needs_register(&unit.b, &node, position) {
            continue;
        }
        let pin = Node::new(Op::Pin, unit.b.ty(leaf), [leaf]);
        let Some(target) = outside(unit, block, &pin) else { return };
        let pin = *pins.entry((leaf, target)).or_insert_with(|| unit.append(target, pin));
        unit.uses[pin] += 1;
        unit.b.nodes[user].args[position] = pin;
    }
}

/// Whether an argument is a leaf that no instruction can hold as an immediate or a displacement.
fn needs_register(function: &Function, user: &Node, position: usize) -> bool {
    let leaf = &function.nodes[user.args[position]];
    match (leaf.op, user.op) {
        (_, Op::Pass(_) | Op::Call(_) | Op::Pin) => false,
        (Op::Const, Op::Store(..)) if leaf.imm == 0 => false,
        (Op::Const, Op::And) if leaf.ty.is_int() && leaf.imm == u32::MAX.into() => false,
        (Op::Const, Op::Select) | (Op::Literal(_), _) => true,
        (Op::Const, _) => !leaf.ty.is_int() || i32::try_from(leaf.imm).is_err(),
        (Op::Symbol(symbol), Op::Load(..) | Op::Store(..)) if position == 0 => {
            !function.tables.symbols[symbol].is_local
        }
        (op, _) => matches!(op, Op::Symbol(_)),
    }
}

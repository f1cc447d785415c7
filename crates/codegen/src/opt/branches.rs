//! Turns a branch on `a & b` or `a | b` back into two branches, each of which tests its comparison directly.

use super::Unit;
use crate::lir::*;

pub fn run(unit: &mut Unit) {
    let mut pending: Vec<BlockId> = unit.flow.order().to_vec();
    while let Some(block) = pending.pop() {
        absorb_negation(unit, block);
        if let Some(second) = split(unit, block) {
            pending.extend([block, second]);
        }
    }
}

fn absorb_negation(unit: &mut Unit, block: BlockId) {
    if let End::Branch(truth) = unit.b.blocks[block].end
        && let Some((opposite, 1)) = unit.b.with_constant(truth, Op::Xor)
    {
        // If this was its only use, the negation's use of its operand passes to the branch.
        unit.uses[truth] -= 1;
        unit.uses[opposite] += u32::from(unit.uses[truth] > 0);
        unit.b.blocks[block].end = End::Branch(opposite);
        unit.b.blocks[block].edges.swap(0, 1);
    }
}

/// Returns the new block, which makes the second test.
fn split(unit: &mut Unit, block: BlockId) -> Option<BlockId> {
    let End::Branch(truth) = unit.b.blocks[block].end else { return None };
    let Node { op: op @ (Op::And | Op::Or), args: [first, second, _], .. } = unit.b.nodes[truth] else { return None };
    let is_test =
        |value| unit.b.op(value).is_condition() || (unit.b.fits_unsigned(value, 1) && unit.b.constant(value).is_none());
    let compares = |value| unit.b.op(value).is_condition() || matches!(unit.b.op(value), Op::And | Op::Or);
    if unit.uses[truth] != 1 || !is_test(first) || !is_test(second) || !(compares(first) || compares(second)) {
        return None;
    }
    // Its two uses of the operands pass to the branches.
    unit.uses[truth] = 0;
    let next = unit.b.new_block();
    let old = &mut unit.b.blocks[block];
    let (mut edges, end_location, has_weights) = (old.edges.clone(), old.end_location, old.has_weights);
    // The edge that either test can take alone is taken by each half the time.
    let decided = usize::from(op == Op::And);
    edges[decided].weight /= 2.0;
    old.edges[decided].weight /= 2.0;
    old.edges[1 - decided] = Edge::to(next).with_weight(edges[0].weight + edges[1].weight);
    old.end = End::Branch(first);
    edges[decided].args.iter().for_each(|&arg| unit.uses[arg] += 1);
    let new = &mut unit.b.blocks[next];
    (new.end, new.edges, new.end_location, new.has_weights) = (End::Branch(second), edges, end_location, has_weights);
    Some(next)
}

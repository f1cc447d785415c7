//! `simplify-flow`: decides branches on constants, joins blocks that follow each other, and bypasses empty ones.
//!
//! No cycle is ever removed, since an endless loop is behaviour.

use palisade_ir::{BlockId, ConstantKind, InstId, Op, Table};
use rustc_hash::FxHashSet;

use crate::function::Function;

pub fn run(function: &mut Function) {
    for step in [decide_branches, join_blocks, bypass_empty_blocks] {
        if step(function) {
            function.changed = true;
            function.commit_edges();
        }
    }
}

fn decide_branches(function: &mut Function) -> bool {
    let order = function.cfg.reverse_postorder().iter();
    let decided: Vec<_> = order.filter_map(|&block| Some((block, only_way_out(function, block)?))).collect();
    decided.iter().for_each(|&(block, target)| function.jump(block, target));
    !decided.is_empty()
}

fn only_way_out(function: &Function, block: BlockId) -> Option<BlockId> {
    let last = function.terminator(block);
    let targets = function.cfg.successors(block);
    match (function.op(last), function.body.operands(last)) {
        (Op::CondBr | Op::Switch, _) if targets.iter().all(|&target| target == targets[0]) => Some(targets[0]),
        (Op::CondBr, &[condition, ..]) => Some(targets[usize::from(function.int(condition)? == 0)]),
        (Op::Switch, &[value, default, ref cases @ ..]) => {
            matches!(function.uniform(value)?, ConstantKind::Int(_) | ConstantKind::WideInt(_)).then_some(())?;
            cases.as_chunks().0.iter().find(|[case, _]| *case == value).map_or(default, |&[_, it]| it).as_block()
        }
        _ => None,
    }
}

/// For each block, the one that has taken over its outgoing edges.
type Heirs = Table<BlockId, Option<BlockId>>;

fn join_blocks(function: &mut Function) -> bool {
    let mut heirs = Heirs::filled(function.body.blocks.len(), None);
    for block in function.cfg.reverse_postorder().to_vec() {
        while heirs[block].is_none()
            && let Some(next) = function.jump_target(block)
            && function.cfg.predecessors(next).len() == 1
            && !function.is_addressed[next]
        {
            for phi in function.phis(next).collect::<Vec<_>>() {
                function.replace(phi, function.body.operands(phi)[0]);
            }
            function.remove(function.terminator(block));
            let moved = std::mem::take(&mut function.body.blocks[next].insts);
            function.body.blocks[block].insts.extend(moved);
            heirs[next] = Some(block);
        }
    }
    function.commit();
    hand_over_edges(function, heirs)
}

/// Goes from the last block to the first, so that a chain of empty blocks is bypassed from its end in one sweep.
fn bypass_empty_blocks(function: &mut Function) -> bool {
    let order = function.cfg.reverse_postorder().to_vec();
    let blocks = || function.body.blocks.ids();
    let is_empty: Table<BlockId, bool> = blocks().map(|block| may_be_bypassed(function, block)).collect();
    let mut edge_counts: Table<BlockId, usize> = blocks().map(|block| function.cfg.predecessors(block).len()).collect();
    let mut edges: FxHashSet<_> =
        order.iter().flat_map(|&from| function.cfg.successors(from).iter().map(move |&to| (from, to))).collect();
    let mut heirs = Heirs::filled(function.body.blocks.len(), None);
    let mut records = Table::<BlockId, Vec<InstId>>::filled(function.body.blocks.len(), Vec::new());
    let mut bypassed_any = false;
    for &block in order.iter().rev() {
        let last = function.terminator(block);
        if !matches!(function.op(last), Op::Br | Op::CondBr | Op::Switch) {
            continue;
        }
        for position in 0..function.body.operands(last).len() {
            let Some(empty) = function.body.operands(last)[position].as_block().filter(|&it| is_empty[it]) else {
                continue;
            };
            let target = function.jump_target(empty).expect("an empty block jumps");
            // The branch would close a second loop, and its hints would count for that one too.
            if function.leads_back(block, target) && function.has_loop_hints(last) {
                continue;
            }
            if function.phis(target).next().is_some() {
                // A phi has one entry to hand over, and cannot tell two edges from the same block apart.
                if edge_counts[empty] != 1 || !edges.insert((block, target)) {
                    continue;
                }
                heirs[empty] = Some(block);
            }
            function.body.operands_mut(last)[position] = target.into();
            edge_counts[target] += 1;
            let insts = &mut function.body.blocks[empty].insts;
            records[target].extend(insts.drain(..insts.len() - 1));
            bypassed_any = true;
        }
    }
    for &block in &order {
        records[block].iter().for_each(|&record| function.widen_record(record));
        function.insert_at_top(block, &records[block]);
    }
    hand_over_edges(function, heirs) || bypassed_any
}

/// The head of a loop stays, and so does a branch with hints, so that the hints keep to their own loop.
fn may_be_bypassed(function: &Function, block: BlockId) -> bool {
    let (cfg, insts) = (&function.cfg, &function.body.blocks[block].insts);
    cfg.is_reachable(block)
        && function.jump_target(block).is_some()
        && insts[..insts.len() - 1].iter().all(|&inst| function.is_record(inst))
        && !function.is_addressed[block]
        && cfg.predecessors(block).iter().all(|&before| !function.leads_back(before, block))
        && !function.has_loop_hints(function.terminator(block))
}

/// Makes phis name the heirs, and returns whether there are any.
fn hand_over_edges(function: &mut Function, mut heirs: Heirs) -> bool {
    if heirs.iter().all(Option::is_none) {
        return false;
    }
    // An heir comes earlier in this order, so its own heir is final by then.
    for &block in function.cfg.reverse_postorder() {
        heirs[block] = heirs[block].map(|heir| heirs[heir].unwrap_or(heir));
    }
    for phi in function.cfg.reverse_postorder().iter().flat_map(|&block| function.phis(block)).collect::<Vec<_>>() {
        for operand in function.body.operands_mut(phi) {
            *operand = operand.as_block().and_then(|block| heirs[block]).map_or(*operand, Into::into);
        }
    }
    true
}

//! Orders the blocks so that the hottest edges fall through (Pettis and Hansen, 1990).
//!
//! Edges join blocks into chains, the most valuable first. That also rotates loops, since a cycle is cut at the edge
//! that matters least. Chains then keep the order of the input, with the cold ones last.

use palisade_ir::Table;

use crate::Target;
use crate::lir::{BlockId, ENTRY};
use crate::mir::{Function, Op};

/// Falling through in place of a jump saves the whole instruction; in place of a branch, only that it is taken.
const JUMP_WORTH: f32 = 2.05;
/// A chain is cold if no block in it runs this often.
const COLD_FREQUENCY: f32 = 1.0 / 256.0;

#[derive(Clone, Copy)]
struct Link {
    next: Option<BlockId>,
    has_previous: bool,
    /// On the two ends of a chain: the other end.
    far_end: BlockId,
}

pub fn run<T: Target>(function: &mut Function<T>) {
    let mut edges = Vec::with_capacity(2 * function.order.len());
    for &id in &function.order {
        let block = &function.blocks[id];
        let (ways, worth) = match block.insts.last().map(|last| last.op) {
            Some(Op::Jump) => (1, JUMP_WORTH),
            Some(Op::Branch(_)) => (2, 1.0),
            _ => continue,
        };
        for edge in &block.edges[..ways] {
            // Of two equal edges, the one that follows the input's order wins.
            let is_forward = function.blocks[edge.target].rank >= block.rank;
            edges.push((block.frequency * edge.weight * worth * if is_forward { 1.0 } else { 0.99 }, id, edge.target));
        }
    }
    edges.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| function.blocks[a.2].rank.cmp(&function.blocks[b.2].rank)));
    let mut links: Table<BlockId, Link> =
        function.blocks.ids().map(|id| Link { next: None, has_previous: false, far_end: id }).collect();
    for (_, from, to) in edges {
        if links[from].next.is_none() && !links[to].has_previous && links[from].far_end != to && to != ENTRY {
            let (head, tail) = (links[from].far_end, links[to].far_end);
            (links[from].next, links[to].has_previous) = (Some(to), true);
            (links[head].far_end, links[tail].far_end) = (tail, head);
        }
    }
    let chain = |head| std::iter::successors(Some(head), |&block| links[block].next);
    let key = |head| {
        let blocks = || chain(head).map(|block| &function.blocks[block]);
        (
            head != ENTRY,
            blocks().all(|block| block.frequency < COLD_FREQUENCY),
            blocks().map(|block| block.rank).min(),
            head,
        )
    };
    let mut heads: Vec<_> =
        function.order.iter().filter(|&&block| !links[block].has_previous).map(|&head| key(head)).collect();
    heads.sort_unstable();
    function.order.clear();
    function.order.extend(heads.into_iter().flat_map(|(.., head)| chain(head)));
}

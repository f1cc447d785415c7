//! Flow graphs of any kind: edges both ways, reverse post-order and dominators.
//!
//! Nothing here recurses, and every step is linear or nearly so. Each structure can be recomputed in place.

use crate::{BlockId, Id, Table};

/// The number of a block that the entry does not reach.
const UNREACHED: u32 = u32::MAX;

/// A list of blocks for each block, in one allocation.
#[derive(Clone, Debug, Default)]
struct Adjacency {
    starts: Vec<u32>,
    blocks: Vec<BlockId>,
}

impl Adjacency {
    #[inline]
    fn of(&self, block: BlockId) -> &[BlockId] {
        &self.blocks[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Cfg {
    successors: Adjacency,
    predecessors: Adjacency,
    reverse_postorder: Vec<BlockId>,
    rpo_numbers: Table<BlockId, u32>,
    /// The depth-first tree: blocks in preorder, each with its parent's position in this list.
    preorder: Vec<(BlockId, u32)>,
    preorder_numbers: Table<BlockId, u32>,
    stack: Vec<(BlockId, u32)>,
}

impl Cfg {
    pub fn compute<Edges>(&mut self, block_count: usize, entry: BlockId, mut successors: impl FnMut(BlockId) -> Edges)
    where
        Edges: IntoIterator<Item = BlockId>,
    {
        let edges = &mut self.successors;
        edges.starts.clear();
        edges.blocks.clear();
        for block in (0..block_count).map(BlockId::new) {
            edges.starts.push(edges.blocks.len() as u32);
            edges.blocks.extend(successors(block));
        }
        edges.starts.push(edges.blocks.len() as u32);
        self.search(entry);
        self.reverse_edges();
    }

    fn search(&mut self, entry: BlockId) {
        let block_count = self.block_count();
        self.preorder_numbers.reset(block_count, UNREACHED);
        self.preorder.clear();
        self.reverse_postorder.clear();
        self.preorder_numbers[entry] = 0;
        self.preorder.push((entry, 0));
        // Successors are taken last first, so that the first one comes first in reverse post-order.
        self.stack.push((entry, self.successors.of(entry).len() as u32));
        while let Some((block, left)) = self.stack.last_mut() {
            if *left == 0 {
                self.reverse_postorder.push(*block);
                self.stack.pop();
                continue;
            }
            *left -= 1;
            let next = self.successors.of(*block)[*left as usize];
            if self.preorder_numbers[next] == UNREACHED {
                self.preorder_numbers[next] = self.preorder.len() as u32;
                self.preorder.push((next, self.preorder_numbers[*block]));
                self.stack.push((next, self.successors.of(next).len() as u32));
            }
        }
        self.reverse_postorder.reverse();
        self.rpo_numbers.reset(block_count, UNREACHED);
        for (number, &block) in self.reverse_postorder.iter().enumerate() {
            self.rpo_numbers[block] = number as u32;
        }
    }

    fn reverse_edges(&mut self) {
        let block_count = self.block_count();
        let Adjacency { starts, blocks } = &mut self.predecessors;
        starts.clear();
        starts.resize(block_count + 1, 0);
        for target in &self.successors.blocks {
            starts[target.index()] += 1;
        }
        for index in 1..=block_count {
            starts[index] += starts[index - 1];
        }
        blocks.clear();
        blocks.resize(self.successors.blocks.len(), BlockId(0));
        for block in (0..block_count).rev().map(BlockId::new) {
            for target in self.successors.of(block) {
                starts[target.index()] -= 1;
                blocks[starts[target.index()] as usize] = block;
            }
        }
    }

    #[inline]
    pub fn block_count(&self) -> usize {
        self.successors.starts.len() - 1
    }

    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.of(block)
    }

    /// In ascending order, once for each edge. Unreachable predecessors are included.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.of(block)
    }

    /// The reachable blocks, each before its successors unless the edge closes a cycle.
    #[inline]
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    /// The block's position in [`Self::reverse_postorder`]; `u32::MAX` if it is unreachable.
    #[inline]
    pub fn rpo_number(&self, block: BlockId) -> u32 {
        self.rpo_numbers[block]
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rpo_numbers[block] != UNREACHED
    }
}

/// The dominator tree, by Lengauer and Tarjan's algorithm with simple path compression.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    nodes: Table<BlockId, Node>,
    work: Vec<Work>,
    path: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: BlockId,
    /// The block dominates exactly those whose `first` is in `first..first + size`.
    first: u32,
    size: u32,
}

/// The state of one block. Every field is a preorder number.
#[derive(Clone, Copy, Debug)]
struct Work {
    semi: u32,
    label: u32,
    ancestor: u32,
    idom: u32,
    bucket: u32,
    next_in_bucket: u32,
}

impl Dominators {
    pub fn compute(&mut self, cfg: &Cfg) {
        const END: u32 = u32::MAX;
        self.work.clear();
        self.work.extend(cfg.preorder.iter().zip(0..).map(|(&(_, parent), number)| Work {
            semi: number,
            label: number,
            ancestor: parent,
            idom: parent,
            bucket: END,
            next_in_bucket: END,
        }));
        for number in (1..self.work.len() as u32).rev() {
            let (block, parent) = cfg.preorder[number as usize];
            let mut semi = parent;
            for &predecessor in cfg.predecessors(block).iter().filter(|&&other| cfg.is_reachable(other)) {
                let least = self.evaluate(cfg.preorder_numbers[predecessor], number + 1);
                semi = semi.min(self.work[least as usize].semi);
            }
            self.work[number as usize].semi = semi;
            self.work[number as usize].next_in_bucket = std::mem::replace(&mut self.work[semi as usize].bucket, number);
            let mut waiting = std::mem::replace(&mut self.work[parent as usize].bucket, END);
            while waiting != END {
                let least = self.evaluate(waiting, number);
                self.work[waiting as usize].idom = if self.work[least as usize].semi < parent { least } else { parent };
                waiting = self.work[waiting as usize].next_in_bucket;
            }
        }
        for number in 1..self.work.len() {
            let Work { semi, idom, .. } = self.work[number];
            if idom != semi {
                self.work[number].idom = self.work[idom as usize].idom;
            }
        }
        self.number_tree(cfg);
    }

    /// The block with the least semidominator on the path up from `start`, among those from `linked` on.
    fn evaluate(&mut self, start: u32, linked: u32) -> u32 {
        if start < linked {
            return start;
        }
        let mut top = start;
        while self.work[top as usize].ancestor >= linked {
            self.path.push(top);
            top = self.work[top as usize].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let Work { label, ancestor, .. } = self.work[top as usize];
            if self.work[label as usize].semi < self.work[self.work[below as usize].label as usize].semi {
                self.work[below as usize].label = label;
            }
            self.work[below as usize].ancestor = ancestor;
            top = below;
        }
        self.work[start as usize].label
    }

    fn number_tree(&mut self, cfg: &Cfg) {
        self.nodes.reset(cfg.block_count(), Node { parent: BlockId(UNREACHED), first: UNREACHED, size: 0 });
        for (&(block, _), work) in cfg.preorder.iter().zip(&self.work).skip(1) {
            self.nodes[block].parent = cfg.preorder[work.idom as usize].0;
        }
        // A first sweep leaves in `first` the distance from the parent; the second makes it absolute.
        for &block in cfg.reverse_postorder[1..].iter().rev() {
            self.nodes[block].size += 1;
            let Node { parent, size, .. } = self.nodes[block];
            self.nodes[block].first = self.nodes[parent].size + 1;
            self.nodes[parent].size += size;
        }
        let entry = &mut self.nodes[cfg.reverse_postorder[0]];
        (entry.first, entry.size) = (0, entry.size + 1);
        for &block in &cfg.reverse_postorder[1..] {
            self.nodes[block].first += self.nodes[self.nodes[block].parent].first;
        }
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    #[inline]
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        Some(self.nodes[block].parent).filter(|parent| parent.0 != UNREACHED)
    }

    /// A block dominates itself. An unreachable block neither dominates nor is dominated.
    #[inline]
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let above = self.nodes[above];
        self.nodes[below].first.wrapping_sub(above.first) < above.size
    }

    /// The block's position in a preorder walk of the tree.
    #[inline]
    pub fn preorder_number(&self, block: BlockId) -> u32 {
        self.nodes[block].first
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn graph(edges: &[(u32, u32)], without: Option<BlockId>) -> Cfg {
        let mut cfg = Cfg::default();
        cfg.compute(12, BlockId(0), |block| {
            edges.iter().filter(move |edge| edge.0 == block.0 && Some(block) != without).map(|edge| BlockId(edge.1))
        });
        cfg
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..ProptestConfig::default() })]

        #[test]
        fn a_dominator_is_on_every_path(edges in prop::collection::vec((0..12u32, 0..12u32), 0..30)) {
            let cfg = graph(&edges, None);
            let mut dominators = Dominators::default();
            dominators.compute(&cfg);
            for &above in cfg.reverse_postorder() {
                let cut = graph(&edges, Some(above));
                for &below in cfg.reverse_postorder() {
                    prop_assert_eq!(dominators.dominates(above, below), above == below || !cut.is_reachable(below));
                }
            }
        }
    }
}

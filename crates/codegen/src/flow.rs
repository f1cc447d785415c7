//! The shape of a function's control flow: dominators, loops, and how often each block and edge is likely to run.
//!
//! A loop here is any cycle of the depth-first tree, so one that can be entered from the side counts too. Loops and
//! frequencies only guide choices; whatever must be right rests on dominance.

use palisade_ir::{Cfg, Dominators, Id, Table, define_id};

use crate::lir::{BlockId, ENTRY, End, Function, Op};

define_id! {
    /// An inner loop has a lower number than the loops around it.
    pub struct LoopId = "loop"
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// The loop contains exactly those whose `first` is in `first..first + size`.
    first: u32,
    size: u32,
    /// The number of levels of loops inside it.
    height: u32,
}

/// An edge: its source, and its position among the source's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeId {
    pub from: BlockId,
    pub index: u32,
}

#[derive(Default)]
pub struct Flow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Table<LoopId, Loop>,
    /// Each block's innermost loop.
    pub loop_of: Table<BlockId, Option<LoopId>>,
    /// Runs for each call of the function.
    pub frequency: Table<BlockId, f32>,
    incoming_starts: Vec<u32>,
    incoming: Vec<EdgeId>,
    edge_starts: Table<BlockId, u32>,
    probabilities: Vec<f32>,
}

/// How much less likely an edge becomes by leaving a loop, or by leading only to cold code.
const EXIT_FACTOR: f32 = 1.0 / 24.0;
const COLD_FACTOR: f32 = 1.0 / 2048.0;
const MAX_TRIPS: f32 = 64.0;
/// Loops with more levels than this inside them are taken to run once, which bounds the work.
const MAX_HEIGHT: u32 = 8;
const FREQUENCY_RANGE: (f32, f32) = (1e-12, 1e12);

impl Flow {
    /// Computes the edges both ways and the reverse post-order, and empties the blocks that cannot be reached.
    pub fn compute_edges(&mut self, function: &mut Function) {
        self.search(function);
        if self.cfg.reverse_postorder().len() < function.blocks.len() {
            let mut had_edges = false;
            for id in function.blocks.ids().filter(|&id| !self.cfg.is_reachable(id)) {
                let block = &mut function.blocks[id];
                had_edges |= !block.edges.is_empty();
                block.end = End::Exit;
                block.nodes.clear();
                block.params.clear();
                block.edges.clear();
            }
            if had_edges {
                self.search(function);
            }
        }
        self.index_edges(function);
    }

    fn search(&mut self, function: &Function) {
        self.cfg.compute(function.blocks.len(), ENTRY, |block| function.blocks[block].edges.iter().map(|e| e.target));
    }

    fn index_edges(&mut self, function: &Function) {
        self.incoming_starts.clear();
        self.edge_starts.clear();
        let (mut incoming, mut outgoing) = (0, 0);
        for (id, block) in function.blocks.entries() {
            incoming += self.cfg.predecessors(id).len() as u32;
            self.incoming_starts.push(incoming);
            self.edge_starts.push(outgoing);
            outgoing += block.edges.len() as u32;
        }
        self.incoming_starts.push(incoming);
        self.incoming.resize(incoming as usize, EdgeId { from: ENTRY, index: 0 });
        for (from, block) in function.blocks.entries().rev() {
            for (index, edge) in block.edges.iter().enumerate().rev() {
                let start = &mut self.incoming_starts[edge.target.index()];
                *start -= 1;
                self.incoming[*start as usize] = EdgeId { from, index: index as u32 };
            }
        }
    }

    /// Computes everything.
    pub fn compute(&mut self, function: &mut Function) {
        self.compute_edges(function);
        self.dominators.compute(&self.cfg);
        self.find_loops();
        self.weigh_edges(function);
        self.estimate_frequencies();
    }

    #[inline]
    pub fn order(&self) -> &[BlockId] {
        self.cfg.reverse_postorder()
    }

    #[inline]
    pub fn incoming(&self, block: BlockId) -> &[EdgeId] {
        &self.incoming[self.incoming_starts[block.index()] as usize..self.incoming_starts[block.index() + 1] as usize]
    }

    /// The chance that a run of the edge's source takes the edge.
    #[inline]
    pub fn probability(&self, edge: EdgeId) -> f32 {
        self.probabilities[(self.edge_starts[edge.from] + edge.index) as usize]
    }

    #[inline]
    pub fn edge_frequency(&self, edge: EdgeId) -> f32 {
        self.frequency[edge.from] * self.probability(edge)
    }

    #[inline]
    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.cfg.rpo_number(to) <= self.cfg.rpo_number(from)
    }

    /// The loop that `block` is the header of.
    #[inline]
    pub fn loop_headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.loop_of[block].filter(|&id| self.loops[id].header == block)
    }

    /// Whether `block` is inside `outer`, at any depth. Everything is inside `None`.
    #[inline]
    pub fn is_in_loop(&self, block: BlockId, outer: Option<LoopId>) -> bool {
        outer.is_none_or(|outer| {
            let outer = &self.loops[outer];
            self.loop_of[block].is_some_and(|inner| self.loops[inner].first.wrapping_sub(outer.first) < outer.size)
        })
    }

    /// Walks back from each cycle's last blocks to its header, stepping over the loops found before.
    fn find_loops(&mut self) {
        self.loops.clear();
        self.loop_of.reset(self.cfg.block_count(), None);
        let mut outermost = Table::<LoopId, LoopId>::default();
        let mut pending = Vec::new();
        for &header in self.cfg.reverse_postorder().iter().rev() {
            let inside = |block: &&BlockId| self.cfg.rpo_number(**block) >= self.cfg.rpo_number(header);
            pending.extend(self.cfg.predecessors(header).iter().filter(inside));
            if pending.is_empty() {
                continue;
            }
            let id = self.loops.push(Loop { header, parent: None, first: 0, size: 1, height: 0 });
            outermost.push(id);
            self.loop_of[header] = Some(id);
            while let Some(block) = pending.pop() {
                let Some(mut inner) = self.loop_of[block] else {
                    self.loop_of[block] = Some(id);
                    pending.extend(self.cfg.predecessors(block).iter().filter(inside));
                    continue;
                };
                while outermost[inner] != inner {
                    inner = std::mem::replace(&mut outermost[inner], id);
                }
                if inner != id {
                    outermost[inner] = id;
                    let Loop { header, size, height, .. } = self.loops[inner];
                    (self.loops[inner].parent, self.loops[inner].first) = (Some(id), self.loops[id].size);
                    self.loops[id].size += size;
                    self.loops[id].height = self.loops[id].height.max(height + 1);
                    pending.extend(self.cfg.predecessors(header).iter().filter(inside));
                }
            }
        }
        // So far `first` is the distance from the parent.
        let mut next_root = 0;
        for id in self.loops.ids().rev() {
            self.loops[id].first += self.loops[id].parent.map_or(next_root, |parent| self.loops[parent].first);
            next_root += if self.loops[id].parent.is_none() { self.loops[id].size } else { 0 };
        }
    }

    fn weigh_edges(&mut self, function: &Function) {
        let mut is_cold = Table::<BlockId, bool>::filled(function.blocks.len(), false);
        self.probabilities.clear();
        self.probabilities.resize(self.incoming.len(), 0.0);
        for &id in self.cfg.reverse_postorder().iter().rev() {
            let block = &function.blocks[id];
            let leaves = |&last| match function.op(last) {
                Op::Call(call) => function.tables.calls[call].is_tail,
                op => op == Op::Return,
            };
            is_cold[id] = block.is_cold
                || (block.edges.iter().all(|edge| is_cold[edge.target]) && !block.nodes.last().is_some_and(leaves));
            let mut total = 0.0;
            let start = self.edge_starts[id] as usize;
            for (index, edge) in block.edges.iter().enumerate() {
                let factor = match () {
                    () if block.has_weights || block.edges.len() == 1 => 1.0,
                    () if is_cold[edge.target] => COLD_FACTOR,
                    () if !self.is_in_loop(edge.target, self.loop_of[id]) => EXIT_FACTOR,
                    () => 1.0,
                };
                self.probabilities[start + index] = (edge.weight * factor).max(1e-9);
                total += self.probabilities[start + index];
            }
            self.probabilities[start..start + block.edges.len()].iter_mut().for_each(|weight| *weight /= total);
        }
    }

    /// Finds each loop's trip count from the share of one run of its header that comes back (Wu and Larus, 1994).
    fn estimate_frequencies(&mut self) {
        let mut members = Table::<LoopId, Vec<BlockId>>::filled(self.loops.len(), Vec::new());
        for &block in self.order() {
            let enclosing = std::iter::successors(self.loop_of[block], |&id| self.loops[id].parent);
            enclosing.take_while(|&id| self.loops[id].height <= MAX_HEIGHT).for_each(|id| members[id].push(block));
        }
        let mut frequency = std::mem::take(&mut self.frequency);
        frequency.reset(self.cfg.block_count(), 0.0);
        let mut trips = Table::<LoopId, f32>::filled(self.loops.len(), 1.0);
        for (id, members) in members.entries().filter(|entry| !entry.1.is_empty()) {
            self.spread(members, &trips, &mut frequency);
            let returning = self.incoming(members[0]).iter().map(|&edge| frequency[edge.from] * self.probability(edge));
            trips[id] = 1.0 / (1.0 - returning.sum::<f32>()).max(1.0 / MAX_TRIPS);
            members.iter().for_each(|&block| frequency[block] = 0.0);
        }
        self.spread(self.order(), &trips, &mut frequency);
        self.frequency = frequency;
    }

    /// Spreads one run of the first block over the others, whose frequencies must be zero.
    fn spread(&self, blocks: &[BlockId], trips: &Table<LoopId, f32>, frequency: &mut Table<BlockId, f32>) {
        frequency[blocks[0]] = 1.0;
        for &block in &blocks[1..] {
            let entering: f32 = self.incoming(block).iter().map(|&e| frequency[e.from] * self.probability(e)).sum();
            let runs = entering * self.loop_headed_by(block).map_or(1.0, |id| trips[id]);
            frequency[block] = runs.clamp(FREQUENCY_RANGE.0, FREQUENCY_RANGE.1);
        }
    }
}

//! Shares code between blocks that end alike.
//!
//! Read backward from where they lead, the blocks form a trie. It is implicit: a node is a point in the first block
//! that has it, and only the forks are in a map. So a block costs one look-up, and more only as far as it matches.
//! Successors come first, which lets a block that is shared whole make its predecessors alike in turn.

use std::hash::{Hash, Hasher};

use palisade_ir::Table;
use rustc_hash::{FxHashMap, FxHasher};

use crate::edit::Point;
use crate::frame::kind_of;
use crate::lir::{BlockId, ENTRY, Edge};
use crate::mir::{Block, FrameState, Function, Inst, Op, Operand, Role};
use crate::{Kind, Target, thread};

/// The fewest instructions that are worth a jump: from a block that ends in one anyway, from any other, and in a loop.
const LEAST_BEFORE_JUMP: usize = 1;
const LEAST: usize = 2;
const LEAST_IN_LOOP: usize = 8;

/// Where an instruction leads: nowhere, to one point, or to the two of a branch.
type Onward = [Option<Point>; 2];

/// The code from `dropped` on does the same as the code from `kept` on.
#[derive(Clone, Copy)]
struct Share {
    dropped: Point,
    kept: Point,
}

pub fn run<T: Target>(function: &mut Function<T>) {
    let traits = function.tables.traits;
    if traits.is_for_debugging || traits.returns_twice || traits.forbids_merging || function.order.len() < 3 {
        return;
    }
    let starts = function.blocks.ids().map(|block| Point { block, index: 0 }).collect();
    let forks = FxHashMap::with_capacity_and_hasher(function.order.len(), Default::default());
    let mut search = Search { function, starts, forks, shares: Vec::new() };
    successors_first(function).into_iter().for_each(|block| search.visit(block));
    let shares = search.shares;
    if !shares.is_empty() {
        blur_debug_information(function, &shares);
        redirect(function, &shares);
        thread::skip_empty_blocks(function);
    }
}

fn successors_first<T: Target>(function: &Function<T>) -> Vec<BlockId> {
    let mut is_seen = Table::<BlockId, bool>::filled(function.blocks.len(), false);
    let (mut order, mut path) = (Vec::with_capacity(function.order.len()), vec![(ENTRY, 0)]);
    while let Some((block, next)) = path.pop() {
        let Some(edge) = function.blocks[block].edges.get(next) else {
            order.push(block);
            continue;
        };
        path.push((block, next + 1));
        path.extend((!std::mem::replace(&mut is_seen[edge.target], true)).then_some((edge.target, 0)));
    }
    order
}

struct Search<'a, T: Target> {
    function: &'a Function<T>,
    /// For each block, where the code that stands for it starts.
    starts: Table<BlockId, Point>,
    /// The instructions at which the trie forks, by where they lead and by their hash.
    forks: FxHashMap<(Onward, u64), Point>,
    /// One for each instruction that is dropped. Those of a block are together, last first.
    shares: Vec<Share>,
}

impl<T: Target> Search<'_, T> {
    fn visit(&mut self, id: BlockId) {
        let block = &self.function.blocks[id];
        let start_of = |edge: &Edge| Some(self.starts[edge.target]);
        let (index, mut onward) = match (block.insts.last().map(|last| last.op), &block.edges[..]) {
            (Some(Op::Jump), [edge]) => (block.insts.len() - 1, [start_of(edge), None]),
            (Some(Op::Branch(_)), [then, otherwise]) => (block.insts.len(), [then, otherwise].map(start_of)),
            (_, []) => (block.insts.len(), [None; 2]),
            _ => return,
        };
        let (first, mut point) = (self.shares.len(), Point { block: id, index });
        while let Some(dropped) = self.before(point)
            && let Some(kept) = self.twin(dropped, onward)
        {
            self.shares.push(Share { dropped, kept });
            (point, onward) = (dropped, [Some(kept), None]);
        }
        if self.shares.len() > first {
            self.shares.truncate(first + self.worthwhile_len(block, &self.shares[first..]));
            if let Some(share) = self.shares[first..].last().filter(|share| self.is_first(share.dropped)) {
                self.starts[id] = share.kept;
            }
        }
    }

    /// An equal instruction that leads to the same places. If there is none, this one is remembered.
    fn twin(&mut self, own: Point, onward: Onward) -> Option<Point> {
        if let [Some(next), None] = onward
            && let Some(twin) = self.before(next).filter(|&twin| self.is_same(own, twin))
        {
            return Some(twin);
        }
        let (inst, mut hasher) = (self.at(own), FxHasher::default());
        inst.op.hash(&mut hasher);
        self.function.operands(inst).iter().for_each(|operand| operand.reg.hash(&mut hasher));
        let twin = *self.forks.entry((onward, hasher.finish())).or_insert(own);
        (twin != own && self.is_same(own, twin)).then_some(twin)
    }

    fn is_same(&self, first: Point, second: Point) -> bool {
        let (first, second) = (self.at(first), self.at(second));
        let essence = |operand: &Operand| (operand.reg, operand.role - Role::TENTATIVE);
        let operands = |inst| self.function.operands(inst).iter().map(essence);
        first.op == second.op
            && first.op != Op::Frame(FrameState::Open)
            && first.clobbers == second.clobbers
            && operands(first).eq(operands(second))
    }

    /// How many of a block's matching instructions to share.
    fn worthwhile_len(&self, block: &Block<T::Op>, matches: &[Share]) -> usize {
        let longest = matches[matches.len() - 1];
        let runs = block.frequency.min(self.function.blocks[longest.kept.block].frequency);
        let least = match block.edges.len() {
            _ if runs > 1.0 && !self.function.tables.traits.prefers_size => LEAST_IN_LOOP,
            1 => LEAST_BEFORE_JUMP,
            _ => LEAST,
        };
        if matches.len() < least && !self.is_first(longest.dropped) {
            return 0;
        }
        let is_fragile = T::fragile_points(self.function, &block.insts);
        let leaves = block.insts.last().is_some_and(|last| kind_of::<T>(last) == Kind::Exit);
        let (mut is_in_epilogue, mut code, mut best) = (leaves && is_framed(block), 0, 0);
        for (len, &Share { dropped, kept }) in (1..).zip(matches) {
            let op = self.at(dropped).op;
            is_in_epilogue &= op != Op::Frame(FrameState::Closing);
            code += usize::from(op.has_code());
            let is_whole = self.is_first(dropped);
            let is_attached = op == Op::Receive && !(is_whole && self.is_first(kept));
            let may_cut = !is_in_epilogue && !is_attached && !is_fragile[dropped.index];
            if may_cut
                && (is_whole || code >= least)
                && is_framed(block) == is_framed(&self.function.blocks[kept.block])
            {
                best = len;
            }
        }
        best
    }

    fn at(&self, point: Point) -> &Inst<T::Op> {
        &self.function.blocks[point.block].insts[point.index]
    }

    /// Debug notes are skipped, so that they never change the code.
    fn before(&self, point: Point) -> Option<Point> {
        let insts = &self.function.blocks[point.block].insts[..point.index];
        Some(Point { index: insts.iter().rposition(|inst| !is_note(inst))?, ..point })
    }

    fn is_first(&self, point: Point) -> bool {
        self.before(point).is_none()
    }
}

/// Whether the frame stands, after any prologue that the block starts with.
fn is_framed<X: PartialEq>(block: &Block<X>) -> bool {
    block.has_frame || block.insts.first().is_some_and(|first| first.op == Op::Frame(FrameState::Opening))
}

fn is_note<X>(inst: &Inst<X>) -> bool {
    matches!(inst.op, Op::Note(_))
}

/// Shared code has a line only if both paths agree on it, and says nothing of the variables that either assigns.
fn blur_debug_information<T: Target>(function: &mut Function<T>, shares: &[Share]) {
    for &Share { dropped, kept } in shares {
        let location = function.blocks[dropped.block].insts[dropped.index].location;
        let shared = &mut function.blocks[kept.block].insts[kept.index].location;
        *shared = shared.filter(|_| *shared == location);
        for point in [dropped, kept] {
            for inst in &function.blocks[point.block].insts[point.index + 1..] {
                let Op::Note(index) = inst.op else { break };
                function.tables.notes[index as usize].operand = None;
            }
        }
    }
}

fn redirect<T: Target>(function: &mut Function<T>, shares: &[Share]) {
    let by_block = shares.chunk_by(|a, b| a.dropped.block == b.dropped.block);
    let mut cuts: Vec<Share> = by_block.map(|shares| shares[shares.len() - 1]).collect();
    cuts.sort_unstable_by_key(|cut| (cut.kept, cut.dropped));
    let jump = function.inst(Op::Jump, &[]);
    let mut tails: Vec<(Point, BlockId)> = Vec::new();
    for cuts in cuts.chunk_by(|a, b| a.kept == b.kept) {
        let kept = cuts[0].kept;
        let above = tails.last().filter(|tail| tail.0.block == kept.block).map_or(kept.block, |tail| tail.1);
        let tail = function.new_block(function.blocks[above].frequency, function.blocks[above].rank);
        function.blocks[tail].has_frame = is_framed(&function.blocks[kept.block]);
        for Share { dropped, .. } in cuts {
            function.blocks[tail].frequency += function.blocks[dropped.block].frequency;
            let block = &mut function.blocks[dropped.block];
            let notes: Vec<_> = block.insts.drain(dropped.index..).filter(is_note).collect();
            block.insts.extend(notes.into_iter().chain([jump]));
            block.edges = [Edge::to(tail)].into_iter().collect();
        }
        tails.push((kept, tail));
    }
    for (Point { block, index }, tail) in tails.into_iter().rev() {
        let [head, rest] = function.blocks.get_disjoint_mut([block.0 as usize, tail.0 as usize]).expect("two blocks");
        rest.insts.extend(head.insts.splice(index.., [jump]));
        rest.edges = std::mem::replace(&mut head.edges, [Edge::to(tail)].into_iter().collect());
        function.order.push(tail);
    }
}

//! Inserts code into a function whose registers and frame are settled.
//!
//! Insertions wait until the pass ends. So points stay valid while a pass walks the function, and what is live at
//! each is worked out once. A [`Snippet`] leaves all that is live as it found it.

mod code;
mod sites;
mod view;

use palisade_ir::{Result, Table};

pub use self::code::{Argument, Code, Snippet};
pub use self::sites::Site;
pub use self::view::{Area, AreaKind, Machine, Purpose};
use crate::lir::{BlockId, Edge};
use crate::mir::{FrameState, Function, Inst, Op};
use crate::{RegSet, Target};

/// The place before an instruction, or after the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub block: BlockId,
    pub index: usize,
}

impl Point {
    #[must_use]
    pub fn next(self) -> Self {
        Self { index: self.index + 1, ..self }
    }
}

pub struct Editor<'a, T: Target> {
    target: &'a T,
    pub function: &'a mut Function<T>,
    live_in: Table<BlockId, RegSet>,
    /// For each point of each block that has been asked about.
    sites: Table<BlockId, Vec<Site>>,
    pending: Vec<(Point, Piece<T>)>,
}

/// Straight code. If it ends in a branch, it is the body of a loop.
struct Piece<T: Target> {
    insts: Vec<Inst<T::Op>>,
    has_frame: bool,
}

impl<'a, T: Target> Editor<'a, T> {
    pub fn new(target: &'a T, function: &'a mut Function<T>) -> Self {
        let sites = Table::filled(function.blocks.len(), Vec::new());
        Self { target, live_in: sites::live_in(function), function, sites, pending: Vec::new() }
    }

    pub fn site(&mut self, point: Point) -> Site {
        if self.sites[point.block].is_empty() {
            self.sites[point.block] = sites::survey(self.target, self.function, &self.live_in, point.block);
        }
        self.sites[point.block][point.index]
    }

    /// Inserts at exactly this point, after what was inserted there before.
    pub fn insert(&mut self, point: Point, snippet: &Snippet<'_>) -> Result<()> {
        let site = self.site(point);
        // Code belongs to the line that it leads up to, but that which sets up the frame belongs to none.
        let insts = &self.function.blocks[point.block].insts;
        let follows_prologue = insts[..point.index].last().is_some_and(|last| last.op == Op::Frame(FrameState::Open));
        let next = insts[point.index..].iter().find(|inst| inst.op.has_code()).filter(|_| !follows_prologue);
        let mut code = Code::new(next.and_then(|inst| inst.location), self.function, site);
        self.target.write_snippet(&mut code, snippet)?;
        let has_frame = site.frame == FrameState::Open;
        self.pending.extend(code.into_pieces().into_iter().map(|insts| (point, Piece { insts, has_frame })));
        Ok(())
    }

    /// Makes the insertions. Returns whether there were any.
    pub fn finish(mut self) -> bool {
        self.pending.sort_by_key(|&(point, _)| point);
        let mut added = Table::<BlockId, Vec<BlockId>>::filled(self.function.blocks.len(), Vec::new());
        for pieces in self.pending.chunk_by(|a, b| a.0.block == b.0.block) {
            added[pieces[0].0.block] = rebuild(self.function, pieces);
        }
        let order = std::mem::take(&mut self.function.order);
        self.function.order.extend(order.iter().flat_map(|block| std::iter::once(block).chain(&added[*block])));
        !self.pending.is_empty()
    }
}

/// Merges the pieces into their block. Returns the blocks that its loops add, in order.
fn rebuild<T: Target>(function: &mut Function<T>, pieces: &[(Point, Piece<T>)]) -> Vec<BlockId> {
    let (mut current, mut copied, mut added) = (pieces[0].0.block, 0, Vec::new());
    let block = &mut function.blocks[current];
    let (old, mut edges) = (std::mem::take(&mut block.insts), std::mem::take(&mut block.edges));
    let (frequency, rank) = (block.frequency, block.rank);
    for (point, piece) in pieces {
        let passed = &old[std::mem::replace(&mut copied, point.index)..point.index];
        function.blocks[current].insts.extend(passed);
        if !matches!(piece.insts.last(), Some(Inst { op: Op::Branch(_), .. })) {
            function.blocks[current].insts.extend(&piece.insts);
            continue;
        }
        let [body, rest] = [(); 2].map(|()| function.new_block(frequency, rank));
        let jump = function.inst(Op::Jump, &[]);
        let is_invoke = |inst| function.call_info(inst).is_some_and(|call| call.handler.is_some());
        let unwind = function.blocks[current].insts.iter().any(is_invoke).then(|| edges.remove(1));
        function.blocks[current].insts.push(jump);
        function.blocks[current].edges.extend([Edge::to(body)].into_iter().chain(unwind));
        function.blocks[body].insts.extend(&piece.insts);
        function.blocks[body].edges.extend([body, rest].map(|target| Edge::to(target).with_weight(0.5)));
        (function.blocks[body].has_frame, function.blocks[rest].has_frame) = (piece.has_frame, piece.has_frame);
        added.extend([body, rest]);
        current = rest;
    }
    function.blocks[current].insts.extend(&old[copied..]);
    function.blocks[current].edges = edges;
    added
}

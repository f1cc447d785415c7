//! What is in use at each point of allocated code.

use palisade_ir::Table;

use crate::frame::kind_of;
use crate::lir::BlockId;
use crate::mir::{FrameState, Function, Inst, Op, Role};
use crate::{Kind, RegSet, Target};

#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The registers whose contents matter.
    pub live: RegSet,
    /// The others, less those that the target keeps for itself.
    pub free: RegSet,
    pub frame: FrameState,
    /// The flags, or other state that no snippet preserves, are in use, or the frame is half made.
    pub is_fragile: bool,
}

pub fn live_in<T: Target>(function: &Function<T>) -> Table<BlockId, RegSet> {
    let mut live_in = Table::filled(function.blocks.len(), RegSet::EMPTY);
    let mut predecessors = Table::<BlockId, Vec<BlockId>>::filled(function.blocks.len(), Vec::new());
    let mut unwritten = live_in.clone();
    for &id in &function.order {
        let block = &function.blocks[id];
        block.edges.iter().for_each(|edge| predecessors[edge.target].push(id));
        let through = |live| block.insts.iter().rev().fold(live, |live, inst| live_before(function, inst, live));
        (live_in[id], unwritten[id]) = (through(RegSet::EMPTY), through(RegSet::ALL));
    }
    // A set only grows, so each block comes back at most once for each register.
    let mut pending = function.order.clone();
    while let Some(id) = pending.pop() {
        for &before in &predecessors[id] {
            let live = live_in[before] | (live_in[id] & unwritten[before]);
            pending.extend((std::mem::replace(&mut live_in[before], live) != live).then_some(before));
        }
    }
    live_in
}

fn live_before<T: Target>(function: &Function<T>, inst: &Inst<T::Op>, after: RegSet) -> RegSet {
    match inst.op {
        // What it names was put there earlier.
        Op::Receive => after | function.written_regs(inst),
        _ => (after - function.written_regs(inst)) | function.read_regs(inst),
    }
}

/// The site before each instruction of a block, and after the last.
pub fn survey<T: Target>(
    target: &T,
    function: &Function<T>,
    live_in: &Table<BlockId, RegSet>,
    id: BlockId,
) -> Vec<Site> {
    let (block, traits) = (&function.blocks[id], function.tables.traits);
    let mut live = vec![block.edges.iter().fold(RegSet::EMPTY, |live, edge| live | live_in[edge.target])];
    live.extend(block.insts.iter().rev().scan(live[0], |live, inst| {
        *live = live_before(function, inst, *live);
        Some(*live)
    }));
    let mut is_fragile = T::fragile_points(function, &block.insts);
    let leaves = |last: &Inst<_>| {
        matches!(last.op, Op::Jump | Op::Branch(_)) || matches!(kind_of::<T>(last), Kind::Exit | Kind::IndirectJump)
    };
    is_fragile[block.insts.len()] |= block.insts.last().is_some_and(leaves);
    let mut frame = if block.has_frame { FrameState::Open } else { FrameState::Closed };
    let frame_pointer = traits.needs_frame_pointer.then_some(T::FRAME_POINTER);
    let site = |(index, live): (usize, RegSet)| {
        if let Some(Inst { op: Op::Frame(state), .. }) = block.insts[..index].last() {
            frame = *state;
        }
        // The caller's values matter wherever they are, since an exception may return to it from any call.
        let saved = if frame == FrameState::Open { function.frame.saved } else { RegSet::EMPTY };
        let live = live | (traits.preserved - saved) | frame_pointer;
        let is_fragile = is_fragile[index] || matches!(frame, FrameState::Opening | FrameState::Closing);
        Site { live, free: target.allocatable() - live, frame, is_fragile }
    };
    live.into_iter().rev().enumerate().map(site).collect()
}

impl<T: Target> Function<T> {
    /// Every register that an allocated instruction reads.
    pub fn read_regs(&self, inst: &Inst<T::Op>) -> RegSet {
        let read = self.operands(inst).iter().filter(|operand| !operand.role.intersects(Role::RESULT | Role::FOLDED));
        read.map(|operand| operand.reg).collect()
    }
}

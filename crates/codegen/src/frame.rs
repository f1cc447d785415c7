//! Lays out the stack frame, and puts its prologue and epilogue only on the paths that need them.
//!
//! From the stack pointer up: outgoing arguments, slots, the stack guard, and then whatever the target saves. The slots
//! with the most uses for their size come first, so that their offsets have short encodings.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use palisade_ir::{Error, Result, Table};

use crate::lir::{BlockId, ENTRY, Slot, SlotId};
use crate::lower::{FRAME_LIMIT_BYTES, PAGE_BYTES};
use crate::mir::{FrameState, Function, Inst, Op, Role};
use crate::variables::Subject;
use crate::{Kind, RegSet, Target};

#[derive(Default)]
pub struct Frame {
    /// From the lowest address of the frame.
    pub offsets: Table<SlotId, u32>,
    /// The end of the last slot.
    pub slot_bytes: u64,
    /// The strictest alignment of any slot, in bytes.
    pub slot_align: u64,
    pub saved: RegSet,
    pub has_calls: bool,
    /// Set by the target: how far the lowest address of the frame, and the stack pointer, are below the incoming
    /// arguments. They differ if the slots are in the red zone.
    pub depth_bytes: u32,
    pub stack_pointer_depth_bytes: u32,
    /// Likewise, the lowest saved register.
    pub saved_depth_bytes: u32,
}

impl Frame {
    /// All that lies below the saved registers, as offsets from the incoming arguments.
    pub fn slot_range(&self) -> Range<i32> {
        -(self.depth_bytes as i32)..-(self.saved_depth_bytes as i32)
    }

    pub fn saved_range<T: Target>(&self) -> Range<i32> {
        -(self.saved_depth_bytes as i32)..-(T::ENTRY_DEPTH_BYTES as i32)
    }
}

/// The offset of a slot that nothing uses.
pub const UNPLACED: u32 = u32::MAX;

/// With more ways into the part that has a frame, the copies of the prologue cost too much space.
const PROLOGUE_LIMIT: usize = 3;
/// The longest block that is copied so that it can be left both with and without a frame.
const EXIT_COPY_LIMIT: usize = 6;

pub fn run<T: Target>(target: &T, function: &mut Function<T>) -> Result<()> {
    let mut frame = lay_out_slots(function);
    if frame.slot_bytes > FRAME_LIMIT_BYTES {
        return Err(Error::unsupported(format!("a stack frame of over {FRAME_LIMIT_BYTES} bytes is not supported")));
    }
    let traits = function.tables.traits;
    let (mut needing, mut results) = (Vec::new(), RegSet::EMPTY);
    for &block in &function.order {
        let mut needs_frame = false;
        for inst in &function.blocks[block].insts {
            let kind = kind_of::<T>(inst);
            let written =
                if kind == Kind::Exit { RegSet::EMPTY } else { function.written_regs(inst) & traits.preserved };
            if kind == Kind::Exit {
                let passed = function.operands(inst).iter().filter(|operand| operand.role.contains(Role::FIXED));
                results |= passed.map(|operand| operand.reg).collect::<RegSet>();
            }
            frame.saved |= written;
            frame.has_calls |= kind == Kind::Call;
            needs_frame |= kind == Kind::Call || !written.is_empty() || slot_of::<T>(inst).is_some();
        }
        needing.extend(needs_frame.then_some(block));
    }
    // A convention that preserves nearly everything still does not preserve its results.
    frame.saved -= results;
    // The base of a table may be a register that the prologue sets.
    let is_simple = !traits.needs_frame_pointer
        && !traits.defines_labels
        && function.tables.table.is_empty()
        && frame.slot_bytes < PAGE_BYTES.into();
    function.frame = frame;
    let [mut prologue, mut epilogue] = target.frame_code(function);
    let entrances = if is_simple && !prologue.is_empty() { shrink_wrap(function, &needing) } else { None };
    for (code, [during, after]) in [
        (&mut prologue, [FrameState::Opening, FrameState::Open]),
        (&mut epilogue, [FrameState::Closing, FrameState::Closed]),
    ] {
        code.insert(0, function.inst(Op::Frame(during), &[]));
        code.push(function.inst(Op::Frame(after), &[]));
    }
    if entrances.is_none() {
        function.blocks.iter_mut().for_each(|block| block.has_frame = true);
    }
    for position in 0..function.order.len() {
        let block = &mut function.blocks[function.order[position]];
        if block.has_frame && block.insts.last().is_some_and(|last| kind_of::<T>(last) == Kind::Exit) {
            let (end, location) = (block.insts.len() - 1, block.insts[block.insts.len() - 1].location);
            block.insts.splice(end..end, epilogue.iter().map(|&inst| Inst { location, ..inst }));
        }
    }
    for block in entrances.unwrap_or_else(|| vec![ENTRY]) {
        function.blocks[block].has_frame = false;
        function.blocks[block].insts.splice(0..0, prologue.iter().copied());
    }
    Ok(())
}

pub fn kind_of<T: Target>(inst: &Inst<T::Op>) -> Kind {
    if let Op::Target(op) = &inst.op { T::kind(op) } else { Kind::Plain }
}

pub fn slot_of<T: Target>(inst: &Inst<T::Op>) -> Option<SlotId> {
    match &inst.op {
        Op::Spill(_, slot) | Op::Reload(_, slot) => Some(*slot),
        Op::Target(op) => T::slot_of(op),
        _ => None,
    }
}

/// A part of the frame that holds one slot, or several in turn.
struct Cell {
    slot: Slot,
    uses: u32,
    /// Cells are in ascending order of this.
    tier: (u8, u32),
}

/// Gives every slot that is in use its offset. Spill slots whose lives do not overlap share space.
pub fn lay_out_slots<T: Target>(function: &Function<T>) -> Frame {
    let (slots, guard) = (&function.tables.slots, function.tables.traits.guard);
    let mut uses = Table::<SlotId, u32>::filled(slots.len(), 0);
    let insts = function.order.iter().flat_map(|&block| &function.blocks[block].insts);
    insts.filter_map(slot_of::<T>).for_each(|slot| uses[slot] += 1);
    function.tables.subjects.iter().flat_map(Subject::home_slots).for_each(|slot| uses[slot] = uses[slot].max(1));
    (uses[SlotId::INCOMING], uses[SlotId::OUTGOING]) = (0, 0);
    // Until the cells have their places, an offset is the number of a cell.
    let (mut offsets, mut cells) = (Table::filled(slots.len(), UNPLACED), Vec::new());
    let mut spills = function.spills.clone();
    spills.sort_unstable_by_key(|&(slot, start, _)| (slots[slot].size_bytes, start, slot));
    for same_size in spills.chunk_by(|a, b| slots[a.0].size_bytes == slots[b.0].size_bytes) {
        let mut in_use = BinaryHeap::<Reverse<(u32, u32)>>::new();
        for &(slot, start, end) in same_size {
            let is_free = in_use.peek().is_some_and(|&Reverse((last, _))| last < start);
            offsets[slot] = if is_free { in_use.pop().expect("just seen").0.1 } else { cells.len() as u32 };
            cells.extend((!is_free).then_some(Cell { slot: slots[slot], uses: 0, tier: (0, 0) }));
            in_use.push(Reverse((end, offsets[slot])));
            cells[offsets[slot] as usize].uses += std::mem::take(&mut uses[slot]);
        }
    }
    for (slot, &uses) in uses.entries().filter(|entry| *entry.1 > 0) {
        // An overrun of an array should reach the guard before anything else.
        let tier = guard.map_or((0, 0), |guard| (1 + u8::from(slot == guard), slots[slot].size_bytes));
        offsets[slot] = cells.len() as u32;
        cells.push(Cell { slot: slots[slot], uses, tier });
    }
    let (mut order, mut starts) = (Vec::from_iter(cells.iter().enumerate()), vec![0; cells.len()]);
    order.sort_by_key(|(_, cell)| (cell.tier, u64::from(cell.slot.size_bytes) * 64 / u64::from(cell.uses.max(1))));
    let (mut slot_bytes, mut slot_align) = (u64::from(slots[SlotId::OUTGOING].size_bytes), 1);
    for (number, Cell { slot, .. }) in order {
        let start = slot_bytes.next_multiple_of(slot.align.bytes());
        (slot_bytes, slot_align) = (start + u64::from(slot.size_bytes), slot_align.max(slot.align.bytes()));
        starts[number] = start as u32;
    }
    offsets.iter_mut().filter(|offset| **offset != UNPLACED).for_each(|offset| *offset = starts[*offset as usize]);
    Frame { offsets, slot_bytes, slot_align, ..Frame::default() }
}

/// Marks the blocks that need a frame, and all that they lead to. Returns the blocks that must start with the
/// prologue, or `None` if it may as well be in the entry.
fn shrink_wrap<T: Target>(function: &mut Function<T>, needing: &[BlockId]) -> Option<Vec<BlockId>> {
    let mut pending = needing.to_vec();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut function.blocks[block].has_frame, true) {
            pending.extend(function.blocks[block].edges.iter().map(|edge| edge.target));
        }
    }
    if function.blocks[ENTRY].has_frame {
        return None;
    }
    let mut is_copyable = Table::<BlockId, bool>::filled(function.blocks.len(), false);
    let mut is_entered_with_frame = is_copyable.clone();
    let (mut crossings, mut frameless_runs) = (Vec::new(), 0.0);
    for &id in &function.order {
        let block = &function.blocks[id];
        is_copyable[id] = block.edges.is_empty() && block.code_len() <= EXIT_COPY_LIMIT;
        for (index, edge) in block.edges.iter().enumerate() {
            is_entered_with_frame[edge.target] |= block.has_frame;
            crossings.extend((!block.has_frame && function.blocks[edge.target].has_frame).then_some((
                edge.target,
                id,
                index,
            )));
        }
        frameless_runs += if block.has_frame || !block.edges.is_empty() { 0.0 } else { block.frequency };
    }
    needing.iter().for_each(|&block| is_copyable[block] = false);
    crossings.sort_unstable();
    let (to_exits, inward): (Vec<_>, Vec<_>) =
        crossings.chunk_by(|a, b| a.0 == b.0).partition(|edges| is_copyable[edges[0].0]);
    let runs_of = |&(_, from, index): &(BlockId, BlockId, usize)| {
        function.blocks[from].frequency * function.blocks[from].edges[index].weight
    };
    frameless_runs += to_exits.iter().copied().flatten().map(runs_of).sum::<f32>();
    if inward.len() > PROLOGUE_LIMIT || frameless_runs < 0.05 * inward.len() as f32 {
        return None;
    }
    let mut entrances = Vec::new();
    for edges in to_exits.into_iter().chain(inward) {
        let (target, from, index) = edges[0];
        let detour = match is_copyable[target] || is_entered_with_frame[target] {
            true => function.split_edge(from, index),
            false => target,
        };
        edges.iter().for_each(|&(_, from, index)| function.blocks[from].edges[index].target = detour);
        if detour != target {
            function.blocks[detour].frequency = edges
                .iter()
                .map(|&(_, from, index)| function.blocks[from].frequency * function.blocks[from].edges[index].weight)
                .sum();
        }
        if is_copyable[target] {
            function.blocks[detour].insts = function.blocks[target].insts.clone();
            function.blocks[detour].edges.clear();
        } else {
            entrances.push(detour);
        }
    }
    Some(entrances)
}

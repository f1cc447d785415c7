//! The register allocator: one forward scan over SSA, guided by what a backward one learnt.
//!
//! - `liveness` finds, for each value that is live into a block, how likely it is to be needed soon.
//! - `webs` groups the values that phis connect. A web shares a spill slot and a favourite register.
//! - `scan` walks the blocks in reverse post-order. It keeps values in registers until it runs out or meets a call,
//!   and then gives up the one that is least urgent. So a live range is split wherever pressure or a call asks for
//!   it, and a cold path pays for its own calls.
//! - `entry` chooses what is in which register where paths meet, and keeps what a loop does not need out of it.
//! - `edges` makes each predecessor agree with that choice, through the parallel copies of `moves`.
//! - `spills` stores each spilled value at its definition or where it was given up, whichever runs less often.
//!
//! A value that is live and in no register is in its slot, unless it is a constant, which is made again.
//! `check` proves an allocation right without knowing any of this.

pub mod check;
mod choice;
mod constraints;
mod edges;
mod entry;
mod liveness;
mod moves;
mod scan;
mod spills;
mod webs;

use palisade_ir::{Align, LocationId, Table};

use self::liveness::Liveness;
use self::webs::Webs;
use crate::flow::Flow;
use crate::lir::{BlockId, Slot, SlotId, Val};
use crate::mir::{Function, Inst, Origin};
use crate::{Reg, RegSet, Target};

/// What the registers hold at one point.
#[derive(Clone, Copy)]
struct State {
    holder: [Val; Reg::COUNT],
    occupied: RegSet,
    /// Registers that can be given up without a store.
    clean: RegSet,
}

impl State {
    const EMPTY: Self = Self { holder: [Val::NONE; Reg::COUNT], occupied: RegSet::EMPTY, clean: RegSet::EMPTY };

    #[inline]
    fn put(&mut self, reg: Reg, value: Val, is_clean: bool) {
        self.holder[reg.index()] = value;
        self.occupied |= reg;
        self.clean.set(reg, is_clean);
    }

    fn find(&self, value: Val) -> Option<Reg> {
        { self.occupied }.find(|reg| self.holder[reg.index()] == value)
    }
}

/// What the scan records about one value.
#[derive(Clone, Copy, Default)]
struct Record {
    reg: Option<Reg>,
    /// On a web's leader: the register that its members try first, and its slot.
    favourite: Option<Reg>,
    slot: Option<SlotId>,
    /// How often its tentative spills run.
    spill_cost: f32,
    /// Its position in the live list of the block that was last indexed. Stale for a value that is not in that list.
    list_index: u32,
}

/// Storage that one thread reuses.
pub struct Scratch<T: Target> {
    live: Liveness,
    webs: Webs,
    records: Table<Val, Record>,
    entries: Table<BlockId, State>,
    exits: Table<BlockId, State>,
    moves: moves::Scratch,
    candidates: Vec<entry::Candidate>,
    out: Vec<Inst<T::Op>>,
}

impl<T: Target> Default for Scratch<T> {
    fn default() -> Self {
        let (live, webs, records, entries, exits, moves, candidates, out) = Default::default();
        Self { live, webs, records, entries, exits, moves, candidates, out }
    }
}

struct Allocator<'a, T: Target> {
    target: &'a T,
    mir: &'a mut Function<T>,
    flow: &'a Flow,
    s: &'a mut Scratch<T>,
    usable: RegSet,
    /// The usable registers that this function must preserve, and that its callees mostly do.
    preserved: RegSet,
    /// The preserved registers that are in use, and so already paid for.
    opened: RegSet,
    block: BlockId,
    /// How often the code that is being emitted runs.
    frequency: f32,
    position: u32,
    location: Option<LocationId>,
    state: State,
    /// The position of the next use of each register's value.
    next_use: [u32; Reg::COUNT],
    /// The header of the innermost loop around the block.
    header: Option<BlockId>,
    looked_past: Option<BlockId>,
}

pub fn run<T: Target>(target: &T, mir: &mut Function<T>, flow: &Flow, scratch: &mut Scratch<T>) {
    let traits = mir.tables.traits;
    let usable = target.allocatable() - traits.needs_frame_pointer.then_some(T::FRAME_POINTER);
    scratch.live.compute(mir, flow);
    scratch.webs.compute(mir, flow, &mut scratch.live);
    scratch.records.reset(mir.vregs.len(), Record::default());
    scratch.entries.resize(mir.blocks.len(), State::EMPTY);
    scratch.exits.resize(mir.blocks.len(), State::EMPTY);
    scratch.moves.start_function();
    let mut allocator = Allocator {
        target,
        mir,
        flow,
        s: scratch,
        usable,
        preserved: usable & traits.preserved,
        opened: RegSet::EMPTY,
        block: crate::lir::ENTRY,
        frequency: 1.0,
        position: 0,
        location: None,
        state: State::EMPTY,
        next_use: [0; Reg::COUNT],
        header: None,
        looked_past: None,
    };
    flow.order().iter().for_each(|&block| allocator.scan_block(block));
    flow.order().iter().for_each(|&block| allocator.resolve_edges_into(block));
    allocator.place_spills();
    mir.is_allocated = true;
}

impl<T: Target> Allocator<'_, T> {
    /// Whether the value can be made again, and so never needs a slot.
    #[inline]
    fn is_constant(&self, value: Val) -> bool {
        self.mir.vregs[value].origin != Origin::Computed
    }

    fn slot_of(&mut self, value: Val) -> SlotId {
        slot_of(self.mir, self.s, value)
    }
}

fn slot_of<T: Target>(mir: &mut Function<T>, scratch: &mut Scratch<T>, value: Val) -> SlotId {
    let leader = scratch.webs.leader(value);
    *scratch.records[leader].slot.get_or_insert_with(|| {
        let web = scratch.webs.extent(leader, mir, &scratch.live);
        let slot = new_slot(mir, web.bytes);
        // After the second return of `setjmp`, a slot is read at an earlier position than any analysis sees.
        let (start, end) = if mir.tables.traits.returns_twice { (0, u32::MAX) } else { (web.start, web.end) };
        mir.spills.push((slot, start, end));
        slot
    })
}

fn new_slot<T: Target>(mir: &mut Function<T>, size_bytes: u32) -> SlotId {
    // The frame is no more aligned than two words, and wide registers are moved without assuming more.
    let align = Align::from_bytes(size_bytes.min(2 * T::WORD.bytes()).into()).expect("a register's size");
    mir.tables.slots.push(Slot { size_bytes, align })
}

//! Wipes, at each way out, the slots and the registers that some path to it has used.

use std::ops::Range;

use palisade_ir::{Result, Table};

use super::{Clearing, find, joined};
use crate::edit::{AreaKind, Editor, Point, Snippet};
use crate::frame::{kind_of, slot_of};
use crate::lir::{BlockId, ENTRY, Residue, SlotId};
use crate::mir::{FrameState, Function, Inst, Op};
use crate::{Kind, RegSet, Target};

/// How much stack is wiped after the arithmetic routines of the platform. They are leaves, or nearly.
const HELPER_STACK_BYTES: i32 = 128;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Dirt {
    regs: RegSet,
    /// A bit for each of [`Zones::ranges`].
    zones: u64,
}

impl Dirt {
    fn with(self, other: Self) -> Self {
        Self { regs: self.regs | other.regs, zones: self.zones | other.zones }
    }
}

/// The frame in at most 64 parts. The first lies below it, and the second is all of it.
struct Zones {
    ranges: Vec<Range<i32>>,
    bits: Table<SlotId, u64>,
}

impl Zones {
    const BELOW: u64 = 1;
    /// For a slot whose address the code may take. Machine code does not show where such a slot ends, so wiping less
    /// could not be audited.
    const WHOLE: u64 = 2;

    fn new<T: Target>(function: &Function<T>) -> Self {
        let bottom = function.frame.slot_range().start;
        let mut ranges = vec![bottom - HELPER_STACK_BYTES..bottom, function.frame.slot_range()];
        let (mut areas, mut bits) = (function.areas(), Table::filled(function.tables.slots.len(), 0));
        areas.iter().filter_map(|area| area.slot).for_each(|slot| bits[slot] = Self::WHOLE);
        areas.retain(|area| area.kind == AreaKind::Spill);
        for group in areas.chunks(areas.len().div_ceil(62).max(1)) {
            group.iter().filter_map(|area| area.slot).for_each(|slot| bits[slot] = 1 << ranges.len());
            ranges.push(group[0].range.start..group.iter().map(|area| area.range.end).max().unwrap_or(bottom));
        }
        Self { ranges, bits }
    }

    fn select(&self, bits: u64) -> Vec<Range<i32>> {
        joined((0..).zip(&self.ranges).filter(|(index, _)| bits >> index & 1 != 0).map(|(_, range)| range.clone()))
    }
}

pub fn run<T: Target>(editor: &mut Editor<'_, T>) -> Result<()> {
    let zones = Zones::new(editor.function);
    let at_end = dirt_at_ends(editor.function, &zones);
    for block in editor.function.order.clone() {
        let insts = &editor.function.blocks[block].insts;
        if insts.last().is_some_and(|last| kind_of::<T>(last) == Kind::Exit) {
            wipe(editor, Point { block, index: insts.len() - 1 }, &zones, at_end[block])?;
        }
    }
    Ok(())
}

fn wipe<T: Target>(editor: &mut Editor<'_, T>, exit: Point, zones: &Zones, dirt: Dirt) -> Result<()> {
    let function = &*editor.function;
    let (traits, saved) = (function.tables.traits, function.frame.saved_range::<T>());
    let returns = function.call_info(&function.blocks[exit.block].insts[exit.index]).is_none();
    // A function owns its stack arguments, and may have written to them.
    let incoming = 0..if returns { function.tables.slots[SlotId::INCOMING].size_bytes as i32 } else { 0 };
    if traits.clearing.contains(Clearing::EXIT_STACK) {
        let epilogue = find(function, exit.block, Op::Frame(FrameState::Closing));
        editor.insert(epilogue.unwrap_or(exit), &Snippet::ZeroStack(&joined([incoming])))?;
        if let Some(epilogue) = epilogue {
            editor.insert(epilogue, &Snippet::ZeroStack(&zones.select(dirt.zones)))?;
            editor.insert(exit, &Snippet::ZeroStack(&joined([saved])))?;
        }
    }
    if traits.uses_extended_unit {
        editor.insert(exit, &Snippet::ZeroExtendedUnit(if returns { traits.extended_results } else { 0 }))?;
    }
    let site = editor.site(exit);
    let dirty = if traits.clearing.contains(Clearing::EXIT_ALL_REGISTERS) { RegSet::ALL } else { dirt.regs };
    editor.insert(exit, &Snippet::ZeroRegisters((dirty & site.free) | (T::SPARE - site.live)))
}

fn dirt_at_ends<T: Target>(function: &Function<T>, zones: &Zones) -> Table<BlockId, Dirt> {
    let (traits, mut dirt) = (function.tables.traits, Table::filled(function.blocks.len(), Dirt::default()));
    dirt[ENTRY].regs = traits.argument_regs;
    // After `longjmp`, code runs again by an edge that is not in the graph.
    if traits.returns_twice {
        dirt[ENTRY] = Dirt { regs: RegSet::ALL, zones: u64::MAX };
    }
    for &id in &function.order {
        dirt[id] =
            function.blocks[id].insts.iter().fold(dirt[id], |dirt, inst| dirt.with(made_by(function, zones, inst)));
    }
    let mut pending: Vec<BlockId> = function.order.iter().rev().copied().collect();
    while let Some(id) = pending.pop() {
        for target in function.blocks[id].edges.iter().map(|edge| edge.target) {
            let both = dirt[target].with(dirt[id]);
            pending.extend((std::mem::replace(&mut dirt[target], both) != both).then_some(target));
        }
    }
    dirt
}

fn made_by<T: Target>(function: &Function<T>, zones: &Zones, inst: &Inst<T::Op>) -> Dirt {
    let own = Dirt { regs: function.written_regs(inst), zones: slot_of::<T>(inst).map_or(0, |slot| zones.bits[slot]) };
    match function.call_info(inst).map(|call| call.residue) {
        Some(Residue::Only(regs)) => Dirt { regs, ..own },
        Some(Residue::RegistersAndStack) => Dirt { zones: own.zones | Zones::BELOW, ..own },
        Some(Residue::Registers) | None => own,
    }
}

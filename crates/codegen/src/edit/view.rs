//! A function as a pass from outside sees it, with no type that names a target.

use std::ops::Range;

use palisade_ir::{LocationId, Result};

use super::{Editor, Point, Site, Snippet};
use crate::assembly::{Chunk, Dialect, Statement, Wrapping};
use crate::fragment::Symbol;
use crate::frame::{UNPLACED, kind_of};
use crate::lir::{BlockId, SlotId};
use crate::mir::{FrameState, Function, Inst, Op};
use crate::{Kind, Reg, RegSet, Target};

pub trait Machine {
    fn blocks(&self) -> &[BlockId];
    fn successors(&self, block: BlockId) -> Vec<BlockId>;
    fn frequency(&self, block: BlockId) -> f32;
    /// The instructions that have code.
    fn instructions(&mut self, block: BlockId) -> Vec<(Point, Purpose)>;
    fn spell(&self, at: Point) -> String;
    /// What an instruction reads, and what it writes.
    fn registers(&self, at: Point) -> [RegSet; 2];
    fn callee(&self, at: Point) -> Option<Symbol>;
    fn location(&self, at: Point) -> Option<LocationId>;
    fn register_name(&self) -> fn(Reg) -> &'static str;
    fn areas(&self) -> Vec<Area>;
    /// The nearest point that is not fragile, looked for in one direction first.
    fn settle(&mut self, point: Point, looks_forward: bool) -> Point;
    fn site(&mut self, point: Point) -> Site;
    fn translate(&self, text: &str) -> Vec<Chunk>;
    /// Gives the number for [`Snippet::Statement`].
    fn add_statement(&mut self, chunks: Vec<Chunk>, clobbers: RegSet) -> u32;
    fn insert(&mut self, point: Point, snippet: &Snippet<'_>) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Prologue,
    Epilogue,
    Call,
    TailCall,
    Return,
    Branch,
    Copy,
    Spill,
    Reload,
    Other,
}

/// A part of the frame. Offsets count from the incoming arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    pub range: Range<i32>,
    pub kind: AreaKind,
    pub slot: Option<SlotId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AreaKind {
    Outgoing,
    Spill,
    Variable,
    SavedRegisters,
}

impl<T: Target> Function<T> {
    /// In ascending order. Spill slots that share their space are each listed.
    pub fn areas(&self) -> Vec<Area> {
        let (frame, slots) = (&self.frame, &self.tables.slots);
        let mut kinds = palisade_ir::Table::filled(slots.len(), AreaKind::Variable);
        kinds[SlotId::OUTGOING] = AreaKind::Outgoing;
        self.spills.iter().for_each(|&(slot, ..)| kinds[slot] = AreaKind::Spill);
        let area = |slot: SlotId| {
            let offset = if slot == SlotId::OUTGOING { 0 } else { frame.offsets[slot] };
            let start = (offset != UNPLACED).then(|| offset as i32 - frame.depth_bytes as i32)?;
            Some(Area { range: start..start + slots[slot].size_bytes as i32, kind: kinds[slot], slot: Some(slot) })
        };
        let saved = Area { range: frame.saved_range::<T>(), kind: AreaKind::SavedRegisters, slot: None };
        let mut areas: Vec<Area> = slots.ids().filter_map(area).chain([saved]).collect();
        areas.retain(|area| !area.range.is_empty());
        areas.sort_by_key(|area| area.range.start);
        areas
    }
}

impl<T: Target> Editor<'_, T> {
    fn at(&self, point: Point) -> &Inst<T::Op> {
        &self.function.blocks[point.block].insts[point.index]
    }

    fn purpose(&mut self, point: Point) -> Purpose {
        let (frame, inst) = (self.site(point).frame, self.at(point));
        match (frame, inst.op, kind_of::<T>(inst)) {
            (FrameState::Opening, ..) => Purpose::Prologue,
            (FrameState::Closing, ..) => Purpose::Epilogue,
            (_, Op::Jump | Op::Branch(_), _) | (.., Kind::IndirectJump) => Purpose::Branch,
            (_, Op::Copy(_), _) => Purpose::Copy,
            (_, Op::Spill(..), _) => Purpose::Spill,
            (_, Op::Reload(..), _) => Purpose::Reload,
            (.., Kind::Call) => Purpose::Call,
            (.., Kind::Exit) if self.function.call_info(inst).is_some() => Purpose::TailCall,
            (.., Kind::Exit) => Purpose::Return,
            _ => Purpose::Other,
        }
    }
}

impl<T: Target> Machine for Editor<'_, T> {
    fn blocks(&self) -> &[BlockId] {
        &self.function.order
    }

    fn successors(&self, block: BlockId) -> Vec<BlockId> {
        self.function.blocks[block].edges.iter().map(|edge| edge.target).collect()
    }

    fn frequency(&self, block: BlockId) -> f32 {
        self.function.blocks[block].frequency
    }

    fn instructions(&mut self, block: BlockId) -> Vec<(Point, Purpose)> {
        let points = (0..self.function.blocks[block].insts.len()).map(|index| Point { block, index });
        let points: Vec<_> = points.filter(|&point| self.at(point).op.has_code()).collect();
        points.into_iter().map(|point| (point, self.purpose(point))).collect()
    }

    fn spell(&self, at: Point) -> String {
        self.function.spell(self.at(at))
    }

    fn registers(&self, at: Point) -> [RegSet; 2] {
        [self.function.read_regs(self.at(at)), self.function.written_regs(self.at(at))]
    }

    fn callee(&self, at: Point) -> Option<Symbol> {
        self.function.call_info(self.at(at))?.callee
    }

    fn location(&self, at: Point) -> Option<LocationId> {
        self.at(at).location
    }

    fn register_name(&self) -> fn(Reg) -> &'static str {
        T::reg_name
    }

    fn areas(&self) -> Vec<Area> {
        self.function.areas()
    }

    fn settle(&mut self, point: Point, looks_forward: bool) -> Point {
        let (block, len) = (point.block, self.function.blocks[point.block].insts.len());
        let mut find = |indices: &mut dyn Iterator<Item = usize>| {
            indices.map(|index| Point { block, index }).find(|&point| !self.site(point).is_fragile)
        };
        let (forward, backward) = (&mut (point.index..=len), &mut (0..=point.index).rev());
        let [first, second]: [&mut dyn Iterator<Item = usize>; 2] =
            if looks_forward { [forward, backward] } else { [backward, forward] };
        find(first).or_else(|| find(second)).unwrap_or(point)
    }

    fn site(&mut self, point: Point) -> Site {
        Editor::site(self, point)
    }

    fn translate(&self, text: &str) -> Vec<Chunk> {
        self.target.translate(text.as_bytes(), Dialect::Default, &Wrapping::default())
    }

    fn add_statement(&mut self, chunks: Vec<Chunk>, clobbers: RegSet) -> u32 {
        let tables = &mut self.function.tables;
        tables.traits.defines_labels |= chunks.iter().any(|chunk| matches!(chunk, Chunk::Text(_)));
        tables.statements.push(Statement { chunks, clobbers, ..Statement::default() });
        tables.statements.len() as u32 - 1
    }

    fn insert(&mut self, point: Point, snippet: &Snippet<'_>) -> Result<()> {
        Editor::insert(self, point, snippet)
    }
}

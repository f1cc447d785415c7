//! Keeps the tables that describe a function's code, while a target writes that code.
//!
//! A *mark* is the target's name for a place in code whose offsets may not be final yet.

use palisade_ir::{Body, LocationId, Table};
use smallvec::SmallVec;

use crate::fragment::{CallSite, Fragment, LandingPad, Relocation, RelocationKind, Symbol, UnwindStep};
use crate::lir::{BlockId, CallInfo};
use crate::mir::{FrameState, Function, Inst, Op};
use crate::{Target, variables};

/// How the unwinder finds the frame outside the prologue and the epilogue.
pub struct FrameRules {
    pub entry: UnwindStep,
    pub body: UnwindStep,
    /// Each with its offset from the canonical frame address.
    pub saved: SmallVec<[(u16, i32); 8]>,
}

/// The start and end of a call, and its handler with the block that it lands in.
type UnwindingCall<Mark> = (Mark, Mark, Option<(u32, BlockId)>);

pub struct Recorder<'a, T: Target, Mark> {
    function: &'a Function<T>,
    rules: FrameRules,
    labels: Table<BlockId, Mark>,
    relocations: Vec<(Mark, Relocation)>,
    unwind: Vec<(Mark, UnwindStep)>,
    /// What the unwind table says so far: the rule for the frame address, and whether registers are saved.
    described: (UnwindStep, bool),
    calls: Vec<UnwindingCall<Mark>>,
    locations: Vec<(Mark, Option<LocationId>)>,
    /// A block that ends in each jump table's jump, and one that ends in the indirect branch.
    table_owners: Vec<Option<BlockId>>,
    indirect_owner: Option<BlockId>,
    prologue_end: Mark,
    /// If there are debug notes: the start of each instruction, and the end of each block.
    boundaries: Vec<Mark>,
    assembly: Vec<(Mark, Vec<u8>)>,
}

impl<'a, T: Target, Mark: Copy + Default> Recorder<'a, T, Mark> {
    pub fn new(function: &'a Function<T>, rules: FrameRules) -> Self {
        Self {
            function,
            labels: Table::filled(function.blocks.len(), Mark::default()),
            relocations: Vec::new(),
            unwind: Vec::new(),
            described: (rules.entry, false),
            rules,
            calls: Vec::new(),
            locations: Vec::new(),
            table_owners: vec![None; function.tables.jump_tables.len()],
            indirect_owner: None,
            prologue_end: Mark::default(),
            boundaries: Vec::new(),
            assembly: Vec::new(),
        }
    }

    pub fn labels(&self) -> &Table<BlockId, Mark> {
        &self.labels
    }

    pub fn start_block(&mut self, id: BlockId, at: Mark) {
        self.labels[id] = at;
        self.describe_frame(self.function.blocks[id].has_frame, at);
    }

    /// Does all that there is to do for an instruction without code.
    #[inline]
    pub fn start_inst(&mut self, block: BlockId, index: usize, at: Mark) {
        let insts = &self.function.blocks[block].insts;
        let inst = &insts[index];
        self.note_boundary(at);
        match inst.op {
            Op::Unwind(step) => self.describe(step, at),
            Op::Frame(FrameState::Open) if block == self.function.order[0] => self.prologue_end = at,
            // Code that follows the epilogue may overwrite the places where registers were saved.
            Op::Frame(FrameState::Closed) if index + 2 < insts.len() => self.describe_frame(false, at),
            op if op.has_code() && inst.location != self.locations.last().and_then(|last| last.1) => {
                self.locations.push((at, inst.location));
            }
            _ => {}
        }
    }

    #[inline]
    pub fn end_inst(&mut self, block: BlockId, inst: &Inst<T::Op>, start: Mark, end: Mark) {
        if !self.function.tables.handlers.is_empty()
            && let Some(&CallInfo { may_unwind: true, is_tail: false, handler, .. }) = self.function.call_info(inst)
        {
            self.calls.push((
                start,
                end,
                handler.map(|handler| (handler, self.function.blocks[block].edges[1].target)),
            ));
        }
    }

    pub fn end_block(&mut self, at: Mark) {
        self.note_boundary(at);
    }

    #[inline]
    fn note_boundary(&mut self, at: Mark) {
        if !self.function.tables.notes.is_empty() {
            self.boundaries.push(at);
        }
    }

    fn describe(&mut self, step: UnwindStep, at: Mark) {
        match step {
            UnwindStep::Cfa { .. } => self.described.0 = step,
            _ => self.described.1 = matches!(step, UnwindStep::Saved { .. }),
        }
        self.unwind.push((at, step));
    }

    /// The table follows the order of the code, in which a block may come after one with quite another frame.
    fn describe_frame(&mut self, has_frame: bool, at: Mark) {
        let rule = if has_frame { self.rules.body } else { self.rules.entry };
        if self.described.0 != rule {
            self.describe(rule, at);
        }
        if self.described.1 != has_frame {
            for (register, offset) in self.rules.saved.clone() {
                self.describe(
                    if has_frame { UnwindStep::Saved { register, offset } } else { UnwindStep::Restored { register } },
                    at,
                );
            }
        }
    }

    pub fn relocate(&mut self, field: Mark, kind: RelocationKind, symbol: Symbol, addend: i64) {
        self.relocations.push((field, Relocation { offset: 0, kind, symbol, addend }));
    }

    /// Says that `block` ends in a jump through this table, or else in the function's `indirectbr`.
    pub fn note_indirect_jump(&mut self, block: BlockId, table: Option<u32>) {
        *table.map_or(&mut self.indirect_owner, |table| &mut self.table_owners[table as usize]) = Some(block);
    }

    /// Says that a placeholder for the assembler's code starts here.
    pub fn note_text(&mut self, at: Mark, text: Vec<u8>) {
        self.assembly.push((at, text));
    }

    /// A fragment that lacks only its code and what the target alone knows.
    pub fn finish(self, body: &Body, offset: impl Fn(Mark) -> u32) -> Fragment {
        let (function, tables) = (self.function, &self.function.tables);
        let edge_offset = |owner: BlockId, edge: usize| offset(self.labels[function.blocks[owner].edges[edge].target]);
        let jump_table = |(entries, owner): (&Vec<u32>, &Option<BlockId>)| {
            owner.iter().flat_map(|&owner| entries.iter().map(move |&edge| edge_offset(owner, edge as usize))).collect()
        };
        let reached = self.indirect_owner.iter().flat_map(|&owner| {
            tables.indirect_targets.iter().enumerate().map(move |(edge, &block)| (block, edge_offset(owner, edge)))
        });
        let landing_pad = |(handler, block): (u32, BlockId)| {
            let handler = &tables.handlers[handler as usize];
            LandingPad {
                offset: offset(self.labels[block]),
                cleanup: handler.cleanup,
                clauses: handler.clauses.clone(),
            }
        };
        let call_site = |&(start, end, pad): &UnwindingCall<Mark>| CallSite {
            start: offset(start),
            end: offset(end),
            landing_pad: pad.map(landing_pad),
        };
        Fragment {
            relocations: self
                .relocations
                .iter()
                .map(|&(mark, relocation)| Relocation { offset: offset(mark), ..relocation })
                .collect(),
            jump_tables: tables.jump_tables.iter().zip(&self.table_owners).map(jump_table).collect(),
            table: tables.table.iter().map(|&(symbol, addend)| (tables.symbols[symbol].symbol, addend)).collect(),
            call_slots: tables.call_slots.clone(),
            block_offsets: reached.chain(tables.numbered_targets.iter().copied().zip(1..)).collect(),
            unwind: self.unwind.iter().map(|&(mark, step)| (offset(mark), step)).collect(),
            call_sites: self.calls.iter().map(call_site).collect(),
            locations: self
                .locations
                .iter()
                .map(|&(mark, id)| (offset(mark), id.map(|id| body.locations[id])))
                .collect(),
            prologue_end: offset(self.prologue_end),
            variables: variables::locate(function, self.boundaries.iter().map(|&mark| offset(mark))),
            assembly: self.assembly.into_iter().map(|(mark, text)| (offset(mark), text)).collect(),
            ..Fragment::default()
        }
    }
}

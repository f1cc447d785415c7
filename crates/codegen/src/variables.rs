//! Where each source variable is, for a debugger.
//!
//! A declared variable has one home for the whole function. Any other is set by [`Note`]s, which travel beside the
//! code and learn their register during allocation. From there on the finished code is followed: a variable goes
//! along with copies and spills, is lost when its last place is overwritten, and survives a join only in the places
//! that all paths agree on.

use palisade_ir::{Location, MetadataId, Table};

use crate::fragment::{DebugOperand, Variable, VariableRange};
use crate::frame::UNPLACED;
use crate::lir::{BlockId, ENTRY, SlotId, Val};
use crate::mir::{Function, Inst, Op};
use crate::{Reg, Target};

/// How many variables are followed at once. Past that the oldest is dropped, which keeps the work linear.
const FOLLOW_LIMIT: usize = 48;

/// A source variable in one inlined call.
#[derive(Clone, Debug)]
pub struct Subject {
    pub variable: MetadataId,
    pub location: Location,
    /// The declarations that hold everywhere.
    pub homes: Vec<Note>,
}

/// A range of a variable's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub start: u64,
    pub end: u64,
}

/// Says that from here on a piece of a variable is given by a value.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub subject: u32,
    pub expression: MetadataId,
    pub piece: Piece,
    pub is_address: bool,
    pub block: BlockId,
    /// It follows the nodes that are numbered below this; once they are selected, this many instructions.
    pub after: u32,
    /// `Val::NONE` if the variable is nowhere.
    pub value: Val,
    pub bits: u8,
    /// Where the value is at the note, once that is known.
    pub operand: Option<Operand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(Reg),
    Slot(SlotId),
    SlotAddress(SlotId, i32),
    Constant(i64),
}

impl Subject {
    pub fn home_slots(&self) -> impl Iterator<Item = SlotId> {
        self.homes.iter().filter_map(|home| match home.operand? {
            Operand::Slot(slot) | Operand::SlotAddress(slot, _) => Some(slot),
            _ => None,
        })
    }
}

/// A note that is in force, and up to two places that hold its value.
#[derive(Clone, Copy, PartialEq)]
struct Binding {
    note: u32,
    places: [Option<DebugOperand>; 2],
}

/// `offsets` gives the start of each instruction in the order of the code, and the end of each block after its last.
pub fn locate<T: Target>(function: &Function<T>, mut offsets: impl Iterator<Item = u32>) -> Vec<Variable> {
    let tracker = Tracker { function, notes: &function.tables.notes };
    let range = |note: &Note, operand, start, end| VariableRange {
        start,
        end,
        expression: note.expression,
        is_address: note.is_address,
        operand,
    };
    let mut ranges: Vec<(u32, Piece, VariableRange)> = Vec::new();
    for home in function.tables.subjects.iter().flat_map(|subject| &subject.homes) {
        ranges.extend(
            tracker.place(home.operand).map(|operand| (home.subject, home.piece, range(home, operand, 0, u32::MAX))),
        );
    }
    let mut at_entry = if tracker.notes.is_empty() { Table::default() } else { tracker.solve() };
    // The bindings whose ranges are open, each with its index in `ranges`.
    let mut open: Vec<(u32, usize)> = Vec::new();
    for &id in function.order.iter().filter(|_| !tracker.notes.is_empty()) {
        let (mut bindings, mut has_changed) = (at_entry[id].take().unwrap_or_default(), true);
        for inst in function.blocks[id].insts.iter().map(Some).chain([None]) {
            let offset = offsets.next().expect("an offset for each instruction");
            if has_changed || inst.is_none() {
                open.retain(|&(note, index)| {
                    ranges[index].2.end = offset;
                    bindings
                        .iter()
                        .any(|binding| binding.note == note && binding.places[0] == Some(ranges[index].2.operand))
                });
                for binding in &bindings {
                    let note = &tracker.notes[binding.note as usize];
                    if let Some(operand) =
                        binding.places[0].filter(|_| open.iter().all(|entry| entry.0 != binding.note))
                    {
                        open.push((binding.note, ranges.len()));
                        ranges.push((note.subject, note.piece, range(note, operand, offset, offset)));
                    }
                }
            }
            has_changed = inst.is_some_and(|inst| tracker.step(inst, &mut bindings));
        }
    }
    gather(function, ranges)
}

/// One variable for each piece of each subject. A subject that is declared ignores any other notes.
fn gather<T: Target>(function: &Function<T>, mut ranges: Vec<(u32, Piece, VariableRange)>) -> Vec<Variable> {
    let subjects = &function.tables.subjects;
    ranges.retain(|(subject, _, range)| {
        range.start < range.end && (range.end == u32::MAX || subjects[*subject as usize].homes.is_empty())
    });
    ranges.sort_by_key(|(subject, piece, _)| (*subject, piece.start, piece.end));
    ranges.dedup_by(|later, earlier| (later.0, later.1) == (earlier.0, earlier.1) && earlier.2.end == u32::MAX);
    let mut pieces = ranges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).peekable();
    let mut variables = Vec::new();
    for (index, subject) in (0..).zip(subjects) {
        let (first, with) =
            (variables.len(), |ranges| Variable { variable: subject.variable, location: subject.location, ranges });
        while let Some(piece) = pieces.next_if(|piece| piece[0].0 == index) {
            variables.push(with(piece.iter().map(|entry| entry.2.clone()).collect()));
        }
        if variables.len() == first {
            variables.push(with(Vec::new()));
        }
    }
    variables
}

struct Tracker<'a, T: Target> {
    function: &'a Function<T>,
    notes: &'a [Note],
}

impl<T: Target> Tracker<'_, T> {
    fn place(&self, operand: Option<Operand>) -> Option<DebugOperand> {
        let frame = &self.function.frame;
        let offset = |slot| match frame.offsets[slot] {
            _ if slot == SlotId::INCOMING => Some(0),
            UNPLACED => None,
            offset => Some(offset as i32 - frame.depth_bytes as i32),
        };
        Some(match operand? {
            Operand::Reg(reg) => DebugOperand::Register(T::dwarf_number(reg)),
            Operand::Slot(slot) => DebugOperand::InFrame(offset(slot)?),
            Operand::SlotAddress(slot, within) => DebugOperand::FrameAddress(offset(slot)?.wrapping_add(within)),
            Operand::Constant(bits) => DebugOperand::Constant(bits),
        })
    }

    /// What holds at the start of each block. A block's bindings only ever shrink, so this ends.
    fn solve(&self) -> Table<BlockId, Option<Vec<Binding>>> {
        let mut at_entry = Table::<BlockId, Option<Vec<Binding>>>::filled(self.function.blocks.len(), None);
        let mut is_pending = Table::<BlockId, bool>::filled(self.function.blocks.len(), false);
        at_entry[ENTRY] = Some(Vec::new());
        let mut pending = std::collections::BinaryHeap::from([std::cmp::Reverse((0, ENTRY))]);
        while let Some(std::cmp::Reverse((_, id))) = pending.pop() {
            is_pending[id] = false;
            let (block, mut bindings) = (&self.function.blocks[id], at_entry[id].clone().unwrap_or_default());
            block.insts.iter().for_each(|inst| _ = self.step(inst, &mut bindings));
            for edge in &block.edges {
                let has_changed = match &mut at_entry[edge.target] {
                    Some(known) => self.meet(known, &bindings),
                    unknown => unknown.replace(bindings.clone()).is_none(),
                };
                if has_changed && !std::mem::replace(&mut is_pending[edge.target], true) {
                    pending.push(std::cmp::Reverse((self.function.blocks[edge.target].rank, edge.target)));
                }
            }
        }
        at_entry
    }

    fn meet(&self, known: &mut Vec<Binding>, arriving: &[Binding]) -> bool {
        let meaning = |binding: &Binding| {
            let note = &self.notes[binding.note as usize];
            (note.subject, note.piece, note.is_address, note.expression)
        };
        lose(known, |binding, place| {
            !arriving.iter().any(|other| other.places.contains(&Some(place)) && meaning(other) == meaning(binding))
        })
    }

    /// Returns whether anything changed.
    fn step(&self, inst: &Inst<T::Op>, bindings: &mut Vec<Binding>) -> bool {
        let reg = |index: usize| self.place(Some(Operand::Reg(self.function.operands(inst)[index].reg)));
        let (to, from) = match inst.op {
            Op::Note(index) => return self.assign(index, bindings),
            _ if bindings.is_empty() => return false,
            Op::Copy(_) => (reg(0), reg(1)),
            Op::Spill(_, slot) => (self.place(Some(Operand::Slot(slot))), reg(0)),
            _ => {
                let written = self.function.written_regs(inst);
                let is_written = |place| { written }.any(|reg| place == DebugOperand::Register(T::dwarf_number(reg)));
                return !written.is_empty() && lose(bindings, |_, place| is_written(place));
            }
        };
        let has_changed = lose(bindings, |_, place| Some(place) == to);
        // A slot outlasts any register, so it is never given up for one.
        let is_followed = |binding: &&mut Binding| {
            binding.places[0] == from && !matches!(binding.places[1], Some(DebugOperand::InFrame(_)))
        };
        bindings.iter_mut().filter(is_followed).for_each(|binding| binding.places[1] = to);
        has_changed
    }

    fn assign(&self, index: u32, bindings: &mut Vec<Binding>) -> bool {
        let new = &self.notes[index as usize];
        bindings.retain(|binding| {
            let old = &self.notes[binding.note as usize];
            old.subject != new.subject || old.piece.end <= new.piece.start || new.piece.end <= old.piece.start
        });
        bindings.extend(self.place(new.operand).map(|place| Binding { note: index, places: [Some(place), None] }));
        if bindings.len() > FOLLOW_LIMIT {
            bindings.remove(0);
        }
        true
    }
}

/// Removes the places that `is_lost` names, and the bindings that have none left. Returns whether it removed any.
fn lose(bindings: &mut Vec<Binding>, is_lost: impl Fn(&Binding, DebugOperand) -> bool) -> bool {
    let mut has_changed = false;
    bindings.retain_mut(|binding| {
        let [first, second] = binding.places.map(|place| place.filter(|&place| !is_lost(binding, place)));
        has_changed |= [first, second] != binding.places;
        binding.places = [first.or(second), first.and(second)];
        binding.places[0].is_some()
    });
    has_changed
}

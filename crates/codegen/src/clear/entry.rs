//! Zeroes a new frame, but for the bytes that nothing could see before they are written.

use std::ops::Range;

use palisade_ir::Result;

use super::{find, joined};
use crate::edit::{AreaKind, Editor, Point, Snippet};
use crate::frame::{kind_of, slot_of};
use crate::lir::SlotId;
use crate::mir::{FrameState, Function, Inst, Op};
use crate::{Kind, Target};

/// How many instructions after the prologue are searched for stores.
const LOOK_AHEAD: usize = 96;

pub fn run<T: Target>(editor: &mut Editor<'_, T>) -> Result<()> {
    let visible = visible_ranges(editor.function);
    for block in editor.function.order.clone() {
        if let Some(start) = find(editor.function, block, Op::Frame(FrameState::Open)).map(Point::next) {
            let written = written_first(editor.function, &editor.function.blocks[block].insts[start.index..]);
            editor.insert(start, &Snippet::ZeroStack(&joined(difference(&visible, &written))))?;
        }
    }
    Ok(())
}

/// A callee can look at all of the frame, and so can an index into a variable. Code reads a spill slot only after
/// writing it.
fn visible_ranges<T: Target>(function: &Function<T>) -> Vec<Range<i32>> {
    let is_visible = function.frame.has_calls
        || !function.tables.statements.is_empty()
        || function.tables.traits.moves_stack_pointer
        || function.areas().iter().any(|area| area.kind == AreaKind::Variable);
    joined(is_visible.then(|| function.frame.slot_range()))
}

/// What the code stores before it calls anything, reads the slot or takes its address. In ascending order.
fn written_first<T: Target>(function: &Function<T>, insts: &[Inst<T::Op>]) -> Vec<Range<i32>> {
    let (mut written, mut exposed) = (Vec::new(), Vec::new());
    if !function.tables.statements.is_empty() || function.tables.traits.needs_frame_address {
        return written;
    }
    for inst in insts.iter().take(LOOK_AHEAD).take_while(|inst| kind_of::<T>(inst) != Kind::Call) {
        let Some(slot) = slot_of::<T>(inst).filter(|&slot| slot != SlotId::INCOMING) else { continue };
        let stored = match &inst.op {
            Op::Spill(ty, _) => Some(0..if ty.is_int() { T::WORD.bytes() } else { ty.bytes() } as i32),
            Op::Target(op) => T::stored_range(op, function.operands(inst)),
            _ => None,
        };
        let offset = if slot == SlotId::OUTGOING { 0 } else { function.frame.offsets[slot] as i32 };
        let start = offset - function.frame.depth_bytes as i32;
        let has_moved = slot == SlotId::OUTGOING && function.tables.traits.moves_stack_pointer;
        match stored.filter(|_| !exposed.contains(&slot) && !has_moved) {
            Some(range) => written.push(start.wrapping_add(range.start)..start.wrapping_add(range.end)),
            None => exposed.push(slot),
        }
    }
    written.sort_by_key(|range| range.start);
    written
}

/// Both lists ascend.
fn difference(ranges: &[Range<i32>], holes: &[Range<i32>]) -> Vec<Range<i32>> {
    let mut rest = Vec::new();
    for range in ranges {
        let mut start = range.start;
        for hole in holes.iter().filter(|hole| hole.start < range.end) {
            rest.push(start..hole.start);
            start = start.max(hole.end);
        }
        rest.push(start..range.end);
    }
    rest
}

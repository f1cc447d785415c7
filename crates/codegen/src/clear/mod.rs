//! Keeps stale data off the stack, and secrets from outliving a call.
//!
//! This is the part that needs the finished frame. `lower/clear.rs` deals with memory that is allocated at run time,
//! and with the bits of a register that are not part of its value.

mod entry;
mod exit;
mod request;

use std::ops::Range;

use palisade_ir::Result;

pub use self::request::Requests;
use crate::Target;
use crate::edit::{Editor, Point};
use crate::mir::{Function, Op};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Clearing: u8 {
        /// Nothing that earlier calls left behind gets into the frame.
        const ENTRY = 1 << 0;
        /// The frame is wiped on the way out.
        const EXIT_STACK = 1 << 1;
        /// So are the scratch registers that were used.
        const EXIT_REGISTERS = 1 << 2;
        /// And those that were not.
        const EXIT_ALL_REGISTERS = 1 << 3;
        const EXIT = Self::EXIT_STACK.bits() | Self::EXIT_REGISTERS.bits();
    }
}

pub fn run<T: Target>(target: &T, function: &mut Function<T>) -> Result<()> {
    let clearing = function.tables.traits.clearing;
    if clearing.is_empty() {
        return Ok(());
    }
    let mut editor = Editor::new(target, function);
    if clearing.contains(Clearing::ENTRY) {
        entry::run(&mut editor)?;
    }
    if clearing.intersects(Clearing::EXIT) {
        exit::run(&mut editor)?;
    }
    editor.finish();
    Ok(())
}

fn find<T: Target>(function: &Function<T>, block: crate::lir::BlockId, op: Op<T::Op>) -> Option<Point> {
    function.blocks[block].insts.iter().position(|inst| inst.op == op).map(|index| Point { block, index })
}

/// Joins ascending ranges that overlap, or whose gap takes no more stores to cover than to skip.
fn joined(ranges: impl IntoIterator<Item = Range<i32>>) -> Vec<Range<i32>> {
    const GAP_BYTES: i32 = 8;
    let mut joined: Vec<Range<i32>> = Vec::new();
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        match joined.last_mut() {
            Some(last) if range.start - last.end <= GAP_BYTES => last.end = last.end.max(range.end),
            _ => joined.push(range),
        }
    }
    joined
}

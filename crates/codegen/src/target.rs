//! What the shared machine passes ask of a target.

use std::fmt;
use std::hash::Hash;
use std::ops::Range;

use palisade_ir::{AttrSetData, Body, Module, Result};

use crate::edit::{Code, Snippet};
use crate::fragment::Fragment;
use crate::lir::{BlockId, CallId, Node, SlotId, Ty, Val};
use crate::mir::{Function, Inst, Operand};
use crate::select::Selector;
use crate::{Isa, Options, Reg, RegSet};

/// A target, with the features that one function may use.
pub trait Target: Isa + Sized {
    /// An instruction, less its registers.
    type Op: Copy + Send + PartialEq + Hash + fmt::Debug + fmt::Display;

    const WORD: Ty;

    const FRAME_POINTER: Reg;
    /// How far the stack pointer is below the incoming arguments when a function starts.
    const ENTRY_DEPTH_BYTES: u32;
    /// The registers that the encoder may overwrite without an operand that says so.
    const SPARE: RegSet;
    /// The register for the return address, if there is one. A function preserves it, but no call does.
    const LINK: RegSet;

    /// Refuses a module whose data layout the target cannot follow.
    fn check_module(module: &Module) -> Result<()>;

    fn for_function(module: &Module, attributes: &AttrSetData, options: &Options) -> Result<Self>;

    /// The registers that may hold values. Lower ones are tried first.
    fn allocatable(&self) -> RegSet;

    /// Whether a selected `I32` node always leaves zeros in the rest of its register.
    fn clears_upper_half(node: &Node) -> bool;

    /// Emits the instructions for a node that is needed.
    fn select(&self, cx: &mut Selector<'_, Self>, value: Val);

    /// Emits the way out of a block that branches on a value.
    fn select_end(&self, cx: &mut Selector<'_, Self>, block: BlockId);

    /// The one instruction that puts a leaf in a register, or zero if it is undefined. It must leave the condition flags alone.
    fn select_leaf(&self, cx: &mut Selector<'_, Self>, leaf: Val) -> Self::Op;

    /// Makes `op` read its foldable operand, of type `ty`, from a slot. Returns `false` if it cannot.
    fn fold_slot(&self, op: &mut Self::Op, ty: Ty, slot: impl FnOnce() -> SlotId) -> bool;

    fn kind(op: &Self::Op) -> Kind;

    /// For a call or a tail call.
    fn call_of(op: &Self::Op) -> Option<CallId>;

    /// If all that the instruction does with its slot is to store there: the bytes that it writes.
    fn stored_range(op: &Self::Op, operands: &[Operand]) -> Option<Range<i32>>;

    /// The slot that an instruction addresses.
    fn slot_of(op: &Self::Op) -> Option<SlotId>;

    /// Completes `function.frame`, whose slots are laid out, and returns the code that sets it up and takes it down.
    fn frame_code(&self, function: &mut Function<Self>) -> [Vec<Inst<Self::Op>>; 2];

    /// Improves allocated code, without changing its blocks.
    fn peephole(&self, function: &mut Function<Self>);

    fn write_snippet(&self, code: &mut Code<'_, Self>, snippet: &Snippet<'_>) -> Result<()>;

    /// Before each instruction and after the last: whether state that a snippet may change is in use.
    fn fragile_points(function: &Function<Self>, insts: &[Inst<Self::Op>]) -> Vec<bool>;

    /// Makes the code obey the rules of the sandbox. Only encoding follows.
    fn confine(&self, function: &mut Function<Self>) -> Result<()>;

    fn encode(&self, function: &mut Function<Self>, body: &Body) -> Result<Fragment>;

    fn dwarf_number(reg: Reg) -> u16;

    fn reg_name(reg: Reg) -> &'static str;

    fn condition_name(condition: u8) -> &'static str;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    /// Needs the stack aligned, and the space below the stack pointer free.
    Call,
    /// A return or a tail call. The frame must be gone by then.
    Exit,
    /// Takes any of the block's edges.
    IndirectJump,
}

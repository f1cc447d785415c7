//! What a pass may ask a target to write, and the buffer that the target writes it into.

use std::ops::Range;

use palisade_ir::LocationId;

use super::Site;
use crate::fragment::{Symbol, UnwindStep};
use crate::lir::{CallId, CallInfo, SymbolId};
use crate::mir::{Function, Inst, Op, Operand};
use crate::{Reg, RegClass, RegSet, Target};

/// Any of these may change the condition flags and the free registers.
#[derive(Clone, Debug)]
pub enum Snippet<'a> {
    NoOp,
    Trap,
    /// Calls a function of the C convention that does not unwind.
    Call(Symbol, &'a [Argument]),
    /// Adds one to a variable of 64 bits, atomically.
    Count(Symbol),
    /// Offsets count from the incoming arguments. The ranges ascend, and are written from the top down.
    ZeroStack(&'a [Range<i32>]),
    ZeroRegisters(RegSet),
    /// Overwrites the registers of the `x86_fp80` unit, but for so many that hold results.
    ZeroExtendedUnit(u8),
    /// An entry of [`Tables::statements`](crate::lir::Tables::statements).
    Statement(u32),
}

/// One word for a [`Snippet::Call`].
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Number(i64),
    Address(Symbol),
}

pub struct Code<'a, T: Target> {
    pub function: &'a mut Function<T>,
    pub site: Site,
    location: Option<LocationId>,
    pieces: Vec<Vec<Inst<T::Op>>>,
    insts: Vec<Inst<T::Op>>,
}

impl<'a, T: Target> Code<'a, T> {
    pub(super) fn new(location: Option<LocationId>, function: &'a mut Function<T>, site: Site) -> Self {
        Self { function, site, location, pieces: Vec::new(), insts: Vec::new() }
    }

    pub(super) fn into_pieces(mut self) -> Vec<Vec<Inst<T::Op>>> {
        self.pieces.push(self.insts);
        self.pieces.retain(|piece| !piece.is_empty());
        self.pieces
    }

    pub fn push(&mut self, op: T::Op, operands: &[Operand]) {
        self.add(Op::Target(op), operands);
    }

    pub fn add(&mut self, op: Op<T::Op>, operands: &[Operand]) {
        self.insts.push(Inst { location: self.location, ..self.function.inst(op, operands) });
    }

    /// Says what the last instruction overwrites.
    pub fn clobber(&mut self, regs: RegSet) {
        self.insts.last_mut().expect("an instruction").clobbers = regs;
    }

    pub fn describe(&mut self, step: UnwindStep) {
        self.add(Op::Unwind(step), &[]);
    }

    /// Runs what `body` writes once, and again while `condition` holds after it.
    pub fn repeat_while(&mut self, condition: u8, body: impl FnOnce(&mut Self)) {
        self.pieces.push(std::mem::take(&mut self.insts));
        body(self);
        self.add(Op::Branch(condition), &[]);
        self.pieces.push(std::mem::take(&mut self.insts));
    }

    pub fn free_reg(&self, class: RegClass) -> Option<Reg> {
        (self.site.free & class.regs()).first()
    }

    /// A symbol that may be in another library.
    pub fn symbol(&mut self, symbol: Symbol) -> SymbolId {
        self.function.tables.new_symbol(symbol, false)
    }

    pub fn new_call(&mut self, callee: Symbol, clobbers: RegSet) -> CallId {
        self.function.tables.calls.push(CallInfo::new(Some(callee), clobbers))
    }
}

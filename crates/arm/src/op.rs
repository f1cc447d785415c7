//! An instruction, less its registers.

use std::fmt;

use palisade_codegen::fragment::Indirection;
use palisade_codegen::lir::{CallId, SlotId, SymbolId};
use palisade_ir::IntPredicate;

use crate::rows::{Opcode, Tail};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Op {
    pub opcode: Opcode,
    pub cond: Cond,
    pub sets_flags: bool,
    /// For a load or a store: its address is a multiple of four, and it may be joined with its neighbours.
    pub is_joinable: bool,
    /// Of the last register of a second operand or an address.
    pub shift: Shift,
    pub base: Base,
    pub flow: Flow,
    /// An immediate, or the offset from the base.
    pub imm: i64,
}

/// What an address counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// The operand with the role `BASE`, if there is one.
    Reg,
    Slot(SlotId),
    StackPointer,
    FramePointer,
    Symbol(SymbolId),
    /// A word in data that the linker fills in for the symbol.
    Word(SymbolId, Indirection),
    /// An entry of the function's table.
    Table(u32),
}

/// What a branch instruction is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    Onward,
    Call(CallId),
    TailCall(CallId),
    Return,
    /// Through this jump table, or else by `indirectbr`.
    Indirect(Option<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shift {
    pub kind: ShiftKind,
    /// Below 32. Unused if a register gives the count.
    pub count: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShiftKind {
    Lsl,
    Lsr,
    Asr,
    Ror,
}

impl Shift {
    pub const NONE: Self = Self::new(ShiftKind::Lsl, 0);

    pub const fn new(kind: ShiftKind, count: u8) -> Self {
        Self { kind, count }
    }
}

impl Op {
    pub const fn new(opcode: Opcode) -> Self {
        let (cond, shift, base, flow) = (Cond::AL, Shift::NONE, Base::Reg, Flow::Onward);
        Self { opcode, cond, sets_flags: false, is_joinable: false, shift, base, flow, imm: 0 }
    }

    #[must_use]
    pub const fn with_imm(self, imm: i64) -> Self {
        Self { imm, ..self }
    }

    #[must_use]
    pub const fn with_cond(self, cond: Cond) -> Self {
        Self { cond, ..self }
    }

    #[must_use]
    pub const fn with_shift(self, shift: Shift) -> Self {
        Self { shift, ..self }
    }

    #[must_use]
    pub const fn with_base(self, base: Base) -> Self {
        Self { base, ..self }
    }

    #[must_use]
    pub const fn with_flow(self, flow: Flow) -> Self {
        Self { flow, ..self }
    }

    #[must_use]
    pub const fn setting_flags(self) -> Self {
        Self { sets_flags: true, ..self }
    }

    /// An instruction that puts these 32 bits in a core register.
    pub const fn constant(bits: u32) -> Self {
        Self::new(Opcode::Constant).with_imm(bits as i64)
    }

    pub fn accesses_memory(&self) -> bool {
        matches!(self.opcode.row().tail, Tail::WordAddress | Tail::HalfAddress | Tail::FloatAddress | Tail::BareAddress)
            || matches!(self.opcode, Opcode::Ldm | Opcode::Stm | Opcode::Ldmib | Opcode::Stmib)
    }

    pub fn writes_flags(&self) -> bool {
        use Opcode::*;
        self.sets_flags
            || matches!(self.opcode, Tst | Teq | Cmp | Cmn | FloatFlags | Statement)
            || matches!(self.opcode, AtomicSwap | AtomicAdd | AtomicCompareSwap)
            || matches!(self.flow, Flow::Call(_))
    }

    pub fn reads_flags(&self) -> bool {
        self.cond != Cond::AL || matches!(self.opcode, Opcode::Adc | Opcode::Sbc | Opcode::Rsc)
    }
}

impl From<Opcode> for Op {
    fn from(opcode: Opcode) -> Self {
        Self::new(opcode)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::spell::mnemonic(self.opcode.row(), self.sets_flags, self.cond))?;
        if self.base != Base::Reg {
            write!(f, " {}", format!("{:?}", self.base).to_lowercase())?;
        }
        if self.shift != Shift::NONE {
            write!(f, " {} {}", format!("{:?}", self.shift.kind).to_lowercase(), self.shift.count)?;
        }
        if self.imm == 0 { Ok(()) } else { write!(f, " #{}", self.imm) }
    }
}

/// A condition as the processor numbers it. Flipping the lowest bit gives the opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cond(pub u8);

impl Cond {
    pub const EQ: Self = Self(0);
    pub const NE: Self = Self(1);
    pub const HS: Self = Self(2);
    pub const LO: Self = Self(3);
    pub const MI: Self = Self(4);
    pub const PL: Self = Self(5);
    pub const VS: Self = Self(6);
    pub const VC: Self = Self(7);
    pub const HI: Self = Self(8);
    pub const LS: Self = Self(9);
    pub const GE: Self = Self(10);
    pub const LT: Self = Self(11);
    pub const GT: Self = Self(12);
    pub const LE: Self = Self(13);
    pub const AL: Self = Self(14);

    pub fn of(predicate: IntPredicate) -> Self {
        [Self::EQ, Self::NE, Self::HI, Self::HS, Self::LO, Self::LS, Self::GT, Self::GE, Self::LT, Self::LE]
            [predicate as usize]
    }

    #[must_use]
    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn name(self) -> &'static str {
        ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "", ""]
            [usize::from(self.0)]
    }
}

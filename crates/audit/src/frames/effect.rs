//! What instructions do to registers and memory, in the terms that the analysis of frames needs on every processor.

use std::ops::Range;

/// A general register by its number in the encoding, or a part of another one as the decoder numbers it.
pub type Reg = u8;
pub const REG_COUNT: usize = 56;
/// A bit for each register.
pub type Regs = u64;

pub const fn regs(mut list: &[Reg]) -> Regs {
    let mut set = 0;
    while let [first, rest @ ..] = list {
        (set, list) = (set | 1 << *first, rest);
    }
    set
}

pub const fn span(first: Reg, count: u8) -> Regs {
    ((1 << count) - 1) << first
}

pub struct Convention {
    pub stack_pointer: Reg,
    /// How far below the stack pointer a function that calls nothing may keep its variables.
    pub red_zone_bytes: i64,
    /// What a callee may leave anything in.
    pub clobbered: Regs,
    /// What has to be wiped once it is used.
    pub scratch: Regs,
    pub arguments: Regs,
    pub results: Regs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(Reg),
    Number(i64),
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Operand,
    pub index: Option<(Reg, u8)>,
    pub offset: i64,
}

impl Address {
    pub fn new(base: Operand, offset: i64) -> Self {
        Self { base, index: None, offset }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Set(Reg, Operand),
    /// The register gets the address, which is also how sums are told.
    Add(Reg, Address),
    Subtract(Reg, Operand, Operand),
    /// Only the low 32 bits of the register stay.
    Narrow(Reg),
    /// Replaces all but the low 16 bits.
    SetTop(Reg, i16),
    /// The register is read by an operation that the analysis does not follow.
    Use(Reg),
    /// It may be read in that way, so an address in it is out of sight.
    Lose(Reg),
    Load(Option<Reg>, Address, i64),
    Store(Operand, Address, i64),
    Compare(Operand, Operand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Next,
    /// Does nothing, and may stand where nothing leads.
    Padding,
    Branch {
        target: u64,
        if_not_equal: bool,
    },
    Jump(Operand),
    Call(Operand),
    Return,
    Trap,
    Unknown,
}

pub struct Inst {
    pub address: u64,
    effects: Range<usize>,
    /// It follows the effects.
    pub transfer: Transfer,
    /// If it is conditional: the index of the first instruction that does not share its condition.
    pub skips_to: Option<usize>,
}

/// The instructions of one function.
pub struct Code {
    pub start: u64,
    pub size: u64,
    pub insts: Vec<Inst>,
    effects: Vec<Effect>,
}

impl Code {
    pub fn new(start: u64, size: u64) -> Self {
        Self { start, size, insts: Vec::new(), effects: Vec::new() }
    }

    pub fn push(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    /// Makes an instruction of the effects since the last one.
    pub fn end_inst(&mut self, address: u64, transfer: Transfer) {
        let effects = self.insts.last().map_or(0, |last| last.effects.end)..self.effects.len();
        self.insts.push(Inst { address, effects, transfer, skips_to: None });
    }

    pub fn effects(&self, inst: &Inst) -> &[Effect] {
        &self.effects[inst.effects.clone()]
    }

    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.start) < self.size
    }

    pub fn index_of(&self, address: u64) -> Option<usize> {
        self.insts.binary_search_by_key(&address, |inst| inst.address).ok()
    }
}

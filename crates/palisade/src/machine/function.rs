//! What a pass can see of a function.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use palisade_codegen::edit::{self, Machine, Point, Purpose};
use palisade_codegen::fragment::Symbol;
use palisade_codegen::lir::{BlockId, ENTRY};
use palisade_codegen::{Reg, RegClass, RegSet, Subject};

use super::Cursor;
use crate::Architecture;

/// A function in machine code.
///
/// Code that a pass inserts appears when its `run` returns, so a pass sees the same function from start to end.
/// Blocks and instructions mean something only to the function that gave them.
pub struct Function<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) machine: &'a mut dyn Machine,
    architecture: Architecture,
}

/// Instructions that run one after the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(BlockId);

/// An instruction, or a short sequence that must stay together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    point: Point,
    kind: InstructionKind,
}

/// What an instruction is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionKind {
    /// Sets up the frame. That may be in any block, or on some paths not at all.
    Prologue,
    /// Takes the frame down.
    Epilogue,
    /// Calls, and expects to come back.
    Call,
    /// Leaves by jumping to another function.
    TailCall,
    /// Leaves for the caller.
    Return,
    /// Goes on to one of the block's successors. It has no code if that block comes next.
    Branch,
    /// Copies a register.
    Copy,
    /// Stores a register that is needed for something else.
    Spill,
    /// Loads what was spilled.
    Reload,
    /// Anything else. A later release may give some of these a kind of their own.
    Other,
}

/// A register. It displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub(super) reg: Reg,
    name: &'static str,
}

/// A part of the frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Area {
    /// In bytes from the first stack argument, so below zero. Areas that are never in use together may overlap.
    pub range: Range<i64>,
    /// What it holds.
    pub kind: AreaKind,
}

/// What a part of the frame holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AreaKind {
    /// The stack arguments of calls.
    Outgoing,
    /// A value for which there is no register.
    Spill,
    /// An `alloca`, or a temporary.
    Variable,
    /// The caller's registers.
    SavedRegisters,
}

impl Instruction {
    /// What it is for.
    pub fn kind(self) -> InstructionKind {
        self.kind
    }
}

impl Register {
    /// As the architecture's manual spells it, in lower case and at its full width.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether it is for integers and addresses.
    pub fn is_general(self) -> bool {
        self.reg.class() == RegClass::Int
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl<'a> Function<'a> {
    pub(super) fn new(subject: Subject<'a>, machine: &'a mut dyn Machine, architecture: Architecture) -> Self {
        Self { subject, machine, architecture }
    }

    /// Its symbol.
    pub fn name(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.subject.module.global_name(self.subject.function))
    }

    /// What it is compiled for.
    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// The value of a string attribute of the function in IR, by which a front end can direct a pass.
    pub fn attribute(&self, key: &str) -> Option<Cow<'a, str>> {
        let Subject { module, function, .. } = self.subject;
        let attributes = module.attributes.of_function(module.globals[function].as_function()?.attributes);
        attributes.string(&module.names, key).map(String::from_utf8_lossy)
    }

    /// The entry comes first. After the pass `place`, this is the order of the code.
    pub fn blocks(&self) -> Vec<Block> {
        self.machine.blocks().iter().copied().map(Block).collect()
    }

    /// Where control may go next, landing pads included.
    pub fn successors(&self, block: Block) -> Vec<Block> {
        self.machine.successors(block.0).into_iter().map(Block).collect()
    }

    /// An estimate of how often the block runs in one call.
    pub fn frequency(&self, block: Block) -> f64 {
        self.machine.frequency(block.0).into()
    }

    /// In order.
    pub fn instructions(&mut self, block: Block) -> Vec<Instruction> {
        let instruction = |(point, purpose)| {
            let kind = match purpose {
                Purpose::Prologue => InstructionKind::Prologue,
                Purpose::Epilogue => InstructionKind::Epilogue,
                Purpose::Call => InstructionKind::Call,
                Purpose::TailCall => InstructionKind::TailCall,
                Purpose::Return => InstructionKind::Return,
                Purpose::Branch => InstructionKind::Branch,
                Purpose::Copy => InstructionKind::Copy,
                Purpose::Spill => InstructionKind::Spill,
                Purpose::Reload => InstructionKind::Reload,
                Purpose::Other => InstructionKind::Other,
            };
            Instruction { point, kind }
        };
        self.machine.instructions(block.0).into_iter().map(instruction).collect()
    }

    /// The instruction as `--print-after` shows it, for people to read.
    pub fn text(&self, instruction: Instruction) -> String {
        self.machine.spell(instruction.point)
    }

    /// The registers that it reads. The stack and frame pointers may be left out.
    pub fn reads(&self, instruction: Instruction) -> Vec<Register> {
        self.list(self.machine.registers(instruction.point)[0])
    }

    /// The registers that it may change.
    pub fn writes(&self, instruction: Instruction) -> Vec<Register> {
        self.list(self.machine.registers(instruction.point)[1])
    }

    /// For a direct call or tail call, the symbol that it goes to.
    pub fn callee(&self, instruction: Instruction) -> Option<Cow<'a, str>> {
        match self.machine.callee(instruction.point)? {
            Symbol::Global(global) => Some(String::from_utf8_lossy(self.subject.module.global_name(global))),
            Symbol::Runtime(name) => Some(name.into()),
            _ => None,
        }
    }

    /// Its line of source, if there is debug information.
    pub fn line(&self, instruction: Instruction) -> Option<u32> {
        let location = self.subject.body.locations[self.machine.location(instruction.point)?];
        Some(self.subject.module.location_fields(location)?.line)
    }

    /// The parts of the frame, from the lowest address up. What is allocated at run time lies below them all.
    pub fn frame(&self) -> Vec<Area> {
        let area = |edit::Area { range, kind, .. }| {
            let kind = match kind {
                edit::AreaKind::Outgoing => AreaKind::Outgoing,
                edit::AreaKind::Spill => AreaKind::Spill,
                edit::AreaKind::Variable => AreaKind::Variable,
                edit::AreaKind::SavedRegisters => AreaKind::SavedRegisters,
            };
            Area { range: range.start.into()..range.end.into(), kind }
        };
        self.machine.areas().into_iter().map(area).collect()
    }

    /// The register of this name.
    pub fn register(&self, name: &str) -> Option<Register> {
        self.list(RegSet::ALL).into_iter().find(|register| register.name == name)
    }

    /// For code that runs once a call, before anything else.
    pub fn at_entry(&mut self) -> Cursor<'_, 'a> {
        self.at_start(Block(ENTRY))
    }

    /// For code that runs whenever the block does.
    pub fn at_start(&mut self, block: Block) -> Cursor<'_, 'a> {
        self.cursor(Point { block: block.0, index: 0 }, true)
    }

    /// For code that runs before the instruction. Where the flags are in use or the frame is half made, the cursor
    /// moves back to where that began.
    pub fn before(&mut self, instruction: Instruction) -> Cursor<'_, 'a> {
        self.cursor(instruction.point, false)
    }

    /// Likewise, but moving forward. Nothing can follow an instruction that ends its block, so there it moves back.
    pub fn after(&mut self, instruction: Instruction) -> Cursor<'_, 'a> {
        self.cursor(instruction.point.next(), true)
    }

    fn cursor(&mut self, point: Point, looks_forward: bool) -> Cursor<'_, 'a> {
        Cursor { point: self.machine.settle(point, looks_forward), function: self }
    }

    pub(super) fn list(&self, regs: RegSet) -> Vec<Register> {
        regs.map(|reg| Register { reg, name: self.machine.register_name()(reg) }).collect()
    }
}

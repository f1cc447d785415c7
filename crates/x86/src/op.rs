//! An instruction, less its registers: a row of the table, a size, a memory operand and an immediate.

use std::fmt;

use palisade_codegen::lir::{CallId, SlotId, SymbolId, Ty};
use palisade_ir::IntPredicate;

use crate::rows::{Imm, Opcode, Reads, Traits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Op {
    pub opcode: Opcode,
    /// Of the integer operands.
    pub size: Size,
    /// Added to the opcode of `setcc` and `cmovcc`.
    pub cond: Cond,
    /// Stands where the row has its register-or-memory operand.
    pub memory: Option<Memory>,
    /// For a call, its [`CallId`]. For an indirect jump, its jump table or -1.
    pub imm: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Size {
    Byte = 1,
    Word = 2,
    Dword = 4,
    Qword = 8,
    /// A vector instruction on `ymm` registers.
    Ymm = 32,
}

impl Size {
    pub fn of(ty: Ty) -> Self {
        match ty {
            Ty::I64 => Self::Qword,
            Ty::Wide(_) => Self::Ymm,
            _ => Self::Dword,
        }
    }

    pub fn of_bytes(bytes: u8) -> Self {
        match bytes {
            1 => Self::Byte,
            2 => Self::Word,
            4 => Self::Dword,
            _ => Self::Qword,
        }
    }

    pub fn bits(self) -> u8 {
        (self as u8).saturating_mul(8)
    }
}

/// An address. Its registers are the operands with the roles `BASE` and `INDEX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub base: Base,
    pub scale_log2: u8,
    pub displacement: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// The base register, if there is one.
    Reg,
    Slot(SlotId),
    StackPointer,
    FramePointer,
    /// From the `fs` segment, which starts at the thread pointer.
    Thread,
    /// The base register, plus the variable's offset from the thread pointer.
    ThreadOffset(SymbolId),
    // The rest are relative to the instruction, and take no index.
    Symbol(SymbolId),
    Got(SymbolId),
    /// The GOT entry that holds the variable's offset from the thread pointer.
    ThreadGot(SymbolId),
    /// So many bytes of the function's literals, from the start of one of them.
    Literal(u32, u8),
    JumpTable(u32),
    /// A slot of the function's table, under `--jump-tables`.
    Table(u32),
}

impl Memory {
    pub const fn at(base: Base) -> Self {
        Self { base, scale_log2: 0, displacement: 0 }
    }

    #[must_use]
    pub const fn plus(self, displacement: i32) -> Self {
        Self { displacement: self.displacement + displacement, ..self }
    }
}

impl Op {
    pub const fn new(opcode: Opcode) -> Self {
        Self::sized(opcode, Size::Dword)
    }

    pub const fn sized(opcode: Opcode, size: Size) -> Self {
        Self { opcode, size, cond: Cond::O, memory: None, imm: 0 }
    }

    /// Reads `bytes` into a register for `ty`, with zeros above them.
    pub fn load(ty: Ty, bytes: u8) -> Self {
        match (ty.is_int(), bytes) {
            (true, 1) => Self::new(Opcode::Movzx8),
            (true, 2) => Self::new(Opcode::Movzx16),
            (true, _) => Self::sized(Opcode::Mov, Size::of_bytes(bytes)),
            (false, 4) => Self::new(Opcode::MovssFrom),
            (false, 8) => Self::new(Opcode::MovsdFrom),
            (false, _) => Self::sized(Opcode::Movups, if bytes == 32 { Size::Ymm } else { Size::Dword }),
        }
    }

    /// Writes the low `bytes` of a register for `ty`.
    pub fn store(ty: Ty, bytes: u8) -> Self {
        match (ty.is_int(), bytes) {
            (true, _) => Self::sized(Opcode::MovTo, Size::of_bytes(bytes)),
            (false, 4) => Self::new(Opcode::MovssTo),
            (false, 8) => Self::new(Opcode::MovsdTo),
            (false, _) => Self::sized(Opcode::MovupsTo, if bytes == 32 { Size::Ymm } else { Size::Dword }),
        }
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
    pub const fn with_memory(self, memory: Memory) -> Self {
        Self { memory: Some(memory), ..self }
    }

    /// How many bytes it reads if its last source is in memory. `None` if that would change its meaning.
    pub fn memory_bytes(&self) -> Option<u32> {
        match self.opcode.row().reads {
            Reads::Register => None,
            Reads::Sized => Some(self.size as u32),
            Reads::Bytes(bytes) if self.size == Size::Ymm && self.opcode.row().traits.contains(Traits::WIDENS) => {
                Some(2 * u32::from(bytes))
            }
            Reads::Bytes(_) if self.size == Size::Ymm && self.opcode != Opcode::Vinsertf128 => Some(32),
            Reads::Bytes(bytes) => Some(bytes.into()),
        }
    }

    pub fn call(&self) -> Option<CallId> {
        matches!(self.opcode, Opcode::Call | Opcode::CallIndirect).then_some(CallId(self.imm as u32))
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = self.opcode.row();
        write!(f, "{}{}", row.name, if row.traits.contains(Traits::CONDITIONAL) { self.cond.name() } else { "" })?;
        if row.traits.contains(Traits::SIZED) || self.size == Size::Ymm {
            write!(f, ".{}", 8 * self.size as u32)?;
        }
        if let Some(Memory { base, scale_log2, displacement }) = self.memory {
            let base = if base == Base::Reg { "base".to_owned() } else { format!("{base:?}").to_lowercase() };
            let scale = if scale_log2 == 0 { String::new() } else { format!("+index*{}", 1 << scale_log2) };
            write!(f, " [{base}{scale}{displacement:+}]")?;
        }
        if row.imm == Imm::None { Ok(()) } else { write!(f, " #{}", self.imm) }
    }
}

/// A condition code as the processor numbers it. Flipping the lowest bit gives the opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cond(pub u8);

impl Cond {
    pub const O: Self = Self(0);
    pub const B: Self = Self(2);
    pub const AE: Self = Self(3);
    pub const E: Self = Self(4);
    pub const NE: Self = Self(5);
    pub const BE: Self = Self(6);
    pub const A: Self = Self(7);
    pub const S: Self = Self(8);
    pub const NS: Self = Self(9);
    pub const P: Self = Self(10);
    pub const NP: Self = Self(11);
    pub const L: Self = Self(12);
    pub const GE: Self = Self(13);
    pub const LE: Self = Self(14);
    pub const G: Self = Self(15);
    /// These two test floats for equality. Only a branch can take them, as two jumps.
    pub const NE_OR_P: Self = Self(16);
    pub const E_AND_NP: Self = Self(17);

    pub fn of(predicate: IntPredicate) -> Self {
        [Self::E, Self::NE, Self::A, Self::AE, Self::B, Self::BE, Self::G, Self::GE, Self::L, Self::LE]
            [predicate as usize]
    }

    #[must_use]
    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn name(self) -> &'static str {
        ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g", "ne|p", "e&np"]
            [usize::from(self.0)]
    }
}

//! A function in the form that runs: a list of steps over numbered registers.
//!
//! Constants have registers too, and a frame's registers are used again by the next call, so an operand is one index.
//! Most steps are shortcuts for defined scalars of at most 64 bits. A shortcut may decline, and then the instruction
//! that it came from is executed in full by [`execute`](crate::execute).

use std::borrow::Cow;
use std::ops::Range;

use palisade_ir::{
    BinaryOp, BlockId, Body, CallingConvention, CastOp, Flags, FloatPredicate, GlobalId, InstId, IntPredicate,
    Intrinsic, Table, Type,
};

use palisade_semantics::Meaning;

use crate::promise::Promise;
use crate::word::Word;

/// The index of a word in a frame.
pub type Register = u32;

/// The registers of one value.
#[derive(Clone, Copy)]
pub struct Operand {
    pub ty: Type,
    pub start: Register,
    pub len: u32,
    /// Whether the registers hold the value from the start.
    pub is_constant: bool,
}

impl Operand {
    pub const NONE: Self = Self { ty: Type::VOID, start: 0, len: 0, is_constant: false };

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Copy)]
pub struct Three {
    pub to: Register,
    pub left: Register,
    pub right: Register,
}

/// A load or store of 1, 2, 4 or 8 bytes.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub value: Register,
    pub pointer: Register,
    pub offset: u16,
    pub bytes: u8,
    /// The bits of the address that must be 0.
    pub align_mask: u8,
}

/// Widths are in bits.
#[derive(Clone, Copy)]
pub enum Step {
    Move {
        to: Register,
        from: Register,
    },
    MoveMany {
        to: Register,
        from: Register,
        count: u32,
    },
    Binary {
        op: BinaryOp,
        flags: Flags,
        width: u8,
        at: Three,
    },
    Compare {
        predicate: IntPredicate,
        same_sign: bool,
        width: u8,
        at: Three,
    },
    /// `left` if the predicate holds, else `right`.
    Extreme {
        predicate: IntPredicate,
        width: u8,
        at: Three,
    },
    FloatBinary {
        op: BinaryOp,
        width: u8,
        at: Three,
    },
    FloatCompare {
        predicate: FloatPredicate,
        width: u8,
        at: Three,
    },
    Cast {
        op: CastOp,
        flags: Flags,
        from_width: u8,
        to_width: u8,
        to: Register,
        from: Register,
    },
    Select {
        condition: Register,
        at: Three,
    },
    Freeze {
        to: Register,
        from: Register,
    },
    /// The pointer `left` plus the signed index `right` times `scale`.
    Offset {
        flags: Flags,
        index_width: u8,
        scale: u32,
        at: Three,
    },
    Load(Transfer),
    LoadPointer(Transfer),
    Store(Transfer),
    /// Checks the attributes or metadata of the value that starts at the register.
    Promise {
        value: Register,
        index: u32,
    },
    Jump {
        target: u32,
    },
    Branch {
        condition: Register,
        then: u32,
        otherwise: u32,
    },
    Switch {
        value: Register,
        index: u32,
    },
    IndirectJump {
        address: Register,
        index: u32,
    },
    Call {
        index: u32,
    },
    Return {
        from: Register,
        count: u32,
    },
    Intrinsic(Intrinsic),
    /// An instruction that has no shortcut.
    General,
}

const _: () = assert!(size_of::<Step>() <= 20);

/// Where a step came from.
#[derive(Clone, Copy)]
pub struct Source {
    /// `None` for the checks of the parameters.
    pub inst: Option<InstId>,
    /// The step after all that do the work of the instruction.
    pub next: u32,
}

#[derive(Clone)]
pub struct Signature {
    /// The instruction's operands, or a call's arguments, in [`Code::operands`].
    pub inputs: Range<u32>,
    pub result: Operand,
    pub meaning: Option<Meaning>,
}

pub struct SwitchTable {
    pub value: Operand,
    /// The lowest word of each case and its target, sorted by the first.
    pub cases: Vec<(u64, u32)>,
    /// Every case and its target, if the value is wider than a word.
    pub wide_cases: Vec<(Operand, u32)>,
    pub default: u32,
}

pub struct CallPlan {
    pub callee: Register,
    pub function_type: Type,
    pub convention: CallingConvention,
    pub signature: Signature,
    pub by_value: Vec<ByValue>,
    /// The first step of the way to the landing pad, and that pad.
    pub landing: Option<(u32, InstId)>,
    pub may_return: bool,
    pub may_unwind: bool,
    pub replaces_caller: bool,
}

/// An argument that points to bytes of which the callee gets a copy.
#[derive(Clone, Copy)]
pub struct ByValue {
    pub argument: usize,
    pub size: u64,
    pub align: u64,
}

/// An `alloca` of fixed size in the entry block.
pub struct Local {
    pub inst: InstId,
    pub register: Register,
    pub size: u64,
    pub align: u64,
    /// Otherwise it waits for `llvm.lifetime.start`.
    pub starts_live: bool,
}

pub struct Code<'m> {
    pub function: GlobalId,
    pub body: Cow<'m, Body>,
    pub steps: Vec<Step>,
    pub sources: Vec<Source>,
    /// A new frame's registers: the parameters first, and the constants in place.
    pub registers: Vec<Word>,
    pub operands: Vec<Operand>,
    pub signatures: Table<InstId, Signature>,
    pub promises: Vec<Promise>,
    pub switches: Vec<SwitchTable>,
    /// The blocks that each `indirectbr` lists, sorted, with their targets.
    pub labels: Vec<Vec<(BlockId, u32)>>,
    pub calls: Vec<CallPlan>,
    pub locals: Vec<Local>,
    pub parameter_words: usize,
    pub by_value: Vec<ByValue>,
    pub convention: CallingConvention,
    pub is_variadic: bool,
    pub may_return: bool,
    pub may_unwind: bool,
    /// What a frame costs under the stack limit.
    pub stack_bytes: u64,
}

impl Code<'_> {
    #[inline]
    pub fn inputs(&self, signature: &Signature) -> &[Operand] {
        &self.operands[signature.inputs.start as usize..signature.inputs.end as usize]
    }
}

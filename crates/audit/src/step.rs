//! What instructions do, in the few terms that the analysis of calls needs on every processor.

/// A general register, by its number in the encoding. The decoders have some more, for intermediate results.
pub type Reg = u8;
pub const REG_COUNT: usize = 19;
pub const TEMPORARIES: [Reg; 3] = [16, 17, 18];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Reg(Reg),
    Number(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Subtract,
    And,
    Or,
    ShiftLeft,
    ShiftRight,
    RotateRight,
}

/// Of the two numbers that were compared last, as unsigned ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Move(Reg, Source),
    Compute(Reg, Operation, Source, Source),
    /// Extends with zeros, unless it `is_signed`.
    Load {
        to: Reg,
        address: Source,
        bytes: u8,
        is_signed: bool,
    },
    Store {
        from: Option<Reg>,
        address: Source,
        bytes: u8,
    },
    /// The register gets a value that the analysis does not follow.
    Forget(Reg),
    /// The register's value goes where the analysis does not follow it.
    Lose(Reg),
    /// Memory is written at an address that the analysis does not follow.
    StoreAnywhere,
    Compare(Source, Source),
    ForgetFlags,
    Branch(Condition, u64),
    Jump(Source),
    Call(Source),
    Return,
    Trap,
}

/// For an instruction that changes nothing of interest. It gives a branch somewhere to arrive.
pub const NOTHING: Step = Step::Forget(TEMPORARIES[0]);

/// A step, with the address of its instruction. Branches lead to an instruction's first step.
pub type Placed = (u64, Step);

/// The parts of a calling convention that matter here.
pub struct Convention {
    pub stack_pointer: Reg,
    /// Only where the decoder shows each use of it.
    pub frame_pointer: Option<Reg>,
    /// The pointer and the site, for the slow path of a check and for a question.
    pub check_arguments: [Reg; 2],
    pub arguments: [Reg; 2],
    pub result: Reg,
    pub clobbered: &'static [Reg],
    /// By the slow path of a check.
    pub clobbered_by_check: &'static [Reg],
}

impl Condition {
    pub fn inverse(self) -> Self {
        use Condition::*;
        [NotEqual, Equal, AboveOrEqual, Above, BelowOrEqual, Below, Other][self as usize]
    }

    /// The same with the operands exchanged.
    pub fn swapped(self) -> Self {
        use Condition::*;
        [Equal, NotEqual, Above, AboveOrEqual, Below, BelowOrEqual, Other][self as usize]
    }

    pub fn may_hold(self, lhs: u64, rhs: u64) -> bool {
        [lhs == rhs, lhs != rhs, lhs < rhs, lhs <= rhs, lhs > rhs, lhs >= rhs, true][self as usize]
    }
}

//! The operations of low-level IR. A node has at most three arguments and one result.

use palisade_ir::{Access, FloatPredicate, IntPredicate, Ordering, RmwOp, TlsModel, define_id};

use super::Ty;
use crate::Reg;

define_id! {
    /// A node, and the value that it computes.
    pub struct Val = "v"
}

impl Val {
    /// Fills the arguments that a node does not have.
    pub const NONE: Self = Self(u32::MAX);
}

define_id! {
    /// An area of the stack frame.
    pub struct SlotId = "slot"
}

impl SlotId {
    /// The arguments that the caller left on the stack.
    pub const INCOMING: Self = Self(0);
    /// Where this function leaves stack arguments for its callees.
    pub const OUTGOING: Self = Self(1);
}

define_id! {
    pub struct SymbolId = "symbol"
}

define_id! {
    pub struct CallId = "call"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub args: [Val; 3],
    pub imm: i64,
}

const _: () = assert!(size_of::<Node>() == 32);

impl Node {
    #[inline]
    pub fn new<const N: usize>(op: Op, ty: Ty, args: [Val; N]) -> Self {
        Self { op, ty, args: std::array::from_fn(|index| args.get(index).copied().unwrap_or(Val::NONE)), imm: 0 }
    }

    #[inline]
    #[must_use]
    pub fn with_imm(self, imm: i64) -> Self {
        Self { imm, ..self }
    }

    #[inline]
    pub fn args(&self) -> impl Iterator<Item = Val> + use<> {
        self.args.into_iter().take_while(|&arg| arg != Val::NONE)
    }

    #[inline]
    pub fn args_mut(&mut self) -> impl Iterator<Item = &mut Val> {
        self.args.iter_mut().take_while(|arg| **arg != Val::NONE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // Leaves. They stand in no block, and are available everywhere.
    /// The bits in `imm`, sign-extended from the type's width.
    Const,
    /// A vector constant: an entry of [`Function::literals`](super::Function::literals).
    Literal(u32),
    /// Any bits, and not the same ones at each use.
    Undef,
    /// A symbol's address plus `imm`, which is 0 unless the symbol is local.
    Symbol(SymbolId),
    /// A slot's address plus `imm`.
    Slot(SlotId),

    /// A parameter of a block.
    Param,
    /// `[leaf]`, worth holding in a register from here on.
    Pin,
    /// `[value]`. It lasts only until the node is folded.
    Copy,

    // Integer arithmetic on `[lhs, rhs]`. The bitwise operations serve every type.
    Add,
    Sub,
    Mul,
    UMulHigh,
    SMulHigh,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    /// The count of a shift or rotation is of any integer type. A shift by the width or more gives any one value.
    Shl,
    LShr,
    AShr,
    RotateLeft,
    RotateRight,
    /// `[value]`, with the given number of low bits sign-extended over the rest.
    SignExtendLow(u8),
    /// `[value]`, between `I32` and `I64`.
    ZExt,
    SExt,
    Trunc,
    /// `[value]`. Between a scalar and a vector, the scalar is the low lane and the other lanes hold anything.
    Bitcast,

    /// `[low, high]`, two vectors, as one wide register.
    Join,
    /// `[wide]`. Half 0 is the low one.
    Half(u8),

    // Truth values from `[lhs, rhs]`.
    Compare(IntPredicate),
    FloatCompare(FloatPredicate),
    Overflows(Checked),
    /// `[truth, then, else]`, on integers.
    Select,

    /// `[address]`. Reads the given number of bytes and zero-extends them.
    Load(Access, u8),
    /// `[address, value]`. Writes the given number of low bytes.
    Store(Access, u8),
    /// `[address, value]`. Gives the old value, in the given number of low bytes.
    AtomicRmw(RmwOp, Ordering, u8),
    /// `[address, expected, new]`. Gives the old value, in the given number of low bytes.
    CompareExchange(Ordering, u8),
    Fence(Ordering),

    /// `[value]`, which the next `Call` or `Return` hands over in this register.
    Pass(Reg),
    /// `[callee]`
    Call(CallId),
    /// What the caller, the call just before or the unwinder left in this register.
    Receive(Reg),
    /// Leaves the function; `imm` counts the `Pass` nodes that belong to it.
    Return,
    Trap,

    StackPointer,
    /// `[address]`
    SetStackPointer,
    /// The size of the outgoing area, which lies between the stack pointer and any dynamic allocation.
    OutgoingBytes,
    FramePointer,
    /// The address of this thread's copy of a variable.
    ThreadLocal(SymbolId, TlsModel),

    /// An instruction of the target that only computes its result, with its immediate in `imm`.
    Native(u16),
    /// An instruction of the target that must stay where it is.
    NativeEffect(u16),
}

/// The operations whose overflow no single comparison shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Checked {
    SAdd,
    SSub,
    SMul,
    UMul,
}

impl Op {
    #[inline]
    pub const fn is_leaf(self) -> bool {
        matches!(self, Self::Const | Self::Literal(_) | Self::Undef | Self::Symbol(_) | Self::Slot(_))
    }

    /// Whether the node must run even if nothing uses its result, and orders the loads around it.
    #[inline]
    pub const fn has_effect(self) -> bool {
        match self {
            Self::Load(access, _) => !access.is_plain(),
            Self::Store(..)
            | Self::AtomicRmw(..)
            | Self::CompareExchange(..)
            | Self::Fence(_)
            | Self::Pass(_)
            | Self::Call(_)
            | Self::Return
            | Self::Trap
            | Self::SetStackPointer
            | Self::NativeEffect(_) => true,
            _ => false,
        }
    }

    /// Whether the result depends on the arguments alone.
    #[inline]
    pub const fn is_pure(self) -> bool {
        !self.has_effect() && !matches!(self, Self::Load(..) | Self::Param | Self::Receive(_) | Self::StackPointer)
    }

    #[inline]
    pub const fn may_trap(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    #[inline]
    pub const fn is_condition(self) -> bool {
        matches!(self, Self::Compare(_) | Self::FloatCompare(_) | Self::Overflows(_))
    }

    #[inline]
    pub const fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::UMulHigh | Self::SMulHigh)
    }
}

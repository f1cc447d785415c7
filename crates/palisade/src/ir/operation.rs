//! What an instruction does, and the other enumerations of the language.

use palisade_ir as raw;

use super::Type;
use crate::Module;

/// Repeats an internal enumeration, so that the public one can grow without breaking its users.
macro_rules! mirror {
    ($($(#[$doc:meta])* $name:ident { $($member:ident)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "each is the keyword of that name")]
        pub enum $name { $($member,)* }

        impl $name {
            pub(crate) fn raw(self) -> raw::$name {
                match self { $(Self::$member => raw::$name::$member,)* }
            }

            pub(crate) fn of(raw: raw::$name) -> Self {
                match raw { $(raw::$name::$member => Self::$member,)* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.raw().fmt(f)
            }
        }
    )*};
}

mirror! {
    /// An operation on two numbers of one type.
    BinaryOp { Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor FAdd FSub FMul FDiv FRem }
    /// A conversion.
    CastOp {
        Trunc ZExt SExt FpToUi FpToSi UiToFp SiToFp FpTrunc FpExt PtrToInt IntToPtr BitCast AddrSpaceCast PtrToAddr
    }
    /// The test of an `icmp`.
    IntPredicate { Eq Ne Ugt Uge Ult Ule Sgt Sge Slt Sle }
    /// The test of an `fcmp`.
    FloatPredicate { False Oeq Ogt Oge Olt Ole One Ord Uno Ueq Ugt Uge Ult Ule Une True }
    /// The operation of an `atomicrmw`.
    RmwOp {
        Xchg Add Sub And Nand Or Xor Max Min UMax UMin FAdd FSub FMax FMin UIncWrap UDecWrap USubCond USubSat
        FMaximum FMinimum
    }
    /// The ordering of an atomic access.
    Ordering { Unordered Monotonic Acquire Release AcqRel SeqCst }
    /// A floating-point format.
    FloatKind { Half BFloat Float Double X86Fp80 Fp128 PpcFp128 }
    /// How a global combines with those of its name in other modules.
    Linkage {
        External ExternWeak AvailableExternally LinkOnce LinkOnceOdr Weak WeakOdr Common Appending Internal Private
    }
    /// Who outside a shared library can see a global.
    Visibility { Default Hidden Protected }
}

/// A flag that lets an instruction give poison, or relaxes floating-point arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the keyword of that name")]
pub enum Flag {
    Nuw,
    Nsw,
    Exact,
    Disjoint,
    NNeg,
    SameSign,
    InBounds,
    Nusw,
    Reassoc,
    NNan,
    NInf,
    Nsz,
    Arcp,
    Contract,
    Afn,
    Fast,
}

impl Flag {
    pub(super) fn raw(self) -> raw::Flags {
        use raw::Flags as F;
        match self {
            Self::Nuw => F::NUW,
            Self::Nsw => F::NSW,
            Self::Exact => F::EXACT,
            Self::Disjoint => F::DISJOINT,
            Self::NNeg => F::NNEG,
            Self::SameSign => F::SAMESIGN,
            Self::InBounds => F::INBOUNDS,
            Self::Nusw => F::NUSW,
            Self::Reassoc => F::REASSOC,
            Self::NNan => F::NNAN,
            Self::NInf => F::NINF,
            Self::Nsz => F::NSZ,
            Self::Arcp => F::ARCP,
            Self::Contract => F::CONTRACT,
            Self::Afn => F::AFN,
            Self::Fast => F::FAST,
        }
    }
}

/// What an instruction or a constant expression does. Its operands are in the order of the text, except that a call
/// starts with the callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the instruction of that name")]
pub enum Operation {
    Ret,
    /// With one operand or with three.
    Br,
    Switch,
    IndirectBr,
    Invoke,
    CallBr,
    Resume,
    CatchSwitch,
    CatchRet,
    CleanupRet,
    Unreachable,
    FNeg,
    Binary(BinaryOp),
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Select,
    Phi,
    Freeze,
    /// With the type that it makes room for.
    Alloca(Type),
    Load,
    Store,
    Fence,
    CmpXchg,
    AtomicRmw(RmwOp),
    /// With the type that its indices step through.
    GetElementPtr(Type),
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ExtractValue,
    InsertValue,
    Call,
    VaArg,
    LandingPad,
    CatchPad,
    CleanupPad,
    /// An extended instruction.
    Ext,
    /// A debug record, such as `#dbg_value`.
    DebugRecord,
}

impl Operation {
    pub(super) fn of(module: &Module, op: raw::Op) -> Self {
        use raw::Op;
        match op {
            Op::Ret => Self::Ret,
            Op::Br | Op::CondBr => Self::Br,
            Op::Switch => Self::Switch,
            Op::IndirectBr => Self::IndirectBr,
            Op::Invoke(_) => Self::Invoke,
            Op::CallBr(_) => Self::CallBr,
            Op::Resume => Self::Resume,
            Op::CatchSwitch { .. } => Self::CatchSwitch,
            Op::CatchRet => Self::CatchRet,
            Op::CleanupRet => Self::CleanupRet,
            Op::Unreachable => Self::Unreachable,
            Op::FNeg(_) => Self::FNeg,
            Op::Binary(op, _) => Self::Binary(BinaryOp::of(op)),
            Op::Cast(op, _) => Self::Cast(CastOp::of(op)),
            Op::ICmp(predicate, _) => Self::ICmp(IntPredicate::of(predicate)),
            Op::FCmp(predicate, _) => Self::FCmp(FloatPredicate::of(predicate)),
            Op::Select(_) => Self::Select,
            Op::Phi(_) => Self::Phi,
            Op::Freeze => Self::Freeze,
            Op::Alloca { allocated, .. } => Self::Alloca(module.type_handle(allocated)),
            Op::Load(_) => Self::Load,
            Op::Store(_) => Self::Store,
            Op::Fence(..) => Self::Fence,
            Op::CmpXchg { .. } => Self::CmpXchg,
            Op::AtomicRmw(op, _) => Self::AtomicRmw(RmwOp::of(op)),
            Op::GetElementPtr { source, .. } => Self::GetElementPtr(module.type_handle(source)),
            Op::ExtractElement => Self::ExtractElement,
            Op::InsertElement => Self::InsertElement,
            Op::ShuffleVector => Self::ShuffleVector,
            Op::ExtractValue => Self::ExtractValue,
            Op::InsertValue => Self::InsertValue,
            Op::Call(_) => Self::Call,
            Op::VaArg => Self::VaArg,
            Op::LandingPad { .. } => Self::LandingPad,
            Op::CatchPad => Self::CatchPad,
            Op::CleanupPad => Self::CleanupPad,
            Op::Ext(_) => Self::Ext,
            Op::Debug(_) => Self::DebugRecord,
        }
    }
}

pub(super) fn flags_of(op: &mut raw::Op) -> Option<&mut raw::Flags> {
    use raw::Op::*;
    match op {
        FNeg(flags) | Binary(_, flags) | Cast(_, flags) | ICmp(_, flags) | FCmp(_, flags) => Some(flags),
        Select(flags) | Phi(flags) | GetElementPtr { flags, .. } => Some(flags),
        _ => None,
    }
}

pub(super) fn access_of(op: &mut raw::Op) -> Option<&mut raw::Access> {
    use raw::Op::*;
    match op {
        Load(access) | Store(access) | CmpXchg { access, .. } | AtomicRmw(_, access) => Some(access),
        _ => None,
    }
}

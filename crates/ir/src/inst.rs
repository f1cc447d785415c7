//! What an instruction is: an operation, a result type and a list of values.

use std::fmt;

use crate::{AttrList, Constant, Name, Record, Type, define_id, keyword_enum};

define_id! {
    pub struct InstId = "inst"
}

define_id! {
    /// Readers number a function's blocks in the order of their definition, and edits keep the numbers.
    pub struct BlockId = "block"
}

define_id! {
    /// An entry of [`Body::calls`](crate::Body::calls).
    pub struct CallId = "call"
}

define_id! {
    /// An entry of [`Body::metadata_operands`](crate::Body::metadata_operands).
    pub struct MetadataOperandId = "operand"
}

/// An operand, packed in 32 bits. [`Value::kind`] unpacks it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Inst(InstId),
    Constant(Constant),
    Param(u32),
    Block(BlockId),
    Metadata(MetadataOperandId),
    /// A plain number that belongs to the operation, such as an index of `extractvalue`.
    Literal(u32),
}

impl Value {
    const TAG_BITS: u32 = 3;
    /// The largest index or literal that a value can hold.
    pub const MAX_PAYLOAD: u32 = u32::MAX >> Self::TAG_BITS;

    #[inline]
    const fn pack(tag: u32, payload: u32) -> Self {
        assert!(payload <= Self::MAX_PAYLOAD);
        Self(payload << Self::TAG_BITS | tag)
    }

    #[inline]
    pub const fn param(index: u32) -> Self {
        Self::pack(2, index)
    }

    #[inline]
    pub const fn literal(number: u32) -> Self {
        Self::pack(5, number)
    }

    #[inline]
    pub const fn kind(self) -> ValueKind {
        let payload = self.0 >> Self::TAG_BITS;
        match self.0 & ((1 << Self::TAG_BITS) - 1) {
            0 => ValueKind::Inst(InstId(payload)),
            1 => ValueKind::Constant(Constant(payload)),
            2 => ValueKind::Param(payload),
            3 => ValueKind::Block(BlockId(payload)),
            4 => ValueKind::Metadata(MetadataOperandId(payload)),
            _ => ValueKind::Literal(payload),
        }
    }

    #[inline]
    pub const fn as_literal(self) -> Option<u32> {
        if let ValueKind::Literal(number) = self.kind() { Some(number) } else { None }
    }
}

macro_rules! value_from {
    ($($tag:literal $kind:ident($id:ty) $accessor:ident,)*) => {$(
        impl From<$id> for Value {
            #[inline]
            fn from(id: $id) -> Self {
                Self::pack($tag, id.0)
            }
        }

        impl Value {
            #[inline]
            pub const fn $accessor(self) -> Option<$id> {
                if let ValueKind::$kind(id) = self.kind() { Some(id) } else { None }
            }
        }
    )*};
}

value_from! {
    0 Inst(InstId) as_inst,
    1 Constant(Constant) as_constant,
    3 Block(BlockId) as_block,
    4 Metadata(MetadataOperandId) as_metadata,
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    /// `void` if there is no result.
    pub ty: Type,
    /// Where the operand list starts in the body's pool.
    pub(crate) operands: u32,
}

const _: () = assert!(size_of::<Inst>() == 16);

/// An operation. Each comment lists the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[target]`
    Br,
    /// `[condition, then, else]`
    CondBr,
    /// `[value, default, (constant, target)...]`
    Switch,
    /// `[address, targets...]`
    IndirectBr,
    /// `[callee, arguments..., bundle operands..., normal, unwind]`
    Invoke(CallId),
    /// `[callee, arguments..., bundle operands..., fallthrough, indirect targets...]`
    CallBr(CallId),
    /// `[exception]`
    Resume,
    /// `[parent, handlers...]`, and then `unwind` if the flag is set.
    CatchSwitch {
        has_unwind: bool,
    },
    /// `[pad, target]`
    CatchRet,
    /// `[pad]` or `[pad, unwind]`
    CleanupRet,
    Unreachable,
    /// `[value]`
    FNeg(Flags),
    /// `[lhs, rhs]`
    Binary(BinaryOp, Flags),
    /// `[value]`
    Cast(CastOp, Flags),
    /// `[lhs, rhs]`
    ICmp(IntPredicate, Flags),
    /// `[lhs, rhs]`
    FCmp(FloatPredicate, Flags),
    /// `[condition, then, else]`
    Select(Flags),
    /// `[(value, predecessor)...]`
    Phi(Flags),
    /// `[value]`
    Freeze,
    /// `[count]`
    Alloca {
        allocated: Type,
        align: Align,
        inalloca: bool,
        swifterror: bool,
    },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `[]`
    Fence(Ordering, SyncScope),
    /// `[pointer, expected, new]`
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    /// `[pointer, value]`
    AtomicRmw(RmwOp, Access),
    /// `[pointer, indices...]`
    GetElementPtr {
        source: Type,
        flags: Flags,
    },
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, lane, index]`
    InsertElement,
    /// `[first, second, constant mask]`
    ShuffleVector,
    /// `[aggregate, literal indices...]`
    ExtractValue,
    /// `[aggregate, member, literal indices...]`
    InsertValue,
    /// `[callee, arguments..., bundle operands...]`
    Call(CallId),
    /// `[list]`
    VaArg,
    /// `[clauses...]`. A clause of array type is a filter; any other is a catch.
    LandingPad {
        cleanup: bool,
    },
    /// `[catchswitch, arguments...]`
    CatchPad,
    /// `[parent, arguments...]`
    CleanupPad,
    /// `[arguments...]`. An extended instruction; its call site has the name and the constants.
    Ext(CallId),
    /// `[metadata...]` as the record is written, less its location, which is the instruction's own. It computes
    /// nothing, and belongs to the next real instruction.
    Debug(DebugRecord),
}

impl Op {
    #[inline]
    pub const fn is_terminator(self) -> bool {
        matches!(
            self,
            Self::Ret
                | Self::Br
                | Self::CondBr
                | Self::Switch
                | Self::IndirectBr
                | Self::Invoke(_)
                | Self::CallBr(_)
                | Self::Resume
                | Self::CatchSwitch { .. }
                | Self::CatchRet
                | Self::CleanupRet
                | Self::Unreachable
        )
    }

    /// The call site of a `call`, `invoke` or `callbr`.
    #[inline]
    pub const fn call_id(self) -> Option<CallId> {
        if let Self::Call(id) | Self::Invoke(id) | Self::CallBr(id) = self { Some(id) } else { None }
    }

    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Ret => "ret",
            Self::Br | Self::CondBr => "br",
            Self::Switch => "switch",
            Self::IndirectBr => "indirectbr",
            Self::Invoke(_) => "invoke",
            Self::CallBr(_) => "callbr",
            Self::Resume => "resume",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchRet => "catchret",
            Self::CleanupRet => "cleanupret",
            Self::Unreachable => "unreachable",
            Self::FNeg(_) => "fneg",
            Self::Binary(op, _) => op.keyword(),
            Self::Cast(op, _) => op.keyword(),
            Self::ICmp(..) => "icmp",
            Self::FCmp(..) => "fcmp",
            Self::Select(_) => "select",
            Self::Phi(_) => "phi",
            Self::Freeze => "freeze",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Fence(..) => "fence",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::GetElementPtr { .. } => "getelementptr",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue => "extractvalue",
            Self::InsertValue => "insertvalue",
            Self::Call(_) => "call",
            Self::VaArg => "va_arg",
            Self::LandingPad { .. } => "landingpad",
            Self::CatchPad => "catchpad",
            Self::CleanupPad => "cleanuppad",
            Self::Ext(_) => "ext",
            Self::Debug(record) => record.keyword(),
        }
    }
}

bitflags::bitflags! {
    /// The flags that make poison, and the fast-math flags.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1 << 0;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        /// Always set together with `NUSW`, which it implies.
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;
    }
}

keyword_enum! {
    pub enum BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    pub const fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

keyword_enum! {
    pub enum CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext",
        FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
        FpTrunc = "fptrunc", FpExt = "fpext", PtrToInt = "ptrtoint", IntToPtr = "inttoptr",
        BitCast = "bitcast", AddrSpaceCast = "addrspacecast", PtrToAddr = "ptrtoaddr",
    }
}

keyword_enum! {
    pub enum IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

impl IntPredicate {
    /// The predicate that holds exactly when this one does not.
    pub const fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The same test with the operands exchanged.
    pub const fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    /// The same order on unsigned numbers.
    pub const fn unsigned(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// Whether it holds for operands that are in this order, as signed numbers if it is signed.
    pub const fn holds(self, order: std::cmp::Ordering) -> bool {
        use IntPredicate::*;
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Ugt | Sgt => order.is_gt(),
            Uge | Sge => order.is_ge(),
            Ult | Slt => order.is_lt(),
            Ule | Sle => order.is_le(),
        }
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    pub const fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }
}

keyword_enum! {
    /// As a number, the set of outcomes for which it holds: 1 equal, 2 greater, 4 less, 8 unordered.
    pub enum FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatPredicate {
    /// The predicate that holds exactly when this one does not.
    pub const fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    /// The same test with the operands exchanged.
    pub const fn swapped(self) -> Self {
        let outcomes = self as usize;
        Self::ALL[outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1]
    }
}

keyword_enum! {
    pub enum RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin",
        FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap",
        USubCond = "usub_cond", USubSat = "usub_sat", FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

keyword_enum! {
    pub enum Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

keyword_enum! {
    pub enum DebugRecord {
        Value = "#dbg_value", Declare = "#dbg_declare", DeclareValue = "#dbg_declare_value",
        Assign = "#dbg_assign", Label = "#dbg_label",
    }
}

keyword_enum! {
    pub enum TailKind {
        Tail = "tail", MustTail = "musttail", NoTail = "notail",
    }
}

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align {
    log2: u8,
}

impl Align {
    pub const ONE: Self = Self { log2: 0 };

    /// `None` unless `bytes` is a power of two, at most 2^32.
    #[inline]
    pub const fn from_bytes(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() { Self::from_log2(bytes.trailing_zeros() as u64) } else { None }
    }

    #[inline]
    pub const fn from_log2(log2: u64) -> Option<Self> {
        if log2 <= 32 { Some(Self { log2: log2 as u8 }) } else { None }
    }

    #[inline]
    pub const fn bytes(self) -> u64 {
        1 << self.log2
    }

    #[inline]
    pub const fn log2(self) -> u8 {
        self.log2
    }
}

/// An entry of [`Module::sync_scope_name`](crate::Module::sync_scope_name).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyncScope(pub u8);

impl SyncScope {
    pub const SINGLE_THREAD: Self = Self(0);
    pub const SYSTEM: Self = Self(1);
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    /// `None` unless the access is atomic.
    pub ordering: Option<Ordering>,
    pub scope: SyncScope,
}

impl Access {
    pub const fn plain(align: Align) -> Self {
        Self { align, volatile: false, ordering: None, scope: SyncScope::SYSTEM }
    }

    /// Neither volatile nor atomic.
    pub const fn is_plain(self) -> bool {
        !self.volatile && self.ordering.is_none()
    }
}

/// A calling convention, by LLVM's number for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConvention(pub u16);

impl CallingConvention {
    pub const C: Self = Self(0);
    pub const FAST: Self = Self(8);
    pub const COLD: Self = Self(9);
    pub const PRESERVE_MOST: Self = Self(14);
    pub const X86_64_SYSV: Self = Self(78);
}

/// What a `call`, `invoke`, `callbr` or `ext` has besides its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub function_type: Type,
    pub attributes: AttrList,
    pub convention: CallingConvention,
    pub flags: Flags,
    pub tail: Option<TailKind>,
    pub argument_count: u32,
    pub bundles: Box<[Bundle]>,
    /// Present exactly for [`Op::Ext`].
    pub ext: Option<Box<ExtSite>>,
}

impl CallSite {
    /// A call with the C convention and nothing else to say.
    pub fn plain(function_type: Type, argument_count: u32) -> Self {
        Self {
            function_type,
            attributes: AttrList::EMPTY,
            convention: CallingConvention::C,
            flags: Flags::empty(),
            tail: None,
            argument_count,
            bundles: Box::default(),
            ext: None,
        }
    }
}

/// An operand bundle. The bundles' operands follow the arguments, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundle {
    pub tag: Name,
    pub operand_count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExtSite {
    pub name: Name,
    pub constants: Record,
}

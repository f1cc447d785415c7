//! What lowering asks of a target: its calling convention, and the operations that it has instructions for.

use palisade_ir::{Align, BinaryOp, CallingConvention, FloatPredicate, IntPredicate, Intrinsic, Result};

use crate::assembly::Assembler;
use crate::lir::{Builder, Lane, Ty, Val};
use crate::{Reg, RegSet};

/// A target, with the features that one function may use.
pub trait Isa: Assembler {
    fn abilities(&self) -> Abilities;

    /// The alignment of the stack pointer at a call.
    fn stack_align(&self) -> Align;

    /// The registers that a callee of this convention leaves unchanged. Refuses a convention that it does not know.
    fn preserved_regs(&self, convention: CallingConvention) -> Result<RegSet>;

    /// Whether floats go where integers would, as arguments and as results.
    fn passes_floats_as_ints(&self, _convention: CallingConvention, _is_variadic: bool) -> bool {
        false
    }

    /// The platform's own name for a routine of libgcc, and its convention.
    fn routine(&self, name: &'static str) -> (&'static str, CallingConvention) {
        (name, CallingConvention::C)
    }

    /// Gives each argument its place.
    fn place_arguments(
        &self,
        convention: CallingConvention,
        pieces: &mut [Piece],
        is_variadic: bool,
    ) -> Result<ArgumentSummary>;

    /// Registers that a callee of this convention leaves unchanged too, but that no prologue saves. The function
    /// receives them like arguments, and hands them back like results.
    fn handed_back(&self, _convention: CallingConvention) -> Result<Vec<(Reg, Ty)>> {
        Ok(Vec::new())
    }

    /// A second register in which a variadic callee expects the argument that is in `reg`.
    fn variadic_twin(&self, _arguments: &ArgumentSummary, _reg: Reg) -> Option<Reg> {
        None
    }

    /// Gives each piece of a result its place. Returns `false` if the result must go through memory.
    fn place_results(&self, pieces: &mut [Piece]) -> bool;

    /// The register in which a variadic callee expects the number of float registers that hold arguments.
    fn float_count_reg(&self) -> Option<Reg>;

    /// Where the unwinder leaves the exception and its selector.
    fn exception_regs(&self) -> [Reg; 2];

    /// The registers that a variadic function must receive besides its named arguments.
    fn variadic_regs(&self, named: &ArgumentSummary) -> Vec<Reg>;

    /// Saves what [`Self::variadic_regs`] received, and returns the address that `va_start` needs.
    fn save_variadic_regs(&self, b: &mut Builder, received: &[(Reg, Val)], named: &ArgumentSummary) -> Val;

    fn va_start(&self, b: &mut Builder, list: Val, saved: Val, named: &ArgumentSummary);

    fn va_list_bytes(&self) -> u64;

    /// Steps `list` past an argument of these pieces, and returns the argument's address.
    fn va_arg(&self, b: &mut Builder, list: Val, pieces: &[Piece]) -> Val;

    /// Whether vectors of twice the usual width are passed in one register.
    fn passes_wide(&self) -> bool;

    /// Whether those of four times the width are too. Their halves are a pair of pieces.
    fn passes_quadruple(&self) -> bool {
        false
    }

    /// Whether its encoder adds a function's [`Marks`](crate::lir::Marks).
    fn honours_marks(&self) -> bool {
        false
    }

    /// Whether vectors of twice the usual width can be computed with.
    fn computes_wide(&self) -> bool;

    /// Whether a native instruction has a wide form that does the same in each half.
    fn works_in_halves(&self, opcode: u16) -> bool;

    /// Emits `primitive`, with a result of type `ty`, or declines. Nodes left behind by declining are dropped as dead.
    fn primitive(&self, b: &mut Builder, primitive: Primitive<'_>, ty: Ty, args: &[Val]) -> Option<Val>;

    /// Emits an operation of the `x86_fp80` unit, or declines. Returns the result's parts.
    fn extended(&self, b: &mut Builder, op: Extended, args: &[Val]) -> Option<Vec<Val>>;
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Abilities: u8 {
        /// Without vector registers, every vector is its lanes and there is no `fp128`.
        const VECTORS = 1 << 0;
        const DIVIDES = 1 << 1;
        /// Arguments are cut into pieces as ARM's convention needs: what is aligned to two words starts with a
        /// [`PieceKind::PairStart`], in an aggregate too, and only a homogeneous aggregate stays together.
        const AAPCS_PIECES = 1 << 2;
        /// A cleanup of C++ ends in `__cxa_end_cleanup`.
        const ENDS_CLEANUPS = 1 << 3;
        /// The ABI passes vectors in registers that this target does not use.
        const FOREIGN_VECTOR_ARGUMENTS = 1 << 4;
        /// The instruction cache sees stores without being told.
        const COHERENT_CODE = 1 << 5;
    }
}

/// One register's worth of an argument or a result, or one block of memory.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub kind: PieceKind,
    /// It belongs to the same argument as the piece before it.
    pub continues: bool,
    /// The float whose bits start here, where floats are passed as integers.
    pub float: Option<Ty>,
    /// Filled in by the target.
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    Plain(Ty),
    /// The first part of an integer or a vector that is aligned as two words are. The rest follows as plain pieces.
    PairStart(Ty),
    /// An `x86_fp80`.
    Extended,
    /// A `byval` copy.
    Memory {
        size_bytes: u32,
        align: Align,
    },
    /// The `nest` pointer.
    StaticChain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Reg(Reg),
    /// A `float` that shares a register with the one in its lower half.
    UpperHalf(Reg),
    /// A `byval` block that starts in consecutive registers, and goes on at the start of the stack arguments. The callee
    /// stores them this far below those.
    Split {
        first: Reg,
        count: u8,
        home_bytes: u8,
    },
    /// An offset in the area of stack arguments.
    Stack(u32),
    /// The register stack of the `x86_fp80` unit.
    ExtendedStack,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ArgumentSummary {
    pub int_regs: u32,
    pub float_regs: u32,
    pub stack_bytes: u32,
    pub stack_align: Align,
    /// Their number, if the convention gives each a word of the stack. A `va_list` is then a plain pointer.
    pub positions: Option<u32>,
}

/// An operation on floats, vectors or bits that some targets have and others lack. On vectors it works lane by
/// lane, and a mask has all bits of a lane set or clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive<'a> {
    /// `[lhs, rhs]`, on floats or vectors.
    Binary(BinaryOp),
    /// `[vector, count]`: every lane is shifted by the same integer.
    ShiftAll(BinaryOp),
    /// `[lhs, rhs]`: the upper half of each lane's whole product.
    MultiplyHigh {
        signed: bool,
    },
    /// `[lhs, rhs]`: the product of the lower halves of each lane. The upper halves of `lhs` are zero. The halves of
    /// 32-bit lanes are signed, and those of 64-bit lanes are not.
    MultiplyHalves,
    /// `[lhs, rhs]`: the unsigned mean, rounded up.
    Average,
    /// `[low, high]`: their signed lanes at half the width, each brought into the signed or the unsigned range.
    Saturate {
        signed: bool,
    },
    /// `[vector]`: its low lanes, extended to those of the result.
    Extend {
        signed: bool,
    },
    /// `[address, mask]`. Lanes that are off are not touched, and give zero.
    MaskedLoad,
    /// `[address, mask, vector]`
    MaskedStore,
    /// `[lhs, rhs]` to a mask.
    Compare(IntPredicate),
    FloatCompare(FloatPredicate),
    /// `[mask, then, else]`
    Blend,
    /// `[truth, then, else]`, on floats or vectors.
    Select,
    /// The intrinsic of that name, on its operands of the result's type.
    Intrinsic(Intrinsic),
    /// `[integer]`. If the flag is set, zero gives the width; otherwise it gives anything.
    LeadingZeros {
        of_zero: bool,
    },
    TrailingZeros {
        of_zero: bool,
    },
    /// `[signed integer]`
    IntToFloat,
    /// `[float]` to a signed integer.
    FloatToInt,
    /// Likewise, with an unsigned word.
    UnsignedToFloat,
    FloatToUnsigned,
    /// `[low, high]`, two words or two `float`s, as one `double` register.
    Pair,
    /// `[double]` to one of them. Half 0 is the low one.
    Half(u8),
    /// `[float]`. A vector converts as many low lanes as both types have.
    ResizeFloat,
    /// `[vector]`. Bits above a narrow lane hold anything.
    Extract(u8),
    /// `[vector, scalar]`
    Insert(u8),
    /// `[scalars...]`, one for each lane; some may be undefined.
    Build(Lane),
    /// `[first, second]`. Each entry picks a lane of the two, or is `None` if any value will do.
    Shuffle(&'a [Option<u8>]),
    /// `[mask]` to an integer with a bit for each lane.
    MaskBits,
    /// `[address]`, with the locality from 0 to 3.
    Prefetch(u8),
    /// The secret word that guards a frame, read afresh.
    StackGuard,
    ThreadPointer,
    DebugTrap,
    CycleCounter,
    /// `[value]`, with zeros in the rest of its register. A target declines if there is no rest.
    Scrub,
    /// As `FLT_ROUNDS` numbers it.
    RoundingMode,
    /// `[mode]`
    SetRoundingMode,
    Environment(Environment),
    /// `[place, function, static chain]`: writes code that calls the function with that chain.
    Trampoline,
    /// Where the segment of this address space starts.
    SegmentBase(u32),
    /// `[offset]`: so many bytes from a segment.
    SegmentLoad(u32, u8),
    /// `[offset, value]`
    SegmentStore(u32, u8),
}

/// What to do with the whole floating-point state. To save or load it takes the address of so many bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Environment {
    Save(u32),
    Load(u32),
    Reset,
}

/// An operation on `x86_fp80`. Such a number is two parts: the significand, then the sign and exponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extended {
    Binary(BinaryOp),
    Compare(FloatPredicate),
    SquareRoot,
    /// From a float or a signed integer.
    From,
    To(Ty),
    /// Onto the unit's register stack.
    Push,
    Pop,
}

//! How the IR's enumerations, flags and small numbers appear in records. Each table serves both directions.

use palisade_ir::*;

/// An enumeration whose members have numbers in bitcode.
pub trait Coded: Copy + PartialEq + 'static {
    /// What a message calls it.
    const WHAT: &str;
    /// The members in the order of their numbers, which start at [`Self::FIRST`].
    const MEMBERS: &[Self];
    const FIRST: u64;

    fn encode(self) -> u64 {
        Self::FIRST + Self::MEMBERS.iter().position(|&member| member == self).expect("a complete table") as u64
    }

    #[inline]
    fn decode(number: u64) -> Result<Self> {
        let member = Self::MEMBERS.get(number.wrapping_sub(Self::FIRST) as usize);
        member.copied().ok_or_else(|| unknown(Self::WHAT, number))
    }

    /// For the enumerations whose number 0 means "none".
    fn decode_optional(number: u64) -> Result<Option<Self>> {
        (number != 0).then(|| Self::decode(number)).transpose()
    }

    fn encode_optional(member: Option<Self>) -> u64 {
        member.map_or(0, Self::encode)
    }
}

macro_rules! coded {
    ($($ty:ty, $what:literal, $first:literal, $members:expr;)*) => {$(
        impl Coded for $ty {
            const WHAT: &str = $what;
            const MEMBERS: &[Self] = $members;
            const FIRST: u64 = $first;
        }
    )*};
}

coded! {
    CastOp, "cast", 0, Self::ALL;
    RmwOp, "atomic operation", 0, Self::ALL;
    FloatPredicate, "predicate", 0, Self::ALL;
    IntPredicate, "predicate", 32, Self::ALL;
    Ordering, "ordering", 1, Self::ALL;
    Visibility, "visibility", 0, Self::ALL;
    DllStorage, "DLL storage class", 1, Self::ALL;
    TlsModel, "thread-local model", 1, Self::ALL;
    UnnamedAddr, "kind of unnamed address", 1, &[Self::Global, Self::Local];
    CodeModel, "code model", 1, Self::ALL;
    ComdatSelection, "comdat selection", 1, Self::ALL;
}

#[cold]
pub fn unknown(what: &str, number: impl Into<u64>) -> Error {
    Error::invalid(format!("corrupt bitcode: there is no {what} {}", number.into()))
}

#[cold]
pub fn corrupt(what: &str) -> Error {
    Error::invalid(format!("corrupt bitcode: {what}"))
}

#[cold]
pub fn malformed(what: &str, code: u32) -> Error {
    Error::invalid(format!("corrupt bitcode: no {what} has the code {code} and these fields"))
}

/// The types whose records have no operands.
pub const PLAIN_TYPES: [(u32, Type); 12] = [
    (2, Type::VOID),
    (3, Type::FLOAT),
    (4, Type::DOUBLE),
    (5, Type::LABEL),
    (10, Type::HALF),
    (13, Type::float(FloatKind::X86Fp80)),
    (14, Type::float(FloatKind::Fp128)),
    (15, Type::float(FloatKind::PpcFp128)),
    (16, Type::METADATA),
    (22, Type::TOKEN),
    (23, Type::float(FloatKind::BFloat)),
    (24, Type::X86_AMX),
];

pub const LINKAGES: [(u64, Linkage); 11] = [
    (0, Linkage::External),
    (2, Linkage::Appending),
    (3, Linkage::Internal),
    (7, Linkage::ExternWeak),
    (8, Linkage::Common),
    (9, Linkage::Private),
    (12, Linkage::AvailableExternally),
    (16, Linkage::Weak),
    (17, Linkage::WeakOdr),
    (18, Linkage::LinkOnce),
    (19, Linkage::LinkOnceOdr),
];

/// An operation on floats shares its number with the signed one on integers.
const FLOAT_OPERATIONS: [(BinaryOp, BinaryOp); 5] = [
    (BinaryOp::Add, BinaryOp::FAdd),
    (BinaryOp::Sub, BinaryOp::FSub),
    (BinaryOp::Mul, BinaryOp::FMul),
    (BinaryOp::SDiv, BinaryOp::FDiv),
    (BinaryOp::SRem, BinaryOp::FRem),
];

/// The operation with this number on operands of type `ty`.
#[inline]
pub fn decode_binary(number: u64, ty: Type, types: &Types) -> Result<BinaryOp> {
    let op = BinaryOp::ALL.get(number as usize).copied().filter(|op| !op.is_float());
    let op = if ty.is_int() || types.scalar(ty).float_kind().is_none() {
        op
    } else {
        FLOAT_OPERATIONS.iter().find(|pair| Some(pair.0) == op).map(|pair| pair.1)
    };
    op.ok_or_else(|| unknown("binary operation", number))
}

pub fn encode_binary(op: BinaryOp) -> u64 {
    FLOAT_OPERATIONS.iter().find(|pair| pair.1 == op).map_or(op, |pair| pair.0) as u64
}

#[inline]
pub fn decode_compare(predicate: u64, flags: u64) -> Result<Op> {
    Ok(if predicate >= IntPredicate::FIRST {
        Op::ICmp(Coded::decode(predicate)?, SAME_SIGN.decode(flags))
    } else {
        Op::FCmp(Coded::decode(predicate)?, FAST_MATH.decode(flags))
    })
}

/// The flags that each bit of a field stands for, lowest bit first.
#[derive(Clone, Copy)]
pub struct FlagBits(&'static [Flags]);

const NO_FLAGS: FlagBits = FlagBits(&[]);
const WRAPPING: FlagBits = FlagBits(&[Flags::NUW, Flags::NSW]);
pub const SAME_SIGN: FlagBits = FlagBits(&[Flags::SAMESIGN]);
pub const GEP_FLAGS: FlagBits = FlagBits(&[Flags::INBOUNDS.union(Flags::NUSW), Flags::NUSW, Flags::NUW]);
pub const FAST_MATH: FlagBits = FlagBits(&[
    Flags::empty(),
    Flags::NNAN,
    Flags::NINF,
    Flags::NSZ,
    Flags::ARCP,
    Flags::CONTRACT,
    Flags::AFN,
    Flags::REASSOC,
]);

impl FlagBits {
    #[inline]
    pub fn of_binary(op: BinaryOp) -> Self {
        use BinaryOp::*;
        match op {
            Add | Sub | Mul | Shl => WRAPPING,
            UDiv | SDiv | LShr | AShr => Self(&[Flags::EXACT]),
            Or => Self(&[Flags::DISJOINT]),
            URem | SRem | And | Xor => NO_FLAGS,
            FAdd | FSub | FMul | FDiv | FRem => FAST_MATH,
        }
    }

    #[inline]
    pub fn of_cast(op: CastOp) -> Self {
        match op {
            CastOp::Trunc => WRAPPING,
            CastOp::ZExt | CastOp::UiToFp => Self(&[Flags::NNEG]),
            CastOp::FpTrunc | CastOp::FpExt => FAST_MATH,
            _ => NO_FLAGS,
        }
    }

    #[inline]
    pub fn decode(self, field: u64) -> Flags {
        if field == 0 {
            return Flags::empty();
        }
        let bits = self.0.iter().enumerate().map(|(bit, flags)| flags.bits() * (field >> bit & 1) as u16);
        Flags::from_bits_retain(bits.fold(0, |all, bits| all | bits))
    }

    pub fn encode(self, flags: Flags) -> u64 {
        let present = self.0.iter().enumerate().filter(|&(_, &own)| !own.is_empty() && flags.contains(own));
        present.map(|(bit, _)| 1 << bit).sum()
    }
}

/// A signed number has its sign in the lowest bit. "Minus zero" stands for the least number.
#[inline]
pub fn decode_signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 0 => (field >> 1) as i64,
        _ => -((field >> 1) as i64),
    }
}

pub fn encode_signed(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}

#[inline]
pub fn decode_align(field: u64) -> Result<Option<Align>> {
    let log2 = field.checked_sub(1);
    log2.map(|log2| Align::from_log2(log2).ok_or_else(|| corrupt("an alignment is too large"))).transpose()
}

pub fn encode_align(align: impl Into<Option<Align>>) -> u64 {
    align.into().map_or(0, |align| u64::from(align.log2()) + 1)
}

/// The top byte of a `memory` attribute has the version of its encoding.
const MEMORY_VERSION: u64 = 1 << 56;

pub fn decode_memory(field: u64) -> u64 {
    if field >= MEMORY_VERSION {
        return field % MEMORY_VERSION;
    }
    // Before `errno` was the third location, all other memory was, and `errno` was part of that.
    field & 0x3f | (field & 0x30) << 2
}

pub fn encode_memory(effects: u64) -> u64 {
    MEMORY_VERSION | effects
}

pub fn is_number(constant: &ConstantData) -> bool {
    matches!(constant.kind, ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_))
}

/// The size of the elements of a [`ConstantKind::Bytes`] with this element type.
pub fn packed_bytes(element: Type) -> Option<usize> {
    let bits = element.int_bits().or_else(|| element.float_kind().map(FloatKind::bits))?;
    matches!(bits, 8 | 16 | 32 | 64).then_some(bits as usize / 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signed_numbers_survive() {
        for number in [0, 1, -1, i64::MAX, i64::MIN, i64::MIN + 1] {
            assert_eq!(decode_signed(encode_signed(number)), number);
        }
        assert_eq!([0, 1, -1, i64::MIN].map(encode_signed), [0, 2, 3, 1]);
    }

    #[test]
    fn inbounds_implies_nusw() {
        assert_eq!(GEP_FLAGS.decode(1), Flags::INBOUNDS | Flags::NUSW);
        assert_eq!(GEP_FLAGS.encode(Flags::NUSW | Flags::NUW), 6);
    }
}

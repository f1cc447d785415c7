//! The types of low-level IR: exactly those that fit one register.

use std::fmt;

use crate::RegClass;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ty {
    /// The type of a node that has no result.
    Void,
    I32,
    I64,
    F32,
    F64,
    Vector(Lane),
    /// Two vectors side by side. It counts as having no lanes: only `Half` looks inside it.
    Wide(Lane),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

pub const VECTOR_BYTES: usize = 16;

impl Ty {
    /// The type of a truth value, which is always exactly 0 or 1.
    pub const BOOL: Self = Self::I32;

    #[inline]
    pub const fn bytes(self) -> u32 {
        match self {
            Self::Void => 0,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
            Self::Vector(_) => VECTOR_BYTES as u32,
            Self::Wide(_) => 2 * VECTOR_BYTES as u32,
        }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        8 * self.bytes()
    }

    #[inline]
    pub const fn is_int(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    #[inline]
    pub const fn lane(self) -> Option<Lane> {
        if let Self::Vector(lane) = self { Some(lane) } else { None }
    }

    #[inline]
    pub const fn class(self) -> RegClass {
        if self.is_int() { RegClass::Int } else { RegClass::Float }
    }

    /// The narrowest integer type of at least `bits`, which must be at most 64.
    #[inline]
    pub const fn holding(bits: u32) -> Self {
        if bits <= 32 { Self::I32 } else { Self::I64 }
    }
}

impl Lane {
    pub const fn int(bits: u32) -> Option<Self> {
        match bits {
            8 => Some(Self::I8),
            16 => Some(Self::I16),
            32 => Some(Self::I32),
            64 => Some(Self::I64),
            _ => None,
        }
    }

    pub const fn bytes(self) -> usize {
        match self {
            Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    pub const fn bits(self) -> u32 {
        8 * self.bytes() as u32
    }

    /// How many such lanes a register has.
    pub const fn count(self) -> usize {
        VECTOR_BYTES / self.bytes()
    }

    /// The type that holds one lane on its own.
    pub const fn scalar(self) -> Ty {
        match self {
            Self::I8 | Self::I16 | Self::I32 => Ty::I32,
            Self::I64 => Ty::I64,
            Self::F32 => Ty::F32,
            Self::F64 => Ty::F64,
        }
    }

    /// The integer lane of the same width.
    pub const fn as_int(self) -> Self {
        match self {
            Self::F32 => Self::I32,
            Self::F64 => Self::I64,
            int => int,
        }
    }
}

impl fmt::Debug for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::I32 | Self::I64 => write!(f, "i{}", self.bits()),
            Self::F32 | Self::F64 => write!(f, "f{}", self.bits()),
            Self::Wide(lane) => write!(f, "{:?}x2", Self::Vector(*lane)),
            Self::Vector(lane) => write!(f, "{}x{}", format!("{lane:?}").to_lowercase(), lane.count()),
        }
    }
}

/// A word whose lowest `bits` are set.
#[inline]
pub const fn low_mask(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

/// The lowest `bits` of `value`, read as a signed number.
#[inline]
pub const fn sign_extend(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

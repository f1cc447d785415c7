//! Machine registers. Every target has sixteen of each class, so a set of them is one word.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegClass {
    Int,
    /// Floating-point and vector registers.
    Float,
}

impl RegClass {
    pub const ALL: [Self; 2] = [Self::Int, Self::Float];

    #[inline]
    pub const fn regs(self) -> RegSet {
        RegSet(0xffff << (16 * self as u32))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u8);

impl Reg {
    pub const COUNT: usize = 32;

    pub const fn new(class: RegClass, number: u8) -> Self {
        assert!(number < 16);
        Self(16 * class as u8 + number)
    }

    #[inline]
    pub const fn class(self) -> RegClass {
        if self.0 < 16 { RegClass::Int } else { RegClass::Float }
    }

    /// The number that encodes the register within its class.
    #[inline]
    pub const fn number(self) -> u8 {
        self.0 & 15
    }

    /// Below [`Self::COUNT`].
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize % Self::COUNT
    }
}

/// As an iterator, it yields its registers in ascending order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RegSet(u32);

impl RegSet {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    pub const fn of(regs: &[Reg]) -> Self {
        match regs {
            [] => Self::EMPTY,
            [first, rest @ ..] => Self(1 << first.0 | Self::of(rest).0),
        }
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub const fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.index() & 1 != 0
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub const fn first(self) -> Option<Reg> {
        if self.is_empty() { None } else { Some(Reg(self.0.trailing_zeros() as u8)) }
    }

    /// The registers that are also `preferred`, or all of them if none is.
    #[inline]
    pub fn preferring(self, preferred: Self) -> Self {
        if (self & preferred).is_empty() { self } else { self & preferred }
    }

    #[inline]
    pub fn set(&mut self, reg: Reg, present: bool) {
        self.0 = self.0 & !(1 << reg.index()) | u32::from(present) << reg.index();
    }
}

impl From<Reg> for RegSet {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self(1 << reg.index())
    }
}

impl From<Option<Reg>> for RegSet {
    #[inline]
    fn from(reg: Option<Reg>) -> Self {
        reg.map_or(Self::EMPTY, Self::from)
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<Regs: IntoIterator<Item = Reg>>(regs: Regs) -> Self {
        regs.into_iter().fold(Self::EMPTY, BitOr::bitor)
    }
}

impl Iterator for RegSet {
    type Item = Reg;

    #[inline]
    fn next(&mut self) -> Option<Reg> {
        let first = self.first()?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

macro_rules! set_operator {
    ($($operator:ident $method:ident, $assign:ident $assign_method:ident: |$a:ident, $b:ident| $bits:expr;)*) => {$(
        impl<Other: Into<RegSet>> $operator<Other> for RegSet {
            type Output = Self;

            #[inline]
            fn $method(self, other: Other) -> Self {
                let ($a, $b) = (self.0, other.into().0);
                Self($bits)
            }
        }

        impl<Other: Into<RegSet>> $assign<Other> for RegSet {
            #[inline]
            fn $assign_method(&mut self, other: Other) {
                *self = self.$method(other);
            }
        }
    )*};
}

set_operator! {
    BitOr bitor, BitOrAssign bitor_assign: |a, b| a | b;
    BitAnd bitand, BitAndAssign bitand_assign: |a, b| a & b;
    Sub sub, SubAssign sub_assign: |a, b| a & !b;
}

impl fmt::Debug for RegSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.map(Reg::index)).finish()
    }
}

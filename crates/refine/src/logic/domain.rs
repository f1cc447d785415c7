//! Terms as the symbolic domain of the semantics.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use palisade_ir::{Flags, FloatKind};
use palisade_semantics::{Bits, Primitive};

use super::{Choice, Op, Term, Traits};

impl Term<'_> {
    fn binary(self, op: Op, other: Self) -> Self {
        debug_assert_eq!(self.width(), other.width(), "{op:?}");
        self.terms.make(op, self.width(), &[self, other])
    }

    fn test(self, op: Op, other: Self) -> Self {
        debug_assert_eq!(self.width(), other.width(), "{op:?}");
        self.terms.make(op, 1, &[self, other])
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident,)*) => {$(
        impl $trait for Term<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(Op::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl,
    Shr shr LShr,
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.terms.make(Op::Not, self.width(), &[self])
    }
}

macro_rules! methods {
    ($($method:ident $kind:ident $op:ident,)*) => {$(
        fn $method(self, other: Self) -> Self {
            self.$kind(Op::$op, other)
        }
    )*};
}

impl Bits for Term<'_> {
    const CHOOSES: bool = true;

    methods! {
        ashr binary AShr, udiv binary UDiv, urem binary URem, sdiv binary SDiv, srem binary SRem,
        equals test Equal, ult test Ult, slt test Slt,
        umul_overflows test UMulOverflows, smul_overflows test SMulOverflows,
    }

    fn width(self) -> u32 {
        self.node_width()
    }

    fn constant(self, width: u32, value: u128) -> Self {
        self.terms.number(width, value)
    }

    fn known(self) -> Option<u128> {
        if let Op::Constant(value) = self.op() { Some(value) } else { None }
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        debug_assert_eq!((self.width(), then.width()), (1, otherwise.width()));
        match self.known() {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None => self.terms.make(Op::Select, then.width(), &[self, then, otherwise]),
        }
    }

    fn extract(self, low: u32, width: u32) -> Self {
        debug_assert!(width > 0 && low + width <= self.width());
        self.terms.make(Op::Extract(low), width, &[self])
    }

    fn concat(self, low: Self) -> Self {
        self.terms.make(Op::Concat, self.width() + low.width(), &[self, low])
    }

    fn zext(self, width: u32) -> Self {
        if width == self.width() { self } else { self.constant(width - self.width(), 0).concat(self) }
    }

    fn sext(self, width: u32) -> Self {
        self.terms.make(Op::SExt, width, &[self])
    }

    fn float(primitive: Primitive, kind: FloatKind, operands: &[Self]) -> Self {
        operands[0].terms.make(Op::Float(primitive, kind), primitive.result_width(kind), operands)
    }

    /// What is chosen about an undef, such as the payload of a NaN, is chosen anew with it.
    fn choose(self) -> Self {
        self.terms.choice(Choice { side: self.terms.side(), is_undef: self.has(Traits::UNDEF), hint: self })
    }

    fn loosen(self, licence: Flags) -> Self {
        let other = self.terms.marked(&format!("{licence:?}"), self.width(), &[self], Traits::LOOSE);
        self.truth(false).choose().select(other, self)
    }
}

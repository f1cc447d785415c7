//! Integer operations on defined operands, and when they give poison or are undefined.

use palisade_ir::{BinaryOp, Flags, IntPredicate};

use crate::{Bits, Plain};

/// The integer intrinsics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerOp {
    Abs {
        smallest_is_poison: bool,
    },
    LeadingZeros {
        zero_is_poison: bool,
    },
    TrailingZeros {
        zero_is_poison: bool,
    },
    CountOnes,
    SwapBytes,
    ReverseBits,
    FunnelLeft,
    FunnelRight,
    CarrylessMul,
    Min {
        signed: bool,
    },
    Max {
        signed: bool,
    },
    /// Of `add`, `sub` or `shl`.
    Saturating {
        op: BinaryOp,
        signed: bool,
    },
    /// Whether `add`, `sub` or `mul` overflows.
    Overflows {
        op: BinaryOp,
        signed: bool,
    },
    /// -1, 0 or 1.
    ThreeWay {
        signed: bool,
        width: u32,
    },
}

impl IntegerOp {
    pub const fn arity(self) -> usize {
        match self {
            Self::Abs { .. } | Self::LeadingZeros { .. } | Self::TrailingZeros { .. } => 1,
            Self::CountOnes | Self::SwapBytes | Self::ReverseBits => 1,
            Self::FunnelLeft | Self::FunnelRight => 3,
            _ => 2,
        }
    }

    #[inline]
    pub(crate) fn on_defined<B: Bits>(self, operands: &[B]) -> Plain<B> {
        let (a, b) = (operands[0], operands[1.min(operands.len() - 1)]);
        match self {
            Self::Abs { smallest_is_poison } => {
                Plain::of(a.magnitude()).poison_if(a.truth(smallest_is_poison) & a.equals(a.sign_mask()))
            }
            Self::LeadingZeros { zero_is_poison } => {
                Plain::of(a.leading_zeros()).poison_if(a.truth(zero_is_poison) & a.is_zero())
            }
            Self::TrailingZeros { zero_is_poison } => {
                Plain::of(a.trailing_zeros()).poison_if(a.truth(zero_is_poison) & a.is_zero())
            }
            Self::CountOnes => Plain::of(a.count_ones()),
            Self::SwapBytes => Plain::of(a.reversed(8)),
            Self::ReverseBits => Plain::of(a.reversed(1)),
            Self::FunnelLeft | Self::FunnelRight => {
                let width = a.like(a.width().into());
                let amount = operands[2].urem(width);
                let left = if self == Self::FunnelLeft { amount } else { width - amount };
                Plain::of((a << left) | (b >> (width - left)))
            }
            Self::CarrylessMul => Plain::of(
                (0..a.width())
                    .fold(a.zeros(), |sum, index| sum ^ b.bit(index).select(a << a.like(index.into()), a.zeros())),
            ),
            Self::Min { signed } => Plain::of(a.less(b, signed).select(a, b)),
            Self::Max { signed } => Plain::of(b.less(a, signed).select(a, b)),
            Self::Saturating { op, signed } => {
                let limit = match (signed, op) {
                    (true, _) => a.sign().select(a.sign_mask(), !a.sign_mask()),
                    (false, BinaryOp::Sub) => a.zeros(),
                    (false, _) => a.ones(),
                };
                let wrapped = binary(op, Flags::empty(), a, b);
                Plain { bits: overflows(op, signed, a, b).select(limit, wrapped.bits), ..wrapped }
            }
            Self::Overflows { op, signed } => Plain::of(overflows(op, signed, a, b)),
            Self::ThreeWay { signed, width } => {
                Plain::of(b.less(a, signed).zext(width) - a.less(b, signed).zext(width))
            }
        }
    }
}

#[inline(always)]
pub(crate) fn binary<B: Bits>(op: BinaryOp, flags: Flags, a: B, b: B) -> Plain<B> {
    use BinaryOp::*;
    let mut result = Plain::of(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        UDiv => a.udiv(b),
        SDiv => a.sdiv(b),
        URem => a.urem(b),
        SRem => a.srem(b),
        Shl => a << b,
        LShr => a >> b,
        AShr => a.ashr(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        FAdd | FSub | FMul | FDiv | FRem => unreachable!("decoded as a floating-point operation"),
    });
    match op {
        UDiv | URem => result.undefined = b.is_zero(),
        SDiv | SRem => result.undefined = b.is_zero() | (a.equals(a.sign_mask()) & b.equals(b.ones())),
        Shl | LShr | AShr => result.poison = shifts_too_far(b),
        _ => {}
    }
    if flags.contains(Flags::NUW) {
        result = result.poison_if(overflows(op, false, a, b));
    }
    if flags.contains(Flags::NSW) {
        result = result.poison_if(overflows(op, true, a, b));
    }
    if flags.contains(Flags::DISJOINT) {
        result = result.poison_if((a & b).any());
    }
    if flags.contains(Flags::EXACT) {
        result = result.poison_if(match op {
            UDiv => a.urem(b).any(),
            SDiv => a.srem(b).any(),
            _ => (a & !(a.ones() << b)).any(),
        });
    }
    result
}

#[inline]
pub(crate) fn shifts_too_far<B: Bits>(amount: B) -> B {
    !amount.ult(amount.like(amount.width().into()))
}

#[inline(always)]
pub(crate) fn overflows<B: Bits>(op: BinaryOp, signed: bool, a: B, b: B) -> B {
    match (op, signed) {
        (BinaryOp::Add, false) => (a + b).ult(a),
        (BinaryOp::Add, true) => !(a.sign() ^ b.sign()) & (a.sign() ^ (a + b).sign()),
        (BinaryOp::Sub, false) => a.ult(b),
        (BinaryOp::Sub, true) => (a.sign() ^ b.sign()) & (a.sign() ^ (a - b).sign()),
        (BinaryOp::Mul, false) => a.umul_overflows(b),
        (BinaryOp::Mul, true) => a.smul_overflows(b),
        (BinaryOp::Shl, false) => !((a << b) >> b).equals(a),
        (BinaryOp::Shl, true) => !(a << b).ashr(b).equals(a),
        _ => unreachable!("{op} cannot overflow"),
    }
}

#[inline(always)]
pub(crate) fn compare<B: Bits>(predicate: IntPredicate, a: B, b: B) -> B {
    use IntPredicate::*;
    let signed = predicate.is_signed();
    match predicate {
        Eq => a.equals(b),
        Ne => !a.equals(b),
        Ult | Slt => a.less(b, signed),
        Ugt | Sgt => b.less(a, signed),
        Uge | Sge => !a.less(b, signed),
        Ule | Sle => !b.less(a, signed),
    }
}

#[inline]
pub(crate) fn truncate<B: Bits>(flags: Flags, value: B, width: u32) -> Plain<B> {
    let mut result = Plain::of(value.extract(0, width));
    for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
        if flags.contains(flag) {
            result = result.poison_if(!result.bits.resize(value.width(), signed).equals(value));
        }
    }
    result
}

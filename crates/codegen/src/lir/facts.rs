//! How many low bits of an integer are significant.
//!
//! Narrow integers live in wide registers with anything above them, and are extended wherever that matters. These
//! facts remove the extensions that change nothing. They describe the bits that the machine computes, and so never
//! rest on a flag such as `nuw`.

use super::{Function, Node, Op, Ty, Val, low_mask};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// The value is unchanged by zero-extending this many low bits.
    pub unsigned_bits: u8,
    /// The value is unchanged by sign-extending this many low bits.
    pub signed_bits: u8,
}

impl Facts {
    #[inline]
    pub fn new(ty: Ty, unsigned_bits: u32, signed_bits: u32) -> Self {
        let width = ty.bits().min(64);
        let unsigned_bits = unsigned_bits.min(width);
        Self { unsigned_bits: unsigned_bits as u8, signed_bits: signed_bits.min(unsigned_bits + 1).min(width) as u8 }
    }

    /// What holds for either of two values.
    #[must_use]
    pub fn either(self, other: Self) -> Self {
        Self {
            unsigned_bits: self.unsigned_bits.max(other.unsigned_bits),
            signed_bits: self.signed_bits.max(other.signed_bits),
        }
    }

    /// What holds for a value that has both sets of facts.
    #[must_use]
    pub fn both(self, other: Self) -> Self {
        Self {
            unsigned_bits: self.unsigned_bits.min(other.unsigned_bits),
            signed_bits: self.signed_bits.min(other.signed_bits),
        }
    }

    #[inline]
    pub fn of(function: &Function, node: &Node) -> Self {
        const ANY: u32 = 64;
        if !node.ty.is_int() {
            return Self::new(node.ty, ANY, ANY);
        }
        let [a, b, c] = node.args;
        let unsigned = |value: Val| u32::from(function.facts[value].unsigned_bits);
        let signed = |value: Val| u32::from(function.facts[value].signed_bits);
        let count = || function.constant(b).and_then(|count| u32::try_from(count).ok()).filter(|&n| n < node.ty.bits());
        let (unsigned_bits, signed_bits) = match node.op {
            Op::Const => (
                64 - (node.imm as u64 & low_mask(node.ty.bits())).leading_zeros(),
                65 - (node.imm ^ (node.imm >> 63)).leading_zeros(),
            ),
            Op::Load(_, bytes) => (8 * u32::from(bytes), ANY),
            Op::Compare(_) | Op::FloatCompare(_) | Op::Overflows(_) => (1, ANY),
            Op::Add => (unsigned(a).max(unsigned(b)) + 1, signed(a).max(signed(b)) + 1),
            Op::Sub => (ANY, signed(a).max(signed(b)) + 1),
            Op::Mul => (unsigned(a) + unsigned(b), signed(a) + signed(b)),
            Op::And => (unsigned(a).min(unsigned(b)), signed(a).max(signed(b))),
            Op::Or | Op::Xor => (unsigned(a).max(unsigned(b)), signed(a).max(signed(b))),
            Op::Select => (unsigned(b).max(unsigned(c)), signed(b).max(signed(c))),
            Op::Shl => count().map_or((ANY, ANY), |count| (unsigned(a) + count, signed(a) + count)),
            Op::LShr => (unsigned(a).saturating_sub(count().unwrap_or(0)), ANY),
            Op::AShr => (ANY, signed(a).saturating_sub(count().unwrap_or(0)).max(1)),
            Op::UDiv => (unsigned(a), ANY),
            Op::URem => (unsigned(a).min(unsigned(b)), ANY),
            Op::SignExtendLow(bits) => (ANY, bits.into()),
            Op::ZExt => (unsigned(a), ANY),
            Op::SExt => (ANY, signed(a)),
            Op::Trunc | Op::Pin => (unsigned(a), signed(a)),
            _ => (ANY, ANY),
        };
        Self::new(node.ty, unsigned_bits, signed_bits)
    }
}

impl Function {
    #[inline]
    pub fn fits_unsigned(&self, value: Val, bits: u32) -> bool {
        u32::from(self.facts[value].unsigned_bits) <= bits
    }

    #[inline]
    pub fn fits_signed(&self, value: Val, bits: u32) -> bool {
        u32::from(self.facts[value].signed_bits) <= bits
    }

    /// Records what the maker of a node knows about it.
    pub fn assume(&mut self, value: Val, unsigned_bits: u32, signed_bits: u32) {
        self.facts[value] = self.facts[value].both(Facts::new(self.ty(value), unsigned_bits, signed_bits));
    }
}

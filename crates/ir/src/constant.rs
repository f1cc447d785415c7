//! Constants, interned per module.

use std::ops::Index;

use crate::intern::Interner;
use crate::{BlockId, GlobalId, Name, Op, Type, define_id};

define_id! {
    pub struct Constant = "const"
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantData {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// An integer of any width whose signed value fits. `i1 true` is -1.
    Int(i64),
    /// Any other integer, in as few two's-complement limbs as hold its signed value, lowest first.
    WideInt(Box<[u64]>),
    /// The bits of a floating-point number, low half first.
    Float([u64; 2]),
    /// `null`, `none` or `zeroinitializer`. Never of an integer or floating-point type.
    Zero,
    Undef,
    Poison,
    Global(GlobalId),
    /// A structure, array or vector, member by member.
    Aggregate(Box<[Constant]>),
    /// An array or vector of 8-, 16-, 32- or 64-bit integers or floats, packed little-endian.
    Bytes(Box<[u8]>),
    /// A vector whose lanes are all the same.
    Splat(Constant),
    /// An instruction with constant operands, in the instruction's order.
    Expr(Box<Expr>),
    BlockAddress {
        function: GlobalId,
        block: BlockId,
    },
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    /// Pointer, key, discriminator, address discriminator and deactivation symbol.
    PtrAuth(Box<[Constant; 5]>),
    /// Only ever the callee of a call, which gives its function type.
    InlineAsm(Box<InlineAsm>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub op: Op,
    pub operands: Box<[Constant]>,
    /// The `inrange(start, end)` of a `getelementptr`.
    pub in_range: Option<(i64, i64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub template: Name,
    pub constraints: Name,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwinds: bool,
}

impl ConstantData {
    /// Limb `index` of an integer, sign-extended without end.
    pub fn limb(&self, index: usize) -> Option<u64> {
        let sign = |top: u64| ((top as i64) >> 63) as u64;
        match &self.kind {
            ConstantKind::Int(value) => Some(if index == 0 { *value as u64 } else { sign(*value as u64) }),
            ConstantKind::WideInt(limbs) => limbs.get(index).copied().or(limbs.last().map(|&top| sign(top))),
            _ => None,
        }
    }

    #[inline]
    pub fn as_signed(&self) -> Option<i64> {
        if let ConstantKind::Int(value) = self.kind { Some(value) } else { None }
    }

    /// The value of an integer read as unsigned, if it fits.
    pub fn as_unsigned(&self) -> Option<u64> {
        let bits = self.ty.int_bits()?;
        match self.kind {
            ConstantKind::Int(value) if bits <= 64 => Some(value as u64 & (u64::MAX >> (64 - bits))),
            ConstantKind::Int(value) => u64::try_from(value).ok(),
            ConstantKind::WideInt(ref limbs) => (limbs[1..] == [0]).then(|| limbs[0]),
            _ => None,
        }
    }

    #[inline]
    pub fn as_global(&self) -> Option<GlobalId> {
        if let ConstantKind::Global(global) = self.kind { Some(global) } else { None }
    }

    /// The constants that this one is directly made of.
    pub fn operands(&self) -> &[Constant] {
        match &self.kind {
            ConstantKind::Aggregate(members) => members,
            ConstantKind::Splat(lane) => std::slice::from_ref(lane),
            ConstantKind::Expr(expr) => &expr.operands,
            ConstantKind::PtrAuth(parts) => &parts[..],
            _ => &[],
        }
    }
}

#[derive(Default)]
pub struct Constants(pub(crate) Interner<ConstantData>);

impl Constants {
    /// Integers come from [`Self::int`] and [`Self::wide_int`], which keep them canonical.
    pub fn intern(&self, ty: Type, kind: ConstantKind) -> Constant {
        Constant(self.0.intern(ConstantData { ty, kind }))
    }

    /// `value`, truncated or sign-extended to the integer type `ty`.
    pub fn int(&self, ty: Type, value: i64) -> Constant {
        let spare_bits = 64u32.saturating_sub(ty.int_bits().expect("an integer type"));
        self.intern(ty, ConstantKind::Int(value << spare_bits >> spare_bits))
    }

    /// The two's-complement number in `limbs`, truncated or sign-extended to the integer type `ty`.
    pub fn wide_int(&self, ty: Type, limbs: &[u64]) -> Constant {
        let limbs = canonical_limbs(ty.int_bits().expect("an integer type"), limbs);
        match limbs[..] {
            [only] => self.int(ty, only as i64),
            _ => self.intern(ty, ConstantKind::WideInt(limbs.into())),
        }
    }

    pub fn bool(&self, value: bool) -> Constant {
        self.int(Type::I1, value.into())
    }

    pub fn float(&self, ty: Type, bits: u128) -> Constant {
        self.intern(ty, ConstantKind::Float([bits as u64, (bits >> 64) as u64]))
    }

    /// The value of any type whose bits are all zero.
    pub fn zero(&self, ty: Type) -> Constant {
        match ty.float_kind() {
            Some(_) => self.float(ty, 0),
            None if ty.is_int() => self.int(ty, 0),
            None => self.intern(ty, ConstantKind::Zero),
        }
    }

    pub fn undef(&self, ty: Type) -> Constant {
        self.intern(ty, ConstantKind::Undef)
    }

    pub fn poison(&self, ty: Type) -> Constant {
        self.intern(ty, ConstantKind::Poison)
    }

    /// A constant's operands always have lower indices than it has.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// The two's-complement number in `limbs`, truncated to `bits`, in as few limbs as hold its signed value.
pub fn canonical_limbs(bits: u32, limbs: &[u64]) -> Vec<u64> {
    let (bits, limbs) = (bits as usize, if limbs.is_empty() { &[0] } else { limbs });
    let mut limbs = limbs[..limbs.len().min(bits.div_ceil(64))].to_vec();
    let spare_bits = (limbs.len() * 64).saturating_sub(bits);
    if let Some(top) = limbs.last_mut() {
        *top = ((*top as i64) << spare_bits >> spare_bits) as u64;
    }
    while matches!(limbs[..], [.., below, top] if top == ((below as i64) >> 63) as u64) {
        limbs.pop();
    }
    limbs
}

impl Index<Constant> for Constants {
    type Output = ConstantData;

    #[inline]
    fn index(&self, constant: Constant) -> &ConstantData {
        self.0.get(constant.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_integer_has_one_form() {
        let constants = Constants::default();
        assert_eq!(constants.int(Type::I8, 255), constants.int(Type::I8, -1));
        assert_eq!(constants.wide_int(Type::I128, &[u64::MAX, u64::MAX, 0]), constants.int(Type::I128, -1));
        assert_eq!(constants.wide_int(Type::int(65), &[u64::MAX, 1]), constants.int(Type::int(65), -1));
        let large = &constants[constants.wide_int(Type::int(256), &[u64::MAX, 0, 0])];
        assert_eq!((large.as_unsigned(), large.as_signed(), large.limb(3)), (Some(u64::MAX), None, Some(0)));
    }
}

//! Structured data as plain Rust values.

use std::fmt;

use palisade_ir as raw;

use crate::ir::{FloatKind, Metadata, Type};

/// One value of structured data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Data {
    /// `i48 5`.
    Int(Int),
    /// `double 0.5`.
    Float(Float),
    /// `type <4 x float>`.
    Type(Type),
    /// `metadata !1`, or `metadata null`.
    Metadata(Option<Metadata>),
    /// `"nearest"`. It may hold any bytes.
    String(Vec<u8>),
    /// `[i8 1, "two"]`.
    List(Vec<Data>),
    /// `{ depth: i32 2 }`.
    Record(Record),
    /// A number without a type, such as a line, a tag or a set of flags. Only debug-info nodes have these.
    Number(u64),
}

/// Values by key, in the order in which they were written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record(pub(super) Vec<(String, Data)>);

/// An integer of exact width. As in IR, it is neither signed nor unsigned until it is read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    bits: u32,
    /// As few as hold its signed value, lowest first.
    limbs: Vec<u64>,
}

/// A floating-point number of any format, bit for bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float {
    kind: FloatKind,
    bits: u128,
}

impl Record {
    /// A record without fields.
    pub fn new() -> Self {
        Self::default()
    }

    /// The record with one more field, or with a new value for one that it has.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Data>) -> Self {
        self.set(key, value);
        self
    }

    /// Sets a field. A new key goes last.
    pub fn set(&mut self, key: &str, value: impl Into<Data>) {
        match self.0.iter_mut().find(|field| field.0 == key) {
            Some(field) => field.1 = value.into(),
            None => self.0.push((key.into(), value.into())),
        }
    }

    /// The value of a field.
    pub fn get(&self, key: &str) -> Option<&Data> {
        self.0.iter().find(|field| field.0 == key).map(|field| &field.1)
    }

    /// Takes a field out.
    pub fn remove(&mut self, key: &str) -> Option<Data> {
        Some(self.0.remove(self.0.iter().position(|field| field.0 == key)?).1)
    }

    /// Every key with its value, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Data)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }
}

impl Int {
    /// `value`, truncated or sign-extended to a width from 1 to 2^23.
    pub fn new(bits: u32, value: i128) -> Self {
        Self::from_limbs(bits, &[value as u64, (value >> 64) as u64])
    }

    /// The two's-complement number in `limbs`, lowest first, truncated or sign-extended to a width.
    pub fn from_limbs(bits: u32, limbs: &[u64]) -> Self {
        assert!((1..=raw::Type::MAX_INT_BITS).contains(&bits), "an integer has from 1 to 2^23 bits");
        Self { bits, limbs: raw::canonical_limbs(bits, limbs) }
    }

    pub(crate) fn of(constant: &raw::ConstantData) -> Option<Self> {
        let limbs = match &constant.kind {
            raw::ConstantKind::WideInt(limbs) => limbs.to_vec(),
            _ => vec![constant.as_signed()? as u64],
        };
        Some(Self { bits: constant.ty.int_bits()?, limbs })
    }

    /// Its width.
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// Its signed value in two's complement, in as few limbs as hold that, lowest first.
    pub fn limbs(&self) -> &[u64] {
        &self.limbs
    }

    /// Its value as a signed number, if that fits. `i1 true` is -1.
    pub fn signed(&self) -> Option<i128> {
        match self.limbs[..] {
            [only] => Some((only as i64).into()),
            [low, high] => Some(i128::from(high as i64) << 64 | i128::from(low)),
            _ => None,
        }
    }

    /// Its value as an unsigned number, if that fits.
    pub fn unsigned(&self) -> Option<u128> {
        match self.limbs[..] {
            _ if self.bits <= 128 => Some(self.signed()? as u128 & u128::MAX >> (128 - self.bits)),
            [low, high, 0] => Some(u128::from(high) << 64 | u128::from(low)),
            _ => self.signed()?.try_into().ok(),
        }
    }
}

impl Float {
    /// The number of a format that has these bits. Those beyond its width are dropped.
    pub fn from_bits(kind: FloatKind, bits: u128) -> Self {
        Self { kind, bits: bits & u128::MAX >> (128 - kind.raw().bits()) }
    }

    pub(crate) fn of(constant: &raw::ConstantData) -> Option<Self> {
        let raw::ConstantKind::Float([low, high]) = constant.kind else { return None };
        Some(Self { kind: FloatKind::of(constant.ty.float_kind()?), bits: u128::from(high) << 64 | u128::from(low) })
    }

    /// Its format.
    pub fn kind(self) -> FloatKind {
        self.kind
    }

    /// Its bits.
    pub fn to_bits(self) -> u128 {
        self.bits
    }

    /// The value of a `float` or a `double`.
    pub fn to_f64(self) -> Option<f64> {
        match self.kind {
            FloatKind::Float => Some(f32::from_bits(self.bits as u32).into()),
            FloatKind::Double => Some(f64::from_bits(self.bits as u64)),
            _ => None,
        }
    }
}

impl From<f32> for Float {
    fn from(value: f32) -> Self {
        Self::from_bits(FloatKind::Float, value.to_bits().into())
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Self::from_bits(FloatKind::Double, value.to_bits().into())
    }
}

macro_rules! data_from {
    ($($ty:ty => |$value:ident| $data:expr;)*) => {$(
        impl From<$ty> for Data {
            fn from($value: $ty) -> Self {
                $data
            }
        }
    )*};
}

data_from! {
    Int => |value| Self::Int(value);
    bool => |value| Self::Int(Int::new(1, value.into()));
    i8 => |value| Self::Int(Int::new(8, value.into()));
    i16 => |value| Self::Int(Int::new(16, value.into()));
    i32 => |value| Self::Int(Int::new(32, value.into()));
    i64 => |value| Self::Int(Int::new(64, value.into()));
    Float => |value| Self::Float(value);
    f32 => |value| Self::Float(value.into());
    f64 => |value| Self::Float(value.into());
    Type => |value| Self::Type(value);
    Metadata => |value| Self::Metadata(Some(value));
    &str => |value| Self::String(value.into());
    Vec<Data> => |value| Self::List(value);
    Record => |value| Self::Record(value);
}

impl Data {
    /// What sort of value it is, for a message.
    pub(super) fn sort(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::Int(int) => write!(f, "i{}", int.bits),
            Self::Float(float) => write!(f, "{}", float.kind),
            Self::Type(_) => f.write_str("a type"),
            Self::Metadata(Some(_)) => f.write_str("metadata"),
            Self::Metadata(None) => f.write_str("null"),
            Self::String(_) => f.write_str("a string"),
            Self::List(_) => f.write_str("a list"),
            Self::Record(_) => f.write_str("a record"),
            Self::Number(_) => f.write_str("a number without a type"),
        })
    }
}

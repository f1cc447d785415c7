//! Rust types as structured data.

use super::support::Integer;
use super::{Data, Fault, Float, Int, Record};
use crate::ir::{FloatKind, Metadata, Type};

/// A Rust type that can be a field of a class. Derive it for your own structs and enums.
///
/// | Rust | IR |
/// | --- | --- |
/// | `bool`, `u8` to `u128`, `i8` to `i128` | the integer of that width |
/// | `f32`, `f64` | `float`, `double` |
/// | `String`, an enum | a string |
/// | [`Type`], [`Metadata`] | `type ...`, `metadata ...` |
/// | `Vec<T>`, `[T; N]` | a list |
/// | a struct | a record |
/// | `Option<T>` | `T`; or, for `None`, no field or `metadata null` |
/// | [`Int`], [`Float`], [`Record`], [`Data`] | any value of that sort |
pub trait Structured: Sized {
    /// The value as data. This fails if it breaks a limit of its class, such as a width.
    fn to_data(&self) -> Result<Data, Fault>;

    /// The value that `data` stands for.
    fn from_data(data: &Data) -> Result<Self, Fault>;

    /// The value of a field that is left out, if it may be.
    fn absent() -> Option<Self> {
        None
    }

    /// Whether a field with this value is left out.
    fn is_absent(&self) -> bool {
        false
    }
}

macro_rules! integers {
    ($($ty:ident $read:ident,)*) => {$(
        impl Integer for $ty {
            fn to_bits(&self, bits: u32) -> Result<Data, Fault> {
                let (wide, sign) = (*self as i128, if u128::try_from(*self).is_ok() { 0 } else { u64::MAX });
                let data = Data::Int(Int::from_limbs(bits, &[wide as u64, (wide >> 64) as u64, sign]));
                match Self::from_bits(&data, bits) {
                    Ok(back) if back == *self => Ok(data),
                    _ => Err(Fault::new(format!("{self} does not fit in {bits} bits"))),
                }
            }

            fn from_bits(data: &Data, bits: u32) -> Result<Self, Fault> {
                match data {
                    Data::Int(int) if int.bits() == bits => int
                        .$read()
                        .and_then(|value| Self::try_from(value).ok())
                        .ok_or_else(|| Fault::new(format!("the value must be from {} to {}", Self::MIN, Self::MAX))),
                    _ => Err(Fault::expected(format_args!("i{bits}"), data)),
                }
            }
        }

        impl Structured for $ty {
            fn to_data(&self) -> Result<Data, Fault> {
                self.to_bits(Self::BITS)
            }

            fn from_data(data: &Data) -> Result<Self, Fault> {
                Self::from_bits(data, Self::BITS)
            }
        }
    )*};
}

integers! {
    u8 unsigned, u16 unsigned, u32 unsigned, u64 unsigned, u128 unsigned,
    i8 signed, i16 signed, i32 signed, i64 signed, i128 signed,
}

macro_rules! plain {
    ($($ty:ty, $what:literal, $pattern:pat $(if $guard:expr)? => $value:expr;)*) => {$(
        impl Structured for $ty {
            fn to_data(&self) -> Result<Data, Fault> {
                Ok(Data::from(self.clone()))
            }

            fn from_data(data: &Data) -> Result<Self, Fault> {
                match data {
                    $pattern $(if $guard)? => Ok($value),
                    _ => Err(Fault::expected($what, data)),
                }
            }
        }
    )*};
}

plain! {
    bool, "i1", Data::Int(int) if int.bits() == 1 => int.limbs() != [0];
    f32, "float", Data::Float(float) if float.kind() == FloatKind::Float => f32::from_bits(float.to_bits() as u32);
    f64, "double", Data::Float(float) if float.kind() == FloatKind::Double => f64::from_bits(float.to_bits() as u64);
    Int, "an integer", Data::Int(int) => int.clone();
    Float, "a floating-point number", Data::Float(float) => *float;
    Type, "a type", Data::Type(ty) => *ty;
    Metadata, "metadata", Data::Metadata(Some(node)) => *node;
    Record, "a record", Data::Record(record) => record.clone();
}

impl Structured for Data {
    fn to_data(&self) -> Result<Data, Fault> {
        Ok(self.clone())
    }

    fn from_data(data: &Data) -> Result<Self, Fault> {
        Ok(data.clone())
    }
}

impl Structured for String {
    fn to_data(&self) -> Result<Data, Fault> {
        Ok(self.as_str().into())
    }

    fn from_data(data: &Data) -> Result<Self, Fault> {
        let Data::String(bytes) = data else { return Err(Fault::expected("a string", data)) };
        Self::from_utf8(bytes.clone()).map_err(|_| Fault::new("the string must be UTF-8"))
    }
}

impl<T: Structured> Structured for Option<T> {
    fn to_data(&self) -> Result<Data, Fault> {
        self.as_ref().map_or(Ok(Data::Metadata(None)), T::to_data)
    }

    fn from_data(data: &Data) -> Result<Self, Fault> {
        if *data == Data::Metadata(None) { Ok(None) } else { T::from_data(data).map(Some) }
    }

    fn absent() -> Option<Self> {
        Some(None)
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

impl<T: Structured> Structured for Box<T> {
    fn to_data(&self) -> Result<Data, Fault> {
        T::to_data(self)
    }

    fn from_data(data: &Data) -> Result<Self, Fault> {
        T::from_data(data).map(Self::new)
    }
}

impl<T: Structured> Structured for Vec<T> {
    fn to_data(&self) -> Result<Data, Fault> {
        each(self, T::to_data).map(Data::List)
    }

    fn from_data(data: &Data) -> Result<Self, Fault> {
        each(items(data)?, T::from_data)
    }
}

impl<T: Structured, const N: usize> Structured for [T; N] {
    fn to_data(&self) -> Result<Data, Fault> {
        each(self, T::to_data).map(Data::List)
    }

    fn from_data(data: &Data) -> Result<Self, Fault> {
        let wrong_count = |items: Vec<T>| Fault::new(format!("expected {N} items, found {}", items.len()));
        Vec::from_data(data)?.try_into().map_err(wrong_count)
    }
}

impl<T: Integer> Integer for Option<T> {
    fn to_bits(&self, bits: u32) -> Result<Data, Fault> {
        self.as_ref().map_or(Ok(Data::Metadata(None)), |value| value.to_bits(bits))
    }

    fn from_bits(data: &Data, bits: u32) -> Result<Self, Fault> {
        if *data == Data::Metadata(None) { Ok(None) } else { T::from_bits(data, bits).map(Some) }
    }
}

impl<T: Integer> Integer for Vec<T> {
    fn to_bits(&self, bits: u32) -> Result<Data, Fault> {
        each(self, |item| item.to_bits(bits)).map(Data::List)
    }

    fn from_bits(data: &Data, bits: u32) -> Result<Self, Fault> {
        each(items(data)?, |item| T::from_bits(item, bits))
    }
}

pub(super) fn items(data: &Data) -> Result<&[Data], Fault> {
    if let Data::List(items) = data { Ok(items) } else { Err(Fault::expected("a list", data)) }
}

/// Converts every item of a list. A fault says which it is in.
pub(super) fn each<From, To>(items: &[From], convert: impl Fn(&From) -> Result<To, Fault>) -> Result<Vec<To>, Fault> {
    items.iter().enumerate().map(|(index, item)| convert(item).map_err(|fault| fault.in_item(index))).collect()
}

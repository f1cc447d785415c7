//! What the code from the derive macros calls. It is no part of the public interface.

use std::fmt::Debug;
use std::ops::RangeBounds;

use super::fault::advice;
use super::{Data, Fault, Record, Structured};

/// A field that can have `#[ext(bits = ...)]`.
#[diagnostic::on_unimplemented(message = "`bits` applies to integers, and to an `Option` or a `Vec` of them")]
pub trait Integer: Sized {
    fn to_bits(&self, bits: u32) -> Result<Data, Fault>;
    fn from_bits(data: &Data, bits: u32) -> Result<Self, Fault>;
}

/// The record that `data` is, if it has no key but these.
pub fn record_with_keys<'d>(data: &'d Data, keys: &[&str]) -> Result<&'d Record, Fault> {
    let Data::Record(record) = data else { return Err(Fault::expected("a record", data)) };
    match record.iter().find(|(key, _)| !keys.contains(key)) {
        Some((key, _)) => Err(Fault::unknown_field(key, keys.iter().copied())),
        None => Ok(record),
    }
}

pub fn take<T>(
    record: &Record,
    key: &str,
    absent: impl FnOnce() -> Option<T>,
    decode: impl FnOnce(&Data) -> Result<T, Fault>,
) -> Result<T, Fault> {
    match record.get(key) {
        Some(data) => decode(data).map_err(|fault| fault.in_field(key)),
        None => absent().ok_or_else(|| Fault::new(format!("the field `{key}` is missing"))),
    }
}

/// Writes a field. It is left out only if reading gives the same value for that, which a default may prevent.
pub fn put<T: Structured>(
    record: &mut Record,
    key: &str,
    value: &T,
    absent: impl FnOnce() -> Option<T>,
    encode: impl FnOnce(&T) -> Result<Data, Fault>,
) -> Result<(), Fault> {
    if !(value.is_absent() && absent().is_some_and(|default| default.is_absent())) {
        record.set(key, encode(value).map_err(|fault| fault.in_field(key))?);
    }
    Ok(())
}

/// Which of the words `data` is.
pub fn one_of(data: &Data, words: &[impl AsRef<str>]) -> Result<usize, Fault> {
    let (word, words) = (String::from_data(data)?, words.iter().map(AsRef::as_ref));
    let index = words.clone().position(|other| other == word);
    index.ok_or_else(|| Fault::new(format!("\"{word}\" is not allowed{}", advice(&word, words))))
}

pub fn check_range<T: PartialOrd + Debug>(value: &T, range: impl RangeBounds<T> + Debug) -> Result<(), Fault> {
    if range.contains(value) { Ok(()) } else { Err(Fault::new(format!("{value:?} is outside {range:?}"))) }
}

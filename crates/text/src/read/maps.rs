//! Maps from the names and numbers in the text to what they stand for.

use std::borrow::Cow;
use std::fmt;
use std::hash::Hasher;

use hashbrown::HashTable;
use palisade_ir::display_name;
use rustc_hash::{FxHashMap, FxHasher};

/// What follows a sigil.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ident<'a> {
    Number(u32),
    Name(Cow<'a, [u8]>),
}

impl Ident<'_> {
    /// Empty for a number.
    pub fn name(&self) -> &[u8] {
        if let Self::Name(name) = self { name } else { &[] }
    }

    pub fn into_owned(self) -> Ident<'static> {
        match self {
            Self::Number(number) => Ident::Number(number),
            Self::Name(name) => Ident::Name(name.into_owned().into()),
        }
    }

    pub fn display(&self, sigil: char) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::Number(number) => write!(f, "{sigil}{number}"),
            Self::Name(name) => write!(f, "{}", display_name(sigil, name)),
        })
    }
}

/// A map from bytes, which keeps all its keys in one buffer.
pub struct NameMap<T> {
    keys: Vec<u8>,
    table: HashTable<(std::ops::Range<u32>, T)>,
}

impl<T> Default for NameMap<T> {
    fn default() -> Self {
        Self { keys: Vec::new(), table: HashTable::new() }
    }
}

impl<T: Copy> NameMap<T> {
    #[inline]
    pub fn get(&self, key: &[u8]) -> Option<T> {
        self.table.find(hash(key), |entry| key_of(&self.keys, entry) == key).map(|entry| entry.1)
    }

    /// Returns what the key stood for until now.
    pub fn insert(&mut self, key: &[u8], value: T) -> Option<T> {
        let (Self { keys, table }, key_hash) = (self, hash(key));
        if let Some(entry) = table.find_mut(key_hash, |entry| key_of(keys, entry) == key) {
            return Some(std::mem::replace(&mut entry.1, value));
        }
        let span = keys.len() as u32..(keys.len() + key.len()) as u32;
        keys.extend_from_slice(key);
        table.insert_unique(key_hash, (span, value), |entry| hash(key_of(keys, entry)));
        None
    }

    fn clear(&mut self) {
        self.keys.clear();
        // Clearing takes time in proportion to the capacity, which one huge function must not leave to all others.
        if self.table.capacity() > 256 + 8 * self.table.len() {
            self.table = HashTable::new();
        }
        self.table.clear();
    }
}

#[inline]
fn key_of<'a, T>(keys: &'a [u8], (span, _): &(std::ops::Range<u32>, T)) -> &'a [u8] {
    &keys[span.start as usize..span.end as usize]
}

#[inline]
fn hash(key: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(key);
    hasher.finish()
}

/// A map from numbers, which is a vector for those that a text of its size can use without gaps.
pub struct NumberMap<T> {
    dense: Vec<Option<T>>,
    dense_limit: usize,
    sparse: FxHashMap<u32, T>,
}

impl<T> Default for NumberMap<T> {
    fn default() -> Self {
        Self { dense: Vec::new(), dense_limit: 0, sparse: FxHashMap::default() }
    }
}

impl<T: Copy> NumberMap<T> {
    /// Empties the map, for the numbers in a text of this size.
    pub fn reset(&mut self, text_bytes: usize) {
        self.dense.clear();
        self.dense_limit = 64 + text_bytes / 16;
        self.sparse = FxHashMap::default();
    }

    #[inline]
    pub fn get(&self, number: u32) -> Option<T> {
        match self.dense.get(number as usize) {
            Some(entry) => *entry,
            None => self.sparse.get(&number).copied(),
        }
    }

    /// Returns what the number stood for until now.
    #[inline]
    pub fn insert(&mut self, number: u32, value: T) -> Option<T> {
        let index = number as usize;
        if index >= self.dense.len() {
            if index >= self.dense_limit {
                return self.sparse.insert(number, value);
            }
            self.dense.resize((index + 64).min(self.dense_limit), None);
        }
        self.dense[index].replace(value)
    }
}

/// The names and numbers of one sigil.
pub struct Scope<T> {
    pub names: NameMap<T>,
    pub numbers: NumberMap<T>,
}

impl<T> Default for Scope<T> {
    fn default() -> Self {
        Self { names: NameMap::default(), numbers: NumberMap::default() }
    }
}

impl<T: Copy> Scope<T> {
    pub fn reset(&mut self, text_bytes: usize) {
        self.names.clear();
        self.numbers.reset(text_bytes);
    }

    #[inline]
    pub fn get(&self, ident: &Ident<'_>) -> Option<T> {
        match ident {
            Ident::Number(number) => self.numbers.get(*number),
            Ident::Name(name) => self.names.get(name),
        }
    }

    #[inline]
    pub fn insert(&mut self, ident: &Ident<'_>, value: T) -> Option<T> {
        match ident {
            Ident::Number(number) => self.numbers.insert(*number, value),
            Ident::Name(name) => self.names.insert(name, value),
        }
    }
}

//! Attributes, in interned sets, and the list of sets that a function or a call has.

use std::ops::Index;

use crate::intern::Interner;
use crate::{AttrKind, Constant, Name, Names, Type, define_id};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Flag(AttrKind),
    /// The number is the one in LLVM 22's bitcode; an alignment is in bytes.
    Int(AttrKind, u64),
    Type(AttrKind, Type),
    /// `range(type low, high)`.
    Range(Constant, Constant),
    /// `initializes((start, end), ...)`.
    Initializes(Box<[(i64, i64)]>),
    /// `"key"="value"`; the value may be empty.
    String(Name, Name),
}

impl Attribute {
    pub fn kind(&self) -> Option<AttrKind> {
        match *self {
            Self::Flag(kind) | Self::Int(kind, _) | Self::Type(kind, _) => Some(kind),
            Self::Range(..) => Some(AttrKind::Range),
            Self::Initializes(_) => Some(AttrKind::Initializes),
            Self::String(..) => None,
        }
    }
}

define_id! {
    /// The attributes of one function, result, parameter or variable.
    pub struct AttrSet = "set"
}

define_id! {
    /// All attributes of a function or a call.
    pub struct AttrList = "list"
}

impl AttrSet {
    pub const EMPTY: Self = Self(0);
}

impl AttrList {
    pub const EMPTY: Self = Self(0);
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct AttrSetData {
    /// A bit for each [`AttrKind`] that is present.
    kinds: u128,
    attributes: Box<[Attribute]>,
}

const _: () = assert!(AttrKind::ALL.len() <= 128);

impl AttrSetData {
    /// Keywords first, by kind; then strings, by key.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.kinds >> kind as u32 & 1 != 0
    }

    #[inline]
    pub fn get(&self, kind: AttrKind) -> Option<&Attribute> {
        self.has(kind).then(|| &self.attributes[(self.kinds & ((1 << kind as u32) - 1)).count_ones() as usize])
    }

    pub fn int(&self, kind: AttrKind) -> Option<u64> {
        if let Attribute::Int(_, value) = self.get(kind)? { Some(*value) } else { None }
    }

    pub fn ty(&self, kind: AttrKind) -> Option<Type> {
        if let Attribute::Type(_, ty) = self.get(kind)? { Some(*ty) } else { None }
    }

    /// The value of the string attribute `key`.
    pub fn string<'a>(&self, names: &'a Names, key: &str) -> Option<&'a [u8]> {
        self.attributes[self.kinds.count_ones() as usize..].iter().find_map(|attribute| match *attribute {
            Attribute::String(other, value) if &names[other] == key.as_bytes() => Some(&names[value]),
            _ => None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AttrListData {
    pub function: AttrSet,
    pub result: AttrSet,
    /// Without the empty sets at its end.
    pub params: Box<[AttrSet]>,
}

impl AttrListData {
    #[inline]
    pub fn param(&self, index: usize) -> AttrSet {
        self.params.get(index).copied().unwrap_or(AttrSet::EMPTY)
    }
}

pub struct Attributes {
    sets: Interner<AttrSetData>,
    lists: Interner<AttrListData>,
}

impl Default for Attributes {
    fn default() -> Self {
        let all = Self { sets: Interner::default(), lists: Interner::default() };
        all.sets.intern(AttrSetData { kinds: 0, attributes: Box::default() });
        all.list(AttrSet::EMPTY, AttrSet::EMPTY, &[]);
        all
    }
}

impl Attributes {
    /// Of two attributes with one kind or key, the later wins.
    pub fn set(&self, names: &Names, mut attributes: Vec<Attribute>) -> AttrSet {
        if attributes.is_empty() {
            return AttrSet::EMPTY;
        }
        let key = |attribute: &Attribute| match *attribute {
            Attribute::String(key, _) => Err(&names[key]),
            _ => Ok(attribute.kind()),
        };
        attributes.reverse();
        attributes.sort_by(|a, b| key(a).cmp(&key(b)));
        attributes.dedup_by(|a, b| key(a) == key(b));
        let kinds = attributes.iter().filter_map(Attribute::kind).fold(0, |kinds, kind| kinds | 1 << kind as u32);
        AttrSet(self.sets.intern(AttrSetData { kinds, attributes: attributes.into() }))
    }

    pub fn list(&self, function: AttrSet, result: AttrSet, params: &[AttrSet]) -> AttrList {
        let used = params.iter().rposition(|&set| set != AttrSet::EMPTY).map_or(0, |last| last + 1);
        AttrList(self.lists.intern(AttrListData { function, result, params: params[..used].into() }))
    }

    /// The function attributes of a list.
    #[inline]
    pub fn of_function(&self, list: AttrList) -> &AttrSetData {
        &self[self[list].function]
    }

    pub fn set_count(&self) -> usize {
        self.sets.len()
    }

    pub fn list_count(&self) -> usize {
        self.lists.len()
    }
}

impl Index<AttrSet> for Attributes {
    type Output = AttrSetData;

    #[inline]
    fn index(&self, set: AttrSet) -> &AttrSetData {
        self.sets.get(set.0)
    }
}

impl Index<AttrList> for Attributes {
    type Output = AttrListData;

    #[inline]
    fn index(&self, list: AttrList) -> &AttrListData {
        self.lists.get(list.0)
    }
}

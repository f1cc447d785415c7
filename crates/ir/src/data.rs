//! Structured data: the payload of debug-info nodes, extended metadata, extended instructions and target types.

use crate::{Constant, MetadataId, Name, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    /// An integer or a float of exact width, as in `i48 5`.
    Scalar(Constant),
    /// A bare number, flag set, enumerator or truth value. The class of the node says how it is spelt.
    Number(u64),
    Type(Type),
    Metadata(MetadataId),
    /// An absent reference to metadata.
    Null,
    String(Name),
    /// The boxes keep `Data` at two words.
    List(Box<List>),
    Record(Box<Record>),
}

const _: () = assert!(size_of::<Data>() == 16);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct List(pub Box<[Data]>);

/// Named fields, in the order in which they were written. No key is repeated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Record(pub Box<[Field]>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub key: Name,
    pub value: Data,
}

impl Record {
    #[inline]
    pub fn get(&self, key: Name) -> Option<&Data> {
        self.0.iter().find(|field| field.key == key).map(|field| &field.value)
    }

    /// Calls `visit` on every value that is neither a list nor a record, at any depth.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&Data)) {
        self.0.iter().for_each(|field| field.value.for_each_leaf(visit));
    }
}

impl Data {
    pub fn list(items: impl Into<Box<[Data]>>) -> Self {
        Self::List(Box::new(List(items.into())))
    }

    fn for_each_leaf(&self, visit: &mut impl FnMut(&Data)) {
        match self {
            Self::List(list) => list.0.iter().for_each(|item| item.for_each_leaf(visit)),
            Self::Record(record) => record.for_each_leaf(visit),
            leaf => visit(leaf),
        }
    }
}

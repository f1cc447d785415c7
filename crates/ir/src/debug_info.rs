//! Debug-info nodes: one table a class, which drives the readers, the writers and the verifier.
//!
//! A node is a [`Metadata::Node`]. It holds its required fields and those that differ from their default, in the
//! order of its class's table. Every module interns the class names and keys first, so their [`Name`]s are constants.

mod classes;
pub mod enumerators;
mod key;

pub use classes::Class;
use enumerators::Enumerators;
pub use key::Key;

use crate::{Data, Field, Location, LocationFields, Metadata, MetadataId, Module, Name, Record};

#[derive(Debug)]
pub struct FieldSpec {
    pub key: Key,
    pub kind: FieldKind,
    pub presence: Presence,
}

/// How a field is spelt, and which [`Data`] holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    /// A `Number`, at most this.
    Unsigned(u64),
    /// A `Number`, in two's complement.
    Signed,
    /// A `Number`, 0 or 1.
    Bool,
    /// A `Number`.
    Enum(&'static Enumerators),
    /// A `Number`.
    Flags(&'static Enumerators),
    /// A `Scalar` integer of any width, which is signed unless [`Node::is_unsigned`].
    Wide,
    String,
    /// `Metadata` of any sort, or `Null`.
    Node,
    /// `Metadata` of any sort.
    NonNull,
    /// A `Number`, or else `Metadata`.
    UnsignedOrNode,
    /// A `Number` in two's complement, or else `Metadata`.
    SignedOrNode,
    /// A `List` of `Metadata` and `Null`.
    Nodes,
    /// A `List` of `Number`s: DWARF operations, each followed by its operands.
    Operations,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Always there, even if it is null or empty.
    Required,
    /// Left out if it is this number, or is null or empty.
    Default(u64),
    /// Left out only if it is null: zero and the empty string mean something.
    Optional,
}

impl FieldSpec {
    /// Whether a node leaves the field out when it has this value.
    #[inline]
    pub fn omits(&self, value: &Data) -> bool {
        match (self.presence, value) {
            (Presence::Required, _) => false,
            (_, Data::Null) => true,
            (Presence::Default(default), Data::Number(number)) => *number == default,
            (Presence::Default(_), Data::String(name)) => name.is_empty(),
            (Presence::Default(_), Data::List(list)) => list.0.is_empty(),
            _ => false,
        }
    }
}

/// The words that a module interns right after the empty name, in this order.
pub(crate) fn fixed_names() -> impl Iterator<Item = &'static str> {
    Class::ALL.iter().map(|class| class.keyword()).chain(Key::ALL.iter().map(|key| key.keyword()))
}

impl Key {
    #[inline]
    pub const fn name(self) -> Name {
        Name(1 + Class::ALL.len() as u32 + self as u32)
    }

    #[inline]
    pub fn from_name(name: Name) -> Option<Self> {
        Self::ALL.get((name.0 as usize).wrapping_sub(1 + Class::ALL.len())).copied()
    }
}

impl Class {
    #[inline]
    pub const fn name(self) -> Name {
        Name(1 + self as u32)
    }

    #[inline]
    pub fn from_name(name: Name) -> Option<Self> {
        Self::ALL.get((name.0 as usize).wrapping_sub(1)).copied()
    }

    pub fn field(self, key: Key) -> Option<&'static FieldSpec> {
        self.fields().iter().find(|spec| spec.key == key)
    }

    /// Makes a node from fields in any order, and drops those that have their default. Panics on a key that the
    /// class lacks.
    pub fn node(self, distinct: bool, fields: impl IntoIterator<Item = (Key, Data)>) -> Metadata {
        let specs = self.fields();
        let mut kept = smallvec::SmallVec::<[(usize, Data); 16]>::new();
        let mut next = 0;
        for (key, value) in fields {
            let index = (next..specs.len()).chain(0..next).find(|&index| specs[index].key == key);
            let index = index.unwrap_or_else(|| panic!("{self} has no field {key}"));
            next = index + 1;
            if !specs[index].omits(&value) {
                kept.push((index, value));
            }
        }
        kept.sort_by_key(|entry| entry.0);
        let fields = kept.into_iter().map(|(index, value)| Field { key: specs[index].key.name(), value });
        Metadata::Node { distinct, class: self.name(), fields: Record(fields.collect()) }
    }
}

/// A view of one debug-info node. A field that is absent, or of another kind, reads as its default.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    pub class: Class,
    pub distinct: bool,
    pub fields: &'a Record,
}

impl Metadata {
    #[inline]
    pub fn as_debug_node(&self) -> Option<Node<'_>> {
        let Self::Node { distinct, class, fields } = self else { return None };
        Some(Node { class: Class::from_name(*class)?, distinct: *distinct, fields })
    }
}

impl Module {
    #[inline]
    pub fn debug_node(&self, id: MetadataId) -> Option<Node<'_>> {
        self.metadata.get(id)?.as_debug_node()
    }

    /// The fields of a location in either of its forms. `None` if it is a node of another class.
    #[inline]
    pub fn location_fields(&self, location: Location) -> Option<LocationFields> {
        match location {
            Location::Inline(fields) => Some(fields),
            Location::Node(id) => self.debug_node(id)?.as_location(),
        }
    }
}

impl<'a> Node<'a> {
    #[inline]
    pub fn get(self, key: Key) -> Option<&'a Data> {
        self.fields.get(key.name())
    }

    #[inline]
    pub fn number(self, key: Key) -> u64 {
        if let Some(Data::Number(number)) = self.get(key) {
            return *number;
        }
        if let Some(Presence::Default(default)) = self.class.field(key).map(|spec| spec.presence) { default } else { 0 }
    }

    pub fn flag(self, key: Key) -> bool {
        self.number(key) != 0
    }

    #[inline]
    pub fn reference(self, key: Key) -> Option<MetadataId> {
        if let Data::Metadata(id) = self.get(key)? { Some(*id) } else { None }
    }

    pub fn string(self, key: Key) -> Name {
        if let Some(Data::String(name)) = self.get(key) { *name } else { Name::EMPTY }
    }

    pub fn list(self, key: Key) -> &'a [Data] {
        if let Some(Data::List(list)) = self.get(key) { &list.0 } else { &[] }
    }

    /// The numbers in a `DIExpression`.
    pub fn elements(self) -> impl Iterator<Item = u64> + Clone + use<'a> {
        self.list(Key::Elements).iter().filter_map(|item| if let Data::Number(n) = item { Some(*n) } else { None })
    }

    /// Whether the node's [`FieldKind::Wide`] fields are unsigned.
    pub fn is_unsigned(self) -> bool {
        const DW_ATE_SIGNED_FIXED: u64 = 0x0d;
        match self.class {
            Class::FixedPointType => self.number(Key::Encoding) != DW_ATE_SIGNED_FIXED,
            _ => self.flag(Key::IsUnsigned),
        }
    }

    pub fn as_location(self) -> Option<LocationFields> {
        Some(LocationFields {
            scope: self.reference(Key::Scope).filter(|_| self.class == Class::Location)?,
            line: self.number(Key::Line) as u32,
            column: self.number(Key::Column) as u16,
            inlined_at: self.reference(Key::InlinedAt),
            is_implicit_code: self.flag(Key::IsImplicitCode),
            atom_group: self.number(Key::AtomGroup),
            atom_rank: self.number(Key::AtomRank) as u8,
        })
    }
}

impl LocationFields {
    /// The `!DILocation` with these fields.
    pub fn to_node(self, distinct: bool) -> Metadata {
        let fields = [
            (Key::Line, Data::Number(self.line.into())),
            (Key::Column, Data::Number(self.column.into())),
            (Key::Scope, Data::Metadata(self.scope)),
            (Key::InlinedAt, self.inlined_at.map_or(Data::Null, Data::Metadata)),
            (Key::IsImplicitCode, Data::Number(self.is_implicit_code.into())),
            (Key::AtomGroup, Data::Number(self.atom_group)),
            (Key::AtomRank, Data::Number(self.atom_rank.into())),
        ];
        Class::Location.node(distinct, fields)
    }
}

/// How many numbers follow an operation in a `DIExpression`.
pub fn operand_count(operation: u64) -> usize {
    match operation {
        // bregx, and LLVM's fragment, convert and extract_bits
        0x92 | 0x1000 | 0x1001 | 0x1006 | 0x1007 => 2,
        // constu, consts, plus_uconst, breg0 to breg31, regx, deref_size, and LLVM's tag_offset, entry_value and arg
        0x10 | 0x11 | 0x23 | 0x70..=0x90 | 0x94 | 0x1002 | 0x1003 | 0x1005 => 1,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixed_names_have_their_places() {
        let module = Module::default();
        assert!(Class::ALL.iter().all(|class| module.names.find(class.keyword()) == Some(class.name())));
        assert!(Key::ALL.iter().all(|key| module.names.find(key.keyword()) == Some(key.name())));
    }

    #[test]
    fn a_node_is_sorted_and_has_no_defaults() {
        let fields = [(Key::Size, 8), (Key::Align, 0), (Key::Tag, 0x3b)];
        let node = Class::BasicType.node(false, fields.map(|(key, number)| (key, Data::Number(number))));
        let keys = node.as_debug_node().unwrap().fields.0.iter().map(|field| field.key);
        assert!(keys.eq([Key::Tag.name(), Key::Size.name()]));
        assert_eq!(Class::BasicType.node(false, []).as_debug_node().unwrap().number(Key::Tag), 0x24);
    }

    #[test]
    fn flags_split_into_names() {
        assert_eq!(enumerators::FLAGS.split(3 | 1 << 8 | 1 << 21), (vec!["Public", "Prototyped"], 1 << 21));
    }
}

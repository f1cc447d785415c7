//! Metadata: strings, constants, tuples, and nodes that are a class name with structured data.
//!
//! Nodes are not merged in memory: two that are not `distinct` and have equal content mean the same.

use std::ops::Index;
use std::sync::OnceLock;

use crate::{Constant, Name, Place, Record, define_id};

define_id! {
    pub struct MetadataId = "md"
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    String(Name),
    Constant(Constant),
    /// `!{...}`; an operand may be `null`.
    Tuple {
        distinct: bool,
        operands: Box<[Option<MetadataId>]>,
    },
    /// A debug-info node, such as `!DIFile(...)`, or extended metadata, `!class { ... }`.
    Node {
        distinct: bool,
        class: Name,
        fields: Record,
    },
}

impl Metadata {
    pub fn is_distinct(&self) -> bool {
        matches!(self, Self::Tuple { distinct: true, .. } | Self::Node { distinct: true, .. })
    }

    /// The operands of a tuple; anything else has none.
    pub fn operands(&self) -> &[Option<MetadataId>] {
        if let Self::Tuple { operands, .. } = self { operands } else { &[] }
    }
}

/// `!kind !node`, on an instruction or a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub kind: Name,
    pub node: MetadataId,
}

/// `!name = !{...}`.
#[derive(Clone, Debug)]
pub struct NamedMetadata {
    pub name: Name,
    pub operands: Vec<MetadataId>,
    pub place: Place,
}

/// All metadata of a module. A node may be reserved before it is defined, which is how cycles are made.
#[derive(Default)]
pub struct MetadataTable(boxcar::Vec<OnceLock<(Metadata, Place)>>);

impl MetadataTable {
    pub fn add(&self, metadata: Metadata, place: Place) -> MetadataId {
        MetadataId(self.0.push(OnceLock::from((metadata, place))) as u32)
    }

    pub fn reserve(&self) -> MetadataId {
        MetadataId(self.0.push(OnceLock::new()) as u32)
    }

    /// Defines a reserved node. Returns `false`, and does nothing, if it is defined already.
    #[must_use]
    pub fn define(&self, id: MetadataId, metadata: Metadata, place: Place) -> bool {
        self.0[id.0 as usize].set((metadata, place)).is_ok()
    }

    /// `None` if the node is only reserved.
    #[inline]
    pub fn get(&self, id: MetadataId) -> Option<&Metadata> {
        self.0.get(id.0 as usize)?.get().map(|entry| &entry.0)
    }

    pub fn get_mut(&mut self, id: MetadataId) -> Option<&mut Metadata> {
        self.0.get_mut(id.0 as usize)?.get_mut().map(|entry| &mut entry.0)
    }

    pub fn place(&self, id: MetadataId) -> Place {
        self.0[id.0 as usize].get().map_or(Place::NOWHERE, |entry| entry.1)
    }

    pub fn len(&self) -> usize {
        self.0.count()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Index<MetadataId> for MetadataTable {
    type Output = Metadata;

    #[inline]
    fn index(&self, id: MetadataId) -> &Metadata {
        self.get(id).expect("readers define every node that they reserve")
    }
}

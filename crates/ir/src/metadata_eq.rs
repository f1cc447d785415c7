//! Whether two pieces of metadata mean the same. Equal nodes are not merged in memory, so their ids cannot tell.

use rustc_hash::FxHashSet;

use crate::{Data, Metadata, MetadataId, Module, Record};

type Pairs = Vec<(MetadataId, MetadataId)>;

impl Module {
    /// Compares by content, without recursion. A `distinct` node equals only itself.
    pub fn same_metadata(&self, a: MetadataId, b: MetadataId) -> bool {
        if a == b {
            return true;
        }
        let (mut pending, mut assumed) = (vec![(a, b)], FxHashSet::default());
        while let Some((a, b)) = pending.pop() {
            if a == b || !assumed.insert((a, b)) {
                continue;
            }
            let same = match (self.metadata.get(a), self.metadata.get(b)) {
                (Some(a), Some(b)) => !a.is_distinct() && !b.is_distinct() && same_surface(a, b, &mut pending),
                _ => false,
            };
            if !same {
                return false;
            }
        }
        true
    }

    /// Compares structured data, and the metadata that it refers to, by content.
    pub fn same_data(&self, a: &Data, b: &Data) -> bool {
        let mut pending = Vec::new();
        same_value(a, b, &mut pending) && pending.into_iter().all(|(a, b)| self.same_metadata(a, b))
    }
}

/// Compares all but the references, which it adds to `pending`.
fn same_surface(a: &Metadata, b: &Metadata, pending: &mut Pairs) -> bool {
    match (a, b) {
        (Metadata::Tuple { operands: a, .. }, Metadata::Tuple { operands: b, .. }) => {
            let same_shape = a.iter().map(Option::is_some).eq(b.iter().map(Option::is_some));
            // Reversed, so that the first operand, which is often a name, is compared first.
            pending.extend(a.iter().zip(b).rev().filter_map(|(a, b)| a.zip(*b)));
            same_shape
        }
        (Metadata::Node { class, fields, .. }, Metadata::Node { class: other_class, fields: others, .. }) => {
            class == other_class && same_record(fields, others, pending)
        }
        _ => a == b,
    }
}

fn same_record(a: &Record, b: &Record, pending: &mut Pairs) -> bool {
    a.0.len() == b.0.len()
        && a.0.iter().zip(&b.0).all(|(a, b)| a.key == b.key && same_value(&a.value, &b.value, pending))
}

fn same_value(a: &Data, b: &Data, pending: &mut Pairs) -> bool {
    match (a, b) {
        (Data::Metadata(a), Data::Metadata(b)) => {
            pending.push((*a, *b));
            true
        }
        (Data::List(a), Data::List(b)) => {
            a.0.len() == b.0.len() && a.0.iter().zip(&b.0).all(|(a, b)| same_value(a, b, pending))
        }
        (Data::Record(a), Data::Record(b)) => same_record(a, b, pending),
        _ => a == b,
    }
}

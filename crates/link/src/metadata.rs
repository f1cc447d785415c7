//! Copies metadata, without recursion. Equal nodes become one, and so do the descriptions of one C++ or Rust type.

use palisade_ir::debug_info::{Class, Key};
use palisade_ir::{Data, Metadata, MetadataId, Name, NamedMetadata, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Copier, Output};

#[derive(Default)]
pub(crate) struct Nodes {
    by_content: FxHashMap<Metadata, MetadataId>,
    /// The definitions of composite types, by tag and `identifier`.
    by_identifier: FxHashMap<(u64, Name), MetadataId>,
    /// The position of each list of named metadata in the output, and what the lists hold.
    lists: FxHashMap<Name, usize>,
    listed: FxHashSet<(Name, MetadataId)>,
}

impl Copier<'_> {
    pub(crate) fn named_metadata(&mut self) -> Result<()> {
        for named in &self.from.named_metadata {
            let name = self.name(named.name);
            let Output { module, nodes, .. } = &mut *self.output;
            let list = *nodes.lists.entry(name).or_insert_with(|| {
                module.named_metadata.push(NamedMetadata {
                    name,
                    operands: Vec::new(),
                    place: self.input.place(named.place),
                });
                module.named_metadata.len() - 1
            });
            if &self.from.names[named.name] == b"llvm.module.flags" {
                self.module_flags(list, &named.operands)?;
                continue;
            }
            // What an earlier input listed is not listed again. One input may repeat itself.
            let mut copies: Vec<_> = named.operands.iter().map(|&id| self.node(id)).collect();
            let Output { module, nodes, .. } = &mut *self.output;
            copies.retain(|&copy| !nodes.listed.contains(&(name, copy)));
            nodes.listed.extend(copies.iter().map(|&copy| (name, copy)));
            module.named_metadata[list].operands.extend(copies);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn node(&mut self, id: MetadataId) -> MetadataId {
        self.metadata.get(id.0).unwrap_or_else(|| self.new_node(id))
    }

    /// Copies operands before the nodes that hold them, so that a node can be looked up by its content.
    fn new_node(&mut self, root: MetadataId) -> MetadataId {
        let (mut stack, mut open) = (vec![(root, false)], FxHashSet::default());
        while let Some((id, operands_done)) = stack.pop() {
            if self.metadata.get(id.0).is_some() {
                continue;
            }
            let node = &self.from.metadata[id];
            if operands_done {
                let content = self.content(node);
                let (place, Output { module, nodes, .. }) =
                    (self.input.place(self.from.metadata.place(id)), &mut *self.output);
                let copy = *nodes
                    .by_content
                    .entry(content)
                    .or_insert_with_key(|content| module.metadata.add(content.clone(), place));
                self.metadata.set(id.0, copy);
            } else if let Some(identity) = self.identity(node) {
                let copy = self.output.nodes.by_identifier.get(&identity).copied().unwrap_or_else(|| self.defer(id));
                self.output.nodes.by_identifier.insert(identity, self.metadata.set(id.0, copy));
            } else if node.is_distinct() || !open.insert(id) {
                // A node that is met again while it is open is in a cycle, and cannot wait for its operands.
                self.defer(id);
            } else {
                stack.push((id, true));
                for_each_operand(node, |operand| stack.push((operand, false)));
            }
        }
        self.node(root)
    }

    fn defer(&mut self, id: MetadataId) -> MetadataId {
        let copy = self.output.module.metadata.reserve();
        self.unfilled_nodes.push((id, copy));
        self.metadata.set(id.0, copy)
    }

    pub(crate) fn fill_node(&mut self, id: MetadataId, copy: MetadataId) {
        let content = self.content(&self.from.metadata[id]);
        let was_reserved =
            self.output.module.metadata.define(copy, content, self.input.place(self.from.metadata.place(id)));
        debug_assert!(was_reserved);
    }

    /// What the one-definition rule knows a type by, if the node defines one.
    fn identity(&mut self, node: &Metadata) -> Option<(u64, Name)> {
        const FORWARD_DECLARATION: u64 = 1 << 2;
        let node = node.as_debug_node().filter(|node| node.class == Class::CompositeType)?;
        let identifier = node.string(Key::Identifier);
        let defines = !identifier.is_empty() && node.number(Key::Flags) & FORWARD_DECLARATION == 0;
        defines.then(|| (node.number(Key::Tag), self.name(identifier)))
    }

    fn content(&mut self, node: &Metadata) -> Metadata {
        match *node {
            Metadata::String(name) => Metadata::String(self.name(name)),
            Metadata::Constant(constant) => Metadata::Constant(self.constant(constant)),
            Metadata::Tuple { distinct, ref operands } => Metadata::Tuple {
                distinct,
                operands: operands.iter().map(|operand| operand.map(|id| self.node(id))).collect(),
            },
            Metadata::Node { distinct, class, ref fields } => {
                Metadata::Node { distinct, class: self.name(class), fields: self.record(fields) }
            }
        }
    }
}

fn for_each_operand(node: &Metadata, mut visit: impl FnMut(MetadataId)) {
    node.operands().iter().flatten().copied().for_each(&mut visit);
    if let Metadata::Node { fields, .. } = node {
        fields.for_each_leaf(&mut |leaf| {
            if let Data::Metadata(id) = leaf {
                visit(*id);
            }
        });
    }
}

//! Making and explaining metadata, and attaching it to the module and its globals.

use std::borrow::Cow;

use palisade_ir as raw;
use palisade_ir::debug_info::{Class, FieldKind, Key, Presence};

use super::{Global, Metadata, Value};
use crate::ext::Record;
use crate::{Error, ErrorKind, Module, Result};

/// What a piece of [`Metadata`] is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MetadataKind {
    /// `!"text"`.
    String(Vec<u8>),
    /// A constant.
    Constant(Value),
    /// `!{...}`, where `None` is `null`.
    Tuple(Vec<Option<Metadata>>),
    /// A class name and its fields: extended metadata, or a debug-info node such as `DIFile`.
    Node(String, Record),
}

/// Metadata.
impl Module {
    /// What a piece of metadata is made of.
    pub fn metadata_kind(&self, metadata: Metadata) -> MetadataKind {
        match &self.ir.metadata[self.raw_metadata(metadata)] {
            raw::Metadata::String(name) => MetadataKind::String(self.ir.names[*name].to_vec()),
            raw::Metadata::Constant(constant) => MetadataKind::Constant(self.constant_handle(*constant)),
            raw::Metadata::Tuple { operands, .. } => {
                MetadataKind::Tuple(operands.iter().map(|id| id.map(|id| self.metadata_handle(id))).collect())
            }
            raw::Metadata::Node { class, fields, .. } => {
                MetadataKind::Node(self.ir.names.lossy(*class).into_owned(), self.public_record(fields))
            }
        }
    }

    /// Whether a node is `distinct`, and so never merged with an equal one.
    pub fn is_distinct(&self, metadata: Metadata) -> bool {
        self.ir.metadata[self.raw_metadata(metadata)].is_distinct()
    }

    /// Adds metadata. It is written out only if something refers to it.
    pub fn add_metadata(&self, content: MetadataKind) -> Result<Metadata> {
        Ok(self.metadata_handle(self.ir.metadata.add(self.raw_content(content, false)?, raw::Place::NOWHERE)))
    }

    /// Adds a `distinct` node.
    pub fn add_distinct_metadata(&self, content: MetadataKind) -> Result<Metadata> {
        Ok(self.metadata_handle(self.ir.metadata.add(self.raw_content(content, true)?, raw::Place::NOWHERE)))
    }

    /// Changes what a node holds, for all that refer to it. This is how cycles are made.
    pub fn set_metadata(&mut self, node: Metadata, content: MetadataKind) -> Result<()> {
        let (id, content) = (self.raw_metadata(node), self.raw_content(content, self.is_distinct(node))?);
        *self.ir.metadata.get_mut(id).expect("every handle is of a defined node") = content;
        self.library.objects.forget(id);
        Ok(())
    }

    fn raw_content(&self, content: MetadataKind, distinct: bool) -> Result<raw::Metadata> {
        Ok(match content {
            MetadataKind::String(bytes) => raw::Metadata::String(self.ir.names.intern(bytes)),
            MetadataKind::Constant(value) => raw::Metadata::Constant(self.raw_constant(value)),
            MetadataKind::Tuple(operands) => {
                let operands = operands.iter().map(|operand| operand.map(|node| self.raw_metadata(node))).collect();
                raw::Metadata::Tuple { distinct, operands }
            }
            MetadataKind::Node(class, fields) => match Class::from_keyword(class.as_bytes()) {
                Some(class) => debug_node(class, distinct, self.raw_debug_record(&fields)?, &self.ir.names)?,
                None => raw::Metadata::Node {
                    distinct,
                    class: self.metadata_name(&class)?,
                    fields: self.raw_record(&fields)?,
                },
            },
        })
    }

    pub(super) fn metadata_name(&self, name: &str) -> Result<raw::Name> {
        if name.is_empty() {
            return Err(Error::new(ErrorKind::Usage, "a class, a kind or a list of metadata needs a name"));
        }
        Ok(self.ir.names.intern(name))
    }

    /// The names of the module's lists of nodes, without `!`.
    pub fn named_metadata_names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.ir.named_metadata.iter().map(|named| self.ir.names.lossy(named.name))
    }

    /// The nodes in `!name = !{...}`; none if there is no such list.
    pub fn named_metadata(&self, name: &str) -> Vec<Metadata> {
        let operands = self.ir.find_named_metadata(name).map_or(&[][..], |named| &named.operands);
        operands.iter().map(|&id| self.metadata_handle(id)).collect()
    }

    /// Makes `!name` this list of nodes. An empty one is removed.
    pub fn set_named_metadata(&mut self, name: &str, nodes: &[Metadata]) -> Result<()> {
        let (name, operands) = (self.metadata_name(name)?, nodes.iter().map(|&node| self.raw_metadata(node)).collect());
        let all = &mut self.ir.named_metadata;
        match all.iter_mut().find(|named| named.name == name) {
            Some(named) => named.operands = operands,
            None => all.push(raw::NamedMetadata { name, operands, place: raw::Place::NOWHERE }),
        }
        all.retain(|named| named.name != name || !nodes.is_empty());
        Ok(())
    }

    /// The kind and node of each attachment of a global.
    pub fn attachments(&self, global: Global) -> impl Iterator<Item = (Cow<'_, str>, Metadata)> {
        let attachments = self.ir.globals[self.raw_global(global)].attachments.iter();
        attachments.map(|attachment| (self.ir.names.lossy(attachment.kind), self.metadata_handle(attachment.node)))
    }

    /// Attaches a node to a global, in place of all of that kind. `None` only removes them.
    pub fn attach(&mut self, global: Global, kind: &str, node: Option<Metadata>) -> Result<()> {
        let (kind, node) = (self.metadata_name(kind)?, node.map(|node| self.raw_metadata(node)));
        let attachments = &mut self.header_mut(global).attachments;
        attachments.retain(|attachment| attachment.kind != kind);
        attachments.extend(node.map(|node| raw::Attachment { kind, node }));
        Ok(())
    }
}

/// Writers rely on a debug-info node having the fields of its class, as one from a reader has.
fn debug_node(class: Class, distinct: bool, record: raw::Record, names: &raw::Names) -> Result<raw::Metadata> {
    let fault = |fault: String| Error::new(ErrorKind::Usage, format!("!{class} {fault}"));
    let is_missing = |spec: &&raw::debug_info::FieldSpec| {
        spec.presence == Presence::Required && record.get(spec.key.name()).is_none()
    };
    if let Some(spec) = class.fields().iter().find(is_missing) {
        return Err(fault(format!("needs the field `{}`", spec.key)));
    }
    let field = |field: raw::Field| match Key::from_name(field.key).and_then(|key| class.field(key)) {
        Some(spec) if holds(spec.kind, &field.value) => Ok((spec.key, field.value)),
        Some(spec) => Err(fault(format!("cannot have this value in `{}`", spec.key))),
        None => Err(fault(format!("has no field `{}`", names.lossy(field.key)))),
    };
    Ok(class.node(distinct, record.0.into_iter().map(field).collect::<Result<Vec<_>>>()?))
}

fn holds(kind: FieldKind, value: &raw::Data) -> bool {
    use FieldKind::*;
    use raw::Data;
    match (kind, value) {
        (Unsigned(max), &Data::Number(number)) => number <= max,
        (Enum(names) | Flags(names), &Data::Number(number)) => number <= names.max,
        (Bool, &Data::Number(number)) => number <= 1,
        (Signed, &Data::Number(number)) => i32::try_from(number as i64).is_ok(),
        (Nodes, Data::List(items)) => items.0.iter().all(|item| holds(Node, item)),
        (Operations, Data::List(items)) => items.0.iter().all(|item| matches!(item, Data::Number(_))),
        (UnsignedOrNode | SignedOrNode, Data::Number(_) | Data::Metadata(_) | Data::Null)
        | (Node, Data::Metadata(_) | Data::Null)
        | (NonNull, Data::Metadata(_))
        | (Wide, Data::Scalar(_))
        | (String, Data::String(_)) => true,
        _ => false,
    }
}

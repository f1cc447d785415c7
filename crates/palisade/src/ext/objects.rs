//! The nodes and instructions of registered classes: downcasts, and the verifier's checks.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::sync::OnceLock;

use palisade_ir as raw;

use super::class::{InstructionRule, MetadataRule};
use super::context::Entry;
use super::{ClassId, Data, Fault, InstructionClass, MetadataClass, Record, record_of};
use crate::ir::{Function, Instruction, Metadata, MetadataKind};
use crate::{Error, ErrorKind, Module, Result};

type Slot = OnceLock<Option<Box<dyn Any + Send + Sync>>>;

/// The Rust value of each node that has been asked for, by the node's index. The node's own fields are what is
/// written out, and every change goes to both.
#[derive(Default)]
pub(crate) struct Objects(boxcar::Vec<Slot>);

impl Objects {
    fn slot(&self, id: raw::MetadataId) -> &Slot {
        loop {
            match self.0.get(id.0 as usize) {
                Some(slot) => return slot,
                None => _ = self.0.push(Slot::new()),
            }
        }
    }

    pub fn forget(&mut self, id: raw::MetadataId) {
        self.0.get_mut(id.0 as usize).map(Slot::take);
    }
}

/// Extended metadata of registered classes.
impl Module {
    /// The registered class of a node.
    pub fn class_of(&self, node: Metadata) -> Option<ClassId> {
        Some(self.registered_node(self.raw_metadata(node))?.0.id)
    }

    /// The node as a Rust value. `None` unless `T` is the registered class of the node, and its fields fit;
    /// [`Self::verify`] says why they do not.
    pub fn downcast<T: MetadataClass>(&self, node: Metadata) -> Option<&T> {
        let id = self.raw_metadata(node);
        let (_, fields) = self.registered_node(id).filter(|found| found.0.rust_type == Some(TypeId::of::<T>()))?;
        let decode = || Some(Box::new(T::from_data(&Data::Record(self.public_record(fields))).ok()?) as _);
        self.library.objects.slot(id).get_or_init(decode).as_ref()?.downcast_ref()
    }

    /// The fields of a node of a registered class, with the defaults filled in. `None` unless the node is valid.
    pub fn complete_fields(&self, node: Metadata) -> Option<Record> {
        let (entry, fields) = self.registered_node(self.raw_metadata(node))?;
        entry.rule.check(self, self.public_record(fields)).ok()
    }

    /// Adds a node of a registered class.
    pub fn add_node<T: MetadataClass>(&self, object: T) -> Result<Metadata> {
        self.add_metadata(self.content_of(&object)?).map(|node| self.keep(node, object))
    }

    /// Adds a `distinct` node of a registered class.
    pub fn add_distinct_node<T: MetadataClass>(&self, object: T) -> Result<Metadata> {
        self.add_distinct_metadata(self.content_of(&object)?).map(|node| self.keep(node, object))
    }

    /// Changes what a node holds, for all that refer to it.
    pub fn set_node<T: MetadataClass>(&mut self, node: Metadata, object: T) -> Result<()> {
        self.set_metadata(node, self.content_of(&object)?)?;
        self.keep(node, object);
        Ok(())
    }

    fn content_of<T: MetadataClass>(&self, object: &T) -> Result<MetadataKind> {
        if self.library.registry.metadata.get(T::NAME).and_then(|entry| entry.rust_type) != Some(TypeId::of::<T>()) {
            let message = format!("{} is not registered in this module's context", std::any::type_name::<T>());
            return Err(Error::new(ErrorKind::Usage, message));
        }
        Ok(MetadataKind::Node(T::NAME.into(), record_of(object, T::NAME)?))
    }

    fn keep<T: MetadataClass>(&self, node: Metadata, object: T) -> Metadata {
        self.library.objects.slot(self.raw_metadata(node)).get_or_init(|| Some(Box::new(object)));
        node
    }

    fn registered_node(&self, id: raw::MetadataId) -> Option<(&Entry<dyn MetadataRule>, &raw::Record)> {
        let raw::Metadata::Node { class, fields, .. } = self.ir.metadata.get(id)? else { return None };
        Some((self.library.registry.metadata.get(str::from_utf8(&self.ir.names[*class]).ok()?)?, fields))
    }

    /// Checks every node of a registered class. The bodies have been read, so those written inside them exist.
    pub(crate) fn check_nodes(&self) -> raw::Result<()> {
        let count = if self.library.registry.metadata.is_empty() { 0 } else { self.ir.metadata.len() };
        let errors = (0..count as u32).map(raw::MetadataId).filter_map(|id| {
            let (entry, fields) = self.registered_node(id)?;
            let fault = entry.rule.check(self, self.public_record(fields)).err()?;
            Some(self.node_error(id, &fault))
        });
        // The order of the nodes depends on the threads that read the bodies, and their places do not.
        errors.min_by_key(raw::Error::place).map_or(Ok(()), Err)
    }

    pub(super) fn node_error(&self, id: raw::MetadataId, fault: &Fault) -> raw::Error {
        let error = self.fault_error(self.ir.metadata.place(id), fault);
        match &self.ir.metadata[id] {
            raw::Metadata::Node { class, .. } => error.within(format_args!("in !{}", self.ir.names.lossy(*class))),
            _ => error,
        }
    }

    /// Checks every instruction of a registered class in a body that is otherwise valid.
    pub(crate) fn check_instructions(&self, function: raw::GlobalId, body: &raw::Body) -> raw::Result<()> {
        if self.library.registry.instructions.is_empty() {
            return Ok(());
        }
        for instruction in Function::new(self, function, Cow::Borrowed(body)).instructions() {
            if let Some(Err(fault)) = instruction.checked_constants() {
                return Err(instruction.error(&fault));
            }
        }
        Ok(())
    }

    /// An error at the field of the fault, in the record that follows `start`.
    fn fault_error(&self, start: raw::Place, fault: &Fault) -> raw::Error {
        let field = start.offset().and_then(|offset| {
            let (part, local) = self.source.part_at(offset);
            let text = Some(part.bytes()).filter(|_| !part.is_bitcode())?;
            let found = palisade_text::locate_key(&self.ir, text, raw::Place::at(local), &fault.keys())?;
            Some(raw::Place::at(offset - local + found.offset()?))
        });
        raw::Error::invalid(fault.to_string()).at(field.unwrap_or(start))
    }
}

/// Extended instructions of registered classes.
impl<'f> Instruction<'f> {
    /// The registered class of an extended instruction.
    pub fn class(self) -> Option<ClassId> {
        Some(self.entry()?.id)
    }

    /// The constants as a Rust value. `None` unless `T` is the registered class of the instruction, and they fit.
    pub fn downcast<T: InstructionClass>(self) -> Option<T> {
        self.entry().filter(|entry| entry.rust_type == Some(TypeId::of::<T>()))?;
        T::from_data(&Data::Record(self.ext_constants()?)).ok()
    }

    /// The constants with the defaults of the registered class filled in. `None` unless the instruction is valid.
    pub fn complete_constants(self) -> Option<Record> {
        self.checked_constants()?.ok()
    }

    pub(super) fn entry(self) -> Option<&'f Entry<dyn InstructionRule>> {
        self.function().module().library.registry.instructions.get(&*self.ext_name()?)
    }

    fn checked_constants(self) -> Option<Result<Record, Fault>> {
        Some(self.entry()?.rule.check(self, self.ext_constants()?))
    }

    pub(super) fn error(self, fault: &Fault) -> raw::Error {
        let module = self.function().module();
        let function = module.ir.display_global(module.raw_global(self.function().global()));
        let context = format!("in {function}: in @{}", self.ext_name().unwrap_or_default());
        module.fault_error(self.place(), fault).within(context)
    }
}

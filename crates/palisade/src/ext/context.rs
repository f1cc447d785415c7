//! The registry of classes, and what a module keeps of it.

use std::any::TypeId;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use palisade_ir::debug_info;

use super::class::{InstructionRule, MetadataRule, RustClass};
use super::objects::Objects;
use super::{InstructionClass, MetadataClass, schema};
use crate::ir::Owners;
use crate::{Error, ErrorKind, Module, Result, Source};

/// The classes that a compiler knows. Modules that it reads or makes are checked against them.
///
/// The first such module freezes it: from then on, registering a class is an error. So every module of a context
/// sees the same classes, and threads can share it.
#[derive(Default)]
pub struct Context {
    registry: Arc<Registry>,
    is_frozen: AtomicBool,
}

/// Tells one registered class from all others of its [`Context`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(u32);

#[derive(Default)]
pub(super) struct Registry {
    pub metadata: HashMap<String, Entry<dyn MetadataRule>>,
    pub instructions: HashMap<String, Entry<dyn InstructionRule>>,
}

pub(super) struct Entry<Rule: ?Sized> {
    pub id: ClassId,
    /// `None` for a class from a schema.
    pub rust_type: Option<TypeId>,
    pub rule: Box<Rule>,
}

/// What a module has for the library's sake.
#[derive(Default)]
pub(crate) struct Library {
    pub(super) registry: Arc<Registry>,
    pub objects: Objects,
    pub owners: Owners,
}

impl Library {
    /// The state of another module with the same classes.
    pub fn sibling(&self) -> Self {
        Self { registry: self.registry.clone(), ..Self::default() }
    }

    pub fn has_classes(&self) -> bool {
        !self.registry.metadata.is_empty() || !self.registry.instructions.is_empty()
    }
}

impl Context {
    /// A context without classes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Registers a Rust type as a class of metadata.
    pub fn register<T: MetadataClass>(&mut self) -> Result<ClassId> {
        let registry = self.open()?;
        registry.check_metadata_name(T::NAME).map_err(usage)?;
        Ok(registry.add_metadata(T::NAME, Some(TypeId::of::<T>()), Box::new(RustClass::<T>(PhantomData))))
    }

    /// Registers a Rust type as a class of instructions.
    pub fn register_instruction<T: InstructionClass>(&mut self) -> Result<ClassId> {
        let registry = self.open()?;
        registry.check_instruction_name(T::NAME).map_err(usage)?;
        Ok(registry.add_instruction(T::NAME, Some(TypeId::of::<T>()), Box::new(RustClass::<T>(PhantomData))))
    }

    /// Registers every class of a schema file; or none, if the file has an error.
    pub fn add_schema(&mut self, source: &Source) -> Result<()> {
        schema::add(self.open()?, source)
    }

    /// The id of the class of metadata that has this name.
    pub fn metadata_class(&self, name: &str) -> Option<ClassId> {
        Some(self.registry.metadata.get(name)?.id)
    }

    /// The id of the class of instructions that has this name.
    pub fn instruction_class(&self, name: &str) -> Option<ClassId> {
        Some(self.registry.instructions.get(name)?.id)
    }

    /// Like [`Module::read`], for a module that knows these classes.
    pub fn read(&self, source: &Source) -> Result<Module> {
        Module::read(source).map(|module| self.adopt(module))
    }

    /// Like [`Module::new`], for a module that knows these classes.
    pub fn new_module(&self, name: &str) -> Module {
        self.adopt(Module::new(name))
    }

    fn adopt(&self, mut module: Module) -> Module {
        self.is_frozen.store(true, Relaxed);
        module.library.registry = self.registry.clone();
        module
    }

    fn open(&mut self) -> Result<&mut Registry> {
        let registry = Arc::get_mut(&mut self.registry).filter(|_| !self.is_frozen.load(Relaxed));
        registry.ok_or_else(|| usage("this context is frozen: register every class before its first module".into()))
    }
}

fn usage(message: String) -> Error {
    Error::new(ErrorKind::Usage, message)
}

impl Registry {
    pub fn check_metadata_name(&self, name: &str) -> Result<(), String> {
        if name.is_empty() || name == "DIArgList" || debug_info::Class::from_keyword(name.as_bytes()).is_some() {
            return Err(format!("a class cannot be called `{name}`"));
        }
        if self.metadata.contains_key(name) { Err(format!("the class !{name} is registered twice")) } else { Ok(()) }
    }

    pub fn check_instruction_name(&self, name: &str) -> Result<(), String> {
        match name {
            "" => Err("an instruction needs a name".into()),
            _ if self.instructions.contains_key(name) => Err(format!("the instruction @{name} is registered twice")),
            _ => Ok(()),
        }
    }

    fn next_id(&self) -> ClassId {
        ClassId((self.metadata.len() + self.instructions.len()) as u32)
    }

    pub fn add_metadata(&mut self, name: &str, rust_type: Option<TypeId>, rule: Box<dyn MetadataRule>) -> ClassId {
        let id = self.next_id();
        self.metadata.insert(name.into(), Entry { id, rust_type, rule });
        id
    }

    pub fn add_instruction(
        &mut self,
        name: &str,
        rust_type: Option<TypeId>,
        rule: Box<dyn InstructionRule>,
    ) -> ClassId {
        let id = self.next_id();
        self.instructions.insert(name.into(), Entry { id, rust_type, rule });
        id
    }
}

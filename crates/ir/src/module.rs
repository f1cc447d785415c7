//! A module: its globals, the tables that they share, and access to bodies that are still unread.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::intern::Interner;
use crate::layout::LayoutCache;
use crate::{
    Attributes, Body, BodyState, Comdat, ComdatId, Constant, ConstantKind, Constants, DataLayout, Error, Global,
    GlobalId, LinkSummary, MetadataTable, Name, NamedMetadata, Names, Place, Record, Result, SyncScope, Table, Type,
    Types, Value,
};

/// Reads one function body on demand. Several threads may call it at once.
pub trait BodyReader: Send + Sync {
    fn read(&self, module: &Module, function: GlobalId, key: u32) -> Result<Body>;
}

/// `type target("name") { ... }`.
#[derive(Clone, Debug)]
pub struct TargetTypeInfo {
    pub ty: Type,
    pub properties: Record,
    pub place: Place,
}

#[derive(Default)]
pub struct Module {
    pub source_filename: Name,
    pub triple: Name,
    /// `module asm`, with a line feed after each line.
    pub assembly: Vec<u8>,
    pub summary: LinkSummary,
    pub names: Names,
    pub types: Types,
    pub constants: Constants,
    pub attributes: Attributes,
    pub metadata: MetadataTable,
    pub named_metadata: Vec<NamedMetadata>,
    pub target_types: Vec<TargetTypeInfo>,
    pub comdats: Table<ComdatId, Comdat>,
    /// Add and rename globals through the methods below, which keep the index by name.
    pub globals: Table<GlobalId, Global>,
    pub body_reader: Option<Box<dyn BodyReader>>,
    pub(crate) globals_by_name: FxHashMap<Name, GlobalId>,
    sync_scopes: Interner<Name>,
    data_layout: DataLayout,
    pub(crate) layouts: LayoutCache,
}

impl Module {
    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    pub fn set_data_layout(&mut self, layout: DataLayout) {
        self.data_layout = layout;
        self.layouts = LayoutCache::default();
    }

    pub fn add_global(&mut self, global: Global) -> Result<GlobalId> {
        self.claim_name(global.name, self.globals.next_id()).map_err(|error| error.at(global.place))?;
        Ok(self.globals.push(global))
    }

    pub fn rename_global(&mut self, global: GlobalId, name: Name) -> Result<()> {
        let old = self.globals[global].name;
        if old != name {
            self.claim_name(name, global)?;
            self.globals_by_name.remove(&old);
            self.globals[global].name = name;
        }
        Ok(())
    }

    fn claim_name(&mut self, name: Name, global: GlobalId) -> Result<()> {
        if !name.is_empty() && *self.globals_by_name.entry(name).or_insert(global) != global {
            return Err(Error::invalid(format!("@{} is defined twice", self.names.lossy(name))));
        }
        Ok(())
    }

    pub fn global_named(&self, name: Name) -> Option<GlobalId> {
        self.globals_by_name.get(&name).copied()
    }

    pub fn find_global(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        self.global_named(self.names.find(name)?)
    }

    #[inline]
    pub fn global_name(&self, global: GlobalId) -> &[u8] {
        &self.names[self.globals[global].name]
    }

    /// The address of a global, as a constant.
    pub fn address_of(&self, global: GlobalId) -> Constant {
        self.constants.intern(self.types.pointer(self.globals[global].address_space), ConstantKind::Global(global))
    }

    /// The global that `value` is the address of.
    #[inline]
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        self.constants[value.as_constant()?].as_global()
    }

    pub fn find_named_metadata(&self, name: &str) -> Option<&NamedMetadata> {
        let name = self.names.find(name)?;
        self.named_metadata.iter().find(|named| named.name == name)
    }

    /// The body of a function, or `None` for any other global. An unread body is read anew and is not kept, so
    /// that a walk over all functions needs memory for one at a time.
    pub fn body(&self, function: GlobalId) -> Result<Option<Cow<'_, Body>>> {
        match self.globals[function].as_function().map(|function| &function.body) {
            None | Some(BodyState::Declared) => Ok(None),
            Some(BodyState::Loaded(body)) => Ok(Some(Cow::Borrowed(body))),
            Some(&BodyState::Unread { key, .. }) => {
                let reader = self.body_reader.as_ref().expect("a module with unread bodies has a reader");
                Ok(Some(Cow::Owned(reader.read(self, function, key)?)))
            }
        }
    }

    /// The body of a function, read if need be and kept, for editing.
    pub fn body_mut(&mut self, function: GlobalId) -> Result<Option<&mut Body>> {
        if let Some(Cow::Owned(body)) = self.body(function)? {
            self.set_body(function, body);
        }
        match self.globals[function].as_function_mut().map(|function| &mut function.body) {
            Some(BodyState::Loaded(body)) => Ok(Some(body)),
            _ => Ok(None),
        }
    }

    pub fn set_body(&mut self, function: GlobalId, body: Body) {
        self.globals[function].as_function_mut().expect("a function").body = BodyState::Loaded(Box::new(body));
    }

    /// The scope that `syncscope("name")` means. The empty name is the whole system.
    pub fn sync_scope(&self, name: Name) -> Result<SyncScope> {
        match &self.names[name] {
            b"singlethread" => Ok(SyncScope::SINGLE_THREAD),
            b"" => Ok(SyncScope::SYSTEM),
            _ => u8::try_from(self.sync_scopes.intern(name) + 2)
                .map(SyncScope)
                .map_err(|_| Error::unsupported("a module may have at most 256 synchronisation scopes")),
        }
    }

    pub fn sync_scope_name(&self, scope: SyncScope) -> &[u8] {
        match scope {
            SyncScope::SINGLE_THREAD => b"singlethread",
            SyncScope::SYSTEM => b"",
            SyncScope(number) => &self.names[*self.sync_scopes.get(u32::from(number) - 2)],
        }
    }

    /// The property `key` of a target type.
    pub fn target_type_property(&self, ty: Type, key: &str) -> Option<&crate::Data> {
        self.target_types.iter().find(|info| info.ty == ty)?.properties.get(self.names.find(key)?)
    }
}

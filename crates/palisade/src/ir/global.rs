//! The module's header, its globals, and their attributes.

use std::borrow::Cow;

use palisade_ir as raw;

use super::{Global, Linkage, Type, Value, Visibility};
use crate::{Error, ErrorKind, Module, Result};

/// What sort of thing a [`Global`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GlobalKind {
    /// [`Module::function`] shows its body.
    Function,
    /// A variable that may be written.
    Variable,
    /// A variable that never changes.
    Constant,
    /// Another name for this address.
    Alias(Value),
    /// A function that this resolver chooses when the program is loaded.
    IFunc(Value),
}

/// Which part of a function or a call an attribute is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AttributeSlot {
    /// The whole function or call.
    Function,
    /// Its result.
    Result,
    /// A parameter or argument, counted from 0.
    Param(usize),
}

/// The header and the globals.
impl Module {
    /// The target triple; empty if the module names none.
    pub fn triple(&self) -> Cow<'_, str> {
        self.ir.names.lossy(self.ir.triple)
    }

    /// Sets the target triple.
    pub fn set_triple(&mut self, triple: &str) {
        self.ir.triple = self.ir.names.intern(triple);
    }

    /// The data layout; empty if the module states none.
    pub fn data_layout(&self) -> &str {
        self.ir.data_layout().as_str()
    }

    /// Sets the data layout. Do so before building: instructions take their alignment from it.
    pub fn set_data_layout(&mut self, layout: &str) -> Result<()> {
        let layout = raw::DataLayout::parse(layout).map_err(|error| Error::from_stage(&error))?;
        // Text that is still unread must get the alignments of the layout that it was written for.
        self.load_bodies()?;
        self.ir.set_data_layout(layout);
        Ok(())
    }

    /// Every global, in order. The iterator does not borrow the module.
    pub fn globals(&self) -> impl Iterator<Item = Global> + use<> {
        self.ir.globals.ids().map(|id| self.global_handle(id)).collect::<Vec<_>>().into_iter()
    }

    /// The global of this name, which is written without `@`.
    pub fn global(&self, name: impl AsRef<[u8]>) -> Option<Global> {
        Some(self.global_handle(self.ir.find_global(name)?))
    }

    /// Declares an external function. [`Self::edit`] gives it a body. It is an error if the name is taken.
    pub fn add_function(&mut self, name: impl AsRef<[u8]>, ty: Type) -> Result<Global> {
        if self.ir.types.as_function(self.raw_type(ty)).is_none() {
            return Err(Error::new(ErrorKind::Usage, format!("{} is no function type", self.type_name(ty))));
        }
        self.add_global(name.as_ref(), ty, raw::GlobalKind::Function(raw::Function::default()))
    }

    /// Adds an external variable. Without an initializer it is only declared.
    pub fn add_variable(&mut self, name: impl AsRef<[u8]>, ty: Type, initializer: Option<Value>) -> Result<Global> {
        let initializer = initializer.map(|initializer| self.raw_constant(initializer));
        self.add_global(
            name.as_ref(),
            ty,
            raw::GlobalKind::Variable(raw::Variable { initializer, ..Default::default() }),
        )
    }

    /// Adds a private variable that always holds `value`. The name may be empty.
    pub fn add_constant(&mut self, name: impl AsRef<[u8]>, value: Value) -> Result<Global> {
        let variable =
            raw::Variable { initializer: Some(self.raw_constant(value)), is_constant: true, ..Default::default() };
        let global = self.add_global(name.as_ref(), self.constant_type(value), raw::GlobalKind::Variable(variable))?;
        self.set_linkage(global, Linkage::Private);
        Ok(global)
    }

    /// Adds another name for the constant address `target`, where a `ty` is.
    pub fn add_alias(&mut self, name: impl AsRef<[u8]>, ty: Type, target: Value) -> Result<Global> {
        self.add_global(name.as_ref(), ty, raw::GlobalKind::Alias { aliasee: self.raw_constant(target) })
    }

    fn add_global(&mut self, name: &[u8], ty: Type, kind: raw::GlobalKind) -> Result<Global> {
        let global = raw::Global::new(self.symbol_name(name)?, self.raw_type(ty), kind);
        let added = self.ir_mut().add_global(global);
        Ok(self.global_handle(self.blame(added)?))
    }

    fn symbol_name(&self, name: &[u8]) -> Result<raw::Name> {
        if name.contains(&0) {
            return Err(Error::new(ErrorKind::Usage, "a name cannot contain a zero byte"));
        }
        Ok(self.ir.names.intern(name))
    }

    /// Removes the globals for which `keep` says no. Any use of one becomes poison.
    ///
    /// All handles of globals, and of what is in their bodies, end here: look them up again.
    pub fn retain_globals(&mut self, mut keep: impl FnMut(&Self, Global) -> bool) -> Result<()> {
        let kept: raw::Table<raw::GlobalId, bool> = self.globals().map(|global| keep(self, global)).collect();
        let removed = self.ir_mut().retain_globals(|id| kept[id]);
        self.blame(removed).map(|()| self.library.owners.renumber_globals())
    }

    fn header(&self, global: Global) -> &raw::Global {
        &self.ir.globals[self.raw_global(global)]
    }

    pub(super) fn header_mut(&mut self, global: Global) -> &mut raw::Global {
        let id = self.raw_global(global);
        &mut self.ir_mut().globals[id]
    }

    /// The name of a global, without `@`; empty if it only has a number. Bytes that are not UTF-8 are replaced.
    pub fn name(&self, global: Global) -> Cow<'_, str> {
        self.ir.names.lossy(self.header(global).name)
    }

    /// Renames a global. It is an error if the name is taken.
    pub fn rename(&mut self, global: Global, name: impl AsRef<[u8]>) -> Result<()> {
        let (id, name) = (self.raw_global(global), self.symbol_name(name.as_ref())?);
        let renamed = self.ir_mut().rename_global(id, name);
        self.blame(renamed)
    }

    /// What sort of thing a global is.
    pub fn global_kind(&self, global: Global) -> GlobalKind {
        match self.header(global).kind {
            raw::GlobalKind::Function(_) => GlobalKind::Function,
            raw::GlobalKind::Variable(raw::Variable { is_constant: true, .. }) => GlobalKind::Constant,
            raw::GlobalKind::Variable(_) => GlobalKind::Variable,
            raw::GlobalKind::Alias { aliasee } => GlobalKind::Alias(self.constant_handle(aliasee)),
            raw::GlobalKind::IFunc { resolver } => GlobalKind::IFunc(self.constant_handle(resolver)),
        }
    }

    /// The type of the variable or function, not of its address.
    pub fn value_type(&self, global: Global) -> Type {
        self.type_handle(self.header(global).value_type)
    }

    /// Whether the global is a function without a body, or a variable without an initializer.
    pub fn is_declaration(&self, global: Global) -> bool {
        self.header(global).is_declaration()
    }

    /// The first value of a variable.
    pub fn initializer(&self, global: Global) -> Option<Value> {
        Some(self.constant_handle(self.header(global).as_variable()?.initializer?))
    }

    /// Sets the first value of a variable.
    pub fn set_initializer(&mut self, variable: Global, initializer: Option<Value>) {
        let initializer = initializer.map(|initializer| self.raw_constant(initializer));
        let raw::GlobalKind::Variable(variable) = &mut self.header_mut(variable).kind else {
            panic!("only a variable has an initializer");
        };
        variable.initializer = initializer;
    }

    /// The linkage of a global.
    pub fn linkage(&self, global: Global) -> Linkage {
        Linkage::of(self.header(global).linkage)
    }

    /// Sets the linkage. A global that becomes internal or private loses its visibility, which it cannot have.
    pub fn set_linkage(&mut self, global: Global, linkage: Linkage) {
        let header = self.header_mut(global);
        header.linkage = linkage.raw();
        if header.linkage.is_local() {
            (header.visibility, header.dll_storage) = (raw::Visibility::Default, None);
        }
    }

    /// The visibility of a global.
    pub fn visibility(&self, global: Global) -> Visibility {
        Visibility::of(self.header(global).visibility)
    }

    /// Sets the visibility.
    pub fn set_visibility(&mut self, global: Global, visibility: Visibility) {
        self.header_mut(global).visibility = visibility.raw();
    }

    /// The section of a global; empty for the usual one.
    pub fn section(&self, global: Global) -> Cow<'_, str> {
        self.ir.names.lossy(self.header(global).section)
    }

    /// Sets the section.
    pub fn set_section(&mut self, global: Global, section: &str) {
        self.header_mut(global).section = self.ir.names.intern(section);
    }

    /// The alignment in bytes that a global states.
    pub fn alignment(&self, global: Global) -> Option<u64> {
        self.header(global).align.map(raw::Align::bytes)
    }

    /// Sets the alignment, which must be a power of two up to 2^32.
    pub fn set_alignment(&mut self, global: Global, bytes: u64) {
        self.header_mut(global).align = Some(align(bytes));
    }

    /// Sets the routine that unwinding asks about a function's landing pads.
    pub fn set_personality(&mut self, function: Global, personality: Option<Value>) {
        self.function_mut(function).personality = personality.map(|personality| self.raw_constant(personality));
    }

    fn function_mut(&mut self, function: Global) -> &mut raw::Function {
        self.header_mut(function).as_function_mut().expect("this global must be a function")
    }

    /// Whether a function has the attribute with this keyword, or the string attribute with this key.
    pub fn has_attribute(&self, function: Global, slot: AttributeSlot, key: &str) -> bool {
        self.header(function).as_function().is_some_and(|function| self.list_has(function.attributes, slot, key))
    }

    /// The value of a function's string attribute, such as `target-cpu`.
    pub fn string_attribute(&self, function: Global, key: &str) -> Option<Cow<'_, str>> {
        let set = self.ir.attributes.of_function(self.header(function).as_function()?.attributes);
        set.string(&self.ir.names, key).map(String::from_utf8_lossy)
    }

    /// Adds attributes to a function. They are written as in text: `nounwind memory(read)`.
    pub fn add_attributes(&mut self, function: Global, slot: AttributeSlot, text: &str) -> Result<()> {
        let list = self.function_mut(function).attributes;
        self.function_mut(function).attributes = self.list_with(list, slot, text)?;
        Ok(())
    }

    /// Removes the attribute with this keyword or key from a function.
    pub fn remove_attribute(&mut self, function: Global, slot: AttributeSlot, key: &str) {
        let list = self.function_mut(function).attributes;
        let changed = self.changed_list(list, slot, |all| all.retain(|attribute| !self.is_named(attribute, key)));
        self.function_mut(function).attributes = changed;
    }

    fn is_named(&self, attribute: &raw::Attribute, key: &str) -> bool {
        match attribute {
            raw::Attribute::String(own, _) => self.ir.names[*own] == *key.as_bytes(),
            _ => attribute.kind().is_some_and(|kind| kind.keyword() == key),
        }
    }

    fn in_slot(&self, list: raw::AttrList, slot: AttributeSlot) -> &[raw::Attribute] {
        let list = &self.ir.attributes[list];
        let set = match slot {
            AttributeSlot::Function => list.function,
            AttributeSlot::Result => list.result,
            AttributeSlot::Param(index) => list.param(index),
        };
        self.ir.attributes[set].attributes()
    }

    pub(super) fn list_has(&self, list: raw::AttrList, slot: AttributeSlot, key: &str) -> bool {
        self.in_slot(list, slot).iter().any(|attribute| self.is_named(attribute, key))
    }

    pub(super) fn list_with(&self, list: raw::AttrList, slot: AttributeSlot, text: &str) -> Result<raw::AttrList> {
        let position = match slot {
            AttributeSlot::Function => raw::AttrPositions::FUNCTION,
            AttributeSlot::Result => raw::AttrPositions::RESULT,
            AttributeSlot::Param(_) => raw::AttrPositions::PARAM,
        };
        let added = palisade_text::read_attributes(&self.ir, text, position);
        let added = added.map_err(|error| Error::new(ErrorKind::Usage, format!("in `{text}`: {error}")))?;
        Ok(self.changed_list(list, slot, |all| all.extend(added)))
    }

    fn changed_list(
        &self,
        list: raw::AttrList,
        slot: AttributeSlot,
        change: impl FnOnce(&mut Vec<raw::Attribute>),
    ) -> raw::AttrList {
        let mut all = self.in_slot(list, slot).to_vec();
        change(&mut all);
        let (attributes, set) = (&self.ir.attributes, self.ir.attributes.set(&self.ir.names, all));
        let old = &attributes[list];
        let (mut function, mut result, mut params) = (old.function, old.result, old.params.to_vec());
        match slot {
            AttributeSlot::Function => function = set,
            AttributeSlot::Result => result = set,
            AttributeSlot::Param(index) => {
                params.resize(params.len().max(index + 1), raw::AttrSet::EMPTY);
                params[index] = set;
            }
        }
        attributes.list(function, result, &params)
    }
}

#[track_caller]
pub(super) fn align(bytes: u64) -> raw::Align {
    raw::Align::from_bytes(bytes).expect("an alignment must be a power of two, at most 2^32")
}

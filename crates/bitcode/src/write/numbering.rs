//! Gives a number to all that bodies share. Numbers follow the order of first use, and never the IR's own indices,
//! which depend on timing.

use std::hash::Hash;

use palisade_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{Item, arrange, spelt};
use super::metadata::MetadataNumbering;
use super::{Definition, attributes};

/// Distinct items, each with its position.
pub struct Numbered<T> {
    items: Vec<T>,
    positions: FxHashMap<T, u32>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), positions: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbered<T> {
    /// Returns whether the item is new.
    pub fn add(&mut self, item: T) -> bool {
        let next = self.items.len() as u32;
        let is_new = *self.positions.entry(item).or_insert(next) == next;
        self.items.extend(is_new.then_some(item));
        is_new
    }

    #[inline]
    pub fn find(&self, item: T) -> Option<u64> {
        self.positions.get(&item).map(|&position| position.into())
    }

    #[inline]
    pub fn id(&self, item: T) -> u64 {
        self.find(item).expect("everything is numbered before it is written")
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Renumbers the items. Those with equal keys keep their order.
    pub fn sort_by_key(&mut self, key: impl FnMut(&T) -> u64) {
        self.items.sort_by_cached_key(key);
        self.positions.extend(self.items.iter().copied().zip(0..));
    }
}

#[derive(Default)]
pub struct Numbering {
    pub types: Numbered<Type>,
    pub attribute_lists: Numbered<AttrList>,
    pub attribute_groups: Numbered<(u64, AttrSet)>,
    /// The constants that globals and metadata need. A body numbers the rest for itself.
    pub constants: Numbered<Item>,
    pub metadata: MetadataNumbering,
    pub metadata_kinds: Numbered<Name>,
    pub bundle_tags: Numbered<Name>,
    pub sync_scopes: Numbered<SyncScope>,
    /// Whether the module needs any of Palisade's own records.
    pub is_extended: bool,
    /// The constants whose types have been numbered.
    typed: FxHashSet<Constant>,
}

impl Numbering {
    pub fn new(module: &Module, definitions: &[Definition]) -> Result<Self> {
        let mut numbering = Self::default();
        numbering.sync_scopes.add(SyncScope::SINGLE_THREAD);
        numbering.sync_scopes.add(SyncScope::SYSTEM);
        for global in module.globals.iter() {
            numbering.add_global(module, global).map_err(|error| error.at(global.place))?;
        }
        for info in &module.target_types {
            numbering.add_type(module, info.ty);
            numbering.add_data(module, &info.properties)?;
        }
        for &node in module.named_metadata.iter().flat_map(|named| &named.operands) {
            numbering.add_metadata(module, node)?;
        }
        for definition in definitions {
            numbering.add_body(module, &definition.body)?;
        }
        arrange(module, &numbering.types, &mut numbering.constants);
        Ok(numbering)
    }

    /// The value id of a global, or of a constant that is not private to a body.
    #[inline]
    pub fn find_constant(&self, module: &Module, item: Item) -> Option<u64> {
        match module.constants[item.constant].as_global() {
            Some(global) => Some(global.0.into()),
            None => Some(module.globals.len() as u64 + self.constants.find(item)?),
        }
    }

    pub fn constant(&self, module: &Module, constant: Constant) -> u64 {
        self.find_constant(module, constant.into()).expect("everything is numbered before it is written")
    }

    /// The id of an attribute list plus one, or 0 for the empty list.
    pub fn attributes(&self, list: AttrList) -> u64 {
        self.attribute_lists.find(list).map_or(0, |id| id + 1)
    }

    fn add_global(&mut self, module: &Module, global: &Global) -> Result<()> {
        self.add_type(module, global.value_type);
        self.add_type(module, module.types.pointer(global.address_space));
        self.add_attributes(module, attributes::of_global(module, global))?;
        let constants = match &global.kind {
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Function(function) => [function.prefix, function.prologue, function.personality],
            GlobalKind::Alias { aliasee: own } | GlobalKind::IFunc { resolver: own } => [Some(*own), None, None],
        };
        constants.into_iter().flatten().for_each(|constant| self.add_constant(module, constant));
        global.attachments.iter().try_for_each(|&attachment| self.add_attachment(module, attachment))
    }

    pub fn add_type(&mut self, module: &Module, ty: Type) {
        if self.types.find(ty).is_some() {
            return;
        }
        let (first, rest) = match module.types.kind(ty) {
            TypeKind::Array { element, .. } | TypeKind::Vector(VectorType { element, .. }) => (Some(element), &[][..]),
            TypeKind::Function(function) => (Some(&function.result), &function.params[..]),
            TypeKind::Target(target) => (None, &target.types[..]),
            _ => (None, module.types.as_struct(ty).map_or(&[][..], |body| &body.fields)),
        };
        for &member in first.into_iter().chain(rest) {
            self.add_type(module, member);
        }
        self.types.add(ty);
    }

    fn add_attributes(&mut self, module: &Module, list: AttrList) -> Result<()> {
        if list == AttrList::EMPTY || !self.attribute_lists.add(list) {
            return Ok(());
        }
        for group in attributes::groups(&module.attributes[list]) {
            if !self.attribute_groups.add(group) {
                continue;
            }
            for attribute in module.attributes[group.1].attributes() {
                match *attribute {
                    Attribute::Type(_, ty) => self.add_type(module, ty),
                    Attribute::String(key, value) if [key, value].iter().any(|&own| module.names[own].contains(&0)) => {
                        return Err(Error::unsupported("bitcode has no way to write a zero byte in an attribute"));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    pub fn add_constant(&mut self, module: &Module, constant: Constant) {
        self.add_types_of(module, constant);
        Item::from(constant).add_to(&mut self.constants, module, &|_| false);
    }

    fn add_types_of(&mut self, module: &Module, constant: Constant) {
        if !self.typed.insert(constant) {
            return;
        }
        let data = spelt(module, constant);
        self.add_type(module, data.ty);
        if let ConstantKind::Expr(expr) = &data.kind
            && let Op::GetElementPtr { source, .. } = expr.op
        {
            self.add_type(module, source);
        }
        for &operand in data.operands() {
            self.add_types_of(module, operand);
        }
    }

    fn add_attachment(&mut self, module: &Module, attachment: Attachment) -> Result<()> {
        self.metadata_kinds.add(attachment.kind);
        self.add_metadata(module, attachment.node)
    }

    fn add_body(&mut self, module: &Module, body: &Body) -> Result<()> {
        for inst in body.all_insts() {
            self.add_inst(module, body, inst).map_err(|error| error.at(body.place(inst)))?;
        }
        Ok(())
    }

    fn add_inst(&mut self, module: &Module, body: &Body, inst: InstId) -> Result<()> {
        let Inst { op, ty, .. } = body.insts[inst];
        self.add_type(module, ty);
        match op {
            Op::Alloca { allocated: ty, .. } | Op::GetElementPtr { source: ty, .. } => self.add_type(module, ty),
            Op::Load(access) | Op::Store(access) | Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access) => {
                self.sync_scopes.add(access.scope);
            }
            Op::Fence(_, scope) => _ = self.sync_scopes.add(scope),
            Op::Call(id) | Op::Invoke(id) | Op::CallBr(id) | Op::Ext(id) => self.add_site(module, &body.calls[id])?,
            _ => {}
        }
        for &operand in body.operands(inst) {
            if let Some(&MetadataOperand::Module(id)) = operand.as_metadata().map(|id| &body.metadata_operands[id]) {
                self.add_metadata(module, id)?;
            }
            for constant in unwrapped(body, &operand).iter().filter_map(|value| value.as_constant()) {
                self.add_types_of(module, constant);
            }
        }
        if let Some(location) = body.location(inst) {
            self.add_location(module, body.locations[location], op)?;
        }
        body.attachments(inst).try_for_each(|attachment| self.add_attachment(module, attachment))
    }

    fn add_site(&mut self, module: &Module, site: &CallSite) -> Result<()> {
        self.add_type(module, site.function_type);
        self.add_attributes(module, site.attributes)?;
        site.bundles.iter().for_each(|bundle| _ = self.bundle_tags.add(bundle.tag));
        let Some(ext) = &site.ext else { return Ok(()) };
        self.metadata.strings.add(ext.name);
        self.add_data(module, &ext.constants)
    }

    fn add_location(&mut self, module: &Module, location: Location, op: Op) -> Result<()> {
        match (location, op) {
            (_, Op::Debug(_)) => {
                let node = self.metadata.make_location(module, location);
                self.add_metadata(module, node)
            }
            (Location::Node(node), _) if module.location_fields(location).is_none() => {
                self.add_attachment(module, Attachment { kind: module.names.intern("dbg"), node })
            }
            _ => {
                let scopes =
                    module.location_fields(location).into_iter().flat_map(|own| [Some(own.scope), own.inlined_at]);
                scopes.flatten().try_for_each(|scope| self.add_metadata(module, scope))
            }
        }
    }
}

/// The values inside an operand of type `metadata`, or else the operand itself.
pub fn unwrapped<'a>(body: &'a Body, operand: &'a Value) -> &'a [Value] {
    match operand.as_metadata().map(|id| &body.metadata_operands[id]) {
        None => std::slice::from_ref(operand),
        Some(MetadataOperand::Module(_)) => &[],
        Some(MetadataOperand::Value(value)) => std::slice::from_ref(value),
        Some(MetadataOperand::ArgList(values)) => values,
    }
}

//! The state of the work: which node has which entry, the queue of entries to describe, and the attributes that many
//! kinds of entry share.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use gimli::{DwAt, DwTag};
use palisade_ir::debug_info::{Class, Key, Node};
use palisade_ir::{Error, GlobalId, Metadata, MetadataId, Module, Name, Result, Table};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::flags;
use crate::section::{Part, Section, until_zero};
use crate::tree::{EntryId, Tree, UnitId};
use crate::units::Unit;

/// Nodes may share lists of members or parameters, but entries cannot, so a small module could ask for a huge tree.
const ENTRIES_PER_NODE: usize = 64;
const ENTRIES_FOR_ANY_MODULE: usize = 1 << 20;

/// A node, and a unit if each unit has an entry of its own for the node.
type HomeKey = (MetadataId, Option<UnitId>);

/// A global that holds a variable or a piece of it, if any does, and the expression that says how.
pub type Holder = (Option<GlobalId>, Option<MetadataId>);

pub struct Describer<'a> {
    pub module: &'a Module,
    pub address_bytes: u8,
    pub tree: Tree,
    pub units: Table<UnitId, Unit<'a>>,
    pub unit_ids: FxHashMap<MetadataId, UnitId>,
    /// The entry by which others refer to a node: its home. `None` while the homes of its scopes are being made.
    homes: FxHashMap<HomeKey, Option<EntryId>>,
    /// Each entry follows its parent.
    pending: VecDeque<(EntryId, MetadataId)>,
    /// The subprograms that were inlined somewhere. Their homes are abstract: they have no code.
    pub inlined: FxHashSet<MetadataId>,
    /// The parameters of abstract subprograms, which are met in any order, each with its position.
    pub parameters: FxHashMap<EntryId, Vec<(u64, EntryId)>>,
    pub holders: FxHashMap<MetadataId, SmallVec<[Holder; 1]>>,
    string_offsets: FxHashMap<Name, u32>,
    pub strings: Section,
    pub range_lists: Section,
    pub location_lists: Section,
    /// Holds an expression until its length is known.
    pub scratch: Section,
}

impl<'a> Describer<'a> {
    pub fn new(module: &'a Module, address_bytes: u8) -> Self {
        Self {
            module,
            address_bytes,
            tree: Tree::default(),
            units: Table::default(),
            unit_ids: FxHashMap::default(),
            homes: FxHashMap::default(),
            pending: VecDeque::new(),
            inlined: FxHashSet::default(),
            parameters: FxHashMap::default(),
            holders: FxHashMap::default(),
            string_offsets: FxHashMap::default(),
            strings: Section::default(),
            range_lists: Section::default(),
            location_lists: Section::default(),
            scratch: Section::default(),
        }
    }

    /// The home of a node. If it is new, it goes in the home of its scope, and as far as possible in `unit`.
    pub fn home(&mut self, id: MetadataId, mut unit: UnitId) -> EntryId {
        let mut path = SmallVec::<[_; 4]>::new();
        let (mut next, mut outer) = (Some(id), None);
        while let Some(id) = next
            && let Some(node) = self.module.debug_node(id)
            && !matches!(node.class, Class::CompileUnit | Class::File)
        {
            let key = home_key(id, node, unit);
            match self.homes.entry(key) {
                Entry::Occupied(known) => {
                    outer = *known.get();
                    break;
                }
                Entry::Vacant(slot) => slot.insert(None),
            };
            let own_unit = self.own_unit(node);
            unit = own_unit.unwrap_or(unit);
            next = self.scope_of(node, unit);
            path.push((key, node, own_unit));
        }
        let mut entry = outer.unwrap_or(self.units[unit].root);
        for (key, node, own_unit) in path.into_iter().rev() {
            // A definition must be in the unit that has its code, though its class may be in another.
            if let Some(unit) = own_unit.filter(|&unit| unit != self.tree.unit(entry)) {
                entry = self.units[unit].root;
            }
            if node.class != Class::LexicalBlockFile {
                entry = self.add_home(key.0, node, entry);
            }
            self.homes.insert(key, Some(entry));
        }
        entry
    }

    fn add_home(&mut self, id: MetadataId, node: Node, parent: EntryId) -> EntryId {
        let entry = self.tree.add(parent);
        self.pending.push_back((entry, id));
        if node.class == Class::LocalVariable && node.flag(Key::Arg) && !self.tree.was_opened(parent) {
            self.parameters.entry(parent).or_default().push((node.number(Key::Arg), entry));
        }
        entry
    }

    pub fn has_home(&self, id: MetadataId) -> bool {
        self.homes.contains_key(&(id, None))
    }

    /// The unit that a subprogram's definition names.
    pub fn own_unit(&self, node: Node) -> Option<UnitId> {
        let unit = if node.class == Class::Subprogram { node.reference(Key::Unit) } else { None };
        self.unit_ids.get(&unit?).copied()
    }

    fn scope_of(&self, node: Node, unit: UnitId) -> Option<MetadataId> {
        // The declaration says where the subprogram belongs.
        let is_apart = node.class == Class::Subprogram && node.reference(Key::Declaration).is_some();
        node.reference(Key::Scope).filter(|_| !is_apart && self.units[unit].is_full)
    }

    /// Gives a node an entry as the next child of `parent`. The node may have other entries.
    pub fn add_member(&mut self, id: MetadataId, parent: EntryId) -> EntryId {
        let entry = self.tree.add(parent);
        self.tree.attach(entry);
        self.pending.push_back((entry, id));
        entry
    }

    /// Makes a node's home the next child of `parent`, unless it has a home elsewhere.
    pub fn add_home_member(&mut self, id: MetadataId, parent: EntryId) {
        match self.homes.get(&(id, None)) {
            Some(&Some(home)) if self.tree.parent(home) == Some(parent) => self.tree.attach(home),
            Some(_) => {}
            None => {
                let home = self.add_member(id, parent);
                self.homes.insert((id, None), Some(home));
            }
        }
    }

    /// Describes every entry that is still empty, and all that those refer to.
    pub fn describe_pending(&mut self) -> Result<()> {
        let limit = self.tree.entry_count() + ENTRIES_FOR_ANY_MODULE + ENTRIES_PER_NODE * self.module.metadata.len();
        while let Some((entry, id)) = self.pending.pop_front() {
            if !self.tree.was_opened(entry) {
                self.describe_node(entry, id);
            }
            if self.tree.entry_count() > limit {
                let message =
                    format!("debug information may need at most {ENTRIES_PER_NODE} DWARF entries for each node");
                return Err(Error::unsupported(message));
            }
        }
        Ok(())
    }

    fn describe_node(&mut self, entry: EntryId, id: MetadataId) {
        let Some(node) = self.module.debug_node(id) else {
            return self.tree.open(entry, gimli::DW_TAG_unspecified_type);
        };
        match node.class {
            Class::BasicType => self.basic_type(entry, node),
            Class::DerivedType => self.derived_type(entry, node),
            Class::CompositeType => self.composite_type(entry, node),
            Class::SubroutineType => self.subroutine_type(entry, node),
            Class::Subprogram => self.subprogram_without_code(entry, id, node),
            Class::LexicalBlock => self.tree.open(entry, gimli::DW_TAG_lexical_block),
            Class::LocalVariable => self.local_variable(entry, node),
            Class::GlobalVariable => self.global_variable(entry, id, node),
            Class::Namespace | Class::Module => self.namespace(entry, node),
            Class::ImportedEntity => self.import(entry, node),
            // The types of Fortran and Ada.
            _ => {
                self.tree.open(entry, gimli::DW_TAG_unspecified_type);
                self.name(node);
            }
        }
    }

    pub fn node(&self, owner: Node, key: Key) -> Option<Node<'a>> {
        self.module.debug_node(owner.reference(key)?)
    }

    /// The debug-info nodes in the tuple that a field refers to.
    pub fn nodes(&self, owner: Node, key: Key) -> impl Iterator<Item = (MetadataId, Node<'a>)> + use<'a> {
        let module = self.module;
        items(module, owner, key).filter_map(move |id| Some((id, module.debug_node(id)?)))
    }

    /// Adds a string attribute, unless the string is empty.
    pub fn string(&mut self, attribute: DwAt, name: Name) {
        if name.is_empty() {
            return;
        }
        let offset = *self.string_offsets.entry(name).or_insert_with(|| {
            let (offset, text) = (self.strings.size(), until_zero(&self.module.names[name]));
            // This byte keeps a symbol's name from being mangled, and is no part of it.
            self.strings.bytes.extend_from_slice(text.strip_prefix(b"\x01").unwrap_or(text));
            self.strings.byte(0);
            offset
        });
        self.tree.attribute(attribute, gimli::DW_FORM_strp).offset(Part::Strings, offset);
    }

    pub fn name(&mut self, node: Node) {
        self.string(gimli::DW_AT_name, node.string(Key::Name));
    }

    /// Adds a reference to the home of a node, if there is a node.
    pub fn refer(&mut self, attribute: DwAt, target: Option<MetadataId>) {
        if let Some(target) = target.filter(|&target| self.module.debug_node(target).is_some()) {
            let home = self.home(target, self.tree.open_unit());
            self.tree.reference(attribute, home);
        }
    }

    pub fn file(&mut self, attribute: DwAt, file: Option<MetadataId>) {
        let number = self.units[self.tree.open_unit()].lines.file_number(file);
        self.tree.number(attribute, number);
    }

    pub fn source_line(&mut self, node: Node) {
        if node.flag(Key::Line) {
            self.file(gimli::DW_AT_decl_file, node.reference(Key::File));
            self.tree.number(gimli::DW_AT_decl_line, node.number(Key::Line));
        }
    }

    pub fn accessibility(&mut self, node: Node) {
        self.tree
            .number_unless_zero(gimli::DW_AT_accessibility, flags::accessibility(node).map_or(0, |to| to.0.into()));
    }

    pub fn alignment(&mut self, node: Node) {
        self.tree.number_unless_zero(gimli::DW_AT_alignment, node.number(Key::Align) / 8);
    }
}

fn home_key(id: MetadataId, node: Node, unit: UnitId) -> HomeKey {
    (id, matches!(node.class, Class::Namespace | Class::Module | Class::ImportedEntity).then_some(unit))
}

/// The operands of the tuple that a field refers to.
pub fn operands<'a>(module: &'a Module, owner: Node, key: Key) -> &'a [Option<MetadataId>] {
    owner.reference(key).and_then(|list| module.metadata.get(list)).map_or(&[], Metadata::operands)
}

/// The same, less those that are null.
pub fn items<'a>(module: &'a Module, owner: Node, key: Key) -> impl Iterator<Item = MetadataId> + use<'a> {
    operands(module, owner, key).iter().flatten().copied()
}

pub fn tag(node: Node) -> DwTag {
    DwTag(node.number(Key::Tag) as u16)
}

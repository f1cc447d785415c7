//! The sets of a module and their members, from `bitset` constants and `!type` attachments alike.

use palisade_ir::*;
use rustc_hash::FxHashMap;

use crate::build::locate;
use crate::names::{self, Language, TypeId};

define_id! {
    pub struct SetId = "set"
}

/// How the IR refers to a set.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spelling {
    Constant(GlobalId),
    Name(Name),
    Number(u64),
    /// Any other metadata is a set that no other unit can name.
    Node(MetadataId),
}

/// What the members of a set are. The run-time support knows these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    /// Member functions that are not virtual.
    Method,
    /// The address points of vtables.
    Class,
    /// The entries of vtables, which a pointer to a virtual member function selects.
    Slot,
    /// Only the members themselves are known to be right.
    Other,
}

pub struct Set {
    /// The same in every unit that has the set.
    pub key: u64,
    pub spelling: Spelling,
    pub kind: Kind,
    pub members: Vec<(GlobalId, u64)>,
}

pub struct Sets {
    pub all: Table<SetId, Set>,
    pub language: Language,
    pub unit: u64,
    by_spelling: FxHashMap<Spelling, SetId>,
    by_key: FxHashMap<u64, SetId>,
}

impl Spelling {
    pub fn of_metadata(module: &Module, id: MetadataId) -> Self {
        match module.metadata[id] {
            Metadata::String(name) => Self::Name(name),
            _ => module.metadata_number(id).map_or(Self::Node(id), Self::Number),
        }
    }

    pub fn type_id(self, module: &Module) -> Option<TypeId<'_>> {
        if let Self::Name(name) = self { TypeId::parse(&module.names[name]) } else { None }
    }
}

impl Sets {
    /// `unit` tells the module from others. With `for_checks`, the variants of a type that no check tests are left out.
    pub fn find(module: &Module, unit: u64, for_checks: bool) -> Result<Self> {
        let (all, by_spelling, by_key) = Default::default();
        let mut sets = Self { all, language: Language::of(module), unit, by_spelling, by_key };
        for (id, global) in module.globals.entries() {
            let added =
                if global.is_bitset() { sets.add_listed(module, id) } else { sets.add_typed(module, id, for_checks) };
            added.map_err(|error| error.within(format_args!("in {}", module.display_global(id))).at(global.place))?;
        }
        Ok(sets)
    }

    fn add_listed(&mut self, module: &Module, constant: GlobalId) -> Result<()> {
        let set = self.intern(module, Spelling::Constant(constant));
        let list = module.globals[constant].as_variable().and_then(|variable| variable.initializer);
        for &member in list.map_or(&[][..], |list| module.constants[list].operands()) {
            let unknown = || Error::unsupported("a member whose offset is not a plain number is not supported");
            self.all[set].members.push(locate(module, member).ok_or_else(unknown)?);
        }
        Ok(())
    }

    fn add_typed(&mut self, module: &Module, id: GlobalId, for_checks: bool) -> Result<()> {
        let global = &module.globals[id];
        // The unit that defines a variable makes it a member.
        if global.as_variable().is_some() && !global.is_emitted() {
            return Ok(());
        }
        let attachments = global.attachments.iter().filter(|attachment| &module.names[attachment.kind] == b"type");
        let types = attachments.map(|attachment| match *module.metadata[attachment.node].operands() {
            [Some(offset), Some(set)] => Some((module.metadata_number(offset)?, Spelling::of_metadata(module, set))),
            _ => None,
        });
        let types = types.collect::<Option<Vec<_>>>();
        let types = types.ok_or_else(|| Error::invalid("!type must hold an offset and an identifier"))?;
        let has_normalized = types.iter().any(|row| row.1.type_id(module).is_some_and(|id| id.is_normalized));
        for (offset, spelling) in types {
            let is_variant = match spelling.type_id(module) {
                Some(id) => id.is_generalized || (has_normalized && !id.is_normalized),
                None => matches!(spelling, Spelling::Number(_)) && has_normalized,
            };
            if !(for_checks && is_variant) {
                let set = self.intern(module, spelling);
                self.all[set].members.push((id, offset));
            }
        }
        Ok(())
    }

    /// Call it in the order of the module, which numbers the sets that have no name.
    pub fn intern(&mut self, module: &Module, spelling: Spelling) -> SetId {
        if let Some(&known) = self.by_spelling.get(&spelling) {
            return known;
        }
        let type_id = spelling.type_id(module);
        let key = match spelling {
            _ if let Some(id) = &type_id => id.key(),
            Spelling::Name(name) => names::key("type", &module.names[name]),
            Spelling::Number(number) => names::key("number", number.to_le_bytes()),
            Spelling::Constant(id) if !module.globals[id].linkage.is_local() && !module.global_name(id).is_empty() => {
                names::key("constant", module.global_name(id))
            }
            _ => names::key("local", format!("{:x} {}", self.unit, self.all.len())),
        };
        let kind = type_id.map_or(Kind::Other, |id| id.kind());
        let set = Set { key, spelling, kind, members: Vec::new() };
        let id = *self.by_key.entry(key).or_insert_with(|| self.all.push(set));
        self.by_spelling.insert(spelling, id);
        id
    }

    pub fn id(&self, spelling: Spelling) -> SetId {
        self.by_spelling[&spelling]
    }

    /// A set that has no telling name is judged by its members.
    pub fn kind(&self, module: &Module, id: SetId) -> Kind {
        match (self.all[id].kind, self.all[id].spelling, self.all[id].members.first()) {
            (Kind::Other, Spelling::Node(_), Some(&(first, _))) if module.globals[first].as_function().is_some() => {
                Kind::Method
            }
            (kind, ..) => kind,
        }
    }

    /// What messages call a set.
    pub fn describe(&self, module: &Module, id: SetId) -> String {
        let set = &self.all[id];
        match set.spelling {
            spelling if let Some(id) = spelling.type_id(module) => id.describe(self.language),
            Spelling::Constant(id) => module.display_global(id).to_string(),
            Spelling::Name(name) => module.names.lossy(name).into_owned(),
            Spelling::Number(number) => format!("type {number}"),
            Spelling::Node(_) => {
                // Of a hierarchy's vtables, the base's has the fewest types.
                let plainest = set.members.iter().min_by_key(|member| module.globals[member.0].attachments.len());
                let example = plainest.map(|member| names::demangle(module.global_name(member.0)));
                format!("a local type{}", example.map_or(String::new(), |name| format!(" such as that of {name}")))
            }
        }
    }
}

/// Refuses a member that cannot be moved into a table.
pub fn check_member(module: &Module, id: GlobalId, offset: u64) -> Result<()> {
    let global = &module.globals[id];
    let size = module.layout(global.value_type).map_or(0, |layout| layout.size_bytes);
    let fault = match &global.kind {
        _ if global.address_space != 0 => "is not in address space 0",
        _ if offset > size => "is given with an offset outside it",
        GlobalKind::Function(_) if global.linkage == Linkage::ExternWeak => "may be absent",
        GlobalKind::Function(_) => return Ok(()),
        GlobalKind::Variable(_) if !global.is_emitted() => "is defined in another module",
        GlobalKind::Variable(_) if global.thread_local.is_some() => "is thread-local",
        GlobalKind::Variable(_) if !global.section.is_empty() => "has a section of its own",
        GlobalKind::Variable(_) if matches!(global.linkage, Linkage::Common | Linkage::Appending) => {
            "is merged by the linker"
        }
        GlobalKind::Variable(_) => return Ok(()),
        _ => "is chosen at load time",
    };
    Err(refusal(module, id, fault))
}

pub fn refusal(module: &Module, member: GlobalId, fault: &str) -> Error {
    let message = format!("{} {fault}, which is not supported for a member of a set", module.display_global(member));
    Error::unsupported(message).at(module.globals[member].place)
}

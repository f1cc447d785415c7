//! Which section a function or a variable goes to. Names and flags are those that linker scripts expect.

use object::elf::{self, SHF_ALLOC, SHF_EXECINSTR, SHF_MERGE, SHF_STRINGS, SHF_TLS, SHF_WRITE};
use palisade_ir::{Align, ComdatId, ComdatSelection, Error, Global, GlobalId, Metadata, Result};

use crate::builder::Builder;
use crate::model::{Definition, Group, GroupId, Scope, SectionId, SectionKey, Symbol};

/// What a section is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Code,
    HotCode,
    ColdCode,
    ReadOnly,
    /// Strings that end at their first zero character. The linker merges equal ones.
    Strings {
        char_bytes: u8,
        align: Align,
    },
    /// Constants of one size. The linker merges equal ones.
    Literals {
        bytes: u8,
    },
    /// Read-only once the loader has relocated it.
    RelocatedReadOnly,
    Data,
    Zeros,
    ThreadData,
    ThreadZeros,
    ExceptionTable,
    /// ARM's unwind instructions, with the exception tables that follow them.
    UnwindTable,
}

/// Names that decide a section's class, whatever the IR puts in it.
const CLASSES_BY_NAME: &[(&str, Class)] = &[
    (".bss", Class::Zeros),
    (".sbss", Class::Zeros),
    (".lbss", Class::Zeros),
    (".tdata", Class::ThreadData),
    (".tbss", Class::ThreadZeros),
    (".init_array", Class::Data),
    (".fini_array", Class::Data),
    (".preinit_array", Class::Data),
];

const TYPES_BY_NAME: &[(&str, elf::SectionType)] = &[
    (".init_array", elf::SHT_INIT_ARRAY),
    (".fini_array", elf::SHT_FINI_ARRAY),
    (".preinit_array", elf::SHT_PREINIT_ARRAY),
    (".note", elf::SHT_NOTE),
];

/// Sections for tools to read, which no program loads.
const UNLOADED_NAMES: &[&[u8]] = &[b".llvmbc", b".llvmcmd", b"__llvm_covmap", b"__llvm_covfun", b".palisade.bitsets"];

impl Class {
    /// The class of a constant that has no address of its own to keep.
    pub fn of_literal(size: u64, align: Align) -> Self {
        let is_merged = matches!(size, 4 | 8 | 16 | 32) && align.bytes() <= size;
        if is_merged { Self::Literals { bytes: size as u8 } } else { Self::ReadOnly }
    }

    pub fn key<'a>(self) -> SectionKey<'a> {
        let filled = |name: &'static str, flags| SectionKey::new(name.as_bytes(), elf::SHT_PROGBITS, flags);
        let zeros = |name: &'static str, flags| SectionKey::new(name.as_bytes(), elf::SHT_NOBITS, flags);
        let merged = |name: String, entry_bytes, flags| SectionKey {
            name: name.into_bytes().into(),
            entry_bytes,
            ..filled("", SHF_MERGE | flags)
        };
        match self {
            Self::Code => filled(".text", SHF_ALLOC | SHF_EXECINSTR),
            Self::HotCode => filled(".text.hot.", SHF_ALLOC | SHF_EXECINSTR),
            Self::ColdCode => filled(".text.unlikely.", SHF_ALLOC | SHF_EXECINSTR),
            Self::ReadOnly => filled(".rodata", SHF_ALLOC),
            Self::Strings { char_bytes, align } => {
                merged(format!(".rodata.str{char_bytes}.{}", align.bytes()), char_bytes, SHF_ALLOC | SHF_STRINGS)
            }
            Self::Literals { bytes } => merged(format!(".rodata.cst{bytes}"), bytes, SHF_ALLOC),
            Self::RelocatedReadOnly => filled(".data.rel.ro", SHF_ALLOC | SHF_WRITE),
            Self::Data => filled(".data", SHF_ALLOC | SHF_WRITE),
            Self::Zeros => zeros(".bss", SHF_ALLOC | SHF_WRITE),
            Self::ThreadData => filled(".tdata", SHF_ALLOC | SHF_WRITE | SHF_TLS),
            Self::ThreadZeros => zeros(".tbss", SHF_ALLOC | SHF_WRITE | SHF_TLS),
            Self::UnwindTable => filled(".ARM.extab", SHF_ALLOC),
            Self::ExceptionTable => filled(".gcc_except_table", SHF_ALLOC),
        }
    }

    /// The attribute by which `#pragma clang section` renames this class.
    fn renaming_attribute(self) -> Option<&'static str> {
        match self {
            Self::ReadOnly | Self::Strings { .. } | Self::Literals { .. } => Some("rodata-section"),
            Self::RelocatedReadOnly => Some("relro-section"),
            Self::Data => Some("data-section"),
            Self::Zeros => Some("bss-section"),
            _ => None,
        }
    }
}

impl<'a> Builder<'a> {
    pub fn section(&mut self, key: SectionKey<'a>) -> SectionId {
        *self.sections.entry(key).or_insert_with_key(|key| self.object.add_section(key.clone()))
    }

    /// The section for a global of this class.
    pub fn section_of(&mut self, id: GlobalId, class: Class) -> Result<SectionId> {
        let global = &self.module.globals[id];
        let follows = self.associated_global(global).map(|other| self.global_symbols[other]);
        let is_retained = self.retained.contains(&id);
        let wants_own =
            if global.as_function().is_some() { self.options.function_sections } else { self.options.data_sections };
        let mut key = match self.chosen_name(global, class) {
            Some(name) => named_key(name, class),
            None if is_retained || follows.is_some() || global.comdat.is_some() => self.own_key(id, class),
            // Pieces of a merged section are dropped one by one as it is.
            None if wants_own && !matches!(class, Class::Strings { .. } | Class::Literals { .. }) => {
                self.own_key(id, class)
            }
            None => class.key(),
        };
        if is_retained {
            key.flags |= elf::SHF_GNU_RETAIN;
        }
        if self.attachment(global, "exclude").is_some() {
            key.flags = elf::SHF_EXCLUDE;
        }
        key.follows = follows;
        key.group = global.comdat.map(|comdat| self.group(comdat)).transpose()?;
        Ok(self.section(key))
    }

    /// The section for a table that the linker must be able to drop together with `function`.
    pub fn section_beside(&mut self, function: GlobalId, class: Class) -> SectionId {
        let group = self.module.globals[function].comdat.and_then(|comdat| self.groups[comdat]);
        let is_apart = group.is_some() || self.options.function_sections;
        self.section(if is_apart { SectionKey { group, ..self.own_key(function, class) } } else { class.key() })
    }

    fn own_key(&self, global: GlobalId, class: Class) -> SectionKey<'a> {
        let key = class.key();
        let stem = key.name.strip_suffix(b".").unwrap_or(&key.name);
        let name = [stem, b".", &self.object.symbols[self.global_symbols[global]].name].concat();
        SectionKey { name: name.into(), ..key }
    }

    fn chosen_name(&self, global: &Global, class: Class) -> Option<&'a [u8]> {
        let module = self.module;
        if !global.section.is_empty() {
            return Some(&module.names[global.section]);
        }
        module.attributes[global.as_variable()?.attributes].string(&module.names, class.renaming_attribute()?)
    }

    pub fn associated_global(&self, global: &Global) -> Option<GlobalId> {
        let operand = (*self.attachment(global, "associated")?.operands().first()?)?;
        let Metadata::Constant(address) = self.module.metadata[operand] else { return None };
        self.base_global(address).filter(|&other| self.module.globals[other].is_emitted())
    }

    pub fn attachment(&self, global: &Global, kind: &str) -> Option<&'a Metadata> {
        let module = self.module;
        let attachment = global.attachments.iter().find(|attachment| &module.names[attachment.kind] == kind.as_bytes());
        attachment.map(|attachment| &module.metadata[attachment.node])
    }

    pub fn group(&mut self, id: ComdatId) -> Result<GroupId> {
        if let Some(group) = self.groups[id] {
            return Ok(group);
        }
        let module = self.module;
        let comdat = module.comdats[id];
        let deduplicate = match comdat.selection {
            ComdatSelection::Any => true,
            ComdatSelection::NoDeduplicate => false,
            other => return Err(Error::unsupported(format!("ELF has no comdat of the kind `{other}`"))),
        };
        let name = &module.names[comdat.name];
        let name = name.strip_prefix(b"\x01").unwrap_or(name);
        let signature = match self.global_with_symbol(name).filter(|&global| module.globals[global].is_emitted()) {
            Some(global) => self.global_symbols[global],
            None => {
                let definition = Definition::Signature(self.object.groups.next_id());
                self.object.symbols.push(Symbol::new(name, Scope::Local, definition))
            }
        };
        Ok(*self.groups[id].insert(self.object.groups.push(Group { signature, deduplicate })))
    }
}

/// A section that the IR names. A program may walk it as an array, so nothing in it is merged.
pub fn named_key(name: &[u8], class: Class) -> SectionKey<'_> {
    let class = match class {
        Class::Strings { .. } | Class::Literals { .. } => Class::ReadOnly,
        other => other,
    };
    let key = by_name(CLASSES_BY_NAME, name).unwrap_or(class).key();
    let flags = if UNLOADED_NAMES.contains(&name) { elf::SectionFlags(0) } else { key.flags };
    SectionKey::new(name, by_name(TYPES_BY_NAME, name).unwrap_or(key.kind), flags)
}

/// Finds the row for `name`, or for `name` less a suffix that starts with a dot.
fn by_name<T: Copy>(table: &[(&str, T)], name: &[u8]) -> Option<T> {
    let row = table.iter().find(|row| matches!(name.strip_prefix(row.0.as_bytes()), Some([] | [b'.', ..])));
    row.map(|row| row.1)
}

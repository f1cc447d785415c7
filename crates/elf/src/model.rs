//! An object in memory: sections, symbols and relocations, before any has its index in the file.

use std::borrow::Cow;
use std::ops::Range;

use object::elf;
use palisade_codegen::fragment::{Indirection, RelocationKind};
use palisade_ir::{Align, Error, Result, Table, define_id};

use crate::{CONTENT_LIMIT_BYTES, Target, ZEROS_LIMIT_BYTES};

define_id! {
    pub struct SectionId = "section"
}

define_id! {
    pub struct SymbolId = "symbol"
}

define_id! {
    pub struct GroupId = "group"
}

pub struct Object<'a> {
    pub(crate) target: &'static Target,
    pub(crate) source_name: &'a [u8],
    pub(crate) sections: Table<SectionId, Section<'a>>,
    pub(crate) symbols: Table<SymbolId, Symbol<'a>>,
    pub(crate) groups: Table<GroupId, Group>,
    content_bytes: u64,
}

/// What tells one section from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SectionKey<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: elf::SectionType,
    pub flags: elf::SectionFlags,
    /// The size of the units that the linker may merge.
    pub entry_bytes: u8,
    pub group: Option<GroupId>,
    /// The linker keeps this section only if it keeps that symbol's.
    pub follows: Option<SymbolId>,
}

pub struct Section<'a> {
    pub key: SectionKey<'a>,
    pub symbol: SymbolId,
    pub align: Align,
    pub size: u64,
    /// Empty for a section of zeros.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// The parts that hold instructions, in ascending order.
    pub code: Vec<Range<u64>>,
}

/// Sections that the linker keeps or drops together.
pub struct Group {
    pub signature: SymbolId,
    /// Whether the linker keeps only one of the groups that have this signature.
    pub deduplicate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub section: SectionId,
    pub offset: u64,
}

pub struct Symbol<'a> {
    /// Empty for a section's symbol, and for a label that has no counterpart in the IR.
    pub name: Cow<'a, [u8]>,
    pub definition: Definition,
    pub size: u64,
    pub kind: elf::SymbolType,
    pub scope: Scope,
    pub visibility: elf::SymbolVisibility,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    At(Position),
    Absolute(u64),
    Common(Align),
    /// A name that exists only to be the signature of this group.
    Signature(GroupId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Local, and left out of the symbol table unless a relocation cannot do without it.
    Temporary,
    Local,
    /// Global, but code in this object is promised this very definition.
    Bound,
    Global,
    Weak,
}

#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u64,
    pub fixup: Fixup,
    pub symbol: SymbolId,
    pub addend: i64,
}

/// The field that a relocation fills in. A width is 1, 2, 4 or 8.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fixup {
    Absolute {
        bytes: u8,
    },
    /// The distance from the field to the symbol.
    Relative {
        bytes: u8,
    },
    /// The 32-bit distance from the field to a function, or to a stub that jumps to it.
    RelativeStub,
    /// A thread-local variable's offset in its module's block, as wide as a pointer.
    ThreadOffset,
    Code(RelocationKind),
    /// A word that stands for the symbol.
    Word(Indirection),
    /// From the assembler, and passed on as it is.
    Foreign(elf::RelocationType),
}

impl<'a> SectionKey<'a> {
    pub fn new(name: &'a [u8], kind: elf::SectionType, flags: elf::SectionFlags) -> Self {
        Self { name: name.into(), kind, flags, entry_bytes: 0, group: None, follows: None }
    }

    pub fn has(&self, flag: elf::SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }
}

impl Position {
    #[must_use]
    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

impl<'a> Symbol<'a> {
    pub fn new(name: impl Into<Cow<'a, [u8]>>, scope: Scope, definition: Definition) -> Self {
        Self { name: name.into(), definition, size: 0, kind: elf::STT_NOTYPE, scope, visibility: elf::STV_DEFAULT }
    }

    pub fn position(&self) -> Option<Position> {
        if let Definition::At(position) = self.definition { Some(position) } else { None }
    }

    pub fn is_local(&self) -> bool {
        matches!(self.scope, Scope::Temporary | Scope::Local)
    }

    /// Where a direct reference from this object is sure to arrive, whatever else is linked with it.
    pub fn final_position(&self) -> Option<Position> {
        let is_final = (self.is_local() || self.scope == Scope::Bound) && self.kind != elf::STT_GNU_IFUNC;
        self.position().filter(|_| is_final)
    }
}

impl Fixup {
    /// Whether the field depends on nothing but the symbol's address, and has room for any offset in its section.
    pub fn is_direct(self) -> bool {
        match self {
            Self::Code(kind) => matches!(kind, RelocationKind::Relative | RelocationKind::Call | RelocationKind::Jump),
            Self::ThreadOffset | Self::Word(_) | Self::Foreign(_) => false,
            _ => true,
        }
    }
}

impl<'a> Object<'a> {
    pub(crate) fn new(target: &'static Target, source_name: &'a [u8]) -> Self {
        let (sections, symbols, groups) = Default::default();
        Self { target, source_name, sections, symbols, groups, content_bytes: 0 }
    }

    pub(crate) fn add_section(&mut self, key: SectionKey<'a>) -> SectionId {
        let symbol = self.label(Position { section: self.sections.next_id(), offset: 0 });
        self.symbols[symbol].kind = elf::STT_SECTION;
        let (bytes, relocations, code) = Default::default();
        self.sections.push(Section { key, symbol, align: Align::ONE, size: 0, bytes, relocations, code })
    }

    pub(crate) fn label(&mut self, position: Position) -> SymbolId {
        self.symbols.push(Symbol::new(&[], Scope::Temporary, Definition::At(position)))
    }

    /// Adds `size` zero bytes to a section, such that the byte at `aligned_offset` among them is aligned.
    pub(crate) fn reserve(&mut self, id: SectionId, size: u64, align: Align, aligned_offset: u64) -> Result<Position> {
        let section = &mut self.sections[id];
        let padding = section.size.wrapping_add(aligned_offset).wrapping_neg() & (align.bytes() - 1);
        let offset = section.size + padding;
        let end = offset.saturating_add(size);
        if section.key.kind == elf::SHT_NOBITS {
            check_zeros(end)?;
        } else {
            self.content_bytes = self.content_bytes.saturating_add(end - section.size);
            if self.content_bytes > CONTENT_LIMIT_BYTES {
                return Err(Error::unsupported("an object may hold at most 2 GiB of code and initialised data"));
            }
            if section.key.has(elf::SHF_EXECINSTR) {
                section.bytes.extend((section.size..offset).map(|at| self.target.code_padding[at as usize % 4]));
            }
            section.bytes.resize(end as usize, 0);
        }
        section.size = end;
        section.align = section.align.max(align);
        Ok(Position { section: id, offset })
    }

    pub(crate) fn append(&mut self, section: SectionId, bytes: &[u8], align: Align) -> Result<Position> {
        let position = self.reserve(section, bytes.len() as u64, align, 0)?;
        self.put(position, bytes);
        Ok(position)
    }

    pub(crate) fn bytes_from(&mut self, position: Position) -> &mut [u8] {
        &mut self.sections[position.section].bytes[position.offset as usize..]
    }

    pub(crate) fn put(&mut self, position: Position, bytes: &[u8]) {
        self.bytes_from(position)[..bytes.len()].copy_from_slice(bytes);
    }

    pub(crate) fn relocate(&mut self, field: Position, fixup: Fixup, symbol: SymbolId, addend: i64) {
        self.sections[field.section].relocations.push(Relocation { offset: field.offset, fixup, symbol, addend });
    }

    /// Whether the linker may move the contents of a section apart, to merge equal pieces.
    pub(crate) fn is_merged(&self, section: SectionId) -> bool {
        self.sections[section].key.has(elf::SHF_MERGE)
    }
}

pub fn check_zeros(size: u64) -> Result<()> {
    if size > ZEROS_LIMIT_BYTES {
        return Err(Error::unsupported("an object may hold at most 128 TiB of zero-initialised data"));
    }
    Ok(())
}

//! Carries the sections, symbols and relocations of the assembler's object over into ours.

use object::read::elf::{ElfFile, ElfSection, ElfSymbol, FileHeader, SectionHeader, Sym};
use object::{
    LittleEndian, Object, ObjectComdat, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionIndex,
    SymbolSection, elf,
};
use palisade_codegen::assembly::GLOBAL_PREFIX;
use palisade_ir::{Align, Error, GlobalId, Result};
use rustc_hash::FxHashMap;

use super::*;
use crate::model::{Definition, Fixup, Group, GroupId, Position, Scope, SectionKey, Symbol, SymbolId};
use crate::target::{Addends, Unwinding};

/// An object whose sections have their places.
pub struct Import<'a, Elf: FileHeader> {
    assembled: &'a Assembled,
    file: ElfFile<'a, Elf>,
    places: FxHashMap<SectionIndex, Position>,
}

/// The writer makes these afresh.
const TABLES: [elf::SectionType; 8] = [
    elf::SHT_NULL,
    elf::SHT_SYMTAB,
    elf::SHT_SYMTAB_SHNDX,
    elf::SHT_STRTAB,
    elf::SHT_REL,
    elf::SHT_RELA,
    elf::SHT_ARM_ATTRIBUTES,
    elf::SHT_GROUP,
];

impl<Elf: FileHeader> Import<'_, Elf> {
    /// Where the first instruction of a function with text belongs.
    pub fn start_of(&self, function: GlobalId) -> Option<Position> {
        let (section, offset) = self.assembled.starts.get(&function)?;
        Some(self.places.get(section)?.plus(*offset))
    }

    fn position_of(&self, symbol: &ElfSymbol<'_, '_, Elf>) -> Option<Position> {
        Some(self.places.get(&symbol.section_index()?)?.plus(symbol.address()))
    }
}

impl<'a> Builder<'a> {
    pub fn import_sections<Elf: FileHeader<Endian = LittleEndian>>(
        &mut self,
        assembled: &'a Assembled,
    ) -> Result<Option<Import<'a, Elf>>> {
        if assembled.file.is_empty() {
            return Ok(None);
        }
        let file = ElfFile::<Elf>::parse(&*assembled.file).map_err(unreadable)?;
        let mut groups = FxHashMap::default();
        for comdat in file.comdats() {
            let group = self.import_group(comdat.name_bytes().map_err(unreadable)?)?;
            groups.extend(comdat.sections().map(|section| (section, group)));
        }
        let mut import = Import { assembled, file, places: FxHashMap::default() };
        let has_symbol: rustc_hash::FxHashSet<_> =
            import.file.symbols().filter_map(|one| one.section_index()).collect();
        // A section that follows another is placed after all that do not.
        let mut sections: Vec<_> = import.file.sections().collect();
        sections.sort_by_key(|section| section.elf_section_header().sh_link(LittleEndian) != 0);
        for section in sections {
            let (name, header) = (section.name_bytes().map_err(unreadable)?, section.elf_section_header());
            let is_ours = [STAND_IN_SECTION, REFERENCE_SECTION].iter().any(|prefix| numbered(name, prefix).is_some());
            let is_needed = section.size() > 0 || has_symbol.contains(&section.index());
            if is_ours || !is_needed || TABLES.contains(&header.sh_type(LittleEndian)) {
                continue;
            }
            let id = match self.numbered_global(name, FUNCTION_SECTION) {
                Some(function) => self.code_section(function)?,
                None => {
                    let follows = import.places.get(&header.link(LittleEndian)).map(|&at| self.object.label(at));
                    let group = groups.get(&section.index()).copied();
                    self.section(SectionKey { group, follows, ..self.imported_key(name, &section)? })
                }
            };
            let align = Align::from_bytes(section.align()).unwrap_or(Align::ONE);
            let position = self.object.reserve(id, section.size(), align, 0)?;
            if self.object.sections[id].key.kind != elf::SHT_NOBITS {
                self.object.put(position, section.data().map_err(unreadable)?);
            }
            import.places.insert(section.index(), position);
        }
        Ok(Some(import))
    }

    fn imported_key<Elf: FileHeader<Endian = LittleEndian>>(
        &self,
        name: &'a [u8],
        section: &ElfSection<'_, '_, Elf>,
    ) -> Result<SectionKey<'a>> {
        let header = section.elf_section_header();
        let kind = match self.target.unwinding {
            Unwinding::Frames(kind) if name == b".eh_frame" => kind,
            _ => header.sh_type(LittleEndian),
        };
        let flags = elf::SectionFlags(header.sh_flags(LittleEndian).0 & !(elf::SHF_GROUP | elf::SHF_LINK_ORDER).0);
        let key = SectionKey::new(name, kind, flags);
        let entry_bytes: u64 = if key.has(elf::SHF_MERGE) { header.sh_entsize(LittleEndian).into() } else { 0 };
        let too_large = |_| Error::unsupported("a merged section with entries of over 255 bytes is not supported");
        Ok(SectionKey { entry_bytes: entry_bytes.try_into().map_err(too_large)?, ..key })
    }

    fn import_group(&mut self, name: &'a [u8]) -> Result<GroupId> {
        let module = self.module;
        if let Some(comdat) = module.comdats.ids().find(|&id| &module.names[module.comdats[id].name] == name) {
            return self.group(comdat);
        }
        let definition = Definition::Signature(self.object.groups.next_id());
        let signature = self.object.symbols.push(Symbol::new(name, Scope::Local, definition));
        Ok(self.object.groups.push(Group { signature, deduplicate: true }))
    }

    fn numbered_global(&self, name: &[u8], prefix: &str) -> Option<GlobalId> {
        numbered(name, prefix).map(GlobalId).filter(|&id| self.module.globals.get(id).is_some())
    }

    /// Runs once every global has its place.
    pub fn import_references<Elf: FileHeader<Endian = LittleEndian>>(
        &mut self,
        import: &Import<'a, Elf>,
    ) -> Result<()> {
        let mut symbols = FxHashMap::default();
        for symbol in import.file.symbols().filter(|symbol| symbol.elf_symbol().st_type() != elf::STT_FILE) {
            symbols.insert(symbol.index(), self.import_symbol(import, &symbol)?);
        }
        for section in import.file.sections() {
            let referenced = self.numbered_global(section.name_bytes().map_err(unreadable)?, REFERENCE_SECTION);
            for (offset, relocation) in section.relocations() {
                let RelocationFlags::Elf { r_type } = relocation.flags() else { unreachable!("the file is ELF") };
                let (symbol, addend) = match relocation.target() {
                    RelocationTarget::Symbol(index) if let Some(&known) = symbols.get(&index) => known,
                    _ => (self.object.symbols.push(Symbol::new(&[], Scope::Temporary, Definition::Absolute(0))), 0),
                };
                if let Some(global) =
                    referenced.filter(|_| self.object.symbols[symbol].definition == Definition::Undefined)
                {
                    self.symbol_mut(global).name = self.object.symbols[symbol].name.clone();
                }
                if let Some(place) = import.places.get(&section.index()) {
                    let fixup = self.fixup_of(r_type);
                    let own = match self.target.addends {
                        Addends::InTable => Some(relocation.addend()),
                        Addends::InPlace { load, .. } => load(r_type, self.object.bytes_from(place.plus(offset))),
                    };
                    let own = own.ok_or_else(|| {
                        Error::unsupported(format!(
                            "assembly that needs a relocation of type {} is not supported",
                            r_type.0
                        ))
                    })?;
                    self.object.relocate(place.plus(offset), fixup, symbol, own.wrapping_add(addend));
                }
            }
        }
        Ok(())
    }

    fn fixup_of(&self, kind: elf::RelocationType) -> Fixup {
        let known = [Fixup::Absolute { bytes: 8 }, Fixup::Relative { bytes: 4 }, Fixup::RelativeStub];
        known
            .into_iter()
            .find(|&fixup| (self.target.relocation_type)(fixup) == Some(kind))
            .unwrap_or(Fixup::Foreign(kind))
    }

    /// Returns our symbol for it, and what must be added to that.
    fn import_symbol<Elf: FileHeader<Endian = LittleEndian>>(
        &mut self,
        import: &Import<'a, Elf>,
        symbol: &ElfSymbol<'a, '_, Elf>,
    ) -> Result<(SymbolId, i64)> {
        let (name, entry) = (symbol.name_bytes().map_err(unreadable)?, symbol.elf_symbol());
        let section = symbol.section_index().and_then(|index| import.file.section_by_index(index).ok());
        let stands_for = section.and_then(|section| self.numbered_global(section.name_bytes().ok()?, STAND_IN_SECTION));
        let position = import.position_of(symbol);
        if entry.st_type() == elf::STT_SECTION || numbered(name, MARK).is_some() {
            return match (stands_for, position) {
                (Some(global), _) => Ok((self.global_symbols[global], 0)),
                (_, Some(at)) => Ok((self.object.sections[at.section].symbol, at.offset as i64)),
                _ => Ok((self.object.symbols.push(Symbol::new(&[], Scope::Temporary, Definition::Absolute(0))), 0)),
            };
        }
        let scope = match entry.st_bind() {
            elf::STB_LOCAL => Scope::Local,
            elf::STB_WEAK => Scope::Weak,
            _ => Scope::Global,
        };
        let definition = match symbol.section() {
            SymbolSection::Absolute => Definition::Absolute(symbol.address()),
            SymbolSection::Common => {
                Definition::Common(Align::from_bytes(entry.st_value(LittleEndian).into()).unwrap_or(Align::ONE))
            }
            _ => position.map_or(Definition::Undefined, Definition::At),
        };
        let (size, kind, visibility) = (symbol.size(), entry.st_type(), entry.st_visibility());
        let mut theirs = Symbol { size, kind, visibility, ..Symbol::new(name, scope, definition) };
        let global = self.numbered_global(name, GLOBAL_PREFIX).or_else(|| self.global_with_symbol(name));
        if let Some(base) = stands_for.filter(|_| stands_for != global) {
            let base = &self.object.symbols[self.global_symbols[base]];
            let cannot =
                || Error::unsupported(format!("the alias {} of a common symbol is not supported", name.escape_ascii()));
            theirs.definition = Definition::At(base.position().ok_or_else(cannot)?.plus(symbol.address()));
            theirs.kind = if kind == elf::STT_NOTYPE { base.kind } else { kind };
            theirs.size = if size == 0 { base.size } else { size };
        }
        let Some(global) = global else { return Ok((self.object.symbols.push(theirs), 0)) };
        join(self.symbol_mut(global), theirs, stands_for == Some(global))?;
        Ok((self.global_symbols[global], 0))
    }
}

/// The text may define a global that the IR declares, and may change the binding or visibility of any.
fn join<'a>(ours: &mut Symbol<'a>, theirs: Symbol<'a>, is_stand_in: bool) -> Result<()> {
    let is_defined = theirs.definition != Definition::Undefined;
    if is_defined && ours.definition != Definition::Undefined {
        return Err(Error::invalid(format!("the symbol {} is defined twice", ours.name.escape_ascii())));
    }
    if is_defined {
        (ours.definition, ours.size) = (theirs.definition, theirs.size);
    }
    if is_defined || theirs.scope == Scope::Weak || (is_stand_in && ours.is_local() && !theirs.is_local()) {
        ours.scope = theirs.scope;
    }
    if theirs.kind != elf::STT_NOTYPE {
        ours.kind = theirs.kind;
    }
    if theirs.visibility != elf::STV_DEFAULT {
        ours.visibility = theirs.visibility;
    }
    Ok(())
}

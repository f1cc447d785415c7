//! Writes an [`Object`] as an ELF file.
//!
//! The section table holds the groups, which must precede their members; then each section, followed by its
//! relocations; then the symbols and the strings.

use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::{LittleEndian, elf};
use palisade_ir::{Error, Result, Table};

use crate::model::{Definition, Fixup, GroupId, Object, Relocation, Scope, SectionId, Symbol, SymbolId};
use crate::target::Addends;

/// Linkers copy contents to their own alignment, so the file needs only enough for its tables to be read in place.
const FILE_ALIGN_BYTES: u64 = 8;

impl Object<'_> {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut writer = FileWriter::new(self)?;
        writer.write_groups()?;
        for section in self.sections.ids() {
            writer.write_section(section)?;
        }
        writer.write_symbols()?;
        writer.finish()
    }

    /// Restates a relocation in terms of a section, where that spares a symbol or binds it to this object.
    fn anchored(&self, relocation: Relocation) -> Relocation {
        let symbol = &self.symbols[relocation.symbol];
        let prefers_section = match symbol.scope {
            Scope::Temporary => true,
            Scope::Bound => !matches!(relocation.fixup, Fixup::Absolute { .. }),
            _ => false,
        };
        match symbol.final_position() {
            // In a merged section the linker finds the piece by the symbol, and an addend may point outside it.
            Some(at) if prefers_section && relocation.fixup.is_direct() && !self.is_merged(at.section) => {
                let addend = relocation.addend.wrapping_add(at.offset as i64);
                Relocation { symbol: self.sections[at.section].symbol, addend, ..relocation }
            }
            _ => relocation,
        }
    }

    /// The symbols that the file needs, locals first.
    fn listed_symbols(&self) -> Result<Vec<SymbolId>> {
        let is_defined = |symbol: &Symbol| symbol.definition != Definition::Undefined;
        let mut is_listed: Table<SymbolId, bool> =
            self.symbols.iter().map(|symbol| is_defined(symbol) && symbol.scope != Scope::Temporary).collect();
        for &relocation in self.sections.iter().flat_map(|section| &section.relocations) {
            is_listed[self.anchored(relocation).symbol] = true;
        }
        let (mut locals, globals): (Vec<_>, Vec<_>) =
            self.symbols.ids().filter(|&id| is_listed[id]).partition(|&id| self.symbols[id].is_local());
        if let Some(symbol) = locals.iter().map(|&id| &self.symbols[id]).find(|symbol| !is_defined(symbol)) {
            let name = String::from_utf8_lossy(&symbol.name);
            return Err(Error::unsupported(format!("@{name} is only metadata, so the program cannot refer to it")));
        }
        locals.extend(globals);
        Ok(locals)
    }
}

struct FileWriter<'a> {
    object: &'a Object<'a>,
    encoder: Encoder<LittleEndian>,
    file: Vec<u8>,
    /// The names of both sections and symbols.
    strings: Vec<u8>,
    /// All but the null header.
    headers: Vec<SectionHeader>,
    section_indices: Table<SectionId, u32>,
    symbol_table_index: u32,
    listed: Vec<SymbolId>,
    symbol_indices: Table<SymbolId, u32>,
}

impl<'a> FileWriter<'a> {
    /// The null symbol and the source file's come before the object's own.
    const FIRST_SYMBOL: u32 = 2;

    fn new(object: &'a Object<'a>) -> Result<Self> {
        let encoder = Encoder::new(LittleEndian, object.target.pointer_bytes == 8, object.target.machine);
        let mut next_index = 1 + object.groups.len() as u32;
        let mut section_indices = Table::default();
        let mut size = 4096 + object.symbols.len() * 64;
        for section in object.sections.iter() {
            section_indices.push(next_index);
            next_index += if section.relocations.is_empty() { 1 } else { 2 };
            size += section.bytes.len() + section.relocations.len() * encoder.rel_size(true) as usize;
        }
        let listed = object.listed_symbols()?;
        let mut symbol_indices = Table::filled(object.symbols.len(), 0);
        (Self::FIRST_SYMBOL..).zip(&listed).for_each(|(index, &symbol)| symbol_indices[symbol] = index);
        let mut file = Vec::with_capacity(size);
        file.resize(encoder.file_header_size() as usize, 0);
        let (strings, headers) = (vec![0], Vec::new());
        Ok(Self {
            object,
            encoder,
            file,
            strings,
            headers,
            section_indices,
            symbol_table_index: next_index,
            listed,
            symbol_indices,
        })
    }

    fn string(&mut self, prefix: &str, name: &[u8]) -> Result<u32> {
        if name.contains(&0) {
            return Err(Error::unsupported(format!("ELF cannot hold the name \"{}\"", name.escape_ascii())));
        }
        let offset = u32::try_from(self.strings.len());
        self.strings.extend_from_slice(prefix.as_bytes());
        self.strings.extend_from_slice(name);
        self.strings.push(0);
        offset.map_err(|_| Error::unsupported("an object may hold at most 4 GiB of names"))
    }

    fn start_contents(&mut self) -> u64 {
        self.file.resize(self.file.len().next_multiple_of(FILE_ALIGN_BYTES as usize), 0);
        self.file.len() as u64
    }

    /// Adds the header for all that was written since `sh_offset`.
    fn end_contents(&mut self, sh_name: u32, sh_offset: u64, header: SectionHeader) {
        self.headers.push(SectionHeader { sh_name, sh_offset, sh_size: self.file.len() as u64 - sh_offset, ..header });
    }

    fn write_groups(&mut self) -> Result<()> {
        let object = self.object;
        let mut members: Table<GroupId, Vec<u32>> = Table::filled(object.groups.len(), Vec::new());
        for (section, &index) in object.sections.iter().zip(self.section_indices.iter()) {
            if let Some(group) = section.key.group {
                members[group].extend(index..=index + u32::from(!section.relocations.is_empty()));
            }
        }
        let name = self.string(".group", b"")?;
        for (group, members) in object.groups.iter().zip(members.iter()) {
            let start = self.start_contents();
            let flags = if group.deduplicate { elf::GRP_COMDAT.0 } else { 0 };
            self.file.extend([flags].iter().chain(members).flat_map(|word| word.to_le_bytes()));
            let (sh_link, sh_info) = (self.symbol_table_index, self.symbol_indices[group.signature]);
            self.end_contents(name, start, SectionHeader { sh_link, sh_info, ..self.encoder.comdat_section_header() });
        }
        Ok(())
    }

    fn write_section(&mut self, id: SectionId) -> Result<()> {
        let object = self.object;
        let (section, key) = (&object.sections[id], &object.sections[id].key);
        let flag_if = |condition: bool, flag| if condition { flag } else { elf::SectionFlags(0) };
        let in_group = flag_if(key.group.is_some(), elf::SHF_GROUP);
        let leader = key.follows.and_then(|symbol| object.symbols[symbol].position());
        // The section's own name is the tail of its relocations'.
        let has_addends = matches!(object.target.addends, Addends::InTable);
        let prefix = if section.relocations.is_empty() {
            ""
        } else if has_addends {
            ".rela"
        } else {
            ".rel"
        };
        let name = self.string(prefix, &key.name)?;
        let header = SectionHeader {
            sh_name: name + prefix.len() as u32,
            sh_type: key.kind,
            sh_flags: key.flags | in_group | flag_if(leader.is_some(), elf::SHF_LINK_ORDER),
            sh_addr: 0,
            sh_offset: self.start_contents(),
            sh_size: section.size,
            sh_link: leader.map_or(0, |leader| self.section_indices[leader.section]),
            sh_info: 0,
            sh_addralign: section.align.bytes(),
            sh_entsize: key.entry_bytes.into(),
        };
        let contents = header.sh_offset;
        self.headers.push(header);
        self.file.extend_from_slice(&section.bytes);
        if section.relocations.is_empty() {
            return Ok(());
        }
        let start = self.start_contents();
        for &relocation in &section.relocations {
            let Relocation { offset, fixup, symbol, addend } = object.anchored(relocation);
            let cannot = || {
                Error::unsupported(format!(
                    "a reference to {} has a width or an offset that this target's relocations lack",
                    String::from_utf8_lossy(&object.symbols[relocation.symbol].name)
                ))
            };
            let (r_sym, r_type) =
                (self.symbol_indices[symbol], (object.target.relocation_type)(fixup).ok_or_else(cannot)?);
            if let Addends::InPlace { store, .. } = object.target.addends
                && !store(
                    r_type,
                    &mut self.file[(contents + offset) as usize..(contents + section.size) as usize],
                    addend,
                )
            {
                return Err(cannot());
            }
            self.encoder.relocation(
                &mut self.file,
                has_addends,
                &Rel { r_offset: offset, r_sym, r_type, r_addend: addend },
            );
        }
        let (sh_link, sh_info) = (self.symbol_table_index, self.section_indices[id]);
        let header = SectionHeader { sh_link, sh_info, ..self.encoder.relocation_section_header(has_addends) };
        self.end_contents(name, start, SectionHeader { sh_flags: elf::SHF_INFO_LINK | in_group, ..header });
        Ok(())
    }

    fn write_symbols(&mut self) -> Result<()> {
        let object = self.object;
        let start = self.start_contents();
        self.encoder.null_symbol(&mut self.file);
        let file =
            Symbol { kind: elf::STT_FILE, ..Symbol::new(object.source_name, Scope::Local, Definition::Absolute(0)) };
        // Section indices that do not fit a symbol's 16 bits go in a table of their own.
        let mut long_indices = vec![0, self.write_symbol(&file)?];
        let listed = std::mem::take(&mut self.listed);
        for &symbol in &listed {
            long_indices.push(self.write_symbol(&object.symbols[symbol])?);
        }
        let needs_long_indices = long_indices.iter().any(|&index| index != 0);
        let strings_index = self.symbol_table_index + 1 + u32::from(needs_long_indices);
        let local_count = Self::FIRST_SYMBOL + listed.partition_point(|&id| object.symbols[id].is_local()) as u32;
        let name = self.string(".symtab", b"")?;
        self.end_contents(name, start, self.encoder.symtab_section_header(strings_index, local_count));
        if needs_long_indices {
            let (name, start) = (self.string(".symtab_shndx", b"")?, self.start_contents());
            self.file.extend(long_indices.iter().flat_map(|index| index.to_le_bytes()));
            self.end_contents(name, start, self.encoder.symtab_shndx_section_header(self.symbol_table_index));
        }
        Ok(())
    }

    /// Returns the symbol's entry for the table of long section indices.
    fn write_symbol(&mut self, symbol: &Symbol) -> Result<u32> {
        let st_name = match symbol.scope {
            _ if symbol.kind == elf::STT_SECTION => 0,
            Scope::Temporary => self.string(".L", &symbol.name)?,
            _ => self.string("", &symbol.name)?,
        };
        let binding = match symbol.scope {
            Scope::Temporary | Scope::Local => elf::STB_LOCAL,
            Scope::Bound | Scope::Global => elf::STB_GLOBAL,
            Scope::Weak => elf::STB_WEAK,
        };
        let (section, st_shndx, st_value) = match symbol.definition {
            Definition::Undefined => (None, elf::SHN_UNDEF, 0),
            Definition::At(at) => (Some(self.section_indices[at.section]), elf::SHN_UNDEF, at.offset),
            Definition::Absolute(value) => (None, elf::SHN_ABS, value),
            Definition::Common(align) => (None, elf::SHN_COMMON, align.bytes()),
            Definition::Signature(group) => (Some(1 + group.0), elf::SHN_UNDEF, 0),
        };
        let st_info = elf::SymbolInfo::new(binding, symbol.kind);
        let st_other = elf::SymbolOther(0).with_visibility(symbol.visibility);
        let entry = Sym { section, st_name, st_info, st_other, st_shndx, st_value, st_size: symbol.size };
        Ok(self.encoder.symbol(&mut self.file, &entry).unwrap_or(0))
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        let (name, start) = (self.string(".strtab", b"")?, self.start_contents());
        self.file.extend_from_slice(&self.strings);
        self.end_contents(name, start, self.encoder.strtab_section_header());

        let last_index = self.headers.len() as u32;
        let layout = FileHeaderLayout {
            e_shoff: self.start_contents(),
            section_num: last_index + 1,
            shstrtab_index: last_index,
            ..FileHeaderLayout::default()
        };
        self.encoder.null_section_header(&mut self.file, &layout);
        self.headers.iter().for_each(|header| self.encoder.section_header(&mut self.file, header));

        let object = self.object;
        let uses_gnu_extensions = object.symbols.iter().any(|symbol| symbol.kind == elf::STT_GNU_IFUNC)
            || object.sections.iter().any(|section| section.key.has(elf::SHF_GNU_RETAIN));
        let os_abi = if uses_gnu_extensions { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
        let header = FileHeader {
            os_abi,
            e_type: elf::ET_REL,
            e_machine: object.target.machine,
            e_flags: object.target.flags,
            ..FileHeader::default()
        };
        self.encoder.file_header(&mut &mut self.file[..], &header, &layout).expect("an object has no segments");
        Ok(self.file)
    }
}

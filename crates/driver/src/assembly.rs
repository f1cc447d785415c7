//! Restates an x86-64 object as text from which an assembler makes the same program.
//!
//! Instructions are given as bytes and `.reloc` directives, with their disassembly as a comment. An assembler that was
//! free to choose encodings could move code, and the unwind, exception and line tables would no longer fit it.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};
use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, SectionHeader, Sym};
use object::{LittleEndian as Le, Object, ObjectSection, ObjectSymbol, SectionIndex, SymbolIndex, elf};
use object::{RelocationFlags, RelocationTarget, SymbolSection};

use crate::{Error, Result};

/// By number, from the x86-64 ABI.
const RELOCATION_NAMES: &str = "NONE 64 PC32 GOT32 PLT32 COPY GLOB_DAT JUMP_SLOT RELATIVE GOTPCREL 32 32S 16 PC16 8 PC8 \
    DTPMOD64 DTPOFF64 TPOFF64 TLSGD TLSLD DTPOFF32 GOTTPOFF TPOFF32 PC64 GOTOFF64 GOTPC32 GOT64 GOTPCREL64 GOTPC64 \
    GOTPLT64 PLTOFF64 SIZE32 SIZE64 GOTPC32_TLSDESC TLSDESC_CALL TLSDESC IRELATIVE RELATIVE64 PC32_BND PLT32_BND \
    GOTPCRELX REX_GOTPCRELX";

const SECTION_TYPES: [(elf::SectionType, &str); 7] = [
    (elf::SHT_PROGBITS, "progbits"),
    (elf::SHT_NOBITS, "nobits"),
    (elf::SHT_NOTE, "note"),
    (elf::SHT_INIT_ARRAY, "init_array"),
    (elf::SHT_FINI_ARRAY, "fini_array"),
    (elf::SHT_PREINIT_ARRAY, "preinit_array"),
    (elf::SHT_X86_64_UNWIND, "unwind"),
];

const SYMBOL_TYPES: [(elf::SymbolType, &str); 4] = [
    (elf::STT_FUNC, "function"),
    (elf::STT_OBJECT, "object"),
    (elf::STT_TLS, "tls_object"),
    (elf::STT_GNU_IFUNC, "gnu_indirect_function"),
];

const VISIBILITIES: [(elf::SymbolVisibility, &str); 3] =
    [(elf::STV_HIDDEN, "hidden"), (elf::STV_PROTECTED, "protected"), (elf::STV_INTERNAL, "internal")];

const BYTES_PER_STRING: usize = 64;

macro_rules! line {
    ($text:expr, $($format:tt)*) => {
        _ = writeln!($text, $($format)*)
    };
}

pub fn from_object(bytes: &[u8]) -> Result<Vec<u8>> {
    let refusal = |reason: String| Error::Unsupported(format!("-S cannot show this object: {reason}"));
    let file = ElfFile64::parse(bytes).map_err(|_| Error::Unsupported("-S is supported for x86-64 alone".into()))?;
    let section_names = file.sections().filter_map(|section| section.name_bytes().ok()).collect();
    let printer =
        Printer { file: &file, section_names, text: String::new(), labels: BTreeMap::new(), groups: BTreeMap::new() };
    let mut names = file.symbols().filter(|symbol| !symbol.is_local()).filter_map(|symbol| symbol.name_bytes().ok());
    if let Some(name) = names.find(|name| printer.spell(name).is_none()) {
        return Err(refusal(format!("assembly has no way to name the symbol \"{}\"", escape(name))));
    }
    printer.print().map(String::into_bytes).map_err(|error| refusal(error.to_string()))
}

struct Printer<'a> {
    file: &'a ElfFile64<'a, Le>,
    section_names: HashSet<&'a [u8]>,
    text: String,
    /// By section and offset.
    labels: BTreeMap<(usize, u64), Vec<String>>,
    /// For each member of a group, the end of its `.section` directive.
    groups: BTreeMap<usize, String>,
}

impl<'a> Printer<'a> {
    fn print(mut self) -> object::Result<String> {
        let file = self.file;
        file.symbols().try_for_each(|symbol| self.declare(&symbol))?;
        let tables = [elf::SHT_SYMTAB, elf::SHT_SYMTAB_SHNDX, elf::SHT_STRTAB, elf::SHT_RELA, elf::SHT_GROUP];
        let mut sections = Vec::new();
        for section in file.sections() {
            self.note_group(&section)?;
            if section.name_bytes()? == b".comment" {
                let lines = section.data()?.split(|&byte| byte == 0).filter(|line| !line.is_empty());
                lines.for_each(|line| line!(self.text, "\t.ident \"{}\"", escape(line)));
            } else if !tables.contains(&section.elf_section_header().sh_type(Le)) {
                sections.push((self.relocations(&section)?, section));
            }
        }
        // A section that follows another can name it only once it is defined.
        sections.sort_by_key(|(_, section)| has(section, elf::SHF_LINK_ORDER));
        let mut seen = HashSet::new();
        for (relocations, section) in sections {
            let is_first = seen.insert((section.name_bytes()?, self.groups.get(&section.index().0).cloned()));
            self.start_section(&section, is_first)?;
            self.contents(&section, &relocations)?;
        }
        Ok(self.text)
    }

    /// Nothing, if an assembler would take the name for something else: the current place, a section, or a label here.
    fn spell(&self, name: &[u8]) -> Option<String> {
        let text = str::from_utf8(name).ok().filter(|text| !text.contains(char::is_control))?;
        let is_label = [".Lsection", ".Lsymbol"].iter().any(|start| text.starts_with(start));
        let is_section = text.starts_with('.') && self.section_names.contains(name);
        let is_plain = |char: char| char.is_ascii_alphanumeric() || "_.".contains(char);
        if is_label || is_section || ["", ".", ".text", ".data", ".bss"].contains(&text) {
            None
        } else if text.chars().all(is_plain) && !text.starts_with(|char: char| char.is_ascii_digit()) {
            Some(text.to_owned())
        } else {
            Some(format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
        }
    }

    /// Only a local symbol can lack a spelling, and names that start with `.L` need not be unique among those.
    fn symbol_name(&self, symbol: &ElfSymbol64<'a, 'a, Le>) -> object::Result<String> {
        let name = symbol.name_bytes()?;
        let spelt = self.spell(name).filter(|_| !(symbol.is_local() && name.starts_with(b".L")));
        Ok(spelt.unwrap_or_else(|| format!(".Lsymbol{}", symbol.index().0)))
    }

    fn declare(&mut self, symbol: &ElfSymbol64<'a, 'a, Le>) -> object::Result<()> {
        let (name, entry, text) = (self.symbol_name(symbol)?, symbol.elf_symbol(), &mut self.text);
        match (entry.st_type(), symbol.section()) {
            (elf::STT_SECTION, _) => return Ok(()),
            (elf::STT_FILE, _) => {
                line!(text, "\t.file \"{}\"", escape(symbol.name_bytes()?));
                return Ok(());
            }
            (_, SymbolSection::Section(index)) => {
                self.labels.entry((index.0, symbol.address())).or_default().push(name.clone())
            }
            (_, SymbolSection::Common) => line!(text, "\t.comm {name}, {}, {}", symbol.size(), entry.st_value(Le)),
            (_, SymbolSection::Absolute) => line!(text, "\t.set {name}, {}", symbol.address()),
            _ => {}
        }
        if symbol.is_global() {
            line!(text, "\t.{} {name}", if symbol.is_weak() { "weak" } else { "globl" });
        }
        if let Some(visibility) = look_up(&VISIBILITIES, entry.st_visibility()) {
            line!(text, "\t.{visibility} {name}");
        }
        if let Some(kind) = look_up(&SYMBOL_TYPES, entry.st_type()) {
            line!(text, "\t.type {name}, @{kind}");
        }
        if symbol.size() != 0 {
            line!(text, "\t.size {name}, {}", symbol.size());
        }
        Ok(())
    }

    fn note_group(&mut self, section: &ElfSection64<'a, 'a, Le>) -> object::Result<()> {
        let header = section.elf_section_header();
        if let Some((flags, members)) = header.group(Le, self.file.data())? {
            let signature = self.symbol_name(&self.file.symbol_by_index(SymbolIndex(header.sh_info(Le) as usize))?)?;
            let suffix = format!(",{signature}{}", if flags.0 & elf::GRP_COMDAT.0 != 0 { ",comdat" } else { "" });
            self.groups.extend(members.iter().map(|member| (member.get(Le) as usize, suffix.clone())));
        }
        Ok(())
    }

    /// The offset of each, with the rest of its directive.
    fn relocations(&mut self, section: &ElfSection64<'a, 'a, Le>) -> object::Result<Vec<(u64, String)>> {
        let mut relocations = Vec::new();
        for (offset, relocation) in section.relocations() {
            let RelocationFlags::Elf { r_type } = relocation.flags() else { unreachable!("the file is ELF") };
            let kind = RELOCATION_NAMES.split(' ').nth(r_type.0 as usize).unwrap_or("UNKNOWN");
            let target = match relocation.target() {
                RelocationTarget::Symbol(symbol) => self.target(symbol, relocation.addend())?,
                _ => relocation.addend().to_string(),
            };
            relocations.push((offset, format!("R_X86_64_{kind}, {target}")));
        }
        relocations.sort_by_key(|relocation| relocation.0);
        Ok(relocations)
    }

    fn target(&mut self, symbol: SymbolIndex, addend: i64) -> object::Result<String> {
        let symbol = self.file.symbol_by_index(symbol)?;
        let Some(section) = symbol.section_index().filter(|_| symbol.elf_symbol().st_type() == elf::STT_SECTION) else {
            return Ok(format!("{}{addend:+}", self.symbol_name(&symbol)?));
        };
        if !has(&self.file.section_by_index(section)?, elf::SHF_MERGE) {
            return Ok(format!("{}{addend:+}", start_label(section)));
        }
        // Here the addend picks the piece that is meant, which in assembly only a label can do.
        let label = format!("{}_{addend}", start_label(section));
        let labels = self.labels.entry((section.0, addend as u64)).or_default();
        if !labels.contains(&label) {
            labels.push(label.clone());
        }
        Ok(label)
    }

    fn start_section(&mut self, section: &ElfSection64<'a, 'a, Le>, is_first: bool) -> object::Result<()> {
        let (header, index) = (section.elf_section_header(), section.index());
        let flags = palisade_elf::flag_letters(header.sh_flags(Le));
        let kind = header.sh_type(Le);
        let kind = look_up(&SECTION_TYPES, kind).map_or_else(|| format!("{:#x}", kind.0), str::to_owned);
        let mut directive = format!("\"{}\",\"{flags}\",@{kind}", escape(section.name_bytes()?));
        if has(section, elf::SHF_MERGE) {
            directive += &format!(",{}", header.sh_entsize(Le));
        }
        if has(section, elf::SHF_LINK_ORDER) {
            directive += &format!(",{}", start_label(SectionIndex(header.sh_link(Le) as usize)));
        }
        directive += self.groups.get(&index.0).map_or("", String::as_str);
        // Assemblers have their own idea of the flags of a name such as `.text`.
        if !is_first || has(section, elf::SHF_GNU_RETAIN) {
            directive += &format!(",unique,{}", index.0);
        }
        line!(self.text, "\n\t.section {directive}\n\t.balign {}\n{}:", section.align().max(1), start_label(index));
        Ok(())
    }

    fn contents(
        &mut self,
        section: &ElfSection64<'a, 'a, Le>,
        mut relocations: &[(u64, String)],
    ) -> object::Result<()> {
        let (index, bytes, text) = (section.index(), section.data()?, &mut self.text);
        let labels = self.labels.range((index.0, 0)..(index.0 + 1, 0)).map(|(place, names)| (place.1, &names[..]));
        let mut offset = 0;
        for (end, names) in labels.chain([(section.size(), &[][..])]) {
            while offset < end {
                let (piece, length) = match bytes.get(offset as usize..end as usize) {
                    None => (format!(".zero {}", end - offset), (end - offset) as usize),
                    Some(code) if has(section, elf::SHF_EXECINSTR) => instruction(code, offset),
                    Some(data) => string(data),
                };
                line!(text, "\t{piece}");
                offset += length as u64;
                while let Some((field, rest)) = relocations.first().filter(|relocation| relocation.0 < offset) {
                    line!(text, "\t.reloc {}+{field}, {rest}", start_label(index));
                    relocations = &relocations[1..];
                }
            }
            names.iter().for_each(|name| line!(text, "{name}:"));
        }
        Ok(())
    }
}

/// A directive for the first instruction, and its length.
fn instruction(code: &[u8], address: u64) -> (String, usize) {
    let instruction = Decoder::with_ip(64, code, address, DecoderOptions::NONE).decode();
    let length = instruction.len().clamp(1, code.len());
    let bytes: Vec<_> = code[..length].iter().map(|byte| format!("{byte:#04x}")).collect();
    let mut directive = format!(".byte {:<40} # ", bytes.join(","));
    IntelFormatter::new().format(&instruction, &mut directive);
    (directive, length)
}

/// A directive for the first few bytes, and their number. Text stays whole, since configure scripts search for it.
fn string(data: &[u8]) -> (String, usize) {
    let text_after = data.iter().skip(BYTES_PER_STRING).take_while(|byte| (b' '..=b'~').contains(byte)).count();
    let length = data.len().min(BYTES_PER_STRING + text_after);
    (format!(".ascii \"{}\"", escape(&data[..length])), length)
}

fn escape(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    bytes.iter().map(escape).collect()
}

fn start_label(section: SectionIndex) -> String {
    format!(".Lsection{}", section.0)
}

fn has(section: &ElfSection64<'_, '_, Le>, flag: elf::SectionFlags) -> bool {
    section.elf_section_header().sh_flags(Le).0 & flag.0 != 0
}

fn look_up<Key: PartialEq>(table: &[(Key, &'static str)], key: Key) -> Option<&'static str> {
    table.iter().find(|row| row.0 == key).map(|row| row.1)
}

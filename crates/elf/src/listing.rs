//! An [`Object`] as text for people: instructions and data, with names in place of addresses.
//!
//! The listing is decoded from the bytes that the object holds, so it cannot disagree with them.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::ops::Range;

use object::elf;
use palisade_codegen::fragment::{Indirection, RelocationKind};

use crate::model::{Definition, Fixup, Object, Position, Relocation, Scope, SectionId, SymbolId};

/// Decodes code that starts at the given offset of its section.
pub type Disassembler = fn(code: &[u8], offset: u64) -> Vec<Instruction>;

pub struct Instruction {
    pub range: Range<u64>,
    /// With [`REFERENCE`] in place of an operand that counts from the instruction, or that the linker fills in.
    pub text: String,
    /// The offset that such an operand comes to as the bytes stand.
    pub target: Option<u64>,
    /// The offset that it counts from.
    pub origin: u64,
}

pub const REFERENCE: &str = "{}";

/// These are for programs to read, and `readelf` decodes them.
const UNLISTED: [&[u8]; 3] = [b".eh_frame", b".ARM.exidx", b".ARM.attributes"];

const BYTES_PER_LINE: usize = 16;

const FLAG_LETTERS: [(elf::SectionFlags, char); 10] = [
    (elf::SHF_ALLOC, 'a'),
    (elf::SHF_WRITE, 'w'),
    (elf::SHF_EXECINSTR, 'x'),
    (elf::SHF_MERGE, 'M'),
    (elf::SHF_STRINGS, 'S'),
    (elf::SHF_TLS, 'T'),
    (elf::SHF_LINK_ORDER, 'o'),
    (elf::SHF_GROUP, 'G'),
    (elf::SHF_GNU_RETAIN, 'R'),
    (elf::SHF_EXCLUDE, 'e'),
];

/// A section's flags as the `.section` directive spells them.
pub fn flag_letters(flags: elf::SectionFlags) -> String {
    FLAG_LETTERS.iter().filter(|row| flags.0 & row.0.0 != 0).map(|row| row.1).collect()
}

impl Object<'_> {
    pub fn listing(&self) -> String {
        let mut listing = Listing { object: self, labels: BTreeMap::new(), label_count: 0, text: String::new() };
        listing.write_all().expect("a string has room");
        listing.text
    }
}

struct Listing<'a> {
    object: &'a Object<'a>,
    labels: BTreeMap<Position, Vec<String>>,
    label_count: usize,
    text: String,
}

impl Listing<'_> {
    fn write_all(&mut self) -> fmt::Result {
        let object = self.object;
        for (id, symbol) in object.symbols.entries().filter(|entry| !matches!(&*entry.1.name, b"" | b"$a")) {
            let name = self.name(id);
            match symbol.definition {
                Definition::At(at) => self.labels.entry(at).or_default().push(name),
                Definition::Common(align) => writeln!(self.text, "\t.comm {name}, {}, {}", symbol.size, align.bytes())?,
                Definition::Absolute(value) => writeln!(self.text, "\t.set {name}, {value}")?,
                Definition::Undefined | Definition::Signature(_) => {}
            }
        }

        let is_shown = |id: &SectionId| !UNLISTED.iter().any(|name| object.sections[*id].key.name.starts_with(name));
        for relocation in object.sections.ids().filter(is_shown).flat_map(|id| &object.sections[id].relocations) {
            self.name(relocation.symbol);
        }
        object.sections.ids().filter(is_shown).try_for_each(|section| self.write_section(section))
    }

    fn name(&mut self, id: SymbolId) -> String {
        let symbol = &self.object.symbols[id];
        match symbol.position() {
            Some(at) if symbol.name.is_empty() => self.label(at),
            _ if symbol.scope == Scope::Temporary => format!(".L{}", String::from_utf8_lossy(&symbol.name)),
            _ => String::from_utf8_lossy(&symbol.name).into_owned(),
        }
    }

    fn label(&mut self, at: Position) -> String {
        let names = self.labels.entry(at).or_insert_with(|| {
            self.label_count += 1;
            vec![format!(".L{}", self.label_count)]
        });
        names[0].clone()
    }

    fn write_section(&mut self, id: SectionId) -> fmt::Result {
        let object = self.object;
        let (section, key) = (&object.sections[id], &object.sections[id].key);
        let flags = flag_letters(key.flags);
        write!(self.text, "\n\t.section {}, \"{flags}\"", String::from_utf8_lossy(&key.name))?;
        if let Some(group) = key.group {
            let signature = self.name(object.groups[group].signature);
            write!(self.text, ", group {signature}")?;
        }
        writeln!(self.text, ", align {}", section.align.bytes())?;

        let relocations = section.relocations.iter().map(|&relocation| (relocation.offset, relocation)).collect();
        let mut done = 0;
        for code in &section.code {
            self.write_data(id, done..code.start, &relocations)?;
            self.write_code(id, code.clone(), &relocations)?;
            done = code.end;
        }
        self.write_data(id, done..section.size, &relocations)?;
        self.write_labels(Position { section: id, offset: section.size })
    }

    fn write_labels(&mut self, at: Position) -> fmt::Result {
        self.labels.get(&at).into_iter().flatten().try_for_each(|name| writeln!(self.text, "{name}:"))
    }

    fn write_code(
        &mut self,
        section: SectionId,
        code: Range<u64>,
        relocations: &BTreeMap<u64, Relocation>,
    ) -> fmt::Result {
        let bytes = &self.object.sections[section].bytes[code.start as usize..code.end as usize];
        let mut instructions = (self.object.target.disassemble)(bytes, code.start);
        // Every label is made before any line is written, since a branch may go backwards.
        for Instruction { range, text, target, origin } in &mut instructions {
            match (relocations.range(range.clone()).next(), *target) {
                (Some((_, relocation)), Some(_)) => {
                    let bias = (*origin - relocation.offset) as i64;
                    *text = text.replace(REFERENCE, &self.reference(relocation, bias));
                }
                (Some((_, relocation)), None) => *text = format!("{text}  # {}", self.reference(relocation, 0)),
                (None, Some(offset)) => *text = text.replace(REFERENCE, &self.label(Position { section, offset })),
                (None, None) => {}
            }
        }
        for instruction in instructions {
            self.write_labels(Position { section, offset: instruction.range.start })?;
            writeln!(self.text, "\t{}", instruction.text)?;
        }
        Ok(())
    }

    fn reference(&mut self, relocation: &Relocation, bias: i64) -> String {
        let suffix = match relocation.fixup {
            Fixup::RelativeStub => "@plt",
            Fixup::Code(RelocationKind::Got | RelocationKind::GotRelaxable | RelocationKind::GotRelaxableRex) => "@got",
            Fixup::Code(RelocationKind::TlsGeneralDynamic) | Fixup::Word(Indirection::TlsGeneralDynamic) => "@tlsgd",
            Fixup::Code(RelocationKind::TlsInitialExec) | Fixup::Word(Indirection::TlsInitialExec) => "@gottpoff",
            Fixup::Code(RelocationKind::TlsLocalExec) | Fixup::Word(Indirection::TlsLocalExec) => "@tpoff",
            _ => "",
        };
        match (self.name(relocation.symbol), relocation.addend.wrapping_add(bias)) {
            (name, 0) => format!("{name}{suffix}"),
            (name, addend) => format!("{name}{suffix}{addend:+}"),
        }
    }

    fn write_data(
        &mut self,
        section: SectionId,
        range: Range<u64>,
        relocations: &BTreeMap<u64, Relocation>,
    ) -> fmt::Result {
        let mut at = Position { section, offset: range.start };
        while at.offset < range.end {
            self.write_labels(at)?;
            let length = match relocations.get(&at.offset) {
                Some(relocation) => self.write_address(relocation)?,
                None => {
                    let label = self.labels.range(at.plus(1)..).next().map(|entry| *entry.0);
                    let label = label.filter(|label| label.section == section).map(|label| label.offset);
                    let relocation = relocations.range(at.offset..).next().map(|entry| *entry.0);
                    let end = label.into_iter().chain(relocation).fold(range.end, u64::min);
                    self.write_bytes(at, end - at.offset)?;
                    end - at.offset
                }
            };
            at = at.plus(length);
        }
        Ok(())
    }

    /// Returns the size of the field.
    fn write_address(&mut self, relocation: &Relocation) -> Result<u64, fmt::Error> {
        let (bytes, origin) = match relocation.fixup {
            Fixup::Absolute { bytes } => (bytes, ""),
            Fixup::Relative { bytes } => (bytes, " - ."),
            Fixup::ThreadOffset => (self.object.target.pointer_bytes, "@dtpoff"),
            Fixup::Word(_) | Fixup::Foreign(_) => (4, ""),
            Fixup::RelativeStub | Fixup::Code(_) => (4, " - ."),
        };
        let directive = [".byte", ".short", ".long", ".quad"][bytes.ilog2() as usize];
        let reference = self.reference(relocation, 0);
        writeln!(self.text, "\t{directive} {reference}{origin}")?;
        Ok(bytes.into())
    }

    fn write_bytes(&mut self, at: Position, length: u64) -> fmt::Result {
        let section = &self.object.sections[at.section];
        let bytes = section.bytes.get(at.offset as usize..(at.offset + length) as usize).unwrap_or_default();
        let is_padding = |byte: &u8| self.object.target.code_padding.contains(byte);
        if section.key.has(elf::SHF_EXECINSTR) && bytes.iter().all(is_padding) {
            return writeln!(self.text);
        }
        let (filled, zeros) = bytes.split_at(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        let is_text =
            filled.len() > 1 && filled.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
        if !filled.is_empty() && (is_text || section.key.has(elf::SHF_STRINGS)) {
            writeln!(self.text, "\t.ascii \"{}\"", filled.escape_ascii())?;
        } else {
            for line in filled.chunks(BYTES_PER_LINE) {
                let numbers: Vec<_> = line.iter().map(|byte| format!("{byte:#04x}")).collect();
                writeln!(self.text, "\t.byte {}", numbers.join(", "))?;
            }
        }
        if bytes.is_empty() || !zeros.is_empty() {
            writeln!(self.text, "\t.zero {}", length - filled.len() as u64)?;
        }
        Ok(())
    }
}

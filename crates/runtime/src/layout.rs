//! Where each section of an object goes: in which part, and at what offset.

use std::ops::Range;

use object::read::elf::{ElfSection, SectionHeader, Sym};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionIndex, SymbolIndex, elf};
use palisade_ir::{Error, Result};
use rustc_hash::FxHashMap;

use crate::space::{Extent, Parts, WORD_BYTES};
use crate::{Elf, Header, machine, malformed};

/// Each symbol has two words in the table of addresses, since a thread-local one needs both.
const SLOT_BYTES: u64 = 2 * WORD_BYTES;

/// The unwinder reads `.eh_frame` until it meets a length of zero.
const UNWIND_TERMINATOR_BYTES: u64 = 4;

/// The last four are the data, in the order of their addresses. Zeros alone can outgrow the reach of code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Segment {
    Code,
    Index,
    ReadOnly,
    ThreadLocal,
    Data,
    Zeros,
}

impl Segment {
    pub fn of<T>(self, parts: &mut Parts<T>) -> &mut T {
        match self {
            Self::Code => &mut parts.code,
            Self::Index => &mut parts.index,
            _ => &mut parts.data,
        }
    }
}

type Section<'a, 'file> = ElfSection<'a, 'file, Header>;
type Row<'a, 'file> = (Segment, &'a [u8], Section<'a, 'file>);

#[derive(Default)]
pub struct Layout<'a> {
    pub extents: Parts<Extent>,
    /// Where the veneers start, which are last in the code.
    pub veneers: u64,
    /// The data starts with what is read-only, and ends with zeros.
    pub read_only_bytes: u64,
    pub filled_bytes: u64,
    /// The first contents of each thread's variables. It is part of what is read-only.
    pub thread_template: Range<u64>,
    pub thread_align: u64,
    sections: FxHashMap<SectionIndex, (Segment, u64)>,
    commons: FxHashMap<SymbolIndex, u64>,
    /// All sections of one name are neighbours.
    pub named: FxHashMap<&'a [u8], (Segment, Range<u64>)>,
}

impl<'a> Layout<'a> {
    /// What is read-only takes a whole number of `granule`s.
    pub fn new(elf: &Elf<'a>, granule: u64) -> Result<Self> {
        let mut sections = sorted_sections(elf)?;
        let symbol_count = elf.elf_symbol_table().len() as u64;
        let mut layout = Self::default();
        layout.place(&sections, Segment::Code)?;
        layout.veneers = layout.reserve(Segment::Code, symbol_count * machine::VENEER_BYTES, 4)?;

        layout.reserve(Segment::ReadOnly, symbol_count * SLOT_BYTES, SLOT_BYTES)?;
        layout.place(&sections, Segment::ReadOnly)?;
        let thread_aligns = sections.iter().filter(|row| row.0 == Segment::ThreadLocal).map(|row| row.2.align());
        layout.thread_align = thread_aligns.fold(1, u64::max);
        let template_start = layout.reserve(Segment::ThreadLocal, 0, layout.thread_align)?;
        layout.place(&sections, Segment::ThreadLocal)?;
        layout.thread_template = template_start..layout.extents.data.size;
        layout.read_only_bytes = layout.reserve(Segment::ReadOnly, 0, granule)?;

        layout.place(&sections, Segment::Data)?;
        layout.filled_bytes = layout.extents.data.size;
        for symbol in elf.symbols().filter(|symbol| symbol.is_common()) {
            let align = symbol.elf_symbol().st_value(LittleEndian) as usize;
            let offset = layout.reserve(Segment::Zeros, symbol.size(), align as u64)?;
            layout.commons.insert(symbol.index(), offset);
        }
        layout.place(&sections, Segment::Zeros)?;

        let described = |section: &Section| SectionIndex(section.elf_section_header().sh_link(LittleEndian) as usize);
        sections.retain(|row| row.0 == Segment::Index);
        sections.sort_by_key(|row| layout.section(described(&row.2)));
        layout.place(&sections, Segment::Index)?;
        Ok(layout)
    }

    fn reserve(&mut self, segment: Segment, size: u64, align: u64) -> Result<u64> {
        let too_large = || Error::unsupported("the program is larger than the address space");
        let extent = segment.of(&mut self.extents);
        let start = extent.size.checked_next_multiple_of(align.max(1)).ok_or_else(too_large)?;
        *extent = Extent { size: start.checked_add(size).ok_or_else(too_large)?, align: extent.align.max(align) };
        Ok(start)
    }

    fn place(&mut self, sections: &[Row<'a, '_>], segment: Segment) -> Result<()> {
        for (_, name, section) in sections.iter().filter(|row| row.0 == segment) {
            let start = self.reserve(segment, section.size(), section.align())?;
            self.sections.insert(section.index(), (segment, start));
            self.named.entry(name).or_insert((segment, start..start)).1.end = start + section.size();
            if *name == b".eh_frame" {
                self.reserve(segment, UNWIND_TERMINATOR_BYTES, 1)?;
            }
        }
        Ok(())
    }

    /// `None` for a section that is not loaded.
    pub fn section(&self, index: SectionIndex) -> Option<(Segment, u64)> {
        self.sections.get(&index).copied()
    }

    pub fn common(&self, symbol: SymbolIndex) -> u64 {
        self.commons[&symbol]
    }

    /// The symbol's entry in the table of addresses, with which the data starts.
    pub fn slot(symbol: SymbolIndex) -> u64 {
        symbol.0 as u64 * SLOT_BYTES
    }
}

/// The sections to load. Those that share a name share the segment that allows the most.
fn sorted_sections<'a, 'file>(elf: &'file Elf<'a>) -> Result<Vec<Row<'a, 'file>>> {
    let mut segments = FxHashMap::default();
    let mut sections = Vec::new();
    for section in elf.sections() {
        let name = section.name_bytes().map_err(malformed)?;
        if let Some(segment) = segment(&section, name) {
            let shared: &mut Segment = segments.entry((name, segment == Segment::Code)).or_insert(segment);
            *shared = segment.max(*shared);
            sections.push((segment, name, section));
        }
    }
    sections.iter_mut().for_each(|row| row.0 = segments[&(row.1, row.0 == Segment::Code)]);
    sections.sort_by_key(|row| row.1);
    Ok(sections)
}

fn segment(section: &Section, name: &[u8]) -> Option<Segment> {
    let header = section.elf_section_header();
    let has = |flag: elf::SectionFlags| header.sh_flags(LittleEndian).0 & flag.0 != 0;
    has(elf::SHF_ALLOC).then(|| match () {
        () if has(elf::SHF_EXECINSTR) => Segment::Code,
        () if name.starts_with(b".ARM.exidx") => Segment::Index,
        () if has(elf::SHF_TLS) => Segment::ThreadLocal,
        () if !has(elf::SHF_WRITE) || name == b".data.rel.ro" => Segment::ReadOnly,
        () if header.sh_type(LittleEndian) == elf::SHT_NOBITS => Segment::Zeros,
        () => Segment::Data,
    })
}

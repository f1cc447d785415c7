//! Where each part of an object goes in memory. Offsets count from the start of one mapping.

use std::ops::Range;

use object::read::elf::{ElfSection64, SectionHeader, Sym};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionIndex, SymbolIndex, elf};
use palisade_ir::{Error, Result};
use rustc_hash::FxHashMap;

use crate::{Elf, malformed, x86};

pub const WORD_BYTES: u64 = 8;

/// Each symbol has two words in the table of addresses, since a thread-local one needs both.
const SLOT_BYTES: u64 = 2 * WORD_BYTES;

/// The unwinder reads `.eh_frame` until it meets a length of zero.
const UNWIND_TERMINATOR_BYTES: u64 = 4;

/// In the order of their addresses. Zeros come last because they alone can outgrow the reach of code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    Code,
    ReadOnly,
    ThreadLocal,
    Data,
    Zeros,
}

type Section<'a, 'file> = ElfSection64<'a, 'file, LittleEndian>;

#[derive(Default)]
pub struct Layout<'a> {
    pub size: u64,
    pub align: u64,
    pub code: Range<u64>,
    pub read_only: Range<u64>,
    /// The first contents of each thread's variables. It is part of `read_only`.
    pub thread_template: Range<u64>,
    pub thread_align: u64,
    pub entry_thunk: u64,
    stubs: u64,
    slots: u64,
    sections: FxHashMap<SectionIndex, u64>,
    commons: FxHashMap<SymbolIndex, u64>,
    /// All sections of one name are neighbours.
    pub named: FxHashMap<&'a [u8], Range<u64>>,
}

impl<'a> Layout<'a> {
    pub fn new(elf: &Elf<'a>) -> Result<Self> {
        let sections = sorted_sections(elf)?;
        let symbol_count = elf.elf_symbol_table().len() as u64;
        let mut layout = Self::default();
        layout.entry_thunk = layout.reserve(x86::ENTRY_THUNK.len() as u64, 1)?;
        layout.stubs = layout.reserve(symbol_count * x86::STUB_BYTES, x86::STUB_BYTES)?;
        layout.place(&sections, Segment::Code)?;
        layout.code = 0..layout.reserve(0, x86::PAGE_BYTES)?;

        layout.slots = layout.reserve(symbol_count * SLOT_BYTES, SLOT_BYTES)?;
        layout.place(&sections, Segment::ReadOnly)?;
        let thread_aligns = sections.iter().filter(|row| row.0 == Segment::ThreadLocal).map(|row| row.2.align());
        layout.thread_align = thread_aligns.fold(1, u64::max);
        let template_start = layout.reserve(0, layout.thread_align)?;
        layout.place(&sections, Segment::ThreadLocal)?;
        layout.thread_template = template_start..layout.size;
        layout.read_only = layout.code.end..layout.reserve(0, x86::PAGE_BYTES)?;

        layout.place(&sections, Segment::Data)?;
        for symbol in elf.symbols().filter(|symbol| symbol.is_common()) {
            let offset = layout.reserve(symbol.size(), symbol.elf_symbol().st_value(LittleEndian))?;
            layout.commons.insert(symbol.index(), offset);
        }
        layout.place(&sections, Segment::Zeros)?;
        Ok(layout)
    }

    fn reserve(&mut self, size: u64, align: u64) -> Result<u64> {
        let too_large = || Error::unsupported("the program is larger than the address space");
        let start = self.size.checked_next_multiple_of(align.max(1)).ok_or_else(too_large)?;
        self.size = start.checked_add(size).ok_or_else(too_large)?;
        self.align = self.align.max(align);
        Ok(start)
    }

    fn place(&mut self, sections: &[(Segment, &'a [u8], Section<'a, '_>)], segment: Segment) -> Result<()> {
        for (_, name, section) in sections.iter().filter(|row| row.0 == segment) {
            let start = self.reserve(section.size(), section.align())?;
            self.sections.insert(section.index(), start);
            self.named.entry(name).or_insert(start..start).end = self.size;
            if *name == b".eh_frame" {
                self.reserve(UNWIND_TERMINATOR_BYTES, 1)?;
            }
        }
        Ok(())
    }

    /// `None` for a section that is not loaded.
    pub fn section(&self, index: SectionIndex) -> Option<u64> {
        self.sections.get(&index).copied()
    }

    pub fn common(&self, symbol: SymbolIndex) -> u64 {
        self.commons[&symbol]
    }

    /// The symbol's entry in the table of addresses. Pages of it that nothing uses are never touched.
    pub fn slot(&self, symbol: SymbolIndex) -> u64 {
        self.slots + symbol.0 as u64 * SLOT_BYTES
    }

    /// Code that jumps through the symbol's slot.
    pub fn stub(&self, symbol: SymbolIndex) -> u64 {
        self.stubs + symbol.0 as u64 * x86::STUB_BYTES
    }
}

/// The sections to load. Those that share a name share the segment that allows the most.
fn sorted_sections<'a, 'file>(elf: &'file Elf<'a>) -> Result<Vec<(Segment, &'a [u8], Section<'a, 'file>)>> {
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
        () if has(elf::SHF_TLS) => Segment::ThreadLocal,
        () if !has(elf::SHF_WRITE) || name == b".data.rel.ro" => Segment::ReadOnly,
        () if header.sh_type(LittleEndian) == elf::SHT_NOBITS => Segment::Zeros,
        () => Segment::Data,
    })
}

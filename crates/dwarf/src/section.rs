//! Bytes with relocations: a debug section, or a part of one.

use gimli::leb128::write::Leb128;
use gimli::write::{Address, Writer};
use palisade_ir::GlobalId;

/// The sections of debug information.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Info,
    Abbreviations,
    Lines,
    /// Holds only strings that end in a zero byte, so a linker may merge equal ones.
    Strings,
    RangeLists,
    LocationLists,
    AddressRanges,
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => ".debug_info",
            Self::Abbreviations => ".debug_abbrev",
            Self::Lines => ".debug_line",
            Self::Strings => ".debug_str",
            Self::RangeLists => ".debug_rnglists",
            Self::LocationLists => ".debug_loclists",
            Self::AddressRanges => ".debug_aranges",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// A field that must hold `target + addend`. An offset into a [`Part`] has four bytes; the others are addresses.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u32,
    pub target: Target,
    pub addend: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Part(Part),
    /// The start of the fragment with this index.
    Code(u32),
    Global(GlobalId),
    /// A thread-local variable's offset in its module's block.
    ThreadOffset(GlobalId),
}

const OFFSET_BYTES: usize = 4;

impl Section {
    pub(crate) fn size(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.relocations.clear();
    }

    /// Drops all that follows the first `size` bytes.
    pub(crate) fn truncate(&mut self, size: u32) {
        self.bytes.truncate(size as usize);
        self.relocations.truncate(self.relocations.partition_point(|relocation| relocation.offset < size));
    }

    pub(crate) fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    pub(crate) fn fixed(&mut self, number: u64, width_bytes: u8) {
        self.bytes.extend_from_slice(&number.to_le_bytes()[..width_bytes.into()]);
    }

    #[inline]
    pub(crate) fn unsigned(&mut self, number: u64) {
        match number {
            0..0x80 => self.byte(number as u8),
            _ => self.bytes.extend_from_slice(Leb128::unsigned(number).bytes()),
        }
    }

    pub(crate) fn signed(&mut self, number: i64) {
        self.bytes.extend_from_slice(Leb128::signed(number).bytes());
    }

    pub(crate) fn offset(&mut self, part: Part, offset: u32) {
        self.address(Target::Part(part), offset, OFFSET_BYTES as u8);
    }

    pub(crate) fn address(&mut self, target: Target, addend: u32, width_bytes: u8) {
        self.relocations.push(Relocation { offset: self.size(), target, addend });
        self.fixed(0, width_bytes);
    }

    /// Appends `other` after its length.
    pub(crate) fn counted(&mut self, other: &Self) {
        self.unsigned(other.size().into());
        let start = self.size();
        self.relocations.extend(other.relocations.iter().map(|&old| Relocation { offset: start + old.offset, ..old }));
        self.bytes.extend_from_slice(&other.bytes);
    }

    pub(crate) fn patch(&mut self, at: u32, number: u32) {
        self.bytes[at as usize..][..OFFSET_BYTES].copy_from_slice(&number.to_le_bytes());
    }

    /// Starts a table that opens with its length and version. [`Self::end_table`] takes the result.
    pub(crate) fn start_table(&mut self, version: u16) -> u32 {
        let start = self.size();
        self.fixed(0, OFFSET_BYTES as u8);
        self.fixed(version.into(), 2);
        start
    }

    pub(crate) fn end_table(&mut self, start: u32) {
        self.patch(start, self.size() - start - OFFSET_BYTES as u32);
    }

    /// Starts a range list or location list, and returns its offset. All share one table, with no index.
    pub(crate) fn start_list(&mut self, address_bytes: u8) -> u32 {
        if self.bytes.is_empty() {
            self.start_table(crate::VERSION);
            self.bytes.extend([address_bytes, 0, 0, 0, 0, 0]);
        }
        self.size()
    }
}

/// For line programs, in which a symbol is the index of a fragment.
impl Writer for Section {
    type Endian = gimli::LittleEndian;

    fn endian(&self) -> Self::Endian {
        gimli::LittleEndian
    }

    fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) -> gimli::write::Result<()> {
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) -> gimli::write::Result<()> {
        self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn write_address(&mut self, address: Address, size: u8) -> gimli::write::Result<()> {
        match address {
            Address::Constant(number) => self.fixed(number, size),
            Address::Symbol { symbol, addend } => self.address(Target::Code(symbol as u32), addend as u32, size),
        }
        Ok(())
    }
}

/// As much of a string as DWARF can hold, which ends at a zero byte.
pub fn until_zero(text: &[u8]) -> &[u8] {
    std::ffi::CStr::from_bytes_until_nul(text).map_or(text, std::ffi::CStr::to_bytes)
}

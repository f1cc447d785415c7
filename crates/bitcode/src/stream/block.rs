//! Reads the entries of one block. A nested block is stepped over and handed out as a [`Span`], which any thread may
//! open later; so nothing here recurses.

use std::ops::Range;

use palisade_ir::{Place, Result};

use super::abbreviation::{Abbreviation, read_length};
use super::{Bits, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, FIRST_DEFINED, TOP_WIDTH, UNABBREVIATED};
use crate::Input;
use crate::codes::{block, info};
use crate::encoding::{corrupt, unknown};

/// The input, with the abbreviations that it defines for all blocks of one id.
#[derive(Clone)]
pub struct Stream {
    input: Input,
    shared: [Vec<Abbreviation>; 32],
}

/// Where a block's entries are, in bits from the start of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub id: u32,
    width: u32,
    start: usize,
    end: usize,
}

pub enum Entry {
    /// The code of a record; its fields are in the [`Record`].
    Record(u32),
    Block(Span),
    End,
}

/// The buffer that records are read into, one after another.
#[derive(Default)]
pub struct Record {
    /// Only ever grows, so that filling it is a loop of plain stores.
    fields: Vec<u64>,
    len: usize,
    /// The bytes of the input that the last blob took.
    pub blob: Range<usize>,
}

pub struct Block<'a> {
    bits: Bits<'a>,
    entry_start: usize,
    span: Span,
    shared: &'a [Abbreviation],
    own: Vec<Abbreviation>,
}

impl Record {
    #[inline(always)]
    pub fn fields(&self) -> &[u64] {
        &self.fields[..self.len]
    }

    /// Keeps the first `kept` fields, and returns room for `count` more.
    #[inline(always)]
    pub(super) fn room(&mut self, kept: usize, count: usize) -> &mut [u64] {
        self.len = kept + count;
        if self.fields.len() < self.len {
            self.fields.resize(self.len.max(64), 0);
        }
        &mut self.fields[kept..self.len]
    }
}

impl Span {
    pub fn place(self) -> Place {
        Place::at(self.start / 8)
    }

    pub fn size_bytes(self) -> usize {
        (self.end - self.start) / 8
    }

    /// Reads the rest of a block's header, and moves past the block, which must end by the bit `end`.
    fn step_over(bits: &mut Bits, end: usize) -> Result<Self> {
        let (id, width) = (bits.vbr(8), bits.vbr(4));
        bits.align_to_word();
        let size_bits = bits.fixed(32) * 32;
        let start = bits.position;
        if start as u64 + size_bits > end as u64 {
            return Err(corrupt("a block is cut short"));
        }
        if !(2..=32).contains(&width) {
            return Err(unknown("block whose abbreviations have width", width));
        }
        bits.position += size_bits as usize;
        Ok(Self { id: id.try_into().unwrap_or(u32::MAX), width: width as u32, start, end: bits.position })
    }
}

impl Stream {
    pub fn new(input: Input) -> Self {
        Self { input, shared: Default::default() }
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.input).as_ref()
    }

    /// The outermost blocks in a range of bytes. Archivers pad files, so a few bytes may follow the last block.
    pub fn top_blocks(&self, range: Range<usize>) -> impl Iterator<Item = Result<Span>> {
        let mut bits = Bits::new(self.bytes(), range.start * 8);
        std::iter::from_fn(move || {
            let start = bits.position / 8;
            let rest = self.bytes().get(start..range.end)?;
            if rest.len() <= 8 || rest.iter().all(|&byte| byte == 0) {
                return None;
            }
            let span = match bits.fixed(TOP_WIDTH) {
                ENTER_BLOCK => Span::step_over(&mut bits, range.end * 8),
                _ => Err(corrupt("something other than a block stands at the top level")),
            };
            Some(span.map_err(|error| error.at(Place::at(start))))
        })
    }

    pub fn open(&self, span: Span) -> Block<'_> {
        let shared = self.shared.get(span.id as usize).map_or(&[][..], Vec::as_slice);
        Block { bits: Bits::new(self.bytes(), span.start), entry_start: span.start, span, shared, own: Vec::new() }
    }

    /// Calls `visit` with the code, fields and place of each record in a block, and gives errors that place.
    #[inline]
    pub fn for_each_record(
        &self,
        span: Span,
        record: &mut Record,
        mut visit: impl FnMut(u32, &Record, Place) -> Result<()>,
    ) -> Result<()> {
        let mut block = self.open(span);
        record.blob = 0..0;
        loop {
            match block.next(record)? {
                Entry::Record(code) => visit(code, record, block.place()).map_err(|error| error.at(block.place()))?,
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
    }

    /// Takes the abbreviations from a block of id [`block::INFO`].
    pub fn read_info(&mut self, span: Span) -> Result<()> {
        let mut shared: [Vec<Abbreviation>; 32] = Default::default();
        let (mut block, mut record, mut target) = (self.open(span), Record::default(), u64::from(block::INFO));
        loop {
            let entry = block.next(&mut record)?;
            match shared.get_mut(target as usize) {
                Some(list) => list.append(&mut block.own),
                None => block.own.clear(),
            }
            match (entry, record.fields()) {
                (Entry::Record(info::SET_BLOCK), &[id]) => target = id,
                (Entry::End, _) => break,
                _ => {}
            }
        }
        self.shared = shared;
        Ok(())
    }

    /// The nested blocks that stand at the very end of `outer`, last first, found without reading what precedes them.
    ///
    /// A block's header ends in a word that holds the distance to its end, and this looks for such words. Other
    /// data could in principle mimic a header, so whoever reads `outer` in full must compare.
    pub fn trailing_blocks(&self, outer: Span) -> impl Iterator<Item = Span> {
        let words = self.bytes()[outer.start / 8..outer.end / 8].as_chunks::<4>().0;
        // After a nested block, the end of the outer one fills a word with zeros.
        let mut words = words.strip_suffix(&[[0; 4]]).unwrap_or_default();
        std::iter::from_fn(move || {
            let end = outer.start + words.len() * 32;
            let lengths = words.iter().rev().zip(0..).filter(|&(word, after)| u32::from_le_bytes(*word) == after);
            let (span, header) =
                lengths.filter_map(|(_, after)| self.block_before(outer, end - after as usize * 32, end)).next()?;
            words = if header % 32 == 0 { &words[..(header - outer.start) / 32] } else { &[] };
            Some(span)
        })
    }

    /// The block of `outer` whose entries lie between `start` and `end`, with the position of its header.
    fn block_before(&self, outer: Span, start: usize, end: usize) -> Option<(Span, usize)> {
        let header_bits = outer.width as usize + 8 + 4;
        let length_word = start - 32;
        (0..32).find_map(|padding| {
            let header = length_word.checked_sub(padding + header_bits).filter(|&header| header >= outer.start)?;
            let mut bits = Bits::new(self.bytes(), header);
            let is_padded = Bits::new(self.bytes(), length_word - padding).fixed(padding as u32) == 0;
            (is_padded && bits.fixed(outer.width) == ENTER_BLOCK).then_some(())?;
            let span = Span::step_over(&mut bits, end).ok()?;
            let is_known = matches!(span.id, block::VALUE_NAMES | block::ATTACHMENTS | block::USE_LISTS);
            (is_known && (span.start, span.end) == (start, end) && start < end).then_some((span, header))
        })
    }
}

impl Block<'_> {
    /// Where the last entry started.
    #[inline]
    pub fn place(&self) -> Place {
        Place::at(self.entry_start / 8)
    }

    #[inline(always)]
    pub fn next(&mut self, record: &mut Record) -> Result<Entry> {
        self.read_entry(record).map_err(|error| error.at(self.place()))
    }

    #[inline(always)]
    fn read_entry(&mut self, record: &mut Record) -> Result<Entry> {
        loop {
            // A copy whose address is never taken stays in registers.
            let mut bits = self.bits;
            self.entry_start = bits.position;
            let id = bits.fixed(self.span.width);
            let code = if id >= FIRST_DEFINED {
                let index = (id - FIRST_DEFINED) as usize;
                let abbreviation = self.shared.get(index).or_else(|| self.own.get(index - self.shared.len()));
                abbreviation.ok_or_else(|| unknown("abbreviation", id))?.read(&mut bits, self.span.end, record)?
            } else if id == UNABBREVIATED {
                let code = bits.vbr6();
                let len = read_length(&mut bits, 6, self.span.end)?;
                for field in record.room(0, len) {
                    *field = bits.vbr6();
                }
                code
            } else {
                self.bits = bits;
                match self.read_structure(id)? {
                    Some(entry) => return Ok(entry),
                    None => continue,
                }
            };
            self.bits.position = bits.position;
            if bits.position > self.span.end {
                return Err(corrupt("a record runs past the end of its block"));
            }
            return Ok(Entry::Record(code.try_into().unwrap_or(u32::MAX)));
        }
    }

    /// Reads an entry that is not a record. The definition of an abbreviation yields nothing.
    #[inline(never)]
    fn read_structure(&mut self, id: u64) -> Result<Option<Entry>> {
        match id {
            END_BLOCK => {
                self.bits.align_to_word();
                let is_last = self.bits.position == self.span.end;
                is_last.then_some(Some(Entry::End)).ok_or_else(|| corrupt("a block is not as long as its header says"))
            }
            DEFINE_ABBREVIATION => {
                self.own.push(Abbreviation::parse(&mut self.bits)?);
                Ok(None)
            }
            _ => Ok(Some(Entry::Block(Span::step_over(&mut self.bits, self.span.end)?))),
        }
    }
}

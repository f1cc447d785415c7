//! Writes blocks and records. Each record takes the first abbreviation of its block that fits it, so that callers
//! never choose one.

use super::*;
use crate::codes::{block, info};

/// An abbreviation for the records with one code, in all blocks with one id.
pub struct Form {
    pub block: u32,
    pub code: u32,
    pub parts: Vec<Part>,
    /// The encoding of the elements of a final array.
    pub rest: Option<Part>,
}

#[derive(Clone, Copy)]
pub enum Part {
    Literal(u64),
    Fixed(u32),
    Vbr(u32),
    Char6,
}

pub struct Sink<'a> {
    bytes: Vec<u8>,
    /// The bits that do not fill a word yet.
    pending: u64,
    pending_bits: u32,
    /// Sorted by block.
    all_forms: &'a [Form],
    /// The abbreviations of the open block, and the width of their ids.
    forms: &'a [Form],
    width: u32,
}

impl Part {
    fn fits(self, field: u64) -> bool {
        match self {
            Self::Literal(literal) => field == literal,
            Self::Fixed(width) => field >> width == 0,
            Self::Vbr(_) => true,
            Self::Char6 => u8::try_from(field).is_ok_and(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte)),
        }
    }
}

impl Form {
    fn fits(&self, fields: &[u64]) -> bool {
        let Some((first, rest)) = fields.split_at_checked(self.parts.len()) else { return false };
        self.parts.iter().zip(first).all(|(part, &field)| part.fits(field))
            && rest.iter().all(|&field| self.rest.is_some_and(|part| part.fits(field)))
    }
}

impl<'a> Sink<'a> {
    pub fn new(all_forms: &'a [Form]) -> Self {
        debug_assert!(all_forms.is_sorted_by_key(|form| form.block));
        Self { bytes: Vec::new(), pending: 0, pending_bits: 0, all_forms, forms: &[], width: TOP_WIDTH }
    }

    /// An empty sink within the same block, for another thread. [`Self::append`] joins its blocks to these.
    pub fn branch(&self) -> Self {
        Self { bytes: Vec::new(), pending: 0, pending_bits: 0, ..*self }
    }

    /// Adds bytes at a word boundary, such as the end of a block.
    pub fn append(&mut self, bytes: &[u8]) {
        assert_eq!(self.pending_bits, 0);
        self.bytes.extend_from_slice(bytes);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.align_to_word();
        self.bytes
    }

    /// Writes a block whose entries `fill` writes.
    pub fn block<T>(&mut self, id: u32, fill: impl FnOnce(&mut Self) -> T) -> T {
        let forms = &self.all_forms[self.all_forms.partition_point(|form| form.block < id)..];
        let forms = &forms[..forms.partition_point(|form| form.block == id)];
        // One more id is kept for a blob.
        let width = (FIRST_DEFINED + forms.len() as u64).ilog2() + 1;
        self.fixed(ENTER_BLOCK, self.width);
        self.vbr(id.into(), 8);
        self.vbr(width.into(), 4);
        self.align_to_word();
        self.fixed(0, 32);
        let (start, outer) = (self.bytes.len(), (self.forms, self.width));
        (self.forms, self.width) = (forms, width);
        let outcome = fill(self);
        self.fixed(END_BLOCK, width);
        self.align_to_word();
        (self.forms, self.width) = outer;
        let words = ((self.bytes.len() - start) / 4) as u32;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        outcome
    }

    /// Writes the block that defines all abbreviations. It must precede the blocks that have any.
    pub fn define_forms(&mut self) {
        self.block(block::INFO, |sink| {
            for forms in sink.all_forms.chunk_by(|a, b| a.block == b.block) {
                sink.record(info::SET_BLOCK, &[forms[0].block.into()]);
                for form in forms {
                    sink.define(form.code, &form.parts, if form.rest.is_some() { 2 } else { 0 });
                    if let Some(element) = form.rest {
                        sink.fixed(ARRAY << 1, 4);
                        sink.define_part(element);
                    }
                }
            }
        });
    }

    pub fn record(&mut self, code: u32, fields: &[u64]) {
        let Some(index) = self.forms.iter().position(|form| form.code == code && form.fits(fields)) else {
            self.fixed(UNABBREVIATED, self.width);
            self.vbr(code.into(), 6);
            return self.array(Part::Vbr(6), fields);
        };
        let form = &self.forms[index];
        self.fixed(FIRST_DEFINED + index as u64, self.width);
        form.parts.iter().zip(fields).for_each(|(&part, &field)| self.field(part, field));
        if let Some(element) = form.rest {
            self.array(element, &fields[form.parts.len()..]);
        }
    }

    /// Writes a record whose fields are some numbers and then the bytes of a string.
    pub fn text(&mut self, code: u32, numbers: &[u64], text: &[u8]) {
        let fields = numbers.iter().copied().chain(text.iter().map(|&byte| byte.into()));
        self.record(code, &fields.collect::<smallvec::SmallVec<[u64; 64]>>());
    }

    /// Writes a record that ends in raw bytes. A block may have one.
    pub fn blob(&mut self, code: u32, fields: &[u64], bytes: &[u8]) {
        self.define(code, &vec![Part::Vbr(6); fields.len()], 1);
        self.fixed(BLOB << 1, 4);
        self.fixed(FIRST_DEFINED + self.forms.len() as u64, self.width);
        fields.iter().chain([&(bytes.len() as u64)]).for_each(|&field| self.vbr(field, 6));
        self.align_to_word();
        self.append(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    /// Starts the definition of an abbreviation, whose last `more` operands the caller writes.
    fn define(&mut self, code: u32, parts: &[Part], more: usize) {
        self.fixed(DEFINE_ABBREVIATION, self.width);
        self.vbr((1 + parts.len() + more) as u64, 5);
        self.define_part(Part::Literal(code.into()));
        parts.iter().for_each(|&part| self.define_part(part));
    }

    fn define_part(&mut self, part: Part) {
        match part {
            Part::Literal(literal) => {
                self.fixed(1, 1);
                self.vbr(literal, 8);
            }
            Part::Fixed(width) | Part::Vbr(width) => {
                self.fixed(if matches!(part, Part::Fixed(_)) { FIXED } else { VBR } << 1, 4);
                self.vbr(width.into(), 5);
            }
            Part::Char6 => self.fixed(CHAR6 << 1, 4),
        }
    }

    fn array(&mut self, element: Part, fields: &[u64]) {
        self.vbr(fields.len() as u64, 6);
        fields.iter().for_each(|&field| self.field(element, field));
    }

    #[inline]
    fn field(&mut self, part: Part, field: u64) {
        match part {
            Part::Literal(_) => {}
            Part::Fixed(width) => self.fixed(field, width),
            Part::Vbr(width) => self.vbr(field, width),
            Part::Char6 => {
                let index = CHAR6_ALPHABET.iter().position(|&letter| u64::from(letter) == field);
                self.fixed(index.expect("the abbreviation fits") as u64, 6);
            }
        }
    }

    #[inline]
    pub fn vbr(&mut self, mut number: u64, width: u32) {
        let more = 1 << (width - 1);
        while number >= more {
            self.fixed(number & (more - 1) | more, width);
            number >>= width - 1;
        }
        self.fixed(number, width);
    }

    #[inline]
    fn fixed(&mut self, number: u64, width: u32) {
        self.pending |= number << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    fn align_to_word(&mut self) {
        self.fixed(0, (32 - self.pending_bits) % 32);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn field() -> impl Strategy<Value = u64> {
        prop_oneof![0u64..4, 97u64..123, (any::<u64>(), 0..64).prop_map(|(number, shift)| number >> shift)]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn records_survive(records in prop::collection::vec((0u32..4, prop::collection::vec(field(), 0..5)), 0..40)) {
            let form = |code, parts: &[Part], rest| Form { block: 9, code, parts: parts.to_vec(), rest };
            let forms = [
                form(0, &[Part::Literal(1), Part::Fixed(32)], None),
                form(1, &[], Some(Part::Char6)),
                form(1, &[Part::Vbr(6), Part::Vbr(32)], Some(Part::Vbr(2))),
                form(2, &[Part::Fixed(2)], Some(Part::Fixed(7))),
            ];
            let mut sink = Sink::new(&forms);
            sink.define_forms();
            sink.block(9, |sink| records.iter().for_each(|(code, fields)| sink.record(*code, fields)));
            let mut stream = Stream::new(Arc::new(sink.finish()));
            let spans: Vec<Span> = stream.top_blocks(0..stream.bytes().len()).map(Result::unwrap).collect();
            stream.read_info(spans[0]).unwrap();
            let mut found = Vec::new();
            let keep = |code, record: &Record, _| {
                found.push((code, record.fields().to_vec()));
                Ok(())
            };
            stream.for_each_record(spans[1], &mut Record::default(), keep).unwrap();
            prop_assert_eq!(found, records);
        }
    }
}

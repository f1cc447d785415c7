//! A position in a string of bits.
//!
//! Reading never fails. Past the end there are zeros, and a number that is too long moves the position far past the
//! end. So a caller checks the position once a record, and not once a field.

#[derive(Clone, Copy)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    pub position: usize,
}

const FAR_PAST_THE_END: usize = usize::MAX / 2;

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    /// The next 57 bits or more, in one unaligned load.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(|bytes| bytes.first_chunk()) {
            Some(bytes) => u64::from_le_bytes(*bytes),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    /// A number of at most 32 bits.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let number = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        number
    }

    /// A number in chunks of `width` bits, whose top bit says whether another chunk follows.
    #[inline(always)]
    pub fn vbr(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let (mut number, mut shift) = (0, 0);
        loop {
            let chunk = self.fixed(width);
            number |= (chunk & (more - 1)) << shift;
            shift += width - 1;
            if chunk & more == 0 {
                return number;
            }
            if shift >= u64::BITS {
                self.position = FAR_PAST_THE_END;
                return 0;
            }
        }
    }

    /// [`Self::vbr`] for the commonest width. The lengths of such numbers are too irregular to predict, so this
    /// finds the last chunk and closes the gaps between the chunks without a branch.
    #[inline(always)]
    pub fn vbr6(&mut self) -> u64 {
        const MORE_BITS: u64 = 0o40_40_40_40_40_40_40_40;
        let word = self.peek();
        let last_chunks = !word & MORE_BITS;
        if last_chunks == 0 {
            return self.vbr(6);
        }
        self.position += last_chunks.trailing_zeros() as usize + 1;
        let chunks = word & (last_chunks ^ (last_chunks - 1));
        let pairs = chunks & 0o00_37_00_37_00_37_00_37 | (chunks & 0o37_00_37_00_37_00_37_00) >> 1;
        let quads = pairs & 0x000_3ff_000_3ff | (pairs & 0x3ff_000_3ff_000) >> 2;
        quads & 0xf_ffff | quads >> 24 << 20
    }

    pub fn align_to_word(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.get(start..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

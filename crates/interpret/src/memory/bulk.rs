//! Checked operations on ranges of memory, as intrinsics and the library need them.
//!
//! An empty range is valid at any address.

use super::{Cursor, Memory, Use};
use crate::stop::{Result, defined, undefined_behaviour, undefined_use};
use crate::word::{Pointer, Word, origin_of};

const BYTE_THAT_IS_READ: &str = "memory that the library reads";

impl Memory {
    /// `memcpy`: the ranges must be the same or apart.
    pub fn copy(&mut self, to: Pointer, from: Pointer, bytes: u64) -> Result<()> {
        self.copy_overlapping(to, from, bytes)?;
        match to.address.abs_diff(from.address) {
            distance if distance == 0 || distance >= bytes => Ok(()),
            distance => Err(undefined_behaviour(format!(
                "a copy of {bytes} bytes between ranges that overlap: they start {distance} bytes apart"
            ))),
        }
    }

    /// `memmove`. Copies all that the bytes hold.
    pub fn copy_overlapping(&mut self, to: Pointer, from: Pointer, bytes: u64) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let (from, to) = (self.check(from, bytes, 1, Use::Read)?, self.check(to, bytes, 1, Use::Write)?);
        let head = u64::from(to.room() % 8).min(bytes);
        let words = (bytes - head) / 8;
        let piece = |index: u64| match index.checked_sub(1) {
            None => (0, head),
            Some(word) => (head + word * 8, (bytes - head - word * 8).min(8)),
        };
        let is_backward = to.entry == from.entry && to.offset > from.offset;
        for index in 0..words + 2 {
            let (start, len) = piece(if is_backward { words + 1 - index } else { index });
            self.copy_piece(to.plus(start), from.plus(start), len as u32);
        }
        Ok(())
    }

    #[inline]
    fn copy_piece(&mut self, to: Cursor, from: Cursor, bytes: u32) {
        if bytes == 8 && from.room() == 8 {
            self.objects[to.entry].words[to.index()] = self.objects[from.entry].words[from.index()];
        } else if bytes != 0 {
            let value = self.read(from, bytes);
            if value.mask == 0 {
                return self.write(to, bytes, value);
            }
            // Each byte keeps its own origin.
            let each: [Word; 8] =
                std::array::from_fn(|byte| self.read(from.plus((byte as u64).min(u64::from(bytes) - 1)), 1));
            (0..bytes).for_each(|byte| self.write(to.plus(byte.into()), 1, each[byte as usize]));
        }
    }

    /// Gives a new object the first `bytes` of one that is about to end. The words are handed over and not copied, so
    /// growing a block step by step takes linear time.
    pub fn hand_over(&mut self, to: Pointer, from: Pointer, bytes: u64) -> Result<()> {
        let (from, whole) = (self.check(from, bytes, 1, Use::Read)?, bytes / 8 * 8);
        let rest = Vec::from_iter((whole..bytes).map(|offset| self.read(from.plus(offset), 1)));
        let mut words = std::mem::take(&mut self.objects[from.entry].words);
        words.truncate((whole / 8) as usize);
        let object = &mut self.objects[to.identity.entry()];
        let missing = object.size.div_ceil(8) as usize - words.len();
        if words.capacity() / 4 > words.len() + missing {
            words.shrink_to_fit();
        }
        // This only makes room ahead. If there is none, the access that needs it says so.
        _ = words.try_reserve(missing.min(words.len()));
        object.words = words;
        let to = self.check(to, bytes, 1, Use::Write)?;
        (whole..).zip(rest).for_each(|(offset, byte)| self.write(to.plus(offset), 1, byte));
        Ok(())
    }

    /// `memset`.
    pub fn fill(&mut self, to: Pointer, byte: Word, bytes: u64) -> Result<()> {
        const EACH_BYTE: u64 = u64::MAX / 0xff;
        let value = Word { bits: (byte.bits & 0xff) * EACH_BYTE, mask: (byte.mask & 0xff) * EACH_BYTE, ..byte };
        self.each_piece(to, bytes, Use::Write, |memory, at, _, len| {
            memory.write(at, len, value);
            Ok(())
        })
    }

    pub fn write_bytes(&mut self, to: Pointer, bytes: &[u8]) -> Result<()> {
        self.each_piece(to, bytes.len() as u64, Use::Write, |memory, at, start, len| {
            let piece = &bytes[start as usize..][..len as usize];
            memory.write(at, len, Word::plain(piece.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))));
            Ok(())
        })
    }

    /// Writes the text and a zero.
    pub fn write_string(&mut self, to: Pointer, text: &[u8]) -> Result<()> {
        self.write_bytes(to, &[text, &[0]].concat())
    }

    /// The bytes must be defined.
    pub fn read_bytes(&mut self, from: Pointer, bytes: u64) -> Result<Vec<u8>> {
        self.read_checked(from, bytes, |word| defined(&[word], BYTE_THAT_IS_READ))
    }

    /// The bytes of an object that is written out as it is. Those never initialised, such as padding, are zeros.
    pub fn read_raw(&mut self, from: Pointer, bytes: u64) -> Result<Vec<u8>> {
        self.read_checked(from, bytes, |word| match origin_of([&word]) {
            Some(origin) if origin.is_poison() => Err(undefined_use(BYTE_THAT_IS_READ, origin)),
            _ => Ok(Word::plain(word.bits & !word.mask)),
        })
    }

    fn read_checked(&mut self, from: Pointer, bytes: u64, check: impl Fn(Word) -> Result<Word>) -> Result<Vec<u8>> {
        let mut result = Vec::new();
        self.each_piece(from, bytes, Use::Read, |memory, at, _, len| {
            result.extend(&check(memory.read(at, len))?.bits.to_le_bytes()[..len as usize]);
            Ok(())
        })?;
        Ok(result)
    }

    /// Visits the part of the range in each word, with its distance from the start and its length.
    fn each_piece(
        &mut self,
        pointer: Pointer,
        bytes: u64,
        usage: Use,
        mut visit: impl FnMut(&mut Self, Cursor, u64, u32) -> Result<()>,
    ) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let (first, mut done) = (self.check(pointer, bytes, 1, usage)?, 0);
        while done < bytes {
            let at = first.plus(done);
            let len = (bytes - done).min(at.room().into());
            visit(self, at, done, len as u32)?;
            done += len;
        }
        Ok(())
    }

    /// One byte, which must be defined.
    #[inline]
    pub fn byte(&mut self, pointer: Pointer) -> Result<u8> {
        match self.quick_word(pointer, 1, Use::Read) {
            Some(word) if word.tag == 0 => Ok((word.bits >> (pointer.address % 8 * 8)) as u8),
            _ => self.integer(pointer, 1).map(|bits| bits as u8),
        }
    }

    /// The bytes before the first for which `ends` holds, and at most `limit`. Nothing after that one is read.
    pub fn read_until(&mut self, from: Pointer, limit: u64, mut ends: impl FnMut(u8) -> bool) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        while (text.len() as u64) < limit {
            match self.byte(from.plus(text.len() as u64))? {
                byte if ends(byte) => break,
                byte => text.push(byte),
            }
        }
        Ok(text)
    }

    /// A C string, without its zero.
    pub fn string(&mut self, from: Pointer) -> Result<Vec<u8>> {
        self.string_within(from, u64::MAX)
    }

    pub fn string_within(&mut self, from: Pointer, limit: u64) -> Result<Vec<u8>> {
        self.read_until(from, limit, |byte| byte == 0)
    }

    /// An integer of up to eight bytes, which must be defined.
    pub fn integer(&mut self, from: Pointer, bytes: u32) -> Result<u64> {
        let at = self.check(from, bytes.into(), 1, Use::Read)?;
        Ok(defined(&[self.read(at, bytes)], BYTE_THAT_IS_READ)?.bits)
    }

    pub fn set_integer(&mut self, to: Pointer, bytes: u32, value: u64) -> Result<()> {
        self.write_bytes(to, &value.to_le_bytes()[..bytes as usize])
    }

    /// A pointer, which must be defined.
    pub fn pointer(&mut self, from: Pointer) -> Result<Pointer> {
        let at = self.check(from, 8, 1, Use::Read)?;
        Ok(defined(&[self.read_pointer(at)], BYTE_THAT_IS_READ)?.pointer())
    }

    pub fn set_pointer(&mut self, to: Pointer, value: Pointer) -> Result<()> {
        let at = self.check(to, 8, 1, Use::Write)?;
        self.write(at, 8, value.into());
        Ok(())
    }
}

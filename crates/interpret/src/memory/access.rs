//! Checks an access, and reads or writes up to eight bytes.
//!
//! Memory is made of the same [`Word`]s as registers. So a pointer keeps its identity as long as it fills an aligned
//! word. Whatever takes it apart exposes its object instead, and the bytes can still become a pointer to it.

use rustc_hash::FxHashMap;

use super::{Memory, Object, State};
use crate::origin::Origin;
use crate::stop::{Result, Stop};
use crate::word::{Identity, Pointer, Word, low_bits, origin_of};

/// Marks the tag of a word in memory whose bytes have different origins. The rest of it indexes [`Mixtures`].
const MIXED: u64 = 1 << 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
}

/// The start of a range that was checked.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub(super) entry: usize,
    pub(super) offset: u64,
}

impl Cursor {
    #[must_use]
    pub const fn plus(self, bytes: u64) -> Self {
        Self { entry: self.entry, offset: self.offset + bytes }
    }

    pub(super) const fn index(self) -> usize {
        (self.offset / 8) as usize
    }

    /// How many bytes there are up to the end of the word.
    pub(super) const fn room(self) -> u32 {
        8 - (self.offset % 8) as u32
    }

    const fn shift(self) -> u32 {
        (self.offset % 8) as u32 * 8
    }
}

type ByteOrigins = [Option<Origin>; 8];

#[derive(Default)]
pub(super) struct Mixtures {
    all: Vec<ByteOrigins>,
    known: FxHashMap<ByteOrigins, u64>,
}

impl Mixtures {
    fn origins(&self, word: Word) -> ByteOrigins {
        std::array::from_fn(|byte| match (word.mask >> (byte * 8)) as u8 {
            0 => None,
            _ if word.tag & MIXED != 0 => self.all[word.tag as u32 as usize][byte],
            _ => Some(Origin::from_tag(word.tag)),
        })
    }

    fn tag(&mut self, origins: ByteOrigins) -> u64 {
        let mut present = origins.iter().flatten();
        match present.next() {
            None => 0,
            Some(first) if present.all(|other| other == first) => first.tag(),
            _ => *self.known.entry(origins).or_insert_with(|| {
                self.all.push(origins);
                MIXED | (self.all.len() as u64 - 1)
            }),
        }
    }
}

impl Object {
    #[inline]
    pub(super) fn holds(&self, address: u64, bytes: u64) -> bool {
        self.spans(address) && bytes <= self.size - (address - self.base)
    }

    /// Makes sure that there are words for the first `bytes`.
    fn reach(&mut self, bytes: u64) -> Result<()> {
        let needed = bytes.div_ceil(8) as usize;
        if needed > self.words.len() {
            let len = needed.max(self.words.len() * 2).min(self.size.div_ceil(8) as usize);
            let no_room = |_| Stop::Unsupported(format!("there is no memory for an object of {} bytes", self.size));
            self.words.try_reserve_exact(len - self.words.len()).map_err(no_room)?;
            self.words.resize(len, self.fresh);
        }
        Ok(())
    }
}

impl Memory {
    /// The word that holds the `bytes` at `address`, if the access is plainly valid. They must not cross into the next.
    #[inline(always)]
    pub fn quick_word(&mut self, pointer: Pointer, bytes: u64, usage: Use) -> Option<&mut Word> {
        let object = self.objects.get_mut(pointer.identity.entry())?;
        let offset = pointer.address.wrapping_sub(object.base);
        let is_allowed = object.key == pointer.identity && (usage == Use::Read || object.is_writable);
        if is_allowed && offset.wrapping_add(bytes) <= object.size {
            object.words.get_mut((offset / 8) as usize)
        } else {
            None
        }
    }

    /// Whether `bytes` at the pointer are in an object that still has its storage.
    #[inline]
    pub fn is_dereferenceable(&self, pointer: Pointer, bytes: u64) -> bool {
        let object = self.object(pointer.identity);
        object.is_some_and(|object| object.state != State::Dead && object.holds(pointer.address, bytes))
    }

    /// Whether the `bytes` are in a variable that is outside its lifetime, from which a load gives poison.
    pub fn is_dormant(&self, pointer: Pointer, bytes: u64) -> bool {
        let object = self.object(self.resolved(pointer).identity);
        object.is_some_and(|object| object.state == State::Dormant && object.holds(pointer.address, bytes))
    }

    pub fn check(&mut self, pointer: Pointer, bytes: u64, align: u64, usage: Use) -> Result<Cursor> {
        let pointer = self.resolved(pointer);
        let entry = pointer.identity.entry();
        let object = &mut self.objects[entry];
        let is_allowed = object.key == pointer.identity && (usage == Use::Read || object.is_writable);
        if !is_allowed || !object.holds(pointer.address, bytes) || pointer.address & (align - 1) != 0 {
            return Err(self.bad_access(pointer, bytes, align, usage));
        }
        let offset = pointer.address - object.base;
        object.reach(offset + bytes)?;
        Ok(Cursor { entry, offset })
    }

    pub fn read_pointer(&mut self, at: Cursor) -> Word {
        let word = self.objects[at.entry].words[at.index()];
        if at.room() == 8 && word.mask == 0 && word.tag != 0 {
            return word;
        }
        let word = self.read(at, 8);
        if word.mask == 0 { self.pointer_at(word.bits).into() } else { word }
    }

    /// Reads one to eight bytes as an integer.
    pub fn read(&mut self, at: Cursor, bytes: u32) -> Word {
        let room = at.room();
        if bytes <= room {
            return self.read_within(at, bytes);
        }
        let (low, high) = (self.read_within(at, room), self.read_within(at.plus(room.into()), bytes - room));
        let (bits, mask) = (low.bits | high.bits << (room * 8), low.mask | high.mask << (room * 8));
        origin_of([&low, &high]).map_or(Word::plain(bits), |origin| Word::partly(bits, mask, origin))
    }

    fn read_within(&mut self, at: Cursor, bytes: u32) -> Word {
        let word = self.objects[at.entry].words[at.index()];
        let field = low_bits(bytes * 8);
        let (bits, mask) = (word.bits >> at.shift() & field, word.mask >> at.shift() & field);
        if word.mask == 0 && word.tag != 0 {
            self.expose(Identity(word.tag));
        }
        if mask == 0 {
            return Word::plain(bits);
        }
        let origins = self.mixtures.origins(word).into_iter().skip(at.shift() as usize / 8).take(bytes as usize);
        Word::partly(bits, mask, origins.flatten().reduce(Origin::or_worse).expect("an undefined byte has an origin"))
    }

    /// Writes the low one to eight bytes of an integer, or a pointer.
    pub fn write(&mut self, at: Cursor, bytes: u32, value: Word) {
        let room = at.room();
        if bytes == 8 && room == 8 {
            self.objects[at.entry].words[at.index()] = value;
            return;
        }
        if value.mask == 0 && value.tag != 0 {
            self.expose(Identity(value.tag));
        }
        self.write_within(at, bytes.min(room), value);
        if bytes > room {
            let high = Word { bits: value.bits >> (room * 8), mask: value.mask >> (room * 8), tag: value.tag };
            self.write_within(at.plus(room.into()), bytes - room, high);
        }
    }

    fn write_within(&mut self, at: Cursor, bytes: u32, value: Word) {
        let old = self.objects[at.entry].words[at.index()];
        if old.mask == 0 && old.tag != 0 {
            self.expose(Identity(old.tag));
        }
        let field = low_bits(bytes * 8) << at.shift();
        let kept = Word { bits: old.bits & !field, mask: old.mask & !field, tag: old.tag };
        let new = Word { bits: value.bits << at.shift() & field, mask: value.mask << at.shift() & field, ..value };
        let tag = match (kept.mask, new.mask) {
            (0, 0) => 0,
            (_, 0) => kept.tag,
            _ if kept.mask == 0 || kept.tag == new.tag => new.tag,
            _ => {
                let (kept, new) = (self.mixtures.origins(kept), self.mixtures.origins(new));
                self.mixtures.tag(std::array::from_fn(|byte| new[byte].or(kept[byte])))
            }
        };
        self.objects[at.entry].words[at.index()] = Word { bits: kept.bits | new.bits, mask: kept.mask | new.mask, tag };
    }
}

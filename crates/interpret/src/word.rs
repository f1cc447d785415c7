//! The unit of registers and of memory: 64 bits, with what is known about them.
//!
//! A value is a run of words. A scalar takes one for each 64 bits, lowest first, and a vector or an aggregate is its
//! scalars in order.

use smallvec::SmallVec;

use crate::origin::Origin;

pub type Words = SmallVec<[Word; 4]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// Zero wherever `mask` is set, and above the width of the value.
    pub bits: u64,
    /// The bits that are undef or poison.
    pub mask: u64,
    /// If `mask` is 0, the [`Identity`] of a pointer, or 0. Otherwise the [`Origin`] of the undefined bits.
    pub tag: u64,
}

impl Word {
    pub const ZERO: Self = Self::plain(0);

    #[inline]
    pub const fn plain(bits: u64) -> Self {
        Self { bits, mask: 0, tag: 0 }
    }

    /// A word whose bits in `mask` are undefined.
    pub const fn partly(bits: u64, mask: u64, origin: Origin) -> Self {
        Self { bits: bits & !mask, mask, tag: if mask == 0 { 0 } else { origin.tag() } }
    }

    pub const fn origin(self) -> Option<Origin> {
        if self.mask == 0 { None } else { Some(Origin::from_tag(self.tag)) }
    }

    /// The word as a pointer. It must be defined.
    #[inline]
    pub const fn pointer(self) -> Pointer {
        Pointer { address: self.bits, identity: Identity(self.tag) }
    }
}

/// The origin that best explains the undefined bits of a value: that of poison, if there is any.
pub fn origin_of<'w>(words: impl IntoIterator<Item = &'w Word>) -> Option<Origin> {
    words.into_iter().filter_map(|word| word.origin()).reduce(Origin::or_worse)
}

/// A mask of `bits` ones, or of all 64.
#[inline]
pub const fn low_bits(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

#[inline]
pub const fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// The width of each word of a scalar.
pub fn limb_widths(bits: u32) -> impl Iterator<Item = u32> {
    (0..bits.div_ceil(64)).map(move |limb| (bits - limb * 64).min(64))
}

/// A scalar that has no defined bit.
pub fn undefined(bits: u32, origin: Origin) -> impl Iterator<Item = Word> {
    limb_widths(bits).map(move |width| Word::partly(0, low_bits(width), origin))
}

/// Which object a pointer may reach: an entry in the table of objects, and how often that entry was used before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Identity(pub u64);

impl Identity {
    /// That of null, and of an address that was in no exposed object when it became a pointer.
    pub const NONE: Self = Self(0);
    pub const ENTRY_LIMIT: usize = 1 << 26;

    #[inline]
    pub const fn entry(self) -> usize {
        self.0 as usize % Self::ENTRY_LIMIT
    }

    /// The identity of the next object in the same entry.
    pub const fn successor(self) -> Self {
        Self(self.0.wrapping_add(Self::ENTRY_LIMIT as u64))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pointer {
    pub address: u64,
    pub identity: Identity,
}

impl Pointer {
    pub const NULL: Self = Self { address: 0, identity: Identity::NONE };

    pub const fn is_null(self) -> bool {
        self.address == 0
    }

    #[must_use]
    pub const fn plus(self, bytes: u64) -> Self {
        Self { address: self.address.wrapping_add(bytes), identity: self.identity }
    }

    #[must_use]
    pub const fn minus(self, bytes: u64) -> Self {
        self.plus(bytes.wrapping_neg())
    }
}

impl From<Pointer> for Word {
    #[inline]
    fn from(pointer: Pointer) -> Self {
        Self { bits: pointer.address, mask: 0, tag: pointer.identity.0 }
    }
}

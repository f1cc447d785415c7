//! What threads remember together, without locks. Every entry is a fact that any thread would find alike.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU64};

/// Sixteen bits for each index, all clear at first. It grows, since the module's tables do while bodies are read.
#[derive(Default)]
pub(crate) struct Memo {
    /// Each segment is twice as long as the one before.
    segments: [OnceLock<Box<[AtomicU16]>>; 33 - Self::FIRST_LOG2],
}

impl Memo {
    const FIRST_LOG2: usize = 10;

    #[inline]
    pub fn get(&self, index: u32) -> u16 {
        let (segment, offset) = Self::locate(index);
        self.segments[segment].get().map_or(0, |entries| entries[offset].load(Relaxed))
    }

    #[inline]
    pub fn has(&self, index: u32) -> bool {
        self.get(index) != 0
    }

    pub fn add(&self, index: u32, bits: u16) {
        let (segment, offset) = Self::locate(index);
        let make = || (0..1usize << (segment + Self::FIRST_LOG2)).map(|_| AtomicU16::new(0)).collect();
        let entry = &self.segments[segment].get_or_init(make)[offset];
        // Should two threads race here, the bits that are lost are merely found again.
        entry.store(entry.load(Relaxed) | bits, Relaxed);
    }

    #[inline]
    fn locate(index: u32) -> (usize, usize) {
        let shifted = u64::from(index) + (1 << Self::FIRST_LOG2);
        (shifted.ilog2() as usize - Self::FIRST_LOG2, (shifted ^ 1 << shifted.ilog2()) as usize)
    }
}

/// A set of non-zero keys that may forget some.
pub(crate) struct KeyCache(Box<[AtomicU64]>);

impl Default for KeyCache {
    fn default() -> Self {
        Self((0..1 << Self::SLOTS_LOG2).map(|_| AtomicU64::new(0)).collect())
    }
}

impl KeyCache {
    const SLOTS_LOG2: u32 = 12;

    #[inline]
    pub fn has(&self, key: u64) -> bool {
        self.slot(key).load(Relaxed) == key
    }

    pub fn add(&self, key: u64) {
        self.slot(key).store(key, Relaxed);
    }

    #[inline]
    fn slot(&self, key: u64) -> &AtomicU64 {
        &self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - Self::SLOTS_LOG2)) as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_apart_across_segments() {
        let memo = Memo::default();
        (0..10_000).step_by(3).for_each(|index| memo.add(index, 2));
        assert!((0..10_000).all(|index| memo.has(index) == (index % 3 == 0)));
        assert_eq!(memo.get(u32::MAX), 0);
    }
}

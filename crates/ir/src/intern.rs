//! A table that stores each distinct item once, and that threads can share.
//!
//! Reading takes no lock. Interning takes one, so a hot loop keeps a cache of its own in front of it.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    /// Each item's index, beside its hash, so that growing never visits the items.
    indices: Mutex<HashTable<(u32, u32)>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: boxcar::Vec::new(), indices: Mutex::default() }
    }
}

impl<T> Interner<T> {
    pub fn intern(&self, item: T) -> u32
    where
        T: Hash + Eq,
    {
        self.intern_with::<T, T>(item, |item| item)
    }

    /// Interns by a borrowed key; `make` runs only if the key is new.
    pub fn intern_with<Key, Held>(&self, key: Held, make: impl FnOnce(Held) -> T) -> u32
    where
        Key: Hash + Eq + ?Sized,
        Held: Borrow<Key>,
        T: Borrow<Key>,
    {
        let hash = short_hash(key.borrow());
        let mut indices = self.indices.lock().unwrap_or_else(PoisonError::into_inner);
        self.lookup(&indices, hash, key.borrow()).unwrap_or_else(|| {
            let index = self.items.push(make(key)) as u32;
            indices.insert_unique(spread(hash), (index, hash), |&(_, hash)| spread(hash));
            index
        })
    }

    pub fn find<Key: Hash + Eq + ?Sized>(&self, key: &Key) -> Option<u32>
    where
        T: Borrow<Key>,
    {
        self.lookup(&self.indices.lock().unwrap_or_else(PoisonError::into_inner), short_hash(key), key)
    }

    fn lookup<Key: Eq + ?Sized>(&self, indices: &HashTable<(u32, u32)>, hash: u32, key: &Key) -> Option<u32>
    where
        T: Borrow<Key>,
    {
        indices.find(spread(hash), |&(index, other)| other == hash && self.get(index).borrow() == key).map(|e| e.0)
    }

    /// Changes items in place. Of those that become equal, interning finds the first.
    pub fn edit(&mut self, mut change: impl FnMut(u32, &mut T))
    where
        T: Hash + Eq,
    {
        let mut indices = HashTable::with_capacity(self.len());
        for index in 0..self.len() as u32 {
            change(index, self.items.get_mut(index as usize).expect("no push is under way"));
            let hash = short_hash(self.get(index));
            if self.lookup(&indices, hash, self.get(index)).is_none() {
                indices.insert_unique(spread(hash), (index, hash), |&(_, hash)| spread(hash));
            }
        }
        self.indices = Mutex::new(indices);
    }

    #[inline]
    pub fn get(&self, index: u32) -> &T {
        &self.items[index as usize]
    }

    pub fn len(&self) -> usize {
        self.items.count()
    }
}

fn short_hash<Key: Hash + ?Sized>(key: &Key) -> u32 {
    let hash = FxBuildHasher.hash_one(key);
    (hash ^ (hash >> 32)) as u32
}

/// The table takes its bucket from the low bits of a hash and its tag from the high ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

//! What the numbers in a file stand for. These tables are filled while the module is read, and every thread that
//! reads a body shares them afterwards.

use palisade_ir::*;
use rustc_hash::FxHashMap;

use super::constants::{IntCache, Measures};
use super::fields::{entry, optional_entry};
use super::metadata::MetadataSlot;
use crate::encoding::{corrupt, unknown};

#[derive(Default)]
pub struct Tables {
    pub types: Vec<Type>,
    pub attribute_lists: Vec<AttrList>,
    /// The globals, and then the constants that are not private to a function.
    pub values: Vec<Slot>,
    pub measures: Measures,
    pub metadata: Vec<MetadataSlot>,
    pub metadata_kinds: FxHashMap<u64, Name>,
    /// The name `dbg`, if it is among those kinds.
    pub location_kind: Option<Name>,
    pub bundle_tags: Vec<Name>,
    pub sync_scopes: Vec<SyncScope>,
    pub block_counts: FxHashMap<GlobalId, u32>,
    pub ints: IntCache,
    /// Whether calls may have the parameters that an intrinsic had in an older release.
    pub has_old_intrinsics: bool,
}

/// A numbered value. A literal stands for one that no operand can be: a constant that is not built yet, or a
/// declaration of `llvm.dbg.*`.
#[derive(Clone, Copy)]
pub struct Slot {
    pub value: Value,
    pub ty: Type,
}

impl Slot {
    pub fn constant(self) -> Result<Constant> {
        self.value.as_constant().ok_or_else(|| corrupt("a value should be a constant, and is not"))
    }
}

impl Tables {
    #[inline(always)]
    pub fn ty(&self, id: u64) -> Result<Type> {
        entry(&self.types, id, "type")
    }

    #[inline]
    pub fn attributes(&self, id_plus_one: u64) -> Result<AttrList> {
        Ok(optional_entry(&self.attribute_lists, id_plus_one, "attribute list")?.unwrap_or(AttrList::EMPTY))
    }

    pub fn constant(&self, id: u64) -> Result<Constant> {
        entry(&self.values, id, "constant")?.constant()
    }

    #[inline]
    pub fn metadata_kind(&self, id: u64) -> Result<Name> {
        self.metadata_kinds.get(&id).copied().ok_or_else(|| unknown("kind of metadata", id))
    }

    pub fn sync_scope(&self, id: u64) -> Result<SyncScope> {
        if id < 2 { Ok(SyncScope(id as u8)) } else { entry(&self.sync_scopes, id, "synchronisation scope") }
    }
}

/// The entry `id` of a numbering that starts with the module's entries and goes on with a function's.
#[inline(always)]
pub fn nested_entry<T: Copy>(outer: &[T], own: &[T], id: u64) -> Option<T> {
    let id = usize::try_from(id).ok()?;
    let (table, index) = if id < outer.len() { (outer, id) } else { (own, id - outer.len()) };
    table.get(index).copied()
}

/// Caps the memory taken by things whose size a file can state in a few bits.
pub struct Budget(u64);

impl Budget {
    pub fn for_input(size_bytes: usize) -> Self {
        Self((64 << 20) + 32 * size_bytes as u64)
    }

    pub fn for_body(size_bytes: usize) -> Self {
        Self(256 * size_bytes as u64)
    }

    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        let left = self.0.checked_sub(bytes);
        self.0 = left.ok_or_else(|| corrupt("what it describes is out of all proportion to its size"))?;
        Ok(())
    }
}

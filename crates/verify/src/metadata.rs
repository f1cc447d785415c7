//! Metadata as a graph: every node that the module can reach must exist and be well formed.

mod attachment;
mod module_flags;
mod tbaa;

use palisade_ir::debug_info::Class;
use palisade_ir::{Constant, ConstantData, Data, Error, Metadata, MetadataId, NamedMetadata, Record, Result};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::Verifier;
pub(crate) use attachment::AttachmentKind;

/// What a walk makes of a `!DILocation` below its root.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Locations {
    Refused,
    Allowed,
    /// It is left, like all debug-info nodes, to the check of debug information.
    Skipped,
}

/// The bits of [`Verifier::metadata_roles`]: what a node has been found fit for.
mod role {
    pub const WITHOUT_LOCATIONS: u16 = 1;
    pub const WITH_LOCATIONS: u16 = 1 << 1;
    pub const APART_FROM_DEBUG_INFO: u16 = 1 << 2;
    pub const SCOPE_LIST: u16 = 1 << 3;
    pub const TBAA_TAG: u16 = 1 << 4;
    pub const TBAA_SCALAR: u16 = 1 << 5;
    pub const TBAA_OLD_BASE: u16 = 1 << 6;
    pub const TBAA_NEW_BASE: u16 = 1 << 7;
    pub const SCOPE: u16 = 1 << 8;
}

impl Locations {
    /// The role that a walk needs, and all that it proves.
    fn roles(self) -> (u16, u16) {
        use role::*;
        match self {
            Self::Refused => (WITHOUT_LOCATIONS, WITHOUT_LOCATIONS | WITH_LOCATIONS | APART_FROM_DEBUG_INFO),
            Self::Allowed => (WITH_LOCATIONS, WITH_LOCATIONS | APART_FROM_DEBUG_INFO),
            Self::Skipped => (APART_FROM_DEBUG_INFO, APART_FROM_DEBUG_INFO),
        }
    }
}

impl<'m> Verifier<'m> {
    /// Checks all that `root` reaches. Afterwards the metadata table can be indexed by any of it.
    #[inline]
    pub(crate) fn metadata_graph(&self, root: MetadataId, locations: Locations) -> Result<()> {
        if self.has_role(root, locations.roles().0) { Ok(()) } else { self.walk(root, locations) }
    }

    fn walk(&self, root: MetadataId, locations: Locations) -> Result<()> {
        let (needed, proved) = locations.roles();
        let mut pending: SmallVec<[MetadataId; 16]> = smallvec![root];
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop() {
            let mut holds_location = false;
            let mut reach = |next: MetadataId| {
                if next == root || self.has_role(next, needed) {
                    return;
                }
                holds_location |= locations == Locations::Refused && self.is_location(next);
                let is_leaf =
                    matches!(self.module.metadata.get(next), Some(Metadata::String(_) | Metadata::Constant(_)));
                if is_leaf || seen.insert(next) {
                    pending.push(next);
                }
            };
            let Some(node) = self.module.metadata.get(id) else { bail!("a metadata node is used, but never defined") };
            let mut result = self.node(id, node, locations, &mut reach);
            if holds_location {
                result = Err(Error::invalid(
                    "only !dbg, !llvm.loop and named metadata can lead to a node that holds a !DILocation",
                ));
            }
            result.map_err(|error| error.at(self.module.metadata.place(id)))?;
        }
        // A location may be a root where it may not be an operand, so nothing is proved of it.
        let root = Some(root).filter(|&root| locations != Locations::Refused || !self.is_location(root));
        seen.into_iter().chain(root).for_each(|id| self.metadata_roles.add(id.0, proved));
        Ok(())
    }

    fn node(
        &self,
        id: MetadataId,
        node: &Metadata,
        locations: Locations,
        reach: &mut impl FnMut(MetadataId),
    ) -> Result<()> {
        match node {
            Metadata::String(_) => {}
            Metadata::Constant(constant) => self.metadata_constant(*constant)?,
            Metadata::Tuple { operands, .. } => operands.iter().flatten().copied().for_each(reach),
            Metadata::Node { fields, .. } => {
                if let Some(node) = node.as_debug_node() {
                    if locations == Locations::Skipped {
                        return Ok(());
                    }
                    self.debug_node(id, node).map_err(|error| error.within(format_args!("in !{}", node.class)))?;
                }
                self.leaves(fields, reach)?;
            }
        }
        Ok(())
    }

    /// Checks the types, constants and metadata in structured data.
    pub(crate) fn structured_data(&self, record: &Record) -> Result<()> {
        let mut references = Vec::new();
        self.leaves(record, &mut |id| references.push(id))?;
        references.into_iter().try_for_each(|id| self.metadata_graph(id, Locations::Allowed))
    }

    fn leaves(&self, record: &Record, reach: &mut impl FnMut(MetadataId)) -> Result<()> {
        let mut result = Ok(());
        record.for_each_leaf(&mut |leaf| match *leaf {
            Data::Metadata(id) => reach(id),
            Data::Scalar(constant) if result.is_ok() => result = self.constant(constant).map(drop),
            Data::Type(ty) if result.is_ok() => result = self.facts(ty).map(drop),
            _ => {}
        });
        result
    }

    /// To mention a global in metadata is not to use it, so it may be an intrinsic.
    pub(crate) fn metadata_constant(&self, constant: Constant) -> Result<()> {
        if self.checked_constants.has(constant.0) {
            return Ok(());
        }
        ensure!((constant.0 as usize) < self.module.constants.len(), "a constant belongs to another module");
        let data = &self.module.constants[constant];
        match data.as_global() {
            Some(global) => self.global_at(global, data.ty).map(drop),
            None => self.constant(constant).map(drop),
        }
    }

    pub(crate) fn named_metadata(&self) -> Result<()> {
        for named in &self.module.named_metadata {
            let name = palisade_ir::display_name('!', &self.module.names[named.name]);
            self.named(named).map_err(|error| error.at(named.place).within(format_args!("in {name}")))?;
        }
        Ok(())
    }

    fn named(&self, named: &NamedMetadata) -> Result<()> {
        let name = &self.module.names[named.name];
        if is_debug_root(name) {
            return Ok(());
        }
        for &id in &named.operands {
            self.metadata_graph(id, Locations::Allowed)?;
            ensure!(self.is_node(Some(id)), "each operand must be a node");
        }
        match name {
            b"llvm.module.flags" => self.module_flags(&named.operands),
            b"llvm.ident" | b"llvm.commandline" => named.operands.iter().try_for_each(|&id| {
                ensure!(
                    matches!(*self.operands(Some(id)), [only] if self.string(only).is_some()),
                    "each entry must hold one string"
                );
                Ok(())
            }),
            b"llvm.errno.tbaa" => named.operands.iter().try_for_each(|&tag| self.tbaa(tag)),
            _ => Ok(()),
        }
    }

    #[inline]
    fn has_role(&self, id: MetadataId, role: u16) -> bool {
        self.metadata_roles.get(id.0) & role != 0
    }

    /// Runs `check` unless the node has passed it before, and gives its error the node's place.
    #[inline]
    fn in_role(&self, id: MetadataId, role: u16, check: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.has_role(id, role) {
            check().map_err(|error| error.at(self.module.metadata.place(id)))?;
            self.metadata_roles.add(id.0, role);
        }
        Ok(())
    }

    fn get(&self, id: Option<MetadataId>) -> Option<&'m Metadata> {
        self.module.metadata.get(id?)
    }

    fn is_location(&self, id: MetadataId) -> bool {
        self.module.debug_node(id).is_some_and(|node| node.class == Class::Location)
    }

    pub(crate) fn is_node(&self, id: Option<MetadataId>) -> bool {
        matches!(self.get(id), Some(Metadata::Tuple { .. } | Metadata::Node { .. }))
    }

    /// The operands of a tuple; anything else has none.
    pub(crate) fn operands(&self, id: Option<MetadataId>) -> &'m [Option<MetadataId>] {
        self.get(id).map_or(&[], Metadata::operands)
    }

    pub(crate) fn string(&self, id: Option<MetadataId>) -> Option<&'m [u8]> {
        if let Metadata::String(name) = self.get(id)? { Some(&self.module.names[*name]) } else { None }
    }

    fn wrapped(&self, id: Option<MetadataId>) -> Option<Constant> {
        if let Metadata::Constant(constant) = self.get(id)? { Some(*constant) } else { None }
    }

    /// The literal integer that an operand is.
    pub(crate) fn integer(&self, id: Option<MetadataId>) -> Option<&'m ConstantData> {
        Some(&self.module.constants[self.wrapped(id)?]).filter(|constant| constant.limb(0).is_some())
    }

    pub(crate) fn unsigned(&self, id: Option<MetadataId>) -> Option<u64> {
        self.integer(id)?.as_unsigned()
    }
}

/// Whether named metadata is dropped along with faulty debug information.
pub(crate) fn is_debug_root(name: &[u8]) -> bool {
    name.starts_with(b"llvm.dbg.") || name == b"llvm.gcov"
}

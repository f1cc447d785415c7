//! Debug information as a whole: its roots, and how functions, locations and records hang together.
//!
//! LLVM drops faulty debug information with a warning, and goes on. So the verifier does not follow `!dbg` or
//! `!llvm.dbg.cu`, and what is here is a separate check, for those who warn or who read debug information. A faulty
//! node that other metadata refers to cannot be dropped, and is an error like any other.

mod node;

use palisade_ir::debug_info::{Class, Key, Node};
use palisade_ir::{
    Attachment, Body, DebugRecord, Error, GlobalId, GlobalKind, InstId, Location, LocationFields, MetadataId,
    MetadataOperand, Module, Op, Result,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Verifier;
use crate::metadata::{AttachmentKind, Locations, is_debug_root};

/// The only value of the flag "Debug Info Version" with which debug information counts.
const VERSION: u64 = 3;

/// Returns the first fault in the debug information of a module that has passed [`verify`](crate::verify).
pub fn check_debug_info(module: &Module) -> Result<()> {
    let verifier = Verifier::new(module);
    verifier.debug_globals()?;
    let check = |function| match module.body(function)? {
        Some(body) => verifier.debug_body(function, &body),
        None => Ok(()),
    };
    (0..module.globals.len() as u32)
        .into_par_iter()
        .map(GlobalId)
        .map(check)
        .find_first(Result::is_err)
        .unwrap_or(Ok(()))
}

/// The compile units that count: those that `!llvm.dbg.cu` lists, if the version is right.
pub(crate) fn listed_units(module: &Module) -> FxHashSet<MetadataId> {
    let list =
        module.find_named_metadata("llvm.dbg.cu").filter(|_| module.flag_number("Debug Info Version") == Some(VERSION));
    list.into_iter().flat_map(|list| list.operands.iter().copied()).collect()
}

impl<'m> Verifier<'m> {
    /// Checks the debug information outside bodies, once [`Self::globals`] has passed.
    pub fn debug_globals(&self) -> Result<()> {
        for named in self.module.named_metadata.iter().filter(|named| is_debug_root(&self.module.names[named.name])) {
            let check = |&id| match &self.module.names[named.name] {
                b"llvm.dbg.cu" => self.debug_root(id, Class::CompileUnit, "!llvm.dbg.cu").map(drop),
                b"llvm.gcov" => self.metadata_graph(id, Locations::Allowed),
                _ => bail!("the only named metadata that starts with `llvm.dbg.` is !llvm.dbg.cu"),
            };
            named.operands.iter().try_for_each(check).map_err(|error| error.at(named.place))?;
        }
        let mut described = FxHashSet::default();
        for id in self.module.globals.ids() {
            self.debug_global(id, &mut described).map_err(|error| self.in_global(id, error))?;
        }
        Ok(())
    }

    fn debug_global(&self, id: GlobalId, described: &mut FxHashSet<MetadataId>) -> Result<()> {
        let global = &self.module.globals[id];
        for (index, node) in self.descriptions(id).enumerate() {
            if !matches!(global.kind, GlobalKind::Function(_)) {
                self.debug_root(node, Class::GlobalVariableExpression, "the !dbg of a variable")?;
                continue;
            }
            let distinct = self.debug_root(node, Class::Subprogram, "the !dbg of a function")?.distinct;
            ensure!(index == 0, "a function can have only one !dbg");
            ensure!(
                distinct != global.is_declaration(),
                "the !dbg of a function must be distinct exactly if it has a body"
            );
            ensure!(!distinct || described.insert(node), "another function has the same !dbg");
        }
        Ok(())
    }

    fn descriptions(&self, global: GlobalId) -> impl Iterator<Item = MetadataId> {
        let is_dbg =
            |attachment: &&Attachment| self.attachment_kinds.get(&attachment.kind) == Some(&AttachmentKind::Dbg);
        self.module.globals[global].attachments.iter().filter(is_dbg).map(|attachment| attachment.node)
    }

    fn debug_root(&self, id: MetadataId, class: Class, what: &str) -> Result<Node<'m>> {
        self.metadata_graph(id, Locations::Allowed)?;
        match self.module.debug_node(id) {
            Some(node) if node.class == class => Ok(node),
            _ => bail!("{what} must be a !{class}"),
        }
    }

    /// Checks the debug information in a body, once [`Self::body`] has passed.
    pub fn debug_body(&self, function: GlobalId, body: &Body) -> Result<()> {
        let subprogram = self.descriptions(function).next();
        if subprogram.is_none() && body.locations.is_empty() {
            return Ok(());
        }
        let mut scopes = Scopes { verifier: self, body, subprogram, owners: FxHashMap::default() };
        let mut check = |inst| scopes.instruction(inst).map_err(|error: Error| error.at(body.place(inst)));
        body.all_insts().try_for_each(&mut check).map_err(|error| self.in_global(function, error))?;
        for &(inst, Attachment { kind, node }) in body.all_attachments() {
            let result = match self.attachment_kinds.get(&kind) {
                Some(AttachmentKind::AssignId) => self.debug_root(node, Class::AssignId, "!DIAssignID").map(drop),
                Some(AttachmentKind::Loop | AttachmentKind::HeapAllocSite) => {
                    self.metadata_graph(node, Locations::Allowed)
                }
                _ => continue,
            };
            result.map_err(|error| self.in_global(function, error.at(body.place(inst))))?;
        }
        Ok(())
    }
}

struct Scopes<'a> {
    verifier: &'a Verifier<'a>,
    body: &'a Body,
    subprogram: Option<MetadataId>,
    /// The subprogram of each scope, and the outermost subprogram of each location that code is inlined at.
    owners: FxHashMap<MetadataId, Option<MetadataId>>,
}

impl Scopes<'_> {
    fn instruction(&mut self, inst: InstId) -> Result<()> {
        let op = self.body.insts[inst].op;
        let Some(location) = self.body.location(inst) else {
            ensure!(!matches!(op, Op::Debug(_)), "a debug record needs a location");
            let callee = self.body.as_call(inst).and_then(|call| self.verifier.module.as_global(call.callee));
            let inlinable = callee.is_some_and(|callee| {
                let global = &self.verifier.module.globals[callee];
                let replaceable = matches!(global.linkage, palisade_ir::Linkage::Weak | palisade_ir::Linkage::LinkOnce);
                !global.is_declaration() && !replaceable && self.verifier.descriptions(callee).next().is_some()
            });
            ensure!(!(inlinable && self.subprogram.is_some()), "a call that may be inlined needs a !dbg location");
            return Ok(());
        };
        let location = self.location(self.body.locations[location])?;
        let outermost = self.owner(location.inlined_at.unwrap_or(location.scope))?;
        ensure!(self.subprogram.is_none_or(|own| own == outermost), "the location is in the scope of another function");
        if let Op::Debug(record) = op { self.record(inst, record, location) } else { Ok(()) }
    }

    fn location(&self, location: Location) -> Result<LocationFields> {
        let verifier = self.verifier;
        match location {
            Location::Node(id) => _ = verifier.debug_root(id, Class::Location, "the !dbg of an instruction")?,
            Location::Inline(fields) => {
                verifier.metadata_graph(fields.scope, Locations::Allowed)?;
                fields.inlined_at.map(|id| verifier.debug_root(id, Class::Location, "inlinedAt")).transpose()?;
            }
        }
        verifier.module.location_fields(location).ok_or_else(|| Error::invalid("a location needs a scope"))
    }

    /// Climbs from a scope or a location to its subprogram, and remembers the way.
    fn owner(&mut self, start: MetadataId) -> Result<MetadataId> {
        let (mut id, mut path) = (start, smallvec::SmallVec::<[_; 8]>::new());
        let owner = loop {
            match self.owners.get(&id) {
                Some(Some(owner)) => break *owner,
                Some(None) => bail!("a scope lies within itself"),
                None => self.owners.insert(id, None),
            };
            path.push(id);
            let parent = match self.verifier.module.debug_node(id).map(|node| (node.class, node)) {
                Some((Class::Subprogram, _)) => break id,
                Some((Class::Location | Class::LexicalBlock | Class::LexicalBlockFile, node)) => {
                    node.reference(Key::InlinedAt).or(node.reference(Key::Scope))
                }
                _ => None,
            };
            let Some(parent) = parent else { bail!("a scope must be a subprogram, or a block within one") };
            id = parent;
        };
        self.owners.extend(path.into_iter().map(|id| (id, Some(owner))));
        Ok(owner)
    }

    fn record(&mut self, inst: InstId, record: DebugRecord, location: LocationFields) -> Result<()> {
        let (verifier, body) = (self.verifier, self.body);
        let operand = |index: usize, class| match body.operands(inst)[index]
            .as_metadata()
            .map(|id| &body.metadata_operands[id])
        {
            Some(&MetadataOperand::Module(id)) => verifier.debug_root(id, class, "an operand of the record"),
            _ => bail!("operand {index} of {record} must be a !{class}"),
        };
        let subject = if record == DebugRecord::Label {
            operand(0, Class::Label)?
        } else {
            let variable = operand(1, Class::LocalVariable)?;
            verifier.fragment(variable, operand(2, Class::Expression)?)?;
            variable
        };
        if record == DebugRecord::Assign {
            operand(3, Class::AssignId).and(operand(5, Class::Expression))?;
        }
        let declared_in = subject.reference(Key::Scope).map(|scope| self.owner(scope)).transpose()?;
        ensure!(
            declared_in == Some(self.owner(location.scope)?),
            "the subject and the location of {record} are in different subprograms"
        );
        Ok(())
    }
}

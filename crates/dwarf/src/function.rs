//! The entries that have code: a function, its blocks, the calls inlined into it, and their variables.
//!
//! If a subprogram was inlined anywhere, its home holds the names and types, and each copy of its code points there.
//! Otherwise the one copy is the home.

use std::ops::Range;

use palisade_ir::debug_info::{Class, Key, Node};
use palisade_ir::{MetadataId, Table};

use crate::declarations::variable_tag;
use crate::describer::Describer;
use crate::scopes::{Function, ROOT, Scope, ScopeId, ScopeKind, Variable};
use crate::section::{Part, Target};
use crate::tree::EntryId;

impl Describer<'_> {
    pub fn describe_function(&mut self, function: &Function) {
        let Some(subprogram) = self.module.debug_node(function.subprogram()) else { return };
        let unit = &mut self.units[function.unit];
        unit.lines.add_function(function);
        unit.code.push((function.index, function.size()));
        let is_full = unit.is_full;
        if is_full {
            self.add_local_declarations(subprogram, function);
        }
        let variables = if is_full { &function.variables[..] } else { &[] };
        let is_needed = self.needed_scopes(function, variables);
        let is_home = !self.inlined.contains(&function.subprogram());

        // A block that has no entry stands for the scope around it.
        let mut entries = Table::<ScopeId, EntryId>::filled(function.scopes.len(), self.units[function.unit].root);
        let mut variables = variables.iter().peekable();
        for (id, scope) in function.scopes.entries() {
            entries[id] = entries[scope.parent];
            if !is_needed[id] {
                continue;
            }
            let is_home = is_home && scope.frame == ROOT;
            entries[id] = self.describe_scope(function, scope, entries[id], is_home);
            while let Some(variable) = variables.next_if(|variable| variable.scope == id) {
                self.describe_variable(function, variable, entries[id], is_home);
            }
            if id == ROOT && is_home && is_full {
                self.definition_children(entries[id], subprogram);
            }
        }
    }

    /// Gives homes to the types and imports that a subprogram keeps.
    fn add_local_declarations(&mut self, subprogram: Node, function: &Function) {
        for (id, node) in self.nodes(subprogram, Key::RetainedNodes) {
            if !matches!(node.class, Class::LocalVariable | Class::Label) {
                self.home(id, function.unit);
            }
        }
    }

    /// A block is worth an entry only if something is declared in it, or in a block within.
    fn needed_scopes(&self, function: &Function, variables: &[Variable]) -> Table<ScopeId, bool> {
        let mut is_needed = Table::filled(function.scopes.len(), false);
        variables.iter().for_each(|variable| is_needed[variable.scope] = true);
        for (id, scope) in function.scopes.entries().rev().filter(|(_, scope)| !scope.code.is_empty()) {
            let is_block = matches!(scope.kind, ScopeKind::Block);
            is_needed[id] |= !is_block || (scope.frame == ROOT && self.has_home(scope.node));
            is_needed[scope.parent] |= is_block && is_needed[id];
        }
        is_needed
    }

    fn describe_scope(&mut self, function: &Function, scope: &Scope, parent: EntryId, is_home: bool) -> EntryId {
        let tag = match scope.kind {
            ScopeKind::Function => gimli::DW_TAG_subprogram,
            ScopeKind::Block => gimli::DW_TAG_lexical_block,
            ScopeKind::InlinedCall { .. } => gimli::DW_TAG_inlined_subroutine,
        };
        let (entry, origin) = self.concrete_entry(scope.node, parent, is_home);
        self.tree.open(entry, tag);
        origin.into_iter().for_each(|origin| self.tree.reference(gimli::DW_AT_abstract_origin, origin));
        self.code_ranges(Target::Code(function.index), &scope.code);
        match scope.kind {
            ScopeKind::Function => {
                let frame_base = self.tree.attribute(gimli::DW_AT_frame_base, gimli::DW_FORM_exprloc);
                frame_base.bytes.extend([1, gimli::DW_OP_call_frame_cfa.0]);
                if let Some(node) = self.module.debug_node(scope.node).filter(|_| origin.is_none()) {
                    self.subprogram_attributes(node);
                }
            }
            ScopeKind::Block => {}
            ScopeKind::InlinedCall { file, line, column } => {
                self.file(gimli::DW_AT_call_file, file);
                self.tree.number(gimli::DW_AT_call_line, line.into());
                self.tree.number_unless_zero(gimli::DW_AT_call_column, column.into());
            }
        }
        entry
    }

    /// The entry for one copy of a node: its home, or else a new entry and the home that it must point to.
    fn concrete_entry(&mut self, id: MetadataId, parent: EntryId, is_home: bool) -> (EntryId, Option<EntryId>) {
        let home = self.home(id, self.tree.unit(parent));
        let can_be_home = self.tree.unit(home) == self.tree.unit(parent) && !self.tree.was_opened(home);
        if is_home && can_be_home { (home, None) } else { (self.tree.add(parent), Some(home)) }
    }

    fn code_ranges(&mut self, function: Target, code: &[Range<u32>]) {
        if let [range] = code {
            self.tree.address(gimli::DW_AT_low_pc, function, range.start, self.address_bytes);
            return self.tree.number(gimli::DW_AT_high_pc, range.len() as u64);
        }
        let lists = &mut self.range_lists;
        self.tree.section_offset(gimli::DW_AT_ranges, Part::RangeLists, lists.start_list(self.address_bytes));
        lists.byte(gimli::DW_RLE_base_address.0);
        lists.address(function, 0, self.address_bytes);
        for range in code {
            lists.byte(gimli::DW_RLE_offset_pair.0);
            lists.unsigned(range.start.into());
            lists.unsigned(range.end.into());
        }
        lists.byte(gimli::DW_RLE_end_of_list.0);
    }

    fn describe_variable(&mut self, function: &Function, variable: &Variable, parent: EntryId, is_home: bool) {
        let Some(node) = self.module.debug_node(variable.node) else { return };
        match self.concrete_entry(variable.node, parent, is_home) {
            (entry, None) => self.local_variable(entry, node),
            (entry, Some(origin)) => {
                self.tree.open(entry, variable_tag(node));
                self.tree.reference(gimli::DW_AT_abstract_origin, origin);
            }
        }
        self.local_location(function, variable, node);
    }
}

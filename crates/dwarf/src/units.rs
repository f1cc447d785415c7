//! Compile units: which ones count, what they list, and the tables that say which code is theirs.

use gimli::write::DebugLine;
use palisade_codegen::fragment::Fragment;
use palisade_ir::debug_info::{Class, Key, Node};
use palisade_ir::{Global, GlobalId, MetadataId, Module, Result};
use rayon::prelude::*;

use crate::describer::{Describer, items};
use crate::lines::LineTable;
use crate::scopes::{Function, ScopeKind};
use crate::section::{Part, Section, Target};
use crate::tree::{EntryId, UnitId};

/// With any other value of the flag "Debug Info Version", debug information does not count.
const METADATA_VERSION: u64 = 3;
const NO_DEBUG: u64 = 0;
const FULL_DEBUG: u64 = 1;
const ADDRESS_RANGES_VERSION: u16 = 2;

/// The `DW_LNAME_*` codes of DWARF 6 that clang can give, with their nearest languages in DWARF 5.
const LANGUAGES_BY_NAME: [(u64, gimli::DwLang); 4] = [
    (0x03, gimli::DW_LANG_C11),
    (0x04, gimli::DW_LANG_C_plus_plus_14),
    (0x11, gimli::DW_LANG_ObjC),
    (0x12, gimli::DW_LANG_ObjC_plus_plus),
];

pub struct Unit<'a> {
    node: Node<'a>,
    pub root: EntryId,
    /// Whether it wants types and variables, and not only what a backtrace shows.
    pub is_full: bool,
    pub lines: LineTable<'a>,
    /// The index and size of each of its fragments.
    pub code: Vec<(u32, u32)>,
}

pub fn wanted(module: &Module) -> impl Iterator<Item = (MetadataId, Node<'_>)> {
    let list = module.find_named_metadata("llvm.dbg.cu");
    let list = list.filter(|_| module.flag_number("Debug Info Version") == Some(METADATA_VERSION));
    let nodes = list.into_iter().flat_map(|list| &list.operands).filter_map(|&id| Some((id, module.debug_node(id)?)));
    nodes.filter(|(_, node)| node.class == Class::CompileUnit && node.number(Key::EmissionKind) != NO_DEBUG)
}

/// The nodes of this class that a global has as `!dbg`.
fn descriptions<'a>(module: &'a Module, global: &Global, class: Class) -> impl Iterator<Item = (MetadataId, Node<'a>)> {
    let attached = global.attachments.iter().filter(|attachment| &module.names[attachment.kind] == b"dbg");
    let nodes = attached.filter_map(|attachment| Some((attachment.node, module.debug_node(attachment.node)?)));
    nodes.filter(move |(_, node)| node.class == class)
}

impl<'a> Describer<'a> {
    pub fn add_units(&mut self) {
        for (id, node) in wanted(self.module) {
            let unit = self.units.next_id();
            if *self.unit_ids.entry(id).or_insert(unit) == unit {
                let lines = LineTable::new(self.module, node.reference(Key::File), self.address_bytes);
                let (root, is_full) = (self.tree.add_root(unit), node.number(Key::EmissionKind) == FULL_DEBUG);
                self.units.push(Unit { node, root, is_full, lines, code: Vec::new() });
            }
        }
    }

    /// Finds the scopes of each function that belongs to a unit, and so which subprograms were inlined.
    pub fn survey(&mut self, fragments: &'a [(GlobalId, Fragment)]) -> Vec<Function<'a>> {
        let module = self.module;
        let survey = |(index, (global, fragment)): (usize, &'a (GlobalId, Fragment))| {
            let (subprogram, node) = descriptions(module, &module.globals[*global], Class::Subprogram).next()?;
            let unit = self.own_unit(node).filter(|_| !fragment.code.is_empty())?;
            Some(Function::new(module, index as u32, fragment, subprogram, unit))
        };
        let functions: Vec<_> = fragments.par_iter().enumerate().filter_map(survey).collect();
        let scopes = functions.iter().flat_map(|function| function.scopes.iter());
        let calls =
            scopes.filter(|scope| matches!(scope.kind, ScopeKind::InlinedCall { .. }) && !scope.code.is_empty());
        self.inlined = calls.map(|call| call.node).collect();
        functions
    }

    /// Gives homes to the variables, types and imports that units list.
    pub fn add_unit_members(&mut self) {
        let module = self.module;
        for (global_id, global) in module.globals.entries().filter(|(_, global)| global.is_emitted()) {
            for (_, node) in descriptions(module, global, Class::GlobalVariableExpression) {
                let Some(variable) = node.reference(Key::Var) else { continue };
                self.holders.entry(variable).or_default().push((Some(global_id), node.reference(Key::Expr)));
            }
        }
        for unit in self.units.ids() {
            let Unit { node, is_full: true, .. } = self.units[unit] else { continue };
            for (_, global) in self.nodes(node, Key::Globals) {
                let Some(variable) = global.reference(Key::Var) else { continue };
                self.holders.entry(variable).or_default().push((None, global.reference(Key::Expr)));
                self.home(variable, unit);
            }
            for key in [Key::Enums, Key::RetainedTypes, Key::Imports] {
                items(module, node, key).for_each(|member| _ = self.home(member, unit));
            }
        }
    }

    /// Describes the units that have anything in them, and encodes all.
    pub fn finish(mut self) -> Result<Vec<(Part, Section)>> {
        let units: Vec<_> = self.units.ids().filter(|&unit| self.tree.has_children(self.units[unit].root)).collect();
        if units.is_empty() {
            return Ok(Vec::new());
        }
        let mut lines = DebugLine(Section::default());
        for &unit in &units {
            let lines_offset = self.units[unit].lines.write(&mut lines)?;
            self.describe_unit(unit, lines_offset);
        }
        let roots: Vec<_> = units.iter().map(|&unit| self.units[unit].root).collect();
        let encoded = self.tree.encode(&roots, self.address_bytes);
        let mut address_ranges = Section::default();
        for (&unit, offset) in units.iter().zip(encoded.unit_offsets) {
            write_address_ranges(&mut address_ranges, offset, &self.units[unit].code, self.address_bytes);
        }
        for lists in [&mut self.range_lists, &mut self.location_lists].into_iter().filter(|lists| lists.size() != 0) {
            lists.end_table(0);
        }
        let sections = [
            (Part::Info, encoded.info),
            (Part::Abbreviations, encoded.abbreviations),
            (Part::Lines, lines.0),
            (Part::Strings, self.strings),
            (Part::RangeLists, self.range_lists),
            (Part::LocationLists, self.location_lists),
            (Part::AddressRanges, address_ranges),
        ];
        Ok(sections.into_iter().filter(|(_, section)| !section.bytes.is_empty()).collect())
    }

    fn describe_unit(&mut self, unit: UnitId, lines_offset: u32) {
        let Unit { node, root, .. } = self.units[unit];
        self.tree.open(root, gimli::DW_TAG_compile_unit);
        self.string(gimli::DW_AT_producer, node.string(Key::Producer));
        let named = LANGUAGES_BY_NAME.iter().find(|row| row.0 == node.number(Key::SourceLanguageName));
        let language = named.map_or(node.number(Key::Language), |row| row.1.0.into());
        self.tree.attribute(gimli::DW_AT_language, gimli::DW_FORM_data2).fixed(language, 2);
        if let Some(file) = self.node(node, Key::File) {
            self.string(gimli::DW_AT_name, file.string(Key::Filename));
            self.string(gimli::DW_AT_comp_dir, file.string(Key::Directory));
        }
        self.tree.section_offset(gimli::DW_AT_stmt_list, Part::Lines, lines_offset);
        if self.units[unit].code.is_empty() {
            return;
        }
        // The linker may put each function anywhere, or drop it.
        self.tree.attribute(gimli::DW_AT_low_pc, gimli::DW_FORM_addr).fixed(0, self.address_bytes);
        let lists = &mut self.range_lists;
        self.tree.section_offset(gimli::DW_AT_ranges, Part::RangeLists, lists.start_list(self.address_bytes));
        for &(index, size) in &self.units[unit].code {
            lists.byte(gimli::DW_RLE_start_length.0);
            lists.address(Target::Code(index), 0, self.address_bytes);
            lists.unsigned(size.into());
        }
        lists.byte(gimli::DW_RLE_end_of_list.0);
    }
}

fn write_address_ranges(section: &mut Section, unit_offset: u32, code: &[(u32, u32)], address_bytes: u8) {
    if code.is_empty() {
        return;
    }
    let start = section.start_table(ADDRESS_RANGES_VERSION);
    section.offset(Part::Info, unit_offset);
    section.bytes.extend([address_bytes, 0]);
    let pair_bytes = 2 * usize::from(address_bytes);
    section.bytes.resize(section.bytes.len().next_multiple_of(pair_bytes), 0);
    for &(index, size) in code {
        section.address(Target::Code(index), 0, address_bytes);
        section.fixed(size.into(), address_bytes);
    }
    section.bytes.resize(section.bytes.len() + pair_bytes, 0);
    section.end_table(start);
}

//! The entries for named things other than types: subprograms, variables, namespaces, imports and the parameters of
//! templates.

use gimli::{DwAt, DwTag};
use palisade_ir::debug_info::{Class, Key, Node};
use palisade_ir::{Constant, ConstantKind, Metadata, MetadataId};

use crate::describer::{Describer, operands, tag};
use crate::flags::{self, Flag};
use crate::section::Target;
use crate::tree::EntryId;

const SUBPROGRAM_FLAGS: [(Flag, DwAt); 8] = [
    (flags::PROTOTYPED, gimli::DW_AT_prototyped),
    (flags::ARTIFICIAL, gimli::DW_AT_artificial),
    (flags::EXPLICIT, gimli::DW_AT_explicit),
    (flags::LVALUE_REFERENCE, gimli::DW_AT_reference),
    (flags::RVALUE_REFERENCE, gimli::DW_AT_rvalue_reference),
    (flags::NO_RETURN, gimli::DW_AT_noreturn),
    (flags::MAIN_SUBPROGRAM, gimli::DW_AT_main_subprogram),
    (flags::DELETED, gimli::DW_AT_deleted),
];

/// Wider constants are left out: a few bytes of IR can ask for a million.
const CONSTANT_LIMIT_BITS: u32 = 1024;

pub fn variable_tag(node: Node) -> DwTag {
    if node.flag(Key::Arg) { gimli::DW_TAG_formal_parameter } else { gimli::DW_TAG_variable }
}

impl<'a> Describer<'a> {
    /// A declaration, or a definition whose code is elsewhere or gone.
    pub fn subprogram_without_code(&mut self, entry: EntryId, id: MetadataId, node: Node<'a>) {
        self.tree.open(entry, gimli::DW_TAG_subprogram);
        self.subprogram_attributes(node);
        if self.inlined.contains(&id) {
            self.tree.number(gimli::DW_AT_inline, gimli::DW_INL_inlined.0.into());
        }
        let unit = self.tree.unit(entry);
        if !self.units[unit].is_full {
            return;
        }
        if !flags::DEFINITION.is_on(node) {
            self.tree.flag_if(gimli::DW_AT_declaration, true);
            self.parameter_types(entry, self.signature(node));
            return self.template_parameters(entry, node, Key::TemplateParams);
        }
        // A variable of a block is left out unless some copy has it, or a debugger would see it outside the block.
        for (retained, inner) in self.nodes(node, Key::RetainedNodes) {
            let is_shown = match inner.class {
                Class::LocalVariable => inner.reference(Key::Scope) == Some(id),
                class => class != Class::Label,
            };
            if is_shown {
                self.home(retained, unit);
            }
        }
        let mut parameters = self.parameters.remove(&entry).unwrap_or_default();
        parameters.sort_by_key(|parameter| parameter.0);
        parameters.into_iter().for_each(|(_, parameter)| self.tree.attach(parameter));
        self.definition_children(entry, node);
    }

    /// The types of the result and the parameters. A null result is `void`, and a null parameter is `...`.
    fn signature(&self, subprogram: Node) -> &'a [Option<MetadataId>] {
        self.node(subprogram, Key::Type).map_or(&[], |ty| operands(self.module, ty, Key::Types))
    }

    /// What follows the parameters of a definition.
    pub fn definition_children(&mut self, entry: EntryId, node: Node) {
        if let [_, .., None] = self.signature(node) {
            self.tree.open_child(entry, gimli::DW_TAG_unspecified_parameters);
        }
        self.template_parameters(entry, node, Key::TemplateParams);
    }

    pub fn subprogram_attributes(&mut self, node: Node) {
        self.string(gimli::DW_AT_linkage_name, node.string(Key::LinkageName));
        if !self.units[self.tree.open_unit()].is_full {
            return self.name(node);
        }
        self.source_line(node);
        let result = self.signature(node).first().copied().flatten();
        if let Some(declaration) = self.node(node, Key::Declaration) {
            // They differ if the declaration says `auto`.
            if self.signature(declaration).first().copied().flatten() != result {
                self.refer(gimli::DW_AT_type, result);
            }
            return self.refer(gimli::DW_AT_specification, node.reference(Key::Declaration));
        }
        self.name(node);
        self.refer(gimli::DW_AT_type, result);
        let convention = self.node(node, Key::Type).map_or(0, |ty| ty.number(Key::Cc));
        self.tree.number_unless_zero(gimli::DW_AT_calling_convention, convention);
        self.tree.flag_if(gimli::DW_AT_external, !flags::LOCAL_TO_UNIT.is_on(node));
        SUBPROGRAM_FLAGS.iter().for_each(|&(flag, attribute)| self.tree.flag_if(attribute, flag.is_on(node)));
        self.accessibility(node);
        if flags::virtuality(node) != 0 {
            self.virtual_slot(node);
        }
    }

    fn virtual_slot(&mut self, method: Node) {
        self.tree.number(gimli::DW_AT_virtuality, flags::virtuality(method));
        self.refer(gimli::DW_AT_containing_type, method.reference(Key::ContainingType));
        let index = method.number(Key::VirtualIndex);
        if index != u32::MAX.into() {
            self.scratch.clear();
            self.scratch.byte(gimli::DW_OP_constu.0);
            self.scratch.unsigned(index);
            self.tree.expression(gimli::DW_AT_vtable_elem_location, &self.scratch);
        }
    }

    pub fn local_variable(&mut self, entry: EntryId, node: Node) {
        self.tree.open(entry, variable_tag(node));
        self.name(node);
        self.source_line(node);
        self.refer(gimli::DW_AT_type, node.reference(Key::Type));
        self.alignment(node);
        self.tree.flag_if(gimli::DW_AT_artificial, flags::ARTIFICIAL.is_on(node));
    }

    pub fn global_variable(&mut self, entry: EntryId, id: MetadataId, node: Node) {
        self.tree.open(entry, gimli::DW_TAG_variable);
        let ty = node.reference(Key::Type);
        if let Some(declaration) = self.node(node, Key::Declaration) {
            self.refer(gimli::DW_AT_specification, node.reference(Key::Declaration));
            // The definition of an array may add its size.
            self.refer(gimli::DW_AT_type, ty.filter(|_| ty != declaration.reference(Key::BaseType)));
        } else {
            self.name(node);
            self.source_line(node);
            self.refer(gimli::DW_AT_type, ty);
            self.tree.flag_if(gimli::DW_AT_external, !node.flag(Key::IsLocal));
        }
        self.string(gimli::DW_AT_linkage_name, node.string(Key::LinkageName));
        self.tree.flag_if(gimli::DW_AT_declaration, !node.flag(Key::IsDefinition));
        self.alignment(node);
        self.global_location(id, ty);
        self.template_parameters(entry, node, Key::TemplateParams);
    }

    pub fn namespace(&mut self, entry: EntryId, node: Node) {
        self.tree.open(entry, if node.class == Class::Module { gimli::DW_TAG_module } else { gimli::DW_TAG_namespace });
        self.name(node);
        self.tree.flag_if(gimli::DW_AT_export_symbols, node.flag(Key::ExportSymbols));
    }

    pub fn import(&mut self, entry: EntryId, node: Node) {
        self.tree.open(entry, tag(node));
        self.name(node);
        self.source_line(node);
        self.refer(gimli::DW_AT_import, node.reference(Key::Entity));
    }

    pub fn template_parameters(&mut self, parent: EntryId, owner: Node, key: Key) {
        for (_, node) in self.nodes(owner, key) {
            let Some(entry) = self.template_parameter(parent, node) else { continue };
            // A pack's members are not packs.
            self.nodes(node, Key::Value).for_each(|(_, member)| _ = self.template_parameter(entry, member));
        }
    }

    fn template_parameter(&mut self, parent: EntryId, node: Node) -> Option<EntryId> {
        let entry = match node.class {
            Class::TemplateTypeParameter => self.tree.open_child(parent, gimli::DW_TAG_template_type_parameter),
            Class::TemplateValueParameter => self.tree.open_child(parent, tag(node)),
            _ => return None,
        };
        self.name(node);
        self.refer(gimli::DW_AT_type, node.reference(Key::Type));
        self.tree.flag_if(gimli::DW_AT_default_value, node.flag(Key::Defaulted));
        match node.reference(Key::Value).and_then(|value| self.module.metadata.get(value)) {
            Some(&Metadata::String(name)) => self.string(gimli::DW_AT_GNU_template_name, name),
            Some(&Metadata::Constant(value)) => self.template_value(value, node.reference(Key::Type)),
            _ => {}
        }
        Some(entry)
    }

    fn template_value(&mut self, value: Constant, ty: Option<MetadataId>) {
        let Some(id) = self.module.constants[value].as_global() else {
            return self.constant(gimli::DW_AT_const_value, value, self.is_unsigned(ty));
        };
        // Debug information must not add to the symbols that the linker has to find.
        let global = &self.module.globals[id];
        if global.is_emitted() && global.thread_local.is_none() {
            self.scratch.clear();
            self.scratch.byte(gimli::DW_OP_addr.0);
            self.scratch.address(Target::Global(id), 0, self.address_bytes);
            self.scratch.byte(gimli::DW_OP_stack_value.0);
            self.tree.expression(gimli::DW_AT_location, &self.scratch);
        }
    }

    /// The constant that a field refers to.
    pub fn constant_field(&self, node: Node, key: Key) -> Option<Constant> {
        if let Metadata::Constant(constant) = self.module.metadata.get(node.reference(key)?)? {
            Some(*constant)
        } else {
            None
        }
    }

    /// Adds an integer, a floating-point number or a null pointer. Any other constant is left out.
    pub fn constant(&mut self, attribute: DwAt, constant: Constant, is_unsigned: bool) {
        let constant = &self.module.constants[constant];
        let is_unsigned = is_unsigned || constant.ty.int_bits() == Some(1);
        match (constant.as_signed(), constant.as_unsigned()) {
            (_, Some(number)) if is_unsigned => return self.tree.number(attribute, number),
            (Some(number), _) if !is_unsigned => return self.tree.signed(attribute, number),
            _ => {}
        }
        let (limbs, size_bytes): (Vec<u64>, _) = match (&constant.kind, constant.ty.int_bits()) {
            (ConstantKind::Zero, _) if self.module.types.is_pointer(constant.ty) => {
                return self.tree.number(attribute, 0);
            }
            (ConstantKind::Float(limbs), _) => {
                (limbs.into(), self.module.layout(constant.ty).map_or(0, |layout| layout.size_bytes as usize))
            }
            (ConstantKind::Int(_) | ConstantKind::WideInt(_), Some(bits @ ..=CONSTANT_LIMIT_BITS)) => {
                let limbs = (0..bits.div_ceil(64) as usize).filter_map(|index| constant.limb(index));
                (limbs.collect(), bits.div_ceil(8) as usize)
            }
            _ => return,
        };
        self.scratch.clear();
        self.scratch.bytes.extend(limbs.into_iter().flat_map(u64::to_le_bytes).take(size_bytes));
        self.tree.attribute(attribute, gimli::DW_FORM_block).counted(&self.scratch);
    }
}

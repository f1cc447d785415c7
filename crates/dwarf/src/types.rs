//! The entries for types and their members.

use gimli::DwAt;
use palisade_ir::debug_info::{Class, Key, Node};
use palisade_ir::{Data, MetadataId};

use crate::describer::{Describer, operands, tag};
use crate::flags;
use crate::tree::EntryId;

/// How many typedefs and qualifiers are looked through. They may form a cycle.
const ALIAS_LIMIT: usize = 64;

const SIGNED_ENCODINGS: [gimli::DwAte; 3] =
    [gimli::DW_ATE_signed, gimli::DW_ATE_signed_char, gimli::DW_ATE_signed_fixed];

fn is_pointer(node: Node) -> bool {
    use gimli::{DW_TAG_pointer_type, DW_TAG_ptr_to_member_type, DW_TAG_reference_type, DW_TAG_rvalue_reference_type};
    [DW_TAG_pointer_type, DW_TAG_ptr_to_member_type, DW_TAG_reference_type, DW_TAG_rvalue_reference_type]
        .contains(&tag(node))
}

impl<'a> Describer<'a> {
    pub fn basic_type(&mut self, entry: EntryId, node: Node) {
        self.tree.open(entry, tag(node));
        self.name(node);
        if tag(node) != gimli::DW_TAG_unspecified_type {
            self.tree.number(gimli::DW_AT_encoding, node.number(Key::Encoding));
            self.byte_size(node);
            self.tree.number_unless_zero(gimli::DW_AT_bit_size, node.number(Key::DataSize));
        }
        if flags::BIG_ENDIAN.is_on(node) {
            self.tree.number(gimli::DW_AT_endianity, gimli::DW_END_big.0.into());
        }
    }

    fn byte_size(&mut self, node: Node) {
        self.tree.number(gimli::DW_AT_byte_size, node.number(Key::Size).div_ceil(8));
    }

    pub fn derived_type(&mut self, entry: EntryId, node: Node) {
        let tag = if flags::STATIC_MEMBER.is_on(node) { gimli::DW_TAG_variable } else { tag(node) };
        self.tree.open(entry, tag);
        self.name(node);
        self.source_line(node);
        let base = if tag == gimli::DW_TAG_friend { gimli::DW_AT_friend } else { gimli::DW_AT_type };
        self.refer(base, node.reference(Key::BaseType));
        self.accessibility(node);
        match tag {
            gimli::DW_TAG_member => self.data_member(node),
            gimli::DW_TAG_inheritance => self.base_class(node),
            gimli::DW_TAG_variable => self.static_member(node),
            gimli::DW_TAG_typedef => self.alignment(node),
            gimli::DW_TAG_template_alias => self.template_parameters(entry, node, Key::ExtraData),
            gimli::DW_TAG_ptr_to_member_type => {
                self.refer(gimli::DW_AT_containing_type, node.reference(Key::ExtraData))
            }
            _ if is_pointer(node) => {
                self.tree.number_unless_zero(gimli::DW_AT_address_class, node.number(Key::DwarfAddressSpace));
            }
            _ => self.tree.number_unless_zero(gimli::DW_AT_byte_size, node.number(Key::Size) / 8),
        }
    }

    fn data_member(&mut self, node: Node) {
        self.tree.flag_if(gimli::DW_AT_artificial, flags::ARTIFICIAL.is_on(node));
        if node.reference(Key::Offset).is_some() {
            // The offset is known only at run time.
        } else if flags::BIT_FIELD.is_on(node) {
            self.tree.number(gimli::DW_AT_bit_size, node.number(Key::Size));
            self.tree.number(gimli::DW_AT_data_bit_offset, node.number(Key::Offset));
        } else {
            self.alignment(node);
            self.tree.number(gimli::DW_AT_data_member_location, node.number(Key::Offset) / 8);
        }
    }

    fn base_class(&mut self, node: Node) {
        if !flags::VIRTUAL.is_on(node) {
            return self.data_member(node);
        }
        // The virtual table holds the base's offset, this many bytes before its address point.
        self.scratch.clear();
        self.scratch.bytes.extend([gimli::DW_OP_dup, gimli::DW_OP_deref, gimli::DW_OP_constu].map(|op| op.0));
        self.scratch.unsigned(node.number(Key::Offset));
        self.scratch.bytes.extend([gimli::DW_OP_minus, gimli::DW_OP_deref, gimli::DW_OP_plus].map(|op| op.0));
        self.tree.expression(gimli::DW_AT_data_member_location, &self.scratch);
        self.tree.number(gimli::DW_AT_virtuality, gimli::DW_VIRTUALITY_virtual.0.into());
    }

    fn static_member(&mut self, node: Node) {
        self.tree.flag_if(gimli::DW_AT_external, true);
        self.tree.flag_if(gimli::DW_AT_declaration, true);
        self.alignment(node);
        if let Some(value) = self.constant_field(node, Key::ExtraData) {
            self.constant(gimli::DW_AT_const_value, value, self.is_unsigned(node.reference(Key::BaseType)));
        }
    }

    pub fn composite_type(&mut self, entry: EntryId, node: Node) {
        self.tree.open(entry, tag(node));
        self.name(node);
        self.source_line(node);
        self.accessibility(node);
        self.refer(gimli::DW_AT_type, node.reference(Key::BaseType));
        match tag(node) {
            gimli::DW_TAG_array_type => return self.array(entry, node),
            gimli::DW_TAG_variant_part => return self.variant_part(entry, node),
            _ => {}
        }
        let is_declaration = flags::FORWARD_DECLARATION.is_on(node);
        let is_enumeration = tag(node) == gimli::DW_TAG_enumeration_type;
        self.tree.flag_if(gimli::DW_AT_declaration, is_declaration);
        if !is_declaration || (is_enumeration && node.flag(Key::Size)) {
            self.byte_size(node);
        }
        self.alignment(node);
        if is_enumeration { self.enumeration(entry, node) } else { self.structure(entry, node) }
    }

    fn structure(&mut self, entry: EntryId, node: Node) {
        self.tree.flag_if(gimli::DW_AT_export_symbols, flags::EXPORT_SYMBOLS.is_on(node));
        self.refer(gimli::DW_AT_containing_type, node.reference(Key::VtableHolder));
        if flags::PASS_BY_VALUE.is_on(node) {
            self.tree.number(gimli::DW_AT_calling_convention, gimli::DW_CC_pass_by_value.0.into());
        } else if flags::PASS_BY_REFERENCE.is_on(node) {
            self.tree.number(gimli::DW_AT_calling_convention, gimli::DW_CC_pass_by_reference.0.into());
        }
        for (id, member) in self.nodes(node, Key::Elements) {
            match member.class {
                Class::DerivedType if !flags::STATIC_MEMBER.is_on(member) => _ = self.add_member(id, entry),
                Class::Subprogram if flags::DEFINITION.is_on(member) => _ = self.home(id, self.tree.unit(entry)),
                Class::DerivedType | Class::Subprogram | Class::CompositeType => self.add_home_member(id, entry),
                _ => {}
            }
        }
        self.template_parameters(entry, node, Key::TemplateParams);
    }

    /// The cases of a Rust `enum`. The one that has no value of the discriminant takes all others.
    fn variant_part(&mut self, entry: EntryId, node: Node) {
        let discriminant = node.reference(Key::Discriminator).filter(|&id| self.is_data_member(id));
        if let Some(discriminant) = discriminant {
            let member = self.add_member(discriminant, entry);
            self.tree.reference(gimli::DW_AT_discr, member);
        }
        let is_unsigned = self.is_unsigned(discriminant);
        for (id, member) in self.nodes(node, Key::Elements) {
            if self.is_data_member(id) {
                let variant = self.tree.open_child(entry, gimli::DW_TAG_variant);
                if let Some(value) = self.constant_field(member, Key::ExtraData).filter(|_| discriminant.is_some()) {
                    self.constant(gimli::DW_AT_discr_value, value, is_unsigned);
                }
                self.add_member(id, variant);
            }
        }
    }

    fn is_data_member(&self, id: MetadataId) -> bool {
        let node = self.module.debug_node(id);
        node.is_some_and(|node| node.class == Class::DerivedType && tag(node) == gimli::DW_TAG_member)
    }

    fn enumeration(&mut self, entry: EntryId, node: Node) {
        self.tree.flag_if(gimli::DW_AT_enum_class, flags::ENUM_CLASS.is_on(node));
        for (_, enumerator) in self.nodes(node, Key::Elements) {
            let Some(&Data::Scalar(value)) = enumerator.get(Key::Value) else { continue };
            self.tree.open_child(entry, gimli::DW_TAG_enumerator);
            self.name(enumerator);
            self.constant(gimli::DW_AT_const_value, value, enumerator.is_unsigned());
        }
    }

    fn array(&mut self, entry: EntryId, node: Node) {
        if flags::VECTOR.is_on(node) {
            self.tree.flag_if(gimli::DW_AT_GNU_vector, true);
            // Three lanes take the room of four.
            self.byte_size(node);
        }
        for (_, dimension) in self.nodes(node, Key::Elements).filter(|(_, node)| node.class == Class::Subrange) {
            self.tree.open_child(entry, gimli::DW_TAG_subrange_type);
            self.bound(gimli::DW_AT_lower_bound, dimension, Key::LowerBound);
            self.bound(gimli::DW_AT_upper_bound, dimension, Key::UpperBound);
            self.bound(gimli::DW_AT_byte_stride, dimension, Key::Stride);
            self.bound(gimli::DW_AT_count, dimension, Key::Count);
        }
    }

    /// A bound is a number, or the variable that holds it. A count of -1 is unknown.
    fn bound(&mut self, attribute: DwAt, dimension: Node, key: Key) {
        let number = match dimension.get(key) {
            Some(&Data::Number(number)) => Some(number as i64),
            _ => self.constant_field(dimension, key).and_then(|constant| self.module.constants[constant].as_signed()),
        };
        match (number, self.node(dimension, key).map(|node| node.class)) {
            (Some(-1), _) if key == Key::Count => {}
            (Some(number), _) => self.tree.signed(attribute, number),
            (_, Some(Class::LocalVariable | Class::GlobalVariable)) => self.refer(attribute, dimension.reference(key)),
            _ => {}
        }
    }

    pub fn subroutine_type(&mut self, entry: EntryId, node: Node) {
        self.tree.open(entry, gimli::DW_TAG_subroutine_type);
        let signature = operands(self.module, node, Key::Types);
        self.refer(gimli::DW_AT_type, signature.first().copied().flatten());
        self.tree.flag_if(gimli::DW_AT_prototyped, !matches!(signature, [_, None]));
        self.tree.number_unless_zero(gimli::DW_AT_calling_convention, node.number(Key::Cc));
        self.tree.flag_if(gimli::DW_AT_reference, flags::LVALUE_REFERENCE.is_on(node));
        self.tree.flag_if(gimli::DW_AT_rvalue_reference, flags::RVALUE_REFERENCE.is_on(node));
        self.parameter_types(entry, signature);
    }

    /// Adds a nameless child for each parameter. `entry` must still be open.
    pub fn parameter_types(&mut self, entry: EntryId, signature: &[Option<MetadataId>]) {
        for (index, &ty) in signature.iter().skip(1).enumerate() {
            let parameter = self.tree.add(entry);
            let Some(node) = ty.and_then(|ty| self.module.debug_node(ty)) else {
                return self.tree.open(parameter, gimli::DW_TAG_unspecified_parameters);
            };
            if index == 0 && flags::OBJECT_POINTER.is_on(node) {
                self.tree.reference(gimli::DW_AT_object_pointer, parameter);
            }
            self.tree.open(parameter, gimli::DW_TAG_formal_parameter);
            self.refer(gimli::DW_AT_type, ty);
            self.tree.flag_if(gimli::DW_AT_artificial, flags::ARTIFICIAL.is_on(node));
        }
    }

    /// A type, then the one that it renames, qualifies or enumerates, and so on.
    fn aliases(&self, ty: Option<MetadataId>) -> impl Iterator<Item = Node<'a>> {
        let base = |&node: &Node<'a>| {
            let is_alias = !is_pointer(node) && tag(node) != gimli::DW_TAG_array_type;
            self.node(node, Key::BaseType).filter(|_| is_alias)
        };
        std::iter::successors(ty.and_then(|ty| self.module.debug_node(ty)), base).take(ALIAS_LIMIT)
    }

    pub fn size_bits(&self, ty: Option<MetadataId>) -> Option<u64> {
        self.aliases(ty).map(|node| node.number(Key::Size)).find(|&size| size != 0)
    }

    pub fn is_unsigned(&self, ty: Option<MetadataId>) -> bool {
        self.aliases(ty).last().is_some_and(|node| match node.class {
            Class::BasicType => !SIGNED_ENCODINGS.contains(&gimli::DwAte(node.number(Key::Encoding) as u8)),
            _ => tag(node) != gimli::DW_TAG_enumeration_type,
        })
    }
}

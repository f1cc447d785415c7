//! Metadata, debug-info nodes and structured data.

use palisade_ir::debug_info::enumerators::{ENCODINGS, Enumerators, OPERATIONS};
use palisade_ir::debug_info::{Class, FieldKind, Key, Node, operand_count};
use palisade_ir::{
    Attachment, Constant, ConstantKind, Data, Error, Id, Location, Metadata, MetadataId, Name, Record, Type,
};

use super::constant::{Sign, Typed};
use super::printer::{Label, Piece, Printer, When, put};

const DW_OP_LLVM_CONVERT: u64 = 0x1001;

/// Strings, constants and expressions are written in place, and all else by its number.
impl Piece for MetadataId {
    fn print(self, printer: &mut Printer<'_>) {
        match printer.module.metadata.get(self) {
            None => printer.fail(Error::invalid("a metadata node was reserved and never defined")),
            Some(Metadata::String(name)) => put!(printer, "!", *name),
            Some(Metadata::Constant(constant)) => put!(printer, Typed(*constant)),
            Some(node @ Metadata::Node { distinct: false, class, .. }) if *class == Class::Expression.name() => {
                printer.node(node);
            }
            Some(_) => {
                let Printer { nodes, node_numbers, .. } = printer;
                if self.index() >= node_numbers.len() {
                    node_numbers.resize(self.index() + 1, None);
                }
                let number = *node_numbers[self.index()].get_or_insert_with(|| {
                    nodes.push(Location::Node(self));
                    nodes.len() as u32 - 1
                });
                put!(printer, "!", number);
            }
        }
    }
}

impl Piece for Location {
    fn print(self, printer: &mut Printer<'_>) {
        match self {
            Self::Node(id) => put!(printer, id),
            Self::Inline(fields) => {
                let number = *printer.location_numbers.entry(fields).or_insert_with(|| {
                    printer.nodes.push(self);
                    printer.nodes.len() as u32 - 1
                });
                put!(printer, "!", number);
            }
        }
    }
}

impl Piece for Attachment {
    fn print(self, printer: &mut Printer<'_>) {
        put!(printer, MetadataName(self.kind), " ", self.node);
    }
}

/// `!name`, which has escapes in place of quotes.
struct MetadataName(Name);

impl Piece for MetadataName {
    fn print(self, printer: &mut Printer<'_>) {
        let name = &printer.module.names[self.0];
        let (first, rest) = name.split_at(name.len().min(1));
        let is_letter = |byte: u8| byte.is_ascii_alphabetic() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        put!(printer, "!");
        printer.escaped(first, is_letter);
        printer.escaped(rest, |byte| is_letter(byte) || byte.is_ascii_digit());
    }
}

impl Printer<'_> {
    pub fn metadata_definitions(&mut self) {
        let module = self.module;
        self.section();
        for named in &module.named_metadata {
            put!(self, MetadataName(named.name), " = !{");
            self.commas(&named.operands, |printer, &operand| put!(printer, operand));
            put!(self, "}\n");
        }
        self.section();
        // The list grows as the nodes in it mention others.
        let mut number = 0;
        while let Some(&entry) = self.nodes.get(number) {
            put!(self, "!", number as u64, " = ");
            match entry {
                Location::Node(id) => self.node(&module.metadata[id]),
                Location::Inline(fields) => self.node(&fields.to_node(false)),
            }
            put!(self, "\n");
            number += 1;
        }
    }

    fn node(&mut self, node: &Metadata) {
        put!(self, When(node.is_distinct(), "distinct "));
        if let Some(node) = node.as_debug_node() {
            self.debug_node(node);
        } else if let Metadata::Node { class, fields, .. } = node {
            put!(self, MetadataName(*class), " ", fields);
        } else {
            put!(self, "!{");
            self.commas(node.operands(), |printer, operand| put!(printer, *operand, When(operand.is_none(), "null")));
            put!(self, "}");
        }
    }

    fn debug_node(&mut self, node: Node<'_>) {
        put!(self, "!", node.class.keyword(), "(");
        if node.class == Class::Expression {
            self.operations(node);
        } else {
            self.commas(&node.fields.0, |printer, field| {
                match Key::from_name(field.key).and_then(|key| node.class.field(key)) {
                    Some(spec) => {
                        put!(printer, spec.key.keyword(), ": ");
                        printer.debug_field(node, spec.kind, &field.value);
                    }
                    None => printer.fail(Error::invalid(format!("a !{} has a field of another class", node.class))),
                }
            });
        }
        put!(self, ")");
    }

    fn debug_field(&mut self, node: Node<'_>, kind: FieldKind, value: &Data) {
        match (kind, value) {
            (FieldKind::Signed | FieldKind::SignedOrNode, &Data::Number(number)) => put!(self, number as i64),
            (FieldKind::Bool, &Data::Number(number)) => put!(self, if number == 0 { "false" } else { "true" }),
            (FieldKind::Enum(names), &Data::Number(number)) => self.enumerator(names, number),
            (FieldKind::Flags(names), &Data::Number(number)) => {
                let (members, rest) = names.split(number);
                self.separated(" | ", &members, |printer, &member| put!(printer, names.prefix, member));
                put!(self, When(rest != 0 || members.is_empty(), (When(!members.is_empty(), " | "), rest)));
            }
            (_, &Data::Number(number)) => put!(self, number),
            (_, &Data::Scalar(value)) => {
                let sign = if node.is_unsigned() { Sign::Unsigned } else { Sign::Signed };
                self.integer(&self.module.constants[value], sign);
            }
            (_, &Data::Metadata(id)) => put!(self, id),
            (_, Data::Null) => put!(self, "null"),
            (_, Data::List(items)) => {
                put!(self, "{");
                self.commas(&items.0, |printer, item| printer.debug_field(node, kind, item));
                put!(self, "}");
            }
            (_, other) => put!(self, other),
        }
    }

    fn enumerator(&mut self, names: &Enumerators, number: u64) {
        match names.suffix(number) {
            Some(suffix) => put!(self, names.prefix, suffix),
            None => put!(self, number),
        }
    }

    fn operations(&mut self, expression: Node<'_>) {
        let (mut operation, mut operands_left) = (0, 0);
        self.commas(expression.elements(), |printer, element| {
            if operands_left == 0 {
                (operation, operands_left) = (element, operand_count(element));
                return printer.enumerator(&OPERATIONS, element);
            }
            operands_left -= 1;
            if operation == DW_OP_LLVM_CONVERT && operands_left == 0 {
                printer.enumerator(&ENCODINGS, element);
            } else {
                put!(printer, element);
            }
        });
    }

    /// A number of structured data. People write these, so a float has as few digits as give it exactly.
    #[inline(never)]
    fn scalar(&mut self, constant: Constant) {
        let data = &self.module.constants[constant];
        let value = match (data.ty, &data.kind) {
            (Type::DOUBLE, ConstantKind::Float([bits, _])) => f64::from_bits(*bits),
            (Type::FLOAT, ConstantKind::Float([bits, _])) => crate::float::widen(*bits as u32),
            _ => f64::NAN,
        };
        let shortest = format!("{value:?}");
        if shortest.contains('.') { put!(self, data.ty, " ", shortest.as_str()) } else { put!(self, Typed(constant)) }
    }
}

impl Piece for &Record {
    fn print(self, printer: &mut Printer<'_>) {
        put!(printer, "{", When(!self.0.is_empty(), " "));
        printer.commas(&self.0, |printer, field| {
            put!(printer, Label(&printer.module.names[field.key]), ": ", &field.value);
        });
        put!(printer, When(!self.0.is_empty(), " "), "}");
    }
}

impl Piece for &Data {
    fn print(self, printer: &mut Printer<'_>) {
        match self {
            Data::Scalar(constant) => printer.scalar(*constant),
            Data::Number(number) => put!(printer, "i64 ", *number as i64),
            Data::Type(ty) => put!(printer, "type ", *ty),
            Data::Metadata(id) => put!(printer, "metadata ", *id),
            Data::Null => put!(printer, "metadata null"),
            Data::String(name) => put!(printer, *name),
            Data::Record(record) => put!(printer, &**record),
            Data::List(items) => {
                put!(printer, "[");
                printer.commas(&items.0, |printer, item| put!(printer, item));
                put!(printer, "]");
            }
        }
    }
}

//! Attributes and attribute groups.

use palisade_ir::{AttrKind, AttrSet, Attribute};

use super::printer::{Piece, Printer, When, put};
use crate::keywords::*;

/// Each attribute after a space.
impl Piece for AttrSet {
    fn print(self, printer: &mut Printer<'_>) {
        for attribute in printer.module.attributes[self].attributes() {
            put!(printer, " ", attribute);
        }
    }
}

/// ` #N`, unless the set is empty.
pub struct Group(pub AttrSet);

impl Piece for Group {
    fn print(self, printer: &mut Printer<'_>) {
        if self.0 != AttrSet::EMPTY {
            let number = *printer.group_numbers.entry(self.0).or_insert(printer.groups.len());
            if number == printer.groups.len() {
                printer.groups.push(self.0);
            }
            put!(printer, " #", number as u64);
        }
    }
}

impl Piece for &Attribute {
    fn print(self, printer: &mut Printer<'_>) {
        match *self {
            Attribute::Flag(kind) => put!(printer, kind.keyword()),
            Attribute::Int(AttrKind::Alignment, bytes) => put!(printer, "align ", bytes),
            Attribute::Int(AttrKind::UwTable, kind) => put!(printer, "uwtable", When(kind == 1, "(sync)")),
            Attribute::Int(kind, number) => {
                put!(printer, kind.keyword(), "(");
                printer.attribute_arguments(kind, number);
                put!(printer, ")");
            }
            Attribute::Type(kind, ty) => put!(printer, kind.keyword(), "(", ty, ")"),
            Attribute::Range(low, high) => {
                put!(printer, "range(", printer.module.constants[low].ty, " ");
                printer.commas([low, high], |printer, bound| match printer.module.constants[bound].as_signed() {
                    Some(value) => put!(printer, value),
                    None => put!(printer, bound),
                });
                put!(printer, ")");
            }
            Attribute::Initializes(ref ranges) => {
                put!(printer, "initializes(");
                printer.commas(ranges, |printer, &(start, end)| put!(printer, "(", start, ", ", end, ")"));
                put!(printer, ")");
            }
            Attribute::String(key, value) => put!(printer, key, When(!value.is_empty(), ("=", value))),
        }
    }
}

impl Printer<'_> {
    pub fn attribute_groups(&mut self) {
        self.section();
        for (set, number) in std::mem::take(&mut self.groups).into_iter().zip(0u32..) {
            put!(self, "attributes #", number, " = {");
            for attribute in self.module.attributes[set].attributes() {
                match *attribute {
                    Attribute::Int(kind @ (AttrKind::Alignment | AttrKind::StackAlignment), bytes) => {
                        put!(self, " ", kind.keyword(), "=", bytes);
                    }
                    _ => put!(self, " ", attribute),
                }
            }
            put!(self, " }\n");
        }
    }

    fn attribute_arguments(&mut self, kind: AttrKind, number: u64) {
        let (high, low) = ((number >> 32) as u32, number as u32);
        match kind {
            AttrKind::AllocSize => put!(self, high, When(low != NO_ELEMENT_COUNT, (",", low))),
            AttrKind::VScaleRange => put!(self, high, ",", low),
            AttrKind::AllocKind => {
                put!(self, "\"");
                self.bits(ALLOC_KINDS, ",", number);
                put!(self, "\"");
            }
            AttrKind::NoFpClass => self.bits(FLOAT_CLASSES, " ", number),
            AttrKind::Memory => self.memory_effects(number),
            AttrKind::Captures => self.captures(number >> 4, number & 15),
            _ => put!(self, number),
        }
    }

    /// The keywords whose bits make up `number`.
    fn bits(&mut self, rows: Rows<u64>, between: &str, mut number: u64) {
        let present = rows.iter().filter(|&&(_, bits)| {
            let is_present = number & bits == bits;
            number &= if is_present { !bits } else { u64::MAX };
            is_present
        });
        self.separated(between, present, |printer, row| put!(printer, row.0));
    }

    fn memory_effects(&mut self, effects: u64) {
        let access = |shift: u32| MEMORY_ACCESSES[(effects >> shift & 3) as usize].0;
        let other = access(OTHER_MEMORY_SHIFT);
        let exceptions = MEMORY_LOCATIONS.iter().filter(|row| access(row.1) != other);
        let has_exceptions = exceptions.clone().next().is_some();
        if other != "none" || !has_exceptions {
            put!(self, other, When(has_exceptions, ", "));
        }
        self.commas(exceptions, |printer, row| put!(printer, row.0, ": ", access(row.1)));
    }

    fn captures(&mut self, other: u64, returned: u64) {
        let list = |printer: &mut Self, parts| match parts {
            0 => put!(printer, "none"),
            _ => printer.bits(CAPTURES, ", ", parts),
        };
        if other != 0 || other == returned {
            list(self, other);
        }
        if other != returned {
            put!(self, When(other != 0, ", "), "ret: ");
            list(self, returned);
        }
    }
}

//! Attribute groups and lists.

use palisade_ir::*;

use super::Context;
use super::constants::push_words;
use crate::codes::{attribute as code, block};
use crate::encoding::{encode_memory, encode_signed};
use crate::stream::Sink;

pub fn write(cx: &Context, sink: &mut Sink) {
    let (Context { module, numbering, .. }, mut fields) = (cx, Vec::new());
    sink.block(block::ATTRIBUTE_GROUPS, |sink| {
        for (id, &(position, set)) in (1..).zip(numbering.attribute_groups.items()) {
            fields.splice(.., [id, position]);
            module.attributes[set].attributes().iter().for_each(|attribute| push_attribute(cx, attribute, &mut fields));
            sink.record(code::GROUP, &fields);
        }
    });
    sink.block(block::ATTRIBUTE_LISTS, |sink| {
        for &list in numbering.attribute_lists.items() {
            fields.splice(.., groups(&module.attributes[list]).map(|group| numbering.attribute_groups.id(group) + 1));
            sink.record(code::LIST, &fields);
        }
    });
}

/// The sets of a list that are not empty, each with its position.
pub fn groups(list: &AttrListData) -> impl Iterator<Item = (u64, AttrSet)> {
    let params = (code::OF_RESULT + 1..).zip(list.params.iter().copied());
    let all = [(code::OF_FUNCTION, list.function), (code::OF_RESULT, list.result)].into_iter().chain(params);
    all.filter(|group| group.1 != AttrSet::EMPTY)
}

/// In bitcode a variable has a list too, whose function attributes are the variable's.
pub fn of_global(module: &Module, global: &Global) -> AttrList {
    match &global.kind {
        GlobalKind::Function(function) => function.attributes,
        GlobalKind::Variable(variable) => module.attributes.list(variable.attributes, AttrSet::EMPTY, &[]),
        GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => AttrList::EMPTY,
    }
}

fn push_attribute(cx: &Context, attribute: &Attribute, fields: &mut Vec<u64>) {
    let Module { names, constants, .. } = cx.module;
    match *attribute {
        Attribute::Flag(kind) => fields.extend([code::FLAG, kind.code()]),
        Attribute::Int(kind @ AttrKind::Memory, effects) => {
            fields.extend([code::INT, kind.code(), encode_memory(effects)]);
        }
        Attribute::Int(kind, number) => fields.extend([code::INT, kind.code(), number]),
        Attribute::Type(kind, ty) => fields.extend([code::TYPE, kind.code(), cx.numbering.types.id(ty)]),
        Attribute::Range(low, high) => {
            let bits = constants[low].ty.int_bits().unwrap_or(0);
            fields.extend([code::RANGE, AttrKind::Range.code(), bits.into()]);
            let start = fields.len();
            let [low, high] = [low, high].map(|end| push_words(&constants[end], fields));
            if bits > 64 {
                fields.insert(start, high << 32 | low);
            }
        }
        Attribute::Initializes(ref ranges) => {
            fields.extend([code::RANGES, AttrKind::Initializes.code(), ranges.len() as u64, 64]);
            fields.extend(ranges.iter().flat_map(|&(start, end)| [start, end]).map(encode_signed));
        }
        Attribute::String(key, value) => {
            let (form, strings): (_, &[Name]) =
                if value.is_empty() { (code::KEY, &[key]) } else { (code::KEY_AND_VALUE, &[key, value]) };
            fields.push(form);
            fields.extend(strings.iter().flat_map(|&string| names[string].iter().chain(&[0])).map(|&b| u64::from(b)));
        }
    }
}

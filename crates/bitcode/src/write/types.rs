//! The table of types. Members are numbered before the types that hold them.

use palisade_ir::{Type, TypeKind};

use super::Context;
use crate::codes::{block, ty as code};
use crate::encoding::PLAIN_TYPES;
use crate::stream::Sink;

pub fn write(cx: &Context, sink: &mut Sink) {
    sink.block(block::TYPES, |sink| {
        sink.record(code::COUNT, &[cx.numbering.types.len() as u64]);
        cx.numbering.types.items().iter().for_each(|&ty| write_type(cx, ty, sink));
    });
}

fn write_type(cx: &Context, ty: Type, sink: &mut Sink) {
    let (names, types) = (&cx.module.names, &cx.module.types);
    let id = |ty: Type| cx.numbering.types.id(ty);
    let list = |first: &[u64], members: &[Type]| -> Vec<u64> {
        first.iter().copied().chain(members.iter().map(|&member| id(member))).collect()
    };
    match types.kind(ty) {
        TypeKind::Int => sink.record(code::INTEGER, ty.int_bits().map(u64::from).as_slice()),
        TypeKind::Ptr { address_space } => sink.record(code::POINTER, &[(*address_space).into()]),
        TypeKind::Array { element, len } => sink.record(code::ARRAY, &[*len, id(*element)]),
        TypeKind::Vector(vector) => {
            sink.record(code::VECTOR, &[vector.lanes.into(), id(vector.element), vector.scalable.into()]);
        }
        TypeKind::Struct(body) => sink.record(code::STRUCT, &list(&[body.packed.into()], &body.fields)),
        TypeKind::Function(function) => {
            sink.record(code::FUNCTION, &list(&[function.variadic.into(), id(function.result)], &function.params));
        }
        TypeKind::Named(named) => {
            let named = types.named(*named);
            if !named.name.is_empty() {
                sink.text(code::NAME, &[], &names[named.name]);
            }
            match named.body() {
                Some(body) => sink.record(code::NAMED_STRUCT, &list(&[body.packed.into()], &body.fields)),
                None => sink.record(code::OPAQUE, &[0]),
            }
        }
        TypeKind::Target(target) => {
            let mut fields = list(&[target.types.len() as u64], &target.types);
            fields.extend(target.ints.iter().map(|&int| u64::from(int)));
            sink.text(code::NAME, &[], &names[target.name]);
            sink.record(code::TARGET, &fields);
        }
        TypeKind::Float(_)
        | TypeKind::Void
        | TypeKind::Label
        | TypeKind::Metadata
        | TypeKind::Token
        | TypeKind::X86Amx => {
            sink.record(PLAIN_TYPES.iter().find(|row| row.1 == ty).expect("a complete table").0, &[]);
        }
    }
}

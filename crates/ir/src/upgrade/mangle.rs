//! The name of an overloaded intrinsic, which ends in the types that it is used with.

use crate::{FloatKind, Intrinsic, Module, Type, TypeKind};

/// The whole name of `intrinsic` when its function type is `ty`. `None` if the type does not fit, or if an overload
/// is a structure type without a name, for which any suffix will do.
pub fn intrinsic_name(module: &Module, intrinsic: Intrinsic, ty: Type) -> Option<Vec<u8>> {
    let mut name = [b"llvm.", intrinsic.name().as_bytes()].concat();
    for overload in intrinsic.signature().overloads(&module.types, module.types.as_function(ty)?)? {
        name.push(b'.');
        mangle(module, overload, &mut name)?;
    }
    Some(name)
}

/// Types that share their members can have a spelling of exponential length.
const LONGEST_NAME: usize = 1 << 16;

fn mangle(module: &Module, ty: Type, name: &mut Vec<u8>) -> Option<()> {
    let mut put = |prefix: &[u8], members: &[Type], suffix: &str| {
        name.extend_from_slice(prefix);
        members.iter().try_for_each(|&member| mangle(module, member, name))?;
        name.extend_from_slice(suffix.as_bytes());
        (name.len() <= LONGEST_NAME).then_some(())
    };
    match module.types.kind(ty) {
        TypeKind::Int => put(b"i", &[], &ty.int_bits()?.to_string()),
        TypeKind::Float(FloatKind::BFloat) => put(b"bf16", &[], ""),
        TypeKind::Float(FloatKind::PpcFp128) => put(b"ppcf128", &[], ""),
        TypeKind::Float(kind) => put(b"f", &[], &kind.bits().to_string()),
        TypeKind::Void => put(b"isVoid", &[], ""),
        TypeKind::Metadata => put(b"Metadata", &[], ""),
        TypeKind::X86Amx => put(b"x86amx", &[], ""),
        TypeKind::Label | TypeKind::Token | TypeKind::Function(_) => None,
        TypeKind::Ptr { address_space } => put(b"p", &[], &address_space.to_string()),
        TypeKind::Array { element, len } => put(format!("a{len}").as_bytes(), &[*element], ""),
        TypeKind::Vector(vector) => {
            let scale = if vector.scalable { "nx" } else { "" };
            put(format!("{scale}v{}", vector.lanes).as_bytes(), &[vector.element], "")
        }
        TypeKind::Struct(body) => put(b"sl_", &body.fields, "s"),
        TypeKind::Named(id) => match &module.names[module.types.named(*id).name] {
            [] => None,
            own => put(&[b"s_", own].concat(), &[], "s"),
        },
        TypeKind::Target(target) => {
            put(&[b"t", &module.names[target.name]].concat(), &[], "")?;
            target.types.iter().try_for_each(|&member| put(b"_", &[member], ""))?;
            target.ints.iter().try_for_each(|int| put(b"_", &[], &int.to_string()))?;
            put(b"t", &[], "")
        }
    }
}

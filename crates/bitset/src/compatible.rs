//! The keys, beside that of its own type, under which a correct call may reach a function. A member lists some and a
//! check asks for some; the run-time support allows the call if they have one in common.

use palisade_ir::*;

use crate::names::{self, Language, TypeId, UNTYPED_METHOD};
use crate::sets::{Kind, Sets, Spelling};
use crate::uses::Test;

/// The spaces of keys for the outline of a C type: that of any function of C, and that of one whose type is vague.
/// Types with one outline meet only if one of them is vague.
const ANY_OUTLINE: &str = "outline";
const VAGUE_OUTLINE: &str = "vague outline";

/// For calls from another language, without a prototype, with the true type of Rust's drop glue, or through a type that
/// C takes to be compatible.
pub fn member_keys(module: &Module, sets: &Sets, id: GlobalId, set: Spelling) -> Vec<u64> {
    let type_id = set.type_id(module).filter(|type_id| type_id.kind() == Kind::Function);
    let Some((ty, type_id)) = module.types.as_function(module.globals[id].value_type).zip(type_id) else {
        return Vec::new();
    };
    let by_signature = |language: Language| language.signature_key(module, ty.result, &ty.params);
    let mut keys = vec![by_signature(sets.language)];
    keys.extend(type_id.is_drop_glue().then(|| by_signature(sets.language.other())));
    keys.extend((type_id.is_unprototyped() && ty.params.is_empty()).then(|| type_id.key_without_parameters()));
    if let Some(outline) = type_id.outline(ty.result, &ty.params).filter(|_| sets.language == Language::C) {
        keys.extend((!module.global_name(id).starts_with(b"_Z")).then(|| names::key(ANY_OUTLINE, &outline.text)));
        keys.extend(outline.is_vague.then(|| names::key(VAGUE_OUTLINE, &outline.text)));
    }
    keys
}

/// The types of a class that is local to its unit have no names, so nothing ties that of a `noexcept` method to that of
/// a pointer that may lead to it. Such a pointer may lead to any of the unit's local methods with the same types in IR,
/// or to any entry of its local vtables.
pub fn local_member_key(module: &Module, sets: &Sets, id: GlobalId) -> Option<u64> {
    let global = &module.globals[id];
    let Some((function, ty)) = global.as_function().zip(module.types.as_function(global.value_type)) else {
        return Some(local_key(sets, 0));
    };
    // Clang aligns every method, since the lowest bit of a pointer to a member says whether it is virtual.
    let may_be_noexcept_method =
        global.align.is_some() && module.attributes.of_function(function.attributes).has(AttrKind::NoUnwind);
    may_be_noexcept_method.then(|| local_key(sets, Language::C.signature_key(module, ty.result, &ty.params)))
}

fn local_key(sets: &Sets, signature: u64) -> u64 {
    names::key("local member", [sets.unit, signature].map(u64::to_le_bytes).as_flattened())
}

/// 0 stands for none.
pub fn site_keys(module: &Module, sets: &Sets, body: &Body, test: &Test, kind: Kind) -> [u64; 2] {
    let call = test.call.and_then(|call| Some((body.insts[call].ty, body.as_call(call)?.arguments)));
    let call =
        call.map(|(result, values)| (result, Vec::from_iter(values.iter().map(|&value| body.type_of(module, value)))));
    // The optimiser inlines a function only where the call has its types.
    let inlined = || module.types.as_function(module.globals[module.as_global(test.pointer)?].value_type);
    let call = call.or_else(|| inlined().map(|ty| (ty.result, ty.params.to_vec())));
    let is_local = matches!(test.set, Spelling::Node(_));
    let is_entry = test.pointer.as_inst().is_some_and(|inst| matches!(body.insts[inst].op, Op::GetElementPtr { .. }));
    match (kind, call) {
        (Kind::Function, Some((result, params))) => {
            let by_signature = |language: Language| language.signature_key(module, result, &params);
            match test.set.type_id(module) {
                None if is_local => [UNTYPED_METHOD, local_key(sets, by_signature(Language::C))],
                Some(id) if id.is_unprototyped() => [by_signature(Language::C), 0],
                id => {
                    let id = id.filter(|_| sets.language == Language::C);
                    [
                        by_signature(sets.language.other()),
                        id.and_then(|id| outline_key(module, &id, result, &params)).unwrap_or(0),
                    ]
                }
            }
        }
        (Kind::Method, _) => [UNTYPED_METHOD, 0],
        (Kind::Other, _) if is_local && is_entry => [local_key(sets, 0), 0],
        _ => [0, 0],
    }
}

/// Between two pieces of C++, only equal types are compatible.
fn outline_key(module: &Module, id: &TypeId, result: Type, params: &[Type]) -> Option<u64> {
    let outline = id.outline(result, params)?;
    // The driver asks for this mode in C++ alone.
    let is_cxx = module.flag_number("Cross-DSO CFI").is_some();
    match outline.is_vague {
        true => Some(names::key(ANY_OUTLINE, &outline.text)),
        false => (!is_cxx).then(|| names::key(VAGUE_OUTLINE, &outline.text)),
    }
}

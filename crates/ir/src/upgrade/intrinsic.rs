//! Intrinsics whose names or parameters have changed.

use smallvec::SmallVec;

use super::intrinsic_name;
use crate::{
    AttrKind, AttrSet, Attribute, Body, CallSite, CastOp, ConstantKind, InstId, Intrinsic, Module, Op, Table, Type,
    Value,
};

/// Old stems, and today's.
const RENAMED: &[(&str, &str)] = &[
    ("llvm.experimental.vector.reduce.v2", "llvm.vector.reduce"),
    ("llvm.experimental.vector", "llvm.vector"),
    ("llvm.experimental.stepvector", "llvm.stepvector"),
    ("llvm.flt.rounds", "llvm.get.rounding"),
    ("llvm.invariant.group.barrier", "llvm.launder.invariant.group"),
    ("llvm.aarch64.thread.pointer", "llvm.thread.pointer"),
    ("llvm.arm.thread.pointer", "llvm.thread.pointer"),
];

/// How the parameters of an old signature become today's.
#[derive(Clone, Copy)]
enum Change {
    /// The first parameter, a size, is gone.
    Lifetime,
    /// The parameter `index` was the alignment of the parameters `pointers`, which now have an attribute.
    Alignment { index: usize, pointers: &'static [usize] },
    /// There are more parameters. Zero gives the old behaviour.
    Zeros(&'static [Type]),
}

fn change(intrinsic: Intrinsic, param_count: usize) -> Option<Change> {
    use Intrinsic::*;
    Some(match (intrinsic, param_count) {
        (LifetimeStart | LifetimeEnd, 2) => Change::Lifetime,
        (Memcpy | Memmove, 5) => Change::Alignment { index: 3, pointers: &[0, 1] },
        (Memset, 5) => Change::Alignment { index: 3, pointers: &[0] },
        (MaskedLoad | MaskedGather, 4) => Change::Alignment { index: 1, pointers: &[0] },
        (MaskedStore | MaskedScatter, 4) => Change::Alignment { index: 2, pointers: &[1] },
        (Ctlz | Cttz, 1) | (Objectsize, 3) => Change::Zeros(&[Type::I1]),
        (Objectsize, 2) => Change::Zeros(&[Type::I1, Type::I1]),
        (VarAnnotation | PtrAnnotation, 4) => Change::Zeros(&[Type::PTR]),
        _ => return None,
    })
}

/// Today's name and function type for a declaration, if either differs from what was written.
///
/// Several declarations may get one name; the reader then makes one global of them. If the type differs, the reader
/// drops the declaration's attributes and runs [`intrinsic_calls`] on every body.
pub fn intrinsic_declaration(module: &Module, name: &[u8], ty: Type) -> Option<(Vec<u8>, Type)> {
    let intrinsic = Intrinsic::from_name(name).or_else(|| {
        let (new, rest) = RENAMED.iter().find_map(|(old, new)| Some((new, name.strip_prefix(old.as_bytes())?)))?;
        Intrinsic::from_name(&[new.as_bytes(), rest].concat())
    })?;
    let new_type = changed_type(module, intrinsic, ty).map_or(ty, |(_, new_type)| new_type);
    let new_name = intrinsic_name(module, intrinsic, new_type)?;
    (new_name != name || new_type != ty).then_some((new_name, new_type))
}

fn changed_type(module: &Module, intrinsic: Intrinsic, ty: Type) -> Option<(Change, Type)> {
    let old = module.types.as_function(ty)?;
    let change = change(intrinsic, old.params.len())?;
    let mut params = SmallVec::<[Type; 6]>::from_slice(&old.params);
    match change {
        Change::Lifetime => _ = params.remove(0),
        Change::Alignment { index, .. } => _ = params.remove(index),
        Change::Zeros(more) => params.extend_from_slice(more),
    }
    Some((change, module.types.function(old.result, &params, old.variadic)))
}

/// Rewrites the calls that have the old signature of an intrinsic whose declaration has today's.
pub fn intrinsic_calls(module: &Module, body: &mut Body) {
    let mut dropped: Table<InstId, bool> = Table::filled(body.insts.len(), false);
    for inst in body.insts.ids() {
        if let Some((change, ty)) = needed_change(module, body, inst) {
            dropped[inst] = !rewrite(module, body, inst, change, ty);
        }
    }
    if dropped.contains(&true) {
        body.blocks.iter_mut().for_each(|block| block.insts.retain(|inst| !dropped[*inst]));
    }
}

fn needed_change(module: &Module, body: &Body, inst: InstId) -> Option<(Change, Type)> {
    let call = body.as_call(inst).filter(|_| matches!(body.insts[inst].op, Op::Call(_)))?;
    let callee = module.as_global(call.callee)?;
    let declared = module.globals[callee].value_type;
    if call.site.function_type == declared
        || module.types.as_function(call.site.function_type)?.params.len() != call.arguments.len()
    {
        return None;
    }
    let intrinsic = Intrinsic::from_name(module.global_name(callee))?;
    let (change, ty) = changed_type(module, intrinsic, call.site.function_type).filter(|&(_, ty)| ty == declared)?;
    // A call whose alignment is not a number stays as it is, for the verifier to refuse.
    if let Change::Alignment { index, .. } = change {
        let bytes = module.constants[call.arguments[index].as_constant()?].as_unsigned()?;
        if bytes == 0 && matches!(intrinsic, Intrinsic::MaskedLoad | Intrinsic::MaskedStore) {
            return None;
        }
    }
    Some((change, ty))
}

/// Returns `false` if the call has no meaning today.
fn rewrite(module: &Module, body: &mut Body, inst: InstId, change: Change, ty: Type) -> bool {
    let Op::Call(id) = body.insts[inst].op else { return true };
    let (old_count, old_list) = (body.calls[id].argument_count as usize, &module.attributes[body.calls[id].attributes]);
    let mut operands = body.operands(inst)[..=old_count].to_vec();
    let mut site = CallSite::plain(ty, 0);
    match change {
        Change::Lifetime => {
            let Some(slot) = underlying_alloca(module, body, operands[2]) else { return false };
            operands.splice(1.., [slot]);
        }
        Change::Alignment { index, pointers } => {
            let align = operands.remove(1 + index).as_constant().and_then(|c| module.constants[c].as_unsigned());
            // The memory intrinsics, which had five parameters, are the ones that keep their attributes.
            let kept = |param: usize| if old_count == 5 { old_list.param(param) } else { AttrSet::EMPTY };
            let mut params: Vec<AttrSet> = (0..old_count).filter(|&param| param != index).map(kept).collect();
            for &pointer in pointers {
                let mut attributes = module.attributes[params[pointer]].attributes().to_vec();
                attributes.extend(align.filter(|&bytes| bytes != 0).map(|n| Attribute::Int(AttrKind::Alignment, n)));
                params[pointer] = module.attributes.set(&module.names, attributes);
            }
            let function = if old_count == 5 { old_list.function } else { AttrSet::EMPTY };
            site.attributes = module.attributes.list(function, AttrSet::EMPTY, &params);
        }
        Change::Zeros(more) => operands.extend(more.iter().map(|&ty| Value::from(module.constants.zero(ty)))),
    }
    site.argument_count = operands.len() as u32 - 1;
    body.calls[id] = site;
    body.set_operands(inst, &operands);
    true
}

/// The `alloca` that `pointer` is a cast of. Today's lifetime markers apply to nothing else.
fn underlying_alloca(module: &Module, body: &Body, mut pointer: Value) -> Option<Value> {
    /// Unreachable code may hold a cast of itself.
    const LONGEST_CHAIN: usize = 64;
    let is_zero = |index: &Value| index.as_constant().is_some_and(|c| module.constants[c].kind == ConstantKind::Int(0));
    let ty = body.type_of(module, pointer);
    for _ in 0..LONGEST_CHAIN {
        let inst = pointer.as_inst()?;
        pointer = match (body.insts[inst].op, body.operands(inst)) {
            (Op::Alloca { .. }, _) => return (body.insts[inst].ty == ty).then_some(pointer),
            (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast, _), &[source]) => source,
            (Op::GetElementPtr { .. }, [base, indices @ ..]) if indices.iter().all(is_zero) => *base,
            _ => return None,
        };
    }
    None
}

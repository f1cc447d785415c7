//! Constant folding. It has no arithmetic of its own: `palisade_semantics` says what each operation gives.
//!
//! A result is computed in the bitwise model, which has no more poison than LLVM's and agrees with it elsewhere. So
//! the constant is right in both: `or poison, 2` becomes 2. Undefined behaviour stays for the interpreter to report.

#[cfg(test)]
mod agreement;

use palisade_ir::{CastOp, Constant, ConstantKind, FloatKind, InstId, Module, Op, Type, Value};
use palisade_semantics::{Bits, FloatOp, Format, Kind, Lane, Meaning, Model, Operation, Primitive, Wide, WideArena};
use smallvec::SmallVec;

use crate::constant::{from_lanes, member, shape, to_lanes};
use crate::function::Function;

/// The constant that the instruction gives, if its operands are constants.
pub fn instruction(function: &Function, inst: InstId) -> Option<Value> {
    let (module, ty) = (function.module, function.body.insts[inst].ty);
    let operands = function.body.as_call(inst).map_or(function.body.operands(inst), |call| call.arguments);
    let first = operands.first()?.as_constant()?;
    let folded = match function.op(inst) {
        Op::ExtractValue => {
            operands[1..].iter().try_fold(first, |whole, index| member(module, whole, index.as_literal()?.into()))
        }
        Op::ExtractElement => member(module, first, module.constants[operands[1].as_constant()?].as_unsigned()?),
        Op::Cast(CastOp::BitCast, _) => bitcast(module, first, ty),
        _ => evaluate(function, function.meaning(inst)?, ty, operands),
    };
    folded.map(Value::from)
}

pub fn evaluate(function: &Function, meaning: Meaning, ty: Type, operands: &[Value]) -> Option<Constant> {
    let module = function.module;
    let constants: SmallVec<[Constant; 3]> = operands.iter().map(|value| value.as_constant()).collect::<Option<_>>()?;
    let arena = WideArena::default();
    let inputs: Vec<_> = constants.iter().map(|&it| to_lanes(module, &arena, it)).collect::<Option<_>>()?;
    let lanewise = |operation: Operation, ty: Type| {
        let lane = |index: u32| {
            // The condition of a `select` may be one scalar for all lanes.
            let own = inputs[..operation.arity()].iter().map(|lanes| lanes[index as usize % lanes.len()]);
            apply(function, operation, ty, &own.collect::<Vec<_>>())
        };
        Some(from_lanes(module, ty, &(0..shape(module, ty)?.1).map(lane).collect::<Option<Vec<_>>>()?))
    };
    match meaning {
        Meaning::Lanewise(operation) => lanewise(operation, ty),
        Meaning::Pair(first, second) => {
            let fields =
                [lanewise(first, module.types.member(ty, 0)?)?, lanewise(second, module.types.member(ty, 1)?)?];
            Some(module.constants.intern(ty, ConstantKind::Aggregate(fields.into())))
        }
        Meaning::Reduce(operation) => {
            let mut lanes = inputs.iter().flatten().copied();
            let first = lanes.next()?;
            let total = lanes.try_fold(first, |total, lane| apply(function, operation, ty, &[total, lane]))?;
            Some(from_lanes(module, ty, &[total]))
        }
    }
}

fn apply<'a>(function: &Function, operation: Operation, ty: Type, lanes: &[Lane<Wide<'a>>]) -> Option<Lane<Wide<'a>>> {
    let result_kind = function.module.types.scalar(ty).float_kind();
    let is_float = matches!(operation.kind, Kind::Float(..));
    // The C library's functions, and the bits of a NaN, would make the output depend on the host.
    let is_library = matches!(operation.kind, Kind::Float(FloatOp::Compute(Primitive::Library(_)), _));
    if is_library || (is_float && !function.has_default_floats) {
        return None;
    }
    let [coarse, fine] = [Model::Llvm, Model::Bitwise].map(|model| operation.apply(model, lanes));
    let is_defined = !fine.lane.is_poison().holds();
    let is_nan = is_float && is_defined && result_kind.is_some_and(|it| Format::of(it).is_nan(fine.lane.bits).holds());
    (!is_nan && !coarse.undefined.holds() && !fine.undefined.holds()).then_some(fine.lane)
}

/// Only between types with lanes of one width, where the order of bytes does not matter.
fn bitcast(module: &Module, constant: Constant, ty: Type) -> Option<Constant> {
    let arena = WideArena::default();
    let lanes = to_lanes(module, &arena, constant)?;
    let is_pair = |ty| module.types.scalar(ty).float_kind() == Some(FloatKind::PpcFp128);
    let from = module.constants[constant].ty;
    (shape(module, ty) == shape(module, from) && !is_pair(ty) && !is_pair(from)).then(|| from_lanes(module, ty, &lanes))
}

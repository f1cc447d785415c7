//! The constant expressions that are read as their value. LLVM folds these too, so text may have one where only a
//! literal or a global is allowed. An ill-typed expression is left for the verifier.

use palisade_ir::{BinaryOp, CastOp, Constant, ConstantKind, Expr, Module, Op, Type};

pub fn fold(module: &Module, ty: Type, expression: &Expr) -> Option<Constant> {
    match (expression.op, &*expression.operands) {
        (Op::Cast(op, _), &[operand]) => cast(module, op, operand, ty),
        (Op::Binary(op, _), &[lhs, rhs]) => binary(module, op, lhs, rhs),
        (Op::GetElementPtr { source, .. }, &[base, ref indices @ ..]) if expression.in_range.is_none() => {
            (module.types.is_pointer(ty) && leads_nowhere(module, source, indices)).then_some(base)
        }
        _ => None,
    }
}

fn cast(module: &Module, op: CastOp, operand: Constant, ty: Type) -> Option<Constant> {
    let (constants, types, from) = (&module.constants, &module.types, &module.constants[operand]);
    let widths = || Some(from.ty.int_bits()?.cmp(&ty.int_bits()?));
    match op {
        CastOp::BitCast if from.ty == ty && types.is_pointer(ty) => Some(operand),
        CastOp::PtrToInt if from.kind == ConstantKind::Zero && types.is_pointer(from.ty) && ty.is_int() => {
            Some(constants.zero(ty))
        }
        CastOp::IntToPtr if from.kind == ConstantKind::Int(0) && types.is_pointer(ty) => Some(constants.zero(ty)),
        CastOp::Trunc if widths()?.is_gt() => Some(constants.int(ty, from.as_signed()?)),
        CastOp::SExt if widths()?.is_lt() => Some(constants.int(ty, from.as_signed()?)),
        CastOp::ZExt if widths()?.is_lt() => Some(constants.wide_int(ty, &[from.as_unsigned()?, 0])),
        _ => None,
    }
}

/// Flags are ignored: any value refines the poison that they could give.
fn binary(module: &Module, op: BinaryOp, lhs: Constant, rhs: Constant) -> Option<Constant> {
    let (lhs, rhs) = (&module.constants[lhs], &module.constants[rhs]);
    let (a, b) = (i128::from(lhs.as_signed()?), i128::from(rhs.as_signed()?));
    let value = match op {
        _ if lhs.ty != rhs.ty => return None,
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        _ => return None,
    };
    Some(module.constants.wide_int(lhs.ty, &[value as u64, (value >> 64) as u64]))
}

/// Whether the indices are all zero and lead through arrays to a number or a pointer, as those of every string
/// literal did when pointers had types.
fn leads_nowhere(module: &Module, source: Type, indices: &[Constant]) -> bool {
    let types = &module.types;
    let element = |ty: Type, _| types.member(ty, 0).filter(|_| types.is_aggregate(ty) && types.as_struct(ty).is_none());
    indices.iter().all(|&index| module.constants[index].kind == ConstantKind::Int(0))
        && indices.iter().skip(1).try_fold(source, element).is_some_and(|ty| ty.is_int() || types.is_pointer(ty))
}

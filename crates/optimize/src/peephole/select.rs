//! Rules for `select`, which hides the poison of the arm that it does not choose.

use palisade_ir::{BinaryOp, CastOp, Flags, Op, Value};

use super::{Node, Rewrite};
use crate::function::Function;

fn parts(node: Node) -> Option<[Value; 3]> {
    node.operands.try_into().ok().filter(|_| matches!(node.op, Op::Select(_)))
}

/// A constant condition, or equal arms, leave nothing to choose.
pub fn decided(function: &Function, node: Node) -> Option<Rewrite> {
    let [condition, then, otherwise] = parts(node)?;
    Some(Rewrite::Value(if then == otherwise || function.int(condition)? != 0 { then } else { otherwise }))
}

/// `c ? 1 : 0` becomes `zext c`, and `c ? -1 : 0` becomes `sext c`.
pub fn to_extension(function: &Function, node: Node) -> Option<Rewrite> {
    let [condition, then, otherwise] = parts(node)?;
    let types = &function.module.types;
    let condition_type = function.type_of(condition);
    if function.int(otherwise)? != 0 || types.with_scalar(condition_type, types.scalar(node.ty)) != node.ty {
        return None;
    }
    match function.int(then)? {
        -1 if condition_type == node.ty => Some(Rewrite::Value(condition)),
        -1 => Some(Rewrite::cast(CastOp::SExt, condition)),
        1 => Some(Rewrite::cast(CastOp::ZExt, condition)),
        _ => None,
    }
}

/// `c ? x : false` becomes `c & x`, and `c ? true : x` becomes `c | x`, but only if `x` has no poison to let out.
pub fn to_logic(function: &Function, node: Node) -> Option<Rewrite> {
    let [condition, then, otherwise] = parts(node).filter(|parts| function.type_of(parts[0]) == node.ty)?;
    let (op, x) = match (function.int(then), function.int(otherwise)) {
        (_, Some(0)) => (BinaryOp::And, then),
        (Some(-1), _) => (BinaryOp::Or, otherwise),
        _ => return None,
    };
    function.is_defined(x).then(|| Rewrite::binary(op, Flags::empty(), condition, x))
}

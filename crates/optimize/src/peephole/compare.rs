//! Rules for comparisons.

use std::cmp::Ordering;

use palisade_ir::{BinaryOp, CastOp, Flags, IntPredicate, Op, Type, Value};

use super::{Node, Rewrite, other_than};
use crate::function::Function;

/// `x <= x` and its like become a constant.
pub fn with_itself(function: &Function, node: Node) -> Option<Rewrite> {
    let (predicate, a, b) = node.comparison()?;
    (a == b).then(|| Rewrite::Value(function.make_int(node.ty, predicate.holds(Ordering::Equal).into())))
}

/// The addends of a sum that does not wrap in a way that `predicate` could notice.
fn addends(function: &Function, predicate: IntPredicate, sum: Value) -> Option<[Value; 2]> {
    let no_wrap = match (predicate.is_equality(), predicate.is_signed()) {
        (true, _) => Flags::empty(),
        (_, true) => Flags::NSW,
        _ => Flags::NUW,
    };
    function.node(sum)?.operands_of(BinaryOp::Add, no_wrap)
}

/// `a + b > a` becomes `b > 0`, if the sum does not wrap.
pub fn sum_with_addend(function: &Function, node: Node) -> Option<Rewrite> {
    let (predicate, left, right) = node.comparison()?;
    let cancel = |predicate, sum, a| {
        let b = other_than(addends(function, predicate, sum)?, a)?;
        Some(Rewrite::comparison(predicate, b, function.make_int(function.type_of(b), 0)))
    };
    cancel(predicate, left, right).or_else(|| cancel(predicate.swapped(), right, left))
}

/// `a + c < b + c` becomes `a < b`, if neither sum wraps.
pub fn two_sums(function: &Function, node: Node) -> Option<Rewrite> {
    let (predicate, left, right) = node.comparison()?;
    let ([x, y], right) = (addends(function, predicate, left)?, addends(function, predicate, right)?);
    [(x, y), (y, x)].into_iter().find_map(|(a, c)| Some(Rewrite::comparison(predicate, a, other_than(right, c)?)))
}

/// Values that were extended alike are compared at their own width. A constant that fits counts as extended.
pub fn extended(function: &Function, node: Node) -> Option<Rewrite> {
    let (predicate, left, right) = node.comparison()?;
    let (extension, a) = function.node(left)?.extension()?;
    let narrow = function.type_of(a);
    let b = match function.int(right) {
        Some(number) => fits(function, number, extension, narrow).then(|| function.make_int(narrow, number))?,
        None => function.node(right)?.extension().filter(|it| it.0 == extension && function.type_of(it.1) == narrow)?.1,
    };
    Some(Rewrite::comparison(if extension == CastOp::ZExt { predicate.unsigned() } else { predicate }, a, b))
}

fn fits(function: &Function, number: i64, extension: CastOp, narrow: Type) -> bool {
    let bits = function.module.types.scalar(narrow).int_bits().expect("only integers are extended");
    match extension {
        CastOp::ZExt => number >> bits.min(63) == 0,
        _ => matches!(number >> (bits - 1).min(63), 0 | -1),
    }
}

/// For one bit, `x != false` becomes `x`, and `x == false` becomes `x ^ true`.
pub fn truth(function: &Function, node: Node) -> Option<Rewrite> {
    let (predicate, x, constant) = node.comparison().filter(|it| function.type_of(it.1) == node.ty)?;
    match (predicate, function.int(constant)? != 0) {
        (IntPredicate::Ne, false) | (IntPredicate::Eq, true) => Some(Rewrite::Value(x)),
        (IntPredicate::Ne | IntPredicate::Eq, _) => {
            Some(Rewrite::binary(BinaryOp::Xor, Flags::empty(), x, function.make_int(node.ty, -1)))
        }
        _ => None,
    }
}

/// `!(a < b)` becomes `a >= b`.
pub fn negated(function: &Function, node: Node) -> Option<Rewrite> {
    let [comparison, ones] = node.operands_of(BinaryOp::Xor, Flags::empty())?;
    let comparison = function.node(comparison).filter(|_| function.int(ones) == Some(-1))?;
    let inverse = match comparison.op {
        Op::ICmp(predicate, flags) => Op::ICmp(predicate.inverse(), flags),
        Op::FCmp(predicate, flags) => Op::FCmp(predicate.inverse(), flags),
        _ => return None,
    };
    Some(Rewrite::Inst(inverse, comparison.operands.into()))
}

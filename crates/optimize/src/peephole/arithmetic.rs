//! Rules for arithmetic, logic and addresses.

use palisade_ir::BinaryOp::{self, *};
use palisade_ir::{ConstantKind, Flags, Op, Value};
use palisade_semantics::{Kind, Meaning};

use super::{Node, Rewrite, other_than};
use crate::fold;
use crate::function::Function;

/// Both commutative and associative.
fn regroups(op: BinaryOp) -> bool {
    matches!(op, Add | Mul | And | Or | Xor)
}

/// `c + x` becomes `x + c`, and `c < x` becomes `x > c`.
pub fn constant_to_the_right(_: &Function, node: Node) -> Option<Rewrite> {
    let op = match node.op {
        Op::Binary(op, _) if regroups(op) => node.op,
        Op::ICmp(predicate, flags) => Op::ICmp(predicate.swapped(), flags),
        _ => return None,
    };
    let &[a, b] = node.operands else { return None };
    (a.as_constant().is_some() && b.as_constant().is_none()).then(|| Rewrite::Inst(op, [b, a].into()))
}

/// `x + 0`, `x * 1` and their like become `x`.
pub fn neutral_operand(function: &Function, node: Node) -> Option<Rewrite> {
    let (op, _, x, constant) = node.binary()?;
    let is_neutral = matches!(
        (op, function.int(constant)?),
        (Add | Sub | Or | Xor | Shl | LShr | AShr, 0) | (Mul | UDiv | SDiv, 1) | (And, -1)
    );
    is_neutral.then_some(Rewrite::Value(x))
}

/// `x * 0`, `x & 0` and `x | -1` become the constant, which also refines the poison that `x` could cause.
pub fn absorbing_operand(function: &Function, node: Node) -> Option<Rewrite> {
    let (op, _, _, constant) = node.binary()?;
    matches!((op, function.int(constant)?), (Mul | And, 0) | (Or, -1)).then_some(Rewrite::Value(constant))
}

/// `x - x` and `x ^ x` become 0; `x & x` and `x | x` become `x`.
pub fn same_operands(function: &Function, node: Node) -> Option<Rewrite> {
    match node.binary()? {
        (Sub | Xor, _, a, b) if a == b => Some(Rewrite::Value(function.make_int(node.ty, 0))),
        (And | Or, _, a, b) if a == b => Some(Rewrite::Value(a)),
        _ => None,
    }
}

/// `(x + c) + d` becomes `x + (c + d)`, without flags: the new grouping may overflow where the old did not.
pub fn two_constants(function: &Function, node: Node) -> Option<Rewrite> {
    let (op, _, inner, d) = node.binary().filter(|found| regroups(found.0))?;
    let [x, c] = function.node(inner)?.operands_of(op, Flags::empty())?;
    let both = fold::evaluate(function, Meaning::Lanewise(Kind::Binary(op).into()), node.ty, &[c, d])?;
    Some(Rewrite::binary(op, Flags::empty(), x, both.into()))
}

/// `(a + b) - b` becomes `a`.
pub fn add_then_subtract(function: &Function, node: Node) -> Option<Rewrite> {
    let [sum, b] = node.operands_of(Sub, Flags::empty())?;
    other_than(function.node(sum)?.operands_of(Add, Flags::empty())?, b).map(Rewrite::Value)
}

/// `(a * b) / b` becomes `a`, if the product does not wrap.
pub fn multiply_then_divide(function: &Function, node: Node) -> Option<Rewrite> {
    let (no_wrap, product, b) = match node.binary()? {
        (SDiv, _, product, b) => (Flags::NSW, product, b),
        (UDiv, _, product, b) => (Flags::NUW, product, b),
        _ => return None,
    };
    other_than(function.node(product)?.operands_of(Mul, no_wrap)?, b).map(Rewrite::Value)
}

/// `(x << n) >> n` becomes `x`, if the first shift loses nothing.
pub fn shift_and_back(function: &Function, node: Node) -> Option<Rewrite> {
    let (no_wrap, shifted, back) = match node.binary()? {
        (AShr, _, shifted, back) => (Flags::NSW, shifted, back),
        (LShr, _, shifted, back) => (Flags::NUW, shifted, back),
        _ => return None,
    };
    let [x, amount] = function.node(shifted)?.operands_of(Shl, no_wrap)?;
    (amount == back).then_some(Rewrite::Value(x))
}

/// The `k` of a positive `2^k`. The sign bit does not count: `mul nsw` and `sdiv` read it as negative.
fn exponent(function: &Function, value: Value) -> Option<i64> {
    function.int(value).filter(|&number| number > 0 && number.count_ones() == 1).map(|number| number.ilog2().into())
}

/// `x * 2^k` becomes `x << k`.
pub fn multiply_to_shift(function: &Function, node: Node) -> Option<Rewrite> {
    let (Mul, flags, x, factor) = node.binary()? else { return None };
    Some(Rewrite::binary(Shl, flags, x, function.make_int(node.ty, exponent(function, factor)?)))
}

/// `x / 2^k` becomes `x >> k`. A signed division must be exact, since a shift rounds down and not toward zero.
pub fn divide_to_shift(function: &Function, node: Node) -> Option<Rewrite> {
    let (op, flags, x, divisor) = node.binary()?;
    let shift = match op {
        UDiv => LShr,
        SDiv if flags.contains(Flags::EXACT) => AShr,
        _ => return None,
    };
    Some(Rewrite::binary(shift, flags, x, function.make_int(node.ty, exponent(function, divisor)?)))
}

/// An unsigned `x % 2^k` becomes `x & (2^k - 1)`.
pub fn remainder_to_mask(function: &Function, node: Node) -> Option<Rewrite> {
    let [x, divisor] = node.operands_of(URem, Flags::empty())?;
    Some(Rewrite::binary(And, Flags::empty(), x, function.make_int(node.ty, (1 << exponent(function, divisor)?) - 1)))
}

/// `x + 0.0` becomes `x` under `nsz`. Without it, `-0.0 + 0.0` has to be `0.0`.
pub fn add_float_zero(function: &Function, node: Node) -> Option<Rewrite> {
    let [x, zero] = node.operands_of(FAdd, Flags::NSZ)?;
    let is_zero = *function.uniform(zero)? == ConstantKind::Float([0, 0]);
    (is_zero && function.has_default_floats).then_some(Rewrite::Value(x))
}

/// A `getelementptr` whose indices are all 0 becomes its base.
pub fn zero_offset(function: &Function, node: Node) -> Option<Rewrite> {
    let (Op::GetElementPtr { .. }, &[base, ref indices @ ..]) = (node.op, node.operands) else { return None };
    let stays = indices.iter().all(|&index| function.int(index) == Some(0)) && function.type_of(base) == node.ty;
    stays.then_some(Rewrite::Value(base))
}

//! Rules for casts and `freeze`.

use std::cmp::Ordering;

use palisade_ir::CastOp::{SExt, Trunc, ZExt};
use palisade_ir::{Flags, Op};

use super::{Node, Rewrite};
use crate::function::Function;

/// Two extensions become the first, unless a `zext` would stop what a `sext` has spread.
pub fn extend_twice(function: &Function, node: Node) -> Option<Rewrite> {
    let (second, middle) = node.extension()?;
    let (first, x) = function.node(middle)?.extension()?;
    ((first, second) != (SExt, ZExt)).then(|| Rewrite::cast(first, x))
}

/// An extension and a truncation become one cast, or none.
pub fn extend_then_truncate(function: &Function, node: Node) -> Option<Rewrite> {
    let (Trunc, _, wide) = node.cast()? else { return None };
    let (extension, x) = function.node(wide)?.extension()?;
    let bits = |ty| function.module.types.scalar(ty).int_bits();
    Some(match bits(function.type_of(x)).cmp(&bits(node.ty)) {
        Ordering::Less => Rewrite::cast(extension, x),
        Ordering::Equal => Rewrite::Value(x),
        Ordering::Greater => Rewrite::cast(Trunc, x),
    })
}

/// A truncation that loses nothing is undone by the matching extension.
pub fn truncate_then_extend(function: &Function, node: Node) -> Option<Rewrite> {
    let (extension, narrow) = node.extension()?;
    let (Trunc, flags, x) = function.node(narrow)?.cast()? else { return None };
    let loses_nothing = flags.contains(if extension == ZExt { Flags::NUW } else { Flags::NSW });
    (loses_nothing && function.type_of(x) == node.ty).then_some(Rewrite::Value(x))
}

/// `freeze x` becomes `x`, if that is neither poison nor undef.
pub fn freeze_defined(function: &Function, node: Node) -> Option<Rewrite> {
    let (Op::Freeze, &[x]) = (node.op, node.operands) else { return None };
    function.is_defined(x).then_some(Rewrite::Value(x))
}

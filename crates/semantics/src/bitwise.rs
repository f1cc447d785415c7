//! The completion rule for integer operations, in closed form wherever one is known. Each form here is exact.

use palisade_ir::{BinaryOp, Flags, IntPredicate};

use crate::integer::{compare, overflows, shifts_too_far};
use crate::operation::each;
use crate::{Bits, IntegerOp, Kind, Lane, Operation, Outcome, completion};

/// What all completions of the operands do between them.
pub(crate) struct Spread<B> {
    /// Its mask has the bits on which they differ.
    pub lane: Lane<B>,
    /// Whether any gives poison.
    pub broken: B,
    /// Whether any is undefined.
    pub undefined: B,
}

pub(crate) fn apply<B: Bits>(operation: Operation, operands: &[Lane<B>]) -> Outcome<B> {
    let Spread { lane, mut broken, undefined } = spread(operation, operands);
    if let Kind::Compare { literal: false, .. } = operation.kind {
        broken = broken | operands[0].is_poison() | operands[1].is_poison();
    }
    Outcome { lane: lane.poison_if(broken), undefined }
}

pub(crate) fn spread<B: Bits>(operation: Operation, operands: &[Lane<B>]) -> Spread<B> {
    let [a, b, _] = each(operands, |lane| lane);
    let (lane, broken) = match (closed_result(operation, operands), closed_breach(operation, a, b)) {
        (Some(lane), Some(broken)) => (lane, broken),
        (lane, broken) => completion::search(operation, operands, lane, broken),
    };
    let zero = || b.least().is_zero();
    let undefined = match operation.kind {
        Kind::Binary(BinaryOp::UDiv | BinaryOp::URem) => zero(),
        Kind::Binary(BinaryOp::SDiv | BinaryOp::SRem) => {
            zero() | (a.may_be(a.bits.sign_mask()) & b.may_be(b.bits.ones()))
        }
        _ => broken.truth(false),
    };
    Spread { lane, broken, undefined }
}

/// The lane whose least and most completions these are.
fn between<B: Bits>(least: B, most: B) -> Lane<B> {
    Lane { bits: least, poison: least ^ most }
}

fn closed_result<B: Bits>(operation: Operation, operands: &[Lane<B>]) -> Option<Lane<B>> {
    use BinaryOp::*;
    let [a, b, c] = each(operands, |lane| lane);
    let at = |completions: &[B]| Operation::from(operation.kind).on_defined(&completions[..operands.len()]).bits;
    let least = || at(&each(operands, Lane::least));
    let either = || a.poison | b.poison;
    Some(match operation.kind {
        Kind::Binary(Add) => Lane { bits: least(), poison: (least() ^ (a.most() + b.most())) | either() },
        Kind::Binary(Sub) => {
            Lane { bits: least(), poison: ((a.most() - b.least()) ^ (a.least() - b.most())) | either() }
        }
        Kind::Binary(Xor) => Lane { bits: a.bits ^ b.bits, poison: either() },
        Kind::Binary(And | Or) => between(least(), at(&[a.most(), b.most()])),
        Kind::Binary(Shl | LShr | AShr) => shift(a, b, |value, amount| at(&[value, amount])),
        Kind::Trunc(_)
        | Kind::ZExt(_)
        | Kind::SExt(_)
        | Kind::Integer(IntegerOp::SwapBytes | IntegerOp::ReverseBits) => a.map(|bits| at(&[bits])),
        Kind::Integer(IntegerOp::FunnelLeft | IntegerOp::FunnelRight) if c.poison.never() => {
            Lane { bits: at(&[a.bits, b.bits, c.bits]), poison: at(&[a.poison, b.poison, c.bits]) }
        }
        Kind::Compare { predicate, .. } => Lane { bits: least(), poison: undecided(predicate, a, b) },
        Kind::Range | Kind::NonNull | Kind::Aligned(_) => a,
        _ => return None,
    })
}

fn shift<B: Bits>(value: Lane<B>, amount: Lane<B>, by: impl Fn(B, B) -> B) -> Lane<B> {
    let shortest = value.map(|bits| by(bits, amount.least()));
    if amount.poison.never() {
        return shortest;
    }
    (1..value.bits.width()).map(|count| amount.bits.like(count.into())).fold(shortest, |so_far, count| {
        let possible = amount.may_be(count);
        if possible.never() {
            return so_far;
        }
        Lane::pick(possible, so_far.shared_with(value.map(|bits| by(bits, count))), so_far)
    })
}

/// Whether the comparison holds for some completions and fails for others.
pub(crate) fn undecided<B: Bits>(predicate: IntPredicate, a: Lane<B>, b: Lane<B>) -> B {
    if predicate.is_equality() {
        let either = a.poison | b.poison;
        return either.any() & ((a.bits ^ b.bits) & !either).is_zero();
    }
    let ([a_low, a_high], [b_low, b_high]) = (a.extremes(predicate.is_signed()), b.extremes(predicate.is_signed()));
    compare(predicate, a_low, b_high) ^ compare(predicate, a_high, b_low)
}

/// Whether any completion makes the operation give poison.
fn closed_breach<B: Bits>(operation: Operation, a: Lane<B>, b: Lane<B>) -> Option<B> {
    use BinaryOp::*;
    let no = a.bits.truth(false);
    let under = |flag: Flags, breach: &dyn Fn() -> B| if operation.flags.contains(flag) { breach() } else { no };
    // Whether the bits under the mask, of which there are at least two, can differ among themselves.
    let uneven = |mask: B| (a.most() & mask).any() & (!a.least() & mask).any();
    let ones = a.bits.ones();
    Some(match operation.kind {
        Kind::Binary(op @ (Add | Sub | Mul)) => {
            // These are linear in each operand, so they overflow first at a corner.
            let at_a_corner = |signed: bool| {
                let corners = a.extremes(signed).map(|a| b.extremes(signed).map(|b| overflows(op, signed, a, b)));
                corners.into_iter().flatten().fold(no, |any, corner| any | corner)
            };
            under(Flags::NUW, &|| at_a_corner(false)) | under(Flags::NSW, &|| at_a_corner(true))
        }
        Kind::Binary(Shl) => {
            shifts_too_far(b.most())
                | under(Flags::NUW, &|| overflows(Shl, false, a.most(), b.most()))
                | under(Flags::NSW, &|| b.most().any() & uneven(ones.sign_mask().ashr(b.most())))
        }
        Kind::Binary(LShr | AShr) => {
            shifts_too_far(b.most()) | under(Flags::EXACT, &|| (a.most() & !(ones << b.most())).any())
        }
        Kind::Binary(UDiv | SDiv) if operation.flags.contains(Flags::EXACT) => return None,
        Kind::Binary(_) => under(Flags::DISJOINT, &|| (a.most() & b.most()).any()),
        Kind::Trunc(width) => {
            under(Flags::NUW, &|| (a.most() >> ones.like(width.into())).any())
                | under(Flags::NSW, &|| uneven(ones << ones.like((width - 1).into())))
        }
        Kind::ZExt(_) => under(Flags::NNEG, &|| a.most().sign()),
        Kind::Compare { .. } => under(Flags::SAMESIGN, &|| a.shared_with(b).poison.sign()),
        Kind::Integer(IntegerOp::Abs { smallest_is_poison: true }) => a.may_be(ones.sign_mask()),
        Kind::Integer(IntegerOp::LeadingZeros { zero_is_poison: true })
        | Kind::Integer(IntegerOp::TrailingZeros { zero_is_poison: true })
        | Kind::NonNull => a.least().is_zero(),
        Kind::Integer(IntegerOp::Saturating { op: Shl, .. }) => shifts_too_far(b.most()),
        Kind::Aligned(_) => operation.on_defined(&[a.most()]).poison,
        Kind::Range => return None,
        _ => no,
    })
}

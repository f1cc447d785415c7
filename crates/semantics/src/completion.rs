//! The completion rule where it has no closed form, as for `mul` and division.
//!
//! A few completions are listed in full. With more, a symbolic domain *chooses* one completion for each bit of the
//! result. Some choice shows all the poison that there is and no choice shows more, so under the quantifiers of
//! refinement that is exact too. A concrete domain falls back on a bound, which can only call too much poison.

use palisade_ir::{BinaryOp, IntPredicate};

use crate::bitwise::undecided;
use crate::operation::each;
use crate::{Bits, IntegerOp, Kind, Lane, Operation};

/// Up to this many poison bits, every completion is listed: as a formula, and by computing.
const LISTED_BITS: [usize; 2] = [8, 12];

/// The result and whether any completion gives poison. Either may be known already.
pub(crate) fn search<B: Bits>(
    operation: Operation,
    operands: &[Lane<B>],
    lane: Option<Lane<B>>,
    broken: Option<B>,
) -> (Lane<B>, B) {
    let least = each(operands, Lane::least);
    let first = operation.on_defined(&least[..operands.len()]);
    let mut found = (first.bits.zeros(), first.poison);
    let visit = |(varying, breach): &mut (B, B), completion: [B; 3]| {
        let plain = operation.on_defined(&completion[..operands.len()]);
        *varying = *varying | (plain.bits ^ first.bits);
        *breach = *breach | plain.poison;
    };
    let most = each(operands, Lane::most);
    for corner in 1..1 << operands.len() {
        visit(&mut found, std::array::from_fn(|at| if corner >> at & 1 != 0 { most[at] } else { least[at] }));
    }
    let bound = bound(operation, operands, first.bits);
    let complete = (lane.is_some() || (found.0 ^ bound).never()) && (broken.is_some() || found.1.holds());
    if complete {
    } else if let Some(positions) = poison_positions(operands) {
        let mut completion = least;
        // In the order of a Gray code, one bit changes at each step.
        for step in 1..1u32 << positions.len() {
            let (operand, bit) = positions[step.trailing_zeros() as usize];
            completion[operand] = completion[operand] ^ bit;
            visit(&mut found, completion);
        }
    } else if B::CHOOSES {
        let witnesses = if lane.is_some() { 0 } else { first.bits.width() } + u32::from(broken.is_none());
        for _ in 0..witnesses {
            let complete = |at: usize| least[at] | (operands[at].poison & operands[at].poison.choose());
            visit(&mut found, std::array::from_fn(|at| if at < operands.len() { complete(at) } else { least[at] }));
        }
    } else {
        found = (bound, found.1 | may_break(operation, operands));
    }
    (lane.unwrap_or(Lane { bits: first.bits, poison: found.0 }), broken.unwrap_or(found.1))
}

/// Each bit that may be poison, as its operand and a mask that has the bit if it is. `None` if there are too many.
fn poison_positions<B: Bits>(operands: &[Lane<B>]) -> Option<Vec<(usize, B)>> {
    let limit = LISTED_BITS[usize::from(!B::CHOOSES)];
    let positions = operands.iter().enumerate().filter(|(_, lane)| !lane.poison.never()).flat_map(|(operand, lane)| {
        let mask = lane.poison;
        let bits = (0..mask.width()).filter(move |&bit| !mask.bit(bit).never());
        bits.map(move |bit| (operand, mask & (mask.like(1) << mask.like(bit.into()))))
    });
    let positions: Vec<_> = positions.take(limit + 1).collect();
    (positions.len() <= limit).then_some(positions)
}

/// A mask with at least the bits on which completions differ.
fn bound<B: Bits>(operation: Operation, operands: &[Lane<B>], result: B) -> B {
    let [a, b, _] = each(operands, |lane| lane);
    let all = result.ones();
    // The bits in which numbers between these two can differ.
    let spanned = |low: B, high: B| all >> (low ^ high).leading_zeros();
    let at = |value: B| operation.on_defined(&[value]).bits;
    match operation.kind {
        Kind::Binary(BinaryOp::Mul) => {
            // A poison bit reaches no lower than its place times the lowest bit that the other factor can have.
            let lowest = |bits: B| bits & bits.negated();
            let reach = (lowest(a.poison) * lowest(b.most())) | (lowest(b.poison) * lowest(a.most()));
            let top = a.most().umul_overflows(b.most()).select(all, spanned(result, a.most() * b.most()));
            (reach | reach.negated()) & top
        }
        Kind::Binary(BinaryOp::UDiv) => spanned(a.least().udiv(b.most()), a.most().udiv(b.least())),
        Kind::Binary(BinaryOp::URem) => spanned(all.zeros(), a.most()) & spanned(all.zeros(), b.most() - all.like(1)),
        Kind::Integer(IntegerOp::LeadingZeros { .. } | IntegerOp::TrailingZeros { .. } | IntegerOp::CountOnes) => {
            spanned(result, at(a.most()))
        }
        Kind::Integer(op @ (IntegerOp::Min { signed } | IntegerOp::Max { signed })) => {
            let predicate = if signed { IntPredicate::Slt } else { IntPredicate::Ult };
            let first = a.least().less(b.least(), signed) ^ all.truth(matches!(op, IntegerOp::Max { .. }));
            undecided(predicate, a, b).select(a.shared_with(b).poison, first.select(a.poison, b.poison))
        }
        _ => all,
    }
}

/// Whether a completion that was not tried could give poison.
fn may_break<B: Bits>(operation: Operation, operands: &[Lane<B>]) -> B {
    match (operation.kind, operands) {
        (Kind::Range, &[value, low, high]) => {
            let (start, end) = (value.least() - low.bits, value.most() - low.bits);
            end.ult(start) | !end.ult(high.bits - low.bits)
        }
        _ => operands[0].bits.truth(true),
    }
}

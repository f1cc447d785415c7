//! Recognises the comparisons that confine a pointer, and works out what each lets through.

use std::rc::Rc;

use super::term::{Term, TermId, Terms};
use crate::Image;
use crate::step::{Condition, Operation};

/// A test that accepts more pointers than this is not taken for a check.
const TARGET_LIMIT: u64 = 1 << 22;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    /// The pointer is one of these. An object does not know them yet.
    Inline(Option<Rc<[u64]>>),
    /// The run-time support was called with this site.
    Slow(u64),
}

/// A pointer that is `origin + index * stride`, where the index is known to be one of a few.
#[derive(Clone, PartialEq)]
pub struct Range {
    pub pointer: TermId,
    index: TermId,
    origin: u64,
    stride: u64,
    indices: Option<Rc<[u64]>>,
}

impl Range {
    /// What follows from the condition holding between two terms.
    pub fn from_comparison(
        image: &Image,
        terms: &Terms,
        condition: Condition,
        lhs: TermId,
        rhs: TermId,
    ) -> Option<Self> {
        let direct = Self::from_bound(image, terms, condition, lhs, rhs);
        let range = direct.or_else(|| Self::from_bound(image, terms, condition.swapped(), rhs, lhs))?;
        // An attacker could put anything at a writable address.
        let addresses = range.addresses(terms);
        addresses.is_none_or(|all| all.iter().all(|&address| image.constants(address).is_some())).then_some(range)
    }

    fn from_bound(image: &Image, terms: &Terms, condition: Condition, index: TermId, bound: TermId) -> Option<Self> {
        let limit = terms.constant(bound)?;
        let count = match condition {
            Condition::Equal => {
                return Some(Self { pointer: index, index, origin: 0, stride: 1, indices: Some([limit].into()) });
            }
            Condition::Below => limit,
            Condition::BelowOrEqual => limit.checked_add(1)?,
            _ => return None,
        };
        let Term::Binary(Operation::RotateRight, distance, shift) = terms[index] else { return None };
        let stride = 1 << (terms.constant(shift)? % (u64::from(image.word_bytes()) * 8));
        let (pointer, origin, stride) = match terms[distance] {
            Term::Offset(pointer, offset) => (pointer, offset.wrapping_neg(), stride),
            Term::Binary(Operation::Subtract, pointer, start) if let Some(start) = terms.constant(start) => {
                (pointer, start, stride)
            }
            Term::Binary(Operation::Subtract, last, pointer) => {
                (pointer, terms.constant(last)?, u64::wrapping_neg(stride))
            }
            _ => return None,
        };
        let is_left_to_link = !image.is_linked && matches!(terms[bound], Term::Load { .. });
        (count <= TARGET_LIMIT).then(|| Self {
            pointer,
            index,
            origin,
            stride,
            indices: (!is_left_to_link).then(|| (0..count).collect()),
        })
    }

    /// The part of the range for which a further comparison can hold. Nothing, if that does not depend on the index alone.
    pub fn narrowed(&self, terms: &Terms, condition: Condition, lhs: TermId, rhs: TermId) -> Option<Self> {
        let mut kept = Vec::new();
        for &index in self.indices.as_deref()? {
            let holds = condition.may_hold(terms.given(lhs, self.index, index)?, terms.given(rhs, self.index, index)?);
            kept.extend(holds.then_some(index));
        }
        Some(Self { indices: Some(kept.into()), ..*self })
    }

    pub fn addresses(&self, terms: &Terms) -> Option<Rc<[u64]>> {
        let address = |index: &u64| terms.wrap(self.origin.wrapping_add(index.wrapping_mul(self.stride)));
        Some(self.indices.as_ref()?.iter().map(address).collect())
    }
}

//! Symbolic values. Two registers with the same term are certain to be equal.

use palisade_ir::{Table, define_id};
use rustc_hash::FxHashMap;

use crate::Image;
use crate::step::Operation;

/// No check has a deeper expression.
const DEPTH_LIMIT: u32 = 8;

define_id! {
    pub struct TermId = "term"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Number(u64),
    /// Whatever a step made, or a location held at the start of a block. The second number tells several apart.
    Unknown(usize, usize),
    /// The first is never a number or itself a sum with one.
    Offset(TermId, u64),
    Binary(Operation, TermId, TermId),
    /// Memory may change, so each step's load is another value. At a fixed, read-only address there is no step.
    Load {
        address: TermId,
        bytes: u8,
        is_signed: bool,
        step: Option<usize>,
    },
    /// What the run-time support has answered about a pointer and a site.
    Answer(TermId, u64),
}

pub struct Terms<'a> {
    image: &'a Image,
    all: Table<TermId, Term>,
    ids: FxHashMap<Term, TermId>,
}

impl std::ops::Index<TermId> for Terms<'_> {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.all[id]
    }
}

impl<'a> Terms<'a> {
    pub fn new(image: &'a Image) -> Self {
        Self { image, all: Table::default(), ids: FxHashMap::default() }
    }

    pub fn intern(&mut self, term: Term) -> TermId {
        *self.ids.entry(term).or_insert_with(|| self.all.push(term))
    }

    pub fn number(&mut self, number: u64) -> TermId {
        self.intern(Term::Number(self.wrap(number)))
    }

    pub fn wrap(&self, number: u64) -> u64 {
        number & u64::MAX >> (64 - 8 * self.image.word_bytes())
    }

    /// A term as another one, if any, plus a number.
    pub fn split(&self, id: TermId) -> (Option<TermId>, u64) {
        match self[id] {
            Term::Number(number) => (None, number),
            Term::Offset(base, offset) => (Some(base), offset),
            _ => (Some(id), 0),
        }
    }

    pub fn compute(&mut self, operation: Operation, lhs: TermId, rhs: TermId) -> TermId {
        let ((left, left_offset), (right, right_offset)) = (self.split(lhs), self.split(rhs));
        let (base, offset) = match (operation, left, right) {
            (_, None, None) => (None, self.apply(operation, left_offset, right_offset)),
            (Operation::Add, Some(left), Some(right)) => {
                let sum = Term::Binary(Operation::Add, left.min(right), left.max(right));
                (Some(self.intern(sum)), left_offset.wrapping_add(right_offset))
            }
            (Operation::Add, ..) | (Operation::Subtract, _, None) => {
                (left.or(right), self.apply(operation, left_offset, right_offset))
            }
            (Operation::ShiftLeft, _, None) if right_offset == 0 => return lhs,
            (Operation::And, ..) if lhs == rhs => return lhs,
            (Operation::And, _, None)
                if right_offset & right_offset.wrapping_add(1) == 0 && self.maximum(lhs, None) <= right_offset =>
            {
                return lhs;
            }
            _ => return self.intern(Term::Binary(operation, lhs, rhs)),
        };
        match (base, self.wrap(offset)) {
            (None, number) => self.number(number),
            (Some(base), 0) => base,
            (Some(base), offset) => self.intern(Term::Offset(base, offset)),
        }
    }

    fn apply(&self, operation: Operation, lhs: u64, rhs: u64) -> u64 {
        let bits = u32::from(self.image.word_bytes()) * 8;
        let count = rhs as u32 % bits;
        self.wrap(match operation {
            Operation::Add => lhs.wrapping_add(rhs),
            Operation::Subtract => lhs.wrapping_sub(rhs),
            Operation::And => lhs & rhs,
            Operation::Or => lhs | rhs,
            Operation::ShiftLeft => lhs << count,
            Operation::ShiftRight => lhs >> count,
            Operation::RotateRight => lhs >> count | lhs << ((bits - count) % bits),
        })
    }

    /// A new unknown value. It is narrow if all the choices are, since code may test the low half and use the whole.
    pub fn any_of(&mut self, origin: usize, name: usize, choices: &[TermId]) -> TermId {
        let (unknown, half) = (self.intern(Term::Unknown(origin, name)), self.number(u32::MAX.into()));
        let is_narrow = choices.iter().all(|&choice| self.maximum(choice, None) <= u32::MAX.into());
        if is_narrow { self.compute(Operation::And, unknown, half) } else { unknown }
    }

    /// A number that the term is at most, as an unsigned one, given the same of one other term.
    pub fn maximum(&self, id: TermId, known: Option<(TermId, u64)>) -> u64 {
        self.maximum_within(id, known, DEPTH_LIMIT)
    }

    fn maximum_within(&self, id: TermId, known: Option<(TermId, u64)>, depth: u32) -> u64 {
        let (any, of) = (self.wrap(u64::MAX), |id| self.maximum_within(id, known, depth - 1));
        let own = match self[id] {
            _ if depth == 0 => any,
            Term::Number(number) => number,
            Term::Load { bytes, is_signed: false, .. } => u64::MAX >> (64 - 8 * bytes),
            Term::Binary(Operation::And, lhs, rhs) => of(lhs).min(of(rhs)),
            Term::Binary(Operation::ShiftRight, lhs, rhs) if let Term::Number(count) = self[rhs] => {
                self.apply(Operation::ShiftRight, of(lhs), count)
            }
            _ => any,
        };
        known.filter(|known| known.0 == id).map_or(own, |known| own.min(known.1))
    }

    pub fn constant(&self, id: TermId) -> Option<u64> {
        self.evaluate(id, None, DEPTH_LIMIT)
    }

    /// The value, if it depends only on read-only memory and on one term whose value is given.
    pub fn given(&self, id: TermId, known: TermId, value: u64) -> Option<u64> {
        self.evaluate(id, Some((known, value)), DEPTH_LIMIT)
    }

    fn evaluate(&self, id: TermId, known: Option<(TermId, u64)>, depth: u32) -> Option<u64> {
        if let Some((_, value)) = known.filter(|known| known.0 == id) {
            return Some(value);
        }
        let value = |id| self.evaluate(id, known, depth.checked_sub(1)?);
        match self[id] {
            Term::Number(number) => Some(number),
            Term::Offset(base, offset) => Some(self.apply(Operation::Add, value(base)?, offset)),
            Term::Binary(operation, lhs, rhs) => Some(self.apply(operation, value(lhs)?, value(rhs)?)),
            Term::Load { address, bytes, is_signed, .. } => {
                let (number, spare_bits) = (self.image.constant(value(address)?, bytes)?, 64 - 8 * bytes);
                Some(if is_signed { self.wrap(((number << spare_bits) as i64 >> spare_bits) as u64) } else { number })
            }
            Term::Unknown(..) | Term::Answer(..) => None,
        }
    }
}

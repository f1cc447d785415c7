//! Finds the tables of `switch` statements, and whether a jump through one can leave it.

use std::collections::BTreeSet;

use super::flow::Flow;
use super::state::State;
use super::term::{Term, TermId, Terms};
use crate::step::{Condition, Operation, Step, TEMPORARIES};

/// An index that can be larger counts as unbounded.
const INDEX_LIMIT: u64 = 1 << 16;

/// The term that a comparison limits, and the most that it can then be.
pub fn bound(terms: &Terms, condition: Condition, lhs: TermId, rhs: TermId) -> Option<(TermId, u64)> {
    let limit = |condition, index, limit| match condition {
        Condition::Below => Some((index, terms.constant(limit)?.checked_sub(1)?)),
        Condition::BelowOrEqual => Some((index, terms.constant(limit)?)),
        _ => None,
    };
    limit(condition, lhs, rhs).or_else(|| limit(condition.swapped(), rhs, lhs))
}

impl Flow<'_> {
    /// Any number that the code forms may be the address of a table. Neighbouring steps form it, so order is enough.
    pub fn find_tables(&mut self) {
        let (mut state, mut starts) = (State::unknown(&mut self.terms, self.steps.len()), BTreeSet::new());
        for (index, &(_, step)) in self.steps.iter().enumerate() {
            if let Step::Move(to, _) | Step::Compute(to, ..) | Step::Load { to, .. } | Step::Forget(to) = step {
                self.step(&mut state, index);
                // An index that is constant on one path must not make an entry look like the start of a table.
                if let Term::Number(number) = self.terms[state[to].term]
                    && !TEMPORARIES.contains(&to)
                {
                    starts.extend((!self.analysis.image.is_code(number)).then_some(number));
                }
            }
        }
        let ends = starts.iter().copied().skip(1).chain([u64::MAX]);
        self.tables = starts.iter().zip(ends).map(|(&start, end)| (start, self.read_table(start, end))).collect();
    }

    /// A table is taken to go on while it leads to instructions here.
    fn read_table(&self, start: u64, end: u64) -> Vec<usize> {
        let block = |address| self.block_at(address).filter(|&block| self.steps[block].0 == address && block != 0);
        let blocks = |is_relative| self.analysis.image.table(start..end, is_relative).map_while(block);
        BTreeSet::from_iter(blocks(true).chain(blocks(false))).into_iter().collect()
    }

    /// The address of the entry, if the target is one of a table, or an address plus one.
    fn entry_address(&self, target: TermId) -> Option<TermId> {
        let Term::Load { address, step: Some(_), .. } = self.terms[self.terms.split(target).0?] else { return None };
        Some(address)
    }

    /// The blocks of the table that the target is from.
    pub fn switch_table(&self, target: TermId) -> Option<&[usize]> {
        let table = self.terms.split(self.entry_address(target)?).1;
        self.tables.get(&table).map(Vec::as_slice).filter(|blocks| !blocks.is_empty())
    }

    /// Whether every index that the code lets through leads to one of the blocks.
    pub fn stays_in_table(&self, state: &State, target: TermId, blocks: &[usize]) -> bool {
        let Some(scaled) = self.entry_address(target).and_then(|address| self.terms.split(address).0) else {
            return false;
        };
        let index = if let Term::Binary(Operation::ShiftLeft, index, _) = self.terms[scaled] { index } else { scaled };
        let is_case = |address| self.block_at(address).is_some_and(|block| blocks.binary_search(&block).is_ok());
        let last = self.terms.maximum(index, state.bound);
        last < INDEX_LIMIT && (0..=last).all(|value| self.terms.given(target, index, value).is_some_and(is_case))
    }
}

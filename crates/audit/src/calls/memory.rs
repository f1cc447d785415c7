//! Follows values through the stack, for as long as nothing else can write where they are.

use super::flow::Flow;
use super::state::{State, Value};
use super::term::{Term, TermId};
use crate::step::{Reg, Source, TEMPORARIES};

impl Flow<'_> {
    pub fn is_in_frame(&self, state: &State, address: TermId) -> bool {
        let top = self.terms.split(state[self.analysis.convention.stack_pointer].term).0;
        self.terms.split(address).0.is_some_and(|base| base == self.frame || Some(base) == top)
    }

    /// The base and the offset of an address, if it is on the stack. In a landing pad, the frame pointer is another base.
    fn stack_place(&self, state: &State, address: TermId) -> Option<(TermId, i64)> {
        let (base, offset) = self.terms.split(address);
        let has_base = |reg: Reg| state.is_exposed && self.terms.split(state[reg].term).0 == base;
        let is_on_stack = self.is_in_frame(state, address) || self.frame_pointer.is_some_and(has_base);
        base.filter(|_| is_on_stack).map(|base| (base, (offset as i32).into()))
    }

    /// An address in the frame counts as out of sight as soon as an ordinary register has it.
    pub fn set(&self, state: &mut State, to: Reg, value: Value) {
        let is_followed =
            to == self.analysis.convention.stack_pointer || Some(to) == self.frame_pointer || TEMPORARIES.contains(&to);
        state.is_exposed |= !is_followed && self.is_in_frame(state, value.term);
        state[to] = value;
    }

    pub fn load(&mut self, state: &mut State, index: usize, address: Source, bytes: u8, is_signed: bool) -> Value {
        let (address, image) = (self.value(state, address).term, self.analysis.image);
        let is_word = bytes == image.word_bytes();
        let place = self.stack_place(state, address).filter(|_| is_word);
        if let Some(value) = place.and_then(|(base, offset)| state.slot(base, offset)) {
            return value.clone();
        }
        let is_fixed = self.terms.constant(address).is_some_and(|address| image.constant(address, bytes).is_some());
        let term = self.terms.intern(Term::Load { address, bytes, is_signed, step: (!is_fixed).then_some(index) });
        let trust = state.trust_near(&self.terms, address).filter(|_| is_word);
        let value = Value { term, trust: trust.and_then(|trust| trust.of_entry()) };
        // Another load of the slot gives the same.
        if let Some((base, offset)) = place {
            state.store(base, offset..offset, Some((offset, value.clone())));
        }
        value
    }

    pub fn store(&mut self, state: &mut State, index: usize, from: Option<Reg>, address: Source, bytes: u8) {
        let (address, word_bytes) = (self.value(state, address).term, self.analysis.image.word_bytes());
        state.is_exposed |= from.is_some_and(|reg| self.is_in_frame(state, state[reg].term));
        if let Some((base, offset)) = self.stack_place(state, address) {
            state.spoil(&mut self.terms, index, |other, _| other != base);
            let word = from.filter(|_| bytes == word_bytes).map(|reg| (offset, state[reg].clone()));
            state.store(base, offset + 1 - i64::from(word_bytes)..offset + i64::from(bytes), word);
        } else if self.terms.constant(address).is_none() {
            self.store_anywhere(state, index);
        }
    }

    pub fn store_anywhere(&mut self, state: &mut State, index: usize) {
        if state.is_exposed {
            state.spoil(&mut self.terms, index, |_, _| true);
        }
    }

    /// Any callee has what lies below the stack pointer. Only the run-time support is known to write nothing else.
    pub fn lend_stack(&mut self, state: &mut State, index: usize, may_write: bool) {
        let top = self.stack_place(state, state[self.analysis.convention.stack_pointer].term);
        let reaches_all = may_write && state.is_exposed;
        state.spoil(&mut self.terms, index, |base, offset| {
            reaches_all || top.is_some_and(|top| base == top.0 && offset < top.1)
        });
    }
}

//! Finds where the indirect jumps of a function can lead.

use std::collections::BTreeSet;

use super::effect::{Code, Convention, Effect, Operand};
use super::state::{State, Value};
use crate::Image;

/// The addresses of read-only memory that the function forms, as one pass from its first instruction to its last shows.
pub fn constants(image: &Image, convention: &Convention, code: &Code) -> BTreeSet<u64> {
    let (mut state, mut found) = (State::at_entry(convention), BTreeSet::new());
    for &effect in code.insts.iter().flat_map(|inst| code.effects(inst)) {
        let value = match effect {
            Effect::Store(..) => continue,
            Effect::Load(_, address, _) => (state.peek(address.base).plus(address.offset), state.apply(effect)).0,
            Effect::Set(reg, _) | Effect::Add(reg, _) | Effect::SetTop(reg, _) => {
                state.apply(effect);
                state.peek(Operand::Reg(reg))
            }
            _ => (Value::Unknown, state.apply(effect)).0,
        };
        if let Value::Number(number) = value {
            found.extend(image.constants(number as u64).map(|_| number as u64));
        }
    }
    found
}

pub struct Tables<'a> {
    pub image: &'a Image,
    pub code: &'a Code,
    /// The constants of all functions. A table ends where the next of them starts.
    pub starts: &'a BTreeSet<u64>,
}

impl Tables<'_> {
    /// The instructions that a jump to this value leads to. Empty unless it is from a table of this function.
    pub fn targets(&self, value: Value) -> Vec<usize> {
        let (table, is_relative) = match value {
            Value::Entry(table) => (table, false),
            Value::RelativeEntry(table) => (table, true),
            _ => return Vec::new(),
        };
        let end = self.starts.range(table..).find(|&&start| start != table).map_or(u64::MAX, |&next| next);
        let labels = self.image.table(table..end, is_relative).map_while(|address| self.label(address));
        BTreeSet::from_iter(labels).into_iter().collect()
    }

    /// Every instruction whose address the function takes, by itself or in a table.
    pub fn all_labels(&self, convention: &Convention) -> BTreeSet<usize> {
        let from = |address: u64| {
            let tables = [Value::Entry(address), Value::RelativeEntry(address)];
            tables.into_iter().flat_map(|table| self.targets(table)).chain(self.label(address))
        };
        constants(self.image, convention, self.code).into_iter().flat_map(from).collect()
    }

    /// The function's own address is that of a function, and no label.
    fn label(&self, address: u64) -> Option<usize> {
        self.code.index_of(address).filter(|&index| index != 0)
    }
}

//! What is known at one point of a function: the term in each register and stack slot, and the checks it has passed.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::guard::{Guard, Range};
use super::term::{Term, TermId, Terms};
use crate::step::{REG_COUNT, Reg};

/// A bound on the work for huge frames. Forgetting a slot can only make a verdict stricter.
const SLOT_LIMIT: usize = 256;

#[derive(Clone, PartialEq)]
pub struct Trust {
    pub guards: BTreeSet<Guard>,
    /// The guards are those of the table that the value was loaded from.
    pub is_from_table: bool,
    pub is_on_every_path: bool,
    /// Since the guards, the value has been where something could have replaced it.
    pub is_spoilt: bool,
}

#[derive(Clone, PartialEq)]
pub struct Value {
    pub term: TermId,
    pub trust: Option<Rc<Trust>>,
}

#[derive(Clone, PartialEq)]
pub struct State {
    regs: Vec<Value>,
    /// Words on the stack, by a base and an offset.
    slots: BTreeMap<(TermId, i64), Value>,
    /// Whether an address in the frame may be where the analysis does not follow it. Code does not say where a variable
    /// ends, so any slot can then be written through it.
    pub is_exposed: bool,
    /// The last term that a branch has limited, and the most that it can be.
    pub bound: Option<(TermId, u64)>,
    /// A term that is one of several sites, where checks share their call of the run-time support.
    pub sites: Option<(TermId, BTreeSet<u64>)>,
    pub compared: Option<(TermId, TermId)>,
    /// The last range test, which a test of a bit may go on to narrow.
    pub range: Option<Range>,
}

impl Value {
    pub fn plain(term: TermId) -> Self {
        Self { term, trust: None }
    }
}

impl Trust {
    /// The trust of what is loaded through a pointer with this one. A table's entries are not tables in turn.
    pub fn of_entry(&self) -> Option<Rc<Self>> {
        (!self.is_from_table).then(|| Rc::new(Self { is_from_table: true, ..self.clone() }))
    }

    fn join<'a>(all: impl Iterator<Item = &'a Option<Rc<Self>>> + Clone) -> Option<Rc<Self>> {
        let first = all.clone().flatten().next()?;
        if all.clone().all(|trust| trust.as_ref() == Some(first)) {
            return Some(first.clone());
        }
        Some(Rc::new(Self {
            guards: all.clone().flatten().flat_map(|trust| trust.guards.iter().cloned()).collect(),
            is_from_table: all.clone().flatten().any(|trust| trust.is_from_table),
            is_spoilt: all.clone().flatten().any(|trust| trust.is_spoilt),
            is_on_every_path: all.into_iter().all(|trust| trust.as_ref().is_some_and(|trust| trust.is_on_every_path)),
        }))
    }
}

impl std::ops::Index<Reg> for State {
    type Output = Value;

    fn index(&self, reg: Reg) -> &Value {
        &self.regs[usize::from(reg)]
    }
}

impl std::ops::IndexMut<Reg> for State {
    fn index_mut(&mut self, reg: Reg) -> &mut Value {
        &mut self.regs[usize::from(reg)]
    }
}

impl State {
    /// `origin` is a number that no other source of unknown values has.
    pub fn unknown(terms: &mut Terms, origin: usize) -> Self {
        let regs = (0..REG_COUNT).map(|reg| Value::plain(terms.intern(Term::Unknown(origin, reg)))).collect();
        Self { regs, slots: BTreeMap::new(), is_exposed: false, bound: None, sites: None, compared: None, range: None }
    }

    /// Locations that are equal to each other on every path stay so.
    pub fn join(terms: &mut Terms, origin: usize, states: &[&Self]) -> Self {
        let (first, mut classes) = (states[0], FxHashMap::default());
        if states.len() == 1 {
            return first.clone();
        }
        let mut join = |name: usize, values: Vec<&Value>| {
            let tuple: Vec<_> = values.iter().map(|value| value.term).collect();
            let term = match tuple.iter().all(|&term| term == tuple[0]) {
                true => tuple[0],
                false => *classes.entry(tuple).or_insert_with_key(|tuple| terms.any_of(origin, name, tuple)),
            };
            Value { term, trust: Trust::join(values.iter().map(|value| &value.trust)) }
        };
        let regs = (0..REG_COUNT).map(|reg| join(reg, states.iter().map(|state| &state.regs[reg]).collect())).collect();
        let slots = first.slots.keys().enumerate().filter_map(|(index, key)| {
            let values = states.iter().map(|state| state.slots.get(key)).collect::<Option<_>>()?;
            Some((*key, join(REG_COUNT + index, values)))
        });
        let compared = first.compared.filter(|_| states.iter().all(|state| state.compared == first.compared));
        let bound = first.bound.filter(|_| states.iter().all(|state| state.bound == first.bound));
        let is_exposed = states.iter().any(|state| state.is_exposed);
        Self { regs, slots: slots.collect(), is_exposed, bound, sites: None, compared, range: None }
    }

    pub fn slot(&self, base: TermId, offset: i64) -> Option<&Value> {
        self.slots.get(&(base, offset))
    }

    /// Forgets the slots that start in a range, and then perhaps fills one.
    pub fn store(&mut self, base: TermId, starts: std::ops::Range<i64>, word: Option<(i64, Value)>) {
        self.slots.extract_if((base, starts.start)..(base, starts.end), |_, _| true).for_each(drop);
        if let Some((offset, value)) = word.filter(|_| self.slots.len() < SLOT_LIMIT) {
            self.slots.insert((base, offset), value);
        }
    }

    /// Takes the slots that a test picks to hold anything. One that held a checked value keeps a note of that.
    pub fn spoil(&mut self, terms: &mut Terms, origin: usize, is_reached: impl Fn(TermId, i64) -> bool) {
        let mut name = REG_COUNT;
        self.slots.retain(|&(base, offset), value| {
            name += 1;
            if let Some(trust) = value.trust.as_deref().filter(|_| is_reached(base, offset)) {
                let trust = Some(Rc::new(Trust { is_spoilt: true, ..trust.clone() }));
                *value = Value { term: terms.intern(Term::Unknown(origin, name)), trust };
            }
            value.trust.is_some() || !is_reached(base, offset)
        });
    }

    /// The sites that a term may be.
    pub fn sites_of(&self, terms: &Terms, term: TermId) -> Option<BTreeSet<u64>> {
        let several = || self.sites.as_ref().filter(|sites| sites.0 == term).map(|sites| sites.1.clone());
        terms.constant(term).map(|site| [site].into()).or_else(several)
    }

    /// The trust of the checked pointer that an address is a fixed distance from.
    pub fn trust_near(&self, terms: &Terms, address: TermId) -> Option<&Rc<Trust>> {
        let base = Some(terms.split(address).0?);
        self.regs.iter().filter(|value| terms.split(value.term).0 == base).find_map(|value| value.trust.as_ref())
    }

    /// Notes that a pointer has passed a guard, wherever it is held, and wherever an entry of its table is.
    pub fn confine(&mut self, terms: &Terms, pointer: TermId, guards: BTreeSet<Guard>) {
        let trust = Rc::new(Trust { guards, is_from_table: false, is_on_every_path: true, is_spoilt: false });
        let base = terms.split(pointer).0;
        for value in self.regs.iter_mut().chain(self.slots.values_mut()) {
            match terms[value.term] {
                _ if value.term == pointer => value.trust = Some(trust.clone()),
                Term::Load { address, .. } if base.is_some() && terms.split(address).0 == base => {
                    value.trust = trust.of_entry()
                }
                _ => {}
            }
        }
    }
}

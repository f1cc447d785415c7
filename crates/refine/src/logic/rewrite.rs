//! Putting terms or values in the place of choices and inputs.

use palisade_semantics::Bits;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Op, Side, Term, Traits};

/// Replaces terms that have certain traits, each always by the same.
pub struct Substitution<'t> {
    traits: Traits,
    done: FxHashMap<Term<'t>, Term<'t>>,
}

impl<'t> Substitution<'t> {
    pub fn new(traits: Traits) -> Self {
        Self { traits, done: FxHashMap::default() }
    }

    pub fn bind(&mut self, term: Term<'t>, replacement: Term<'t>) {
        self.done.insert(term, replacement);
    }

    /// `leaf` gives the replacement of each term that is not bound and has no arguments.
    pub fn apply(&mut self, term: Term<'t>, leaf: &impl Fn(Term<'t>) -> Term<'t>) -> Term<'t> {
        if !term.has(self.traits) {
            return term;
        }
        if let Some(&result) = self.done.get(&term) {
            return result;
        }
        let result = if term.args().is_empty() { leaf(term) } else { self.apply_inside(term, leaf) };
        self.done.insert(term, result);
        result
    }

    fn apply_inside(&mut self, term: Term<'t>, leaf: &impl Fn(Term<'t>) -> Term<'t>) -> Term<'t> {
        let args: SmallVec<[_; 3]> = term.args().iter().map(|&arg| self.apply(arg, leaf)).collect();
        if args == term.args() { term } else { term.with_args(&args) }
    }
}

impl<'t> Term<'t> {
    /// A formula that has a solution if this one has: what both sides compute alike is just some value in it.
    pub(super) fn skeleton(self) -> Self {
        let mut cut = Substitution::new(Traits::ANY);
        for part in self.parts(Traits::ANY).into_iter().filter(|part| part.is_common() && !part.args().is_empty()) {
            let is_logic = matches!(part.op(), Op::Not | Op::And | Op::Or | Op::Xor) && part.width() == 1;
            if !is_logic && !matches!(part.op(), Op::Equal | Op::Select | Op::Extract(_) | Op::Concat | Op::SExt) {
                cut.bind(part, self.terms.input(&format!("common {}", part.id), part.width()));
            }
        }
        cut.apply(self, &|leaf| leaf)
    }

    /// An equivalent condition, in which each part of the outermost conjunction takes the others for granted.
    pub fn propagated(self) -> Self {
        let (mut known, mut literals, mut stack) = (Substitution::new(Traits::ANY), Vec::new(), vec![(self, true)]);
        while let Some((term, value)) = stack.pop() {
            match known.done.insert(term, term.truth(value)) {
                Some(earlier) if earlier.holds() != value => return self.truth(false),
                Some(_) => {}
                None => match (term.op(), value) {
                    (Op::Not, _) => stack.push((term.args()[0], !value)),
                    (Op::And, true) | (Op::Or, false) => stack.extend(term.args().iter().map(|&arg| (arg, value))),
                    _ => literals.push((term, value)),
                },
            }
        }
        known.done.retain(|term, _| !term.is_constant());
        self.terms.all(literals.into_iter().map(|(term, value)| {
            let term = known.apply_inside(term, &|leaf| leaf);
            if value { term } else { !term }
        }))
    }
}

/// A choice, an input or an unknown function: its operation, and the widths of its result and arguments.
pub(super) type Symbol = (Op, SmallVec<[u32; 4]>);

pub(super) fn symbol(term: Term<'_>) -> Symbol {
    (term.op(), std::iter::once(term).chain(term.args()).map(Bits::width).collect())
}

/// Arguments, and the result for them.
type Row<'t> = (SmallVec<[Term<'t>; 3]>, Term<'t>);

/// Values for choices, inputs and unknown functions. Whatever has none is zero.
#[derive(Default)]
pub struct Assignment<'t> {
    rows: FxHashMap<Symbol, Vec<Row<'t>>>,
    done: [FxHashMap<Term<'t>, Term<'t>>; 2],
}

impl<'t> Assignment<'t> {
    /// Says what the symbol of `term` gives for these arguments.
    pub fn set(&mut self, term: Term<'t>, args: &[Term<'t>], value: Term<'t>) {
        let rows = self.rows.entry(symbol(term)).or_default();
        if !rows.iter().any(|row| row.0[..] == *args) {
            rows.push((args.into(), value));
        }
    }

    /// Always a constant.
    pub fn value(&mut self, term: Term<'t>) -> Term<'t> {
        self.evaluate(term, false)
    }

    /// What is left when all but the choices of the source are fixed.
    pub(super) fn residue(&mut self, term: Term<'t>) -> Term<'t> {
        self.evaluate(term, true)
    }

    fn evaluate(&mut self, term: Term<'t>, keep_source: bool) -> Term<'t> {
        if term.is_constant() || (keep_source && term.as_choice().is_some_and(|choice| choice.side == Side::Source)) {
            return term;
        }
        if let Some(&result) = self.done[usize::from(keep_source)].get(&term) {
            return result;
        }
        let args: SmallVec<[_; 3]> = term.args().iter().map(|&arg| self.evaluate(arg, keep_source)).collect();
        let result = match term.op() {
            Op::Apply(_) | Op::Choice(_) => {
                let rows = self.rows.get(&symbol(term)).into_iter().flatten();
                rows.fold(term.zeros(), |otherwise, (row, value)| {
                    term.terms.all(args.iter().zip(row).map(|(&arg, &key)| arg.equals(key))).select(*value, otherwise)
                })
            }
            _ => term.with_args(&args),
        };
        self.done[usize::from(keep_source)].insert(term, result);
        result
    }
}

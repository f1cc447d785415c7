//! Looks for inputs and choices of the target that make a formula true for *all* choices of the source.
//!
//! Solvers are weak at quantifiers, so the search keeps a few guesses at the source's choices and asks for an example
//! that beats them all. If there is none, there is none at all. If there is one, a second query asks whether the
//! source has some other answer to it, and that answer becomes the next guess.

use std::time::Instant;

use palisade_semantics::Bits;

use super::guess::{self, Guess, OPEN};
use super::smt::Reading;
use super::{Assignment, Side, Solver, Stop, Substitution, Term, Traits};

pub struct Question<'a, 't> {
    pub formula: Term<'t>,
    /// What is always true, but seldom matters and is costly to say.
    pub facts: Term<'t>,
    /// Values of the source and of the target that are compared.
    pub pairs: &'a [[Term<'t>; 2]],
}

/// Values for everything, with one of the ways in which the source can choose.
pub struct Example<'t> {
    assignment: Assignment<'t>,
    source: Substitution<'t>,
}

impl<'t> Example<'t> {
    pub fn value(&mut self, term: Term<'t>) -> Term<'t> {
        self.assignment.value(self.source.apply(term, &|leaf| close(leaf, 0)))
    }

    pub fn holds(&mut self, condition: Term<'t>) -> bool {
        self.value(condition).holds()
    }
}

/// Each guess has witnesses of its own. A choice that no guess covers does not matter.
fn close(leaf: Term<'_>, instance: usize) -> Term<'_> {
    if leaf.has(Traits::WITNESS) {
        leaf.terms.input(&format!("witness {} {instance}", leaf.id), leaf.width())
    } else {
        leaf.zeros()
    }
}

fn substitution<'t>(guess: &Guess<'t>) -> Substitution<'t> {
    let mut substitution = Substitution::new(OPEN);
    guess.iter().for_each(|(&choice, &value)| substitution.bind(choice, value));
    substitution
}

fn instantiate<'t>(formula: Term<'t>, guess: &Guess<'t>, instance: usize) -> Term<'t> {
    substitution(guess).apply(formula, &|leaf| close(leaf, instance))
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub solver: &'a Solver,
    pub deadline: Instant,
}

/// After so many guesses the solver gets one try at the quantified formula.
const QUANTIFY_AFTER: usize = 8;
const GUESS_LIMIT: usize = 200;
/// With no more terms than this, a formula takes less time than a second start of the solver.
const SMALL_FORMULA: usize = 100;

impl Search<'_> {
    pub fn find<'t>(self, question: &Question<'_, 't>) -> Result<Option<Example<'t>>, Stop> {
        let formula = question.formula & question.facts;
        let [source, target] = [Side::Source, Side::Target].map(|side| guess::choices(formula, side));
        let completed = |mut guess: Guess<'t>| {
            guess::in_order(&source, &target, &mut guess);
            guess
        };
        let first = completed(Guess::default());
        if self.is_plainly_false(instantiate(question.formula, &first, 0).propagated(), question.facts)? {
            return Ok(None);
        }
        let mut untried = Vec::new();
        if !source.is_empty() {
            let constant =
                |value: fn(Term<'t>) -> Term<'t>| source.iter().map(|&choice| (choice, value(choice))).collect();
            untried = vec![completed(guess::by_pair(question.pairs)), completed(guess::by_solving(question.pairs))];
            untried.extend([constant(Bits::ones), constant(Bits::sign_mask), constant(Bits::zeros)]);
        }
        let candidates = question.pairs.iter().map(|pair| pair[1]).chain(target.iter().copied());
        let candidates: Vec<_> = candidates.chain(formula.parts(Traits::ANY)).collect();

        let mut beaten = instantiate(formula, &first, 0);
        let (mut count, mut quantify) = (1, true);
        while count < GUESS_LIMIT {
            let found = match count >= QUANTIFY_AFTER && std::mem::take(&mut quantify) {
                true => match self.share(3).solve(beaten & formula, Reading::Quantified) {
                    Ok(None) => return Ok(None),
                    // Under a quantifier, the solver's values may not be complete.
                    Ok(Some(mut assignment)) => match assignment.value(beaten).holds() {
                        true => Some(assignment),
                        false => continue,
                    },
                    Err(Stop::OutOfTime | Stop::Unknown(_)) => continue,
                    Err(broken) => return Err(broken),
                },
                false => self.solve(beaten.propagated(), Reading::Exact)?,
            };
            let Some(mut assignment) = found else { return Ok(None) };
            if !assignment.value(beaten).holds() {
                // The solver lacks some floating-point operations, and z3 4.8 now and then gives wrong values.
                return Err(Stop::Unknown("the solver's example does not hold when it is recomputed".into()));
            }
            let with_witnesses = |instance: usize| {
                let rename = |leaf: Term<'t>| close(leaf, instance);
                // Without the facts, which the source could else break by naming a block that the example lacks.
                Substitution::new(Traits::WITNESS).apply(question.formula, &rename)
            };
            let instances = if formula.has(Traits::WITNESS) { count } else { 1 };
            let lost = formula.terms.any((0..instances).map(|instance| assignment.residue(with_witnesses(instance))));
            let answers = |guess: &Guess<'t>| assignment.value(instantiate(lost, guess, 0)).never();
            let next = match untried.iter().position(answers) {
                Some(position) => vec![untried.remove(position)],
                None => {
                    let Some(mut answer) = self.solve(!lost, Reading::Exact)? else {
                        return Ok(Some(Example { assignment, source: substitution(&first) }));
                    };
                    let values: Guess<'t> = source.iter().map(|&choice| (choice, answer.value(choice))).collect();
                    vec![guess::generalise(&values, &candidates, &mut assignment), values]
                }
            };
            for guess in next {
                beaten = beaten & instantiate(formula, &guess, count);
                count += 1;
            }
        }
        Err(Stop::Unknown("the source has too many ways to choose".into()))
    }

    /// Most proofs need neither the facts nor the meaning of arithmetic, least of all the costly kind.
    fn is_plainly_false(self, formula: Term<'_>, facts: Term<'_>) -> Result<bool, Stop> {
        let skeleton = (formula.parts(Traits::ANY).len() > SMALL_FORMULA).then(|| formula.skeleton());
        let without_facts = (!facts.holds() || formula.has(Traits::COSTLY)).then_some(formula);
        for weaker in skeleton.into_iter().chain(without_facts) {
            match self.share(2).solve(weaker, Reading::Abstract) {
                Ok(None) => return Ok(true),
                Ok(Some(_)) | Err(Stop::OutOfTime | Stop::Unknown(_)) => {}
                Err(broken) => return Err(broken),
            }
        }
        Ok(formula.never())
    }

    /// A search with a part of the time that is left.
    pub fn share(self, parts: u32) -> Self {
        let now = Instant::now();
        Self { deadline: now + self.deadline.saturating_duration_since(now) / parts, ..self }
    }

    fn solve<'t>(self, formula: Term<'t>, reading: Reading) -> Result<Option<Assignment<'t>>, Stop> {
        self.solver.solve_as(formula, reading, self.deadline)
    }
}

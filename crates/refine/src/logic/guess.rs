//! Guesses at how the source should choose so as to do what the target does. Any guess is sound; a good one ends the
//! search at once.

use palisade_semantics::Bits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assignment, Op, Side, Substitution, Term, Traits};

/// A term for some choices of the source. No term has such a choice or a witness in it.
pub type Guess<'t> = FxHashMap<Term<'t>, Term<'t>>;

pub const OPEN: Traits = Traits::SOURCE_CHOICE.union(Traits::WITNESS);

/// The choices of one side in a term, in the order in which they were made.
pub fn choices(term: Term<'_>, side: Side) -> Vec<Term<'_>> {
    let traits = if side == Side::Source { Traits::SOURCE_CHOICE } else { Traits::ANY };
    term.parts(traits).into_iter().filter(|part| part.as_choice().is_some_and(|choice| choice.side == side)).collect()
}

fn hint(choice: Term<'_>) -> Term<'_> {
    choice.as_choice().map_or(choice, |choice| choice.hint)
}

/// Completes a guess: the nth choice with some hint goes with the target's nth, or its last, or else with the hint.
pub fn in_order<'t>(source: &[Term<'t>], target: &[Term<'t>], guess: &mut Guess<'t>) {
    let mut partners: FxHashMap<_, Vec<_>> = FxHashMap::default();
    target.iter().rev().for_each(|&choice| partners.entry(hint(choice)).or_default().push(choice));
    let mut so_far = Substitution::new(OPEN);
    for &choice in source {
        let value = *guess.entry(choice).or_insert_with(|| {
            let hint = so_far.apply(hint(choice), &Bits::zeros);
            match partners.get_mut(&hint) {
                Some(list) if list.len() > 1 => list.pop().unwrap_or(hint),
                Some(list) => list[0],
                None => hint,
            }
        });
        so_far.bind(choice, value);
    }
}

/// Matches choices within each pair of values that are compared.
pub fn by_pair<'t>(pairs: &[[Term<'t>; 2]]) -> Guess<'t> {
    let mut guess = Guess::default();
    for &[source, target] in pairs.iter().filter(|pair| pair[0].has(Traits::SOURCE_CHOICE)) {
        in_order(&choices(source, Side::Source), &choices(target, Side::Target), &mut guess);
    }
    guess
}

/// Solves each equation between a value of the source and one of the target, as far as its form allows.
pub fn by_solving<'t>(pairs: &[[Term<'t>; 2]]) -> Guess<'t> {
    /// Inverting makes new terms, so the walk needs an end.
    const STEP_LIMIT: usize = 20_000;
    let (mut guess, mut seen) = (Guess::default(), FxHashSet::default());
    let mut stack: Vec<_> = pairs.iter().rev().copied().collect();
    while let Some([source, target]) = stack.pop().filter(|_| seen.len() < STEP_LIMIT) {
        if !source.has(Traits::SOURCE_CHOICE) || !seen.insert([source, target]) {
            continue;
        }
        let (args, others) = (source.args(), target.args());
        let alike =
            source.op() == target.op() && args.iter().map(|arg| arg.width()).eq(others.iter().map(|arg| arg.width()));
        match (source.op(), &args[..]) {
            (Op::Choice(_), _) if !target.has(OPEN) => drop(guess.entry(source).or_insert(target)),
            (Op::Select, &[condition, then, otherwise]) if !alike || others[0] != condition && !condition.has(OPEN) => {
                stack.extend([[otherwise, target], [then, target]]);
            }
            (Op::Add, &[a, b] | &[b, a]) if !b.has(OPEN) => stack.push([a, target - b]),
            (Op::Xor, &[a, b] | &[b, a]) if !b.has(OPEN) => stack.push([a, target ^ b]),
            (Op::Sub, &[a, b]) if !b.has(OPEN) => stack.push([a, target + b]),
            (Op::Sub, &[a, b]) if !a.has(OPEN) => stack.push([b, a - target]),
            // The pieces of one choice, as in a NaN, are best found together.
            (Op::Concat, &[high, _])
                if let Some(whole) = piece_of(high).filter(|whole| whole.width() == target.width()) =>
            {
                stack.push([whole, target])
            }
            _ if alike => stack.extend(args.iter().zip(&others).map(|(&a, &b)| [a, b])),
            (Op::Not, &[a]) => stack.push([a, !target]),
            (Op::And | Op::Or, &[a, b]) => stack.extend([[a, target], [b, target]]),
            (Op::Add | Op::Sub | Op::Xor, &[a, b]) => stack.extend([[a, target], [b, target.zeros()]]),
            (Op::SExt, &[a]) => stack.push([a, target.extract(0, a.width())]),
            (Op::Concat, &[high, low]) => {
                stack
                    .extend([[high, target.extract(low.width(), high.width())], [low, target.extract(0, low.width())]]);
            }
            (Op::Extract(low), &[a]) => stack.push([a, target.zext(a.width()) << a.like(low.into())]),
            _ => {}
        }
    }
    guess
}

/// The choice that a term is cut from.
fn piece_of(term: Term<'_>) -> Option<Term<'_>> {
    matches!(term.op(), Op::Extract(_)).then(|| term.args()[0]).filter(|whole| whole.as_choice().is_some())
}

/// Turns values that suit one example into terms that have those values there, and so may suit many.
pub fn generalise<'t>(values: &Guess<'t>, candidates: &[Term<'t>], example: &mut Assignment<'t>) -> Guess<'t> {
    let mut having: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &candidate in candidates.iter().filter(|term| !term.has(OPEN) && !term.is_constant()) {
        having.entry(example.value(candidate)).or_default().push(candidate);
    }
    let best = |choice: Term<'t>, value: Term<'t>| {
        let list = having.get(&value)?;
        let partner = list.iter().find(|term| term.as_choice().is_some() && hint(**term) == hint(choice));
        partner.or(list.first().filter(|_| value.width() > 1)).copied()
    };
    values.iter().map(|(&choice, &value)| (choice, best(choice, value).unwrap_or(value))).collect()
}

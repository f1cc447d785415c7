//! Terms must mean what known bits mean: after simplification, and in the solver's hands.

use std::time::{Duration, Instant};

use palisade_ir::{FloatKind, FloatPredicate};
use palisade_semantics::catalogue::integer_operations;
use palisade_semantics::{Bits, FloatOp, Format, Kind, Lane, Model, NanRule, Operation, Primitive, Rounding, Word};

use super::{Assignment, Solver, Substitution, Term, Terms, Traits};

fn is_satisfiable(formula: Term<'_>) -> bool {
    Solver::default().solve(formula, Instant::now() + Duration::from_secs(600)).unwrap().is_some()
}

fn constant(terms: &Terms, word: Word) -> Term<'_> {
    terms.number(word.width(), word.value().into())
}

/// Each choice becomes what a run picks.
fn as_run(term: Term<'_>) -> Term<'_> {
    fn pick(choice: Term<'_>) -> Term<'_> {
        choice.as_choice().map_or(choice, |choice| as_run(choice.hint))
    }
    Substitution::new(Traits::SOURCE_CHOICE).apply(term, &pick)
}

/// All that an outcome says, in one number.
fn summary<B: Bits>(operation: Operation, model: Model, operands: &[Lane<B>]) -> B {
    let outcome = operation.apply(model, operands);
    let value = outcome.lane.least().concat(outcome.lane.poison);
    outcome.undefined.concat(outcome.undefined.select(value.zeros(), value))
}

/// The concrete answers for all operands that start with `known`, as a tree of selects on the symbolic ones.
fn table<'t>(operation: Operation, model: Model, symbolic: &[Lane<Term<'t>>], known: &mut Vec<Lane<Word>>) -> Term<'t> {
    let Some(&next) = symbolic.get(known.len()) else {
        return constant(symbolic[0].bits.terms, summary(operation, model, known));
    };
    let (terms, width) = (next.bits.terms, next.bits.width());
    let words = || (0..1 << width).map(|value| Word::new(width, value));
    let masks = words().filter(|mask| model == Model::Bitwise || mask.never() || *mask == mask.ones());
    let lanes = masks
        .flat_map(|poison| words().filter(move |&bits| (bits & poison).never()).map(move |bits| Lane { bits, poison }));
    let row = |other: Option<Term<'t>>, lane: Lane<Word>| {
        known.push(lane);
        let answer = table(operation, model, symbolic, known);
        known.pop();
        let is_it = next.least().equals(constant(terms, lane.bits)) & next.poison.equals(constant(terms, lane.poison));
        Some(other.map_or(answer, |other| is_it.select(answer, other)))
    };
    lanes.fold(None, row).expect("there are lanes")
}

#[test]
fn the_solver_agrees_with_known_bits_on_every_integer_operation() {
    for (model, width) in [Model::Llvm, Model::Bitwise].into_iter().flat_map(|model| (1..=3).map(move |w| (model, w))) {
        let terms = Terms::default();
        let operand = |(index, &width): (usize, &u32)| Lane {
            bits: terms.input(&format!("bits {index}"), width),
            poison: terms.input(&format!("poison {index}"), if model == Model::Llvm { 1 } else { width }).sext(width),
        };
        let mut operations = integer_operations(width);
        // With more poison bits than this, completions are chosen and not listed.
        operations.retain(|(_, widths)| model == Model::Llvm || widths.iter().sum::<u32>() <= 8);
        let differs = |(operation, widths): &(Operation, Vec<u32>)| {
            let operands: Vec<_> = widths.iter().enumerate().map(operand).collect();
            !as_run(summary(*operation, model, &operands)).equals(table(*operation, model, &operands, &mut Vec::new()))
        };
        for batch in operations.chunks(16) {
            let culprit = || batch.iter().find(|operation| is_satisfiable(differs(operation)));
            assert!(!is_satisfiable(terms.any(batch.iter().map(differs))), "{model:?} {:?}", culprit());
        }
    }
}

#[test]
fn the_solver_agrees_with_known_bits_on_floating_point() {
    use Primitive::*;
    const EDGES: [u64; 12] = [0, 0x8000, 1, 0x3800, 0x3c01, 0xc100, 0x4300, 0x57ff, 0xd804, 0x7bff, 0xfc00, 0x7e00];
    let roundings = [Rounding::Down, Rounding::Up, Rounding::TowardZero, Rounding::TiesToEven, Rounding::TiesAway];
    let mut primitives = vec![Add, Sub, Mul, Div, Fma, Sqrt, Convert(FloatKind::Float), Convert(FloatKind::BFloat)];
    primitives.extend(roundings.map(Round));
    primitives.extend([false, true].into_iter().flat_map(|signed| [FromInt { signed }, ToInt { signed, width: 8 }]));
    let others = [FloatOp::Compare(FloatPredicate::Ule), FloatOp::Minimum(NanRule::Nan), FloatOp::IsClass(0x129)];
    let mut random = fastrand::Rng::with_seed(1);
    for op in primitives.into_iter().map(FloatOp::Compute).chain(others) {
        let (terms, operation) = (Terms::default(), Operation::from(Kind::Float(op, FloatKind::Half)));
        let (mut premise, mut differs) = (terms.truth(true), terms.truth(false));
        for (case, first) in EDGES.into_iter().enumerate() {
            let words = [first, EDGES[random.usize(..12)], EDGES[random.usize(..12)]].map(|bits| Word::new(16, bits));
            let inputs = [0, 1, 2].map(|index| terms.input(&format!("{case} {index}"), 16));
            premise =
                premise & terms.all(inputs.iter().zip(words).map(|(input, word)| input.equals(constant(&terms, word))));
            let (symbolic, known) =
                (operation.on_defined(&inputs[..op.arity()]), operation.on_defined(&words[..op.arity()]));
            let result = if let FloatOp::Compute(Convert(to)) = op { to } else { FloatKind::Half };
            let is_right = match known.bits.width() == result.bits() && Format::of(result).is_nan(known.bits).holds() {
                true => Format::of(result).is_nan(symbolic.bits),
                false => symbolic.bits.equals(constant(&terms, known.bits)),
            };
            differs =
                differs | !symbolic.poison.equals(constant(&terms, known.poison)) | (!symbolic.poison & !is_right);
        }
        assert!(!is_satisfiable(premise & differs), "{op:?}");
    }
}

/// An expression over the leaves that depends only on the generator. Reusing its parts lets the rules match.
fn expression<B: Bits>(random: &mut fastrand::Rng, leaves: &[B]) -> Vec<B> {
    let mut parts = leaves.to_vec();
    parts.extend([0, 1, 2, 7, 0x80, 0xff].map(|value| leaves[0].like(value)));
    let mut conditions = vec![leaves[0].bit(0), leaves[1].bit(3), leaves[0].truth(true)];
    for _ in 0..40 {
        let mut pick = |list: &[B]| {
            list[if random.bool() { random.usize(..list.len()) } else { list.len() - 1 - random.usize(..3) }]
        };
        let [a, b, c, d] = [pick(&parts), pick(&parts), pick(&conditions), pick(&conditions)];
        let cut = random.u32(1..8);
        let moved = [a.extract(cut, 8 - cut).concat(b.extract(0, cut)), a.extract(0, cut).resize(8, random.bool())];
        let plain = [a + b, a - b, a + b, a - b, a * b, a & b, a | b, a ^ b, !a, a << b, a >> b, a.ashr(b)];
        let others = [a.udiv(b), a.urem(b), a.sdiv(b), a.srem(b), c.select(a, b), c.sext(8)];
        parts.extend(random.choice([&moved[..], &plain, &others].concat()));
        let tests =
            [a.equals(b), a.equals(b), a.ult(b), a.slt(b), a.umul_overflows(b), a.smul_overflows(b), a.bit(cut)];
        let logic = [c & d, c | d, c & !d, !c, c ^ d, c.equals(d), c.select(d, a.sign())];
        conditions.extend(random.choice([tests, logic].concat()));
    }
    [parts, conditions].concat()
}

#[test]
fn simplification_keeps_the_meaning() {
    for seed in 0..400 {
        let (terms, mut random) = (Terms::default(), fastrand::Rng::with_seed(seed));
        let inputs = ["a", "b", "c"].map(|name| terms.input(name, 8));
        let symbolic = expression(&mut fastrand::Rng::with_seed(seed), &inputs);
        let last = &symbolic[symbolic.len() - 3..];
        let conjunction = terms.all(last.iter().copied());
        for _ in 0..4 {
            let words =
                [(); 3].map(|()| Word::new(8, [random.u64(..), random.u64(..3), 0x80, 0xff][random.usize(..4)]));
            let mut assignment = Assignment::default();
            inputs.iter().zip(words).for_each(|(&input, word)| assignment.set(input, &[], constant(&terms, word)));
            for (&term, word) in symbolic.iter().zip(expression(&mut fastrand::Rng::with_seed(seed), &words)) {
                assert_eq!(assignment.value(term).known(), word.known(), "seed {seed}, {words:?}");
            }
            assert!(assignment.value(conjunction.propagated()) == assignment.value(conjunction), "seed {seed}");
        }
    }
}

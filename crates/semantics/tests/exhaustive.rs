//! Every integer operation on every operand at small widths, against a reading of the rules that shares no code with
//! the crate: whole numbers for the operations, and a list of all completions for the bitwise model.

use palisade_ir::{BinaryOp, Flags};
use palisade_semantics::catalogue::integer_operations;
use palisade_semantics::{Bits, IntegerOp, Kind, Lane, Model, Operation, Tracked, WideArena, Word};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer {
    Number(i128),
    Poison,
    Undefined,
}

/// LangRef's words, on unbounded numbers. The caller wraps the result.
fn by_the_book(operation: Operation, width: u32, operands: &[u64]) -> Answer {
    use BinaryOp::*;
    let size = 1i128 << width;
    let read = |index: usize, signed: bool| {
        let value = i128::from(operands[index.min(operands.len() - 1)]);
        if signed && value >= size / 2 { value - size } else { value }
    };
    let limits = |signed: bool, width: u32| {
        if signed { (-1 << (width - 1), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) }
    };
    let fits =
        |value: i128, signed: bool, width: u32| (limits(signed, width).0..=limits(signed, width).1).contains(&value);
    let (a, b, c) = (read(0, false), read(1, false), read(2, false));
    let exactly = |op: BinaryOp, signed: bool| match (op, read(0, signed), read(1, signed)) {
        (Add, a, b) => a + b,
        (Sub, a, b) => a - b,
        (Mul, a, b) => a * b,
        (_, a, _) => a << b,
    };
    let has = |flag: Flags| operation.flags.contains(flag);
    let unless = |poison: bool, value: i128| if poison { Answer::Poison } else { Answer::Number(value) };
    let digits = || (0..width).map(|index| a >> index & 1);
    match operation.kind {
        Kind::Binary(Shl | LShr | AShr) | Kind::Integer(IntegerOp::Saturating { op: Shl, .. }) if b >= width.into() => {
            Answer::Poison
        }
        Kind::Binary(op @ (Add | Sub | Mul | Shl)) => {
            let wraps = |flag: Flags, signed: bool| has(flag) && !fits(exactly(op, signed), signed, width);
            unless(wraps(Flags::NUW, false) || wraps(Flags::NSW, true), exactly(op, false))
        }
        Kind::Binary(op @ (UDiv | SDiv | URem | SRem)) => {
            let signed = matches!(op, SDiv | SRem);
            let (a, b) = (read(0, signed), read(1, signed));
            if b == 0 || !fits(a / b, signed, width) {
                return Answer::Undefined;
            }
            unless(has(Flags::EXACT) && a % b != 0, if matches!(op, UDiv | SDiv) { a / b } else { a % b })
        }
        Kind::Binary(op @ (LShr | AShr)) => unless(has(Flags::EXACT) && a % (1 << b) != 0, read(0, op == AShr) >> b),
        Kind::Binary(And) => Answer::Number(a & b),
        Kind::Binary(Or) => unless(has(Flags::DISJOINT) && a & b != 0, a | b),
        Kind::Binary(_) => Answer::Number(a ^ b),
        Kind::Trunc(to) => {
            unless((has(Flags::NUW) && !fits(a, false, to)) || (has(Flags::NSW) && !fits(read(0, true), true, to)), a)
        }
        Kind::ZExt(_) => unless(has(Flags::NNEG) && read(0, true) < 0, a),
        Kind::SExt(_) => Answer::Number(read(0, true)),
        Kind::Compare { predicate, .. } => {
            let order = read(0, predicate.is_signed()).cmp(&read(1, predicate.is_signed()));
            unless(has(Flags::SAMESIGN) && (read(0, true) < 0) != (read(1, true) < 0), predicate.holds(order).into())
        }
        Kind::Select(_) => Answer::Number(if a == 1 { b } else { c }),
        Kind::Range => unless(if b <= c { a < b || a >= c } else { a < b && a >= c }, a),
        Kind::NonNull => unless(a == 0, a),
        Kind::Aligned(align) => unless(a % i128::from(align.bytes()) != 0, a),
        Kind::Freeze | Kind::Float(..) => Answer::Number(a),
        Kind::Integer(op) => match op {
            IntegerOp::Abs { smallest_is_poison } => unless(smallest_is_poison && a == size / 2, read(0, true).abs()),
            IntegerOp::LeadingZeros { zero_is_poison } => {
                unless(zero_is_poison && a == 0, digits().rev().take_while(|&digit| digit == 0).count() as i128)
            }
            IntegerOp::TrailingZeros { zero_is_poison } => {
                unless(zero_is_poison && a == 0, digits().take_while(|&digit| digit == 0).count() as i128)
            }
            IntegerOp::CountOnes => Answer::Number(digits().sum()),
            IntegerOp::ReverseBits => Answer::Number(digits().fold(0, |number, digit| 2 * number + digit)),
            IntegerOp::SwapBytes => Answer::Number(((a as u64).swap_bytes() >> (64 - width)).into()),
            IntegerOp::FunnelLeft => Answer::Number((a * size + b) << (c % i128::from(width)) >> width),
            IntegerOp::FunnelRight => Answer::Number((a * size + b) >> (c % i128::from(width))),
            IntegerOp::CarrylessMul => Answer::Number((0..width).fold(0, |sum, index| sum ^ (b * (a & 1 << index)))),
            IntegerOp::Min { signed } => Answer::Number(read(0, signed).min(read(1, signed))),
            IntegerOp::Max { signed } => Answer::Number(read(0, signed).max(read(1, signed))),
            IntegerOp::Saturating { op, signed } => {
                Answer::Number(exactly(op, signed).clamp(limits(signed, width).0, limits(signed, width).1))
            }
            IntegerOp::Overflows { op, signed } => Answer::Number((!fits(exactly(op, signed), signed, width)).into()),
            IntegerOp::ThreeWay { signed, .. } => Answer::Number((read(0, signed) - read(1, signed)).signum()),
        },
    }
}

fn product<T: Copy>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![vec![]], |tuples, list| {
        tuples.iter().flat_map(|tuple| list.iter().map(move |&item| [tuple, &[item][..]].concat())).collect()
    })
}

fn completions(lane: Lane<Word>) -> Vec<u64> {
    let (bits, mask) = (lane.bits.value(), lane.poison.value());
    let subsets = std::iter::successors(Some(mask), |&subset| subset.checked_sub(1).map(|less| less & mask));
    subsets.map(|subset| bits & !mask | subset).collect()
}

/// The defined bits and the mask of the result, or `None` for undefined behaviour.
fn expected(operation: Operation, model: Model, operands: &[Lane<Word>], result_width: u32) -> Option<(u64, u64)> {
    let all = u64::MAX >> (64 - result_width);
    let poisoned = |index: usize| operands[index].poison.value() != 0;
    if operation.kind == Kind::Freeze {
        return Some((operands[0].bits.value() & !operands[0].poison.value(), 0));
    }
    let width = operands[operands.len() - 1].bits.width();
    let lists: Vec<_> = operands.iter().map(|&lane| completions(lane)).collect();
    let answers: Vec<_> = product(&lists).iter().map(|tuple| by_the_book(operation, width, tuple)).collect();
    let spoilt = match (operation.kind, model) {
        (Kind::Select(_), Model::Llvm) => poisoned(0) || poisoned(2 - operands[0].bits.value() as usize),
        (_, Model::Llvm) | (Kind::Compare { literal: false, .. }, _) => (0..operands.len()).any(poisoned),
        _ => false,
    };
    if answers.contains(&Answer::Undefined) {
        return None;
    }
    if spoilt || answers.contains(&Answer::Poison) {
        return Some((0, all));
    }
    let numbers =
        answers.iter().filter_map(|answer| if let Answer::Number(n) = answer { Some(*n as u64) } else { None });
    let (always, sometimes) = numbers.fold((all, 0), |(always, sometimes), n| (always & n, sometimes | n & all));
    Some((always, always ^ sometimes))
}

fn observed<B: Bits>(operation: Operation, model: Model, operands: &[Lane<B>]) -> Option<(u64, u64)> {
    let outcome = operation.apply(model, operands);
    let number = |bits: B| bits.known().unwrap() as u64;
    outcome.undefined.never().then(|| (number(outcome.lane.least()), number(outcome.lane.poison)))
}

/// Poison bits hold a pattern, since what they hold must not matter.
fn all_lanes(model: Model, width: u32) -> Vec<Lane<Word>> {
    let words = || (0..1 << width).map(move |value| Word::new(width, value));
    let masks = words().filter(|mask| model == Model::Bitwise || mask.never() || *mask == mask.ones());
    let with_mask = |poison: Word| {
        let defined = words().filter(move |&bits| (bits & poison).never());
        defined.map(move |bits| Lane { bits: bits | (poison & (bits + poison).reversed(1)), poison })
    };
    masks.flat_map(with_mask).collect()
}

#[test]
fn every_operation_follows_its_model() {
    for (model, width) in [Model::Llvm, Model::Bitwise].into_iter().flat_map(|model| (1..=4).map(move |w| (model, w))) {
        for (operation, widths) in integer_operations(width) {
            if widths.iter().sum::<u32>() > if model == Model::Llvm { 12 } else { 9 } {
                continue;
            }
            for operands in product(&Vec::from_iter(widths.iter().map(|&width| all_lanes(model, width)))) {
                let result_width = operation.apply(model, &operands).lane.bits.width();
                let expected = expected(operation, model, &operands, result_width);
                assert_eq!(observed(operation, model, &operands), expected, "{operation:?} {model:?} {operands:?}");
                if width <= 2 {
                    let arena = WideArena::default();
                    let widen = |word: Word| arena.number(word.width(), &[word.value()]);
                    let wide = operands.iter().map(|lane| Lane { bits: widen(lane.bits), poison: widen(lane.poison) });
                    assert_eq!(observed(operation, model, &Vec::from_iter(wide)), expected, "wide {operation:?}");
                }
            }
        }
    }
}

#[test]
fn wide_numbers_agree_with_words_at_full_width() {
    let mut random = fastrand::Rng::with_seed(1);
    for (operation, widths) in integer_operations(64).into_iter().filter(|(operation, _)| !widens(*operation)) {
        for _ in 0..100 {
            let mut number = || [random.u64(..), random.u64(..70), !random.u64(..3), 1 << 63][random.usize(..4)];
            let words: Vec<_> = widths.iter().map(|&width| Lane::defined(Word::new(width, number()))).collect();
            let arena = WideArena::default();
            let wide = words.iter().map(|lane| Lane::defined(arena.number(lane.bits.width(), &[lane.bits.value()])));
            let wide = observed(operation, Model::Llvm, &Vec::from_iter(wide));
            assert_eq!(observed(operation, Model::Llvm, &words), wide, "{operation:?} {words:?}");
        }
    }
}

fn widens(operation: Operation) -> bool {
    matches!(operation.kind, Kind::ZExt(_) | Kind::SExt(_))
}

#[test]
fn with_too_many_completions_no_poison_is_missed() {
    let mut random = fastrand::Rng::with_seed(2);
    for (operation, widths) in integer_operations(16).into_iter().filter(|(_, widths)| widths[0] == 16) {
        for _ in 0..2 {
            let mut masks = vec![0u64; widths.len()];
            let spoilable = if operation.kind == Kind::Range { 1 } else { masks.len() };
            while masks.iter().map(|mask| mask.count_ones()).sum::<u32>() < 13 {
                masks[random.usize(..spoilable)] |= 1 << random.u32(..16);
            }
            let mut lane = |mask: u64| Lane {
                bits: Word::new(16, random.u64(..) >> random.u32(48..64)),
                poison: Word::new(16, mask),
            };
            let operands: Vec<_> = masks.into_iter().map(&mut lane).collect();
            let result_width = operation.apply(Model::Bitwise, &operands).lane.bits.width();
            match (
                observed(operation, Model::Bitwise, &operands),
                expected(operation, Model::Bitwise, &operands, result_width),
            ) {
                (Some((bits, mask)), Some((exact_bits, exact_mask))) => {
                    assert_eq!((exact_mask & !mask, exact_bits & !mask), (0, bits), "{operation:?} {operands:?}");
                }
                (observed, expected) => assert_eq!(observed, expected, "{operation:?} {operands:?}"),
            }
        }
    }
}

#[test]
fn undef_is_tracked_by_the_completion_rule() {
    let byte = |bits: u64, undef: u64| Tracked {
        bits: Word::new(8, bits),
        poison: Word::new(8, 0),
        undef: Word::new(8, undef),
    };
    let track = |op, flags, a, b| Operation { kind: Kind::Binary(op), flags }.track(Model::Llvm, &[a, b]);
    assert_eq!(track(BinaryOp::And, Flags::empty(), byte(0x05, 0xf0), byte(0x1f, 0)), (byte(0x05, 0x10), false));
    assert_eq!(track(BinaryOp::Add, Flags::NSW, byte(0, 0xff), byte(1, 0)).0.poison.value(), 0xff);
    assert!(track(BinaryOp::UDiv, Flags::empty(), byte(9, 0), byte(2, 2)).1);
    assert!(!track(BinaryOp::UDiv, Flags::empty(), byte(9, 0), byte(1, 2)).1);
}

//! Floating-point operations against the host's own, at the edges of each format.

use palisade_ir::{Flags, FloatKind, FloatPredicate};
use palisade_semantics::{Bits, FloatOp, Kind, NanRule, Operation, Plain, Primitive, WideArena, Word};

fn on<B: Bits>(op: FloatOp, kind: FloatKind, operands: &[B]) -> Plain<B> {
    Operation::from(Kind::Float(op, kind)).on_defined(operands)
}

fn word(value: f64) -> Word {
    Word::new(64, value.to_bits())
}

fn edges() -> Vec<f64> {
    let near = |value: f64| [value.next_down(), value, value.next_up(), value + 1.0, value - 1.0, value + 0.5];
    let powers = [0, 7, 8, 31, 32, 52, 53, 63, 64, 100].into_iter().flat_map(|exponent| near(2f64.powi(exponent)));
    let others = [0.0, 0.3, 2.5, 5e-324, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NAN];
    powers.chain(others).flat_map(|value| [value, -value]).collect()
}

#[test]
fn comparisons_and_extremes() {
    for (a, b) in edges().into_iter().flat_map(|a| edges().into_iter().map(move |b| (a, b))) {
        let outcome = a.partial_cmp(&b).map_or(8, |order| [4, 1, 2][(order as i8 + 1) as usize]);
        for &predicate in FloatPredicate::ALL {
            let holds = on(FloatOp::Compare(predicate), FloatKind::Double, &[word(a), word(b)]).bits.holds();
            assert_eq!(holds, predicate as u8 & outcome != 0, "{a} {predicate} {b}");
        }
        let least =
            |rule| f64::from_bits(on(FloatOp::Minimum(rule), FloatKind::Double, &[word(a), word(b)]).bits.value());
        assert_eq!(least(NanRule::Nan).is_nan(), a.is_nan() || b.is_nan());
        assert!(least(NanRule::Number) == a.min(b) || a.min(b).is_nan(), "{a} {b}");
    }
}

#[test]
fn conversions_to_integers_are_poison_exactly_if_they_do_not_fit() {
    for value in edges() {
        for (signed, width) in [1, 8, 32, 53, 54, 64].into_iter().flat_map(|width| [(false, width), (true, width)]) {
            let (low, high) =
                if signed { (-1i128 << (width - 1), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) };
            let whole = value as i128;
            let result = on(FloatOp::Compute(Primitive::ToInt { signed, width }), FloatKind::Double, &[word(value)]);
            let expected = (!value.is_nan() && (low..=high).contains(&whole)).then(|| Word::new(width, whole as u64));
            assert_eq!(result.poison.never().then_some(result.bits), expected, "{value} to i{width}");
            let saturated = on(FloatOp::ToIntSaturating { signed, width }, FloatKind::Double, &[word(value)]).bits;
            assert_eq!(saturated, Word::new(width, whole.clamp(low, high) as u64), "{value} to i{width}");
        }
    }
}

/// A format with more than twice the digits rounds to the same result.
#[test]
fn software_arithmetic_agrees_with_the_host() {
    let arena = WideArena::default();
    let convert = |from, to, bits| on(FloatOp::Compute(Primitive::Convert(to)), from, &[bits]).bits;
    let widen = |value: f64| convert(FloatKind::Double, FloatKind::Fp128, arena.number(64, &[value.to_bits()]));
    for value in edges() {
        let cases = [(Primitive::Sqrt, value.sqrt()), (Primitive::Div, value / 3.0), (Primitive::Rem, value % 3.0)];
        for (primitive, expected) in cases {
            let op = FloatOp::Compute(primitive);
            let result = on(op, FloatKind::Fp128, &[widen(value), widen(3.0)][..op.arity()]).bits;
            let result = f64::from_bits(convert(FloatKind::Fp128, FloatKind::Double, result).limbs()[0]);
            assert!(word(result) == word(expected) || (result.is_nan() && expected.is_nan()), "{primitive:?} {value}");
        }
        let extended = convert(FloatKind::Fp128, FloatKind::X86Fp80, widen(value));
        let integer =
            on(FloatOp::Compute(Primitive::ToInt { signed: true, width: 200 }), FloatKind::X86Fp80, &[extended]);
        assert_eq!(integer.poison.never(), value.abs() < 1e60, "{value}");
        if integer.poison.never() {
            let back = on(FloatOp::Compute(Primitive::FromInt { signed: true }), FloatKind::Double, &[integer.bits]);
            assert_eq!(f64::from_bits(back.bits.limbs()[0]), value.trunc());
        }
    }
}

#[test]
fn fast_math_flags_make_poison() {
    let add = |flags, a, b| {
        let kind = Kind::Float(FloatOp::Compute(Primitive::Add), FloatKind::Double);
        Operation { kind, flags }.on_defined(&[word(a), word(b)]).poison.holds()
    };
    assert!(add(Flags::NNAN, f64::INFINITY, f64::NEG_INFINITY));
    assert!(add(Flags::NINF, f64::MAX, f64::MAX));
    assert!(!add(Flags::NNAN, f64::MAX, f64::MAX));
    assert!(!add(Flags::FAST, 1.0, 2.0));
}

//! `<math.h>` for `long double`. Logarithms and powers are summed as series with 113 bits, and then rounded.

use palisade_ir::FloatKind;
use palisade_semantics::{FloatOp, Kind, Primitive, Rounding};
use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::Arguments;
use crate::execute::Scalar;
use crate::machine::Machine;
use crate::origin::Cause;
use crate::stop::Result;
use crate::word::{Word, Words};

/// Enough for 113 bits in either series.
const TERMS: u128 = 40;
/// Past two to this power, or its inverse, there is only infinity or zero.
const POWER_LIMIT: i128 = 20_000;

shims! { SHIMS, "":
    "fabsl" "x:x" |m, a| exact(m, a, FloatOp::Absolute)?;
    "copysignl" "x:xx" |m, a| exact(m, a, FloatOp::CopySign)?;
    "sqrtl" "x:x" |m, a| exact(m, a, FloatOp::Compute(Primitive::Sqrt))?;
    "fmodl" "x:xx" |m, a| exact(m, a, FloatOp::Compute(Primitive::Rem))?;
    "floorl" "x:x" |m, a| exact(m, a, FloatOp::Compute(Primitive::Round(Rounding::Down)))?;
    "ceill" "x:x" |m, a| exact(m, a, FloatOp::Compute(Primitive::Round(Rounding::Up)))?;
    "truncl" "x:x" |m, a| exact(m, a, FloatOp::Compute(Primitive::Round(Rounding::TowardZero)))?;
    "roundl" "x:x" |m, a| exact(m, a, FloatOp::Compute(Primitive::Round(Rounding::TiesAway)))?;
    "ldexpl" | "scalbnl" "x:xi" |_, a| result(argument(a, 0).scalbn(a.int(1)));
    "logl" "x:x" |_, a| result(log(argument(a, 0)));
    "log2l" "x:x" |_, a| result((log(argument(a, 0)) / log_of_two()).value);
    "log10l" "x:x" |_, a| result((log(argument(a, 0)) / log(number(10))).value);
    "expl" "x:x" |_, a| result(exp2((argument(a, 0) / log_of_two()).value));
    "exp2l" "x:x" |_, a| result(exp2(argument(a, 0)));
    "powl" "x:xx" |_, a| result(pow(argument(a, 0), argument(a, 1)));
}

fn exact(machine: &mut Machine, arguments: Arguments, op: FloatOp) -> Result<Words> {
    let operands = Vec::from_iter(arguments.values().map(|(_, words)| Scalar { bits: 80, words }));
    machine.apply(Kind::Float(op, FloatKind::X86Fp80).into(), &operands, 80, machine.site(), Cause::Operation)
}

fn argument(arguments: Arguments, index: usize) -> Quad {
    let words = &arguments.words[arguments.start(index)..];
    X87DoubleExtended::from_bits(u128::from(words[1].bits) << 64 | u128::from(words[0].bits)).convert(&mut false).value
}

fn result(value: Quad) -> Words {
    let value: X87DoubleExtended = value.convert(&mut false).value;
    [0, 64].into_iter().map(|shift| Word::plain((value.to_bits() >> shift) as u64)).collect()
}

fn number(value: u128) -> Quad {
    Quad::from_u128(value).value
}

fn log_of_two() -> Quad {
    log_near_one(number(2))
}

/// Twice the inverse hyperbolic tangent of `(x - 1) / (x + 1)`.
fn log_near_one(x: Quad) -> Quad {
    let ratio = ((x - number(1)).value / (x + number(1)).value).value;
    let square = (ratio * ratio).value;
    let add_term = |sum: Quad, term: u128| sum.mul_add(square, (number(2) / number(2 * term + 1)).value).value;
    ((0..TERMS).rev().fold(Quad::ZERO, add_term) * ratio).value
}

fn log(x: Quad) -> Quad {
    match x {
        _ if x.is_zero() => -Quad::INFINITY,
        _ if x.is_negative() => Quad::NAN,
        _ if !x.is_finite() => x,
        _ => {
            // Taking the power of half as much again keeps numbers on both sides of 1 as they are.
            let power = (x + x.scalbn(-1)).value.min(Quad::largest()).ilogb();
            Quad::from_i128(power.into()).value.mul_add(log_of_two(), log_near_one(x.scalbn(-power))).value
        }
    }
}

fn exp2(x: Quad) -> Quad {
    let whole = x.to_i128_r(64, Round::NearestTiesToEven, &mut false).value;
    if whole.abs() > POWER_LIMIT {
        return if whole < 0 { Quad::ZERO } else { Quad::INFINITY };
    }
    let rest = ((x - Quad::from_i128(whole).value).value * log_of_two()).value;
    let add_term = |sum: Quad, term: u128| sum.mul_add((rest / number(term)).value, number(1)).value;
    (1..TERMS).rev().fold(number(1), add_term).scalbn(whole as i32)
}

fn pow(base: Quad, power: Quad) -> Quad {
    let is_whole = |x: Quad| x.round_to_integral(Round::TowardZero).value == x;
    let magnitude = exp2(((power * log(base.abs())).value / log_of_two()).value);
    match base.is_negative() {
        // Only the kinds of the operands matter here, and `double` has the same rules.
        _ if !base.is_finite_non_zero() || !power.is_finite_non_zero() => {
            let [base, power] = [base, power].map(|x| FloatConvert::<Double>::convert(x, &mut false).value);
            let special = f64::from_bits(base.to_bits() as u64).powf(f64::from_bits(power.to_bits() as u64));
            Double::from_bits(special.to_bits().into()).convert(&mut false).value
        }
        true if !is_whole(power) => Quad::NAN,
        true if !is_whole(power.scalbn(-1)) => -magnitude,
        _ => magnitude,
    }
}

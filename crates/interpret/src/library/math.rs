//! `<math.h>` for `double` and `float`, and the complex arithmetic that front ends leave to a library.

use super::errno::{EDOM, ERANGE};
use super::{Answer, Arguments, Shim};
use crate::machine::Machine;
use crate::stop::Result;
use crate::word::Words;

/// For each function, a row for `double` and one for `float`.
macro_rules! both_types {
    ($table:ident, $run:ident, $double:literal $float:literal: $($name:literal $wide:path, $narrow:path;)*) => {
        pub const $table: &[Shim] = &[$(
            Shim { names: &[$name], signature: $double, run: |m, a| $run(m, |index| a.double(index), $wide) },
            Shim {
                names: &[concat!($name, "f")],
                signature: $float,
                run: |m, a| $run(m, |index| a.float(index), $narrow),
            },
        )*];
    };
}

both_types! { ONE_ARGUMENT, unary, "d:d" "f:f":
    "acos" f64::acos, f32::acos;
    "acosh" libm::acosh, libm::acoshf;
    "asin" f64::asin, f32::asin;
    "asinh" libm::asinh, libm::asinhf;
    "atan" f64::atan, f32::atan;
    "atanh" libm::atanh, libm::atanhf;
    "cbrt" f64::cbrt, f32::cbrt;
    "ceil" f64::ceil, f32::ceil;
    "cos" f64::cos, f32::cos;
    "cosh" f64::cosh, f32::cosh;
    "erf" libm::erf, libm::erff;
    "erfc" libm::erfc, libm::erfcf;
    "exp" f64::exp, f32::exp;
    "exp10" libm::exp10, libm::exp10f;
    "exp2" f64::exp2, f32::exp2;
    "expm1" f64::exp_m1, f32::exp_m1;
    "fabs" f64::abs, f32::abs;
    "floor" f64::floor, f32::floor;
    "lgamma" libm::lgamma, libm::lgammaf;
    "log" f64::ln, f32::ln;
    "log10" f64::log10, f32::log10;
    "log1p" f64::ln_1p, f32::ln_1p;
    "log2" f64::log2, f32::log2;
    "nearbyint" f64::round_ties_even, f32::round_ties_even;
    "rint" f64::round_ties_even, f32::round_ties_even;
    "round" f64::round, f32::round;
    "sin" f64::sin, f32::sin;
    "sinh" f64::sinh, f32::sinh;
    "sqrt" f64::sqrt, f32::sqrt;
    "tan" f64::tan, f32::tan;
    "tanh" f64::tanh, f32::tanh;
    "tgamma" libm::tgamma, libm::tgammaf;
    "trunc" f64::trunc, f32::trunc;
}

both_types! { TWO_ARGUMENTS, binary, "d:dd" "f:ff":
    "atan2" f64::atan2, f32::atan2;
    "copysign" f64::copysign, f32::copysign;
    "fdim" libm::fdim, libm::fdimf;
    "fmax" f64::max, f32::max;
    "fmin" f64::min, f32::min;
    "fmod" libm::fmod, libm::fmodf;
    "hypot" f64::hypot, f32::hypot;
    "nextafter" libm::nextafter, libm::nextafterf;
    "pow" f64::powf, f32::powf;
    "remainder" libm::remainder, libm::remainderf;
}

shims! { SHIMS, "":
    "fma" "d:ddd" |_, a| a.double(0).mul_add(a.double(1), a.double(2));
    "fmaf" "f:fff" |_, a| a.float(0).mul_add(a.float(1), a.float(2));
    "ldexp" | "scalbn" "d:di" |m, a| unary(m, |_| a.double(0), |x| libm::scalbn(x, a.int(1)))?;
    "ldexpf" | "scalbnf" "f:fi" |m, a| unary(m, |_| a.float(0), |x| libm::scalbnf(x, a.int(1)))?;
    "ilogb" "i:d" |_, a| libm::ilogb(a.double(0));
    "ilogbf" "i:f" |_, a| libm::ilogbf(a.float(0));
    "frexp" "d:dp" |m, a| two_results(m, a, libm::frexp(a.double(0)), 4)?;
    "frexpf" "f:fp" |m, a| two_results(m, a, libm::frexpf(a.float(0)), 4)?;
    "modf" "d:dp" |m, a| two_results(m, a, libm::modf(a.double(0)), 8)?;
    "modff" "f:fp" |m, a| two_results(m, a, libm::modff(a.float(0)), 4)?;
    "lround" | "llround" "l:d" |_, a| a.double(0).round() as i64;
    "lroundf" | "llroundf" "l:f" |_, a| a.float(0).round() as i64;
    "lrint" | "llrint" "l:d" |_, a| a.double(0).round_ties_even() as i64;
    "lrintf" | "llrintf" "l:f" |_, a| a.float(0).round_ties_even() as i64;
    "nan" "d:p" |m, a| m.memory.string(a.pointer(0)).map(|_| f64::NAN)?;
    "cabs" "d:dd" |_, a| a.double(0).hypot(a.double(1));
    "__muldc3" "dd:dddd" |_, a| multiply([0, 1, 2, 3].map(|index| a.double(index)));
    "__divdc3" "dd:dddd" |_, a| divide([0, 1, 2, 3].map(|index| a.double(index)));
    "__mulsc3" "ff:ffff" |_, a| narrow(multiply([0, 1, 2, 3].map(|index| a.float(index).into())));
    "__divsc3" "ff:ffff" |_, a| narrow(divide([0, 1, 2, 3].map(|index| a.float(index).into())));
}

trait Number: Answer + Copy + Into<f64> {}
impl Number for f32 {}
impl Number for f64 {}

fn unary<F: Number>(machine: &mut Machine, argument: impl Fn(usize) -> F, function: impl Fn(F) -> F) -> Result<Words> {
    with_errno(machine, [argument(0); 2], function(argument(0)))
}

fn binary<F: Number>(machine: &mut Machine, argument: impl Fn(usize) -> F, function: fn(F, F) -> F) -> Result<Words> {
    with_errno(machine, [argument(0), argument(1)], function(argument(0), argument(1)))
}

fn with_errno<F: Number>(machine: &mut Machine, arguments: [F; 2], result: F) -> Result<Words> {
    let arguments = arguments.map(Into::<f64>::into);
    match result.into() {
        nan if nan.is_nan() && !arguments.iter().any(|number| number.is_nan()) => machine.fail(EDOM, result.words()),
        huge if huge.is_infinite() && arguments.iter().all(|number| number.is_finite()) => {
            machine.fail(ERANGE, result.words())
        }
        _ => Ok(result.words()),
    }
}

/// Stores the second result through the second argument.
fn two_results<A>(machine: &mut Machine, arguments: Arguments, results: (A, impl Answer), bytes: u32) -> Result<A> {
    machine.memory.set_integer(arguments.pointer(1), bytes, results.1.words()[0].bits).map(|()| results.0)
}

fn narrow((real, imaginary): (f64, f64)) -> (f32, f32) {
    (real as f32, imaginary as f32)
}

/// An infinite complex number as its direction, or any other with its NaNs made 0.
fn direction(real: f64, imaginary: f64) -> [f64; 2] {
    let is_infinite = real.is_infinite() || imaginary.is_infinite();
    let part =
        |part: f64| if is_infinite || part.is_nan() { f64::from(part.is_infinite()).copysign(part) } else { part };
    [part(real), part(imaginary)]
}

fn product([a, b]: [f64; 2], [c, d]: [f64; 2], scale: f64) -> (f64, f64) {
    (scale * (a * c - b * d), scale * (a * d + b * c))
}

/// C's annex G wants an infinite result from an infinite factor, even where the formula gives NaN.
fn multiply(parts @ [a, b, c, d]: [f64; 4]) -> (f64, f64) {
    let plain = product([a, b], [c, d], 1.0);
    let is_lost = plain.0.is_nan() && plain.1.is_nan() && parts.iter().any(|part| part.is_infinite());
    if is_lost { product(direction(a, b), direction(c, d), f64::INFINITY) } else { plain }
}

/// Scales the divisor so that its square does not overflow, and treats zeros and infinities as annex G does.
fn divide([a, b, c, d]: [f64; 4]) -> (f64, f64) {
    let largest = c.abs().max(d.abs());
    let power = if largest.is_finite() && largest != 0.0 { libm::ilogb(largest) } else { 0 };
    let (c, d) = (libm::scalbn(c, -power), libm::scalbn(d, -power));
    let (real, imaginary) = product([a, b], [c, -d], 1.0);
    let [real, imaginary] = [real, imaginary].map(|part| libm::scalbn(part / (c * c + d * d), -power));
    match () {
        () if !real.is_nan() || !imaginary.is_nan() => (real, imaginary),
        () if largest == 0.0 => (f64::INFINITY.copysign(c) * a, f64::INFINITY.copysign(c) * b),
        () if (a.is_infinite() || b.is_infinite()) && c.is_finite() && d.is_finite() => {
            product(direction(a, b), [c, -d], f64::INFINITY)
        }
        () if largest.is_infinite() && a.is_finite() && b.is_finite() => product([a, b], direction(c, -d), 0.0),
        () => (real, imaginary),
    }
}

//! Compares Palisade's code with LLVM's, on generated functions whose results are fully defined.
//!
//! `SEED=N` generates other functions, `ONLY=armv7` or `ONLY=x86_64` tries one target, and `PALISADE=PATH`
//! tests another build of the compiler.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod builder;
mod calls;
mod compare;
mod idioms;
mod memory;
mod operations;
mod programs;
mod types;
mod vectors;

use builder::{Builder, number};
use compare::{OPTIMISED, PROMOTED, check};
use operations::{COMMON, Family, LIBRARY, RARE};
use types::*;
use vectors::ACROSS_LANES;

fn builder() -> Builder {
    Builder::new(std::env::var("SEED").map_or(0, |seed| seed.parse().expect("SEED is a number")))
}

/// A case for each operation at each of `fixed` and at `samples` random types: on variables, and with constants.
fn each_operation(b: &mut Builder, families: &[Family], fixed: &[Type], samples: usize, any: fn(&mut Builder) -> Type) {
    for family in families {
        for name in family.names.split(' ') {
            let random = (0..1000).map(|_| any(b)).filter(|&ty| (family.accepts)(ty)).take(samples);
            let types: Vec<_> = fixed.iter().copied().filter(|&ty| (family.accepts)(ty)).chain(random).collect();
            for ty in types {
                b.case(|b| {
                    for percent in [0, 70] {
                        b.constant_percent = percent;
                        let result = (family.write)(b, name, ty);
                        b.observe(&result);
                    }
                });
            }
        }
    }
}

fn register_pair(b: &mut Builder) -> Type {
    let one = b.pick(&REGISTERS);
    one.times(2 * one.count())
}

#[test]
fn scalar_operations() {
    let mut b = builder();
    let fixed = [&PLAIN[..5], &[int(128)], &FLOATS].concat();
    for families in [COMMON, RARE] {
        each_operation(&mut b, families, &fixed, 6, |b| Type::any_scalar(&mut b.rng));
    }
    each_operation(&mut b, LIBRARY, &FLOATS, 1, |b| Type::any_vector(&mut b.rng));
    check("scalars", b, &[]);
}

#[test]
fn vector_operations() {
    let mut b = builder();
    for families in [COMMON, RARE, ACROSS_LANES] {
        each_operation(&mut b, families, &REGISTERS, 2, register_pair);
        each_operation(&mut b, families, &[], 3, |b| Type::any_vector(&mut b.rng));
    }
    check("vectors", b, &[]);
}

#[test]
fn conversions() {
    let mut b = builder();
    let converts = |family: &&Family| ["resize", "bitcast", "fp", "sitofp"].iter().any(|s| family.names.starts_with(s));
    for family in COMMON.iter().chain(RARE).filter(converts) {
        each_operation(&mut b, std::slice::from_ref(family), &[], 60, |b| Type::any(&mut b.rng));
    }
    check("conversions", b, &[]);
}

#[test]
fn shuffles() {
    let mut b = builder();
    for _ in 0..800 {
        let ty = match b.rng.u32(..6) {
            0 => Type::any_vector(&mut b.rng),
            1 => register_pair(&mut b),
            _ => b.pick(&REGISTERS[..4]),
        };
        b.case(|b| {
            let result = vectors::shuffle(b, "", ty);
            b.observe(&result);
        });
    }
    check("shuffles", b, &[]);
}

#[test]
fn division_by_constants() {
    let mut b = builder();
    for bits in [7, 8, 16, 31, 32, 33, 64] {
        for name in ["udiv", "sdiv", "urem", "srem"] {
            b.case(|b| {
                let dividend = b.input(int(bits));
                for divisor in (-20..=60).filter(|divisor| !matches!(divisor, -1 | 0)) {
                    let result = b.binary(name, &dividend, &number(dividend.ty, divisor));
                    b.observe(&result);
                }
                b.constant_percent = 100;
                for _ in 0..40 {
                    let result = operations::divide(b, name, dividend.ty);
                    b.observe(&result);
                }
            });
        }
    }
    for (ty, name) in REGISTERS[..4].iter().flat_map(|&ty| ["udiv", "sdiv", "urem", "srem"].map(|name| (ty, name))) {
        b.case(|b| {
            let dividend = b.input(ty);
            for divisor in [1, 2, 3, 7, 8, 10, 14, 100, 127, -2, -3, -7, -128] {
                let result = b.binary(name, &dividend, &number(ty, divisor));
                b.observe(&result);
            }
        });
    }
    check("division", b, &[]);
}

#[test]
fn recognised_sequences() {
    let mut b = builder();
    let vector = |b: &mut Builder| int(b.pick(&[8, 16, 32])).times(b.pick(&[2, 4, 8, 16]));
    for name in ["average", "high", "product", "saturate"] {
        for _ in 0..60 {
            b.case(|b| {
                let ty = vector(b);
                let result = idioms::widened(b, name, ty);
                b.observe(&result);
            });
        }
    }
    for _ in 0..200 {
        b.case(idioms::pieces);
    }
    for bits in [32, 64].repeat(16) {
        b.case(|b| {
            let product = idioms::whole_product(b, bits);
            b.observe(&product);
        });
    }
    check("idioms", b, &[]);
}

#[test]
fn memory_accesses() {
    let mut b = builder();
    for _ in 0..100 {
        let ty = Type::any(&mut b.rng);
        b.case(|b| memory::round_trip(b, ty));
    }
    for len in (0..=34).chain([47, 63, 64, 65, 127, 128, 129]) {
        for name in ["memcpy", "memmove", "memset", "memcpy.inline", "memset.inline"] {
            b.case(|b| memory::block(b, name, len));
        }
        b.case(|b| memory::compare_blocks(b, len.min(64)));
    }
    for name in ["load", "store", "gather", "scatter", "expandload", "compressstore"] {
        for ty in REGISTERS.into_iter().chain([int(32).times(3), int(8).times(5)]) {
            b.case(|b| memory::masked(b, name, ty));
        }
    }
    let ints = [8, 16, 32, 64, 128].map(int);
    for (names, types) in [(memory::INT_ATOMICS, &ints[..]), (memory::FLOAT_ATOMICS, &[HALF, FLOAT, DOUBLE])] {
        for name in names.split(' ') {
            types.iter().for_each(|&ty| b.case(|b| memory::atomic(b, name, ty)));
        }
    }
    check("memory", b, &[]);
}

#[test]
fn switches() {
    let mut b = builder();
    for _ in 0..300 {
        let ty = int(b.pick(&[1, 3, 8, 8, 16, 32, 32, 33, 64, 64, 128]));
        b.case(|b| programs::switch(b, ty));
    }
    check("switches", b, &[]);
}

#[test]
fn calls_across_the_abi() {
    let mut b = builder();
    (0..250).for_each(|_| b.case(calls::call));
    (0..30).for_each(|_| b.case(calls::variadic_call));
    check("calls", b, &[]);
}

/// A few types, so that results are often used again.
fn palette(b: &mut Builder) -> Vec<Type> {
    match b.rng.u32(..11) {
        0 => vec![int(32), int(64), int(b.rng.u32(2..64)), int(128)],
        1 => vec![b.pick(&REGISTERS), b.pick(&REGISTERS), int(64)],
        2 => vec![b.pick(&PLAIN).times(b.pick(&[2, 3, 4, 8]))],
        10 => vec![register_pair(b), register_pair(b), DOUBLE],
        3 | 4 => vec![int(32), int(64), FLOAT, DOUBLE],
        _ => vec![b.pick(&PLAIN[..5]), b.pick(&PLAIN[1..5]), b.pick(&PLAIN[3..5])],
    }
}

#[test]
fn chains_of_operations() {
    let mut b = builder();
    for _ in 0..400 {
        let types = palette(&mut b);
        b.case(|b| programs::chain(b, &types, 16));
    }
    check("chains", b, &[OPTIMISED]);
}

#[test]
fn control_flow_under_register_pressure() {
    let mut b = builder();
    for _ in 0..100 {
        let types = palette(&mut b);
        b.case(|b| programs::flow(b, &types));
    }
    check("flow", b, &[PROMOTED, OPTIMISED]);
}

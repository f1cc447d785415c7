//! The operations that work across the lanes of a vector.

use crate::builder::{Builder, Value, list, number, zero};
use crate::operations::{Family, family};
use crate::types::*;

pub const ACROSS_LANES: &[Family] = &[
    family("shufflevector", Type::is_vector, shuffle),
    family("extractelement", Type::is_vector, extract),
    family("insertelement", Type::is_vector, insert),
    family("build", Type::is_vector, build),
    family("add mul and or xor smin smax umin umax", |ty| ty.is_vector() && ty.is_int(), reduce),
    family("fadd fmul fmin fmax fminimum fmaximum", is_float_vector, reduce),
    family("reverse splice.left splice.right interleave2", |ty| ty.count() > 1, rearrange),
    family("deinterleave2 extract insert", |ty| ty.count() % 2 == 0, halves),
    family("stepvector get.active.lane.mask", |ty| ty.is_vector() && ty.is_int() && ty.bits() >= 8, numbered),
    family("experimental.cttz.elts", |ty| ty.lane() == int(1) && ty.count().is_power_of_two() && ty.count() > 1, first),
];

fn is_float_vector(ty: Type) -> bool {
    ty.is_vector() && [FLOAT, DOUBLE].contains(&ty.lane())
}

/// Random masks hardly ever match one instruction, so most are a pattern over groups of lanes.
fn picks(b: &mut Builder, lanes: u32, len: u32) -> Vec<u32> {
    let (group, kind, start) = (b.pick(&[1, 1, 1, 2, 4]), b.rng.u32(..10), b.rng.u32(..2 * lanes));
    let (sources, groups) = (b.pick(&[lanes, 2 * lanes]), lanes.div_ceil(group));
    let mut pick = |at: u32| match kind {
        0 => start,
        1 => start + at,
        2 => at % 2 * groups + at / 2 + start % 2 * (groups / 2),
        3 => 2 * at + start % 2,
        4 => at + groups * b.rng.u32(..2),
        5 => at ^ start,
        6 => at / 2 + start,
        7 => at + groups * u32::from(at == start % groups),
        _ => b.rng.u32(..2 * lanes),
    };
    let picked: Vec<u32> = (0..len.div_ceil(group)).map(&mut pick).collect();
    let swap = if b.one_in(4) { lanes } else { 0 };
    (0..len).map(|at| (picked[(at / group) as usize] * group + at % group + swap) % sources).collect()
}

pub fn shuffle(b: &mut Builder, _: &str, ty: Type) -> Value {
    let (first, second, lanes) = (b.variable(ty), b.operand(ty), ty.count());
    let len = if b.one_in(4) { b.rng.u32(1..=(2 * lanes).min(32)) } else { lanes };
    let sparseness = b.pick(&[1, 1, 1, 2, 2, 5]);
    let picks: Vec<_> = picks(b, lanes, len).into_iter().map(|at| b.one_in(sparseness).then_some(at)).collect();
    let mask = list(picks.iter().map(|pick| pick.map_or("i32 poison".into(), |at| format!("i32 {at}"))));
    let result = b.emit(ty.times(len), format_args!("shufflevector {first}, {second}, <{len} x i32> <{mask}>"));
    if sparseness == 1 {
        return result;
    }
    let defined = list(picks.iter().map(|pick| format!("i1 {}", pick.is_some())));
    b.select(&Value { ty: int(1).times(len), name: format!("<{defined}>") }, &result, &zero(result.ty))
}

fn index(b: &mut Builder, ty: Type) -> Value {
    let index = int(b.pick(&[8, 32, 64]));
    b.below(index, ty.count())
}

fn extract(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (vector, index) = (b.operand(ty), index(b, ty));
    b.emit(ty.lane(), format_args!("{name} {vector}, {index}"))
}

fn insert(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (vector, lane, index) = (b.operand(ty), b.operand(ty.lane()), index(b, ty));
    b.emit(ty, format_args!("{name} {vector}, {lane}, {index}"))
}

fn build(b: &mut Builder, _: &str, ty: Type) -> Value {
    let lanes = [(); 4].map(|()| b.operand(ty.lane()));
    (0..ty.count()).fold(Value { ty, name: "poison".into() }, |vector, index| {
        let lane = b.pick(&lanes);
        b.emit(ty, format_args!("insertelement {vector}, {lane}, i32 {index}"))
    })
}

fn reduce(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (vector, start) = (b.variable(ty), matches!(name, "fadd" | "fmul").then(|| b.operand(ty.lane())));
    let args: Vec<_> = start.iter().chain([&vector]).collect();
    let mut result = b.intrinsic(ty.lane(), &format!("vector.reduce.{name}"), &args);
    if let "fmin" | "fmax" = name {
        result = b.binary("fadd", &result, &zero(result.ty));
    }
    b.without_nan(result)
}

fn rearrange(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (first, second, offset) = (b.variable(ty), b.operand(ty), number(int(32), b.rng.u32(1..ty.count()).into()));
    let (result, args) = match name {
        "interleave2" if ty.count() <= 16 => (ty.times(2 * ty.count()), vec![&first, &second]),
        "reverse" | "interleave2" => return b.intrinsic(ty, "vector.reverse", &[&first]),
        _ => (ty, vec![&first, &second, &offset]),
    };
    b.intrinsic(result, &format!("vector.{name}"), &args)
}

fn halves(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (whole, half, which) = (b.variable(ty), ty.times(ty.count() / 2), b.rng.u32(..2));
    let start = number(int(64), (which * half.count()).into());
    match name {
        "extract" => b.intrinsic(half, "vector.extract", &[&whole, &start]),
        "insert" => {
            let part = b.operand(half);
            b.intrinsic(ty, "vector.insert", &[&whole, &part, &start])
        }
        _ => {
            let pair = b.untyped(format_args!("call {{{half}, {half}}} @llvm.vector.{name}({whole})"));
            b.emit(half, format_args!("extractvalue {{{half}, {half}}} {pair}, {which}"))
        }
    }
}

fn numbered(b: &mut Builder, name: &str, ty: Type) -> Value {
    if name == "stepvector" {
        return b.intrinsic(ty, name, &[]);
    }
    let (base, count) = (b.variable(ty.lane()), b.variable(ty.lane()));
    let count = b.binary("or", &count, &number(count.ty, 1));
    b.intrinsic(ty.with_lane(int(1)), name, &[&base, &count])
}

fn first(b: &mut Builder, name: &str, ty: Type) -> Value {
    let mask = b.variable(ty);
    b.intrinsic(int(32), name, &[&mask, &number(int(1), 0)])
}

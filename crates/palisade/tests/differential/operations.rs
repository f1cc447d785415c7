//! The operations on scalars, which also work lane by lane. Each keeps its operands clear of poison.

use crate::builder::{Builder, Value, number, zero};
use crate::types::*;

/// Operations that are written alike, and the types that they take.
pub struct Family {
    pub names: &'static str,
    pub accepts: fn(Type) -> bool,
    pub write: fn(&mut Builder, &str, Type) -> Value,
}

pub const fn family(
    names: &'static str,
    accepts: fn(Type) -> bool,
    write: fn(&mut Builder, &str, Type) -> Value,
) -> Family {
    Family { names, accepts, write }
}

/// What most programs consist of. Here and below, a type is left out only if LLVM cannot compile the operation.
pub const COMMON: &[Family] = &[
    family("add sub mul and or xor", Type::is_int, binary),
    family("add sub and or xor", Type::is_int, binary),
    family("shl lshr ashr", Type::is_int, shift),
    family("eq ne ult ule ugt uge slt sle sgt sge", Type::is_int, compare),
    family("resize", Type::is_int, resize),
    family("select", |_| true, select),
    family("fadd fsub fmul fdiv", Type::is_float, binary),
    family("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true", Type::is_float, compare),
    family("mask bit carry disjoint scaled extend", |ty| ty.is_int() && ty.bits() >= 8, idiom),
];

pub const RARE: &[Family] = &[
    family("udiv sdiv urem srem", |ty| ty.is_int() && ty.bits() > 1, divide),
    family("udiv sdiv", |ty| ty.is_int() && ty.bits() >= 16, divide_exactly),
    family("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat", Type::is_int, intrinsic::<2>),
    family("sshl.sat ushl.sat", Type::is_int, shift),
    family("sadd uadd ssub usub smul umul", Type::is_int, with_overflow),
    family("smul.fix umul.fix smul.fix.sat umul.fix.sat", has_fixed_point, fixed_point),
    family("sdiv.fix.sat udiv.fix.sat", has_fixed_point, fixed_point),
    family("ctpop bitreverse", Type::is_int, intrinsic::<1>),
    family("bswap", |ty| ty.is_int() && ty.bits() % 16 == 0, intrinsic::<1>),
    family("ctlz cttz abs", Type::is_int, with_poison_flag),
    family("fshl fshr", |ty| ty.is_int() && (ty.bits() <= 128 || ty.bits() == 256), funnel_shift),
    family("scmp ucmp", |ty| ty.is_int() && ty.bits() > 1, three_way),
    family("sitofp uitofp", Type::is_int, int_to_float),
    family("freeze", |_| true, unary),
    family("bitcast", |_| true, bitcast),
    family("extreme", |_| true, select_compared),
    family("fneg", Type::is_float, unary),
    family("frem", Type::is_float, binary),
    family("fabs sqrt floor ceil trunc rint nearbyint round roundeven", Type::is_float, intrinsic::<1>),
    family("copysign", Type::is_float, intrinsic::<2>),
    family("minimum maximum minimumnum maximumnum", |ty| ty.is_float() && ty.bits() <= 64, intrinsic::<2>),
    family("minnum maxnum", Type::is_float, unsigned_zero),
    family("fma", Type::is_float, intrinsic::<3>),
    family("fmuladd", Type::is_float, multiply_add),
    family("fpext", Type::is_float, resize_float),
    family("fptosi fptoui fptosi.sat fptoui.sat", Type::is_float, float_to_int),
    family("is.fpclass", Type::is_float, class),
];

/// Calls of the C library, where only the choice of routine can go wrong.
pub const LIBRARY: &[Family] = &[
    family("sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10", is_c_float, intrinsic::<1>),
    family("canonicalize", |ty| ty.lane() == FLOAT || ty.lane() == DOUBLE, intrinsic::<1>),
    family("pow atan2", is_c_float, of_variables),
    family("ldexp powi", is_c_float, with_exponent),
    family("lrint llrint lround llround", |ty| is_c_float(ty) && !ty.is_vector(), round_to_int),
    family("frexp modf sincos", is_c_float, float_pair),
];

fn is_c_float(ty: Type) -> bool {
    ty.is_float() && ty.bits() > 16 && ty.count() <= 3
}

/// A type with as many lanes as `ty`, and a lane that `accepts` takes.
fn related(b: &mut Builder, ty: Type, accepts: fn(Type) -> bool) -> Type {
    loop {
        let known = b.available.iter().map(|value| value.ty).collect::<Vec<_>>();
        let lane = match () {
            () if !known.is_empty() && !b.one_in(4) => b.pick(&known),
            () if !known.is_empty() => b.pick(&PLAIN),
            () if ty.is_vector() => Type::any_vector(&mut b.rng),
            () => Type::any_scalar(&mut b.rng),
        };
        let other = ty.with_lane(lane);
        if accepts(other) && other.total_bits() <= 1024 && !(ty.is_vector() && lane == FP80) {
            return other;
        }
    }
}

/// Two operands, of which the left is seldom a constant.
fn operands(b: &mut Builder, ty: Type) -> (Value, Value) {
    (if b.one_in(3) { b.operand(ty) } else { b.variable(ty) }, b.operand(ty))
}

fn unary(b: &mut Builder, name: &str, ty: Type) -> Value {
    let value = b.operand(ty);
    b.emit(ty, format_args!("{name} {value}"))
}

fn binary(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (lhs, rhs) = operands(b, ty);
    let result = b.binary(name, &lhs, &rhs);
    b.without_nan(result)
}

fn intrinsic<const N: usize>(b: &mut Builder, name: &str, ty: Type) -> Value {
    let args: [Value; N] = std::array::from_fn(|_| b.operand(ty));
    let result = b.intrinsic(ty, name, &args.each_ref());
    b.without_nan(result)
}

/// With a constant operand, LLVM would choose another routine.
fn of_variables(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (lhs, rhs) = (b.input(ty), b.input(ty));
    let result = b.intrinsic(ty, name, &[&lhs, &rhs]);
    b.without_nan(result)
}

fn shift(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (value, count) = (operands(b, ty).0, b.below(ty, ty.bits()));
    if name.ends_with(".sat") { b.intrinsic(ty, name, &[&value, &count]) } else { b.binary(name, &value, &count) }
}

fn compare(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (lhs, rhs) = operands(b, ty);
    b.compare(name, &lhs, &rhs)
}

fn resize(b: &mut Builder, _: &str, ty: Type) -> Value {
    let (value, to) = (b.variable(ty), related(b, ty, Type::is_int));
    b.resize(&value, to)
}

fn select(b: &mut Builder, _: &str, ty: Type) -> Value {
    let condition = if b.one_in(4) { int(1) } else { ty.with_lane(int(1)) };
    let (condition, then, otherwise) = (b.variable(condition), b.operand(ty), b.operand(ty));
    b.select(&condition, &then, &otherwise)
}

fn select_compared(b: &mut Builder, _: &str, ty: Type) -> Value {
    let (lhs, rhs) = operands(b, ty);
    let predicate = b.pick_word(if ty.is_int() { "eq ult uge slt sgt" } else { "olt ogt ole uge ule ult one ueq" });
    let condition = b.compare(predicate, &lhs, &rhs);
    if b.rng.bool() { b.select(&condition, &lhs, &rhs) } else { b.select(&condition, &rhs, &lhs) }
}

/// Short sequences that one instruction may cover.
fn idiom(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (x, y) = (b.variable(ty), b.operand(ty));
    match name {
        "mask" => {
            let (count, (start, op)) = (b.below(ty, ty.bits()), b.pick(&[(1, "add"), (-1, "xor")]));
            let shifted = if b.one_in(3) { y } else { b.binary("shl", &number(ty, start), &count) };
            let mask = b.binary(op, &shifted, &number(ty, -1));
            b.binary("and", &x, &mask)
        }
        "bit" => {
            let (count, one) = (b.below(ty, ty.bits()), number(ty, 1));
            let (first, second) = match b.rng.u32(..3) {
                0 => (b.binary("shl", &one, &count), x),
                1 => (b.binary("lshr", &x, &count), one),
                _ => (x, y),
            };
            let (bit, predicate) = (b.binary("and", &first, &second), b.pick_word("eq ne"));
            b.compare(predicate, &bit, &zero(ty))
        }
        "carry" => {
            let (predicate, op) = (b.pick_word("ult ugt"), b.pick_word("add sub"));
            let truth = compare(b, predicate, ty);
            let bit = b.resize(&truth, ty);
            b.binary(op, &x, &bit)
        }
        "disjoint" => {
            let (raised, low) = (b.binary("shl", &x, &number(ty, 4)), b.below(ty, 16));
            b.binary("or disjoint", &raised, &low)
        }
        "scaled" => {
            let (factor, offset) = (b.pick(&[2, 3, 4, 5, 8, 9]), b.constant(ty));
            let displaced = b.binary("add", &x, &offset);
            let index = b.pick(&[x, displaced]);
            let scaled = b.binary("mul", &index, &number(ty, factor));
            b.binary("add", &y, &scaled)
        }
        _ => {
            let narrow = ty.with_lane(int(b.pick(&[1, 8, 16, 32]).min(ty.bits() - 1)));
            let low = b.resize(&x, narrow);
            b.resize(&low, ty)
        }
    }
}

pub fn divide(b: &mut Builder, name: &str, ty: Type) -> Value {
    let dividend = operands(b, ty).0;
    let divisor = if b.wants_constant() { constant_divisor(b, ty) } else { variable_divisor(b, ty) };
    // Only the least number overflows, and only when it is divided by -1.
    let is_minus_one = b.compare("eq", &divisor, &number(ty, -1));
    let odd = b.binary("or", &dividend, &number(ty, 1));
    let dividend = if divisor.name.starts_with('%') { b.select(&is_minus_one, &odd, &dividend) } else { dividend };
    let result = b.binary(name, &dividend, &divisor);
    if !b.one_in(4) {
        return result;
    }
    let remainder = b.binary(&name.replace("div", "rem"), &dividend, &divisor);
    b.binary("add", &result, &remainder)
}

/// Neither 0 nor -1.
fn constant_divisor(b: &mut Builder, ty: Type) -> Value {
    let minus_one = hexadecimal(&vec![true; ty.bits() as usize]);
    let lane = |b: &mut Builder| {
        let mut lanes = std::iter::repeat_with(|| ty.random_lane(&mut b.rng));
        lanes.find(|lane| *lane != minus_one && !lane["u0x".len()..].trim_matches('0').is_empty()).expect("endless")
    };
    let same = b.rng.bool().then(|| lane(b));
    Value { ty, name: ty.constant(|| same.clone().unwrap_or_else(|| lane(b))) }
}

fn variable_divisor(b: &mut Builder, ty: Type) -> Value {
    let value = b.variable(ty);
    b.intrinsic(ty, "umax", &[&value, &number(ty, 1)])
}

fn divide_exactly(b: &mut Builder, name: &str, ty: Type) -> Value {
    let sign = if name == "sdiv" && b.rng.bool() { -1 } else { 1 };
    let (value, divisor) = (b.variable(ty), number(ty, sign * b.rng.i64(1..128)));
    let small = b.binary(if name == "sdiv" { "ashr" } else { "lshr" }, &value, &number(ty, 8));
    let product = b.binary("mul", &small, &divisor);
    b.binary(&format!("{name} exact"), &product, &divisor)
}

fn with_overflow(b: &mut Builder, name: &str, ty: Type) -> Value {
    let ((lhs, rhs), truth) = (operands(b, ty), ty.with_lane(int(1)));
    let pair = b.untyped(format_args!("call {{{ty}, {truth}}} @llvm.{name}.with.overflow({lhs}, {rhs})"));
    let result = b.emit(ty, format_args!("extractvalue {{{ty}, {truth}}} {pair}, 0"));
    let wrapped = b.emit(truth, format_args!("extractvalue {{{ty}, {truth}}} {pair}, 1"));
    let flipped = b.binary("xor", &result, &number(ty, -1));
    b.select(&wrapped, &flipped, &result)
}

fn has_fixed_point(ty: Type) -> bool {
    PLAIN[1..4].contains(&ty.lane()) && ty.count() <= 4
}

fn fixed_point(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (lhs, rhs, scale) = (b.variable(ty), variable_divisor(b, ty), b.rng.u32(..ty.bits()));
    // Overflow without saturation is undefined.
    let half = number(ty, (ty.bits() / 2).into());
    let op = if name.starts_with('s') { "ashr" } else { "lshr" };
    let [lhs, rhs] = [lhs, rhs].map(|value| if name.ends_with(".sat") { value } else { b.binary(op, &value, &half) });
    b.intrinsic(ty, name, &[&lhs, &rhs, &number(int(32), scale.into())])
}

fn with_poison_flag(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (value, is_poison) = (b.operand(ty), b.rng.bool() && ty.bits() > 2);
    let value = if is_poison { b.binary("or", &value, &number(ty, 2)) } else { value };
    b.intrinsic(ty, name, &[&value, &number(int(1), is_poison.into())])
}

fn funnel_shift(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (high, other) = operands(b, ty);
    let (low, count) = (b.pick(&[&high, &other]), b.operand(ty));
    b.intrinsic(ty, name, &[&high, low, &count])
}

fn three_way(b: &mut Builder, name: &str, ty: Type) -> Value {
    let ((lhs, rhs), to) = (operands(b, ty), related(b, ty, |ty| ty.is_int() && ty.bits() > 1));
    b.intrinsic(to, name, &[&lhs, &rhs])
}

fn bitcast(b: &mut Builder, _: &str, ty: Type) -> Value {
    let total = ty.total_bits();
    let lanes = PLAIN.into_iter().chain([HALF, int(4), int(24)]).filter(|lane| total.is_multiple_of(lane.bits()));
    // LLVM gets other casts to masks wrong.
    let lanes = lanes.filter(|&lane| lane != int(1) || (ty.is_int() && total.is_power_of_two()));
    let vectors = lanes.map(|lane| lane.times(total / lane.bits())).filter(|vector| vector.count() <= 64);
    let scalars = FLOATS.into_iter().filter(|&float| float.bits() == total && float != FP80).chain([int(total)]);
    let to = b.pick(&vectors.chain(scalars).collect::<Vec<_>>());
    // It also folds constants wrongly if their lanes are odd.
    let value = if [ty, to].iter().all(|ty| ty.bits().is_power_of_two()) { b.operand(ty) } else { b.variable(ty) };
    let result = b.cast("bitcast", &value, to);
    b.without_nan(result)
}

fn int_to_float(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (value, to) = (b.operand(ty), related(b, ty, Type::is_float));
    // LLVM rounds twice on the way to `bfloat`, and past 128 bits it does not overflow to infinity.
    let is_trusted = (to.lane() != BFLOAT || ty.bits() <= 24) && (ty.bits() <= 128 || to.bits() == 64);
    b.cast(name, &value, if is_trusted { to } else { to.with_lane(DOUBLE) })
}

fn float_to_int(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (value, to) = (b.operand(ty), related(b, ty, |ty| ty.is_int() && ty.bits() <= 128));
    if name.ends_with(".sat") {
        return b.intrinsic(to, name, &[&value]);
    }
    let (magnitude, is_signed) = (b.intrinsic(ty, "fabs", &[&value]), name == "fptosi");
    let bound = Value { ty, name: ty.power_of_two(to.bits() - u32::from(is_signed)) };
    let fits = b.compare("olt", &magnitude, &bound);
    let value = b.select(&fits, if is_signed { &value } else { &magnitude }, &zero(ty));
    b.cast(name, &value, to)
}

fn resize_float(b: &mut Builder, _: &str, ty: Type) -> Value {
    let (value, to) = (b.operand(ty), related(b, ty, Type::is_float));
    let to = if to.bits() == ty.bits() { ty } else { to };
    let result = b.cast(if to.bits() < ty.bits() { "fptrunc" } else { "fpext" }, &value, to);
    b.without_nan(result)
}

/// Either zero may be the result, so their signs are made the same.
fn unsigned_zero(b: &mut Builder, name: &str, ty: Type) -> Value {
    let result = intrinsic::<2>(b, name, ty);
    b.binary("fadd", &result, &zero(ty))
}

/// The product is exact, so that it does not matter whether it is rounded.
fn multiply_add(b: &mut Builder, name: &str, ty: Type) -> Value {
    let factors = [(); 2].map(|()| b.variable(ty.with_lane(int(8))));
    let [lhs, rhs] = factors.map(|factor| {
        let small = b.binary("ashr", &factor, &number(factor.ty, 4));
        b.cast("sitofp", &small, ty)
    });
    let addend = b.operand(ty);
    let result = b.intrinsic(ty, name, &[&lhs, &rhs, &addend]);
    b.without_nan(result)
}

fn class(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (value, classes) = (b.variable(ty), number(int(32), b.rng.i64(0..1024)));
    b.intrinsic(ty.with_lane(int(1)), name, &[&value, &classes])
}

fn with_exponent(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (value, exponent) = (b.input(ty), b.input(if name == "powi" { int(32) } else { ty.with_lane(int(32)) }));
    let result = b.intrinsic(ty, name, &[&value, &exponent]);
    b.without_nan(result)
}

fn round_to_int(b: &mut Builder, name: &str, ty: Type) -> Value {
    let value = b.input(ty);
    let magnitude = b.intrinsic(ty, "fabs", &[&value]);
    let fits = b.compare("olt", &magnitude, &Value { ty, name: ty.power_of_two(62) });
    let value = b.select(&fits, &value, &zero(ty));
    b.intrinsic(int(64), name, &[&value])
}

fn float_pair(b: &mut Builder, name: &str, ty: Type) -> Value {
    let (value, second) = (b.input(ty), if name == "frexp" { ty.with_lane(int(32)) } else { ty });
    let pair = b.untyped(format_args!("call {{{ty}, {second}}} @llvm.{name}({value})"));
    let [first, second] = [(0, ty), (1, second)].map(|(index, member)| {
        let member = b.emit(member, format_args!("extractvalue {{{ty}, {second}}} {pair}, {index}"));
        b.without_nan(member)
    });
    b.observe(&first);
    second
}

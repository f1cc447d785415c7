//! Holds the interpreter to [`palisade_semantics`], one operation at a time, with its shortcuts and without them.

use std::sync::Arc;

use palisade_ir::{FloatPredicate, IntPredicate, Type};
use palisade_semantics::{Meaning, Word};

use super::*;
use crate::shape::lane_bits;

/// `[bits, poison, undef]`.
type Input = [u64; 3];

/// The type of the result, those of the operands `%0`, `%1` and `%2`, and the instruction.
struct Case(String, Vec<String>, String);

fn integer_cases(width: u32) -> Vec<Case> {
    let (ty, mut cases) = (format!("i{width}"), Vec::new());
    let mut add =
        |result: &str, arity: usize, text: String| cases.push(Case(result.into(), vec![ty.clone(); arity], text));
    let families: [(&[&str], &[&str]); 4] = [
        (&["add", "sub", "mul", "shl"], &["", "nuw", "nsw", "nuw nsw"]),
        (&["udiv", "sdiv", "lshr", "ashr"], &["", "exact"]),
        (&["or"], &["", "disjoint"]),
        (&["urem", "srem", "and", "xor"], &[""]),
    ];
    for (op, flags) in
        families.iter().flat_map(|(ops, flags)| ops.iter().flat_map(move |op| flags.iter().map(move |flag| (op, flag))))
    {
        add(&ty, 2, format!("{op} {flags} {ty} %0, %1"));
    }
    for predicate in IntPredicate::ALL {
        ["", "samesign"].into_iter().for_each(|flag| add("i1", 2, format!("icmp {flag} {predicate} {ty} %0, %1")));
        add("i1", 1, format!("icmp {predicate} {ty} %0, -1"));
    }
    for name in "smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat".split(' ') {
        add(&ty, 2, format!("call {ty} @llvm.{name}.{ty}({ty} %0, {ty} %1)"));
    }
    for (name, flag) in ["abs", "ctlz", "cttz"].into_iter().flat_map(|name| [(name, false), (name, true)]) {
        add(&ty, 1, format!("call {ty} @llvm.{name}.{ty}({ty} %0, i1 {flag})"));
    }
    ["ctpop", "bitreverse"].into_iter().for_each(|name| add(&ty, 1, format!("call {ty} @llvm.{name}.{ty}({ty} %0)")));
    ["scmp", "ucmp"]
        .into_iter()
        .for_each(|name| add("i2", 2, format!("call i2 @llvm.{name}.i2.{ty}({ty} %0, {ty} %1)")));
    if width <= 2 {
        ["fshl", "fshr"]
            .into_iter()
            .for_each(|name| add(&ty, 3, format!("call {ty} @llvm.{name}.{ty}({ty} %0, {ty} %1, {ty} %2)")));
    }
    for other in [1, 2, 5, 32, 64].into_iter().filter(|&other| other != width) {
        let casts: &[&str] = if other < width {
            &["trunc", "trunc nuw", "trunc nsw", "trunc nuw nsw"]
        } else {
            &["zext", "zext nneg", "sext"]
        };
        casts.iter().for_each(|cast| add(&format!("i{other}"), 1, format!("{cast} {ty} %0 to i{other}")));
    }
    for cast in ["sitofp", "uitofp", "uitofp nneg"] {
        ["float", "double"].into_iter().for_each(|float| add(float, 1, format!("{cast} {ty} %0 to {float}")));
    }
    add(&ty, 1, format!("freeze {ty} %0"));
    cases.push(Case(ty.clone(), vec!["i1".into(), ty.clone(), ty.clone()], format!("select i1 %0, {ty} %1, {ty} %2")));
    cases
}

fn float_cases(ty: &str, conversion: &str, other: &str) -> Vec<Case> {
    let case = |result: &str, arity, text| Case(result.into(), vec![ty.into(); arity], text);
    let arithmetic = ["fadd", "fsub", "fmul", "fdiv", "frem", "fadd nnan", "fdiv ninf"]
        .map(|op| case(ty, 2, format!("{op} {ty} %0, %1")));
    let comparisons =
        FloatPredicate::ALL.iter().map(|predicate| case("i1", 2, format!("fcmp {predicate} {ty} %0, %1")));
    let casts = ["i1", "i8", "i32", "i64"]
        .into_iter()
        .flat_map(|to| [("fptosi", to), ("fptoui", to)])
        .chain([(conversion, other)]);
    let casts = casts.map(|(cast, to)| case(to, 1, format!("{cast} {ty} %0 to {to}")));
    arithmetic.into_iter().chain(comparisons).chain(casts).collect()
}

/// Runs each case on every combination of the values that `inputs` gives for the types of its operands.
fn check(cases: &[Case], model: Model, inputs: impl Fn(Type) -> Vec<Input>) {
    for Case(result, parameters, instruction) in cases {
        let text = format!(
            "define {result} @f({}) {{\nentry:\n %r = {instruction}\n ret {result} %r\n}}\n",
            parameters.join(", ")
        );
        let module = palisade_text::read(Arc::new(text)).unwrap();
        let function = module.find_global("f").unwrap();
        let body = module.body(function).unwrap().unwrap();
        let inst = body.all_insts().next().unwrap();
        let Some(Meaning::Lanewise(operation)) = Meaning::of(&module, &body, inst) else { panic!("{instruction}") };
        let widths = Vec::from_iter(body.param_types.iter().map(|&ty| lane_bits(&module, ty)));
        let mut machines = [true, false].map(|takes_shortcuts| {
            let mut machine = Machine::isolated(&module, function, model);
            machine.takes_shortcuts = takes_shortcuts;
            machine.load_globals().map(|()| machine).unwrap()
        });
        let extend = |rows: Vec<Vec<Input>>, &ty| {
            Vec::from_iter(
                rows.iter().flat_map(|row| inputs(ty).into_iter().map(move |input| [row, &[input][..]].concat())),
            )
        };
        for row in body.param_types.iter().fold(vec![Vec::new()], extend) {
            // The operand that is not a parameter is the literal -1.
            let operands = row.iter().chain([&[u64::MAX, 0, 0]]).zip(widths.iter().cycle()).take(operation.arity());
            let operands =
                Vec::from_iter(operands.map(|(input, &width)| tracked_of(input.map(|part| Word::new(width, part)))));
            let (value, is_undefined) = operation.track(model, &operands);
            let [bits, poison, undef] = [value.bits, value.poison, value.undef].map(Word::value);
            let expected = (!is_undefined)
                .then(|| vec![tracked_of([bits & !(poison | undef), poison, undef].map(|part| vec![part]))]);
            let arguments = Vec::from_iter(row.iter().map(|input| tracked_of(input.map(|part| vec![part]))));
            for machine in &mut machines {
                assert_eq!(
                    machine.call_with(function, &arguments).ok(),
                    expected,
                    "{instruction} on {row:x?} under {model:?}"
                );
                while !machine.frames.is_empty() {
                    machine.pop_frame();
                }
            }
        }
    }
}

fn tracked_of<B>([bits, poison, undef]: [B; 3]) -> Tracked<B> {
    Tracked { bits, poison, undef }
}

fn ones(ty: Type) -> u64 {
    crate::word::low_bits(ty.int_bits().unwrap())
}

#[test]
fn every_value_of_two_bits_defined_or_not() {
    let partial = |ty| {
        (0..=ones(ty))
            .flat_map(move |mask| (0..=ones(ty)).filter(move |bits| bits & mask == 0).map(move |bits| (bits, mask)))
    };
    for width in [1, 2] {
        let cases = integer_cases(width);
        check(&cases, Model::Bitwise, |ty| partial(ty).map(|(bits, mask)| [bits, mask, 0]).collect());
        check(&cases, Model::Llvm, |ty| {
            partial(ty).map(|(bits, mask)| [bits, 0, mask]).chain([[0, ones(ty), 0]]).collect()
        });
    }
}

#[test]
fn every_defined_value_of_three_and_four_bits() {
    for (width, model) in [(3, Model::Bitwise), (4, Model::Llvm)] {
        check(&integer_cases(width), model, |ty| (0..=ones(ty)).map(|bits| [bits, 0, 0]).collect());
    }
}

#[test]
fn the_edges_of_machine_words() {
    for width in [32, 63, 64] {
        let (sign, bits) = (1u64 << (width - 1), u64::from(width));
        let edges = [0, 1, 2, bits - 1, bits, 1 << (width / 2), sign - 1, sign, sign + 1, u64::MAX - 1, u64::MAX];
        check(&integer_cases(width), Model::Llvm, |ty| edges.map(|edge| [edge & ones(ty), 0, 0]).into());
    }
}

#[test]
fn the_edges_of_floating_point() {
    let two_to_63 = 2f64.powi(63);
    let edges = [
        0.0,
        -0.0,
        0.1,
        -1.5,
        3.0,
        127.9,
        128.0,
        -128.9,
        two_to_63,
        -two_to_63,
        1e-45,
        3e38,
        5e-324,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    check(&float_cases("double", "fptrunc", "float"), Model::Llvm, |_| edges.map(|edge| [edge.to_bits(), 0, 0]).into());
    check(&float_cases("float", "fpext", "double"), Model::Llvm, |_| {
        edges.map(|edge| [(edge as f32).to_bits().into(), 0, 0]).into()
    });
}

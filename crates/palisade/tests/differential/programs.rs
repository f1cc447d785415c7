//! Random programs: chains of operations, switches, and control flow that keeps many values alive.

use crate::builder::{Builder, Value, list, number};
use crate::memory;
use crate::operations::{COMMON, RARE};
use crate::types::*;
use crate::vectors::ACROSS_LANES;

/// Adds one random operation on one of `types`, and makes its result available.
fn step(b: &mut Builder, types: &[Type], area: &str) {
    let ty = match b.available.last().map(|last| last.ty) {
        Some(last) if last.total_bits() <= 256 && last.count() <= 16 && b.rng.bool() => last,
        _ => b.pick(types),
    };
    let families = match b.rng.u32(..16) {
        0 | 1 => return memory::access(b, area, ty),
        2..5 => RARE,
        5..9 if ty.is_vector() => ACROSS_LANES,
        _ => COMMON,
    };
    let families: Vec<_> = families.iter().filter(|family| (family.accepts)(ty)).collect();
    let family = b.pick(&families);
    let name = b.pick_word(family.names);
    let result = (family.write)(b, name, ty);
    b.available.push(result);
}

/// Only some results are observed, so that the others have one user, which may absorb them.
pub fn chain(b: &mut Builder, types: &[Type], len: usize) {
    let area = memory::filled_area(b);
    b.constant_percent = 40;
    b.available = types.iter().map(|&ty| b.input(ty)).collect();
    for left in (0..len).rev() {
        step(b, types, &area);
        if let Some(result) = b.available.last().cloned().filter(|_| left < 2 || b.one_in(4)) {
            b.observe(&result);
        }
    }
}

/// Distinct values in runs of varied density.
fn case_values(b: &mut Builder, bits: u32) -> Vec<i64> {
    let spare = 64 - bits.min(64);
    let mut values = Vec::new();
    for _ in 0..b.rng.u32(1..5) {
        let (far, step) = (b.rng.i64(..), b.pick(&[1, 1, 2, 5, 1000]));
        let mut next = b.pick(&[0, 2, -4, 30, 120, (i64::MAX >> spare).wrapping_sub(3), far]);
        for _ in 0..b.pick(&[1, 3, 5, 9, 20]) {
            values.push(next << spare >> spare);
            next = next.wrapping_add(b.rng.i64(1..=step));
        }
    }
    values.sort_unstable();
    values.dedup();
    values
}

/// A switch that is tried on its own cases and on their neighbours.
pub fn switch(b: &mut Builder, ty: Type) {
    let (values, is_complete, targets) = (case_values(b, ty.bits()), b.one_in(4), b.pick(&[1, 2, 3, 12]));
    let (table, len) = (format!("@values{}", b.cases.len()), values.len());
    b.globals += &format!("{table} = constant [{len} x i64] [{}]\n", list(values.iter().map(|v| format!("i64 {v}"))));
    let row = b.untyped("mul i64 %a, 24");
    let round = b.untyped(format_args!("add i64 {row}, %b"));
    let index = b.untyped(format_args!("urem i64 {round}, {len}"));
    let entry = b.untyped(format_args!("getelementptr i64, ptr {table}, i64 {index}"));
    let mut value = b.emit(int(64), format_args!("load i64, ptr {entry}"));
    if !is_complete {
        let third = b.untyped("urem i64 %c, 3");
        let distance = b.emit(int(64), format_args!("sub i64 {third}, 1"));
        value = b.binary("add", &value, &distance);
    }
    let value = b.cast(if ty.bits() < 64 { "trunc" } else { "sext" }, &value, ty);
    let cases: String = values.iter().map(|v| format!(" {ty} {v}, label %to{}", b.rng.u32(..targets))).collect();
    b.line(format_args!("switch {value}, label %default [{cases} ]"));
    for target in 0..targets {
        b.label(&format!("to{target}"));
        b.line("br label %join");
    }
    b.label("default");
    b.line(if is_complete { "unreachable" } else { "br label %join" });
    b.label("join");
    let incoming = (0..targets).map(|target| format!("[{target}, %to{target}]"));
    let incoming = list(incoming.chain((!is_complete).then(|| "[-1, %default]".into())));
    let taken = b.emit(int(32), format_args!("phi i32 {incoming}"));
    b.observe(&taken);
}

/// A variable lives in an alloca. Promoting the allocas gives phis, with cycles where variables are rotated.
#[derive(Clone)]
struct Variable {
    ty: Type,
    slot: String,
}

impl Variable {
    fn new(b: &mut Builder, initial: &Value) -> Self {
        let variable = Self { ty: initial.ty, slot: b.untyped(format_args!("alloca {}", initial.ty)) };
        variable.set(b, initial);
        variable
    }

    fn get(&self, b: &mut Builder) -> Value {
        b.emit(self.ty, format_args!("load {}, ptr {}", self.ty, self.slot))
    }

    fn set(&self, b: &mut Builder, value: &Value) {
        b.line(format_args!("store {value}, ptr {}", self.slot));
    }
}

struct Flow<'a> {
    types: &'a [Type],
    variables: Vec<Variable>,
    /// Counts down on every backward edge.
    fuel: Variable,
    area: String,
    blocks: u32,
}

/// Blocks that branch anywhere, so that loops may overlap and have several entries.
pub fn flow(b: &mut Builder, types: &[Type]) {
    let (area, fuel) = (memory::filled_area(b), Variable::new(b, &number(int(32), 20)));
    let variable = |b: &mut Builder| {
        let ty = b.pick(types);
        let initial = b.operand(ty);
        Variable::new(b, &initial)
    };
    let variables = (0..b.pick(&[3, 8, 16, 24, 48])).map(|_| variable(b)).collect();
    let flow = Flow { types, variables, fuel, area, blocks: b.rng.u32(2..12) };
    b.line("br label %block0");
    for block in 0..flow.blocks {
        b.label(&format!("block{block}"));
        flow.body(b);
        flow.terminator(b, block);
    }
    b.label(&format!("block{}", flow.blocks));
    for variable in &flow.variables {
        let value = variable.get(b);
        b.observe(&value);
    }
}

impl Flow<'_> {
    fn body(&self, b: &mut Builder) {
        b.available = (0..5).map(|_| b.pick(&self.variables).get(b)).collect();
        for _ in 0..b.rng.u32(..7) {
            match b.rng.u32(..10) {
                0 => {
                    let argument = b.operand(int(64));
                    let result = b.emit(int(64), format_args!("call i64 @mix({argument})"));
                    b.available.push(result);
                }
                1 | 2 => self.rotate(b),
                _ => step(b, self.types, &self.area),
            }
            let result = b.available[b.available.len() - 1].clone();
            if let Some(variable) = self.some_of_type(b, result.ty).first().filter(|_| !b.one_in(3)) {
                variable.set(b, &result);
            }
        }
    }

    fn some_of_type(&self, b: &mut Builder, ty: Type) -> Vec<&Variable> {
        let mut found: Vec<_> = self.variables.iter().filter(|variable| variable.ty == ty).collect();
        b.rng.shuffle(&mut found);
        found.truncate(b.rng.usize(2..8));
        found
    }

    fn rotate(&self, b: &mut Builder) {
        let ty = b.pick(self.types);
        let ring = self.some_of_type(b, ty);
        let values: Vec<_> = ring.iter().map(|variable| variable.get(b)).collect();
        ring.iter().zip(values.iter().cycle().skip(1)).for_each(|(variable, value)| variable.set(b, value));
    }

    fn terminator(&self, b: &mut Builder, block: u32) {
        let mut targets = [block + 1, b.rng.u32(..=self.blocks), b.rng.u32(block + 1..=self.blocks)];
        if targets[1] <= block {
            let (fuel, rest) = (self.fuel.get(b), b.fresh_name());
            let less = b.binary("add", &fuel, &number(fuel.ty, -1));
            self.fuel.set(b, &less);
            let has_fuel = b.compare("sgt", &less, &number(fuel.ty, 0));
            b.line(format_args!("br {has_fuel}, label {rest}, label %block{}", block + 1));
            b.label(&rest);
        }
        b.rng.shuffle(&mut targets[..2]);
        let labels = targets.map(|target| format!("%block{target}"));
        let [first, second, _] = &labels;
        match b.rng.u32(..10) {
            0 => b.line(format_args!("br label %block{}", block + 1)),
            1 | 2 => {
                let (value, len) = (b.below(int(32), 8), b.rng.u32(1..8));
                let cases: String = (0..len).map(|case| format!(" i32 {case}, label {}", b.pick(&labels))).collect();
                b.line(format_args!("switch {value}, label {first} [{cases} ]"));
            }
            3 => {
                let (condition, function) = (self.condition(b), b.cases.len());
                let [then, other] = [first, second].map(|to| format!("ptr blockaddress(@case{function}, {to})"));
                let address = b.untyped(format_args!("select {condition}, {then}, {other}"));
                b.line(format_args!("indirectbr ptr {address}, [label {first}, label {second}]"));
            }
            4 => {
                let (argument, pad) = (b.variable(int(64)), b.fresh_name());
                b.line(format_args!("invoke void @throw_sometimes({argument}) to label {first} unwind label {pad}"));
                b.label(&pad);
                let thrown = b.untyped("landingpad {ptr, i32} catch ptr null");
                let exception = b.untyped(format_args!("extractvalue {{ptr, i32}} {thrown}, 0"));
                b.untyped(format_args!("call ptr @__cxa_begin_catch(ptr {exception})"));
                b.line("call void @__cxa_end_catch()");
                b.line(format_args!("br label {second}"));
            }
            _ => {
                let condition = self.condition(b);
                b.line(format_args!("br {condition}, label {first}, label {second}"));
            }
        }
    }

    fn condition(&self, b: &mut Builder) -> Value {
        let ty = b.pick(self.types).lane();
        let predicate = b.pick_word(if ty.is_int() { "eq ne ult ugt slt sge" } else { "oeq une olt uge one ord" });
        let (lhs, rhs) = (b.variable(ty), b.operand(ty));
        let compared = b.compare(predicate, &lhs, &rhs);
        if !b.one_in(3) {
            return compared;
        }
        let (op, other) = (b.pick_word("and or xor"), self.condition(b));
        b.binary(op, &compared, &other)
    }
}

//! Writes the text of a module of cases.
//!
//! A case is a function of three small numbers and a buffer. The numbers choose its inputs from tables of edge and
//! random values. It writes its results to the buffer, and returns how many bytes they take.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use fastrand::Rng;

use crate::types::{Type, int, pick};

/// More than any of a case's numbers plus the lanes of any vector.
const TABLE_LEN: u32 = 96;
const BUFFER_BYTES: u32 = 1 << 14;

const PRELUDE: &str = "\
declare i64 @mix(i64)
declare void @fill(ptr, i64, i64)
declare i32 @bcmp(ptr, ptr, i64)
declare void @throw_sometimes(i64)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
";

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub name: String,
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

pub struct Builder {
    pub rng: Rng,
    /// The text of each finished case.
    pub cases: Vec<String>,
    /// Declarations and data for the cases.
    pub globals: String,
    /// Functions that the cases call, which are compiled apart from them.
    pub callees: String,
    /// The values that an operand may reuse.
    pub available: Vec<Value>,
    /// How often, in a hundred, an operand is a constant.
    pub constant_percent: u32,
    /// The type of each table's values, and the type that they are stored as.
    tables: BTreeSet<(Type, Type)>,
    body: String,
    names: u32,
    inputs: usize,
    used_bytes: u32,
}

impl Builder {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            cases: Vec::new(),
            globals: String::new(),
            callees: String::new(),
            available: Vec::new(),
            constant_percent: 0,
            tables: BTreeSet::new(),
            body: String::new(),
            names: 0,
            inputs: 0,
            used_bytes: 0,
        }
    }

    pub fn case(&mut self, write: impl FnOnce(&mut Self)) {
        (self.names, self.inputs, self.used_bytes, self.constant_percent) = (0, 0, 0, 25);
        self.available.clear();
        write(self);
        assert!(self.used_bytes < BUFFER_BYTES);
        let (number, body) = (self.cases.len(), std::mem::take(&mut self.body));
        let personality = if body.contains("landingpad") { " personality ptr @__gxx_personality_v0" } else { "" };
        self.cases.push(format!(
            "define i32 @case{number}(i64 %a, i64 %b, i64 %c, ptr %out) #0{personality} {{\n{body}  ret i32 {}\n}}\n",
            self.used_bytes
        ));
    }

    /// The module of cases, without its attribute group `#0`.
    pub fn module(&mut self) -> String {
        let mut text = format!("{PRELUDE}{}{}", self.globals, self.cases.concat());
        for &(ty, stored) in &self.tables {
            let entry = |kind| format!("{stored} {}", ty.edge_lane(&mut self.rng, kind, stored.bits()));
            let entries = (0..TABLE_LEN).map(entry).collect::<Vec<_>>().join(", ");
            writeln!(text, "@{ty}.{stored} = private constant [{TABLE_LEN} x {stored}] [{entries}], align 64").unwrap();
        }
        let list: String = (0..self.cases.len()).map(|number| format!("ptr @case{number}, ")).collect();
        text + &format!("@cases = constant [{} x ptr] [{list}ptr null]\n", self.cases.len() + 1)
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        pick(&mut self.rng, items)
    }

    pub fn pick_word<'a>(&mut self, words: &'a str) -> &'a str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
    }

    pub fn line(&mut self, text: impl Display) {
        writeln!(self.body, "  {text}").unwrap();
    }

    pub fn label(&mut self, name: &str) {
        writeln!(self.body, "{}:", name.trim_start_matches('%')).unwrap();
    }

    pub fn fresh_name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    /// Adds an instruction whose result is a pointer or an aggregate, and returns its name.
    pub fn untyped(&mut self, text: impl Display) -> String {
        let name = self.fresh_name();
        self.line(format_args!("{name} = {text}"));
        name
    }

    pub fn emit(&mut self, ty: Type, text: impl Display) -> Value {
        Value { ty, name: self.untyped(text) }
    }

    pub fn binary(&mut self, op: &str, lhs: &Value, rhs: &Value) -> Value {
        self.emit(lhs.ty, format_args!("{op} {lhs}, {}", rhs.name))
    }

    pub fn compare(&mut self, predicate: &str, lhs: &Value, rhs: &Value) -> Value {
        let op = if lhs.ty.is_int() { "icmp" } else { "fcmp" };
        self.emit(lhs.ty.with_lane(int(1)), format_args!("{op} {predicate} {lhs}, {}", rhs.name))
    }

    pub fn select(&mut self, condition: &Value, then: &Value, otherwise: &Value) -> Value {
        self.emit(then.ty, format_args!("select {condition}, {then}, {otherwise}"))
    }

    pub fn cast(&mut self, op: &str, value: &Value, ty: Type) -> Value {
        if value.ty == ty { value.clone() } else { self.emit(ty, format_args!("{op} {value} to {ty}")) }
    }

    pub fn resize(&mut self, value: &Value, ty: Type) -> Value {
        let op = if ty.bits() < value.ty.bits() { "trunc" } else { self.pick_word("zext sext") };
        self.cast(op, value, ty)
    }

    pub fn intrinsic(&mut self, ty: Type, name: &str, args: &[&Value]) -> Value {
        self.emit(ty, format_args!("call {ty} @llvm.{name}({})", list(args)))
    }

    pub fn constant(&mut self, ty: Type) -> Value {
        let same = self.rng.bool().then(|| ty.random_lane(&mut self.rng));
        Value { ty, name: ty.constant(|| same.clone().unwrap_or_else(|| ty.random_lane(&mut self.rng))) }
    }

    /// A value from a table. An integer may be cut from a wider one, which leaves garbage above it.
    pub fn input(&mut self, ty: Type) -> Value {
        let has_garbage = ty.is_int() && ty.bits() < 64 && !ty.is_vector() && self.rng.bool();
        let stored = if has_garbage { int(64) } else { ty.container() };
        self.tables.insert((ty.lane(), stored.lane()));
        let mut index = Value { ty: int(64), name: ["%a", "%b", "%c"][self.inputs % 3].into() };
        self.inputs += 1;
        let is_aligned = ty.is_vector() && self.one_in(5);
        if is_aligned {
            index = self.binary("and", &index, &number(int(64), -(128 / i64::from(stored.bits().min(128)))));
        }
        let address = self.untyped(format_args!("getelementptr {1}, ptr @{0}.{1}, {index}", ty.lane(), stored.lane()));
        let align = if is_aligned { 16 } else { 1 };
        let loaded = self.emit(stored, format_args!("load {stored}, ptr {address}, align {align}"));
        self.cast("trunc", &loaded, ty)
    }

    pub fn wants_constant(&mut self) -> bool {
        self.rng.u32(..100) < self.constant_percent
    }

    /// An earlier result, most often a recent one, or else an input.
    pub fn variable(&mut self, ty: Type) -> Value {
        let known: Vec<Value> = self.available.iter().rev().filter(|value| value.ty == ty).cloned().collect();
        match self.rng.u32(..8) {
            _ if known.is_empty() => self.input(ty),
            0 => self.input(ty),
            1..4 => known[0].clone(),
            _ => self.pick(&known),
        }
    }

    pub fn operand(&mut self, ty: Type) -> Value {
        if self.wants_constant() { self.constant(ty) } else { self.variable(ty) }
    }

    /// An unsigned operand below `limit`, which must not exceed the number of values of the type.
    pub fn below(&mut self, ty: Type, limit: u32) -> Value {
        if self.wants_constant() {
            let same = self.rng.bool().then(|| self.rng.u32(..limit));
            return Value { ty, name: ty.constant(|| same.unwrap_or_else(|| self.rng.u32(..limit)).to_string()) };
        }
        if ty.is_vector() && self.one_in(3) {
            let lane = self.below(ty.lane(), limit);
            return self.splat(&lane, ty);
        }
        let value = self.variable(ty);
        if limit.is_power_of_two() {
            return self.binary("and", &value, &number(ty, i64::from(limit) - 1));
        }
        let low = self.binary("and", &value, &number(ty, i64::from(limit.next_power_of_two()) - 1));
        self.intrinsic(ty, "umin", &[&low, &number(ty, i64::from(limit) - 1)])
    }

    pub fn splat(&mut self, lane: &Value, ty: Type) -> Value {
        let first = self.emit(ty, format_args!("insertelement {ty} poison, {lane}, i32 0"));
        self.emit(ty, format_args!("shufflevector {first}, {ty} poison, {} zeroinitializer", ty.with_lane(int(32))))
    }

    /// Replaces each NaN, whose sign and payload are free, by a number that is unlikely to arise otherwise.
    pub fn without_nan(&mut self, value: Value) -> Value {
        if value.ty.is_int() {
            return value;
        }
        let is_nan = self.compare("uno", &value, &value);
        self.select(&is_nan, &Value { ty: value.ty, name: value.ty.power_of_two(13) }, &value)
    }

    /// The address of the next `bytes` of the buffer, all of which are compared. It is aligned to 16 bytes.
    pub fn reserve(&mut self, bytes: u32) -> String {
        let offset = self.reserve_offset(bytes);
        self.untyped(format_args!("getelementptr i8, ptr %out, i64 {offset}"))
    }

    pub fn reserve_offset(&mut self, bytes: u32) -> u32 {
        let offset = self.used_bytes;
        self.used_bytes += bytes.next_multiple_of(16);
        offset
    }

    pub fn observe(&mut self, value: &Value) {
        let stored = self.resize(value, value.ty.container());
        let address = self.reserve(stored.ty.total_bits() / 8);
        self.line(format_args!("store {stored}, ptr {address}, align 16"));
    }
}

/// An integer, in every lane.
pub fn number(ty: Type, value: i64) -> Value {
    Value { ty, name: ty.constant(|| value.to_string()) }
}

pub fn zero(ty: Type) -> Value {
    Value { ty, name: "zeroinitializer".into() }
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

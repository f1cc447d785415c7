//! Queries in SMT-LIB 2, and the values in a solver's reply. Every name in a query is a letter and a number.

use std::fmt::Write;

use palisade_ir::FloatKind;
use palisade_semantics::{Bits, Format, Primitive, Rounding};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::{Symbol, symbol};
use super::{Assignment, Op, Term, Traits};

/// How a formula is put to the solver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Exact,
    /// Costly arithmetic is any function at all. If that has no solution then neither has the formula.
    Abstract,
    /// It must hold for all choices of the source, each with its own witnesses.
    Quantified,
}

pub struct Query<'t> {
    pub text: String,
    /// The choices, inputs and applications whose values are asked for.
    unknowns: Vec<Term<'t>>,
    /// Those, and their arguments, in the order of the reply.
    asked: Vec<Term<'t>>,
}

struct Writer {
    reading: Reading,
    declarations: String,
    functions: FxHashMap<Symbol, usize>,
    /// What must hold of auxiliary constants.
    definitions: String,
    has_floats: bool,
}

impl<'t> Query<'t> {
    pub fn new(formula: Term<'t>, reading: Reading) -> Self {
        let is_bound =
            |term: &Term<'_>| reading == Reading::Quantified && term.has(Traits::SOURCE_CHOICE | Traits::WITNESS);
        let (inner, outer): (Vec<_>, Vec<_>) =
            formula.parts(Traits::ANY).into_iter().filter(|term| !term.is_constant()).partition(is_bound);
        let is_unknown = |term: &Term<'_>| matches!(term.op(), Op::Apply(_) | Op::Choice(_));
        let unknowns: Vec<_> =
            outer.iter().copied().filter(|term| reading != Reading::Abstract && is_unknown(term)).collect();
        let mut seen = FxHashSet::default();
        let asked = unknowns.iter().flat_map(|&term| term.args().into_iter().chain([term]));
        let asked: Vec<_> = asked.filter(|&term| !term.is_constant() && seen.insert(term)).collect();

        let mut writer = Writer {
            reading,
            declarations: String::new(),
            functions: FxHashMap::default(),
            definitions: String::new(),
            has_floats: false,
        };
        let mut body = writer.bindings(&outer);
        for &term in &asked {
            let _ = writeln!(writer.declarations, "(declare-const v{} {})", term.id, sort(term.width()));
            let _ = writeln!(writer.definitions, "(= v{0} t{0})", term.id);
        }
        let _ = write!(body, "(and true {}", std::mem::take(&mut writer.definitions));
        let (variables, inner): (Vec<_>, Vec<_>) = inner.into_iter().partition(|term| term.args().is_empty());
        let mut open = outer.len() + inner.len() + 1;
        for (quantifier, traits) in [("forall", Traits::SOURCE_CHOICE), ("exists", Traits::WITNESS)] {
            let bound = variables.iter().filter(|term| term.has(traits));
            let list: String = bound.map(|term| format!("(t{} {})", term.id, sort(term.width()))).collect();
            if !list.is_empty() {
                let _ = writeln!(body, "({quantifier} ({list})");
                open += 1;
            }
        }
        body += &writer.bindings(&inner);

        let has_functions = writer.functions.keys().any(|symbol| symbol.1.len() > 1);
        let logic = match (writer.has_floats || reading == Reading::Quantified, has_functions) {
            (true, _) => "ALL",
            (false, true) => "QF_UFBV",
            (false, false) => "QF_BV",
        };
        let mut text = format!(
            "(set-option :produce-models true)\n(set-logic {logic})\n{}(assert {body} {}{})\n(check-sat)\n",
            writer.declarations,
            name(formula),
            ")".repeat(open),
        );
        if !asked.is_empty() {
            let _ = writeln!(
                text,
                "(get-value ({}))",
                String::from_iter(asked.iter().map(|term| format!("v{} ", term.id)))
            );
        }
        Self { text, unknowns, asked }
    }

    /// Reads what follows `sat`. `None` if a value is missing.
    pub fn assignment(&self, reply: &str) -> Option<Assignment<'t>> {
        let words = reply.split(|letter: char| letter.is_whitespace() || letter == '(' || letter == ')');
        let mut numbers = words.filter_map(read_number);
        let mut values = FxHashMap::default();
        for &term in &self.asked {
            values.insert(term, term.terms.limbs(term.width(), &numbers.next()?));
        }
        let mut assignment = Assignment::default();
        for &term in &self.unknowns {
            let args: Vec<_> = term.args().iter().map(|arg| *values.get(arg).unwrap_or(arg)).collect();
            assignment.set(term, &args, values[&term]);
        }
        Some(assignment)
    }
}

fn read_number(word: &str) -> Option<Vec<u64>> {
    let (digits, digit_bits) = match word {
        "true" => ("1", 1),
        "false" => ("0", 1),
        _ => word.strip_prefix("#b").map(|digits| (digits, 1)).or(word.strip_prefix("#x").map(|digits| (digits, 4)))?,
    };
    let limbs = digits.as_bytes().rchunks(64 / digit_bits);
    limbs.map(|limb| u64::from_str_radix(str::from_utf8(limb).ok()?, 1 << digit_bits).ok()).collect()
}

/// A term of one bit is a Boolean.
fn sort(width: u32) -> String {
    if width == 1 { "Bool".into() } else { format!("(_ BitVec {width})") }
}

fn name(term: Term<'_>) -> String {
    match (term.known(), term.to_limbs()) {
        (Some(value), _) if term.width() == 1 => (value == 1).to_string(),
        (Some(value), _) => format!("(_ bv{value} {})", term.width()),
        (None, Some(limbs)) => {
            let digits = (0..term.width() as usize)
                .rev()
                .map(|bit| if limbs[bit / 64] >> (bit % 64) & 1 == 1 { '1' } else { '0' });
            format!("#b{}", String::from_iter(digits))
        }
        (None, None) => format!("t{}", term.id),
    }
}

fn as_vector(term: Term<'_>) -> String {
    if term.width() == 1 { format!("(ite {} #b1 #b0)", name(term)) } else { name(term) }
}

fn from_vector(width: u32, expression: String) -> String {
    if width == 1 { format!("(= #b1 {expression})") } else { expression }
}

fn to_float(kind: FloatKind) -> String {
    let format = Format::of(kind);
    format!("(_ to_fp {} {})", format.exponent_bits, format.fraction_bits + 1)
}

impl Writer {
    /// Leaves a parenthesis open for each term.
    fn bindings(&mut self, terms: &[Term<'_>]) -> String {
        terms.iter().map(|&term| format!("(let ((t{} {}))\n", term.id, self.expression(term))).collect()
    }

    fn expression(&mut self, term: Term<'_>) -> String {
        let (op, width, args) = (term.op(), term.width(), term.args());
        let list = |spell: fn(Term<'_>) -> String| Vec::from_iter(args.iter().map(|&arg| spell(arg))).join(" ");
        let direct = |operator: &str| format!("({operator} {})", list(name));
        let test = |operator: &str| format!("({operator} {})", list(as_vector));
        let vector = |operator: &str| from_vector(width, test(operator));
        let logical = |operator: &str| if width == 1 { direct(operator) } else { direct(&format!("bv{operator}")) };
        match op {
            _ if op.is_costly() && self.reading == Reading::Abstract => self.unknown(term),
            Op::Constant(_) | Op::Large(_) => name(term),
            Op::Choice(_) | Op::Apply(_) => self.unknown(term),
            Op::Not => logical("not"),
            Op::And => logical("and"),
            Op::Or => logical("or"),
            Op::Xor => logical("xor"),
            Op::Add => vector("bvadd"),
            Op::Sub => vector("bvsub"),
            Op::Mul => vector("bvmul"),
            Op::UDiv => vector("bvudiv"),
            Op::URem => vector("bvurem"),
            Op::SDiv => vector("bvsdiv"),
            Op::SRem => vector("bvsrem"),
            Op::Shl => vector("bvshl"),
            Op::LShr => vector("bvlshr"),
            Op::AShr => vector("bvashr"),
            Op::Equal => direct("="),
            Op::Ult => test("bvult"),
            Op::Slt => test("bvslt"),
            Op::UMulOverflows | Op::SMulOverflows => {
                let kind = if op == Op::UMulOverflows { "zero" } else { "sign" };
                let widen = |narrow: String| format!("((_ {kind}_extend {}) {narrow})", args[0].width());
                let [a, b] = [args[0], args[1]].map(|arg| widen(as_vector(arg)));
                format!("(distinct (bvmul {a} {b}) {})", widen(test("bvmul")))
            }
            Op::Select => direct("ite"),
            Op::Extract(low) => vector(&format!("(_ extract {} {low})", low + width - 1)),
            Op::Concat => vector("concat"),
            Op::SExt => vector(&format!("(_ sign_extend {})", width - args[0].width())),
            Op::Float(primitive, kind) => self.float(term, primitive, kind).unwrap_or_else(|| self.unknown(term)),
        }
    }

    fn unknown(&mut self, term: Term<'_>) -> String {
        let next = self.functions.len();
        let index = *self.functions.entry(symbol(term)).or_insert_with_key(|(_, widths)| {
            let params = Vec::from_iter(widths[1..].iter().map(|&width| sort(width))).join(" ");
            let _ = writeln!(self.declarations, "(declare-fun f{next} ({params}) {})", sort(widths[0]));
            next
        });
        let args: String = term.args().iter().map(|&arg| format!(" {}", name(arg))).collect();
        if args.is_empty() { format!("f{index}") } else { format!("(f{index}{args})") }
    }

    /// `None` for what the theory of floating point lacks.
    fn float(&mut self, term: Term<'_>, primitive: Primitive, kind: FloatKind) -> Option<String> {
        let result = primitive.result_kind(kind).unwrap_or(kind);
        let is_bound = self.reading == Reading::Quantified && term.has(Traits::SOURCE_CHOICE | Traits::WITNESS);
        if is_bound || [kind, result].contains(&FloatKind::X86Fp80) {
            return None;
        }
        let operands: String = term.args().iter().map(|&arg| format!(" ({} {})", to_float(kind), name(arg))).collect();
        let operator = match primitive {
            Primitive::Add => "fp.add RNE".into(),
            Primitive::Sub => "fp.sub RNE".into(),
            Primitive::Mul => "fp.mul RNE".into(),
            Primitive::Div => "fp.div RNE".into(),
            Primitive::Fma => "fp.fma RNE".into(),
            Primitive::Sqrt => "fp.sqrt RNE".into(),
            Primitive::Round(rounding) => format!("fp.roundToIntegral {}", rounding_mode(rounding)),
            Primitive::Convert(_) | Primitive::FromInt { signed: true } => format!("{} RNE", to_float(result)),
            Primitive::FromInt { signed: false } => {
                format!("{} RNE", to_float(kind).replace("to_fp", "to_fp_unsigned"))
            }
            Primitive::ToInt { signed, width } => format!("(_ fp.to_{}bv {width}) RTZ", if signed { 's' } else { 'u' }),
            _ => return None,
        };
        self.has_floats = true;
        let expression = match primitive {
            Primitive::ToInt { width, .. } => return Some(from_vector(width, format!("({operator}{operands})"))),
            Primitive::FromInt { .. } => format!("({operator} {})", as_vector(term.args()[0])),
            _ => format!("({operator}{operands})"),
        };
        // The standard has no way from a number to its bits, so the bits are named and then constrained.
        let _ = writeln!(self.declarations, "(declare-const b{} {})", term.id, sort(term.width()));
        let (id, nan) = (term.id, name(term.like(Format::of(result).nan())));
        let _ = writeln!(
            self.definitions,
            "(let ((e {expression})) (ite (fp.isNaN e) (= b{id} {nan}) (= ({} b{id}) e)))",
            to_float(result)
        );
        Some(format!("b{}", term.id))
    }
}

fn rounding_mode(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Down => "RTN",
        Rounding::Up => "RTP",
        Rounding::TowardZero => "RTZ",
        Rounding::TiesToEven => "RNE",
        Rounding::TiesAway => "RNA",
    }
}

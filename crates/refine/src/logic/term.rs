//! Terms: a graph in which equal expressions are one node.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitOr};

use palisade_ir::FloatKind;
use palisade_semantics::{Bits, Primitive};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::simplify;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(u128),
    /// A constant too large for that, by its index.
    Large(u32),
    Choice(u32),
    /// A function that the solver may define as it likes, by the index of its name. An input is one without arguments.
    Apply(u32),
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    Shl,
    LShr,
    AShr,
    Equal,
    Ult,
    Slt,
    UMulOverflows,
    SMulOverflows,
    Select,
    /// From this bit up.
    Extract(u32),
    Concat,
    SExt,
    Float(Primitive, FloatKind),
}

impl Op {
    pub fn is_costly(self) -> bool {
        use Op::*;
        matches!(self, Mul | UDiv | URem | SDiv | SRem | UMulOverflows | SMulOverflows | Float(..))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    #[default]
    Source,
    Target,
}

/// A value that one of the two functions is free to pick.
#[derive(Clone, Copy)]
pub struct Choice<'t> {
    pub side: Side,
    /// Whether it is picked anew at each use.
    pub is_undef: bool,
    /// What a run of the program would pick, or the input that it stands in for. Choices of the two sides that have
    /// the same hint are likely to correspond.
    pub hint: Term<'t>,
}

bitflags::bitflags! {
    /// What a term has somewhere inside it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Traits: u8 {
        const ANY = 1;
        const UNDEF = 2;
        const SOURCE_CHOICE = 4;
        /// An input that names a place where memory differs. It may depend on the choices of the source.
        const WITNESS = 8;
        /// An input that stands for the address of a local of the source.
        const PLACEMENT = 16;
        /// A result that fast-math flags let differ from the exact one.
        const LOOSE = 32;
        /// Arithmetic that solvers find hard.
        const COSTLY = 64;
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    op: Op,
    width: u32,
    args: SmallVec<[u32; 3]>,
}

#[derive(Default)]
struct Tables {
    nodes: Vec<(Node, Traits)>,
    /// From each expression that was asked for to its simplest form.
    simplest: FxHashMap<Node, u32>,
    names: FxHashMap<Box<str>, u32>,
    large: Vec<Vec<u64>>,
    large_indices: FxHashMap<Vec<u64>, u32>,
    choices: Vec<(Side, bool, u32)>,
    /// For each side, the terms that it has computed.
    computed: [FxHashSet<u32>; 2],
}

#[derive(Default)]
pub struct Terms {
    tables: RefCell<Tables>,
    /// The side that is running, and so making choices.
    side: Cell<Option<Side>>,
}

#[derive(Clone, Copy)]
pub struct Term<'t> {
    pub terms: &'t Terms,
    /// Greater than those of its arguments.
    pub id: u32,
}

impl Terms {
    /// Does the work of one side.
    pub fn as_side<T>(&self, side: Side, work: impl FnOnce() -> T) -> T {
        self.side.set(Some(side));
        let result = work();
        self.side.set(None);
        result
    }

    pub(super) fn side(&self) -> Side {
        self.side.get().unwrap_or_default()
    }

    fn computed(&self, id: u32) -> Term<'_> {
        if let Some(side) = self.side.get() {
            self.tables.borrow_mut().computed[side as usize].insert(id);
        }
        Term { terms: self, id }
    }

    pub fn count(&self) -> usize {
        self.tables.borrow().simplest.len()
    }

    pub fn number(&self, width: u32, value: u128) -> Term<'_> {
        self.node(Op::Constant(value & (u128::MAX >> 128u32.saturating_sub(width))), width, &[], Traits::ANY)
    }

    pub fn truth(&self, value: bool) -> Term<'_> {
        self.number(1, value.into())
    }

    /// The low `width` bits of `limbs`, which has the lowest first.
    pub fn limbs(&self, width: u32, limbs: &[u64]) -> Term<'_> {
        let mut limbs = limbs.to_vec();
        limbs.resize(width.div_ceil(64) as usize, 0);
        *limbs.last_mut().expect("a width is not zero") &= u64::MAX >> (width.wrapping_neg() % 64);
        if limbs.iter().skip(2).all(|&limb| limb == 0) {
            return self.number(width, u128::from(limbs[0]) | u128::from(*limbs.get(1).unwrap_or(&0)) << 64);
        }
        let index = {
            let Tables { large, large_indices, .. } = &mut *self.tables.borrow_mut();
            *large_indices.entry(limbs).or_insert_with_key(|limbs| {
                large.push(limbs.clone());
                large.len() as u32 - 1
            })
        };
        self.node(Op::Large(index), width, &[], Traits::ANY)
    }

    /// An unknown function. Its name and the widths together identify it.
    pub fn apply<'t>(&'t self, name: &str, width: u32, args: &[Term<'t>]) -> Term<'t> {
        self.marked(name, width, args, Traits::ANY)
    }

    pub fn input(&self, name: &str, width: u32) -> Term<'_> {
        self.apply(name, width, &[])
    }

    pub fn marked<'t>(&'t self, name: &str, width: u32, args: &[Term<'t>], traits: Traits) -> Term<'t> {
        let index = {
            let names = &mut self.tables.borrow_mut().names;
            let next = names.len() as u32;
            names.get(name).copied().unwrap_or_else(|| *names.entry(name.into()).or_insert(next))
        };
        self.computed(self.node(Op::Apply(index), width, args, traits).id)
    }

    pub fn choice<'t>(&'t self, choice: Choice<'t>) -> Term<'t> {
        let index = {
            let choices = &mut self.tables.borrow_mut().choices;
            choices.push((choice.side, choice.is_undef, choice.hint.id));
            choices.len() as u32 - 1
        };
        let mut traits = Traits::ANY;
        traits.set(Traits::UNDEF, choice.is_undef);
        traits.set(Traits::SOURCE_CHOICE, choice.side == Side::Source);
        self.node(Op::Choice(index), choice.hint.width(), &[], traits)
    }

    pub fn any<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        conditions.into_iter().fold(self.truth(false), BitOr::bitor)
    }

    pub fn all<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        conditions.into_iter().fold(self.truth(true), BitAnd::bitand)
    }

    /// The simplest form that the rules find for an expression.
    pub(super) fn make<'t>(&'t self, op: Op, width: u32, args: &[Term<'t>]) -> Term<'t> {
        let key = Node { op, width, args: args.iter().map(|arg| arg.id).collect() };
        let known = self.tables.borrow().simplest.get(&key).copied();
        if let Some(id) = known {
            return self.computed(id);
        }
        let traits = if op.is_costly() { Traits::COSTLY } else { Traits::ANY };
        let term = simplify::simplify(op, width, args).unwrap_or_else(|| self.node(op, width, args, traits));
        self.tables.borrow_mut().simplest.insert(key, term.id);
        self.computed(term.id)
    }

    fn node<'t>(&'t self, op: Op, width: u32, args: &[Term<'t>], traits: Traits) -> Term<'t> {
        let node = Node { op, width, args: args.iter().map(|arg| arg.id).collect() };
        let Tables { nodes, simplest, .. } = &mut *self.tables.borrow_mut();
        let id = *simplest.entry(node).or_insert_with_key(|node| {
            let traits = args.iter().fold(traits | Traits::ANY, |traits, arg| traits | nodes[arg.id as usize].1);
            nodes.push((node.clone(), traits));
            nodes.len() as u32 - 1
        });
        Term { terms: self, id }
    }
}

impl<'t> Term<'t> {
    pub fn op(self) -> Op {
        self.terms.tables.borrow().nodes[self.id as usize].0.op
    }

    pub(super) fn node_width(self) -> u32 {
        self.terms.tables.borrow().nodes[self.id as usize].0.width
    }

    pub fn args(self) -> SmallVec<[Self; 3]> {
        let tables = self.terms.tables.borrow();
        tables.nodes[self.id as usize].0.args.iter().map(|&id| Self { id, ..self }).collect()
    }

    /// The arguments, if this is the operation.
    pub fn as_op<const N: usize>(self, op: Op) -> Option<[Self; N]> {
        if self.op() == op { self.args()[..].try_into().ok() } else { None }
    }

    pub fn has(self, traits: Traits) -> bool {
        self.terms.tables.borrow().nodes[self.id as usize].1.intersects(traits)
    }

    /// Whether both sides have computed it.
    pub(super) fn is_common(self) -> bool {
        self.terms.tables.borrow().computed.iter().all(|side| side.contains(&self.id))
    }

    pub fn is_constant(self) -> bool {
        matches!(self.op(), Op::Constant(_) | Op::Large(_))
    }

    /// The value of a constant, lowest limb first.
    pub fn to_limbs(self) -> Option<Vec<u64>> {
        let mut limbs = match self.op() {
            Op::Constant(value) => vec![value as u64, (value >> 64) as u64],
            Op::Large(index) => self.terms.tables.borrow().large[index as usize].clone(),
            _ => return None,
        };
        limbs.resize(self.width().div_ceil(64) as usize, 0);
        Some(limbs)
    }

    pub fn as_choice(self) -> Option<Choice<'t>> {
        let Op::Choice(index) = self.op() else { return None };
        let (side, is_undef, id) = self.terms.tables.borrow().choices[index as usize];
        Some(Choice { side, is_undef, hint: Self { id, ..self } })
    }

    /// A new undef, with this as its hint.
    pub fn undef(self) -> Self {
        self.terms.choice(Choice { side: self.terms.side(), is_undef: true, hint: self })
    }

    /// The same operation on other arguments.
    pub fn with_args(self, args: &[Self]) -> Self {
        match self.op() {
            _ if args.is_empty() => self,
            op @ Op::Apply(_) => self.terms.node(op, self.width(), args, Traits::ANY),
            op => self.terms.make(op, self.width(), args),
        }
    }

    /// This term and all inside it that have one of the traits, each after its arguments.
    pub fn parts(self, traits: Traits) -> Vec<Self> {
        let (mut seen, mut stack, mut parts) = (FxHashSet::default(), vec![self], Vec::new());
        while let Some(term) = stack.pop() {
            if term.has(traits) && seen.insert(term) {
                parts.push(term);
                stack.extend(term.args());
            }
        }
        parts.sort_unstable_by_key(|term| term.id);
        parts
    }

    /// Applies `leaf` to each term that a tree of selects can yield, and selects among the results.
    pub fn by_cases(self, mut leaf: impl FnMut(Self) -> Self) -> Self {
        self.cases(&mut leaf, &mut FxHashMap::default())
    }

    fn cases(self, leaf: &mut dyn FnMut(Self) -> Self, done: &mut FxHashMap<Self, Self>) -> Self {
        if let Some(&result) = done.get(&self) {
            return result;
        }
        let result = match self.as_op(Op::Select) {
            Some([condition, then, otherwise]) => condition.select(then.cases(leaf, done), otherwise.cases(leaf, done)),
            None => leaf(self),
        };
        done.insert(self, result);
        result
    }

    /// The terms that a tree of selects can yield.
    pub fn leaves(self) -> Vec<Self> {
        let mut leaves = Vec::new();
        self.by_cases(|leaf| {
            leaves.push(leaf);
            leaf
        });
        leaves
    }

    /// The lowest bits, taken before sums and products are formed, where they are often known.
    pub fn low_bits(self, width: u32) -> Self {
        fn within<'t>(term: Term<'t>, width: u32, depth: u32) -> Term<'t> {
            match (term.op(), &term.args()[..]) {
                (op @ (Op::Add | Op::Sub | Op::Mul), &[a, b]) if depth > 0 => {
                    term.terms.make(op, width, &[within(a, width, depth - 1), within(b, width, depth - 1)])
                }
                _ => term.extract(0, width),
            }
        }
        within(self, width, 5)
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

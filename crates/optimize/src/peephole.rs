//! `peephole`: the table of rewrites that look at an instruction and at those that define its operands.
//!
//! A rule never adds an instruction, and never uses a value more often than before, since each use of undef may differ.
//! Each has a case of its name in `tests/optimize/peepholes.ll`, which the refinement checker proves.

mod arithmetic;
mod cast;
mod compare;
mod select;

use palisade_ir::{BinaryOp, CastOp, Flags, InstId, IntPredicate, Op, Type, Value};
use smallvec::SmallVec;

use crate::function::Function;

type Rule = fn(&Function, Node) -> Option<Rewrite>;

/// The first rule that matches wins. Later rules rely on the first to have put a constant on the right.
const RULES: &[(&str, Rule)] = &[
    ("constant-to-the-right", arithmetic::constant_to_the_right),
    ("neutral-operand", arithmetic::neutral_operand),
    ("absorbing-operand", arithmetic::absorbing_operand),
    ("same-operands", arithmetic::same_operands),
    ("two-constants", arithmetic::two_constants),
    ("add-then-subtract", arithmetic::add_then_subtract),
    ("multiply-then-divide", arithmetic::multiply_then_divide),
    ("shift-and-back", arithmetic::shift_and_back),
    ("multiply-to-shift", arithmetic::multiply_to_shift),
    ("divide-to-shift", arithmetic::divide_to_shift),
    ("remainder-to-mask", arithmetic::remainder_to_mask),
    ("add-float-zero", arithmetic::add_float_zero),
    ("zero-offset", arithmetic::zero_offset),
    ("compare-with-itself", compare::with_itself),
    ("compare-sum-with-addend", compare::sum_with_addend),
    ("compare-two-sums", compare::two_sums),
    ("compare-extended", compare::extended),
    ("compare-truth", compare::truth),
    ("negate-comparison", compare::negated),
    ("extend-twice", cast::extend_twice),
    ("extend-then-truncate", cast::extend_then_truncate),
    ("truncate-then-extend", cast::truncate_then_extend),
    ("freeze-defined", cast::freeze_defined),
    ("select-decided", select::decided),
    ("select-to-extension", select::to_extension),
    ("select-to-logic", select::to_logic),
];

pub enum Rewrite {
    /// The instruction gives way to a value that exists.
    Value(Value),
    /// The instruction becomes another of the same type.
    Inst(Op, SmallVec<[Value; 2]>),
}

/// An instruction, as rules see it.
#[derive(Clone, Copy)]
struct Node<'a> {
    op: Op,
    ty: Type,
    operands: &'a [Value],
}

pub fn first_match(function: &Function, inst: InstId) -> Option<Rewrite> {
    let node = function.node(inst.into())?;
    RULES.iter().find_map(|(_, rule)| rule(function, node))
}

impl Function<'_> {
    fn node(&self, value: Value) -> Option<Node<'_>> {
        let inst = value.as_inst()?;
        Some(Node { op: self.op(inst), ty: self.body.insts[inst].ty, operands: self.body.operands(inst) })
    }
}

impl Node<'_> {
    fn binary(self) -> Option<(BinaryOp, Flags, Value, Value)> {
        if let (Op::Binary(op, flags), &[a, b]) = (self.op, self.operands) { Some((op, flags, a, b)) } else { None }
    }

    /// The operands, if this is `op` with at least these flags.
    fn operands_of(self, op: BinaryOp, flags: Flags) -> Option<[Value; 2]> {
        self.binary().filter(|found| found.0 == op && found.1.contains(flags)).map(|(_, _, a, b)| [a, b])
    }

    fn comparison(self) -> Option<(IntPredicate, Value, Value)> {
        if let (Op::ICmp(predicate, _), &[a, b]) = (self.op, self.operands) { Some((predicate, a, b)) } else { None }
    }

    fn cast(self) -> Option<(CastOp, Flags, Value)> {
        if let (Op::Cast(op, flags), &[value]) = (self.op, self.operands) { Some((op, flags, value)) } else { None }
    }

    /// A `zext` or a `sext`, and its operand.
    fn extension(self) -> Option<(CastOp, Value)> {
        self.cast().filter(|cast| matches!(cast.0, CastOp::ZExt | CastOp::SExt)).map(|(op, _, value)| (op, value))
    }
}

impl Rewrite {
    fn binary(op: BinaryOp, flags: Flags, a: Value, b: Value) -> Self {
        Self::Inst(Op::Binary(op, flags), [a, b].into())
    }

    fn comparison(predicate: IntPredicate, a: Value, b: Value) -> Self {
        Self::Inst(Op::ICmp(predicate, Flags::empty()), [a, b].into())
    }

    fn cast(op: CastOp, value: Value) -> Self {
        Self::Inst(Op::Cast(op, Flags::empty()), SmallVec::from_slice(&[value]))
    }
}

/// The other operand of a commutative operation, if one is `known`.
fn other_than([a, b]: [Value; 2], known: Value) -> Option<Value> {
    (b == known).then_some(a).or((a == known).then_some(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_fires_in_the_case_of_its_name() {
        let cases = include_str!("../../../tests/optimize/peepholes.ll");
        for (name, rule) in RULES {
            let case = cases.split("; --- ").find(|case| case.lines().next() == Some(name)).expect(name);
            let module = palisade_text::read(std::sync::Arc::new(&case[name.len()..])).unwrap();
            let id = module.find_global("before").unwrap();
            let mut body = module.body(id).unwrap().unwrap().into_owned();
            let function = Function::new(&module, id, &mut body, &Default::default());
            let mut nodes = function.body.all_insts().filter_map(|inst| function.node(inst.into()));
            assert!(nodes.any(|node| rule(&function, node).is_some()), "{name}");
        }
    }
}

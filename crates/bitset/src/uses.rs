//! Finds the tests in one function, and what each is used for.
//!
//! An optimiser may move a test to where the program would never have made it. So a check stands not where the test
//! is, but at the branch that would lead to the trap.

use palisade_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sets::Spelling;

pub const INTRINSICS: [Intrinsic; 5] = [
    Intrinsic::BitsetTest,
    Intrinsic::TypeTest,
    Intrinsic::PublicTypeTest,
    Intrinsic::TypeCheckedLoad,
    Intrinsic::TypeCheckedLoadRelative,
];

/// What clang calls when a test fails and the target may be in another library.
pub const FOREIGN_SLOW_PATH: &str = "__cfi_slowpath";

/// The argument of `llvm.ubsantrap` for a failed check.
const CHECK_FAILED: i64 = 2;

/// The most operations that the condition of one check is made of.
const CONDITION_LIMIT: usize = 64;

/// The functions that matter here.
pub struct Callees(FxHashMap<GlobalId, Role>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Test(Intrinsic),
    Assume,
    Trap,
    SanitizerTrap,
    ForeignSlowPath,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// Nothing depends on it but checks and assumptions.
    None,
    /// The program computes with the answer.
    Value,
    /// The answer leads to a trap in some way that is not a plain branch.
    Guard,
}

pub struct Test {
    pub inst: InstId,
    pub intrinsic: Intrinsic,
    pub pointer: Value,
    pub set: Spelling,
    pub used_as: Use,
    /// The call through the pointer itself, if there is one.
    pub call: Option<InstId>,
}

/// A branch that traps unless one of some tests, all of one pointer, is true.
pub struct Check {
    pub block: BlockId,
    /// Indices of [`Uses::tests`].
    pub tests: Vec<usize>,
}

#[derive(Default)]
pub struct Uses {
    pub tests: Vec<Test>,
    pub checks: Vec<Check>,
    /// The calls that a failed test may lead to.
    pub failures: Vec<InstId>,
}

impl Callees {
    pub fn new(module: &Module) -> Self {
        let tests = INTRINSICS.map(|intrinsic| (format!("llvm.{}", intrinsic.name()), Role::Test(intrinsic)));
        let others = [
            ("llvm.assume", Role::Assume),
            ("llvm.trap", Role::Trap),
            ("llvm.ubsantrap", Role::SanitizerTrap),
            (FOREIGN_SLOW_PATH, Role::ForeignSlowPath),
        ];
        let all = tests.iter().map(|(name, role)| (name.as_str(), *role)).chain(others);
        Self(all.filter_map(|(name, role)| Some((module.find_global(name)?, role))).collect())
    }
}

impl Uses {
    /// Without `wants_checks`, a trap is code like any other.
    pub fn find(module: &Module, callees: &Callees, body: &Body, wants_checks: bool) -> Result<Self> {
        let mut finder = Finder { module, callees, body, uses: Self::default(), by_inst: FxHashMap::default() };
        let mut calls = FxHashMap::default();
        for inst in body.all_insts() {
            match finder.role(inst) {
                Some(Role::Test(intrinsic)) => finder.add_test(inst, intrinsic)?,
                Some(_) if wants_checks && finder.is_failure(inst) => finder.uses.failures.push(inst),
                _ => calls.extend(pointers_called(body, inst).map(|pointer| (pointer, inst))),
            }
        }
        if !finder.uses.tests.is_empty() {
            finder.uses.tests.iter_mut().for_each(|test| test.call = calls.get(&test.pointer).copied());
            if !finder.uses.failures.is_empty() {
                finder.uses.checks = body.layout.iter().filter_map(|&block| finder.check_at(block)).collect();
            }
            finder.mark_other_uses();
        }
        Ok(finder.uses)
    }
}

/// The optimiser may have found a tested pointer to be constant. A call through a pointer to a member joins the virtual
/// case and the other in a phi.
fn pointers_called(body: &Body, inst: InstId) -> impl Iterator<Item = Value> {
    let callee = body.as_call(inst).map(|call| call.callee);
    let phi = callee.and_then(Value::as_inst).filter(|&inst| matches!(body.insts[inst].op, Op::Phi(_)));
    callee.into_iter().chain(phi.into_iter().flat_map(|phi| body.operands(phi).iter().copied()))
}

struct Finder<'a> {
    module: &'a Module,
    callees: &'a Callees,
    body: &'a Body,
    uses: Uses,
    by_inst: FxHashMap<InstId, usize>,
}

impl Finder<'_> {
    fn role(&self, inst: InstId) -> Option<Role> {
        self.callees.0.get(&self.module.as_global(self.body.as_call(inst)?.callee)?).copied()
    }

    fn number(&self, value: Value) -> Option<i64> {
        self.module.constants[value.as_constant()?].as_signed()
    }

    fn add_test(&mut self, inst: InstId, intrinsic: Intrinsic) -> Result<()> {
        let arguments = self.body.as_call(inst).expect("it is a call").arguments;
        let last = arguments[arguments.len() - 1];
        let set = match (self.module.as_global(last), last.as_metadata().map(|id| &self.body.metadata_operands[id])) {
            (Some(constant), _) => Spelling::Constant(constant),
            (_, Some(&MetadataOperand::Module(id))) => Spelling::of_metadata(self.module, id),
            (_, Some(&MetadataOperand::Value(value))) if let Some(number) = self.unsigned(value) => {
                Spelling::Number(number)
            }
            _ => return Err(Error::invalid("a type test needs the identifier of a type").at(self.body.place(inst))),
        };
        self.by_inst.insert(inst, self.uses.tests.len());
        self.uses.tests.push(Test { inst, intrinsic, pointer: arguments[0], set, used_as: Use::None, call: None });
        Ok(())
    }

    fn unsigned(&self, value: Value) -> Option<u64> {
        self.module.constants[value.as_constant()?].as_unsigned()
    }

    fn is_failure(&self, inst: InstId) -> bool {
        match self.role(inst) {
            Some(Role::SanitizerTrap) => self.number(self.body.operands(inst)[1]) == Some(CHECK_FAILED),
            role => {
                matches!(role, Some(Role::Trap | Role::ForeignSlowPath)) && !self.body.insts[inst].op.is_terminator()
            }
        }
    }

    fn check_at(&self, block: BlockId) -> Option<Check> {
        let branch = self.body.terminator(block).filter(|&last| self.body.insts[last].op == Op::CondBr)?;
        let &[condition, _, otherwise] = self.body.operands(branch) else { return None };
        let tests = self.alternatives(condition)?;
        let pointer = self.uses.tests[*tests.first()?].pointer;
        let mut insts = self.body.blocks[otherwise.as_block()?].insts.iter().copied();
        let first = insts.find(|&inst| !matches!(self.body.insts[inst].op, Op::Phi(_) | Op::Debug(_)))?;
        let is_check = self.is_failure(first) && tests.iter().all(|&test| self.uses.tests[test].pointer == pointer);
        is_check.then_some(Check { block, tests })
    }

    /// The tests that a condition is the disjunction of.
    fn alternatives(&self, condition: Value) -> Option<Vec<usize>> {
        let (mut pending, mut tests) = (vec![condition], Vec::new());
        for _ in 0..CONDITION_LIMIT {
            match pending.pop() {
                None => return Some(tests),
                Some(value) if self.number(value) == Some(0) => {}
                Some(value) => match self.by_inst.get(&value.as_inst()?) {
                    Some(&test) => tests.push(test),
                    None => pending.extend(self.passed_on(value.as_inst()?)?.into_iter().flatten().rev()),
                },
            }
        }
        None
    }

    /// If an instruction only joins answers or hands one on, those answers.
    fn passed_on(&self, inst: InstId) -> Option<[Option<Value>; 2]> {
        let is_test = |value: Value| value.as_inst().is_some_and(|inst| self.by_inst.contains_key(&inst));
        match (self.body.insts[inst].op, self.body.operands(inst)) {
            _ if self.body.insts[inst].ty != Type::I1 => None,
            (Op::Binary(BinaryOp::Or, _), &[lhs, rhs]) => Some([Some(lhs), Some(rhs)]),
            (Op::Select(_), &[lhs, yes, rhs]) if self.number(yes) == Some(-1) => Some([Some(lhs), Some(rhs)]),
            (Op::Freeze, &[value]) => Some([Some(value), None]),
            (Op::ExtractValue, &[pair, _]) if is_test(pair) => Some([Some(pair), None]),
            _ => None,
        }
    }

    fn mark_other_uses(&mut self) {
        let body = self.body;
        let branches: FxHashSet<_> = self.uses.checks.iter().filter_map(|check| body.terminator(check.block)).collect();
        let takes_pointer = |inst: InstId| body.insts[inst].op == Op::ExtractValue && body.insts[inst].ty == Type::PTR;
        let users = body.all_insts().filter(|&inst| {
            let is_spared = branches.contains(&inst) || takes_pointer(inst) || self.role(inst) == Some(Role::Assume);
            !is_spared && self.passed_on(inst).is_none()
        });
        let mut pending: Vec<_> =
            users.flat_map(|inst| body.operands(inst)).filter_map(|value| value.as_inst()).collect();
        let mut is_needed = Table::<InstId, bool>::filled(body.insts.len(), false);
        while let Some(inst) = pending.pop() {
            if !std::mem::replace(&mut is_needed[inst], true) {
                pending.extend(self.passed_on(inst).into_iter().flatten().flatten().filter_map(Value::as_inst));
            }
        }
        let can_fail = !self.uses.failures.is_empty();
        for test in self.uses.tests.iter_mut().filter(|test| is_needed[test.inst]) {
            test.used_as = if can_fail && test.intrinsic != Intrinsic::BitsetTest { Use::Guard } else { Use::Value };
        }
    }
}

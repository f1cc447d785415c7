//! Replaces the tests of each function by code.

use palisade_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::build::Build;
use crate::code::Code;
use crate::form::Form;
use crate::record::Shape;
use crate::runtime::Parts;
use crate::sets::{Kind, SetId, Sets};
use crate::site::{Sites, kind_of};
use crate::survey::{Survey, Surveyed};
use crate::target::Target;
use crate::uses::{FOREIGN_SLOW_PATH, Test, Use, Uses};
use crate::{Integrity, runtime};

pub type Forms = FxHashMap<(SetId, Shape), Form>;

/// What the module is of its program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The link step will give the run-time support a directory of all members.
    Unit,
    Whole,
}

/// The forms that the functions need, in the order of first use.
pub fn needed_forms(module: &Module, survey: &Survey) -> Vec<(SetId, Shape)> {
    let mut needed = Vec::new();
    for Surveyed { uses, .. } in &survey.functions {
        let checked = uses.checks.iter().flat_map(|check| &check.tests).map(|&test| (&uses.tests[test], Use::Guard));
        let others = uses.tests.iter().filter(|test| test.used_as != Use::None).map(|test| (test, test.used_as));
        needed.extend(checked.chain(others).map(|(test, used_as)| form_key(module, &survey.sets, test, used_as)));
    }
    let mut seen = FxHashSet::default();
    needed.retain(|&key| seen.insert(key));
    needed
}

fn form_key(module: &Module, sets: &Sets, test: &Test, used_as: Use) -> (SetId, Shape) {
    let shape = match kind_of(module, sets, test) {
        _ if used_as == Use::Value => Shape::Exact,
        Kind::Function | Kind::Method => Shape::Jumps,
        Kind::Class | Kind::Slot => Shape::Words,
        Kind::Other => Shape::Exact,
    };
    (sets.id(test.set), shape)
}

/// Gives the functions back to the module. Says what they need of the run-time support.
pub fn run(
    module: &mut Module,
    survey: Survey,
    forms: &Forms,
    integrity: Option<&Integrity>,
    scope: Scope,
) -> Result<Parts> {
    if survey.functions.iter().all(|function| function.uses.tests.is_empty()) {
        survey.functions.into_iter().for_each(|function| module.set_body(function.id, function.body));
        return Ok(Parts::empty());
    }
    let word = module.word();
    let name = format!("llvm.fshr.{}", module.display_type(word));
    let rotate = module.declare(&name, module.types.function(word, &[word; 3], false))?;
    let can_fail =
        survey.functions.iter().any(|function| !function.uses.tests.is_empty() && !function.uses.failures.is_empty());
    let support = can_fail.then(|| runtime::Entries::declare(module)).transpose()?;
    let parts = if can_fail { needed_parts(module, &survey) } else { Parts::empty() };
    let sites = integrity.map(|integrity| Sites::new(integrity, &survey.sets));
    let mut rewriter = Rewriter { sets: &survey.sets, forms, sites, rotate, support, scope };
    for Surveyed { id, mut body, uses } in survey.functions {
        if !uses.tests.is_empty() {
            rewriter.function(module, id, &mut body, &uses)?;
        }
        module.set_body(id, body);
    }
    Ok(parts)
}

fn needed_parts(module: &Module, survey: &Survey) -> Parts {
    let mut parts = Parts::CORE;
    for test in survey.functions.iter().flat_map(|function| &function.uses.tests) {
        if matches!(kind_of(module, &survey.sets, test), Kind::Class | Kind::Slot) {
            parts |= Parts::CLASSES;
        }
        if test.used_as == Use::Guard {
            parts |= Parts::GUARDS;
        }
    }
    parts
}

struct Rewriter<'a> {
    sets: &'a Sets,
    forms: &'a Forms,
    sites: Option<Sites<'a>>,
    rotate: GlobalId,
    support: Option<runtime::Entries>,
    scope: Scope,
}

impl Rewriter<'_> {
    fn function(&mut self, module: &mut Module, id: GlobalId, body: &mut Body, uses: &Uses) -> Result<()> {
        self.sites.iter_mut().for_each(|sites| sites.start_function(module, id));
        self.add_checks(module, body, uses)?;
        self.replace_calls(module, body, uses)?;
        self.sites.iter_mut().for_each(|sites| sites.end_function(module));
        Ok(())
    }

    fn site(&mut self, module: &mut Module, body: &Body, tests: &[&Test]) -> Result<Option<Constant>> {
        self.sites.as_mut().expect("only control-flow integrity makes checks").add(module, body, tests)
    }

    fn support(&self) -> runtime::Entries {
        self.support.expect("it is declared if a test can fail")
    }

    fn form(&self, module: &Module, test: &Test, used_as: Use) -> Form {
        self.forms[&form_key(module, self.sets, test, used_as)]
    }

    /// Puts each check before its branch, which can then only succeed.
    fn add_checks(&mut self, module: &mut Module, body: &mut Body, uses: &Uses) -> Result<()> {
        let is_common = reached_without_exceptions(body);
        let old_layout = std::mem::take(&mut body.layout);
        // For each block that was split, its new successors in the layout. The last has its branch.
        let mut tails = FxHashMap::default();
        for check in &uses.checks {
            let tests: Vec<_> = check.tests.iter().map(|&test| &uses.tests[test]).collect();
            let branch = body.terminator(check.block).expect("a check is at a branch");
            body.operands_mut(branch)[0] = module.constants.bool(true).into();
            let Some(site) = self.site(module, body, &tests)? else { continue };
            body.blocks[check.block].insts.pop();
            let passed = body.blocks.push(Block { insts: [branch].into_iter().collect() });
            let mut code = Code { module, body, block: check.block, origin: tests[0].inst, rotate: self.rotate };
            // Next to the cost of an exception, that of the slow path is nothing.
            for test in tests.iter().filter(|_| is_common[check.block] || self.scope == Scope::Whole) {
                let refused = code.body.blocks.push(Block::default());
                code.branch(self.form(module, test, Use::Guard), test.pointer, passed, refused);
                code.body.layout.push(refused);
                code.block = refused;
            }
            let mut arguments = vec![module.constants.poison(Type::PTR).into(); Target::of(module)?.unused_arguments];
            arguments.extend([tests[0].pointer, site.into()]);
            code.call(self.support().check, &arguments);
            code.push(Op::Br, Type::VOID, &[passed.into()]);
            body.layout.push(passed);
            tails.insert(check.block, std::mem::take(&mut body.layout));
        }
        for block in old_layout {
            body.layout.push(block);
            body.layout.extend(tails.get(&block).into_iter().flatten());
        }
        for inst in body.insts.ids() {
            if matches!(body.insts[inst].op, Op::Phi(_)) {
                let last = |value: Value| tails.get(&value.as_block()?)?.last().copied();
                body.operands_mut(inst).iter_mut().for_each(|value| *value = last(*value).map_or(*value, Value::from));
            }
        }
        Ok(())
    }

    /// Replaces the calls of the intrinsics, and those of clang's slow path.
    fn replace_calls(&mut self, module: &mut Module, body: &mut Body, uses: &Uses) -> Result<()> {
        let tests: FxHashMap<_, _> = uses.tests.iter().map(|test| (test.inst, test)).collect();
        let failures: FxHashSet<_> = uses.failures.iter().copied().collect();
        let has_guards = uses.tests.iter().any(|test| test.used_as == Use::Guard);
        let foreign = module.find_global(FOREIGN_SLOW_PATH);
        let mut replacements = FxHashMap::default();
        for block in body.layout.clone() {
            for origin in std::mem::take(&mut body.blocks[block].insts) {
                let test = tests.get(&origin);
                let guard = test.filter(|test| test.used_as == Use::Guard);
                let site = guard.map(|test| self.site(module, body, &[test])).transpose()?.flatten();
                let mut code = Code { module, body, block, origin, rotate: self.rotate };
                if let Some(test) = test {
                    let answer = self.answer(&mut code, test, site);
                    replacements.insert(origin, with_load(&mut code, test, answer));
                    continue;
                }
                if failures.contains(&origin) {
                    if has_guards {
                        code.call(self.support().fail, &[]);
                    }
                    if module.as_global(code.body.operands(origin)[0]) == foreign {
                        replacements.insert(origin, code.call(self.support().trap, &[]));
                        continue;
                    }
                }
                body.blocks[block].insts.push(origin);
            }
        }
        body.retain_attachments(|inst, _| !replacements.contains_key(&inst));
        body.map_values(|value| value.as_inst().and_then(|inst| replacements.get(&inst)).copied().unwrap_or(value));
        Ok(())
    }

    fn answer(&self, code: &mut Code, test: &Test, site: Option<Constant>) -> Value {
        let form = || self.form(code.module, test, test.used_as);
        match (test.used_as, site) {
            (Use::Value, _) => code.test(form(), test.pointer),
            (Use::Guard, Some(site)) => {
                let is_member = code.test(form(), test.pointer);
                let is_member = code.push(Op::Cast(CastOp::ZExt, Flags::empty()), Type::I32, &[is_member]);
                code.call(self.support().ask, &[test.pointer, site.into(), is_member])
            }
            _ => code.module.constants.bool(true).into(),
        }
    }
}

fn reached_without_exceptions(body: &Body) -> Table<BlockId, bool> {
    let (mut is_reached, mut pending) = (Table::filled(body.blocks.len(), false), vec![body.layout[0]]);
    while let Some(block) = pending.pop() {
        let is_pad =
            || body.blocks[block].insts.iter().any(|&inst| matches!(body.insts[inst].op, Op::LandingPad { .. }));
        if !is_reached[block] && !is_pad() {
            is_reached[block] = true;
            pending.extend(body.successors(block));
        }
    }
    is_reached
}

/// The result of the intrinsic. Those that load from a vtable give a function together with the answer.
fn with_load(code: &mut Code, test: &Test, answer: Value) -> Value {
    if !matches!(test.intrinsic, Intrinsic::TypeCheckedLoad | Intrinsic::TypeCheckedLoadRelative) {
        return answer;
    }
    let slot = code.displace(test.pointer, code.body.operands(test.inst)[2]);
    let function = if test.intrinsic == Intrinsic::TypeCheckedLoad {
        code.load(Type::PTR, slot)
    } else {
        let distance = code.load(Type::I32, slot);
        code.displace(test.pointer, distance)
    };
    let ty = code.body.insts[test.inst].ty;
    let half = code.push(Op::InsertValue, ty, &[code.module.constants.poison(ty).into(), function, Value::literal(0)]);
    code.push(Op::InsertValue, ty, &[half, answer, Value::literal(1)])
}

//! Reads and verifies every function, in parallel, and keeps only those that lowering may have to change.

use std::borrow::Cow;

use palisade_ir::*;
use palisade_verify::{Scratch, Verifier};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Integrity;
use crate::build::{forget, locate};
use crate::sets::Sets;
use crate::uses::{Callees, Uses};

/// Clang's own support for checks across libraries, which the run-time support replaces.
const FOREIGN_SUPPORT: [&str; 2] = ["__cfi_check", "__cfi_check_fail"];

pub struct Survey {
    pub sets: Sets,
    pub functions: Vec<Surveyed>,
    /// Whether the global's address is used other than to call it.
    pub is_taken: Table<GlobalId, bool>,
    /// The same, not counting the contents of members: a vtable does not expose its functions.
    pub is_exposed: Table<GlobalId, bool>,
    /// Some function that makes an indirect call.
    pub indirect_caller: Option<GlobalId>,
}

pub struct Surveyed {
    pub id: GlobalId,
    pub body: Body,
    pub uses: Uses,
}

struct Findings {
    id: GlobalId,
    kept: Option<(Body, Uses)>,
    taken: Vec<GlobalId>,
    calls_indirectly: bool,
}

impl Survey {
    pub fn new(module: &mut Module, unit: u64, integrity: Option<&Integrity>) -> Result<Self> {
        if integrity.is_some() && module.flag_number("Cross-DSO CFI").is_some() {
            for id in FOREIGN_SUPPORT.map(|name| module.find_global(name)).into_iter().flatten() {
                forget(&mut module.globals[id]);
            }
        }
        let module = &*module;
        let verifier = Verifier::new(module);
        verifier.globals()?;
        let sets = Sets::find(module, unit, integrity.is_some())?;
        let nothing = Table::filled(module.globals.len(), false);
        let mut is_member = nothing.clone();
        sets.all.iter().flat_map(|set| &set.members).for_each(|member| is_member[member.0] = true);
        let reader =
            Reader { module, verifier, callees: Callees::new(module), is_member, wants_checks: integrity.is_some() };
        let ids = (0..module.globals.len()).into_par_iter().map(GlobalId::new);
        let all: Vec<_> = ids.map_init(Scratch::default, |scratch, id| reader.read(id, scratch)).collect();

        let (is_taken, is_exposed) = (nothing.clone(), nothing);
        let mut survey = Self { sets, functions: Vec::new(), is_taken, is_exposed, indirect_caller: None };
        for findings in all {
            let Findings { id, kept, taken, calls_indirectly } = findings?;
            let exposes = !reader.is_member[id] || module.globals[id].as_variable().is_none();
            for global in taken {
                survey.is_taken[global] = true;
                survey.is_exposed[global] |= exposes;
            }
            survey.indirect_caller = survey.indirect_caller.or(calls_indirectly.then_some(id));
            if let Some((body, uses)) = kept {
                uses.tests.iter().for_each(|test| _ = survey.sets.intern(module, test.set));
                survey.functions.push(Surveyed { id, body, uses });
            }
        }
        if let Some(caller) = survey.indirect_caller.filter(|_| integrity.is_some() && !crate::is_instrumented(module))
        {
            let name = module.display_global(caller);
            let message =
                format!("{name} makes an indirect call that cannot be checked: the front end wrote no type tests");
            return Err(Error::unsupported(message).at(module.globals[caller].place));
        }
        Ok(survey)
    }
}

struct Reader<'a> {
    module: &'a Module,
    verifier: Verifier<'a>,
    callees: Callees,
    is_member: Table<GlobalId, bool>,
    wants_checks: bool,
}

impl Reader<'_> {
    fn read(&self, id: GlobalId, scratch: &mut Scratch) -> Result<Findings> {
        let (module, global) = (self.module, &self.module.globals[id]);
        let mut findings = Findings { id, kept: None, taken: Vec::new(), calls_indirectly: false };
        let Some(body) = module.body(id)? else {
            let contents = match &global.kind {
                // What an alias stands for can be reached under a name that this module may never use.
                &GlobalKind::Alias { aliasee } if !global.linkage.is_local() => Some(aliasee),
                GlobalKind::Variable(variable) if !is_directive(module, id) => variable.initializer,
                _ => None,
            };
            findings.taken = self.addresses(contents.into_iter().collect());
            return Ok(findings);
        };
        self.verifier.body(id, &body, scratch)?;
        let operands = body.all_insts().flat_map(|inst| &body.operands(inst)[first_datum(module, &body, inst)..]);
        findings.taken = self.addresses(operands.filter_map(|value| value.as_constant()).collect());
        findings.calls_indirectly = calls_indirectly(&body);
        let uses = Uses::find(module, &self.callees, &body, self.wants_checks)?;
        if !uses.tests.is_empty() || !findings.taken.is_empty() {
            findings.kept = Some((Cow::into_owned(body), uses));
        }
        Ok(findings)
    }

    /// The functions and members whose addresses are among these constants.
    fn addresses(&self, mut pending: Vec<Constant>) -> Vec<GlobalId> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(constant) = pending.pop() {
            let data = &self.module.constants[constant];
            match data.kind {
                ConstantKind::Global(id) | ConstantKind::DsoLocalEquivalent(id) => {
                    let base = locate(self.module, self.module.address_of(id)).map(|place| place.0);
                    found.extend(
                        base.filter(|&base| self.is_member[base] || self.module.globals[base].as_function().is_some()),
                    );
                }
                _ if !data.operands().is_empty() && seen.insert(constant) => pending.extend(data.operands()),
                _ => {}
            }
        }
        found
    }
}

pub fn calls_indirectly(body: &Body) -> bool {
    body.all_insts().filter_map(|inst| body.as_call(inst)).any(|call| call.callee.as_constant().is_none())
}

/// The index of the first operand that is not the callee of a direct call.
pub fn first_datum(module: &Module, body: &Body, inst: InstId) -> usize {
    body.as_call(inst).is_some_and(|call| module.as_global(call.callee).is_some()).into()
}

/// Whether a variable only tells the tool chain about other globals, as the list of constructors does.
pub fn is_directive(module: &Module, id: GlobalId) -> bool {
    let global = &module.globals[id];
    global.is_bitset()
        || module.global_name(id).starts_with(b"llvm.")
        || &module.names[global.section] == b"llvm.metadata"
}

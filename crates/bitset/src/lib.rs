//! Lowers bit sets and their tests. Internal to Palisade: use the `palisade` crate.
//!
//! Both spellings of a set become [`sets::Sets`], and [`survey`] finds the tests. A whole program then has its members
//! laid out and its tests given constants at once ([`lower_whole`]). One unit of a program gets tests that load their
//! constants, and a [`record`] of its members ([`lower_unit`]); [`link`] does the rest. `docs/bit-sets.md` describes the
//! scheme and its formats.
//!
//! Under control-flow integrity, a test that guards a trap is a *check*. Its inline part accepts only members, and
//! leaves every other pointer to the [`runtime`].

mod build;
mod code;
mod compatible;
mod copy;
mod form;
mod ignore;
pub mod inspect;
mod layout;
pub mod link;
pub mod names;
mod record;
mod redirect;
mod rewrite;
pub mod runtime;
mod sets;
mod site;
mod survey;
mod tables;
mod target;
mod unit;
mod uses;
mod whole;

use palisade_ir::{Global, GlobalId, Module, Result};

pub use ignore::IgnoreList;
pub use layout::Packing;
pub use unit::lower_unit;
pub use whole::{Summary, lower_whole, remove_leftovers};

/// The options of control-flow integrity.
#[derive(Clone, Debug, Default)]
pub struct Integrity {
    /// A violation is printed once, and the program goes on.
    pub reports: bool,
    /// Targets in code that has no checks are violations too.
    pub is_strict: bool,
    pub ignored: IgnoreList,
}

/// Whether a front end was told to check indirect calls, or else the module has a test.
pub fn is_instrumented(module: &Module) -> bool {
    has_checks(module) || declares_test(module)
}

/// Whether a front end was told to check indirect calls.
pub fn has_checks(module: &Module) -> bool {
    module.flag_number("CFI Canonical Jump Tables").is_some()
}

/// Some function that makes an indirect call.
pub fn find_indirect_caller(module: &Module) -> Result<Option<GlobalId>> {
    for id in module.globals.ids() {
        if module.body(id)?.is_some_and(|body| survey::calls_indirectly(&body)) {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Whether there may be anything to lower. It reads no body.
pub fn is_concerned(module: &Module) -> bool {
    is_instrumented(module) || module.globals.iter().any(Global::is_bitset) || has_own_members(module)
}

fn declares_test(module: &Module) -> bool {
    uses::INTRINSICS.iter().any(|intrinsic| module.find_global(format!("llvm.{}", intrinsic.name())).is_some())
}

/// Clang also gives types to the vtables of any unit for link-time optimisation, which asks for no sets.
fn has_own_members(module: &Module) -> bool {
    let has_type =
        |global: &Global| global.attachments.iter().any(|attachment| &module.names[attachment.kind] == b"type");
    module.find_named_metadata("llvm.ident").is_none() && module.globals.iter().any(has_type)
}

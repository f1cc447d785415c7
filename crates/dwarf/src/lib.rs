//! Turns debug-info metadata and compiled functions into DWARF 5. Internal to Palisade: use the `palisade` crate.
//!
//! [`describe`] first works out each function's [`scopes`], in parallel. It then writes the entries that have code.
//! Whatever those refer to gets an empty entry and joins a queue, so that nothing recurses over the metadata, which
//! may be deep or cyclic. The result names functions and variables, and knows nothing of the object's format.
//!
//! Addresses, strings and lists are referred to directly, not through DWARF 5's index tables. That costs relocations,
//! but GNU `addr2line`, on which `perf` relies, cannot follow every kind of index.

mod declarations;
mod describer;
mod expression;
mod flags;
mod function;
mod lines;
mod location;
mod scopes;
mod section;
mod tree;
mod types;
mod units;

use palisade_codegen::fragment::Fragment;
use palisade_ir::{GlobalId, Module, Result};

pub use section::{Part, Relocation, Section, Target};

const VERSION: u16 = 5;

/// Whether the module has a compile unit that asks for debug information.
pub fn is_wanted(module: &Module) -> bool {
    units::wanted(module).next().is_some()
}

/// Returns the sections that are not empty. The module's debug information should have been verified: faults in it
/// do no harm here, but may make nonsense for a debugger.
pub fn describe(
    module: &Module,
    functions: &[(GlobalId, Fragment)],
    address_bytes: u8,
) -> Result<Vec<(Part, Section)>> {
    let mut describer = describer::Describer::new(module, address_bytes);
    describer.add_units();
    let functions = describer.survey(functions);
    describer.add_unit_members();
    functions.iter().for_each(|function| describer.describe_function(function));
    describer.describe_pending()?;
    describer.finish()
}

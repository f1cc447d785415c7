//! The passes over structured data. Internal to Palisade: use the `palisade` crate.
//!
//! [`lower`] writes it as plain IR and [`raise`] brings it back. [`call_meaning`] and [`inline_calls`] replace an
//! extended instruction by what it means. All of them take a verified module.
//!
//! The plain form, version 1:
//!
//! | extension | plain IR |
//! | --- | --- |
//! | `!class { ... }` | `!{!"palisade.ext.1", !"class", RECORD}` |
//! | `ext T @name(...) { ... }` | `call T @"llvm.palisade.name: TYPE"(..., metadata !{!"palisade.ext.1", !"name", RECORD})` |
//! | `type target(...) { ... }` | a structure around the layout, listed in `!palisade.ext.types` |
//!
//! | value | plain IR |
//! | --- | --- |
//! | a number or a string | itself |
//! | a record | `!{!"record", !"key", VALUE, ...}` |
//! | a list | `!{!"list", VALUE, ...}` |
//! | metadata | `!{!"metadata", OPERAND}` |
//! | a type | `!{!"type", T poison}`; or, if it has no such constant, its keyword and its parts |

mod decode;
mod encode;
mod inline;
mod lower;
mod raise;

pub use inline::{call_meaning, inline_calls};
pub use lower::lower;
use palisade_ir::Type;
pub use raise::raise;

/// The first operand of every tuple that stands for an extension is this, and then the version.
const MARK: &str = "palisade.ext.";
const VERSION: &str = "1";

/// Only a function whose name starts with `llvm.` may take metadata, and no pass turns a metadata operand into a
/// variable, as it may a constant.
const CALLEE_PREFIX: &str = "llvm.palisade.";

/// The name of the structure that stands for a target type is this, and then the type.
const CARRIER_PREFIX: &str = "palisade.";
const TYPE_LIST: &str = "palisade.ext.types";

/// The types without parts that cannot be poison.
const KEYWORD_TYPES: &[(&str, Type)] = &[
    ("void", Type::VOID),
    ("label", Type::LABEL),
    ("metadata-type", Type::METADATA),
    ("token", Type::TOKEN),
    ("x86_amx", Type::X86_AMX),
];

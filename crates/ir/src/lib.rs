//! LLVM IR in memory. Internal to Palisade: use the `palisade` crate.
//!
//! A [`Module`] owns flat tables, and everything in it is a typed index. Types, constants, names, attributes and
//! metadata are added through `&self`, so that threads can read function bodies side by side. Their indices
//! therefore depend on timing, and must never decide the order of any output.

mod attribute;
mod attribute_kind;
mod body;
mod cfg;
mod constant;
mod data;
pub mod debug_info;
mod display;
mod edit;
mod error;
mod global;
mod inst;
mod intern;
mod intrinsic;
mod keyword;
mod layout;
mod layout_spec;
mod metadata;
mod metadata_eq;
mod module;
mod module_flag;
mod name;
mod summary;
mod table;
mod type_check;
mod types;
pub mod upgrade;

pub use attribute::*;
pub use attribute_kind::*;
pub use body::*;
pub use cfg::*;
pub use constant::*;
pub use data::*;
pub use display::*;
pub use error::*;
pub use global::*;
pub use inst::*;
pub use intrinsic::*;
pub use layout::*;
pub use layout_spec::*;
pub use metadata::*;
pub use module::*;
pub use module_flag::*;
pub use name::*;
pub use summary::*;
pub use table::*;
pub use type_check::*;
pub use types::*;

/// How deeply types, constants and inline metadata may nest. Readers refuse more, so the rest may recurse.
pub const NESTING_LIMIT: u32 = 1024;

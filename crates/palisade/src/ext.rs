//! Structured data, and classes of your own for metadata and instructions.
//!
//! A class is a Rust type or an entry of a schema file. A [`Context`] holds the classes, and the modules that it
//! reads are checked against them. What belongs to no class is kept as generic [`Data`] and written back unchanged.
//!
//! ```
//! use palisade::Source;
//! use palisade::ext::{Context, MetadataClass};
//!
//! #[derive(MetadataClass, Debug, PartialEq)]
//! #[ext(name = "interval")]
//! struct Interval {
//!     #[ext(bits = 48)]
//!     lo: u64,
//!     #[ext(bits = 48, default = 100)]
//!     hi: u64,
//! }
//!
//! let mut context = Context::new();
//! context.register::<Interval>()?;
//! let module = context.read(&Source::new("a.ll", "!span = !{!0}  !0 = !interval { lo: i48 5 }"))?;
//! let node = module.named_metadata("span")[0];
//! assert_eq!(module.downcast(node), Some(&Interval { lo: 5, hi: 100 }));
//! # Ok::<(), palisade::Error>(())
//! ```
//!
//! # Options of the derive macros
//!
//! | on | `#[ext(...)]` | meaning |
//! | --- | --- | --- |
//! | a class | `name = "a.b"` | Its name in IR. Required. |
//! | a class | `verify = path` | A function with the parameters and result of the trait's `verify`. |
//! | an instruction | `meaning = "IR"` | Text that defines a function of the instruction's name. |
//! | an instruction | `meaning_with = path` | A function of `&Self` and the instruction that returns such text. |
//! | any type | `rename_all = "camelCase"` | How IR spells its members; or `snake_case`, `kebab-case`. |
//! | a field or variant | `rename = "key"` | How IR spells this one. |
//! | a field | `default`, `default = value` | It may be left out, as an `Option` always may. |
//! | an integer field | `bits = 2` | Its width in IR, if that is not the Rust type's. |
//! | a field | `range = 1..=8` | The values that it may have. |

mod class;
mod context;
mod convert;
mod data;
mod expand;
mod fault;
mod objects;
mod passes;
mod schema;
mod shape;
mod structured;
#[doc(hidden)]
pub mod support;

pub(crate) use class::record_of;
pub use class::{InstructionClass, MetadataClass};
pub(crate) use context::Library;
pub use context::{ClassId, Context};
pub use data::{Data, Float, Int, Record};
pub use fault::Fault;
pub use palisade_derive::{InstructionClass, MetadataClass, Structured};
pub use structured::Structured;

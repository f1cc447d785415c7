//! Looking into a [`Module`](crate::Module), building one and changing it.
//!
//! The parts of a module are small handles that can be copied freely: [`Type`], [`Value`], [`Global`], [`Metadata`]
//! and [`Block`]. Methods of the module make and explain them. A [`Function`] shows a body, and an [`Editor`]
//! changes one. Nothing here checks the rules of the language; [`Module::verify`](crate::Module::verify) does.
//!
//! ```
//! use palisade::Module;
//! use palisade::ir::{BinaryOp, Type};
//!
//! let mut module = Module::new("twice");
//! let twice = module.add_function("twice", module.function_type(Type::I32, &[Type::I32]))?;
//! module.edit(twice, |body| {
//!     let sum = body.binary(BinaryOp::Add, body.param(0), body.param(0));
//!     body.ret(Some(sum));
//!     Ok(())
//! })?;
//! assert!(String::from_utf8_lossy(&module.to_text()?).contains("%2 = add i32 %0, %0"));
//! # Ok::<(), palisade::Error>(())
//! ```
//!
//! # Panics
//!
//! A method panics if it is given a handle of another module or function, or a value of the wrong sort, such as an
//! instruction where only a constant can stand.

mod builder;
mod constant;
mod editor;
mod function;
mod global;
mod handle;
mod metadata;
mod operation;
mod types;

pub use constant::ConstantKind;
pub use editor::Editor;
pub use function::{Function, Instruction};
pub use global::{AttributeSlot, GlobalKind};
pub(crate) use handle::Owners;
pub use handle::{Block, Global, Metadata, Type, Value};
pub use metadata::MetadataKind;
pub use operation::*;
pub use types::TypeKind;

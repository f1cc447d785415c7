//! Turns what older versions of LLVM wrote into today's IR. Both readers share it.
//!
//! Everything here needs only `&Module`, so it also serves bodies that are read lazily.

mod attribute;
mod constant;
mod debug_call;
mod intrinsic;
mod mangle;
mod module;

pub use attribute::*;
pub use constant::*;
pub use debug_call::*;
pub use intrinsic::*;
pub use mangle::*;
pub use module::*;

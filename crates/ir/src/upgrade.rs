//! Turns what older versions of LLVM wrote into today's IR. Both readers share it.
//!
//! Everything here needs only `&Module`, so it also serves bodies that are read lazily.

mod attribute;
mod debug_call;
mod intrinsic;
mod mangle;

pub use attribute::*;
pub use debug_call::*;
pub use intrinsic::*;
pub use mangle::*;

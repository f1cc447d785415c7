//! LLVM IR as text: the reader and the printer. Internal to Palisade: use the `palisade` crate.

mod float;
mod keywords;
mod read;
mod write;

pub use read::{locate_key, read, read_attributes};
pub use write::write;

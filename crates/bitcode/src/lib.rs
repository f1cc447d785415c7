//! The reader and the writer of LLVM bitcode. Internal to Palisade: use the `palisade` crate.
//!
//! `stream` is the container format, and knows nothing of IR. `codes`, `encoding`, `debug_layout` and `summary`
//! hold the facts that `read` and `write` share. docs/bitcode.md has the limits and Palisade's own records.

mod codes;
#[cfg(test)]
mod damage;
mod debug_layout;
mod encoding;
mod read;
mod stream;
mod summary;
mod write;

pub use read::{is_bitcode, read};
pub use write::write;

/// A mapped file, or bytes in memory.
pub type Input = std::sync::Arc<dyn AsRef<[u8]> + Send + Sync>;

//! Tests that need the target's own instructions.

mod allocation;
mod encoding;

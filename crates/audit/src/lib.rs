//! Finds the protections in machine code. Internal to Palisade: use the `palisade` crate.

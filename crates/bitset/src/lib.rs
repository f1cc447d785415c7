//! Lowers bit sets and their tests. Internal to Palisade: use the `palisade` crate.

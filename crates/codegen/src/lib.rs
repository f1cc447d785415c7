//! The part of code generation that all targets share. Internal to Palisade: use the `palisade` crate.

pub mod fragment;

//! The ARMv7-A target. Internal to Palisade: use the `palisade` crate.

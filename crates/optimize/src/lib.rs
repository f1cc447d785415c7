//! A small optimiser for IR. Internal to Palisade: use the `palisade` crate.

//! Proves that one function may replace another. Internal to Palisade: use the `palisade` crate.

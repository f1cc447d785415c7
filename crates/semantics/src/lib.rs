//! What operations on values mean, poison included. Internal to Palisade: use the `palisade` crate.

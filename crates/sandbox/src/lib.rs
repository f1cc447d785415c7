//! Runs validated code in a sandbox. Internal to Palisade: use the `palisade` crate.

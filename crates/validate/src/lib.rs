//! Checks machine code against the rules of the sandbox. Internal to Palisade: use the `palisade` crate.

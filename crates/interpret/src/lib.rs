//! Runs IR and stops at undefined behaviour. Internal to Palisade: use the `palisade` crate.

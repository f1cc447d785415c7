//! Builds the C and C++ library of sandboxed programs. Internal to Palisade: use the `palisade` crate.

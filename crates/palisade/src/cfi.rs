//! Control-flow integrity.

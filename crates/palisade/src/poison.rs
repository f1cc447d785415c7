//! The models of poison.

//! Which protections a built program has.

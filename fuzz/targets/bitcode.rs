//! Fuzzes the reader of bitcode, and the stages after it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| palisade_fuzz::exercise(palisade_bitcode::read, bytes));

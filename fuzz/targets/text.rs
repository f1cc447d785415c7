//! Fuzzes the reader of text, and the stages after it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| palisade_fuzz::exercise(palisade_text::read, bytes));

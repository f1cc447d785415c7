//! The records of a summary for link-time optimisation, and the words that its text form has for their numbers.
//!
//! A module keeps its summary as lines of text. The summary of one module names globals by their value ids. A
//! combined one, which stands in a file without IR, names them by hashes and says which module each is in.

/// The versions that LLVM 14 to 22 write. The last is the one that is written.
pub const VERSIONS: std::ops::RangeInclusive<u64> = 9..=12;

pub mod code {
    pub const PLAIN_FUNCTION: u32 = 1;
    pub const FUNCTION: u32 = 2;
    pub const VARIABLE: u32 = 3;
    pub const COMBINED_PLAIN_FUNCTION: u32 = 4;
    pub const COMBINED_FUNCTION: u32 = 5;
    pub const COMBINED_VARIABLE: u32 = 6;
    pub const ALIAS: u32 = 7;
    pub const COMBINED_ALIAS: u32 = 8;
    pub const ORIGINAL_NAME: u32 = 9;
    pub const VERSION: u32 = 10;
    pub const TYPE_TESTS: u32 = 11;
    pub const ASSUMED_CALLS: u32 = 12;
    pub const CHECKED_CALLS: u32 = 13;
    pub const ASSUMED_CONSTANT_CALL: u32 = 14;
    pub const CHECKED_CONSTANT_CALL: u32 = 15;
    pub const GUID: u32 = 16;
    pub const FLAGS: u32 = 20;
    pub const TYPE_ID: u32 = 21;
    pub const COMPATIBLE_VTABLES: u32 = 22;
    pub const VTABLE: u32 = 23;
    pub const BLOCK_COUNT: u32 = 24;
    pub const PARAMS: u32 = 25;
    pub const CALL_SITE: u32 = 26;
    pub const ALLOCATION: u32 = 27;
    pub const COMBINED_CALL_SITE: u32 = 28;
    pub const COMBINED_ALLOCATION: u32 = 29;
    pub const STACK_IDS: u32 = 30;
    pub const STACKS: u32 = 32;
    pub const COMBINED_BARE_ALLOCATION: u32 = 33;

    // In the block of module paths.
    pub const PATH: u32 = 1;
    pub const HASH: u32 = 2;
}

/// The parts of a function's `typeIdInfo`, by record code.
pub const TYPE_ID_INFO: [(u32, &str); 5] = [
    (code::TYPE_TESTS, "typeTests"),
    (code::ASSUMED_CALLS, "typeTestAssumeVCalls"),
    (code::CHECKED_CALLS, "typeCheckedLoadVCalls"),
    (code::ASSUMED_CONSTANT_CALL, "typeTestAssumeConstVCalls"),
    (code::CHECKED_CONSTANT_CALL, "typeCheckedLoadConstVCalls"),
];

/// The words for the numbers from 0 on.
pub type Words = &'static [&'static str];

pub const ALLOCATION_KINDS: Words = &["none", "notcold", "cold", "", "hot"];
pub const TEST_KINDS: Words = &["unsat", "byteArray", "inline", "single", "allOnes", "unknown"];
pub const CALL_KINDS: Words = &["indir", "singleImpl", "branchFunnel"];
pub const ARGUMENT_KINDS: Words = &["indir", "uniformRetVal", "uniqueRetVal", "virtualConstProp"];
pub const TEST_NUMBERS: [&str; 5] = ["sizeM1BitWidth", "alignLog2", "sizeM1", "bitMask", "inlineBits"];
pub const ARGUMENT_NUMBERS: [&str; 3] = ["info", "byte", "bit"];

/// The fields that share one number, lowest first: key, width, and words unless it is spelt as a number.
pub type Packed = &'static [(&'static str, u32, Words)];

#[rustfmt::skip]
pub const GLOBAL_FLAGS: Packed = &[
    ("linkage", 4, &[
        "external", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "appending", "internal",
        "private", "extern_weak", "common",
    ]),
    ("notEligibleToImport", 1, &[]), ("live", 1, &[]), ("dsoLocal", 1, &[]), ("canAutoHide", 1, &[]),
    ("visibility", 2, &["default", "hidden", "protected"]), ("importType", 1, &["definition", "declaration"]),
];

#[rustfmt::skip]
pub const FUNCTION_FLAGS: Packed = &[
    ("readNone", 1, &[]), ("readOnly", 1, &[]), ("noRecurse", 1, &[]), ("returnDoesNotAlias", 1, &[]),
    ("noInline", 1, &[]), ("alwaysInline", 1, &[]), ("noUnwind", 1, &[]), ("mayThrow", 1, &[]),
    ("hasUnknownCall", 1, &[]), ("mustBeUnreachable", 1, &[]),
];

pub const VARIABLE_FLAGS: Packed =
    &[("readonly", 1, &[]), ("writeonly", 1, &[]), ("constant", 1, &[]), ("vcall_visibility", 2, &[])];

pub const CALL_FLAGS: Packed = &[("hotness", 3, &["unknown", "cold", "none", "hot", "critical"]), ("tail", 1, &[])];

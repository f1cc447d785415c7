//! The numbers of blocks and records. Those named `EXT` are Palisade's own; docs/bitcode.md describes them.

pub const MAGIC: [u8; 4] = *b"BC\xc0\xde";
pub const WRAPPER_MAGIC: [u8; 4] = 0x0b17_c0de_u32.to_le_bytes();

/// The releases of LLVM whose bitcode is read. The last is the one whose bitcode is written.
pub const LLVM_RELEASES: std::ops::RangeInclusive<u32> = 14..=22;

pub mod block {
    pub const INFO: u32 = 0;
    pub const MODULE: u32 = 8;
    pub const ATTRIBUTE_LISTS: u32 = 9;
    pub const ATTRIBUTE_GROUPS: u32 = 10;
    pub const CONSTANTS: u32 = 11;
    pub const FUNCTION: u32 = 12;
    pub const IDENTIFICATION: u32 = 13;
    pub const VALUE_NAMES: u32 = 14;
    pub const METADATA: u32 = 15;
    pub const ATTACHMENTS: u32 = 16;
    pub const TYPES: u32 = 17;
    pub const USE_LISTS: u32 = 18;
    pub const MODULE_PATHS: u32 = 19;
    pub const SUMMARY: u32 = 20;
    pub const BUNDLE_TAGS: u32 = 21;
    pub const METADATA_KINDS: u32 = 22;
    pub const STRING_TABLE: u32 = 23;
    pub const FULL_LTO_SUMMARY: u32 = 24;
    pub const SYNC_SCOPES: u32 = 26;
}

/// The code of the records in the blocks that have only one sort: string table, bundle tags and scopes.
pub const ENTRY: u32 = 1;

pub mod info {
    pub const SET_BLOCK: u32 = 1;
}

pub mod identification {
    pub const PRODUCER: u32 = 1;
    pub const EPOCH: u32 = 2;

    /// The epoch of a file with `EXT` records is this plus their version. LLVM refuses any epoch but 0, so it
    /// cannot misread such a file.
    pub const EXT_EPOCH: u64 = 1000;
    pub const EXT_VERSION: u64 = 1;
}

pub mod module {
    pub const VERSION: u32 = 1;
    pub const TRIPLE: u32 = 2;
    pub const DATA_LAYOUT: u32 = 3;
    pub const ASSEMBLY: u32 = 4;
    pub const SECTION_NAME: u32 = 5;
    pub const VARIABLE: u32 = 7;
    pub const FUNCTION: u32 = 8;
    pub const GC_NAME: u32 = 11;
    pub const COMDAT: u32 = 12;
    pub const VALUE_NAMES_OFFSET: u32 = 13;
    pub const ALIAS: u32 = 14;
    pub const SOURCE_FILENAME: u32 = 16;
    pub const HASH: u32 = 17;
    pub const IFUNC: u32 = 18;
    /// Says that the variable just before it is a bit set.
    pub const EXT_BITSET: u32 = 1000;

    /// Operands are relative, and names are in the string table.
    pub const CURRENT_VERSION: u64 = 2;
}

pub mod attribute {
    pub const LIST: u32 = 2;
    pub const GROUP: u32 = 3;

    /// The position of a group. Parameters count on from the result.
    pub const OF_FUNCTION: u64 = u32::MAX as u64;
    pub const OF_RESULT: u64 = 0;

    // How one attribute of a group is laid out.
    pub const FLAG: u64 = 0;
    pub const INT: u64 = 1;
    pub const KEY: u64 = 3;
    pub const KEY_AND_VALUE: u64 = 4;
    pub const TYPE: u64 = 6;
    pub const RANGE: u64 = 7;
    pub const RANGES: u64 = 8;
}

pub mod ty {
    pub const COUNT: u32 = 1;
    pub const OPAQUE: u32 = 6;
    pub const INTEGER: u32 = 7;
    pub const TYPED_POINTER: u32 = 8;
    pub const ARRAY: u32 = 11;
    pub const VECTOR: u32 = 12;
    pub const X86_MMX: u32 = 17;
    pub const STRUCT: u32 = 18;
    pub const NAME: u32 = 19;
    pub const NAMED_STRUCT: u32 = 20;
    pub const FUNCTION: u32 = 21;
    pub const POINTER: u32 = 25;
    pub const TARGET: u32 = 26;
}

pub mod constant {
    pub const SET_TYPE: u32 = 1;
    pub const NULL: u32 = 2;
    pub const UNDEF: u32 = 3;
    pub const INTEGER: u32 = 4;
    pub const WIDE_INTEGER: u32 = 5;
    pub const FLOAT: u32 = 6;
    pub const AGGREGATE: u32 = 7;
    pub const STRING: u32 = 8;
    pub const C_STRING: u32 = 9;
    pub const BINARY: u32 = 10;
    pub const CAST: u32 = 11;
    pub const OLD_GEP: u32 = 12;
    pub const SELECT: u32 = 13;
    pub const EXTRACT_ELEMENT: u32 = 14;
    pub const INSERT_ELEMENT: u32 = 15;
    pub const SHUFFLE: u32 = 16;
    pub const COMPARE: u32 = 17;
    pub const RESIZING_SHUFFLE: u32 = 19;
    pub const OLD_INBOUNDS_GEP: u32 = 20;
    pub const BLOCK_ADDRESS: u32 = 21;
    pub const DATA: u32 = 22;
    pub const OLD_IN_RANGE_GEP: u32 = 24;
    pub const UNARY: u32 = 25;
    pub const POISON: u32 = 26;
    pub const DSO_LOCAL_EQUIVALENT: u32 = 27;
    pub const NO_CFI: u32 = 29;
    pub const INLINE_ASM: u32 = 30;
    pub const IN_RANGE_GEP: u32 = 31;
    pub const GEP: u32 = 32;
    pub const OLD_PTR_AUTH: u32 = 33;
    pub const PTR_AUTH: u32 = 34;
}

/// The records of debug-info nodes are in [`crate::debug_layout`].
pub mod metadata {
    pub const VALUE: u32 = 2;
    pub const TUPLE: u32 = 3;
    pub const NAME: u32 = 4;
    pub const DISTINCT_TUPLE: u32 = 5;
    pub const KIND: u32 = 6;
    pub const NAMED: u32 = 10;
    pub const ATTACHMENT: u32 = 11;
    pub const STRINGS: u32 = 35;
    pub const GLOBAL_ATTACHMENT: u32 = 36;
    pub const INDEX_OFFSET: u32 = 38;
    pub const INDEX: u32 = 39;
    pub const ARG_LIST: u32 = 46;
    pub const EXT_NODE: u32 = 1000;
    pub const EXT_TARGET_TYPE: u32 = 1001;
}

/// What stands before each value of structured data, in `EXT` records.
pub mod data {
    pub const NULL: u64 = 0;
    pub const SCALAR: u64 = 1;
    pub const NUMBER: u64 = 2;
    pub const TYPE: u64 = 3;
    pub const METADATA: u64 = 4;
    pub const STRING: u64 = 5;
    pub const LIST: u64 = 6;
    pub const RECORD: u64 = 7;
}

pub mod value_name {
    pub const VALUE: u32 = 1;
    pub const BLOCK: u32 = 2;
}

pub mod inst {
    pub const DECLARE_BLOCKS: u32 = 1;
    pub const BINARY: u32 = 2;
    pub const CAST: u32 = 3;
    pub const EXTRACT_ELEMENT: u32 = 6;
    pub const INSERT_ELEMENT: u32 = 7;
    pub const SHUFFLE: u32 = 8;
    pub const RET: u32 = 10;
    pub const BR: u32 = 11;
    pub const SWITCH: u32 = 12;
    pub const INVOKE: u32 = 13;
    pub const UNREACHABLE: u32 = 15;
    pub const PHI: u32 = 16;
    pub const ALLOCA: u32 = 19;
    pub const LOAD: u32 = 20;
    pub const VA_ARG: u32 = 23;
    pub const EXTRACT_VALUE: u32 = 26;
    pub const INSERT_VALUE: u32 = 27;
    pub const COMPARE: u32 = 28;
    pub const SELECT: u32 = 29;
    pub const INDIRECT_BR: u32 = 31;
    pub const LOCATION_AGAIN: u32 = 33;
    pub const CALL: u32 = 34;
    pub const LOCATION: u32 = 35;
    pub const FENCE: u32 = 36;
    pub const RESUME: u32 = 39;
    pub const ATOMIC_LOAD: u32 = 41;
    pub const GEP: u32 = 43;
    pub const STORE: u32 = 44;
    pub const ATOMIC_STORE: u32 = 45;
    pub const CMPXCHG: u32 = 46;
    pub const LANDING_PAD: u32 = 47;
    pub const CLEANUP_RET: u32 = 48;
    pub const CATCH_RET: u32 = 49;
    pub const CATCH_PAD: u32 = 50;
    pub const CLEANUP_PAD: u32 = 51;
    pub const CATCH_SWITCH: u32 = 52;
    pub const BUNDLE: u32 = 55;
    pub const UNARY: u32 = 56;
    pub const CALL_BR: u32 = 57;
    pub const FREEZE: u32 = 58;
    pub const ATOMIC_RMW: u32 = 59;
    pub const BLOCK_ADDRESS_USERS: u32 = 60;
    pub const DEBUG_VALUE: u32 = 61;
    pub const DEBUG_DECLARE: u32 = 62;
    pub const DEBUG_ASSIGN: u32 = 63;
    pub const DEBUG_SIMPLE_VALUE: u32 = 64;
    pub const DEBUG_LABEL: u32 = 65;
    pub const DEBUG_DECLARE_VALUE: u32 = 66;
    pub const EXT: u32 = 1000;

    /// Stands before an operand of a bundle that is metadata.
    pub const METADATA_MARK: u64 = 0x8000_0000;
}

/// The bits around the calling convention of a call.
pub mod call {
    pub const TAIL: u64 = 1;
    pub const MUST_TAIL: u64 = 1 << 14;
    pub const EXPLICIT_TYPE: u64 = 1 << 15;
    pub const NO_TAIL: u64 = 1 << 16;
    pub const HAS_FLAGS: u64 = 1 << 17;
    pub const INVOKE_EXPLICIT_TYPE: u64 = 1 << 13;
    pub const CONVENTION_MASK: u64 = 0x3ff;
}

/// The bits in the middle of an `alloca`'s alignment: five bits of that stand below them, and three above.
pub mod alloca {
    pub const INALLOCA: u64 = 1 << 5;
    pub const EXPLICIT_TYPE: u64 = 1 << 6;
    pub const SWIFTERROR: u64 = 1 << 7;
}

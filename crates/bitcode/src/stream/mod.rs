//! The container format: nested blocks of records, each a code and a list of numbers. It knows nothing of IR.

mod abbreviation;
mod bits;
mod block;
mod sink;

pub use bits::Bits;
pub use block::{Entry, Record, Span, Stream};
pub use sink::{Form, Part, Sink};

// The abbreviation ids that every block has. Those that a block defines follow them.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_DEFINED: u64 = 4;

/// The width of abbreviation ids outside every block.
const TOP_WIDTH: u32 = 2;

// The encodings of an abbreviation's operands.
const FIXED: u64 = 1;
const VBR: u64 = 2;
const ARRAY: u64 = 3;
const CHAR6: u64 = 4;
const BLOB: u64 = 5;

const CHAR6_ALPHABET: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

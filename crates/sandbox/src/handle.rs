//! The host's names for places in a guest's memory. They are numbers, and are checked at every use.

use std::fmt;

/// A guest's pointer. It may be null or wild: only an [`Instance`](crate::Instance) can follow it, and checks it then.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pointer(u32);

impl Pointer {
    /// C's `NULL`.
    pub const NULL: Self = Self(0);

    /// The pointer to an address in the module's file, or more generally to an offset from the sandbox's base.
    pub const fn at(address: u32) -> Self {
        Self(address)
    }

    /// Its offset from the sandbox's base.
    pub const fn address(self) -> u32 {
        self.0
    }

    /// Whether it is [`NULL`](Self::NULL).
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    /// The pointer so many bytes further on. Past the end of the sandbox it stays wild, and never wraps around.
    #[must_use]
    pub fn plus(self, bytes: usize) -> Self {
        Self(self.0.saturating_add(bytes.try_into().unwrap_or(u32::MAX)))
    }
}

impl fmt::Debug for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pointer({:#x})", self.0)
    }
}

/// A block from the guest's `malloc`. It is good only in the instance that gave it, until that is reset.
#[derive(Debug)]
#[must_use = "a buffer stays allocated until it is freed, or its instance is reset or dropped"]
pub struct Buffer {
    pub(crate) pointer: Pointer,
    pub(crate) len: usize,
    pub(crate) owner: u64,
}

impl Buffer {
    /// Its start, to pass to the guest.
    pub fn pointer(&self) -> Pointer {
        self.pointer
    }

    /// Its length in bytes.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether its length is 0.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

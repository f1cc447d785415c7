//! The fixed addresses of a sandbox, as offsets from its base.

use crate::Machine;

pub const PAGE_BYTES: u32 = 4096;
pub const TRAMPOLINES: u32 = 0x10000;
pub const TRAMPOLINE_BYTES: u32 = 32;
/// The lowest address of a module, and the end of the trampolines.
pub const FIRST_CODE: u32 = 0x20000;

/// On x86-64, the target map lies this far below the code that it describes.
pub const TARGET_MAP_DISTANCE: u64 = 1 << 31;
/// On x86-64, accepted code reaches no further above the base than this: a base, a scaled index, a displacement and
/// the access itself.
pub const X86_64_REACH: u64 = (1 << 32) + (8 << 32) + (1 << 31) + PAGE_BYTES as u64;

impl Machine {
    pub const fn sandbox_bytes(self) -> u64 {
        match self {
            Self::X86_64 => 1 << 32,
            Self::Armv7 => 1 << 30,
        }
    }

    /// A module ends below this. On x86-64 that leaves room for more code within the target map's range.
    pub const fn image_limit(self) -> u32 {
        match self {
            Self::X86_64 => 1536 << 20,
            Self::Armv7 => 768 << 20,
        }
    }

    pub const fn pointer_bytes(self) -> u32 {
        match self {
            Self::X86_64 => 8,
            Self::Armv7 => 4,
        }
    }

    /// What unused code space holds: `hlt`, or an undefined word.
    pub const fn fill(self) -> [u8; 4] {
        match self {
            Self::X86_64 => [0xf4; 4],
            Self::Armv7 => crate::arm::FILL.to_le_bytes(),
        }
    }
}

/// The runtime must make each of these addresses safe to branch to, whatever the registers hold.
pub fn is_trampoline(address: u32) -> bool {
    (TRAMPOLINES..FIRST_CODE).contains(&address) && address.is_multiple_of(TRAMPOLINE_BYTES)
}

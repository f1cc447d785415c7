//! Decides whether machine code obeys the rules of the sandbox. Internal to Palisade: use the `palisade` crate.
//!
//! The sandbox is exactly as safe as this crate is right. So it shares nothing with the compiler, accepts only what
//! its tables list, and reads each instruction once. `docs/sandbox.md` gives the rules.

#![forbid(unsafe_code)]

pub mod arm;
pub mod image;
pub mod layout;
pub mod x86;

use std::fmt;

/// A processor that has a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    X86_64,
    Armv7,
}

impl Machine {
    /// Checks code that will lie at `address` and refers to no other code but the trampolines.
    pub fn validate(self, code: &[u8], address: u32) -> Result<Accepted, Rejection> {
        self.validate_among(code, address, &|_| false)
    }

    /// Likewise for code that joins other code. On x86-64, `is_target` knows where a branch may land in that.
    pub fn validate_among(
        self,
        code: &[u8],
        address: u32,
        is_target: &dyn Fn(u32) -> bool,
    ) -> Result<Accepted, Rejection> {
        match self {
            Self::X86_64 => x86::validate(code, address, is_target),
            Self::Armv7 => arm::validate(code, address).map(|()| Accepted::default()),
        }
    }

    /// Checks that `new` may replace `old`, which is valid code of the same length at a branch target.
    pub fn validate_patch(self, old: &[u8], new: &[u8], address: u32) -> Result<(), Rejection> {
        match self {
            Self::X86_64 => x86::validate_patch(old, new, address),
            Self::Armv7 => arm::validate_patch(old, new, address),
        }
    }
}

/// What the runtime must know about valid code.
#[derive(Clone, Debug, Default)]
pub struct Accepted {
    /// On x86-64, a byte for each byte of code: 1 where a branch may land, else 0.
    pub targets: Vec<u8>,
    pub uses_x87: bool,
    pub uses_mxcsr: bool,
}

/// One way to break a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The rule's number on ARM, and its name on x86-64.
    pub rule: &'static str,
    /// What is wrong, as a clause about the instruction.
    pub reason: &'static str,
}

const fn violation(rule: &'static str, reason: &'static str) -> Violation {
    Violation { rule, reason }
}

/// An instruction that breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection {
    /// As an offset from the sandbox's base.
    pub address: u32,
    /// In hexadecimal, as a disassembler shows it: bytes on x86-64, and a word on ARM.
    pub encoding: String,
    /// Its name, or the names of its family, if the validator knows it.
    pub mnemonic: Option<&'static str>,
    /// Which rule, and how.
    pub violation: Violation,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { address, encoding, violation: Violation { rule, reason }, .. } = self;
        let mnemonic = self.mnemonic.unwrap_or("unknown instruction");
        write!(f, "at {address:#x}: {mnemonic} ({encoding}) breaks rule {rule}: {reason}")
    }
}

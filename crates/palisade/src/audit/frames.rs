//! What the audit finds about [stack clearing](crate::ClearStack).

use std::fmt;

use palisade_audit::frames as raw;

/// Whether a function clears its frame at one end: on entry, or on exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clearing {
    /// It does, on every path.
    Cleared,
    /// It uses no stack, and on exit it leaves nothing in scratch registers either.
    NoFrame,
    /// It has no way out at which to clear.
    NeverReturns,
    /// Some path through its code does not.
    NotCleared(Finding),
    /// The analysis cannot follow its code.
    CannotTell(Finding),
}

/// Why a function does not count as clearing its frame. It displays as a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Of the instruction, counted as [`Function::address`](super::Function::address) is.
    pub address: u64,
    /// A word for programs to read, such as `stack` or `registers`.
    pub reason: &'static str,
    phrase: &'static str,
}

impl Clearing {
    pub(super) fn new(verdict: raw::Verdict, start: u64) -> Self {
        let finding = |(reason, phrase), offset| Finding { address: start + offset, reason, phrase };
        match verdict {
            raw::Verdict::Cleared => Self::Cleared,
            raw::Verdict::NoFrame => Self::NoFrame,
            raw::Verdict::NeverReturns => Self::NeverReturns,
            raw::Verdict::NotCleared(gap, offset) => Self::NotCleared(finding(describe_gap(gap), offset)),
            raw::Verdict::CannotTell(doubt, offset) => Self::CannotTell(finding(describe_doubt(doubt), offset)),
        }
    }
}

fn describe_gap(gap: raw::Gap) -> (&'static str, &'static str) {
    match gap {
        raw::Gap::Unwritten => ("unwritten", "old bytes can be seen"),
        raw::Gap::Stack => ("stack", "stack bytes are left"),
        raw::Gap::Registers => ("registers", "registers are left"),
        raw::Gap::Callee => ("callee", "a callee's work is left"),
    }
}

fn describe_doubt(doubt: raw::Doubt) -> (&'static str, &'static str) {
    match doubt {
        raw::Doubt::Callee => ("callee", "it depends on a callee"),
        raw::Doubt::Flow => ("flow", "it depends on where a jump or an exception leads"),
        raw::Doubt::StackPointer => ("stack-pointer", "the frame has no fixed size"),
        raw::Doubt::Instruction => ("instruction", "an instruction is not understood"),
        raw::Doubt::Budget => ("budget", "the function is too intricate"),
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {:#x}", self.phrase, self.address)
    }
}

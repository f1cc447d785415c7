//! Which protections a built object, program or shared library really has. The machine code decides.
//!
//! ```
//! use palisade::audit::{Reason, Verdict, audit};
//! use palisade::{Compiler, Module, Source};
//!
//! let source = Source::new("call.ll", "define void @call(ptr %f) {\n  call void %f()\n  ret void\n}\n");
//! let object = Compiler::new().compile(&mut Module::read(&source)?)?.object()?;
//! let functions = audit(&Source::new("call.o", object))?;
//! assert_eq!(functions[0].calls[0].verdict, Verdict::Unchecked(Reason::NotInstrumented));
//! # Ok::<(), palisade::Error>(())
//! ```

mod frames;

use std::fmt;

use palisade_audit::calls as raw;

use crate::{Result, Source};

pub use frames::{Clearing, Finding};

/// The findings about one function, or about a stretch of code that no symbol names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Empty if there is none.
    pub symbol: String,
    /// The symbol, demangled, or else the section and the address.
    pub name: String,
    /// In an object, it counts from the start of the section.
    pub address: u64,
    /// Its indirect calls and jumps, apart from those that stay within the table of a `switch`.
    pub calls: Vec<IndirectCall>,
    /// Whether it writes all of its frame before a call or a load can see it.
    pub entry: Clearing,
    /// Whether it wipes the stack bytes and the scratch registers that it has used, on every way out.
    pub exit: Clearing,
}

/// A call or jump whose target is in a register or in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IndirectCall {
    /// Of the instruction, counted as [`Function::address`] is.
    pub address: u64,
    /// Whether it is a jump, such as a tail call.
    pub is_jump: bool,
    /// What confines its target.
    pub verdict: Verdict,
}

/// What confines the target of an [`IndirectCall`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Every path to the call checks its target.
    Checked(Check),
    /// The target comes from one place in read-only memory.
    Constant,
    /// Nothing does.
    Unchecked(Reason),
}

/// What a check allows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// The type, if the check names one.
    pub expected: Option<String>,
    /// Whether the check is of a vtable, so that the counts are of vtables and not of functions.
    pub is_virtual: bool,
    /// How many targets in this file it allows. Before the link, that is not known.
    pub targets: Option<u64>,
    /// How many of those need no call of the run-time support.
    pub inline_targets: Option<u64>,
    /// Whether it also allows targets in code that has no checks.
    pub allows_unchecked_code: bool,
    /// Whether a violation is only reported.
    pub reports: bool,
}

/// Why a call counts as unchecked. It displays as a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// Some path to the call goes round the check.
    Bypassed,
    /// The target was checked, and then kept on the stack while a callee or an indexed store could write there.
    Overwritable,
    /// The jump is through the table of a `switch`, at an index that nothing keeps within the table.
    Unbounded,
    /// Its code was compiled for control-flow integrity, but this call has no check.
    Exempt,
    /// Its code was compiled without control-flow integrity.
    NotInstrumented,
    /// The dynamic linker's table stays writable.
    LazyBinding,
    /// The function could not be analysed. This one finding stands for all its calls.
    NotAnalysed,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bypassed => "a path goes round the check",
            Self::Overwritable => "after its check, the target was where it could be overwritten",
            Self::Unbounded => "nothing keeps the index within its table",
            Self::Exempt => "built with --cfi, but this call has no check",
            Self::NotInstrumented => "built without --cfi",
            Self::LazyBinding => "its slot is writable; link with -z now",
            Self::NotAnalysed => "the function could not be analysed",
        })
    }
}

/// Examines an ELF file for x86-64 or ARMv7. The functions are in the order of their addresses.
pub fn audit(file: &Source) -> Result<Vec<Function>> {
    let findings = palisade_audit::audit(file.bytes()).map_err(|error| file.blame(&error))?;
    Ok(findings.into_iter().map(Function::new).collect())
}

impl Function {
    fn new(findings: palisade_audit::Findings) -> Self {
        let palisade_audit::Function { symbol, section, shown_address: address, .. } = findings.function;
        // A function that has an entry in a jump table has lent that its name.
        let own = symbol.strip_suffix(b".cfi").unwrap_or(&symbol);
        let name =
            if own.is_empty() { format!("{section} at {address:#x}") } else { palisade_bitset::names::demangle(own) };
        let call = |call: raw::IndirectCall| IndirectCall {
            address: address + call.offset,
            is_jump: call.is_jump,
            verdict: Verdict::new(call.verdict),
        };
        Self {
            symbol: String::from_utf8_lossy(&symbol).into_owned(),
            name,
            address,
            calls: findings.calls.into_iter().map(call).collect(),
            entry: Clearing::new(findings.clearing.entry, address),
            exit: Clearing::new(findings.clearing.exit, address),
        }
    }
}

impl Verdict {
    fn new(verdict: raw::Verdict) -> Self {
        match verdict {
            raw::Verdict::Checked(check) => Self::Checked(Check::new(&check)),
            raw::Verdict::Constant => Self::Constant,
            raw::Verdict::Unchecked(reason) => Self::Unchecked(match reason {
                raw::Reason::Bypassed => Reason::Bypassed,
                raw::Reason::Overwritable => Reason::Overwritable,
                raw::Reason::Unbounded => Reason::Unbounded,
                raw::Reason::Exempt => Reason::Exempt,
                raw::Reason::NotInstrumented => Reason::NotInstrumented,
                raw::Reason::LazyBinding => Reason::LazyBinding,
                raw::Reason::NotAnalysed => Reason::NotAnalysed,
            }),
        }
    }
}

impl Check {
    fn new(raw::Check { is_virtual, inline_targets, sites }: &raw::Check) -> Self {
        let mut counts: Vec<_> = sites.iter().map(|site| (&site.expected[..], site.member_count)).collect();
        counts.sort_unstable();
        counts.dedup();
        let members = counts.iter().map(|row| row.1).sum::<Option<u64>>();
        Self {
            expected: (!counts.is_empty()).then(|| counts.iter().map(|row| row.0).collect::<Vec<_>>().join(" or ")),
            is_virtual: *is_virtual,
            targets: members.zip(*inline_targets).map(|(members, inline)| members.max(inline)),
            inline_targets: *inline_targets,
            allows_unchecked_code: sites.iter().any(|site| !site.is_strict),
            reports: sites.iter().any(|site| site.reports),
        }
    }
}

//! Bit sets and control-flow integrity.
//!
//! A [`Compiler`](crate::Compiler) lowers the bit sets of any module. By default the module is one unit of a program,
//! and `palisade cc` must link its object. `docs/cfi.md` and `docs/bit-sets.md` say more.
//!
//! ```
//! use palisade::cfi::Packing;
//! use palisade::{Module, Source};
//!
//! let text = "@table = constant [3 x i64] zeroinitializer, align 8
//!     @ends = appending bitset constant [2 x ptr] [ptr @table, ptr getelementptr (i64, ptr @table, i64 2)]";
//! let mut module = Module::read(&Source::new("ends.ll", text))?;
//! let layout = module.lower_bitsets(Packing::Tight)?;
//! assert!(layout.to_string().contains("@ends = {1,0,1}"));
//! # Ok::<(), palisade::Error>(())
//! ```

use std::fmt;

use crate::{Error, ErrorKind, Module, Result, Source};

/// The options of control-flow integrity. By default a violation ends the program.
///
/// The front end must have put a type test before each call that is to be checked.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Cfi(palisade_bitset::Integrity);

impl Cfi {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Prints each violating site once, and lets the call go ahead.
    pub fn report(mut self, yes: bool) -> Self {
        self.0.reports = yes;
        self
    }

    /// Refuses targets that were built without checks.
    pub fn strict(mut self, yes: bool) -> Self {
        self.0.is_strict = yes;
        self
    }

    /// Leaves unchecked the calls that a list names, in lines such as `fun:legacy_*`, `src:*/vendor/*` and `type:Blob`.
    pub fn ignore(mut self, list: &Source) -> Result<Self> {
        let fault = |message: String| Error::new(ErrorKind::Usage, message).in_file(list.name());
        let text = str::from_utf8(list.bytes()).map_err(|error| fault(format!("the list must be UTF-8: {error}")))?;
        self.0.ignored.add(text).map_err(|(line, message)| fault(format!("line {line}: {message}")))?;
        Ok(self)
    }
}

/// How closely the members of sets are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Packing {
    /// With padding to a large common alignment, which makes tests cheaper.
    #[default]
    Padded,
    /// With no more padding than their alignments need.
    Tight,
}

/// Where [`Module::lower_bitsets`] has put the members, and each set's bits and form of test. It is for display.
pub struct Layout(palisade_bitset::Summary);

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What a compilation does with bit sets.
#[derive(Clone, Default)]
pub(crate) struct Lowering {
    pub cfi: Option<Cfi>,
    pub is_whole_program: bool,
}

impl Lowering {
    pub fn applies_to(&self, module: &Module) -> bool {
        self.cfi.is_some() || palisade_bitset::is_concerned(&module.ir)
    }

    pub fn run(&self, module: &mut Module, in_process: bool) -> Result<()> {
        let integrity = self.cfi.as_ref().map(|cfi| &cfi.0);
        // The run-time support finds a program's own code through what the link step adds.
        if self.is_whole_program && integrity.is_some() && !in_process {
            return Err(Error::new(
                ErrorKind::Usage,
                "control-flow integrity needs the link step, which a whole program skips",
            ));
        }
        let source = module.source.clone();
        let done = match self.is_whole_program || in_process {
            true => palisade_bitset::lower_whole(module.ir_mut(), Default::default(), integrity).map(drop),
            false => palisade_bitset::lower_unit(module.ir_mut(), &source.contents(), integrity),
        };
        module.blame(done)
    }
}

pub(crate) fn check_pairing(has_checks: bool, is_sandboxed: bool) -> Result<()> {
    const REFUSAL: &str = "control-flow integrity is not supported in the sandbox: its jump tables do not obey the \
                           sandbox's rules, and a module cannot make its record of allowed targets read-only";
    if has_checks && is_sandboxed { Err(Error::new(ErrorKind::Unsupported, REFUSAL)) } else { Ok(()) }
}

impl Module {
    /// Lays out the members of all sets and turns each test into plain IR. This is the pass `lower-bitsets`. The module
    /// must hold the whole of each set.
    ///
    /// All handles of globals, and of what is in their bodies, end here.
    pub fn lower_bitsets(&mut self, packing: Packing) -> Result<Layout> {
        let packing = match packing {
            Packing::Padded => palisade_bitset::Packing::Padded,
            Packing::Tight => palisade_bitset::Packing::Tight,
        };
        self.verify()?;
        self.library.objects = Default::default();
        self.library.owners.renumber_globals();
        let ir = self.ir_mut();
        let done = palisade_bitset::lower_whole(ir, packing, None);
        let done = done.and_then(|summary| palisade_bitset::remove_leftovers(ir, &summary).map(|()| Layout(summary)));
        self.blame(done)
    }

    /// Whether the front end was told to write the type tests that [`Cfi`] needs.
    pub fn is_instrumented(&self) -> bool {
        palisade_bitset::is_instrumented(&self.ir)
    }
}

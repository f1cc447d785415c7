//! The IR passes, by name.

use palisade_optimize::Pass as Optimization;

use super::fault::advice;
use crate::{Error, ErrorKind, Module, Result};

type Pass = fn(&mut Module) -> Result<()>;

const PASSES: &[(&str, Pass)] = &[
    ("default", Module::optimize),
    ("promote-allocas", |module| module.optimize_with(Optimization::PromoteAllocas)),
    ("fold-constants", |module| module.optimize_with(Optimization::FoldConstants)),
    ("peephole", |module| module.optimize_with(Optimization::Peephole)),
    ("common-subexpressions", |module| module.optimize_with(Optimization::CommonSubexpressions)),
    ("speculate", |module| module.optimize_with(Optimization::Speculate)),
    ("simplify-flow", |module| module.optimize_with(Optimization::SimplifyFlow)),
    ("dead-code", |module| module.optimize_with(Optimization::DeadCode)),
    ("lower-ext", Module::lower_extensions),
    ("raise-ext", Module::raise_extensions),
    ("expand-ext", Module::expand_extensions),
    ("lower-bitsets", |module| module.lower_bitsets(Default::default()).map(drop)),
];

/// IR passes. Each verifies the module first.
impl Module {
    /// Runs the pass that `palisade opt -p` knows by this name.
    pub fn run_pass(&mut self, name: &str) -> Result<()> {
        let Some((_, pass)) = PASSES.iter().find(|row| row.0 == name) else {
            let advice = advice(name, Self::pass_names());
            return Err(Error::new(ErrorKind::Usage, format!("there is no IR pass named `{name}`{advice}")));
        };
        pass(self)
    }

    /// The names that [`Self::run_pass`] knows.
    pub fn pass_names() -> impl Iterator<Item = &'static str> + Clone {
        PASSES.iter().map(|row| row.0)
    }

    /// Runs the optimiser's default pipeline on each function that is not `optnone`. This is the pass `default`.
    ///
    /// Instructions and blocks may leave their functions; find those that remain anew.
    pub fn optimize(&mut self) -> Result<()> {
        self.optimize_with(Optimization::Default)
    }

    fn optimize_with(&mut self, pass: Optimization) -> Result<()> {
        self.rewrite(|module| palisade_optimize::run(module, pass))
    }

    /// Rewrites all structured data as plain IR that LLVM accepts and its passes keep. This is the pass `lower-ext`.
    pub fn lower_extensions(&mut self) -> Result<()> {
        self.rewrite(palisade_ext::lower)
    }

    /// Brings back what [`Self::lower_extensions`] rewrote. This is the pass `raise-ext`.
    ///
    /// All handles of globals, and of what is in their bodies, end here.
    pub fn raise_extensions(&mut self) -> Result<()> {
        self.rewrite(palisade_ext::raise).map(|()| self.library.owners.renumber_globals())
    }

    fn rewrite(&mut self, pass: impl FnOnce(&mut palisade_ir::Module) -> palisade_ir::Result<()>) -> Result<()> {
        self.verify()?;
        self.library.objects = Default::default();
        let done = pass(self.ir_mut());
        self.blame(done)
    }
}

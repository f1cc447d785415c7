//! A module together with its source: reading, verifying and writing.

use std::borrow::Cow;

use palisade_ir::{Body, GlobalId, Place};
use palisade_verify::{Scratch, Verifier};

use crate::ext::Library;
use crate::{Error, ErrorKind, Result, Source, functions};

/// One module of LLVM IR.
pub struct Module {
    pub(crate) ir: palisade_ir::Module,
    pub(crate) source: Source,
    pub(crate) library: Library,
}

impl Module {
    /// An empty module. Messages use the name. The [`ir`](crate::ir) module says how to fill it.
    pub fn new(name: &str) -> Self {
        Self { ir: palisade_ir::Module::default(), source: Source::new(name, []), library: Library::default() }
    }

    /// Reads text or bitcode, told apart by content.
    ///
    /// Function bodies stay in the source until a call needs them, so it is that call which reports a fault in one.
    pub fn read(source: &Source) -> Result<Self> {
        if source.bytes().len() > Place::INPUT_LIMIT_BYTES {
            return Err(
                Error::new(ErrorKind::Unsupported, "an input must be smaller than 4 GiB").in_file(source.name())
            );
        }
        let read = if source.is_bitcode() { palisade_bitcode::read } else { palisade_text::read };
        let ir = read(source.bytes.clone()).map_err(|error| source.blame(&error))?;
        Ok(Self { ir, source: source.clone(), library: Library::default() })
    }

    /// Checks that the module is well formed. Of several faults in function bodies, the error is the first.
    ///
    /// As in LLVM, a fault in debug information does not make a module invalid. The first one is returned as a warning.
    pub fn verify(&self) -> Result<Vec<Error>> {
        let verifier = Verifier::new(&self.ir);
        self.blame(verifier.globals())?;
        let done = self.blame(functions::for_each(&self.ir, Scratch::default, |scratch, function| {
            let body = self.body(function)?;
            verifier.body(function, &body, scratch)?;
            self.check_instructions(function, &body)?;
            Ok(verifier.debug_body(function, &body).err())
        }))?;
        self.blame(self.check_nodes())?;
        let fault = verifier.debug_globals().err().or_else(|| done.outputs.into_iter().find_map(|output| output.1));
        Ok(fault.iter().map(|fault| self.source.blame(fault)).collect())
    }

    /// Verifies the module and prints it in LLVM 22's text form.
    pub fn to_text(&self) -> Result<Vec<u8>> {
        self.verify()?;
        self.blame(palisade_text::write(&self.ir))
    }

    /// Verifies the module and writes it as LLVM 22's bitcode.
    pub fn to_bitcode(&self) -> Result<Vec<u8>> {
        self.verify()?;
        self.blame(palisade_bitcode::write(&self.ir))
    }

    /// For a change to the globals or their bodies, which a summary of them would no longer describe.
    pub(crate) fn ir_mut(&mut self) -> &mut palisade_ir::Module {
        self.ir.summary.clear();
        &mut self.ir
    }

    pub(crate) fn load_bodies(&mut self) -> Result<()> {
        let loaded = self.ir.load_bodies();
        self.blame(loaded)
    }

    pub(crate) fn body(&self, function: GlobalId) -> palisade_ir::Result<Cow<'_, Body>> {
        Ok(self.ir.body(function)?.expect("the function is defined"))
    }

    pub(crate) fn blame<T>(&self, result: palisade_ir::Result<T>) -> Result<T> {
        result.map_err(|error| self.source.blame(&error))
    }
}

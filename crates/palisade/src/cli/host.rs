//! Lends the code generator and the terminal to the drivers.

use std::path::Path;

use crate::cfi::Cfi;
use crate::{ClearStack, Error, ErrorKind, Module, Result, Source};
use palisade_driver::{self as driver, Bitcode, Protections, Sections};

use super::codegen::Codegen;
use super::{report, streams};

pub struct Host<'a>(&'a Codegen);

/// Runs a driver, once the options are known to be good.
pub fn drive<T>(codegen: &Codegen, work: impl FnOnce(&Host) -> driver::Result<T>) -> Result<T> {
    codegen.compiler().map(drop)?;
    work(&Host(codegen)).map_err(from_driver)
}

pub fn from_driver(error: driver::Error) -> Error {
    match error {
        driver::Error::Usage(message) => Error::new(ErrorKind::Usage, message),
        driver::Error::Unsupported(message) => Error::new(ErrorKind::Unsupported, message),
        driver::Error::Host(error) => *error.downcast().expect("the host's errors are the library's"),
    }
}

pub fn to_driver(error: Error) -> driver::Error {
    driver::Error::Host(error.into())
}

fn sources(modules: Vec<Bitcode>) -> Vec<Source> {
    modules.into_iter().map(|module| Source::new(&module.name, module.bytes)).collect()
}

impl Host<'_> {
    fn build(&self, sources: &[Source], sections: Sections, cfi: Option<Cfi>) -> Result<Vec<Vec<u8>>> {
        let compiler = self.0.compiler()?.cfi(cfi);
        self.0.build_each(
            &compiler.function_sections(sections.per_function).data_sections(sections.per_variable),
            sources,
        )
    }

    /// Checks the calls of those modules that have type tests. Without the option, a failed test would be a bare trap.
    fn build_mixed(&self, sources: &[Source], sections: Sections) -> Result<Vec<Vec<u8>>> {
        let options = self.0.checks.options()?;
        let has_tests = sources.iter().map(|source| Ok((gets_checks(source, options.is_some())?, source.clone())));
        let cfi = options.clone().unwrap_or_default();
        let mut objects = Vec::new();
        for run in has_tests.collect::<Result<Vec<_>>>()?.chunk_by(|first, second| first.0 == second.0) {
            let sources: Vec<_> = run.iter().map(|row| row.1.clone()).collect();
            objects.extend(self.build(&sources, sections, run[0].0.then(|| cfi.clone()))?);
        }
        Ok(objects)
    }
}

/// Warns of a module that the user wants checked, and that cannot be.
fn gets_checks(source: &Source, is_wanted: bool) -> Result<bool> {
    if !is_wanted {
        // Bitcode has the names of its globals as plain text.
        let may_have_tests = memchr::memmem::find(source.bytes(), b"llvm.type.").is_some();
        return Ok(may_have_tests && palisade_bitset::has_checks(&Module::read(source)?.ir));
    }
    let module = Module::read(source)?;
    if module.is_instrumented() {
        return Ok(true);
    }
    if let Some(caller) = module.blame(palisade_bitset::find_indirect_caller(&module.ir))? {
        let name = module.ir.display_global(caller);
        let message =
            format!("the indirect calls in {name} and elsewhere stay unchecked: the front end wrote no type tests");
        report::warning(&Error::new(ErrorKind::Unsupported, message).in_file(source.name()));
    }
    Ok(false)
}

impl driver::Host for Host<'_> {
    fn compile(&self, modules: Vec<Bitcode>, sections: Sections) -> driver::Result<Vec<Vec<u8>>> {
        match self.0.checks.options().map_err(to_driver)? {
            None => self.compile_found(modules, sections),
            cfi => self.build(&sources(modules), sections, cfi).map_err(to_driver),
        }
    }

    fn compile_found(&self, modules: Vec<Bitcode>, sections: Sections) -> driver::Result<Vec<Vec<u8>>> {
        self.build_mixed(&sources(modules), sections).map_err(to_driver)
    }

    fn protections(&self) -> Protections {
        Protections {
            checks_calls: self.0.checks.are_on(),
            ignore_lists: self.0.checks.cfi_ignore.clone(),
            binds_at_start: self.0.clear_stack() != ClearStack::None,
        }
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> driver::Result<()> {
        streams::write(path, bytes).map_err(to_driver)
    }

    fn report(&self, text: &str) {
        report::print(text);
    }
}

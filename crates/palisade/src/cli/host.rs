//! Lends the code generator and the terminal to the drivers.

use std::path::Path;
use std::{panic, thread};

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
        let build = || {
            let compiler = self.0.compiler()?.cfi(cfi);
            let compiler = compiler.function_sections(sections.per_function).data_sections(sections.per_variable);
            self.0.build_each(&compiler, sources)
        };
        // A thread can become a pool of one only once in its life.
        thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, build);
            let thread =
                thread.map_err(|error| Error::new(ErrorKind::Io, format!("cannot start a thread: {error}")))?;
            thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
        })
    }

    /// Checks the calls of those modules that have type tests.
    fn build_mixed(&self, sources: &[Source], sections: Sections) -> Result<Vec<Vec<u8>>> {
        let Some(cfi) = self.0.checks.options()? else { return self.build(sources, sections, None) };
        let has_tests = sources.iter().map(|source| Ok((Module::read(source)?.is_instrumented(), source.clone())));
        let mut objects = Vec::new();
        for run in has_tests.collect::<Result<Vec<_>>>()?.chunk_by(|first, second| first.0 == second.0) {
            let sources: Vec<_> = run.iter().map(|row| row.1.clone()).collect();
            objects.extend(self.build(&sources, sections, run[0].0.then(|| cfi.clone()))?);
        }
        Ok(objects)
    }
}

impl driver::Host for Host<'_> {
    fn compile(&self, modules: Vec<Bitcode>, sections: Sections) -> driver::Result<Vec<Vec<u8>>> {
        self.0.checks.options().and_then(|cfi| self.build(&sources(modules), sections, cfi)).map_err(to_driver)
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

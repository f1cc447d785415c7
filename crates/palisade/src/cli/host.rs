//! Lends the code generator and the terminal to the drivers.

use std::path::Path;
use std::{panic, thread};

use crate::{Error, ErrorKind, Result, Source};
use palisade_driver::{self as driver, Bitcode, Sections};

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

fn to_driver(error: Error) -> driver::Error {
    driver::Error::Host(error.into())
}

impl driver::Host for Host<'_> {
    fn compile(&self, modules: Vec<Bitcode>, sections: Sections) -> driver::Result<Vec<Vec<u8>>> {
        let sources: Vec<_> = modules.into_iter().map(|module| Source::new(&module.name, module.bytes)).collect();
        let build = || {
            let compiler = self.0.compiler()?;
            let compiler = compiler.function_sections(sections.per_function).data_sections(sections.per_variable);
            self.0.build_each(&compiler, &sources)
        };
        // A thread can become a pool of one only once in its life.
        let objects = thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, build);
            let thread =
                thread.map_err(|error| Error::new(ErrorKind::Io, format!("cannot start a thread: {error}")))?;
            thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
        });
        objects.map_err(to_driver)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> driver::Result<()> {
        streams::write(path, bytes).map_err(to_driver)
    }

    fn report(&self, text: &str) {
        report::print(text);
    }
}

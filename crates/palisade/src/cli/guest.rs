//! Lends the code generator and the validator to the guest library.

use std::path::Path;

use palisade_driver::{self as driver, Bitcode};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::codegen::Codegen;
use super::host::to_driver;
use super::streams;
use crate::{Compiler, Error, ErrorKind, Module, Result, Source};

/// The library gets the protections that the user asks for, but none of the options that inspect the compiler.
impl palisade_guest::Backend for Codegen {
    fn options(&self) -> String {
        format!("{:?} {}", self.clear_stack(), self.jump_tables)
    }

    fn compile(&self, modules: Vec<Bitcode>) -> driver::Result<Vec<Vec<u8>>> {
        let compiler = Compiler::new().sandbox(true).clear_stack(self.clear_stack()).jump_tables(self.jump_tables);
        let compiler = compiler.function_sections(true).data_sections(true);
        let compile =
            |Bitcode { name, bytes }| compiler.compile(&mut Module::read(&Source::new(&name, bytes))?)?.object();
        let pool = ThreadPoolBuilder::new().stack_size(crate::STACK_BYTES).build();
        let pool = pool.map_err(|error| driver::Error::Usage(format!("cannot start threads: {error}")))?;
        let objects: Vec<Result<_>> = pool.install(|| modules.into_par_iter().map(compile).collect());
        objects.into_iter().collect::<Result<_>>().map_err(to_driver)
    }

    fn validate(&self, module: &[u8], name: &Path) -> driver::Result<()> {
        palisade_guest::check::module(module)
            .map_err(|message| to_driver(Error::new(ErrorKind::Invalid, message).in_file(name.to_string_lossy())))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> driver::Result<()> {
        streams::write(path, bytes).map_err(to_driver)
    }
}

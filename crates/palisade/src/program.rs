//! Runs compiled code in this process.

#![expect(unsafe_code, reason = "enters compiled code")]

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use palisade_runtime::{Libraries, Loader, OwnMemory};

use crate::{Error, ErrorKind, Result};

/// An object that is mapped into this process and linked with its libraries. It is never unloaded.
///
/// ```
/// use palisade::{Compiler, Module, Program, Source};
///
/// let source = Source::new("count.ll", "define i32 @main(i32 %argc) {\n  ret i32 %argc\n}\n");
/// let object = Compiler::new().in_process(true).compile(&mut Module::read(&source)?)?.object()?;
/// // SAFETY: the program only returns a number.
/// let status = unsafe { Program::load(&object, &[])?.run(["count", "one", "two"])? };
/// assert_eq!(status, 3);
/// # Ok::<(), palisade::Error>(())
/// ```
pub struct Program(pub(crate) palisade_runtime::Program);

impl Program {
    /// Loads an object that was compiled with [`Compiler::in_process`](crate::Compiler::in_process). Its undefined
    /// symbols are looked up in this process, in `libraries`, and in the system's C and C++ libraries.
    ///
    /// # Safety
    /// The constructors of `libraries` run.
    pub unsafe fn load(object: &[u8], libraries: &[PathBuf]) -> Result<Self> {
        // SAFETY: the caller answers for the libraries.
        let mut memory = OwnMemory::new(unsafe { open(libraries) }?);
        let loaded = Loader::default().load(&mut memory, object, &|_| None);
        loaded
            .and_then(|first| palisade_runtime::Program::new(&first))
            .map(Self)
            .map_err(|error| Error::from_stage(&error))
    }

    /// Runs the constructors, then `main`, and returns its result. The first argument is the program's name.
    /// Destructors run when the process exits.
    ///
    /// # Safety
    /// The program can do anything that this process can.
    pub unsafe fn run(self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<i32> {
        let arguments = arguments.into_iter().map(|argument| CString::new(argument.as_ref().as_bytes()));
        let arguments = arguments.collect::<Result<_, _>>();
        let arguments = arguments.map_err(|_| Error::new(ErrorKind::Usage, "an argument contains a zero byte"))?;
        // SAFETY: the caller answers for the program.
        unsafe { self.0.run(arguments) }.map_err(|error| Error::from_stage(&error))
    }
}

/// # Safety
/// The constructors of `libraries` run.
pub(crate) unsafe fn open(libraries: &[PathBuf]) -> Result<Libraries> {
    let mut loaded = Libraries::default();
    for library in libraries {
        // SAFETY: as the caller promises.
        unsafe { loaded.load(library) }.map_err(|error| Error::new(ErrorKind::Io, error.message()))?;
    }
    Ok(loaded)
}

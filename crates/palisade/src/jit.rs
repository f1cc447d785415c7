//! Compiles each function when it is first called, and replaces functions while a program runs.
//!
//! Only slots in data are ever patched. `docs/jit.md` describes the scheme.
//!
//! ```
//! use palisade::jit::Lazy;
//! use palisade::{Compiler, Module, Source};
//!
//! let read = |text: &'static str| Module::read(&Source::new("example.ll", text));
//! let module = read(
//!     "define i32 @answer() { ret i32 41 }
//!      define i32 @unused() { ret i32 0 }
//!      define i32 @main() { %answer = call i32 @answer()  ret i32 %answer }",
//! )?;
//! let lazy = Lazy::new(Compiler::new(), module)?;
//! // SAFETY: the program and the replacement only return numbers.
//! unsafe {
//!     let (program, jit) = lazy.load(&[], |error| panic!("{error}"))?;
//!     jit.replace("answer", read("define i32 @answer() { ret i32 42 }")?)?;
//!     assert_eq!(program.run(["example"])?, 42);
//!     assert_eq!((jit.statistics().compiled, jit.statistics().functions), (1, 3));
//! }
//! # Ok::<(), palisade::Error>(())
//! ```

mod image;
mod in_process;
mod needs;
mod sandboxed;
mod start;

use std::sync::Arc;

use palisade_ir::GlobalId;

pub use self::in_process::Jit;
pub(crate) use self::needs::needs_cxx_library;
pub use self::sandboxed::SandboxedJit;
use self::start::{Base, Generator};
use crate::{Architecture, Compiler, Error, ErrorKind, Module, Result};

/// A program whose data is laid out, and whose functions wait for their first calls. Its module is never freed.
pub struct Lazy {
    shared: Arc<Shared>,
    generator: Generator,
}

/// What does not change while a program runs.
struct Shared {
    compiler: Compiler,
    module: &'static Module,
    architecture: Architecture,
    base: Base,
}

/// How far a program has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// How many of its functions have been compiled. Replacements do not count.
    pub compiled: usize,
    /// How many it defines.
    pub functions: usize,
}

impl Lazy {
    /// Verifies all but the bodies of functions, and compiles only those that cannot wait.
    ///
    /// The program is for [`Self::instantiate`] if the compiler makes sandboxed code, and else for [`Self::load`].
    pub fn new(compiler: Compiler, mut module: Module) -> Result<Self> {
        let is_sandboxed = compiler.is_sandboxed();
        let compiler = compiler.jump_tables(true).in_process(!is_sandboxed);
        let architecture = compiler.prepare(&mut module, &mut Default::default())?;
        let module = &*Box::leak(Box::new(module));
        let (base, generator) = start::run(&compiler, module, architecture)?;
        Ok(Self { shared: Arc::new(Shared { compiler, module, architecture, base }), generator })
    }

    /// What it is compiled for. Only a host of the same kind can run it.
    pub fn architecture(&self) -> Architecture {
        self.shared.architecture
    }

    /// The object that holds the data, the stubs, and the functions that could not wait.
    pub fn object(&self) -> &[u8] {
        &self.shared.base.object
    }

    /// The symbols to keep (`-u NAME`) when [`Self::object`] is linked into a sandbox module.
    pub fn needed_symbols(&self) -> Vec<Vec<u8>> {
        needs::symbols(&self.shared.module.ir)
    }

    fn expect_sandboxed(&self, wanted: bool) -> Result<()> {
        match (self.shared.compiler.is_sandboxed(), wanted) {
            (true, false) => Err(Error::new(ErrorKind::Usage, "this program was compiled for a sandbox")),
            (false, true) => Err(Error::new(ErrorKind::Usage, "this program was not compiled for a sandbox")),
            _ => Ok(()),
        }
    }
}

/// An object with a new definition of one function.
struct Replacement {
    function: GlobalId,
    object: Vec<u8>,
}

impl Shared {
    fn compile_replacement(&self, name: &str, mut module: Module) -> Result<Replacement> {
        let usage = |message: String| Error::new(ErrorKind::Usage, message);
        let defined = |module: &Module| {
            let is_definition = |id: &GlobalId| {
                let global = &module.ir.globals[*id];
                global.as_function().is_some() && global.is_emitted()
            };
            let lacks = || usage(format!("no function @{name} is defined")).in_file(module.source.name());
            module.ir.find_global(name).filter(is_definition).ok_or_else(lacks)
        };
        let (function, new) = (defined(self.module)?, defined(&module)?);
        if self.base.number_of(function).is_none() {
            let message = format!("@{name} was compiled at the start and has no stub, so it cannot be replaced");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let (old_type, new_type) = (signature(&self.module.ir, function), signature(&module.ir, new));
        if old_type != new_type {
            return Err(usage(format!("@{name} is `{old_type}`, but its replacement is `{new_type}`")));
        }
        // A private function would have no symbol to be found by.
        module.ir.globals[new].linkage = palisade_ir::Linkage::External;
        Ok(Replacement { function, object: self.compiler.compile(&mut module)?.object()? })
    }
}

fn signature(module: &palisade_ir::Module, function: GlobalId) -> String {
    let global = &module.globals[function];
    let convention = global.as_function().expect("a function").convention;
    format!("cc {} {}", convention.0, module.display_type(global.value_type))
}

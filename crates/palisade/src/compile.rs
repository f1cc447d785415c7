//! From a module to machine code.
//!
//! Each function is read, verified, compiled and dropped in one go, so it stays in the cache, and memory is needed
//! only for the functions in hand.

use std::sync::Arc;
use std::time::{Duration, Instant};

use palisade_arm::Armv7;
use palisade_codegen::fragment::Fragment;
use palisade_codegen::{AddedPass, Backend, Clearing, Pipeline, Presence, Target};
use palisade_ir::GlobalId;
use palisade_verify::{Scratch, Verifier};
use palisade_x86::X86_64;

use crate::cfi::{Cfi, Lowering};
use crate::machine::{Adapter, Pass, PassInfo};
use crate::{Architecture, Error, ErrorKind, Module, Result, functions, target};

/// The options of a compilation. By default it makes position-independent code for the module's target.
///
/// ```
/// use palisade::{Compiler, Module, Source};
///
/// let source = Source::new("answer.ll", "define i32 @answer() {\n  ret i32 42\n}\n");
/// let mut module = Module::read(&source)?;
/// let object = Compiler::new().compile(&mut module)?.object()?;
/// assert!(object.starts_with(b"\x7fELF"));
/// # Ok::<(), palisade::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Compiler {
    backend: palisade_codegen::Options,
    layout: palisade_elf::Options,
    passes: Vec<Arc<dyn Pass>>,
    bitsets: Lowering,
    triple: Option<String>,
    in_process: bool,
}

/// When a function clears its stack frame. docs/clear-stack.md says what each mode promises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClearStack {
    /// Never.
    #[default]
    None,
    /// No function can see what earlier calls left on the stack.
    Entry,
    /// No function leaves anything on the stack or in scratch registers.
    Exit,
    /// Both.
    Both,
}

/// A module whose functions are machine code.
pub struct Compiled<'m> {
    module: &'m Module,
    architecture: Architecture,
    functions: Vec<(GlobalId, Fragment)>,
    assembled: palisade_elf::Assembled,
    layout: palisade_elf::Options,
    is_sandboxed: bool,
    warnings: Vec<Error>,
    dump: String,
    timings: Timings,
}

impl Compiler {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles for this target, whatever the module says.
    pub fn target(mut self, triple: impl Into<String>) -> Self {
        self.triple = Some(triple.into());
        self
    }

    /// Makes code for [`Program::load`](crate::Program::load), which assumes less of its surroundings.
    pub fn in_process(mut self, yes: bool) -> Self {
        self.in_process = yes;
        self
    }

    /// Sets the mode of each function that does not ask for one itself.
    pub fn clear_stack(mut self, mode: ClearStack) -> Self {
        self.backend.clearing = match mode {
            ClearStack::None => Clearing::empty(),
            ClearStack::Entry => Clearing::ENTRY,
            ClearStack::Exit => Clearing::EXIT,
            ClearStack::Both => Clearing::ENTRY | Clearing::EXIT,
        };
        self
    }

    /// Turns the module's type tests into checks of control flow, or with `None` leaves them as they are.
    pub fn cfi(mut self, options: impl Into<Option<Cfi>>) -> Self {
        self.bitsets.cfi = options.into();
        self
    }

    /// Promises that the module holds all members of its [bit sets](crate::cfi), so that any linker can link it.
    pub fn whole_program(mut self, yes: bool) -> Self {
        self.bitsets.is_whole_program = yes;
        self
    }

    /// Makes code that obeys the rules of the [sandbox](crate::sandbox).
    pub fn sandbox(mut self, yes: bool) -> Self {
        self.backend.sandbox = yes;
        self
    }

    /// Makes each function reach its callees and other symbols through a table in data.
    pub fn jump_tables(mut self, yes: bool) -> Self {
        self.backend.jump_tables = yes;
        self
    }

    /// Adds a machine pass of your own.
    pub fn add_pass(self, pass: impl Pass) -> Self {
        self.add_shared_pass(Arc::new(pass))
    }

    /// Like [`Self::add_pass`], for a pass whose findings you want to read afterwards.
    pub fn add_shared_pass(mut self, pass: Arc<dyn Pass>) -> Self {
        self.passes.push(pass);
        self
    }

    /// Every pass of the code generator, in order.
    pub fn passes(&self) -> Result<Vec<PassInfo>> {
        let entries = palisade_codegen::list_passes::<X86_64>(&self.backend_options(Architecture::X86_64));
        let info = |palisade_codegen::PassEntry { name, summary, presence }| PassInfo {
            name,
            summary,
            is_optional: presence != Presence::Required,
            is_on_request: presence == Presence::OnRequest,
        };
        Ok(entries.map_err(|error| Error::new(ErrorKind::Usage, error.message()))?.into_iter().map(info).collect())
    }

    pub(crate) fn is_sandboxed(&self) -> bool {
        self.backend.sandbox
    }

    pub(crate) fn backend_options(&self, architecture: Architecture) -> palisade_codegen::Options {
        let adapt = |pass: &Arc<dyn Pass>| Arc::new(Adapter { pass: pass.clone(), architecture }) as Arc<dyn AddedPass>;
        palisade_codegen::Options { added_passes: self.passes.iter().map(adapt).collect(), ..self.backend.clone() }
    }

    /// Turns on machine passes that run only on request.
    pub fn machine_passes(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.backend.machine_passes.extend(names.into_iter().map(Into::into));
        self
    }

    /// Takes optional passes out of the pipeline.
    pub fn disable_passes(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.backend.disabled_passes.extend(names.into_iter().map(Into::into));
        self
    }

    /// Adds the function as it stands after these passes to [`Compiled::dump`]. `all` and `last` are allowed too.
    pub fn print_after(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.backend.print_after.extend(names.into_iter().map(Into::into));
        self
    }

    /// Limits [`Self::print_after`] to one function.
    pub fn print_function(mut self, name: impl Into<String>) -> Self {
        self.backend.print_function = Some(name.into());
        self
    }

    /// Checks every register allocation, by running it on symbols.
    pub fn verify_each(mut self, yes: bool) -> Self {
        self.backend.verify_each = yes;
        self
    }

    /// Adds each pass of the back end to [`Compiled::timings`].
    pub fn time_passes(mut self, yes: bool) -> Self {
        self.backend.time_passes = yes;
        self
    }

    /// Gives each function a section of its own, so that the linker can drop it.
    pub fn function_sections(mut self, yes: bool) -> Self {
        self.layout.function_sections = yes;
        self
    }

    /// Gives each variable a section of its own.
    pub fn data_sections(mut self, yes: bool) -> Self {
        self.layout.data_sections = yes;
        self
    }

    /// Verifies and compiles a module. It is given the target's triple and data layout if it has none.
    pub fn compile<'m>(&self, module: &'m mut Module) -> Result<Compiled<'m>> {
        let mut timings = Timings::default();
        let architecture = self.prepare(module, &mut timings)?;
        match architecture {
            Architecture::X86_64 => self.generate::<X86_64>(module, architecture, timings),
            Architecture::Armv7 => self.generate::<Armv7>(module, architecture, timings),
        }
    }

    /// All that is done to the module as a whole.
    pub(crate) fn prepare(&self, module: &mut Module, timings: &mut Timings) -> Result<Architecture> {
        crate::cfi::check_pairing(self.bitsets.cfi.is_some(), self.backend.sandbox)?;
        let chosen = target::choose(&mut module.ir, self.triple.as_deref());
        let architecture = module.blame(chosen)?;
        if module.library.has_classes() {
            timings.measure("expand-ext", || module.expand_extensions())?;
        }
        if self.bitsets.applies_to(module) {
            timings.measure("lower-bitsets", || self.bitsets.run(module, self.in_process))?;
        }
        if self.in_process {
            target::assume_nothing_of_the_linker(&mut module.ir);
        }
        Ok(architecture)
    }

    fn generate<'m, T: Target>(
        &self,
        module: &'m Module,
        architecture: Architecture,
        mut timings: Timings,
    ) -> Result<Compiled<'m>> {
        let verifier = Verifier::new(&module.ir);
        module.blame(timings.measure("verify", || verifier.globals()))?;
        let pipeline = Pipeline::<T>::new(self.backend_options(architecture));
        let pipeline = pipeline.map_err(|error| Error::new(ErrorKind::Usage, error.message()))?;
        let backend = module.blame(Backend::new(&module.ir, pipeline))?;

        let wants_debug_info = !self.in_process && palisade_dwarf::is_wanted(&module.ir);
        let mut debug_fault =
            wants_debug_info.then(|| timings.measure("verify", || verifier.debug_globals().err())).flatten();

        let new_state = || (backend.worker(), Scratch::default(), Timings::default());
        let done = functions::for_each(&module.ir, new_state, |(worker, scratch, timings), function| {
            let global = &module.ir.globals[function];
            let mut debug_fault = None;
            let result = timings.measure("read", || module.body(function)).and_then(|body| {
                timings.measure("verify", || verifier.body(function, &body, scratch))?;
                if wants_debug_info {
                    debug_fault = timings.measure("verify", || verifier.debug_body(function, &body).err());
                }
                global.is_emitted().then(|| worker.compile(function, &body)).transpose()
            });
            match (result, worker.take_dump()) {
                (Ok(fragment), dump) => Ok((fragment, dump, debug_fault)),
                (Err(error), dump) => Err((error.at(global.place), dump)),
            }
        });
        let done = done.map_err(|(error, dump)| module.source.blame(&error).with_dump(dump))?;

        for (worker, _, front) in done.states {
            front.0.into_iter().chain(worker.timings()).for_each(|(name, time)| timings.add(name, time));
        }
        let mut compiled = Compiled {
            module,
            architecture,
            functions: Vec::new(),
            layout: self.layout,
            is_sandboxed: self.backend.sandbox,
            warnings: Vec::new(),
            assembled: Default::default(),
            dump: String::new(),
            timings,
        };
        compiled.functions.reserve_exact(done.outputs.len());
        for (function, (fragment, dump, fault)) in done.outputs {
            compiled.functions.extend(fragment.map(|fragment| (function, fragment)));
            compiled.dump.push_str(&dump);
            debug_fault = debug_fault.or(fault);
        }
        compiled.layout.debug_info = wants_debug_info && debug_fault.is_none();
        let dropped = debug_fault.map(|fault| fault.within(format_args!("debug information is dropped")));
        compiled.warnings.extend(dropped.map(|fault| module.source.blame(&fault)));
        compiled.warnings.extend(stops(&module.ir).map(|stop| module.source.blame(&stop)));
        let assembled =
            palisade_elf::assemble(architecture.object_format(), &module.ir, &mut compiled.functions, self.layout);
        compiled.assembled = module.blame(assembled)?;
        Ok(compiled)
    }
}

/// A warning for each intrinsic that compiles only to a stop.
fn stops(module: &palisade_ir::Module) -> impl Iterator<Item = palisade_ir::Error> {
    module.globals.ids().filter(|&id| palisade_x86::is_lacking(module.global_name(id))).map(|id| {
        let message = format!("{} is not supported, and stops the program if it is reached", module.display_global(id));
        palisade_ir::Error::unsupported(message).at(module.globals[id].place)
    })
}

impl Compiled<'_> {
    /// What it was compiled for.
    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// The bytes of an ELF object.
    pub fn object(&self) -> Result<Vec<u8>> {
        let object = self.module.blame(self.lay_out(self.layout).and_then(|object| object.to_bytes()))?;
        if self.is_sandboxed {
            self.module.blame(palisade_guest::check::object(&object).map_err(palisade_ir::Error::unsupported))?;
        }
        Ok(object)
    }

    /// The object's instructions and data, for people to read.
    pub fn listing(&self) -> Result<String> {
        let layout = palisade_elf::Options { debug_info: false, ..self.layout };
        self.module.blame(self.lay_out(layout).map(|object| object.listing()))
    }

    /// Faults that did not stop the compilation. If debug information has one, the object goes without it.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// What [`Compiler::print_after`] asked for, with functions in source order.
    pub fn dump(&self) -> &str {
        &self.dump
    }

    /// The time spent reading function bodies, verifying and in each pass, summed over threads.
    pub fn timings(&self) -> &[(&'static str, Duration)] {
        &self.timings.0
    }

    fn lay_out(&self, layout: palisade_elf::Options) -> palisade_ir::Result<palisade_elf::Object<'_>> {
        palisade_elf::build(
            self.architecture.object_format(),
            &self.module.ir,
            &self.functions,
            &self.assembled,
            layout,
        )
    }
}

/// In the order of the pipeline.
pub(crate) struct Timings(Vec<(&'static str, Duration)>);

impl Default for Timings {
    fn default() -> Self {
        Self(vec![("read", Duration::ZERO), ("verify", Duration::ZERO)])
    }
}

impl Timings {
    fn add(&mut self, name: &'static str, time: Duration) {
        match self.0.iter_mut().find(|row| row.0 == name) {
            Some(row) => row.1 += time,
            None => self.0.push((name, time)),
        }
    }

    fn measure<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(name, start.elapsed());
        result
    }
}

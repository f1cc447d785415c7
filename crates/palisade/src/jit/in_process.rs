//! A lazy program that runs in this process, unconfined.

#![expect(unsafe_code, reason = "enters compiled code")]

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use palisade_elf::lazy::{DIRECTORY, Entry};
use palisade_runtime::{Loader, OwnMemory, WORD_BYTES};

use super::image::{Image, Tools};
use super::{Lazy, Shared, Statistics};
use crate::{Error, Module, Program, Result, program};

/// The compiler of a program that runs in this process. Any thread may use it, and so may code that the program calls.
#[derive(Clone)]
pub struct Jit {
    shared: Arc<Shared>,
    state: Arc<Mutex<State>>,
}

struct State {
    tools: Tools,
    image: Image,
    memory: OwnMemory,
}

impl Lazy {
    /// Loads the program as [`Program::load`] does.
    ///
    /// A function that cannot be compiled has no way to return to its caller. So `fail` gets the error, and must end
    /// the process without running the program's exit handlers, as [`exit_at_once`](crate::exit_at_once) does.
    ///
    /// # Safety
    /// The constructors of `libraries` run.
    pub unsafe fn load(self, libraries: &[PathBuf], fail: fn(Error) -> !) -> Result<(Program, Jit)> {
        self.expect_sandboxed(false)?;
        let Self { shared, generator } = self;
        // SAFETY: the caller answers for the libraries.
        let mut memory = OwnMemory::with_room(unsafe { program::open(libraries) }?);
        let mut loader = Loader::default();
        let base = shared.module.blame(loader.load(&mut memory, &shared.base.object, &|_| None))?;
        let program = Program(shared.module.blame(palisade_runtime::Program::new(&base))?);
        let directory = base.symbol(DIRECTORY.as_bytes()).expect("a base has a directory");
        let words = (directory..).step_by(WORD_BYTES as usize).take(shared.directory_words());
        // SAFETY: the directory has this many words.
        let directory = words.map(|word| unsafe { memory.read_word(word) }).collect();
        let image = Image::new(&shared, loader, directory, &mut memory)?;

        let slots = image.entry(Entry::Slots);
        let slots = slots..slots + shared.base.deferred.len() as u64 * WORD_BYTES;
        let state = Arc::new(Mutex::new(State { tools: Tools::new(shared.clone(), generator), image, memory }));
        let jit = Jit { shared: shared.clone(), state: state.clone() };
        let serve = move |slot| {
            let State { tools, image, memory } = &mut *state.lock().expect("the compiler has not panicked");
            image.first_call(tools, memory, slot).unwrap_or_else(|error| fail(error))
        };
        shared.module.blame(palisade_runtime::serve_first_calls(slots, crate::STACK_BYTES, serve))?;
        Ok((program, jit))
    }
}

impl Jit {
    /// Sends all later calls of the function `name` to the one of that name and type in `module`. The function's
    /// address stays the same, and calls that are under way finish in the old code.
    ///
    /// What `module` declares is sought among the program's globals, internal ones too, and then in its libraries.
    ///
    /// # Safety
    /// The new function can do anything that this process can. Its parameters must have the same attributes.
    pub unsafe fn replace(&self, name: &str, module: Module) -> Result<()> {
        let replacement = self.shared.compile_replacement(name, module)?;
        self.with_state(|state| state.image.replace(&mut state.memory, &replacement))
    }

    /// How many functions have been compiled so far.
    pub fn statistics(&self) -> Statistics {
        self.with_state(|state| self.shared.statistics(Some(&state.image)))
    }

    /// What [`Compiler::print_after`](crate::Compiler::print_after) has printed since the last call.
    pub fn take_dump(&self) -> String {
        self.with_state(|state| std::mem::take(&mut state.tools.dump))
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        palisade_runtime::exclusively(|| work(&mut self.state.lock().expect("the compiler has not panicked")))
    }
}

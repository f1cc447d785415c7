//! The life of an instance: it is made, runs, stops, and is reset.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::call::Callback;
use crate::heap::Heap;
use crate::space::Space;
use crate::start::Room;
use crate::switch::Lasting;
use crate::system::Files;
use crate::{Error, ErrorKind, Module, Options, Pointer, Result, signals, start};

/// A module with memory of its own, in a sandbox of its own. It can move between threads.
///
/// When a call is cut short, by a fault, the time limit, `exit` or a callback's error or panic, the instance is
/// *stopped*. Its memory can still be read, but calls fail until it is [`reset`](Self::reset).
pub struct Instance {
    pub(crate) module: Module,
    pub(crate) options: Options,
    pub(crate) space: Space,
    pub(crate) state: State,
}

/// All that a reset starts afresh.
pub(crate) struct State {
    /// No other instance has it, and neither does this one after a reset.
    pub identity: u64,
    pub is_stopped: bool,
    pub lasting: Lasting,
    /// Where the free part of the stack ends.
    pub stack: u32,
    /// How many calls are waiting for a callback, and the deadline of the outermost.
    pub depth: u32,
    pub deadline: Option<Instant>,
    pub callbacks: Vec<Callback>,
    pub room: Room,
    pub heap: Heap,
    pub files: Files,
}

impl State {
    fn new(space: &mut Space, module: &Module, options: &Options) -> Result<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (room, heap) = start::map_module(space, &module.0, options.memory_limit)?;
        Ok(Self {
            identity: COUNT.fetch_add(1, Ordering::Relaxed),
            is_stopped: false,
            lasting: module.0.lasting,
            stack: start::write_startup_block(space, &module.0, options)?,
            depth: 0,
            deadline: None,
            callbacks: Vec::new(),
            room,
            heap,
            files: Files::new(options),
        })
    }
}

impl Instance {
    /// Makes an instance. A library's constructors run at once; nothing of a program runs before [`run`](Self::run).
    pub fn new(module: &Module, options: &Options) -> Result<Self> {
        signals::install_handlers();
        let mut space = Space::new()?;
        let state = State::new(&mut space, module, options)?;
        let mut instance = Self { module: module.clone(), options: options.clone(), space, state };
        instance.start()?;
        Ok(instance)
    }

    /// Makes the instance as good as new. Its buffers, its added code, and its callbacks other than imports are gone.
    pub fn reset(&mut self) -> Result<()> {
        self.state.is_stopped = true;
        self.space.clear().map_err(|error| Error::io("clear the sandbox", error))?;
        self.state = State::new(&mut self.space, &self.module, &self.options)?;
        self.start().inspect_err(|_| self.state.is_stopped = true)
    }

    /// Runs a program to its end, and returns its exit status.
    pub fn run(&mut self) -> Result<i32> {
        if self.module.is_library() {
            return Err(Error::usage("the module is a library, not a program"));
        }
        let outcome = self.call_entry_point();
        self.state.is_stopped = true;
        match outcome {
            Ok(()) => Err(Error::new(ErrorKind::Fault, "the program returned from its entry point")),
            Err(error) if let ErrorKind::Exit(status) = error.kind() => Ok(status),
            Err(error) => Err(error),
        }
    }

    /// The module that it was made from.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Whether it must be reset before the next call.
    pub fn is_stopped(&self) -> bool {
        self.state.is_stopped
    }

    /// Replaces [`Options::time_limit`] for later calls.
    pub fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.options.time_limit = limit;
    }

    fn start(&mut self) -> Result<()> {
        let module = self.module.clone();
        for (name, place) in module.0.symbols.imports() {
            let missing = || Error::usage(format!("the module imports {name:?}, which was not supplied"));
            let pointer = self.add_callback(self.options.imports.get(name).ok_or_else(missing)?.clone())?;
            self.write(Pointer::at(place), pointer)?;
        }
        if module.is_library() { self.call_entry_point() } else { Ok(()) }
    }

    fn call_entry_point(&mut self) -> Result<()> {
        self.invoke(self.module.0.entry, (Pointer::at(self.state.stack),))
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instance").field("is_stopped", &self.state.is_stopped).finish_non_exhaustive()
    }
}

//! A lazy program that runs in a sandbox.
//!
//! The guest can write its directory and its tables, and can ask for any slot at any time. All that this can change is
//! which addresses end up in its own data and code, and the code goes through the validator like any other.

use std::ffi::CStr;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use palisade_elf::lazy::{DIRECTORY, FIRST_CALL};
use palisade_runtime::{Extent, FILL, Loader, Parts, Space, WORD_BYTES};
use palisade_validate::arm::BUNDLE_BYTES;

use super::image::{Image, Tools};
use super::{Lazy, Shared, Statistics};
use crate::sandbox::{self, Instance, Pointer};
use crate::{Architecture, Module, Result};

/// The import through which the guest library asks for a function.
const IMPORT: &str = "palisade_first_call";
/// A variable of the guest's unwinder, of three 32-bit words: the first added code, the index, and its length.
pub const ADDED_INDEX: &str = "__palisade_added_index";

/// On ARM an entry is one of `.ARM.exidx`. On x86-64 it is the offsets of an object's code and of its `.eh_frame`.
const INDEX_ENTRY_BYTES: u64 = 8;
/// The index has room for this many functions more than the program defers, which are for replacements.
const SPARE_INDEX_ENTRIES: u64 = 1 << 18;
const DATA_STEP_BYTES: u64 = 64 << 10;

/// The guest library's entry for stubs. A guest cannot use `xsave`, so one variant saves the wide registers.
pub fn first_call_entry(architecture: Architecture) -> &'static str {
    #[cfg(target_arch = "x86_64")]
    let has_avx = is_x86_feature_detected!("avx");
    #[cfg(not(target_arch = "x86_64"))]
    let has_avx = false;
    if has_avx && architecture == Architecture::X86_64 { "__palisade_first_call_avx" } else { FIRST_CALL }
}

/// The compiler of a program that runs in a sandbox.
#[derive(Clone)]
pub struct SandboxedJit {
    shared: Arc<Shared>,
    state: Arc<Mutex<State>>,
}

struct State {
    tools: Tools,
    /// From the first call on, since a library's constructors run before there is an instance to look at.
    run: Option<(Image, Room)>,
}

/// What has been taken of the guest's memory.
struct Room {
    /// What the guest adds to an offset to make a pointer.
    base: u64,
    first_code: u64,
    next_code: Pointer,
    index: Range<u64>,
    index_limit: u64,
    free_data: Range<u64>,
}

impl Lazy {
    /// Makes an instance of the module that [`Self::object`] was linked into. After a reset it compiles anew.
    ///
    /// A function that cannot be compiled stops the guest, with an error of the kind [`sandbox::ErrorKind::Host`] whose
    /// source is an [`Error`](crate::Error).
    pub fn instantiate(self, module: &sandbox::Module, options: sandbox::Options) -> Result<(Instance, SandboxedJit)> {
        self.expect_sandboxed(true)?;
        let state = State { tools: Tools::new(self.shared.clone(), self.generator), run: None };
        let jit = SandboxedJit { shared: self.shared, state: Arc::new(Mutex::new(state)) };
        let server = jit.clone();
        let options = options.import(IMPORT, move |instance, (slot,): (usize,)| {
            let code = server.change(instance, |tools, image, guest| image.first_call(tools, guest, slot as u64))?;
            code.map(|code| code as usize).map_err(sandbox::Error::host)
        });
        Ok((Instance::new(module, &options)?, jit))
    }
}

impl SandboxedJit {
    /// As [`Jit::replace`](super::Jit::replace), in the instance that came with this. A callback may call it.
    /// Of the guest library, the new function can use what was linked.
    pub fn replace(&self, instance: &mut Instance, name: &str, module: Module) -> Result<()> {
        let replacement = self.shared.compile_replacement(name, module)?;
        self.change(instance, |_, image, guest| image.replace(guest, &replacement))?
    }

    /// How many functions have been compiled so far.
    pub fn statistics(&self) -> Statistics {
        self.shared.statistics(self.lock().run.as_ref().map(|run| &run.0))
    }

    /// What [`Compiler::print_after`](crate::Compiler::print_after) has printed since the last call.
    pub fn take_dump(&self) -> String {
        std::mem::take(&mut self.lock().tools.dump)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("the compiler has not panicked")
    }

    /// The outer error is the guest's.
    fn change<T>(
        &self,
        instance: &mut Instance,
        work: impl FnOnce(&mut Tools, &mut Image, &mut Guest) -> Result<T>,
    ) -> sandbox::Result<Result<T>> {
        let mut state = self.lock();
        let State { tools, run } = &mut *state;
        // Only a reset takes code away.
        run.take_if(|(_, room)| instance.next_code_address() < room.next_code);
        let (image, room) = match run {
            Some(run) => run,
            None => run.insert(self.attach(instance)?),
        };
        Ok(work(tools, image, &mut Guest { instance, room }))
    }

    fn attach(&self, instance: &mut Instance) -> sandbox::Result<(Image, Room)> {
        let (start, word_bytes) = (instance.symbol(DIRECTORY)?, WORD_BYTES as usize);
        let words = (0..self.shared.directory_words()).map(|index| instance.read(start.plus(index * word_bytes)));
        let directory: Vec<u64> = words.map(|word| word.map(|word: usize| word as u64)).collect::<Result<_, _>>()?;
        let base = directory[0] >> u32::BITS << u32::BITS;
        let next_code = instance.next_code_address();
        let index_bytes = (self.shared.base.deferred.len() as u64 + SPARE_INDEX_ENTRIES) * INDEX_ENTRY_BYTES;
        let start = instance.add_data(index_bytes as usize)?.address().into();
        let (first_code, index, index_limit) = (next_code.address().into(), start..start, start + index_bytes);
        let mut room = Room { base, first_code, next_code, index, index_limit, free_data: 0..0 };
        let image =
            Image::new(&self.shared, Loader::for_additions(), directory, &mut Guest { instance, room: &mut room });
        Ok((image.map_err(sandbox::Error::host)?, room))
    }
}

struct Guest<'a> {
    instance: &'a mut Instance,
    room: &'a mut Room,
}

fn pointer(address: u64) -> Pointer {
    Pointer::at(address as u32)
}

fn refused(error: sandbox::Error) -> palisade_ir::Error {
    palisade_ir::Error::unsupported(format!("the sandbox refuses the code: {error}"))
}

impl Guest<'_> {
    fn address(&self, pointer: Pointer) -> u64 {
        self.room.base + u64::from(pointer.address())
    }

    fn reserve_data(&mut self, Extent { size, align }: Extent) -> sandbox::Result<u64> {
        let (free, align) = (&mut self.room.free_data, align.max(1));
        if free.start.next_multiple_of(align).saturating_add(size) > free.end {
            let bytes = size.saturating_add(align).max(DATA_STEP_BYTES);
            // Only a replacement with large variables needs the heap, and so can fail at the memory limit.
            let len = bytes.try_into().unwrap_or(usize::MAX);
            let start = self.instance.add_data(len).or_else(|_| self.instance.map(len))?.address().into();
            *free = start..start + bytes;
        }
        let start = free.start.next_multiple_of(align);
        free.start = start + size;
        Ok(self.room.base + start)
    }

    fn add_index(&mut self, entries: &[u8]) -> sandbox::Result<()> {
        let Room { first_code, index, .. } = &mut *self.room;
        self.instance.bytes_mut(pointer(index.end), entries.len())?.copy_from_slice(entries);
        index.end += entries.len() as u64;
        let Ok(variable) = self.instance.symbol(ADDED_INDEX) else { return Ok(()) };
        let words = [*first_code, index.start, (index.end - index.start) / INDEX_ENTRY_BYTES];
        let words = words.map(|word| (word as u32).to_le_bytes());
        self.instance.bytes_mut(variable, size_of_val(&words))?.copy_from_slice(words.as_flattened());
        Ok(())
    }
}

impl Space for Guest<'_> {
    const HAS_STATIC_THREAD_LOCALS: bool = true;

    fn reserve(&mut self, extents: Parts<Extent>) -> palisade_ir::Result<Parts<u64>> {
        if self.room.index.end + extents.index.size.max(INDEX_ENTRY_BYTES) > self.room.index_limit {
            return Err(palisade_ir::Error::unsupported("the sandbox has no room for more functions"));
        }
        let code = u64::from(self.instance.next_code_address().address()).next_multiple_of(extents.code.align.max(1));
        let data = self.reserve_data(extents.data).map_err(refused)?;
        Ok(Parts { code: self.room.base.wrapping_add(code), index: self.room.index.end, data })
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> palisade_ir::Result<()> {
        self.instance.bytes_mut(pointer(address), bytes.len()).map(|to| to.copy_from_slice(bytes)).map_err(refused)
    }

    fn write_word(&mut self, address: u64, value: u64) -> palisade_ir::Result<()> {
        self.instance.write(pointer(address), value as usize).map_err(refused)
    }

    fn add_code(&mut self, address: u64, code: &[u8], index: &[u8], frames: Option<u64>) -> palisade_ir::Result<()> {
        let gap = pointer(address).address().wrapping_sub(self.instance.next_code_address().address()) as usize;
        let mut bundles = FILL.repeat((gap + code.len()).next_multiple_of(BUNDLE_BYTES as usize) / FILL.len());
        bundles[gap..][..code.len()].copy_from_slice(code);
        self.instance.add_code(&bundles).map_err(refused)?;
        self.room.next_code = self.instance.next_code_address();
        let entry = frames.map(|frames| [address, frames].map(|offset| (offset as u32).to_le_bytes()));
        let index = entry.as_ref().filter(|_| cfg!(target_arch = "x86_64")).map_or(index, |entry| entry.as_flattened());
        if index.is_empty() { Ok(()) } else { self.add_index(index).map_err(refused) }
    }

    fn find(&mut self, name: &CStr) -> Option<u64> {
        Some(self.address(self.instance.symbol(name.to_str().ok()?).ok()?))
    }
}

//! The JIT itself: it adds functions to a running program and patches the slots that lead to them.
//!
//! It is the same in this process and in a sandbox. It keeps its own record of all that it does, and never reads a slot.

use std::collections::HashMap;
use std::sync::Arc;

use palisade_codegen::fragment::{Fragment, Symbol};
use palisade_elf::lazy::{self, Entry, Pieces, Surroundings};
use palisade_ir::{BlockId, GlobalId};
use palisade_runtime::{Loader, Space, WORD_BYTES};

use super::start::{Generator, block_owners};
use super::{Replacement, Shared, Statistics};
use crate::{Error, ErrorKind, Result};

/// Outlives the images of a sandbox that is reset.
pub struct Tools {
    pub shared: Arc<Shared>,
    generator: Generator,
    pieces: Pieces<'static>,
    pub dump: String,
}

impl Tools {
    pub fn new(shared: Arc<Shared>, generator: Generator) -> Self {
        let pieces = Pieces::new(shared.architecture.object_format(), &shared.module.ir);
        Self { dump: shared.base.dump.clone(), shared, generator, pieces }
    }
}

/// The state of one run of a program.
pub struct Image {
    shared: Arc<Shared>,
    loader: Loader,
    directory: Vec<u64>,
    /// The code that calls of a deferred function go to, once it has any.
    code: HashMap<GlobalId, u64>,
    /// The slot of each call of a deferred function.
    callers: HashMap<GlobalId, Vec<u64>>,
    /// The first instruction of each function that was compiled from the module, and the offsets of its blocks.
    compiled: HashMap<GlobalId, (u64, Vec<(BlockId, u32)>)>,
    /// The functions that wait for the address of another's block.
    waiting: Vec<GlobalId>,
}

impl Shared {
    pub fn directory_words(&self) -> usize {
        Entry::Table(self.base.compiled.len()).position(&self.module.ir)
    }

    pub fn statistics(&self, image: Option<&Image>) -> Statistics {
        let at_start = self.base.compiled.len();
        let compiled = image.map_or(at_start, |image| image.compiled.len());
        Statistics { compiled, functions: at_start + self.base.deferred.len() }
    }
}

impl Image {
    pub fn new(shared: &Arc<Shared>, loader: Loader, directory: Vec<u64>, space: &mut impl Space) -> Result<Self> {
        let (code, callers, compiled, waiting) = Default::default();
        let mut image = Self { shared: shared.clone(), loader, directory, code, callers, compiled, waiting };
        let ir = &shared.module.ir;
        for (position, (function, fragment)) in shared.base.compiled.iter().enumerate() {
            let prologue = ir.globals[*function].as_function().and_then(|function| function.prologue);
            let skipped = prologue.and_then(|data| ir.layout(ir.constants[data].ty)).map_or(0, |data| data.size_bytes);
            let start = image.entry(Entry::Global(*function)).wrapping_add(skipped);
            image.compiled.insert(*function, (start, fragment.block_offsets.clone()));
            let table = image.entry(Entry::Table(position));
            shared.module.blame(image.note_calls(space, fragment, table))?;
        }
        Ok(image)
    }

    pub fn entry(&self, entry: Entry) -> u64 {
        self.directory[entry.position(&self.shared.module.ir)]
    }

    /// Returns the code for the stub that has this slot. The program may have made the address up.
    pub fn first_call(&mut self, tools: &mut Tools, space: &mut impl Space, slot: u64) -> Result<u64> {
        let offset = slot.wrapping_sub(self.entry(Entry::Slots));
        let number = usize::try_from(offset / WORD_BYTES).ok().filter(|_| offset.is_multiple_of(WORD_BYTES));
        let Some(&function) = number.and_then(|number| self.shared.base.deferred.get(number)) else {
            return Err(Error::new(ErrorKind::Invalid, "the program asked for a function that it does not have"));
        };
        // Another thread may have been first.
        if let Some(&code) = self.code.get(&function) {
            return Ok(code);
        }
        let module = self.shared.module;
        let code = self.compile(tools, space, function).and_then(|code| self.redirect(space, function, code));
        module.blame(code)
    }

    pub fn replace(&mut self, space: &mut impl Space, Replacement { function, object }: &Replacement) -> Result<()> {
        let module = self.shared.module;
        let mut loader = std::mem::take(&mut self.loader);
        let loaded = loader.load(space, object, &|name| self.find(name));
        self.loader = loader;
        let loaded = loaded.map_err(|error| Error::from_stage(&error))?;
        let name = module.ir.global_name(*function);
        let code = loaded.symbol(name.strip_prefix(b"\x01").unwrap_or(name)).expect("the replacement defines it");
        module.blame(self.redirect(space, *function, code).map(drop))
    }

    fn find(&self, name: &[u8]) -> Option<u64> {
        if name == lazy::THREAD_POINTER.as_bytes() {
            return Some(self.entry(Entry::ThreadPointer)).filter(|&address| address != 0);
        }
        self.global(self.shared.module.ir.find_global(name)?)
    }

    fn compile(&mut self, tools: &mut Tools, space: &mut impl Space, function: GlobalId) -> palisade_ir::Result<u64> {
        if let Some(&(code, _)) = self.compiled.get(&function) {
            return Ok(code);
        }
        let ir = &self.shared.module.ir;
        let mut piece = [(function, (tools.generator)(function, &mut tools.dump)?)];
        let within = |error: palisade_ir::Error| {
            error.within(format_args!("in {}", ir.display_global(function))).at(ir.globals[function].place)
        };
        self.waiting.push(function);
        let owners = block_owners(&piece[0].1).filter(|&owner| owner != function);
        let outcome = Vec::from_iter(owners).into_iter().try_for_each(|owner| self.compile_owner(tools, space, owner));
        self.waiting.pop();
        outcome.map_err(within)?;

        let assembled = match piece[0].1.assembly.is_empty() {
            true => Default::default(),
            false => {
                palisade_elf::assemble(tools.shared.architecture.object_format(), ir, &mut piece, Default::default())?
            }
        };
        let object = tools.pieces.build(&piece[0], &assembled, self)?;
        let mut loader = std::mem::take(&mut self.loader);
        let loaded = loader.load(space, &object, &|name| self.find(name));
        self.loader = loader;
        let (loaded, [(_, fragment)]) = (loaded.map_err(within)?, piece);
        self.note_calls(space, &fragment, loaded.symbol(lazy::TABLE.as_bytes()).unwrap_or(0))?;
        let code = loaded.symbol(lazy::CODE.as_bytes()).expect("a piece has code");
        self.compiled.insert(function, (code, fragment.block_offsets));
        Ok(code)
    }

    fn compile_owner(&mut self, tools: &mut Tools, space: &mut impl Space, owner: GlobalId) -> palisade_ir::Result<()> {
        const MOST_WAITING: usize = 16;
        if self.waiting.contains(&owner) || self.waiting.len() > MOST_WAITING {
            return Err(palisade_ir::Error::unsupported(
                "a cycle or a long chain of functions that take addresses of each other's blocks cannot be compiled lazily",
            ));
        }
        if self.shared.base.number_of(owner).is_some() { self.compile(tools, space, owner).map(drop) } else { Ok(()) }
    }

    /// A call's slot starts out leading to the callee's stub, which it need not pass once the callee has code.
    fn note_calls(&mut self, space: &mut impl Space, fragment: &Fragment, table: u64) -> palisade_ir::Result<()> {
        for &index in &fragment.call_slots {
            if let Symbol::Global(callee) = fragment.table[index as usize].0
                && self.shared.base.number_of(callee).is_some()
            {
                let slot = table.wrapping_add(u64::from(index) * WORD_BYTES);
                self.callers.entry(callee).or_default().push(slot);
                self.code.get(&callee).map_or(Ok(()), |&code| space.write_word(slot, code))?;
            }
        }
        Ok(())
    }

    fn redirect(&mut self, space: &mut impl Space, function: GlobalId, code: u64) -> palisade_ir::Result<u64> {
        let number = self.shared.base.number_of(function).expect("it has a stub");
        let own = self.entry(Entry::Slots).wrapping_add(number as u64 * WORD_BYTES);
        self.code.insert(function, code);
        let callers = self.callers.get(&function).into_iter().flatten();
        [own].iter().chain(callers).try_for_each(|&slot| space.write_word(slot, code)).map(|()| code)
    }
}

impl Surroundings for Image {
    fn global(&self, id: GlobalId) -> Option<u64> {
        let (global, word) = (&self.shared.module.ir.globals[id], self.entry(Entry::Global(id)));
        match global.thread_local {
            None => (word != 0).then_some(word),
            Some(_) if self.shared.compiler.is_sandboxed() => Some(word as i32 as usize as u64),
            Some(_) => global.is_emitted().then_some(word),
        }
    }

    fn block(&self, function: GlobalId, block: BlockId) -> u64 {
        let Some((start, offsets)) = self.compiled.get(&function) else { return self.entry(Entry::Global(function)) };
        start.wrapping_add(offsets.iter().find(|row| row.0 == block).map_or(0, |row| row.1.into()))
    }
}

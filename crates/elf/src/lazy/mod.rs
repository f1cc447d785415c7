//! The objects of a program whose functions are compiled when they are first called. `docs/jit.md` has the design.
//!
//! The *base* holds all data, the functions that cannot wait, a stub for each of the others, and a directory of
//! addresses. A *piece* holds one function, and knows the globals of the base by those addresses.

mod piece;
mod stubs;

use object::elf;
use palisade_codegen::fragment::{Fragment, Indirection, RelocationKind};
use palisade_ir::{Global, GlobalId, Module, Result, Visibility};

pub use self::piece::{CODE, Pieces, Surroundings, TABLE};
pub use self::stubs::FIRST_CALL;
use crate::builder::Builder;
use crate::model::{Definition, Fixup, Position, Scope, Symbol};
use crate::sections::Class;
use crate::{Assembled, Object, Options, Target};

/// The symbol of the directory, whose words [`Entry`] describes.
pub const DIRECTORY: &str = "__palisade_directory";
/// Only a direct reference finds this variable of the guest library.
pub const THREAD_POINTER: &str = "__palisade_thread_pointer";

pub struct Plan {
    /// The functions that get stubs, in ascending order. The slots of the stubs are neighbours, in the same order.
    pub deferred: Vec<GlobalId>,
    pub is_sandboxed: bool,
    /// The entry that stubs lead to at first: [`FIRST_CALL`], or a variant of it.
    pub first_call: &'static str,
}

/// A word of the directory. It is zero if there is no such thing.
#[derive(Clone, Copy)]
pub enum Entry {
    /// The slot of the first stub.
    Slots,
    /// [`THREAD_POINTER`], in a sandbox.
    ThreadPointer,
    /// A global's address, unless it is to be found by name. For a thread-local variable, its offset in the block;
    /// or in a sandbox, 32 bits of its offset from the thread pointer.
    Global(GlobalId),
    /// The table of the function that has this position among those that the base holds.
    Table(usize),
}

impl Entry {
    pub fn position(self, module: &Module) -> usize {
        match self {
            Self::Slots => 0,
            Self::ThreadPointer => 1,
            Self::Global(global) => 2 + global.0 as usize,
            Self::Table(position) => 2 + module.globals.len() + position,
        }
    }
}

/// Like [`build`](crate::build), with `functions` only those that `plan` does not defer.
pub fn build_base<'a>(
    target: &'static Target,
    module: &'a Module,
    functions: &'a [(GlobalId, Fragment)],
    assembled: &'a Assembled,
    plan: &'a Plan,
) -> Result<Object<'a>> {
    Builder { plan: Some(plan), ..Builder::new(target, module, Options::default()) }.build(functions, assembled)
}

impl Builder<'_> {
    pub(crate) fn write_directory(&mut self, functions: &[(GlobalId, Fragment)], slots: Position) -> Result<()> {
        let (module, is_sandboxed) = (self.module, self.plan.is_some_and(|plan| plan.is_sandboxed));
        let (section, align) = (self.section(Class::RelocatedReadOnly.key()), self.target.pointer_align());
        let size = Entry::Table(functions.len()).position(module) as u64 * align.bytes();
        let start = self.object.reserve(section, size, align, 0)?;
        let word = |entry: Entry| start.plus(entry.position(module) as u64 * align.bytes());
        let address = Fixup::Absolute { bytes: self.target.pointer_bytes };

        let tables = functions.iter().enumerate();
        let tables = tables.filter_map(|(index, row)| Some((Entry::Table(index), *self.tables.get(&row.0)?)));
        for (entry, position) in Vec::from_iter(tables.chain([(Entry::Slots, slots)])) {
            let label = self.object.label(position);
            self.object.relocate(word(entry), address, label, 0);
        }
        if is_sandboxed {
            let variable = self.runtime_symbol(THREAD_POINTER);
            self.object.relocate(word(Entry::ThreadPointer), address, variable, 0);
        }
        let thread_offset = match (is_sandboxed, self.target.machine) {
            (false, _) => Fixup::ThreadOffset,
            (true, elf::EM_ARM) => Fixup::Word(Indirection::TlsLocalExec),
            (true, _) => Fixup::Code(RelocationKind::TlsLocalExec),
        };
        for (id, global) in module.globals.entries() {
            let symbol = self.global_symbols[id];
            let is_defined = self.object.symbols[symbol].definition != Definition::Undefined;
            if is_defined || (is_sandboxed && needs_the_linker(module, global)) {
                let fixup = if global.thread_local.is_some() { thread_offset } else { address };
                self.object.relocate(word(Entry::Global(id)), fixup, symbol, 0);
            }
        }
        let directory = Symbol::new(DIRECTORY.as_bytes(), Scope::Global, Definition::At(start));
        self.object.symbols.push(Symbol { kind: elf::STT_OBJECT, size, ..directory });
        Ok(())
    }
}

/// Whether a global is declared, and cannot be found among the exports of a linked module.
fn needs_the_linker(module: &Module, global: &Global) -> bool {
    let name = &module.names[global.name];
    let bounds_section = name.starts_with(b"__start_") || name.starts_with(b"__stop_");
    !global.is_emitted()
        && (global.visibility != Visibility::Default || global.thread_local.is_some() || bounds_section)
}

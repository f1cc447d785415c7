//! Gives every global its address and its first contents.
//!
//! Variables and functions lie close together, so that tables of 32-bit differences between them work.

use palisade_ir::{BlockId, Constant, GlobalId, GlobalKind, Linkage, Table};
use rustc_hash::FxHashMap;

use crate::call::Callee;
use crate::library::find_shim;
use crate::machine::Machine;
use crate::memory::{Kind, Request};
use crate::origin::Site;
use crate::shape::size_of_type;
use crate::stop::{Result, defined, unsupported};
use crate::word::{Pointer, Word, Words};

/// The addresses that one function's blocks may have. No bytes stand behind them.
const LABEL_BYTES: u64 = 1 << 32;
/// A variable that nothing defines has no known size, and must not make pointers into it poison.
const MISSING_BYTES: u64 = 1 << 16;
/// Aliases and resolvers are followed by recursion.
const INDIRECTION_LIMIT: u32 = 64;

#[derive(Default)]
pub struct Globals {
    addresses: Table<GlobalId, Option<Word>>,
    labels: FxHashMap<GlobalId, Pointer>,
    indirections: u32,
    /// The values of constant expressions, which may share their operands to any depth.
    pub expressions: FxHashMap<Constant, Words>,
}

impl Globals {
    pub fn block_at(&self, function: GlobalId, address: u64) -> Option<BlockId> {
        address.wrapping_sub(self.labels.get(&function)?.address).try_into().ok().map(BlockId)
    }
}

impl Machine<'_> {
    pub fn load_globals(&mut self) -> Result<()> {
        let module = self.module;
        if module.data_layout().big_endian {
            return Err(unsupported("big-endian data layouts"));
        }
        self.globals.addresses = module.globals.ids().map(|global| self.place(global)).collect::<Result<_>>()?;
        for (id, global) in module.globals.entries().filter(|entry| entry.1.linkage != Linkage::Appending) {
            let Some(variable) = global.as_variable() else { continue };
            let Some(initializer) = variable.initializer else { continue };
            let pointer = self.address_of(id)?.pointer();
            self.initialise(pointer, initializer, Site::of(id))?;
            if variable.is_constant {
                self.memory.make_constant(pointer.identity);
            }
        }
        Ok(())
    }

    fn place(&mut self, id: GlobalId) -> Result<Option<Word>> {
        let (module, global) = (self.module, &self.module.globals[id]);
        let name = str::from_utf8(module.global_name(id)).ok().filter(|_| self.has_library).unwrap_or_default();
        let (kind, size) = match &global.kind {
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => return Ok(None),
            GlobalKind::Function(_) if !global.is_declaration() => (Kind::Function(Callee::Defined(id)), 0),
            GlobalKind::Variable(_) if !global.is_declaration() => {
                (Kind::Global, size_of_type(module, global.value_type))
            }
            GlobalKind::Function(_) => match find_shim(name) {
                Some(shim) => (Kind::Function(Callee::Shim(shim)), 0),
                None => (Kind::Function(Callee::Missing(id)), 0),
            },
            GlobalKind::Variable(_) => match self.library_variable(name)? {
                Some(pointer) => return Ok(Some(pointer.into())),
                None => (Kind::Missing(id), MISSING_BYTES),
            },
        };
        // A linker would define the bounds of a section, so they must not pass for absent.
        let may_be_absent = global.linkage == Linkage::ExternWeak
            && !["__start_", "__stop_"].iter().any(|bound| name.starts_with(bound));
        if may_be_absent && matches!(kind, Kind::Missing(_) | Kind::Function(Callee::Missing(_))) {
            return Ok(Some(Word::ZERO));
        }
        let natural = module.layout(global.value_type).map_or(16, |layout| layout.preferred_align.bytes());
        // LLVM gives a large variable without an alignment 16, and its optimiser counts on that.
        let natural = if size > 16 { natural.max(16) } else { natural };
        let align = global.align.map_or(natural, |align| align.bytes());
        let request = Request { kind, size, align, site: Some(Site::of(id)), is_zeroed: true };
        Ok(Some(self.memory.require(request)?.into()))
    }

    pub fn address_of(&mut self, global: GlobalId) -> Result<Word> {
        if let Some(address) = self.globals.addresses[global] {
            return Ok(address);
        }
        if self.globals.indirections == INDIRECTION_LIMIT {
            return Err(unsupported(format_args!("chains of more than {INDIRECTION_LIMIT} aliases or resolvers")));
        }
        self.globals.indirections += 1;
        let address = match self.module.globals[global].kind {
            GlobalKind::Alias { aliasee } => self.constant(aliasee, Site::of(global))?[0],
            GlobalKind::IFunc { resolver } => {
                let resolver = self.function_pointer(resolver, global)?;
                self.call_back(resolver, "p:", &[])?[0]
            }
            _ => unreachable!("variables and functions are placed first"),
        };
        self.globals.indirections -= 1;
        self.globals.addresses[global] = Some(address);
        Ok(address)
    }

    pub fn block_address(&mut self, function: GlobalId, block: BlockId) -> Result<Pointer> {
        let first = match self.globals.labels.get(&function) {
            Some(&first) => first,
            None => self.memory.require(Request::anonymous(Kind::Labels, LABEL_BYTES))?,
        };
        self.globals.labels.insert(function, first);
        Ok(first.plus(block.0.into()))
    }

    fn function_pointer(&mut self, function: Constant, user: GlobalId) -> Result<Pointer> {
        Ok(defined(&self.constant(function, Site::of(user))?, "the address of a function")?.pointer())
    }

    /// The functions in a list such as `llvm.global_ctors` and in the sections that it stands for, by rising priority.
    pub fn listed_functions(&mut self, list: &str, section: &str) -> Result<Vec<Pointer>> {
        const DEFAULT_PRIORITY: u64 = 65535;
        let (module, mut functions) = (self.module, Vec::new());
        for (id, global) in module.globals.entries() {
            let Some(initializer) = global.as_variable().and_then(|variable| variable.initializer) else { continue };
            if let Some(suffix) = module.names.lossy(global.section).strip_prefix(section) {
                let priority = suffix.trim_start_matches('.').parse().unwrap_or(DEFAULT_PRIORITY);
                let words = self.constant(initializer, Site::of(id))?;
                defined(&words, "the address of a function")?;
                functions.extend(words.iter().map(|word| (priority, word.pointer())));
            } else if module.global_name(id) == list.as_bytes() {
                for &entry in module.constants[initializer].operands() {
                    let [priority, function, ..] = *module.constants[entry].operands() else { continue };
                    let priority = module.constants[priority].as_unsigned().unwrap_or(DEFAULT_PRIORITY);
                    functions.push((priority, self.function_pointer(function, id)?));
                }
            }
        }
        functions.sort_by_key(|entry| entry.0);
        Ok(functions.into_iter().map(|entry| entry.1).filter(|function| !function.is_null()).collect())
    }
}

//! The object of one function, in a time that does not depend on the size of its module.

use std::borrow::Cow;

use object::LittleEndian;
use object::elf::{FileHeader32, FileHeader64};
use object::read::elf::FileHeader;
use palisade_codegen::fragment::{self, Clause, Fragment};
use palisade_ir::{BlockId, GlobalId, Module, Result, Table};
use rustc_hash::FxHashSet;

use crate::builder::Builder;
use crate::model::{Definition, Scope, Symbol, SymbolId};
use crate::symbols::{describe, spelling};
use crate::target::Unwinding;
use crate::unwind::UnwindTable;
use crate::{Assembled, Options, Target};

/// The symbols of a piece's first instruction, and of its table if it has one.
pub const CODE: &str = "__palisade_code";
pub const TABLE: &str = "__palisade_table";

/// Where things are in the running program.
pub trait Surroundings {
    /// `None` for a global that is to be found by name.
    fn global(&self, global: GlobalId) -> Option<u64>;

    fn block(&self, function: GlobalId, block: BlockId) -> u64;
}

/// Makes the pieces of one module, which has no assembly of its own if any of them has text.
pub struct Pieces<'m> {
    target: &'static Target,
    module: &'m Module,
    /// Only the entries of the globals that the latest piece names mean anything.
    global_symbols: Table<GlobalId, SymbolId>,
    groups: Table<palisade_ir::ComdatId, Option<crate::model::GroupId>>,
}

impl<'m> Pieces<'m> {
    pub fn new(target: &'static Target, module: &'m Module) -> Self {
        let global_symbols = Table::filled(module.globals.len(), SymbolId(u32::MAX));
        Self { target, module, global_symbols, groups: Table::filled(module.comdats.len(), None) }
    }

    /// `fragment` has been through [`assemble`](crate::assemble), alone.
    pub fn build(
        &mut self,
        piece: &(GlobalId, Fragment),
        assembled: &Assembled,
        surroundings: &dyn Surroundings,
    ) -> Result<Vec<u8>> {
        let mut builder = Builder::without_tables(self.target, self.module, Options::default());
        builder.global_symbols = std::mem::take(&mut self.global_symbols);
        builder.groups = std::mem::take(&mut self.groups);
        let done = builder.within(piece.0, |builder| {
            match self.target.pointer_bytes {
                8 => builder.write_piece::<FileHeader64<_>>(piece, assembled, surroundings),
                _ => builder.write_piece::<FileHeader32<_>>(piece, assembled, surroundings),
            }?;
            builder.object.to_bytes()
        });
        (self.global_symbols, self.groups) = (builder.global_symbols, builder.groups);
        self.module.globals[piece.0].comdat.into_iter().for_each(|comdat| self.groups[comdat] = None);
        done
    }
}

impl<'a> Builder<'a> {
    fn write_piece<Elf: FileHeader<Endian = LittleEndian>>(
        &mut self,
        piece: &'a (GlobalId, Fragment),
        assembled: &'a Assembled,
        surroundings: &dyn Surroundings,
    ) -> Result<()> {
        let &(function, ref fragment) = piece;
        for global in self.named_globals(function, fragment) {
            self.declare_outside(global, surroundings.global(global));
        }
        for symbol in symbols_of(fragment) {
            if let fragment::Symbol::Block(owner, block) = symbol
                && owner != function
            {
                let address = Definition::Absolute(surroundings.block(owner, block));
                let label = self.object.symbols.push(Symbol::new(&[], Scope::Temporary, address));
                self.block_labels.insert((owner, block), label);
            }
        }
        let import = self.import_sections::<Elf>(assembled)?;
        let stub = self.symbol_mut(function).definition;
        let start = self.place_function(function, fragment, import.as_ref().and_then(|one| one.start_of(function)))?;
        self.symbol_mut(function).definition = stub;
        import.iter().try_for_each(|import| self.import_references(import))?;
        self.link_function(function, fragment, start)?;

        let mut unwind = UnwindTable::default();
        self.describe_frame(&mut unwind, function, fragment, start)?;
        self.write_unwind_table(&unwind)?;
        if self.target.unwinding == Unwinding::Index {
            self.write_unwind_index(std::slice::from_ref(piece), &[start])?;
        }
        for (name, position) in [(CODE, Some(start)), (TABLE, self.tables.get(&function).copied())] {
            if let Some(position) = position {
                self.object.symbols.push(Symbol::new(name.as_bytes(), Scope::Global, Definition::At(position)));
            }
        }
        Ok(())
    }

    /// Each global whose symbol the writing of a function looks up, once.
    fn named_globals(&self, function: GlobalId, fragment: &Fragment) -> Vec<GlobalId> {
        // Text may name any.
        if !fragment.assembly.is_empty() {
            return self.module.globals.ids().collect();
        }
        let in_code = symbols_of(fragment).filter_map(|symbol| match symbol {
            fragment::Symbol::Global(global) | fragment::Symbol::Block(global, _) => Some(global),
            fragment::Symbol::Runtime(name) => self.global_with_symbol(name.as_bytes()),
            _ => None,
        });
        let clauses = fragment.call_sites.iter().flat_map(|site| &site.landing_pad).flat_map(|pad| &pad.clauses);
        let types = clauses.flat_map(|clause| match clause {
            Clause::Catch { type_info, .. } => std::slice::from_ref(type_info),
            Clause::Filter(allowed) => allowed,
        });
        let (module, global) = (self.module, &self.module.globals[function]);
        let comdat_name = global.comdat.map(|comdat| spelling(&module.names[module.comdats[comdat].name]));
        let personality = global.as_function().and_then(|function| self.base_global(function.personality?));
        let others = [
            Some(function),
            personality,
            self.associated_global(global),
            comdat_name.and_then(|name| self.global_with_symbol(name)),
        ];
        let mut seen = FxHashSet::default();
        in_code.chain(types.chain(&others).flatten().copied()).filter(|&global| seen.insert(global)).collect()
    }

    fn declare_outside(&mut self, id: GlobalId, address: Option<u64>) {
        let name = Cow::Borrowed(spelling(self.module.global_name(id)));
        let mut symbol = describe(&self.module.globals[id], name, false);
        if let Some(address) = address {
            (symbol.definition, symbol.scope) = (Definition::Absolute(address), Scope::Temporary);
            // The address of an ifunc is already that of code which jumps to its choice.
            if symbol.kind == object::elf::STT_GNU_IFUNC {
                symbol.kind = object::elf::STT_FUNC;
            }
        }
        self.global_symbols[id] = self.object.symbols.push(symbol);
    }
}

fn symbols_of(fragment: &Fragment) -> impl Iterator<Item = fragment::Symbol> {
    fragment.relocations.iter().map(|relocation| relocation.symbol).chain(fragment.table.iter().map(|entry| entry.0))
}

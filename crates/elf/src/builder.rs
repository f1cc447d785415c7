//! The state of one object under construction, and the order of the work.

use object::LittleEndian;
use object::elf::{FileHeader32, FileHeader64};
use object::read::elf::FileHeader;
use palisade_codegen::fragment::{Fragment, Indirection, Literal};
use palisade_ir::{BlockId, ComdatId, Constant, Error, GlobalId, Module, Result, Table};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::Contents;
use crate::expression::Sum;
use crate::lazy::Plan;
use crate::model::{GroupId, Object, Position, SectionId, SectionKey, SymbolId};
use crate::target::Unwinding;
use crate::unwind::UnwindTable;
use crate::{Assembled, Options, Target};

pub struct Builder<'a> {
    pub target: &'static Target,
    pub module: &'a Module,
    pub options: Options,
    pub object: Object<'a>,
    pub global_symbols: Table<GlobalId, SymbolId>,
    pub runtime_symbols: FxHashMap<&'static str, SymbolId>,
    pub block_labels: FxHashMap<(GlobalId, BlockId), SymbolId>,
    pub literals: FxHashMap<&'a Literal, SymbolId>,
    /// Words that stand for a symbol, for code and tables that must need no relocation at load time.
    pub pointer_slots: FxHashMap<(SymbolId, Indirection), SymbolId>,
    pub sections: FxHashMap<SectionKey<'a>, SectionId>,
    pub groups: Table<ComdatId, Option<GroupId>>,
    /// The members of `llvm.used`.
    pub retained: FxHashSet<GlobalId>,
    /// Constants share their operands, so a walk without these two could take exponential time.
    pub contents: FxHashMap<Constant, Contents>,
    pub sums: FxHashMap<(Constant, u32), Sum>,
    /// The constants that have a position, and wait for all addresses to be known.
    pub pending: Vec<(GlobalId, Constant, Position)>,
    /// Under `--jump-tables`: each function's table.
    pub tables: FxHashMap<GlobalId, Position>,
    /// For the base of a lazy program.
    pub plan: Option<&'a Plan>,
}

impl<'a> Builder<'a> {
    pub fn new(target: &'static Target, module: &'a Module, options: Options) -> Self {
        Self { groups: Table::filled(module.comdats.len(), None), ..Self::without_tables(target, module, options) }
    }

    /// With nothing in it whose size depends on the module's.
    pub fn without_tables(target: &'static Target, module: &'a Module, options: Options) -> Self {
        let source_name = module.names[module.source_filename].rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        Self {
            target,
            module,
            options,
            object: Object::new(target, source_name),
            global_symbols: Table::default(),
            runtime_symbols: FxHashMap::default(),
            block_labels: FxHashMap::default(),
            literals: FxHashMap::default(),
            pointer_slots: FxHashMap::default(),
            sections: FxHashMap::default(),
            groups: Table::default(),
            retained: FxHashSet::default(),
            contents: FxHashMap::default(),
            sums: FxHashMap::default(),
            pending: Vec::new(),
            tables: FxHashMap::default(),
            plan: None,
        }
    }

    pub fn build(self, functions: &'a [(GlobalId, Fragment)], assembled: &'a Assembled) -> Result<Object<'a>> {
        match self.target.pointer_bytes {
            8 => self.run::<FileHeader64<_>>(functions, assembled),
            _ => self.run::<FileHeader32<_>>(functions, assembled),
        }
    }

    /// `Elf` is the class of the assembler's object.
    fn run<Elf: FileHeader<Endian = LittleEndian>>(
        mut self,
        functions: &'a [(GlobalId, Fragment)],
        assembled: &'a Assembled,
    ) -> Result<Object<'a>> {
        self.declare_symbols()?;
        self.find_retained();
        let import = self.import_sections::<Elf>(assembled)?;

        let mut starts = Vec::with_capacity(functions.len());
        for (function, fragment) in functions {
            let reserved = import.as_ref().and_then(|import| import.start_of(*function));
            starts.push(self.within(*function, |this| this.place_function(*function, fragment, reserved))?);
        }
        let slots = self.plan.map(|plan| self.place_stubs(plan)).transpose()?;
        for global in self.module.globals.ids() {
            self.within(global, |this| this.place_variable(global))?;
        }
        self.place_aliases()?;
        self.place_constructors()?;
        import.iter().try_for_each(|import| self.import_references(import))?;

        let mut unwind = UnwindTable::default();
        for ((function, fragment), &start) in functions.iter().zip(&starts) {
            self.within(*function, |this| {
                this.link_function(*function, fragment, start)?;
                this.describe_frame(&mut unwind, *function, fragment, start)
            })?;
        }
        for (owner, constant, position) in std::mem::take(&mut self.pending) {
            self.within(owner, |this| this.write_constant(constant, position))?;
        }
        slots.map_or(Ok(()), |slots| self.write_directory(functions, slots))?;
        self.write_unwind_table(&unwind)?;
        if self.target.unwinding == Unwinding::Index {
            self.write_unwind_index(functions, &starts)?;
            self.write_arm_notes()?;
        }
        if self.options.debug_info {
            self.write_debug_info(functions, &starts)?;
        }
        self.list_checked_ranges(functions)?;
        self.write_notes()?;
        Ok(self.object)
    }

    /// Does `work`, and lays any error at the door of `global`.
    pub fn within<T>(&mut self, global: GlobalId, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let module = self.module;
        let blame = |error: Error| error.within(format_args!("in {}", module.display_global(global)));
        work(self).map_err(|error| blame(error).at(module.globals[global].place))
    }
}

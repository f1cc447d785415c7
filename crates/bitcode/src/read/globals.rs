//! The records of variables, functions, aliases, ifuncs and comdats.

use palisade_ir::upgrade::{self, DebugIntrinsic};
use palisade_ir::*;
use rustc_hash::FxHashSet;

use super::fields::{Fields, address_space, narrow, optional_entry};
use super::tables::{Budget, Slot, Tables};
use crate::codes::{call, module as code};
use crate::encoding::{Coded, LINKAGES, corrupt, decode_align, unknown};

/// What an alias points to until the constants have been read.
const UNRESOLVED: Constant = Constant(0);

#[derive(Default)]
pub struct Globals {
    sections: Vec<Name>,
    collectors: Vec<Name>,
    comdat_names: FxHashSet<Name>,
    /// The constants that globals refer to, which come later in the file.
    pending: Vec<(GlobalId, Role, u64)>,
    /// The functions that have bodies, in the order of the bodies.
    pub definitions: Vec<GlobalId>,
}

#[derive(Clone, Copy)]
enum Role {
    /// An initialiser, an aliasee or a resolver.
    Main,
    Prologue,
    Prefix,
    Personality,
}

/// A record, with the string table that its names are in.
pub struct Source<'a> {
    pub fields: Fields<'a>,
    pub place: Place,
    pub names: &'a [u8],
    pub budget: &'a mut Budget,
}

impl Source<'_> {
    fn name(&mut self, module: &Module) -> Result<Name> {
        let (offset, size) = (self.fields.optional(), self.fields.optional());
        if size == 0 {
            return Ok(Name::EMPTY);
        }
        let name = self.names.get(narrow(offset)?..).and_then(|rest| rest.get(..usize::try_from(size).ok()?));
        let name = name.ok_or_else(|| corrupt("a name lies outside the string table"))?;
        self.budget.spend(size)?;
        Ok(module.names.intern(name))
    }

    fn linkage(&mut self) -> Result<Linkage> {
        let number = self.fields.next()?;
        LINKAGES.iter().find(|row| row.0 == number).map(|row| row.1).ok_or_else(|| unknown("linkage", number))
    }

    fn optional<T: Coded>(&mut self) -> Result<Option<T>> {
        T::decode_optional(self.fields.optional())
    }

    fn comdat(&mut self, module: &Module) -> Result<Option<ComdatId>> {
        match self.fields.optional().checked_sub(1) {
            Some(index) if index >= module.comdats.len() as u64 => Err(unknown("comdat", index)),
            index => Ok(index.map(|index| ComdatId(index as u32))),
        }
    }

    fn listed_name(&mut self, table: &[Name], what: &str) -> Result<Name> {
        Ok(optional_entry(table, self.fields.optional(), what)?.unwrap_or_default())
    }
}

impl Globals {
    pub fn record(&mut self, code: u32, mut source: Source, module: &mut Module, tables: &mut Tables) -> Result<()> {
        match code {
            code::SECTION_NAME => self.sections.push(source.fields.name(&module.names)),
            code::GC_NAME => self.collectors.push(source.fields.name(&module.names)),
            code::COMDAT => {
                let name = source.name(module)?;
                if !self.comdat_names.insert(name) {
                    return Err(corrupt("two comdats have one name"));
                }
                module.comdats.push(Comdat { name, selection: source.fields.coded()?, place: source.place });
            }
            code::EXT_BITSET => match module.globals.last_mut().map(|global| &mut global.kind) {
                Some(GlobalKind::Variable(variable)) => variable.is_bitset = true,
                _ => return Err(corrupt("the mark of a bit set follows no variable")),
            },
            code::VARIABLE | code::FUNCTION | code::ALIAS | code::IFUNC => {
                let (name, ty) = (source.name(module)?, tables.ty(source.fields.next()?)?);
                let mut global = Global::new(name, ty, GlobalKind::Alias { aliasee: UNRESOLVED });
                let pending = self.pending.len();
                match code {
                    code::VARIABLE => self.variable(&mut global, &mut source, module, tables)?,
                    code::FUNCTION => self.function(&mut global, &mut source, module, tables)?,
                    _ => self.indirect(code, &mut global, &mut source, module)?,
                }
                global.place = source.place;
                // As in the text form, `dso_local` is recorded only where nothing else implies it.
                let is_stated = std::mem::take(&mut global.dso_local);
                global.dso_local = is_stated && !global.is_dso_local();
                let is_plain = global.is_declaration() && code == code::FUNCTION && self.pending.len() == pending;
                let slot =
                    if is_plain { declare(global, module, tables, source.budget)? } else { add(global, module)? };
                tables.values.push(slot);
            }
            _ => return Err(unknown("record of a module", code)),
        }
        Ok(())
    }

    fn expect(&mut self, module: &Module, role: Role, id_plus_one: u64) {
        self.pending.extend(id_plus_one.checked_sub(1).map(|id| (module.globals.next_id(), role, id)));
    }

    fn variable(&mut self, global: &mut Global, source: &mut Source, module: &Module, tables: &Tables) -> Result<()> {
        let mut variable = Variable::default();
        let packed = source.fields.next()?;
        if packed & 2 == 0 {
            return Err(corrupt("a variable does not state its type"));
        }
        variable.is_constant = packed & 1 != 0;
        global.address_space = address_space(packed >> 2)?;
        self.expect(module, Role::Main, source.fields.next()?);
        global.linkage = source.linkage()?;
        global.align = decode_align(source.fields.next()?)?;
        global.section = source.listed_name(&self.sections, "section")?;
        global.visibility = Coded::decode(source.fields.optional())?;
        global.thread_local = source.optional()?;
        global.unnamed_addr = source.optional()?;
        variable.externally_initialized = source.fields.optional() != 0;
        global.dll_storage = source.optional()?;
        global.comdat = source.comdat(module)?;
        variable.attributes = module.attributes[tables.attributes(source.fields.optional())?].function;
        global.dso_local = source.fields.optional() != 0;
        global.partition = source.name(module)?;
        variable.sanitizer = SanitizerFlags::from_bits_truncate(source.fields.optional() as u8);
        variable.code_model = source.optional()?;
        global.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    fn function(&mut self, global: &mut Global, source: &mut Source, module: &Module, tables: &Tables) -> Result<()> {
        let ty = module.types.as_function(global.value_type);
        let ty = ty.ok_or_else(|| corrupt("the type of a function is not a function type"))?;
        let convention = match source.fields.next()? {
            number @ ..=call::CONVENTION_MASK => CallingConvention(number as u16),
            number => return Err(unknown("calling convention", number)),
        };
        let mut function = Function { convention, ..Function::default() };
        if !source.fields.flag()? {
            source.budget.spend(size_of_val(&*ty.params) as u64)?;
            function.body = BodyState::Unread { key: 0, size_bytes: 0 };
            self.definitions.push(module.globals.next_id());
        }
        global.linkage = source.linkage()?;
        function.attributes = tables.attributes(source.fields.next()?)?;
        global.align = decode_align(source.fields.next()?)?;
        global.section = source.listed_name(&self.sections, "section")?;
        global.visibility = source.fields.coded()?;
        function.gc = source.listed_name(&self.collectors, "garbage collector")?;
        global.unnamed_addr = source.optional()?;
        self.expect(module, Role::Prologue, source.fields.optional());
        global.dll_storage = source.optional()?;
        global.comdat = source.comdat(module)?;
        self.expect(module, Role::Prefix, source.fields.optional());
        self.expect(module, Role::Personality, source.fields.optional());
        global.dso_local = source.fields.optional() != 0;
        global.address_space = address_space(source.fields.optional())?;
        global.partition = source.name(module)?;
        global.kind = GlobalKind::Function(function);
        Ok(())
    }

    /// An alias or an ifunc.
    fn indirect(&mut self, code: u32, global: &mut Global, source: &mut Source, module: &Module) -> Result<()> {
        global.address_space = address_space(source.fields.next()?)?;
        self.pending.push((module.globals.next_id(), Role::Main, source.fields.next()?));
        global.linkage = source.linkage()?;
        global.visibility = Coded::decode(source.fields.optional())?;
        if code == code::ALIAS {
            global.dll_storage = source.optional()?;
            global.thread_local = source.optional()?;
            global.unnamed_addr = source.optional()?;
        } else {
            global.kind = GlobalKind::IFunc { resolver: UNRESOLVED };
        }
        global.dso_local = source.fields.optional() != 0;
        global.partition = source.name(module)?;
        Ok(())
    }

    /// Gives the globals their constants.
    pub fn resolve(&self, module: &mut Module, tables: &Tables) -> Result<()> {
        for &(global, role, id) in &self.pending {
            let global = &mut module.globals[global];
            let constant = tables.constant(id).map_err(|error| error.at(global.place))?;
            match (&mut global.kind, role) {
                (GlobalKind::Variable(variable), _) => variable.initializer = Some(constant),
                (GlobalKind::Alias { aliasee: own } | GlobalKind::IFunc { resolver: own }, _) => *own = constant,
                (GlobalKind::Function(function), Role::Prologue) => function.prologue = Some(constant),
                (GlobalKind::Function(function), Role::Prefix) => function.prefix = Some(constant),
                (GlobalKind::Function(function), _) => function.personality = Some(constant),
            }
        }
        Ok(())
    }
}

fn add(global: Global, module: &mut Module) -> Result<Slot> {
    let id = module.add_global(global)?;
    Ok(address(module, id))
}

fn address(module: &Module, global: GlobalId) -> Slot {
    let constant = module.address_of(global);
    Slot { value: constant.into(), ty: module.constants[constant].ty }
}

/// Adds the declaration of a function, in today's form if it is an intrinsic.
fn declare(mut global: Global, module: &mut Module, tables: &mut Tables, budget: &mut Budget) -> Result<Slot> {
    let name = &module.names[global.name];
    if !name.starts_with(b"llvm.") {
        return add(global, module);
    }
    if let Some(intrinsic) = DebugIntrinsic::from_keyword(name) {
        return Ok(Slot { value: Value::literal(intrinsic as u32), ty: Type::PTR });
    }
    if let Some((name, ty)) = upgrade::intrinsic_declaration(module, name, global.value_type) {
        budget.spend(name.len() as u64)?;
        global.name = module.names.intern(name);
        if std::mem::replace(&mut global.value_type, ty) != ty {
            global.kind = GlobalKind::Function(Function::default());
            tables.has_old_intrinsics = true;
        }
    }
    // Overloads for different typed pointers are one and the same now.
    match module.global_named(global.name) {
        Some(same) if module.globals[same].value_type == global.value_type => Ok(address(module, same)),
        _ => add(global, module),
    }
}

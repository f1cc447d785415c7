//! What all globals have in common, and variables.

use palisade_ir::{
    ConstantKind, DllStorage, Error, Global, GlobalId, GlobalKind, Linkage, Module, Result, Type, TypeKind, Variable,
    Visibility,
};

use crate::Verifier;
use crate::types::Facts;

/// The variables whose names mean something to LLVM.
#[derive(Clone, Copy)]
pub(crate) enum SpecialList {
    /// `llvm.global_ctors` and `llvm.global_dtors`.
    Constructors,
    /// `llvm.used` and `llvm.compiler.used`.
    Used,
}

pub(crate) fn special_list(module: &Module, global: &Global) -> Option<SpecialList> {
    global.as_variable()?;
    match &module.names[global.name] {
        b"llvm.global_ctors" | b"llvm.global_dtors" => Some(SpecialList::Constructors),
        b"llvm.used" | b"llvm.compiler.used" => Some(SpecialList::Used),
        _ => None,
    }
}

impl Verifier<'_> {
    pub(crate) fn global(&self, id: GlobalId) -> Result<()> {
        let global = &self.module.globals[id];
        ensure!(!self.module.names[global.name].contains(&0), "a name cannot hold a zero byte");
        ensure!(global.address_space < 1 << 24, "an address space must fit in 24 bits");
        self.facts(global.value_type)?;
        linkage(global)?;
        self.comdat(global)?;
        match global.kind {
            GlobalKind::Variable(ref variable) => self.variable(global, variable)?,
            GlobalKind::Function(ref function) => self.function(id, function)?,
            GlobalKind::Alias { aliasee } => self.alias(global, aliasee)?,
            GlobalKind::IFunc { resolver } => self.ifunc(global, resolver)?,
        }
        self.global_attachments(id)
    }

    fn comdat(&self, global: &Global) -> Result<()> {
        let Some(comdat) = global.comdat else { return Ok(()) };
        ensure!(self.module.comdats.get(comdat).is_some(), "the comdat does not exist");
        ensure!(global.is_emitted(), "only a definition can be in a comdat");
        ensure!(global.linkage != Linkage::Common, "a common variable cannot be in a comdat");
        Ok(())
    }

    pub(crate) fn comdat_keys(&self) -> Result<()> {
        let is_private = |&key: &GlobalId| self.module.globals[key].linkage == Linkage::Private;
        let comdats: &[_] = if self.is_coff() { &self.module.comdats } else { &[] };
        match comdats.iter().filter_map(|comdat| self.module.global_named(comdat.name)).find(is_private) {
            Some(key) => {
                Err(self.in_global(key, Error::invalid("in COFF, the global that names a comdat cannot be private")))
            }
            None => Ok(()),
        }
    }

    fn is_coff(&self) -> bool {
        let triple = self.module.names.lossy(self.module.triple);
        let has = |words: &[&str]| triple.split('-').any(|part| words.iter().any(|word| part.starts_with(word)));
        has(&["coff"]) || (has(&["windows", "win32", "uefi"]) && !has(&["elf", "macho"]))
    }

    fn variable(&self, global: &Global, variable: &Variable) -> Result<()> {
        let ty = global.value_type;
        let (facts, shown) = (self.facts(ty)?, self.show(ty));
        ensure!(self.is_data(ty) && ty != Type::X86_AMX, "a variable cannot have type {shown}");
        ensure!(!facts.contains(Facts::SCALABLE), "a variable cannot have the scalable type {shown}");
        ensure!(
            !facts.contains(Facts::NOT_GLOBAL),
            "a variable cannot have type {shown}: a target type needs canBeGlobal for that"
        );
        if let Some(initializer) = variable.initializer {
            let actual = self.constant(initializer)?;
            ensure!(actual == ty, "the initialiser has type {}, but is used as {shown}", self.show(actual));
            self.sized(ty, "an initialiser")?;
            if global.linkage == Linkage::Common {
                ensure!(self.is_null(initializer), "a common variable must start as zero");
                ensure!(!variable.is_constant, "a common variable cannot be constant");
            }
        }
        let is_array = matches!(self.module.types.kind(ty), TypeKind::Array { .. });
        ensure!(is_array || global.linkage != Linkage::Appending, "an appending variable must be an array");
        if variable.is_bitset {
            self.bitset(global, variable)?;
        }
        match special_list(self.module, global) {
            Some(list) => self.linker_list(list, global, variable),
            None => Ok(()),
        }
    }

    fn linker_list(&self, list: SpecialList, global: &Global, variable: &Variable) -> Result<()> {
        let types = &self.module.types;
        ensure!(
            variable.initializer.is_none() || global.linkage == Linkage::Appending,
            "this list must have appending linkage"
        );
        let TypeKind::Array { element, .. } = *types.kind(global.value_type) else { return Ok(()) };
        match list {
            SpecialList::Constructors => {
                let code = types.pointer(self.module.data_layout().program_address_space);
                let fields = types.as_struct(element).map_or(&[][..], |body| &body.fields);
                let fits = matches!(*fields, [Type::I32, function, data] if function == code && types.is_pointer(data));
                ensure!(fits, "each entry must be {{ i32, {}, ptr }}, not {}", self.show(code), self.show(element));
            }
            SpecialList::Used => {
                ensure!(types.is_pointer(element), "each entry must be a pointer, not {}", self.show(element));
                let Some(initializer) = variable.initializer else { return Ok(()) };
                let entries = match &self.module.constants[initializer].kind {
                    ConstantKind::Aggregate(entries) if !entries.is_empty() => entries,
                    _ => bail!("the initialiser must list at least one global"),
                };
                for (index, &entry) in entries.iter().enumerate() {
                    let global =
                        self.stripped_global(entry).filter(|global| !matches!(global.kind, GlobalKind::IFunc { .. }));
                    ensure!(
                        global.is_some_and(|global| !global.name.is_empty()),
                        "entry {index} must be a named variable, function or alias"
                    );
                }
            }
        }
        Ok(())
    }
}

fn linkage(global: &Global) -> Result<()> {
    let linkage = global.linkage;
    if global.is_declaration() {
        ensure!(
            matches!(linkage, Linkage::External | Linkage::ExternWeak),
            "a declaration cannot have {linkage} linkage"
        );
    } else if global.as_variable().is_none() {
        ensure!(linkage != Linkage::ExternWeak, "a definition cannot have extern_weak linkage");
    }
    let for_variables = matches!(linkage, Linkage::Appending | Linkage::Common);
    ensure!(!for_variables || global.as_variable().is_some(), "only a variable can have {linkage} linkage");
    let visibility = global.visibility;
    ensure!(
        !linkage.is_local() || visibility == Visibility::Default,
        "a symbol with {linkage} linkage cannot be {visibility}"
    );
    let Some(storage) = global.dll_storage else { return Ok(()) };
    ensure!(!linkage.is_local(), "a symbol with {linkage} linkage cannot be {storage}");
    let visible =
        visibility == Visibility::Default || (storage, visibility) == (DllStorage::Export, Visibility::Protected);
    ensure!(visible, "a {storage} symbol cannot be {visibility}");
    if storage == DllStorage::Import {
        ensure!(!global.dso_local, "a dllimport symbol cannot be dso_local");
        ensure!(!global.is_emitted(), "a dllimport symbol cannot be defined here");
    }
    Ok(())
}

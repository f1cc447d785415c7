//! The symbol of each global: its name, binding and visibility. Also aliases and ifuncs, which are only symbols.

use std::borrow::Cow;

use object::elf;
use palisade_ir::{BlockId, Constant, ConstantKind, Error, Global, GlobalId, GlobalKind, Linkage, Result, Visibility};

use crate::builder::Builder;
use crate::model::{Definition, Scope, Symbol, SymbolId};

/// A name that starts with this byte reaches the object unchanged, less the byte.
const VERBATIM: u8 = 1;

impl<'a> Builder<'a> {
    /// Gives every global a symbol, as yet undefined.
    pub fn declare_symbols(&mut self) -> Result<()> {
        let module = self.module;
        let is_executable = module.flag_number("PIE Level").is_some_and(|level| level != 0);
        let mut unnamed_count = 0;
        self.object.symbols.reserve(module.globals.len());
        for global in module.globals.iter() {
            let name = match &module.names[global.name] {
                [] => {
                    unnamed_count += 1;
                    Cow::Owned(format!("__unnamed_{unnamed_count}").into_bytes())
                }
                name => Cow::Borrowed(spelling(name)),
            };
            self.global_symbols.push(self.object.symbols.push(describe(global, name, is_executable)));
        }
        module.globals.ids().try_for_each(|global| self.within(global, |this| this.join_spellings(global)))
    }

    /// `@"\01name"` and `@name` are two globals but one symbol.
    fn join_spellings(&mut self, verbatim: GlobalId) -> Result<()> {
        let module = self.module;
        let [VERBATIM, name @ ..] = module.global_name(verbatim) else { return Ok(()) };
        let Some(plain) = module.find_global(name) else { return Ok(()) };
        let (first, second) = (&module.globals[verbatim], &module.globals[plain]);
        if first.linkage == Linkage::Private || second.linkage == Linkage::Private {
            return Ok(());
        }
        if first.is_emitted() && second.is_emitted() {
            return Err(Error::invalid(format!("the symbol {} is defined twice", String::from_utf8_lossy(name))));
        }
        let strength = |global: &Global| (global.is_emitted(), global.linkage != Linkage::ExternWeak);
        let (kept, dropped) = if strength(first) > strength(second) { (verbatim, plain) } else { (plain, verbatim) };
        self.global_symbols[dropped] = self.global_symbols[kept];
        Ok(())
    }

    /// The global that has this name in the object.
    pub fn global_with_symbol(&self, name: &[u8]) -> Option<GlobalId> {
        let module = self.module;
        let find = |name: &[u8]| module.find_global(name).filter(|&id| module.globals[id].linkage != Linkage::Private);
        find(name).or_else(|| find(&[&[VERBATIM], name].concat()))
    }

    pub fn runtime_symbol(&mut self, name: &'static str) -> SymbolId {
        if let Some(&symbol) = self.runtime_symbols.get(name) {
            return symbol;
        }
        let symbol = match self.global_with_symbol(name.as_bytes()) {
            Some(global) => self.global_symbols[global],
            None => self.object.symbols.push(Symbol::new(name.as_bytes(), Scope::Global, Definition::Undefined)),
        };
        self.runtime_symbols.insert(name, symbol);
        symbol
    }

    /// A block that nothing jumps to has no label, and takes its function's address.
    pub fn block_symbol(&self, function: GlobalId, block: BlockId) -> SymbolId {
        let label = |block| self.block_labels.get(&(function, block)).copied();
        label(block).or_else(|| label(ENTRY)).unwrap_or(self.global_symbols[function])
    }

    pub fn symbol_mut(&mut self, global: GlobalId) -> &mut Symbol<'a> {
        &mut self.object.symbols[self.global_symbols[global]]
    }

    /// Defines aliases and ifuncs, each after the one that it names. Chains can be too long for recursion.
    pub fn place_aliases(&mut self) -> Result<()> {
        let mut is_started = vec![false; self.module.globals.len()];
        let mut chain = Vec::new();
        for first in self.module.globals.ids() {
            let mut next = Some(first);
            while let Some(global) = next
                && let Some(target) = self.alias_target(global)
                && !std::mem::replace(&mut is_started[global.0 as usize], true)
            {
                chain.push((global, target));
                next = self.base_global(target);
            }
            while let Some((global, target)) = chain.pop() {
                self.within(global, |this| this.place_alias(global, target))?;
            }
        }
        Ok(())
    }

    fn alias_target(&self, global: GlobalId) -> Option<Constant> {
        let global = &self.module.globals[global];
        match global.kind {
            GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
                global.is_emitted().then_some(target)
            }
            _ => None,
        }
    }

    /// The global that an address is counted from.
    pub fn base_global(&self, mut address: Constant) -> Option<GlobalId> {
        loop {
            match &self.module.constants[address].kind {
                ConstantKind::Global(global) | ConstantKind::NoCfi(global) => return Some(*global),
                ConstantKind::DsoLocalEquivalent(global) => return Some(*global),
                ConstantKind::Expr(expr) => address = *expr.operands.first()?,
                _ => return None,
            }
        }
    }

    fn place_alias(&mut self, alias: GlobalId, target: Constant) -> Result<()> {
        let sum = self.evaluate(target, 0)?;
        let offset = sum.number as u64;
        let (definition, kind, size) = match (sum.plus.map(|base| &self.object.symbols[base]), sum.minus) {
            (None, None) => (Definition::Absolute(offset), elf::STT_NOTYPE, 0),
            (Some(base), None) => match base.definition {
                Definition::At(start) => {
                    (Definition::At(start.plus(offset)), base.kind, base.size.saturating_sub(offset))
                }
                Definition::Absolute(start) => (Definition::Absolute(start.wrapping_add(offset)), base.kind, 0),
                _ => return Err(Error::unsupported("an alias of a common or undefined symbol is not supported")),
            },
            _ => return Err(Error::unsupported("an alias of a difference of addresses is not supported")),
        };
        let layout = self.module.layout(self.module.globals[alias].value_type);
        let symbol = self.symbol_mut(alias);
        symbol.definition = definition;
        symbol.size = layout.map_or(size, |layout| layout.size_bytes);
        if symbol.kind != elf::STT_GNU_IFUNC {
            symbol.kind = kind;
        }
        Ok(())
    }
}

/// No block has this number. It stands for the start of a function's compiled code.
pub const ENTRY: BlockId = BlockId(u32::MAX);

/// The name that the object has for one in the IR.
pub fn spelling(name: &[u8]) -> &[u8] {
    name.strip_prefix(&[VERBATIM]).unwrap_or(name)
}

/// A global's symbol, as yet undefined.
pub fn describe<'a>(global: &Global, name: Cow<'a, [u8]>, is_executable: bool) -> Symbol<'a> {
    let symbol = Symbol::new(name, scope(global, is_executable), Definition::Undefined);
    Symbol { kind: kind(global), visibility: visibility(global), ..symbol }
}

fn scope(global: &Global, is_executable: bool) -> Scope {
    match global.linkage {
        Linkage::Private => Scope::Temporary,
        Linkage::Internal => Scope::Local,
        Linkage::Common => Scope::Global,
        linkage if linkage.is_weak() => Scope::Weak,
        // In a shared library the linker refuses direct references to a symbol that it exports.
        _ if global.dso_local
            && !is_executable
            && global.is_emitted()
            && global.comdat.is_none()
            && global.visibility == Visibility::Default =>
        {
            Scope::Bound
        }
        _ => Scope::Global,
    }
}

fn kind(global: &Global) -> elf::SymbolType {
    match global.kind {
        _ if global.thread_local.is_some() => elf::STT_TLS,
        // Even a declaration says so, since the link of a sandbox module can import only functions.
        GlobalKind::Variable(_) => elf::STT_OBJECT,
        _ if !global.is_emitted() => elf::STT_NOTYPE,
        GlobalKind::Function(_) => elf::STT_FUNC,
        GlobalKind::IFunc { .. } => elf::STT_GNU_IFUNC,
        GlobalKind::Alias { .. } => elf::STT_NOTYPE,
    }
}

fn visibility(global: &Global) -> elf::SymbolVisibility {
    match global.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
    }
}

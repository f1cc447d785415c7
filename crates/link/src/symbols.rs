//! Which definition each name gets (LangRef, "Linkage Types"), and the headers of the output's globals.

use palisade_ir::{Align, Global, GlobalId, GlobalKind, Linkage, Name, Result, Table, UnnamedAddr, Visibility};
use rustc_hash::FxHashMap;

use crate::comdat::{Choices, base_object};
use crate::{Input, Output};

/// What becomes of a global of an input.
#[derive(Clone, Copy)]
pub(crate) struct Fate {
    /// What a reference to it means. A local member of a discarded comdat has no symbol.
    pub symbol: Option<GlobalId>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The symbol is a copy of this global.
    Chosen,
    /// This global would be chosen, but its comdat is discarded. The symbol only declares it.
    Declared,
    Displaced,
}

pub(crate) type Fates = Table<GlobalId, Fate>;

/// A claim to a name. Of two, the stronger holds it, or else the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WeakReference,
    Reference,
    /// A copy of a definition that is elsewhere.
    Available,
    LinkOnce,
    Weak,
    Common {
        size_bytes: u64,
    },
    Strong,
}

#[derive(Clone, Copy)]
struct Claim<'a> {
    input: usize,
    id: GlobalId,
    global: &'a Global,
    strength: Strength,
    discarded: bool,
}

/// A global of the output: the claim that holds it, and what all claims together allow.
struct Symbol<'a> {
    holder: Claim<'a>,
    visibility: Visibility,
    unnamed_addr: Option<UnnamedAddr>,
    common_align: Option<Align>,
    all_constant: bool,
}

/// Adds the header of every symbol to the output, in the order in which the symbols are first mentioned.
pub(crate) fn resolve(inputs: &[Input], comdats: &[Choices], output: &mut Output) -> Result<Vec<Fates>> {
    let mut symbols = Table::<GlobalId, Symbol>::default();
    let mut by_name = FxHashMap::default();
    let mut fates = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let mut own = Fates::default();
        for (id, global) in input.module.globals.entries() {
            let claim = Claim::new(input, index, id, &comdats[index]);
            let symbol = if global.linkage.is_local() || global.name.is_empty() {
                (!claim.discarded).then(|| symbols.push(Symbol::new(claim)))
            } else if let Some(&symbol) = by_name.get(&input.module.names[global.name]) {
                Symbol::meet(&mut symbols[symbol], claim, inputs)?;
                Some(symbol)
            } else {
                by_name.insert(&input.module.names[global.name], symbols.next_id());
                Some(symbols.push(Symbol::new(claim)))
            };
            own.push(Fate { symbol, role: Role::Displaced });
        }
        fates.push(own);
    }
    for symbol in symbols.iter() {
        let Claim { input, id, discarded, .. } = symbol.holder;
        fates[input][id].role = if discarded { Role::Declared } else { Role::Chosen };
        output.module.add_global(symbol.header())?;
    }
    give_names(inputs, &symbols, output)?;
    Ok(fates)
}

/// Symbols that others can see keep their names. So does each local one that clashes with none of them, nor with an
/// earlier local one. The rest get a suffix.
fn give_names(inputs: &[Input], symbols: &Table<GlobalId, Symbol>, output: &mut Output) -> Result<()> {
    let Output { module, symbol_names, .. } = output;
    let (locals, mut order): (Vec<_>, Vec<_>) =
        symbols.ids().partition(|&id| symbols[id].holder.global.linkage.is_local());
    order.extend(locals);
    let mut clashing = Vec::new();
    for id in order {
        let holder = symbols[id].holder;
        let name = module.names.intern(&inputs[holder.input].module.names[holder.global.name]);
        if module.global_named(name).is_some() { clashing.push((id, name)) } else { module.rename_global(id, name)? }
    }
    for (id, stem) in clashing {
        let name = symbol_names.distinct(module, stem, |name| module.global_named(name).is_some());
        module.rename_global(id, name)?;
    }
    Ok(())
}

impl<'a> Claim<'a> {
    fn new(input: &Input<'a>, index: usize, id: GlobalId, comdats: &Choices) -> Self {
        let (module, global) = (input.module, &input.module.globals[id]);
        let comdat = base_object(module, id).and_then(|base| module.globals[base].comdat);
        let discarded = comdat.is_some_and(|comdat| comdats[comdat].winner != index);
        let strength = match global.linkage {
            Linkage::ExternWeak if global.is_declaration() => Strength::WeakReference,
            _ if discarded || global.is_declaration() => Strength::Reference,
            Linkage::AvailableExternally => Strength::Available,
            Linkage::LinkOnce | Linkage::LinkOnceOdr => Strength::LinkOnce,
            Linkage::Weak | Linkage::WeakOdr | Linkage::ExternWeak => Strength::Weak,
            Linkage::Common => {
                Strength::Common { size_bytes: module.layout(global.value_type).map_or(0, |layout| layout.size_bytes) }
            }
            _ => Strength::Strong,
        };
        Self { input: index, id, global, strength, discarded }
    }
}

impl<'a> Symbol<'a> {
    fn new(holder: Claim<'a>) -> Self {
        let global = holder.global;
        Self {
            holder,
            visibility: global.visibility,
            unnamed_addr: global.unnamed_addr,
            common_align: global.align.filter(|_| global.linkage == Linkage::Common),
            all_constant: global.as_variable().is_some_and(|variable| variable.is_constant),
        }
    }

    fn meet(&mut self, claim: Claim<'a>, inputs: &[Input]) -> Result<()> {
        let (input, old, new) = (&inputs[claim.input], self.holder, claim.global);
        if let Some(fault) = disagreement(&old, &claim, inputs) {
            let fault = format_args!("{} {fault}", input.module.display_global(claim.id));
            return Err(input.conflict(&inputs[old.input], new.place, fault));
        }
        let other = Self::new(claim);
        if claim.strength > old.strength {
            self.holder = claim;
        }
        if self.visibility == Visibility::Default || other.visibility == Visibility::Hidden {
            self.visibility = other.visibility;
        }
        self.unnamed_addr = self.unnamed_addr.min(other.unnamed_addr);
        self.common_align = self.common_align.max(other.common_align);
        self.all_constant &= other.all_constant;
        Ok(())
    }

    /// All that needs no other part of the input to be copied. The rest is filled in with the holder's input.
    fn header(&self) -> Global {
        let global = self.holder.global;
        let variable = palisade_ir::Variable {
            is_constant: self.all_constant,
            is_bitset: global.is_bitset(),
            ..Default::default()
        };
        Global {
            address_space: global.address_space,
            linkage: if self.holder.discarded { Linkage::External } else { global.linkage },
            visibility: self.visibility,
            dso_local: global.dso_local
                || (self.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak),
            dll_storage: global.dll_storage.filter(|_| self.visibility == global.visibility),
            thread_local: global.thread_local,
            unnamed_addr: self.unnamed_addr,
            align: if global.linkage == Linkage::Common { self.common_align } else { global.align },
            ..Global::new(Name::EMPTY, palisade_ir::Type::I8, GlobalKind::Variable(variable))
        }
    }
}

fn disagreement(old: &Claim, new: &Claim, inputs: &[Input]) -> Option<&'static str> {
    let appending = [old, new].map(|claim| claim.global.linkage == Linkage::Appending);
    let strong = [old, new].map(|claim| claim.strength == Strength::Strong);
    let spelt_type = |claim: &Claim| inputs[claim.input].module.display_type(claim.global.value_type).to_string();
    let is_intrinsic =
        new.global.as_function().is_some() && inputs[new.input].module.global_name(new.id).starts_with(b"llvm.");
    match (appending, strong) {
        ([false, false], [true, true]) => Some("is defined both"),
        ([true, false] | [false, true], _) if !old.global.is_declaration() && !new.global.is_declaration() => {
            Some("is not appending both")
        }
        _ if old.global.thread_local.is_some() != new.global.thread_local.is_some() => Some("is not thread-local both"),
        _ if old.global.is_bitset() != new.global.is_bitset() => Some("is not a bit set both"),
        _ if is_intrinsic && spelt_type(old) != spelt_type(new) => Some("has different types"),
        _ => None,
    }
}

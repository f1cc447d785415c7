//! Comdats (LangRef, "Comdats"): of the groups that have one name, one is kept, with all its members.

use palisade_ir::{
    Comdat, ComdatId, ComdatSelection, ConstantKind, Global, GlobalId, GlobalKind, Module, Result, Table, display_name,
};
use rustc_hash::FxHashMap;

use crate::{Copier, Input};

/// What becomes of a comdat of an input.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub comdat: ComdatId,
    /// The input whose members are kept. Where nothing is deduplicated, every input is its own winner.
    pub winner: usize,
}

pub(crate) type Choices = Table<ComdatId, Choice>;

pub(crate) fn choose(inputs: &[Input], output: &mut Module) -> Result<Vec<Choices>> {
    let mut by_name = FxHashMap::default();
    let mut winners = Table::<ComdatId, (usize, &Comdat)>::default();
    for (index, input) in inputs.iter().enumerate() {
        for comdat in input.module.comdats.iter() {
            let name = &input.module.names[comdat.name];
            let Some(&id) = by_name.get(name) else {
                let copy = Comdat { name: output.names.intern(name), place: input.place(comdat.place), ..*comdat };
                by_name.insert(name, output.comdats.push(copy));
                winners.push((index, comdat));
                continue;
            };
            let (earlier, theirs) = (&inputs[winners[id].0], winners[id].1);
            let conflict = |fault| {
                input.conflict(earlier, comdat.place, format_args!("the comdat {} {fault}", display_name('$', name)))
            };
            let selection = &mut output.comdats[id].selection;
            *selection =
                combine(*selection, comdat.selection).ok_or_else(|| conflict("has different selection kinds"))?;
            if matches!(selection, ComdatSelection::Any | ComdatSelection::NoDeduplicate) {
                continue;
            }
            let size =
                |module: &Module, comdat| Some(module.layout(key_variable(module, comdat)?.value_type)?.size_bytes);
            let Some((old, new)) = size(earlier.module, theirs).zip(size(input.module, comdat)) else {
                return Err(conflict("needs a variable of its name, to be compared"));
            };
            match selection {
                ComdatSelection::Largest if new > old => winners[id] = (index, comdat),
                ComdatSelection::SameSize | ComdatSelection::ExactMatch if new != old => {
                    return Err(conflict("has different sizes"));
                }
                _ => {}
            }
        }
    }
    let choices = |(index, input): (usize, &Input)| {
        let choice = |own: &Comdat| {
            let comdat = by_name[&input.module.names[own.name]];
            Choice {
                comdat,
                winner: if own.selection == ComdatSelection::NoDeduplicate { index } else { winners[comdat].0 },
            }
        };
        input.module.comdats.iter().map(choice).collect()
    };
    Ok(inputs.iter().enumerate().map(choices).collect())
}

fn combine(a: ComdatSelection, b: ComdatSelection) -> Option<ComdatSelection> {
    use ComdatSelection::*;
    match (a, b) {
        (Any, Largest) | (Largest, Any) => Some(Largest),
        _ => (a == b).then_some(a),
    }
}

fn key_variable<'a>(module: &'a Module, comdat: &Comdat) -> Option<&'a Global> {
    let key = &module.globals[base_object(module, module.global_named(comdat.name)?)?];
    key.as_variable().map(|_| key)
}

/// The variable or function that a global is, or that an alias points into.
pub(crate) fn base_object(module: &Module, mut global: GlobalId) -> Option<GlobalId> {
    for _ in 0..palisade_ir::NESTING_LIMIT {
        let GlobalKind::Alias { aliasee } = module.globals[global].kind else { return Some(global) };
        let mut bases = std::iter::successors(Some(&module.constants[aliasee]), |outer| {
            Some(&module.constants[*outer.operands().first()?])
        });
        global = bases.find_map(|base| if let ConstantKind::Global(id) = base.kind { Some(id) } else { None })?;
    }
    None
}

impl Copier<'_> {
    /// Compares the content of this input's `exactmatch` comdats with that of the winners, which came earlier.
    pub(crate) fn exact_matches(&mut self) -> Result<()> {
        for (comdat, choice) in self.from.comdats.iter().zip(self.comdats.iter()) {
            if comdat.selection != ComdatSelection::ExactMatch || choice.winner == self.index {
                continue;
            }
            let initializer = |key: Option<&Global>| key?.as_variable()?.initializer;
            let own = initializer(key_variable(self.from, comdat)).map(|own| self.constant(own));
            let module = &self.output.module;
            if own != initializer(key_variable(module, &module.comdats[choice.comdat])) {
                let name = display_name('$', &self.from.names[comdat.name]);
                return Err(self.conflict(
                    choice.winner,
                    comdat.place,
                    format_args!("the comdat {name} has different content"),
                ));
            }
        }
        Ok(())
    }
}

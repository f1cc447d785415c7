//! Merges `!llvm.module.flags`, each flag by its behaviour (LangRef, "Module Flags Metadata").

use palisade_ir::{FlagBehavior, Metadata, MetadataId, Module, Name, Place, Result, Type, display_string};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Copier, Input, Output};

#[derive(Default)]
pub(crate) struct Flags {
    /// The position of the list among the output's named metadata.
    list: usize,
    flags: Vec<Flag>,
    /// The position of each flag that is not a requirement.
    by_key: FxHashMap<Name, usize>,
    requirements: FxHashSet<Option<MetadataId>>,
}

#[derive(Clone, Copy)]
struct Flag {
    behavior: FlagBehavior,
    key: Name,
    value: Option<MetadataId>,
    /// The input that gave the value, and the place there.
    input: usize,
    place: Place,
    /// How many inputs have the flag.
    votes: usize,
}

impl Copier<'_> {
    pub(crate) fn module_flags(&mut self, list: usize, nodes: &[MetadataId]) -> Result<()> {
        self.output.flags.list = list;
        for &node in nodes {
            let flag = self.from.module_flag(node).expect("the verifier has checked the flags");
            let (key, value) = (self.name(flag.key), flag.value.map(|value| self.node(value)));
            // Merging looks into the value.
            self.finish()?;
            let flag = Flag {
                behavior: flag.behavior,
                key,
                value,
                input: self.index,
                place: self.from.metadata.place(node),
                votes: 1,
            };
            let Flags { flags, by_key, requirements, .. } = &mut self.output.flags;
            if flag.behavior == FlagBehavior::Require {
                flags.extend(requirements.insert(value).then_some(flag));
            } else if let Some(&position) = by_key.get(&key) {
                let old = flags[position];
                self.output.flags.flags[position] = Flag { votes: old.votes + 1, ..self.merge(old, flag)? };
            } else {
                by_key.insert(key, flags.len());
                flags.push(flag);
            }
        }
        Ok(())
    }

    fn merge(&mut self, old: Flag, new: Flag) -> Result<Flag> {
        use FlagBehavior::*;
        let module = &self.output.module;
        let conflict = |fault| {
            self.conflict(
                old.input,
                new.place,
                format_args!("the module flag {} has different {fault}", display_string(&module.names[new.key])),
            )
        };
        let same = same_value(module, old.value, new.value);
        let number = |flag: Flag| flag.value.and_then(|value| module.metadata_number(value));
        let merged = match (old.behavior, new.behavior) {
            (Error, Error) | (Override, Override) if !same => return Err(conflict("values")),
            (Override, _) | (Error, Error) | (Warning, Warning) => old,
            (_, Override) => new,
            (Max, Max | Warning) | (Warning, Max) => {
                Flag { behavior: Max, ..if number(new) > number(old) { new } else { old } }
            }
            (Min, Min | Warning) | (Warning, Min) => {
                Flag { behavior: Min, ..if number(new) < number(old) { new } else { old } }
            }
            (Append, Append) | (AppendUnique, AppendUnique) => {
                let mut seen = FxHashSet::default();
                let both =
                    [old.value, new.value].into_iter().flatten().flat_map(|list| module.metadata[list].operands());
                let operands =
                    both.copied().filter(|&operand| old.behavior == Append || seen.insert(operand)).collect();
                Flag {
                    value: Some(module.metadata.add(Metadata::Tuple { distinct: false, operands }, Place::NOWHERE)),
                    ..old
                }
            }
            _ => return Err(conflict("behaviours")),
        };
        let behaviors = [old.behavior, new.behavior];
        if !same && behaviors.contains(&Warning) && !behaviors.contains(&Override) {
            self.output.warnings.push(conflict("values"));
        }
        Ok(merged)
    }
}

fn same_value(module: &Module, a: Option<MetadataId>, b: Option<MetadataId>) -> bool {
    a == b || a.zip(b).is_some_and(|(a, b)| module.same_metadata(a, b))
}

pub(crate) fn finish(inputs: &[Input], output: &mut Output) -> Result<()> {
    let Output { module, flags: Flags { list, flags, by_key, .. }, .. } = output;
    let integer = |module: &Module, ty, value| {
        module.metadata.add(Metadata::Constant(module.constants.int(ty, value)), Place::NOWHERE)
    };
    // An input that lacks a minimum counts as 0. One that has no flags at all, such as a file of hand-written IR, has no say.
    let voters = inputs.iter().filter(|input| input.module.find_named_metadata("llvm.module.flags").is_some()).count();
    for flag in flags.iter_mut().filter(|flag| flag.behavior == FlagBehavior::Min && flag.votes < voters) {
        if let Some(&Metadata::Constant(old)) = flag.value.map(|value| &module.metadata[value]) {
            flag.value = Some(integer(module, module.constants[old].ty, 0));
        }
    }
    for flag in flags.iter() {
        if flag.behavior == FlagBehavior::Require {
            check_requirement(inputs, module, flag, |key| &flags[by_key[&key]])?;
        }
        let key = module.metadata.add(Metadata::String(flag.key), Place::NOWHERE);
        let operands = [Some(integer(module, Type::I32, flag.behavior as i64 + 1)), Some(key), flag.value].into();
        let node =
            module.metadata.add(Metadata::Tuple { distinct: false, operands }, inputs[flag.input].place(flag.place));
        module.named_metadata[*list].operands.push(node);
    }
    Ok(())
}

/// The verifier has seen to it that the requirement's own input has the flag.
fn check_requirement<'a>(
    inputs: &[Input],
    module: &Module,
    requirement: &Flag,
    flag: impl Fn(Name) -> &'a Flag,
) -> Result<()> {
    let pair = requirement.value.map_or(&[][..], |pair| module.metadata[pair].operands());
    let Some(&Metadata::String(key)) = pair[0].map(|key| &module.metadata[key]) else { return Ok(()) };
    if same_value(module, flag(key).value, pair[1]) {
        return Ok(());
    }
    let fault = format_args!(
        "the module flag {} must keep its value, but has different values",
        display_string(&module.names[key])
    );
    Err(inputs[requirement.input].conflict(&inputs[flag(key).input], requirement.place, fault))
}

//! Joins modules into one. Internal to Palisade: use the `palisade` crate.
//!
//! The fate of every comdat and symbol is settled first, from the headers of all inputs. Then each input in turn is
//! copied into a new module, and only the bodies that were chosen are read. The inputs must have been verified.

mod appending;
mod body;
mod comdat;
mod copy;
mod flags;
mod global;
mod metadata;
mod symbols;
mod target;
mod types;

use std::fmt::Display;

use palisade_ir::{Error, Module, Name, Place, Result};

use copy::Copier;

#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// The name of the file, for messages.
    pub name: &'a str,
    pub module: &'a Module,
    /// What is added to this input's places. With ranges that do not overlap, a place still tells its file.
    pub first_place: usize,
}

pub struct Linked {
    pub module: Module,
    /// Disagreements between the inputs that did not stop the link.
    pub warnings: Vec<Error>,
}

/// A conflict is an error that has the place of the later party, and names the files of both.
pub fn link(inputs: &[Input]) -> Result<Linked> {
    let mut output = Output::default();
    target::merge(inputs, &mut output)?;
    let comdats = comdat::choose(inputs, &mut output.module)?;
    let fates = symbols::resolve(inputs, &comdats, &mut output)?;
    for (index, fates) in fates.into_iter().enumerate() {
        let mut copier = Copier::new(inputs, index, fates, &comdats[index], &mut output);
        copier.target_types()?;
        copier.globals()?;
        copier.named_metadata()?;
        copier.finish()?;
        copier.exact_matches()?;
    }
    appending::finish(&mut output);
    flags::finish(inputs, &mut output)?;
    Ok(Linked { module: output.module, warnings: output.warnings })
}

/// The new module, and what must be remembered of it from one input to the next.
#[derive(Default)]
struct Output {
    module: Module,
    warnings: Vec<Error>,
    symbol_names: Suffixes,
    structs: types::Structs,
    target_types: target::TargetTypes,
    nodes: metadata::Nodes,
    lists: appending::Lists,
    flags: flags::Flags,
}

impl Input<'_> {
    fn place(&self, place: Place) -> Place {
        place.shifted(self.first_place)
    }

    /// An error about something in this input and its counterpart in `earlier`.
    fn conflict(&self, earlier: &Input, place: Place, fault: impl Display) -> Error {
        let place = self.place(Place::at(place.offset().unwrap_or(0)));
        Error::invalid(format!("{fault} in {} and in {}", earlier.name, self.name)).at(place)
    }
}

/// Makes names distinct by a suffix such as `.1`. Each stem counts on from where it was, so the time is linear.
#[derive(Default)]
struct Suffixes(rustc_hash::FxHashMap<Name, u64>);

impl Suffixes {
    fn distinct(&mut self, module: &Module, stem: Name, is_taken: impl Fn(Name) -> bool) -> Name {
        let mut name = stem;
        while !name.is_empty() && is_taken(name) {
            let last = self.0.entry(stem).or_default();
            *last += 1;
            name = module.names.intern([&module.names[stem], format!(".{last}").as_bytes()].concat());
        }
        name
    }
}

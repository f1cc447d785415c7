//! The link step, which finishes what [`lower_unit`](crate::lower_unit) began.
//!
//! Only the linker knows which archive members, comdats and sections take part, so the program is linked twice. The
//! [`Trial`] has [`Inputs::support`] added, and shows the records and the definitions that were kept. The real link also gets
//! [`Trial::tables`], and [`Trial::seal`] then sorts the directory by the addresses that have come out.

pub(crate) mod directory;
mod seal;
mod trial;

use std::sync::Arc;

use memchr::memmem;
use object::{Object, ObjectSection, ObjectSymbol};
use palisade_ir::{Error, Linkage, Module, Result};
use rustc_hash::FxHashSet;

use crate::build::{Build, hide, mark_as_checked};
use crate::copy::sibling;
use crate::record::{self, Binding, Record};
use crate::runtime::{self, Parts};
pub use trial::Trial;

/// Every object with a record needs this symbol. Its name is the linker's advice to those who left out the step.
pub(crate) const MARKER: &str = "link_this_object_with_palisade_cc";

/// The objects of a link that have records.
#[derive(Default)]
pub struct Inputs {
    /// An empty module for their target.
    target: Option<Module>,
    support: Parts,
    /// Those that have local members.
    units: FxHashSet<u64>,
}

impl Inputs {
    /// Anything but an object with a record is ignored. If an earlier one was compiled from the same input, the two have
    /// the same names for their local members; this gives a copy with other names, to be linked in its place.
    pub fn add(&mut self, file: &[u8]) -> Result<Option<Vec<u8>>> {
        let object = object::File::parse(file).ok().filter(|object| object.kind() == object::ObjectKind::Relocatable);
        let Some((section, object)) =
            object.as_ref().and_then(|object| Some((object.section_by_name(record::SECTION)?, object)))
        else {
            return Ok(None);
        };
        let (records, mut copy) = (Record::read_all(section.data().unwrap_or_default())?, None);
        check_symbols(object, &records)?;
        for record in &records {
            self.support |= record.support;
            if self.target.is_none() {
                record.protection.declare(self.target.insert(sibling(&variables(record)?)));
            }
            if record.members.iter().any(|member| member.binding == Binding::Local) {
                let mut unit = record.unit;
                while !self.units.insert(unit) {
                    unit = unit.wrapping_add(1);
                }
                if unit != record.unit {
                    rename_unit(copy.get_or_insert_with(|| file.to_vec()), record.unit, unit);
                }
            }
        }
        Ok(copy)
    }

    /// Bitcode for the object that a trial needs. Nothing, if the link needs no step.
    pub fn support(&self) -> Result<Option<Vec<u8>>> {
        self.target.as_ref().map(|target| support(target, self.support)).transpose()
    }
}

fn check_symbols(object: &object::File, records: &[Record]) -> Result<()> {
    let locals = object.symbols().filter(|symbol| symbol.is_local()).filter_map(|symbol| symbol.name_bytes().ok());
    let stems: FxHashSet<_> = locals.filter_map(|name| name.strip_suffix(b".cfi")).collect();
    match records.iter().flat_map(|record| &record.members).find(|member| stems.contains(&member.symbols[0].name[..])) {
        Some(member) => Err(Error::unsupported(format!(
            "the symbol {} was made local, as by `objcopy --localize-hidden`, and the tables of bit sets need it",
            String::from_utf8_lossy(&member.symbols[0].original())
        ))),
        None => Ok(()),
    }
}

/// The names keep their lengths, so nothing moves in the symbol table, the record or its bitcode.
fn rename_unit(object: &mut [u8], old: u64, new: u64) {
    let [old, new] = [old, new].map(record::local_infix);
    for start in Vec::from_iter(memmem::find_iter(object, &old)) {
        object[start..start + new.len()].copy_from_slice(new.as_bytes());
    }
}

fn support(target: &Module, parts: Parts) -> Result<Vec<u8>> {
    let mut module = runtime::module_for(target, parts)?;
    let marker = module.add_constant(module.zeros(1), 1);
    module.rename_global(marker, module.names.intern(MARKER))?;
    hide(&mut module.globals[marker], Linkage::External);
    mark_as_checked(&mut module);
    palisade_bitcode::write(&module)
}

fn variables(record: &Record) -> Result<Module> {
    let module = palisade_bitcode::read(Arc::new(record.variables.clone()))?;
    palisade_verify::verify(&module).map(|()| module)
}

fn parse(image: &[u8]) -> Result<object::File<'_>> {
    object::File::parse(image).map_err(|error| Error::unsupported(format!("the linker's output must be ELF: {error}")))
}

//! The link step, which finishes what [`lower_unit`](crate::lower_unit) began.
//!
//! Only the linker knows which archive members, comdats and sections take part, so the program is linked twice. The
//! [`Trial`] has [`Inputs::support`] added, and shows the records and the definitions that were kept. The real link also gets
//! [`Trial::tables`], and [`seal`] then sorts the directory by the addresses that have come out.

pub(crate) mod directory;
mod seal;
mod trial;

use std::sync::Arc;

use object::{Object, ObjectSection};
use palisade_ir::{Error, Linkage, Module, Result};

use crate::build::{Build, hide, mark_as_checked};
use crate::copy::sibling;
use crate::record::{self, Record};
use crate::runtime;
pub use seal::seal;
pub use trial::Trial;

/// Every object with a record needs this symbol. Its name is the linker's advice to those who left out the step.
pub(crate) const MARKER: &str = "link_this_object_with_palisade_cc";

/// The objects of a link that have records.
#[derive(Default)]
pub struct Inputs {
    /// An empty module for their target.
    target: Option<Module>,
    calls_runtime: bool,
}

impl Inputs {
    /// Anything but an object with a record is ignored.
    pub fn add(&mut self, file: &[u8]) -> Result<()> {
        let Some(object) = (!self.calls_runtime).then(|| object::File::parse(file).ok()).flatten() else {
            return Ok(());
        };
        let section =
            object.section_by_name(record::SECTION).filter(|_| object.kind() == object::ObjectKind::Relocatable);
        for record in Record::read_all(section.and_then(|section| section.data().ok()).unwrap_or_default())? {
            self.calls_runtime |= record.calls_runtime;
            if self.target.is_none() {
                self.target = Some(sibling(&variables(&record)?));
            }
        }
        Ok(())
    }

    /// Bitcode for the object that a trial needs. Nothing, if the link needs no step.
    pub fn support(&self) -> Result<Option<Vec<u8>>> {
        self.target.as_ref().map(|target| support(target, self.calls_runtime)).transpose()
    }
}

fn support(target: &Module, calls_runtime: bool) -> Result<Vec<u8>> {
    let mut module = if calls_runtime { runtime::module_for(target)? } else { sibling(target) };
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

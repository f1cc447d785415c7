//! Lists the code and the tables of an object that has control-flow checks, so that a program can tell them from
//! those of objects that have none. `docs/bit-sets.md` has the format.

use std::ops::Range;

use object::elf;
use palisade_codegen::fragment::Fragment;
use palisade_ir::{GlobalId, Result};

use crate::builder::Builder;
use crate::model::{Fixup, Position, SectionId, SectionKey};

/// Both the named metadata that asks for the list, and the section that holds it.
const REQUEST: &str = "palisade.checked";
const SECTION: &[u8] = b".palisade.checked";

impl Builder<'_> {
    pub fn list_checked_ranges(&mut self, functions: &[(GlobalId, Fragment)]) -> Result<()> {
        if self.module.find_named_metadata(REQUEST).is_none() {
            return Ok(());
        }
        // Module-level assembly shares sections with the functions, and has no checks.
        let has_assembly = !self.module.assembly.is_empty();
        let whole = self.object.sections.entries().filter(|(_, section)| {
            section.key.name.starts_with(b".data.rel.ro") || (section.key.has(elf::SHF_EXECINSTR) && !has_assembly)
        });
        let mut ranges: Vec<_> = whole.map(|(id, section)| (id, 0..section.size)).collect();
        for (function, _) in functions.iter().filter(|_| has_assembly) {
            let symbol = &self.object.symbols[self.global_symbols[*function]];
            ranges.extend(symbol.position().map(|start| (start.section, start.offset..start.offset + symbol.size)));
        }
        ranges.into_iter().try_for_each(|(section, range)| self.list_range(section, range))
    }

    /// The linker keeps the entry exactly if it keeps the section.
    fn list_range(&mut self, section: SectionId, range: Range<u64>) -> Result<()> {
        let described = &self.object.sections[section];
        let key = SectionKey::new(SECTION, elf::SHT_PROGBITS, elf::SectionFlags(0));
        let list = self.section(SectionKey { group: described.key.group, follows: Some(described.symbol), ..key });
        let (bytes, align) = (self.target.pointer_bytes, self.target.pointer_align());
        let field = self.object.reserve(list, bytes.into(), align, 0)?;
        let start = self.object.label(Position { section, offset: range.start });
        self.object.relocate(field, Fixup::Absolute { bytes }, start, 0);
        self.object.append(list, &(range.end - range.start).to_le_bytes()[..bytes.into()], align).map(drop)
    }
}

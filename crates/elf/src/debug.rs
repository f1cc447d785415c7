//! The sections of debug information, with their references to code and data resolved to symbols.

use object::elf;
use palisade_codegen::fragment::Fragment;
use palisade_dwarf::{Part, Target};
use palisade_ir::{Align, GlobalId, Result};

use crate::builder::Builder;
use crate::model::{Definition, Fixup, Position, SectionKey};

impl Builder<'_> {
    /// `starts` says where each of `functions` is.
    pub fn write_debug_info(&mut self, functions: &[(GlobalId, Fragment)], starts: &[Position]) -> Result<()> {
        let bytes = self.target.pointer_bytes;
        let sections = palisade_dwarf::describe(self.module, functions, bytes)?;
        let mut positions = Vec::new();
        for (part, contents) in &sections {
            let section = self.section(key(*part));
            positions.push((*part, self.object.append(section, &contents.bytes, Align::ONE)?));
        }
        for ((_, contents), (_, start)) in sections.iter().zip(&positions) {
            self.object.sections[start.section].relocations.reserve(contents.relocations.len());
            for relocation in &contents.relocations {
                let within = |at: Position| (self.object.sections[at.section].symbol, at.offset);
                let (fixup, (symbol, offset)) = match relocation.target {
                    Target::Part(part) => {
                        let target = positions.iter().find(|row| row.0 == part).expect("a part in use is not empty");
                        (Fixup::Absolute { bytes: 4 }, within(target.1))
                    }
                    // Not the function's own symbol, which the linker may bind to other code.
                    Target::Code(index) => (Fixup::Absolute { bytes }, within(starts[index as usize])),
                    Target::Global(global) => (Fixup::Absolute { bytes }, (self.global_symbols[global], 0)),
                    Target::ThreadOffset(global) => (Fixup::ThreadOffset, (self.global_symbols[global], 0)),
                };
                // A global that is only metadata has no address.
                if self.object.symbols[symbol].definition != Definition::Undefined {
                    let addend = (offset + u64::from(relocation.addend)) as i64;
                    self.object.relocate(start.plus(relocation.offset.into()), fixup, symbol, addend);
                }
            }
        }
        Ok(())
    }
}

fn key<'a>(part: Part) -> SectionKey<'a> {
    let key = SectionKey::new(part.name().as_bytes(), elf::SHT_PROGBITS, elf::SectionFlags(0));
    if part == Part::Strings {
        SectionKey { flags: elf::SHF_MERGE | elf::SHF_STRINGS, entry_bytes: 1, ..key }
    } else {
        key
    }
}

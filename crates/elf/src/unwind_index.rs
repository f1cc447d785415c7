//! `.ARM.exidx` and `.ARM.extab` ("Exception Handling ABI", 6 and 7), which take the place of `.eh_frame` on ARM.
//!
//! The index has two words for each function: its address, and its unwind instructions or their address.

use object::elf;
use palisade_codegen::fragment::Fragment;
use palisade_ir::{Align, GlobalId, Result};

use crate::builder::Builder;
use crate::model::{Fixup, Position, SectionKey};
use crate::sections::Class;

const WORD: Align = Align::from_bytes(4).unwrap();
const RELATIVE: Fixup = Fixup::Foreign(elf::R_ARM_PREL31);
const FINISH: u8 = 0xb0;
/// The first bytes of the two compact models: three instructions, or a count of further words.
const SHORT_MODEL: u8 = 0x80;
const LONG_MODEL: u8 = 0x81;

impl Builder<'_> {
    /// `starts` says where each of `functions` is.
    pub fn write_unwind_index(&mut self, functions: &[(GlobalId, Fragment)], starts: &[Position]) -> Result<()> {
        let mut functions: Vec<_> = starts.iter().zip(functions).collect();
        functions.sort_by_key(|entry| entry.0);
        functions.into_iter().try_for_each(|(&start, (id, fragment))| {
            self.within(*id, |this| this.write_index_entry(*id, fragment, start))
        })
    }

    fn write_index_entry(&mut self, function: GlobalId, fragment: &Fragment, start: Position) -> Result<()> {
        let code = &self.object.sections[start.section];
        let (name, code_symbol) =
            ([b".ARM.exidx", code.key.name.strip_prefix(b".text").unwrap_or(&code.key.name)].concat(), code.symbol);
        let key = SectionKey::new(b"", elf::SHT_ARM_EXIDX, elf::SHF_ALLOC);
        let index =
            self.section(SectionKey { name: name.into(), group: code.key.group, follows: Some(code_symbol), ..key });
        let entry = self.object.reserve(index, 8, WORD, 0)?;
        self.object.relocate(entry, RELATIVE, code_symbol, start.offset as i64);
        if fragment.call_sites.is_empty() && fragment.unwind_instructions.len() <= 3 {
            self.object.put(entry.plus(4), &words(&[SHORT_MODEL], &fragment.unwind_instructions));
        } else {
            let table = self.write_table_entry(function, fragment)?;
            self.object.relocate(
                entry.plus(4),
                RELATIVE,
                self.object.sections[table.section].symbol,
                table.offset as i64,
            );
        }
        Ok(())
    }

    /// A personality routine finds the exception table straight after the instructions.
    fn write_table_entry(&mut self, function: GlobalId, fragment: &Fragment) -> Result<Position> {
        let (section, instructions) =
            (self.section_beside(function, Class::UnwindTable), &fragment.unwind_instructions);
        let further_words = |header_bytes: usize| ((header_bytes + instructions.len()).div_ceil(4) - 1) as u8;
        if fragment.call_sites.is_empty() {
            // A zero word ends the list of the compact model's own handlers.
            return self.object.append(
                section,
                &[words(&[LONG_MODEL, further_words(2)], instructions), vec![0; 4]].concat(),
                WORD,
            );
        }
        let start =
            self.object.append(section, &[vec![0; 4], words(&[further_words(1)], instructions)].concat(), WORD)?;
        self.object.relocate(start, RELATIVE, self.global_symbols[self.personality(function)?], 0);
        self.write_exception_table(function, &fragment.call_sites)?;
        Ok(start)
    }
}

/// Each word holds its bytes from the most significant down.
fn words(header: &[u8], instructions: &[u8]) -> Vec<u8> {
    let mut bytes = [header, instructions].concat();
    bytes.resize(bytes.len().next_multiple_of(4), FINISH);
    bytes.chunks_mut(4).for_each(<[u8]>::reverse);
    bytes
}

//! A module's exports and imports, and the names of its functions. Nothing here is trusted.

use std::collections::BTreeMap;
use std::ops::Range;

use object::LittleEndian as Le;
use object::elf;
use object::read::elf::{FileHeader, SectionTable, Sym};
use palisade_validate::image::{EXPORT_PREFIX, IMPORT_PREFIX, Image};

use crate::switch::{BUNDLE_BYTES, Entry};

#[cfg(target_pointer_width = "64")]
pub type Elf = elf::FileHeader64<Le>;
#[cfg(target_pointer_width = "32")]
pub type Elf = elf::FileHeader32<Le>;

/// A search by name reads every section's name, and each could be as long as the file.
const MOST_SECTIONS: usize = 1024;
/// Names may overlap in a file, so without a limit their copies could take far more room than it does.
const NAME_BYTES_PER_FILE_BYTE: usize = 4;

#[derive(Clone, Copy)]
pub struct Export {
    pub address: u32,
    pub entry: Option<Entry>,
}

#[derive(Default)]
pub struct Symbols {
    exports: BTreeMap<String, Export>,
    /// The address of the word that leads to each.
    imports: BTreeMap<String, u32>,
    /// In order of their starts.
    functions: Vec<(Range<u32>, String)>,
}

/// A module needs no sections to run.
pub fn sections(file: &[u8]) -> SectionTable<'_, Elf> {
    let sections = Elf::parse(file).and_then(|header| header.sections(Le, file)).ok();
    sections.filter(|sections| sections.len() <= MOST_SECTIONS).unwrap_or_default()
}

/// An address or a size in a file for this host, if it fits a sandbox.
pub fn offset(word: impl Into<u64>) -> Option<u32> {
    word.into().try_into().ok()
}

impl Symbols {
    pub fn read(file: &[u8], image: &Image) -> Self {
        let (mut symbols, sections, code) = (Self::default(), sections(file), &image.code().addresses);
        let is_target = |address: u32| match BUNDLE_BYTES {
            Some(bundle_bytes) => address.is_multiple_of(bundle_bytes),
            None => image.accepted.targets[(address - code.start) as usize] != 0,
        };
        let mut budget = file.len().saturating_mul(NAME_BYTES_PER_FILE_BYTE);
        for table in [elf::SHT_DYNSYM, elf::SHT_SYMTAB].into_iter().flat_map(|kind| sections.symbols(Le, file, kind)) {
            for symbol in table.iter().filter(|symbol| !symbol.is_undefined(Le)) {
                let Ok(name) = table.symbol_name(Le, symbol) else { break };
                let Some(left) = budget.checked_sub(name.len()) else { break };
                budget = left;
                let Some(address) = offset(symbol.st_value(Le)) else { continue };
                let (name, kind) = (String::from_utf8_lossy(name), symbol.st_type());
                if let Some(import) = name.strip_prefix(IMPORT_PREFIX) {
                    symbols.imports.insert(import.to_owned(), address);
                    continue;
                }
                let export = Export {
                    address,
                    entry: (code.contains(&address) && is_target(address)).then_some(Entry(address)),
                };
                if let Some(name) = name.strip_prefix(EXPORT_PREFIX) {
                    symbols.exports.insert(name.to_owned(), export);
                    continue;
                }
                let is_visible = symbol.st_bind() != elf::STB_LOCAL && symbol.st_visibility() == elf::STV_DEFAULT;
                if is_visible && matches!(kind, elf::STT_FUNC | elf::STT_OBJECT | elf::STT_NOTYPE) {
                    symbols.exports.insert(name.to_string(), export);
                }
                if kind == elf::STT_FUNC {
                    let end = address.saturating_add(offset(symbol.st_size(Le)).unwrap_or(0));
                    symbols.functions.push((address..end, name.into_owned()));
                }
            }
        }
        symbols.functions.sort_by_key(|function| function.0.start);
        symbols
    }

    pub fn export(&self, name: &str) -> Option<Export> {
        self.exports.get(name).copied()
    }

    pub fn export_names(&self) -> impl Iterator<Item = &str> {
        self.exports.keys().map(String::as_str)
    }

    pub fn imports(&self) -> impl Iterator<Item = (&str, u32)> {
        self.imports.iter().map(|(name, &address)| (name.as_str(), address))
    }

    /// Its name and its start.
    pub fn function_at(&self, address: u32) -> Option<(&str, u32)> {
        let (range, name) = self.functions[..self.functions.partition_point(|one| one.0.start <= address)].last()?;
        range.contains(&address).then_some((name, range.start))
    }
}

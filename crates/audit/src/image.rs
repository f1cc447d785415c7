//! An ELF file as it would be in memory. An object gets made-up addresses, and is relocated to them.

mod functions;
mod relocate;

use object::read::elf::{FileHeader, ProgramHeader};
use object::{Architecture, Object, ObjectKind, ObjectSection, SectionFlags, elf};
use palisade_bitset::inspect::{Directory, little_endian};
use palisade_ir::{Error, Result};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Where the sections of an object start, and how far apart they are at least.
const FIRST_ADDRESS: u64 = 0x1_0000;
const SPACING_BYTES: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    X86_64,
    Arm,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// Empty if the file does not say.
    pub symbol: Vec<u8>,
    pub section: String,
    pub address: u64,
    pub size: u64,
    /// What a disassembler shows for the start. In an object, it counts from the section.
    pub shown_address: u64,
    pub is_thumb: bool,
}

struct Region {
    name: String,
    address: u64,
    bytes: Vec<u8>,
    is_code: bool,
    /// The program cannot write to it once it runs.
    is_constant: bool,
}

pub struct Image {
    pub machine: Machine,
    pub is_linked: bool,
    /// Every byte of code is in one of them. They are sorted.
    pub functions: Vec<Function>,
    pub directory: Directory,
    /// Sorted.
    regions: Vec<Region>,
    /// The symbols that other files define: in an object by a made-up address, else by the slot that gets the real one.
    imports: FxHashMap<u64, Vec<u8>>,
}

impl Image {
    pub fn load(bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(&object::archive::MAGIC) {
            return Err(Error::unsupported("an archive is not supported; name one of its members, or the program"));
        }
        let file =
            object::File::parse(bytes).map_err(|error| Error::invalid(format!("this is no ELF file: {error}")))?;
        let machine = match file.architecture() {
            Architecture::X86_64 => Machine::X86_64,
            Architecture::Arm if file.is_little_endian() => Machine::Arm,
            other => return Err(Error::unsupported(format!("code for {other:?} is not supported"))),
        };
        let is_linked = file.kind() != ObjectKind::Relocatable;
        let (functions, directory, regions, imports) = Default::default();
        let mut image = Self { machine, is_linked, functions, directory, regions, imports };
        let starts = image.map_sections(&file, bytes.len())?;
        image.relocate(&file, &starts);
        image.functions = functions::find(&image, &file, &starts);
        image.directory = Directory::read(&file, &|address| image.constants(address));
        Ok(image)
    }

    /// Gives the address of each section that is loaded, by index.
    fn map_sections(&mut self, file: &object::File, file_bytes: usize) -> Result<FxHashMap<usize, u64>> {
        let damaged = || Error::invalid("a section lies outside the file, or overlaps another");
        let (protected, mut starts, mut next, mut total) =
            (protected_range(file), FxHashMap::default(), FIRST_ADDRESS, 0);
        if file.sections().next().is_none() {
            return Err(Error::unsupported("a file without section headers is not supported"));
        }
        for section in file.sections() {
            let SectionFlags::Elf { sh_flags, .. } = section.flags() else { continue };
            let has = |flag: elf::SectionFlags| sh_flags.0 & flag.0 != 0;
            if !has(elf::SHF_ALLOC) {
                continue;
            }
            let (name, bytes) = (section.name().unwrap_or_default().to_owned(), section.data().map_err(|_| damaged())?);
            let address = if self.is_linked { section.address() } else { next };
            total += bytes.len();
            if total > file_bytes || address.checked_add(bytes.len() as u64).is_none() {
                return Err(damaged());
            }
            next = (next + bytes.len() as u64 + 1).next_multiple_of(SPACING_BYTES);
            starts.insert(section.index().0, address);
            let is_protected =
                if self.is_linked { protected.contains(&address) } else { name.starts_with(".data.rel.ro") };
            let (is_code, is_constant) = (has(elf::SHF_EXECINSTR), !has(elf::SHF_WRITE) || is_protected);
            self.regions.extend((!bytes.is_empty()).then(|| Region {
                name,
                address,
                bytes: bytes.to_vec(),
                is_code,
                is_constant,
            }));
        }
        self.regions.sort_by_key(|region| region.address);
        let overlap =
            self.regions.windows(2).any(|pair| pair[0].address + pair[0].bytes.len() as u64 > pair[1].address);
        if overlap { Err(damaged()) } else { Ok(starts) }
    }

    pub fn word_bytes(&self) -> u8 {
        if self.machine == Machine::X86_64 { 8 } else { 4 }
    }

    fn region_index(&self, address: u64) -> Option<usize> {
        let index = self.regions.partition_point(|region| region.address <= address).checked_sub(1)?;
        (address - self.regions[index].address < self.regions[index].bytes.len() as u64).then_some(index)
    }

    /// The bytes from here to the end of the section, if the program cannot change them.
    pub fn constants(&self, address: u64) -> Option<&[u8]> {
        let region = &self.regions[self.region_index(address)?];
        region.is_constant.then(|| &region.bytes[(address - region.address) as usize..])
    }

    pub fn constant(&self, address: u64, bytes: u8) -> Option<u64> {
        self.constants(address)?.get(..bytes.into()).map(little_endian)
    }

    /// The addresses in a table of a `switch`, which holds them whole or as distances from its start.
    pub fn table(&self, places: Range<u64>, is_relative: bool) -> impl Iterator<Item = u64> {
        let (start, bytes) = (places.start, if is_relative { 4 } else { self.word_bytes() });
        let entries = places.step_by(bytes.into()).map_while(move |place| self.constant(place, bytes));
        entries.map(move |entry| if is_relative { start.wrapping_add_signed((entry as i32).into()) } else { entry })
    }

    pub fn is_code(&self, address: u64) -> bool {
        self.region_index(address).is_some_and(|index| self.regions[index].is_code)
    }

    pub fn code(&self, function: &Function) -> &[u8] {
        let region = &self.regions[self.region_index(function.address).expect("a function lies in a section")];
        &region.bytes[(function.address - region.address) as usize..][..function.size as usize]
    }

    pub fn function_at(&self, address: u64) -> Option<&Function> {
        self.functions
            .binary_search_by_key(&address, |function| function.address)
            .ok()
            .map(|index| &self.functions[index])
    }

    pub fn import_at(&self, address: u64) -> Option<&[u8]> {
        self.imports.get(&address).map(Vec::as_slice)
    }
}

/// What the loader makes read-only after relocation.
fn protected_range(file: &object::File) -> Range<u64> {
    fn find<Elf: FileHeader>(file: &object::read::elf::ElfFile<Elf>) -> Range<u64> {
        let endian = file.endian();
        let segment = file.elf_program_headers().iter().find(|segment| segment.p_type(endian) == elf::PT_GNU_RELRO);
        segment.map_or(0..0, |segment| {
            let start: u64 = segment.p_vaddr(endian).into();
            start..start.saturating_add(segment.p_memsz(endian).into())
        })
    }
    match file {
        object::File::Elf32(file) => find(file),
        object::File::Elf64(file) => find(file),
        _ => 0..0,
    }
}

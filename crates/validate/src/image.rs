//! Reads a module's ELF file into exactly what will be mapped, and validates that.
//!
//! The loader sees only an [`Image`], so the bytes that were checked are the bytes that run.

use std::borrow::Cow;
use std::ops::Range;

use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::{LittleEndian as Le, ReadRef};

use crate::layout::{FIRST_CODE, PAGE_BYTES};
use crate::{Accepted, Machine, Rejection, arm};

/// The version of the contract between modules and the runtime.
pub const VERSION: u32 = 1;

/// Before a name, it names the word in which the loader stores a pointer to that function of the host's.
pub const IMPORT_PREFIX: &str = "__palisade_import_";
/// Before a name, it exports an address under that name even if the linker has made the symbol local.
pub const EXPORT_PREFIX: &str = "__palisade_export_";

const NOTE_OWNER: &[u8] = b"Palisade";
const NOTE_TYPE: u32 = 1;
const MOST_PROGRAM_HEADERS: usize = 64;

#[derive(Clone, Debug)]
pub enum Error {
    /// The file does not have the shape of a module.
    Malformed(Cow<'static, str>),
    /// It is a module of another version.
    Version(u32),
    Rejected(Rejection),
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Malformed(format!("the ELF file is damaged: {error}").into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Execute,
}

#[derive(Clone, Debug)]
pub struct Segment<'a> {
    pub addresses: Range<u32>,
    /// Its start. Zeros follow, but never in code.
    pub bytes: &'a [u8],
    pub access: Access,
}

impl Segment<'_> {
    pub fn pages(&self) -> Range<u32> {
        self.addresses.start / PAGE_BYTES * PAGE_BYTES..self.addresses.end.next_multiple_of(PAGE_BYTES)
    }
}

/// The eight bytes at `place` become the sandbox's base plus `addend`. They are writable, so the memory limit counts
/// each instance's copy of their page.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub place: u32,
    pub addend: u64,
}

/// A module whose code is valid.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Image<'a> {
    pub machine: Machine,
    pub is_library: bool,
    pub entry: u32,
    /// In rising order, with no page in common. Exactly one is code.
    pub segments: Vec<Segment<'a>>,
    pub relocations: Vec<Relocation>,
    /// For the guest to read.
    pub program_headers: &'a [u8],
    pub accepted: Accepted,
}

/// The processor that an ELF file is for, if it has a sandbox.
pub fn machine_of(file: &[u8]) -> Option<Machine> {
    let is_for = |found: object::Result<u16>, wanted| found.is_ok_and(|found| found == wanted);
    let wide = FileHeader64::<Le>::parse(file).and_then(|header| Ok(header.e_machine(header.endian()?).0));
    let narrow = FileHeader32::<Le>::parse(file).and_then(|header| Ok(header.e_machine(header.endian()?).0));
    is_for(wide, elf::EM_X86_64.0)
        .then_some(Machine::X86_64)
        .or(is_for(narrow, elf::EM_ARM.0).then_some(Machine::Armv7))
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(malformed(otherwise)) }
}

fn malformed(message: &'static str) -> Error {
    Error::Malformed(message.into())
}

impl<'a> Image<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self, Error> {
        match machine_of(file) {
            Some(machine @ Machine::X86_64) => Self::read_as::<FileHeader64<Le>>(file, machine),
            Some(machine @ Machine::Armv7) => Self::read_as::<FileHeader32<Le>>(file, machine),
            None => Err(malformed("this is not an ELF file for x86-64 or ARM")),
        }
    }

    pub fn code(&self) -> &Segment<'a> {
        self.segments.iter().find(|segment| segment.access == Access::Execute).expect("a module has code")
    }

    fn read_as<Elf: FileHeader<Endian = Le>>(file: &'a [u8], machine: Machine) -> Result<Self, Error> {
        let header = Elf::parse(file)?;
        let headers = header.program_headers(Le, file)?;
        require(headers.len() <= MOST_PROGRAM_HEADERS, "the module has over 64 program headers")?;
        let is_library = read_note::<Elf>(headers, file)?;
        require(matches!(header.e_type(Le), elf::ET_EXEC | elf::ET_DYN), "the module is not linked")?;
        require(headers.iter().all(|one| one.p_type(Le) != elf::PT_INTERP), "the module asks for a dynamic linker")?;

        let loads = headers.iter().filter(|one| one.p_type(Le) == elf::PT_LOAD && one.p_memsz(Le).into() != 0);
        let segments = loads.map(|one| read_segment::<Elf>(one, file, machine)).collect::<Result<Vec<_>, _>>()?;
        let are_apart = segments.windows(2).all(|pair| pair[0].pages().end <= pair[1].pages().start);
        require(are_apart, "two segments share a page, or are out of order")?;
        // The loader copies each segment, so those that shared their bytes could take far more room than the file.
        let copied_bytes: u64 = segments.iter().map(|segment| segment.bytes.len() as u64).sum();
        require(copied_bytes <= file.len() as u64, "the segments hold more bytes than the file")?;
        let executable: Vec<_> = segments.iter().filter(|segment| segment.access == Access::Execute).collect();
        let [code] = executable[..] else { return Err(malformed("a module must have exactly one segment of code")) };

        let accepted = machine.validate(code.bytes, code.addresses.start).map_err(Error::Rejected)?;
        let entry = u32::try_from(header.e_entry(Le).into()).ok().filter(|entry| code.addresses.contains(entry));
        let entry = entry.filter(|&entry| match machine {
            Machine::X86_64 => accepted.targets[(entry - code.addresses.start) as usize] != 0,
            Machine::Armv7 => entry.is_multiple_of(arm::BUNDLE_BYTES),
        });
        let entry = entry.ok_or(malformed("the entry point is no branch target"))?;
        let relocations = read_relocations::<Elf>(headers, file, machine, &segments)?;
        let program_headers = object::bytes_of_slice(headers);
        Ok(Self { machine, is_library, entry, segments, relocations, program_headers, accepted })
    }
}

/// Returns whether the module is a library.
fn read_note<Elf: FileHeader<Endian = Le>>(headers: &[Elf::ProgramHeader], file: &[u8]) -> Result<bool, Error> {
    for header in headers {
        for note in header.notes(Le, file)?.into_iter().flatten() {
            let note = note?;
            if note.name() == NOTE_OWNER && note.n_type(Le).0 == NOTE_TYPE {
                let words: Vec<_> = note.desc().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
                return match words[..] {
                    [VERSION, kind @ (0 | 1), ..] => Ok(kind == 1),
                    [VERSION, ..] | [] => Err(malformed("the module's note is damaged")),
                    [version, ..] => Err(Error::Version(version)),
                };
            }
        }
    }
    Err(malformed("this ELF file is not a sandbox module; link one with `palisade cc --sandbox`"))
}

fn read_segment<'a, Elf: FileHeader<Endian = Le>>(
    header: &Elf::ProgramHeader,
    file: &'a [u8],
    machine: Machine,
) -> Result<Segment<'a>, Error> {
    let (start, len): (u64, u64) = (header.p_vaddr(Le).into(), header.p_memsz(Le).into());
    require(start >= FIRST_CODE.into(), "a segment lies below 0x20000")?;
    require(start.saturating_add(len) <= machine.image_limit().into(), "a segment ends too high for the sandbox")?;
    let bytes = header.data(Le, file).map_err(|()| malformed("a segment runs past the end of the file"))?;
    require(bytes.len() as u64 <= len, "a segment is larger in the file than in memory")?;
    let flags = header.p_flags(Le);
    let access = match (flags.contains(elf::PF_W), flags.contains(elf::PF_X)) {
        (true, true) => return Err(malformed("a segment is both writable and executable")),
        (true, false) => Access::Write,
        (false, true) => Access::Execute,
        (false, false) => Access::Read,
    };
    require(access != Access::Execute || bytes.len() as u64 == len, "part of the code is not in the file")?;
    Ok(Segment { addresses: start as u32..(start + len) as u32, bytes, access })
}

fn read_relocations<Elf: FileHeader<Endian = Le>>(
    headers: &[Elf::ProgramHeader],
    file: &[u8],
    machine: Machine,
    segments: &[Segment],
) -> Result<Vec<Relocation>, Error> {
    let (mut address, mut len) = (0, 0);
    for header in headers {
        let entries = header.dynamic(Le, file)?.unwrap_or_default();
        for entry in entries.iter().take_while(|entry| entry.d_tag(Le) != elf::DT_NULL) {
            match (entry.d_tag(Le), entry.d_val(Le).into()) {
                (elf::DT_RELA, value) => address = value,
                (elf::DT_RELASZ, value) => len = value,
                (elf::DT_NEEDED, _) => return Err(malformed("the module needs a shared library")),
                (elf::DT_RELSZ | elf::DT_RELRSZ | elf::DT_PLTRELSZ, 1..) => {
                    return Err(malformed("the module has relocations outside DT_RELA"));
                }
                _ => {}
            }
        }
    }
    if len == 0 {
        return Ok(Vec::new());
    }
    require(machine == Machine::X86_64, "a module for ARM may have no relocations")?;
    let table = segments.iter().find_map(|segment| {
        let bytes = segment.bytes.read_bytes_at(address.checked_sub(segment.addresses.start.into())?, len).ok()?;
        object::slice_from_all_bytes::<elf::Rela64<Le>>(bytes).ok()
    });
    let table = table.ok_or(malformed("the table of relocations is not within a segment"))?;
    let wanted = table.iter().filter(|entry| entry.r_type(Le, false) != elf::R_X86_64_NONE);
    wanted
        .map(|entry| {
            require(entry.r_type(Le, false) == elf::R_X86_64_RELATIVE, "a relocation is not R_X86_64_RELATIVE")?;
            let place = entry.r_offset.get(Le);
            let holds_place = |Segment { addresses, access, .. }: &Segment| {
                *access == Access::Write && (addresses.start.into()..u64::from(addresses.end - 7)).contains(&place)
            };
            require(segments.iter().any(holds_place), "a relocation does not lie in writable data")?;
            Ok(Relocation { place: place as u32, addend: entry.r_addend.get(Le) as u64 })
        })
        .collect()
}

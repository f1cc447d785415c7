//! A validated module, laid out once in a sealed file that all its instances map.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::{fmt, io};

use palisade_validate::Machine;
use palisade_validate::image::{self, Image, Relocation};
use palisade_validate::layout::{FIRST_CODE, TARGET_MAP_DISTANCE, TRAMPOLINES};
use rustix::fs::{MemfdFlags, SealFlags};

use crate::backtrace::Tables;
use crate::error::from_image;
use crate::space::{Access, pages_of};
use crate::switch::{self, Entry, Lasting, MACHINE};
use crate::symbols::Symbols;
use crate::{Error, ErrorKind, Result};

/// A processor that has a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// `x86_64-linux-gnu`
    X86_64,
    /// `armv7-linux-gnueabihf`
    Armv7,
}

impl Target {
    /// The target whose modules this process can run.
    pub const HOST: Option<Self> = if switch::IS_SUPPORTED { Some(Self::of(MACHINE)) } else { None };

    const fn of(machine: Machine) -> Self {
        match machine {
            Machine::X86_64 => Self::X86_64,
            Machine::Armv7 => Self::Armv7,
        }
    }

    /// The target that an ELF file claims to be for.
    pub fn of_file(file: &[u8]) -> Option<Self> {
        image::machine_of(file).map(Self::of)
    }

    /// The target whose instructions a triple names.
    pub fn of_triple(triple: &str) -> Option<Self> {
        match triple.split('-').next()? {
            "x86_64" | "amd64" => Some(Self::X86_64),
            "arm" | "armv7" | "armv7a" | "armv7l" => Some(Self::Armv7),
            _ => None,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::X86_64 => "x86_64-linux-gnu",
            Self::Armv7 => "armv7-linux-gnueabihf",
        })
    }
}

/// Checks a module for any target, without loading it.
pub fn validate(file: &[u8]) -> Result<()> {
    Image::read(file).map(drop).map_err(from_image)
}

/// Checks bare code, as if it were loaded at the first code address, 0x20000.
pub fn validate_raw(code: &[u8], target: Target) -> Result<()> {
    let machine = match target {
        Target::X86_64 => Machine::X86_64,
        Target::Armv7 => Machine::Armv7,
    };
    Ok(machine.validate(code, FIRST_CODE).map(drop)?)
}

/// A program or library whose code is valid. Its clones are cheap, and any thread can make instances of it.
#[derive(Clone)]
pub struct Module(pub(crate) Arc<Loaded>);

pub(crate) struct Loaded {
    /// Each page is at the offset of its address.
    pub file: File,
    pub segments: Vec<Segment>,
    pub relocations: Vec<Relocation>,
    pub program_headers: Vec<u8>,
    pub entry: Entry,
    pub is_library: bool,
    pub lasting: Lasting,
    pub symbols: Symbols,
    pub unwind_tables: Tables,
}

pub(crate) struct Segment {
    pub pages: Range<u32>,
    /// The pages after these are zero.
    pub pages_in_file: Range<u32>,
    pub access: Access,
}

impl Module {
    /// Validates a module's ELF file, and keeps a copy of what it needs.
    pub fn new(file: &[u8]) -> Result<Self> {
        let image = Image::read(file).map_err(from_image)?;
        let target = Target::of(image.machine);
        if Target::HOST != Some(target) {
            return Err(Error::new(ErrorKind::Unsupported, format!("this process cannot run a module for {target}")));
        }
        let symbols = Symbols::read(file, &image);
        if image.is_library && symbols.export_names().next().is_none() {
            return Err(Error::new(ErrorKind::Invalid, "the library exports nothing; were its symbols stripped?"));
        }
        let (memory, segments) = lay_out(&image).map_err(|error| Error::io("store the module", error))?;
        let mut lasting = Lasting::new();
        lasting.allow_for(&image.accepted);
        Ok(Self(Arc::new(Loaded {
            file: memory,
            segments,
            program_headers: image.program_headers.to_vec(),
            entry: Entry(image.entry),
            is_library: image.is_library,
            lasting,
            symbols,
            unwind_tables: Tables::read(file),
            relocations: image.relocations,
        })))
    }

    /// Reads a file, and passes it to [`Module::new`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::new(&std::fs::read(path).map_err(|error| Error::io(&format!("read {}", path.display()), error))?)
    }

    /// Whether it has exports to call, instead of a `main` to run.
    pub fn is_library(&self) -> bool {
        self.0.is_library
    }

    /// The names of the functions and variables that it exports, in order.
    pub fn exports(&self) -> impl Iterator<Item = &str> {
        self.0.symbols.export_names()
    }

    /// The names of the callbacks that it needs, in order.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.0.symbols.imports().map(|import| import.0)
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("is_library", &self.0.is_library).finish_non_exhaustive()
    }
}

/// The trampolines become the first segment.
fn lay_out(image: &Image) -> io::Result<(File, Vec<Segment>)> {
    let file =
        File::from(rustix::fs::memfd_create("palisade-module", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
    static TRAMPOLINE_CODE: LazyLock<(Vec<u8>, Vec<u8>)> = LazyLock::new(switch::trampolines);
    let (code, targets) = &*TRAMPOLINE_CODE;
    let trampolines =
        image::Segment { addresses: TRAMPOLINES..FIRST_CODE, bytes: code, access: image::Access::Execute };
    let mut segments = Vec::new();
    for segment in [&trampolines].into_iter().chain(&image.segments) {
        let (pages, start) = (segment.pages(), segment.addresses.start);
        let access = match segment.access {
            image::Access::Read => Access::Read,
            image::Access::Write => Access::Write,
            image::Access::Execute => Access::Execute,
        };
        if access == Access::Execute {
            file.write_all_at(&MACHINE.fill().repeat(pages.len() / 4), pages.start.into())?;
        }
        file.write_all_at(segment.bytes, start.into())?;
        segments.push(Segment { pages, pages_in_file: pages_of(start..start + segment.bytes.len() as u32), access });
    }
    let mut len = u64::from(MACHINE.image_limit());
    if switch::BUNDLE_BYTES.is_none() {
        len += TARGET_MAP_DISTANCE;
        file.write_all_at(targets, TARGET_MAP_DISTANCE + u64::from(TRAMPOLINES))?;
        file.write_all_at(&image.accepted.targets, TARGET_MAP_DISTANCE + u64::from(image.code().addresses.start))?;
    }
    file.set_len(len)?;
    rustix::fs::fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::SHRINK | SealFlags::GROW | SealFlags::SEAL)?;
    Ok((file, segments))
}

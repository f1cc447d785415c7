//! Walks a stopped guest's stack by its module's unwind tables, and names the functions.
//!
//! Tables and stack are the guest's, so every read is checked, and the work is bounded: it may start at the
//! guest's deadline.

mod dwarf;
mod ehabi;

use std::fmt;

use object::LittleEndian as Le;
use object::read::elf::SectionHeader;
use palisade_validate::Machine;

use crate::module::Loaded;
use crate::space::Space;
use crate::switch::{MACHINE, PROGRAM_COUNTER, STACK_POINTER, Snapshot};
use crate::symbols::{offset, sections};

const MOST_FRAMES: usize = 32;
const MOST_NAME_BYTES: usize = 4096;

/// One function in a guest's backtrace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// The next instruction to run there, as an address in the module's file.
    pub address: u32,
    /// The function's symbol, if the module has symbols.
    pub function: Option<String>,
    /// How far `address` is from the function's start.
    pub offset: u32,
}

impl Frame {
    /// The same frame, with a symbol of C++ spelt as in the source.
    ///
    /// A symbol that was made for the purpose can keep this busy for years, so nothing else here calls it.
    #[must_use]
    pub fn demangled(&self) -> Self {
        let demangle = |name: &str| {
            let mut text = Short(String::new());
            cpp_demangle::Symbol::new(name).ok()?.structured_demangle(&mut text, &Default::default()).ok()?;
            Some(text.0)
        };
        let name = self.function.as_deref().filter(|name| name.starts_with("_Z")).and_then(demangle);
        Self { function: name.or_else(|| self.function.clone()), ..*self }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.address)?;
        // A name must not be able to send commands to a terminal.
        self.function.iter().try_for_each(|name| write!(f, " {}+{:#x}", name.escape_debug(), self.offset))
    }
}

/// A copy of `.eh_frame` or `.ARM.exidx`, and its index.
#[derive(Default)]
pub struct Tables {
    address: u32,
    bytes: Vec<u8>,
    /// In order of their functions.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    function: u32,
    /// From the table's start.
    offset: usize,
}

impl Tables {
    /// It takes time in proportion to the table, so that a step of a walk need not.
    pub fn read(file: &[u8]) -> Self {
        let name = if MACHINE == Machine::Armv7 { ".ARM.exidx" } else { ".eh_frame" };
        let section = sections(file).section_by_name(Le, name.as_bytes());
        let found = section.and_then(|(_, section)| offset(section.sh_addr(Le)).zip(section.data(Le, file).ok()));
        let Some((address, bytes)) = found else { return Self::default() };
        let mut entries = match MACHINE {
            Machine::X86_64 => dwarf::entries(address, bytes),
            Machine::Armv7 => ehabi::entries(address, bytes),
        };
        entries.sort_by_key(|entry| entry.function);
        Self { address, bytes: bytes.to_vec(), entries }
    }

    fn caller(&self, space: &Space, address: u32, registers: &Snapshot) -> Option<Snapshot> {
        let entry = self.entries[..self.entries.partition_point(|entry| entry.function <= address)].last()?;
        match MACHINE {
            Machine::X86_64 => dwarf::caller(space, self, entry.offset, address, registers),
            Machine::Armv7 => ehabi::caller(space, self.address.checked_add(entry.offset as u32)?, registers),
        }
    }
}

/// `is_after_call` says that the registers are those of a caller, not of an interrupted instruction.
pub fn capture(module: &Loaded, space: &Space, mut registers: Snapshot, mut is_after_call: bool) -> Vec<Frame> {
    let mut frames = Vec::new();
    while frames.len() < MOST_FRAMES {
        let address = registers[PROGRAM_COUNTER] as u32;
        let within = address.wrapping_sub(is_after_call.into());
        if !frames.is_empty() && !module.segments[1..].iter().any(|segment| segment.pages.contains(&within)) {
            break;
        }
        let function = module.symbols.function_at(within);
        let offset = function.map_or(0, |(_, start)| address - start);
        frames.push(Frame {
            address,
            function: function.map(|(name, _)| name[..name.floor_char_boundary(MOST_NAME_BYTES)].to_owned()),
            offset,
        });

        let caller = module.unwind_tables.caller(space, within, &registers);
        let has_moved =
            |caller: &Snapshot| [STACK_POINTER, PROGRAM_COUNTER].iter().any(|&at| caller[at] != registers[at]);
        let Some(caller) = caller.filter(has_moved) else { break };
        (registers, is_after_call) = (caller, true);
    }
    frames
}

/// A buffer that refuses to grow for ever: a short mangled name can stand for an enormous one.
struct Short(String);

impl fmt::Write for Short {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() <= MOST_NAME_BYTES { Ok(()) } else { Err(fmt::Error) }
    }
}

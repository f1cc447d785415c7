//! Walks a stopped guest's stack by its module's unwind tables, and names the functions.
//!
//! Tables and stack are the guest's, so every read is checked, and the walk is short.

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

/// One function in a guest's backtrace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// The next instruction to run there, as an address in the module's file.
    pub address: u32,
    /// The function's name, demangled, if the module has symbols.
    pub function: Option<String>,
    /// How far `address` is from the function's start.
    pub offset: u32,
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.address)?;
        // A name must not be able to send commands to a terminal.
        self.function.iter().try_for_each(|name| write!(f, " {}+{:#x}", name.escape_debug(), self.offset))
    }
}

/// The address and length of `.eh_frame` or `.ARM.exidx`.
pub struct Tables(Option<(u32, u32)>);

impl Tables {
    pub fn find(file: &[u8]) -> Self {
        let name = if MACHINE == Machine::Armv7 { ".ARM.exidx" } else { ".eh_frame" };
        let section = sections(file).section_by_name(Le, name.as_bytes());
        Self(section.and_then(|(_, section)| offset(section.sh_addr(Le)).zip(offset(section.sh_size(Le)))))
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
        frames.push(Frame { address, function: function.map(|(name, _)| demangle(name)), offset });

        let table = module.unwind_tables.0.and_then(|(start, len)| Some((start, space.bytes(start, len as usize)?)));
        let caller = match MACHINE {
            Machine::X86_64 => table.and_then(|table| dwarf::caller(space, table, within, &registers)),
            Machine::Armv7 => table.and_then(|table| ehabi::caller(space, table, within, &registers)),
        };
        let has_moved =
            |caller: &Snapshot| [STACK_POINTER, PROGRAM_COUNTER].iter().any(|&at| caller[at] != registers[at]);
        let Some(caller) = caller.filter(has_moved) else { break };
        (registers, is_after_call) = (caller, true);
    }
    frames
}

pub fn read_word(space: &Space, address: usize) -> Option<usize> {
    Some(usize::from_le_bytes(*space.bytes(address as u32, size_of::<usize>())?.first_chunk()?))
}

/// A buffer that refuses to grow for ever: a short mangled name can stand for an enormous one.
struct Short(String);

impl fmt::Write for Short {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() <= 4096 { Ok(()) } else { Err(fmt::Error) }
    }
}

fn demangle(name: &str) -> String {
    let (symbol, mut text) = (cpp_demangle::Symbol::new(name).ok(), Short(String::new()));
    let is_done = |symbol: cpp_demangle::Symbol<_>| symbol.structured_demangle(&mut text, &Default::default()).is_ok();
    if name.starts_with("_Z") && symbol.is_some_and(is_done) { text.0 } else { name.to_owned() }
}

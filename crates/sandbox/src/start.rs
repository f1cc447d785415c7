//! Maps a module into an empty space, and writes what Linux would put on a new process's stack.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

use palisade_validate::Machine;
use palisade_validate::layout::PAGE_BYTES;
use rustix::rand::{GetRandomFlags, getrandom};

use crate::heap::Heap;
use crate::module::Loaded;
use crate::space::{Access, Space, WORD_BYTES};
use crate::switch::{BUNDLE_BYTES, MACHINE};
use crate::{Error, ErrorKind, Options, Result};

/// Nothing is mapped near the top, so that a small offset can be added to a pointer after its mask.
const STACK_END: u32 = (MACHINE.sandbox_bytes() - (64 << 10)) as u32;
pub const STACK: Range<u32> = STACK_END - (8 << 20)..STACK_END;
pub const STACK_GUARD: Range<u32> = STACK.start - (1 << 20)..STACK.start;

/// On ARM a direct branch reaches only 32 MiB.
const ADDED_CODE_BYTES: u32 = if matches!(MACHINE, Machine::Armv7) { 16 << 20 } else { 64 << 20 };
const ADDED_DATA_BYTES: u32 = ADDED_CODE_BYTES;
const MOST_STARTUP_BYTES: u32 = 2 << 20;

/// What is left for the host to add. The guest cannot map or unmap any of it.
pub struct Room {
    pub code: Range<u32>,
    pub data: Range<u32>,
}

pub fn map_module(space: &mut Space, module: &Loaded, memory_limit: Option<u64>) -> Result<(Room, Heap)> {
    let data = module.segments.iter().filter(|segment| segment.access == Access::Write);
    let data_bytes = data.map(|segment| segment.pages.len() as u64).sum();
    let heap_bytes = memory_limit.unwrap_or(u64::MAX).checked_sub(data_bytes).ok_or_else(|| {
        let message = format!("the module's variables take {data_bytes} bytes, which is past the memory limit");
        Error::new(ErrorKind::OutOfMemory, message)
    })?;
    map_segments(space, module).map_err(|error| Error::io("map the module", error))?;
    let image_end = module.segments.last().expect("a module has code").pages.end;
    let code = image_end..image_end + ADDED_CODE_BYTES;
    let data = code.end..code.end + ADDED_DATA_BYTES;
    let heap = Heap::new(data.end..STACK_GUARD.start, heap_bytes);
    Ok((Room { code, data }, heap))
}

fn map_segments(space: &mut Space, module: &Loaded) -> rustix::io::Result<()> {
    for segment in &module.segments {
        let access = segment.access;
        if access == Access::Execute && BUNDLE_BYTES.is_none() {
            space.map_targets(segment.pages.clone(), &module.file)?;
        }
        if !segment.pages_in_file.is_empty() {
            space.map_file(segment.pages_in_file.clone(), &module.file, access)?;
        }
        if segment.pages_in_file.end < segment.pages.end {
            space.protect(segment.pages_in_file.end..segment.pages.end, access)?;
        }
    }
    for relocation in &module.relocations {
        let value = (space.base() as u64).wrapping_add(relocation.addend).to_le_bytes();
        space.bytes_mut(relocation.place, value.len()).expect("a relocation is in data").copy_from_slice(&value);
    }
    space.protect(STACK, Access::Write)
}

/// Returns the address of `argc`, which is also where the free stack ends.
pub fn write_startup_block(space: &mut Space, module: &Loaded, options: &Options) -> Result<u32> {
    let mut stack = Stack { space, top: STACK.end };
    let mut words = vec![options.arguments.len()];
    for argument in &options.arguments {
        words.push(stack.push_string(argument.as_bytes())?);
    }
    words.push(0);
    for (name, value) in &options.environment {
        words.push(stack.push_string(&[name.as_bytes(), value.as_bytes()].join(&b'='))?);
    }
    words.push(0);

    let mut random = [0; 16];
    getrandom(&mut random[..], GetRandomFlags::empty()).map_err(|error| Error::io("get random bytes", error))?;
    let random = stack.push(&random, 16)?;
    let (headers, count) = stack.push_program_headers(&module.program_headers)?;
    let auxiliary = [
        (libc::AT_PAGESZ, PAGE_BYTES as usize),
        (libc::AT_RANDOM, random),
        (libc::AT_PHDR, headers),
        (libc::AT_PHNUM, count),
        (libc::AT_PHENT, PROGRAM_HEADER_BYTES),
        (libc::AT_NULL, 0),
    ];
    words.extend(auxiliary.into_iter().flat_map(|(key, value)| [key as usize, value]));
    stack.push(&Vec::from_iter(words.into_iter().flat_map(usize::to_le_bytes)), 16)?;
    Ok(stack.top)
}

const PROGRAM_HEADER_BYTES: usize = if WORD_BYTES == 8 { 56 } else { 32 };

struct Stack<'a> {
    space: &'a mut Space,
    top: u32,
}

impl Stack<'_> {
    /// Returns the guest's pointer to the copy.
    fn push(&mut self, bytes: &[u8], align: u32) -> Result<usize> {
        if bytes.len() > (self.top - (STACK.end - MOST_STARTUP_BYTES)) as usize {
            return Err(Error::usage("the arguments and the environment take over 2 MiB"));
        }
        self.top = (self.top - bytes.len() as u32) / align * align;
        self.space.bytes_mut(self.top, bytes.len()).expect("the stack is mapped").copy_from_slice(bytes);
        Ok(self.space.base() + self.top as usize)
    }

    fn push_string(&mut self, text: &[u8]) -> Result<usize> {
        if text.contains(&0) {
            return Err(Error::usage("an argument or a variable contains a zero byte"));
        }
        self.push(&[text, &[0]].concat(), 1)
    }

    /// A C library finds the base by comparing `AT_PHDR` with the address in `PT_PHDR`. So the copy gets its own.
    fn push_program_headers(&mut self, headers: &[u8]) -> Result<(usize, usize)> {
        let kind = libc::PT_PHDR.to_le_bytes();
        let mut copy = [&kind[..], &[0; PROGRAM_HEADER_BYTES - 4]].concat();
        copy.extend(headers.chunks(PROGRAM_HEADER_BYTES).filter(|header| !header.starts_with(&kind)).flatten());
        let pointer = self.push(&copy, 16)?;
        let address = self.space.bytes_mut(self.top + 2 * WORD_BYTES as u32, WORD_BYTES).expect("it was just written");
        address.copy_from_slice(&(self.top as usize).to_le_bytes());
        Ok((pointer, copy.len() / PROGRAM_HEADER_BYTES))
    }
}

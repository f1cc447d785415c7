//! The directory of a program or library: every member with its sets and its name, and the ranges that have checks.
//! `runtime/cfi.c` declares the same structures.

use object::{Object, ObjectSection};
use palisade_ir::*;

use crate::build::{Build, hide};
use crate::inspect::little_endian;
use crate::names::START;
use crate::record::Member;
use crate::runtime;
use crate::site::one_line;

pub const RANGES_SECTION: &str = ".palisade.checked";

const NOTE_SECTION: &str = ".note.palisade.cfi";
const NOTE_NAME: &[u8] = b"Palisade\0";
/// Its last letter is the version of the directory.
const NOTE_TYPE: u32 = u32::from_le_bytes(*b"CFI1");
const NOTE_LINK_OFFSET: usize = 24;

pub const HEADER_BYTES: usize = 16;
pub const MEMBER_BYTES: usize = 16;
pub const RANGE_BYTES: usize = 8;
/// The size of the only range of a directory that has not been sealed.
pub const UNSEALED_SIZE: u32 = u32::MAX;

/// The real link has the ranges of the tables besides those of the trial, and may fold fewer sections.
pub fn range_capacity(trial_count: usize) -> usize {
    trial_count + trial_count / 8 + 16
}

#[derive(Default)]
pub struct Directory {
    /// An address, the key of a set, and an offset among the names.
    rows: Vec<(Constant, u64, Option<usize>)>,
    names: Vec<u8>,
}

impl Directory {
    /// A function may have two addresses: its entry in the jump table, and its own.
    pub fn add(&mut self, module: &Module, member: &Member, starts: &[Constant]) {
        let name = Some(self.names.len());
        self.names.extend(one_line(&String::from_utf8_lossy(&member.description)));
        for (key, offset) in (!member.is_function).then_some((START, 0)).iter().chain(&member.sets) {
            self.rows.extend(starts.iter().map(|&start| (module.displaced(start, *offset), *key, name)));
        }
    }

    /// What lies past this address is no part of the member before it.
    pub fn add_end(&mut self, address: Constant) {
        self.rows.push((address, u64::MAX, None));
    }

    /// Leaves room for the ranges. Until they are filled in, the first has every address, so that a check allows too
    /// little rather than too much.
    pub fn finish(self, module: &mut Module, trial_ranges: usize, calls_runtime: bool) -> Result<()> {
        let directory = module.add_constant(module.zeros(0), 8);
        let (start, capacity) = (module.address_of(directory), range_capacity(trial_ranges));
        let mut fields = [self.rows.len(), 1].map(|count| module.number(Type::I32, count as u64)).to_vec();
        for name in [runtime::CHECK, runtime::ASK] {
            let ty = module.types.function(Type::VOID, &[], false);
            let entry = calls_runtime.then(|| module.declare(name, ty)).transpose()?;
            entry.inspect(|&entry| hide(&mut module.globals[entry], Linkage::External));
            fields.push(
                entry.map_or(module.number(Type::I32, 0), |entry| module.distance(start, module.address_of(entry))),
            );
        }
        let names_offset = HEADER_BYTES + self.rows.len() * MEMBER_BYTES + capacity * RANGE_BYTES;
        for (address, key, name) in self.rows {
            let name = module.number(Type::I32, name.map_or(0, |offset| names_offset + offset) as u64);
            fields.extend([module.distance(start, address), name, module.number(Type::I64, key)]);
        }
        fields.extend([i32::MIN as u64, UNSEALED_SIZE.into()].map(|number| module.number(Type::I32, number)));
        fields.extend([module.zeros(((capacity - 1) * RANGE_BYTES) as u64), module.bytes(&self.names)]);
        module.set_contents(directory, module.packed(fields));
        add_note(module, start)
    }
}

fn add_note(module: &mut Module, directory: Constant) -> Result<()> {
    let mut head = [NOTE_NAME.len() as u32, 4, NOTE_TYPE].map(u32::to_le_bytes).concat();
    head.extend(NOTE_NAME);
    head.resize(NOTE_LINK_OFFSET, 0);
    let note = module.add_constant(module.zeros(0), 4);
    let link = module.distance(module.displaced(module.address_of(note), NOTE_LINK_OFFSET as u64), directory);
    module.set_contents(note, module.packed(vec![module.bytes(&head), link]));
    module.globals[note].section = module.names.intern(NOTE_SECTION);
    Ok(())
}

/// The address of the directory of a linked file.
pub fn find(file: &object::File) -> Option<u64> {
    let note = file.section_by_name(NOTE_SECTION)?;
    let bytes = note.data().ok().filter(|bytes| integer(bytes, 8) == Some(NOTE_TYPE as i32))?;
    Some((note.address() + NOTE_LINK_OFFSET as u64).wrapping_add_signed(integer(bytes, NOTE_LINK_OFFSET)?.into()))
}

pub fn integer(bytes: &[u8], offset: usize) -> Option<i32> {
    Some(i32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// The start and size of each range. A linker that keeps the entry of a section that it drops gives it the address 0.
pub fn checked_ranges<'a>(file: &object::File<'a>) -> impl Iterator<Item = (u64, u64)> {
    let word_bytes = if file.is_64() { 8 } else { 4 };
    let sections = file.sections().filter(|section| section.name() == Ok(RANGES_SECTION));
    let entries = sections.flat_map(move |section| section.data().unwrap_or_default().chunks_exact(2 * word_bytes));
    entries
        .map(move |entry| (little_endian(&entry[..word_bytes]), little_endian(&entry[word_bytes..])))
        .filter(|&(start, size)| start != 0 && size != 0)
}

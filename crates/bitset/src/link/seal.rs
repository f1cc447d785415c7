//! The last touch to a linked file: sorts its directory, fills in the ranges, and drops what only the link needed.

use std::mem::offset_of;

use object::elf::{FileHeader32, FileHeader64, SectionHeader32, SectionHeader64};
use object::{LittleEndian as Le, Object, ObjectSection, ObjectSegment};
use palisade_ir::{Error, Result};

use super::directory::{self, HEADER_BYTES, MEMBER_BYTES, RANGE_BYTES, RANGES_SECTION, integer};
use crate::inspect::little_endian;
use crate::record;

/// Removing a multiple of this keeps the tables that follow aligned.
const ALIGN_BYTES: usize = 64;

/// Where the fields that hold file offsets are.
struct Class {
    word_bytes: usize,
    headers_field: usize,
    header_bytes: usize,
    offset_field: usize,
    size_field: usize,
}

macro_rules! class {
    ($word:ty, $file:ident, $section:ident) => {
        Class {
            word_bytes: size_of::<$word>(),
            headers_field: offset_of!($file<Le>, e_shoff),
            header_bytes: size_of::<$section<Le>>(),
            offset_field: offset_of!($section<Le>, sh_offset),
            size_field: offset_of!($section<Le>, sh_size),
        }
    };
}

/// `range_capacity` is that of the directory, if the file must have one.
pub fn seal(image: &mut Vec<u8>, range_capacity: Option<usize>) -> Result<()> {
    if let Some(capacity) = range_capacity {
        fill_directory(image, capacity)
            .ok_or_else(|| Error::unsupported("the link has not kept the directory that checks need"))?;
    }
    for name in [record::SECTION, RANGES_SECTION] {
        empty_section(image, name);
    }
    Ok(())
}

fn fill_directory(image: &mut [u8], range_capacity: usize) -> Option<()> {
    let file = super::parse(image).ok()?;
    let address = directory::find(&file)?;
    let segment = file.segments().find(|segment| address.wrapping_sub(segment.address()) < segment.file_range().1)?;
    let start = (segment.file_range().0 + address - segment.address()) as usize;
    let mut ranges: Vec<_> = directory::checked_ranges(&file).collect();
    drop(file);
    ranges.sort_unstable();
    // Sections that the linker has folded have one address.
    ranges.dedup();

    let (header, rest) = image.get_mut(start..)?.split_at_mut_checked(HEADER_BYTES)?;
    let (members, rest) = rest.split_at_mut_checked(integer(header, 0)? as usize * MEMBER_BYTES)?;
    // At one address, the end of a variable comes before the start of the next.
    members.as_chunks_mut::<MEMBER_BYTES>().0.sort_by_key(|member| (integer(member, 0), integer(member, 4)));
    let room = rest.get_mut(..range_capacity * RANGE_BYTES)?.as_chunks_mut::<RANGE_BYTES>().0;
    for (row, &(start, size)) in room.get_mut(..ranges.len())?.iter_mut().zip(&ranges) {
        *row = (u64::from(start.wrapping_sub(address) as u32) | size << 32).to_le_bytes();
    }
    header[4..8].copy_from_slice(&(ranges.len() as u32).to_le_bytes());
    (!ranges.is_empty()).then_some(())
}

/// Does nothing if that would move what is loaded, or if the section has relocations.
fn empty_section(image: &mut Vec<u8>, name: &str) -> Option<()> {
    let file = super::parse(image).ok()?;
    let section = file.section_by_name(name).filter(|section| section.relocations().next().is_none())?;
    let (start, size) = section.file_range()?;
    let is_past_segments = file.segments().all(|segment| segment.file_range().0 + segment.file_range().1 <= start);
    let class = if file.is_64() {
        class!(u64, FileHeader64, SectionHeader64)
    } else {
        class!(u32, FileHeader32, SectionHeader32)
    };
    let (index, count) = (is_past_segments.then_some(section.index().0)?, file.sections().count());
    drop(file);

    let (start, removed) = (start as usize, size as usize / ALIGN_BYTES * ALIGN_BYTES);
    let edit = |image: &mut [u8], field: usize, change: &dyn Fn(usize) -> usize| {
        let bytes = &mut image[field..field + class.word_bytes];
        let old = little_endian(bytes) as usize;
        bytes.copy_from_slice(&(change(old) as u64).to_le_bytes()[..class.word_bytes]);
        old
    };
    let shift = |offset: usize| if offset >= start + removed { offset - removed } else { offset };
    let headers = edit(image, class.headers_field, &shift);
    (1..=count).for_each(|index| _ = edit(image, headers + index * class.header_bytes + class.offset_field, &shift));
    edit(image, headers + index * class.header_bytes + class.size_field, &|_| 0);
    image.drain(start..start + removed);
    Some(())
}

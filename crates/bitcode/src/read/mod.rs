//! The reader. This file finds the module in its container; everything but the bodies is then read at once.
//!
//! The reader makes sure that indices are in range, that operand lists have the right shape, and that memory stays
//! in proportion to the input. The rules of typing are left to the verifier.

mod attributes;
mod body;
mod call;
mod constants;
mod data;
mod debug_info;
mod fields;
mod globals;
mod instruction;
mod metadata;
mod module;
mod outline;
mod summary;
mod tables;
mod types;

use std::ops::Range;

use palisade_ir::{Error, Module, Place, Result};

use crate::Input;
use crate::codes::identification::{EPOCH, EXT_EPOCH, EXT_VERSION, PRODUCER};
use crate::codes::{self, LLVM_RELEASES, MAGIC, WRAPPER_MAGIC, block};
use crate::encoding::{corrupt, unknown};
use crate::stream::{Record, Span, Stream};
use fields::Fields;

/// Whether `bytes` starts as bitcode does, with or without the wrapper header.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&WRAPPER_MAGIC)
}

/// Reads a module, but leaves its bodies unread. The module keeps `input` for them.
pub fn read(input: Input) -> Result<Module> {
    let stream = Stream::new(input);
    if stream.bytes().len() > Place::INPUT_LIMIT_BYTES {
        return Err(Error::unsupported("a bitcode file must be smaller than 4 GiB"));
    }
    let (mut module, mut names) = (None, None);
    for span in stream.top_blocks(content(stream.bytes())?) {
        let span = span?;
        match span.id {
            block::IDENTIFICATION => check_producer(&stream, span)?,
            block::MODULE if module.replace(span).is_some() => {
                return Err(Error::unsupported("a bitcode file may hold only one module").at(span.place()));
            }
            block::STRING_TABLE => names = Some(string_table(&stream, span)?),
            _ => {}
        }
    }
    let module = module.ok_or_else(|| corrupt("the file ends before its module"))?;
    let names = names.ok_or_else(|| corrupt("the file ends before its string table"))?;
    module::read(stream, module, names)
}

/// The bytes that hold the outermost blocks.
fn content(bytes: &[u8]) -> Result<Range<usize>> {
    let mut range = 0..bytes.len();
    if bytes.starts_with(&WRAPPER_MAGIC) {
        let [_magic, _version, offset, size, ..] = *bytes.as_chunks::<4>().0 else {
            return Err(corrupt("the wrapper header is cut short"));
        };
        let [offset, size] = [offset, size].map(|word| u32::from_le_bytes(word) as usize);
        range = offset..offset.saturating_add(size);
    }
    match bytes.get(range.clone()) {
        Some(content) if content.starts_with(&MAGIC) && range.start % 4 == 0 => Ok(range.start + 4..range.end),
        Some(_) => Err(Error::invalid("the file is not bitcode")),
        None => Err(corrupt("the file is shorter than its wrapper header says")),
    }
}

fn check_producer(stream: &Stream, span: Span) -> Result<()> {
    stream.for_each_record(span, &mut Record::default(), |code, record, _| match (code, record.fields()) {
        (PRODUCER, producer) => check_release(&String::from_utf8_lossy(&Fields(producer).bytes())),
        (EPOCH, &[epoch]) if epoch == 0 || epoch == EXT_EPOCH + EXT_VERSION => Ok(()),
        (EPOCH, &[epoch]) if epoch > EXT_EPOCH => Err(Error::unsupported(format!(
            "the structured data in this bitcode has version {}, and this Palisade reads version {EXT_VERSION}",
            epoch - EXT_EPOCH
        ))),
        (EPOCH, &[epoch]) => Err(unknown("epoch", epoch)),
        _ => Ok(()),
    })
}

/// A new release may change what a record means without changing its shape, so trying would risk a misreading.
fn check_release(producer: &str) -> Result<()> {
    let Some(version) = producer.strip_prefix("LLVM") else { return Ok(()) };
    match version.split('.').next().and_then(|major| major.parse().ok()) {
        Some(major) if !LLVM_RELEASES.contains(&major) => Err(Error::unsupported(format!(
            "this bitcode is from LLVM {}, and Palisade reads that of LLVM {} to LLVM {}",
            version.escape_debug(),
            LLVM_RELEASES.start(),
            LLVM_RELEASES.end()
        ))),
        _ => Ok(()),
    }
}

fn string_table(stream: &Stream, span: Span) -> Result<Range<usize>> {
    let mut names = 0..0;
    stream.for_each_record(span, &mut Record::default(), |code, record, _| {
        if code == codes::ENTRY {
            names = record.blob.clone();
        }
        Ok(())
    })?;
    Ok(names)
}

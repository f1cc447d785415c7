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

use palisade_ir::{Error, Global, Module, Place, Result};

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
    let stream = Stream::new(input.clone());
    if stream.bytes().len() > Place::INPUT_LIMIT_BYTES {
        return Err(Error::unsupported("a bitcode file must be smaller than 4 GiB"));
    }
    let (mut modules, mut names) = (Vec::new(), None);
    for span in stream.top_blocks(content(stream.bytes())?) {
        let span = span?;
        match span.id {
            block::IDENTIFICATION => check_producer(&stream, span)?,
            block::MODULE => modules.push(span),
            block::STRING_TABLE => names = Some(string_table(&stream, span)?),
            _ => {}
        }
    }
    let (&first, others) = modules.split_first().ok_or_else(|| corrupt("the file ends before its module"))?;
    let names = names.ok_or_else(|| corrupt("the file ends before its string table"))?;
    let mut module = module::read(stream, first, names.clone())?;
    for &span in others {
        absorb(&mut module, &module::read(Stream::new(input.clone()), span, names.clone())?)
            .map_err(|error| error.at(span.place()))?;
    }
    Ok(module)
}

/// For link-time optimisation, LLVM splits a unit that has type metadata. The second module gets the variables with
/// types. If there are none, as in all that rustc writes, it only lists what the first holds.
fn absorb(module: &mut Module, second: &Module) -> Result<()> {
    if module.flag_number("EnableSplitLTOUnit") != Some(1) || second.globals.iter().any(Global::is_emitted) {
        return Err(Error::unsupported(
            "a bitcode file may hold only one module; clang writes two with -fsplit-lto-unit",
        ));
    }
    // The split gives local functions global names, and keeps the old ones by a directive that only LLVM knows.
    let lines = module.assembly.split_inclusive(|&byte| byte == b'\n');
    module.assembly = lines.filter(|line| !line.starts_with(b".lto_set_conditional ")).flatten().copied().collect();
    module.summary.clear();
    Ok(())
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

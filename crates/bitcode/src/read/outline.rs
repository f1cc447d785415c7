//! The parts of a function block that are read with the module, while its instructions are left for later.
//!
//! LLVM puts metadata that one function uses into that function's block, its `DISubprogram` included. A function's
//! attachments belong to the global, and a node has to keep its identity however often the body is read. So both
//! are read once, here.

use palisade_ir::{Attachment, Error, Module, Result, Value};

use super::fields::Fields;
use super::metadata::{MetadataReader, OwnMetadata, read_attachment};
use super::tables::Tables;
use crate::codes::{block, inst};
use crate::encoding::corrupt;
use crate::stream::{Entry, Record, Span, Stream};

/// What stands before the first instruction.
#[derive(Clone, Copy)]
pub struct Head {
    pub span: Span,
    pub block_count: u32,
    pub metadata: Option<Span>,
}

pub struct Outline {
    pub head: Head,
    pub metadata: OwnMetadata,
    pub attachments: Option<Span>,
}

impl Head {
    pub fn read(stream: &Stream, span: Span, record: &mut Record) -> Result<Self> {
        // An instruction takes at least two bits, and its index has to fit in a `Value`.
        if span.size_bytes() > Value::MAX_PAYLOAD as usize / 4 {
            return Err(Error::unsupported("a function may take at most 128 MiB of bitcode"));
        }
        let mut head = Self { span, block_count: 0, metadata: None };
        let mut entries = stream.open(span);
        loop {
            match entries.next(record)? {
                Entry::Record(inst::DECLARE_BLOCKS) => head.block_count = Fields(record.fields()).narrow()?,
                Entry::Block(inner) if inner.id == block::METADATA => head.metadata = Some(inner),
                Entry::Block(_) => {}
                Entry::Record(_) | Entry::End => break,
            }
        }
        if !(1..Value::MAX_PAYLOAD).contains(&head.block_count) {
            return Err(corrupt("a function has no blocks, or far too many"));
        }
        Ok(head)
    }
}

impl Outline {
    /// Also returns the function's own attachments.
    pub fn read(
        stream: &Stream,
        head: Head,
        module: &Module,
        tables: &Tables,
        record: &mut Record,
    ) -> Result<(Self, Vec<Attachment>)> {
        let mut reader = MetadataReader::new(module, tables);
        if let Some(span) = head.metadata {
            reader.read(stream, span, record)?;
        }
        let attachments = stream.trailing_blocks(head.span).find(|span| span.id == block::ATTACHMENTS);
        let mut own = Vec::new();
        if let Some(span) = attachments
            && let Entry::Record(_) = stream.open(span).next(record)?
            && is_of_function(record.fields())
        {
            let mut fields = Fields(record.fields());
            while !fields.is_empty() {
                own.push(read_attachment(&mut fields, tables, &reader.own).map_err(|error| error.at(span.place()))?);
            }
        }
        Ok((Self { head, metadata: reader.own, attachments }, own))
    }
}

/// A record of attachments is a list of pairs, after the number of an instruction unless it is the function's.
pub fn is_of_function(record: &[u64]) -> bool {
    record.len().is_multiple_of(2)
}

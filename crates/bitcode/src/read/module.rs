//! The module block. Its records are read in order. Constants and metadata wait until its end, since they may refer
//! to any global and to the blocks of any function.

use std::ops::Range;

use palisade_ir::*;
use rayon::prelude::*;

use super::attributes::{self, Groups};
use super::body::Bodies;
use super::fields::Fields;
use super::globals::{Globals, Source};
use super::metadata::MetadataReader;
use super::outline::{Head, Outline};
use super::summary::SummaryBlocks;
use super::tables::{Budget, Tables};
use super::{constants, types};
use crate::codes::{block, module as code};
use crate::encoding::{corrupt, unknown};
use crate::stream::{Entry, Record, Span, Stream};

/// With less metadata in its functions than this, a module is not worth waking other threads for.
const PARALLEL_METADATA_BYTES: usize = 64 << 10;

pub fn read(mut stream: Stream, span: Span, names: Range<usize>) -> Result<Module> {
    let mut record = Record::default();
    if let Some(info) = find_info(&stream, span, &mut record)? {
        stream.read_info(info)?;
    }
    let budget = Budget::for_input(stream.bytes().len());
    let mut reader = ModuleReader {
        stream: &stream,
        names: &stream.bytes()[names.clone()],
        module: Module::default(),
        tables: Tables::default(),
        globals: Globals::default(),
        groups: Groups::default(),
        data_layout: String::new(),
        postponed: Vec::new(),
        heads: Vec::new(),
        summary: SummaryBlocks::default(),
        budget,
    };
    let mut entries = stream.open(span);
    loop {
        let outcome = match entries.next(&mut record)? {
            Entry::Record(code) => reader.record(code, Fields(record.fields()), entries.place()),
            Entry::Block(inner) => reader.block(inner, &mut record),
            Entry::End => break,
        };
        outcome.map_err(|error| error.at(entries.place()))?;
    }
    let outlines = reader.finish(names).map_err(|error| error.at(span.place()))?;
    let ModuleReader { mut module, tables, .. } = reader;
    module.body_reader = Some(Box::new(Bodies { stream, tables, outlines }));
    Ok(module)
}

fn find_info(stream: &Stream, module: Span, record: &mut Record) -> Result<Option<Span>> {
    let mut entries = stream.open(module);
    loop {
        match entries.next(record)? {
            Entry::Block(span) if span.id == block::INFO => return Ok(Some(span)),
            Entry::End => return Ok(None),
            _ => {}
        }
    }
}

struct ModuleReader<'a> {
    stream: &'a Stream,
    /// The string table.
    names: &'a [u8],
    module: Module,
    tables: Tables,
    globals: Globals,
    groups: Groups,
    data_layout: String,
    postponed: Vec<Span>,
    heads: Vec<Head>,
    summary: SummaryBlocks,
    budget: Budget,
}

impl ModuleReader<'_> {
    fn record(&mut self, code: u32, mut fields: Fields, place: Place) -> Result<()> {
        let module = &mut self.module;
        match code {
            code::VERSION => match fields.next()? {
                code::CURRENT_VERSION => {}
                other => return Err(unknown("version of the module format", other)),
            },
            code::TRIPLE => module.triple = fields.name(&module.names),
            code::SOURCE_FILENAME => module.source_filename = fields.name(&module.names),
            code::DATA_LAYOUT => self.data_layout = String::from_utf8_lossy(&fields.bytes()).into_owned(),
            code::ASSEMBLY => {
                module.assembly = fields.bytes().into_vec();
                module.assembly.extend(module.assembly.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
            }
            code::VALUE_NAMES_OFFSET | code::HASH => {}
            _ if !self.postponed.is_empty() => return Err(corrupt("a global follows the constants or the metadata")),
            _ => {
                let source = Source { fields, place, names: self.names, budget: &mut self.budget };
                self.globals.record(code, source, module, &mut self.tables)?;
            }
        }
        Ok(())
    }

    fn block(&mut self, span: Span, record: &mut Record) -> Result<()> {
        let Self { stream, module, tables, .. } = self;
        match span.id {
            block::TYPES if !tables.types.is_empty() => return Err(corrupt("there are two tables of types")),
            block::TYPES => tables.types = types::read(stream, span, module)?,
            block::ATTRIBUTE_GROUPS => self.groups = attributes::read_groups(stream, span, module, tables)?,
            block::ATTRIBUTE_LISTS => {
                tables.attribute_lists = attributes::read_lists(stream, span, module, &self.groups, &mut self.budget)?;
            }
            block::METADATA_KINDS | block::BUNDLE_TAGS | block::SYNC_SCOPES => {
                stream.for_each_record(span, record, |_, record, _| {
                    add_name(span.id, Fields(record.fields()), module, tables)
                })?;
            }
            block::CONSTANTS | block::METADATA => self.postponed.push(span),
            block::FUNCTION => self.heads.push(Head::read(stream, span, record)?),
            block::MODULE_PATHS => self.summary.paths = Some(span),
            block::SUMMARY | block::FULL_LTO_SUMMARY => self.summary.entries = Some(span),
            // Use-list orders and the index of bodies say nothing about the meaning of the module.
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, names: Range<usize>) -> Result<Vec<Outline>> {
        let layout = upgrade::data_layout(&self.module.names[self.module.triple], &self.data_layout);
        self.module.set_data_layout(DataLayout::parse(&layout)?);
        self.tables.location_kind = self.module.names.find("dbg");
        self.place_bodies()?;
        self.module.summary = self.summary.defer(self.stream, names, &self.module, &self.tables);
        self.read_constants()?;
        self.globals.resolve(&mut self.module, &self.tables)?;
        self.read_metadata()?;
        upgrade::module_flags(&mut self.module);
        self.read_outlines()
    }

    fn place_bodies(&mut self) -> Result<()> {
        if self.heads.len() != self.globals.definitions.len() {
            return Err(corrupt("the number of bodies is not that of the defined functions"));
        }
        for ((key, head), &id) in (0..).zip(&self.heads).zip(&self.globals.definitions) {
            let function = self.module.globals[id].as_function_mut().expect("only functions have bodies");
            function.body = BodyState::Unread { key, size_bytes: head.span.size_bytes() as u32 };
            self.tables.block_counts.insert(id, head.block_count);
        }
        Ok(())
    }

    fn read_constants(&mut self) -> Result<()> {
        let (mut slots, mut measures) = Default::default();
        for &span in self.postponed.iter().filter(|span| span.id == block::CONSTANTS) {
            let reader = constants::ConstantReader::new(&self.module, &self.tables, &mut slots, &mut measures);
            reader.read(self.stream, span, &mut Record::default())?;
        }
        self.tables.values.append(&mut slots);
        self.tables.measures = measures;
        Ok(())
    }

    fn read_metadata(&mut self) -> Result<()> {
        let mut reader = MetadataReader::new(&self.module, &self.tables);
        for &span in self.postponed.iter().filter(|span| span.id == block::METADATA) {
            reader.read(self.stream, span, &mut Record::default())?;
        }
        let (own, found) = (reader.own, reader.found);
        if !own.arg_lists.is_empty() {
            return Err(corrupt("an argument list stands outside every function"));
        }
        self.tables.metadata = own.slots;
        self.module.named_metadata = found.named;
        self.module.target_types = found.target_types;
        for (global, attachment) in found.attachments {
            self.module.globals[global].attachments.push(attachment);
        }
        if self.module.target_types.is_empty() { Ok(()) } else { check_types(&self.module) }
    }

    fn read_outlines(&mut self) -> Result<Vec<Outline>> {
        let Self { stream, module, tables, heads, .. } = self;
        let read = |record: &mut Record, head: &Head| Outline::read(stream, *head, module, tables, record);
        let size_bytes: usize = heads.iter().filter_map(|head| head.metadata).map(Span::size_bytes).sum();
        // All outcomes are collected, so that which error is reported does not depend on timing.
        let outcomes: Vec<_> = if size_bytes < PARALLEL_METADATA_BYTES {
            let mut record = Record::default();
            heads.iter().map(|head| read(&mut record, head)).collect()
        } else {
            heads.par_iter().map_init(Record::default, read).collect()
        };
        let attach = |(outcome, &id): (Result<(Outline, Vec<Attachment>)>, &GlobalId)| {
            let (outline, mut attachments) = outcome?;
            module.globals[id].attachments.append(&mut attachments);
            Ok(outline)
        };
        outcomes.into_iter().zip(&self.globals.definitions).map(attach).collect()
    }
}

/// Reads a record of one of the blocks that are just lists of names.
fn add_name(block: u32, mut fields: Fields, module: &Module, tables: &mut Tables) -> Result<()> {
    match block {
        block::BUNDLE_TAGS => tables.bundle_tags.push(fields.name(&module.names)),
        block::SYNC_SCOPES => tables.sync_scopes.push(module.sync_scope(fields.name(&module.names))?),
        _ => _ = tables.metadata_kinds.insert(fields.next()?, fields.name(&module.names)),
    }
    Ok(())
}

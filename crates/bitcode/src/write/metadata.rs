//! The module's block of metadata: strings, then constants, then nodes, each after its operands unless they form a
//! cycle. Only the values of functions are left to the functions' own blocks.

use palisade_ir::debug_info::{Class, Key};
use palisade_ir::*;
use rustc_hash::FxHashMap;

use super::Context;
use super::node::{self, Referent};
use super::numbering::{Numbered, Numbering};
use crate::codes::{block, metadata as code};
use crate::stream::Sink;

const DW_OP_CONSTS: u64 = 0x11;

#[derive(Default)]
pub struct MetadataNumbering {
    pub strings: Numbered<Name>,
    constants: Numbered<Constant>,
    nodes: Vec<MetadataId>,
    states: Table<MetadataId, State>,
    /// The position of each node that has no operands and is not distinct. Text repeats `!DIExpression()` endlessly.
    leaves: FxHashMap<Metadata, u32>,
    /// The nodes made for what bitcode has only as a node, and the IR may hold directly.
    locations: FxHashMap<LocationFields, MetadataId>,
    expressions: FxHashMap<u64, MetadataId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    /// Its operands are being numbered, or it is not a node.
    Seen,
    At(u32),
}

enum Step {
    Enter(MetadataId),
    Leave(MetadataId),
}

impl MetadataNumbering {
    /// The id that a function's own metadata starts at.
    pub fn len(&self) -> u64 {
        (self.strings.len() + self.constants.len() + self.nodes.len()) as u64
    }

    pub fn make_location(&mut self, module: &Module, location: Location) -> MetadataId {
        match location {
            Location::Node(id) => id,
            Location::Inline(fields) => {
                let make = || module.metadata.add(fields.to_node(false), Place::NOWHERE);
                *self.locations.entry(fields).or_insert_with(make)
            }
        }
    }

    pub fn location(&self, location: Location) -> MetadataId {
        match location {
            Location::Node(id) => id,
            Location::Inline(fields) => self.locations[&fields],
        }
    }

    fn make_expression(&mut self, module: &Module, number: u64) -> MetadataId {
        *self.expressions.entry(number).or_insert_with(|| {
            let elements = Data::list([DW_OP_CONSTS, number].map(Data::Number));
            module.metadata.add(Class::Expression.node(false, [(Key::Elements, elements)]), Place::NOWHERE)
        })
    }

    /// Returns whether this is the first visit.
    fn visit(&mut self, id: MetadataId) -> bool {
        if id.index() >= self.states.len() {
            self.states.resize(id.index() + 1, State::Unseen);
        }
        let is_first = self.states[id] == State::Unseen;
        if is_first {
            self.states[id] = State::Seen;
        }
        is_first
    }

    fn place(&mut self, id: MetadataId, position: u32) {
        self.states[id] = State::At(position);
        self.nodes.extend((position as usize == self.nodes.len()).then_some(id));
    }
}

impl Numbering {
    /// Numbers some metadata, and all that it reaches.
    #[inline]
    pub fn add_metadata(&mut self, module: &Module, id: MetadataId) -> Result<()> {
        match self.metadata.states.get(id) {
            Some(State::Seen | State::At(_)) => Ok(()),
            _ => self.walk(module, vec![Step::Enter(id)]),
        }
    }

    /// Numbers all that some structured data reaches.
    pub fn add_data(&mut self, module: &Module, record: &Record) -> Result<()> {
        self.is_extended = true;
        let mut steps = Vec::new();
        node::push_record(record, &mut |referent| self.note(module, referent, &mut steps), &mut Vec::new());
        self.walk(module, steps)
    }

    fn walk(&mut self, module: &Module, mut steps: Vec<Step>) -> Result<()> {
        let mut scratch = Vec::new();
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(id) if self.metadata.visit(id) => self.enter(module, id, &mut steps, &mut scratch)?,
                Step::Enter(_) => {}
                Step::Leave(id) => self.metadata.place(id, self.metadata.nodes.len() as u32),
            }
        }
        Ok(())
    }

    fn enter(&mut self, module: &Module, id: MetadataId, steps: &mut Vec<Step>, scratch: &mut Vec<u64>) -> Result<()> {
        match module.metadata.get(id).ok_or_else(|| Error::invalid("some metadata is used but never defined"))? {
            &Metadata::String(name) => _ = self.note(module, Referent::String(name), steps),
            &Metadata::Constant(constant) => _ = self.note(module, Referent::Wrapped(constant), steps),
            node => {
                steps.push(Step::Leave(id));
                let start = steps.len();
                let code = node::encode(module, node, &mut |referent| self.note(module, referent, steps), scratch);
                self.is_extended |= code.map_err(|error| error.at(module.metadata.place(id)))? == code::EXT_NODE;
                steps[start..].reverse();
                if steps.len() == start && !node.is_distinct() {
                    steps.pop();
                    let next = self.metadata.nodes.len() as u32;
                    let position = *self.metadata.leaves.entry(node.clone()).or_insert(next);
                    self.metadata.place(id, position);
                }
            }
        }
        Ok(())
    }

    /// Numbers a referent, or plans to. Ids are not final yet, so this gives them all as 0.
    fn note(&mut self, module: &Module, referent: Referent, steps: &mut Vec<Step>) -> u64 {
        match referent {
            Referent::Metadata(id) => steps.push(Step::Enter(id)),
            Referent::Expression(number) => steps.push(Step::Enter(self.metadata.make_expression(module, number))),
            Referent::String(name) => _ = self.metadata.strings.add(name),
            Referent::Wrapped(constant) => {
                self.metadata.constants.add(constant);
                self.add_constant(module, constant);
            }
            Referent::Constant(constant) => self.add_constant(module, constant),
            Referent::Type(ty) => self.add_type(module, ty),
        }
        0
    }
}

impl Context<'_> {
    pub fn id(&self, referent: Referent) -> u64 {
        let metadata = &self.numbering.metadata;
        match referent {
            Referent::Metadata(id) => self.metadata(id),
            Referent::Expression(number) => self.metadata(metadata.expressions[&number]),
            Referent::String(name) => metadata.strings.id(name),
            Referent::Wrapped(constant) => metadata.strings.len() as u64 + metadata.constants.id(constant),
            Referent::Constant(constant) => self.numbering.constant(self.module, constant),
            Referent::Type(ty) => self.numbering.types.id(ty),
        }
    }

    #[inline]
    pub fn metadata(&self, id: MetadataId) -> u64 {
        let MetadataNumbering { strings, constants, states, .. } = &self.numbering.metadata;
        if let State::At(position) = states[id] {
            return (strings.len() + constants.len()) as u64 + u64::from(position);
        }
        match self.module.metadata[id] {
            Metadata::String(name) => self.id(Referent::String(name)),
            Metadata::Constant(constant) => self.id(Referent::Wrapped(constant)),
            _ => unreachable!("every node that is seen is given a position"),
        }
    }

    pub fn attachment(&self, attachment: Attachment) -> [u64; 2] {
        [self.numbering.metadata_kinds.id(attachment.kind), self.metadata(attachment.node)]
    }
}

pub fn write(cx: &Context, sink: &mut Sink) -> Result<()> {
    let (Context { module, numbering, .. }, mut fields) = (cx, Vec::new());
    let ids = &mut |referent| cx.id(referent);
    sink.block(block::METADATA, |sink| {
        write_strings(module, numbering.metadata.strings.items(), sink);
        for &constant in numbering.metadata.constants.items() {
            let ty = numbering.types.id(module.constants[constant].ty);
            sink.record(code::VALUE, &[ty, numbering.constant(module, constant)]);
        }
        for &id in &numbering.metadata.nodes {
            let code = node::encode(module, &module.metadata[id], ids, &mut fields)?;
            sink.record(code, &fields);
        }
        for info in &module.target_types {
            fields.splice(.., [numbering.types.id(info.ty)]);
            node::push_record(&info.properties, ids, &mut fields);
            sink.record(code::EXT_TARGET_TYPE, &fields);
        }
        for named in &module.named_metadata {
            fields.splice(.., named.operands.iter().map(|&id| cx.metadata(id)));
            sink.text(code::NAME, &[], &module.names[named.name]);
            sink.record(code::NAMED, &fields);
        }
        // A function with a body has its attachments there.
        let has_own_record = |global: &Global| global.as_function().is_none() || global.is_declaration();
        for (id, global) in
            module.globals.entries().filter(|(_, own)| !own.attachments.is_empty() && has_own_record(own))
        {
            fields.splice(.., [id.0.into()]);
            fields.extend(global.attachments.iter().flat_map(|&attachment| cx.attachment(attachment)));
            sink.record(code::GLOBAL_ATTACHMENT, &fields);
        }
        Ok(())
    })
}

fn write_strings(module: &Module, strings: &[Name], sink: &mut Sink) {
    if strings.is_empty() {
        return;
    }
    let mut lengths = Sink::new(&[]);
    strings.iter().for_each(|&string| lengths.vbr(module.names[string].len() as u64, 6));
    let mut blob = lengths.finish();
    let offset = blob.len();
    strings.iter().for_each(|&string| blob.extend_from_slice(&module.names[string]));
    sink.blob(code::STRINGS, &[strings.len() as u64, offset as u64], &blob);
}

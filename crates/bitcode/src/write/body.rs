//! One function block: its own constants and metadata, its instructions, their names and their attachments.

use palisade_ir::*;

use super::constants::{self, Item, arrange};
use super::numbering::{Numbered, unwrapped};
use super::{Context, Definition};
use crate::codes::{block, inst as code, metadata, value_name};
use crate::stream::Sink;

pub fn write(cx: &Context, definition: &Definition, sink: &mut Sink) -> Result<()> {
    let mut writer = FunctionWriter::new(cx, definition);
    let outcome = sink.block(block::FUNCTION, |sink| {
        sink.record(code::DECLARE_BLOCKS, &[writer.body.layout.len() as u64]);
        constants::write(cx, writer.constants.items(), &|constant| writer.constant(constant.into()), sink)?;
        writer.write_metadata(sink)?;
        writer.write_instructions(sink)?;
        writer.write_names(sink)?;
        writer.write_attachments(sink);
        Ok(())
    });
    outcome.map_err(|error: Error| error.within(format_args!("in {}", cx.module.display_global(definition.function))))
}

pub struct FunctionWriter<'a> {
    pub cx: &'a Context<'a>,
    pub definition: &'a Definition<'a>,
    pub body: &'a Body,
    /// Value ids go on from the module's with the parameters, then these constants, then the results.
    first_param: u64,
    constants: Numbered<Item>,
    results: Table<InstId, Option<u32>>,
    /// Metadata ids go on from the module's with these values, then these lists.
    wrapped: Numbered<Value>,
    arg_lists: Numbered<&'a [Value]>,
    /// The value id that the next result gets.
    next_value: u64,
    pub fields: Vec<u64>,
}

impl<'a> FunctionWriter<'a> {
    fn new(cx: &'a Context, definition: &'a Definition) -> Self {
        let (Context { module, numbering, .. }, body) = (cx, &*definition.body);
        let first_param = (module.globals.len() + numbering.constants.len()) as u64;
        let (constants, wrapped, arg_lists, fields) = Default::default();
        let results = Table::filled(body.insts.len(), None);
        let mut writer =
            Self { cx, definition, body, first_param, constants, results, wrapped, arg_lists, next_value: 0, fields };
        let mut result_count = 0;
        for inst in body.all_insts() {
            writer.add_constants(inst);
            writer.add_metadata(inst);
            if body.insts[inst].ty != Type::VOID {
                writer.results[inst] = Some(result_count);
                result_count += 1;
            }
        }
        arrange(module, &numbering.types, &mut writer.constants);
        writer.next_value = writer.first_result();
        writer
    }

    fn first_constant(&self) -> u64 {
        self.first_param + self.body.param_types.len() as u64
    }

    fn first_result(&self) -> u64 {
        self.first_constant() + self.constants.len() as u64
    }

    fn add_constants(&mut self, inst: InstId) {
        let (Context { module, numbering, .. }, body) = (self.cx, self.body);
        let asm = self.called_asm(inst);
        let operands = body.operands(inst)[usize::from(asm.is_some())..].iter().flat_map(|own| unwrapped(body, own));
        for item in asm.into_iter().chain(operands.filter_map(|value| value.as_constant()).map(Item::from)) {
            item.add_to(&mut self.constants, module, &|item| numbering.constants.find(item).is_some());
        }
    }

    pub fn called_asm(&self, inst: InstId) -> Option<Item> {
        let call = self.body.as_call(inst)?;
        let constant = call.callee.as_constant()?;
        let is_asm = matches!(self.cx.module.constants[constant].kind, ConstantKind::InlineAsm(_));
        is_asm.then_some(Item { constant, called_as: call.site.function_type })
    }

    fn add_metadata(&mut self, inst: InstId) {
        let is_value_record = self.body.insts[inst].op == Op::Debug(DebugRecord::Value);
        for (index, operand) in self.body.operands(inst).iter().enumerate() {
            match operand.as_metadata().map(|id| &self.body.metadata_operands[id]) {
                // A short form of the record can name a value that precedes it.
                Some(MetadataOperand::Value(value))
                    if is_value_record
                        && index == 0
                        && value.as_inst().is_none_or(|own| self.results[own].is_some()) => {}
                Some(MetadataOperand::Value(value)) => _ = self.wrapped.add(*value),
                Some(MetadataOperand::ArgList(values)) => {
                    self.arg_lists.add(values);
                    values.iter().for_each(|&value| _ = self.wrapped.add(value));
                }
                Some(MetadataOperand::Module(_)) | None => {}
            }
        }
    }

    pub fn constant(&self, item: Item) -> u64 {
        let shared = self.cx.numbering.find_constant(self.cx.module, item);
        shared.unwrap_or_else(|| self.first_constant() + self.constants.id(item))
    }

    #[inline]
    pub fn value(&self, value: Value) -> Result<u64> {
        match value.kind() {
            ValueKind::Param(index) => Ok(self.first_param + u64::from(index)),
            ValueKind::Constant(constant) => Ok(self.constant(constant.into())),
            ValueKind::Inst(inst) => match self.results[inst] {
                Some(index) => Ok(self.first_result() + u64::from(index)),
                None => Err(Error::invalid("an operand is not a result of this function")),
            },
            _ => Err(Error::unsupported("bitcode has no way to write a label or metadata as this operand")),
        }
    }

    pub fn metadata(&self, operand: MetadataOperandId) -> u64 {
        let first = self.cx.numbering.metadata.len();
        match &self.body.metadata_operands[operand] {
            MetadataOperand::Module(id) => self.cx.metadata(*id),
            MetadataOperand::Value(value) => first + self.wrapped.id(*value),
            MetadataOperand::ArgList(values) => first + self.wrapped.len() as u64 + self.arg_lists.id(values),
        }
    }

    pub fn type_of(&self, value: Value) -> u64 {
        self.cx.numbering.types.id(self.body.type_of(self.cx.module, value))
    }

    /// How far an id lies before the next result. It is negative for a value that is still to come.
    pub fn distance(&self, id: u64) -> i64 {
        self.next_value as i64 - id as i64
    }

    fn write_metadata(&self, sink: &mut Sink) -> Result<()> {
        if self.wrapped.len() + self.arg_lists.len() == 0 {
            return Ok(());
        }
        sink.block(block::METADATA, |sink| {
            for &value in self.wrapped.items() {
                let id = self.value(value)?;
                sink.record(metadata::VALUE, &[self.type_of(value), id]);
            }
            for values in self.arg_lists.items() {
                let ids = values.iter().map(|&value| self.cx.numbering.metadata.len() + self.wrapped.id(value));
                sink.record(metadata::ARG_LIST, &ids.collect::<Vec<_>>());
            }
            Ok(())
        })
    }

    fn write_instructions(&mut self, sink: &mut Sink) -> Result<()> {
        let (body, mut last_location) = (self.body, None);
        let is_record = |inst: &InstId| matches!(body.insts[*inst].op, Op::Debug(_));
        for &block in &body.layout {
            for run in body.blocks[block].insts.split_inclusive(|inst| !is_record(inst)) {
                let (&inst, records) = run.split_last().expect("a run is never empty");
                self.write_instruction(inst, sink).map_err(|error| error.at(body.place(inst)))?;
                self.next_value += u64::from(body.insts[inst].ty != Type::VOID);
                if let Some(location) = self.location(inst).and_then(|own| self.cx.module.location_fields(own)) {
                    self.write_location(location, last_location.replace(location), sink);
                }
                for &record in records {
                    self.write_debug_record(record, sink).map_err(|error| error.at(body.place(record)))?;
                }
            }
        }
        Ok(())
    }

    fn location(&self, inst: InstId) -> Option<Location> {
        self.body.location(inst).map(|id| self.body.locations[id])
    }

    fn write_location(&self, location: LocationFields, last: Option<LocationFields>, sink: &mut Sink) {
        if last == Some(location) {
            return sink.record(code::LOCATION_AGAIN, &[]);
        }
        let LocationFields { line, column, scope, inlined_at, is_implicit_code, atom_group, atom_rank } = location;
        let [scope, inlined_at] = [Some(scope), inlined_at].map(|id| id.map_or(0, |id| self.cx.metadata(id) + 1));
        let fields =
            [line.into(), column.into(), scope, inlined_at, is_implicit_code.into(), atom_group, atom_rank.into()];
        sink.record(code::LOCATION, &fields);
    }

    fn write_debug_record(&mut self, inst: InstId, sink: &mut Sink) -> Result<()> {
        let malformed = || Error::invalid("a debug record lacks an operand or its location");
        let (code, order): (_, &[usize]) = match self.body.insts[inst].op {
            Op::Debug(DebugRecord::Declare) => (code::DEBUG_DECLARE, &[1, 2, 0]),
            Op::Debug(DebugRecord::DeclareValue) => (code::DEBUG_DECLARE_VALUE, &[1, 2, 0]),
            Op::Debug(DebugRecord::Assign) => (code::DEBUG_ASSIGN, &[1, 2, 0, 3, 5, 4]),
            Op::Debug(DebugRecord::Label) => (code::DEBUG_LABEL, &[0]),
            _ => (code::DEBUG_VALUE, &[1, 2, 0]),
        };
        let location = self.cx.numbering.metadata.location(self.location(inst).ok_or_else(malformed)?);
        self.fields.clear();
        self.fields.push(self.cx.metadata(location));
        for &index in order {
            let operand =
                self.body.operands(inst).get(index).and_then(|own| own.as_metadata()).ok_or_else(malformed)?;
            if let MetadataOperand::Value(value) = self.body.metadata_operands[operand]
                && self.wrapped.find(value).is_none()
            {
                self.fields.push(self.distance(self.value(value)?) as u64);
                sink.record(code::DEBUG_SIMPLE_VALUE, &self.fields);
                return Ok(());
            }
            self.fields.push(self.metadata(operand));
        }
        sink.record(code, &self.fields);
        Ok(())
    }

    fn write_names(&self, sink: &mut Sink) -> Result<()> {
        let body = self.body;
        let params = (0..body.param_types.len() as u32).map(Value::param);
        let results = body.all_insts().filter(|&inst| self.results[inst].is_some()).map(Value::from);
        let all = params.chain(results).chain(body.layout.iter().map(|&block| block.into()));
        let mut named = all.filter(|&value| !body.name(value).is_empty()).peekable();
        if named.peek().is_none() {
            return Ok(());
        }
        sink.block(block::VALUE_NAMES, |sink| {
            for value in named {
                match value.as_block() {
                    Some(block) => sink.text(value_name::BLOCK, &[self.definition.block(block)?], body.name(value)),
                    None => sink.text(value_name::VALUE, &[self.value(value)?], body.name(value)),
                }
            }
            Ok(())
        })
    }

    fn write_attachments(&mut self, sink: &mut Sink) {
        let (cx, body) = (self.cx, self.body);
        sink.block(block::ATTACHMENTS, |sink| {
            let own = &cx.module.globals[self.definition.function].attachments;
            if !own.is_empty() {
                self.fields.splice(.., own.iter().flat_map(|&attachment| cx.attachment(attachment)));
                sink.record(metadata::ATTACHMENT, &self.fields);
            }
            let insts = body.all_insts().filter(|&inst| !matches!(body.insts[inst].op, Op::Debug(_)));
            for (index, inst) in (0..).zip(insts) {
                let attachments = self.odd_location(inst).into_iter().chain(body.attachments(inst));
                self.fields.clear();
                self.fields.push(index);
                self.fields.extend(attachments.flat_map(|attachment| cx.attachment(attachment)));
                if self.fields.len() > 1 {
                    sink.record(metadata::ATTACHMENT, &self.fields);
                }
            }
        });
    }

    /// A `!dbg` that is not a `!DILocation`, and so can only be written as an attachment.
    fn odd_location(&self, inst: InstId) -> Option<Attachment> {
        let (module, location) = (self.cx.module, self.location(inst)?);
        let Location::Node(node) = location else { return None };
        module.location_fields(location).is_none().then(|| Attachment { kind: module.names.intern("dbg"), node })
    }
}

//! Reads one function block into a [`Body`]: its values, blocks, locations, names and attachments.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use palisade_ir::debug_info::Class;
use palisade_ir::upgrade::{self, DebugIntrinsic};
use palisade_ir::*;
use rustc_hash::FxBuildHasher;

use super::constants::{ConstantReader, Measures};
use super::fields::{Fields, entry};
use super::metadata::{MetadataSlot, read_attachment};
use super::outline::{Outline, is_of_function};
use super::tables::{Budget, Slot, Tables, nested_entry};
use crate::codes::{block, inst as code, value_name};
use crate::encoding::{corrupt, unknown};
use crate::stream::{Entry, Record, Span, Stream};

/// All that is needed to read the bodies of one module.
pub struct Bodies {
    pub stream: Stream,
    pub tables: Tables,
    pub outlines: Vec<Outline>,
}

impl BodyReader for Bodies {
    fn read(&self, module: &Module, function: GlobalId, key: u32) -> Result<Body> {
        let outline = &self.outlines[key as usize];
        let params = module.types.as_function(module.globals[function].value_type).map_or(&[][..], |ty| &ty.params);
        let mut reader = FunctionReader::new(module, &self.tables, outline, params);
        match reader.read(&self.stream) {
            Ok(()) => Ok(reader.body),
            Err(error) => Err(error.at(reader.place).within(format_args!("in {}", module.display_global(function)))),
        }
    }
}

pub struct FunctionReader<'a> {
    pub module: &'a Module,
    pub tables: &'a Tables,
    pub outline: &'a Outline,
    pub body: Body,
    /// The parameters, the function's own constants and the results so far. Their ids follow the module's.
    values: Vec<Slot>,
    measures: Measures,
    budget: Budget,
    /// The instructions so far, without the debug records.
    insts: Vec<InstId>,
    /// The operands of the instruction that is being read.
    pub operands: Vec<Value>,
    /// The bundles of the next call, and their operands.
    pub bundles: Vec<Bundle>,
    pub bundle_operands: Vec<Value>,
    /// Whether an operand since the last instruction was a stand-in; see [`Self::stand_in`].
    uses_stand_in: bool,
    incomplete_insts: Vec<InstId>,
    incomplete_metadata: Vec<MetadataOperandId>,
    pub debug_calls: Vec<(InstId, DebugIntrinsic)>,
    /// The block of the last instruction, and whether that ended it.
    block: BlockId,
    is_block_ended: bool,
    last_location: Option<LocationId>,
    pub place: Place,
}

impl<'a> FunctionReader<'a> {
    fn new(module: &'a Module, tables: &'a Tables, outline: &'a Outline, params: &[Type]) -> Self {
        let span = outline.head.span;
        let other_bytes: usize =
            [outline.head.metadata, outline.attachments].iter().flatten().map(|s| s.size_bytes()).sum();
        let likely_insts = span.size_bytes().saturating_sub(other_bytes) / 5;
        let likely_blocks = likely_insts.min(outline.head.block_count as usize);
        let mut body = Body::new(params);
        body.reserve(likely_insts);
        body.blocks.reserve(likely_blocks);
        body.layout.reserve(likely_blocks);
        let mut values = Vec::with_capacity(params.len() + likely_insts);
        values.extend((0..).zip(params).map(|(index, &ty)| Slot { value: Value::param(index), ty }));
        Self {
            module,
            tables,
            outline,
            body,
            values,
            measures: Measures::default(),
            budget: Budget::for_body(span.size_bytes()),
            insts: Vec::with_capacity(likely_insts),
            operands: Vec::with_capacity(16),
            bundles: Vec::new(),
            bundle_operands: Vec::new(),
            uses_stand_in: false,
            incomplete_insts: Vec::new(),
            incomplete_metadata: Vec::new(),
            debug_calls: Vec::new(),
            block: BlockId(0),
            is_block_ended: true,
            last_location: None,
            place: span.place(),
        }
    }

    fn read(&mut self, stream: &Stream) -> Result<()> {
        let (mut entries, mut record) = (stream.open(self.outline.head.span), Record::default());
        loop {
            let entry = entries.next(&mut record)?;
            self.place = entries.place();
            match entry {
                Entry::Record(code) => self.record(code, Fields(record.fields()))?,
                Entry::Block(span) => self.nested_block(stream, span, &mut record)?,
                Entry::End => return self.finish(),
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, code: u32, fields: Fields) -> Result<()> {
        match code {
            code::LOCATION => self.location(fields),
            code::LOCATION_AGAIN => self.locate(),
            code::DEBUG_VALUE..=code::DEBUG_DECLARE_VALUE => self.debug_record(code, fields),
            code::BUNDLE => self.bundle(fields),
            code::DECLARE_BLOCKS | code::BLOCK_ADDRESS_USERS => Ok(()),
            _ => {
                self.operands.clear();
                let (op, ty) = self.instruction(code, fields)?;
                if !self.bundles.is_empty() {
                    return Err(corrupt("an operand bundle has no call"));
                }
                self.append(op, ty);
                Ok(())
            }
        }
    }

    #[inline(never)]
    fn nested_block(&mut self, stream: &Stream, span: Span, record: &mut Record) -> Result<()> {
        match span.id {
            block::CONSTANTS => {
                let reader = ConstantReader::new(self.module, self.tables, &mut self.values, &mut self.measures);
                reader.read(stream, span, record)
            }
            block::VALUE_NAMES => self.names(stream, span, record),
            block::METADATA if Some(span) == self.outline.head.metadata => Ok(()),
            block::ATTACHMENTS if Some(span) == self.outline.attachments => self.attachments(stream, span, record),
            block::METADATA | block::ATTACHMENTS => Err(corrupt("a function's metadata is not in its usual place")),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn append(&mut self, op: Op, ty: Type) {
        if self.is_block_ended {
            self.block = self.body.append_block();
        }
        let inst = self.body.append(self.block, op, ty, &self.operands, self.place);
        self.insts.push(inst);
        self.is_block_ended = op.is_terminator();
        if ty != Type::VOID {
            self.values.push(Slot { value: inst.into(), ty });
        }
        if std::mem::take(&mut self.uses_stand_in) {
            self.incomplete_insts.push(inst);
        }
    }

    fn finish(&mut self) -> Result<()> {
        if !self.is_block_ended || self.body.blocks.len() != self.outline.head.block_count as usize {
            return Err(corrupt("a function does not have the blocks that it declares"));
        }
        if !self.bundles.is_empty() {
            return Err(corrupt("an operand bundle has no call"));
        }
        self.replace_stand_ins()?;
        let (module, body) = (self.module, &mut self.body);
        let mut dropped = std::mem::take(&mut self.debug_calls);
        dropped.retain(|&(call, intrinsic)| !intrinsic.convert(module, body, call));
        if !dropped.is_empty() {
            let is_kept = |inst: &mut InstId| dropped.binary_search_by_key(inst, |entry| entry.0).is_err();
            body.blocks.iter_mut().for_each(|block| block.insts.retain(is_kept));
        }
        if self.tables.has_old_intrinsics {
            upgrade::intrinsic_calls(module, body);
        }
        if self.measures.has_dropped_expressions || self.tables.measures.has_dropped_expressions {
            upgrade::expand_constants(module, body);
        }
        Ok(())
    }
}

/// Operands. Most are written as their distance back from the id that the next result will get.
impl FunctionReader<'_> {
    #[inline(always)]
    pub fn absolute(&self, distance: u64) -> u64 {
        ((self.tables.values.len() + self.values.len()) as u32).wrapping_sub(distance as u32).into()
    }

    /// `None` if the value is still to come.
    #[inline(always)]
    pub fn slot(&self, id: u64) -> Option<Slot> {
        nested_entry(&self.tables.values, &self.values, id)
    }

    #[inline(always)]
    pub fn value(&mut self, id: u64) -> Result<Value> {
        match self.slot(id) {
            Some(slot) if slot.value.as_literal().is_none() => Ok(slot.value),
            _ => self.stand_in(id),
        }
    }

    /// A value that is still to come is, for now, the parameter whose number is its index in `values`. No real
    /// parameter has so high a number.
    fn stand_in(&mut self, id: u64) -> Result<Value> {
        let index = id.checked_sub(self.tables.values.len() as u64).filter(|&index| index <= Value::MAX_PAYLOAD.into());
        self.uses_stand_in = true;
        index.map(|index| Value::param(index as u32)).ok_or_else(|| unknown("value", id))
    }

    fn replace_stand_ins(&mut self) -> Result<()> {
        let param_count = self.body.param_types.len();
        let replace = |value: &mut Value| -> Result<()> {
            if let ValueKind::Param(index) = value.kind()
                && index as usize >= param_count
            {
                let slot = self.values.get(index as usize);
                *value = slot.ok_or_else(|| corrupt("an operand is never defined"))?.value;
            }
            Ok(())
        };
        for &inst in &self.incomplete_insts {
            let place = self.body.place(inst);
            self.body.operands_mut(inst).iter_mut().try_for_each(replace).map_err(|error| error.at(place))?;
        }
        for &operand in &self.incomplete_metadata {
            match &mut self.body.metadata_operands[operand] {
                MetadataOperand::Value(value) => replace(value)?,
                MetadataOperand::ArgList(values) => values.iter_mut().try_for_each(replace)?,
                MetadataOperand::Module(_) => {}
            }
        }
        Ok(())
    }

    /// Takes an operand whose type the instruction implies.
    #[inline(always)]
    pub fn operand(&mut self, fields: &mut Fields) -> Result<()> {
        let value = self.value(self.absolute(fields.next()?))?;
        self.operands.push(value);
        Ok(())
    }

    /// Takes an operand, whose type follows it if it is still to come, and returns the type.
    #[inline(always)]
    pub fn typed_operand(&mut self, fields: &mut Fields) -> Result<Type> {
        let id = self.absolute(fields.next()?);
        let slot = match self.slot(id) {
            Some(slot) if slot.value.as_literal().is_none() => slot,
            _ => Slot { value: self.stand_in(id)?, ty: self.tables.ty(fields.next()?)? },
        };
        self.operands.push(slot.value);
        Ok(slot.ty)
    }

    #[inline(always)]
    pub fn block_operand(&mut self, id: u64) -> Result<()> {
        if id >= self.outline.head.block_count.into() {
            return Err(unknown("block", id));
        }
        self.operands.push(BlockId(id as u32).into());
        Ok(())
    }

    #[inline(always)]
    pub fn metadata(&self, id: u64) -> Result<MetadataSlot> {
        self.outline.metadata.get(self.tables, id)
    }

    #[inline]
    pub fn metadata_operand(&mut self, id: u64) -> Result<()> {
        let operand = match self.metadata(id)? {
            MetadataSlot::Node(node) => MetadataOperand::Module(node),
            MetadataSlot::Constant(_) | MetadataSlot::Local(_) => MetadataOperand::Value(self.wrapped_value(id)?),
            MetadataSlot::ArgList(start) => {
                let ids = Fields(&self.outline.metadata.arg_lists[start as usize..]).counted()?;
                self.budget.spend((ids.0.len() * size_of::<Value>()) as u64)?;
                MetadataOperand::ArgList(ids.0.iter().map(|&id| self.wrapped_value(id)).collect::<Result<_>>()?)
            }
            string @ MetadataSlot::String(_) => MetadataOperand::Module(string.materialize(self.module, self.place)?),
        };
        self.push_metadata(operand);
        Ok(())
    }

    #[inline(always)]
    fn push_metadata(&mut self, operand: MetadataOperand) {
        let id = self.body.metadata_operands.push(operand);
        self.operands.push(id.into());
        if self.uses_stand_in {
            self.incomplete_metadata.push(id);
        }
    }

    fn wrapped_value(&mut self, id: u64) -> Result<Value> {
        match self.metadata(id)? {
            MetadataSlot::Constant(constant) => Ok(constant.into()),
            MetadataSlot::Local(value) => self.value(value.into()),
            _ => Err(corrupt("an argument list holds something other than values")),
        }
    }
}

/// The records that say more about instructions which have been read already.
impl FunctionReader<'_> {
    #[inline(always)]
    fn location(&mut self, mut fields: Fields) -> Result<()> {
        let location = LocationFields {
            line: fields.narrow()?,
            column: fields.narrow()?,
            scope: self.metadata(fields.next()?.wrapping_sub(1))?.node()?,
            inlined_at: fields.next()?.checked_sub(1).map(|id| self.metadata(id)?.node()).transpose()?,
            is_implicit_code: fields.optional() != 0,
            atom_group: fields.optional(),
            atom_rank: fields.optional() as u8,
        };
        if self.last_location.is_none() {
            self.body.locations.reserve(self.insts.capacity() / 2);
        }
        self.last_location = Some(self.body.locations.push(Location::Inline(location)));
        self.locate()
    }

    #[inline(always)]
    fn locate(&mut self) -> Result<()> {
        let &inst = self.insts.last().ok_or_else(|| corrupt("a location has no instruction"))?;
        self.body.set_location(inst, self.last_location);
        Ok(())
    }

    /// In bitcode, debug records follow the instruction that they stand before.
    fn debug_record(&mut self, code: u32, mut fields: Fields) -> Result<()> {
        if self.insts.is_empty() || !self.bundles.is_empty() {
            return Err(corrupt("a debug record has no instruction"));
        }
        let location = self.metadata(fields.next()?)?.node()?;
        if self.module.debug_node(location).is_none_or(|node| node.class != Class::Location) {
            return Err(corrupt("the location of a debug record is not a `DILocation`"));
        }
        self.operands.clear();
        let (record, ids): (DebugRecord, &[u64]) = match (code, fields.0) {
            (code::DEBUG_SIMPLE_VALUE, &[variable, expression, distance]) => {
                let value = self.value(self.absolute(distance))?;
                self.push_metadata(MetadataOperand::Value(value));
                (DebugRecord::Value, &[variable, expression])
            }
            (code::DEBUG_VALUE, &[variable, expression, value]) => (DebugRecord::Value, &[value, variable, expression]),
            (code::DEBUG_DECLARE, &[variable, expression, value]) => {
                (DebugRecord::Declare, &[value, variable, expression])
            }
            (code::DEBUG_DECLARE_VALUE, &[variable, expression, value]) => {
                (DebugRecord::DeclareValue, &[value, variable, expression])
            }
            (code::DEBUG_ASSIGN, &[variable, expression, value, id, address_expression, address]) => {
                (DebugRecord::Assign, &[value, variable, expression, id, address, address_expression])
            }
            (code::DEBUG_LABEL, label @ [_]) => (DebugRecord::Label, label),
            _ => return Err(corrupt("a debug record has the wrong number of fields")),
        };
        ids.iter().try_for_each(|&id| self.metadata_operand(id))?;
        self.uses_stand_in = false;
        let inst = self.body.create(Op::Debug(record), Type::VOID, &self.operands, self.place);
        let location = self.body.locations.push(Location::Node(location));
        self.body.set_location(inst, Some(location));
        let insts = &mut self.body.blocks[self.block].insts;
        let owner = std::mem::replace(insts.last_mut().expect("a block starts with its first instruction"), inst);
        insts.push(owner);
        Ok(())
    }

    fn attachments(&mut self, stream: &Stream, span: Span, record: &mut Record) -> Result<()> {
        let (mut is_first, mut previous) = (true, 0);
        stream.for_each_record(span, record, |_, record, _| {
            let mut fields = Fields(record.fields());
            if std::mem::take(&mut is_first) && is_of_function(fields.0) {
                return Ok(());
            }
            let index = fields.next()?;
            if index < std::mem::replace(&mut previous, index) || is_of_function(record.fields()) {
                return Err(corrupt("a function's attachments are out of order"));
            }
            let inst = entry(&self.insts, index, "instruction")?;
            while !fields.is_empty() {
                let attachment = read_attachment(&mut fields, self.tables, &self.outline.metadata)?;
                if Some(attachment.kind) == self.tables.location_kind {
                    let location = self.body.locations.push(Location::Node(attachment.node));
                    self.body.set_location(inst, Some(location));
                } else {
                    self.body.attach(inst, attachment);
                }
            }
            Ok(())
        })
    }

    fn names(&mut self, stream: &Stream, span: Span, record: &mut Record) -> Result<()> {
        let mut named = HashTable::with_capacity(span.size_bytes() / 6);
        stream.for_each_record(span, record, |code, record, _| {
            let mut fields = Fields(record.fields());
            let id = fields.next()?;
            let value = match code {
                value_name::VALUE => self.slot(id).map(|slot| slot.value),
                value_name::BLOCK => (id < self.body.blocks.len() as u64).then(|| BlockId(id as u32).into()),
                _ => None,
            };
            let is_local = |value: &Value| value.as_constant().is_none() && value.as_literal().is_none();
            let value = value.filter(is_local).ok_or_else(|| corrupt("a name belongs to nothing"))?;
            let name = fields.bytes();
            let hash = FxBuildHasher.hash_one(&name[..]);
            if named.find(hash, |&(own, other)| own == hash && self.body.name(other) == &name[..]).is_some() {
                return Err(corrupt("two values have one name"));
            }
            named.insert_unique(hash, (hash, value), |entry| entry.0);
            self.body.set_name(value, &name);
            Ok(())
        })
    }
}

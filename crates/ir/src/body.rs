//! The body of a function: blocks, instructions, and side tables for what most passes never look at.
//!
//! A body refers to its module but the module never refers into a body, except by `blockaddress`. So bodies can be
//! read, changed and dropped independently.

use smallvec::SmallVec;

use crate::{
    Attachment, BlockId, CallId, CallSite, Id, Inst, InstId, MetadataId, MetadataOperandId, Module, Op, Place, Table,
    Type, Value, ValueKind, define_id,
};

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub param_types: Vec<Type>,
    /// The blocks that are in the function, in order. The first is the entry.
    pub layout: Vec<BlockId>,
    pub blocks: Table<BlockId, Block>,
    /// Every instruction that was ever made; only those that a block lists are in the function.
    pub insts: Table<InstId, Inst>,
    pub calls: Table<CallId, CallSite>,
    pub metadata_operands: Table<MetadataOperandId, MetadataOperand>,
    pub locations: Table<LocationId, Location>,
    /// Operand lists, each after its length.
    operands: Vec<Value>,
    places: Table<InstId, Place>,
    /// As long as the last instruction that has a location needs it to be.
    inst_locations: Table<InstId, Option<LocationId>>,
    /// Sorted by instruction.
    attachments: Vec<(InstId, Attachment)>,
    names: LocalNames,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: SmallVec<[InstId; 8]>,
}

/// An operand of type `metadata`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MetadataOperand {
    Module(MetadataId),
    /// A constant, a parameter or an instruction, as in `metadata i32 %x`.
    Value(Value),
    /// `!DIArgList(...)`.
    ArgList(Box<[Value]>),
}

define_id! {
    pub struct LocationId = "location"
}

/// The `!dbg` of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Node(MetadataId),
    /// The fields of a `!DILocation` that is not distinct. Bitcode has millions of these, and no node for them.
    Inline(LocationFields),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocationFields {
    pub line: u32,
    pub column: u16,
    pub scope: MetadataId,
    pub inlined_at: Option<MetadataId>,
    pub is_implicit_code: bool,
    pub atom_group: u64,
    pub atom_rank: u8,
}

impl Body {
    pub fn new(param_types: &[Type]) -> Self {
        Self { param_types: param_types.to_vec(), ..Self::default() }
    }

    /// Makes room for about `insts` more instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.places.reserve(insts);
        self.operands.reserve(insts * 4);
    }

    /// Adds an empty block at the end of the function.
    pub fn append_block(&mut self) -> BlockId {
        let block = self.blocks.push(Block::default());
        self.layout.push(block);
        block
    }

    /// Makes an instruction that is in no block yet.
    #[inline]
    pub fn create(&mut self, op: Op, ty: Type, operands: &[Value], place: Place) -> InstId {
        let operands = self.store_operands(operands);
        self.places.push(place);
        self.insts.push(Inst { op, ty, operands })
    }

    #[inline]
    pub fn append(&mut self, block: BlockId, op: Op, ty: Type, operands: &[Value], place: Place) -> InstId {
        let inst = self.create(op, ty, operands, place);
        self.blocks[block].insts.push(inst);
        inst
    }

    #[inline]
    fn store_operands(&mut self, operands: &[Value]) -> u32 {
        self.operands.push(Value(operands.len() as u32));
        let start = self.operands.len() as u32;
        self.operands.extend(operands.iter().copied());
        start
    }

    #[inline]
    fn operand_range(&self, inst: InstId) -> std::ops::Range<usize> {
        let start = self.insts[inst].operands as usize;
        start..start + self.operands[start - 1].0 as usize
    }

    #[inline]
    pub fn operands(&self, inst: InstId) -> &[Value] {
        &self.operands[self.operand_range(inst)]
    }

    #[inline]
    pub fn operands_mut(&mut self, inst: InstId) -> &mut [Value] {
        let range = self.operand_range(inst);
        &mut self.operands[range]
    }

    /// Replaces the operand list by one of any length.
    pub fn set_operands(&mut self, inst: InstId, operands: &[Value]) {
        self.insts[inst].operands = self.store_operands(operands);
    }

    /// Rewrites every operand of every instruction, those wrapped in metadata included.
    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        for inst in self.insts.ids() {
            self.operands_mut(inst).iter_mut().for_each(|value| *value = map(*value));
        }
        for operand in self.metadata_operands.iter_mut() {
            match operand {
                MetadataOperand::Module(_) => {}
                MetadataOperand::Value(value) => *value = map(*value),
                MetadataOperand::ArgList(values) => values.iter_mut().for_each(|value| *value = map(*value)),
            }
        }
    }

    /// The type of a value. Literals have none, and count as `void`.
    #[inline]
    pub fn type_of(&self, module: &Module, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst].ty,
            ValueKind::Constant(constant) => module.constants[constant].ty,
            ValueKind::Param(index) => self.param_types[index as usize],
            ValueKind::Block(_) => Type::LABEL,
            ValueKind::Metadata(_) => Type::METADATA,
            ValueKind::Literal(_) => Type::VOID,
        }
    }

    /// Every instruction of the function, in order.
    pub fn all_insts(&self) -> impl Iterator<Item = InstId> {
        self.layout.iter().flat_map(|&block| self.blocks[block].insts.iter().copied())
    }

    #[inline]
    pub fn terminator(&self, block: BlockId) -> Option<InstId> {
        self.blocks[block].insts.last().copied().filter(|&last| self.insts[last].op.is_terminator())
    }

    /// The targets of the block's terminator, once for each edge.
    #[inline]
    pub fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> + Clone {
        let operands = self.terminator(block).map_or(&[][..], |last| match self.insts[last].op.call_id() {
            Some(call) => &self.operands(last)[self.calls[call].argument_count as usize + 1..],
            None => self.operands(last),
        });
        operands.iter().filter_map(|value| value.as_block())
    }

    /// The callee and arguments of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn as_call(&self, inst: InstId) -> Option<Call<'_>> {
        let site = &self.calls[self.insts[inst].op.call_id()?];
        let operands = self.operands(inst);
        Some(Call { site, callee: operands[0], arguments: &operands[1..=site.argument_count as usize] })
    }

    #[inline]
    pub fn place(&self, inst: InstId) -> Place {
        self.places[inst]
    }

    /// Moves every place on by `bytes`, for a body whose input now follows others.
    pub fn shift_places(&mut self, bytes: usize) {
        self.places.iter_mut().for_each(|place| *place = place.shifted(bytes));
    }

    /// Forgets where the instructions were read, for a body that moves to another module.
    pub fn clear_places(&mut self) {
        self.places.fill(Place::NOWHERE);
    }

    #[inline]
    pub fn location(&self, inst: InstId) -> Option<LocationId> {
        *self.inst_locations.get(inst)?
    }

    #[inline]
    pub fn set_location(&mut self, inst: InstId, location: Option<LocationId>) {
        if inst.index() >= self.inst_locations.len() {
            self.inst_locations.resize(inst.index() + 1, None);
        }
        self.inst_locations[inst] = location;
    }

    /// The instruction's metadata other than `!dbg`, in the order of attachment.
    pub fn attachments(&self, inst: InstId) -> impl Iterator<Item = Attachment> {
        let start = self.attachments.partition_point(|&(other, _)| other < inst);
        self.attachments[start..].iter().take_while(move |&&(other, _)| other == inst).map(|entry| entry.1)
    }

    /// Every attachment in the body, sorted by instruction.
    pub fn all_attachments(&self) -> &[(InstId, Attachment)] {
        &self.attachments
    }

    pub fn attachments_mut(&mut self) -> impl Iterator<Item = &mut Attachment> {
        self.attachments.iter_mut().map(|entry| &mut entry.1)
    }

    pub fn retain_attachments(&mut self, mut keep: impl FnMut(InstId, Attachment) -> bool) {
        self.attachments.retain(|&(inst, attachment)| keep(inst, attachment));
    }

    /// Attaches metadata, in place of any of the same kind. Quickest in the order of the instructions.
    #[inline]
    pub fn attach(&mut self, inst: InstId, attachment: Attachment) {
        let end = match self.attachments.last() {
            Some(&(last, _)) if last > inst => self.attachments.partition_point(|&(other, _)| other <= inst),
            _ => self.attachments.len(),
        };
        let mut own = self.attachments[..end].iter_mut().rev().take_while(|entry| entry.0 == inst);
        match own.find(|entry| entry.1.kind == attachment.kind) {
            Some(entry) => entry.1 = attachment,
            None => self.attachments.insert(end, (inst, attachment)),
        }
    }

    /// The name of an instruction, parameter or block; empty if it is only numbered.
    pub fn name(&self, value: Value) -> &[u8] {
        let span = LocalNames::slot(value).and_then(|(table, index)| self.names.spans[table].get(index));
        span.map_or(&[], |&(start, end)| &self.names.bytes[start as usize..end as usize])
    }

    /// Names an instruction, parameter or block. The caller keeps names distinct.
    pub fn set_name(&mut self, value: Value, name: &[u8]) {
        let (table, index) = LocalNames::slot(value).expect("only local values have names");
        let LocalNames { bytes, spans } = &mut self.names;
        if index >= spans[table].len() {
            spans[table].resize(index + 1, (0, 0));
        }
        spans[table][index] = (bytes.len() as u32, (bytes.len() + name.len()) as u32);
        bytes.extend_from_slice(name);
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub site: &'a CallSite,
    pub callee: Value,
    pub arguments: &'a [Value],
}

/// Local names are kept here and not interned: they are many, and die with the body.
#[derive(Clone, Debug, Default)]
struct LocalNames {
    bytes: Vec<u8>,
    spans: [Vec<(u32, u32)>; 3],
}

impl LocalNames {
    fn slot(value: Value) -> Option<(usize, usize)> {
        match value.kind() {
            ValueKind::Inst(inst) => Some((0, inst.index())),
            ValueKind::Param(index) => Some((1, index as usize)),
            ValueKind::Block(block) => Some((2, block.index())),
            _ => None,
        }
    }
}

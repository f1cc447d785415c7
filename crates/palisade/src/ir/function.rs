//! Looking into the body of a function.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use palisade_ir as raw;

use super::handle::{Owner, check};
use super::operation::{access_of, flags_of};
use super::{AttributeSlot, Block, Flag, Global, Metadata, Operation, Ordering, Type, Value};
use crate::ext::Record;
use crate::{Module, Result};

/// The body of a function.
pub struct Function<'m> {
    pub(super) module: &'m Module,
    pub(super) id: raw::GlobalId,
    pub(super) body: Cow<'m, raw::Body>,
    /// What an editor has done and not yet carried through the body, so that each edit takes constant time.
    pub(super) replaced: HashMap<raw::Value, raw::Value>,
    pub(super) removed: HashSet<raw::InstId>,
}

/// One instruction of a [`Function`].
#[derive(Clone, Copy)]
pub struct Instruction<'f> {
    function: &'f Function<'f>,
    id: raw::InstId,
}

impl Module {
    /// The body of a function; `None` for a declaration or any other global.
    ///
    /// A body that is still in the source is read now, and is not kept: a walk over a module needs memory for one
    /// function at a time, and threads may each take their own.
    pub fn function(&self, global: Global) -> Result<Option<Function<'_>>> {
        let id = self.raw_global(global);
        Ok(self.blame(self.ir.body(id))?.map(|body| Function::new(self, id, body)))
    }
}

impl<'m> Function<'m> {
    pub(crate) fn new(module: &'m Module, id: raw::GlobalId, body: Cow<'m, raw::Body>) -> Self {
        Self { module, id, body, replaced: HashMap::new(), removed: HashSet::new() }
    }

    /// The module that the function is in.
    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// The function as a global.
    pub fn global(&self) -> Global {
        self.module.global_handle(self.id)
    }

    /// A parameter, counted from 0.
    pub fn param(&self, index: usize) -> Value {
        assert!(index < self.body.param_types.len(), "the function has no parameter {index}");
        self.handle(raw::Value::param(index as u32))
    }

    /// Every parameter.
    pub fn params(&self) -> impl ExactSizeIterator<Item = Value> {
        (0..self.body.param_types.len()).map(|index| self.param(index))
    }

    /// Every block, the entry first.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.body.layout.iter().map(|&block| Block(self.owner(), block))
    }

    /// The instructions of one block, in order.
    pub fn instructions_in(&self, block: Block) -> impl DoubleEndedIterator<Item = Instruction<'_>> {
        let ids = self.body.blocks[self.raw_block(block)].insts.iter();
        ids.filter(|id| !self.removed.contains(id)).map(|&id| Instruction { function: self, id })
    }

    /// Every instruction, block by block.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.blocks().flat_map(|block| self.instructions_in(block))
    }

    /// The blocks that `block` may go on to, once for each edge.
    pub fn successors(&self, block: Block) -> Vec<Block> {
        let last = self.instructions_in(block).next_back().filter(|last| last.is_terminator());
        last.iter().flat_map(|last| last.operands()).filter_map(Value::as_block).collect()
    }

    /// The instruction that gives a value, if one does.
    pub fn instruction(&self, value: Value) -> Option<Instruction<'_>> {
        Some(Instruction { function: self, id: self.raw(value).as_inst()? })
    }

    /// The type of any operand.
    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_handle(self.body.type_of(&self.module.ir, self.raw(value)))
    }

    /// The name of a parameter, instruction or block, without `%`; empty if it only has a number.
    pub fn name(&self, value: impl Into<Value>) -> Cow<'_, str> {
        String::from_utf8_lossy(self.body.name(self.raw(value.into())))
    }

    /// The node or string that an operand of type `metadata` stands for.
    pub fn metadata_in(&self, value: Value) -> Option<Metadata> {
        let raw::MetadataOperand::Module(id) = self.body.metadata_operands[self.raw(value).as_metadata()?] else {
            return None;
        };
        Some(self.module.metadata_handle(id))
    }

    pub(super) fn owner(&self) -> Owner {
        self.module.library.owners.function(self.id)
    }

    pub(super) fn handle(&self, value: raw::Value) -> Value {
        value.as_constant().map_or(Value(self.owner(), value), |constant| self.module.constant_handle(constant))
    }

    #[track_caller]
    pub(super) fn raw(&self, value: Value) -> raw::Value {
        if value.is_constant() {
            return self.module.raw_constant(value).into();
        }
        check(value.0, self.owner(), "value");
        value.1
    }

    #[track_caller]
    pub(super) fn raw_block(&self, block: Block) -> raw::BlockId {
        check(block.0, self.owner(), "block");
        block.1
    }

    /// What stands for `value` after all replacements.
    pub(super) fn current(&self, mut value: raw::Value) -> raw::Value {
        while let Some(&next) = self.replaced.get(&value) {
            value = next;
        }
        value
    }
}

impl<'f> Instruction<'f> {
    /// The function that the instruction is in.
    pub fn function(self) -> &'f Function<'f> {
        self.function
    }

    /// The instruction as an operand, and as an [`Editor`](super::Editor) knows it.
    pub fn value(self) -> Value {
        self.function.handle(self.id.into())
    }

    /// What the instruction does.
    pub fn operation(self) -> Operation {
        Operation::of(self.function.module, self.op())
    }

    /// The word that starts it in text, such as `add`.
    pub fn keyword(self) -> &'static str {
        self.op().keyword()
    }

    /// The type of its result.
    pub fn ty(self) -> Type {
        self.function.type_of(self.value())
    }

    /// Whether it ends its block.
    pub fn is_terminator(self) -> bool {
        self.op().is_terminator()
    }

    /// Its operands, blocks included.
    pub fn operands(self) -> impl Iterator<Item = Value> + use<'f> {
        let operands = self.function.body.operands(self.id).iter().filter(|operand| operand.as_literal().is_none());
        operands.map(move |&operand| self.function.handle(self.function.current(operand)))
    }

    /// The indices of an `extractvalue` or an `insertvalue`.
    pub fn indices(self) -> impl Iterator<Item = u32> + use<'f> {
        self.function.body.operands(self.id).iter().filter_map(|operand| operand.as_literal())
    }

    /// The global that a call names.
    pub fn callee(self) -> Option<Global> {
        let (module, call) = (self.function.module, self.function.body.as_call(self.id)?);
        Some(module.global_handle(module.ir.as_global(self.function.current(call.callee))?))
    }

    /// The arguments of a call or of an extended instruction.
    pub fn arguments(self) -> impl Iterator<Item = Value> + use<'f> {
        let count = self.site().map_or(0, |site| site.argument_count as usize);
        self.operands().skip(self.op().call_id().is_some().into()).take(count)
    }

    /// Whether it has a flag.
    pub fn has_flag(self, flag: Flag) -> bool {
        let flags = flags_of(&mut self.op()).copied().or(self.site().map(|site| site.flags));
        flags.is_some_and(|flags| flags.contains(flag.raw()))
    }

    /// The alignment in bytes of an `alloca` or of an access to memory.
    pub fn alignment(self) -> Option<u64> {
        match self.op() {
            raw::Op::Alloca { align, .. } => Some(align.bytes()),
            mut op => access_of(&mut op).map(|access| access.align.bytes()),
        }
    }

    /// Whether it is a volatile access to memory.
    pub fn is_volatile(self) -> bool {
        access_of(&mut self.op()).is_some_and(|access| access.volatile)
    }

    /// The ordering of a `fence` or of an atomic access.
    pub fn ordering(self) -> Option<Ordering> {
        match self.op() {
            raw::Op::Fence(ordering, _) => Some(Ordering::of(ordering)),
            mut op => access_of(&mut op)?.ordering.map(Ordering::of),
        }
    }

    /// Whether a call or an extended instruction has the attribute with this keyword or key.
    pub fn has_attribute(self, slot: AttributeSlot, key: &str) -> bool {
        self.site().is_some_and(|site| self.function.module.list_has(site.attributes, slot, key))
    }

    /// The node that is attached under this kind, other than `dbg`.
    pub fn attachment(self, kind: &str) -> Option<Metadata> {
        let module = self.function.module;
        let mut attachments = self.function.body.attachments(self.id);
        let found = attachments.find(|attachment| module.ir.names[attachment.kind] == *kind.as_bytes())?;
        Some(module.metadata_handle(found.node))
    }

    /// The line, column and scope in the source program.
    pub fn debug_location(self) -> Option<(u32, u32, Metadata)> {
        let Function { module, body, .. } = self.function;
        let fields = module.ir.location_fields(body.locations[body.location(self.id)?])?;
        Some((fields.line, fields.column.into(), module.metadata_handle(fields.scope)))
    }

    /// The name of an extended instruction, without `@`.
    pub fn ext_name(self) -> Option<Cow<'f, str>> {
        Some(self.function.module.ir.names.lossy(self.site()?.ext.as_ref()?.name))
    }

    /// The constants of an extended instruction, as they are written.
    pub fn ext_constants(self) -> Option<Record> {
        Some(self.function.module.public_record(&self.site()?.ext.as_ref()?.constants))
    }

    pub(crate) fn id(self) -> raw::InstId {
        self.id
    }

    pub(crate) fn place(self) -> raw::Place {
        self.function.body.place(self.id)
    }

    fn op(self) -> raw::Op {
        self.function.body.insts[self.id].op
    }

    fn site(self) -> Option<&'f raw::CallSite> {
        Some(&self.function.body.calls[site_of(self.op())?])
    }
}

pub(super) fn site_of(op: raw::Op) -> Option<raw::CallId> {
    if let raw::Op::Ext(id) = op { Some(id) } else { op.call_id() }
}

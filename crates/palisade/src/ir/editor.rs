//! Changing the body of a function. The instructions that an editor can add are in `builder`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Deref;

use palisade_ir as raw;

use super::function::site_of;
use super::operation::{access_of, flags_of};
use super::{AttributeSlot, Block, Flag, Function, Global, Metadata, Ordering, Value};
use crate::{Error, ErrorKind, Module, Result};

/// A function that is being changed, with a position where new instructions go. It shows all that a [`Function`] does.
///
/// The position starts at the end of the last block.
pub struct Editor<'m> {
    function: Function<'m>,
    block: raw::BlockId,
    /// The instruction that new ones go before; `None` at the end of the block.
    before: Option<raw::InstId>,
    homes: raw::Table<raw::InstId, Option<raw::BlockId>>,
    /// Each name in use, with the last suffix that was tried after it.
    names: HashMap<Vec<u8>, u32>,
    removed_blocks: HashSet<raw::BlockId>,
    location: Option<raw::LocationId>,
}

impl Module {
    /// Changes the body of a function. A declaration becomes a definition, with one empty block to begin with.
    ///
    /// If `change` fails, the function stays as it was, and the handles that `change` made must not be used.
    pub fn edit<T>(&mut self, function: Global, change: impl FnOnce(&mut Editor<'_>) -> Result<T>) -> Result<T> {
        let id = self.raw_global(function);
        let header = &self.ir.globals[id];
        let Some(ty) = header.as_function().and(self.ir.types.as_function(header.value_type)) else {
            return Err(Error::new(ErrorKind::Usage, format!("{} is not a function", self.ir.display_global(id))));
        };
        let mut body = self.blame(self.ir.body(id))?.map_or_else(|| raw::Body::new(&ty.params), Cow::into_owned);
        let last = body.layout.last().copied().unwrap_or_else(|| body.append_block());
        let mut editor = Editor::new(Function::new(self, id, Cow::Owned(body)), last);
        let outcome = change(&mut editor)?;
        let body = editor.finish();
        self.ir_mut().set_body(id, body);
        Ok(outcome)
    }
}

impl<'m> Deref for Editor<'m> {
    type Target = Function<'m>;

    fn deref(&self) -> &Function<'m> {
        &self.function
    }
}

impl<'m> Editor<'m> {
    fn new(function: Function<'m>, block: raw::BlockId) -> Self {
        let body = &function.body;
        let mut homes = raw::Table::filled(body.insts.len(), None);
        for &block in &body.layout {
            body.blocks[block].insts.iter().for_each(|&inst| homes[inst] = Some(block));
        }
        let params = (0..body.param_types.len() as u32).map(raw::Value::param);
        let values =
            params.chain(body.layout.iter().map(|&block| block.into())).chain(body.all_insts().map(Into::into));
        let names = values.map(|value| body.name(value)).filter(|name| !name.is_empty());
        let names = names.map(|name| (name.to_vec(), 0)).collect();
        Self { function, block, before: None, homes, names, removed_blocks: HashSet::new(), location: None }
    }

    fn finish(mut self) -> raw::Body {
        let mut body = std::mem::take(self.body_mut());
        let Function { removed, replaced, .. } = &self.function;
        if !replaced.is_empty() {
            body.map_values(|value| self.current(value));
        }
        body.blocks.iter_mut().for_each(|block| block.insts.retain(|inst| !removed.contains(inst)));
        body.retain_attachments(|inst, _| !removed.contains(&inst));
        body
    }

    pub(super) fn body_mut(&mut self) -> &mut raw::Body {
        self.function.body.to_mut()
    }

    /// Adds an instruction at the position.
    pub(super) fn insert(&mut self, op: raw::Op, ty: raw::Type, operands: &[raw::Value]) -> Value {
        let (block, before, location) = (self.block, self.before, self.location);
        assert!(!self.removed_blocks.contains(&block), "the position is in a block that was removed");
        let body = self.body_mut();
        let inst = body.create(op, ty, operands, raw::Place::NOWHERE);
        body.set_location(inst, location);
        let insts = &mut body.blocks[block].insts;
        let index = before.and_then(|before| insts.iter().position(|&other| other == before));
        insts.insert(index.unwrap_or(insts.len()), inst);
        self.homes.push(Some(block));
        self.handle(inst.into())
    }

    #[track_caller]
    pub(super) fn raw_inst(&self, instruction: Value) -> raw::InstId {
        self.raw(instruction).as_inst().expect("this value must be an instruction")
    }

    /// Adds an empty block at the end of the function. The position stays where it is. The name may be empty.
    pub fn add_block(&mut self, name: &str) -> Block {
        let block = Block(self.owner(), self.body_mut().append_block());
        self.set_name(block, name);
        block
    }

    /// The block that the position is in.
    pub fn current_block(&self) -> Block {
        Block(self.owner(), self.block)
    }

    /// Moves the position to the end of a block.
    pub fn move_to_end(&mut self, block: Block) {
        (self.block, self.before) = (self.raw_block(block), None);
    }

    /// Moves the position to just before an instruction. What is added there gets its debug location.
    pub fn move_before(&mut self, instruction: Value) {
        let inst = self.raw_inst(instruction);
        self.block = self.homes[inst].expect("this instruction is no longer in the function");
        (self.before, self.location) = (Some(inst), self.body.location(inst));
    }

    /// Gives the instructions that are added from now on a place in the source program.
    pub fn set_debug_location(&mut self, line: u32, column: u16, scope: Metadata) {
        let scope = self.module.raw_metadata(scope);
        let fields = raw::LocationFields {
            line,
            column,
            scope,
            inlined_at: None,
            is_implicit_code: false,
            atom_group: 0,
            atom_rank: 0,
        };
        self.location = Some(self.body_mut().locations.push(raw::Location::Inline(fields)));
    }

    /// Names a parameter, instruction or block. A name that is taken gets a suffix, such as `.1`.
    pub fn set_name(&mut self, value: impl Into<Value>, name: &str) {
        let (value, stem) = (self.raw(value.into()), name.replace('\0', "").into_bytes());
        self.names.remove(self.function.body.name(value));
        let mut name = stem.clone();
        while self.names.contains_key(&name) {
            let last = self.names.entry(stem.clone()).or_default();
            *last += 1;
            name = [&stem, format!(".{last}").as_bytes()].concat();
        }
        self.body_mut().set_name(value, &name);
        self.names.extend((!name.is_empty()).then_some((name, 0)));
    }

    /// Makes every use of `old` a use of `new`, those that are added later in this edit included.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        let (old, new) = (self.raw(old), self.current(self.raw(new)));
        if old != new {
            self.function.replaced.entry(old).or_insert(new);
        }
    }

    /// Takes an instruction out of its block. Nothing may use it when the module is verified.
    pub fn remove(&mut self, instruction: Value) {
        let inst = self.raw_inst(instruction);
        self.function.removed.insert(inst);
    }

    /// Takes a block out of the function, with its instructions. No branch or phi may name it when the module is
    /// verified.
    pub fn remove_block(&mut self, block: Block) {
        let block = self.raw_block(block);
        self.function.removed.extend(self.function.body.blocks[block].insts.iter().copied());
        self.removed_blocks.insert(block);
        self.body_mut().layout.retain(|&other| other != block);
    }

    /// Changes one operand, counted as [`Instruction::operands`](super::Instruction::operands) does.
    pub fn set_operand(&mut self, instruction: Value, index: usize, operand: impl Into<Value>) {
        let (inst, operand) = (self.raw_inst(instruction), self.raw(operand.into()));
        let slot = self.body_mut().operands_mut(inst).get_mut(index).filter(|slot| slot.as_literal().is_none());
        *slot.expect("the instruction has no such operand") = operand;
    }

    /// Gives a phi one more value, for the edge from `block`.
    pub fn add_incoming(&mut self, phi: Value, value: Value, block: Block) {
        let inst = self.raw_inst(phi);
        assert!(matches!(self.body.insts[inst].op, raw::Op::Phi(_)), "this instruction must be a phi");
        let operands = [self.body.operands(inst), &[self.raw(value), self.raw(block.into())]].concat();
        self.body_mut().set_operands(inst, &operands);
    }

    /// Drops what a phi has for the edges from `block`.
    pub fn remove_incoming(&mut self, phi: Value, block: Block) {
        let (inst, block) = (self.raw_inst(phi), self.raw(block.into()));
        assert!(matches!(self.body.insts[inst].op, raw::Op::Phi(_)), "this instruction must be a phi");
        let pairs = self.body.operands(inst).chunks(2).filter(|pair| self.current(pair[1]) != block);
        let operands: Vec<_> = pairs.flatten().copied().collect();
        self.body_mut().set_operands(inst, &operands);
    }

    fn op_mut(&mut self, instruction: Value) -> &mut raw::Op {
        let inst = self.raw_inst(instruction);
        &mut self.body_mut().insts[inst].op
    }

    /// Sets or clears a flag.
    pub fn set_flag(&mut self, instruction: Value, flag: Flag, on: bool) {
        let flags = match site_of(*self.op_mut(instruction)) {
            Some(site) => &mut self.body_mut().calls[site].flags,
            None => flags_of(self.op_mut(instruction)).expect("this instruction takes no flags"),
        };
        // `inbounds` implies `nusw`.
        let is_both = matches!((flag, on), (Flag::InBounds, true) | (Flag::Nusw, false));
        flags.set(if is_both { raw::Flags::INBOUNDS | raw::Flags::NUSW } else { flag.raw() }, on);
    }

    fn access_mut(&mut self, instruction: Value) -> &mut raw::Access {
        access_of(self.op_mut(instruction)).expect("this instruction must access memory")
    }

    /// Sets the alignment in bytes of an `alloca` or of an access to memory. It must be a power of two.
    pub fn set_alignment(&mut self, instruction: Value, bytes: u64) {
        match self.op_mut(instruction) {
            raw::Op::Alloca { align, .. } => *align = super::global::align(bytes),
            _ => self.access_mut(instruction).align = super::global::align(bytes),
        }
    }

    /// Makes an access to memory volatile, or not.
    pub fn set_volatile(&mut self, instruction: Value, on: bool) {
        self.access_mut(instruction).volatile = on;
    }

    /// Makes an access to memory atomic.
    pub fn set_ordering(&mut self, instruction: Value, ordering: Ordering) {
        self.access_mut(instruction).ordering = Some(ordering.raw());
    }

    /// Adds attributes to a call or an extended instruction. They are written as in text: `nounwind memory(none)`.
    pub fn add_attributes(&mut self, instruction: Value, slot: AttributeSlot, text: &str) -> Result<()> {
        let site = site_of(*self.op_mut(instruction)).expect("this instruction takes no attributes");
        self.body_mut().calls[site].attributes = self.module.list_with(self.body.calls[site].attributes, slot, text)?;
        Ok(())
    }

    /// Attaches a node to an instruction, in place of any of that kind. `None` only removes it.
    pub fn attach(&mut self, instruction: Value, kind: &str, node: Option<Metadata>) -> Result<()> {
        let (inst, name) = (self.raw_inst(instruction), self.module.metadata_name(kind)?);
        let (node, body) = (node.map(|node| self.module.raw_metadata(node)), self.body_mut());
        match node {
            _ if kind == "dbg" => {
                let location = node.map(|node| body.locations.push(raw::Location::Node(node)));
                body.set_location(inst, location);
            }
            Some(node) => body.attach(inst, raw::Attachment { kind: name, node }),
            None => body.retain_attachments(|other, attachment| other != inst || attachment.kind != name),
        }
        Ok(())
    }
}

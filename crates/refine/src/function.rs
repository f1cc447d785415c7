//! A function to check, and how messages name its parts.

use std::borrow::Cow;

use palisade_ir::{
    AttrListData, AttrSetData, BlockId, Body, Error, GlobalId, InstId, Module, Result, Type, Value, display_name,
};
use rustc_hash::FxHashMap;

pub struct Function<'a> {
    pub module: &'a Module,
    pub id: GlobalId,
    pub body: Cow<'a, Body>,
    /// The numbers that the text form gives to what has no name.
    numbers: FxHashMap<Value, usize>,
    blocks: FxHashMap<InstId, BlockId>,
}

impl<'a> Function<'a> {
    /// The module must be valid.
    pub fn new(module: &'a Module, id: GlobalId) -> Result<Self> {
        let body = module.body(id)?;
        let body = body.ok_or_else(|| Error::invalid(format!("{} has no body", module.display_global(id))))?;
        let mut locals: Vec<_> = (0..body.param_types.len() as u32).map(Value::param).collect();
        let mut blocks = FxHashMap::default();
        for &block in &body.layout {
            let insts = body.blocks[block].insts.iter().copied();
            blocks.extend(insts.clone().map(|inst| (inst, block)));
            locals.push(block.into());
            locals.extend(insts.filter(|&inst| body.insts[inst].ty != Type::VOID).map(Value::from));
        }
        let numbers = locals.into_iter().filter(|&local| body.name(local).is_empty()).zip(0..).collect();
        Ok(Self { module, id, body, numbers, blocks })
    }

    pub fn attribute_list(&self) -> &'a AttrListData {
        &self.module.attributes[self.module.globals[self.id].as_function().expect("it has a body").attributes]
    }

    pub fn attributes(&self) -> &'a AttrSetData {
        &self.module.attributes[self.attribute_list().function]
    }

    pub fn param_attributes(&self, index: usize) -> &'a AttrSetData {
        &self.module.attributes[self.attribute_list().param(index)]
    }

    pub fn result_type(&self) -> Type {
        self.module.types.as_function(self.module.globals[self.id].value_type).expect("a function type").result
    }

    pub fn block_of(&self, inst: InstId) -> Option<BlockId> {
        self.blocks.get(&inst).copied()
    }

    /// A parameter, block or result, as the text form has it.
    pub fn name(&self, local: Value) -> String {
        match self.numbers.get(&local) {
            Some(number) => format!("%{number}"),
            None => display_name('%', self.body.name(local)).to_string(),
        }
    }

    /// Where an instruction is, as the end of a sentence.
    pub fn locate(&self, inst: InstId) -> String {
        let (op, block) = (self.body.insts[inst].op, self.name(self.blocks[&inst].into()));
        match self.body.as_call(inst).and_then(|call| self.module.as_global(call.callee)) {
            _ if self.body.insts[inst].ty != Type::VOID => format!("at {}", self.name(inst.into())),
            Some(callee) => format!("at the call of {} in block {block}", self.module.display_global(callee)),
            None => format!("at `{}` in block {block}", op.keyword()),
        }
    }
}

//! Function bodies: their blocks, and the names and numbers of their values.

use palisade_ir::{
    BlockId, Body, Error, Function, GlobalId, InstId, MetadataOperand, Result, Table, Type, Value, ValueKind,
};

use super::printer::{Label, Printer, put};

/// The number of each value that has no name.
#[derive(Default)]
pub struct Slots {
    params: Vec<u32>,
    blocks: Table<BlockId, u32>,
    insts: Table<InstId, u32>,
}

/// The slot of a value that is not in the function.
const NO_SLOT: u32 = u32::MAX;

impl Slots {
    fn of(body: &Body) -> Self {
        let mut next = 0..;
        let mut slot =
            |value: Value| if body.name(value).is_empty() { next.next().unwrap_or(NO_SLOT) } else { NO_SLOT };
        let params = (0..body.param_types.len() as u32).map(|index| slot(Value::param(index))).collect();
        let mut blocks = Table::filled(body.blocks.len(), NO_SLOT);
        let mut insts = Table::filled(body.insts.len(), NO_SLOT);
        for &block in &body.layout {
            blocks[block] = slot(block.into());
            for &inst in body.blocks[block].insts.iter().filter(|&&inst| body.insts[inst].ty != Type::VOID) {
                insts[inst] = slot(inst.into());
            }
        }
        Self { params, blocks, insts }
    }

    fn get(&self, value: Value) -> Option<u32> {
        let slot = match value.kind() {
            ValueKind::Inst(inst) => self.insts.get(inst),
            ValueKind::Block(block) => self.blocks.get(block),
            ValueKind::Param(index) => self.params.get(index as usize),
            _ => None,
        };
        slot.copied().filter(|&slot| slot != NO_SLOT)
    }
}

impl Printer<'_> {
    pub fn function(&mut self, id: GlobalId, function: &Function) -> Result<()> {
        let Some(body) = self.module.body(id)? else {
            self.function_header(id, function, None);
            put!(self, "\n");
            return Ok(());
        };
        self.slots = Slots::of(&body);
        self.in_variadic_function =
            self.module.types.as_function(self.module.globals[id].value_type).is_some_and(|ty| ty.variadic);
        self.function_header(id, function, Some(&body));
        put!(self, " {\n");
        for (index, &block) in body.layout.iter().enumerate() {
            if index > 0 || !body.name(block.into()).is_empty() {
                put!(self, if index > 0 { "\n" } else { "" });
                self.local_name(&body, block.into());
                put!(self, ":\n");
            }
            body.blocks[block].insts.iter().for_each(|&inst| self.statement(&body, inst));
        }
        put!(self, "}\n");
        Ok(())
    }

    /// The name or number of a parameter, block or instruction, without its sigil.
    pub fn local_name(&mut self, body: &Body, value: Value) {
        match (self.slots.get(value), body.name(value)) {
            (Some(slot), _) => put!(self, slot),
            (None, []) => self.fail(Error::invalid("an operand is not part of the function that uses it")),
            (None, name) => put!(self, Label(name)),
        }
    }

    /// The label of a block of any function, without its sigil.
    #[inline(never)]
    pub fn foreign_label(&mut self, function: GlobalId, block: BlockId) {
        if !self.labels.contains_key(&function) {
            let labels = match self.module.body(function) {
                Ok(body) => body.map_or(Vec::new(), |body| labels(&body)),
                Err(error) => {
                    self.fail(error);
                    Vec::new()
                }
            };
            self.labels.insert(function, labels);
        }
        match self.labels[&function].get(block.0 as usize).filter(|label| !label.is_empty()) {
            Some(label) => self.out.extend_from_slice(label),
            None => self.fail(Error::invalid("a blockaddress names a block that its function lacks")),
        }
    }

    pub fn value(&mut self, body: &Body, value: Value) {
        match value.kind() {
            ValueKind::Constant(constant) => put!(self, constant),
            ValueKind::Literal(number) => put!(self, number),
            ValueKind::Metadata(operand) => match &body.metadata_operands[operand] {
                MetadataOperand::Module(id) => put!(self, *id),
                MetadataOperand::Value(value) => self.typed_value(body, *value),
                MetadataOperand::ArgList(values) => {
                    put!(self, "!DIArgList(");
                    self.typed_values(body, values);
                    put!(self, ")");
                }
            },
            ValueKind::Inst(_) | ValueKind::Param(_) | ValueKind::Block(_) => {
                put!(self, "%");
                self.local_name(body, value);
            }
        }
    }

    /// A value after its type. A literal has none.
    pub fn typed_value(&mut self, body: &Body, value: Value) {
        if value.as_literal().is_none() {
            put!(self, body.type_of(self.module, value), " ");
        }
        self.value(body, value);
    }

    pub fn typed_values(&mut self, body: &Body, values: &[Value]) {
        self.commas(values, |printer, &value| printer.typed_value(body, value));
    }
}

/// The spelling of each block's label; empty for a block that is not in the function.
fn labels(body: &Body) -> Vec<Vec<u8>> {
    let slots = Slots::of(body);
    let label = |block: BlockId| match (slots.get(block.into()), body.name(block.into())) {
        (Some(slot), _) => slot.to_string().into(),
        (None, []) => Vec::new(),
        (None, name) => palisade_ir::display_name('%', name).to_string()[1..].into(),
    };
    body.blocks.ids().map(label).collect()
}

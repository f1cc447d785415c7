//! Keeps debug records true as code changes. Where a variable's value is lost, a record says so with poison.

use palisade_ir::{DebugRecord, InstId, Metadata, MetadataOperand, Op, Type, Value};

use crate::function::Function;

const DW_OP_DEREF: u64 = 0x06;
const DW_OP_LLVM_FRAGMENT: u64 = 0x1000;

/// Where a `#dbg_assign` has the address that was stored to.
const ASSIGNED_ADDRESS: usize = 4;

impl Function<'_> {
    pub fn is_record(&self, inst: InstId) -> bool {
        matches!(self.op(inst), Op::Debug(_))
    }

    /// Whether the expression of a `#dbg_declare` means the same in a `#dbg_value` of what its address holds.
    pub fn declares_content(&self, declare: InstId) -> bool {
        let operand = self.body.operands(declare)[2].as_metadata().map(|id| &self.body.metadata_operands[id]);
        let Some(&MetadataOperand::Module(id)) = operand else { return false };
        self.module.debug_node(id).is_some_and(|expression| {
            let elements: Vec<u64> = expression.elements().take(4).collect();
            matches!(elements[..], [] | [DW_OP_DEREF] | [DW_OP_LLVM_FRAGMENT, _, _])
        })
    }

    /// A record that the variable of `declare` now has this value.
    pub fn record_value(&mut self, declare: InstId, value: Value) -> InstId {
        let wrapped = self.body.metadata_operands.push(MetadataOperand::Value(value)).into();
        let &[_, variable, expression] = self.body.operands(declare) else { unreachable!("a verified record") };
        self.create(Op::Debug(DebugRecord::Value), Type::VOID, &[wrapped, variable, expression], declare)
    }

    /// Prepares a record for a place that other paths reach too: its variable becomes unknown there.
    pub fn widen_record(&mut self, record: InstId) {
        match self.op(record) {
            Op::Debug(DebugRecord::Value) => self.forget(record, 0),
            Op::Debug(DebugRecord::Assign) => [0, ASSIGNED_ADDRESS].into_iter().for_each(|at| self.forget(record, at)),
            Op::Debug(DebugRecord::Label) => self.remove(record),
            // A declaration holds for the whole scope, wherever it stands.
            _ => {}
        }
    }

    fn forget(&mut self, record: InstId, position: usize) {
        let Some(id) = self.body.operands(record)[position].as_metadata() else { return };
        let unknown = |&value: &Value| Value::from(self.module.constants.poison(self.type_of(value)));
        let operand = match &self.body.metadata_operands[id] {
            MetadataOperand::Value(value) => MetadataOperand::Value(unknown(value)),
            MetadataOperand::ArgList(values) => MetadataOperand::ArgList(values.iter().map(unknown).collect()),
            MetadataOperand::Module(node) => match self.module.metadata[*node] {
                Metadata::Constant(constant) => MetadataOperand::Value(unknown(&constant.into())),
                _ => return,
            },
        };
        // Other records may share the old operand.
        self.body.operands_mut(record)[position] = self.body.metadata_operands.push(operand).into();
    }
}

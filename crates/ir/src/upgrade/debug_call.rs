//! Calls of `llvm.dbg.*`, which become debug records.

use smallvec::SmallVec;

use crate::debug_info::{Class, Key, Node, operand_count};
use crate::{Body, Data, DebugRecord, InstId, Metadata, MetadataOperand, Module, Op, Type, Value, keyword_enum};

const DW_OP_DEREF: u64 = 0x06;
const DW_OP_STACK_VALUE: u64 = 0x9f;
const DW_OP_LLVM_FRAGMENT: u64 = 0x1000;

keyword_enum! {
    /// A module keeps no declaration of these.
    pub enum DebugIntrinsic {
        Value = "llvm.dbg.value", Declare = "llvm.dbg.declare", Assign = "llvm.dbg.assign",
        Label = "llvm.dbg.label", Addr = "llvm.dbg.addr",
    }
}

impl DebugIntrinsic {
    /// Turns `call`, which has its location already, into a record. Its callee is not looked at. Returns `false` if
    /// no record can say the same; the caller then leaves the instruction out of its block.
    #[must_use]
    pub fn convert(self, module: &Module, body: &mut Body, call: InstId) -> bool {
        let Some((record, operands)) = self.record(module, body, call) else {
            body.insts[call].op = Op::Unreachable;
            body.set_operands(call, &[]);
            return false;
        };
        body.insts[call].op = Op::Debug(record);
        body.insts[call].ty = Type::VOID;
        body.set_operands(call, &operands);
        true
    }

    fn record(self, module: &Module, body: &mut Body, call: InstId) -> Option<(DebugRecord, SmallVec<[Value; 6]>)> {
        body.location(call)?;
        let mut operands = SmallVec::<[Value; 6]>::from_slice(body.as_call(call)?.arguments);
        let record = match (self, operands.len()) {
            (Self::Value, 3) => DebugRecord::Value,
            (Self::Value, 4) => {
                let offset = module.constants[operands.remove(1).as_constant()?].as_signed()?;
                (offset == 0).then_some(DebugRecord::Value)?
            }
            (Self::Declare, 3) => DebugRecord::Declare,
            (Self::Assign, 6) => DebugRecord::Assign,
            (Self::Label, 1) => DebugRecord::Label,
            (Self::Addr, 3) => {
                let MetadataOperand::Module(id) = body.metadata_operands[operands[2].as_metadata()?] else {
                    return None;
                };
                let expression = module.metadata.add(dereferenced(module.debug_node(id)?), body.place(call));
                operands[2] = body.metadata_operands.push(MetadataOperand::Module(expression)).into();
                DebugRecord::Value
            }
            _ => return None,
        };
        operands.iter().all(|operand| operand.as_metadata().is_some()).then_some((record, operands))
    }
}

/// The expression with one more load, placed before the operations that must come last.
fn dereferenced(expression: Node<'_>) -> Metadata {
    let mut elements: Vec<u64> = expression.elements().collect();
    let mut end = 0;
    while elements.get(end).is_some_and(|&operation| !matches!(operation, DW_OP_STACK_VALUE | DW_OP_LLVM_FRAGMENT)) {
        end += 1 + operand_count(elements[end]);
    }
    elements.insert(end.min(elements.len()), DW_OP_DEREF);
    let elements: Vec<Data> = elements.into_iter().map(Data::Number).collect();
    Class::Expression.node(false, [(Key::Elements, Data::list(elements))])
}

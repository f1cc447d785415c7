//! `dead-code`: removes what no effect depends on, cycles of phis included. Debug records keep nothing alive.

use palisade_ir::{InstId, MetadataOperand, Op, Table, Value};

use crate::effects::Freedom;
use crate::function::Function;

pub fn run(function: &mut Function) {
    let insts = function.insts_in_order();
    let mut is_live = Table::<InstId, bool>::filled(function.body.insts.len(), false);
    let mut pending: Vec<InstId> = insts.iter().copied().filter(|&it| function.freedom(it) == Freedom::Fixed).collect();
    while let Some(inst) = pending.pop() {
        if !std::mem::replace(&mut is_live[inst], true) && !matches!(function.op(inst), Op::Debug(_)) {
            pending.extend(function.body.operands(inst).iter().filter_map(|&operand| defining(function, operand)));
        }
    }
    insts.into_iter().filter(|&inst| !is_live[inst]).for_each(|inst| function.remove(inst));
    function.commit();
}

/// The instruction behind an operand, which a call may have wrapped in metadata.
pub fn defining(function: &Function, operand: Value) -> Option<InstId> {
    match operand.as_metadata().map(|id| &function.body.metadata_operands[id]) {
        Some(MetadataOperand::Value(wrapped)) => wrapped.as_inst(),
        _ => operand.as_inst(),
    }
}

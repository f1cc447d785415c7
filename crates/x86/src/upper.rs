//! Clears the upper halves of the `ymm` registers before control passes to code that may use SSE, which runs
//! slowly while they are in use. No vector register survives a call, so only wide arguments and results stand in
//! the way.

use palisade_codegen::frame::kind_of;
use palisade_codegen::lir::{BlockId, Ty};
use palisade_codegen::mir;
use palisade_codegen::{Kind, RegClass};
use palisade_ir::Table;

use crate::op::Op;
use crate::rows::Opcode;
use crate::{Function, Inst, X86_64};

pub fn run(function: &mut Function) {
    if !function.tables.traits.has_wide_values {
        return;
    }
    let mut starts_dirty = Table::<BlockId, bool>::filled(function.blocks.len(), false);
    let mut pending = function.order.clone();
    while let Some(id) = pending.pop() {
        let block = &function.blocks[id];
        if block.insts.iter().fold(starts_dirty[id], |is_dirty, inst| is_dirty_after(function, inst, is_dirty)) {
            let targets = block.edges.iter().map(|edge| edge.target);
            pending.extend(targets.filter(|&target| !std::mem::replace(&mut starts_dirty[target], true)));
        }
    }
    let clear = function.inst(mir::Op::Target(Op::new(Opcode::Vzeroupper)), &[]);
    for position in 0..function.order.len() {
        let (id, mut insts) = (function.order[position], Vec::new());
        function.blocks[id].insts.iter().fold(starts_dirty[id], |was_dirty, inst| {
            let is_dirty = is_dirty_after(function, inst, was_dirty);
            insts.extend(
                (was_dirty && !is_dirty)
                    .then_some(Inst { location: inst.location, ..clear })
                    .into_iter()
                    .chain([*inst]),
            );
            is_dirty
        });
        function.blocks[id].insts = insts;
    }
}

fn is_dirty_after(function: &Function, inst: &Inst, was_dirty: bool) -> bool {
    let is_wide = |ty| matches!(ty, Ty::Wide(_));
    let names_wide = function
        .operands(inst)
        .iter()
        .any(|operand| function.vregs.get(operand.vreg).is_some_and(|vreg| is_wide(vreg.ty)));
    let leaves_none = kind_of::<X86_64>(inst) == Kind::Exit || (RegClass::Float.regs() - inst.clobbers).is_empty();
    match inst.op {
        mir::Op::Copy(ty) | mir::Op::Reload(ty, _) => was_dirty || is_wide(ty),
        _ => names_wide || (was_dirty && !leaves_none),
    }
}

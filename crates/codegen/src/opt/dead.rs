//! Removes the nodes and parameters that no effect depends on, and counts the uses of the rest.

use super::Unit;
use crate::lir::*;

pub fn run(unit: &mut Unit) {
    let Unit { b, flow, uses, homes, scratch: positions, pending } = unit;
    uses.reset(b.nodes.len(), 0);
    homes.reset(b.nodes.len(), ENTRY);
    positions.resize(b.nodes.len(), Val::NONE);
    let mut note_use = |value: Val, pending: &mut Vec<Val>| {
        uses[value] += 1;
        if uses[value] == 1 && !b.op(value).has_effect() {
            pending.push(value);
        }
    };
    for &id in flow.order() {
        let block = &b.blocks[id];
        for (position, &param) in (0..).zip(&block.params) {
            (homes[param], positions[param]) = (id, Val(position));
        }
        for &value in &block.nodes {
            homes[value] = id;
            if b.op(value).has_effect() {
                b.nodes[value].args().for_each(|arg| note_use(arg, pending));
            }
        }
        block.end.operand().into_iter().for_each(|operand| note_use(operand, pending));
    }
    while let Some(value) = pending.pop() {
        b.nodes[value].args().for_each(|arg| note_use(arg, pending));
        if b.op(value) == Op::Param {
            for edge in flow.incoming(homes[value]) {
                note_use(b.blocks[edge.from].edges[edge.index as usize].args[positions[value].0 as usize], pending);
            }
        }
    }
    let Function { nodes, blocks, .. } = &mut **b;
    for &id in flow.order() {
        blocks[id].nodes.retain(|&value| uses[value] > 0 || nodes[value].op.has_effect());
        if blocks[id].params.iter().any(|&param| uses[param] == 0) {
            let mut params = std::mem::take(&mut blocks[id].params);
            for edge in flow.incoming(id) {
                let mut params = params.iter();
                blocks[edge.from].edges[edge.index as usize]
                    .args
                    .retain(|_| params.next().is_some_and(|&param| uses[param] > 0));
            }
            params.retain(|param| uses[*param] > 0);
            blocks[id].params = params;
        }
    }
}

//! Turns stack slots into SSA values, so that unoptimised input runs well too.
//!
//! A slot qualifies if its address is used only by ordinary loads and stores that either match exactly or do not
//! overlap. Each distinct place in it is a variable. Parameters go where a variable is live in the iterated dominance
//! frontier of its stores (Cytron and others, 1991). Past a budget of work, the remaining slots stay in memory.

use palisade_ir::{Table, define_id};
use rustc_hash::FxHashMap;

use super::Unit;
use crate::flow::Flow;
use crate::lir::*;
use crate::variables::Subject;

define_id! {
    struct VariableId = "variable"
}

struct Variable {
    slot: SlotId,
    offset: i64,
    bytes: u8,
    ty: Ty,
    stored_in: Vec<BlockId>,
    /// The blocks that load it before they store it.
    needed_in: Vec<BlockId>,
}

#[derive(Default)]
struct Variables {
    all: Table<VariableId, Variable>,
    /// By the leaf that is its address.
    at: FxHashMap<Val, VariableId>,
    stays_in_memory: Table<SlotId, bool>,
}

pub fn run(unit: &mut Unit) {
    let Unit { b, flow, .. } = unit;
    // The second return of `setjmp` must find in a variable what was last stored there.
    if b.tables.slots.len() == 2 || b.tables.traits.returns_twice {
        return;
    }
    let mut variables = survey(b, flow);
    if variables.all.iter().all(|variable| variables.stays_in_memory[variable.slot]) {
        return;
    }
    flow.dominators.compute(&flow.cfg);
    let merges = place_params(b, flow, &mut variables);
    rename(b, flow, &variables, &merges);
}

fn survey(function: &Function, flow: &Flow) -> Variables {
    let mut found =
        Variables { stays_in_memory: Table::filled(function.tables.slots.len(), false), ..Variables::default() };
    found.stays_in_memory[SlotId::INCOMING] = true;
    found.stays_in_memory[SlotId::OUTGOING] = true;
    // A debugger can show, and change, a variable that stays in its slot.
    function.tables.subjects.iter().flat_map(Subject::home_slots).for_each(|slot| found.stays_in_memory[slot] = true);
    for &id in flow.order() {
        let block = &function.blocks[id];
        for &value in &block.nodes {
            let node = &function.nodes[value];
            let accessed = match node.op {
                Op::Load(access, bytes) if access.is_plain() => {
                    found.access(function, id, node.args[0], (bytes, node.ty), false)
                }
                Op::Store(access, bytes) if access.is_plain() => {
                    found.access(function, id, node.args[0], (bytes, function.ty(node.args[1])), true)
                }
                _ => false,
            };
            node.args().skip(accessed.into()).for_each(|arg| found.escape(function, arg));
        }
        block.end_uses().for_each(|value| found.escape(function, value));
    }
    let mut places: Vec<_> =
        found.all.iter().map(|variable| (variable.slot, variable.offset, variable.bytes)).collect();
    places.sort_unstable();
    for &[(slot, offset, bytes), (other, next, _)] in places.array_windows() {
        found.stays_in_memory[slot] |= slot == other && offset + i64::from(bytes) > next;
    }
    found
}

impl Variables {
    #[inline]
    fn escape(&mut self, function: &Function, value: Val) {
        if let Op::Slot(slot) = function.op(value) {
            self.stays_in_memory[slot] = true;
        }
    }

    /// Returns whether `address` is that of a variable.
    fn access(
        &mut self,
        function: &Function,
        block: BlockId,
        address: Val,
        (bytes, ty): (u8, Ty),
        is_store: bool,
    ) -> bool {
        let Node { op: Op::Slot(slot), imm: offset, .. } = function.nodes[address] else { return false };
        if self.stays_in_memory[slot] {
            return false;
        }
        let new = || self.all.push(Variable { slot, offset, bytes, ty, stored_in: Vec::new(), needed_in: Vec::new() });
        let id = *self.at.entry(address).or_insert_with(new);
        let variable = &mut self.all[id];
        if variable.stored_in.last() != Some(&block) {
            let blocks = if is_store { &mut variable.stored_in } else { &mut variable.needed_in };
            if blocks.last() != Some(&block) {
                blocks.push(block);
            }
        }
        // A full-width access may see the bits as another type. A narrow load promises zeros above its bytes.
        let is_whole = |ty: Ty| u32::from(bytes) == ty.bytes();
        variable.bytes == bytes && if is_whole(ty) { is_whole(variable.ty) } else { ty.is_int() && ty == variable.ty }
    }

    fn promoted_at(&self, function: &Function, address: Val) -> Option<VariableId> {
        let Op::Slot(slot) = function.op(address) else { return None };
        (!self.stays_in_memory[slot]).then(|| self.at[&address])
    }
}

/// For each block, the variables whose parameters are to be added to it.
fn place_params(function: &Function, flow: &Flow, variables: &mut Variables) -> Table<BlockId, Vec<VariableId>> {
    let blocks = function.blocks.len();
    let mut budget = 64 * function.nodes.len() as isize + (1 << 20);
    let mut merges = Table::filled(blocks, Vec::new());
    let frontiers = dominance_frontiers(flow, &mut budget);
    // The last variable for which each block was found to store, to need, and to merge.
    let mut marks = Table::<BlockId, [Option<VariableId>; 3]>::filled(blocks, [None; 3]);
    let mut pending = Vec::new();
    for (id, variable) in variables.all.entries() {
        if variables.stays_in_memory[variable.slot] || variable.needed_in.is_empty() {
            continue;
        }
        if budget < 0 {
            variables.stays_in_memory[variable.slot] = true;
            continue;
        }
        variable.stored_in.iter().for_each(|&block| marks[block][0] = Some(id));
        variable.needed_in.iter().for_each(|&block| marks[block][1] = Some(id));
        pending.clone_from(&variable.needed_in);
        while let Some(block) = pending.pop() {
            for &before in flow.cfg.predecessors(block) {
                budget -= 1;
                if marks[before][0] != Some(id) && marks[before][1].replace(id) != Some(id) {
                    pending.push(before);
                }
            }
        }
        pending.clone_from(&variable.stored_in);
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                budget -= 1;
                if marks[join][1] == Some(id) && marks[join][2].replace(id) != Some(id) {
                    merges[join].push(id);
                    pending.push(join);
                }
            }
        }
    }
    merges.iter_mut().for_each(|ids| ids.retain(|&id| !variables.stays_in_memory[variables.all[id].slot]));
    merges
}

/// Incomplete if it leaves `budget` negative.
fn dominance_frontiers(flow: &Flow, budget: &mut isize) -> Table<BlockId, Vec<BlockId>> {
    let mut frontiers = Table::<BlockId, Vec<BlockId>>::filled(flow.cfg.block_count(), Vec::new());
    for &join in flow.order() {
        for &before in flow.cfg.predecessors(join) {
            let mut walker = Some(before);
            while let Some(block) = walker.filter(|_| walker != flow.dominators.parent(join)) {
                if *budget < 0 || frontiers[block].last() == Some(&join) {
                    break;
                }
                *budget -= 1;
                frontiers[block].push(join);
                walker = flow.dominators.parent(block);
            }
        }
    }
    frontiers
}

/// Walks the dominator tree with each variable's current value. A load becomes a copy, which `simplify` removes.
fn rename(b: &mut Builder, flow: &Flow, variables: &Variables, merges: &Table<BlockId, Vec<VariableId>>) {
    let mut order = flow.order().to_vec();
    order.sort_unstable_by_key(|&block| flow.dominators.preorder_number(block));
    let mut current: Table<VariableId, Val> = variables.all.iter().map(|variable| b.undef(variable.ty)).collect();
    // What each assignment replaced, with the block that made it.
    let mut history: Vec<(BlockId, VariableId, Val)> = Vec::new();
    for block in order {
        while let Some((_, id, old)) = history.pop_if(|entry| !flow.dominators.dominates(entry.0, block)) {
            current[id] = old;
        }
        let mut assign = |current: &mut Table<VariableId, Val>, id, value| {
            history.push((block, id, std::mem::replace(&mut current[id], value)))
        };
        for &id in &merges[block] {
            assign(&mut current, id, b.add_param(block, variables.all[id].ty));
        }
        b.switch_to(block);
        for value in std::mem::take(&mut b.blocks[block].nodes) {
            let node = b.nodes[value];
            let variable = matches!(node.op, Op::Load(..) | Op::Store(..))
                .then(|| variables.promoted_at(b, node.args[0]))
                .flatten();
            match (node.op, variable) {
                (Op::Store(..), Some(id)) => {
                    let stored = b.bitcast(variables.all[id].ty, node.args[1]);
                    assign(&mut current, id, stored);
                    continue;
                }
                (Op::Load(_, bytes), Some(id)) => {
                    let held = b.frozen(current[id]);
                    let held = b.bitcast(node.ty, held);
                    let loaded = b.extend_low(held, 8 * u32::from(bytes), false);
                    b.nodes[value] = Node::new(Op::Copy, node.ty, [loaded]);
                }
                _ => {}
            }
            b.blocks[block].nodes.push(value);
        }
        for edge in &mut b.blocks[block].edges {
            edge.args.extend(merges[edge.target].iter().map(|&id| current[id]));
        }
    }
}

//! `promote-allocas`: turns variables in memory into SSA values.
//!
//! An `alloca` of the entry block qualifies if it is only loaded and stored, plainly and always as one type. It holds
//! undef at first, and again after each lifetime marker.

use palisade_ir::{BlockId, DebugRecord, Dominators, Flags, InstId, Intrinsic, Op, Table, Type, Value, define_id};
use rustc_hash::FxHashMap;

use crate::dead::defining;
use crate::function::Function;
use crate::merges::Merges;

/// Each store gets a debug record for each source variable in its `alloca`. Any past this many become unknown.
const MOST_DECLARES: usize = 8;

define_id! {
    struct VariableId = "variable"
}

struct Variable {
    alloca: InstId,
    size_bytes: u64,
    /// What it is loaded and stored as.
    ty: Option<Type>,
    escapes: bool,
    stored_in: Vec<BlockId>,
    /// The blocks that load it before they store it.
    needed_in: Vec<BlockId>,
    declares: Vec<InstId>,
}

#[derive(Clone, Copy)]
enum Use {
    Load,
    Store(Value),
    Lifetime,
    Declare,
}

#[derive(Default)]
struct Variables {
    all: Table<VariableId, Variable>,
    by_alloca: FxHashMap<InstId, VariableId>,
}

pub fn run(function: &mut Function) {
    let mut variables = Variables::survey(function);
    if variables.all.iter().all(|variable| variable.escapes) {
        return;
    }
    let (dominators, order) = function.dominator_tree();
    let phis = variables.make_phis(function, &dominators);
    variables.by_alloca.retain(|_, id| !variables.all[*id].escapes);
    variables.rename(function, &dominators, &order, &phis);
    variables.all.iter().filter(|it| !it.escapes).for_each(|variable| function.remove(variable.alloca));
    function.commit();
}

impl Variables {
    fn survey(function: &Function) -> Self {
        let mut found = Self::default();
        for &alloca in &function.body.blocks[function.body.layout[0]].insts {
            if let Op::Alloca { allocated, inalloca: false, swifterror: false, .. } = function.op(alloca)
                && function.int(function.body.operands(alloca)[0]) == Some(1)
                && let Some(layout) = function.module.layout(allocated)
            {
                let (stored_in, needed_in, declares) = Default::default();
                let size_bytes = layout.size_bytes;
                let variable =
                    Variable { alloca, size_bytes, ty: None, escapes: false, stored_in, needed_in, declares };
                found.by_alloca.insert(alloca, found.all.push(variable));
            }
        }
        for &block in function.cfg.reverse_postorder() {
            function.body.blocks[block].insts.iter().for_each(|&inst| found.note(function, block, inst));
        }
        for variable in found.all.iter_mut() {
            let size_bytes = variable.ty.and_then(|ty| function.module.layout(ty)).map_or(0, |it| it.size_bytes);
            variable.escapes |= size_bytes > variable.size_bytes;
            // A value that fills only part of the variable does not describe it.
            variable.declares.truncate(if size_bytes == variable.size_bytes { MOST_DECLARES } else { 0 });
        }
        found
    }

    fn note(&mut self, function: &Function, block: BlockId, inst: InstId) {
        let mut escaping = function.body.operands(inst);
        if let Some((id, usage)) = self.usage(function, inst) {
            self.all[id].note(function, block, inst, usage);
            escaping = if let Use::Store(_) = usage { &escaping[..1] } else { &[] };
        }
        if !function.is_record(inst) {
            let ids = escaping.iter().filter_map(|&operand| self.by_alloca.get(&defining(function, operand)?));
            ids.for_each(|&id| self.all[id].escapes = true);
        }
    }

    /// The variable that an instruction uses in a way that promotion can express.
    fn usage(&self, function: &Function, inst: InstId) -> Option<(VariableId, Use)> {
        let (address, usage) = match (function.op(inst), function.body.operands(inst)) {
            (Op::Load(access), &[address]) if access.is_plain() => (address, Use::Load),
            (Op::Store(access), &[value, address]) if access.is_plain() => (address, Use::Store(value)),
            (Op::Call(_), &[callee, address]) if is_lifetime_marker(function, callee) => (address, Use::Lifetime),
            (Op::Debug(DebugRecord::Declare), &[address, ..]) => (address, Use::Declare),
            _ => return None,
        };
        Some((*self.by_alloca.get(&defining(function, address)?)?, usage))
    }

    /// The phis for each block, with no entries yet. A variable past the budget stays in memory.
    fn make_phis(&mut self, function: &mut Function, dominators: &Dominators) -> Phis {
        let mut merges = Merges::new(&function.cfg, dominators, function.body.insts.len());
        let mut wanted = Vec::new();
        for id in self.all.ids() {
            let variable = &mut self.all[id];
            let blocks = (!variable.escapes).then(|| merges.place(&variable.stored_in, &variable.needed_in)).flatten();
            variable.escapes = blocks.is_none();
            wanted.extend(blocks.into_iter().flatten().map(|block| (block, id)));
        }
        let mut phis = Phis::filled(function.body.blocks.len(), Vec::new());
        for (block, id) in wanted {
            let ty = self.all[id].ty.expect("a variable that is needed is loaded");
            let inst = function.create(Op::Phi(Flags::empty()), ty, &[], self.all[id].alloca);
            phis[block].push((id, inst));
        }
        phis
    }

    /// Walks the dominator tree with each variable's current value.
    fn rename(&self, function: &mut Function, dominators: &Dominators, order: &[BlockId], phis: &Phis) {
        let constants = &function.module.constants;
        let undefs: Table<VariableId, Value> =
            self.all.iter().map(|variable| constants.undef(variable.ty.unwrap_or(Type::I8)).into()).collect();
        let mut values = Values { current: undefs.clone(), history: Vec::new() };
        let mut inputs = FxHashMap::<InstId, Vec<Value>>::default();
        for &block in order {
            values.enter(block, dominators);
            let mut merged = Vec::new();
            for &(id, phi) in &phis[block] {
                values.assign(block, id, phi.into());
                merged.extend(self.records(function, id, phi.into()));
            }
            let mut insts: Vec<InstId> = phis[block].iter().map(|entry| entry.1).collect();
            for inst in std::mem::take(&mut function.body.blocks[block].insts) {
                insts.push(inst);
                let Some((id, usage)) = self.usage(function, inst) else { continue };
                match usage {
                    Use::Load => function.replace(inst, values.current[id]),
                    Use::Declare => function.remove(inst),
                    Use::Store(_) | Use::Lifetime => {
                        let value = if let Use::Store(value) = usage { function.current(value) } else { undefs[id] };
                        values.assign(block, id, value);
                        insts.extend(self.records(function, id, value));
                        function.remove(inst);
                    }
                }
            }
            function.body.blocks[block].insts = insts.into();
            function.insert_at_top(block, &merged);
            for &(id, phi) in function.cfg.successors(block).iter().flat_map(|&next| &phis[next]) {
                inputs.entry(phi).or_default().extend([values.current[id], block.into()]);
            }
        }
        phis.iter().flatten().for_each(|&(_, phi)| function.body.set_operands(phi, &inputs[&phi]));
    }

    fn records(&self, function: &mut Function, id: VariableId, value: Value) -> Vec<InstId> {
        self.all[id].declares.iter().map(|&declare| function.record_value(declare, value)).collect()
    }
}

type Phis = Table<BlockId, Vec<(VariableId, InstId)>>;

impl Variable {
    fn note(&mut self, function: &Function, block: BlockId, inst: InstId, usage: Use) {
        let (blocks, value) = match usage {
            Use::Declare => return self.declares.extend(function.declares_content(inst).then_some(inst)),
            Use::Load if self.stored_in.last() == Some(&block) => (None, Some(inst.into())),
            Use::Load => (Some(&mut self.needed_in), Some(inst.into())),
            Use::Store(value) => (Some(&mut self.stored_in), Some(value)),
            Use::Lifetime => (Some(&mut self.stored_in), None),
        };
        if let Some(blocks) = blocks.filter(|blocks| blocks.last() != Some(&block)) {
            blocks.push(block);
        }
        if let Some(ty) = value.map(|value| function.type_of(value)) {
            self.escapes |= *self.ty.get_or_insert(ty) != ty;
        }
    }
}

fn is_lifetime_marker(function: &Function, callee: Value) -> bool {
    let intrinsic =
        function.module.as_global(callee).and_then(|it| Intrinsic::from_name(function.module.global_name(it)));
    matches!(intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
}

/// The value of each variable at a point of the walk.
struct Values {
    current: Table<VariableId, Value>,
    /// What each assignment replaced, with the block that made it.
    history: Vec<(BlockId, VariableId, Value)>,
}

impl Values {
    fn enter(&mut self, block: BlockId, dominators: &Dominators) {
        while let Some((_, id, old)) = self.history.pop_if(|entry| !dominators.dominates(entry.0, block)) {
            self.current[id] = old;
        }
    }

    fn assign(&mut self, block: BlockId, id: VariableId, value: Value) {
        self.history.push((block, id, std::mem::replace(&mut self.current[id], value)));
    }
}

//! `speculate`: turns a branch around a little arithmetic into `select`.
//!
//! This is what poison is for. A hoisted `add nsw` keeps its flag and may now overflow, but then it only gives poison
//! in the arm that the `select` does not choose.

use palisade_ir::{BlockId, Flags, InstId, Op, Value};

use crate::effects::Freedom;
use crate::function::{Function, entries};

/// How many instructions may come to run on every path, the new `select`s included.
const MOST_INSTS: usize = 6;
/// Each conversion rewrites the phis of the join, so their size needs a bound.
const MOST_EDGES: usize = 16;

/// A branch whose two ways meet again at once.
struct Fork {
    head: BlockId,
    join: BlockId,
    /// For a true and a false condition, the block that enters the join: an arm, or the head itself.
    ways: [BlockId; 2],
}

pub fn run(function: &mut Function) {
    let mut converted_any = false;
    for head in function.cfg.reverse_postorder().to_vec().into_iter().rev() {
        if let Some(fork) = Fork::at(function, head).filter(|fork| fork.is_cheap(function)) {
            fork.convert(function);
            converted_any = true;
        }
    }
    if converted_any {
        function.commit_edges();
    }
}

impl Fork {
    fn at(function: &Function, head: BlockId) -> Option<Self> {
        let (cfg, branch) = (&function.cfg, function.terminator(head));
        let (Op::CondBr, &[then, otherwise]) = (function.op(branch), cfg.successors(head)) else { return None };
        let leads_to = |arm: BlockId| {
            function.jump_target(arm).filter(|_| cfg.predecessors(arm).len() == 1 && !function.is_addressed[arm])
        };
        let (join, ways) = match (leads_to(then), leads_to(otherwise)) {
            (Some(join), Some(other)) if join == other => (join, [then, otherwise]),
            (Some(join), _) if join == otherwise => (join, [then, head]),
            (_, Some(join)) if join == then => (join, [head, otherwise]),
            _ => return None,
        };
        (!function.leads_back(head, join) && cfg.predecessors(join).len() <= MOST_EDGES).then_some(Self {
            head,
            join,
            ways,
        })
    }

    /// What the arms hold, less their branches.
    fn hoisted(&self, function: &Function) -> impl Iterator<Item = InstId> {
        let arms = self.ways.into_iter().filter(|&way| way != self.head);
        arms.flat_map(|arm| function.body.blocks[arm].insts.split_last().expect("a terminator").1.iter().copied())
    }

    fn inputs(&self, function: &Function, phi: InstId) -> [Value; 2] {
        self.ways.map(|way| entries(function.body, phi).find(|entry| entry.1 == way).expect("an entry an edge").0)
    }

    fn is_cheap(&self, function: &Function) -> bool {
        let computed = || self.hoisted(function).filter(|&inst| !function.is_record(inst));
        let differs = |&phi: &InstId| matches!(self.inputs(function, phi), [then, otherwise] if then != otherwise);
        computed().all(|inst| function.freedom(inst) == Freedom::Speculatable)
            && computed().count() + function.phis(self.join).filter(differs).count() <= MOST_INSTS
    }

    fn convert(&self, function: &mut Function) {
        let branch = function.terminator(self.head);
        let mut moved: Vec<InstId> = self.hoisted(function).collect();
        for arm in self.ways.into_iter().filter(|&way| way != self.head) {
            let insts = &mut function.body.blocks[arm].insts;
            insts.drain(..insts.len() - 1);
        }
        for &inst in &moved {
            match function.is_record(inst) {
                true => function.widen_record(inst),
                // A debugger would show a line that the program does not reach.
                false => function.body.set_location(inst, None),
            }
        }
        for phi in function.phis(self.join).collect::<Vec<_>>() {
            let [mut chosen, otherwise] = self.inputs(function, phi);
            if chosen != otherwise {
                let operands = [function.body.operands(branch)[0], chosen, otherwise];
                let select = function.create(Op::Select(Flags::empty()), function.type_of(chosen), &operands, branch);
                function.attachment(branch, "prof").into_iter().for_each(|it| function.body.attach(select, it));
                moved.push(select);
                chosen = select.into();
            }
            let others = entries(function.body, phi).filter(|entry| !self.ways.contains(&entry.1));
            let all = others.chain([(chosen, self.head)]).flat_map(|(value, block)| [value, block.into()]);
            function.body.set_operands(phi, &all.collect::<Vec<_>>());
        }
        let insts = &mut function.body.blocks[self.head].insts;
        insts.insert_from_slice(insts.len() - 1, &moved);
        function.jump(self.head, self.join);
    }
}

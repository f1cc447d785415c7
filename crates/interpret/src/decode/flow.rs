//! Decodes branches. A `phi` becomes moves on each edge that leads to it.

use palisade_ir::{BlockId, Body, Id, InstId, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Decoder;
use crate::code::{Operand, Step, SwitchTable};
use crate::promise::{Promise, Subject};
use crate::stop::Result;

type Edge = (BlockId, BlockId);

/// Until the function is whole, a target is a label: first one for each block, then one for each edge with moves.
pub struct Flow {
    labels: Vec<u32>,
    incoming: FxHashMap<Edge, Vec<(InstId, Value)>>,
    edge_labels: FxHashMap<Edge, u32>,
    /// Edges that have a label and no steps yet.
    waiting: Vec<Edge>,
}

impl Flow {
    pub fn new(body: &Body) -> Self {
        let mut incoming = FxHashMap::<Edge, Vec<(InstId, Value)>>::default();
        for &block in &body.layout {
            for &phi in body.blocks[block].insts.iter().filter(|&&inst| matches!(body.insts[inst].op, Op::Phi(_))) {
                for pair in body.operands(phi).chunks(2) {
                    let moves = incoming.entry((block_of(pair[1]), block)).or_default();
                    if moves.last().is_none_or(|last| last.0 != phi) {
                        moves.push((phi, pair[0]));
                    }
                }
            }
        }
        Self { labels: vec![0; body.blocks.len()], incoming, edge_labels: FxHashMap::default(), waiting: Vec::new() }
    }

    pub fn label(&mut self, from: BlockId, to: Value) -> u32 {
        let edge = (from, block_of(to));
        if !self.incoming.contains_key(&edge) {
            return edge.1.0;
        }
        *self.edge_labels.entry(edge).or_insert_with(|| {
            self.waiting.push(edge);
            self.labels.push(0);
            self.labels.len() as u32 - 1
        })
    }
}

pub fn block_of(value: Value) -> BlockId {
    value.as_block().expect("the verifier checks targets")
}

impl Decoder<'_, '_> {
    pub(super) fn start_block(&mut self, block: BlockId) {
        self.flow.labels[block.index()] = self.code.steps.len() as u32;
    }

    pub(super) fn terminator(&mut self, inst: InstId, block: BlockId, next: Option<BlockId>) -> Result<()> {
        let operands = self.body.operands(inst);
        let first = operands.first().map_or(Ok(Operand::NONE), |&value| self.operand(value))?;
        match self.body.insts[inst].op {
            Op::Br => return self.go(block, block_of(operands[0]), next),
            Op::CondBr => {
                let (then, otherwise) = (self.flow.label(block, operands[1]), self.flow.label(block, operands[2]));
                self.emit(Step::Branch { condition: first.start, then, otherwise });
            }
            Op::Switch => self.switch(first, block, &operands[1..])?,
            Op::IndirectBr => {
                let mut targets =
                    Vec::from_iter(operands[1..].iter().map(|&to| (block_of(to), self.flow.label(block, to))));
                targets.sort_unstable();
                self.emit(Step::IndirectJump { address: first.start, index: self.code.labels.len() as u32 });
                self.code.labels.push(targets);
            }
            _ => {
                let module = self.machine.module;
                let attributes = module.globals[self.code.function].as_function().expect("a function").attributes;
                let promise = Promise::of_attributes(module, &[module.attributes[attributes].result], Subject::Result);
                let value = self.promised(first, promise)?;
                self.emit(Step::Return { from: value.start, count: value.len });
            }
        }
        self.emit_waiting_edges()
    }

    fn switch(&mut self, value: Operand, block: BlockId, targets: &[Value]) -> Result<()> {
        let default = self.flow.label(block, targets[0]);
        let mut table = SwitchTable { value, cases: Vec::new(), wide_cases: Vec::new(), default };
        for pair in targets[1..].chunks(2) {
            let target = self.flow.label(block, pair[1]);
            match self.unsigned(pair[0]).filter(|_| value.len == 1) {
                Some(case) => table.cases.push((case, target)),
                None => table.wide_cases.push((self.operand(pair[0])?, target)),
            }
        }
        table.cases.sort_unstable();
        self.emit(Step::Switch { value: value.start, index: self.code.switches.len() as u32 });
        self.code.switches.push(table);
        Ok(())
    }

    /// Takes an edge. `next` is the block that the steps would run into.
    pub(super) fn go(&mut self, from: BlockId, to: BlockId, next: Option<BlockId>) -> Result<()> {
        let moves = self.flow.incoming.get(&(from, to)).cloned().unwrap_or_default();
        let (branch, mut written, mut sources) = (self.inst, FxHashSet::<Value>::default(), Vec::new());
        for &(phi, value) in &moves {
            self.inst = Some(phi);
            let source = self.operand(value)?;
            // All moves happen at once, so a value that an earlier one overwrites is saved before any.
            sources.push(if written.contains(&value) { self.copy_of(source)? } else { source });
            written.insert(phi.into());
        }
        self.inst = branch;
        for (&(phi, _), source) in moves.iter().zip(sources) {
            self.emit_move(self.code.signatures[phi].result.start, source.start, source.len);
        }
        if next != Some(to) || !self.flow.waiting.is_empty() {
            self.emit(Step::Jump { target: to.0 });
        }
        Ok(())
    }

    pub(super) fn emit_waiting_edges(&mut self) -> Result<()> {
        while let Some(edge) = self.flow.waiting.pop() {
            self.flow.labels[self.flow.edge_labels[&edge] as usize] = self.code.steps.len() as u32;
            self.go(edge.0, edge.1, None)?;
        }
        Ok(())
    }

    pub(super) fn resolve_labels(&mut self) {
        let (labels, code) = (&self.flow.labels, &mut self.code);
        let resolve = |label: &mut u32| *label = labels[*label as usize];
        for step in &mut code.steps {
            match step {
                Step::Jump { target } => resolve(target),
                Step::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(resolve),
                _ => {}
            }
        }
        for table in &mut code.switches {
            resolve(&mut table.default);
            table.cases.iter_mut().for_each(|case| resolve(&mut case.1));
            table.wide_cases.iter_mut().for_each(|case| resolve(&mut case.1));
        }
        code.labels.iter_mut().flatten().for_each(|target| resolve(&mut target.1));
        code.calls.iter_mut().filter_map(|call| call.landing.as_mut()).for_each(|landing| resolve(&mut landing.0));
    }
}

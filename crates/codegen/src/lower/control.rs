//! Terminators, first guesses at where branches go, and the edge arguments that stand for phis.

use palisade_ir::{ConstantKind, FloatPredicate, Id, IntPredicate, Metadata};

use super::switch::Case;
use super::*;
use crate::fragment::Symbol;

impl Lowerer<'_> {
    pub(super) fn terminator(&mut self, block: BlockId, inst: InstId) -> Result<()> {
        let operands = self.body.operands(inst);
        let (start, first_new) = (self.b.block(), self.b.blocks.len());
        match self.body.insts[inst].op {
            ir::Op::Ret => self.leave(operands.first().copied())?,
            ir::Op::Br => self.b.jump(target(operands[0]), &[]),
            ir::Op::CondBr => self.conditional_branch(inst)?,
            ir::Op::Switch => self.switch_inst(inst)?,
            ir::Op::IndirectBr => self.indirect_branch(operands)?,
            ir::Op::Invoke(_) => self.invoke(inst)?,
            ir::Op::Resume => self.resume(operands[0])?,
            // So that the code shows that a call before this does not come back, to a way out that wipes less.
            ir::Op::Unreachable if self.clears(Clearing::all()) => _ = self.b.emit(Node::new(Op::Trap, Ty::Void, [])),
            ir::Op::Unreachable => {}
            ir::Op::CallBr(_) => self.call_branch(inst)?,
            op => return Err(Error::unsupported(format!("the `{}` instruction is not supported", op.keyword()))),
        }
        for from in std::iter::once(start).chain((first_new..self.b.blocks.len()).map(BlockId::new)) {
            for (index, edge) in self.b.blocks[from].edges.iter().enumerate() {
                let to = BlockId(edge.target.0.wrapping_sub(1));
                if self.body.blocks.get(to).is_some_and(|to| matches!(self.body.insts[to.insts[0]].op, ir::Op::Phi(_)))
                {
                    self.scratch.phi_edges.push((to, block, EdgeId { from, index: index as u32 }));
                }
            }
        }
        Ok(())
    }

    fn conditional_branch(&mut self, inst: InstId) -> Result<()> {
        let operands = self.body.operands(inst);
        let truth = self.scalar(operands[0])?;
        let given = self.branch_weights(inst, 2);
        let taken =
            given.as_ref().map_or_else(|| self.guess(operands[0]), |weights| weights[0] / (weights[0] + weights[1]));
        let edge = |index: usize, weight| Edge::to(target(operands[index])).with_weight(weight);
        self.b.branch(truth, edge(1, taken), edge(2, 1.0 - taken));
        let block = self.b.block();
        self.b.blocks[block].has_weights = given.is_some();
        Ok(())
    }

    /// The positive weights that `!prof` gives the edges of a terminator.
    pub(super) fn branch_weights(&self, inst: InstId, edges: usize) -> Option<SmallVec<[f32; 4]>> {
        let module = self.module;
        let node =
            self.body.attachments(inst).find(|attachment| attachment.kind == self.facts.branch_weights_kind)?.node;
        let weight = |operand: &Option<_>| match module.metadata[(*operand)?] {
            Metadata::Constant(constant) => Some((module.constants[constant].as_unsigned()? as f32).max(1e-3)),
            _ => None,
        };
        Some(module.metadata[node].operands().iter().filter_map(weight).collect::<SmallVec<_>>())
            .filter(|all| all.len() == edges)
    }

    /// The chance that a condition holds, by Ball and Larus's rules: pointers and floats are seldom equal, and
    /// integers seldom zero or negative.
    fn guess(&self, condition: Value) -> f32 {
        const SELDOM: f32 = 0.375;
        const OFTEN: f32 = 1.0 - SELDOM;
        let Some(inst) = condition.as_inst() else { return 0.5 };
        let operands = self.body.operands(inst);
        match self.body.insts[inst].op {
            ir::Op::ICmp(predicate, _) => {
                let is_pointer = self.body.type_of(self.module, operands[0]) == Type::PTR;
                let tests_bit = operands[0]
                    .as_inst()
                    .is_some_and(|inst| matches!(self.body.insts[inst].op, ir::Op::Binary(ir::BinaryOp::And, _)));
                let constant =
                    operands[1].as_constant().and_then(|constant| self.module.constants[constant].as_signed());
                match (predicate, if is_pointer { Some(0) } else { constant.filter(|_| !tests_bit) }) {
                    (IntPredicate::Eq, Some(0 | -1)) | (IntPredicate::Slt, Some(0 | 1)) => SELDOM,
                    (IntPredicate::Ne, Some(0 | -1)) | (IntPredicate::Sgt, Some(0 | -1)) => OFTEN,
                    _ => 0.5,
                }
            }
            ir::Op::FCmp(FloatPredicate::Uno, _) => 0.001,
            ir::Op::FCmp(FloatPredicate::Ord, _) => 0.999,
            ir::Op::FCmp(FloatPredicate::Oeq | FloatPredicate::Ueq, _) => SELDOM,
            ir::Op::FCmp(FloatPredicate::One | FloatPredicate::Une, _) => OFTEN,
            _ => 0.5,
        }
    }

    /// A block's address is that of the one edge that leads to it from the function's `indirectbr`, so that the
    /// allocator may put moves there. With several of them no such edge exists, and each becomes a switch.
    fn indirect_branch(&mut self, operands: &[Value]) -> Result<()> {
        let address = self.scalar(operands[0])?;
        let targets = distinct_blocks(operands.iter());
        if targets.is_empty() {
            return Ok(());
        }
        if self.frame.indirect_branches == 1 {
            self.b.end_block(End::Indirect(address), targets.iter().map(|&block| Edge::to(head_of(block))));
            self.b.tables.indirect_targets = targets;
            return Ok(());
        }
        if self.b.tables.numbered_targets.is_empty() {
            let body = self.body;
            let branches = body.all_insts().filter(|&inst| body.insts[inst].op == ir::Op::IndirectBr);
            self.b.tables.numbered_targets = distinct_blocks(branches.flat_map(|inst| body.operands(inst)));
        }
        let first = self.b.symbol(Symbol::Block(self.function, self.b.tables.numbered_targets[0]), true);
        let number = self.b.binary(Op::Sub, address, first);
        let case = |&block| {
            let number = self.b.tables.numbered_targets.binary_search(&block).expect("listed above") as u64;
            Case { low: number, high: number, target: head_of(block), weight: 1.0 }
        };
        let cases = targets.iter().map(case).collect();
        self.switch(number, cases, None);
        Ok(())
    }

    /// Runs once all blocks are lowered, when every value that a phi names is known.
    pub(super) fn complete_phis(&mut self) -> Result<()> {
        let body = self.body;
        let mut edges = std::mem::take(&mut self.scratch.phi_edges);
        edges.sort_by_key(|&(to, ..)| to);
        let mut incoming =
            Table::<BlockId, Value>::filled(if edges.is_empty() { 0 } else { body.blocks.len() }, Value::literal(0));
        for edges in edges.chunk_by(|a, b| a.0 == b.0) {
            let phis =
                body.blocks[edges[0].0].insts.iter().take_while(|&&inst| matches!(body.insts[inst].op, ir::Op::Phi(_)));
            for &phi in phis {
                for pair in body.operands(phi).chunks(2) {
                    incoming[pair[1].as_block().expect("a label")] = pair[0];
                }
                for &(_, source, edge) in edges {
                    self.b.switch_to(edge.from);
                    self.b.location = None;
                    let value = self.passed_value(incoming[source]);
                    let value = self.checked(value, phi)?;
                    let parts = self.crossing_parts(value);
                    if self.b.block() != edge.from {
                        return Err(Error::unsupported(
                            "a phi of a constant that takes a loop to compute is not supported",
                        )
                        .at(body.place(phi)));
                    }
                    let args = &mut self.b.blocks[edge.from].edges[edge.index as usize].args;
                    parts.iter().for_each(|&part| args.push(part));
                }
            }
        }
        self.scratch.phi_edges = edges;
        Ok(())
    }

    /// Whether a block does nothing but say that it is never reached.
    pub(super) fn is_unreachable(&self, block: Value) -> bool {
        block
            .as_block()
            .is_some_and(|block| self.body.insts[self.body.blocks[block].insts[0]].op == ir::Op::Unreachable)
    }

    /// The value of an operand that the verifier requires to be a constant integer.
    pub(super) fn immediate(&self, value: Value) -> u64 {
        match value.as_constant().map(|constant| &self.module.constants[constant]) {
            Some(data @ ir::ConstantData { kind: ConstantKind::Int(_), .. }) => data.as_unsigned().unwrap_or(u64::MAX),
            _ => u64::MAX,
        }
    }
}

pub(super) fn target(label: Value) -> BlockId {
    head_of(label.as_block().expect("a label"))
}

fn distinct_blocks<'a>(operands: impl Iterator<Item = &'a Value>) -> Vec<BlockId> {
    let mut blocks: Vec<BlockId> = operands.filter_map(|operand| operand.as_block()).collect();
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}

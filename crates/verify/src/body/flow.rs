//! The outline of a body: blocks, terminators and edges. Then where each value may be used, and phis.

use palisade_ir::{BlockId, Body, Cfg, Dominators, Error, Id, InstId, Op, Result, Table, Type, Value};

use super::{Checker, local_name};
use crate::types::Facts;

const NOWHERE: BlockId = BlockId(u32::MAX);

#[derive(Default)]
pub(super) struct Flow {
    positions: Table<InstId, Position>,
    /// For each block in the function, the index of its first instruction that is neither a phi nor a debug record.
    heads: Table<BlockId, Option<u32>>,
    pub cfg: Cfg,
    dominators: Dominators,
}

#[derive(Clone, Copy)]
struct Position {
    block: BlockId,
    index: u32,
    /// The block from which on the result is there. An `invoke` has its result only on the normal edge.
    available_in: BlockId,
}

impl Flow {
    /// After this, every listed instruction exists, has its call site, and branches to blocks of the function.
    pub fn compute(&mut self, body: &Body) -> Result<()> {
        let Some(&entry) = body.layout.first() else { bail!("a body needs at least one block") };
        self.positions.reset(body.insts.len(), Position { block: NOWHERE, index: 0, available_in: NOWHERE });
        self.heads.reset(body.blocks.len(), None);
        let mut invokes = false;
        for &block in &body.layout {
            ensure!(self.heads.get(block) == Some(&None), "a block is listed twice, or does not exist");
            self.heads[block] = Some(self.scan(body, block)?);
        }
        for &block in &body.layout {
            let last = body.blocks[block].insts[body.blocks[block].insts.len() - 1];
            invokes |= matches!(body.insts[last].op, Op::Invoke(_));
            for target in body.successors(block) {
                let fault = match self.heads.get(target) {
                    Some(Some(_)) if target != entry => continue,
                    Some(Some(_)) => "nothing may branch to the entry block",
                    _ => "the target is not a block of this function",
                };
                return Err(Error::invalid(fault).at(body.place(last)));
            }
        }
        let heads = &self.heads;
        self.cfg.compute(body.blocks.len(), entry, |block| {
            heads[block].map(|_| body.successors(block)).into_iter().flatten()
        });
        if body.layout.len() > 1 {
            self.dominators.compute(&self.cfg);
        }
        if invokes {
            body.layout.iter().for_each(|&block| self.delay_invoke(body, block));
        }
        Ok(())
    }

    /// Records the block's instructions, and returns its head.
    fn scan(&mut self, body: &Body, block: BlockId) -> Result<u32> {
        let insts = &body.blocks[block].insts;
        let name = || local_name(body, block.into());
        ensure!(!insts.is_empty(), "block {} is empty", name());
        let mut head = u32::MAX;
        for (&inst, index) in insts.iter().zip(0..) {
            let fresh = self.positions.get(inst).is_some_and(|position| position.block == NOWHERE);
            ensure!(fresh, "an instruction is listed twice, or does not exist");
            self.positions[inst] = Position { block, index, available_in: block };
            let op = body.insts[inst].op;
            let fault = match op {
                _ if op.is_terminator() != (index as usize + 1 == insts.len()) => "must end with its only terminator",
                Op::Phi(_) if head != u32::MAX => "must have its phis first",
                Op::Phi(_) | Op::Debug(_) => continue,
                Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) if !has_call_site(body, inst) => "has a malformed call",
                _ => {
                    head = head.min(index);
                    continue;
                }
            };
            return Err(Error::invalid(format!("block {} {fault}", name())).at(body.place(inst)));
        }
        Ok(head)
    }

    fn delay_invoke(&mut self, body: &Body, block: BlockId) {
        let Some(invoke) = body.terminator(block) else { return };
        let (Op::Invoke(_), &[normal, _]) = (body.insts[invoke].op, self.cfg.successors(block)) else { return };
        // Only the immediate dominator is worth the scan, so each block's edges are scanned once.
        let from_within = |&other: &BlockId| other == block || self.dominates(normal, other);
        let only_way_in =
            self.dominators.parent(normal) == Some(block) && self.cfg.predecessors(normal).iter().all(from_within);
        self.positions[invoke].available_in = if only_way_in { normal } else { NOWHERE };
    }

    /// Code that cannot run may use any value.
    #[inline]
    fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        above == below || (above != NOWHERE && self.dominators.dominates(above, below)) || !self.cfg.is_reachable(below)
    }

    #[inline]
    pub fn block_of(&self, inst: InstId) -> Option<BlockId> {
        self.positions.get(inst).map(|position| position.block).filter(|&block| block != NOWHERE)
    }

    /// The block of a listed instruction, and its index there.
    pub fn position(&self, inst: InstId) -> (BlockId, usize) {
        (self.positions[inst].block, self.positions[inst].index as usize)
    }

    /// The first instruction of a listed block that is neither a phi nor a debug record.
    #[inline]
    pub fn head(&self, body: &Body, block: BlockId) -> InstId {
        body.blocks[block].insts[self.heads[block].unwrap_or(0) as usize]
    }
}

fn has_call_site(body: &Body, inst: InstId) -> bool {
    let site = body.insts[inst].op.call_id().and_then(|id| body.calls.get(id));
    site.is_some_and(|site| (site.argument_count as usize) < body.operands(inst).len())
}

impl Checker<'_> {
    /// Checks that the result of `definition` is there when `user` runs, and returns its type.
    #[inline]
    pub(super) fn result_at(&self, definition: InstId, block: BlockId, user: InstId) -> Result<Type> {
        let (position, ty) = self.definition(definition)?;
        let available = if position.block == block {
            position.index < self.flow.positions[user].index || !self.flow.cfg.is_reachable(block)
        } else {
            self.flow.dominates(position.available_in, block)
        };
        if available { Ok(ty) } else { Err(self.unavailable(definition)) }
    }

    #[inline]
    fn definition(&self, inst: InstId) -> Result<(Position, Type)> {
        match self.flow.positions.get(inst) {
            Some(&position) if position.block != NOWHERE && self.body.insts[inst].ty != Type::VOID => {
                Ok((position, self.body.insts[inst].ty))
            }
            _ => bail!("an operand is an instruction that has no result, or is not in the function"),
        }
    }

    #[cold]
    fn unavailable(&self, definition: InstId) -> Error {
        Error::invalid(format!("the definition of {} does not dominate this use", self.describe(definition.into())))
    }

    pub(super) fn phi(&self, block: BlockId, inst: InstId, entries: &mut Vec<(u32, Value)>) -> Result<()> {
        let ty = self.body.insts[inst].ty;
        let mergeable = !self.verifier.facts(ty)?.contains(Facts::TOKEN_LIKE) && self.verifier.is_data(ty);
        ensure!(mergeable, "a phi cannot have type {}", self.verifier.show(ty));
        let (pairs, []) = self.body.operands(inst).as_chunks() else { bail!("a phi needs a block for each value") };
        entries.clear();
        for &[value, from] in pairs {
            let Some(from) = from.as_block() else { bail!("a phi needs a block for each value") };
            entries.push((from.0, value));
        }
        entries.sort_unstable_by_key(|entry| entry.0);
        let predecessors = self.flow.cfg.predecessors(block);
        if !entries.iter().map(|entry| BlockId(entry.0)).eq(predecessors.iter().copied()) {
            return Err(self.wrong_predecessors(entries, predecessors));
        }
        let mut previous = None;
        for &(from, value) in entries.iter() {
            let from = BlockId(from);
            let agrees = previous.replace((from, value)).is_none_or(|(block, other)| block != from || other == value);
            ensure!(agrees, "the phi has different values for {}", self.describe(from.into()));
            let actual = match value.as_inst() {
                Some(definition) => self.result_on_edge(definition, from, block)?,
                None => self.operand(value, block, inst)?,
            };
            self.used_as(value, actual, ty)?;
        }
        Ok(())
    }

    #[inline]
    fn result_on_edge(&self, definition: InstId, from: BlockId, to: BlockId) -> Result<Type> {
        let (position, ty) = self.definition(definition)?;
        let on_normal_edge = || position.block == from && self.flow.cfg.successors(from).first() == Some(&to);
        let available = self.flow.dominates(position.available_in, from) || on_normal_edge();
        if available { Ok(ty) } else { Err(self.unavailable(definition)) }
    }

    #[cold]
    fn wrong_predecessors(&self, entries: &[(u32, Value)], predecessors: &[BlockId]) -> Error {
        let agreed = entries.iter().zip(predecessors).take_while(|(entry, block)| entry.0 == block.0).count();
        let given = entries.get(agreed).map_or(NOWHERE, |entry| BlockId(entry.0));
        let wanted = predecessors.get(agreed).copied().unwrap_or(NOWHERE);
        let name = self.describe(given.min(wanted).into());
        Error::invalid(match predecessors.contains(&given) {
            _ if wanted.index() < given.index() => format!("the phi lacks an entry for an edge from {name}"),
            true => format!("the phi has more entries for {name} than there are edges from it"),
            false => format!("the phi has an entry for {name}, which is not a predecessor"),
        })
    }
}

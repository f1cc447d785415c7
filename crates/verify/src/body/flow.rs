//! The outline of a body: blocks, terminators and edges. Then where each value may be used, and phis.

use palisade_ir::{BlockId, Body, Cfg, Dominators, Error, Id, Inst, InstId, Op, Result, Table, Type, Value};

use super::{Checker, local_name};
use crate::types::Facts;

const NOWHERE: BlockId = BlockId(u32::MAX);

#[derive(Default)]
pub(super) struct Flow {
    positions: Table<InstId, Position>,
    outlines: Table<BlockId, Outline>,
    /// The targets of all terminators.
    edges: Vec<BlockId>,
    pub cfg: Cfg,
    dominators: Dominators,
}

#[derive(Clone, Copy)]
struct Position {
    block: BlockId,
    index: u32,
    /// The block from which on the result is there. An `invoke` has its result only on the normal edge.
    available_in: BlockId,
    ty: Type,
}

#[derive(Clone, Copy, Default)]
struct Outline {
    /// The block is in the function.
    listed: bool,
    /// Only unwinding may reach it.
    is_pad: bool,
    /// The index of its first instruction that is neither a phi nor a debug record.
    head: u32,
    first_edge: u32,
    end_edge: u32,
}

impl Flow {
    /// After this, every listed instruction exists, has its call site, and branches to blocks of the function.
    pub fn compute(&mut self, body: &Body) -> Result<()> {
        let Some(&entry) = body.layout.first() else { bail!("a body needs at least one block") };
        self.positions
            .reset(body.insts.len(), Position { block: NOWHERE, index: 0, available_in: NOWHERE, ty: Type::VOID });
        self.outlines.reset(body.blocks.len(), Outline::default());
        self.edges.clear();
        let mut has_pads = false;
        for &block in &body.layout {
            ensure!(
                self.outlines.get(block).is_some_and(|outline| !outline.listed),
                "a block is listed twice, or does not exist"
            );
            let outline = self.scan(body, block)?;
            has_pads |= outline.is_pad;
            self.outlines[block] = outline;
        }
        let is_wrong = |&to: &BlockId| to == entry || !self.outlines.get(to).is_some_and(|outline| outline.listed);
        if let Some(edge) = self.edges.iter().position(is_wrong) {
            let from = body.layout.iter().find(|&&block| edge < self.outlines[block].end_edge as usize);
            let place = from.and_then(|&from| body.terminator(from)).map(|last| body.place(last));
            let fault = if self.edges[edge] == entry {
                "nothing may branch to the entry block"
            } else {
                "the target is not a block of this function"
            };
            return Err(Error::invalid(fault).at(place.unwrap_or_default()));
        }
        let Self { outlines, edges, cfg, .. } = self;
        cfg.compute(body.blocks.len(), entry, |block| {
            edges[outlines[block].first_edge as usize..outlines[block].end_edge as usize].iter().copied()
        });
        if body.layout.len() > 1 {
            self.dominators.compute(&self.cfg);
        }
        // Without a pad, any `invoke` is refused anyway.
        if has_pads {
            body.layout.iter().for_each(|&block| self.delay_invoke(body, block));
        }
        Ok(())
    }

    /// Records the block's instructions and edges.
    #[inline]
    fn scan(&mut self, body: &Body, block: BlockId) -> Result<Outline> {
        let insts = &body.blocks[block].insts[..];
        let fault = |inst, fault| {
            Error::invalid(format!("block {} {fault}", local_name(body, block.into()))).at(body.place(inst))
        };
        let (mut head, mut ended) = (None, false);
        for (&inst, index) in insts.iter().zip(0..) {
            let Some(position) = (*self.positions).get_mut(inst.index()).filter(|position| position.block == NOWHERE)
            else {
                bail!("an instruction is listed twice, or does not exist");
            };
            let Inst { op, ty, .. } = body.insts[inst];
            *position = Position { block, index, available_in: block, ty };
            if std::mem::replace(&mut ended, op.is_terminator()) {
                return Err(fault(inst, "goes on after its terminator"));
            }
            match op {
                Op::Phi(_) if head.is_some() => return Err(fault(inst, "must have its phis first")),
                Op::Phi(_) | Op::Debug(_) => {}
                Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) if !has_call_site(body, inst) => {
                    return Err(fault(inst, "has a malformed call"));
                }
                _ => head = head.or(Some(index)),
            }
        }
        let Some(&last) = insts.last() else { bail!("block {} is empty", local_name(body, block.into())) };
        let Some(head) = head.filter(|_| ended) else { return Err(fault(last, "must end with a terminator")) };
        let first_edge = self.edges.len() as u32;
        body.successors(block).for_each(|to| self.edges.push(to));
        let is_pad = matches!(
            body.insts[insts[head as usize]].op,
            Op::LandingPad { .. } | Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad
        );
        Ok(Outline { listed: true, is_pad, head, first_edge, end_edge: self.edges.len() as u32 })
    }

    /// The type of an instruction's result if it is there before position `index` of `block`; otherwise `void`.
    #[inline(always)]
    pub fn available_type(&self, definition: InstId, block: BlockId, index: u32) -> Type {
        let Some(position) = self.positions.get(definition) else { return Type::VOID };
        let available = if position.block == block {
            position.index < index || !self.cfg.is_reachable(block)
        } else {
            self.dominates(position.available_in, block)
        };
        if available { position.ty } else { Type::VOID }
    }

    /// Whether an operand of a terminator is a block that an ordinary edge may reach.
    #[inline]
    pub fn is_plain_target(&self, target: Value) -> bool {
        target.as_block().is_some_and(|block| !self.outlines[block].is_pad)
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
        body.blocks[block].insts[self.outlines[block].head as usize]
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
        match self.flow.available_type(definition, block, self.flow.positions[user].index) {
            Type::VOID => Err(self.unavailable(definition)),
            ty => Ok(ty),
        }
    }

    #[cold]
    fn unavailable(&self, definition: InstId) -> Error {
        Error::invalid(match self.flow.positions.get(definition).map(|position| position.ty) {
            None | Some(Type::VOID) => {
                "an operand is an instruction that has no result, or is not in the function".into()
            }
            _ => format!("the definition of {} does not dominate this use", self.describe(definition.into())),
        })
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
            let actual = match self.known_type(value, from, self.edge_position(from, block)) {
                Type::VOID => match value.as_inst() {
                    Some(definition) => return Err(self.unavailable(definition)),
                    None => self.operand(value, block, inst)?,
                },
                actual => actual,
            };
            self.used_as(value, actual, ty)?;
        }
        Ok(())
    }

    /// The position in `from` at which a phi reads its value. An `invoke` has not finished when it unwinds.
    #[inline]
    fn edge_position(&self, from: BlockId, to: BlockId) -> u32 {
        let is_invoke = |&last: &InstId| matches!(self.op(last), Op::Invoke(_));
        let unwinding = self.flow.outlines[to].is_pad.then(|| self.body.terminator(from).filter(is_invoke)).flatten();
        unwinding.map_or(u32::MAX, |invoke| self.flow.positions[invoke].index)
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

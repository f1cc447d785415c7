//! A function under optimisation, and the edits that passes share.
//!
//! Bodies have no lists of uses. A pass notes what it replaces and removes, and [`Function::commit`] applies it all in
//! one sweep. Between passes `cfg` is current, and a block that the entry does not reach is gone or holds only
//! `unreachable`. So a pass that goes in reverse post-order meets each definition before its uses, phis aside.

use palisade_ir::{
    Attachment, AttrKind, AttrList, BlockId, Body, Cfg, Dominators, GlobalId, InstId, Metadata, Module, Op, Table,
    Type, Value,
};
use palisade_semantics::flushes_subnormals;
use rustc_hash::FxHashSet;

pub struct Function<'a> {
    pub module: &'a Module,
    pub body: &'a mut Body,
    pub attributes: AttrList,
    pub cfg: Cfg,
    /// Whether a `blockaddress` names the block.
    pub is_addressed: Table<BlockId, bool>,
    /// Whether floating-point operations follow IEEE 754 with no traps and no flushing of subnormal numbers.
    pub has_default_floats: bool,
    pub changed: bool,
    fates: Table<InstId, Fate>,
    has_pending_edits: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Stays,
    /// It stays as another operation, for which its metadata may not hold.
    Rewritten,
    Removed,
    Replaced(Value),
}

impl<'a> Function<'a> {
    pub fn new(
        module: &'a Module,
        id: GlobalId,
        body: &'a mut Body,
        addressed: &FxHashSet<(GlobalId, BlockId)>,
    ) -> Self {
        let list = module.globals[id].as_function().expect("a function").attributes;
        let attributes = module.attributes.of_function(list);
        let mut function = Self {
            module,
            attributes: list,
            cfg: Cfg::default(),
            is_addressed: body.blocks.ids().map(|block| addressed.contains(&(id, block))).collect(),
            has_default_floats: !attributes.has(AttrKind::StrictFp) && !flushes_subnormals(module, attributes),
            changed: false,
            fates: Table::filled(body.insts.len(), Fate::Stays),
            has_pending_edits: false,
            body,
        };
        function.commit_edges();
        function
    }

    pub fn op(&self, inst: InstId) -> Op {
        self.body.insts[inst].op
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.module, value)
    }

    pub fn terminator(&self, block: BlockId) -> InstId {
        self.body.terminator(block).expect("a valid block has a terminator")
    }

    /// Where the block goes, if it ends in an unconditional branch.
    pub fn jump_target(&self, block: BlockId) -> Option<BlockId> {
        let last = self.terminator(block);
        self.body.operands(last).first()?.as_block().filter(|_| self.op(last) == Op::Br)
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        self.body.blocks[block].insts.iter().copied().take_while(|&inst| matches!(self.op(inst), Op::Phi(_)))
    }

    /// Every reachable instruction, in reverse post-order.
    pub fn insts_in_order(&self) -> Vec<InstId> {
        self.cfg.reverse_postorder().iter().flat_map(|&block| self.body.blocks[block].insts.iter().copied()).collect()
    }

    /// The dominator tree, and its blocks in preorder.
    pub fn dominator_tree(&self) -> (Dominators, Vec<BlockId>) {
        let mut dominators = Dominators::default();
        dominators.compute(&self.cfg);
        let mut order = self.cfg.reverse_postorder().to_vec();
        order.sort_unstable_by_key(|&block| dominators.preorder_number(block));
        (dominators, order)
    }

    pub fn attachment(&self, inst: InstId, kind: &str) -> Option<Attachment> {
        self.body.attachments(inst).find(|attachment| self.module.names[attachment.kind] == *kind.as_bytes())
    }

    /// Whether a branch says more of its loop than where it is in the source, which is all that `-g` adds.
    pub fn has_loop_hints(&self, branch: InstId) -> bool {
        let metadata = &self.module.metadata;
        self.attachment(branch, "llvm.loop").is_some_and(|hints| {
            let mut operands = metadata[hints.node].operands().iter().flatten();
            operands.any(|&operand| operand != hints.node && !matches!(metadata[operand], Metadata::Node { .. }))
        })
    }

    /// Whether an edge between these blocks would lead back, as one from the end of a loop to its head does.
    pub fn leads_back(&self, from: BlockId, to: BlockId) -> bool {
        self.cfg.rpo_number(to) <= self.cfg.rpo_number(from)
    }

    /// Makes an instruction with the source location of `origin`. It is in no block yet.
    pub fn create(&mut self, op: Op, ty: Type, operands: &[Value], origin: InstId) -> InstId {
        let inst = self.body.create(op, ty, operands, self.body.place(origin));
        self.body.set_location(inst, self.body.location(origin));
        self.fates.push(Fate::Stays);
        self.changed = true;
        inst
    }

    /// Ends the block with an unconditional branch in place of its terminator.
    pub fn jump(&mut self, block: BlockId, target: BlockId) {
        let old = self.body.blocks[block].insts.pop().expect("a valid block has a terminator");
        let new = self.create(Op::Br, Type::VOID, &[target.into()], old);
        self.body.blocks[block].insts.push(new);
        // Hints are about the loop that the branch closes, and must not outlive it.
        let mut heads = self.cfg.successors(block).iter().filter(|&&to| self.leads_back(block, to));
        let closes_same_loop = self.leads_back(block, target) && heads.all(|&head| head == target);
        if let Some(hints) = self.attachment(old, "llvm.loop").filter(|_| closes_same_loop) {
            self.body.attach(new, hints);
        }
        self.remove(old);
    }

    /// Puts instructions at the top of a block, below its phis and its landing pad.
    pub fn insert_at_top(&mut self, block: BlockId, new: &[InstId]) {
        let must_lead = |&&inst: &&InstId| matches!(self.op(inst), Op::Phi(_) | Op::LandingPad { .. });
        let top = self.body.blocks[block].insts.iter().take_while(must_lead).count();
        self.body.blocks[block].insts.insert_from_slice(top, new);
    }

    /// Removes an instruction that only debug records and other removed instructions use.
    pub fn remove(&mut self, inst: InstId) {
        self.decide(inst, Fate::Removed);
    }

    /// Removes an instruction, and gives its users `value`, which must dominate them.
    pub fn replace(&mut self, inst: InstId, value: Value) {
        self.decide(inst, Fate::Replaced(value));
    }

    /// Makes an instruction compute its value in another way.
    pub fn rewrite(&mut self, inst: InstId, op: Op, operands: &[Value]) {
        self.body.insts[inst].op = op;
        self.body.set_operands(inst, operands);
        self.decide(inst, Fate::Rewritten);
    }

    fn decide(&mut self, inst: InstId, fate: Fate) {
        self.fates[inst] = fate;
        (self.changed, self.has_pending_edits) = (true, true);
    }

    /// What a value has become.
    pub fn current(&mut self, value: Value) -> Value {
        follow(&mut self.fates, value)
    }

    pub fn update_operands(&mut self, inst: InstId) {
        self.body.operands_mut(inst).iter_mut().for_each(|value| *value = follow(&mut self.fates, *value));
    }

    /// Applies the replacements and removals. A debug record of a removed value gets poison, which means "not known".
    pub fn commit(&mut self) {
        if !std::mem::take(&mut self.has_pending_edits) {
            return;
        }
        let Self { module, body, fates, .. } = self;
        let types: Table<InstId, Type> = body.insts.iter().map(|inst| inst.ty).collect();
        body.map_values(|value| {
            let value = follow(fates, value);
            let removed = value.as_inst().filter(|&inst| fates[inst] == Fate::Removed);
            removed.map_or(value, |inst| module.constants.poison(types[inst]).into())
        });
        body.retain_attachments(|inst, _| fates[inst] == Fate::Stays);
        let stays = |inst: &mut InstId| matches!(fates[*inst], Fate::Stays | Fate::Rewritten);
        body.blocks.iter_mut().for_each(|block| block.insts.retain(stays));
    }

    /// Like [`Self::commit`], after a change to terminators: drops what is no longer reached, and the entries of phis
    /// for edges that are gone.
    pub fn commit_edges(&mut self) {
        self.compute_cfg();
        let mut layout = std::mem::take(&mut self.body.layout);
        let size = layout.len();
        let reachable = self.cfg.reverse_postorder().len();
        layout.retain(|&block| self.cfg.is_reachable(block) || self.empty_out(block));
        self.changed |= layout.len() != size;
        self.body.layout = layout;
        if reachable != size {
            self.compute_cfg();
        }
        self.trim_phis();
        self.commit();
    }

    fn compute_cfg(&mut self) {
        let body = &*self.body;
        self.cfg.compute(body.blocks.len(), body.layout[0], |block| body.successors(block));
    }

    /// Removes the code of an unreachable block, and returns whether the block itself has to stay.
    fn empty_out(&mut self, block: BlockId) -> bool {
        let stays = self.is_addressed[block];
        if stays && matches!(self.body.blocks[block].insts[..], [only] if self.op(only) == Op::Unreachable) {
            return true;
        }
        let insts = std::mem::take(&mut self.body.blocks[block].insts);
        insts.iter().for_each(|&inst| self.remove(inst));
        if stays {
            let end = self.create(Op::Unreachable, Type::VOID, &[], insts[insts.len() - 1]);
            self.body.blocks[block].insts.push(end);
        }
        stays
    }

    fn trim_phis(&mut self) {
        let mut edges = Table::<BlockId, u32>::filled(self.body.blocks.len(), 0);
        let mut kept = Vec::new();
        for &block in self.cfg.reverse_postorder() {
            let predecessors = self.cfg.predecessors(block);
            let is_stale = |&phi: &InstId| self.body.operands(phi).len() != 2 * predecessors.len();
            for phi in self.phis(block).filter(is_stale).collect::<Vec<_>>() {
                predecessors.iter().for_each(|&before| edges[before] += 1);
                kept.clear();
                for (value, before) in entries(self.body, phi) {
                    if edges[before] > 0 {
                        edges[before] -= 1;
                        kept.extend([value, before.into()]);
                    }
                }
                self.body.set_operands(phi, &kept);
            }
        }
    }
}

/// The value that a phi has for each incoming edge.
pub fn entries(body: &Body, phi: InstId) -> impl Iterator<Item = (Value, BlockId)> {
    let pairs = body.operands(phi).as_chunks().0.iter();
    pairs.map(|&[value, block]| (value, block.as_block().expect("a phi pairs values with blocks")))
}

/// The end of a chain of replacements. The chain is shortened, so that following it again is cheap.
fn follow(fates: &mut Table<InstId, Fate>, start: Value) -> Value {
    let step = |fates: &Table<InstId, Fate>, value: Value| {
        let inst = value.as_inst()?;
        if let Fate::Replaced(next) = fates[inst] { Some((inst, next)) } else { None }
    };
    let (mut end, mut link) = (start, start);
    while let Some((_, next)) = step(fates, end) {
        end = next;
    }
    while let Some((inst, next)) = step(fates, link) {
        (fates[inst], link) = (Fate::Replaced(end), next);
    }
    end
}

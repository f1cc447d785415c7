//! The part of instruction selection that all targets share: the walk, and the questions that rules ask.
//!
//! Nodes are visited last first, so every use is seen before its definition. A rule asks for the register of each
//! operand that it does not absorb, and only a node that was asked for, or has an effect, gets code of its own.

use palisade_ir::{LocationId, Table};

use crate::flow::{EdgeId, Flow};
use crate::lir::{self, BlockId, End, Op, Ty, Val};
use crate::mir::{self, Operand, Origin, VirtualReg};
use crate::opt::Unit;
use crate::{RegSet, Target, variables};

/// What selection knows about one value.
#[derive(Clone, Copy, Default)]
struct Notes {
    /// Counts the effects before the node. A load may move to any place with the same count.
    epoch: u32,
    /// How many low bits of its register are wanted; 0 if it needs no register.
    wanted_bits: u8,
    /// It has a use that is not the address of a load or store.
    escapes: bool,
    /// It is what a loop variable becomes in the next round.
    is_step: bool,
    /// For a parameter: some argument may have bits set above its lowest 32.
    upper_half_unknown: bool,
}

#[derive(Default)]
pub struct Scratch {
    notes: Table<Val, Notes>,
}

pub struct Selector<'a, T: Target> {
    pub lir: &'a lir::Function,
    pub mir: &'a mut mir::Function<T>,
    target: &'a T,
    flow: &'a Flow,
    uses: &'a Table<Val, u32>,
    homes: &'a Table<Val, BlockId>,
    notes: &'a mut Table<Val, Notes>,
    block: BlockId,
    /// The position in the block of the node that is being selected.
    position: usize,
    epoch: u32,
    location: Option<LocationId>,
    /// The block's instructions so far, last first.
    insts: Vec<mir::Inst<T::Op>>,
    /// If there are debug notes: each selected node of the block, last first, with the number of instructions after it.
    selected: Vec<(Val, usize)>,
}

/// `input_blocks` is the number of blocks in the IR.
pub(crate) fn run<T: Target>(
    target: &T,
    unit: &mut Unit,
    input_blocks: u32,
    mir: &mut mir::Function<T>,
    scratch: &mut Scratch,
) {
    mir.clear();
    mir.tables = std::mem::take(&mut unit.b.tables);
    let Unit { b: lir, flow, uses, homes, .. } = &*unit;
    for node in lir.nodes.iter() {
        mir.vregs.push(VirtualReg { ty: node.ty, origin: Origin::Computed });
        mir.tables.traits.has_wide_values |= matches!(node.ty, Ty::Wide(_));
    }
    for block in lir.blocks.ids() {
        mir.new_block(flow.frequency[block], block.0);
    }
    // A block that lowering added belongs with the block that it was added for.
    for &block in flow.order().iter().filter(|block| block.0 > input_blocks) {
        mir.blocks[block].rank = mir.blocks[flow.dominators.parent(block).unwrap_or(block)].rank;
    }
    mir.order.extend(flow.order());
    let notes = &mut scratch.notes;
    notes.reset(lir.nodes.len(), Notes::default());
    let (block, insts) = (lir::ENTRY, Vec::new());
    let mut cx = Selector {
        lir,
        mir,
        target,
        flow,
        uses,
        homes,
        notes,
        block,
        position: 0,
        epoch: 0,
        location: None,
        insts,
        selected: Vec::new(),
    };
    cx.take_notes();
    cx.find_clear_params();
    cx.mir.tables.notes.sort_by_key(|note| note.block);
    flow.order().iter().rev().for_each(|&block| cx.select_block(block));
    cx.resolve_debug_notes();
}

/// A `Pass` has no code of its own, so a call can still absorb the load of its callee.
fn changes_memory(op: Op) -> bool {
    op.has_effect() && !matches!(op, Op::Pass(_))
}

impl<T: Target> Selector<'_, T> {
    fn take_notes(&mut self) {
        let (lir, mut epoch) = (self.lir, u32::MAX);
        for &id in self.flow.order().iter().rev() {
            let block = &lir.blocks[id];
            block.end_uses().for_each(|value| self.notes[value].escapes = true);
            for edge in block.edges.iter().filter(|edge| self.flow.is_back_edge(id, edge.target)) {
                edge.args.iter().for_each(|&arg| self.notes[arg].is_step = true);
            }
            for &value in block.nodes.iter().rev() {
                let node = &lir.nodes[value];
                epoch -= u32::from(changes_memory(node.op));
                self.notes[value].epoch = epoch;
                let addresses = match node.op {
                    Op::Load(..) | Op::Store(..) => true,
                    Op::Add => !self.notes[value].escapes && lir.constant(node.args[1]).is_some(),
                    _ => false,
                };
                node.args().skip(addresses.into()).for_each(|arg| self.notes[arg].escapes = true);
            }
            epoch -= 1;
        }
    }

    /// Assumes that every `I32` parameter has a clear upper half, and withdraws that until the rest agree.
    fn find_clear_params(&mut self) {
        let (lir, mut dirty, mut links) = (self.lir, Vec::new(), Vec::new());
        for &block in self.flow.order() {
            for edge in &lir.blocks[block].edges {
                for (&arg, &param) in
                    edge.args.iter().zip(&lir.blocks[edge.target].params).filter(|pair| lir.ty(*pair.1) == Ty::I32)
                {
                    match lir.op(arg) {
                        Op::Param => links.push((arg, param)),
                        _ if !self.has_clear_upper_half(arg) => dirty.push(param),
                        _ => {}
                    }
                }
            }
        }
        links.sort_unstable();
        while let Some(param) = dirty.pop() {
            if !std::mem::replace(&mut self.notes[param].upper_half_unknown, true) {
                let onward =
                    links[links.partition_point(|link| link.0 < param)..].iter().take_while(|link| link.0 == param);
                dirty.extend(onward.map(|link| link.1));
            }
        }
    }

    fn has_clear_upper_half(&self, value: Val) -> bool {
        let node = &self.lir.nodes[value];
        match node.op {
            Op::Param => !self.notes[value].upper_half_unknown,
            Op::Trunc => self.lir.fits_unsigned(node.args[0], 32),
            Op::Receive(_) | Op::Undef => false,
            _ => T::clears_upper_half(node),
        }
    }

    fn select_block(&mut self, id: BlockId) {
        let block = &self.lir.blocks[id];
        self.insts = std::mem::take(&mut self.mir.blocks[id].insts);
        (self.block, self.position, self.location) = (id, block.nodes.len(), block.end_location);
        self.epoch =
            block.nodes.last().map_or(0, |&last| self.notes[last].epoch + u32::from(changes_memory(self.lir.op(last))));
        for (index, edge) in (0..).zip(&block.edges) {
            let weight = self.flow.probability(EdgeId { from: id, index });
            let args = edge.args.iter().map(|&arg| self.reg(arg)).collect();
            self.mir.blocks[id].edges.push(lir::Edge { target: edge.target, weight, args });
        }
        match block.end {
            End::Exit => {}
            End::Jump | End::Invoke => self.push(mir::Op::Jump, &[]),
            _ => self.target.select_end(self, id),
        }
        self.insts.reverse();
        for (position, &value) in block.nodes.iter().enumerate().rev() {
            let (op, notes) = (self.lir.op(value), self.notes[value]);
            if notes.wanted_bits == 0 && !op.has_effect() {
                continue;
            }
            (self.position, self.epoch, self.location) = (position, notes.epoch, self.lir.locations[value]);
            let start = self.insts.len();
            match op {
                Op::Pass(_) => {}
                Op::Receive(reg) => self.push(mir::Op::Receive, &[Operand::result(value).in_reg(reg)]),
                Op::Pin => {
                    self.mir.vregs[value].origin = Origin::Pinned(self.constant_op(self.lir.nodes[value].args[0]));
                    self.push(mir::Op::Available, &[Operand::result(value)]);
                }
                _ => self.target.select(self, value),
            }
            self.insts[start..].reverse();
            self.selected.extend((!self.mir.tables.notes.is_empty()).then_some((value, start)));
        }
        self.insts.reverse();
        self.anchor_debug_notes();
        self.mir.blocks[id].insts = std::mem::take(&mut self.insts);
        self.mir.blocks[id].params.clone_from(&block.params);
    }

    /// Puts each of the block's debug notes after the last instruction that was selected for a node before it.
    fn anchor_debug_notes(&mut self) {
        let (len, mut nodes) = (self.insts.len(), self.selected.drain(..).peekable());
        let own = self.mir.tables.notes_of(self.block);
        for note in self.mir.tables.notes[own].iter_mut().rev() {
            while nodes.next_if(|(value, _)| value.0 >= note.after).is_some() {}
            note.after = nodes.peek().map_or(0, |&(_, following)| len - following.max(1)) as u32;
        }
    }

    /// Points each debug note at the virtual register that has all of its value's bits, if one has.
    fn resolve_debug_notes(&mut self) {
        for note in self.mir.tables.notes.iter_mut().filter(|note| note.value != Val::NONE) {
            let value = self.lir.as_unary(note.value, Op::Trunc).unwrap_or(note.value);
            note.operand = match self.lir.nodes[value] {
                lir::Node { op: Op::Const, imm, .. } => Some(variables::Operand::Constant(imm)),
                lir::Node { op: Op::Slot(slot), imm, .. } => Some(variables::Operand::SlotAddress(slot, imm as i32)),
                _ => None,
            };
            note.value =
                if note.operand.is_none() && self.notes[value].wanted_bits >= note.bits { value } else { Val::NONE };
        }
    }

    fn constant_op(&mut self, leaf: Val) -> u32 {
        let op = self.target.select_leaf(self, leaf);
        self.mir.constants.push(op);
        self.mir.constants.len() as u32 - 1
    }

    /// The virtual register that holds `value`.
    #[inline]
    pub fn reg(&mut self, value: Val) -> Val {
        self.low_bits(value, u8::MAX)
    }

    /// A virtual register whose lowest `bits` are those of `value`.
    #[inline]
    pub fn low_bits(&mut self, mut value: Val, bits: u8) -> Val {
        // These conversions leave the register as it is.
        let lir = self.lir;
        loop {
            let lir::Node { op, ty, args: [inner, ..], .. } = lir.nodes[value];
            value = match op {
                Op::Trunc | Op::Half(0) => inner,
                Op::ZExt if bits <= 32 || self.has_clear_upper_half(inner) => inner,
                Op::Bitcast if ty.class() == lir.ty(inner).class() => inner,
                Op::And
                    if bits < 32
                        && lir
                            .constant(lir.nodes[value].args[1])
                            .is_some_and(|mask| !mask as u64 & lir::low_mask(bits.into()) == 0) =>
                {
                    inner
                }
                Op::SignExtendLow(kept) if bits <= kept => inner,
                _ => break,
            };
        }
        if self.notes[value].wanted_bits == 0 && lir.op(value).is_leaf() {
            self.mir.vregs[value].origin = match lir.op(value) {
                Op::Undef if !self.mir.tables.traits.clearing.is_empty() => Origin::Constant(self.constant_op(value)),
                Op::Undef => Origin::Undefined,
                _ => Origin::Constant(self.constant_op(value)),
            };
        }
        self.notes[value].wanted_bits = self.notes[value].wanted_bits.max(bits);
        value
    }

    /// How many low bits of the node's result its users look at.
    pub fn wanted_bits(&self, value: Val) -> u8 {
        self.notes[value].wanted_bits
    }

    pub fn temporary(&mut self, ty: Ty) -> Val {
        self.mir.vregs.push(VirtualReg { ty, origin: Origin::Computed })
    }

    /// A virtual register that any register holds.
    pub fn undefined(&mut self, ty: Ty) -> Val {
        self.mir.vregs.push(VirtualReg { ty, origin: Origin::Undefined })
    }

    /// A virtual register that `op` makes wherever it is needed.
    pub fn constant(&mut self, ty: Ty, op: T::Op) -> Val {
        self.mir.constants.push(op);
        self.mir.vregs.push(VirtualReg { ty, origin: Origin::Constant(self.mir.constants.len() as u32 - 1) })
    }

    #[inline]
    pub fn push(&mut self, op: mir::Op<T::Op>, operands: &[Operand]) {
        let inst = self.mir.inst(op, operands);
        self.insts.push(mir::Inst { location: self.location, ..inst });
    }

    /// Says what the last instruction overwrites.
    pub fn clobber(&mut self, regs: RegSet) {
        self.insts.last_mut().expect("an instruction").clobbers = regs;
    }

    /// The operands that the `count` nearest `Pass` nodes hand to the current call or return.
    pub fn passed(&mut self, count: usize) -> impl Iterator<Item = Operand> {
        let lir = self.lir;
        let before = lir.blocks[self.block].nodes[..self.position].iter().rev().map(move |&value| &lir.nodes[value]);
        let passes =
            before.filter_map(|node| if let Op::Pass(reg) = node.op { Some((reg, node.args[0])) } else { None });
        passes.take(count).map(|(reg, value)| Operand::used(self.reg(value)).in_reg(reg))
    }

    #[inline]
    pub fn has_one_use(&self, value: Val) -> bool {
        self.uses[value] == 1
    }

    /// Whether absorbing the node into the current instruction saves it and repeats nothing.
    #[inline]
    pub fn may_absorb(&self, value: Val) -> bool {
        self.has_one_use(value) && self.homes[value] == self.block
    }

    /// The address and size of `value`, if it is a load that the current instruction may do in its place.
    #[inline]
    pub fn absorbable_load(&self, value: Val) -> Option<(Val, palisade_ir::Access, u8)> {
        let lir::Node { op: Op::Load(access, bytes), args, .. } = self.lir.nodes[value] else { return None };
        // An address may have repeated its one user, and asked for it in a register. Loading it twice could give a
        // check one value and its use another.
        let Notes { wanted_bits, epoch, .. } = self.notes[value];
        (self.may_absorb(value) && access.is_plain() && wanted_bits == 0 && epoch == self.epoch)
            .then_some((args[0], access, bytes))
    }

    /// The node before the current one, if it is `wanted` and needs code. The current instruction must then define it.
    pub fn take_previous(&mut self, wanted: &lir::Node) -> Option<Val> {
        let previous = self.lir.blocks[self.block].nodes[self.position.checked_sub(1)?];
        (self.lir.nodes[previous] == *wanted && std::mem::take(&mut self.notes[previous].wanted_bits) > 0)
            .then_some(previous)
    }

    pub fn is_in_this_block(&self, value: Val) -> bool {
        self.homes[value] == self.block
    }

    /// Whether computing the node here does not repeat it in a loop that it is outside of.
    pub fn is_in_this_loop(&self, value: Val) -> bool {
        self.flow.is_in_loop(self.homes[value], self.flow.loop_of[self.block])
    }

    pub fn is_only_an_address(&self, value: Val) -> bool {
        !self.notes[value].escapes
    }

    pub fn is_step(&self, value: Val) -> bool {
        self.notes[value].is_step
    }
}

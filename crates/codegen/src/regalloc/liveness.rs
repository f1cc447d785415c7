//! Which values are live where, and how soon each is likely to be needed.
//!
//! The *urgency* of a value at a point is the expected value of [`discount`] over the distance to its next use:
//! near 1 just before a certain use, near 0 if the use is far away or on a rare path. It generalises Belady's
//! "furthest next use" to a flow graph with probabilities. The *calm* urgency counts only paths without a call.
//!
//! The lists of live values can be quadratic in size. Past a budget they are dropped, and every value that crosses
//! a block boundary then does so in memory.

use palisade_ir::{Id, Table};
use smallvec::SmallVec;

use crate::flow::{Flow, LoopId};
use crate::lir::{BlockId, ENTRY, Val};
use crate::mir::{Function, Op, Origin, Role};
use crate::{Kind, Reg, RegClass, RegSet, Target};

/// Stand in for the position of a next use: there is none; it is in another block.
pub const DEAD: u32 = u32::MAX;
pub const LATER: u32 = u32::MAX - 1;

#[inline]
pub fn discount(distance: u32) -> f32 {
    64.0 / (64.0 + distance as f32)
}

/// A value at the start of a block.
#[derive(Clone, Copy)]
pub struct Live {
    pub value: Val,
    pub next_use: u32,
    pub urgency: f32,
    pub calm: f32,
}

#[derive(Clone, Copy)]
pub struct ValueFacts {
    pub home: BlockId,
    /// The first and last position at which it is live.
    pub start: u32,
    pub end: u32,
    /// How often calls run while it is live.
    pub crossing: f32,
    /// The register that a use asks for.
    pub wanted: Option<Reg>,
    /// A value whose register it should share: the parameter that it becomes, or the result that is made from it.
    pub like: Val,
    /// Registers that other operands claim during its life.
    pub avoid: RegSet,
    pub is_global: bool,
    /// Its entry of [`Liveness::ranges`], if it is a parameter or an argument of a block.
    pub ranges: u32,
    /// The head of its list in `Liveness::use_blocks`.
    first_use_block: u32,
}

/// A value during the scan of one block. Meaningless unless `stamp` is current.
#[derive(Clone, Copy, Default)]
struct Cursor {
    stamp: u32,
    next_use: u32,
    /// The position of its last use in the block, and the number of calls after that.
    end: u32,
    calls_after_end: u32,
    calls_after_next_use: u32,
    urgency_at_exit: f32,
    calm_at_exit: f32,
}

/// What a block, or the hot part of a loop, asks of the registers.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    /// The most values of each class that are live at once.
    pub pressure: [u32; 2],
    /// The most integer values that are live across one call.
    pub across_calls: u32,
    /// How often a call runs.
    pub calls: f32,
}

#[derive(Clone, Copy, Default)]
struct BlockFacts {
    /// Its position. Its instructions have the positions after this one.
    start: u32,
    end: u32,
    list: (u32, u32),
    demand: Demand,
}

pub const NONE: u32 = u32::MAX;

/// Half-open ranges of positions, in descending order.
pub type Ranges = SmallVec<[(u32, u32); 2]>;

#[derive(Default)]
pub struct Liveness {
    pub values: Table<Val, ValueFacts>,
    /// For each operand, the position of its value's next use.
    pub next_uses: Vec<u32>,
    pub ranges: Vec<Ranges>,
    pub loops: Table<LoopId, Demand>,
    /// The budget ran out, so the lists hold only parameters.
    pub is_coarse: bool,
    blocks: Table<BlockId, BlockFacts>,
    lists: Vec<Live>,
    cursors: Table<Val, Cursor>,
    stamp: u32,
    /// Linked lists of the other blocks that use each value: a block, and the next link.
    use_blocks: Vec<(BlockId, u32)>,
    found: Vec<(BlockId, Val)>,
}

impl Liveness {
    pub fn compute<T: Target>(&mut self, mir: &Function<T>, flow: &Flow) {
        self.find_uses(mir, flow);
        self.is_coarse = !self.find_live_values(mir, flow);
        self.build_lists(mir, flow);
        self.next_uses.resize(mir.operands.len(), DEAD);
        self.cursors.reset(mir.vregs.len(), Cursor::default());
        self.stamp = 0;
        flow.order().iter().rev().for_each(|&block| self.scan_backward(mir, flow, block));
        // The first sweep saw nothing along the edges that close loops.
        for &block in flow.order().iter().rev().filter(|&&block| flow.loop_of[block].is_some()) {
            self.look_past(mir, block);
            self.rate_passing_values(block);
        }
        self.sum_up_loops(flow);
    }

    /// The block's parameters, and then the other values that are live into it.
    #[inline]
    pub fn list(&self, block: BlockId) -> &[Live] {
        let (start, end) = self.blocks[block].list;
        &self.lists[start as usize..end as usize]
    }

    #[inline]
    pub fn start_of(&self, block: BlockId) -> u32 {
        self.blocks[block].start
    }

    #[inline]
    pub fn end_of(&self, block: BlockId) -> u32 {
        self.blocks[block].end
    }

    /// The urgency and the calm urgency at the end of the block that was last [looked past](Self::look_past).
    #[inline]
    pub fn at_exit(&self, value: Val) -> (f32, f32) {
        let cursor = &self.cursors[value];
        if cursor.stamp == self.stamp { (cursor.urgency_at_exit, cursor.calm_at_exit) } else { (0.0, 0.0) }
    }

    fn find_uses<T: Target>(&mut self, mir: &Function<T>, flow: &Flow) {
        let blank = ValueFacts {
            home: ENTRY,
            start: u32::MAX,
            end: 0,
            crossing: 0.0,
            wanted: None,
            like: Val::NONE,
            avoid: RegSet::EMPTY,
            is_global: false,
            ranges: NONE,
            first_use_block: NONE,
        };
        self.values.reset(mir.vregs.len(), blank);
        self.blocks.reset(mir.blocks.len(), BlockFacts::default());
        self.use_blocks.clear();
        self.ranges.clear();
        let mut position = 0;
        for &id in flow.order() {
            let block = &mir.blocks[id];
            self.blocks[id].start = position;
            position += block.insts.len() as u32 + 1;
            self.blocks[id].end = position;
            for &param in &block.params {
                self.values[param].home = id;
                self.track_ranges(param);
            }
            for operand in block.insts.iter().flat_map(|inst| mir.operands(inst)) {
                match operand.is_result() {
                    true => self.values[operand.vreg].home = id,
                    false => self.note_use(mir, operand.vreg, id),
                }
            }
            for &arg in block.edges.iter().flat_map(|edge| &edge.args) {
                self.note_use(mir, arg, id);
                if mir.vregs[arg].origin == Origin::Computed {
                    self.track_ranges(arg);
                }
            }
        }
    }

    fn track_ranges(&mut self, value: Val) {
        if self.values[value].ranges == NONE {
            self.values[value].ranges = self.ranges.len() as u32;
            self.ranges.push(Ranges::new());
        }
    }

    #[inline]
    fn note_use<T: Target>(&mut self, mir: &Function<T>, value: Val, block: BlockId) {
        let facts = &mut self.values[value];
        if facts.home != block && mir.vregs[value].origin.is_defined() {
            facts.is_global = true;
            self.use_blocks.push((block, facts.first_use_block));
            facts.first_use_block = self.use_blocks.len() as u32 - 1;
        }
    }

    /// Walks back from each value's uses to its definition. Returns `false` if that takes too long.
    fn find_live_values<T: Target>(&mut self, mir: &Function<T>, flow: &Flow) -> bool {
        let mut budget = 32 * mir.operands.len() + (1 << 21);
        let mut last_seen = Table::<BlockId, Val>::filled(mir.blocks.len(), Val::NONE);
        self.found.clear();
        for (value, facts) in self.values.entries().filter(|entry| entry.1.is_global) {
            let mut next = self.found.len();
            let mut reach = |found: &mut Vec<_>, block| {
                if block != facts.home && std::mem::replace(&mut last_seen[block], value) != value {
                    found.push((block, value));
                }
            };
            let links = std::iter::successors(self.use_blocks.get(facts.first_use_block as usize), |link| {
                self.use_blocks.get(link.1 as usize)
            });
            links.for_each(|link| reach(&mut self.found, link.0));
            while let Some(&(block, _)) = self.found.get(next) {
                let predecessors = flow.cfg.predecessors(block);
                predecessors.iter().for_each(|&before| reach(&mut self.found, before));
                let Some(left) = budget.checked_sub(predecessors.len()) else {
                    self.found.clear();
                    return false;
                };
                (budget, next) = (left, next + 1);
            }
        }
        true
    }

    fn build_lists<T: Target>(&mut self, mir: &Function<T>, flow: &Flow) {
        let live = |value| Live { value, next_use: LATER, urgency: 0.0, calm: 0.0 };
        self.found.iter().for_each(|&(block, _)| self.blocks[block].list.1 += 1);
        self.lists.clear();
        for &block in flow.order() {
            let (start, others) = (self.lists.len() as u32, self.blocks[block].list.1);
            self.lists.extend(mir.blocks[block].params.iter().map(|&param| live(param)));
            self.blocks[block].list = (start, self.lists.len() as u32);
            self.lists.resize(self.lists.len() + others as usize, live(Val::NONE));
        }
        for &(block, value) in &self.found {
            let end = &mut self.blocks[block].list.1;
            self.lists[*end as usize].value = value;
            *end += 1;
        }
    }

    /// Gathers what is live out of a block, from its successors' lists. Returns the count for each class.
    pub fn look_past<T: Target>(&mut self, mir: &Function<T>, block: BlockId) -> [u32; 2] {
        self.stamp += 1;
        let (stamp, end, mut counts) = (self.stamp, self.blocks[block].end, [0; 2]);
        for edge in &mir.blocks[block].edges {
            let (start, stop) = self.blocks[edge.target].list;
            for (index, live) in self.lists[start as usize..stop as usize].iter().enumerate() {
                let value = edge.args.get(index).copied().unwrap_or(live.value);
                let cursor = &mut self.cursors[value];
                if cursor.stamp != stamp {
                    let reg = mir.vregs[value];
                    if !reg.origin.is_defined() {
                        continue;
                    }
                    *cursor = Cursor { stamp, next_use: LATER, end, ..Cursor::default() };
                    counts[reg.ty.class() as usize] += 1;
                }
                cursor.urgency_at_exit += edge.weight * live.urgency;
                cursor.calm_at_exit += edge.weight * live.calm;
            }
        }
        counts
    }

    fn scan_backward<T: Target>(&mut self, mir: &Function<T>, flow: &Flow, id: BlockId) {
        let (block, start, frequency) = (&mir.blocks[id], self.blocks[id].start, flow.frequency[id]);
        let mut counts = self.look_past(mir, id);
        let mut demand = Demand { pressure: counts, ..Demand::default() };
        for edge in &block.edges {
            for (&arg, &param) in edge.args.iter().zip(&mir.blocks[edge.target].params) {
                self.values[arg].like = param;
                // The edge writes the parameter's slot.
                self.extend(param, self.blocks[id].end, self.blocks[id].end);
            }
        }
        // The nearest position ahead at which each register is claimed by a fixed operand.
        let (mut claims, mut claimed, mut calls) = ([0; Reg::COUNT], RegSet::EMPTY, 0);
        for (index, inst) in block.insts.iter().enumerate().rev() {
            let (position, operands) = (start + 1 + index as u32, mir.operands(inst));
            let (mut result, mut claim) = (Val::NONE, RegSet::EMPTY);
            for (operand, slot) in operands.iter().zip(inst.operands.range()) {
                let value = operand.vreg;
                let is_live = self.cursors[value].stamp == self.stamp;
                let stays = self.is_coarse && self.values[value].is_global;
                self.next_uses[slot] = if is_live {
                    self.cursors[value].next_use
                } else if stays {
                    LATER
                } else {
                    DEAD
                };
                claim |= operand.role.contains(Role::FIXED).then_some(operand.reg);
                if operand.is_result() {
                    result = value;
                    if is_live {
                        counts[mir.class(value) as usize] -= 1;
                        let facts = &mut self.values[value];
                        facts.avoid = claimed.filter(|reg| claims[reg.index()] <= self.cursors[value].end).collect();
                        claim |= facts.wanted.filter(|_| calls == self.cursors[value].calls_after_end);
                        self.close(value, position, calls, frequency);
                    }
                    self.extend(value, position, position);
                }
            }
            if matches!(&inst.op, Op::Target(op) if T::kind(op) == Kind::Call) {
                calls += 1;
                demand.across_calls = demand.across_calls.max(counts[RegClass::Int as usize]);
                claimed = RegSet::EMPTY;
            } else {
                claim |= inst.clobbers;
            }
            claimed |= claim;
            claim.for_each(|reg| claims[reg.index()] = position);
            for operand in operands.iter().filter(|operand| !operand.is_result()) {
                let (value, reg) = (operand.vreg, mir.vregs[operand.vreg]);
                if self.cursors[value].stamp != self.stamp {
                    self.cursors[value] =
                        Cursor { stamp: self.stamp, end: position, calls_after_end: calls, ..Cursor::default() };
                    counts[reg.ty.class() as usize] += u32::from(reg.origin.is_defined());
                    // The result can take over the register of the first operand that dies here.
                    if result != Val::NONE && self.values[value].home == id && mir.class(result) == reg.ty.class() {
                        self.inherit_wishes(value, std::mem::replace(&mut result, Val::NONE));
                    }
                }
                (self.cursors[value].next_use, self.cursors[value].calls_after_next_use) = (position, calls);
                let facts = &mut self.values[value];
                if operand.role.contains(Role::FIXED) && (facts.home == id || facts.wanted.is_none()) {
                    facts.wanted = Some(operand.reg);
                }
            }
            demand.pressure = [0, 1].map(|class| demand.pressure[class].max(counts[class]));
        }
        self.blocks[id].demand = Demand { calls: calls as f32 * frequency, ..demand };
        self.rate_list(id, calls, frequency);
    }

    fn inherit_wishes(&mut self, value: Val, result: Val) {
        let wishes = self.values[result];
        let is_telling = wishes.like == Val::NONE || wishes.crossing > 0.0;
        (self.values[value].like, self.values[value].wanted) =
            (if is_telling { result } else { wishes.like }, wishes.wanted);
    }

    /// Ends, at `start`, the stretch of the block in which the value is live.
    #[inline]
    fn close(&mut self, value: Val, start: u32, calls: u32, frequency: f32) {
        let Cursor { end, calls_after_end, .. } = self.cursors[value];
        self.extend(value, start, end);
        let facts = &mut self.values[value];
        facts.crossing += (calls - calls_after_end) as f32 * frequency;
        if let Some(ranges) = self.ranges.get_mut(facts.ranges as usize) {
            match ranges.last_mut() {
                Some(following) if following.0 == end => following.0 = start,
                _ => ranges.push((start, end)),
            }
        }
    }

    #[inline]
    fn extend(&mut self, value: Val, start: u32, end: u32) {
        let facts = &mut self.values[value];
        (facts.start, facts.end) = (facts.start.min(start), facts.end.max(end));
    }

    fn rate_list(&mut self, block: BlockId, calls: u32, frequency: f32) {
        let BlockFacts { start, list, .. } = self.blocks[block];
        for index in list.0 as usize..list.1 as usize {
            let value = self.lists[index].value;
            if self.cursors[value].stamp != self.stamp {
                // A parameter that selection found no use for, or any parameter when the lists are coarse.
                self.cursors[value] = Cursor {
                    stamp: self.stamp,
                    next_use: DEAD,
                    end: start + 1,
                    calls_after_end: calls,
                    ..Cursor::default()
                };
            }
            self.close(value, start, calls, frequency);
            let Cursor { next_use, calls_after_next_use, .. } = self.cursors[value];
            let urgency = if next_use < LATER { discount(next_use - start) } else { 0.0 };
            self.lists[index] =
                Live { value, next_use, urgency, calm: if calls == calls_after_next_use { urgency } else { 0.0 } };
        }
        self.rate_passing_values(block);
    }

    /// Rates the values that the block does not use, by what lies past it.
    fn rate_passing_values(&mut self, block: BlockId) {
        let BlockFacts { start, end, list, demand } = self.blocks[block];
        let through = discount(end - start);
        let calm_through = if demand.calls > 0.0 { 0.0 } else { through };
        for live in self.lists[list.0 as usize..list.1 as usize].iter_mut().filter(|live| live.next_use == LATER) {
            let cursor = &self.cursors[live.value];
            (live.urgency, live.calm) =
                (through * cursor.urgency_at_exit.min(1.0), calm_through * cursor.calm_at_exit.min(1.0));
        }
    }

    fn sum_up_loops(&mut self, flow: &Flow) {
        /// A part of a loop that runs in fewer of its rounds than this may spill for itself.
        const HOT_SHARE: f32 = 0.2;
        self.loops.reset(flow.loops.len(), Demand::default());
        let add = |loops: &mut Table<LoopId, Demand>, to: LoopId, part: Demand, block: BlockId| {
            let total = &mut loops[to];
            total.calls += part.calls;
            if flow.frequency[block] >= HOT_SHARE * flow.frequency[flow.loops[to].header] {
                total.pressure = [0, 1].map(|class| total.pressure[class].max(part.pressure[class]));
                total.across_calls = total.across_calls.max(part.across_calls);
            }
        };
        for &block in flow.order() {
            if let Some(inner) = flow.loop_of[block] {
                add(&mut self.loops, inner, self.blocks[block].demand, block);
            }
        }
        for index in 0..flow.loops.len() {
            let (inner, demand) = (&flow.loops[LoopId::new(index)], self.loops[LoopId::new(index)]);
            if let Some(outer) = inner.parent {
                add(&mut self.loops, outer, demand, inner.header);
            }
        }
    }
}

//! Joins each block parameter with its arguments, hottest edge first, wherever their live ranges do not overlap.
//!
//! The members of a web are never live at once, so they can share a slot, and a parameter that stays in memory then
//! costs nothing. Past a budget of work the remaining pairs stay apart.

use palisade_ir::Table;

use super::liveness::{Liveness, NONE, Ranges};
use crate::Target;
use crate::flow::Flow;
use crate::lir::Val;
use crate::mir::Function;

#[derive(Default)]
pub struct Webs {
    leaders: Table<Val, Val>,
    /// By the index of a leader's ranges.
    extents: Vec<Extent>,
    pairs: Vec<(f32, Val, Val)>,
}

/// What a whole web needs.
#[derive(Clone, Copy)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
    pub bytes: u32,
    pub crossing: f32,
}

impl Webs {
    pub fn compute<T: Target>(&mut self, mir: &Function<T>, flow: &Flow, live: &mut Liveness) {
        self.leaders.clear();
        mir.vregs.ids().for_each(|value| _ = self.leaders.push(value));
        self.extents.clear();
        self.pairs.clear();
        // The second return of `setjmp` finds a slot as it was last written, so no two values may share one.
        if live.is_coarse || mir.tables.traits.returns_twice {
            return;
        }
        self.extents.resize(live.ranges.len(), Extent { start: 0, end: 0, bytes: 0, crossing: 0.0 });
        for &block in flow.order() {
            for edge in &mir.blocks[block].edges {
                for (&arg, &param) in edge.args.iter().zip(&mir.blocks[edge.target].params) {
                    for value in [arg, param].into_iter().filter(|&value| live.values[value].ranges != NONE) {
                        self.extents[live.values[value].ranges as usize] = own_extent(value, mir, live);
                    }
                    if live.values[arg].ranges != NONE {
                        self.pairs.push((flow.frequency[block] * edge.weight, param, arg));
                    }
                }
            }
        }
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut budget = 256 * mir.operands.len() + (1 << 22);
        for &(_, param, arg) in &pairs {
            let (first, second) = (self.find(param), self.find(arg));
            if first != second && budget > 0 {
                budget = budget.saturating_sub(self.join(first, second, live));
            }
        }
        for &(_, param, arg) in &pairs {
            (self.leaders[param], self.leaders[arg]) = (self.find(param), self.find(arg));
        }
        self.pairs = pairs;
    }

    fn find(&mut self, mut value: Val) -> Val {
        while self.leaders[value] != value {
            self.leaders[value] = self.leaders[self.leaders[value]];
            value = self.leaders[value];
        }
        value
    }

    /// Joins two webs unless they overlap. Returns a measure of the work done.
    fn join(&mut self, first: Val, second: Val, live: &mut Liveness) -> usize {
        let index = |value: Val| live.values[value].ranges as usize;
        let is_first_larger = live.ranges[index(first)].len() >= live.ranges[index(second)].len();
        let (large, small) = if is_first_larger { (first, second) } else { (second, first) };
        let indices = [index(large), index(small)];
        let [kept, moved] = live.ranges.get_disjoint_mut(indices).expect("two webs");
        let mut work = moved.len();
        if moved
            .iter()
            .any(|&(start, end)| kept.get(first_starting_before(kept, end)).is_some_and(|other| other.1 > start))
        {
            return work;
        }
        for range in std::mem::take(moved) {
            let position = first_starting_before(kept, range.1);
            work += (kept.len() - position) / 8;
            kept.insert(position, range);
        }
        self.leaders[small] = large;
        let [a, b] = indices.map(|index| self.extents[index]);
        let (start, end, bytes) = (a.start.min(b.start), a.end.max(b.end), a.bytes.max(b.bytes));
        self.extents[indices[0]] = Extent { start, end, bytes, crossing: a.crossing + b.crossing };
        work
    }

    #[inline]
    pub fn leader(&self, value: Val) -> Val {
        self.leaders[value]
    }

    pub fn extent<T: Target>(&self, leader: Val, mir: &Function<T>, live: &Liveness) -> Extent {
        self.extents.get(live.values[leader].ranges as usize).copied().unwrap_or_else(|| own_extent(leader, mir, live))
    }
}

fn first_starting_before(ranges: &Ranges, position: u32) -> usize {
    ranges.partition_point(|range| range.0 >= position)
}

fn own_extent<T: Target>(value: Val, mir: &Function<T>, live: &Liveness) -> Extent {
    let facts = &live.values[value];
    let (start, end) = if live.is_coarse && (facts.is_global || facts.ranges != NONE) {
        (0, u32::MAX)
    } else {
        (facts.start, facts.end)
    };
    Extent { start, end, bytes: mir.vregs[value].ty.bytes().max(T::WORD.bytes()), crossing: facts.crossing }
}

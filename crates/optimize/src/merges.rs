//! Finds where a variable needs a phi: where it is live, in the iterated dominance frontier of its stores (Cytron and
//! others, 1991). The work can be variables times blocks, so it has a budget.

use palisade_ir::{BlockId, Cfg, Dominators, Table};

/// Steps for each instruction of the function, and steps that any function may take.
const STEPS_PER_INST: usize = 64;
const FREE_STEPS: usize = 1 << 22;

pub struct Merges<'a> {
    cfg: &'a Cfg,
    frontiers: Table<BlockId, Vec<BlockId>>,
    marks: Table<BlockId, Marks>,
    /// The number of the variable at hand.
    stamp: u32,
    steps_left: usize,
}

/// The last variable that the block was found to store, to need on entry, and to merge.
#[derive(Clone, Copy, Default)]
struct Marks {
    stores: u32,
    needs: u32,
    merges: u32,
}

impl<'a> Merges<'a> {
    pub fn new(cfg: &'a Cfg, dominators: &Dominators, inst_count: usize) -> Self {
        let mut merges = Self {
            cfg,
            frontiers: Table::filled(cfg.block_count(), Vec::new()),
            marks: Table::filled(cfg.block_count(), Marks::default()),
            stamp: 0,
            steps_left: STEPS_PER_INST * inst_count + FREE_STEPS,
        };
        // If this fails it has used up the budget, so nothing reads the frontiers.
        merges.find_frontiers(dominators);
        merges
    }

    fn find_frontiers(&mut self, dominators: &Dominators) -> Option<()> {
        for &join in self.cfg.reverse_postorder() {
            for &before in self.cfg.predecessors(join) {
                let ancestors = std::iter::successors(Some(before), |&block| dominators.parent(block));
                for block in ancestors.take_while(|&block| Some(block) != dominators.parent(join)) {
                    if self.frontiers[block].last() == Some(&join) {
                        break;
                    }
                    self.spend(1)?;
                    self.frontiers[block].push(join);
                }
            }
        }
        Some(())
    }

    /// The blocks that need a phi, given those that store the variable and those that load it before any store.
    /// `None` once the budget is used up.
    pub fn place(&mut self, stored_in: &[BlockId], needed_in: &[BlockId]) -> Option<Vec<BlockId>> {
        let mut found = Vec::new();
        // The entry block's last store reaches every other block unchanged.
        if needed_in.is_empty() || stored_in.iter().all(|&block| block == self.cfg.reverse_postorder()[0]) {
            return Some(found);
        }
        self.stamp += 1;
        let stamp = self.stamp;
        stored_in.iter().for_each(|&block| self.marks[block].stores = stamp);
        needed_in.iter().for_each(|&block| self.marks[block].needs = stamp);
        let mut pending = needed_in.to_vec();
        while let Some(block) = pending.pop() {
            self.spend(1 + self.cfg.predecessors(block).len())?;
            for &before in self.cfg.predecessors(block) {
                let marks = &mut self.marks[before];
                if marks.stores != stamp && std::mem::replace(&mut marks.needs, stamp) != stamp {
                    pending.push(before);
                }
            }
        }
        pending.extend(stored_in);
        while let Some(block) = pending.pop() {
            self.spend(self.frontiers[block].len())?;
            for &join in &self.frontiers[block] {
                let marks = &mut self.marks[join];
                if marks.needs == stamp && std::mem::replace(&mut marks.merges, stamp) != stamp {
                    found.push(join);
                    pending.push(join);
                }
            }
        }
        Some(found)
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        let left = self.steps_left.checked_sub(steps);
        self.steps_left = left.unwrap_or(0);
        left.map(drop)
    }
}

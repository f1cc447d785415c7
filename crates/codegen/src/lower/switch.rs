//! Switches. Dense runs of cases become jump tables or bit tests, and a search tree chooses among the rest.

use palisade_ir::IntPredicate;

use super::control::target;
use super::*;

/// A table has at least this many ranges, and at most this many entries for each.
const TABLE_MIN_RANGES: usize = 4;
const TABLE_MAX_SPREAD: u64 = 10;
/// Up to this many clusters are tried one after another.
const CHAIN_LIMIT: usize = 3;

/// The unsigned values from `low` to `high`, both included.
#[derive(Clone, Copy)]
pub(super) struct Case {
    pub low: u64,
    pub high: u64,
    pub target: BlockId,
    pub weight: f32,
}

/// One range, or a run of them that is told apart in one step.
#[derive(Clone, Copy)]
struct Cluster<'a> {
    cases: &'a [Case],
    weight: f32,
}

impl Cluster<'_> {
    fn bounds(&self) -> (u64, u64) {
        (self.cases[0].low, self.cases[self.cases.len() - 1].high)
    }
}

struct Switch {
    value: Val,
    /// `None` if the value is always one of the cases.
    default: Option<BlockId>,
}

impl Lowerer<'_> {
    pub(super) fn switch_inst(&mut self, inst: InstId) -> Result<()> {
        let operands = self.body.operands(inst);
        let mut value = self.value(operands[0])?;
        let default = target(operands[1]);
        // A wide value often has only small cases.
        let is_small = |pair: &[Value]| self.immediate(pair[0]) <= low_mask(self.b.word.bits() - 1);
        if value.parts.len() > 1 && operands[2..].chunks(2).all(is_small) {
            let (limbs, small) = (self.clean_limbs(&value, false), self.b.new_block());
            let high = limbs[2..].iter().fold(limbs[1], |any, &limb| self.b.binary(Op::Or, any, limb));
            let is_large = self.b.compare_imm(IntPredicate::Ne, high, 0);
            self.b.branch(is_large, Edge::to(default).with_weight(0.1), Edge::to(small));
            self.b.switch_to(small);
            value = Lowered::one(self.word_type(), limbs[0]);
        }
        if value.parts.len() > 1 {
            for pair in operands[2..].chunks(2) {
                let (case, next) = (self.value(pair[0])?, self.b.new_block());
                let matches = self.compare_ints(IntPredicate::Eq, &value, &case);
                self.b.branch(matches, Edge::to(target(pair[1])), Edge::to(next));
                self.b.switch_to(next);
            }
            self.b.jump(default, &[]);
            return Ok(());
        }
        let weights = self.branch_weights(inst, operands.len() / 2);
        let weight = |index: usize| weights.as_ref().map_or(1.0, |weights| weights[index]);
        let case = |(index, pair): (usize, &[Value])| {
            let number = self.immediate(pair[0]);
            Case { low: number, high: number, target: target(pair[1]), weight: weight(index + 1) }
        };
        let cases: Vec<Case> = operands[2..].chunks(2).enumerate().map(case).collect();
        let default = (cases.is_empty() || !self.is_unreachable(operands[1])).then_some((default, weight(0)));
        let value = self.clean_limbs(&value, false)[0];
        self.switch(value, cases, default);
        Ok(())
    }

    /// Ends the block. `default` comes with its weight.
    pub(super) fn switch(&mut self, value: Val, mut cases: Vec<Case>, default: Option<(BlockId, f32)>) {
        cases.sort_unstable_by_key(|case| case.low);
        cases.dedup_by(|next, range| {
            let extends = range.target == next.target && (default.is_none() || range.high + 1 == next.low);
            if extends {
                (range.high, range.weight) = (next.high, range.weight + next.weight);
            }
            extends
        });
        let switch = Switch { value, default: default.map(|default| default.0) };
        let bounds = (0, low_mask(self.b.facts[value].unsigned_bits.into()));
        let clusters = clusters(&cases, self.b.word.bits());
        self.search(&switch, &clusters, bounds, default.map_or(0.0, |default| default.1));
    }

    /// The value is known to be within `bounds`.
    fn search(&mut self, switch: &Switch, clusters: &[Cluster<'_>], bounds: (u64, u64), default_weight: f32) {
        if clusters.len() <= CHAIN_LIMIT {
            return self.try_in_turn(switch, clusters, bounds, default_weight);
        }
        // Halves the weight, but keeps the depth logarithmic.
        let (total, mut below) = (weight_of(clusters), 0.0);
        let by_weight = clusters.iter().take_while(|cluster| {
            below += cluster.weight;
            below - cluster.weight / 2.0 < total / 2.0
        });
        let margin = clusters.len().div_ceil(4);
        let (lower, upper) = clusters.split_at(by_weight.count().clamp(margin, clusters.len() - margin));
        let pivot = upper[0].bounds().0;
        let is_lower = self.b.compare_imm(IntPredicate::Ult, switch.value, pivot as i64);
        let halves =
            [(lower, (bounds.0, pivot - 1)), (upper, (pivot, bounds.1))].map(|half| (self.b.new_block(), half));
        let [first, second] =
            halves.map(|(block, (half, _))| Edge::to(block).with_weight(weight_of(half) + default_weight / 2.0));
        self.b.branch(is_lower, first, second);
        for (block, (half, bounds)) in halves {
            self.b.switch_to(block);
            self.search(switch, half, bounds, default_weight / 2.0);
        }
    }

    fn try_in_turn(&mut self, switch: &Switch, clusters: &[Cluster<'_>], bounds: (u64, u64), default_weight: f32) {
        let mut clusters = SmallVec::<[Cluster<'_>; CHAIN_LIMIT]>::from(clusters);
        clusters.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        for (position, cluster) in clusters.iter().enumerate() {
            let (low, high) = cluster.bounds();
            // A table that starts near zero is cheaper than a subtraction.
            let low = if cluster.cases.len() > 1 && low <= 3 && clusters.len() == 1 && high < 64 { 0 } else { low };
            let index = self.b.offset(switch.value, low.wrapping_neg() as i64);
            let rest = &clusters[position + 1..];
            if (rest.is_empty() && switch.default.is_none()) || (low <= bounds.0 && bounds.1 <= high) {
                return self.dispatch(switch, cluster, index, low);
            }
            let is_within = match low == high {
                true => self.b.compare_imm(IntPredicate::Eq, switch.value, low as i64),
                false => self.b.compare_imm(IntPredicate::Ule, index, (high - low) as i64),
            };
            let inside = if let [only] = cluster.cases { only.target } else { self.b.new_block() };
            let outside = switch.default.filter(|_| rest.is_empty()).unwrap_or_else(|| self.b.new_block());
            let missed = Edge::to(outside).with_weight(weight_of(rest) + default_weight);
            self.b.branch(is_within, Edge::to(inside).with_weight(cluster.weight), missed);
            if cluster.cases.len() > 1 {
                self.b.switch_to(inside);
                self.dispatch(switch, cluster, index, low);
            }
            if rest.is_empty() {
                return;
            }
            self.b.switch_to(outside);
        }
        self.b.jump(switch.default.expect("a switch without cases has a default"), &[]);
    }

    /// `index` is the value less `base`, and is not past the cluster's last case.
    fn dispatch(&mut self, switch: &Switch, cluster: &Cluster<'_>, index: Val, base: u64) {
        if let [only] = cluster.cases {
            return self.b.jump(only.target, &[]);
        }
        let (mut edges, mut positions) = (SmallVec::<[Edge; 2]>::new(), FxHashMap::default());
        let mut position_of = |target, weight| {
            let position = *positions.entry(target).or_insert(edges.len() as u32);
            match edges.get_mut(position as usize) {
                Some(edge) => edge.weight += weight,
                None => edges.push(Edge::to(target).with_weight(weight)),
            }
            position
        };
        let mut entries = Vec::new();
        for case in cluster.cases {
            if (entries.len() as u64) < case.low - base {
                let gap = position_of(
                    switch.default.unwrap_or(case.target),
                    0.1 * cluster.weight / cluster.cases.len() as f32,
                );
                entries.resize((case.low - base) as usize, gap);
            }
            entries.resize((case.high - base) as usize + 1, position_of(case.target, case.weight));
        }
        let index = self.b.resize(self.b.word, index, false);
        if entries.len() <= self.b.word.bits() as usize && edges.len() <= 3 {
            return self.test_bits(index, &entries, edges);
        }
        self.b.tables.jump_tables.push(entries);
        self.b.end_block(End::Table(index, self.b.tables.jump_tables.len() as u32 - 1), edges);
    }

    fn test_bits(&mut self, index: Val, entries: &[u32], edges: SmallVec<[Edge; 2]>) {
        let mut edges: SmallVec<[(u32, Edge); 3]> = (0..).zip(edges).collect();
        edges.sort_by(|a, b| a.1.weight.total_cmp(&b.1.weight));
        while let Some((position, edge)) = edges.pop() {
            if edges.is_empty() {
                return self.b.jump(edge.target, &[]);
            }
            let members = entries.iter().rev().fold(0, |bits, &entry| bits << 1 | i64::from(entry == position));
            let members = self.b.int(Ty::holding(entries.len() as u32), members);
            let shifted = self.b.binary(Op::LShr, members, index);
            let bit = self.b.binary_imm(Op::And, shifted, 1);
            let (is_member, next) = (self.b.compare_imm(IntPredicate::Ne, bit, 0), self.b.new_block());
            self.b.branch(is_member, edge, Edge::to(next).with_weight(edges.iter().map(|rest| rest.1.weight).sum()));
            self.b.switch_to(next);
        }
    }
}

fn weight_of(clusters: &[Cluster<'_>]) -> f32 {
    clusters.iter().map(|cluster| cluster.weight).sum()
}

/// Groups sorted ranges, greedily from the left.
fn clusters(mut cases: &[Case], word_bits: u32) -> Vec<Cluster<'_>> {
    /// How many ranges past the first sparse point are looked at, in the hope that the run gets dense again.
    const LOOKAHEAD: usize = 32;
    let mut clusters = Vec::new();
    while let Some(first) = cases.first() {
        let mut len = 1;
        for (count, last) in (1..).zip(cases) {
            let span = last.high - first.low;
            let suits_bits =
                count >= 3 && span < word_bits.into() && cases[..count].iter().all(|case| case.target == first.target);
            if suits_bits || (count >= TABLE_MIN_RANGES && span / TABLE_MAX_SPREAD < count as u64) {
                len = count;
            } else if count > len + LOOKAHEAD {
                break;
            }
        }
        let run = cases.split_off(..len).expect("within the list");
        clusters.push(Cluster { cases: run, weight: run.iter().map(|case| case.weight).sum() });
    }
    clusters
}

//! The order of the members and the distances between them, chosen so that each set covers a short stretch.

/// Past this size, a member is padded to a multiple of it and not to a power of two.
const LARGEST_STRIDE_BYTES: u64 = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Packing {
    /// Pads members to a large common alignment, so that a set has few bits and often no zeros.
    #[default]
    Padded,
    Tight,
}

/// Groups the items that sets connect. Small sets join their items first, and later ones only put such runs end to
/// end; so wherever sets nest, as those of a class and its descendants do, each is a run of neighbours.
pub fn groups(item_count: usize, sets: &[Vec<(usize, u64)>]) -> Vec<Vec<usize>> {
    let mut runs = Runs::new(item_count);
    let mut by_size: Vec<_> = sets.iter().collect();
    by_size.sort_by_key(|members| members.len());
    for members in by_size {
        members.windows(2).for_each(|pair| runs.join(pair[0].0, pair[1].0));
    }
    let firsts = (0..item_count).filter(|&item| runs.leader[item] == item);
    firsts.map(|first| std::iter::successors(Some(first), |&item| runs.next[item]).collect()).collect()
}

/// Linked lists of items, with a union-find forest whose roots are the first of each list.
struct Runs {
    leader: Vec<usize>,
    next: Vec<Option<usize>>,
    /// Valid for the first item of a run.
    last: Vec<usize>,
}

impl Runs {
    fn new(count: usize) -> Self {
        Self { leader: (0..count).collect(), next: vec![None; count], last: (0..count).collect() }
    }

    fn first(&mut self, mut item: usize) -> usize {
        while self.leader[item] != item {
            self.leader[item] = self.leader[self.leader[item]];
            item = self.leader[item];
        }
        item
    }

    fn join(&mut self, front: usize, back: usize) {
        let (front, back) = (self.first(front), self.first(back));
        if front != back {
            self.next[self.last[front]] = Some(back);
            (self.last[front], self.leader[back]) = (self.last[back], front);
        }
    }
}

impl Packing {
    /// The room that a member takes, given the size of the largest in its group.
    pub(crate) fn room(self, size: u64, largest: u64) -> u64 {
        match self {
            Self::Padded => size.max(1).next_multiple_of(largest.clamp(1, LARGEST_STRIDE_BYTES).next_power_of_two()),
            Self::Tight => size.max(1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_sets_are_neighbours() {
        let sets =
            [&[0, 1, 2, 3, 4][..], &[1, 4], &[0, 3], &[5]].map(|set| set.iter().map(|&item| (item, 0)).collect());
        assert_eq!(groups(6, &sets), [&[0, 3, 1, 4, 2][..], &[5]]);
    }
}

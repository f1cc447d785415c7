//! Sets of bytes on the stack.

use std::ops::Range;

/// Ascending ranges that do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes(Vec<Range<i64>>);

impl Bytes {
    pub fn range_count(&self) -> usize {
        self.0.len()
    }

    pub fn insert(&mut self, new: Range<i64>) {
        if new.is_empty() {
            return;
        }
        let touched = self.0.partition_point(|it| it.end < new.start)..self.0.partition_point(|it| it.start <= new.end);
        let whole = self.0[touched.clone()].iter().fold(new, |all, it| all.start.min(it.start)..all.end.max(it.end));
        self.0.splice(touched, [whole]);
    }

    pub fn remove(&mut self, old: Range<i64>) {
        let hit = self.0.partition_point(|it| it.end <= old.start)..self.0.partition_point(|it| it.start < old.end);
        if !hit.is_empty() && !old.is_empty() {
            let rests = [self.0[hit.start].start..old.start, old.end..self.0[hit.end - 1].end];
            self.0.splice(hit, rests.into_iter().filter(|rest| !rest.is_empty()));
        }
    }

    pub fn unite(&mut self, other: &Self) {
        other.0.iter().for_each(|range| self.insert(range.clone()));
    }

    /// The highest byte of the set in this range.
    pub fn last_in(&self, range: Range<i64>) -> Option<i64> {
        let found = self.0[..self.0.partition_point(|it| it.start < range.end)].last()?;
        Some(found.end.min(range.end) - 1).filter(|&last| last >= range.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_set_of_bits() {
        let ranges = || (0..6).flat_map(|start| (start..7).map(move |end| start..end));
        let bits = |range: Range<i64>| range.fold(0u8, |bits, byte| bits | 1 << byte);
        for start in 0..64u8 {
            let mut set = Bytes::default();
            (0..6).filter(|byte| start >> byte & 1 == 1).for_each(|byte| set.insert(byte..byte + 1));
            for range in ranges() {
                let (mut more, mut less) = (set.clone(), set.clone());
                more.insert(range.clone());
                less.remove(range.clone());
                for (set, expected) in [(more, start | bits(range.clone())), (less, start & !bits(range))] {
                    assert!(set.0.windows(2).all(|pair| pair[0].end < pair[1].start));
                    for asked in ranges() {
                        assert_eq!(set.last_in(asked.clone()), (expected & bits(asked)).checked_ilog2().map(i64::from));
                    }
                }
            }
        }
    }
}

//! Lets allocas whose lifetimes never overlap share stack space. After inlining, that is most of a large frame.
//!
//! An alloca may be live wherever a `llvm.lifetime.start` reaches without passing a `llvm.lifetime.end`. The largest
//! are placed first, each in the first group that it does not overlap. Past a budget of work the rest stay alone.

use palisade_ir::{Align, Intrinsic};

use super::*;

/// Smaller ones are left alone: they save little, and may yet be promoted to registers.
const LEAST_BYTES: u64 = 16;

#[derive(Clone, Copy)]
struct Marker {
    alloca: InstId,
    block: BlockId,
    position: u32,
    starts: bool,
}

/// Allocas that share a slot.
pub(super) struct Group {
    pub size_bytes: u64,
    pub align: Align,
    /// Set when the first member is lowered.
    pub address: Option<Val>,
    /// Closed ranges of positions, in ascending order.
    ranges: Vec<(u32, u32)>,
}

#[derive(Default)]
pub(super) struct Sharing {
    pub groups: Vec<Group>,
    pub group_of: FxHashMap<InstId, usize>,
}

impl Lowerer<'_> {
    pub(super) fn share_stack_space(&mut self) {
        let (mut markers, extents) = self.find_markers();
        markers.sort_by_key(|marker| marker.alloca);
        let sized = markers
            .chunk_by(|a, b| a.alloca == b.alloca)
            .filter_map(|own| Some((self.fixed_size(own[0].alloca)?, own)));
        let mut allocas: Vec<_> = sized.filter(|(_, own)| own.iter().any(|marker| marker.starts)).collect();
        allocas.sort_by_key(|&((size_bytes, _), _)| std::cmp::Reverse(size_bytes));
        let mut budget = 32 * self.body.insts.len() as isize;
        let mut reached = Table::filled(extents.len(), None);
        let Sharing { groups, group_of } = &mut self.frame.sharing;
        for ((size_bytes, align), own) in allocas {
            if budget < 0 {
                break;
            }
            let ranges = live_ranges(own, &self.scratch.cfg, &extents, &mut reached);
            budget -= ranges.len() as isize;
            let has_room = |group: &Group| {
                let overlaps = |&(start, end): &(u32, u32)| {
                    budget -= 1;
                    group
                        .ranges
                        .get(group.ranges.partition_point(|other| other.1 < start))
                        .is_some_and(|other| other.0 <= end)
                };
                !ranges.iter().any(overlaps)
            };
            let index = groups.iter().position(has_room).unwrap_or_else(|| {
                groups.push(Group { size_bytes, align, address: None, ranges: Vec::new() });
                groups.len() - 1
            });
            let group = &mut groups[index];
            group.align = group.align.max(align);
            group.ranges.extend(ranges);
            group.ranges.sort();
            budget -= group.ranges.len() as isize / 8;
            group_of.insert(own[0].alloca, index);
        }
    }

    /// The markers in the order of their positions, and the first and last position of each block.
    fn find_markers(&self) -> (Vec<Marker>, Table<BlockId, (u32, u32)>) {
        let body = self.body;
        let (mut markers, mut extents, mut position) = (Vec::new(), Table::filled(body.blocks.len(), (0, 0)), 0);
        for &block in self.scratch.cfg.reverse_postorder() {
            let first = position;
            for call in body.blocks[block].insts.iter().filter_map(|&inst| body.as_call(inst)) {
                if let Some(intrinsic @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) =
                    self.intrinsic_of(call.callee)
                {
                    position += 1;
                    let starts = intrinsic == Intrinsic::LifetimeStart;
                    markers.extend(call.arguments[0].as_inst().map(|alloca| Marker {
                        alloca,
                        block,
                        position,
                        starts,
                    }));
                }
            }
            extents[block] = (first, position + 1);
            position += 2;
        }
        (markers, extents)
    }

    fn fixed_size(&self, alloca: InstId) -> Option<(u64, Align)> {
        let ir::Op::Alloca { allocated, align, .. } = self.body.insts[alloca].op else { return None };
        let count = self.module.constants[self.body.operands(alloca)[0].as_constant()?].as_unsigned()?;
        Some((self.size_of(allocated).checked_mul(count).filter(|&bytes| bytes >= LEAST_BYTES)?, align))
    }
}

/// Walks forward from each start. `reached` remembers the blocks that this alloca is already live into.
fn live_ranges(
    own: &[Marker],
    cfg: &Cfg,
    extents: &Table<BlockId, (u32, u32)>,
    reached: &mut Table<BlockId, Option<InstId>>,
) -> Vec<(u32, u32)> {
    let mut pending: Vec<_> =
        own.iter().filter(|marker| marker.starts).map(|marker| (marker.block, marker.position)).collect();
    let mut ranges = Vec::new();
    while let Some((block, start)) = pending.pop() {
        // Another start takes over from here just as well as an end.
        match own.get(own.partition_point(|marker| marker.position <= start)).filter(|next| next.block == block) {
            Some(next) => ranges.push((start, next.position - 1)),
            None => {
                ranges.push((start, extents[block].1));
                let successors = cfg
                    .successors(block)
                    .iter()
                    .filter(|&&next| reached[next].replace(own[0].alloca).is_none_or(|last| last != own[0].alloca));
                pending.extend(successors.map(|&next| (next, extents[next].0)));
            }
        }
    }
    ranges
}

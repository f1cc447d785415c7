//! Puts assembled text in place of a fragment's placeholders, and moves every offset to suit.

use std::ops::Range;

use palisade_codegen::fragment::{Fragment, PLACEHOLDER_BYTES};

use crate::Target;

/// The compiled code before, between and after the placeholders.
pub fn stretches(fragment: &Fragment) -> impl Iterator<Item = Range<usize>> {
    let placeholders = fragment.assembly.iter().map(|&(offset, _)| offset as usize);
    let starts = [0].into_iter().chain(placeholders.clone().map(|offset| offset + PLACEHOLDER_BYTES as usize));
    starts.zip(placeholders.chain([fragment.code.len()])).map(|(start, end)| start..end)
}

/// `assembled` has room for each stretch at its entry of `starts`. Fails if those are out of order.
pub fn run(target: &Target, fragment: &mut Fragment, assembled: &[u8], starts: &[u32]) -> Option<()> {
    let stretches: Vec<_> = stretches(fragment).collect();
    let mut code = Vec::new();
    for (stretch, &start) in stretches.iter().zip(starts) {
        code.extend(assembled.get(code.len()..start as usize)?);
        code.extend(&fragment.code[stretch.clone()]);
    }
    let moved = |offset: u32| {
        let index = stretches.partition_point(|stretch| stretch.start <= offset as usize) - 1;
        offset - stretches[index].start as u32 + starts[index]
    };
    for (end, to) in fragment.long_branches.iter().map(|&(end, to)| (moved(end), moved(to))) {
        (target.retarget_branch)(&mut code[end as usize - 4..], to.wrapping_sub(end) as i32);
    }
    fragment.code = code;
    fragment.for_each_offset(|offset| *offset = moved(*offset));
    Some(())
}

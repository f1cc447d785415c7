//! `qsort` and `bsearch`.

use super::Arguments;
use crate::machine::Machine;
use crate::memory::{Kind, Request, Use};
use crate::stop::{Result, defined, unsupported};
use crate::word::Pointer;

shims! { SHIMS, "":
    "qsort" ":pllp" |m, a| sort(m, a)?;
    "bsearch" "p:ppllp" |m, a| search(m, a)?;
}

fn order(machine: &mut Machine, comparison: Pointer, left: Pointer, right: Pointer) -> Result<i32> {
    let result = machine.call_back(comparison, "i:pp", &[left.into(), right.into()])?;
    Ok(defined(&result, "the result of a comparison function")?.bits as i32)
}

/// A stable merge sort of the indices, which ends even if the comparison is no order.
fn sort(machine: &mut Machine, arguments: Arguments) -> Result<()> {
    let (array, count, size) = (arguments.pointer(0), arguments.size(1), arguments.size(2));
    if count < 2 || size == 0 {
        return Ok(());
    }
    machine.memory.check(array, count.saturating_mul(size), 1, Use::Write)?;
    let count = u32::try_from(count).map_err(|_| unsupported("`qsort` of 2^32 elements"))?;
    let element = |index: u32| array.plus(u64::from(index) * size);
    let (mut sorted, mut run) = (Vec::from_iter(0..count), 1);
    while run < sorted.len() {
        let mut merged = Vec::with_capacity(sorted.len());
        for pair in sorted.chunks(2 * run) {
            let (mut left, mut right) = pair.split_at(run.min(pair.len()));
            while let ([first, ..], [second, ..]) = (left, right) {
                let is_in_order = order(machine, arguments.pointer(3), element(*first), element(*second))? <= 0;
                merged.extend(if is_in_order { left.split_off_first() } else { right.split_off_first() });
            }
            merged.extend(left.iter().chain(right));
        }
        (sorted, run) = (merged, run * 2);
    }
    let (memory, bytes) = (&mut machine.memory, u64::from(count) * size);
    let scratch = memory.require(Request::anonymous(Kind::Library, bytes))?;
    (0..).zip(sorted).try_for_each(|(to, from)| memory.copy(scratch.plus(to * size), element(from), size))?;
    memory.copy(array, scratch, bytes).map(|()| memory.release(scratch.identity, None))
}

fn search(machine: &mut Machine, arguments: Arguments) -> Result<Option<Pointer>> {
    let mut range = 0..arguments.size(2);
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        let element = arguments.pointer(1).plus(middle.wrapping_mul(arguments.size(3)));
        match order(machine, arguments.pointer(4), arguments.pointer(0), element)? {
            0 => return Ok(Some(element)),
            ..0 => range.end = middle,
            _ => range.start = middle + 1,
        }
    }
    Ok(None)
}

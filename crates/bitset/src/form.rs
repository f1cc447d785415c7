//! The five forms of a test, the bits behind them, and the byte array that sets share.

use std::cmp::Reverse;

use palisade_ir::{Constant, GlobalId, Module, Result};

use crate::build::Build;
use crate::tables::Spot;

/// A constant of a test.
#[derive(Clone, Copy)]
pub enum Operand {
    Known(Constant),
    /// The link step puts it at this address.
    At(Constant),
}

/// A pointer's index is `rotate_right(pointer - start, shift)`. One that is misaligned so gets a huge index, and a
/// single comparison with `count` refuses it too.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Operand,
    pub shift: Operand,
    pub count: Operand,
}

#[derive(Clone, Copy)]
pub enum Form {
    Empty,
    Single(Constant),
    Range(Span),
    /// The bits, in an integer.
    Immediate(Span, Constant),
    /// Each bit is in a byte of an array, under a mask unless it has the byte to itself.
    Bytes {
        span: Span,
        array: Operand,
        mask: Option<Operand>,
    },
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "false",
            Self::Single(_) => "compare",
            Self::Range(_) => "range",
            Self::Immediate(..) => "immediate",
            Self::Bytes { .. } => "byte array",
        }
    }
}

/// A set that is not empty, as indices from its first member.
pub struct Bits {
    pub start: Spot,
    pub shift: u32,
    /// Ascending, from 0.
    pub ones: Vec<u64>,
}

impl Bits {
    /// With the largest shift that loses no member. Offsets are ascending.
    pub fn exact(table: GlobalId, offsets: &[u64]) -> Self {
        let differences = offsets.iter().fold(0, |all, offset| all | (offset - offsets[0]));
        Self::with_shift(table, offsets, differences.trailing_zeros() % u64::BITS)
    }

    /// Leaves out the members that are no whole number of steps from the first.
    pub fn with_shift(table: GlobalId, offsets: &[u64], shift: u32) -> Self {
        let distances = offsets.iter().map(|offset| offset - offsets[0]);
        let ones = distances.filter(|distance| distance.trailing_zeros() >= shift).map(|distance| distance >> shift);
        Self { start: Spot { table, offset: offsets[0] }, shift, ones: ones.collect() }
    }

    /// Only the longest run of members that are one step apart.
    pub fn longest_run(table: GlobalId, offsets: &[u64], shift: u32) -> Self {
        let run = offsets.chunk_by(|low, high| high - low == 1 << shift).max_by_key(|run| run.len());
        Self::with_shift(table, run.unwrap_or(offsets), shift)
    }

    pub fn count(&self) -> u64 {
        self.ones.last().map_or(0, |last| last + 1)
    }

    pub fn is_full(&self) -> bool {
        self.count() == self.ones.len() as u64
    }
}

/// Puts sets in one array, eight to a byte. Gives the address of each one's first byte, and its mask.
pub fn share_bytes(module: &mut Module, sets: &[&Bits]) -> Result<Vec<(Constant, u8)>> {
    let (mut bytes, mut plane_ends) = (Vec::new(), [0; 8]);
    let mut order: Vec<_> = (0..sets.len()).collect();
    // The long ones go first, so that the short ones even out the planes.
    order.sort_by_key(|&index| Reverse(sets[index].count()));
    let mut places = vec![(0, 0); sets.len()];
    for index in order {
        let plane = (0..8).min_by_key(|&plane| plane_ends[plane]).unwrap_or(0);
        let start = plane_ends[plane];
        plane_ends[plane] += sets[index].count();
        bytes.resize(bytes.len().max(plane_ends[plane] as usize), 0u8);
        sets[index].ones.iter().for_each(|one| bytes[(start + one) as usize] |= 1 << plane);
        places[index] = (start, 1 << plane);
    }
    if bytes.is_empty() {
        return Ok(Vec::new());
    }
    let table = module.add_constant(module.bytes(&bytes), 1);
    module.rename_global(table, module.fresh_name(b"bitset.bits"))?;
    Ok(places.into_iter().map(|(offset, mask)| (Spot { table, offset }.address(module), mask)).collect())
}

//! Gives each branch its shortest form, and each aligned block its padding.
//!
//! Code is first written with gaps where these go. Every branch starts short and only ever grows, so sizing ends.

use palisade_codegen::lir::BlockId;
use palisade_ir::Table;

use crate::encode;
use crate::op::Cond;

/// A chain of branches can push each other out of range one at a time. After this many rounds all become long.
const ROUND_LIMIT: usize = 12;

/// A place in the code, before the gaps have their sizes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    offset: u32,
    gaps_before: u32,
}

#[derive(Clone, Copy)]
enum Gap {
    Branch { cond: Option<Cond>, target: BlockId, is_long: bool },
    Align { bytes: u32 },
}

pub struct Code {
    pub bytes: Vec<u8>,
    pub labels: Table<BlockId, Mark>,
    gaps: Vec<(u32, Gap)>,
    /// For each number of gaps, their total size.
    growth: Vec<u32>,
}

impl Code {
    pub fn new(blocks: usize, expected_bytes: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(expected_bytes),
            labels: Table::filled(blocks, Mark::default()),
            gaps: Vec::with_capacity(blocks),
            growth: Vec::new(),
        }
    }

    pub fn mark(&self) -> Mark {
        self.mark_at(self.bytes.len())
    }

    /// `offset` is within the last instruction.
    pub fn mark_at(&self, offset: usize) -> Mark {
        Mark { offset: offset as u32, gaps_before: self.gaps.len() as u32 }
    }

    pub fn branch(&mut self, cond: Option<Cond>, target: BlockId) {
        self.gaps.push((self.bytes.len() as u32, Gap::Branch { cond, target, is_long: false }));
    }

    pub fn align(&mut self, bytes: u32) {
        self.gaps.push((self.bytes.len() as u32, Gap::Align { bytes }));
    }

    /// Only after [`Self::finish`].
    pub fn offset(&self, mark: Mark) -> u32 {
        mark.offset + self.growth[mark.gaps_before as usize]
    }

    /// The end and the target of each. Only after [`Self::finish`].
    pub fn long_branches(&self) -> Vec<(u32, u32)> {
        let long = |(&(offset, gap), growth): (&(u32, Gap), &u32)| match gap {
            Gap::Branch { target, is_long: true, .. } => Some((offset + growth, self.offset(self.labels[target]))),
            _ => None,
        };
        self.gaps.iter().zip(&self.growth[1..]).filter_map(long).collect()
    }

    pub fn finish(&mut self) -> Vec<u8> {
        for round in 0.. {
            self.measure();
            let mut has_grown = false;
            for index in 0..self.gaps.len() {
                if let Gap::Branch { cond, target, is_long: false } = self.gaps[index].1
                    && (round >= ROUND_LIMIT || i8::try_from(self.distance(index, target)).is_err())
                {
                    (self.gaps[index].1, has_grown) = (Gap::Branch { cond, target, is_long: true }, true);
                }
            }
            if !has_grown {
                break;
            }
        }
        self.fill()
    }

    fn measure(&mut self) {
        let mut total = 0;
        self.growth.clear();
        self.growth.push(0);
        self.growth.extend(self.gaps.iter().map(|&(offset, gap)| {
            total += match gap {
                Gap::Branch { is_long: false, .. } => 2,
                Gap::Branch { cond, .. } => 5 + u32::from(cond.is_some()),
                Gap::Align { bytes } => (offset + total).wrapping_neg() % bytes,
            };
            total
        }));
    }

    /// From the end of a gap to a block.
    fn distance(&self, gap: usize, target: BlockId) -> i32 {
        self.offset(self.labels[target]).wrapping_sub(self.gaps[gap].0 + self.growth[gap + 1]) as i32
    }

    fn fill(&self) -> Vec<u8> {
        let (mut code, mut copied) = (Vec::with_capacity(self.offset(self.mark()) as usize), 0);
        for (index, &(offset, gap)) in self.gaps.iter().enumerate() {
            code.extend_from_slice(&self.bytes[copied..offset as usize]);
            copied = offset as usize;
            match gap {
                Gap::Align { .. } => encode::pad(&mut code, (self.growth[index + 1] - self.growth[index]) as usize),
                Gap::Branch { cond, target, is_long: false } => {
                    code.extend([cond.map_or(0xeb, |cond| 0x70 + cond.0), self.distance(index, target) as u8]);
                }
                Gap::Branch { cond, target, is_long: true } => {
                    match cond {
                        Some(cond) => code.extend([0x0f, 0x80 + cond.0]),
                        None => code.push(0xe9),
                    }
                    code.extend(self.distance(index, target).to_le_bytes());
                }
            }
        }
        code.extend_from_slice(&self.bytes[copied..]);
        code
    }
}

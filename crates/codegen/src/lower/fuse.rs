//! Double-width vector registers.
//!
//! The rest of lowering knows only registers of one width. Where the target has registers of twice that, the two
//! halves of each result are compared here: if they were computed alike, one wide node replaces both, and the parts
//! become its halves. The builder cancels a split that is joined again, so a chain of such results stays wide, and
//! whatever does not fuse simply works on the halves.

use super::*;

/// No expansion of one instruction is deeper than this.
const DEPTH_LIMIT: usize = 12;

impl Lowerer<'_> {
    /// Whether the canonical parts of `ty` come in pairs that each fill a double-width register.
    pub(super) fn comes_in_pairs(&self, ty: Type) -> bool {
        matches!(self.shape(ty), Shape::Vector { lanes, form: Form::Packed(lane) | Form::Mask(lane), .. } if lanes.div_ceil(lane.count()).is_multiple_of(2))
    }

    /// Fuses the pairs of a result whose nodes start at `first_new`.
    pub(super) fn fuse_result(&mut self, result: &mut Lowered, first_new: Val) {
        if !matches!(self.shape(result.ty), Shape::Vector { .. }) || self.packed_lane(result).is_none() {
            return;
        }
        for pair in result.parts.as_chunks_mut().0 {
            if let Some(wide) = self.fuse_alike(*pair, first_new, DEPTH_LIMIT) {
                *pair = self.b.halves(wide);
            }
        }
    }

    fn fuse_alike(&mut self, [low, high]: [Val; 2], first_new: Val, depth: usize) -> Option<Val> {
        let (first, second) = (self.b.nodes[low], self.b.nodes[high]);
        let is_in_halves = match first.op {
            Op::And | Op::Or | Op::Xor | Op::Bitcast => true,
            Op::Native(opcode) => self.isa.works_in_halves(opcode),
            _ => false,
        };
        let is_alike = (first.op, first.ty, first.imm) == (second.op, second.ty, second.imm) && low != high;
        let takes_vectors =
            first.args().zip(second.args()).all(|(a, b)| self.b.ty(a).lane().is_some() && self.b.ty(a) == self.b.ty(b));
        if !is_in_halves || !is_alike || !takes_vectors || low < first_new || high < first_new || depth == 0 {
            return None;
        }
        let mut wide = Node { ty: Ty::Wide(first.ty.lane()?), ..first };
        for (arg, other) in wide.args_mut().zip(second.args()) {
            let pair = [*arg, other];
            *arg = self.fuse_alike(pair, first_new, depth - 1).unwrap_or_else(|| self.b.join(pair));
        }
        Some(self.b.emit(wide))
    }

    /// The canonical parts of a value as they cross from block to block.
    pub(super) fn crossing_parts(&mut self, value: Lowered) -> Parts {
        match self.fuses && self.comes_in_pairs(value.ty) {
            true => value.parts.as_chunks().0.iter().map(|&pair| self.b.join(pair)).collect(),
            false => value.parts,
        }
    }
}

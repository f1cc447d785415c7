//! Values that share a register or are spread over several, on a target whose words are half a `double`.

use palisade_ir::{Access, Align};

use super::pieces::Pieces;
use super::*;
use crate::isa::{Piece, PieceKind, Place};
use crate::{Reg, RegClass};

impl Lowerer<'_> {
    /// The bits of a `float` or a `double`, as limbs.
    pub(super) fn float_limbs(&mut self, float: Val) -> Parts {
        let (ty, word) = (self.b.ty(float), self.b.word);
        match ty.bits() > word.bits() {
            true => (0..2).map(|index| self.required(Primitive::Half(index), word, &[float])).collect(),
            false => smallvec![self.b.bitcast(Ty::holding(ty.bits()), float)],
        }
    }

    pub(super) fn float_of_limbs(&mut self, ty: Ty, limbs: &[Val]) -> Val {
        match *limbs {
            [only] => self.b.bitcast(ty, only),
            [low, high] if let (Some(low), Some(high)) = (self.b.unsigned_constant(low), self.b.constant(high)) => {
                self.b.int(ty, high << 32 | low as i64)
            }
            _ => self.required(Primitive::Pair, ty, limbs),
        }
    }

    /// Replaces each float among the pieces by its limbs, for a convention that passes floats as integers.
    pub(super) fn soften(&self, pieces: &mut Pieces) {
        let word = self.b.word;
        for piece in std::mem::take(pieces) {
            match piece.kind {
                PieceKind::Plain(ty @ Ty::F32) => {
                    pieces.push(Piece { kind: PieceKind::Plain(word), float: Some(ty), ..piece })
                }
                PieceKind::PairStart(ty @ Ty::F32) => {
                    pieces.push(Piece { kind: PieceKind::PairStart(word), float: Some(ty), ..piece })
                }
                PieceKind::Plain(ty @ Ty::F64) | PieceKind::PairStart(ty @ Ty::F64) => pieces.extend([
                    Piece { kind: PieceKind::PairStart(word), float: Some(ty), ..piece },
                    Piece { kind: PieceKind::Plain(word), continues: true, ..piece },
                ]),
                _ => pieces.push(piece),
            }
        }
    }

    /// Does to the parts what [`Self::soften`] did to their pieces.
    pub(super) fn soften_parts(&mut self, parts: &mut SmallVec<[Val; 8]>) {
        for part in std::mem::take(parts) {
            if self.b.ty(part).is_int() { parts.push(part) } else { parts.extend(self.float_limbs(part)) }
        }
    }

    /// The reverse. There is a part for each piece.
    pub(super) fn harden_parts(&mut self, pieces: &[Piece], parts: &[Val]) -> SmallVec<[Val; 8]> {
        let (mut hardened, mut index) = (SmallVec::new(), 0);
        while let Some(piece) = pieces.get(index) {
            let len = piece.float.map_or(1, |ty| self.limb_count(ty.bits()));
            hardened.push(piece.float.map_or(parts[index], |ty| self.float_of_limbs(ty, &parts[index..index + len])));
            index += len;
        }
        hardened
    }

    /// Whether one of the pieces is in the upper half of the register.
    pub(super) fn is_shared(pieces: &[Piece], reg: Reg) -> bool {
        reg.class() == RegClass::Float && pieces.iter().any(|piece| piece.place == Place::UpperHalf(reg))
    }

    /// Stores the registers that hold the start of a `byval` block just below the rest of it. Returns its address.
    pub(super) fn gather_block(&mut self, first_received: Val, count: u8, home_bytes: u8) -> Val {
        let traits = &mut self.b.tables.traits;
        traits.home_bytes = traits.home_bytes.max(home_bytes.into());
        let (incoming, step) = (self.b.slot_address(SlotId::INCOMING, 0), self.b.word.bytes());
        let start = self.b.offset(incoming, -i64::from(home_bytes));
        for index in 0..u32::from(count) {
            self.store_part(Val(first_received.0 + index), step, start, index * step, Access::plain(Align::ONE));
        }
        start
    }

    /// Loads the start of a `byval` block for its registers, and copies the rest to the start of `area`.
    pub(super) fn scatter_block(&mut self, block: Val, size_bytes: u32, count: u8, area: Val) -> Parts {
        let in_regs = size_bytes.min(u32::from(count) * self.b.word.bytes());
        let rest = self.b.offset(block, in_regs.into());
        self.copy_bytes(area, rest, (size_bytes - in_regs).into());
        let word = self.b.word;
        let load = |(offset, bytes)| self.load_part(word, bytes, block, offset, Access::plain(Align::ONE));
        memory::spans(in_regs, word).map(load).collect()
    }
}

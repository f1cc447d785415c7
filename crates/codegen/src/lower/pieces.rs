//! Cuts the types of arguments and results into the pieces that a calling convention places.

use palisade_ir::{Align, AttrKind, AttrSetData, FloatKind};

use super::*;
use crate::isa::{Piece, PieceKind, Place};

pub(super) type Pieces = SmallVec<[Piece; 8]>;

/// How one argument or result is passed, beyond what its type says.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Passing {
    /// `Some(true)` for `signext`, `Some(false)` for `zeroext`.
    pub extension: Option<bool>,
    /// The piece that stands for the whole value, for `byval` and `nest`.
    pub whole: Option<PieceKind>,
}

impl Lowerer<'_> {
    pub(super) fn passing(&self, attributes: &AttrSetData) -> Result<Passing> {
        use AttrKind::*;
        if let Some(kind) =
            [InAlloca, Preallocated, SwiftSelf, SwiftError, SwiftAsync].into_iter().find(|&kind| attributes.has(kind))
        {
            return Err(Error::unsupported(format!("the `{kind}` attribute is not supported")));
        }
        let extension = (attributes.has(SignExt) || attributes.has(ZeroExt)).then(|| attributes.has(SignExt));
        let Some(layout) = attributes.ty(ByVal).and_then(|ty| self.module.layout(ty)) else {
            return Ok(Passing { extension, whole: attributes.has(Nest).then_some(PieceKind::StaticChain) });
        };
        if layout.size_bytes > stack::FRAME_LIMIT_BYTES / 256 {
            return Err(Error::unsupported(format!(
                "a `byval` of over {} bytes is not supported",
                stack::FRAME_LIMIT_BYTES / 256
            )));
        }
        let align = attributes.int(Alignment).and_then(Align::from_bytes).unwrap_or(layout.align);
        Ok(Passing { extension, whole: Some(PieceKind::Memory { size_bytes: layout.size_bytes as u32, align }) })
    }

    pub(super) fn add_argument(&mut self, ty: Type, passing: Passing, pieces: &mut Pieces) {
        let first = pieces.len();
        self.add_pieces(ty, passing, pieces);
        let is_block = !self.abilities.contains(Abilities::AAPCS_PIECES) || self.is_block(ty);
        pieces.iter_mut().skip(first + 1).for_each(|piece| piece.continues = is_block);
    }

    /// Whether AAPCS keeps the pieces together, as LLVM reads it: arrays, short vectors, and structures of either
    /// floats or short vectors.
    fn is_block(&mut self, ty: Type) -> bool {
        match self.shape(ty) {
            Shape::Vector { .. } => matches!(self.vector_bits(ty), 64 | 128),
            Shape::Aggregate if self.module.types.as_struct(ty).is_none() => true,
            Shape::Aggregate => {
                let leaves = self.leaves(ty);
                leaves.iter().all(|&(leaf, _)| leaf == leaves[0].0 && self.is_block(leaf))
            }
            shape => matches!(shape, Shape::Float(_)),
        }
    }

    fn vector_bits(&self, ty: Type) -> usize {
        let (element, lanes, _) = self.vector_shape(ty);
        let bits = element.int_bits().or(element.float_kind().map(FloatKind::bits));
        lanes * bits.unwrap_or(self.b.word.bits()) as usize
    }

    pub(super) fn add_pieces(&mut self, ty: Type, passing: Passing, pieces: &mut Pieces) {
        let mut add = |kind| pieces.push(Piece { kind, continues: false, float: None, place: Place::Stack(0) });
        let word = self.b.word;
        match self.shape(ty) {
            _ if let Some(whole) = passing.whole => add(whole),
            Shape::Int(bits) if bits <= word.bits() => add(PieceKind::Plain(self.limb_ty(bits))),
            Shape::Int(bits) if bits == 2 * word.bits() || self.abilities.contains(Abilities::AAPCS_PIECES) => {
                add(PieceKind::PairStart(word));
                (1..self.limb_count(bits)).for_each(|_| add(PieceKind::Plain(word)));
            }
            Shape::Vector { .. } if self.abilities.contains(Abilities::FOREIGN_VECTOR_ARGUMENTS) => {
                self.refuse("passing a vector in NEON registers", Type::VOID);
                self.part_types(ty).into_iter().map(PieceKind::Plain).for_each(add);
            }
            // LLVM converts such lanes to `float`, which no ABI describes.
            Shape::Vector { element, .. }
                if self.abilities.contains(Abilities::AAPCS_PIECES)
                    && element.float_kind().is_some_and(|kind| kind.bits() == 16) =>
            {
                self.refuse("passing a vector of 16-bit floats", Type::VOID);
                self.part_types(ty).into_iter().map(PieceKind::Plain).for_each(add);
            }
            Shape::Float(FloatKind::X86Fp80) => add(PieceKind::Extended),
            Shape::Float(FloatKind::Half | FloatKind::BFloat) => add(PieceKind::Plain(Ty::F32)),
            Shape::Vector { .. } if let Some(widened) = self.widened_lanes(ty) => {
                self.add_pieces(widened, passing, pieces)
            }
            Shape::Vector { element, lanes, .. } if self.is_passed_by_lane(ty) => {
                let first = pieces.len();
                (0..lanes).for_each(|_| self.add_member_pieces(element, pieces));
                // The first lane has the vector's alignment, which counts for floats only in a block.
                if let PieceKind::Plain(lane) = pieces[first].kind
                    && self.abilities.contains(Abilities::AAPCS_PIECES)
                    && self.vector_bits(ty) > 32
                    && (lane.is_int() || self.is_block(ty))
                {
                    pieces[first].kind = PieceKind::PairStart(lane);
                }
            }
            Shape::Aggregate => self.leaves(ty).into_iter().for_each(|(leaf, _)| self.add_member_pieces(leaf, pieces)),
            Shape::Vector { lanes, form: Form::Packed(lane) | Form::Mask(lane), .. } if self.is_passed_wide(ty) => {
                let count = lanes.div_ceil(2 * lane.count());
                let starts_pair =
                    |index: usize| index.is_multiple_of(2) && index + 1 < count && self.isa.passes_quadruple();
                let kind = |index| if starts_pair(index) { PieceKind::PairStart } else { PieceKind::Plain };
                (0..count).for_each(|index| add(kind(index)(Ty::Wide(lane))));
            }
            _ => self.part_types(ty).into_iter().map(PieceKind::Plain).for_each(add),
        }
    }

    /// The halves of an integer stay together only if it is a whole argument.
    fn add_member_pieces(&mut self, ty: Type, pieces: &mut Pieces) {
        let first = pieces.len();
        self.add_pieces(ty, Passing::default(), pieces);
        if let PieceKind::PairStart(half @ (Ty::I32 | Ty::I64)) = pieces[first].kind
            && !self.abilities.contains(Abilities::AAPCS_PIECES)
        {
            pieces[first].kind = PieceKind::Plain(half);
        }
    }

    /// LLVM splits a vector in halves only if its lanes need neither padding nor widening. Otherwise it must then
    /// fill exactly one register, unless its lanes are 16-bit floats.
    pub(super) fn is_passed_by_lane(&self, ty: Type) -> bool {
        let (element, lanes, form) = self.vector_shape(ty);
        let registers = form.lane().map_or(0, |lane| lanes.next_power_of_two() / lane.count());
        let fills_one = registers == 1 || (registers == 2 && self.isa.passes_wide());
        match form {
            Form::Packed(_) if lanes.is_power_of_two() => false,
            Form::Packed(_) => !fills_one && (registers > 0 || element.float_kind().is_none()),
            Form::Mask(_) => !fills_one || !lanes.is_power_of_two(),
            Form::Lanes => true,
        }
    }

    /// LLVM widens lanes of an odd width if the vector then fills exactly one register.
    pub(super) fn widened_lanes(&self, ty: Type) -> Option<Type> {
        let (element, lanes, Form::Lanes) = self.vector_shape(ty) else { return None };
        let bits = element
            .int_bits()
            .filter(|_| lanes > 1 && lanes.is_power_of_two() && self.abilities.contains(Abilities::VECTORS))?
            .next_power_of_two();
        let lane = Lane::int(bits.max(8).max(128 / lanes as u32))?;
        let widened = self.like(ty, Type::int(lane.bits()));
        (lanes == lane.count() || (lanes == 2 * lane.count() && self.isa.passes_wide())).then_some(widened)
    }

    pub(super) fn is_passed_wide(&self, ty: Type) -> bool {
        self.comes_in_pairs(ty) && self.isa.passes_wide()
    }
}

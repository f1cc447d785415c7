//! Moves values into the pieces that a calling convention has placed, and out of them.

use palisade_ir::{Access, Align, FloatKind};

use super::pieces::{Passing, Pieces};
use super::*;
use crate::isa::{Extended, Piece, PieceKind, Place};
use crate::{Reg, RegSet};

impl Lowerer<'_> {
    /// Appends what a canonical value's pieces hold: a part each, but all its parts for an `x86_fp80`.
    pub(super) fn add_outgoing(&mut self, value: &Lowered, passing: Passing, parts: &mut SmallVec<[Val; 8]>) {
        match (self.shape(value.ty), passing.extension) {
            (Shape::Int(bits @ ..64), Some(signed)) if value.parts.len() == 1 => {
                let part = self.b.frozen(value.parts[0]);
                parts.push(self.b.extend_low(part, bits, signed));
            }
            (Shape::Float(FloatKind::Half | FloatKind::BFloat), _) => {
                parts.push(self.b.bitcast(Ty::F32, value.parts[0]))
            }
            (Shape::Vector { .. }, _) if let Some(ty) = self.widened_lanes(value.ty) => {
                let widened = self.resize(ty, value, passing.extension == Some(true));
                let widened = self.canonical(widened);
                self.add_outgoing(&widened, passing, parts);
            }
            (Shape::Vector { .. }, _) if self.is_passed_by_lane(value.ty) => {
                self.lanes(value).iter().for_each(|lane| self.add_outgoing(lane, Passing::default(), parts));
            }
            (Shape::Vector { .. }, _) if self.is_passed_wide(value.ty) => {
                parts.extend(value.parts.as_chunks().0.iter().map(|&pair| self.b.join(pair)));
            }
            (Shape::Aggregate, _) => {
                self.leaf_values(value).iter().for_each(|(leaf, _)| self.add_outgoing(leaf, Passing::default(), parts));
            }
            _ => value.parts.iter().for_each(|&part| parts.push(part)),
        }
    }

    /// Takes one value's parts from the front of what [`Self::receive`] gave.
    pub(super) fn take_incoming(&mut self, ty: Type, parts: &mut &[Val]) -> Lowered {
        let members: SmallVec<[Type; 4]> = match self.shape(ty) {
            Shape::Vector { .. } if let Some(widened) = self.widened_lanes(ty) => {
                let widened = self.take_incoming(widened, parts);
                return self.resize(ty, &widened, false);
            }
            Shape::Vector { element, lanes, .. } if self.is_passed_by_lane(ty) => smallvec![element; lanes],
            Shape::Aggregate => self.leaves(ty).into_iter().map(|(leaf, _)| leaf).collect(),
            shape => {
                let is_wide = self.is_passed_wide(ty);
                let taken =
                    parts.split_off(..self.known_part_count(ty) >> u8::from(is_wide)).expect("a part for each piece");
                let taken: Parts =
                    if is_wide { taken.iter().flat_map(|&wide| self.b.halves(wide)).collect() } else { taken.into() };
                // Of a truth value or a lane of a mask, only the lowest bit is promised.
                return match shape {
                    Shape::Int(1) => Lowered::one(ty, self.b.extend_low(taken[0], 1, false)),
                    Shape::Float(FloatKind::Half | FloatKind::BFloat) => {
                        Lowered::one(ty, self.b.bitcast(Ty::I32, taken[0]))
                    }
                    Shape::Vector { form: Form::Mask(lane), .. } => {
                        let ints = Lowered { ty: self.like(ty, Type::int(lane.bits())), parts: taken };
                        let mask = self.cast(ir::CastOp::Trunc, ty, &ints);
                        self.canonical(mask)
                    }
                    _ => Lowered { ty, parts: taken },
                };
            }
        };
        let parts = members.into_iter().flat_map(|member| self.take_incoming(member, parts).parts).collect();
        self.canonical(Lowered { ty, parts })
    }

    /// Takes over the registers that hold pieces. Nothing may come between this and the call or the entry.
    pub(super) fn receive_regs(&mut self, pieces: &[Piece]) -> SmallVec<[Val; 8]> {
        let word = self.b.word;
        let receive = |piece: &Piece| match (piece.place, piece.kind) {
            (Place::Reg(reg), _) if Self::is_shared(pieces, reg) => self.b.receive(reg, Ty::F64),
            // The values of one block's registers have consecutive numbers.
            (Place::Split { first, count, .. }, _) => {
                regs_from(first, count).map(|reg| self.b.receive(reg, word)).min().expect("a register")
            }
            (Place::Reg(reg), PieceKind::Plain(ty) | PieceKind::PairStart(ty)) => {
                self.b.emit(Node::new(Op::Receive(reg), ty, []))
            }
            (Place::Reg(reg), _) => self.b.emit(Node::new(Op::Receive(reg), word, [])),
            _ => Val::NONE,
        };
        pieces.iter().map(receive).collect()
    }

    /// The parts that `pieces` hold, given what [`Self::receive_regs`] gave for them.
    pub(super) fn receive(&mut self, pieces: &[Piece], in_regs: &[Val]) -> SmallVec<[Val; 8]> {
        let extended = Type::float(FloatKind::X86Fp80);
        let mut parts = SmallVec::new();
        for (piece, &in_reg) in pieces.iter().zip(in_regs) {
            match piece.place {
                Place::Reg(reg) if Self::is_shared(pieces, reg) => {
                    parts.push(self.required(Primitive::Half(0), Ty::F32, &[in_reg]))
                }
                Place::Reg(_) => parts.push(in_reg),
                Place::UpperHalf(reg) => {
                    let lower = pieces
                        .iter()
                        .position(|other| other.place == Place::Reg(reg))
                        .expect("a lower half is taken first");
                    parts.push(self.required(Primitive::Half(1), Ty::F32, &[in_regs[lower]]));
                }
                Place::Split { count, home_bytes, .. } => parts.push(self.gather_block(in_reg, count, home_bytes)),
                Place::ExtendedStack => {
                    let popped = self.extended(Extended::Pop, extended, &[]);
                    parts.extend(self.cast(ir::CastOp::FpTrunc, float_type(piece.kind), &popped).parts);
                }
                Place::Stack(offset) => {
                    let address = self.b.slot_address(SlotId::INCOMING, offset);
                    match piece.kind {
                        PieceKind::Plain(ty) | PieceKind::PairStart(ty) => {
                            parts.push(self.b.load(ty, ty.bytes(), address))
                        }
                        PieceKind::Extended => parts.extend(self.load_plain(extended, address).parts),
                        PieceKind::Memory { .. } | PieceKind::StaticChain => parts.push(address),
                    }
                }
            }
        }
        if pieces.iter().any(|piece| piece.float.is_some()) { self.harden_parts(pieces, &parts) } else { parts }
    }

    /// Puts `parts` where `pieces` say, with the stack ones at `area`. Returns those that go in registers, for
    /// [`Self::pass`].
    pub(super) fn deliver(&mut self, pieces: &[Piece], mut parts: &[Val], area: Val) -> SmallVec<[(Reg, Val); 8]> {
        let extended = Type::float(FloatKind::X86Fp80);
        let (mut in_regs, mut on_unit) = (SmallVec::<[(Reg, Val); 8]>::new(), Vec::new());
        let mut on_stack = SmallVec::<[_; 4]>::new();
        for piece in pieces {
            let count = if piece.kind == PieceKind::Extended { self.known_part_count(extended) } else { 1 };
            let own = parts.split_off(..count).expect("a part for each piece");
            match (piece.place, piece.kind) {
                (Place::Reg(reg), _) => in_regs.push((reg, own[0])),
                (Place::UpperHalf(reg), _) => {
                    let lower = in_regs.iter_mut().find(|lower| lower.0 == reg).expect("a lower half is taken first");
                    let halves = [lower.1, own[0]].map(|half| self.b.frozen(half));
                    lower.1 = self.required(Primitive::Pair, Ty::F64, &halves);
                }
                (Place::Split { first, count, .. }, kind) => {
                    let PieceKind::Memory { size_bytes, .. } = kind else { unreachable!("only a block is split") };
                    in_regs.extend(regs_from(first, count).zip(self.scatter_block(own[0], size_bytes, count, area)));
                }
                (Place::ExtendedStack, kind) => {
                    let value = Lowered { ty: float_type(kind), parts: own.into() };
                    on_unit.push(self.cast(ir::CastOp::FpExt, extended, &value));
                }
                (Place::Stack(offset), PieceKind::Memory { size_bytes, .. }) => {
                    let target = self.b.offset(area, offset.into());
                    self.copy_bytes(target, own[0], size_bytes.into());
                }
                (Place::Stack(offset), _) => on_stack.extend(own.iter().zip(0..).map(|(&part, i)| (part, offset, i))),
            }
        }
        for (part, offset, index) in on_stack {
            let bytes = self.b.ty(part).bytes();
            self.store_part(part, bytes, area, offset + index * bytes, Access::plain(Align::ONE));
        }
        on_unit.iter().rev().for_each(|value| _ = self.extended(Extended::Push, Type::VOID, &[value]));
        in_regs
    }

    /// Hands registers to the call or return that comes next. Returns their number.
    pub(super) fn pass(&mut self, in_regs: &[(Reg, Val)]) -> u32 {
        in_regs.iter().for_each(|&(reg, part)| _ = self.b.unary(Op::Pass(reg), Ty::Void, part));
        in_regs.len() as u32
    }

    /// The placed pieces of a result, or `None` if it goes through memory that the caller provides.
    pub(super) fn result_pieces(&mut self, ty: Type, is_soft: bool) -> Option<Pieces> {
        let (mut pieces, mut last_quad) = (Pieces::new(), None);
        for (leaf, _) in self.leaves(ty) {
            let first = pieces.len();
            self.add_pieces(leaf, Passing::default(), &mut pieces);
            if self.module.types.scalar(leaf).float_kind() == Some(FloatKind::Fp128)
                && self.abilities.contains(Abilities::VECTORS)
            {
                last_quad = Some(pieces.len() - 1);
            }
            // A 16-bit float takes its turn with the vectors, and not with the other floats.
            if pieces[first].kind == PieceKind::Plain(Ty::F32)
                && self.float_kind(leaf).bits() == 16
                && self.abilities.contains(Abilities::VECTORS)
            {
                pieces[first].kind = PieceKind::Plain(Ty::Vector(Lane::I16));
            }
        }
        pieces.iter_mut().skip(1).for_each(|piece| piece.continues = true);
        if is_soft {
            self.soften(&mut pieces);
        }
        // An `fp128` is held like a vector, but has only the two registers that other floats have.
        let is_too_late = |piece: Piece| matches!(piece.place, Place::Reg(reg) if reg.number() >= 2);
        (self.isa.place_results(&mut pieces) && !last_quad.is_some_and(|index| is_too_late(pieces[index])))
            .then_some(pieces)
    }
}

pub(super) fn regs_of(pieces: &[Piece]) -> RegSet {
    pieces.iter().fold(RegSet::EMPTY, |regs, piece| match piece.place {
        Place::Reg(reg) => regs | reg,
        Place::Split { first, count, .. } => regs | RegSet::from_iter(regs_from(first, count)),
        _ => regs,
    })
}

fn regs_from(first: Reg, count: u8) -> impl Iterator<Item = Reg> {
    (0..count).map(move |index| Reg::new(first.class(), first.number() + index))
}

/// The type of a piece that is returned on the extended unit's stack.
fn float_type(kind: PieceKind) -> Type {
    match kind {
        PieceKind::Plain(Ty::F32) => Type::FLOAT,
        PieceKind::Plain(_) => Type::DOUBLE,
        _ => Type::float(FloatKind::X86Fp80),
    }
}

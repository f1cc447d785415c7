//! Microsoft's calling convention, which `ms_abi` and Rust's `extern "win64"` choose.
//!
//! Each argument has a position, and a word on the stack. The first four are passed in registers instead.

use palisade_codegen::isa::{ArgumentSummary, Piece, PieceKind, Place};
use palisade_codegen::lir::{Builder, SlotId, Ty, Val};
use palisade_codegen::{Reg, RegClass};
use palisade_ir::{Error, Result};

use crate::regs::{R8, R9, R10, RCX, RDX, xmm};

pub const INT_ARGUMENTS: [Reg; 4] = [RCX, RDX, R8, R9];

pub fn place_arguments(pieces: &mut [Piece]) -> Result<ArgumentSummary> {
    let mut count = 0;
    for piece in pieces {
        let reg = match piece.kind {
            PieceKind::StaticChain => {
                piece.place = Place::Reg(R10);
                continue;
            }
            PieceKind::Plain(Ty::I32 | Ty::I64) => INT_ARGUMENTS.get(count).copied(),
            PieceKind::Plain(Ty::F32 | Ty::F64) => (count < INT_ARGUMENTS.len()).then(|| xmm(count as u8)),
            _ => return Err(Error::unsupported("an argument of over 64 bits is not supported with `win64cc`")),
        };
        piece.place = reg.map_or(Place::Stack(8 * count as u32), Place::Reg);
        count += 1;
    }
    let stack_bytes = 8 * count.max(INT_ARGUMENTS.len()) as u32;
    Ok(ArgumentSummary { positions: Some(count as u32), stack_bytes, ..ArgumentSummary::default() })
}

/// A variadic callee looks only in the integer registers, so a float is passed in both kinds.
pub fn twin_of(reg: Reg) -> Option<Reg> {
    INT_ARGUMENTS.get(usize::from(reg.number())).copied().filter(|_| reg.class() == RegClass::Float)
}

/// Stores each register in its own word, so that all variadic arguments are in a row. Returns the first's address.
pub fn save_variadic_regs(b: &mut Builder, received: &[(Reg, Val)], named: u32) -> Val {
    for (position, &(_, value)) in (named..).zip(received) {
        let word = b.slot_address(SlotId::INCOMING, 8 * position);
        b.store(8, word, value);
    }
    b.slot_address(SlotId::INCOMING, 8 * named)
}

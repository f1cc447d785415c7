//! Vectors of 512 bits as arguments and results, which AVX-512 passes in `zmm` registers.
//!
//! The allocator knows only `ymm` registers. To it, the upper half of `zmmN` is passed in `ymm(N+8)`, which no argument
//! uses. The halves are joined just before control leaves, and parted as they are received.

use palisade_codegen::lir::Ty;
use palisade_codegen::{Reg, RegClass};

use crate::regs::xmm;
use crate::{Function, Inst};

const UPPER_DISTANCE: u8 = 8;

pub fn upper_of(reg: Reg) -> Reg {
    xmm(reg.number() + UPPER_DISTANCE)
}

/// `vinsertf64x4` for each such operand of a call or a return.
pub fn join(code: &mut Vec<u8>, function: &Function, inst: &Inst) {
    wholes(function, inst).for_each(|whole| code.extend(evex(0x1a, whole, whole)));
}

/// `vextractf64x4`, if the instruction receives an upper half.
pub fn part(code: &mut Vec<u8>, function: &Function, inst: &Inst) {
    wholes(function, inst).for_each(|whole| code.extend(evex(0x1b, whole, 0)));
}

/// The numbers of the `zmm` registers whose upper halves are among the operands.
fn wholes(function: &Function, inst: &Inst) -> impl Iterator<Item = u8> {
    let is_wide = |vreg| function.vregs.get(vreg).is_some_and(|vreg| matches!(vreg.ty, Ty::Wide(_)));
    let wide =
        function.operands(inst).iter().filter(move |one| one.reg.class() == RegClass::Float && is_wide(one.vreg));
    wide.filter_map(|operand| operand.reg.number().checked_sub(UPPER_DISTANCE))
}

/// `EVEX.512.66.0F3A.W1`, on half 1 of `whole` and the register eight above it.
fn evex(opcode: u8, whole: u8, source: u8) -> [u8; 7] {
    [0x62, 0xd3, 0x85 | (!source & 0xf) << 3, 0x48, opcode, 0xc0 | whole << 3 | whole, 1]
}

//! The registers, numbered as instructions encode them. A `float` is in the low half of a `d` register.

use palisade_codegen::mir::{Operand, Role};
use palisade_codegen::{Reg, RegClass};

pub const fn r(number: u8) -> Reg {
    Reg::new(RegClass::Int, number)
}

pub const fn d(number: u8) -> Reg {
    Reg::new(RegClass::Float, number)
}

/// Points to the thread pointer, in the sandbox.
pub const THREAD: Reg = r(9);
/// The base of the function's table, under `--jump-tables`.
pub const TABLE: Reg = r(10);
pub const FP: Reg = r(11);
/// Never allocated. It holds a value only within the expansion of one instruction, or on the way to a tail call.
pub const IP: Reg = r(12);
pub const SP: Reg = r(13);
pub const LR: Reg = r(14);
pub const PC: Reg = r(15);

#[rustfmt::skip]
pub const NAMES: [&str; Reg::COUNT] = [
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "sp", "lr", "pc",
    "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15",
];

/// "DWARF for the Arm Architecture", 4.1.
pub fn dwarf_number(reg: Reg) -> u16 {
    u16::from(reg.number()) + if reg.class() == RegClass::Float { 256 } else { 0 }
}

pub const fn result(reg: Reg) -> Operand {
    Operand::physical(reg, Role::RESULT)
}

pub const fn used(reg: Reg) -> Operand {
    Operand::physical(reg, Role::empty())
}

pub const fn base(reg: Reg) -> Operand {
    Operand::physical(reg, Role::BASE)
}

//! The registers, numbered as instructions encode them.

use palisade_codegen::{Reg, RegClass};

const fn int(number: u8) -> Reg {
    Reg::new(RegClass::Int, number)
}

pub const fn xmm(number: u8) -> Reg {
    Reg::new(RegClass::Float, number)
}

pub const RAX: Reg = int(0);
pub const RCX: Reg = int(1);
pub const RDX: Reg = int(2);
pub const RBX: Reg = int(3);
pub const RSP: Reg = int(4);
pub const RBP: Reg = int(5);
pub const RSI: Reg = int(6);
pub const RDI: Reg = int(7);
pub const R8: Reg = int(8);
pub const R9: Reg = int(9);
pub const R10: Reg = int(10);
pub const R11: Reg = int(11);
pub const R12: Reg = int(12);
pub const R13: Reg = int(13);
pub const R14: Reg = int(14);
pub const R15: Reg = int(15);

#[rustfmt::skip]
pub const NAMES: [&str; Reg::COUNT] = [
    "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
    "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
];

/// The number of a register in unwind tables and debug information (psABI, "DWARF Register Number Mapping").
pub fn dwarf_number(reg: Reg) -> u16 {
    u16::from(match reg.class() {
        RegClass::Int => [0, 2, 1, 3, 7, 6, 4, 5].get(reg.index()).copied().unwrap_or(reg.number()),
        RegClass::Float => 17 + reg.number(),
    })
}

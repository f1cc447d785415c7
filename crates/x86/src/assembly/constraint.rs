//! Constraint codes (LangRef, "Supported Constraint Code List"), and the names of registers and conditions.

use palisade_codegen::assembly::{Bank, Constraint};
use palisade_codegen::{Reg, RegClass};

use crate::op::Cond;
use crate::regs::*;

/// Those that need no saving come first.
const GENERAL: [Reg; 15] = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, R12, R13, R14, R15, RBP];

/// Every register, by its index.
static ALL: [Reg; Reg::COUNT] = {
    let (mut all, mut index) = ([RAX; Reg::COUNT], 0);
    while index < all.len() {
        all[index] = Reg::new(RegClass::ALL[index / 16], index as u8 % 16);
        index += 1;
    }
    all
};

/// The names of the integer registers' low 1, 2 and 4 bytes.
#[rustfmt::skip]
const PART_NAMES: [[&str; 16]; 3] = [
    ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"],
    ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"],
    ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"],
];

pub const HIGH_BYTE_NAMES: [&str; 4] = ["ah", "ch", "dh", "bh"];

const UNMANAGED: &[&str] =
    &["memory", "cc", "flags", "eflags", "dirflag", "fpsr", "fpcr", "mxcsr", "redzone", "unwind"];

/// Numbered registers that can be clobbered but hold no operand: tiles, and integer ones past the first sixteen.
const UNMANAGED_FAMILIES: &[&str] = &["tmm", "r"];

/// The names of the banks: MMX's registers, the masks, and the vector registers past the first sixteen.
pub const MMX: &str = "mm";
pub const MASKS: &str = "k";
const HIGH_VECTORS: &str = "zmm";

/// The sandbox's base is not for operands.
pub fn without_base(constraint: Constraint) -> Constraint {
    const OTHERS: [Reg; 14] = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, R12, R13, R15, RBP];
    if constraint == Constraint::Regs(&GENERAL) { Constraint::Regs(&OTHERS) } else { constraint }
}

pub fn of(code: &[u8]) -> Option<Constraint> {
    use Constraint::*;
    Some(match code {
        [b'{', name @ .., b'}'] => return named(&str::from_utf8(name).ok()?.to_ascii_lowercase()),
        b"r" | b"q" | b"l" | b"g" => Regs(&GENERAL),
        b"R" => Regs(&[RAX, RCX, RDX, RSI, RDI, RBX, RBP]),
        b"Q" => Regs(&[RAX, RCX, RDX, RBX]),
        b"a" => only(RAX),
        b"b" => only(RBX),
        b"c" => only(RCX),
        b"d" => only(RDX),
        b"S" => only(RSI),
        b"D" => only(RDI),
        b"A" => RegPair([RAX, RDX]),
        b"x" | b"v" | b"^Yi" | b"^Yt" | b"^Y2" => Regs(&ALL[16..]),
        // `k0` cannot be a write mask.
        b"k" | b"^Yk" => bank(MASKS, 1..8),
        b"y" | b"^Ym" => bank(MMX, 0..8),
        b"^Yz" => only(xmm(0)),
        b"f" => Extended(None),
        b"t" => Extended(Some(0)),
        b"u" => Extended(Some(1)),
        b"m" | b"o" | b"V" => Memory,
        b"p" => Address,
        b"i" => NumberOrSymbol,
        b"s" | b"^Ws" => Symbol,
        b"X" => Anything,
        b"n" => Number(i64::MIN..=i64::MAX),
        b"I" => Number(0..=31),
        b"J" => Number(0..=63),
        b"K" => Number(-128..=127),
        b"M" => Number(0..=3),
        b"N" => Number(0..=255),
        b"O" => Number(0..=127),
        b"e" => Number(i32::MIN.into()..=i32::MAX.into()),
        b"L" | b"Z" => Number(0..=u32::MAX.into()),
        _ => return None,
    })
}

fn bank(name: &'static str, numbers: std::ops::Range<u8>) -> Constraint {
    Constraint::Bank(Bank { name, numbers, like: if name == HIGH_VECTORS { RegClass::Float } else { RegClass::Int } })
}

fn only(reg: Reg) -> Constraint {
    Constraint::Regs(std::slice::from_ref(&ALL[reg.index()]))
}

fn named(name: &str) -> Option<Constraint> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some(match (name.as_bytes(), name[stem.len()..].parse::<u8>()) {
        _ if UNMANAGED.contains(&name) => Constraint::Unmanaged,
        _ if let Some((reg, _)) = int_reg(name) => only(reg),
        _ if let Some(condition) = name.strip_prefix("@cc") => Constraint::Flag(cond(condition)?.0),
        (b"st", _) => Constraint::Extended(Some(0)),
        ([b's', b't', b'(', depth @ b'0'..=b'7', b')'], _) => Constraint::Extended(Some(depth - b'0')),
        (_, Ok(number @ ..16)) if matches!(stem, "xmm" | "ymm" | "zmm") => only(xmm(number)),
        (_, Ok(number @ ..32)) if matches!(stem, "xmm" | "ymm" | "zmm") => bank(HIGH_VECTORS, number..number + 1),
        (_, Ok(number @ ..8)) if stem == MASKS => bank(MASKS, number..number + 1),
        (_, Ok(number @ ..8)) if stem == MMX => bank(MMX, number..number + 1),
        (_, Ok(_)) if UNMANAGED_FAMILIES.contains(&stem) => Constraint::Unmanaged,
        _ => return None,
    })
}

/// As a clobber, the name of a second byte stands for its register. As an operand it is not supported.
pub fn clobbered(code: &[u8]) -> Option<Constraint> {
    let high = HIGH_BYTE_NAMES.iter().position(|name| code.get(1..code.len() - 1) == Some(name.as_bytes()));
    high.map(|number| only(ALL[number])).or_else(|| of(code))
}

/// An integer register, and how many of its bytes the name means.
pub fn int_reg(name: &str) -> Option<(Reg, u32)> {
    let sizes = [(8, &NAMES[..16]), (4, &PART_NAMES[2]), (2, &PART_NAMES[1]), (1, &PART_NAMES[0])];
    sizes.into_iter().find_map(|(bytes, names)| Some((ALL[names.iter().position(|&other| other == name)?], bytes)))
}

pub fn int_reg_name(reg: Reg, bytes: u32) -> &'static str {
    PART_NAMES.get(bytes.ilog2() as usize).map_or(NAMES[reg.index()], |names| names[reg.index()])
}

/// The condition that a mnemonic ends in.
pub fn cond(name: &str) -> Option<Cond> {
    match name {
        "c" => Some(Cond::B),
        "z" => Some(Cond::E),
        "pe" => Some(Cond::P),
        "po" => Some(Cond::NP),
        _ if let Some(opposite) = name.strip_prefix('n').filter(|rest| !rest.starts_with('n')) => {
            cond(opposite).map(Cond::opposite)
        }
        _ => (0..16).map(Cond).find(|cond| cond.name() == name),
    }
}

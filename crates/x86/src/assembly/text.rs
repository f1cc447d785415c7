//! Text for the system's assembler: operands (LangRef, "Asm template argument modifiers"), and what surrounds them.

use palisade_codegen::assembly::{Binding, Dialect, Staged, Wrapping, label_name};
use palisade_codegen::{Reg, RegClass};

use super::constraint::{HIGH_BYTE_NAMES, MASKS, MMX, int_reg_name};

pub fn spell(operand: &Binding, modifier: Option<u8>, dialect: Dialect) -> Option<String> {
    let is_intel = dialect == Dialect::Intel;
    let (reg_sign, number_sign) = if is_intel { ("", "") } else { ("%", "$") };
    let at = |base: &str, displacement: &str| match (is_intel, displacement) {
        (false, _) => format!("{displacement}(%{base})"),
        (true, "") => format!("[{base}]"),
        (true, _) => format!("[{base} + {displacement}]"),
    };
    // Only a register heeds these.
    let is_plain = matches!(modifier, None | Some(b'b' | b'h' | b'w' | b'k' | b'q' | b'x' | b't' | b'g'));
    Some(match (operand, modifier) {
        (&Binding::Reg { reg, bytes }, _) if is_plain => format!("{reg_sign}{}", reg_name(reg, bytes, modifier)?),
        (&Binding::Reg { reg, bytes }, Some(b'V')) => reg_name(reg, bytes, None)?,
        (&Binding::Reg { reg, bytes }, Some(b'P')) => format!("{reg_sign}{}", reg_name(reg, bytes, None)?),
        (&Binding::Reg { reg, bytes }, Some(b'A')) => format!("*%{}", reg_name(reg, bytes, None)?),
        (&Binding::Reg { reg, bytes }, Some(b'a')) => at(&reg_name(reg, bytes, None)?, ""),
        (&Binding::InBank { name: name @ (MASKS | MMX), number, .. }, None) => format!("{reg_sign}{name}{number}"),
        (&Binding::InBank { name: MASKS | MMX, .. }, _) => return None,
        (&Binding::InBank { number, bytes, .. }, _) => format!("{reg_sign}{}", vector_name(number, bytes, modifier)?),
        (Binding::Extended(depth), None) => format!("{reg_sign}st({depth})"),
        (&Binding::Memory(reg), Some(b'H')) => at(int_reg_name(reg, 8), "8"),
        (&Binding::Memory(reg), _) if is_plain || matches!(modifier, Some(b'a' | b'P')) => at(int_reg_name(reg, 8), ""),
        (Binding::Number(number), _) if is_plain => format!("{number_sign}{number}"),
        (Binding::Number(number), Some(b'c' | b'a' | b'P' | b'p')) => number.to_string(),
        (Binding::Number(number), Some(b'n')) => number.wrapping_neg().to_string(),
        (Binding::Symbol(name), None) => format!("{}{name}", if is_intel { "offset " } else { "$" }),
        (Binding::Symbol(name), Some(b'a')) => at("rip", name),
        (Binding::Symbol(name) | Binding::Label(name), Some(b'c' | b'P' | b'p' | b'l')) => name.clone(),
        (Binding::Label(name), None) => name.clone(),
        _ => return None,
    })
}

fn reg_name(reg: Reg, bytes: u32, modifier: Option<u8>) -> Option<String> {
    let int = |bytes| int_reg_name(reg, bytes).to_owned();
    Some(match (reg.class(), modifier) {
        (RegClass::Int, None) => int(bytes),
        (RegClass::Int, Some(b'b')) => int(1),
        (RegClass::Int, Some(b'w')) => int(2),
        (RegClass::Int, Some(b'k')) => int(4),
        (RegClass::Int, Some(b'q')) => int(8),
        (RegClass::Int, Some(b'h')) => (*HIGH_BYTE_NAMES.get(reg.index())?).to_owned(),
        (RegClass::Float, _) => vector_name(reg.number(), bytes, modifier)?,
        _ => return None,
    })
}

fn vector_name(number: u8, bytes: u32, modifier: Option<u8>) -> Option<String> {
    let width = match (modifier, bytes) {
        (Some(b'x'), _) | (None, ..=16) => 'x',
        (Some(b't'), _) | (None, ..=32) => 'y',
        (Some(b'g') | None, _) => 'z',
        _ => return None,
    };
    Some(format!("{width}mm{number}"))
}

/// Loads or stores an operand that waits in memory. None of the instructions changes the flags.
fn transfer(staged: &Staged, stage: Reg) -> String {
    let reg = spell(&staged.register, None, Dialect::Default).expect("a register");
    let at = |extra: u32| format!("{}(%{})", staged.offset + extra, int_reg_name(stage, 8));
    let mov = match staged.register {
        Binding::InBank { name: MMX, .. } => "movq",
        Binding::InBank { name: MASKS, bytes: ..=2, .. } => "kmovw",
        Binding::InBank { name: MASKS, bytes: ..=4, .. } => "kmovd",
        Binding::InBank { name: MASKS, .. } => "kmovq",
        // A load that spans several recent stores must wait for them, so it goes a quarter at a time.
        Binding::Reg { reg: whole, .. } if !staged.is_output => {
            let insert = |quarter: u32| format!("vinsertf32x4 ${quarter}, {}, {reg}, {reg}; ", at(16 * quarter));
            return format!("vmovups {}, %xmm{}; {}", at(0), whole.number(), [1, 2, 3].map(insert).concat());
        }
        _ => "vmovups",
    };
    if staged.is_output { format!("{mov} {reg}, {}\n", at(0)) } else { format!("{mov} {}, {reg}; ", at(0)) }
}

/// The text starts and ends in AT&T's syntax. The template's first line is the text's first, for messages.
pub fn wrap(template: &[u8], dialect: Dialect, wrapping: &Wrapping) -> Vec<u8> {
    let (mut before, mut after) = (String::new(), String::from("\n.att_syntax\n"));
    for [whole, upper] in wrapping.wide_inputs.iter().map(|pair| pair.map(Reg::number)) {
        before += &format!("vinsertf128 $1, %xmm{upper}, %ymm{whole}, %ymm{whole}; ");
    }
    let transfers = |is_output: bool| -> String {
        let chosen = wrapping.staged.iter().filter(|staged| staged.is_output == is_output);
        chosen.filter_map(|staged| Some(transfer(staged, wrapping.stage?))).collect()
    };
    before += &transfers(false);
    if dialect == Dialect::Intel {
        before += ".intel_syntax noprefix; ";
    }
    if let Some((reg, count)) = wrapping.labels {
        let (reg, end) = (int_reg_name(reg, 4), label_name(count));
        for index in 0..count {
            after += &format!("mov ${index}, %{reg}; jmp {end}; {}: ", label_name(index));
        }
        after += &format!("mov ${count}, %{reg}; {end}:\n");
    }
    for [whole, upper] in wrapping.wide_outputs.iter().map(|pair| pair.map(Reg::number)) {
        after += &format!("vextractf128 $1, %ymm{whole}, %xmm{upper}\n");
    }
    after += &transfers(true);
    // Code without VEX prefixes is slow for as long as any upper half is in use.
    if wrapping.has_wide_vectors() {
        after += "vzeroupper\n";
    }
    [before.as_bytes(), template, after.as_bytes()].concat()
}

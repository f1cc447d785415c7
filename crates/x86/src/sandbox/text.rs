//! Rewrites the accesses and returns in inline assembly. Whatever else breaks a rule is found when the object is
//! validated.

use palisade_codegen::assembly::{Dialect, without_comments};

use crate::assembly::constraint::{int_reg, int_reg_name};
use crate::regs::RSP;

/// The `je` goes to the `ud2`.
const RETURN: &str = "mov (%rsp), %r11d; cmp %r14b, -0x80000000(%r14, %r11); je . + 10; add %r14, %r11; \
                      mov %r11, (%rsp); ret; ud2";

/// Lines keep their numbers.
pub fn confine(template: &[u8], dialect: Dialect) -> Vec<u8> {
    let line = |line: &[u8]| match str::from_utf8(line) {
        // A string is data, and may have any character.
        Ok(text) if !text.contains('"') => {
            let statement = |text: &str| rewritten(text, dialect).unwrap_or_else(|| text.to_owned());
            text.split(';').map(statement).collect::<Vec<_>>().join(";").into_bytes()
        }
        _ => line.to_vec(),
    };
    without_comments(template).split(|&byte| byte == b'\n').map(line).collect::<Vec<_>>().join(&b'\n')
}

fn rewritten(statement: &str, dialect: Dialect) -> Option<String> {
    let mut rest = statement.trim_start();
    let (mnemonic, operands) = loop {
        let (word, tail) = rest.split_at(rest.find([' ', '\t', ':']).unwrap_or(rest.len()));
        match tail.strip_prefix(':').or((word == "lock").then_some(tail)) {
            Some(tail) => rest = tail.trim_start(),
            None => break (word.to_ascii_lowercase(), tail),
        }
    };
    let before = |tail: &str| &statement[..statement.len() - tail.len()];
    if matches!(&*mnemonic, "ret" | "retq") && operands.trim().is_empty() {
        return Some(match dialect {
            Dialect::Default => format!("{}{RETURN}", before(rest)),
            Dialect::Intel => format!("{}.att_syntax; {RETURN}; .intel_syntax noprefix", before(rest)),
        });
    }
    let has_no_access = [".", "lea", "nop"].iter().any(|start| mnemonic.starts_with(start));
    if has_no_access || operands.contains(':') || operands.trim_start().starts_with('*') {
        return None;
    }
    Some(format!("{}{}", before(operands), in_segment(operands, dialect)?))
}

/// The operands, with their address in the `gs` segment. Nothing, if they have none that needs it.
fn in_segment(operands: &str, dialect: Dialect) -> Option<String> {
    let (open, close, segment) = match dialect {
        Dialect::Default => (operands.rfind('(')?, operands.rfind(')')?, " %gs:"),
        Dialect::Intel => (operands.rfind('[')?, operands.rfind(']')?, " gs:"),
    };
    let start = if dialect == Dialect::Intel { open } else { operands[..open].rfind(',').map_or(0, |comma| comma + 1) };
    let (mut address, mut regs) = (String::new(), Vec::new());
    for piece in
        operands.get(open..=close)?.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
    {
        let (word, end) = piece.split_at(piece.floor_char_boundary(piece.len() - 1));
        let is_named = dialect == Dialect::Intel || address.ends_with('%');
        let reg = int_reg(&word.to_ascii_lowercase()).filter(|_| is_named).map(|(reg, _)| reg);
        address.extend([reg.map_or(word, |reg| int_reg_name(reg, 4)), end]);
        regs.extend(reg);
    }
    let (before, displacement, after) = (&operands[..start], operands[start..open].trim(), &operands[close + 1..]);
    (!matches!(regs[..], [] | [RSP])).then(|| format!("{before}{segment}{displacement}{address}{after}"))
}

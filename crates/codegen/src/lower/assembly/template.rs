//! Fills in the `$` escapes of a template (LangRef, "Inline Assembler Expressions").

use palisade_ir::{Error, Result};

use super::constraint::number;
use crate::assembly::{Assembler, Binding, Dialect, UNIQUE_NUMBER};

pub fn expand(mut rest: &[u8], operands: &[Binding], dialect: Dialect, target: &dyn Assembler) -> Result<Vec<u8>> {
    let mut text = Vec::with_capacity(rest.len());
    // Between `$(` and `$)`, each dialect has a variant of its own.
    let mut variant = None;
    while let Some(&byte) = rest.split_off_first() {
        let is_shown = variant.is_none_or(|variant| variant == dialect as usize);
        if byte != b'$' {
            text.extend(is_shown.then_some(byte));
            continue;
        }
        let len = match rest.first() {
            Some(b'{') => rest.iter().position(|&byte| byte == b'}').map_or(rest.len(), |end| end + 1),
            Some(b'0'..=b'9') => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
            first => first.is_some().into(),
        };
        let escape;
        (escape, rest) = rest.split_at(len);
        match (escape, variant) {
            (b"(", None) => variant = Some(0),
            (b"|", Some(current)) => variant = Some(current + 1),
            (b")", Some(_)) => variant = None,
            _ if !is_shown => {}
            (b"|", None) => text.push(b'|'),
            (b")", None) => text.push(b'}'),
            // Intel's syntax has no sign for an immediate.
            (b"$", _) => text.extend((dialect == Dialect::Default).then_some(b'$')),
            (b"{:uid}", _) => text.push(UNIQUE_NUMBER as u8),
            (b"{:comment}", _) => text.push(b'#'),
            (b"{:private}", _) => text.extend(b".L"),
            _ => {
                let spelling = operand(escape, operands, dialect, target).ok_or_else(|| {
                    Error::invalid(format!("`${}` suits no operand of this inline assembly", escape.escape_ascii()))
                })?;
                // A sum such as `4+$0` needs a second term even if the address has no displacement.
                if spelling.starts_with('(') && text.trim_ascii_end().ends_with(b"+") {
                    text.push(b'0');
                }
                text.extend(spelling.bytes());
            }
        }
    }
    Ok(text)
}

fn operand(escape: &[u8], operands: &[Binding], dialect: Dialect, target: &dyn Assembler) -> Option<String> {
    let (digits, modifier) = match escape {
        [b'{', digits @ .., b':', modifier, b'}'] => (digits, Some(*modifier)),
        [b'{', digits @ .., b'}'] | digits => (digits, None),
    };
    target.spell(operands.get(number(digits)?)?, modifier, dialect)
}

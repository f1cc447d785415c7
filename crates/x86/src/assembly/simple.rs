//! Encodes the statements that ordinary programs are full of, so that those need no assembler.
//!
//! It knows instructions without operands, a few on two integer registers, and alignment. At anything else it
//! declines the whole template, and leaves any complaint to the assembler.

use palisade_codegen::assembly::{Chunk, Dialect, without_comments};
use palisade_ir::Align;

use super::constraint::{cond, int_reg};
use crate::encode::encode;
use crate::op::{Op, Size};
use crate::rows::Opcode::{self, *};

const WITHOUT_OPERANDS: &[Opcode] =
    &[Nop, Pause, Cpuid, Xgetbv, Rdtsc, Rdtscp, Lfence, Mfence, Sfence, Syscall, Int3, Ud2, Vzeroupper, Ret];

const ON_TWO_REGISTERS: &[Opcode] = &[Mov, Xchg, Cmp, Test, Add, Sub, And, Or, Xor];

const ALIGN_LIMIT_LOG2: u32 = 12;

pub fn encode_all(template: &[u8], dialect: Dialect) -> Option<Vec<Chunk>> {
    let text = String::from_utf8(without_comments(template)).ok()?;
    let lines = text.split(['\n', ';']).map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| encode_line(line, dialect)).collect()
}

fn encode_line(line: &str, dialect: Dialect) -> Option<Chunk> {
    let (mnemonic, operands) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    let mut code = Vec::new();
    match (mnemonic, operands.split_once(',')) {
        (".p2align", None) => {
            let log2 = operands.trim().parse().ok().filter(|&log2: &u32| log2 <= ALIGN_LIMIT_LOG2)?;
            // A leading zero would make it octal.
            return Align::from_bytes(1 << log2).filter(|_| !operands.trim().starts_with('0')).map(Chunk::Align);
        }
        (_, None) => {
            let &opcode = WITHOUT_OPERANDS.iter().find(|opcode| opcode.row().name == line)?;
            encode(&mut code, &Op::new(opcode), &[], None, false);
        }
        (_, Some((first, second))) => {
            let (written, sign) =
                if dialect == Dialect::Intel { ([first, second], "") } else { ([second, first], "%") };
            let [target, source] = written.map(|name| int_reg(name.trim().strip_prefix(sign)?));
            let ((target, bytes), (source, source_bytes)) = (target?, source?);
            let (size, suffix) = match (bytes, source_bytes) {
                (4, 4) => (Size::Dword, 'l'),
                (8, 8) => (Size::Qword, 'q'),
                _ => return None,
            };
            let op = two_registers(mnemonic)
                .or_else(|| two_registers(mnemonic.strip_suffix(suffix).filter(|_| dialect == Dialect::Default)?))?;
            encode(&mut code, &Op { size, ..op }, &[target.number(), source.number()], None, false);
        }
    }
    Some(Chunk::Bytes(code))
}

fn two_registers(mnemonic: &str) -> Option<Op> {
    match mnemonic.strip_prefix("cmov") {
        Some(condition) => Some(Op::new(Cmov).with_cond(cond(condition)?)),
        None => ON_TWO_REGISTERS.iter().copied().find(|opcode| opcode.row().name == mnemonic).map(Op::new),
    }
}

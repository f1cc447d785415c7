//! Every row must encode as `llvm-mc` assembles its listing.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::encode::{encode, float_immediate, immediate_parts, is_immediate};
use crate::op::{Cond, Op, Shift, ShiftKind};
use crate::rows::{Opcode, Tail};
use crate::spell::{REFERENCE, spell};

/// Instructions of one row, each with the registers that follow its fields.
fn variants(opcode: Opcode) -> Vec<(Op, &'static [u8])> {
    let (op, shift) = (Op::new(opcode), Shift::new(ShiftKind::Asr, 7));
    let is_fixed = opcode.row().bits >> 28 != 0 || matches!(opcode, Opcode::Trap | Opcode::Fill | Opcode::Breakpoint);
    let op = if is_fixed { op } else { op.with_cond(Cond::LT) };
    let flagged = if op.writes_flags() { op } else { op.setting_flags() };
    match opcode.row().tail {
        Tail::Pseudo => Vec::new(),
        Tail::None | Tail::Text(_) => vec![(op, &[])],
        Tail::Operand2 => vec![
            (op.with_imm(0x3f0), &[]),
            (flagged.with_shift(shift), &[9]),
            (op.with_shift(Shift { count: 0, ..shift }), &[9, 3]),
        ],
        Tail::WordAddress => {
            vec![(op.with_imm(-4095), &[9]), (op.with_imm(291), &[13]), (op.with_shift(shift), &[9, 3])]
        }
        Tail::HalfAddress => vec![(op.with_imm(-255), &[9]), (op.with_imm(0x12), &[13]), (op, &[9, 7])],
        Tail::FloatAddress => vec![(op.with_imm(-1020), &[9]), (op.with_imm(8), &[13])],
        Tail::BareAddress => vec![(op, &[11])],
        Tail::Imm16 => vec![(op.with_imm(0xabcd), &[])],
        Tail::BitField => vec![(op.with_imm(3 | 17 << 8), &[])],
        Tail::FloatImm => [0x00, 0x70, 0xc5, 0x3f].map(|imm| (op.with_imm(imm), &[][..])).into(),
        Tail::List => vec![(op.with_imm(0x40f0), &[])],
        Tail::FloatList => vec![(op.with_imm(8 | 3 << 8), &[])],
        Tail::Branch => vec![(op.with_imm(-40), &[]), (op.with_imm(4096), &[])],
    }
}

#[test]
fn every_row_agrees_with_llvm() {
    let encoded =
        |(op, rest): (Op, &[u8])| (op, encode(&op, &[&[2, 4, 8, 10][..op.opcode.row().fields.len()], rest].concat()));
    let cases: Vec<(Op, u32)> = Opcode::ALL.iter().flat_map(|&opcode| variants(opcode)).map(encoded).collect();
    let line = |&(op, word): &(Op, u32)| {
        let (text, distance) = spell(word);
        assert!(text.starts_with(op.opcode.row().name.split('.').next().unwrap()), "{op:?} is listed as {text}");
        text.replace(REFERENCE, &format!("#{}", distance.unwrap_or(0) - 8)) + "\n"
    };
    let source: String = cases.iter().map(line).collect();
    let mut assembler = Command::new("llvm-mc-22");
    assembler.args(["-triple=armv7-linux-gnueabihf", "-mattr=+vfp3d16,+hwdiv-arm", "-show-encoding"]);
    let mut assembler =
        assembler.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("llvm-mc-22 is installed");
    assembler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = String::from_utf8(assembler.wait_with_output().unwrap().stdout).unwrap();
    let theirs: Vec<_> = output.lines().filter_map(|line| line.split_once("encoding: ")).map(|parts| parts.1).collect();
    assert_eq!(theirs.len(), cases.len());
    for ((&(_, word), theirs), text) in cases.iter().zip(theirs).zip(source.lines()) {
        assert_eq!(format!("[{}]", word.to_le_bytes().map(|byte| format!("{byte:#04x}")).join(",")), theirs, "{text}");
    }
}

#[test]
fn float_immediates_are_the_numbers_that_they_list_as() {
    for imm in 0..=0xff {
        let (text, _) = spell(encode(&Op::new(Opcode::VmovImmD).with_imm(imm.into()), &[0]));
        let number: f64 = text.split_once('#').unwrap().1.parse().unwrap();
        assert_eq!(float_immediate(number.to_bits(), true), Some(imm));
        assert_eq!(float_immediate((number as f32).to_bits().into(), false), Some(imm));
    }
    for number in [0.0f64, 0.1, 32.0, 0.0625, f64::INFINITY] {
        assert_eq!(float_immediate(number.to_bits(), true), None);
    }
}

#[test]
fn any_number_is_a_sum_of_immediates() {
    for value in [0, 1, 0x101, 0xff00_00ff, 0x1234_5678, u32::MAX] {
        assert!(immediate_parts(value).all(is_immediate));
        assert_eq!(immediate_parts(value).sum::<u32>(), value);
    }
}

//! Inline assembly: what constraints and modifiers mean on ARM, and the few statements that need no assembler.

use palisade_codegen::assembly::{Assembler, Binding, Chunk, Constraint, Dialect, Statement, Wrapping, label_name};
use palisade_codegen::lir::{self, Builder, Ty, Val};
use palisade_codegen::{Reg, RegClass, RegSet};
use palisade_ir::IntPredicate;

use crate::Armv7;
use crate::encode::encode;
use crate::op::{Cond, Op};
use crate::regs::*;
use crate::rows::Opcode::{self, *};

/// Those that mean the same in the sandbox, and have no operands.
const SIMPLE: [(&str, Opcode); 3] = [("nop", Nop), ("yield", Yield), ("dmb ish", Barrier)];

/// Without the registers that some option reserves.
const CORE: &[Reg] = &[r(0), r(1), r(2), r(3), r(4), r(5), r(6), r(7), r(8), LR];
const DOUBLES: &[Reg] =
    &[d(0), d(1), d(2), d(3), d(4), d(5), d(6), d(7), d(8), d(9), d(10), d(11), d(12), d(13), d(14), d(15)];

static EACH: [Reg; Reg::COUNT] = {
    let (mut regs, mut number) = ([r(0); Reg::COUNT], 0);
    while number < 16 {
        (regs[number], regs[16 + number]) = (r(number as u8), d(number as u8));
        number += 1;
    }
    regs
};

pub fn is_harmless(code: &[u8]) -> bool {
    let (words, rest) = code.as_chunks();
    rest.is_empty()
        && words.iter().all(|&word| SIMPLE.iter().any(|row| encode(&row.1.into(), &[]) == u32::from_le_bytes(word)))
}

/// The registers that a name in braces overlaps.
fn named(code: &[u8]) -> Option<&'static [Reg]> {
    let name = str::from_utf8(code.strip_prefix(b"{")?.strip_suffix(b"}")?).ok()?.to_ascii_lowercase();
    let number =
        |prefix: &str, limit: usize| name.strip_prefix(prefix)?.parse::<usize>().ok().filter(|&number| number < limit);
    let alias = ["sb", "sl", "fp", "ip", "sp", "lr"].iter().position(|&alias| alias == name).map(|index| 9 + index);
    let (first, len) = (alias.or_else(|| number("r", 15)).map(|number| (number, 1)))
        .or_else(|| number("s", 32).map(|number| (16 + number / 2, 1)))
        .or_else(|| number("d", 16).map(|number| (16 + number, 1)))
        .or_else(|| number("q", 8).map(|number| (16 + 2 * number, 2)))?;
    Some(&EACH[first..first + len])
}

fn words(insts: &[(Op, &[Reg])]) -> Vec<Chunk> {
    let word =
        |(op, regs): &(Op, &[Reg])| encode(op, &Vec::from_iter(regs.iter().map(|reg| reg.number()))).to_le_bytes();
    vec![Chunk::Bytes(insts.iter().flat_map(word).collect())]
}

impl Assembler for Armv7 {
    fn constraint(&self, code: &[u8]) -> Option<Constraint> {
        Some(match code {
            b"r" | b"l" => Constraint::Regs(CORE),
            b"w" | b"t" => Constraint::Regs(DOUBLES),
            b"x" => Constraint::Regs(&DOUBLES[..8]),
            b"m" | b"o" | b"Q" | b"^Uv" | b"^Uq" | b"^Uy" => Constraint::Memory,
            b"p" => Constraint::Address,
            b"i" => Constraint::NumberOrSymbol,
            b"s" => Constraint::Symbol,
            b"X" => Constraint::Anything,
            // The assembler knows best which of these an instruction can hold.
            b"n" | b"I" | b"K" | b"L" => Constraint::Number(i32::MIN.into()..=i32::MAX.into()),
            b"J" => Constraint::Number(-4095..=4095),
            b"M" => Constraint::Number(0..=32),
            b"j" => Constraint::Number(0..=0xffff),
            // An odd single register is no place of its own here, and the allocator keeps nothing in `ip`.
            [b'{', b's' | b'S', .., b'1' | b'3' | b'5' | b'7' | b'9', b'}'] => return None,
            _ => Constraint::Regs(
                named(code).filter(|regs| regs.len() == 1 && self.allocatable_regs().contains(regs[0]))?,
            ),
        })
    }

    fn clobber(&self, code: &[u8]) -> Option<Constraint> {
        match code {
            b"{memory}" | b"{cc}" | b"{cpsr}" | b"{apsr}" | b"{fpscr}" => Some(Constraint::Unmanaged),
            _ => named(code).map(Constraint::Regs),
        }
    }

    fn frame_regs(&self) -> [Reg; 2] {
        [SP, FP]
    }

    fn spell(&self, operand: &Binding, modifier: Option<u8>, _: Dialect) -> Option<String> {
        Some(match (operand, modifier) {
            (&Binding::Reg { reg, bytes: ..=4 }, None) if reg.class() == RegClass::Float => {
                format!("s{}", 2 * reg.number())
            }
            (&Binding::Reg { reg, .. }, None | Some(b'P')) | (&Binding::Memory(reg), Some(b'm')) => {
                NAMES[reg.index()].into()
            }
            (&Binding::Reg { reg, .. }, Some(b'a')) | (&Binding::Memory(reg), None | Some(b'a')) => {
                format!("[{}]", NAMES[reg.index()])
            }
            (Binding::Number(number), None) => format!("#{number}"),
            (Binding::Number(number), Some(b'c')) => number.to_string(),
            (Binding::Number(number), Some(b'n')) => number.wrapping_neg().to_string(),
            (Binding::Number(number), Some(b'B')) => (!number).to_string(),
            (Binding::Number(number), Some(b'L')) => (number & 0xffff).to_string(),
            (Binding::Symbol(name) | Binding::Label(name), None | Some(b'c' | b'l')) => name.clone(),
            _ => return None,
        })
    }

    fn translate(&self, text: &[u8], _: Dialect, wrapping: &Wrapping) -> Vec<Chunk> {
        let lines = text.split(|byte| b"\n;".contains(byte)).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
        let simple = lines.map(|line| Some((SIMPLE.iter().find(|row| row.0.as_bytes() == line)?.1.into(), &[][..])));
        if let (Some(simple), None) = (simple.collect::<Option<Vec<_>>>(), wrapping.labels) {
            return words(&simple);
        }
        // Literals of `ldr r0, =x` must be near, and must not be run.
        let mut after = String::from("\n");
        let (reg, count) = wrapping.labels.map_or(("", 0), |(reg, count)| (NAMES[reg.index()], count));
        let end = label_name(count);
        for index in 0..count {
            after += &format!("mov {reg}, #{index}; b {end}; {}: ", label_name(index));
        }
        after += &if count > 0 { format!("mov {reg}, #{count}\n") } else { String::new() };
        after += &if text.contains(&b'=') { format!("b {end}; .ltorg\n") } else { String::new() };
        vec![Chunk::Text([text, after.as_bytes(), end.as_bytes(), b": .arm; .balign 4\n"].concat())]
    }

    fn statement_op(&self, _: bool) -> lir::Op {
        lir::Op::NativeEffect(Opcode::Statement as u16)
    }

    fn opaque_op(&self) -> lir::Op {
        lir::Op::NativeEffect(Opaque as u16)
    }

    fn read_flag(&self, _: &mut Builder, _: u8) -> Val {
        unreachable!("no constraint names a flag")
    }

    fn target_intrinsic(&self, b: &mut Builder, name: &[u8], args: &[&[Val]], _: &[Ty]) -> Option<Vec<Val>> {
        let opcode = match (name, args.first().and_then(|first| b.constant(*first.first()?))) {
            (b"llvm.arm.hint", Some(0)) => Nop,
            (b"llvm.arm.hint", Some(1)) => Yield,
            (b"llvm.arm.dmb", Some(0b1011)) => Barrier,
            _ => return None,
        };
        b.emit(lir::Node::new(lir::Op::NativeEffect(opcode as u16), Ty::Void, []));
        Some(Vec::new())
    }

    fn exchanges_pairs(&self) -> bool {
        true
    }

    fn exchange_pair(&self, b: &mut Builder, address: Val, expected: &[Val], new: &[Val]) -> [Val; 2] {
        if self.is_sandboxed {
            return exchange_alone(b, address, expected, new);
        }
        // Only a store that succeeds shows that the two words were read at once, so the old ones are stored if need be.
        let (old, wanted, given, place) = ([r(0), r(1)], [r(2), r(3)], [r(4), r(5)], r(6));
        let when = |opcode, cond| Op::new(opcode).with_cond(cond);
        let chunks = words(&[
            (Barrier.into(), &[]),
            (Ldrexd.into(), &[old[0], place]),
            (Cmp.into(), &[old[0], wanted[0]]),
            (when(Cmp, Cond::EQ), &[old[1], wanted[1]]),
            (when(Strexd, Cond::EQ), &[IP, given[0], place]),
            (when(Strexd, Cond::NE), &[IP, old[0], place]),
            (Cmp.into(), &[IP]),
            (when(B, Cond::NE).with_imm(-24), &[]),
            (Barrier.into(), &[]),
        ]);
        let inputs = [
            (place, address),
            (wanted[0], expected[0]),
            (wanted[1], expected[1]),
            (given[0], new[0]),
            (given[1], new[1]),
        ];
        b.statement(self.statement_op(false), &inputs, Statement { chunks, clobbers: RegSet::of(&old), passed: 0 });
        old.map(|reg| b.receive(reg, Ty::I32))
    }

    /// The statement clobbers every register, so that nothing but the frame has to be restored.
    fn set_jump(&self, b: &mut Builder, buffer: Val) -> Val {
        let chunks = words(&[
            (Op::new(Add).with_imm(8), &[r(1), PC]),
            (Op::new(Str).with_imm(RESUME_ADDRESS), &[r(1), r(0)]),
            (Mov.into(), &[r(0)]),
            (Op::new(B).with_imm(8), &[]),
            (Op::new(Mov).with_imm(1), &[r(0)]),
        ]);
        let statement = Statement { chunks, clobbers: self.allocatable_regs() - FP, passed: 0 };
        b.statement(self.statement_op(true), &[(r(0), buffer)], statement);
        b.receive(r(0), Ty::I32)
    }

    fn long_jump(&self, b: &mut Builder, buffer: Val) {
        let load = |offset| Op::new(Ldr).with_imm(offset);
        let chunks = words(&[
            (load(FRAME_POINTER), &[FP, r(0)]),
            (load(RESUME_ADDRESS), &[IP, r(0)]),
            (load(STACK_POINTER), &[SP, r(0)]),
            (Bx.into(), &[IP]),
        ]);
        b.statement(self.statement_op(false), &[(r(0), buffer)], Statement { chunks, ..Statement::default() });
    }
}

// The fields of the buffer of `__builtin_setjmp`. The front end fills in the first and the last.
const FRAME_POINTER: i64 = 0;
const RESUME_ADDRESS: i64 = 4;
const STACK_POINTER: i64 = 8;

/// A sandboxed program has one thread.
fn exchange_alone(b: &mut Builder, address: Val, expected: &[Val], new: &[Val]) -> [Val; 2] {
    let places = [0, 4].map(|offset| b.offset(address, offset));
    let old = places.map(|place| b.load(Ty::I32, 4, place));
    let [low, high] = [0, 1].map(|half| b.compare(IntPredicate::Eq, old[half], expected[half]));
    let matches = b.binary(lir::Op::And, low, high);
    for half in 0..2 {
        let stored = b.select(matches, new[half], old[half]);
        b.store(4, places[half], stored);
    }
    old
}

//! Joins neighbouring loads or stores of neighbouring words into one instruction.

use palisade_codegen::mir::{self, Operand, Role};
use palisade_codegen::{Reg, RegClass, RegSet};
use smallvec::SmallVec;

use crate::abi::list_bits;
use crate::encode::offset_fits;
use crate::op::{Base, Cond, Op};
use crate::regs;
use crate::rows::Opcode::{self, *};
use crate::rows::Tail;
use crate::{Function, Inst, expand, frame};

#[derive(Clone, Copy)]
struct Word {
    opcode: Opcode,
    data: Reg,
    base: Reg,
    offset: i64,
}

pub fn run(function: &mut Function, insts: &mut Vec<Inst>) {
    // Each access belongs to a line of its own.
    if function.tables.traits.is_for_debugging {
        return;
    }
    let (mut kept, mut next) = (0, 0);
    while next < insts.len() {
        let words = run_of_words(function, &insts[next..]);
        let longest = (2..=words.len()).rev().find_map(|len| Some((len, joined(&words[..len])?)));
        (insts[kept], next) = match longest {
            Some((len, (op, operands))) => {
                (Inst { location: insts[next].location, ..function.inst(mir::Op::Target(op), &operands) }, next + len)
            }
            None => (insts[next], next + 1),
        };
        kept += 1;
    }
    insts.truncate(kept);
}

/// The accesses at the start of `insts` that are of one kind and base, and may be done in any order.
fn run_of_words(function: &Function, insts: &[Inst]) -> SmallVec<[Word; 8]> {
    let mut words = SmallVec::<[Word; 8]>::new();
    for word in insts.iter().take(8).map_while(|inst| word(function, inst)) {
        let follows = |earlier: &Word| {
            (earlier.opcode, earlier.base) == (word.opcode, word.base)
                && earlier.data != word.data
                && (word.opcode == Str || earlier.data != word.base)
        };
        if !words.iter().all(follows) {
            break;
        }
        words.push(word);
    }
    words
}

fn word(function: &Function, inst: &Inst) -> Option<Word> {
    let op = expand::as_target(function, inst).filter(|op| op.is_joinable && op.cond == Cond::AL)?;
    let (data, (base, start)) = match (op.base, function.operands(inst)) {
        (Base::Reg, [data, base]) => (data.reg, (base.reg, 0)),
        (Base::Slot(slot), [data]) if function.tables.notes.is_empty() => {
            (data.reg, frame::slot_address(function, slot))
        }
        _ => return None,
    };
    Some(Word { opcode: op.opcode, data, base, offset: start + op.imm })
}

/// Lower registers must go with lower addresses.
fn joined(words: &[Word]) -> Option<(Op, Vec<Operand>)> {
    let mut words = SmallVec::<[Word; 8]>::from(words);
    words.sort_unstable_by_key(|word| word.offset);
    if !words.array_windows().all(|[low, high]| low.offset + 4 == high.offset && low.data < high.data) {
        return None;
    }
    let (first, data) = (words[0], words.iter().map(|word| word.data).collect::<RegSet>());
    let (is_load, list) = (first.opcode == Ldr, list_bits(data, RegClass::Int).into());
    let is_pair =
        words.len() == 2 && first.data.number().is_multiple_of(2) && words[1].data.number() == first.data.number() + 1;
    let op = match first.offset {
        0 => Op::new(if is_load { Ldm } else { Stm }).with_imm(list),
        4 => Op::new(if is_load { Ldmib } else { Stmib }).with_imm(list),
        offset if is_pair && offset_fits(Tail::HalfAddress, offset) => {
            Op::new(if is_load { Ldrd } else { Strd }).with_imm(offset)
        }
        _ => return None,
    };
    let role = if is_load { Role::RESULT } else { Role::empty() };
    let is_named = |reg: Reg| op.opcode.row().tail == Tail::HalfAddress && reg == first.data;
    let operands = data.map(|reg| Operand::physical(reg, if is_named(reg) { role } else { role | Role::IMPLICIT }));
    Some((op, operands.chain([regs::base(first.base)]).collect()))
}

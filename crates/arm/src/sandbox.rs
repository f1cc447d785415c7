//! Makes code obey the rules of the sandbox, which `docs/sandbox.md` numbers.
//!
//! The selector has kept off `r9`, and no constant is ever in the code, so there are no data bundles. What is left is
//! to pair each access, indirect branch and write of `sp` with its mask, and to lay the pairs out in bundles.

use palisade_codegen::assembly::Chunk;
use palisade_codegen::lir::BlockId;
use palisade_codegen::mir::{self, Operand, Role};
use palisade_codegen::{Reg, RegSet};
use palisade_ir::{Align, Error, Result, Table};

use crate::expand::{self, Operands, Rewriter};
use crate::op::{Cond, Flow, Op};
use crate::regs::*;
use crate::rows::Opcode::*;
use crate::rows::Tail;
use crate::{Armv7, Function, Inst, assembly, emit};

pub const BUNDLE: Align = Align::from_bytes(16).unwrap();
const BUNDLE_WORDS: usize = 4;
const DATA_MASK: i64 = 0xc000_0000;
const CODE_MASK: i64 = 0xc000_000f;

/// How far past a pair an instruction to put before it is looked for.
const LOOK_AHEAD: usize = 4;

pub fn run(target: &Armv7, function: &mut Function) -> Result<()> {
    let is_safe = |chunk: &Chunk| matches!(chunk, Chunk::Bytes(bytes) if assembly::is_harmless(bytes));
    if !function.tables.statements.iter().flat_map(|statement| &statement.chunks).all(is_safe) {
        return Err(Error::unsupported(
            "in the ARM sandbox, inline assembly other than `nop`, `yield` and `dmb ish` is not supported",
        ));
    }
    expand::run(target, function);
    expand::rewrite_all(function, mask);
    bundle(function);
    Ok(())
}

fn mask(to: &mut Rewriter<'_>, op: Op, mut operands: Operands) -> bool {
    let masked = |to: &mut Rewriter<'_>, bits, into: Reg, from: Reg| {
        to.push(Op::new(Bic).with_imm(bits), &[result(into), used(from)])
    };
    let is_named = |operand: &&mut Operand| !operand.role.contains(Role::IMPLICIT);
    if let Some(address) =
        operands.iter_mut().find(|operand| operand.role.contains(Role::BASE) && ![SP, THREAD].contains(&operand.reg))
    {
        // The base keeps its value, since a prefetch may be of any address. The table's is inside already.
        let into = if address.reg == TABLE && !to.function.tables.table.is_empty() { TABLE } else { IP };
        masked(to, DATA_MASK, into, std::mem::replace(&mut address.reg, into));
    } else if let (Bx | Blx, Some(address)) = (op.opcode, operands.iter_mut().find(is_named)) {
        // A return masks `lr` where it is, which keeps the processor's prediction of returns.
        let into = if op.flow == Flow::Return { LR } else { IP };
        masked(to, CODE_MASK, into, std::mem::replace(&mut address.reg, into));
    } else if operands.first().is_some_and(|first| first.is_result() && first.reg == SP) {
        to.keep();
        masked(to, DATA_MASK, SP, SP);
        return true;
    } else {
        return false;
    }
    to.finish(op, &operands);
    true
}

/// An instruction, or two that must share a bundle.
#[derive(Clone, Copy)]
struct Unit {
    end: usize,
    words: usize,
    is_call: bool,
}

fn words_of(function: &Function, inst: &Inst) -> usize {
    match expand::as_target(function, inst) {
        None | Some(Op { opcode: LoopStart | Opaque, .. }) => 0,
        Some(Op { opcode: Statement, imm, .. }) => {
            let chunks = function.tables.statements[imm as usize].chunks.iter();
            chunks.map(|chunk| if let Chunk::Bytes(bytes) = chunk { bytes.len() / 4 } else { 0 }).sum()
        }
        Some(_) => 1,
    }
}

/// Whether the first of two neighbours is the mask for the second, or the second for the first.
fn is_pair(function: &Function, first: &Inst, second: &Inst) -> bool {
    let (mir::Op::Target(_), mir::Op::Target(op)) = (first.op, second.op) else { return false };
    let is_masked_base = |operand: &Operand| operand.role.contains(Role::BASE) && ![SP, THREAD].contains(&operand.reg);
    matches!(op.opcode, Bx | Blx)
        || function.operands(second).iter().any(is_masked_base)
        || (op.opcode == Bic && function.written_regs(second).contains(SP))
}

/// The instruction at `start`, with its partner if it has one.
fn unit_at(function: &Function, insts: &[Inst], start: usize) -> Unit {
    let end = start + 1 + usize::from(insts.get(start + 1).is_some_and(|next| is_pair(function, &insts[start], next)));
    let is_call = matches!(insts[end - 1].op, mir::Op::Target(Op { flow: Flow::Call(_), .. }));
    Unit { end, words: insts[start..end].iter().map(|inst| words_of(function, inst)).sum(), is_call }
}

fn bundle(function: &mut Function) {
    let (aligned, no_op) = (indirect_targets(function), function.inst(mir::Op::Target(Nop.into()), &[]));
    let mut position = 0;
    for index in 0..function.order.len() {
        let (block, next) = (function.order[index], function.order.get(index + 1).copied());
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        let (mut out, mut start) = (Vec::with_capacity(insts.len() + 4), 0);
        while start < insts.len() {
            let unit = unit_at(function, &insts, start);
            let room = BUNDLE_WORDS - position % BUNDLE_WORDS;
            let straddles = unit.end == start + 2 && room == 1;
            if straddles && let Some(filler) = filler_after(function, &insts, start, unit) {
                insts[start..=filler].rotate_right(1);
                continue;
            }
            let padding =
                if unit.is_call { (room + BUNDLE_WORDS - unit.words) % BUNDLE_WORDS } else { straddles.into() };
            out.extend(std::iter::repeat_n(Inst { location: insts[start].location, ..no_op }, padding));
            out.extend(&insts[start..unit.end]);
            (position, start) = (position + padding + unit.words, unit.end);
        }
        function.blocks[block].insts = out;
        position += emit::branches(function, block, next).len();
        if next.is_some_and(|next| aligned[next]) {
            // The padding goes before the branches, which are the last thing in a block.
            let (padding, insts) = (position.wrapping_neg() % BUNDLE_WORDS, &mut function.blocks[block].insts);
            let end = insts.len()
                - usize::from(insts.last().is_some_and(|last| matches!(last.op, mir::Op::Jump | mir::Op::Branch(_))));
            insts.splice(end..end, std::iter::repeat_n(no_op, padding));
            position += padding;
        }
    }
}

/// The blocks that a jump table, an `indirectbr` or the unwinder can reach.
fn indirect_targets(function: &Function) -> Table<BlockId, bool> {
    let mut is_target = Table::filled(function.blocks.len(), false);
    for block in function.order.iter().map(|&block| &function.blocks[block]) {
        let direct = match block.insts.last().map(|last| last.op) {
            Some(mir::Op::Jump) => 1,
            Some(mir::Op::Branch(_)) => 2,
            _ => 0,
        };
        block.edges[direct..].iter().for_each(|edge| is_target[edge.target] = true);
    }
    is_target
}

/// A later computation that can run before the unit at `start`, in the slot that would hold a no-op.
fn filler_after(function: &Function, insts: &[Inst], start: usize, unit: Unit) -> Option<usize> {
    let (mut read, mut written, mut index) = (RegSet::EMPTY, RegSet::EMPTY, start);
    while index < insts.len().min(unit.end + LOOK_AHEAD) {
        let passed = unit_at(function, insts, index);
        let op = expand::as_target(function, &insts[index]).filter(|op| op.flow == Flow::Onward && passed.words > 0)?;
        let (reads, writes) = (function.read_regs(&insts[index]), function.written_regs(&insts[index]));
        let only_computes = matches!(op.opcode.row().tail, Tail::Operand2 | Tail::Imm16) && op.cond == Cond::AL;
        let is_free = !op.reads_flags()
            && !op.writes_flags()
            && (reads & written).is_empty()
            && (writes & (read | written)).is_empty();
        if passed.end == index + 1 && only_computes && is_free && !writes.contains(SP) {
            return Some(index);
        }
        for inst in &insts[index..passed.end] {
            let op = expand::as_target(function, inst)?;
            if op.flow != Flow::Onward || op.opcode.row().tail == Tail::Pseudo {
                return None;
            }
            (read, written) = (read | function.read_regs(inst), written | function.written_regs(inst));
        }
        index = passed.end;
    }
    None
}

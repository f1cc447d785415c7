//! Writes a function's blocks in order. Every instruction has been expanded, so each is one word.

use palisade_codegen::assembly::Chunk;
use palisade_codegen::fragment::{Fragment, PLACEHOLDER_BYTES, RelocationKind};
use palisade_codegen::lir::BlockId;
use palisade_codegen::mir::{self, Role};
use palisade_codegen::record::Recorder;
use palisade_ir::{Align, Body, Error, Result};
use smallvec::SmallVec;

use crate::encode::{PC_AHEAD_BYTES, branch_field, encode};
use crate::frame::{self, Layout};
use crate::op::{Base, Cond, Flow, Op};
use crate::rows::Opcode::*;
use crate::{Armv7, Function, Inst, expand, sandbox, unwind};

/// What a branch can reach.
const CODE_LIMIT_BYTES: usize = 32 << 20;
const WORD: Align = Align::from_bytes(4).unwrap();

struct Emitter<'a> {
    target: &'a Armv7,
    function: &'a Function,
    code: Vec<u8>,
    tables: Recorder<'a, Armv7, u32>,
    branches: Vec<(u32, BlockId)>,
    loop_start: u32,
    align: Align,
}

pub fn run(target: &Armv7, function: &Function, body: &Body) -> Result<Fragment> {
    let layout = Layout::of(function);
    let mut emitter = Emitter {
        target,
        function,
        code: Vec::with_capacity(2 * function.operands.len()),
        tables: Recorder::new(function, layout.rules()),
        branches: Vec::new(),
        loop_start: 0,
        align: if target.is_sandboxed { sandbox::BUNDLE } else { WORD },
    };
    for (position, &block) in function.order.iter().enumerate() {
        emitter.block(block, function.order.get(position + 1).copied());
    }
    let filler = if target.is_sandboxed { Fill } else { Trap };
    while emitter.code.len() <= function.tables.numbered_targets.len()
        || !emitter.code.len().is_multiple_of(emitter.align.bytes() as usize)
    {
        emitter.word(&filler.into(), &[]);
    }
    if emitter.code.len() > CODE_LIMIT_BYTES {
        return Err(Error::unsupported("a function of over 32 MiB of code is not supported on ARM"));
    }
    Ok(Fragment { unwind_instructions: unwind::instructions(&layout), ..emitter.finish(body) })
}

/// The branches that end a block, given the block that follows it.
pub fn branches(function: &Function, block: BlockId, next: Option<BlockId>) -> SmallVec<[(Cond, BlockId); 2]> {
    let block = &function.blocks[block];
    let mut ways = SmallVec::<[(Cond, BlockId); 2]>::new();
    match block.insts.last().map(|last| last.op) {
        Some(mir::Op::Jump) => ways.push((Cond::AL, block.edges[0].target)),
        Some(mir::Op::Branch(cond)) => {
            let [then, otherwise] = [0, 1].map(|edge| block.edges[edge].target);
            let frequency = |block: BlockId| function.blocks[block].frequency;
            match Some(then) == next || (Some(otherwise) != next && frequency(otherwise) > frequency(then)) {
                true => ways.extend([(Cond(cond).opposite(), otherwise), (Cond::AL, then)]),
                false => ways.extend([(Cond(cond), then), (Cond::AL, otherwise)]),
            }
        }
        _ => {}
    }
    ways.retain(|way| way.0 != Cond::AL || Some(way.1) != next);
    ways
}

impl Emitter<'_> {
    fn here(&self) -> u32 {
        self.code.len() as u32
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        self.tables.start_block(id, self.here());
        for (index, inst) in self.function.blocks[id].insts.iter().enumerate() {
            let start = self.here();
            self.tables.start_inst(id, index, start);
            if let Some(op) = expand::as_target(self.function, inst) {
                self.inst(id, inst, op);
                self.tables.end_inst(id, inst, start, self.here());
            }
        }
        for (cond, target) in branches(self.function, id, next) {
            self.branches.push((self.here(), target));
            self.word(&Op::new(B).with_cond(cond).with_imm(PC_AHEAD_BYTES.into()), &[]);
        }
        self.tables.end_block(self.here());
    }

    fn inst(&mut self, block: BlockId, inst: &Inst, mut op: Op) {
        let named = self.function.operands(inst).iter().filter(|operand| !operand.role.contains(Role::IMPLICIT));
        let mut regs: SmallVec<[u8; 4]> = named.map(|operand| operand.reg.number()).collect();
        match (op.opcode, op.base) {
            (Opaque, _) => return,
            (LoopStart, _) => return self.loop_start = self.here(),
            (LoopEnd, _) => op = Op { opcode: B, imm: i64::from(self.loop_start) - i64::from(self.here()), ..op },
            (Statement, _) => {
                return self.function.tables.statements[op.imm as usize]
                    .chunks
                    .iter()
                    .for_each(|chunk| self.chunk(chunk));
            }
            (_, Base::Slot(slot)) => {
                let (base, offset) = frame::slot_address(self.function, slot);
                regs.push(base.number());
                op.imm = offset;
            }
            (_, Base::Symbol(_) | Base::Word(..)) => self.relocate(&mut op),
            _ => {}
        }
        if let Flow::Indirect(table) = op.flow {
            self.tables.note_indirect_jump(block, table);
        }
        self.word(&op, &regs);
    }

    fn relocate(&mut self, op: &mut Op) {
        let (id, via) = match op.base {
            Base::Word(id, via) => (id, Some(via)),
            Base::Symbol(id) => (id, None),
            base => unreachable!("{base:?} names no symbol"),
        };
        let (is_high, is_relative) = (op.opcode == Movt, !self.target.is_sandboxed);
        let (kind, to_pc) = match op.opcode {
            Bl => (RelocationKind::Call, PC_AHEAD_BYTES),
            B => (RelocationKind::Jump, PC_AHEAD_BYTES),
            // The instruction that reads `pc` follows `movt`.
            _ if is_relative => {
                (RelocationKind::Half { is_high, is_relative, via }, PC_AHEAD_BYTES + if is_high { 4 } else { 8 })
            }
            _ => (RelocationKind::Half { is_high, is_relative, via }, 0),
        };
        let symbol = self.function.tables.symbols[id].symbol;
        self.tables.relocate(self.here(), kind, symbol, std::mem::take(&mut op.imm) - i64::from(to_pc));
    }

    fn chunk(&mut self, chunk: &Chunk) {
        match chunk {
            Chunk::Bytes(bytes) => self.code.extend(bytes),
            Chunk::Align(_) => unreachable!("alignment is left to the assembler"),
            Chunk::Text(text) => {
                self.tables.note_text(self.here(), text.clone());
                self.code.extend([0; PLACEHOLDER_BYTES as usize]);
            }
        }
    }

    #[inline]
    fn word(&mut self, op: &Op, regs: &[u8]) {
        self.code.extend(encode(op, regs).to_le_bytes());
    }

    fn finish(mut self, body: &Body) -> Fragment {
        let branches: Vec<_> =
            self.branches.iter().map(|&(at, target)| (at + 4, self.tables.labels()[target])).collect();
        for &(end, target) in &branches {
            let field = branch_field(target as i32 - (end as i32 - 4)).to_le_bytes();
            self.code[end as usize - 4..][..3].copy_from_slice(&field[..3]);
        }
        let fragment = self.tables.finish(body, |mark| mark);
        let long_branches = if fragment.assembly.is_empty() { Vec::new() } else { branches };
        Fragment { code: self.code, align: self.align, long_branches, ..fragment }
    }
}

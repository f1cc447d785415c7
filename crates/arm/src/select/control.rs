//! Branches, calls, returns, and the registers that hold the frame.

use palisade_codegen::fragment::Symbol;
use palisade_codegen::lir::{self, BlockId, CallId, End, Node, SlotId, SymbolId, Ty, Val};
use palisade_codegen::mir::{self, Operand, Role};
use smallvec::SmallVec;

use super::Rules;
use crate::op::{Base, Flow, Op, Shift, ShiftKind};
use crate::regs::LR;
use crate::rows::Opcode::*;

impl Rules<'_, '_> {
    pub fn end(&mut self, block: BlockId) {
        match self.lir.blocks[block].end {
            End::Branch(truth) => {
                let cond = self.flags(truth);
                self.cx.push(mir::Op::Branch(cond.0), &[]);
            }
            End::Table(index, table) => self.jump_through_table(index, table),
            End::Indirect(address) => {
                let address = self.used(address);
                self.push(Op::new(Bx).with_flow(Flow::Indirect(None)), &[address]);
            }
            end => unreachable!("the shared selector handles {end:?}"),
        }
    }

    /// Each entry is a distance from the table, so the table needs no relocation at run time.
    fn jump_through_table(&mut self, index: Val, table: u32) {
        let symbol = self.cx.mir.tables.new_symbol(Symbol::JumpTable(table), true);
        let (start, index) = (self.address_of(symbol, 0), self.cx.reg(index));
        let (start, [distance, target]) =
            (self.cx.constant(Ty::I32, start), [(); 2].map(|()| self.cx.temporary(Ty::I32)));
        let entry = Op::new(Ldr).with_shift(Shift::new(ShiftKind::Lsl, 2));
        self.push(
            entry,
            &[Operand::result(distance), Operand::new(start, Role::BASE), Operand::new(index, Role::INDEX)],
        );
        self.push(Add, &[Operand::result(target), Operand::used(start), Operand::used(distance)]);
        self.push(Op::new(Bx).with_flow(Flow::Indirect(Some(table))), &[Operand::used(target)]);
    }

    pub(super) fn direct_call(&mut self, callee: SymbolId) -> Op {
        match self.target.uses_table {
            true => Op::new(Blx).with_base(Base::Table(self.cx.mir.tables.new_call_slot(callee))),
            false => Op::new(Bl).with_base(Base::Symbol(callee)),
        }
    }

    pub(super) fn call(&mut self, call: CallId, callee: Val) {
        let info = self.cx.mir.tables.calls[call];
        let mut operands: SmallVec<[Operand; 8]> = self.cx.passed(info.passed as usize).collect();
        let op = match self.lir.nodes[callee] {
            // The table's register is restored before a tail call.
            Node { op: lir::Op::Symbol(_), .. } if info.is_tail && self.target.uses_table => None,
            Node { op: lir::Op::Symbol(symbol), .. }
                if self.cx.mir.tables.avoids_stub(symbol) && !self.target.is_sandboxed =>
            {
                None
            }
            Node { op: lir::Op::Symbol(symbol), imm: 0, .. } if info.is_tail => {
                Some(Op::new(B).with_base(Base::Symbol(symbol)))
            }
            Node { op: lir::Op::Symbol(symbol), imm: 0, .. } => Some(self.direct_call(symbol)),
            _ => None,
        };
        let op = op.unwrap_or_else(|| {
            operands.push(self.used(callee));
            Op::new(if info.is_tail { Bx } else { Blx })
        });
        self.push(op.with_flow(if info.is_tail { Flow::TailCall(call) } else { Flow::Call(call) }), &operands);
        if !info.is_tail {
            self.cx.clobber(info.clobbers | LR);
        }
    }

    /// `lr` becomes an operand once registers are assigned.
    pub(super) fn leave(&mut self, passed: usize) {
        let operands: SmallVec<[Operand; 4]> = self.cx.passed(passed).collect();
        self.push(Op::new(Bx).with_flow(Flow::Return), &operands);
    }

    /// The allocator never sees the stack and frame pointers: the instruction names them.
    pub(super) fn frame_register(&mut self, result: Val, node: Node) {
        match node.op {
            lir::Op::StackPointer => self.plain(Op::new(Address).with_base(Base::StackPointer), result, &[]),
            lir::Op::FramePointer => self.plain(Op::new(Address).with_base(Base::FramePointer), result, &[]),
            lir::Op::OutgoingBytes => {
                self.plain(Op::constant(self.cx.mir.tables.slots[SlotId::OUTGOING].size_bytes), result, &[])
            }
            _ => {
                let address = self.used(node.args[0]);
                self.push(SetStackPointer, &[address]);
            }
        }
    }

    pub(super) fn statement(&mut self, number: i64) {
        let statement = &self.cx.mir.tables.statements[number as usize];
        let (passed, clobbers) = (statement.passed, statement.clobbers);
        let operands: SmallVec<[Operand; 8]> = self.cx.passed(passed as usize).collect();
        self.push(Op::new(Statement).with_imm(number), &operands);
        self.cx.clobber(clobbers);
    }
}

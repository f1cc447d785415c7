//! Branches, calls, returns, and the registers that hold the frame.

use palisade_codegen::lir::{self, BlockId, CallId, End, Node, Ty, Val};
use palisade_codegen::mir::{self, Operand, Role};
use smallvec::SmallVec;

use super::Rules;
use crate::features::Features;
use crate::op::{Base, Memory, Op, Size};
use crate::regs::R11;
use crate::rows::Opcode;

impl Rules<'_, '_> {
    pub fn end(&mut self, block: BlockId) {
        match self.lir.blocks[block].end {
            End::Branch(truth) => {
                let cond = self.flags(truth, true);
                self.cx.push(mir::Op::Branch(cond.0), &[]);
            }
            End::Table(index, table) => self.jump_through_table(index, table),
            End::Indirect(address) => {
                let op = Op::new(Opcode::JumpIndirect).with_imm(-1);
                // The sandbox checks the target in a register, and none may be free for that later.
                if self.features.contains(Features::SANDBOX) {
                    let target = Operand::used(self.cx.reg(address));
                    return self.push(op, &[target]);
                }
                let source = self.source(&op, address);
                self.push_with(op, &[], source);
            }
            end => unreachable!("the shared selector handles {end:?}"),
        }
    }

    /// Each entry is a distance from the table, so the table needs no relocation at run time.
    fn jump_through_table(&mut self, index: Val, table: u32) {
        let word = |opcode| Op::sized(opcode, Size::Qword);
        let start = self.cx.constant(Ty::I64, word(Opcode::Lea).with_memory(Memory::at(Base::JumpTable(table))));
        let (distance, target, index) = (self.cx.temporary(Ty::I64), self.cx.temporary(Ty::I64), self.cx.reg(index));
        let entry = word(Opcode::Movsx32).with_memory(Memory { scale_log2: 2, ..Memory::at(Base::Reg) });
        self.push(
            entry,
            &[Operand::result(distance), Operand::new(start, Role::BASE), Operand::new(index, Role::INDEX)],
        );
        self.push(word(Opcode::Add), &[self.tied(Opcode::Add, target), Operand::used(distance), Operand::used(start)]);
        self.push(Op::new(Opcode::JumpIndirect).with_imm(table.into()), &[Operand::used(target)]);
    }

    pub(super) fn call(&mut self, call: CallId, callee: Val) {
        let info = self.cx.mir.tables.calls[call];
        let mut operands: SmallVec<[Operand; 8]> = self.cx.passed(info.passed as usize).collect();
        let op = |opcode| Op::new(opcode).with_imm(call.0.into());
        match self.lir.nodes[callee] {
            Node { op: lir::Op::Symbol(symbol), imm: 0, .. } if self.uses_table() => {
                let opcode = if info.is_tail { Opcode::TailCallIndirect } else { Opcode::CallIndirect };
                let slot = self.cx.mir.tables.new_call_slot(symbol);
                self.push(op(opcode).with_memory(Memory::at(Base::Table(slot))), &operands);
            }
            Node { op: lir::Op::Symbol(symbol), imm: 0, .. } if !self.cx.mir.tables.avoids_stub(symbol) => {
                let opcode = if info.is_tail { Opcode::TailCall } else { Opcode::Call };
                self.push(op(opcode).with_memory(Memory::at(Base::Symbol(symbol))), &operands);
            }
            // No argument is ever in `r11`, and no epilogue restores it.
            _ if info.is_tail => {
                operands.push(Operand { vreg: self.cx.reg(callee), reg: R11, role: Role::FIXED });
                self.push(op(Opcode::TailCallIndirect), &operands);
            }
            _ => {
                let source = self.source(&op(Opcode::CallIndirect), callee);
                self.push_with(op(Opcode::CallIndirect), &operands, source);
            }
        }
        if !info.is_tail {
            self.cx.clobber(info.clobbers);
        }
    }

    pub(super) fn leave(&mut self, passed: usize) {
        let operands: SmallVec<[Operand; 4]> = self.cx.passed(passed).collect();
        self.push(Op::new(Opcode::Ret), &operands);
    }

    /// The allocator never sees the stack and frame pointers: the opcode names them.
    pub(super) fn frame_register(&mut self, result: Val, node: Node) {
        let word = |opcode| Op::sized(opcode, Size::Qword);
        match node.op {
            lir::Op::StackPointer => {
                self.push(word(Opcode::Lea).with_memory(Memory::at(Base::StackPointer)), &[Operand::result(result)])
            }
            lir::Op::FramePointer => {
                self.push(word(Opcode::Lea).with_memory(Memory::at(Base::FramePointer)), &[Operand::result(result)])
            }
            lir::Op::OutgoingBytes => {
                self.push(super::load_immediate(self.outgoing_bytes().into()), &[Operand::result(result)])
            }
            _ => {
                let address = self.used(node.args[0], Size::Qword);
                self.push(word(Opcode::SetStackPointer), &[address]);
            }
        }
    }
}

//! Nodes that already name their instruction, and the other operations on vector registers.

use palisade_codegen::RegSet;
use palisade_codegen::lir::{self, Node, Ty, Val};
use palisade_codegen::mir::Operand;

use super::{Rules, Source};
use crate::op::{Base, Cond, Memory, Op, Size};
use crate::regs::{RAX, RDX};
use crate::rows::{Form, Opcode, Traits};

impl Rules<'_, '_> {
    /// The row's form says what the node's arguments are.
    pub(super) fn native(&mut self, result: Val, opcode: Opcode, node: Node) {
        let is_wide = node.ty == Ty::I64 || node.args().any(|arg| self.lir.ty(arg) == Ty::I64);
        let op = Op::sized(opcode, if is_wide { Size::Qword } else { Size::of(node.ty) }).with_imm(node.imm);
        let ([a, b, c], row) = (node.args, opcode.row());
        match (opcode, row.form) {
            (Opcode::Mov, _) => {
                self.push(op.with_memory(Memory::at(Base::Thread).plus(node.imm as i32)), &[Operand::result(result)])
            }
            (Opcode::Rdtsc, _) => {
                self.push(op, &[]);
                self.cx.clobber(RegSet::of(&[RAX, RDX]));
            }
            // It leaves one operand on the stack, and its answer in the flags.
            (Opcode::Fucomip, _) => {
                self.push(op, &[]);
                self.push(Op::new(Opcode::Fpop), &[]);
                self.set(result, Cond(node.imm as u8));
            }
            _ if self.special(result, op, node) => {}
            (_, Form::Bare | Form::Stack(_)) => self.push(op, &[]),
            (_, Form::Rm) => self.push_with(op, &[], Source::Memory(self.address(a))),
            (_, Form::RegRm) => self.unary(op, result, a),
            (_, Form::TiedRegRm) if row.traits.contains(Traits::ACCUMULATES) => {
                let leading = [self.tied(opcode, result), Operand::used(self.cx.reg(a)), Operand::used(self.cx.reg(b))];
                let source = self.source(&op, c);
                self.push_with(op, &leading, source);
            }
            (_, Form::TiedRegRm) => self.binary(op, result, a, b),
            (_, Form::RegRmReg) => {
                let [a, b] = [a, b].map(|arg| self.used(arg, op.size));
                self.push(op, &[Operand::result(result), a, b]);
            }
            (_, form) => {
                let first = if form == Form::RmReg { Operand::result(result) } else { self.tied(opcode, result) };
                let used = Operand::used(self.cx.reg(a));
                self.push(op, &[first, used]);
            }
        }
    }

    /// Floats and integers each keep to their own instructions, since crossing over costs a cycle.
    pub(super) fn vector_logic(&mut self, result: Val, node: Node) {
        let is_int = matches!(node.ty, Ty::Vector(lane) | Ty::Wide(lane) if lane == lane.as_int());
        let [for_floats, for_ints] = match node.op {
            lir::Op::And => [Opcode::Andps, Opcode::Pand],
            lir::Op::Or => [Opcode::Orps, Opcode::Por],
            _ => [Opcode::Xorps, Opcode::Pxor],
        };
        self.binary(
            Op::sized(if is_int { for_ints } else { for_floats }, Size::of(node.ty)),
            result,
            node.args[0],
            node.args[1],
        );
    }

    pub(super) fn wide_constant(&self, value: Val) -> Option<[u128; 2]> {
        let (low, high) = self.lir.as_binary(value, lir::Op::Join)?;
        Some([self.constant_bits(self.unpinned(low))?, self.constant_bits(self.unpinned(high))?])
    }

    /// Literals that are made one after the other are neighbours.
    pub(super) fn wide_literal(&mut self, halves: [u128; 2]) -> Memory {
        halves.map(|half| self.literal(half, 32))[0]
    }

    pub(super) fn join(&mut self, result: Val, low: Val, high: Val) {
        match self.wide_constant(result) {
            // Writing the low half clears the high one.
            Some([0, 0]) => self.push(Op::new(Opcode::Xorps), &[Operand::result(result)]),
            Some(halves) => {
                let literal = self.wide_literal(halves);
                self.push(Op::load(self.lir.ty(result), 32).with_memory(literal), &[Operand::result(result)]);
            }
            None => self.binary(Op::sized(Opcode::Vinsertf128, Size::Ymm).with_imm(1), result, low, high),
        }
    }

    pub(super) fn high_half(&mut self, result: Val, wide: Val) {
        let used = Operand::used(self.cx.reg(wide));
        self.push(Op::sized(Opcode::Vextractf128, Size::Ymm).with_imm(1), &[Operand::result(result), used]);
    }

    /// A bitcast between an integer register and a vector register.
    pub(super) fn change_class(&mut self, result: Val, value: Val) {
        let (to, from) = (self.lir.ty(result), self.lir.ty(value));
        if from.is_int() {
            return self.unary(Op::sized(Opcode::MovdFromInt, Size::of(from)), result, value);
        }
        match self.readable_in_place(value, to.bytes()) {
            Some(address) => self.load(result, address, to.bytes() as u8),
            None => {
                let used = Operand::used(self.cx.reg(value));
                self.push(Op::sized(Opcode::MovdToInt, Size::of(to)), &[Operand::result(result), used]);
            }
        }
    }
}

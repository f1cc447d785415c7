//! Inline assembly, and the instructions behind intrinsics whose operands fit no common form.

use palisade_codegen::lir::{Node, Ty, Val};
use palisade_codegen::mir::{Operand, Role};
use smallvec::SmallVec;

use super::{Rules, Source};
use crate::op::{Cond, Op};
use crate::regs::xmm;
use crate::rows::Opcode::*;

impl Rules<'_, '_> {
    /// Returns whether the instruction is one of these.
    pub(super) fn special(&mut self, result: Val, op: Op, node: Node) -> bool {
        let ([a, b, c], tied) = (node.args, Operand::new(result, Role::RESULT | Role::TIED));
        let mut used = |value| Operand::used(self.cx.reg(value));
        let (operands, address): (&[Operand], _) = match op.opcode {
            Statement | CallingStatement => {
                self.statement(op);
                return true;
            }
            // It reads the flags that the effect before it has left.
            Set => {
                self.set(result, Cond(node.imm as u8));
                return true;
            }
            Opaque if node.ty == Ty::Void => (&[used(a)], None),
            Opaque => (&[tied, used(a)], None),
            Sha256rnds2 | Pblendvb | Blendvps | Blendvpd => (&[tied, used(a), used(b), used(c).in_reg(xmm(0))], None),
            Ptest | Vtestps | Vtestpd => (&[used(a), used(b)], None),
            Vmaskmovps | Vmaskmovpd => (&[Operand::result(result), used(b)], Some(a)),
            VmaskmovpsTo | VmaskmovpdTo => (&[used(c), used(b)], Some(a)),
            _ => return false,
        };
        match address {
            Some(address) => self.push_with(op, operands, Source::Memory(self.address(address))),
            None => self.push(op, operands),
        }
        true
    }

    fn statement(&mut self, op: Op) {
        let statement = &self.cx.mir.tables.statements[op.imm as usize];
        let (passed, clobbers) = (statement.passed, statement.clobbers);
        let operands: SmallVec<[Operand; 8]> = self.cx.passed(passed as usize).collect();
        self.push(op, &operands);
        self.cx.clobber(clobbers);
    }
}

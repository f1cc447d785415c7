//! The operations on float registers that no one node names: their bits and their halves.

use palisade_codegen::lir::{self, Node, Ty, Val};
use palisade_codegen::mir::{Operand, Role};

use super::Rules;
use crate::op::Op;
use crate::rows::Opcode::*;

impl Rules<'_, '_> {
    pub(super) fn float_constant(&self, value: Val) -> Option<u64> {
        let node = self.lir.nodes[self.lir.as_unary(value, lir::Op::Pin).unwrap_or(value)];
        (node.op == lir::Op::Const).then(|| node.imm as u64 & lir::low_mask(node.ty.bits()))
    }

    /// Lowering works on the sign with masks. What is not a negation or a magnitude is done in core registers.
    pub(super) fn float_logic(&mut self, result: Val, node: Node) {
        let ([lhs, rhs, _], is_double) = (node.args, node.ty == Ty::F64);
        let sign = 1 << (node.ty.bits() - 1);
        let opcode = match (node.op, self.float_constant(rhs)) {
            (lir::Op::Xor, Some(mask)) if mask == sign => {
                return self.plain(if is_double { VnegD } else { VnegS }, result, &[lhs]);
            }
            (lir::Op::And, Some(mask)) if mask == sign - 1 => {
                return self.plain(if is_double { VabsD } else { VabsS }, result, &[lhs]);
            }
            (lir::Op::And, _) => And,
            (lir::Op::Or, _) => Orr,
            _ => Eor,
        };
        let mut operands = vec![Operand::result(result)];
        for half in 0..=u8::from(is_double) {
            let ([a, b], combined) = ([lhs, rhs].map(|value| self.word_of(value, half)), self.cx.temporary(Ty::I32));
            self.push(opcode, &[Operand::result(combined), a, b]);
            operands.push(Operand::used(combined));
        }
        self.push(if is_double { VmovIntsToD } else { VmovIntToLow }, &operands);
    }

    /// One half of a float, in a core register.
    pub(super) fn word_of(&mut self, value: Val, half: u8) -> Operand {
        if let Some(bits) = self.float_constant(value) {
            return Operand::used(self.cx.constant(Ty::I32, Op::constant((bits >> (32 * half)) as u32)));
        }
        let word = self.cx.temporary(Ty::I32);
        self.plain(if half == 0 { VmovLowToInt } else { VmovHighToInt }, word, &[value]);
        Operand::used(word)
    }

    pub(super) fn change_class(&mut self, result: Val, value: Val) {
        match self.cx.absorbable_load(value) {
            Some((address, access, 4)) => self.load(result, address, access, 4),
            _ => self.plain(if self.lir.ty(value).is_int() { VmovIntToLow } else { VmovLowToInt }, result, &[value]),
        }
    }

    /// Two `float` arguments in one double register.
    pub(super) fn pair_of_floats(&mut self, result: Val, low: Val, high: Val) {
        let low = Operand::new(self.cx.reg(low), Role::IMPLICIT);
        let operands = [Operand::new(result, Role::RESULT | Role::TIED), low, self.used(high)];
        self.push(VmovToHigh, &operands);
    }
}

//! Comparisons, and what reads the flags that they set.
//!
//! The flags never outlive the next instruction that is selected. A comparison with several users is repeated for
//! each, and the peephole drops the repeats that turn out to be neighbours.

use palisade_codegen::lir::{self, Checked, Node, Ty, Val};
use palisade_codegen::mir::Operand;
use palisade_ir::{FloatPredicate, IntPredicate};

use super::{Operand2, Rules};
use crate::encode::is_immediate;
use crate::op::{Cond, Op, Shift, ShiftKind};
use crate::rows::Opcode::{self, *};

impl Rules<'_, '_> {
    /// Sets the flags, and returns the condition under which `truth` is 1.
    pub(super) fn flags(&mut self, truth: Val) -> Cond {
        let node = self.lir.nodes[truth];
        // Elsewhere, a repeat must not keep more registers alive than the truth value would.
        let is_near = self.cx.is_in_this_block(truth)
            || (self.cx.is_in_this_loop(truth) && self.cx.has_one_use(truth))
            || (node.op.is_condition() && self.lir.op(node.args[1]).is_leaf());
        if node.op.is_condition() && is_near {
            return self.condition(node);
        }
        self.wide_comparison(truth).unwrap_or_else(|| self.test_for_zero(truth))
    }

    fn condition(&mut self, node: Node) -> Cond {
        let [lhs, rhs, _] = node.args;
        match node.op {
            lir::Op::Compare(predicate) => self.compare_ints(predicate, lhs, rhs),
            lir::Op::FloatCompare(predicate) => self.compare_floats(predicate, lhs, rhs),
            lir::Op::Overflows(checked @ (Checked::SAdd | Checked::SSub)) => {
                self.compare_with(if checked == Checked::SAdd { Cmn } else { Cmp }, lhs, rhs);
                Cond::VS
            }
            lir::Op::Overflows(checked) => {
                let (is_signed, high) = (checked == Checked::SMul, self.cx.temporary(Ty::I32));
                let low = self.long_multiply(if is_signed { Smull } else { Umull }, high, lhs, rhs);
                match is_signed {
                    true => self
                        .push(Op::new(Cmp).with_shift(Shift::new(ShiftKind::Asr, 31)), &[high, low].map(Operand::used)),
                    false => self.push(Cmp, &[Operand::used(high)]),
                }
                Cond::NE
            }
            op => unreachable!("{op:?} is no condition"),
        }
    }

    fn compare_ints(&mut self, predicate: IntPredicate, lhs: Val, rhs: Val) -> Cond {
        match (predicate, self.constant(rhs)) {
            (IntPredicate::Eq, Some(0)) => return self.test_for_zero(lhs).opposite(),
            (IntPredicate::Ne, Some(0)) => return self.test_for_zero(lhs),
            (IntPredicate::Slt | IntPredicate::Sge, Some(0)) => {
                self.compare_with(Cmp, lhs, rhs);
                return if predicate == IntPredicate::Slt { Cond::MI } else { Cond::PL };
            }
            (_, Some(bits)) if !is_immediate(bits) && !is_immediate(bits.wrapping_neg()) => {
                if let Some((predicate, bits)) = by_one(predicate, bits).filter(|other| is_immediate(other.1)) {
                    let lhs = self.used(lhs);
                    self.data(Cmp, &[lhs], Operand2::Imm(bits));
                    return Cond::of(predicate);
                }
            }
            _ => {}
        }
        let swaps = self.operand2(rhs).is_plain() && self.constant(rhs).is_none() && !self.operand2(lhs).is_plain();
        self.compare_with(Cmp, if swaps { rhs } else { lhs }, if swaps { lhs } else { rhs });
        Cond::of(if swaps { predicate.swapped() } else { predicate })
    }

    /// An instruction whose only result is the flags.
    pub(super) fn compare_with(&mut self, op: impl Into<Op>, lhs: Val, rhs: Val) {
        let (op, first) = (op.into(), self.used(lhs));
        // Zero and the least number are immediates. For any other, negating changes none of the flags.
        match (op.opcode, self.constant(rhs).filter(|&bits| !is_immediate(bits) && is_immediate(bits.wrapping_neg()))) {
            (Cmp | Cmn, Some(bits)) => {
                let opcode = if op.opcode == Cmp { Cmn } else { Cmp };
                self.data(Op { opcode, ..op }, &[first], Operand2::Imm(bits.wrapping_neg()));
            }
            _ => self.data(op, &[first], self.operand2(rhs)),
        }
    }

    /// Returns the condition under which `value` is not zero.
    fn test_for_zero(&mut self, value: Val) -> Cond {
        let pair =
            |op| self.lir.as_binary(value, op).filter(|_| self.cx.has_one_use(value) && self.cx.is_in_this_loop(value));
        let is_cheap = |&(_, mask): &(Val, Val)| self.constant(mask).is_none_or(is_immediate);
        let differences = pair(lir::Op::Or)
            .and_then(|(low, high)| Some([self.absorbable(low, lir::Op::Xor)?, self.absorbable(high, lir::Op::Xor)?]));
        if let Some([low, high]) = differences {
            self.compare_with(Cmp, low.0, low.1);
            self.compare_with(Op::new(Cmp).with_cond(Cond::EQ), high.0, high.1);
        } else if let Some((lhs, rhs)) = pair(lir::Op::And).filter(is_cheap) {
            let swaps = self.operand2(rhs).is_plain();
            self.compare_with(Tst, if swaps { rhs } else { lhs }, if swaps { lhs } else { rhs });
        } else {
            let value = self.used(value);
            self.push(Cmp, &[value]);
        }
        Cond::NE
    }

    /// Lowering compares two words by choosing between the comparisons of their halves.
    fn wide_comparison(&mut self, truth: Val) -> Option<Cond> {
        let Node { op: lir::Op::Select, args: choice, .. } = self.lir.nodes[truth] else { return None };
        let [tie, low, high] = choice.map(|part| self.lir.nodes[part]);
        let (lir::Op::Compare(IntPredicate::Eq), lir::Op::Compare(below), lir::Op::Compare(above)) =
            (tie.op, low.op, high.op)
        else {
            return None;
        };
        if tie.args != high.args || below != above.unsigned() || above.is_equality() || !self.cx.is_in_this_block(truth)
        {
            return None;
        }
        if !above.is_signed() {
            self.compare_with(Cmp, high.args[0], high.args[1]);
            self.compare_with(Op::new(Cmp).with_cond(Cond::EQ), low.args[0], low.args[1]);
            return Some(Cond::of(above));
        }
        // After a subtraction in two steps, the zero flag speaks only of the second.
        let swaps = matches!(above, IntPredicate::Sgt | IntPredicate::Sle);
        let (lhs, rhs) = (usize::from(swaps), usize::from(!swaps));
        self.compare_with(Cmp, low.args[lhs], low.args[rhs]);
        let unused = self.cx.temporary(Ty::I32);
        self.binary(Op::new(Sbc).setting_flags(), unused, high.args[lhs], self.operand2(high.args[rhs]));
        Some(Cond::of(if swaps { above.swapped() } else { above }))
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, lhs: Val, rhs: Val) -> Cond {
        use FloatPredicate::*;
        let by_size = |opcodes: [Opcode; 2]| opcodes[usize::from(self.lir.ty(lhs) == Ty::F64)];
        let [with_zero, with_other] = [by_size([VcmpZeroS, VcmpZeroD]), by_size([VcmpS, VcmpD])];
        let first = self.used(lhs);
        if self.float_constant(rhs) == Some(0) {
            self.push(with_zero, &[first]);
        } else {
            let second = self.used(rhs);
            self.push(with_other, &[first, second]);
        }
        self.push(FloatFlags, &[]);
        // An unordered pair sets the carry and overflow flags. This makes it count as equal.
        if let Ueq | One = predicate {
            let any = Operand::used(self.cx.undefined(Ty::I32));
            self.push(Op::new(Cmp).with_cond(Cond::VS), &[any, any]);
        }
        match predicate {
            Oeq | Ueq => Cond::EQ,
            Une | One => Cond::NE,
            Ogt => Cond::GT,
            Oge => Cond::GE,
            Olt => Cond::MI,
            Ole => Cond::LS,
            Ugt => Cond::HI,
            Uge => Cond::PL,
            Ult => Cond::LT,
            Ule => Cond::LE,
            Ord => Cond::VC,
            Uno => Cond::VS,
            False | True => unreachable!("lowering folds `{predicate}`"),
        }
    }

    pub(super) fn truth_value(&mut self, result: Val) {
        let cond = self.condition(self.lir.nodes[result]);
        self.set(result, cond);
    }

    /// Turns the flags into a truth value.
    fn set(&mut self, result: Val, cond: Cond) {
        let zero = self.cx.constant(Ty::I32, Op::constant(0));
        let operands = self.unless(result, zero);
        self.push(Op::constant(1).with_cond(cond), &operands);
    }

    pub(super) fn select(&mut self, result: Val, truth: Val, then: Val, otherwise: Val) {
        if let Some(cond) = self.wide_comparison(result) {
            return self.set(result, cond);
        }
        let cond = self.flags(truth);
        // The result starts as one arm. Best is one that is likely to die here, and worst one that a move can absorb.
        let merit = |arm: Val| match self.lir.op(arm) {
            _ if self.lir.ty(arm).is_int() && !self.operand2(arm).is_plain() => 0,
            lir::Op::Param if self.cx.is_step(result) => 2,
            op => 1 + u8::from(op.is_leaf() || self.cx.may_absorb(arm)),
        };
        let (cond, start, moved) =
            if merit(then) > merit(otherwise) { (cond.opposite(), then, otherwise) } else { (cond, otherwise, then) };
        let start = self.cx.reg(start);
        if self.lir.ty(result).is_int() {
            return self.move_if(cond, result, moved, start);
        }
        let ([tied, start], moved) = (self.unless(result, start), self.used(moved));
        self.push(
            Op::new(if self.lir.ty(result) == Ty::F32 { VmovS } else { VmovD }).with_cond(cond),
            &[tied, start, moved],
        );
    }
}

/// The same test with the next constant up or down.
fn by_one(predicate: IntPredicate, bits: u32) -> Option<(IntPredicate, u32)> {
    use IntPredicate::*;
    let step = match predicate {
        Ule | Ugt | Sle | Sgt => 1,
        Ult | Uge | Slt | Sge => -1,
        Eq | Ne => return None,
    };
    let next =
        if predicate.is_signed() { (bits as i32).checked_add(step)? as u32 } else { bits.checked_add_signed(step)? };
    Some((predicate.inverse().swapped(), next))
}

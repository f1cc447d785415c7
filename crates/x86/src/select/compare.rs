//! Comparisons, and what reads the flags that they set.
//!
//! The flags never outlive the next instruction that is selected. A comparison with several users is repeated for
//! each, and the peephole drops the repeats that turn out to be neighbours.

use palisade_codegen::lir::{self, Checked, Node, Ty, Val, low_mask};
use palisade_codegen::mir::{Operand, Role};
use palisade_ir::{FloatPredicate, IntPredicate};

use super::{Rules, Source, integer};
use crate::op::{Cond, Op, Size};
use crate::rows::Opcode;

impl Rules<'_, '_> {
    /// Sets the flags, and returns the condition under which `truth` is 1. It is a double one only if `for_branch`.
    pub(super) fn flags(&mut self, truth: Val, for_branch: bool) -> Cond {
        let node = self.lir.nodes[truth];
        // Elsewhere, a repeat must not keep more registers alive than the truth value would.
        let is_near = self.cx.is_in_this_block(truth)
            || (self.cx.is_in_this_loop(truth) && self.cx.has_one_use(truth))
            || (node.op.is_condition() && self.lir.op(node.args[1]).is_leaf());
        match node.op {
            lir::Op::FloatCompare(FloatPredicate::Oeq | FloatPredicate::Une) if !for_branch => {}
            op if op.is_condition() && is_near => return self.condition(node),
            _ => {}
        }
        self.test_for_zero(truth, Size::Byte)
    }

    fn condition(&mut self, node: Node) -> Cond {
        let [lhs, rhs, _] = node.args;
        match node.op {
            lir::Op::Compare(predicate) => self.compare_ints(predicate, lhs, rhs),
            lir::Op::FloatCompare(predicate) => self.compare_floats(predicate, lhs, rhs),
            lir::Op::Overflows(checked) => {
                let (size, result) = (Size::of(self.lir.ty(lhs)), self.cx.temporary(self.lir.ty(lhs)));
                match checked {
                    Checked::SAdd => self.arithmetic_sized(integer::ADD, size, result, lhs, rhs),
                    Checked::SSub => self.compare_in_order(size, lhs, rhs),
                    Checked::SMul => self.binary(Op::sized(Opcode::Imul, size), result, lhs, rhs),
                    Checked::UMul => self.widening_multiply(Opcode::MulWide, [None; 2], lhs, rhs),
                }
                Cond::O
            }
            _ => unreachable!("{:?} is no condition", node.op),
        }
    }

    fn compare_ints(&mut self, predicate: IntPredicate, lhs: Val, rhs: Val) -> Cond {
        let (predicate, size) = self.narrowed(predicate, lhs, rhs);
        if self.lir.constant(rhs) == Some(0) {
            match predicate {
                IntPredicate::Eq => return self.test_for_zero(lhs, size).opposite(),
                IntPredicate::Ne => return self.test_for_zero(lhs, size),
                IntPredicate::Slt | IntPredicate::Sge => {
                    self.compare_in_order(size, lhs, rhs);
                    return if predicate == IntPredicate::Slt { Cond::S } else { Cond::NS };
                }
                _ => {}
            }
        }
        let swaps = self.immediate(rhs, size).is_none() && self.readable_in_place(lhs, size as u32).is_some();
        self.compare_in_order(size, if swaps { rhs } else { lhs }, if swaps { lhs } else { rhs });
        Cond::of(if swaps { predicate.swapped() } else { predicate })
    }

    /// The same comparison on fewer bits, if that spares an extension or lets a narrow load be read in place.
    fn narrowed(&self, predicate: IntPredicate, lhs: Val, rhs: Val) -> (IntPredicate, Size) {
        let whole = Size::of(self.lir.ty(lhs));
        let extended_from = |value: Val| match self.lir.nodes[value] {
            Node { op: lir::Op::SignExtendLow(bits), .. } => Some(bits / 8),
            Node { op: lir::Op::ZExt | lir::Op::SExt, .. } => Some(4),
            Node { op: lir::Op::Load(_, bytes), .. } => self.cx.absorbable_load(value).map(|_| bytes),
            Node { op: lir::Op::And, args, .. } => self
                .lir
                .unsigned_constant(args[1])
                .and_then(|mask| [1, 2, 4].into_iter().find(|&bytes| mask == low_mask(8 * u32::from(bytes)))),
            _ => None,
        };
        let Some(size) = extended_from(lhs).or(extended_from(rhs)).map(Size::of_bytes).filter(|&size| size < whole)
        else {
            return (predicate, whole);
        };
        let bits = u32::from(size.bits());
        if self.lir.fits_unsigned(lhs, bits) && self.lir.fits_unsigned(rhs, bits) {
            return (predicate.unsigned(), size);
        }
        // Extending the sign keeps both orders.
        (predicate, if self.lir.fits_signed(lhs, bits) && self.lir.fits_signed(rhs, bits) { size } else { whole })
    }

    pub(super) fn compare_in_order(&mut self, size: Size, lhs: Val, rhs: Val) {
        match self.immediate(rhs, size) {
            Some(imm) => self.read_only(Op::sized(Opcode::CmpImm, size).with_imm(imm), None, lhs),
            None => self.read_only(Op::sized(Opcode::Cmp, size), Some(lhs), rhs),
        }
    }

    /// An instruction whose only result is the flags.
    fn read_only(&mut self, op: Op, first: Option<Val>, last: Val) {
        let first = first.map(|first| {
            if self.lir.ty(first).is_int() { self.used(first, op.size) } else { Operand::used(self.cx.reg(first)) }
        });
        let source = self.source(&op, last);
        self.push_with(op, first.as_slice(), source);
    }

    /// Returns the condition under which the low `size` of `value` is not zero.
    fn test_for_zero(&mut self, value: Val, size: Size) -> Cond {
        let narrowed = self.lir.as_unary(value, lir::Op::Trunc).filter(|_| self.cx.has_one_use(value));
        let value = narrowed.filter(|&whole| self.lir.fits_unsigned(whole, size.bits().into())).unwrap_or(value);
        let masked = self
            .lir
            .as_binary(value, lir::Op::And)
            .filter(|_| self.cx.has_one_use(value) && self.cx.is_in_this_loop(value));
        let Some((lhs, rhs)) = masked else {
            self.read_only(Op::sized(Opcode::CmpImm, size), None, value);
            return Cond::NE;
        };
        if let Some((bits, position)) = self.as_bit_test(lhs, rhs).or_else(|| self.as_bit_test(rhs, lhs)) {
            let size = Size::of(self.lir.ty(bits));
            let operands = [self.used(bits, size), self.shift_count(position, size)];
            self.push(Op::sized(Opcode::Bt, size), &operands);
            return Cond::B;
        }
        let Some(mask) = self.lir.unsigned_constant(self.unpinned(rhs)).map(|mask| mask & low_mask(size.bits().into()))
        else {
            let (lhs, rhs) = if self.readable_in_place(lhs, size as u32).is_some() { (rhs, lhs) } else { (lhs, rhs) };
            self.read_only(Op::sized(Opcode::Test, size), Some(lhs), rhs);
            return Cond::NE;
        };
        // In memory, the one byte that the mask touches can be tested alone.
        let byte = mask.trailing_zeros() / 8;
        let one_byte = (mask != 0 && mask >> (8 * byte) <= 0xff)
            .then(|| self.address(self.readable_in_place(lhs, byte + 1)?).displaced(byte.into()));
        match (one_byte.flatten(), mask) {
            (Some(address), _) => self.push_with(
                Op::sized(Opcode::TestImm, Size::Byte).with_imm((mask >> (8 * byte)) as i64),
                &[],
                Source::Memory(address),
            ),
            (_, 0xff) => self.read_only(Op::sized(Opcode::CmpImm, Size::Byte), None, lhs),
            (_, 0xffff) => self.read_only(Op::sized(Opcode::CmpImm, Size::Word), None, lhs),
            (_, ..=0xff) => self.read_only(Op::sized(Opcode::TestImm, Size::Byte).with_imm(mask as i64), None, lhs),
            (_, ..=0xffff_ffff) => self.read_only(Op::new(Opcode::TestImm).with_imm(mask as i64), None, lhs),
            _ if mask.is_power_of_two() => {
                self.read_only(Op::sized(Opcode::BtImm, size).with_imm(mask.ilog2().into()), None, lhs);
                return Cond::B;
            }
            _ if let Some(imm) = self.immediate(rhs, size) => {
                self.read_only(Op::sized(Opcode::TestImm, size).with_imm(imm), None, lhs)
            }
            _ => self.read_only(Op::sized(Opcode::Test, size), Some(lhs), rhs),
        }
        Cond::NE
    }

    /// `(x, n)` if `a & b` is `(x >> n) & 1` or `(1 << n) & x`, with a variable `n`.
    fn as_bit_test(&self, a: Val, b: Val) -> Option<(Val, Val)> {
        let is_one = |value| self.lir.constant(value) == Some(1);
        let found = match self.lir.nodes[a] {
            Node { op: lir::Op::LShr, args: [bits, position, _], .. } if is_one(b) => (bits, position),
            Node { op: lir::Op::Shl, args: [one, position, _], .. } if is_one(one) => (b, position),
            _ => return None,
        };
        (self.cx.may_absorb(a) && self.lir.constant(found.1).is_none()).then_some(found)
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, lhs: Val, rhs: Val) -> Cond {
        let (cond, swaps) = float_condition(predicate);
        let opcode = if self.lir.ty(lhs) == Ty::F32 { Opcode::Ucomiss } else { Opcode::Ucomisd };
        self.read_only(Op::new(opcode), Some(if swaps { rhs } else { lhs }), if swaps { lhs } else { rhs });
        cond
    }

    pub(super) fn truth_value(&mut self, result: Val) {
        let node = self.lir.nodes[result];
        let lir::Op::FloatCompare(predicate @ (FloatPredicate::Oeq | FloatPredicate::Une)) = node.op else {
            let cond = self.condition(node);
            return self.set(result, cond);
        };
        let ty = self.lir.ty(node.args[0]);
        let (mask, bits) = (self.cx.temporary(ty), self.cx.temporary(Ty::I32));
        let compare = Op::new(if ty == Ty::F32 { Opcode::Cmpss } else { Opcode::Cmpsd });
        self.binary(
            compare.with_imm(if predicate == FloatPredicate::Oeq { 0 } else { 4 }),
            mask,
            node.args[0],
            node.args[1],
        );
        self.push(Op::new(Opcode::MovdToInt), &[Operand::result(bits), Operand::used(mask)]);
        self.push(Op::new(Opcode::AndImm).with_imm(1), &[self.tied(Opcode::AndImm, result), Operand::used(bits)]);
    }

    /// Turns the flags into a truth value.
    pub(super) fn set(&mut self, result: Val, cond: Cond) {
        // The rest of the register is stale, which a function that clears its stack must not spill.
        let may_keep_rest = self.cx.wanted_bits(result) <= 8 && self.cx.mir.tables.traits.clearing.is_empty();
        let byte = if may_keep_rest { result } else { self.cx.temporary(Ty::I32) };
        self.push(Op::new(Opcode::Set).with_cond(cond), &[Operand::result(byte)]);
        if byte != result {
            self.push(Op::new(Opcode::Movzx8), &[Operand::result(result), Operand::used(byte)]);
        }
    }

    pub(super) fn select(&mut self, result: Val, truth: Val, then: Val, otherwise: Val) {
        let (size, cond) = (self.size_for(result), self.flags(truth, false));
        // The result starts as one arm. Best is a constant, and then one that is likely to die here.
        let merit = |arm: Val| match self.lir.op(arm) {
            op if op.is_leaf() => 3,
            _ if self.readable_in_place(arm, size as u32).is_some() => 0,
            lir::Op::Param if self.cx.is_step(result) => 2,
            _ => 1 + u8::from(self.cx.may_absorb(arm)),
        };
        let (cond, start, moved) =
            if merit(then) > merit(otherwise) { (cond.opposite(), then, otherwise) } else { (cond, otherwise, then) };
        let op = Op::sized(Opcode::Cmov, size).with_cond(cond);
        let (start, source) = (self.used(start, size), self.source(&op, moved));
        self.push_with(op, &[Operand::new(result, Role::RESULT | Role::TIED), start], source);
    }
}

/// The condition that holds after `ucomisd` or `fucomip`, and whether the operands must be compared the other way
/// round. An unordered pair sets the zero, parity and carry flags.
pub fn float_condition(predicate: FloatPredicate) -> (Cond, bool) {
    use FloatPredicate::*;
    match predicate {
        Oeq => (Cond::E_AND_NP, false),
        Une => (Cond::NE_OR_P, false),
        One => (Cond::NE, false),
        Ueq => (Cond::E, false),
        Ord => (Cond::NP, false),
        Uno => (Cond::P, false),
        Ogt | Olt => (Cond::A, predicate == Olt),
        Oge | Ole => (Cond::AE, predicate == Ole),
        Ult | Ugt => (Cond::B, predicate == Ugt),
        Ule | Uge => (Cond::BE, predicate == Uge),
        False | True => unreachable!("lowering folds `{predicate}`"),
    }
}

//! Local simplification of one pure node.
//!
//! The input is optimised already. These rules clean up what lowering itself makes, so that expansions can be
//! written for the general case and still come out short for constants. A constant operand always ends on the right.

use palisade_ir::IntPredicate;

use super::*;

impl Builder {
    /// A value that can stand for `node`. Otherwise `node` is left in its canonical form.
    #[inline]
    pub(super) fn fold(&mut self, node: &mut Node) -> Option<Val> {
        let [a, b, c] = node.args;
        match node.op {
            Op::Native(_) | Op::FloatCompare(_) | Op::Overflows(_) | Op::Pin => None,
            Op::Copy => Some(a),
            Op::Join => self.split_from([a, b]),
            Op::Half(index) => self.as_binary(a, Op::Join).map(|(low, high)| [low, high][usize::from(index)]),
            Op::Bitcast => self.fold_bitcast(node.ty, a),
            Op::Select => self.fold_select(a, b, c),
            Op::ZExt | Op::SExt | Op::Trunc => self.fold_resize(node.op, node.ty, a),
            Op::SignExtendLow(bits) => self.fold_sign_extend(a, bits.into()),
            _ if b == Val::NONE || !node.ty.is_int() => None,
            op => match (self.constant(a), self.constant(b)) {
                (Some(lhs), Some(rhs)) => evaluate(op, self.ty(a), lhs, rhs).map(|result| self.int(node.ty, result)),
                (None, Some(rhs)) => self.fold_with_constant(op, a, rhs),
                (Some(lhs), None) => {
                    node.op = match op {
                        Op::Compare(predicate) => Op::Compare(predicate.swapped()),
                        _ if op.commutes() => op,
                        Op::Shl | Op::LShr | Op::AShr if lhs == 0 => return Some(a),
                        _ => return None,
                    };
                    node.args.swap(0, 1);
                    self.fold_with_constant(node.op, b, lhs)
                }
                (None, None) => self.fold_variables(op, a, b),
            },
        }
    }

    fn fold_with_constant(&mut self, op: Op, x: Val, constant: i64) -> Option<Val> {
        use Op::*;
        let ty = self.ty(x);
        let unsigned = constant as u64 & low_mask(ty.bits());
        match (op, constant) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr | RotateLeft | RotateRight, 0) | (Mul, 1) | (And, -1) => Some(x),
            (Mul | And | UMulHigh | SMulHigh, 0) | (Or, -1) => Some(self.int(ty, constant)),
            (Add, _) => self.fold_offset(x, constant),
            (Sub, _) => Some(self.binary_imm(Add, x, constant.wrapping_neg())),
            (Mul, -1) => Some(self.negate(x)),
            (Mul, _) if unsigned.is_power_of_two() => Some(self.binary_imm(Shl, x, unsigned.ilog2().into())),
            // The first step is one addition of a shifted value, and the second often becomes an address's scale.
            (Mul, _) if unsigned.is_multiple_of(2) && matches!(unsigned >> unsigned.trailing_zeros(), 3 | 5 | 9) => {
                let odd = self.binary_imm(Mul, x, (unsigned >> unsigned.trailing_zeros()) as i64);
                Some(self.binary_imm(Shl, odd, unsigned.trailing_zeros().into()))
            }
            (And, _) => self.fold_mask(x, unsigned),
            (Xor, _) => self.fold_flip(x, constant),
            (Shl | LShr | AShr, _) => self.fold_shift(op, x, unsigned),
            (UDiv | SDiv | URem | SRem, _) if constant != 0 => Some(self.divide_by_constant(op, x, constant)),
            (Compare(predicate), _) => self.fold_compare(predicate, x, constant),
            _ => None,
        }
    }

    fn fold_variables(&mut self, op: Op, a: Val, b: Val) -> Option<Val> {
        match op {
            Op::And | Op::Or if a == b => Some(a),
            Op::Sub | Op::Xor if a == b => Some(self.zero(self.ty(a))),
            Op::UMulHigh if self.facts[a].unsigned_bits + self.facts[b].unsigned_bits <= self.ty(a).bits() as u8 => {
                Some(self.zero(self.ty(a)))
            }
            // A multiplication is much quicker than a second division.
            Op::URem | Op::SRem => {
                let divide = if op == Op::URem { Op::UDiv } else { Op::SDiv };
                let quotient = self.find_recent(&Node::new(divide, self.ty(a), [a, b]))?;
                Some(self.remainder(a, b, quotient))
            }
            _ => None,
        }
    }

    fn fold_offset(&mut self, base: Val, offset: i64) -> Option<Val> {
        /// Keeps a symbol plus its offset within reach of a 32-bit relocation, and a slot's within a displacement.
        const NEAR: std::ops::Range<i64> = -(1 << 24)..1 << 24;
        let Node { op, ty, imm, .. } = self.nodes[base];
        let is_near = NEAR.contains(&imm.wrapping_add(offset));
        match op {
            Op::Slot(_) if is_near => Some(self.leaf(op, ty, imm + offset)),
            Op::Symbol(id) if is_near && self.tables.symbols[id].is_local => Some(self.leaf(op, ty, imm + offset)),
            _ => {
                let (inner, first) = self.with_constant(base, Op::Add)?;
                Some(self.offset(inner, first.wrapping_add(offset)))
            }
        }
    }

    fn fold_mask(&mut self, x: Val, mask: u64) -> Option<Val> {
        let possible = low_mask(self.facts[x].unsigned_bits.into());
        if possible & !mask == 0 {
            return Some(x);
        }
        if possible & mask == 0 {
            return Some(self.zero(self.ty(x)));
        }
        let (inner, mask) = match self.nodes[x] {
            Node { op: Op::SignExtendLow(bits), args, .. } if mask <= low_mask(bits.into()) => (args[0], mask as i64),
            _ => self.with_constant(x, Op::And).map(|(inner, first)| (inner, first & mask as i64))?,
        };
        Some(self.binary_imm(Op::And, inner, mask))
    }

    fn fold_flip(&mut self, x: Val, flipped: i64) -> Option<Val> {
        let node = self.nodes[x];
        match node.op {
            Op::Compare(test) if flipped == 1 => Some(self.emit(Node { op: Op::Compare(test.inverse()), ..node })),
            Op::FloatCompare(test) if flipped == 1 => {
                Some(self.emit(Node { op: Op::FloatCompare(test.inverse()), ..node }))
            }
            _ => self.with_constant(x, Op::Xor).map(|(inner, first)| self.binary_imm(Op::Xor, inner, first ^ flipped)),
        }
    }

    fn fold_shift(&mut self, op: Op, x: Val, count: u64) -> Option<Val> {
        let width = u64::from(self.ty(x).bits());
        if count >= width || (op == Op::LShr && self.fits_unsigned(x, count as u32)) {
            return Some(self.zero(self.ty(x)));
        }
        if op == Op::AShr && self.fits_unsigned(x, width as u32 - 1) {
            return Some(self.binary_imm(Op::LShr, x, count as i64));
        }
        // Zeros are shifted in, so two shifts that reach the width leave zero, as a single one is folded to above.
        if let Some((inner, first)) = self.with_constant(x, op) {
            let total = count as i64 + first;
            return Some(self.binary_imm(op, inner, if op == Op::AShr { total.min(width as i64 - 1) } else { total }));
        }
        let (inner, first) = self.with_constant(x, Op::Shl)?;
        let kept = (width - count) as u32;
        (op == Op::AShr && first == count as i64 && matches!(kept, 8 | 16 | 32))
            .then(|| self.extend_low(inner, kept, true))
    }

    fn fold_compare(&mut self, predicate: IntPredicate, x: Val, constant: i64) -> Option<Val> {
        use IntPredicate::*;
        match (predicate, constant) {
            (Ult, 0) => Some(self.int(Ty::BOOL, 0)),
            (Uge, 0) => Some(self.int(Ty::BOOL, 1)),
            (Eq | Ne, 0 | 1) if self.fits_unsigned(x, 1) => {
                let truth = self.resize(Ty::BOOL, x, false);
                Some(if (predicate == Ne) == (constant == 0) { truth } else { self.not(truth) })
            }
            // A comparison with zero needs no immediate, and often no instruction.
            (Ugt, 0) | (Uge, 1) => Some(self.compare_imm(Ne, x, 0)),
            (Ule, 0) | (Ult, 1) => Some(self.compare_imm(Eq, x, 0)),
            (Sgt, -1) => Some(self.compare_imm(Sge, x, 0)),
            (Sle, -1) => Some(self.compare_imm(Slt, x, 0)),
            (Slt, 1) => Some(self.compare_imm(Sle, x, 0)),
            (Sge, 1) => Some(self.compare_imm(Sgt, x, 0)),
            _ => None,
        }
    }

    fn fold_select(&mut self, truth: Val, then: Val, otherwise: Val) -> Option<Val> {
        if let Some(constant) = self.constant(truth) {
            return Some(if constant != 0 { then } else { otherwise });
        }
        if then == otherwise {
            return Some(then);
        }
        if let Some((opposite, 1)) = self.with_constant(truth, Op::Xor) {
            return Some(self.select(opposite, otherwise, then));
        }
        let ty = self.ty(then);
        let is_truth = |value| ty == Ty::BOOL && self.fits_unsigned(value, 1);
        let (truth, base, step) = match (self.constant(then), self.constant(otherwise)) {
            (Some(a), Some(b)) if a.wrapping_sub(b).count_ones() == 1 => (truth, b, a.wrapping_sub(b)),
            (Some(a), Some(b)) if b.wrapping_sub(a).count_ones() == 1 => (self.not(truth), a, b.wrapping_sub(a)),
            (None, Some(constant @ (0 | 1))) if is_truth(then) => {
                let (op, truth) = if constant == 0 { (Op::And, truth) } else { (Op::Or, self.not(truth)) };
                return Some(self.binary(op, truth, then));
            }
            (Some(constant @ (0 | 1)), None) if is_truth(otherwise) => {
                let (op, truth) = if constant == 1 { (Op::Or, truth) } else { (Op::And, self.not(truth)) };
                return Some(self.binary(op, truth, otherwise));
            }
            _ => return None,
        };
        let bit = self.resize(ty, truth, false);
        let scaled = self.binary_imm(Op::Mul, bit, step);
        Some(self.offset(scaled, base))
    }

    fn fold_resize(&mut self, op: Op, ty: Ty, x: Val) -> Option<Val> {
        let Node { op: inner_op, args: [inner, ..], imm, .. } = self.nodes[x];
        match (op, inner_op) {
            (Op::ZExt, Op::Const) => Some(self.int(ty, i64::from(imm as u32))),
            (_, Op::Const | Op::Undef) => Some(self.int(ty, imm)),
            (Op::Trunc, Op::ZExt | Op::SExt) => Some(inner),
            (Op::ZExt, Op::Trunc) if self.fits_unsigned(inner, 32) => Some(inner),
            (Op::SExt, Op::Trunc) if self.fits_signed(inner, 32) => Some(inner),
            (Op::SExt, _) if self.fits_unsigned(x, 31) => Some(self.unary(Op::ZExt, ty, x)),
            _ => None,
        }
    }

    fn fold_sign_extend(&mut self, x: Val, bits: u32) -> Option<Val> {
        if self.fits_signed(x, bits) {
            return Some(x);
        }
        if let Some(constant) = self.constant(x) {
            return Some(self.int(self.ty(x), sign_extend(constant, bits)));
        }
        if let Some((inner, _)) = self.with_constant(x, Op::And).filter(|&(_, mask)| !mask as u64 & low_mask(bits) == 0)
        {
            return Some(self.extend_low(inner, bits, true));
        }
        match bits {
            8 | 16 | 32 => None,
            1 if self.fits_unsigned(x, 1) => Some(self.negate(x)),
            _ => {
                let spare = i64::from(self.ty(x).bits() - bits);
                let raised = self.binary_imm(Op::Shl, x, spare);
                Some(self.binary_imm(Op::AShr, raised, spare))
            }
        }
    }

    fn fold_bitcast(&mut self, ty: Ty, x: Val) -> Option<Val> {
        let Node { op, ty: from, args: [inner, ..], imm } = self.nodes[x];
        let bytes = match op {
            _ if matches!(ty, Ty::Wide(_)) => return (op == Op::Bitcast).then(|| self.bitcast(ty, inner)),
            Op::Undef if ty.lane().is_some() => return Some(self.undef(ty)),
            Op::Const | Op::Undef => u128::from(imm as u64 & low_mask(from.bits())).to_le_bytes(),
            Op::Literal(index) => self.tables.literals[index as usize],
            // The first cast must keep every bit that the second needs, and the two must not resize a scalar.
            Op::Bitcast if self.ty(inner).bytes() == ty.bytes() && ty.bytes() <= from.bytes() => {
                return Some(self.bitcast(ty, inner));
            }
            Op::Bitcast if from.lane().is_some() && self.ty(inner).lane().is_some() => {
                return Some(self.bitcast(ty, inner));
            }
            _ => return None,
        };
        Some(match ty.lane() {
            Some(lane) => self.vector(lane, bytes),
            None => self.int(ty, u128::from_le_bytes(bytes) as i64),
        })
    }
}

/// The result of `op` on two constants of type `ty`, before it is cut to width. `None` if it would trap.
fn evaluate(op: Op, ty: Ty, lhs: i64, rhs: i64) -> Option<i64> {
    let bits = ty.bits();
    let (left, right) = (lhs as u64 & low_mask(bits), rhs as u64 & low_mask(bits));
    let count = rhs as u32 % bits;
    let rotate = |count: u32| (left << count | left >> ((bits - count) % bits)) as i64;
    Some(match op {
        Op::Add => lhs.wrapping_add(rhs),
        Op::Sub => lhs.wrapping_sub(rhs),
        Op::Mul => lhs.wrapping_mul(rhs),
        Op::UMulHigh => ((u128::from(left) * u128::from(right)) >> bits) as i64,
        Op::SMulHigh => ((i128::from(lhs) * i128::from(rhs)) >> bits) as i64,
        Op::UDiv => left.checked_div(right)? as i64,
        Op::URem => left.checked_rem(right)? as i64,
        Op::SDiv => lhs.checked_div(rhs)?,
        Op::SRem => lhs.checked_rem(rhs)?,
        Op::And => lhs & rhs,
        Op::Or => lhs | rhs,
        Op::Xor => lhs ^ rhs,
        Op::Shl => lhs << count,
        Op::LShr => (left >> count) as i64,
        Op::AShr => lhs >> count,
        Op::RotateLeft => rotate(count),
        Op::RotateRight => rotate((bits - count) % bits),
        Op::Compare(predicate) => {
            let order = if predicate.is_signed() { lhs.cmp(&rhs) } else { left.cmp(&right) };
            i64::from(predicate.holds(order))
        }
        _ => return None,
    })
}

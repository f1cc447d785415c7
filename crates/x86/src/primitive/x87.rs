//! `x86_fp80`. A value lives in two integer registers, and is on the x87 stack only within one operation.

use palisade_codegen::isa::Extended;
use palisade_codegen::lir::{Op, Ty, Val};
use palisade_ir::{BinaryOp, FloatPredicate};

use super::Expander;
use crate::rows::Opcode::{self, *};
use crate::select::float_condition;

/// The bits of the control word that make conversions round toward zero.
const TRUNCATING: i64 = 0xc00;

impl Expander<'_> {
    pub fn extended(&mut self, op: Extended, args: &[Val]) -> Option<Vec<Val>> {
        self.b.tables.traits.uses_extended_unit = true;
        match op {
            Extended::Compare(predicate) => {
                return Some(vec![self.compare_extended(predicate, &args[..2], &args[2..])]);
            }
            Extended::From => {
                let (ty, scratch) = (self.b.ty(args[0]), self.b.scratch_slot());
                self.b.store(ty.bytes(), scratch, args[0]);
                let load = if ty.is_int() { [Fild32, Fild64] } else { [Fld32, Fld64] }[usize::from(ty.bytes() == 8)];
                self.on_scratch(load, 0);
            }
            _ => args.chunks(2).for_each(|number| self.push(number)),
        }
        let operation = match op {
            Extended::Push => return Some(Vec::new()),
            Extended::To(ty) => return Some(vec![self.pop_as(ty)]),
            Extended::Binary(BinaryOp::FAdd) => Some(Faddp),
            Extended::Binary(BinaryOp::FSub) => Some(Fsubp),
            Extended::Binary(BinaryOp::FMul) => Some(Fmulp),
            Extended::Binary(_) => Some(Fdivp),
            Extended::SquareRoot => Some(Fsqrt),
            Extended::From | Extended::Pop | Extended::Compare(_) => None,
        };
        operation.into_iter().for_each(|opcode| _ = self.effect(opcode, Ty::Void, [], 0));
        self.on_scratch(Fstp80, 0);
        Some([(0, 8), (8, 2)].map(|(offset, bytes)| self.load_scratch(Ty::I64, offset, bytes)).into())
    }

    /// The control word numbers the modes nearest, down, up, zero. A constant serves as a table of 2-bit entries.
    pub(super) fn rounding_mode(&mut self) -> Val {
        self.on_scratch(Fnstcw, 0);
        let (control, table) = (self.load_scratch(Ty::I32, 0, 2), self.b.int(Ty::I32, 0b00_10_11_01));
        let field = self.b.binary_imm(Op::And, control, TRUNCATING);
        let position = self.b.binary_imm(Op::LShr, field, 9);
        let entry = self.b.binary(Op::LShr, table, position);
        self.b.binary_imm(Op::And, entry, 3)
    }

    fn scratch(&mut self, offset: i64) -> Val {
        let scratch = self.b.scratch_slot();
        self.b.offset(scratch, offset)
    }

    fn on_scratch(&mut self, opcode: Opcode, offset: i64) {
        let address = self.scratch(offset);
        self.effect(opcode, Ty::Void, [address], 0);
    }

    fn load_scratch(&mut self, ty: Ty, offset: i64, bytes: u32) -> Val {
        let address = self.scratch(offset);
        self.b.load(ty, bytes, address)
    }

    fn store_scratch(&mut self, value: Val, offset: i64, bytes: u32) {
        let address = self.scratch(offset);
        self.b.store(bytes, address, value);
    }

    fn push(&mut self, number: &[Val]) {
        self.store_scratch(number[0], 0, 8);
        self.store_scratch(number[1], 8, 2);
        self.on_scratch(Fld80, 0);
    }

    fn pop_as(&mut self, ty: Ty) -> Val {
        if ty.is_int() {
            self.on_scratch(Fnstcw, 12);
            let control = self.load_scratch(Ty::I32, 12, 2);
            let truncating = self.b.binary_imm(Op::Or, control, TRUNCATING);
            self.store_scratch(truncating, 14, 2);
            [(Fldcw, 14), (Fistp64, 0), (Fldcw, 12)]
                .into_iter()
                .for_each(|(opcode, offset)| self.on_scratch(opcode, offset));
        } else {
            self.on_scratch(if ty == Ty::F32 { Fstp32 } else { Fstp64 }, 0);
        }
        self.load_scratch(ty, 0, ty.bytes())
    }

    fn compare_extended(&mut self, predicate: FloatPredicate, lhs: &[Val], rhs: &[Val]) -> Val {
        use FloatPredicate::*;
        if let Oeq | Une = predicate {
            let (op, parts) = if predicate == Oeq { (Op::And, [Ueq, Ord]) } else { (Op::Or, [One, Uno]) };
            let [first, second] = parts.map(|part| self.compare_extended(part, lhs, rhs));
            return self.b.binary(op, first, second);
        }
        // The number on top is the left operand.
        let (cond, swaps) = float_condition(predicate);
        let order = if swaps { [lhs, rhs] } else { [rhs, lhs] };
        order.into_iter().for_each(|number| self.push(number));
        let truth = self.effect(Fucomip, Ty::BOOL, [], cond.0.into());
        self.b.assume(truth, 1, 2);
        truth
    }
}

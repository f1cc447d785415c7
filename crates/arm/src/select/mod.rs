//! Instruction selection: one file of rules for each family of nodes.
//!
//! A rule looks at the node and its arguments, absorbs what one instruction can do, and asks for the rest in
//! registers. Within a function, the first rule that applies wins, and the general case is last.

mod compare;
mod control;
mod float;
mod integer;
mod memory;

use palisade_codegen::fragment::Indirection;
use palisade_codegen::lir::{self, Node, SymbolId, Ty, Val};
use palisade_codegen::mir::{self, Operand, Role};
use palisade_codegen::select::Selector;
use smallvec::SmallVec;

use crate::Armv7;
use crate::encode::is_immediate;
use crate::op::{Base, Cond, Op, Shift, ShiftKind};
use crate::rows::Opcode;

pub struct Rules<'s, 'a> {
    cx: &'s mut Selector<'a, Armv7>,
    lir: &'a lir::Function,
    target: Armv7,
}

/// The second operand of a data-processing instruction.
#[derive(Clone, Copy)]
enum Operand2 {
    Imm(u32),
    Shifted(Val, Shift),
    ShiftedBy(Val, ShiftKind, Val),
}

impl Operand2 {
    const fn reg(value: Val) -> Self {
        Self::Shifted(value, Shift::NONE)
    }

    fn is_plain(self) -> bool {
        matches!(self, Self::Shifted(_, Shift::NONE))
    }
}

impl<'s, 'a> Rules<'s, 'a> {
    pub fn new(cx: &'s mut Selector<'a, Armv7>, target: Armv7) -> Self {
        Self { lir: cx.lir, cx, target }
    }

    pub fn node(&mut self, value: Val) {
        use lir::Op::*;
        let node = self.lir.nodes[value];
        let [a, b, c] = node.args;
        match node.op {
            And | Or | Xor if !node.ty.is_int() => self.float_logic(value, node),
            Add => self.add(value, a, b),
            Sub => self.subtract(value, a, b),
            Mul => self.multiply(value, a, b),
            And => self.and(value, a, b),
            Or => self.commutative(Opcode::Orr, value, a, b),
            Xor => self.xor(value, a, b),
            UMulHigh => _ = self.long_multiply(Opcode::Umull, value, a, b),
            SMulHigh => self.plain(Opcode::Smmul, value, &[a, b]),
            UDiv | SDiv | URem | SRem => self.divide(value, node),
            Shl | LShr | AShr | RotateLeft | RotateRight => self.shift(value, node),
            SignExtendLow(bits) => self.sign_extend(value, a, bits),
            Bitcast => self.change_class(value, a),
            Compare(_) | FloatCompare(_) | Overflows(_) => self.truth_value(value),
            Select => self.select(value, a, b, c),
            Load(access, bytes) => self.load(value, a, access, bytes),
            Store(access, bytes) => self.store(a, b, access, bytes),
            AtomicRmw(..) | CompareExchange(..) => self.atomic_update(value, node),
            Fence(ordering) => self.fence(Some(ordering)),
            Call(call) => self.call(call, a),
            Return => self.leave(node.imm as usize),
            Trap => self.push(Opcode::Trap, &[]),
            StackPointer | FramePointer | SetStackPointer | OutgoingBytes => self.frame_register(value, node),
            ThreadLocal(symbol, model) => self.thread_local(value, symbol, model),
            Native(opcode) | NativeEffect(opcode) => self.native(value, Opcode::ALL[usize::from(opcode)], node),
            op => unreachable!("{op:?} is the shared selector's, or needs wider registers"),
        }
    }

    pub fn leaf(&mut self, leaf: Val) -> Op {
        let Node { op, ty, imm, .. } = self.lir.nodes[leaf];
        match (op, ty) {
            (lir::Op::Slot(slot), _) => Op::new(Opcode::Address).with_base(Base::Slot(slot)).with_imm(imm),
            (lir::Op::Symbol(id), _) => self.address_of(id, imm),
            (_, Ty::F32) => Op::new(Opcode::ConstantS).with_imm(imm),
            (_, Ty::F64) => Op::new(Opcode::ConstantD).with_imm(imm),
            _ => Op::constant(imm as u32),
        }
    }

    fn address_of(&mut self, id: SymbolId, offset: i64) -> Op {
        let tables = &mut self.cx.mir.tables;
        if self.target.uses_table {
            return Op::new(Opcode::Ldr).with_base(Base::Table(tables.new_table_entry(id, offset)));
        }
        // A sandbox module is linked at a fixed address.
        match tables.symbols[id].is_local || self.target.is_sandboxed {
            true => Op::new(Opcode::Address).with_base(Base::Symbol(id)).with_imm(offset),
            false => Op::new(Opcode::Ldr).with_base(Base::Word(id, Indirection::Address)),
        }
    }

    fn native(&mut self, result: Val, opcode: Opcode, node: Node) {
        let (first, args) = (node.args[0], node.args().collect::<SmallVec<[Val; 3]>>());
        match opcode {
            Opcode::Statement => self.statement(node.imm),
            Opcode::Preload => self.access(opcode.into(), None, first),
            Opcode::Opaque if node.ty != Ty::Void => {
                let operands = [Operand::new(result, Role::RESULT | Role::TIED), self.used(first)];
                self.push(opcode, &operands);
            }
            Opcode::VmovToHigh => self.pair_of_floats(result, first, node.args[1]),
            _ if node.ty == Ty::Void => {
                let operands: SmallVec<[Operand; 3]> = args.iter().map(|&arg| self.used(arg)).collect();
                self.push(opcode, &operands);
            }
            _ => self.plain(opcode, result, &args),
        }
    }

    #[inline]
    fn push(&mut self, op: impl Into<Op>, operands: &[Operand]) {
        self.cx.push(mir::Op::Target(op.into()), operands);
    }

    #[inline]
    fn used(&mut self, value: Val) -> Operand {
        Operand::used(self.cx.reg(value))
    }

    /// An instruction whose operands are all registers.
    fn plain(&mut self, op: impl Into<Op>, result: Val, args: &[Val]) {
        let mut operands = SmallVec::<[Operand; 4]>::new();
        operands.push(Operand::result(result));
        args.iter().for_each(|&arg| operands.push(self.used(arg)));
        self.push(op, &operands);
    }

    /// Emits `op` with `leading` operands, and `second` after them.
    fn data(&mut self, op: impl Into<Op>, leading: &[Operand], second: Operand2) {
        let (mut op, mut operands) = (op.into(), SmallVec::<[Operand; 5]>::from(leading));
        match second {
            Operand2::Imm(imm) => op.imm = imm.into(),
            Operand2::Shifted(value, shift) => {
                op.shift = shift;
                let bits = if shift.kind == ShiftKind::Lsl && shift.count > 0 { 32 - shift.count } else { u8::MAX };
                operands.push(Operand::used(self.cx.low_bits(value, bits)));
            }
            Operand2::ShiftedBy(value, kind, count) => {
                op.shift = Shift::new(kind, 0);
                operands.extend([self.used(value), Operand::used(self.cx.low_bits(count, 8))]);
            }
        }
        self.push(op, &operands);
    }

    /// `result = op lhs, second`
    fn binary(&mut self, op: impl Into<Op>, result: Val, lhs: Val, second: Operand2) {
        let lhs = self.used(lhs);
        self.data(op, &[Operand::result(result), lhs], second);
    }

    /// The operands that make the result of a conditional instruction be `otherwise` if it does not run.
    fn unless(&mut self, result: Val, otherwise: Val) -> [Operand; 2] {
        [Operand::new(result, Role::RESULT | Role::TIED), Operand::new(otherwise, Role::IMPLICIT)]
    }

    fn move_if(&mut self, cond: Cond, result: Val, then: Val, otherwise: Val) {
        let leading = self.unless(result, otherwise);
        match self.constant(then) {
            Some(bits) if is_immediate(bits) || is_immediate(!bits) || bits <= 0xffff => {
                self.push(Op::constant(bits).with_cond(cond), &leading);
            }
            _ => self.data(Op::new(Opcode::Mov).with_cond(cond), &leading, self.operand2(then)),
        }
    }

    fn constant(&self, value: Val) -> Option<u32> {
        self.lir.constant(self.lir.as_unary(value, lir::Op::Pin).unwrap_or(value)).map(|constant| constant as u32)
    }

    /// A shift by a constant costs nothing, so it is repeated for each user in its block.
    fn operand2(&self, value: Val) -> Operand2 {
        if let Some(bits) = self.constant(value).filter(|&bits| is_immediate(bits)) {
            return Operand2::Imm(bits);
        }
        let node = self.lir.nodes[value];
        match self.as_shift(node) {
            Some(shifted @ Operand2::Shifted(..)) if self.cx.is_in_this_block(value) => shifted,
            Some(shifted) if self.cx.may_absorb(value) => shifted,
            _ => Operand2::reg(value),
        }
    }

    fn as_shift(&self, node: Node) -> Option<Operand2> {
        let [value, count, _] = node.args;
        let kind = match node.op {
            lir::Op::Shl => ShiftKind::Lsl,
            lir::Op::LShr => ShiftKind::Lsr,
            lir::Op::AShr => ShiftKind::Asr,
            lir::Op::RotateLeft | lir::Op::RotateRight => ShiftKind::Ror,
            _ => return None,
        };
        let is_reversed = node.op == lir::Op::RotateLeft;
        match self.constant(count).map(|count| if is_reversed { count.wrapping_neg() } else { count } as u8 % 32) {
            Some(0) => Some(Operand2::reg(value)),
            Some(count) => Some(Operand2::Shifted(value, Shift::new(kind, count))),
            None => (!is_reversed).then_some(Operand2::ShiftedBy(value, kind, count)),
        }
    }

    /// The arguments of `value`, if it is an `op` that the current instruction may do in its place.
    fn absorbable(&self, value: Val, op: lir::Op) -> Option<(Val, Val)> {
        self.lir.as_binary(value, op).filter(|_| self.cx.may_absorb(value))
    }
}

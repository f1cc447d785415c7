//! Instruction selection: one file of rules for each family of nodes.
//!
//! A rule looks at the node and its arguments, absorbs what one instruction can do, and asks for the rest in
//! registers. Within a function, the first rule that applies wins, and the general case is last.

mod address;
mod compare;
mod control;
mod integer;
mod memory;
mod native;
mod special;

use palisade_codegen::lir::{self, Node, SlotId, Ty, Val};
use palisade_codegen::mir::{self, Operand, Role};
use palisade_codegen::select::Selector;
use smallvec::SmallVec;

use self::address::Address;
pub use self::compare::float_condition;
use crate::X86_64;
use crate::features::Features;
use crate::op::{Base, Memory, Op, Size};
use crate::rows::{Opcode, Traits};

pub struct Rules<'s, 'a> {
    cx: &'s mut Selector<'a, X86_64>,
    lir: &'a lir::Function,
    features: Features,
}

/// The operand that may be in memory.
#[derive(Clone, Copy)]
enum Source {
    Reg(Val),
    Memory(Address),
}

impl<'s, 'a> Rules<'s, 'a> {
    pub fn new(cx: &'s mut Selector<'a, X86_64>, features: Features) -> Self {
        Self { lir: cx.lir, cx, features }
    }

    pub fn node(&mut self, value: Val) {
        use lir::Op::*;
        let node = self.lir.nodes[value];
        let [a, b, c] = node.args;
        match node.op {
            And | Or | Xor if !node.ty.is_int() => self.vector_logic(value, node),
            Add => self.add(value, a, b),
            Sub => self.subtract(value, a, b),
            Mul => self.multiply(value, a, b),
            And => self.and(value, a, b),
            Or => self.arithmetic(integer::OR, value, a, b),
            Xor => self.xor(value, a, b),
            UMulHigh | SMulHigh => self.multiply_high(value, node),
            UDiv | SDiv | URem | SRem => self.divide(value, node),
            Shl | LShr | AShr | RotateLeft | RotateRight => self.shift(value, node),
            SignExtendLow(bits) => self.sign_extend(value, a, bits),
            SExt => self.sign_extend(value, a, 32),
            ZExt => self.unary(Op::new(Opcode::Mov), value, a),
            Bitcast => self.change_class(value, a),
            Join => self.join(value, a, b),
            Half(_) => self.high_half(value, a),
            Compare(_) | FloatCompare(_) | Overflows(_) => self.truth_value(value),
            Select => self.select(value, a, b, c),
            Load(_, bytes) => self.load(value, a, bytes),
            Store(access, bytes) => self.store(a, b, access, bytes),
            AtomicRmw(op, _, bytes) => self.atomic_rmw(op, value, [a, b], bytes),
            CompareExchange(_, bytes) => self.compare_exchange(value, node.args, bytes),
            Fence(ordering) => self.fence(ordering),
            Call(call) => self.call(call, a),
            Return => self.leave(node.imm as usize),
            Trap => self.push(Op::new(Opcode::Ud2), &[]),
            StackPointer | FramePointer | SetStackPointer | OutgoingBytes => self.frame_register(value, node),
            ThreadLocal(symbol, model) => self.thread_local(value, symbol, model),
            Native(opcode) | NativeEffect(opcode) => self.native(value, Opcode::ALL[usize::from(opcode)], node),
            Const | Literal(_) | Undef | Symbol(_) | Slot(_) | Param | Pin | Copy | Trunc | Pass(_) | Receive(_) => {
                unreachable!("the shared selector handles {:?}", node.op)
            }
        }
    }

    pub fn leaf(&mut self, leaf: Val) -> Op {
        let Node { op, ty, imm, .. } = self.lir.nodes[leaf];
        let address = |opcode, base| Op::sized(opcode, Size::Qword).with_memory(Memory::at(base).plus(imm as i32));
        match op {
            lir::Op::Const if ty.is_int() => load_immediate(self.lir.unsigned_constant(leaf).expect("an integer")),
            lir::Op::Undef if ty.is_int() => load_immediate(0),
            lir::Op::Undef => Op::new(Opcode::Xorps),
            lir::Op::Slot(slot) => address(Opcode::Lea, Base::Slot(slot)),
            lir::Op::Symbol(id) if self.uses_table() => {
                let slot = self.cx.mir.tables.new_table_entry(id, imm);
                Op::sized(Opcode::Mov, Size::Qword).with_memory(Memory::at(Base::Table(slot)))
            }
            lir::Op::Symbol(id) if self.cx.mir.tables.symbols[id].is_local => address(Opcode::Lea, Base::Symbol(id)),
            lir::Op::Symbol(id) => address(Opcode::Mov, Base::Got(id)),
            _ => match self.constant_bits(leaf).expect("a float or a vector") {
                0 => Op::new(Opcode::Xorps),
                u128::MAX => Op::new(Opcode::Pcmpeqd),
                bits => Op::load(ty, ty.bytes() as u8).with_memory(self.literal(bits, ty.bytes())),
            },
        }
    }

    fn uses_table(&self) -> bool {
        self.features.contains(Features::JUMP_TABLES)
    }

    /// The bits of a constant that lives in a vector register.
    fn constant_bits(&self, leaf: Val) -> Option<u128> {
        match self.lir.nodes[leaf] {
            Node { op: lir::Op::Const, ty, imm, .. } if !ty.is_int() => {
                Some((imm as u64 & lir::low_mask(ty.bits())).into())
            }
            Node { op: lir::Op::Literal(index), .. } => {
                Some(u128::from_le_bytes(self.cx.mir.tables.literals[index as usize]))
            }
            _ => None,
        }
    }

    fn literal(&mut self, bits: u128, bytes: u32) -> Memory {
        let literals = &mut self.cx.mir.tables.literals;
        literals.push(bits.to_le_bytes());
        Memory::at(Base::Literal(literals.len() as u32 - 1, bytes as u8))
    }

    fn outgoing_bytes(&self) -> u32 {
        self.cx.mir.tables.slots[SlotId::OUTGOING].size_bytes
    }

    #[inline]
    fn push(&mut self, op: Op, operands: &[Operand]) {
        self.cx.push(mir::Op::Target(op), operands);
    }

    /// A use of the low `size` of a value.
    #[inline]
    fn used(&mut self, value: Val, size: Size) -> Operand {
        Operand::used(self.cx.low_bits(value, size.bits()))
    }

    /// `value` as the last source of `op`: a load or a literal if `op` can read it in place.
    fn source(&mut self, op: &Op, value: Val) -> Source {
        let Some(bytes) = op.memory_bytes() else { return Source::Reg(value) };
        if let Some(halves) =
            self.wide_constant(value).filter(|&halves| halves != [0; 2] && self.cx.is_in_this_loop(value))
        {
            return Source::Memory(Address::fixed(self.wide_literal(halves)));
        }
        if let Some(bits) = self.constant_bits(value).filter(|&bits| bits != 0 && bits != u128::MAX) {
            return Source::Memory(Address::fixed(self.literal(bits, bytes)));
        }
        self.readable_in_place(value, bytes).map_or(Source::Reg(value), |address| Source::Memory(self.address(address)))
    }

    /// The address of a load that gives the low `bytes` of `value`, and that nothing else needs.
    fn readable_in_place(&self, mut value: Val, bytes: u32) -> Option<Val> {
        loop {
            let Node { op, ty, args: [inner, mask, _], .. } = self.lir.nodes[value];
            let keeps_bytes = match op {
                lir::Op::Load(..) => break,
                lir::Op::Trunc | lir::Op::ZExt | lir::Op::SExt | lir::Op::Bitcast => {
                    bytes <= ty.bytes().min(self.lir.ty(inner).bytes())
                }
                lir::Op::SignExtendLow(bits) => 8 * bytes <= bits.into(),
                lir::Op::And => {
                    self.lir.constant(mask).is_some_and(|mask| !mask as u64 & lir::low_mask(8 * bytes) == 0)
                }
                _ => false,
            };
            if !keeps_bytes || !self.cx.may_absorb(value) {
                return None;
            }
            value = inner;
        }
        let (address, access, loaded) = self.cx.absorbable_load(value)?;
        // Before AVX, a whole vector in memory must be aligned.
        let is_aligned = bytes < 16 || access.align.bytes() >= 16 || self.features.contains(Features::AVX);
        (bytes <= loaded.into() && is_aligned).then_some(address)
    }

    /// Emits `op` with `leading` operands, and `source` after them.
    fn push_with(&mut self, mut op: Op, leading: &[Operand], source: Source) {
        let mut operands = SmallVec::<[Operand; 8]>::new();
        leading.iter().for_each(|&operand| operands.push(operand));
        match source {
            Source::Reg(value) => {
                let bits =
                    op.memory_bytes().filter(|_| self.lir.ty(value).is_int()).map_or(u8::MAX, |bytes| 8 * bytes as u8);
                operands.push(Operand::new(self.cx.low_bits(value, bits), Role::MAY_FOLD));
            }
            Source::Memory(address) => {
                op.memory = Some(address.memory);
                for (value, role) in [(address.base, Role::BASE), (address.index, Role::INDEX)] {
                    if let Some(value) = value {
                        let bits = if op.opcode == Opcode::Lea { op.size.bits() } else { u8::MAX };
                        operands.push(Operand::new(self.cx.low_bits(value, bits), role));
                    }
                }
                if let Some(first) = operands.first_mut() {
                    first.role -= Role::COMMUTES;
                }
            }
        }
        self.push(op, &operands);
    }

    fn unary(&mut self, op: Op, result: Val, value: Val) {
        let source = self.source(&op, value);
        self.push_with(op, &[Operand::result(result)], source);
    }

    /// The result of an instruction in a tied form. VEX unties it.
    fn tied(&self, opcode: Opcode, result: Val) -> Operand {
        let traits = opcode.row().traits;
        let has_vex = traits.contains(Traits::ONLY_VEX)
            || (traits.contains(Traits::VECTOR) && self.features.contains(Features::AVX));
        let mut role = Role::RESULT;
        if !has_vex || traits.contains(Traits::ACCUMULATES) {
            role |= Role::TIED;
            role.set(Role::COMMUTES, traits.contains(Traits::COMMUTES));
        }
        Operand::new(result, role)
    }

    /// `result = op lhs, rhs`. If `op` commutes, either operand may be the one in memory.
    fn binary(&mut self, op: Op, result: Val, mut lhs: Val, mut rhs: Val) {
        let is_in_memory = |value| {
            op.memory_bytes().is_some_and(|bytes| {
                self.constant_bits(value).is_some() || self.readable_in_place(value, bytes).is_some()
            })
        };
        if op.opcode.row().traits.contains(Traits::COMMUTES) && is_in_memory(lhs) && !is_in_memory(rhs) {
            std::mem::swap(&mut lhs, &mut rhs);
        }
        let first = if self.lir.ty(lhs).is_int() { self.used(lhs, op.size) } else { Operand::used(self.cx.reg(lhs)) };
        let source = self.source(&op, rhs);
        self.push_with(op, &[self.tied(op.opcode, result), first], source);
    }

    /// The size at which to compute a value whose high bits do not depend on its operands' high bits.
    fn size_for(&self, value: Val) -> Size {
        if self.cx.wanted_bits(value) <= 32 { Size::Dword } else { Size::of(self.lir.ty(value)) }
    }

    /// A constant as the immediate of an instruction of `size`.
    fn immediate(&self, value: Val, size: Size) -> Option<i64> {
        let constant = lir::sign_extend(self.lir.constant(self.unpinned(value))?, size.bits().into());
        i32::try_from(constant).ok().map(i64::from)
    }

    fn unpinned(&self, value: Val) -> Val {
        self.lir.as_unary(value, lir::Op::Pin).unwrap_or(value)
    }

    fn zero(&mut self) -> Val {
        self.cx.constant(Ty::I32, load_immediate(0))
    }
}

/// The shortest move of a number that leaves the flags alone.
pub fn load_immediate(bits: u64) -> Op {
    match (u32::try_from(bits), i32::try_from(bits as i64)) {
        (Ok(_), _) => Op::new(Opcode::MovImm),
        (_, Ok(_)) => Op::sized(Opcode::MovImmTo, Size::Qword),
        _ => Op::sized(Opcode::MovImm, Size::Qword),
    }
    .with_imm(bits as i64)
}

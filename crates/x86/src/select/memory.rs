//! Loads, stores, atomics, and the addresses of thread-local variables.
//!
//! Every ordinary x86 load acquires and every store releases, so only sequential consistency needs more.

use palisade_codegen::RegSet;
use palisade_codegen::lir::{self, Node, SymbolId, Ty, Val};
use palisade_codegen::mir::{Operand, Role};
use palisade_ir::{Access, Ordering, RmwOp, TlsModel};

use super::{Rules, Source, integer};
use crate::abi::PRESERVED;
use crate::op::{Base, Memory, Op, Size};
use crate::regs::RAX;
use crate::rows::Opcode;

impl Rules<'_, '_> {
    fn access(&mut self, op: Op, leading: &[Operand], address: Val) {
        self.push_with(op, leading, Source::Memory(self.address(address)));
    }

    pub(super) fn load(&mut self, result: Val, address: Val, bytes: u8) {
        self.access(Op::load(self.lir.ty(result), bytes), &[Operand::result(result)], address);
    }

    pub(super) fn store(&mut self, address: Val, value: Val, access: Access, bytes: u8) {
        let size = Size::of_bytes(bytes);
        // The bits can be stored from whichever kind of register has them.
        let cast = self
            .lir
            .as_unary(value, lir::Op::Bitcast)
            .filter(|&inner| bytes >= 4 && u32::from(bytes) <= self.lir.ty(inner).bytes());
        let value = cast.filter(|_| access.ordering.is_none()).unwrap_or(value);
        let ty = self.lir.ty(value);
        if access.ordering == Some(Ordering::SeqCst) {
            let old = self.cx.temporary(ty);
            return self.exchange(Op::sized(Opcode::Xchg, size), old, [address, value]);
        }
        let float_bits = self
            .constant_bits(self.unpinned(value))
            .filter(|_| bytes <= 8)
            .map(|bits| lir::sign_extend(bits as i64, size.bits().into()));
        if let Some(imm) = self.immediate(value, size).or(float_bits.filter(|&bits| i32::try_from(bits).is_ok())) {
            return self.access(Op::sized(Opcode::MovImmTo, size).with_imm(imm), &[], address);
        }
        if access.is_plain() && self.update_in_place(address, value, size) {
            return;
        }
        let stored = if ty.is_int() { self.used(value, size) } else { Operand::used(self.cx.reg(value)) };
        self.access(Op::store(ty, bytes), &[stored], address);
    }

    /// `*address = *address op x` as one instruction.
    fn update_in_place(&mut self, address: Val, value: Val, size: Size) -> bool {
        let Node { op, ty, args: [lhs, rhs, _], .. } = self.lir.nodes[value];
        let alu = match op {
            _ if !ty.is_int() || !self.cx.may_absorb(value) => return false,
            lir::Op::Add => integer::ADD,
            lir::Op::Sub => integer::SUB,
            lir::Op::And => integer::AND,
            lir::Op::Or => integer::OR,
            lir::Op::Xor => integer::XOR,
            _ => return false,
        };
        let is_old = |term| self.readable_in_place(term, size as u32) == Some(address);
        let Some(other) = is_old(lhs).then_some(rhs).or((op.commutes() && is_old(rhs)).then_some(lhs)) else {
            return false;
        };
        match self.immediate(other, size) {
            Some(imm) => self.access(Op::sized(alu.immediate, size).with_imm(imm), &[], address),
            None => {
                let other = self.used(other, size);
                self.access(Op::sized(alu.into_memory, size), &[other], address);
            }
        }
        true
    }

    fn exchange(&mut self, op: Op, old: Val, [address, value]: [Val; 2]) {
        let leading = [Operand::new(old, Role::RESULT | Role::TIED), self.used(value, op.size)];
        self.access(op, &leading, address);
    }

    pub(super) fn atomic_rmw(&mut self, op: RmwOp, result: Val, [address, value]: [Val; 2], bytes: u8) {
        let size = Size::of_bytes(bytes);
        match op {
            RmwOp::Xchg => self.exchange(Op::sized(Opcode::Xchg, size), result, [address, value]),
            RmwOp::Add if self.cx.wanted_bits(result) == 0 => {
                let value = self.used(value, size);
                self.access(Op::sized(Opcode::LockAdd, size), &[value], address);
            }
            RmwOp::Add => self.exchange(Op::sized(Opcode::LockXadd, size), result, [address, value]),
            _ => unreachable!("lowering turns `{op}` into a loop"),
        }
    }

    pub(super) fn compare_exchange(&mut self, result: Val, [address, expected, new]: [Val; 3], bytes: u8) {
        let size = Size::of_bytes(bytes);
        let leading =
            [Operand::result(result).in_reg(RAX), self.used(expected, size).in_reg(RAX), self.used(new, size)];
        self.access(Op::sized(Opcode::LockCmpxchg, size), &leading, address);
    }

    pub(super) fn fence(&mut self, ordering: Ordering) {
        if ordering == Ordering::SeqCst {
            self.push(Op::new(Opcode::Mfence), &[]);
        }
    }

    /// The sequences are those of "ELF Handling For Thread-Local Storage", which linkers recognise.
    pub(super) fn thread_local(&mut self, result: Val, symbol: SymbolId, model: TlsModel) {
        let word = |opcode, base| Op::sized(opcode, Size::Qword).with_memory(Memory::at(base));
        if model < TlsModel::InitialExec {
            self.push(word(Opcode::CallTlsGetAddr, Base::Symbol(symbol)), &[Operand::result(result).in_reg(RAX)]);
            return self.cx.clobber(RegSet::ALL - PRESERVED);
        }
        let thread = self.cx.temporary(Ty::I64);
        self.push(word(Opcode::Mov, Base::Thread), &[Operand::result(thread)]);
        if model == TlsModel::LocalExec {
            self.push(
                word(Opcode::Lea, Base::ThreadOffset(symbol)),
                &[Operand::result(result), Operand::new(thread, Role::BASE)],
            );
        } else {
            self.push(
                word(Opcode::Add, Base::ThreadGot(symbol)),
                &[Operand::new(result, Role::RESULT | Role::TIED), Operand::used(thread)],
            );
        }
    }
}

//! Loads, stores, atomics, and the addresses of thread-local variables.
//!
//! Orderings become barriers as in the C11 mappings for ARMv7: after what acquires, and before what releases.

use palisade_codegen::RegSet;
use palisade_codegen::fragment::{Indirection, Symbol};
use palisade_codegen::lir::{self, CallInfo, Node, SlotId, SymbolId, Ty, Val};
use palisade_codegen::mir::{Operand, Role};
use palisade_ir::{Access, Ordering, RmwOp, TlsModel};
use smallvec::SmallVec;

use super::{Operand2, Rules};
use crate::abi::PRESERVED;
use crate::encode::offset_fits;
use crate::op::{Base, Flow, Op, Shift};
use crate::regs::{LR, r};
use crate::rows::Opcode::{self, *};
use crate::rows::Tail;

impl Rules<'_, '_> {
    /// A load into `data`, or a store of it.
    pub(super) fn access(&mut self, op: Op, data: Option<Operand>, address: Val) {
        self.access_at(op, data, address, 0);
    }

    fn access_at(&mut self, op: Op, data: Option<Operand>, address: Val, extra: i64) {
        let (tail, mut operands) = (op.opcode.row().tail, SmallVec::<[Operand; 3]>::from_iter(data));
        let node = self.lir.nodes[address];
        let sum = Some(node.args).filter(|_| node.op == lir::Op::Add && self.cx.is_in_this_loop(address));
        let offset = sum.and_then(|[base, offset, _]| Some((base, i64::from(self.constant(offset)? as i32) + extra)));
        let op = if let lir::Op::Slot(slot) = node.op {
            op.with_base(Base::Slot(slot)).with_imm(node.imm + extra)
        } else if let Some((base, offset)) =
            offset.filter(|pair| offset_fits(tail, pair.1) && !self.cx.is_step(address))
        {
            operands.push(Operand::new(self.cx.reg(base), Role::BASE));
            op.with_imm(offset)
        } else if let Some((base, index, shift)) =
            sum.filter(|_| extra == 0).and_then(|sum| self.as_indexed(tail, address, sum))
        {
            operands
                .extend([Operand::new(self.cx.reg(base), Role::BASE), Operand::new(self.cx.reg(index), Role::INDEX)]);
            op.with_shift(shift)
        } else {
            operands.push(Operand::new(self.cx.reg(address), Role::BASE));
            op.with_imm(extra)
        };
        self.push(op, &operands);
    }

    /// The sandbox allows no second register in an address.
    fn as_indexed(&self, tail: Tail, address: Val, [lhs, rhs, _]: [Val; 3]) -> Option<(Val, Val, Shift)> {
        if self.target.is_sandboxed || !self.cx.is_only_an_address(address) || !self.cx.is_in_this_block(address) {
            return None;
        }
        let scaled = |base, index| match self.operand2(index) {
            Operand2::Shifted(index, shift) if shift != Shift::NONE && tail == Tail::WordAddress => {
                Some((base, index, shift))
            }
            _ => None,
        };
        let plain = matches!(tail, Tail::WordAddress | Tail::HalfAddress).then_some((lhs, rhs, Shift::NONE));
        scaled(lhs, rhs).or_else(|| scaled(rhs, lhs)).or(plain)
    }

    fn is_word_aligned(&self, address: Val, access: Access) -> bool {
        let Node { op: lir::Op::Slot(slot), imm, .. } = self.lir.nodes[address] else {
            return access.align.bytes() >= 4;
        };
        let is_area = matches!(slot, SlotId::INCOMING | SlotId::OUTGOING);
        imm % 4 == 0 && (is_area || self.cx.mir.tables.slots[slot].align.bytes() >= 4)
    }

    fn int_access(&self, opcodes: [Opcode; 3], address: Val, access: Access, bytes: u8) -> Op {
        let is_joinable = bytes == 4 && access.is_plain() && self.is_word_aligned(address, access);
        Op { is_joinable, ..Op::new(opcodes[bytes.ilog2() as usize]) }
    }

    /// The float unit needs an aligned address; core registers do not.
    pub(super) fn load(&mut self, result: Val, address: Val, access: Access, bytes: u8) {
        let ty = self.lir.ty(result);
        if ty.is_int() {
            self.access(
                self.int_access([Ldrb, Ldrh, Ldr], address, access, bytes),
                Some(Operand::result(result)),
                address,
            );
        } else if self.is_word_aligned(address, access) {
            self.access(if ty == Ty::F64 { VldrD } else { VldrS }.into(), Some(Operand::result(result)), address);
        } else {
            let mut operands = vec![Operand::result(result)];
            for offset in (0..bytes).step_by(4) {
                let word = self.cx.temporary(Ty::I32);
                self.access_at(Ldr.into(), Some(Operand::result(word)), address, offset.into());
                operands.push(Operand::used(word));
            }
            self.push(if ty == Ty::F64 { VmovIntsToD } else { VmovIntToLow }, &operands);
        }
        self.fence(access.ordering);
    }

    pub(super) fn store(&mut self, address: Val, value: Val, access: Access, bytes: u8) {
        self.fence(access.ordering);
        let ty = self.lir.ty(value);
        if ty.is_int() {
            let stored = Operand::used(self.cx.low_bits(value, 8 * bytes));
            self.access(self.int_access([Strb, Strh, Str], address, access, bytes), Some(stored), address);
        } else if self.is_word_aligned(address, access) && (ty == Ty::F64 || self.float_constant(value).is_none()) {
            let stored = self.used(value);
            self.access(if ty == Ty::F64 { VstrD } else { VstrS }.into(), Some(stored), address);
        } else {
            for half in 0..bytes / 4 {
                let word = self.word_of(value, half);
                self.access_at(Str.into(), Some(word), address, 4 * i64::from(half));
            }
        }
        self.fence(access.ordering.filter(|&ordering| ordering == Ordering::SeqCst));
    }

    pub(super) fn fence(&mut self, ordering: Option<Ordering>) {
        if ordering.is_some_and(|ordering| !matches!(ordering, Ordering::Unordered | Ordering::Monotonic)) {
            self.push(Barrier, &[]);
        }
    }

    /// It stays one instruction until registers are assigned, since a spill within the loop could undo its reservation.
    pub(super) fn atomic_update(&mut self, result: Val, node: Node) {
        let [address, first, second] = node.args;
        let early = |value| Operand::new(value, Role::RESULT | Role::EARLY);
        let mut operands = vec![early(result), early(self.cx.temporary(Ty::I32))];
        let (opcode, ordering, bytes) = match node.op {
            lir::Op::AtomicRmw(op, ordering, bytes) => {
                operands.extend([early(self.cx.temporary(Ty::I32)), self.used(first)]);
                (if op == RmwOp::Xchg { AtomicSwap } else { AtomicAdd }, ordering, bytes)
            }
            lir::Op::CompareExchange(ordering, bytes) => {
                operands.extend([self.used(first), self.used(second)]);
                (AtomicCompareSwap, ordering, bytes)
            }
            op => unreachable!("{op:?} is no atomic update"),
        };
        operands.push(self.used(address));
        self.fence(Some(ordering));
        self.push(Op::new(opcode).with_imm(bytes.into()), &operands);
        self.fence(Some(ordering));
    }

    /// Each model has a word that the linker fills in ("Addenda to the ABI", 4.3). Two of them count from that word.
    pub(super) fn thread_local(&mut self, result: Val, symbol: SymbolId, model: TlsModel) {
        let [offset, thread] = [(); 2].map(|()| self.cx.temporary(Ty::I32));
        if model == TlsModel::LocalExec {
            self.push(
                Op::new(Ldr).with_base(Base::Word(symbol, Indirection::TlsLocalExec)),
                &[Operand::result(offset)],
            );
        } else {
            let kind = if model == TlsModel::InitialExec {
                Indirection::TlsInitialExec
            } else {
                Indirection::TlsGeneralDynamic
            };
            let [place, distance, sum] = [(); 3].map(|()| self.cx.temporary(Ty::I32));
            self.push(Op::new(Address).with_base(Base::Word(symbol, kind)), &[Operand::result(place)]);
            self.push(Ldr, &[Operand::result(distance), Operand::new(place, Role::BASE)]);
            self.push(Add, &[Operand::result(sum), Operand::used(place), Operand::used(distance)]);
            if kind == Indirection::TlsGeneralDynamic {
                return self.look_up_thread_local(result, sum);
            }
            self.push(Ldr, &[Operand::result(offset), Operand::new(sum, Role::BASE)]);
        }
        self.push(ThreadPointer, &[Operand::result(thread)]);
        self.push(Add, &[Operand::result(result), Operand::used(thread), Operand::used(offset)]);
    }

    fn look_up_thread_local(&mut self, result: Val, index: Val) {
        let (routine, clobbers, tables) =
            (Symbol::Runtime("__tls_get_addr"), RegSet::ALL - PRESERVED, &mut self.cx.mir.tables);
        let (callee, call) =
            (tables.new_symbol(routine, false), tables.calls.push(CallInfo::new(Some(routine), clobbers)));
        let op = self.direct_call(callee).with_flow(Flow::Call(call));
        self.push(op, &[Operand::result(result).in_reg(r(0)), Operand::used(index).in_reg(r(0))]);
        self.cx.clobber(clobbers | LR);
    }
}

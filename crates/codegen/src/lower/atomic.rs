//! Atomic operations. An aligned word or less is done in line, and so are two words if the target can exchange
//! them; anything else is done by libatomic.

use palisade_ir::{Access, BinaryOp, IntPredicate, Intrinsic, Ordering, RmwOp, SyncScope};

use super::*;

/// `__ATOMIC_SEQ_CST`, which is right for every ordering.
const SEQUENTIALLY_CONSISTENT: i64 = 5;

impl Lowerer<'_> {
    pub(super) fn fence(&mut self, ordering: Ordering, scope: SyncScope) -> Lowered {
        // Within one thread, it is enough that the compiler moves nothing past the fence.
        let ordering = if scope == SyncScope::SINGLE_THREAD { Ordering::Monotonic } else { ordering };
        self.b.emit(Node::new(Op::Fence(ordering), Ty::Void, []));
        Lowered::void()
    }

    /// The integer type as wide as `ty`, and its size if the machine can reach it atomically.
    fn atomic_bits(&self, ty: Type, access: Access) -> (Type, Option<u8>) {
        let bits = self.module.bit_width(ty).expect("a verified atomic type");
        let is_native = bits <= self.b.word.bits().into() && bits / 8 <= access.align.bytes();
        (Type::int(bits as u32), is_native.then_some((bits / 8) as u8))
    }

    fn is_native_pair(&self, bits: Type, access: Access) -> bool {
        let pair_bytes = 2 * self.b.word.bytes();
        bits == Type::int(8 * pair_bytes) && access.align.bytes() >= pair_bytes.into() && self.isa.exchanges_pairs()
    }

    pub(super) fn atomic_load(&mut self, ty: Type, address: Val, access: Access) -> Lowered {
        let (bits, native) = self.atomic_bits(ty, access);
        let value = if native.is_some() {
            self.load(bits, address, access)
        } else if self.is_native_pair(bits, access) {
            let zero = self.zero(bits).parts;
            Lowered { ty: bits, parts: self.isa.exchange_pair(self.b, address, &zero, &zero)[..].into() }
        } else {
            let result = self.temporary(bits);
            self.libatomic("__atomic_load", bits, &[address, result], 1);
            self.load_plain(bits, result)
        };
        self.bitcast(ty, &value)
    }

    pub(super) fn atomic_store(&mut self, value: &Lowered, address: Val, access: Access) {
        let (bits, native) = self.atomic_bits(value.ty, access);
        let value = self.bitcast(bits, value);
        if native.is_some() {
            self.store(&value, address, access);
        } else if self.is_native_pair(bits, access) {
            self.update_in_loop(RmwOp::Xchg, address, &value, access);
        } else {
            let stored = self.in_memory(&value);
            self.libatomic("__atomic_store", bits, &[address, stored], 1);
        }
    }

    pub(super) fn cmpxchg(&mut self, ty: Type, operands: &[Value], access: Access) -> Result<Lowered> {
        let (address, expected, new) = (self.address(operands[0])?, self.value(operands[1])?, self.value(operands[2])?);
        let results = self.compare_exchange(address, &expected, &new, access);
        Ok(self.aggregate(ty, results))
    }

    /// The old value, and whether it was the expected one.
    fn compare_exchange(&mut self, address: Val, expected: &Lowered, new: &Lowered, access: Access) -> [Lowered; 2] {
        let (bits, native) = self.atomic_bits(expected.ty, access);
        let [wanted, new] = [expected, new].map(|value| self.bitcast(bits, value));
        let old = if let Some(bytes) = native {
            let op = Op::CompareExchange(Ordering::SeqCst, bytes);
            let node = Node::new(op, self.b.ty(new.parts[0]), [address, wanted.parts[0], new.parts[0]]);
            Lowered::one(bits, self.b.emit(node))
        } else if self.is_native_pair(bits, access) {
            let expected: Parts = wanted.parts.iter().map(|&part| self.b.frozen(part)).collect();
            Lowered { ty: bits, parts: self.isa.exchange_pair(self.b, address, &expected, &new.parts)[..].into() }
        } else {
            let [seen, new] = [&wanted, &new].map(|value| self.in_memory(value));
            self.libatomic("__atomic_compare_exchange", bits, &[address, seen, new], 2);
            self.load_plain(bits, seen)
        };
        [self.bitcast(expected.ty, &old), self.compare(IntPredicate::Eq, &old, &wanted)]
    }

    pub(super) fn atomic_rmw(&mut self, op: RmwOp, operands: &[Value], access: Access) -> Result<Lowered> {
        let (address, operand) = (self.address(operands[0])?, self.value(operands[1])?);
        let (bits, native) = self.atomic_bits(operand.ty, access);
        if let (RmwOp::Xchg | RmwOp::Add | RmwOp::Sub, Some(bytes), Some(ordering)) = (op, native, access.ordering) {
            let int = self.bitcast(bits, &operand).parts[0];
            let (op, int) = if op == RmwOp::Sub { (RmwOp::Add, self.b.negate(int)) } else { (op, int) };
            let old = self.b.emit(Node::new(Op::AtomicRmw(op, ordering, bytes), self.b.ty(int), [address, int]));
            return Ok(self.bitcast(operand.ty, &Lowered::one(bits, old)));
        }
        Ok(self.update_in_loop(op, address, &operand, access))
    }

    fn update_in_loop(&mut self, op: RmwOp, address: Val, operand: &Lowered, access: Access) -> Lowered {
        let bits = self.atomic_bits(operand.ty, access).0;
        // The first guess needs no ordering, but must be a value that memory really held.
        let guess = self.atomic_load(bits, address, Access { ordering: Some(Ordering::Monotonic), ..access });
        let (header, parts) = self.b.start_loop(&guess.parts);
        let guess = Lowered { ty: bits, parts };
        let old = self.bitcast(operand.ty, &guess);
        let new = self.updated(op, &old, operand);
        let [seen, succeeded] = self.compare_exchange(address, &guess, &new, access);
        let failed = self.b.not(succeeded.parts[0]);
        self.b.repeat_while(failed, header, &seen.parts);
        old
    }

    /// What an `atomicrmw` stores.
    fn updated(&mut self, op: RmwOp, old: &Lowered, operand: &Lowered) -> Lowered {
        let both = [old, operand];
        match op {
            RmwOp::Xchg => operand.clone(),
            RmwOp::Add => self.binary(BinaryOp::Add, old, operand),
            RmwOp::Sub => self.binary(BinaryOp::Sub, old, operand),
            RmwOp::And => self.binary(BinaryOp::And, old, operand),
            RmwOp::Or => self.binary(BinaryOp::Or, old, operand),
            RmwOp::Xor => self.binary(BinaryOp::Xor, old, operand),
            RmwOp::FAdd => self.binary(BinaryOp::FAdd, old, operand),
            RmwOp::FSub => self.binary(BinaryOp::FSub, old, operand),
            RmwOp::Max => self.lanewise(Intrinsic::Smax, &both),
            RmwOp::Min => self.lanewise(Intrinsic::Smin, &both),
            RmwOp::UMax => self.lanewise(Intrinsic::Umax, &both),
            RmwOp::UMin => self.lanewise(Intrinsic::Umin, &both),
            RmwOp::FMax => self.lanewise(Intrinsic::Maxnum, &both),
            RmwOp::FMin => self.lanewise(Intrinsic::Minnum, &both),
            RmwOp::FMaximum => self.lanewise(Intrinsic::Maximum, &both),
            RmwOp::FMinimum => self.lanewise(Intrinsic::Minimum, &both),
            RmwOp::USubSat => self.lanewise(Intrinsic::UsubSat, &both),
            RmwOp::Nand => {
                let common = self.binary(BinaryOp::And, old, operand);
                self.binary_imm(BinaryOp::Xor, &common, -1)
            }
            RmwOp::UIncWrap => {
                let (wraps, zero) = (self.compare(IntPredicate::Uge, old, operand), self.zero(old.ty));
                let next = self.binary_imm(BinaryOp::Add, old, 1);
                self.select(&wraps, &zero, &next)
            }
            RmwOp::UDecWrap => {
                // Zero wraps to the largest number, so one test also covers it.
                let previous = self.binary_imm(BinaryOp::Sub, old, 1);
                self.lanewise(Intrinsic::Umin, &[&previous, operand])
            }
            RmwOp::USubCond => {
                let (fits, less) =
                    (self.compare(IntPredicate::Uge, old, operand), self.binary(BinaryOp::Sub, old, operand));
                self.select(&fits, &less, old)
            }
        }
    }

    /// Calls a routine that takes a size, then addresses, then orderings.
    fn libatomic(&mut self, name: &'static str, bits: Type, addresses: &[Val], orderings: usize) {
        let mut args = vec![self.int(self.word_type(), (self.int_bits(bits) / 8).into())];
        args.extend(addresses.iter().map(|&address| Lowered::one(Type::PTR, address)));
        args.extend(std::iter::repeat_n(self.int(Type::I32, SEQUENTIALLY_CONSISTENT), orderings));
        self.runtime_call(name, Type::VOID, &args);
    }
}

//! Copying, filling and comparing blocks of memory. Short ones of known length need no call.

use palisade_ir::{Access, Align, IntPredicate};

use super::*;

const INLINE_COPY_PIECES: u64 = 8;
/// A move loads everything before it stores anything, so it needs a register for each piece.
const INLINE_MOVE_PIECES: u64 = 4;
const INLINE_COMPARE_BYTES: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockOp {
    Copy,
    Move,
    /// The source is the byte to fill with.
    Fill,
}

/// How a block operation may be carried out.
#[derive(Clone, Copy, Default)]
pub(super) struct BlockMode {
    pub is_volatile: bool,
    pub forbids_call: bool,
}

impl Lowerer<'_> {
    pub(super) fn block_operation(&mut self, op: BlockOp, [target, source, len]: [Val; 3], mode: BlockMode) {
        let access = Access { volatile: mode.is_volatile, ..Access::plain(Align::ONE) };
        let limit =
            u64::from(self.widest_access()) * if op == BlockOp::Move { INLINE_MOVE_PIECES } else { INLINE_COPY_PIECES };
        match self.b.unsigned_constant(len) {
            Some(len) if len <= limit => self.unrolled_block(op, target, source, len as u32, access),
            _ if mode.forbids_call => self.byte_loop(op, [target, source, len], access),
            _ => {
                let (name, source) = match op {
                    BlockOp::Copy => ("memcpy", Lowered::one(Type::PTR, source)),
                    BlockOp::Move => ("memmove", Lowered::one(Type::PTR, source)),
                    BlockOp::Fill => ("memset", Lowered::one(Type::I32, source)),
                };
                let args = [Lowered::one(Type::PTR, target), source, Lowered::one(self.word_type(), len)];
                self.runtime_call(name, Type::VOID, &args);
            }
        }
    }

    pub(super) fn copy_bytes(&mut self, target: Val, source: Val, len: u64) {
        let len = self.b.int(self.b.word, len as i64);
        self.block_operation(BlockOp::Copy, [target, source, len], BlockMode::default());
    }

    fn widest_access(&self) -> u32 {
        if self.abilities.contains(Abilities::VECTORS) { VECTOR_BYTES as u32 } else { self.b.word.bytes() }
    }

    fn unrolled_block(&mut self, op: BlockOp, target: Val, source: Val, len: u32, access: Access) {
        let mut loaded = SmallVec::<[_; 4]>::new();
        for (offset, bytes) in pieces(len, self.widest_access()) {
            let ty = if bytes > self.b.word.bytes() { Ty::Vector(Lane::I64) } else { Ty::holding(8 * bytes) };
            let part = match op {
                BlockOp::Fill => self.repeated_byte(ty, source),
                _ => self.load_part(ty, bytes, source, offset, access),
            };
            match op {
                BlockOp::Move => loaded.push((part, bytes, offset)),
                _ => self.store_part(part, bytes, target, offset, access),
            }
        }
        loaded.into_iter().for_each(|(part, bytes, offset)| self.store_part(part, bytes, target, offset, access));
    }

    fn repeated_byte(&mut self, ty: Ty, byte: Val) -> Val {
        if ty.lane().is_some() {
            let bytes = self.build_register(Lane::I8, &[byte; VECTOR_BYTES]);
            return self.b.bitcast(ty, bytes);
        }
        let byte = self.b.extend_low(byte, 8, false);
        let wide = self.b.resize(ty, byte, false);
        self.b.binary_imm(Op::Mul, wide, 0x0101_0101_0101_0101)
    }

    fn byte_loop(&mut self, op: BlockOp, [target, source, len]: [Val; 3], access: Access) {
        self.each_offset(len, 1, |this, offset| this.move_element(op, [target, source, offset], 1, access));
    }

    /// Runs `body` for each multiple of `step` below `len`.
    fn each_offset(&mut self, len: Val, step: u64, body: impl FnOnce(&mut Self, Val)) {
        let zero = self.b.zero(self.b.word);
        let (header, state) = self.b.start_loop(&[zero]);
        let (inside, exit) = (self.b.new_block(), self.b.new_block());
        let has_more = self.b.compare(IntPredicate::Ult, state[0], len);
        self.b.branch(has_more, Edge::to(inside), Edge::to(exit));
        self.b.switch_to(inside);
        body(self, state[0]);
        let next = self.b.offset(state[0], step as i64);
        self.b.jump(header, &[next]);
        self.b.switch_to(exit);
    }

    fn move_element(&mut self, op: BlockOp, [target, source, offset]: [Val; 3], bytes: u32, access: Access) {
        let ty = Ty::holding(8 * bytes);
        let element = match op {
            BlockOp::Fill if bytes == 1 => source,
            BlockOp::Fill => self.repeated_byte(ty, source),
            _ => {
                let from = self.b.binary(Op::Add, source, offset);
                self.load_part(ty, bytes, from, 0, access)
            }
        };
        let to = self.b.binary(Op::Add, target, offset);
        self.store_part(element, bytes, to, 0, access);
    }

    /// `[target, source, length in bytes, element size]`. No element is torn, since each takes one access.
    pub(super) fn by_elements(&mut self, op: BlockOp, args: &[Lowered]) -> Lowered {
        let [target, source] = [args[0].parts[0], args[1].parts[0]];
        let (len, bytes) =
            (self.as_word(&args[2], false), self.b.unsigned_constant(args[3].parts[0]).unwrap_or(u64::MAX));
        if bytes > self.b.word.bytes().into() {
            return self.refuse("an atomic element wider than a word", Type::VOID);
        }
        self.each_offset(len, bytes, |this, mut offset| {
            if op == BlockOp::Move {
                let last = this.b.offset(len, -(bytes as i64));
                let (backward, is_upward) =
                    (this.b.binary(Op::Sub, last, offset), this.b.compare(IntPredicate::Ugt, target, source));
                offset = this.b.select(is_upward, backward, offset);
            }
            this.move_element(op, [target, source, offset], bytes as u32, stack::VOLATILE);
        });
        Lowered::void()
    }

    /// `[target, pattern, count, is volatile]`
    pub(super) fn fill_with_pattern(&mut self, args: &[Lowered]) -> Lowered {
        let (target, count) = (self.dereferenced(args[0].clone()).parts[0], self.as_word(&args[2], false));
        let access = Access { volatile: self.b.constant(args[3].parts[0]) == Some(1), ..Access::plain(Align::ONE) };
        let (stride, pattern) = (self.size_of(args[1].ty), self.canonical(args[1].clone()));
        let len = self.b.binary_imm(Op::Mul, count, stride as i64);
        self.each_offset(len, stride, |this, offset| {
            let address = this.b.binary(Op::Add, target, offset);
            this.store(&pattern, address, access);
        });
        Lowered::void()
    }

    /// Whether two short blocks differ, as a truth value.
    pub(super) fn blocks_differ(&mut self, first: Val, second: Val, len: Val) -> Option<Val> {
        let len = self.b.unsigned_constant(len).filter(|&len| len <= INLINE_COMPARE_BYTES)? as u32;
        let ty = self.limb_ty(8 * len);
        let mut any = self.b.zero(ty);
        for (offset, bytes) in pieces(len, self.b.word.bytes()) {
            let [a, b] = [first, second].map(|block| {
                self.constant_bytes(ty, block, offset, bytes)
                    .unwrap_or_else(|| self.load_part(ty, bytes, block, offset, Access::plain(Align::ONE)))
            });
            if bytes == len {
                return Some(self.b.compare(IntPredicate::Ne, a, b));
            }
            let difference = self.b.binary(Op::Xor, a, b);
            any = self.b.binary(Op::Or, any, difference);
        }
        Some(self.b.compare_imm(IntPredicate::Ne, any, 0))
    }

    /// The integer at an address within a constant string that no other definition can replace.
    fn constant_bytes(&mut self, ty: Ty, address: Val, offset: u32, bytes: u32) -> Option<Val> {
        let Node { op: Op::Symbol(symbol), imm, .. } = self.b.nodes[address] else { return None };
        let crate::fragment::Symbol::Global(global) = self.b.tables.symbols[symbol].symbol else { return None };
        let global = &self.module.globals[global];
        let variable =
            global.as_variable().filter(|v| v.is_constant && !v.externally_initialized && global.linkage.is_local())?;
        let ir::ConstantKind::Bytes(content) = &self.module.constants[variable.initializer?].kind else { return None };
        let content = content.get(usize::try_from(imm + i64::from(offset)).ok()?..)?.get(..bytes as usize)?;
        Some(self.b.int(ty, crate::little_endian(content) as i64))
    }
}

/// Covers `len` bytes with as few pieces as can be, each a power of two up to `largest`. The last may overlap.
fn pieces(len: u32, largest: u32) -> impl Iterator<Item = (u32, u32)> {
    let size = largest.min(1 << len.max(1).ilog2());
    let last = (len % size).next_power_of_two();
    (0..len / size)
        .map(move |index| (index * size, size))
        .chain((!len.is_multiple_of(size)).then(|| (len - last, last)))
}

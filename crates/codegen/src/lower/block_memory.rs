//! Copying, filling and comparing blocks of memory. Short ones of known length need no call.

use palisade_ir::{Access, Align, IntPredicate};

use super::*;

const INLINE_COPY_BYTES: u64 = 128;
/// A move loads everything before it stores anything, so it needs a register for each piece.
const INLINE_MOVE_BYTES: u64 = 64;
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
        let limit = if op == BlockOp::Move { INLINE_MOVE_BYTES } else { INLINE_COPY_BYTES };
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

    fn unrolled_block(&mut self, op: BlockOp, target: Val, source: Val, len: u32, access: Access) {
        let mut loaded = SmallVec::<[_; 4]>::new();
        for (offset, bytes) in pieces(len, VECTOR_BYTES as u32) {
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
        let zero = self.b.zero(self.b.word);
        let (header, state) = self.b.start_loop(&[zero]);
        let (body, exit) = (self.b.new_block(), self.b.new_block());
        let has_more = self.b.compare(IntPredicate::Ult, state[0], len);
        self.b.branch(has_more, Edge::to(body), Edge::to(exit));
        self.b.switch_to(body);
        let byte = if op == BlockOp::Fill {
            source
        } else {
            let from = self.b.binary(Op::Add, source, state[0]);
            self.load_part(Ty::I32, 1, from, 0, access)
        };
        let to = self.b.binary(Op::Add, target, state[0]);
        self.store_part(byte, 1, to, 0, access);
        let next = self.b.offset(state[0], 1);
        self.b.jump(header, &[next]);
        self.b.switch_to(exit);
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
        Some(self.b.int(ty, content.iter().rev().fold(0, |number, &byte| number << 8 | i64::from(byte))))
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

//! Appends nodes to a function, folding each one and reusing an equal one from the same block.

use std::hash::BuildHasher;
use std::ops::{Deref, DerefMut};

use palisade_ir::{Access, Align, IntPredicate, LocationId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::*;

/// The cache of recent nodes forgets by overwriting, so it never needs to be cleared.
const RECENT_NODES: usize = 512;

pub struct Builder {
    function: Function,
    /// The type of an address.
    pub word: Ty,
    /// Given to each new node.
    pub location: Option<LocationId>,
    /// New native instructions count as effects, since they read the rounding mode and raise exceptions.
    pub keeps_natives_in_place: bool,
    block: BlockId,
    /// Changes whenever `block` is set. Only entries of `recent` with this stamp count.
    stamp: u64,
    recent: Box<[(u64, Val); RECENT_NODES]>,
    leaves: FxHashMap<(Op, Ty, i64), Val>,
    symbols: FxHashMap<Symbol, SymbolId>,
    /// The latest call of each symbol.
    calls: Table<SymbolId, Option<CallId>>,
    literals: FxHashMap<[u8; VECTOR_BYTES], u32>,
    scratch_slot: Val,
    spare_lists: Vec<Vec<Val>>,
}

impl Deref for Builder {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        &self.function
    }
}

impl DerefMut for Builder {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        &mut self.function
    }
}

impl Builder {
    pub fn new(word: Ty) -> Self {
        Self {
            function: Function::default(),
            word,
            location: None,
            keeps_natives_in_place: false,
            block: ENTRY,
            stamp: 0,
            recent: Box::new([(0, Val::NONE); RECENT_NODES]),
            leaves: FxHashMap::default(),
            symbols: FxHashMap::default(),
            calls: Table::default(),
            literals: FxHashMap::default(),
            scratch_slot: Val::NONE,
            spare_lists: Vec::new(),
        }
    }

    /// Starts a function that has only an empty entry block, keeping the storage of the last one.
    pub fn start_function(&mut self) {
        let Function { nodes, facts, locations, blocks, tables } = &mut self.function;
        nodes.clear();
        facts.clear();
        locations.clear();
        self.spare_lists.extend(blocks.iter_mut().map(|block| std::mem::take(&mut block.nodes)));
        blocks.clear();
        *tables = Tables::default();
        // Clearing a map costs its capacity, which one huge function must not leave to all that follow.
        self.leaves.clear();
        self.leaves.shrink_to(1024);
        self.symbols.clear();
        self.symbols.shrink_to(256);
        self.calls.clear();
        self.literals.clear();
        (self.location, self.scratch_slot) = (None, Val::NONE);
        for _area in [SlotId::INCOMING, SlotId::OUTGOING] {
            self.new_slot(0, Align::ONE);
        }
        let entry = self.new_block();
        self.switch_to(entry);
    }

    pub fn new_block(&mut self) -> BlockId {
        let mut nodes = self.spare_lists.pop().unwrap_or_default();
        nodes.clear();
        self.blocks.push(Block { nodes, ..Block::default() })
    }

    pub fn block(&self) -> BlockId {
        self.block
    }

    /// New nodes go after those that `block` has.
    pub fn switch_to(&mut self, block: BlockId) {
        self.block = block;
        self.stamp += 1;
    }

    pub fn end_block(&mut self, end: End, edges: impl IntoIterator<Item = Edge>) {
        let block = &mut self.function.blocks[self.block];
        (block.end, block.end_location) = (end, self.location);
        block.edges.clear();
        block.edges.extend(edges);
    }

    pub fn jump(&mut self, target: BlockId, args: &[Val]) {
        self.end_block(End::Jump, [Edge::to(target).with_args(args)]);
    }

    pub fn branch(&mut self, truth: Val, then: Edge, otherwise: Edge) {
        self.end_block(End::Branch(truth), [then, otherwise]);
    }

    /// Jumps to a new block and goes on there. Returns it, and its parameters, which start as `initial`.
    pub fn start_loop(&mut self, initial: &[Val]) -> (BlockId, SmallVec<[Val; 4]>) {
        let header = self.new_block();
        self.jump(header, initial);
        self.switch_to(header);
        (header, initial.iter().map(|&value| self.function.add_param(header, self.function.nodes[value].ty)).collect())
    }

    /// Goes back to `header` with `next` while `again` holds, and then goes on in a new block.
    pub fn repeat_while(&mut self, again: Val, header: BlockId, next: &[Val]) {
        let exit = self.new_block();
        self.branch(again, Edge::to(header).with_args(next), Edge::to(exit));
        self.switch_to(exit);
    }

    #[inline]
    pub fn emit(&mut self, node: Node) -> Val {
        self.place(node, None)
    }

    /// Puts an existing node at the end of the block, with new arguments. Returns it, or the value that replaces it.
    #[inline]
    pub fn emit_again(&mut self, value: Val, node: Node) -> Val {
        self.location = self.locations[value];
        self.place(node, Some(value))
    }

    fn place(&mut self, mut node: Node, existing: Option<Val>) -> Val {
        if let (Op::Native(opcode), true) = (node.op, self.keeps_natives_in_place) {
            node.op = Op::NativeEffect(opcode);
        }
        let mut entry = None;
        if node.op.is_pure() {
            if let Some(simpler) = self.fold(&mut node) {
                return simpler;
            }
            let index = recent_index(&node);
            if let Some(equal) = self.recent_at(index, &node) {
                return equal;
            }
            entry = Some(index);
        }
        let value = match existing {
            Some(value) => {
                self.facts[value] = self.facts[value].both(Facts::of(self, &node));
                self.nodes[value] = node;
                value
            }
            None => self.function.create(node, self.location),
        };
        if let Some(index) = entry {
            self.recent[index] = (self.stamp, value);
        }
        self.function.blocks[self.block].nodes.push(value);
        value
    }

    #[inline]
    fn recent_at(&self, index: usize, node: &Node) -> Option<Val> {
        let (stamp, value) = self.recent[index];
        (stamp == self.stamp && self.nodes[value] == *node).then_some(value)
    }

    /// A node equal to `node` that this block is known to have.
    pub(super) fn find_recent(&self, node: &Node) -> Option<Val> {
        self.recent_at(recent_index(node), node)
    }

    #[inline]
    pub fn leaf(&mut self, op: Op, ty: Ty, imm: i64) -> Val {
        let function = &mut self.function;
        *self.leaves.entry((op, ty, imm)).or_insert_with(|| function.create(Node::new(op, ty, []).with_imm(imm), None))
    }

    /// An integer, or the bits of a floating-point number.
    #[inline]
    pub fn int(&mut self, ty: Ty, value: i64) -> Val {
        self.leaf(Op::Const, ty, sign_extend(value, ty.bits()))
    }

    pub fn vector(&mut self, lane: Lane, bytes: [u8; VECTOR_BYTES]) -> Val {
        let literals = &mut self.function.tables.literals;
        let index = *self.literals.entry(bytes).or_insert_with(|| {
            literals.push(bytes);
            literals.len() as u32 - 1
        });
        self.leaf(Op::Literal(index), Ty::Vector(lane), 0)
    }

    /// A constant with these bits, in each lane if it is a vector.
    pub fn splat(&mut self, ty: Ty, bits: i64) -> Val {
        match ty.lane() {
            Some(lane) => self.vector(lane, std::array::from_fn(|index| bits.to_le_bytes()[index % lane.bytes()])),
            None if let Ty::Wide(lane) = ty => {
                let half = self.splat(Ty::Vector(lane), bits);
                self.join([half; 2])
            }
            None => self.int(ty, bits),
        }
    }

    pub fn zero(&mut self, ty: Ty) -> Val {
        self.splat(ty, 0)
    }

    pub fn undef(&mut self, ty: Ty) -> Val {
        self.leaf(Op::Undef, ty, 0)
    }

    /// `value`, or zero if it is undefined: something that is the same at each use.
    pub fn frozen(&mut self, value: Val) -> Val {
        if self.op(value) == Op::Undef { self.zero(self.ty(value)) } else { value }
    }

    pub fn symbol_id(&mut self, symbol: Symbol, is_local: bool) -> SymbolId {
        let symbols = &mut self.function.tables.symbols;
        *self.symbols.entry(symbol).or_insert_with(|| symbols.push(SymbolUse { symbol, is_local }))
    }

    pub fn symbol(&mut self, symbol: Symbol, is_local: bool) -> Val {
        let id = self.symbol_id(symbol, is_local);
        self.leaf(Op::Symbol(id), self.word, 0)
    }

    /// Equal calls of one symbol mostly get one number, and so become equal instructions.
    pub fn call(&mut self, callee: Val, info: CallInfo) {
        let (op, tables) = (self.op(callee), &mut self.function.tables);
        let id = match op {
            Op::Symbol(symbol) => {
                self.calls.resize(tables.symbols.len(), None);
                let equal = self.calls[symbol].filter(|&latest| tables.calls[latest] == info);
                *self.calls[symbol].insert(equal.unwrap_or_else(|| tables.calls.push(info)))
            }
            _ => tables.calls.push(info),
        };
        self.unary(Op::Call(id), Ty::Void, callee);
    }

    /// Returns the address of a new slot.
    pub fn new_slot(&mut self, size_bytes: u32, align: Align) -> Val {
        let slot = self.tables.slots.push(Slot { size_bytes, align });
        self.slot_address(slot, 0)
    }

    /// The address of one vector's worth of stack, for any sequence that is done with it when it ends.
    pub fn scratch_slot(&mut self) -> Val {
        if self.scratch_slot == Val::NONE {
            self.scratch_slot = self.new_slot(VECTOR_BYTES as u32, Align::from_bytes(8).expect("a power of two"));
        }
        self.scratch_slot
    }

    pub fn slot_address(&mut self, slot: SlotId, offset: u32) -> Val {
        self.leaf(Op::Slot(slot), self.word, offset.into())
    }

    #[inline]
    pub fn unary(&mut self, op: Op, ty: Ty, value: Val) -> Val {
        self.emit(Node::new(op, ty, [value]))
    }

    /// The result has the type of `lhs`.
    #[inline]
    pub fn binary(&mut self, op: Op, lhs: Val, rhs: Val) -> Val {
        self.emit(Node::new(op, self.ty(lhs), [lhs, rhs]))
    }

    #[inline]
    pub fn binary_imm(&mut self, op: Op, lhs: Val, rhs: i64) -> Val {
        let rhs = self.splat(self.ty(lhs), rhs);
        self.binary(op, lhs, rhs)
    }

    #[inline]
    pub fn offset(&mut self, address: Val, bytes: i64) -> Val {
        if bytes == 0 { address } else { self.binary_imm(Op::Add, address, bytes) }
    }

    pub fn negate(&mut self, value: Val) -> Val {
        let zero = self.zero(self.ty(value));
        self.binary(Op::Sub, zero, value)
    }

    /// The opposite of a truth value.
    pub fn not(&mut self, truth: Val) -> Val {
        self.binary_imm(Op::Xor, truth, 1)
    }

    pub fn compare(&mut self, predicate: IntPredicate, lhs: Val, rhs: Val) -> Val {
        self.emit(Node::new(Op::Compare(predicate), Ty::BOOL, [lhs, rhs]))
    }

    pub fn compare_imm(&mut self, predicate: IntPredicate, lhs: Val, rhs: i64) -> Val {
        let rhs = self.int(self.ty(lhs), rhs);
        self.compare(predicate, lhs, rhs)
    }

    pub fn select(&mut self, truth: Val, then: Val, otherwise: Val) -> Val {
        self.emit(Node::new(Op::Select, self.ty(then), [truth, then, otherwise]))
    }

    pub fn bitcast(&mut self, ty: Ty, value: Val) -> Val {
        if self.ty(value) == ty { value } else { self.unary(Op::Bitcast, ty, value) }
    }

    pub fn join(&mut self, halves: [Val; 2]) -> Val {
        let ty = Ty::Wide(self.ty(halves[0]).lane().expect("a vector"));
        if halves.iter().all(|&half| self.op(half) == Op::Undef) {
            self.undef(ty)
        } else {
            self.emit(Node::new(Op::Join, ty, halves))
        }
    }

    pub fn halves(&mut self, wide: Val) -> [Val; 2] {
        let Ty::Wide(lane) = self.ty(wide) else { unreachable!("a wide register") };
        [0, 1].map(|index| self.unary(Op::Half(index), Ty::Vector(lane), wide))
    }

    /// The wide value whose halves these are, in order.
    pub fn split_from(&self, [low, high]: [Val; 2]) -> Option<Val> {
        self.as_unary(low, Op::Half(0)).filter(|&wide| self.as_unary(high, Op::Half(1)) == Some(wide))
    }

    /// Extends the low `bits` of an integer over the rest of it.
    #[inline]
    pub fn extend_low(&mut self, value: Val, bits: u32, signed: bool) -> Val {
        let ty = self.ty(value);
        match signed {
            _ if bits >= ty.bits() => value,
            true => self.unary(Op::SignExtendLow(bits as u8), ty, value),
            false if self.fits_unsigned(value, bits) => value,
            false => self.binary_imm(Op::And, value, low_mask(bits) as i64),
        }
    }

    /// Converts between the integer types.
    #[inline]
    pub fn resize(&mut self, ty: Ty, value: Val, signed: bool) -> Val {
        match (self.ty(value), ty) {
            (Ty::I32, Ty::I64) => self.unary(if signed { Op::SExt } else { Op::ZExt }, ty, value),
            (Ty::I64, Ty::I32) => self.unary(Op::Trunc, ty, value),
            _ => value,
        }
    }

    /// An ordinary load that assumes no alignment.
    pub fn load(&mut self, ty: Ty, bytes: u32, address: Val) -> Val {
        self.unary(Op::Load(Access::plain(Align::ONE), bytes as u8), ty, address)
    }

    /// An ordinary store that assumes no alignment.
    pub fn store(&mut self, bytes: u32, address: Val, value: Val) {
        self.emit(Node::new(Op::Store(Access::plain(Align::ONE), bytes as u8), Ty::Void, [address, value]));
    }
}

#[inline]
fn recent_index(node: &Node) -> usize {
    let [a, b, _] = node.args;
    FxBuildHasher.hash_one((std::mem::discriminant(&node.op), u64::from(a.0) << 32 | u64::from(b.0))) as usize
        % RECENT_NODES
}

//! Stack memory: allocas, temporaries, and the guard that detects an overrun.

use palisade_ir::{Access, Align, AttrKind, IntPredicate};

use super::*;
use crate::fragment::Symbol;

/// The most that one function's fixed frame may take, so that every offset in it fits a displacement.
pub const FRAME_LIMIT_BYTES: u64 = 0x7e00_0000;
pub const PAGE_BYTES: u32 = 4096;

impl Lowerer<'_> {
    pub(super) fn alloca(&mut self, block: BlockId, allocated: Type, align: Align, count: Value) -> Result<Lowered> {
        if self.module.types.as_vector(allocated).is_some_and(|vector| vector.scalable) {
            return Err(Error::unsupported("a scalable vector is not supported"));
        }
        let (count, size) = (self.value(count)?, self.size_of(allocated));
        let count = self.as_word(&count, false);
        let address = match self.b.unsigned_constant(count).filter(|_| block == self.body.layout[0]) {
            Some(count) => self.fixed_allocation(size.saturating_mul(count), align),
            None => {
                let size = self.b.binary_imm(Op::Mul, count, size as i64);
                self.dynamic_allocation(size, align)
            }
        };
        Ok(Lowered::one(Type::PTR, address))
    }

    pub(super) fn allocates_at_run_time(&self) -> bool {
        let body = self.body;
        let is_dynamic = |block: BlockId, inst: InstId| {
            let is_number = |count: &Value| {
                count.as_constant().is_some_and(|count| self.module.constants[count].as_unsigned().is_some())
            };
            matches!(body.insts[inst].op, ir::Op::Alloca { .. })
                && (block != body.layout[0] || !is_number(&body.operands(inst)[0]))
        };
        body.layout.iter().any(|&block| body.blocks[block].insts.iter().any(|&inst| is_dynamic(block, inst)))
    }

    /// The address of an alloca that shares its slot with others.
    pub(super) fn shared_allocation(&mut self, block: BlockId, alloca: InstId) -> Option<Val> {
        let index = *self.frame.sharing.group_of.get(&alloca).filter(|_| block == self.body.layout[0])?;
        let lifetime::Group { size_bytes, align, address, .. } = self.frame.sharing.groups[index];
        let address = address.unwrap_or_else(|| self.fixed_allocation(size_bytes, align));
        self.frame.sharing.groups[index].address = Some(address);
        Some(address)
    }

    /// The frame is never realigned. A slot that wants more than the stack gives is padded, and its address rounded.
    fn fixed_allocation(&mut self, size_bytes: u64, align: Align) -> Val {
        let word = Align::from_bytes(self.b.word.bytes().into()).expect("a word");
        let given = align.min(if self.b.tables.traits.has_misaligned_frame { word } else { self.isa.stack_align() });
        let padding = align.bytes() - given.bytes();
        let size_bytes = size_bytes.max(1).saturating_add(padding);
        self.frame.fixed_bytes = self.frame.fixed_bytes.saturating_add(size_bytes).saturating_add(given.bytes());
        if self.frame.fixed_bytes > FRAME_LIMIT_BYTES {
            return self.refuse(format_args!("a stack frame of over {FRAME_LIMIT_BYTES} bytes"), Type::PTR).parts[0];
        }
        let slot = self.b.new_slot(size_bytes as u32, given);
        let last = self.b.offset(slot, padding as i64);
        if padding == 0 { slot } else { self.b.binary_imm(Op::And, last, -(align.bytes() as i64)) }
    }

    /// The address of a new slot for one value of type `ty`.
    pub(super) fn temporary(&mut self, ty: Type) -> Val {
        let align = self.module.layout(ty).map_or(Align::ONE, |layout| layout.preferred_align);
        self.fixed_allocation(self.size_of(ty), align)
    }

    /// The address of a temporary copy of `value`.
    pub(super) fn in_memory(&mut self, value: &Lowered) -> Val {
        let address = self.temporary(value.ty);
        self.store_plain(value, address);
        address
    }

    /// The outgoing area moves down with the stack pointer, so the new block starts above it.
    fn dynamic_allocation(&mut self, size: Val, align: Align) -> Val {
        let (top, outgoing) = (self.stack_pointer(), self.b.emit(Node::new(Op::OutgoingBytes, self.b.word, [])));
        let end = self.b.binary(Op::Add, top, outgoing);
        let start = self.b.binary(Op::Sub, end, size);
        let start = self.b.binary_imm(Op::And, start, -(align.max(self.isa.stack_align()).bytes() as i64));
        let bottom = self.b.binary(Op::Sub, start, outgoing);
        if self.b.tables.traits.probes_stack {
            self.probe_down_to(top, bottom);
        }
        self.lower_stack_pointer(top, bottom);
        start
    }

    /// Touches every page from `top` down to `bottom`, in order, so that none of them can skip a guard page.
    fn probe_down_to(&mut self, top: Val, bottom: Val) {
        let (header, state) = self.b.start_loop(&[top]);
        let lower = self.b.offset(state[0], -i64::from(PAGE_BYTES));
        let is_above = self.b.compare(IntPredicate::Ugt, lower, bottom);
        let next = self.b.select(is_above, lower, bottom);
        self.set_stack_pointer(next);
        self.load(Type::I8, next, VOLATILE);
        self.b.repeat_while(is_above, header, &[next]);
    }

    pub(super) fn stack_pointer(&mut self) -> Val {
        self.b.emit(Node::new(Op::StackPointer, self.b.word, []))
    }

    pub(super) fn set_stack_pointer(&mut self, address: Val) {
        self.b.tables.traits.moves_stack_pointer = true;
        self.b.tables.traits.needs_frame_pointer = true;
        self.b.unary(Op::SetStackPointer, Ty::Void, address);
    }

    /// The frame pointer of the function `depth` calls up.
    pub(super) fn frame_pointer(&mut self, depth: u64) -> Val {
        /// Keeps the code for one intrinsic small.
        const DEPTH_LIMIT: u64 = 1024;
        if depth > DEPTH_LIMIT {
            return self.refuse(format_args!("a frame more than {DEPTH_LIMIT} calls up"), Type::PTR).parts[0];
        }
        self.b.tables.traits.needs_frame_pointer = true;
        self.b.tables.traits.needs_frame_address = true;
        let own = self.b.emit(Node::new(Op::FramePointer, self.b.word, []));
        (0..depth).fold(own, |frame, _| self.load_plain(Type::PTR, frame).parts[0])
    }

    /// Where the return address of the function `depth` calls up is kept: just above its saved frame pointer.
    pub(super) fn return_address_place(&mut self, depth: u64) -> Val {
        let frame = self.frame_pointer(depth);
        self.b.offset(frame, self.b.word.bytes().into())
    }

    /// Stores the guard, if the function asks for one and has something on its stack that could be overrun.
    pub(super) fn place_stack_guard(&mut self, attributes: &ir::AttrSetData) {
        let body = self.body;
        let is_exposed = |inst: InstId| match body.insts[inst].op {
            ir::Op::Alloca { allocated, .. } => {
                attributes.has(AttrKind::SspStrong)
                    || self.module.types.is_aggregate(allocated)
                    || body.operands(inst)[0].as_constant().and_then(|c| self.module.constants[c].as_signed())
                        != Some(1)
            }
            _ => false,
        };
        let asks = attributes.has(AttrKind::Ssp) || attributes.has(AttrKind::SspStrong);
        if attributes.has(AttrKind::SspReq) || (asks && body.all_insts().any(is_exposed)) {
            let slot = self.temporary(Type::PTR);
            self.b.tables.traits.guard = Some(SlotId(self.b.tables.slots.len() as u32 - 1));
            let guard = self.required(Primitive::StackGuard, self.b.word, &[]);
            self.store(&Lowered::one(Type::PTR, guard), slot, VOLATILE);
        }
    }

    pub(super) fn check_stack_guard(&mut self) {
        let Some(slot) = self.b.tables.traits.guard else { return };
        let (slot, guard) = (self.b.slot_address(slot, 0), self.required(Primitive::StackGuard, self.b.word, &[]));
        let stored = self.load(Type::PTR, slot, VOLATILE).parts[0];
        let is_intact = self.b.compare(IntPredicate::Eq, stored, guard);
        let (intact, smashed) = (self.b.new_block(), self.b.new_block());
        self.b.branch(is_intact, Edge::to(intact), Edge::to(smashed));
        self.b.switch_to(smashed);
        self.runtime_call("__stack_chk_fail", Type::VOID, &[]);
        self.b.switch_to(intact);
    }

    pub(super) fn runtime_symbol(&mut self, name: &'static str) -> Val {
        self.b.symbol(Symbol::Runtime(name), false)
    }
}

pub(super) const VOLATILE: Access = Access { volatile: true, ..Access::plain(Align::ONE) };

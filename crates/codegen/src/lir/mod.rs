//! Low-level IR: SSA in which every value fits one register and the calling convention is explicit.
//!
//! Lowering removes all that is hard about LLVM IR (aggregates, odd and wide integers, vectors that the machine
//! lacks, switches, intrinsics), so that the optimiser and each target's selector see only what is here.
//! Blocks take parameters in place of phis, and a block's way out is a field and not a node.

mod builder;
mod divide;
mod facts;
mod fold;
mod node;
mod print;
mod ty;

pub use builder::Builder;
pub use divide::reciprocal;
pub use facts::Facts;
pub use node::*;
pub use palisade_ir::BlockId;
use palisade_ir::{Align, LocationId, Table};
use smallvec::SmallVec;
pub use ty::*;

use crate::assembly::Statement;
use crate::fragment::{Clause, Symbol};
use crate::variables::{Note, Subject};
use crate::{Clearing, RegSet};

pub const ENTRY: BlockId = BlockId(0);

#[derive(Default)]
pub struct Function {
    pub nodes: Table<Val, Node>,
    pub facts: Table<Val, Facts>,
    pub locations: Table<Val, Option<LocationId>>,
    pub blocks: Table<BlockId, Block>,
    pub tables: Tables,
}

/// What nodes, and later machine instructions, refer to by index.
#[derive(Default)]
pub struct Tables {
    pub slots: Table<SlotId, Slot>,
    pub symbols: Table<SymbolId, SymbolUse>,
    pub calls: Table<CallId, CallInfo>,
    pub literals: Vec<[u8; VECTOR_BYTES]>,
    /// For each entry of each jump table, the position of an edge among its block's edges.
    pub jump_tables: Vec<Vec<u32>>,
    /// The IR block that each edge of the one [`End::Indirect`] stands for.
    pub indirect_targets: Vec<BlockId>,
    /// With several `indirectbr`s, each is a switch, and the address of the n-th of these is the function's plus n.
    pub numbered_targets: Vec<BlockId>,
    /// Under `--jump-tables`, from selection on: the addresses that the code loads from its table.
    pub table: Vec<(SymbolId, i64)>,
    /// Those of them that are only called.
    pub call_slots: Vec<u32>,
    pub handlers: Vec<Handler>,
    pub subjects: Vec<Subject>,
    /// In the order of lowering; from selection on, by block.
    pub notes: Vec<Note>,
    pub statements: Vec<Statement>,
    pub traits: Traits,
}

/// What the frame and the allocator must know about the function as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub needs_frame_pointer: bool,
    pub moves_stack_pointer: bool,
    /// It calls `setjmp` or the like, so a slot may be read again long after its last use.
    pub returns_twice: bool,
    /// Its inline assembly has labels, so no block may be copied.
    pub defines_labels: bool,
    /// A call has `nomerge`, so no code may be shared.
    pub forbids_merging: bool,
    pub no_red_zone: bool,
    pub probes_stack: bool,
    pub prefers_size: bool,
    /// The caller may have aligned the stack to no more than a word, and so the slots are too.
    pub has_misaligned_frame: bool,
    pub marks: Marks,
    /// It is unoptimised and has debug information, so its code should follow its source line by line.
    pub is_for_debugging: bool,
    /// The slot that must lie between all others and the return address.
    pub guard: Option<SlotId>,
    /// The registers that the caller expects to find unchanged.
    pub preserved: RegSet,
    /// The room below the incoming arguments in which it stores argument registers.
    pub home_bytes: u32,
    pub clearing: Clearing,
    /// Those that may hold arguments on entry, whether or not they are used.
    pub argument_regs: RegSet,
    /// It asks for the frame pointer, and so may reach any slot without naming it.
    pub needs_frame_address: bool,
    /// Set by selection.
    pub has_wide_values: bool,
    pub uses_extended_unit: bool,
    /// How many results it returns on that unit's stack.
    pub extended_results: u8,
}

/// What the encoder adds for the processor's checks of control flow, and for tracers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// Each place that an indirect branch may reach says so.
    pub branch_targets: bool,
    /// The function's start is such a place.
    pub entry: bool,
    /// Return addresses have a second stack, which a long jump must unwind too.
    pub shadow_stack: bool,
    /// It calls `__fentry__` before it has a frame.
    pub calls_tracer: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size_bytes: u32,
    pub align: Align,
}

#[derive(Clone, Copy, Debug)]
pub struct SymbolUse {
    pub symbol: Symbol,
    /// Whether its distance from the code is fixed at link time.
    pub is_local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallInfo {
    /// The number of `Pass` nodes that belong to the call.
    pub passed: u32,
    pub clobbers: RegSet,
    pub is_tail: bool,
    pub may_unwind: bool,
    /// A long jump may come back to its end.
    pub returns_twice: bool,
    /// The callee need not be marked as a branch target.
    pub is_untracked: bool,
    /// For the call that ends an [`End::Invoke`] block, an entry of [`Tables::handlers`].
    pub handler: Option<u32>,
    pub callee: Option<Symbol>,
    pub residue: Residue,
}

impl CallInfo {
    pub fn new(callee: Option<Symbol>, clobbers: RegSet) -> Self {
        let residue = Residue::Registers;
        Self {
            passed: 0,
            clobbers,
            is_tail: false,
            may_unwind: false,
            returns_twice: false,
            is_untracked: false,
            handler: None,
            callee,
            residue,
        }
    }
}

/// Where a callee may leave the secrets that it was given, as far as its caller answers for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Residue {
    Only(RegSet),
    /// In any that it clobbers.
    Registers,
    RegistersAndStack,
}

/// What a `landingpad` catches.
#[derive(Clone, Debug)]
pub struct Handler {
    pub cleanup: bool,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: SmallVec<[Val; 4]>,
    pub nodes: Vec<Val>,
    pub end: End,
    pub end_location: Option<LocationId>,
    pub edges: SmallVec<[Edge; 2]>,
    /// The input says that the block seldom runs.
    pub is_cold: bool,
    /// The input gives the weights of the edges, so no guess overrides them.
    pub has_weights: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum End {
    /// No way on: the last node leaves the function, or this place is never reached.
    #[default]
    Exit,
    Jump,
    /// Takes the first edge if the truth value is 1.
    Branch(Val),
    /// Indexes an entry of [`Tables::jump_tables`] by a word that is in range.
    Table(Val, u32),
    Indirect(Val),
    /// The last node is a call. It returns along the first edge and unwinds along the second, and each of them is
    /// the only edge into its target.
    Invoke,
}

impl End {
    #[inline]
    pub fn operand(mut self) -> Option<Val> {
        self.operand_mut().copied()
    }

    #[inline]
    pub fn operand_mut(&mut self) -> Option<&mut Val> {
        match self {
            Self::Branch(value) | Self::Table(value, _) | Self::Indirect(value) => Some(value),
            Self::Exit | Self::Jump | Self::Invoke => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: BlockId,
    /// How likely the edge is, in proportion to the block's other edges.
    pub weight: f32,
    pub args: SmallVec<[Val; 4]>,
}

impl Edge {
    pub fn to(target: BlockId) -> Self {
        Self { target, weight: 1.0, args: SmallVec::new() }
    }

    #[must_use]
    pub fn with_args(self, args: &[Val]) -> Self {
        Self { args: args.into(), ..self }
    }

    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

impl Tables {
    pub fn new_symbol(&mut self, symbol: Symbol, is_local: bool) -> SymbolId {
        self.symbols.push(SymbolUse { symbol, is_local })
    }

    pub fn new_table_entry(&mut self, symbol: SymbolId, offset: i64) -> u32 {
        self.table.push((symbol, offset));
        self.table.len() as u32 - 1
    }

    pub fn new_call_slot(&mut self, callee: SymbolId) -> u32 {
        self.call_slots.push(self.table.len() as u32);
        self.new_table_entry(callee, 0)
    }

    /// Whether a call must take the symbol's address from the GOT. A stub may bind it lazily, and the dynamic linker
    /// would then leave the registers on the stack.
    pub fn avoids_stub(&self, symbol: SymbolId) -> bool {
        !self.symbols[symbol].is_local && self.traits.clearing.contains(Clearing::EXIT_STACK)
    }

    /// The positions of a block's debug notes, once they are sorted.
    pub fn notes_of(&self, block: BlockId) -> std::ops::Range<usize> {
        self.notes.partition_point(|note| note.block < block)..self.notes.partition_point(|note| note.block <= block)
    }
}

impl Block {
    /// The values that the block's end and its edges use.
    pub fn end_uses(&self) -> impl Iterator<Item = Val> {
        self.end.operand().into_iter().chain(self.edges.iter().flat_map(|edge| edge.args.iter().copied()))
    }

    pub fn end_uses_mut(&mut self) -> impl Iterator<Item = &mut Val> {
        self.end.operand_mut().into_iter().chain(self.edges.iter_mut().flat_map(|edge| edge.args.iter_mut()))
    }
}

impl Function {
    #[inline]
    pub fn ty(&self, value: Val) -> Ty {
        self.nodes[value].ty
    }

    #[inline]
    pub fn op(&self, value: Val) -> Op {
        self.nodes[value].op
    }

    /// The value of an integer constant, sign-extended.
    #[inline]
    pub fn constant(&self, value: Val) -> Option<i64> {
        let node = &self.nodes[value];
        (matches!(node.op, Op::Const) && node.ty.is_int()).then_some(node.imm)
    }

    #[inline]
    pub fn unsigned_constant(&self, value: Val) -> Option<u64> {
        Some(self.constant(value)? as u64 & low_mask(self.ty(value).bits()))
    }

    /// The bytes of a vector constant.
    pub fn literal(&self, value: Val) -> Option<[u8; VECTOR_BYTES]> {
        if let Op::Literal(index) = self.op(value) { Some(self.tables.literals[index as usize]) } else { None }
    }

    /// The two arguments of `value`, if it is an `op`.
    #[inline]
    pub fn as_binary(&self, value: Val, op: Op) -> Option<(Val, Val)> {
        let node = &self.nodes[value];
        (node.op == op).then_some((node.args[0], node.args[1]))
    }

    #[inline]
    pub fn as_unary(&self, value: Val, op: Op) -> Option<Val> {
        self.as_binary(value, op).map(|args| args.0)
    }

    /// `(x, c)` if `value` is `op x, c` with a constant `c`.
    #[inline]
    pub fn with_constant(&self, value: Val, op: Op) -> Option<(Val, i64)> {
        let (lhs, rhs) = self.as_binary(value, op)?;
        Some((lhs, self.constant(rhs)?))
    }

    /// Makes a node that is in no block yet.
    #[inline]
    pub fn create(&mut self, node: Node, location: Option<LocationId>) -> Val {
        let facts = Facts::of(self, &node);
        self.facts.push(facts);
        self.locations.push(location);
        self.nodes.push(node)
    }

    pub fn add_param(&mut self, block: BlockId, ty: Ty) -> Val {
        let param = self.create(Node::new(Op::Param, ty, []), None);
        self.blocks[block].params.push(param);
        param
    }
}

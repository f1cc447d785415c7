//! Machine IR: a target's instructions, in SSA until registers are assigned.
//!
//! An instruction lists every register that it reads or writes as an operand, and the roles of the operands are all
//! that the allocator knows about it. Blocks and virtual registers keep the numbers that they had in low-level IR.

use std::fmt;

use palisade_ir::{LocationId, Table};
use smallvec::SmallVec;

use crate::fragment::UnwindStep;
use crate::frame::Frame;
use crate::lir::{BlockId, CallInfo, Edge, SlotId, Tables, Ty, Val};
use crate::{Reg, RegClass, RegSet, Target};

pub struct Function<T: Target> {
    pub blocks: Table<BlockId, Block<T::Op>>,
    /// The blocks that are in the function. Once they are placed, this is the order of the code.
    pub order: Vec<BlockId>,
    pub operands: Vec<Operand>,
    pub vregs: Table<Val, VirtualReg>,
    /// The instructions that make constants. Each has one operand, its result.
    pub constants: Vec<T::Op>,
    pub tables: Tables,
    /// The slots that hold spilled values, each with the first and last position at which it matters.
    pub spills: Vec<(SlotId, u32, u32)>,
    pub frame: Frame,
    pub is_allocated: bool,
    spare_lists: Vec<Vec<Inst<T::Op>>>,
}

#[derive(Clone, Copy, Debug)]
pub struct VirtualReg {
    pub ty: Ty,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Computed,
    /// Made wherever it is needed, by an entry of [`Function::constants`]. No instruction defines it.
    Constant(u32),
    /// Likewise, but an [`Op::Available`] marks the point from which it may stay in a register across blocks.
    Pinned(u32),
    /// Any register holds it.
    Undefined,
}

impl Origin {
    /// Whether it has a definition, and so can be live from one block to the next.
    #[inline]
    pub fn is_defined(self) -> bool {
        matches!(self, Self::Computed | Self::Pinned(_))
    }
}

#[derive(Clone, Debug)]
pub struct Block<X> {
    /// The last one decides the way on.
    pub insts: Vec<Inst<X>>,
    pub params: SmallVec<[Val; 4]>,
    /// Their weights are probabilities.
    pub edges: SmallVec<[Edge; 2]>,
    pub frequency: f32,
    /// Blocks of lower rank came earlier in the input.
    pub rank: u32,
    /// The frame is set up when the block starts.
    pub has_frame: bool,
}

impl<X> Block<X> {
    /// The number of instructions that have code; any large number for a long block, without counting them.
    pub fn code_len(&self) -> usize {
        if self.insts.len() > 256 { usize::MAX } else { self.insts.iter().filter(|inst| inst.op.has_code()).count() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst<X> {
    pub op: Op<X>,
    pub operands: Span,
    /// Registers that it overwrites after reading its operands, besides its results.
    pub clobbers: RegSet,
    pub location: Option<LocationId>,
}

/// A run of [`Function::operands`]. Results come first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Op<X> {
    /// Defines what is already in a fixed register. No code.
    Receive,
    /// See [`Origin::Pinned`]. No code.
    Available,
    /// `[to, from]`
    Copy(Ty),
    Spill(Ty, SlotId),
    Reload(Ty, SlotId),
    /// Takes the first edge. A second edge is where the call before it unwinds to.
    Jump,
    /// Takes the first edge if the target's condition of this number holds, and otherwise the second.
    Branch(u8),
    /// Tells the unwinder what the instruction before it did to the frame. No code.
    Unwind(UnwindStep),
    /// An entry of [`Tables::notes`] takes effect. No code.
    Note(u32),
    /// The frame is in this state from here on. No code.
    Frame(FrameState),
    Target(X),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameState {
    Closed,
    Opening,
    Open,
    Closing,
}

impl<X> Op<X> {
    pub fn has_code(&self) -> bool {
        !matches!(self, Self::Receive | Self::Available | Self::Unwind(_) | Self::Note(_) | Self::Frame(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub vreg: Val,
    /// Meaningful from the start if the role is `FIXED`, and otherwise once registers are assigned.
    pub reg: Reg,
    pub role: Role,
}

bitflags::bitflags! {
    /// The empty role is a plain use.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Role: u16 {
        const RESULT = 1 << 0;
        const FIXED = 1 << 1;
        /// On a result: it shares its register with the next operand.
        const TIED = 1 << 2;
        /// On a result: it is written before the uses are read.
        const EARLY = 1 << 3;
        /// On a tied result: the next two operands may trade places.
        const COMMUTES = 1 << 4;
        /// The instruction may be able to read this use straight from its spill slot.
        const MAY_FOLD = 1 << 5;
        /// It does.
        const FOLDED = 1 << 6;
        /// The two registers of an address.
        const BASE = 1 << 7;
        const INDEX = 1 << 8;
        /// The encoding does not name it.
        const IMPLICIT = 1 << 9;
        /// On a spill: it is not needed if the value is stored where it is defined.
        const TENTATIVE = 1 << 10;
    }
}

impl Operand {
    #[inline]
    pub const fn new(vreg: Val, role: Role) -> Self {
        Self { vreg, reg: Reg::new(RegClass::Int, 0), role }
    }

    #[inline]
    pub const fn used(vreg: Val) -> Self {
        Self::new(vreg, Role::empty())
    }

    #[inline]
    pub const fn result(vreg: Val) -> Self {
        Self::new(vreg, Role::RESULT)
    }

    /// An operand of an instruction that is made after allocation.
    #[inline]
    pub const fn physical(reg: Reg, role: Role) -> Self {
        Self { vreg: Val::NONE, reg, role }
    }

    /// Fixes the operand to a register that the instruction implies.
    #[inline]
    #[must_use]
    pub const fn in_reg(self, reg: Reg) -> Self {
        Self { vreg: self.vreg, reg, role: self.role.union(Role::FIXED).union(Role::IMPLICIT) }
    }

    #[inline]
    pub const fn is_result(self) -> bool {
        self.role.contains(Role::RESULT)
    }
}

impl<T: Target> Default for Function<T> {
    fn default() -> Self {
        let (blocks, order, operands, vregs, constants, tables, spills, frame, is_allocated, spare_lists) =
            Default::default();
        Self { blocks, order, operands, vregs, constants, tables, spills, frame, is_allocated, spare_lists }
    }
}

impl<T: Target> Function<T> {
    /// Empties the function, keeping its storage.
    pub fn clear(&mut self) {
        self.spare_lists.extend(self.blocks.iter_mut().map(|block| std::mem::take(&mut block.insts)));
        self.blocks.clear();
        self.order.clear();
        self.operands.clear();
        self.vregs.clear();
        self.constants.clear();
        self.spills.clear();
        self.is_allocated = false;
    }

    /// Makes an empty block that is not yet in [`Self::order`].
    pub fn new_block(&mut self, frequency: f32, rank: u32) -> BlockId {
        let mut insts = self.spare_lists.pop().unwrap_or_default();
        insts.clear();
        self.blocks.push(Block {
            insts,
            params: SmallVec::new(),
            edges: SmallVec::new(),
            frequency,
            rank,
            has_frame: false,
        })
    }

    /// Puts a block that only jumps on an edge, and returns it.
    pub fn split_edge(&mut self, from: BlockId, index: usize) -> BlockId {
        let source = &self.blocks[from];
        let middle = self.new_block(source.frequency * source.edges[index].weight, source.rank);
        let edge = &mut self.blocks[from].edges[index];
        let onward = std::mem::replace(edge, Edge::to(middle).with_weight(edge.weight)).with_weight(1.0);
        let jump = self.inst(Op::Jump, &[]);
        self.blocks[middle].insts.push(jump);
        self.blocks[middle].edges.push(onward);
        self.order.push(middle);
        middle
    }

    /// Makes an instruction that is in no block yet.
    #[inline]
    pub fn inst(&mut self, op: Op<T::Op>, operands: &[Operand]) -> Inst<T::Op> {
        let start = self.operands.len() as u32;
        self.operands.extend(operands.iter().copied());
        Inst { op, operands: Span { start, end: self.operands.len() as u32 }, clobbers: RegSet::EMPTY, location: None }
    }

    #[inline]
    pub fn operands(&self, inst: &Inst<T::Op>) -> &[Operand] {
        &self.operands[inst.operands.range()]
    }

    #[inline]
    pub fn class(&self, vreg: Val) -> RegClass {
        self.vregs[vreg].ty.class()
    }

    /// Every register that an allocated instruction changes.
    pub fn written_regs(&self, inst: &Inst<T::Op>) -> RegSet {
        self.operands(inst).iter().filter(|operand| operand.is_result()).map(|operand| operand.reg).collect::<RegSet>()
            | inst.clobbers
    }

    /// For a call or a tail call.
    pub fn call_info(&self, inst: &Inst<T::Op>) -> Option<&CallInfo> {
        let Op::Target(op) = &inst.op else { return None };
        Some(&self.tables.calls[T::call_of(op)?])
    }

    /// An instruction as a line of a dump.
    pub fn spell(&self, inst: &Inst<T::Op>) -> String {
        let listed = |is_result: bool| {
            let operands = self.operands(inst).iter();
            let shown =
                operands.filter(|operand| operand.is_result() == is_result && !operand.role.contains(Role::FOLDED));
            shown.map(|operand| self.spell_operand(operand)).collect::<Vec<_>>().join(", ")
        };
        let op = match &inst.op {
            Op::Target(op) => op.to_string(),
            Op::Branch(condition) => format!("branch {}", T::condition_name(*condition)),
            op => format!("{op:?}").to_lowercase(),
        };
        let results = listed(true);
        format!("{results}{}{op} {}", if results.is_empty() { "" } else { " = " }, listed(false)).trim_end().to_owned()
    }

    fn spell_operand(&self, operand: &Operand) -> String {
        let (reg, vreg) = (T::reg_name(operand.reg), operand.vreg);
        let text = match (self.is_allocated, operand.role.contains(Role::FIXED)) {
            (true, _) => reg.to_owned(),
            (false, true) => format!("{vreg:?}:{reg}"),
            (false, false) => format!("{vreg:?}"),
        };
        match operand.role {
            role if role.contains(Role::BASE) => format!("base {text}"),
            role if role.contains(Role::INDEX) => format!("index {text}"),
            _ => text,
        }
    }
}

impl<T: Target> fmt::Display for Function<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = |values: &[Val]| values.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(", ");
        for &id in &self.order {
            let block = &self.blocks[id];
            writeln!(f, "{id:?}({}):  ; runs {:.3}", values(&block.params), block.frequency)?;
            for inst in block.insts.iter().filter(|inst| !matches!(inst.op, Op::Frame(_))) {
                writeln!(f, "  {}", self.spell(inst))?;
            }
            for edge in &block.edges {
                writeln!(f, "  -> {:?}({})", edge.target, values(&edge.args))?;
            }
        }
        Ok(())
    }
}

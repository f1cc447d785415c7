//! The x86-64 target, with the System V ABI. Internal to Palisade: use the `palisade` crate.

mod abi;
mod assembly;
mod edit;
mod emit;
mod encode;
mod features;
mod frame;
mod intrinsic;
mod microsoft;
mod op;
mod peephole;
mod primitive;
mod quadruple;
mod regs;
mod relax;
mod rows;
mod sandbox;
mod select;
#[cfg(test)]
mod tests;
mod upper;

use std::ops::Range;

use palisade_codegen::edit::{Code, Snippet};
use palisade_codegen::fragment::Fragment;
use palisade_codegen::isa::{Abilities, ArgumentSummary, Extended, Piece, Primitive};
use palisade_codegen::lir::{self, BlockId, Builder, SlotId, Ty, Val};
use palisade_codegen::select::Selector;
use palisade_codegen::{Isa, Kind, Options, Reg, RegSet, Target, mir};
use palisade_ir::{Align, AttrSetData, Body, CallingConvention, Error, Module, Result};

use crate::features::Features;
use crate::op::{Base, Cond, Memory, Op};
use crate::rows::Opcode;
use crate::select::Rules;

pub use crate::intrinsic::is_lacking;

/// x86-64 with the features that one function may use.
#[derive(Clone, Copy)]
pub struct X86_64 {
    features: Features,
}

type Function = mir::Function<X86_64>;
type Inst = mir::Inst<Op>;

impl Target for X86_64 {
    type Op = Op;

    const WORD: Ty = Ty::I64;

    const FRAME_POINTER: Reg = regs::RBP;
    const ENTRY_DEPTH_BYTES: u32 = frame::RETURN_ADDRESS_DEPTH;
    const SPARE: RegSet = RegSet::EMPTY;
    const LINK: RegSet = RegSet::EMPTY;

    fn check_module(module: &Module) -> Result<()> {
        let layout = module.data_layout();
        match (layout.big_endian, layout.pointer(0)) {
            (true, _) => Err(Error::unsupported("a big-endian data layout is not supported on x86-64")),
            (_, pointer) if (pointer.size_bits, pointer.index_bits) == (64, 64) => Ok(()),
            _ => {
                Err(Error::unsupported("a data layout whose pointers are not 64 bits wide is not supported on x86-64"))
            }
        }
    }

    fn for_function(module: &Module, attributes: &AttrSetData, options: &Options) -> Result<Self> {
        let text = |key| attributes.string(&module.names, key).unwrap_or_default();
        let mut features = Features::parse(text("target-cpu"), text("target-features"))?;
        features.set(Features::SANDBOX, options.sandbox);
        features.set(Features::JUMP_TABLES, options.jump_tables);
        Ok(Self { features })
    }

    fn allocatable(&self) -> RegSet {
        RegSet::ALL - regs::RSP - self.features.contains(Features::SANDBOX).then_some(sandbox::BASE)
    }

    fn clears_upper_half(node: &lir::Node) -> bool {
        !matches!(node.op, lir::Op::AtomicRmw(..) | lir::Op::CompareExchange(..) | assembly::OPAQUE)
    }

    fn select(&self, cx: &mut Selector<'_, Self>, value: Val) {
        Rules::new(cx, self.features).node(value);
    }

    fn select_end(&self, cx: &mut Selector<'_, Self>, block: BlockId) {
        Rules::new(cx, self.features).end(block);
    }

    fn select_leaf(&self, cx: &mut Selector<'_, Self>, leaf: Val) -> Op {
        Rules::new(cx, self.features).leaf(leaf)
    }

    fn fold_slot(&self, op: &mut Op, ty: Ty, slot: impl FnOnce() -> SlotId) -> bool {
        // An integer's slot is always a whole word.
        let fits = op.memory.is_none() && op.memory_bytes().is_some_and(|bytes| ty.is_int() || bytes <= ty.bytes());
        if fits {
            op.memory = Some(Memory::at(Base::Slot(slot())));
        }
        fits
    }

    fn kind(op: &Op) -> Kind {
        match op.opcode {
            Opcode::Call | Opcode::CallIndirect | Opcode::CallTlsGetAddr | Opcode::CallingStatement => Kind::Call,
            Opcode::Ret | Opcode::TailCall | Opcode::TailCallIndirect => Kind::Exit,
            Opcode::JumpIndirect => Kind::IndirectJump,
            _ => Kind::Plain,
        }
    }

    fn call_of(op: &Op) -> Option<lir::CallId> {
        let is_tail = matches!(op.opcode, Opcode::TailCall | Opcode::TailCallIndirect);
        op.call().or(is_tail.then_some(lir::CallId(op.imm as u32)))
    }

    fn stored_range(op: &Op, operands: &[mir::Operand]) -> Option<Range<i32>> {
        edit::stored_range(op, operands)
    }

    fn slot_of(op: &Op) -> Option<SlotId> {
        if let Base::Slot(slot) = op.memory?.base { Some(slot) } else { None }
    }

    fn frame_code(&self, function: &mut Function) -> [Vec<Inst>; 2] {
        frame::code(function)
    }

    fn peephole(&self, function: &mut Function) {
        peephole::run(function);
        if self.passes_wide() {
            upper::run(function);
        }
    }

    fn write_snippet(&self, code: &mut Code<'_, Self>, snippet: &Snippet<'_>) -> Result<()> {
        edit::write(code, snippet, self.features)
    }

    fn fragile_points(function: &Function, insts: &[Inst]) -> Vec<bool> {
        edit::fragile_points(function, insts)
    }

    fn confine(&self, function: &mut Function) -> Result<()> {
        sandbox::confine(function)
    }

    fn encode(&self, function: &mut Function, body: &Body) -> Result<Fragment> {
        emit::run(function, body, self.features)
    }

    fn dwarf_number(reg: Reg) -> u16 {
        regs::dwarf_number(reg)
    }

    fn reg_name(reg: Reg) -> &'static str {
        regs::NAMES[reg.index()]
    }

    fn condition_name(condition: u8) -> &'static str {
        Cond(condition).name()
    }
}

impl Isa for X86_64 {
    fn abilities(&self) -> Abilities {
        Abilities::VECTORS | Abilities::DIVIDES | Abilities::COHERENT_CODE
    }

    fn stack_align(&self) -> Align {
        abi::STACK_ALIGN
    }

    fn preserved_regs(&self, convention: CallingConvention) -> Result<RegSet> {
        abi::preserved_regs(convention)
    }

    fn place_arguments(
        &self,
        convention: CallingConvention,
        pieces: &mut [Piece],
        is_variadic: bool,
    ) -> Result<ArgumentSummary> {
        abi::place_arguments(convention, pieces, is_variadic, self.allocatable())
    }

    fn handed_back(&self, convention: CallingConvention) -> Result<Vec<(Reg, Ty)>> {
        abi::handed_back(convention, self.features)
    }

    fn variadic_twin(&self, arguments: &ArgumentSummary, reg: Reg) -> Option<Reg> {
        arguments.positions.and_then(|_| microsoft::twin_of(reg))
    }

    fn place_results(&self, pieces: &mut [Piece]) -> bool {
        abi::place_results(pieces)
    }

    fn float_count_reg(&self) -> Option<Reg> {
        Some(regs::RAX)
    }

    fn exception_regs(&self) -> [Reg; 2] {
        [regs::RAX, regs::RDX]
    }

    fn variadic_regs(&self, named: &ArgumentSummary) -> Vec<Reg> {
        abi::variadic_regs(named)
    }

    fn save_variadic_regs(&self, b: &mut Builder, received: &[(Reg, Val)], named: &ArgumentSummary) -> Val {
        abi::save_variadic_regs(b, received, named)
    }

    fn va_start(&self, b: &mut Builder, list: Val, saved: Val, named: &ArgumentSummary) {
        abi::va_start(b, list, saved, named);
    }

    fn va_list_bytes(&self) -> u64 {
        abi::VA_LIST_BYTES
    }

    fn va_arg(&self, b: &mut Builder, list: Val, pieces: &[Piece]) -> Val {
        abi::va_arg(b, list, pieces)
    }

    fn passes_wide(&self) -> bool {
        self.features.contains(Features::AVX)
    }

    fn passes_quadruple(&self) -> bool {
        self.features.contains(Features::AVX512)
    }

    fn honours_marks(&self) -> bool {
        true
    }

    fn computes_wide(&self) -> bool {
        self.features.contains(Features::AVX2)
    }

    fn works_in_halves(&self, opcode: u16) -> bool {
        Opcode::ALL[usize::from(opcode)].row().traits.contains(rows::Traits::IN_HALVES)
    }

    fn primitive(&self, b: &mut Builder, primitive: Primitive<'_>, ty: Ty, args: &[Val]) -> Option<Val> {
        primitive::Expander { b, features: self.features }.expand(primitive, ty, args)
    }

    fn extended(&self, b: &mut Builder, op: Extended, args: &[Val]) -> Option<Vec<Val>> {
        primitive::Expander { b, features: self.features }.extended(op, args)
    }
}

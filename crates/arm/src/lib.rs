//! The ARMv7-A target: A32 instructions and VFPv3-D16, with the hard-float AAPCS. Internal to Palisade: use the
//! `palisade` crate.

mod abi;
mod assembly;
mod edit;
mod emit;
mod encode;
mod expand;
mod frame;
mod join;
mod op;
mod peephole;
mod predicate;
mod primitive;
mod regs;
mod rows;
mod sandbox;
mod select;
mod spell;
#[cfg(test)]
mod tests;
mod unwind;

use std::ops::Range;

use palisade_codegen::edit::{Code, Snippet};
use palisade_codegen::fragment::Fragment;
use palisade_codegen::isa::{Abilities, ArgumentSummary, Extended, Piece, Primitive};
use palisade_codegen::lir::{self, BlockId, Builder, CallId, SlotId, Ty, Val};
use palisade_codegen::select::Selector;
use palisade_codegen::{Isa, Kind, Options, Reg, RegSet, Target, mir};
use palisade_ir::{Align, AttrSetData, Body, CallingConvention, Error, Module, Result};

use crate::op::{Base, Cond, Flow, Op};
use crate::select::Rules;
pub use crate::spell::spell;

/// ARMv7-A with the features that one function may use.
#[derive(Clone, Copy)]
pub struct Armv7 {
    divides: bool,
    /// Code from other compilers would pass vectors in its registers.
    has_neon: bool,
    is_sandboxed: bool,
    uses_table: bool,
}

type Function = mir::Function<Armv7>;
type Inst = mir::Inst<Op>;

/// Features that change the ABI or ask for something that Palisade does not do.
const UNMET_FEATURES: &[&str] = &[
    "+soft-float",
    "+soft-float-abi",
    "+strict-align",
    "+reserve-r9",
    "+long-calls",
    "+harden-sls-retbr",
    "+harden-sls-blr",
    "+mclass",
    "+noarm",
    "-fpregs",
    "-fp64",
    "+read-tp-tpidrurw",
    "+read-tp-tpidrprw",
];

impl Armv7 {
    fn allocatable_regs(&self) -> RegSet {
        let reserved = [self.is_sandboxed.then_some(regs::THREAD), self.uses_table.then_some(regs::TABLE)];
        RegSet::ALL - RegSet::of(&[regs::IP, regs::SP, regs::PC]) - reserved[0] - reserved[1]
    }
}

impl Target for Armv7 {
    type Op = Op;

    const WORD: Ty = Ty::I32;
    const FRAME_POINTER: Reg = regs::FP;
    const ENTRY_DEPTH_BYTES: u32 = 0;
    const SPARE: RegSet = RegSet::of(&[regs::IP]);
    const LINK: RegSet = RegSet::of(&[regs::LR]);

    fn check_module(module: &Module) -> Result<()> {
        let (layout, pointer) = (module.data_layout(), module.data_layout().pointer(0));
        if layout.big_endian || (pointer.size_bits, pointer.index_bits) != (32, 32) {
            return Err(Error::unsupported(format!(
                "the data layout \"{}\" is not supported on ARMv7",
                layout.as_str()
            )));
        }
        Ok(())
    }

    fn for_function(module: &Module, attributes: &AttrSetData, options: &Options) -> Result<Self> {
        let features = attributes.string(&module.names, "target-features").unwrap_or_default();
        let has = |feature: &str| features.split(|&byte| byte == b',').any(|other| other == feature.as_bytes());
        if let Some(feature) = UNMET_FEATURES.iter().find(|feature| has(feature)) {
            return Err(Error::unsupported(format!("the target feature {feature} is not supported")));
        }
        Ok(Self {
            divides: has("+hwdiv-arm"),
            has_neon: has("+neon"),
            is_sandboxed: options.sandbox,
            uses_table: options.jump_tables,
        })
    }

    fn allocatable(&self) -> RegSet {
        self.allocatable_regs()
    }

    fn clears_upper_half(_: &lir::Node) -> bool {
        true
    }

    fn select(&self, cx: &mut Selector<'_, Self>, value: Val) {
        Rules::new(cx, *self).node(value);
    }

    fn select_end(&self, cx: &mut Selector<'_, Self>, block: BlockId) {
        Rules::new(cx, *self).end(block);
    }

    fn select_leaf(&self, cx: &mut Selector<'_, Self>, leaf: Val) -> Op {
        Rules::new(cx, *self).leaf(leaf)
    }

    fn fold_slot(&self, _: &mut Op, _: Ty, _: impl FnOnce() -> SlotId) -> bool {
        false
    }

    fn kind(op: &Op) -> Kind {
        match op.flow {
            Flow::Onward => Kind::Plain,
            Flow::Call(_) => Kind::Call,
            Flow::Return | Flow::TailCall(_) => Kind::Exit,
            Flow::Indirect(_) => Kind::IndirectJump,
        }
    }

    fn call_of(op: &Op) -> Option<CallId> {
        if let Flow::Call(call) | Flow::TailCall(call) = op.flow { Some(call) } else { None }
    }

    fn stored_range(op: &Op, _: &[mir::Operand]) -> Option<Range<i32>> {
        edit::stored_range(op)
    }

    fn slot_of(op: &Op) -> Option<SlotId> {
        if let Base::Slot(slot) = op.base { Some(slot) } else { None }
    }

    fn frame_code(&self, function: &mut Function) -> [Vec<Inst>; 2] {
        frame::code(self, function)
    }

    fn peephole(&self, function: &mut Function) {
        peephole::run(self, function);
    }

    fn write_snippet(&self, code: &mut Code<'_, Self>, snippet: &Snippet<'_>) -> Result<()> {
        edit::write(self, code, snippet)
    }

    fn fragile_points(_: &Function, insts: &[Inst]) -> Vec<bool> {
        edit::fragile_points(insts)
    }

    fn confine(&self, function: &mut Function) -> Result<()> {
        sandbox::run(self, function)
    }

    fn encode(&self, function: &mut Function, body: &Body) -> Result<Fragment> {
        if !self.is_sandboxed {
            expand::run(self, function);
        }
        emit::run(self, function, body)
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

impl Isa for Armv7 {
    fn abilities(&self) -> Abilities {
        let mut abilities = Abilities::AAPCS_PIECES | Abilities::ENDS_CLEANUPS;
        abilities.set(Abilities::DIVIDES, self.divides);
        abilities.set(Abilities::FOREIGN_VECTOR_ARGUMENTS, self.has_neon);
        abilities
    }

    fn stack_align(&self) -> Align {
        abi::STACK_ALIGN
    }

    fn preserved_regs(&self, convention: CallingConvention) -> Result<RegSet> {
        abi::preserved_regs(convention)
    }

    fn passes_floats_as_ints(&self, convention: CallingConvention, is_variadic: bool) -> bool {
        is_variadic || convention == abi::BASE_STANDARD
    }

    fn routine(&self, name: &'static str) -> (&'static str, CallingConvention) {
        abi::routine(name)
    }

    fn place_arguments(&self, _: CallingConvention, pieces: &mut [Piece], _: bool) -> Result<ArgumentSummary> {
        match pieces.iter().any(|piece| piece.kind == palisade_codegen::isa::PieceKind::StaticChain) {
            true => Err(Error::unsupported("the `nest` attribute is not supported on ARMv7")),
            false => Ok(abi::place_arguments(pieces)),
        }
    }

    fn place_results(&self, pieces: &mut [Piece]) -> bool {
        abi::place_results(pieces)
    }

    fn float_count_reg(&self) -> Option<Reg> {
        None
    }

    fn exception_regs(&self) -> [Reg; 2] {
        [regs::r(0), regs::r(1)]
    }

    fn variadic_regs(&self, named: &ArgumentSummary) -> Vec<Reg> {
        abi::variadic_regs(named)
    }

    fn save_variadic_regs(&self, b: &mut Builder, received: &[(Reg, Val)], named: &ArgumentSummary) -> Val {
        abi::save_variadic_regs(b, received, named)
    }

    fn va_start(&self, b: &mut Builder, list: Val, saved: Val, _: &ArgumentSummary) {
        b.store(4, list, saved);
    }

    fn va_list_bytes(&self) -> u64 {
        4
    }

    fn va_arg(&self, b: &mut Builder, list: Val, pieces: &[Piece]) -> Val {
        abi::va_arg(b, list, pieces)
    }

    fn passes_wide(&self) -> bool {
        false
    }

    fn computes_wide(&self) -> bool {
        false
    }

    fn works_in_halves(&self, _: u16) -> bool {
        false
    }

    fn primitive(&self, b: &mut Builder, primitive: Primitive<'_>, ty: Ty, args: &[Val]) -> Option<Val> {
        primitive::expand(b, primitive, ty, args)
    }

    fn extended(&self, _: &mut Builder, _: Extended, _: &[Val]) -> Option<Vec<Val>> {
        None
    }
}

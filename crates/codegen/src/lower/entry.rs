//! The function's two ends: what it asks for, how it takes its arguments, and how it returns.

use palisade_ir::{AttrKind, AttrSetData};

use super::abi::regs_of;
use super::pieces::{Passing, Pieces};
use super::*;
use crate::isa::{ArgumentSummary, Piece, PieceKind, Place};

/// What the entry leaves for the rest of the function.
#[derive(Default)]
pub(super) struct Frame {
    pub fixed_bytes: u64,
    pub sharing: super::lifetime::Sharing,
    pub arguments: ArgumentSummary,
    /// The caller's memory for the result, whose address must also be returned.
    pub result_address: Option<Val>,
    /// The registers that may hold variadic arguments, as they were on entry.
    pub variadic_regs: Vec<(crate::Reg, Val)>,
    pub variadic_save_area: Option<Val>,
    /// The stack pointer before anything is allocated at run time, if that must be wiped.
    pub fixed_bottom: Option<Val>,
    /// What [`Isa::handed_back`] names, as it was on entry.
    pub handed_back: Vec<(crate::Reg, Val)>,
    pub requests: super::instrument::Requests,
    pub result_passing: Passing,
    /// Its convention passes floats as integers.
    pub is_soft: bool,
    pub allows_tail_calls: bool,
    pub indirect_branches: usize,
    pub is_naked: bool,
    /// Inline assembly has an operand in the frame pointer's register, or clobbers it.
    pub lends_frame_pointer: bool,
    /// Where operands of inline assembly wait in memory, and for how many there is room.
    pub stage: Option<(Val, usize)>,
}

/// Function attributes that change the generated code in ways that Palisade lacks. Ignoring one would silently
/// drop a protection or an instrumentation.
const UNMET_ATTRIBUTES: &[AttrKind] = &[
    AttrKind::SafeStack,
    AttrKind::ShadowCallStack,
    AttrKind::SpeculativeLoadHardening,
    AttrKind::FnRetThunkExtern,
    AttrKind::PresplitCoroutine,
];

/// Likewise, each with the values that ask for nothing.
const UNMET_STRING_ATTRIBUTES: &[(&str, &[&str])] = &[
    ("split-stack", &[]),
    ("patchable-function-entry", &["0"]),
    ("patchable-function-prefix", &["0"]),
    ("patchable-function", &[]),
    ("function-instrument", &["xray-never"]),
    ("xray-instruction-threshold", &[]),
    ("instrument-function-entry-inlined", &[]),
    ("instrument-function-exit-inlined", &[]),
    ("no_caller_saved_registers", &[]),
    ("use-soft-float", &["false"]),
];

const UNMET_MODULE_FLAGS: &[&str] = &["kcfi", "override-stack-alignment"];

pub(super) fn refuse_unmet_module_requests(module: &Module) -> Result<()> {
    let asks = |flag: &&&str| module.flag_number(flag).is_some_and(|value| value != 0);
    let guards = ["stack-protector-guard", "stack-protector-guard-reg", "stack-protector-guard-offset"];
    let flags = module.find_named_metadata("llvm.module.flags").map_or(&[][..], |named| &named.operands);
    let is_present = |key: &&&str| {
        flags.iter().filter_map(|&node| module.module_flag(node)).any(|flag| &module.names[flag.key] == key.as_bytes())
    };
    match UNMET_MODULE_FLAGS.iter().find(asks).or(guards.iter().find(is_present)) {
        Some(flag) => Err(Error::unsupported(format!("the module flag \"{flag}\" is not supported"))),
        None => Ok(()),
    }
}

impl Lowerer<'_> {
    pub(super) fn enter(&mut self) -> Result<()> {
        let (module, body) = (self.module, self.body);
        let global = &module.globals[self.function];
        let function = global.as_function().expect("a function");
        let signature = module.types.as_function(global.value_type).expect("a function type");
        let (lists, attributes) =
            (&module.attributes[function.attributes], module.attributes.of_function(function.attributes));
        if !function.gc.is_empty() {
            return Err(Error::unsupported("`gc` is not supported"));
        }
        self.read_attributes(attributes)?;
        if attributes.has(AttrKind::Naked) {
            return self.enter_naked();
        }
        self.b.tables.traits.preserved = self.isa.preserved_regs(function.convention)?;
        self.b.tables.traits.clearing = self.facts.clearing.of(self.function);
        self.frame.result_passing = self.passing(&module.attributes[lists.result])?;
        self.b.tables.traits.is_for_debugging = !body.locations.is_empty() && self.is_described_as_unoptimized();
        self.survey_body();

        self.part_count(signature.result)?;
        self.frame.is_soft = self.isa.passes_floats_as_ints(function.convention, signature.variadic);
        let returns_in_memory = self.result_pieces(signature.result, self.frame.is_soft).is_none();
        let mut pieces = Pieces::new();
        if returns_in_memory {
            self.add_pieces(Type::PTR, Passing::default(), &mut pieces);
        }
        for (index, &ty) in body.param_types.iter().enumerate() {
            self.part_count(ty)?;
            self.add_argument(ty, self.passing(&module.attributes[lists.param(index)])?, &mut pieces);
        }
        if self.frame.is_soft {
            self.soften(&mut pieces);
        }
        self.frame.arguments = self.isa.place_arguments(function.convention, &mut pieces, signature.variadic)?;
        self.b.tables.slots[SlotId::INCOMING].size_bytes = self.frame.arguments.stack_bytes;
        self.b.tables.traits.argument_regs = regs_of(&pieces);
        let in_regs = match &self.isa.handed_back(function.convention)?[..] {
            [] => self.receive_regs(&pieces),
            kept => self.receive_with_kept(&pieces, kept),
        };
        if signature.variadic {
            self.receive_variadic_regs();
        }
        let parts = self.receive(&pieces, &in_regs);
        let mut parts = &parts[..];
        if returns_in_memory {
            self.frame.result_address = parts.split_off_first().copied();
        }
        for (index, &ty) in body.param_types.iter().enumerate() {
            let attributes = &module.attributes[lists.param(index)];
            if let (Some(bits @ ..32), Some(signed)) = (ty.int_bits(), self.passing(attributes)?.extension) {
                // The caller has extended it, but a load from the stack may not assume more than its own width.
                if matches!(self.b.op(parts[0]), Op::Receive(_)) {
                    self.b.assume(parts[0], if signed { 32 } else { bits }, if signed { bits } else { 32 });
                }
            }
            let value = self.take_incoming(ty, &mut parts);
            let value = self.scrubbed(value, Clearing::ENTRY);
            if attributes.has(AttrKind::StructRet) {
                self.frame.result_address = Some(value.parts[0]);
            }
            let kept = self.keep(&value);
            self.scratch.params.push(kept);
        }
        self.instrument_entry(attributes);
        if self.clears(Clearing::EXIT_STACK) && self.allocates_at_run_time() {
            self.frame.fixed_bottom = Some(self.stack_pointer());
        }
        self.place_stack_guard(attributes);
        self.refusal.take().map_or(Ok(()), Err)
    }

    fn read_attributes(&mut self, attributes: &AttrSetData) -> Result<()> {
        if let Some(kind) = UNMET_ATTRIBUTES.iter().find(|&&kind| attributes.has(kind)) {
            return Err(Error::unsupported(format!("the `{kind}` attribute is not supported")));
        }
        let traits = &mut self.b.tables.traits;
        traits.probes_stack = self.facts.is_sandboxed;
        traits.marks = self.facts.marks;
        traits.no_red_zone = attributes.has(AttrKind::NoRedZone);
        traits.prefers_size = attributes.has(AttrKind::OptSize) || attributes.has(AttrKind::MinSize);
        self.frame.allows_tail_calls = true;
        for attribute in attributes.attributes() {
            let ir::Attribute::String(key, value) = *attribute else { continue };
            let (key, value) = (&self.module.names[key], &self.module.names[value]);
            if self.read_request(key, value) {
                continue;
            }
            let traits = &mut self.b.tables.traits;
            match (key, value) {
                (b"frame-pointer", value) => traits.needs_frame_pointer = value != b"none",
                (b"no-frame-pointer-elim", b"true") => traits.needs_frame_pointer = true,
                (b"probe-stack", _) => traits.probes_stack = true,
                (b"disable-tail-calls", b"true") => self.frame.allows_tail_calls = false,
                (key, value) => {
                    let row = UNMET_STRING_ATTRIBUTES.iter().find(|row| row.0.as_bytes() == key);
                    if let Some((key, _)) = row.filter(|row| !row.1.iter().any(|harmless| harmless.as_bytes() == value))
                    {
                        return Err(Error::unsupported(format!("the \"{key}\" attribute is not supported")));
                    }
                }
            }
        }
        self.settle_requests(attributes)
    }

    /// Like [`Self::receive_regs`]. An argument in a register that is handed back is the low part of its content.
    fn receive_with_kept(&mut self, pieces: &[Piece], kept: &[(crate::Reg, Ty)]) -> SmallVec<[Val; 8]> {
        self.frame.allows_tail_calls = false;
        self.frame.handed_back = kept.iter().map(|&(reg, ty)| (reg, self.b.receive(reg, ty))).collect();
        let whole_of = |piece: &Piece| self.frame.handed_back.iter().find(|kept| piece.place == Place::Reg(kept.0));
        let wholes: Vec<_> = pieces.iter().map(|piece| whole_of(piece).map(|kept| kept.1)).collect();
        let others = pieces
            .iter()
            .zip(&wholes)
            .map(|(&piece, whole)| Piece { place: whole.map_or(piece.place, |_| Place::Stack(0)), ..piece });
        let mut in_regs = self.receive_regs(&others.collect::<Pieces>());
        for ((piece, whole), part) in pieces.iter().zip(wholes).zip(&mut in_regs) {
            let (Some(whole), PieceKind::Plain(ty)) = (whole, piece.kind) else { continue };
            *part = match (self.b.ty(whole), ty) {
                (Ty::Wide(_), Ty::Wide(_)) | (Ty::Vector(_), _) => self.b.bitcast(ty, whole),
                _ => {
                    let [low, _] = self.b.halves(whole);
                    self.b.bitcast(ty, low)
                }
            };
        }
        in_regs
    }

    /// Adds what must be handed back to the registers that leave the function.
    pub(super) fn hand_back(&self, in_regs: &mut SmallVec<[(crate::Reg, Val); 8]>) {
        for &(reg, value) in &self.frame.handed_back {
            if in_regs.iter().all(|passed| passed.0 != reg) {
                in_regs.push((reg, value));
            }
        }
    }

    /// Finds out what must be known before the first block is lowered.
    fn survey_body(&mut self) {
        let (body, mut has_lifetimes) = (self.body, false);
        for (inst, data) in body.insts.entries() {
            if let Some(call) = body.as_call(inst) {
                has_lifetimes |= self.intrinsic_of(call.callee) == Some(ir::Intrinsic::LifetimeStart);
                for attributes in self.call_attributes(call) {
                    self.b.tables.traits.returns_twice |= attributes.has(AttrKind::ReturnsTwice);
                    self.b.tables.traits.forbids_merging |= attributes.has(AttrKind::NoMerge);
                }
            }
            self.frame.indirect_branches += usize::from(data.op == ir::Op::IndirectBr);
        }
        self.frame.allows_tail_calls &= !self.b.tables.traits.returns_twice;
        if has_lifetimes && !self.b.tables.traits.returns_twice && !self.b.tables.traits.is_for_debugging {
            self.share_stack_space();
        }
    }

    fn receive_variadic_regs(&mut self) {
        for reg in self.isa.variadic_regs(&self.frame.arguments) {
            let ty = if reg.class() == crate::RegClass::Int { self.b.word } else { Ty::Vector(Lane::I64) };
            self.b.tables.traits.argument_regs |= reg;
            self.frame.variadic_regs.push((reg, self.b.emit(Node::new(Op::Receive(reg), ty, []))));
        }
        let starts = |inst| {
            self.body.as_call(inst).and_then(|call| self.intrinsic_of(call.callee)) == Some(ir::Intrinsic::VaStart)
        };
        if self.body.all_insts().any(starts) {
            self.frame.variadic_save_area =
                Some(self.isa.save_variadic_regs(self.b, &self.frame.variadic_regs, &self.frame.arguments));
        }
    }

    pub(super) fn leave(&mut self, result: Option<Value>) -> Result<()> {
        self.instrument_exit();
        let mut result = result.map_or(Ok(Lowered::void()), |value| self.passed_value(value))?;
        if let Some(address) = self.frame.result_address {
            self.store_plain(&result, address);
            result = Lowered::one(Type::PTR, address);
        }
        self.prepare_to_leave();
        let result = self.scrubbed(result, Clearing::EXIT_REGISTERS);
        let pieces = self.result_pieces(result.ty, self.frame.is_soft).expect("a result that fits in registers");
        self.b.tables.traits.extended_results =
            pieces.iter().filter(|piece| piece.place == Place::ExtendedStack).count() as u8;
        let mut parts = SmallVec::new();
        self.add_outgoing(&result, self.frame.result_passing, &mut parts);
        if self.frame.is_soft {
            self.soften_parts(&mut parts);
        }
        let mut in_regs = self.deliver(&pieces, &parts, Val::NONE);
        self.hand_back(&mut in_regs);
        let passed = self.pass(&in_regs);
        self.b.emit(Node::new(Op::Return, Ty::Void, []).with_imm(passed.into()));
        self.b.end_block(End::Exit, []);
        Ok(())
    }

    pub(super) fn prepare_to_leave(&mut self) {
        self.check_stack_guard();
        self.frame.fixed_bottom.into_iter().for_each(|top| self.wipe_allocations(top));
    }

    pub(super) fn va_arg(&mut self, ty: Type, list: Value) -> Result<Lowered> {
        let (list, mut pieces) = (self.address(list)?, Pieces::new());
        self.add_pieces(ty, Passing::default(), &mut pieces);
        if self.frame.arguments.positions.is_some()
            || self.shape(ty) == Shape::Aggregate
            || (pieces.len() > 1 && ty != Type::int(2 * self.b.word.bits()))
        {
            return Ok(self.refuse(format_args!("`va_arg` of type {}", self.module.display_type(ty)), ty));
        }
        let address = self.isa.va_arg(self.b, list, &pieces);
        Ok(self.load_plain(ty, address))
    }
}

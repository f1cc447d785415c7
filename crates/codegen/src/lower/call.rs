//! Calls: ordinary ones, tail calls, and calls of the platform's helper routines.

use palisade_ir::{AttrKind, Call, CallingConvention, ConstantKind, Intrinsic, TailKind};

use super::abi::regs_of;
use super::pieces::{Passing, Pieces};
use super::*;
use crate::isa::{Piece, PieceKind};
use crate::{Reg, RegSet};

/// A call whose arguments are placed but not yet delivered.
pub(super) struct Outgoing {
    callee: Val,
    result: Type,
    result_pieces: Pieces,
    /// The temporary that receives a result too large for registers.
    result_address: Option<Val>,
    pieces: Pieces,
    parts: SmallVec<[Val; 8]>,
    summary: crate::isa::ArgumentSummary,
    is_variadic: bool,
    info: CallInfo,
    /// The stack pointer to go back to, if it was realigned for the arguments.
    saved_stack_pointer: Option<Val>,
}

/// Bundles that only inform the optimiser.
const HARMLESS_BUNDLES: &[&[u8]] = &[b"align", b"nonnull", b"cold", b"convergencectrl"];

impl<'a> Lowerer<'a> {
    #[inline]
    pub(super) fn intrinsic_of(&self, callee: Value) -> Option<Intrinsic> {
        self.facts.intrinsics[self.module.as_global(callee)?]
    }

    /// The function attributes of the call, and of the function that it names.
    #[inline]
    pub(super) fn call_attributes(&self, call: Call<'_>) -> [&'a ir::AttrSetData; 2] {
        let declared = self.declaration(call).map_or(call.site.attributes, |callee| callee.attributes);
        [call.site.attributes, declared].map(|list| self.module.attributes.of_function(list))
    }

    pub(super) fn call_has(&self, call: Call<'_>, kind: AttrKind) -> bool {
        self.call_attributes(call).iter().any(|attributes| attributes.has(kind))
    }

    fn declaration(&self, call: Call<'_>) -> Option<&ir::Function> {
        self.module.globals[self.module.as_global(call.callee)?].as_function()
    }

    /// Returns `None` if the call has ended the function.
    pub(super) fn call_inst(&mut self, block: BlockId, inst: InstId, following: &[InstId]) -> Result<Option<Lowered>> {
        let call = self.body.as_call(inst).expect("a call");
        if let Some(result) = self.inline_call(inst, call)? {
            return Ok(Some(result));
        }
        let mut outgoing = self.plan_call(call, self.body.insts[inst].ty)?;
        let is_tail = match call.site.tail {
            Some(TailKind::MustTail) => true,
            Some(TailKind::Tail) => self.may_jump(call, &outgoing)? && self.returns_at_once(block, inst, following),
            _ => false,
        };
        if is_tail {
            self.tail_call(outgoing, call.site.tail == Some(TailKind::MustTail))?;
            return Ok(None);
        }
        self.emit_call(&mut outgoing);
        Ok(Some(self.call_result(&outgoing)))
    }

    /// Lowers a call that needs no call instruction of its own.
    pub(super) fn inline_call(&mut self, inst: InstId, call: Call<'_>) -> Result<Option<Lowered>> {
        let (module, ty) = (self.module, self.body.insts[inst].ty);
        if let Some(intrinsic) = self.intrinsic_of(call.callee) {
            return self.intrinsic(intrinsic, ty, call).map(Some);
        }
        if let Some(ConstantKind::InlineAsm(asm)) =
            call.callee.as_constant().map(|callee| &module.constants[callee].kind)
        {
            return self.inline_assembly(asm, ty, call).map(Some);
        }
        if self.call_has(call, AttrKind::Cold) {
            let block = self.b.block();
            self.b.blocks[block].is_cold = true;
        }
        match module.as_global(call.callee).map(|callee| module.global_name(callee)) {
            Some(name) if name.starts_with(b"llvm.") => self.target_intrinsic(name, ty, call).map(Some),
            Some(b"bcmp")
                if call.arguments.len() == 3 && ty == Type::I32 && !self.call_has(call, AttrKind::NoBuiltin) =>
            {
                let args = self.values(call.arguments)?;
                if args.iter().map(|arg| arg.ty).ne([Type::PTR, Type::PTR, self.word_type()]) {
                    return Ok(None);
                }
                Ok(self
                    .blocks_differ(args[0].parts[0], args[1].parts[0], args[2].parts[0])
                    .map(|truth| Lowered::one(ty, truth)))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn plan_call(&mut self, call: Call<'_>, result: Type) -> Result<Outgoing> {
        let module = self.module;
        if let Some(bundle) =
            call.site.bundles.iter().find(|bundle| !HARMLESS_BUNDLES.contains(&&module.names[bundle.tag]))
        {
            return Err(Error::unsupported(format!(
                "the \"{}\" operand bundle is not supported",
                module.names.lossy(bundle.tag)
            )));
        }
        let own = &module.attributes[call.site.attributes];
        let declared = self.declaration(call).map(|callee| &module.attributes[callee.attributes]);
        let mut args = SmallVec::<[_; 6]>::new();
        for (index, &argument) in call.arguments.iter().enumerate() {
            let mut passing = self.passing(&module.attributes[own.param(index)])?;
            if let Some(declared) = declared.filter(|_| passing == Passing::default()) {
                passing = self.passing(&module.attributes[declared.param(index)])?;
            }
            let value = self.passed_value(argument)?;
            passing.whole = passing.whole.filter(|_| module.types.is_pointer(value.ty));
            let is_copied = matches!(passing.whole, Some(PieceKind::Memory { .. }));
            args.push((if is_copied { self.dereferenced(value) } else { value }, passing));
        }
        let callee = self.scalar(call.callee)?;
        let is_variadic = module.types.as_function(call.site.function_type).is_some_and(|ty| ty.variadic);
        let mut outgoing = self.plan(
            callee,
            call.site.convention,
            is_variadic,
            result,
            args.iter().map(|(value, passing)| (value, *passing)),
        )?;
        outgoing.info.may_unwind = !self.call_has(call, AttrKind::NoUnwind);
        if self.b.tables.traits.marks.branch_targets {
            outgoing.info.returns_twice = self.call_has(call, AttrKind::ReturnsTwice);
            outgoing.info.is_untracked = self.call_has(call, AttrKind::NoCfCheck);
        }
        Ok(outgoing)
    }

    fn plan<'v>(
        &mut self,
        callee: Val,
        convention: CallingConvention,
        is_variadic: bool,
        result: Type,
        args: impl Iterator<Item = (&'v Lowered, Passing)>,
    ) -> Result<Outgoing> {
        let (mut pieces, mut parts) = (Pieces::new(), SmallVec::new());
        let is_soft = self.isa.passes_floats_as_ints(convention, is_variadic);
        let result_pieces = self.result_pieces(result, is_soft);
        let result_address = result_pieces.is_none().then(|| self.temporary(result));
        if let Some(address) = result_address {
            self.add_pieces(Type::PTR, Passing::default(), &mut pieces);
            parts.push(address);
        }
        for (value, passing) in args {
            self.add_argument(value.ty, passing, &mut pieces);
            self.add_outgoing(value, passing, &mut parts);
        }
        if is_soft {
            self.soften(&mut pieces);
            self.soften_parts(&mut parts);
        }
        let summary = self.isa.place_arguments(convention, &mut pieces, is_variadic)?;
        let result_pieces = result_pieces.unwrap_or_default();
        let clobbers = (RegSet::ALL - self.isa.preserved_regs(convention)?) | regs_of(&result_pieces);
        let symbol = if let Op::Symbol(id) = self.b.op(callee) { Some(self.b.tables.symbols[id].symbol) } else { None };
        let info =
            CallInfo { residue: self.residue(symbol, regs_of(&result_pieces)), ..CallInfo::new(symbol, clobbers) };
        Ok(Outgoing {
            callee,
            result,
            result_pieces,
            result_address,
            pieces,
            parts,
            summary,
            is_variadic,
            info,
            saved_stack_pointer: None,
        })
    }

    pub(super) fn runtime_call(&mut self, name: &'static str, result: Type, args: &[Lowered]) -> Lowered {
        let (name, convention) = self.isa.routine(name);
        let callee = self.runtime_symbol(name);
        let args = args.iter().map(|arg| (arg, Passing::default()));
        let mut outgoing = self.plan(callee, convention, false, result, args).expect("the platform's own convention");
        self.emit_call(&mut outgoing);
        self.call_result(&outgoing)
    }

    /// Calls a routine that unwinds and never returns.
    pub(super) fn raise(&mut self, name: &'static str, argument: Option<&Lowered>) -> Result<()> {
        let callee = self.runtime_symbol(name);
        let mut outgoing = self.plan(
            callee,
            CallingConvention::C,
            false,
            Type::VOID,
            argument.map(|value| (value, Passing::default())).into_iter(),
        )?;
        outgoing.info.may_unwind = true;
        self.emit_call(&mut outgoing);
        Ok(())
    }

    pub(super) fn emit_invoke(&mut self, outgoing: &mut Outgoing, handler: u32) {
        (outgoing.info.handler, outgoing.info.may_unwind) = (Some(handler), true);
        // The unwinder restores only what the C convention preserves.
        outgoing.info.clobbers |= RegSet::ALL - self.isa.preserved_regs(CallingConvention::C).unwrap_or_default();
        self.emit_call(outgoing);
    }

    fn emit_call(&mut self, outgoing: &mut Outgoing) {
        let area = &mut self.b.tables.slots[SlotId::OUTGOING];
        area.size_bytes =
            area.size_bytes.max(outgoing.summary.stack_bytes.next_multiple_of(self.isa.stack_align().bytes() as u32));
        let mut area = self.b.slot_address(SlotId::OUTGOING, 0);
        if outgoing.summary.stack_align > self.isa.stack_align() {
            let top = self.stack_pointer();
            area = self.b.binary_imm(Op::And, top, -(outgoing.summary.stack_align.bytes() as i64));
            self.lower_stack_pointer(top, area);
            outgoing.saved_stack_pointer = Some(top);
        }
        let in_regs = self.deliver(&outgoing.pieces, &outgoing.parts, area);
        self.transfer(outgoing, in_regs);
    }

    fn transfer(&mut self, outgoing: &Outgoing, mut in_regs: SmallVec<[(Reg, Val); 8]>) {
        for index in 0..if outgoing.is_variadic { in_regs.len() } else { 0 } {
            let (reg, value) = in_regs[index];
            if let Some(twin) = self.isa.variadic_twin(&outgoing.summary, reg) {
                in_regs.push((twin, self.b.bitcast(Ty::holding(self.b.ty(value).bits()), value)));
            }
        }
        if let Some(reg) = self.isa.float_count_reg().filter(|_| outgoing.is_variadic) {
            in_regs.push((reg, self.b.int(Ty::I32, outgoing.summary.float_regs.into())));
        }
        // The callee stores the argument registers that this call does not use too, and those that alignment skipped.
        if outgoing.is_variadic && self.clears(Clearing::ENTRY) {
            for reg in self.isa.variadic_regs(&crate::isa::ArgumentSummary { int_regs: 0, ..outgoing.summary }) {
                let zero = self.b.zero(if reg.class() == crate::RegClass::Int { self.b.word } else { Ty::F64 });
                if in_regs.iter().all(|passed| passed.0 != reg) {
                    in_regs.push((reg, zero));
                }
            }
        }
        // Whatever the register holds will do for an undefined argument, so that need not move out of the way.
        if !self.clears(Clearing::all()) {
            in_regs.retain(|&mut (_, part)| self.b.op(part) != Op::Undef);
        }
        let passed = self.pass(&in_regs);
        self.b.call(outgoing.callee, CallInfo { passed, ..outgoing.info });
    }

    /// Must come straight after the call, or first in the block that an invoke returns to.
    pub(super) fn call_result(&mut self, outgoing: &Outgoing) -> Lowered {
        let in_regs = self.receive_regs(&outgoing.result_pieces);
        self.restore_stack_pointer(outgoing);
        if let Some(address) = outgoing.result_address {
            return self.load_plain(outgoing.result, address);
        }
        let parts = self.receive(&outgoing.result_pieces, &in_regs);
        let result = self.take_incoming(outgoing.result, &mut &parts[..]);
        self.scrubbed(result, Clearing::ENTRY)
    }

    pub(super) fn restore_stack_pointer(&mut self, outgoing: &Outgoing) {
        if let Some(top) = outgoing.saved_stack_pointer {
            self.raise_stack_pointer(top);
        }
    }

    /// Whether the callee can do this function's returning for it.
    fn may_jump(&self, call: Call<'_>, outgoing: &Outgoing) -> Result<bool> {
        let extension =
            self.passing(&self.module.attributes[self.module.attributes[call.site.attributes].result])?.extension;
        // A callee that wipes nothing would leave its arguments behind, and any callee a result that is dropped here.
        let own_result =
            self.module.types.as_function(self.module.globals[self.function].value_type).map(|ty| ty.result);
        let is_clean = matches!(outgoing.info.residue, Residue::Only(_)) && own_result == Some(outgoing.result);
        let leaves_secrets = self.clears(Clearing::EXIT) && !is_clean;
        let is_where_expected = |piece: &Piece| match piece.kind {
            PieceKind::Plain(Ty::F32 | Ty::F64) => !self.frame.is_soft,
            _ => piece.float.is_none() || self.frame.is_soft,
        };
        Ok(self.frame.allows_tail_calls
            && !leaves_secrets
            && outgoing.summary.stack_bytes == 0
            && outgoing.result_address.is_none()
            && outgoing.result_pieces.iter().all(is_where_expected)
            && self.frame.result_address.is_none()
            && outgoing.result_pieces.iter().all(|piece| piece.place != crate::isa::Place::ExtendedStack)
            && ((outgoing.info.clobbers | regs_of(&outgoing.pieces)) & self.b.tables.traits.preserved).is_empty()
            && self.frame.result_passing.extension.is_none_or(|wanted| extension == Some(wanted)))
    }

    /// Whether all that follows the call is to return its result, or nothing, maybe by way of one more block.
    fn returns_at_once(&self, block: BlockId, call: InstId, following: &[InstId]) -> bool {
        /// Bounds the search through a phi.
        const PHI_OPERAND_LIMIT: usize = 512;
        let body = self.body;
        let does_something = |inst: &InstId| match body.insts[*inst].op {
            ir::Op::Debug(_) | ir::Op::Phi(_) => false,
            _ => body.as_call(*inst).and_then(|call| self.intrinsic_of(call.callee)) != Some(Intrinsic::LifetimeEnd),
        };
        let mut last = following.iter().copied().find(does_something);
        let jumps_to =
            last.filter(|&last| body.insts[last].op == ir::Op::Br).and_then(|last| body.operands(last)[0].as_block());
        if let Some(next) = jumps_to {
            last = body.blocks[next].insts.iter().copied().take(16).find(does_something);
        }
        match last.filter(|&last| body.insts[last].op == ir::Op::Ret).map(|last| body.operands(last)) {
            Some([]) => true,
            Some([result]) => result.as_inst().is_some_and(|result| {
                let is_own_phi =
                    jumps_to.is_some_and(|next| body.blocks[next].insts.iter().take(16).any(|&inst| inst == result));
                let mut incoming = body.operands(result).chunks(2).take(PHI_OPERAND_LIMIT / 2);
                result == call || (is_own_phi && incoming.any(|pair| pair == [call.into(), block.into()]))
            }),
            _ => false,
        }
    }

    /// The callee takes over this function's own stack arguments, all of which were read on entry.
    fn tail_call(&mut self, mut outgoing: Outgoing, is_guaranteed: bool) -> Result<()> {
        if outgoing.summary.stack_bytes > self.frame.arguments.stack_bytes
            || !(regs_of(&outgoing.pieces) & self.b.tables.traits.preserved).is_empty()
        {
            return Err(Error::unsupported(
                "a `musttail` call that needs more room than its caller has is not supported",
            ));
        }
        if let (Some(_), Some(address)) = (outgoing.result_address, self.frame.result_address) {
            outgoing.parts[0] = address;
        }
        self.instrument_exit();
        // A `byval` source may be one of the very arguments that are about to be overwritten.
        let mut position = 0;
        for piece in &outgoing.pieces {
            if let PieceKind::Memory { size_bytes, .. } = piece.kind {
                let copy = self.temporary(self.module.types.array(Type::I8, size_bytes.into()));
                self.copy_bytes(copy, outgoing.parts[position], size_bytes.into());
                outgoing.parts[position] = copy;
            }
            position += if piece.kind == PieceKind::Extended { self.limb_count(80) } else { 1 };
        }
        self.prepare_to_leave();
        let area = self.b.slot_address(SlotId::INCOMING, 0);
        let mut in_regs = self.deliver(&outgoing.pieces, &outgoing.parts, area);
        if is_guaranteed && outgoing.is_variadic {
            in_regs.extend_from_slice(&self.frame.variadic_regs);
            outgoing.is_variadic = false;
        }
        self.hand_back(&mut in_regs);
        outgoing.info.is_tail = true;
        self.transfer(&outgoing, in_regs);
        self.b.end_block(End::Exit, []);
        Ok(())
    }
}

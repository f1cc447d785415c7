//! Calls of intrinsics: what their signatures cannot say. Those about vectors and tokens have files of their own.

use palisade_ir::{
    AttrKind, Attribute, ConstantKind, FloatPredicate, GlobalId, GlobalKind, Intrinsic, Metadata, Op, Result, Type,
    Value,
};

use super::call::CheckedCall;
use super::{Checker, Rare};
use crate::function::convention;

const ROUNDING_MODES: [&[u8]; 5] =
    [b"round.tonearest", b"round.tonearestaway", b"round.downward", b"round.upward", b"round.towardzero"];

/// The exclusive loads and stores of ARM, each with the argument whose `elementtype` gives the size.
const SIZED_BY_ELEMENT_TYPE: [(&str, usize); 8] = [
    ("llvm.aarch64.ldxr.", 0),
    ("llvm.aarch64.ldaxr.", 0),
    ("llvm.aarch64.stxr.", 1),
    ("llvm.aarch64.stlxr.", 1),
    ("llvm.arm.ldrex.", 0),
    ("llvm.arm.ldaex.", 0),
    ("llvm.arm.strex.", 1),
    ("llvm.arm.stlex.", 1),
];

impl Checker<'_> {
    /// A call of any function whose name starts with `llvm.`.
    pub(super) fn reserved_call(&self, call: &CheckedCall, callee: GlobalId) -> Result<()> {
        let (name, declared) = (self.module.display_global(callee), self.module.globals[callee].value_type);
        ensure!(
            declared == call.site.function_type,
            "{name} is declared as {}, and must be called so",
            self.verifier.show(declared)
        );
        self.verifier.intrinsic_type(callee)?;
        let immediates = self.verifier.symbols[callee].immediates;
        for (index, (&argument, &ty)) in call.arguments.iter().zip(call.types).enumerate().take(64) {
            if immediates >> index & 1 != 0 {
                let is_literal = |constant: &palisade_ir::ConstantData| {
                    matches!(constant.kind, ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_))
                };
                ensure!(
                    self.constant(argument).is_some_and(is_literal),
                    "argument {index} of {name} must be a literal number"
                );
            }
            ensure!(ty != Type::X86_AMX || argument.as_constant().is_none(), "an x86_amx argument cannot be constant");
        }
        ensure!(!matches!(call.op, Op::Invoke(_)) || self.can_be_invoked(call, callee), "{name} cannot be invoked");
        match call.intrinsic() {
            Some(intrinsic) => {
                self.intrinsic(intrinsic, call).map_err(|error| error.within(format_args!("llvm.{}", intrinsic.name())))
            }
            None => self.unlisted_intrinsic(call, callee),
        }
    }

    /// The intrinsics of the targets, and those that are known only by their declaration.
    fn unlisted_intrinsic(&self, call: &CheckedCall, callee: GlobalId) -> Result<()> {
        let (name, attributes) = (self.module.global_name(callee), &self.module.attributes);
        let declared = self.module.globals[callee]
            .as_function()
            .map_or(&[][..], |function| &attributes[function.attributes].params);
        for (index, (&set, &argument)) in declared.iter().zip(call.arguments).enumerate() {
            let range = attributes[set].get(AttrKind::Range).filter(|_| attributes[set].has(AttrKind::ImmArg));
            let Some(&Attribute::Range(low, high)) = range else { continue };
            let ([low, high], value) = ([low, high].map(|bound| self.number(bound.into())), self.number(argument));
            let within = if low <= high { low <= value && value < high } else { low <= value || value < high };
            ensure!(within, "argument {index} is outside its range");
        }
        // One name stood for both directions of a splice, told apart by the sign of the index.
        if name.starts_with(b"llvm.experimental.vector.splice") || name.starts_with(b"llvm.vector.splice") {
            return self.signed_splice(call);
        }
        let row = SIZED_BY_ELEMENT_TYPE.iter().find(|row| name.starts_with(row.0.as_bytes()));
        row.map_or(Ok(()), |row| self.element_type(call, row.1).map(drop))
    }

    fn can_be_invoked(&self, call: &CheckedCall, callee: GlobalId) -> bool {
        use Intrinsic::*;
        match call.intrinsic() {
            Some(Donothing | SehTryBegin | SehTryEnd | SehScopeBegin | SehScopeEnd | CoroResume | CoroDestroy) => true,
            Some(CoroAwaitSuspendVoid | CoroAwaitSuspendBool | CoroAwaitSuspendHandle) => true,
            Some(ExperimentalPatchpoint | ExperimentalPatchpointVoid | ExperimentalGcStatepoint) => true,
            _ => matches!(self.module.global_name(callee), b"llvm.wasm.throw" | b"llvm.wasm.rethrow"),
        }
    }

    pub(super) fn element_type(&self, call: &CheckedCall, index: usize) -> Result<Type> {
        match self.argument_attributes(call.site, index).ty(AttrKind::ElementType) {
            Some(ty) => Ok(ty),
            None => bail!("argument {index} needs elementtype"),
        }
    }

    /// The value of an argument that is known to be a literal.
    pub(super) fn immediate(&self, call: &CheckedCall, index: usize) -> u64 {
        self.number(call.arguments[index]).unwrap_or(u64::MAX)
    }

    /// The call fits the intrinsic's signature, so its arguments can be indexed.
    fn intrinsic(&self, intrinsic: Intrinsic, call: &CheckedCall) -> Result<()> {
        use Intrinsic::*;
        let (verifier, result, arguments) = (self.verifier, call.signature.result, call.arguments);
        let immediate = |index| self.immediate(call, index);
        match intrinsic {
            Memcpy | Memmove | Memset | Fmuladd | Assume => {}
            LifetimeStart | LifetimeEnd => {
                let is_poison =
                    self.constant(arguments[0]).is_some_and(|constant| constant.kind == ConstantKind::Poison);
                ensure!(self.is_alloca(arguments[0]) || is_poison, "the argument must be an alloca or poison");
            }
            MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic => self.atomic_elements(call, 2)?,
            MemsetElementUnorderedAtomic => self.atomic_elements(call, 1)?,
            ExperimentalMemsetPattern => verifier.sized(call.types[1], "the pattern")?,
            Prefetch => ensure!(
                immediate(1) < 2 && immediate(2) < 4 && immediate(3) < 2,
                "the last three arguments are at most 1, 3 and 1"
            ),
            Bswap => {
                ensure!(verifier.lane_bits(result).is_multiple_of(16), "the integer must have an even number of bytes")
            }
            Scmp | Ucmp => {
                ensure!(verifier.lane_bits(result) >= 2, "the result needs at least 2 bits");
                self.same_shape(call.types[0], result)?;
            }
            Lrint | Llrint | Lround | Llround => self.same_shape(call.types[0], result)?,
            SmulFix | SmulFixSat | SdivFix | SdivFixSat => {
                ensure!(immediate(2) < verifier.lane_bits(result), "the scale must be less than the width")
            }
            UmulFix | UmulFixSat | UdivFix | UdivFixSat => {
                ensure!(immediate(2) <= verifier.lane_bits(result), "the scale cannot exceed the width")
            }
            IsFpclass | VpIsFpclass => ensure!(immediate(1) < 1 << 10, "the mask has only 10 bits"),
            FptruncRound => {
                let known = self.metadata_string(arguments[1]).is_some_and(|mode| ROUNDING_MODES.contains(&mode));
                ensure!(known, "the second argument must name a fixed rounding mode");
            }
            Ptrmask => {
                let bits = verifier.index_bits(self.module.types.scalar(result));
                ensure!(bits.is_some(), "the first argument must be a pointer, or a vector of them");
                ensure!(
                    self.module.types.scalar(call.types[1]).int_bits() == bits,
                    "the mask must be as wide as an index"
                );
                self.same_shape(call.types[1], result)?;
            }
            ThreadlocalAddress => {
                let global = self.module.as_global(arguments[0]).map(|global| &self.module.globals[global]);
                ensure!(
                    global.is_some_and(|global| global.thread_local.is_some()),
                    "the argument must be a thread-local global"
                );
            }
            GetDynamicAreaOffset => {
                let layout = self.module.data_layout();
                ensure!(
                    result.int_bits() == Some(layout.pointer(layout.alloca_address_space).size_bits),
                    "the result must be as wide as a stack pointer"
                );
            }
            InvariantStart => {
                ensure!(
                    self.constant(arguments[0]).and_then(|size| size.as_signed()) >= Some(-1),
                    "the size must be -1 or more"
                );
            }
            Stackprotector => {
                ensure!(self.is_alloca(self.underlying(arguments[1], false)), "the second argument must be an alloca")
            }
            InitTrampoline => {
                ensure!(self.defined_function(arguments[1]).is_some(), "the second argument must be a function")
            }
            PreserveArrayAccessIndex | PreserveStructAccessIndex => _ = self.element_type(call, 0)?,
            EhExceptioncode | EhExceptionpointer => {
                ensure!(self.defining_op(arguments[0]) == Some(Op::CatchPad), "the argument must be a catchpad")
            }
            RelocNone => ensure!(self.metadata_string(arguments[0]).is_some(), "the argument must be a string"),
            ExperimentalNoaliasScopeDecl => {
                let list = self.metadata(arguments[0]).filter(|&list| self.module.metadata[list].operands().len() == 1);
                let Some(list) = list else { bail!("the argument must be a list of one scope") };
                verifier.scope_list(list)?;
            }
            AllocTokenId => {
                let is_node = self
                    .metadata(arguments[0])
                    .is_some_and(|id| matches!(self.module.metadata[id], Metadata::Tuple { .. }));
                ensure!(is_node, "the argument must be a node");
            }
            CoroId => self.coroutine_info(arguments[3])?,
            Gcroot | Gcread | Gcwrite => self.collector(intrinsic, call)?,
            ExperimentalGuard | ExperimentalDeoptimize => self.deoptimization(intrinsic, call)?,
            ExperimentalPatchpoint if call.site.convention.0 == convention::ANY_REG => {
                ensure!(!self.module.types.is_aggregate(result), "with anyregcc, the result must fit in a register");
            }
            Localescape | Localrecover => self.note(Rare::LOCAL_ESCAPE),
            ExperimentalConvergenceAnchor | ExperimentalConvergenceEntry | ExperimentalConvergenceLoop => {
                self.note(Rare::CONVERGENCE)
            }
            CallPreallocatedSetup | CallPreallocatedArg | CallPreallocatedTeardown => {
                self.preallocation(intrinsic, call)?
            }
            ExperimentalGcStatepoint => self.statepoint(call)?,
            ExperimentalGcResult | ExperimentalGcRelocate => self.note(Rare::TOKEN_USERS),
            _ => match intrinsic.name().strip_prefix("experimental.constrained.") {
                Some(operation) => self.constrained(operation, call)?,
                None => self.vector_intrinsic(intrinsic, call)?,
            },
        }
        Ok(())
    }

    pub(super) fn same_shape(&self, a: Type, b: Type) -> Result<()> {
        let verifier = self.verifier;
        ensure!(
            verifier.shape(a) == verifier.shape(b),
            "{} and {} must have the same number of lanes",
            verifier.show(a),
            verifier.show(b)
        );
        Ok(())
    }

    fn is_alloca(&self, value: Value) -> bool {
        matches!(
            value.as_inst().and_then(|inst| self.body.insts.get(inst)).map(|inst| inst.op),
            Some(Op::Alloca { .. })
        )
    }

    /// The function that a value is, under any casts.
    pub(super) fn defined_function(&self, value: Value) -> Option<GlobalId> {
        let id = self.verifier.strip_casts(self.underlying(value, false).as_constant()?).as_global()?;
        self.module.globals.get(id)?.as_function().map(|_| id)
    }

    fn atomic_elements(&self, call: &CheckedCall, pointers: usize) -> Result<()> {
        let size = self.immediate(call, 3);
        ensure!(size.is_power_of_two(), "the element size must be a power of two");
        for index in 0..pointers {
            let aligned = self.argument_attributes(call.site, index).int(AttrKind::Alignment) >= Some(size);
            ensure!(aligned, "argument {index} needs an align attribute of at least the element size");
        }
        Ok(())
    }

    fn coroutine_info(&self, info: Value) -> Result<()> {
        let info = self.underlying(info, false).as_constant().map(|constant| self.verifier.strip_casts(constant));
        let is_table = |global: &palisade_ir::Global| {
            matches!(&global.kind, GlobalKind::Variable(variable) if variable.is_constant && variable.initializer.is_some())
                && self.module.types.is_aggregate(global.value_type)
        };
        let global = info.and_then(|info| self.module.globals.get(info.as_global()?));
        let fits = info.is_some_and(|info| info.kind == ConstantKind::Zero) || global.is_some_and(is_table);
        ensure!(fits, "the last argument must be null, or a constant structure or array");
        Ok(())
    }

    fn collector(&self, intrinsic: Intrinsic, call: &CheckedCall) -> Result<()> {
        if intrinsic == Intrinsic::Gcroot {
            let slot = self.underlying(call.arguments[0], false).as_inst().and_then(|slot| self.body.insts.get(slot));
            let Some(Op::Alloca { allocated, .. }) = slot.map(|slot| slot.op) else {
                bail!("the first argument must be an alloca")
            };
            let Some(tag) = self.constant(call.arguments[1]) else { bail!("the second argument must be constant") };
            let described = self.module.types.is_pointer(allocated) || tag.kind != ConstantKind::Zero;
            ensure!(described, "a root that is not a pointer needs a second argument that is not null");
        }
        self.has_collector()
    }

    pub(super) fn has_collector(&self) -> Result<()> {
        ensure!(!self.function.gc.is_empty(), "the function must name a garbage collector");
        Ok(())
    }

    fn deoptimization(&self, intrinsic: Intrinsic, call: &CheckedCall) -> Result<()> {
        ensure!(self.bundle(call.inst, "deopt").is_some(), "the call needs a deopt bundle");
        if intrinsic == Intrinsic::ExperimentalDeoptimize {
            ensure!(call.signature.result == self.signature.result, "the result must have the function's result type");
            let ret = self.following(call.inst).next().filter(|&next| self.op(next) == Op::Ret);
            let returned =
                ret.is_some_and(|ret| self.body.operands(ret).iter().all(|&value| value == call.inst.into()));
            ensure!(returned, "the result must be returned at once");
        }
        Ok(())
    }

    /// `llvm.experimental.constrained.*`, whose last arguments describe the floating-point environment.
    fn constrained(&self, operation: &str, call: &CheckedCall) -> Result<()> {
        let (source, result) = (call.types[0], call.signature.result);
        let bits = |ty| self.verifier.lane_bits(ty);
        self.same_shape(source, result)?;
        match operation {
            "lrint" | "llrint" | "lround" | "llround" => {
                ensure!(self.verifier.shape(source).is_none(), "the argument cannot be a vector")
            }
            "fptrunc" => ensure!(bits(source) > bits(result), "the result must be narrower than the argument"),
            "fpext" => ensure!(bits(source) < bits(result), "the result must be wider than the argument"),
            _ => {}
        }
        let mut words = call
            .arguments
            .iter()
            .rev()
            .take_while(|value| value.as_metadata().is_some())
            .map(|&value| self.metadata_string(value));
        let known = matches!(words.next(), Some(Some(b"fpexcept.ignore" | b"fpexcept.maytrap" | b"fpexcept.strict")));
        ensure!(known, "the last argument must name an exception behaviour");
        match words.next() {
            Some(word) if operation.starts_with("fcmp") => float_predicate(word),
            Some(word) => {
                ensure!(
                    word.is_some_and(|mode| mode == b"round.dynamic" || ROUNDING_MODES.contains(&mode)),
                    "the last argument but one must name a rounding mode"
                );
                Ok(())
            }
            None => Ok(()),
        }
    }
}

pub(super) fn float_predicate(word: Option<&[u8]>) -> Result<()> {
    let predicate = word.and_then(FloatPredicate::from_keyword);
    ensure!(
        !matches!(predicate, None | Some(FloatPredicate::True | FloatPredicate::False)),
        "the third argument must name a floating-point comparison"
    );
    Ok(())
}

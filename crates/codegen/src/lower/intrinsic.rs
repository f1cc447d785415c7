//! The intrinsics: which file lowers each, and those that take only a line or two.

use palisade_ir::{BinaryOp, Call, CastOp, IntPredicate, Intrinsic};

use super::block_memory::{BlockMode, BlockOp};
use super::*;

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, call: Call<'_>) -> Result<Lowered> {
        use Intrinsic::*;
        match intrinsic {
            // Hints for the optimiser, and questions whose safe answer is zero.
            Assume
            | LifetimeStart
            | LifetimeEnd
            | ExperimentalNoaliasScopeDecl
            | Donothing
            | Sideeffect
            | VaEnd
            | InvariantStart
            | InvariantEnd
            | VarAnnotation
            | FakeUse
            | Pseudoprobe
            | CodeviewAnnotation
            | DbgValue
            | DbgDeclare
            | DbgLabel
            | DbgAssign
            | GetDynamicAreaOffset
            | Pcmarker
            | ExperimentalConvergenceAnchor
            | ExperimentalConvergenceEntry
            | ExperimentalConvergenceLoop
            | ObjcClangArcUse
            | ObjcClangArcNoopUse
            | Readsteadycounter => return Ok(self.zero(ty)),
            Expect
            | ExpectWithProbability
            | Annotation
            | PtrAnnotation
            | SsaCopy
            | LaunderInvariantGroup
            | StripInvariantGroup
            | ThreadlocalAddress
            | AdjustTrampoline
            | CallbrLandingpad
            | ArithmeticFence
            | PreserveStaticOffset => {
                return self.value(call.arguments[0]);
            }
            ClearCache if self.abilities.contains(Abilities::COHERENT_CODE) => return Ok(Lowered::void()),
            ClearCache => {
                let range = self.values(call.arguments)?;
                return Ok(self.runtime_call("__clear_cache", ty, &range));
            }
            AllowRuntimeCheck | AllowUbsanCheck | ExperimentalWidenableCondition => return Ok(self.int(ty, 1)),
            IsConstant => {
                let is_number = |constant| {
                    !matches!(
                        self.module.constants[constant].kind,
                        ir::ConstantKind::Global(_) | ir::ConstantKind::Expr(_)
                    )
                };
                return Ok(self.int(ty, call.arguments[0].as_constant().is_some_and(is_number).into()));
            }
            Objectsize => return Ok(self.int(ty, if self.immediate(call.arguments[1]) == 1 { 0 } else { -1 })),
            EhTypeidFor if let Some(type_info) = call.arguments[0].as_constant() => {
                let selector = self.selector(type_info)?;
                return Ok(self.int(ty, selector.into()));
            }
            _ => {}
        }
        if let Some(name) = intrinsic.name().strip_prefix("experimental.constrained.") {
            return self.constrained(name, ty, call);
        }
        if let Some(name) = intrinsic.name().trim_start_matches("experimental.").strip_prefix("vp.") {
            return Ok(self.predicated(name, ty, call)?.unwrap_or_else(|| self.refuse_intrinsic(intrinsic, ty)));
        }
        if call.arguments.iter().any(|argument| argument.as_metadata().is_some()) {
            return Ok(self.named(intrinsic, ty, call).unwrap_or_else(|| self.refuse_intrinsic(intrinsic, ty)));
        }
        let args = match intrinsic {
            Ptrmask | ExperimentalMemsetPattern | ExperimentalVectorExtractLastActive => self.values(call.arguments)?,
            _ => self.dereferenced_values(call.arguments)?,
        };
        if let Some(operation) = reduce::reduction(intrinsic) {
            return Ok(self.reduce(operation, &args, call.site.flags));
        }
        if let Some(part) = self.machine_intrinsic(intrinsic, &args, call) {
            return Ok(Lowered { ty, parts: part.into_iter().collect() });
        }
        Ok(match intrinsic {
            MaskedLoad | MaskedStore | MaskedGather | MaskedScatter | MaskedExpandload | MaskedCompressstore => {
                self.masked_access(intrinsic, &args)
            }
            Frexp | Modf | Sincos => self.float_pair(intrinsic, ty, &args[0]),
            IsFpclass => self.float_class(&args[0], self.immediate(call.arguments[1])),
            ExperimentalMemsetPattern => self.fill_with_pattern(&args),
            MemcpyElementUnorderedAtomic => self.by_elements(BlockOp::Copy, &args),
            MemmoveElementUnorderedAtomic => self.by_elements(BlockOp::Move, &args),
            MemsetElementUnorderedAtomic => self.by_elements(BlockOp::Fill, &args),
            _ => (self.lane_intrinsic(intrinsic, ty, &args))
                .or_else(|| self.loop_intrinsic(intrinsic, ty, &args))
                .or_else(|| self.matrix(intrinsic, (ty, call), &args))
                .or_else(|| self.environment(intrinsic, ty, &args))
                .unwrap_or_else(|| self.expand_intrinsic(intrinsic, ty, &args.iter().collect::<SmallVec<[_; 4]>>())),
        })
    }

    /// The intrinsics that reach memory, the stack or the processor. Gives the result, if there is one.
    fn machine_intrinsic(&mut self, intrinsic: Intrinsic, args: &[Lowered], call: Call<'_>) -> Option<Option<Val>> {
        use Intrinsic::*;
        let (word, first) = (self.b.word, args.first().and_then(|arg| arg.parts.first().copied()).unwrap_or(Val::NONE));
        let immediate = |this: &Self, index: usize| this.immediate(call.arguments[index]);
        Some(Some(match intrinsic {
            Stacksave | Stackaddress => self.stack_pointer(),
            Frameaddress => self.frame_pointer(immediate(self, 0)),
            Addressofreturnaddress => self.return_address_place(0),
            Returnaddress => {
                let place = self.return_address_place(immediate(self, 0));
                self.b.load(word, word.bytes(), place)
            }
            EhDwarfCfa => self.b.slot_address(SlotId::INCOMING, 0),
            ThreadPointer => self.required(Primitive::ThreadPointer, word, &[]),
            Stackguard => self.required(Primitive::StackGuard, word, &[]),
            Readcyclecounter => self.primitive(Primitive::CycleCounter, Ty::I64, &[])?,
            GetRounding => self.primitive(Primitive::RoundingMode, Ty::I32, &[])?,
            EhSjljSetjmp => self.set_jump(first),
            LoadRelative => {
                let offset = self.as_word(&args[1], true);
                let entry = self.b.binary(Op::Add, first, offset);
                let distance = self.b.load(Ty::I32, 4, entry);
                let distance = self.b.resize(word, distance, true);
                self.b.binary(Op::Add, first, distance)
            }
            _ => {
                match intrinsic {
                    Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => {
                        let op = match intrinsic {
                            Memmove => BlockOp::Move,
                            Memset | MemsetInline => BlockOp::Fill,
                            _ => BlockOp::Copy,
                        };
                        let mode = BlockMode {
                            is_volatile: immediate(self, 3) == 1,
                            forbids_call: matches!(intrinsic, MemcpyInline | MemsetInline),
                        };
                        let len = self.as_word(&args[2], false);
                        self.block_operation(op, [first, args[1].parts[0], len], mode);
                    }
                    VaStart => self.isa.va_start(self.b, first, self.frame.variadic_save_area?, &self.frame.arguments),
                    VaCopy => self.copy_bytes(first, args[1].parts[0], self.isa.va_list_bytes()),
                    EhSjljLongjmp => self.isa.long_jump(self.b, first),
                    Stackrestore => self.raise_stack_pointer(first),
                    Trap | Ubsantrap => _ = self.b.emit(Node::new(Op::Trap, Ty::Void, [])),
                    Debugtrap => _ = self.required(Primitive::DebugTrap, Ty::Void, &[]),
                    Prefetch => _ = self.primitive(Primitive::Prefetch(immediate(self, 2) as u8), Ty::Void, &[first]),
                    _ => return None,
                }
                return Some(None);
            }
        }))
    }

    /// An intrinsic that computes on scalars, or on vectors lane by lane.
    pub(super) fn expand_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[&Lowered]) -> Lowered {
        use BinaryOp::{Add, Mul, Shl, Sub};
        use Intrinsic::*;
        if matches!(intrinsic, Ctpop | Ctlz | Cttz | Bswap | Bitreverse) || math::routines(intrinsic).is_some() {
            return self.apply(Operation::Intrinsic(intrinsic), ty, args);
        }
        if let Some(parts) = args.first().and_then(|_| self.packed_operation(Operation::Intrinsic(intrinsic), ty, args))
        {
            return Lowered { ty, parts };
        }
        let mut checked = |op, signed| {
            let results = self.with_overflow(op, signed, args[0], args[1]);
            self.aggregate(ty, results)
        };
        match intrinsic {
            UaddWithOverflow | SaddWithOverflow => checked(Add, intrinsic == SaddWithOverflow),
            UsubWithOverflow | SsubWithOverflow => checked(Sub, intrinsic == SsubWithOverflow),
            UmulWithOverflow | SmulWithOverflow => checked(Mul, intrinsic == SmulWithOverflow),
            UaddSat | SaddSat => self.saturating(Add, intrinsic == SaddSat, args[0], args[1]),
            UsubSat | SsubSat => self.saturating(Sub, intrinsic == SsubSat, args[0], args[1]),
            UshlSat | SshlSat => self.saturating(Shl, intrinsic == SshlSat, args[0], args[1]),
            Smin => self.extreme(IntPredicate::Slt, args),
            Smax => self.extreme(IntPredicate::Sgt, args),
            Umin => self.extreme(IntPredicate::Ult, args),
            Umax => self.extreme(IntPredicate::Ugt, args),
            Abs => {
                let (negated, is_negative) = (self.negate(args[0]), self.compare_imm(IntPredicate::Slt, args[0], 0));
                self.select(&is_negative, &negated, args[0])
            }
            Scmp | Ucmp => {
                let above = if intrinsic == Scmp { IntPredicate::Sgt } else { IntPredicate::Ugt };
                let [above, below] =
                    [above, above.swapped()].map(|predicate| self.compare(predicate, args[0], args[1]));
                let [above, below] = [above, below].map(|truth| self.resize(ty, &truth, false));
                self.binary(Sub, &above, &below)
            }
            Fshl | Fshr => self.funnel_shift(intrinsic == Fshl, [args[0], args[1], args[2]]),
            Clmul if self.known_part_count(ty) * self.int_bits(ty) as usize <= vectoriser::PAIR_LIMIT => {
                self.carryless_product(args[0], args[1])
            }
            Ptrmask => self.binary(BinaryOp::And, args[0], &Lowered { ty, parts: args[1].parts.clone() }),
            Fabs => self.clear_sign(args[0]),
            Copysign => self.copy_sign(args[0], args[1]),
            Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => {
                self.float_extreme(intrinsic, args[0], args[1])
            }
            FptosiSat | FptouiSat => self.saturating_float_to_int(ty, args[0], intrinsic == FptosiSat),
            Canonicalize => {
                let one = self.power_of_two(ty, 0);
                self.binary(BinaryOp::FMul, args[0], &one)
            }
            Fmuladd => self.multiply_add(args),
            SmulFix | SmulFixSat | UmulFix | UmulFixSat | SdivFix | SdivFixSat | UdivFix | UdivFixSat => {
                self.fixed_point(intrinsic, args)
            }
            ConvertToFp16 => Lowered { ty, ..self.cast(CastOp::FpTrunc, Type::HALF, args[0]) },
            ConvertFromFp16 => self.cast(CastOp::FpExt, ty, &Lowered { ty: Type::HALF, parts: args[0].parts.clone() }),
            _ => self.refuse_intrinsic(intrinsic, ty),
        }
    }

    fn extreme(&mut self, predicate: IntPredicate, args: &[&Lowered]) -> Lowered {
        let prefers_first = self.compare(predicate, args[0], args[1]);
        self.select(&prefers_first, args[0], args[1])
    }

    fn carryless_product(&mut self, lhs: &Lowered, rhs: &Lowered) -> Lowered {
        (0..self.int_bits(lhs.ty)).fold(self.zero(lhs.ty), |sum, position| {
            let bit = self.one_bit(lhs.ty, position, false);
            let bit = self.binary(BinaryOp::And, rhs, &bit);
            let (is_set, zero) = (self.compare_imm(IntPredicate::Ne, &bit, 0), self.zero(lhs.ty));
            let shifted = self.binary_imm(BinaryOp::Shl, lhs, position.into());
            let term = self.select(&is_set, &shifted, &zero);
            self.binary(BinaryOp::Xor, &sum, &term)
        })
    }

    fn multiply_add(&mut self, args: &[&Lowered]) -> Lowered {
        let ty = args[0].ty;
        if let Type::FLOAT | Type::DOUBLE = ty {
            let parts = [0, 1, 2].map(|index| args[index].parts[0]);
            if let Some(fused) = self.primitive(Primitive::Intrinsic(Intrinsic::Fmuladd), self.b.ty(parts[0]), &parts) {
                return Lowered::one(ty, fused);
            }
        }
        let product = self.binary(BinaryOp::FMul, args[0], args[1]);
        self.binary(BinaryOp::FAdd, &product, args[2])
    }

    fn refuse_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type) -> Lowered {
        self.refuse(format_args!("the intrinsic @llvm.{}", intrinsic.name()), ty)
    }
}

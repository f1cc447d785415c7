//! Intrinsics, and the few functions of the C library that are modelled.

use palisade_ir::{Align, AttrKind, BinaryOp, GlobalId, InstId, Intrinsic, Result, Type};
use palisade_semantics::{Bits, FloatOp, IntegerOp, Kind, Lane, Meaning, x86};

use super::attribute::{READ, WRITE};
use super::instruction::lanes;
use super::{Run, unsupported};
use crate::logic::Term;
use crate::memory::{Byte, Change};
use crate::value::{Place, Scalar, Tags, Value, scalar_types};
use crate::world::{is_local, same_block};

const MALLOC_ALIGN_LOG2: u8 = 3;
const COMPARE_LIMIT_BYTES: u64 = 32;

impl<'t> Run<'_, 't> {
    /// The result, if the callee is known.
    pub(super) fn builtin(
        &mut self,
        inst: InstId,
        callee: GlobalId,
        arguments: &[Value<'t>],
        is_own: bool,
    ) -> Result<Option<Value<'t>>> {
        let name = self.module.global_name(callee);
        if let Some(meaning) = Meaning::of(self.module, self.body, inst) {
            return Ok(Some(self.compute(meaning, arguments)));
        }
        if let Some(intrinsic) = Intrinsic::from_name(name) {
            return self.intrinsic(inst, intrinsic, arguments);
        }
        if let Some(intrinsic) = x86::Intrinsic::from_name(name) {
            let operands: Vec<_> = arguments.iter().map(|value| lanes(value)).collect();
            let widths = scalar_types(self.module, self.body.insts[inst].ty)?.into_iter().map(|ty| self.width(ty));
            let result = intrinsic.apply(&Vec::from_iter(operands.iter().map(Vec::as_slice)));
            let result = result.filter(|lanes| lanes.iter().map(|lane| lane.bits.width()).eq(widths));
            return Ok(result.map(|lanes| lanes.into_iter().map(Scalar::from).collect()));
        }
        let opts_out = |key: &str| self.own_attributes().string(&self.module.names, key).is_some();
        let name = String::from_utf8_lossy(name);
        if is_own
            || !self.module.globals[callee].is_declaration()
            || opts_out("no-builtins")
            || opts_out(&format!("no-builtin-{name}"))
        {
            return Ok(None);
        }
        self.library_function(inst, callee, &name, arguments)
    }

    fn intrinsic(&mut self, inst: InstId, intrinsic: Intrinsic, arguments: &[Value<'t>]) -> Result<Option<Value<'t>>> {
        use Intrinsic::*;
        let is_volatile = arguments.get(3).is_some_and(|flag| flag.first().is_some_and(|flag| flag.lane.bits.holds()));
        match intrinsic {
            DbgAssign | DbgDeclare | DbgLabel | DbgValue | Donothing | FakeUse | Prefetch | Pseudoprobe
            | VarAnnotation => {}
            ExperimentalNoaliasScopeDecl => {}
            Expect | ExpectWithProbability | SsaCopy | ThreadlocalAddress => return Ok(Some(arguments[0].clone())),
            VectorReverse => return Ok(Some(arguments[0].iter().rev().copied().collect())),
            Ptrmask => {
                return Ok(Some(
                    arguments[0].iter().zip(arguments[1].iter()).map(|(&a, &b)| self.mask(a, b)).collect(),
                ));
            }
            Assume => self.assume(inst, arguments[0][0])?,
            LifetimeStart | LifetimeEnd => self.lifetime(intrinsic, arguments[arguments.len() - 1][0]),
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline if !is_volatile => {
                self.transfer(inst, intrinsic, arguments)
            }
            Stackrestore => return unsupported("`llvm.stackrestore`"),
            _ => return Ok(None),
        }
        Ok(Some(Value::default()))
    }

    fn mask(&mut self, pointer: Scalar<'t>, mask: Scalar<'t>) -> Scalar<'t> {
        let operands = [self.address(pointer, false).into(), mask];
        let address = self.operate(Kind::Binary(BinaryOp::And).into(), &operands).lane;
        Scalar { lane: Lane { bits: address.bits - self.base(pointer.place().block, false), ..address }, ..pointer }
    }

    fn assume(&mut self, inst: InstId, condition: Scalar<'t>) -> Result<()> {
        let holds = self.well_defined(condition, "an assumption").lane.bits;
        self.undefined_if(!holds, "an assumption is false");
        let mut operands = &self.body.operands(inst)[2..];
        for bundle in &self.body.as_call(inst).expect("a call").site.bundles {
            let values = self.values(operands.split_off(..bundle.operand_count as usize).unwrap_or_default())?;
            let tag = self.module.names.lossy(bundle.tag);
            let is_modelled = ["align", "nonnull", "noundef", "dereferenceable"].contains(&&*tag);
            let scalars = values.iter().flat_map(|value| value.iter()).filter(|_| is_modelled);
            let scalars: Vec<_> =
                scalars.map(|&scalar| self.well_defined(scalar, "the subject of an assumption")).collect();
            let number = |scalar: &Scalar<'t>, signed: bool| scalar.lane.bits.resize(self.world.pointer_bits, signed);
            let is_pointer = scalars.first().is_some_and(|first| first.provenance.is_some());
            let is_false = match (&*tag, &scalars[..]) {
                ("ignore" | "cold" | "noundef", _) => continue,
                ("nonnull", &[pointer]) if is_pointer => self.is_null(pointer),
                ("dereferenceable", [pointer, size]) if is_pointer => {
                    number(size, false).any()
                        & !self.is_dereferenceable(
                            pointer.place(),
                            size.lane.bits.resize(pointer.lane.bits.width(), false),
                        )
                }
                ("align", [pointer, align, rest @ ..]) if is_pointer => {
                    let (align, zero) = (number(align, false), self.world.offset(0));
                    let address =
                        self.address(*pointer, false).bits - rest.first().map_or(zero, |offset| number(offset, true));
                    let below = align - align.like(1);
                    (align.is_zero() | (align & below).any()).select(address.any(), (address & below).any())
                }
                _ => {
                    self.gap_if(self.truth(true), &format!("the assumption `{tag}`"));
                    continue;
                }
            };
            self.undefined_if(is_false, "an assumption is false");
        }
        Ok(())
    }

    fn lifetime(&mut self, intrinsic: Intrinsic, pointer: Scalar<'t>) {
        let block = pointer.place().block;
        if !pointer.lane.poison.never() || !block.is_constant() || !is_local(block).holds() {
            // Only an alloca is allowed here, or poison, which does nothing.
            return self.gap_if(!pointer.lane.is_poison(), "the lifetime of what is not an `alloca`");
        }
        self.end_life(block);
        if intrinsic == Intrinsic::LifetimeStart {
            self.change(Change::Birth { block, byte: Some(Byte::fresh(self.world)) });
        }
    }

    fn size_argument(&mut self, size: Scalar<'t>) -> Term<'t> {
        self.well_defined(size, "a size").lane.bits.resize(self.world.pointer_bits, false)
    }

    fn transfer(&mut self, inst: InstId, intrinsic: Intrinsic, arguments: &[Value<'t>]) {
        let attributes = &self.module.attributes;
        let list = &attributes[self.body.as_call(inst).expect("a call").site.attributes];
        let align = |index: usize| {
            attributes[list.param(index)].int(AttrKind::Alignment).and_then(Align::from_bytes).unwrap_or_default()
        };
        let size = self.size_argument(arguments[2][0]);
        let at = self.access(arguments[0][0], size, align(0), WRITE);
        if matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline) {
            return self.change(Change::Fill { at, size, byte: Byte::plain(arguments[1][0].lane) });
        }
        let from = self.access(arguments[1][0], size, align(1), READ);
        self.learn_constants(from.block);
        if intrinsic != Intrinsic::Memmove {
            let distance = (at.offset - from.offset).magnitude();
            self.undefined_if(
                same_block(at.block, from.block) & distance.any() & distance.ult(size),
                "the ranges of a `memcpy` overlap",
            );
        }
        self.change(Change::Copy { at, size, from });
    }

    fn library_function(
        &mut self,
        inst: InstId,
        callee: GlobalId,
        name: &str,
        arguments: &[Value<'t>],
    ) -> Result<Option<Value<'t>>> {
        const PTR: Type = Type::PTR;
        let function = self.module.types.as_function(self.module.globals[callee].value_type).expect("a function type");
        let size = Type::int(self.world.pointer_bits);
        let is = |result: Type, params: &[Type]| {
            function.result == result && *function.params == *params && !function.variadic
        };
        let Some(&first) = arguments.first().and_then(|value| value.first()) else { return Ok(None) };
        let ty = self.body.insts[inst].ty;
        let result = match name {
            "malloc" if is(PTR, &[size]) => {
                let size = self.size_argument(first);
                self.allocate(size, self.truth(false), Byte::fresh(self.world))?
            }
            "calloc" if is(PTR, &[size, size]) => {
                let [count, size] = [first, arguments[1][0]].map(|size| self.size_argument(size));
                self.allocate(count * size, count.umul_overflows(size), Byte::plain(self.zero(Type::I8).lane))?
            }
            "free" if is(Type::VOID, &[PTR]) => return Ok(Some(self.free(first))),
            "memcmp" | "bcmp" if is(Type::I32, &[PTR, PTR, size]) => return Ok(self.compare_memory(name, arguments)),
            "fabs" | "fabsf" if is(ty, &[ty]) && ty == if name == "fabs" { Type::DOUBLE } else { Type::FLOAT } => {
                self.operate(Kind::Float(FloatOp::Absolute, ty.float_kind().expect("a float")).into(), &[first])
            }
            "ffs" | "ffsl" | "ffsll" if is(Type::I32, &[if name == "ffs" { Type::I32 } else { Type::I64 }]) => {
                let zeros = self
                    .operate(Kind::Integer(IntegerOp::TrailingZeros { zero_is_poison: false }).into(), &[first])
                    .lane;
                let position = first.lane.bits.any().select(zeros.bits + zeros.bits.like(1), first.lane.bits);
                Scalar::defined(position.resize(32, false)).poison_if(first.lane.is_poison())
            }
            _ => return Ok(None),
        };
        Ok(Some([result].into()))
    }

    /// An allocation may always succeed, so that one can be removed. It may fail if the machine is short of memory.
    fn allocate(&mut self, size: Term<'t>, overflows: Term<'t>, byte: Byte<'t>) -> Result<Scalar<'t>> {
        let is_short = self.world.terms.input("short of memory", 1);
        let fails = overflows | (is_short & is_short.choose());
        self.doubt_if(size.sign() & !overflows, "an allocation of half of all addresses is not modelled");
        let block = self.new_local(size, MALLOC_ALIGN_LOG2, true)?;
        self.change(Change::Birth { block, byte: Some(byte) });
        Ok(Scalar::pointer(Place { block: fails.select(self.world.block(0), block), offset: self.world.offset(0) }))
    }

    fn free(&mut self, pointer: Scalar<'t>) -> Value<'t> {
        let Place { block, offset } = self.well_defined(pointer, "the argument of `free`").place();
        let is_something = !same_block(block, self.world.block(0));
        let is_allocation = self.is_heap(block) & self.is_writable(block) & self.is_live(block);
        self.undefined_if(offset.any() | (is_something & !is_allocation), "`free` gets what is not a live allocation");
        let is_foreign = is_something & !is_local(block);
        self.undefined_if(is_foreign & self.promises(AttrKind::NoFree), "a `nofree` function frees");
        let is_limited = self.own_attributes().has(AttrKind::Memory);
        self.gap_if(
            is_foreign & (self.truth(is_limited) | pointer.is_tagged(Tags::NO_WRITE)),
            "`free` under limits on memory",
        );
        self.end_life(block);
        Value::default()
    }

    /// Only the sign of the result is fixed, and for `bcmp` only whether it is zero.
    fn compare_memory(&mut self, name: &str, arguments: &[Value<'t>]) -> Option<Value<'t>> {
        let size = arguments[2][0].lane;
        let count =
            size.bits.known().filter(|&count| size.poison.never() && count <= COMPARE_LIMIT_BYTES.into())? as u64;
        let [a, b] = [0, 1].map(|index| {
            let at = self.access(arguments[index][0], size.bits, Align::ONE, READ);
            self.read(at, count, Align::ONE)
        });
        let zero = self.zero(Type::I32).lane;
        let wanted = zero.bits.choose();
        let or_else = |is_right: Term<'t>, fallback: Term<'t>| Lane::defined(is_right.select(wanted, fallback));
        let other = or_else(wanted.any(), wanted.like(1));
        let below = if name == "bcmp" { other } else { or_else(wanted.sign(), wanted.ones()) };
        let above = if name == "bcmp" { other } else { or_else(zero.bits.slt(wanted), wanted.like(1)) };
        let result = a.into_iter().zip(b).rfold(zero, |rest, (a, b)| {
            let [a, b] = [a, b].map(Self::byte_lane);
            Lane::pick(a.bits.equals(b.bits), rest, Lane::pick(a.bits.ult(b.bits), below, above))
                .poison_if(a.is_poison() | b.is_poison())
        });
        Some([result.into()].into())
    }
}

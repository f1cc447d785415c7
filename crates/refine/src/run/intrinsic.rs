//! The intrinsics that are more than an operation on lanes.

use palisade_ir::{Align, AttrKind, BinaryOp, InstId, Intrinsic, Result};
use palisade_semantics::{Bits, Kind, Lane};

use super::attribute::{READ, WRITE};
use super::{Run, unsupported};
use crate::logic::Term;
use crate::memory::{Byte, Change};
use crate::value::{Scalar, Value};
use crate::world::{is_local, same_block};

impl<'t> Run<'_, 't> {
    pub(super) fn intrinsic(
        &mut self,
        inst: InstId,
        intrinsic: Intrinsic,
        arguments: &[Value<'t>],
    ) -> Result<Option<Value<'t>>> {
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

    pub(super) fn size_argument(&mut self, size: Scalar<'t>) -> Term<'t> {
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
}

//! The few functions of the C library that are modelled.

use palisade_ir::{Align, AttrKind, GlobalId, InstId, Result, Type};
use palisade_semantics::{Bits, FloatOp, IntegerOp, Kind, Lane};

use super::Run;
use super::attribute::READ;
use crate::logic::Term;
use crate::memory::{Byte, Change};
use crate::value::{Place, Scalar, Tags, Value};
use crate::world::{is_local, same_block};

const MALLOC_ALIGN_LOG2: u8 = 3;
const COMPARE_LIMIT_BYTES: u64 = 32;

impl<'t> Run<'_, 't> {
    pub(super) fn library_function(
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

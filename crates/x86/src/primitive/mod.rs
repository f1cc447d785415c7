//! The operations that lowering offers to the target, as nodes that name x86 instructions.
//!
//! They are expanded here and not in the selector, so that their constants are hoisted and their common parts
//! shared like any others. An expansion may decline; lowering then falls back on scalars or on a library.

mod compare;
mod float;
mod integer;
mod lanes;
mod shuffle;
mod system;
mod x87;

use palisade_codegen::isa::Primitive;
use palisade_codegen::lir::{self, Builder, Lane, Node, Ty, Val};
use palisade_ir::Intrinsic;

use crate::features::Features;
use crate::regs::{RAX, RDX};
use crate::rows::Opcode;

/// Where glibc and musl keep the stack guard, from the thread pointer.
const STACK_GUARD_OFFSET: i64 = 0x28;

pub struct Expander<'a> {
    pub b: &'a mut Builder,
    pub features: Features,
}

impl Expander<'_> {
    pub fn expand(&mut self, primitive: Primitive<'_>, ty: Ty, args: &[Val]) -> Option<Val> {
        let is_float = matches!(ty, Ty::F32 | Ty::F64 | Ty::Vector(Lane::F32 | Lane::F64));
        match primitive {
            Primitive::Binary(op) if is_float => self.float_binary(op, args[0], args[1]),
            Primitive::Binary(op) => self.int_binary(op, ty.lane()?, args[0], args[1]),
            Primitive::ShiftAll(op) => self.shift_all(op, ty.lane()?, args[0], args[1]),
            Primitive::MultiplyHigh { signed } => self.multiply_high(signed, args[0], args[1]),
            Primitive::MultiplyHalves => Some(self.binary(
                if ty.lane()? == Lane::I32 { Opcode::Pmaddwd } else { Opcode::Pmuludq },
                args[0],
                args[1],
            )),
            Primitive::Average => {
                Some(self.binary(for_lane(ty.lane()?, &[Opcode::Pavgb, Opcode::Pavgw])?, args[0], args[1]))
            }
            Primitive::Saturate { signed } => self.saturate(signed, ty, args[0], args[1]),
            Primitive::Extend { signed } => self.extend(signed, ty, args[0]),
            Primitive::MaskedLoad | Primitive::MaskedStore => self.masked_access(ty, args),
            Primitive::Compare(predicate) => Some(self.compare_ints(predicate, args[0], args[1])),
            Primitive::FloatCompare(predicate) => Some(self.float_mask(predicate, ty, args[0], args[1])),
            Primitive::Blend => Some(self.blend(args[0], args[1], args[2])),
            Primitive::Select => Some(self.select(args[0], args[1], args[2])),
            Primitive::Intrinsic(intrinsic) if is_float => self.float_intrinsic(intrinsic, ty, args),
            Primitive::Intrinsic(intrinsic) if ty.is_int() => self.bit_intrinsic(intrinsic, args[0]),
            Primitive::Intrinsic(intrinsic) => self.int_intrinsic(intrinsic, ty.lane()?, args),
            Primitive::LeadingZeros { of_zero } => self.leading_zeros(args[0], of_zero),
            // Without BMI it decodes as `bsf`, which differs only for zero.
            Primitive::TrailingZeros { of_zero } => {
                (!of_zero || self.has(Features::BMI)).then(|| self.count(Opcode::Tzcnt, args[0]))
            }
            Primitive::IntToFloat | Primitive::FloatToInt | Primitive::ResizeFloat => self.convert(ty, args[0]),
            Primitive::Extract(index) => Some(self.extract(args[0], index)),
            Primitive::Insert(index) => Some(self.insert(args[0], args[1], index)),
            Primitive::Build(lane) => Some(self.build(lane, args)),
            Primitive::Shuffle(picks) => self.shuffle(args[0], args[1], picks),
            Primitive::MaskBits => Some(self.mask_bits(args[0])),
            Primitive::Prefetch(locality) => {
                let opcode = [Opcode::Prefetchnta, Opcode::Prefetcht2, Opcode::Prefetcht1, Opcode::Prefetcht0]
                    .get(usize::from(locality))?;
                Some(self.effect(*opcode, Ty::Void, [args[0]], 0))
            }
            Primitive::StackGuard => Some(self.effect(Opcode::Mov, ty, [], STACK_GUARD_OFFSET)),
            Primitive::ThreadPointer => Some(self.node(Opcode::Mov, ty, [], 0)),
            Primitive::DebugTrap => Some(self.effect(Opcode::Int3, Ty::Void, [], 0)),
            Primitive::UnsignedToFloat | Primitive::FloatToUnsigned | Primitive::Pair | Primitive::Half(_) => None,
            Primitive::Scrub => self.scrub(args[0]),
            Primitive::RoundingMode => Some(self.rounding_mode()),
            Primitive::SetRoundingMode => Some(self.set_rounding_mode(args[0])),
            Primitive::Environment(action) => self.environment(action, args),
            Primitive::Trampoline => Some(self.trampoline(args.try_into().ok()?)),
            Primitive::SegmentBase(_) | Primitive::SegmentLoad(..) | Primitive::SegmentStore(..)
                if self.features.contains(Features::SANDBOX) =>
            {
                None
            }
            Primitive::SegmentBase(segment) => Some(self.segment_base(segment)),
            Primitive::SegmentLoad(segment, bytes) | Primitive::SegmentStore(segment, bytes) => {
                Some(self.segment_access(segment, bytes, ty, args))
            }
            Primitive::CycleCounter => {
                self.effect(Opcode::Rdtsc, Ty::Void, [], 0);
                let [low, high] = [RAX, RDX].map(|reg| self.b.emit(Node::new(lir::Op::Receive(reg), Ty::I64, [])));
                let raised = self.b.binary_imm(lir::Op::Shl, high, 32);
                Some(self.b.binary(lir::Op::Or, raised, low))
            }
        }
    }

    fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    fn node<const N: usize>(&mut self, opcode: Opcode, ty: Ty, args: [Val; N], imm: i64) -> Val {
        self.b.emit(Node::new(lir::Op::Native(opcode as u16), ty, args).with_imm(imm))
    }

    fn effect<const N: usize>(&mut self, opcode: Opcode, ty: Ty, args: [Val; N], imm: i64) -> Val {
        self.b.emit(Node::new(lir::Op::NativeEffect(opcode as u16), ty, args).with_imm(imm))
    }

    /// The result has the type of `lhs`.
    fn binary(&mut self, opcode: Opcode, lhs: Val, rhs: Val) -> Val {
        self.node(opcode, self.b.ty(lhs), [lhs, rhs], 0)
    }

    /// The result has the type of `value`.
    fn unary(&mut self, opcode: Opcode, value: Val, imm: i64) -> Val {
        self.node(opcode, self.b.ty(value), [value], imm)
    }

    fn lane_of(&self, vector: Val) -> Lane {
        self.b.ty(vector).lane().expect("a vector")
    }

    /// An instruction whose result is at most the width of its operand.
    fn count(&mut self, opcode: Opcode, value: Val) -> Val {
        let count = self.unary(opcode, value, 0);
        self.b.assume(count, 7, 8);
        count
    }

    /// All bits of a mask's lane are alike, so lanes of 64 bits can move as pairs of 32.
    fn masked_access(&mut self, ty: Ty, args: &[Val]) -> Option<Val> {
        (self.has(Features::AVX) && self.lane_of(args[1]).bits() >= 32).then(|| match *args {
            [address, mask, vector] => self.effect(Opcode::VmaskmovpsTo, ty, [address, mask, vector], 0),
            _ => self.effect(Opcode::Vmaskmovps, ty, [args[0], args[1]], 0),
        })
    }

    fn scrub(&mut self, value: Val) -> Option<Val> {
        match self.b.ty(value) {
            Ty::I32 => Some(self.unary(Opcode::MovLow, value, 0)),
            Ty::F64 => Some(self.unary(Opcode::MovqLow, value, 0)),
            Ty::F32 => {
                let mask = self.b.vector(Lane::F32, u128::from(u32::MAX).to_le_bytes());
                Some(self.binary(Opcode::Andps, value, mask))
            }
            _ => None,
        }
    }

    fn bit_intrinsic(&mut self, intrinsic: Intrinsic, value: Val) -> Option<Val> {
        match intrinsic {
            Intrinsic::Bswap => Some(self.unary(Opcode::Bswap, value, 0)),
            Intrinsic::Ctpop if self.has(Features::POPCNT) => Some(self.count(Opcode::Popcnt, value)),
            _ => None,
        }
    }

    fn leading_zeros(&mut self, value: Val, of_zero: bool) -> Option<Val> {
        if self.has(Features::LZCNT) {
            return Some(self.count(Opcode::Lzcnt, value));
        }
        let highest = (!of_zero).then(|| self.count(Opcode::Bsr, value))?;
        let top = self.b.ty(value).bits() - 1;
        Some(self.b.binary_imm(lir::Op::Xor, highest, top.into()))
    }
}

/// The entry for an integer lane, from a list for 8, 16, 32 and 64 bits that may stop early.
fn for_lane(lane: Lane, opcodes: &[Opcode]) -> Option<Opcode> {
    opcodes.get(lane.bytes().ilog2() as usize).copied()
}

/// The entry for a float type, from a list for `ss`, `sd`, `ps` and `pd`.
fn for_float(ty: Ty, opcodes: [Opcode; 4]) -> Opcode {
    let is_double = matches!(ty, Ty::F64 | Ty::Vector(Lane::F64));
    opcodes[2 * usize::from(ty.lane().is_some()) + usize::from(is_double)]
}

//! The operations that lowering offers to the target, as nodes that name ARM instructions.

use palisade_codegen::fragment::Symbol;
use palisade_codegen::isa::Primitive;
use palisade_codegen::lir::{Builder, Node, Op, Ty, Val};
use palisade_ir::{Access, Align, BinaryOp, Intrinsic};

use crate::rows::Opcode::{self, *};

/// The bits of FPSCR that hold the rounding mode: nearest, up, down, zero.
const ROUNDING_MODE_BIT: i64 = 22;

pub fn expand(b: &mut Builder, primitive: Primitive<'_>, ty: Ty, args: &[Val]) -> Option<Val> {
    let from = args.first().map_or(Ty::Void, |&first| b.ty(first));
    let by_size = |ty: Ty, [single, double]: [Opcode; 2]| if ty == Ty::F64 { double } else { single };
    let native = |b: &mut Builder, opcode: Opcode| node(b, Op::Native(opcode as u16), ty, args);
    let effect = |b: &mut Builder, opcode: Opcode| node(b, Op::NativeEffect(opcode as u16), ty, args);
    Some(match primitive {
        Primitive::Binary(BinaryOp::FAdd) => native(b, by_size(ty, [VaddS, VaddD])),
        Primitive::Binary(BinaryOp::FSub) => native(b, by_size(ty, [VsubS, VsubD])),
        Primitive::Binary(BinaryOp::FMul) => native(b, by_size(ty, [VmulS, VmulD])),
        Primitive::Binary(BinaryOp::FDiv) => native(b, by_size(ty, [VdivS, VdivD])),
        Primitive::Intrinsic(Intrinsic::Sqrt) => native(b, by_size(ty, [VsqrtS, VsqrtD])),
        Primitive::Intrinsic(Intrinsic::Bswap) => native(b, Rev),
        Primitive::Intrinsic(Intrinsic::Bitreverse) => native(b, Rbit),
        Primitive::FloatCompare(_) => node(b, Op::NativeEffect(by_size(from, [VcmpeS, VcmpeD]) as u16), Ty::Void, args),
        Primitive::Select => b.select(args[0], args[1], args[2]),
        Primitive::LeadingZeros { .. } => count_zeros(b, args[0]),
        Primitive::TrailingZeros { .. } => {
            let reversed = native(b, Rbit);
            count_zeros(b, reversed)
        }
        Primitive::ResizeFloat => native(b, by_size(ty, [DoubleToSingle, SingleToDouble])),
        Primitive::IntToFloat => int_to_float(b, by_size(ty, [SignedToSingle, SignedToDouble]), ty, args[0]),
        Primitive::UnsignedToFloat => int_to_float(b, by_size(ty, [UnsignedToSingle, UnsignedToDouble]), ty, args[0]),
        Primitive::FloatToInt => float_to_int(b, by_size(from, [SingleToSigned, DoubleToSigned]), args),
        Primitive::FloatToUnsigned => float_to_int(b, by_size(from, [SingleToUnsigned, DoubleToUnsigned]), args),
        Primitive::Pair => native(b, if from.is_int() { VmovIntsToD } else { VmovToHigh }),
        Primitive::Half(index) => half(b, index, ty, args[0]),
        Primitive::Scrub if ty == Ty::F32 => {
            let (bits, zero) = (b.bitcast(Ty::I32, args[0]), b.zero(Ty::I32));
            node(b, Op::Native(VmovIntsToD as u16), ty, &[bits, zero])
        }
        Primitive::Prefetch(_) => effect(b, Preload),
        Primitive::StackGuard => {
            let guard = b.symbol(Symbol::Runtime("__stack_chk_guard"), false);
            b.unary(Op::Load(Access { volatile: true, ..Access::plain(Align::ONE) }, 4), ty, guard)
        }
        Primitive::ThreadPointer => native(b, ThreadPointer),
        Primitive::DebugTrap => effect(b, Breakpoint),
        // `FLT_ROUNDS` numbers the modes zero, nearest, up, down: one further on.
        Primitive::RoundingMode => {
            let status = effect(b, FloatStatus);
            let mode = b.binary_imm(Op::LShr, status, ROUNDING_MODE_BIT);
            let next = b.offset(mode, 1);
            b.binary_imm(Op::And, next, 3)
        }
        _ => return None,
    })
}

fn node(b: &mut Builder, op: Op, ty: Ty, args: &[Val]) -> Val {
    b.emit(Node::new(op, ty, [0, 1, 2].map(|index| args.get(index).copied().unwrap_or(Val::NONE))))
}

fn count_zeros(b: &mut Builder, value: Val) -> Val {
    let count = b.unary(Op::Native(Clz as u16), Ty::I32, value);
    b.assume(count, 6, 7);
    count
}

/// Conversions read and write their integer in a float register.
fn int_to_float(b: &mut Builder, opcode: Opcode, ty: Ty, value: Val) -> Val {
    let moved = b.bitcast(Ty::F32, value);
    b.unary(Op::Native(opcode as u16), ty, moved)
}

fn float_to_int(b: &mut Builder, opcode: Opcode, args: &[Val]) -> Val {
    let converted = node(b, Op::Native(opcode as u16), Ty::F32, args);
    b.bitcast(Ty::I32, converted)
}

fn half(b: &mut Builder, index: u8, ty: Ty, double: Val) -> Val {
    match b.nodes[double] {
        Node { op: Op::Const, imm, .. } => b.int(ty, imm >> (32 * index)),
        Node { op: Op::Native(opcode), args, .. } if opcode == VmovIntsToD as u16 => {
            b.bitcast(ty, args[usize::from(index)])
        }
        _ => {
            let opcodes = if ty.is_int() { [VmovLowToInt, VmovHighToInt] } else { [VmovS, VmovFromHigh] };
            b.unary(Op::Native(opcodes[usize::from(index)] as u16), ty, double)
        }
    }
}

//! Every integer operation with every set of flags, for tests that compare one reading of them with another.

use palisade_ir::{Align, BinaryOp, Flags, IntPredicate};

use crate::{IntegerOp, Kind, Operation};

/// Each operation on integers of this width, with the widths of its operands.
pub fn integer_operations(width: u32) -> Vec<(Operation, Vec<u32>)> {
    use BinaryOp::*;
    let wrapping = Flags::NUW | Flags::NSW;
    let mut kinds = vec![
        (Kind::ZExt(width + 2), Flags::NNEG),
        (Kind::SExt(width + 2), Flags::empty()),
        (Kind::Binary(Or), Flags::DISJOINT),
    ];
    kinds.extend([Add, Sub, Mul, Shl].map(|op| (Kind::Binary(op), wrapping)));
    kinds.extend([UDiv, SDiv, LShr, AShr].map(|op| (Kind::Binary(op), Flags::EXACT)));
    kinds.extend((1..width).map(|narrow| (Kind::Trunc(narrow), wrapping)));
    for &predicate in IntPredicate::ALL {
        kinds.extend([false, true].map(|literal| (Kind::Compare { predicate, literal }, Flags::SAMESIGN)));
    }
    let mut intrinsics = vec![IntegerOp::CountOnes, IntegerOp::ReverseBits, IntegerOp::CarrylessMul];
    intrinsics.extend([IntegerOp::FunnelLeft, IntegerOp::FunnelRight]);
    intrinsics.extend(width.is_multiple_of(16).then_some(IntegerOp::SwapBytes));
    for flag in [false, true] {
        intrinsics.extend([
            IntegerOp::Abs { smallest_is_poison: flag },
            IntegerOp::LeadingZeros { zero_is_poison: flag },
            IntegerOp::TrailingZeros { zero_is_poison: flag },
            IntegerOp::Min { signed: flag },
            IntegerOp::Max { signed: flag },
            IntegerOp::ThreeWay { signed: flag, width: 2 },
        ]);
        intrinsics.extend([Add, Sub, Shl].map(|op| IntegerOp::Saturating { op, signed: flag }));
        intrinsics.extend([Add, Sub, Mul].map(|op| IntegerOp::Overflows { op, signed: flag }));
    }
    let aligned = Kind::Aligned(Align::from_bytes(2).expect("a power of two"));
    let plain = [URem, SRem, And, Xor].map(Kind::Binary).into_iter().chain(intrinsics.into_iter().map(Kind::Integer));
    let plain = plain.chain([Kind::Select(None), Kind::Freeze, Kind::Range, Kind::NonNull, aligned]);
    kinds.extend(plain.map(|kind| (kind, Flags::empty())));

    let with_each_subset = |(kind, allowed): (Kind, Flags)| {
        let subsets = (0..=allowed.bits()).filter_map(Flags::from_bits).filter(move |&flags| allowed.contains(flags));
        subsets.map(move |flags| Operation { kind, flags })
    };
    let with_widths = |operation: Operation| match operation.kind {
        Kind::Select(_) => (operation, vec![1, width, width]),
        _ => (operation, vec![width; operation.arity()]),
    };
    kinds.into_iter().flat_map(with_each_subset).map(with_widths).collect()
}

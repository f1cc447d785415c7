//! The System V calling convention (psABI, "Function Calling Sequence"), as LLVM applies it to IR types.
//!
//! The front end has already classified structures: what arrives here are scalars, vectors and `byval` blocks.

use palisade_codegen::isa::{ArgumentSummary, Piece, PieceKind, Place};
use palisade_codegen::lir::{Builder, Lane, Op, SlotId, Ty, Val};
use palisade_codegen::{Reg, RegClass, RegSet};
use palisade_ir::{Align, CallingConvention, Error, IntPredicate, Result};

use crate::features::Features;
use crate::regs::*;
use crate::{microsoft, quadruple};

pub const STACK_ALIGN: Align = Align::from_bytes(16).unwrap();
pub const PRESERVED: RegSet = RegSet::of(&[RBX, RBP, R12, R13, R14, R15, RSP]);

pub const INT_ARGUMENTS: [Reg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const FLOAT_ARGUMENTS: u32 = 8;
const INT_RESULTS: [Reg; 3] = [RAX, RDX, RCX];

const PRESERVE_ALL: CallingConvention = CallingConvention(15);
const PRESERVE_NONE: CallingConvention = CallingConvention(21);
const WIN64: CallingConvention = CallingConvention(79);

/// LLVM goes on with `r11` and `rax`, which calls need for other things here.
const PRESERVE_NONE_ARGUMENTS: [Reg; 10] = [R12, R13, R14, R15, RDI, RSI, RDX, RCX, R8, R9];

pub fn preserved_regs(convention: CallingConvention) -> Result<RegSet> {
    match convention {
        CallingConvention::C | CallingConvention::FAST | CallingConvention::COLD | CallingConvention::X86_64_SYSV => {
            Ok(PRESERVED)
        }
        CallingConvention::PRESERVE_MOST | PRESERVE_ALL => Ok(RegClass::Int.regs() - R11),
        PRESERVE_NONE => Ok(RegSet::of(&[RBP, RSP])),
        WIN64 => Ok(PRESERVED | RDI | RSI),
        CallingConvention(number) => {
            Err(Error::unsupported(format!("the calling convention `cc {number}` is not supported")))
        }
    }
}

pub fn handed_back(convention: CallingConvention, features: Features) -> Result<Vec<(Reg, Ty)>> {
    let (numbers, ty) = match convention {
        WIN64 => (6..16, Ty::Vector(Lane::I64)),
        PRESERVE_ALL if features.contains(Features::AVX512) => {
            return Err(Error::unsupported("`preserve_allcc` is not supported with AVX-512"));
        }
        PRESERVE_ALL if features.contains(Features::AVX) => (0..16, Ty::Wide(Lane::I64)),
        PRESERVE_ALL => (0..16, Ty::Vector(Lane::I64)),
        _ => return Ok(Vec::new()),
    };
    Ok(numbers.map(|number| (xmm(number), ty)).collect())
}

pub fn place_arguments(
    convention: CallingConvention,
    pieces: &mut [Piece],
    is_variadic: bool,
    allocatable: RegSet,
) -> Result<ArgumentSummary> {
    let is_int = |piece: &&Piece| matches!(piece.kind, PieceKind::Plain(ty) | PieceKind::PairStart(ty) if ty.is_int());
    match convention {
        WIN64 => microsoft::place_arguments(pieces),
        PRESERVE_NONE | PRESERVE_ALL if is_variadic => Err(Error::unsupported(format!(
            "a variadic function of the convention `cc {}` is not supported",
            convention.0
        ))),
        PRESERVE_NONE => {
            let regs = Vec::from_iter(PRESERVE_NONE_ARGUMENTS.into_iter().filter(|&reg| allocatable.contains(reg)));
            if pieces.iter().filter(is_int).count() > regs.len() {
                let most = regs.len();
                return Err(Error::unsupported(format!(
                    "more than {most} integer arguments are not supported with `preserve_nonecc`"
                )));
            }
            Ok(place_in(&regs, pieces, false))
        }
        _ => Ok(place_in(&INT_ARGUMENTS, pieces, is_variadic)),
    }
}

fn place_in(int_regs: &[Reg], pieces: &mut [Piece], is_variadic: bool) -> ArgumentSummary {
    let mut used = ArgumentSummary::default();
    // The high half of a pair goes wherever the low half went.
    let mut low_half = None;
    for piece in pieces {
        let (ints_left, follows) = (int_regs.len() - used.int_regs as usize, low_half.take());
        let starts_pair = matches!(piece.kind, PieceKind::PairStart(_));
        piece.place = match piece.kind {
            PieceKind::StaticChain => Place::Reg(R10),
            PieceKind::Plain(Ty::Wide(_)) if let Some(Place::Reg(low)) = follows => {
                Place::Reg(quadruple::upper_of(low))
            }
            PieceKind::Plain(ty) | PieceKind::PairStart(ty)
                if ty.is_int() && ints_left > usize::from(starts_pair) && !matches!(follows, Some(Place::Stack(_))) =>
            {
                used.int_regs += 1;
                Place::Reg(int_regs[used.int_regs as usize - 1])
            }
            // The register save area has no room for a wide vector.
            PieceKind::Plain(ty) | PieceKind::PairStart(ty)
                if !ty.is_int() && used.float_regs < FLOAT_ARGUMENTS && !(is_variadic && matches!(ty, Ty::Wide(_))) =>
            {
                used.float_regs += 1;
                Place::Reg(xmm(used.float_regs as u8 - 1))
            }
            kind => {
                let (size_bytes, align) = stack_layout(kind);
                let offset = used.stack_bytes.next_multiple_of(align.bytes().min(1 << 30) as u32);
                // A sum that saturates is refused with the frame.
                used.stack_bytes = offset.saturating_add(size_bytes).min(1 << 31);
                used.stack_align = used.stack_align.max(align);
                Place::Stack(offset)
            }
        };
        low_half = starts_pair.then_some(piece.place);
    }
    used
}

fn stack_layout(kind: PieceKind) -> (u32, Align) {
    const WORD: Align = Align::from_bytes(8).unwrap();
    match kind {
        PieceKind::Memory { size_bytes, align } => (size_bytes.next_multiple_of(8), align.max(WORD)),
        PieceKind::Plain(Ty::Vector(_)) | PieceKind::Extended => (16, STACK_ALIGN),
        PieceKind::Plain(Ty::Wide(_)) => (32, const { Align::from_bytes(32).unwrap() }),
        PieceKind::PairStart(Ty::Wide(_)) => (32, const { Align::from_bytes(64).unwrap() }),
        PieceKind::PairStart(_) => (8, STACK_ALIGN),
        PieceKind::Plain(_) | PieceKind::StaticChain => (8, WORD),
    }
}

pub fn place_results(pieces: &mut [Piece]) -> bool {
    let (mut ints, mut floats, mut extended) = (INT_RESULTS.into_iter(), 0..4, 0..2);
    let mut upper = None;
    pieces.iter_mut().all(|piece| {
        let place = match piece.kind {
            _ if let Some(upper) = upper.take() => Some(Place::Reg(upper)),
            PieceKind::PairStart(Ty::Wide(_)) => {
                floats.next().map(xmm).inspect(|&low| upper = Some(quadruple::upper_of(low))).map(Place::Reg)
            }
            // Only vectors use the last two vector registers.
            PieceKind::Plain(Ty::F32 | Ty::F64) if floats.start >= 2 => extended.next().map(|_| Place::ExtendedStack),
            PieceKind::Plain(ty) if !ty.is_int() => floats.next().map(|number| Place::Reg(xmm(number))),
            PieceKind::Extended => extended.next().map(|_| Place::ExtendedStack),
            _ => ints.next().map(Place::Reg),
        };
        place.map(|place| piece.place = place).is_some()
    })
}

// The fields of a `va_list`, and the layout of the register save area.
const INT_OFFSET: i64 = 0;
const FLOAT_OFFSET: i64 = 4;
const OVERFLOW_AREA: i64 = 8;
const SAVE_AREA: i64 = 16;
pub const VA_LIST_BYTES: u64 = 24;
const SAVED_INTS_END: u32 = 8 * INT_ARGUMENTS.len() as u32;
const SAVED_FLOATS_END: u32 = SAVED_INTS_END + 16 * FLOAT_ARGUMENTS;

pub fn variadic_regs(named: &ArgumentSummary) -> Vec<Reg> {
    if let Some(count) = named.positions {
        return microsoft::INT_ARGUMENTS.into_iter().skip(count as usize).collect();
    }
    let floats = (named.float_regs..FLOAT_ARGUMENTS).map(|number| xmm(number as u8));
    INT_ARGUMENTS[named.int_regs as usize..].iter().copied().chain(floats).chain([RAX]).collect()
}

pub fn save_variadic_regs(b: &mut Builder, received: &[(Reg, Val)], named: &ArgumentSummary) -> Val {
    if let Some(count) = named.positions {
        return microsoft::save_variadic_regs(b, received, count);
    }
    let area = b.new_slot(SAVED_FLOATS_END, STACK_ALIGN);
    for &(reg, value) in received {
        let offset = match INT_ARGUMENTS.iter().position(|&other| other == reg) {
            Some(position) => 8 * position as u32,
            None if reg.class() == RegClass::Float => SAVED_INTS_END + 16 * u32::from(reg.number()),
            None => continue,
        };
        store_field(b, area, offset.into(), value);
    }
    area
}

pub fn va_start(b: &mut Builder, list: Val, saved: Val, named: &ArgumentSummary) {
    if named.positions.is_some() {
        return b.store(8, list, saved);
    }
    let fields = [
        (INT_OFFSET, b.int(Ty::I32, (8 * named.int_regs).into())),
        (FLOAT_OFFSET, b.int(Ty::I32, (SAVED_INTS_END + 16 * named.float_regs).into())),
        (OVERFLOW_AREA, b.slot_address(SlotId::INCOMING, named.stack_bytes)),
        (SAVE_AREA, saved),
    ];
    fields.into_iter().for_each(|(offset, value)| store_field(b, list, offset, value));
}

pub fn va_arg(b: &mut Builder, list: Val, pieces: &[Piece]) -> Val {
    let (size_bytes, align) = stack_layout(pieces[0].kind);
    let overflow = load_field(b, Ty::I64, list, OVERFLOW_AREA);
    let raised = b.offset(overflow, align.bytes() as i64 - 1);
    let on_stack = b.binary_imm(Op::And, raised, -(align.bytes() as i64));
    let past = b.offset(on_stack, i64::from(size_bytes) * pieces.len() as i64);
    let (field, step, end) = match pieces[0].kind {
        PieceKind::Plain(Ty::F32 | Ty::F64 | Ty::Vector(_)) => (FLOAT_OFFSET, 16, SAVED_FLOATS_END),
        PieceKind::Plain(Ty::I32 | Ty::I64) | PieceKind::PairStart(_) => {
            (INT_OFFSET, 8 * pieces.len() as u32, SAVED_INTS_END)
        }
        _ => {
            store_field(b, list, OVERFLOW_AREA, past);
            return on_stack;
        }
    };
    let (offset, saved) = (load_field(b, Ty::I32, list, field), load_field(b, Ty::I64, list, SAVE_AREA));
    let is_saved = b.compare_imm(IntPredicate::Ule, offset, (end - step).into());
    let (next_offset, wide_offset) = (b.offset(offset, step.into()), b.resize(Ty::I64, offset, false));
    for (field, if_saved, otherwise) in [(field, next_offset, offset), (OVERFLOW_AREA, overflow, past)] {
        let updated = b.select(is_saved, if_saved, otherwise);
        store_field(b, list, field, updated);
    }
    let in_save_area = b.binary(Op::Add, saved, wide_offset);
    b.select(is_saved, in_save_area, on_stack)
}

fn load_field(b: &mut Builder, ty: Ty, base: Val, offset: i64) -> Val {
    let address = b.offset(base, offset);
    b.load(ty, ty.bytes(), address)
}

fn store_field(b: &mut Builder, base: Val, offset: i64, value: Val) {
    let (address, bytes) = (b.offset(base, offset), b.ty(value).bytes());
    b.store(bytes, address, value);
}

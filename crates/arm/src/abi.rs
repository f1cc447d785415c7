//! The calling convention (AAPCS32, 6.5), with floats in VFP registers, as LLVM applies it to IR types.
//!
//! Under the base standard, which variadic functions follow, lowering has turned floats into integers already.

use palisade_codegen::isa::{ArgumentSummary, Piece, PieceKind, Place};
use palisade_codegen::lir::{Builder, Op, SlotId, Ty, Val};
use palisade_codegen::{Reg, RegClass, RegSet};
use palisade_ir::{Align, CallingConvention, Error, Result};

use crate::regs::*;

pub const STACK_ALIGN: Align = Align::from_bytes(8).unwrap();
/// `arm_aapcscc` and `arm_aapcs_vfpcc`
pub const BASE_STANDARD: CallingConvention = CallingConvention(67);
const VFP_VARIANT: CallingConvention = CallingConvention(68);
const ARGUMENT_REGS: u32 = 4;
/// The single registers for arguments, `s0` to `s15`.
const FLOAT_ARGUMENTS: u32 = 16;
/// The most members of a homogeneous aggregate.
const HOMOGENEOUS_LIMIT: usize = 4;

/// `lr` counts, since the caller's value is needed in order to return. Each call clobbers it all the same.
pub const PRESERVED: RegSet = RegSet::of(&[
    r(4),
    r(5),
    r(6),
    r(7),
    r(8),
    r(9),
    r(10),
    r(11),
    SP,
    LR,
    PC,
    d(8),
    d(9),
    d(10),
    d(11),
    d(12),
    d(13),
    d(14),
    d(15),
]);

pub fn preserved_regs(convention: CallingConvention) -> Result<RegSet> {
    type Cc = CallingConvention;
    match convention {
        // LLVM preserves no more under `preserve_mostcc`, on this target.
        Cc::C | Cc::FAST | Cc::COLD | BASE_STANDARD | VFP_VARIANT | Cc::PRESERVE_MOST => Ok(PRESERVED),
        CallingConvention(number) => {
            Err(Error::unsupported(format!("the calling convention `cc {number}` is not supported")))
        }
    }
}

#[derive(Default)]
struct Placer {
    used: ArgumentSummary,
    /// A bit for each single register that is taken.
    singles: u32,
}

pub fn place_arguments(pieces: &mut [Piece]) -> ArgumentSummary {
    let mut placer = Placer::default();
    pieces.chunk_by_mut(|_, next| next.continues).for_each(|argument| placer.argument(argument));
    placer.used
}

pub fn place_results(pieces: &mut [Piece]) -> bool {
    let mut placer = Placer::default();
    // Results take the next register, whatever their alignment.
    for piece in pieces {
        match float_in(piece) {
            Some(ty) => placer.floats(ty, std::slice::from_mut(piece)),
            None => piece.place = placer.word(false),
        }
    }
    placer.used.stack_bytes == 0
}

impl Placer {
    fn argument(&mut self, pieces: &mut [Piece]) {
        let float = float_in(&pieces[0]);
        let members = pieces.iter().filter(|piece| matches!(piece.kind, PieceKind::PairStart(_))).count();
        let members = if members == 0 { pieces.len() } else { members };
        let is_homogeneous = members <= HOMOGENEOUS_LIMIT && pieces.iter().all(|piece| float_in(piece) == float);
        match pieces[0].kind {
            _ if let Some(ty) = float.filter(|_| is_homogeneous) => self.floats(ty, pieces),
            PieceKind::Memory { size_bytes, align } => pieces[0].place = self.block(size_bytes, align),
            _ => {
                // An argument is split between registers and the stack only if it is the first there.
                if self.used.stack_bytes > 0
                    && pieces.len() as u32 > ARGUMENT_REGS - self.used.int_regs
                    && is_integers(pieces)
                {
                    self.used.int_regs = ARGUMENT_REGS;
                }
                for piece in pieces {
                    match float_in(piece) {
                        Some(ty) => self.floats(ty, std::slice::from_mut(piece)),
                        None => piece.place = self.word(matches!(piece.kind, PieceKind::PairStart(_))),
                    }
                }
            }
        }
    }

    fn word(&mut self, is_aligned: bool) -> Place {
        let align = if is_aligned { 2 } else { 1 };
        self.used.int_regs = self.used.int_regs.next_multiple_of(align);
        if self.used.int_regs == ARGUMENT_REGS {
            return Place::Stack(self.stack(4, 4 * align));
        }
        self.used.int_regs += 1;
        Place::Reg(r(self.used.int_regs as u8 - 1))
    }

    /// They take the lowest run of free registers, which may be in a gap that an earlier argument left.
    fn floats(&mut self, ty: Ty, pieces: &mut [Piece]) {
        let step = ty.bytes() / 4;
        let len = step * pieces.len() as u32;
        let run = |first: u32| ((1 << len) - 1) << first;
        let mut starts = (0..(FLOAT_ARGUMENTS + 1).saturating_sub(len)).step_by(step as usize);
        let first = starts.find(|&first| self.singles & run(first) == 0);
        self.singles |= first.map_or(u32::MAX, run);
        for (index, piece) in (0..).zip(pieces) {
            piece.place = match first.map(|first| first + index * step) {
                Some(single) if single % 2 == 0 => Place::Reg(d(single as u8 / 2)),
                Some(single) => Place::UpperHalf(d(single as u8 / 2)),
                None if matches!(piece.kind, PieceKind::PairStart(_)) => Place::Stack(self.stack(ty.bytes(), 8)),
                None => Place::Stack(self.stack(ty.bytes(), ty.bytes())),
            };
        }
    }

    fn block(&mut self, size_bytes: u32, align: Align) -> Place {
        let (words, align) = (size_bytes.div_ceil(4), align.bytes().clamp(4, 1 << 30) as u32);
        let first = self.used.int_regs.next_multiple_of(align / 4).min(ARGUMENT_REGS);
        let left = ARGUMENT_REGS - first;
        if left == 0 || (self.used.stack_bytes > 0 && words > left) {
            self.used.int_regs = ARGUMENT_REGS;
            return Place::Stack(self.stack(4 * words, align));
        }
        let count = words.min(left);
        self.used.int_regs = first + count;
        self.stack(4 * (words - count), 4);
        Place::Split { first: r(first as u8), count: count as u8, home_bytes: 4 * left as u8 }
    }

    fn stack(&mut self, size_bytes: u32, align_bytes: u32) -> u32 {
        let offset = self.used.stack_bytes.next_multiple_of(align_bytes);
        // A sum that saturates is refused with the frame.
        self.used.stack_bytes = offset.saturating_add(size_bytes).min(1 << 31);
        offset
    }
}

fn float_in(piece: &Piece) -> Option<Ty> {
    match piece.kind {
        PieceKind::Plain(ty) | PieceKind::PairStart(ty) if !ty.is_int() => Some(ty),
        _ => None,
    }
}

fn is_integers(pieces: &[Piece]) -> bool {
    pieces.iter().all(|piece| matches!(piece.kind, PieceKind::Plain(Ty::I32) | PieceKind::PairStart(Ty::I32)))
}

pub fn variadic_regs(named: &ArgumentSummary) -> Vec<Reg> {
    (named.int_regs..ARGUMENT_REGS).map(|number| r(number as u8)).collect()
}

/// They go just below the stack arguments, so that a `va_list` is one pointer that walks over both.
pub fn save_variadic_regs(b: &mut Builder, received: &[(Reg, Val)], named: &ArgumentSummary) -> Val {
    let home_bytes = 4 * received.len() as u32;
    b.tables.traits.home_bytes = b.tables.traits.home_bytes.max(home_bytes);
    let incoming = b.slot_address(SlotId::INCOMING, 0);
    let start = b.offset(incoming, if received.is_empty() { named.stack_bytes.into() } else { -i64::from(home_bytes) });
    for (index, &(_, value)) in (0..).zip(received) {
        let address = b.offset(start, 4 * index);
        b.store(4, address, value);
    }
    start
}

pub fn va_arg(b: &mut Builder, list: Val, pieces: &[Piece]) -> Val {
    let is_long = pieces.len() > 1 || pieces[0].kind == PieceKind::Plain(Ty::F64);
    let size = if is_long { 8 } else { 4 };
    let next = b.load(Ty::I32, 4, list);
    let raised = b.offset(next, size - 4);
    let address = if is_long { b.binary_imm(Op::And, raised, -size) } else { next };
    let past = b.offset(address, size);
    b.store(4, list, past);
    address
}

/// The name and the convention of a routine that libgcc has under the name of the "Run-time ABI" alone, or that takes
/// floats in core registers there.
pub fn routine(name: &'static str) -> (&'static str, CallingConvention) {
    const RENAMED: &[(&str, &str)] = &[
        ("__floatdisf", "__aeabi_l2f"),
        ("__floatdidf", "__aeabi_l2d"),
        ("__floatundisf", "__aeabi_ul2f"),
        ("__floatundidf", "__aeabi_ul2d"),
        ("__fixsfdi", "__aeabi_f2lz"),
        ("__fixdfdi", "__aeabi_d2lz"),
        ("__fixunssfdi", "__aeabi_f2ulz"),
        ("__fixunsdfdi", "__aeabi_d2ulz"),
        ("__extendhfsf2", "__gnu_h2f_ieee"),
        ("__truncsfhf2", "__gnu_f2h_ieee"),
        ("__truncdfhf2", "__gnu_d2h_ieee"),
    ];
    let own = RENAMED.iter().find(|row| row.0 == name);
    own.map_or((name, CallingConvention::C), |row| (row.1, BASE_STANDARD))
}

/// The registers of a class, as the bits of a register list.
pub fn list_bits(regs: RegSet, class: RegClass) -> u32 {
    (regs & class.regs()).fold(0, |bits, reg| bits | 1 << reg.number())
}

//! The integer vector intrinsics of x86, after the Intel manual. In both models, a lane of the result is wholly
//! poison if any bit that it is computed from is.

use palisade_ir::BinaryOp;

use crate::{Bits, IntegerOp, Lane, Model, vector};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// By the low 64 bits of the second operand.
    Shift(BinaryOp),
    ShiftEach(BinaryOp),
    Average,
    Sign,
    MulHigh {
        signed: bool,
    },
    MulHighRounded,
    Horizontal {
        op: BinaryOp,
        saturates: bool,
    },
    MulAddWords,
    MulAddBytes,
    Pack {
        signed: bool,
    },
    SumDifferences,
    ShuffleBytes,
    BlendBytes,
}

/// Wider registers repeat most operations in each part of this size.
const PART_BITS: u32 = 128;

impl Intrinsic {
    /// The intrinsic that a function of this name is.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let (extension, rest) = str::from_utf8(name).ok()?.strip_prefix("llvm.x86.")?.split_once('.')?;
        if !["sse2", "ssse3", "sse41", "avx2", "avx512"].contains(&extension) {
            return None;
        }
        // Without a width in its name, an SSSE3 intrinsic is the one for MMX registers.
        let stem = [".128", ".256", ".512"].iter().find_map(|width| rest.strip_suffix(width));
        let stem = if extension == "ssse3" { stem? } else { stem.unwrap_or(rest) };
        let (mnemonic, suffix) = stem.split_once('.').unwrap_or((stem, ""));
        Some(match (mnemonic, suffix) {
            ("psll" | "pslli", "w" | "d" | "q") => Self::Shift(BinaryOp::Shl),
            ("psrl" | "psrli", "w" | "d" | "q") => Self::Shift(BinaryOp::LShr),
            ("psra" | "psrai", "w" | "d" | "q") => Self::Shift(BinaryOp::AShr),
            ("psllv", _) => Self::ShiftEach(BinaryOp::Shl),
            ("psrlv", _) => Self::ShiftEach(BinaryOp::LShr),
            ("psrav", _) => Self::ShiftEach(BinaryOp::AShr),
            ("pavg", _) => Self::Average,
            ("psign", _) => Self::Sign,
            ("pmulh" | "pmulhu", "w") => Self::MulHigh { signed: mnemonic == "pmulh" },
            ("pmul", "hr.sw") => Self::MulHighRounded,
            ("phadd", _) => Self::Horizontal { op: BinaryOp::Add, saturates: suffix == "sw" },
            ("phsub", _) => Self::Horizontal { op: BinaryOp::Sub, saturates: suffix == "sw" },
            ("pmadd", "wd") | ("pmaddw", "d") => Self::MulAddWords,
            ("pmadd", "ub.sw") | ("pmaddubs", "w") => Self::MulAddBytes,
            ("packsswb" | "packssdw", "") => Self::Pack { signed: true },
            ("packuswb" | "packusdw", "") => Self::Pack { signed: false },
            ("psad", "bw") => Self::SumDifferences,
            ("pshuf", "b") => Self::ShuffleBytes,
            ("pblendvb", "") => Self::BlendBytes,
            _ => return None,
        })
    }

    /// The lanes of the result, or `None` if the operands are not of the shape that the instruction takes.
    pub fn apply<B: Bits>(self, operands: &[&[Lane<B>]]) -> Option<Vec<Lane<B>>> {
        let [a, b, rest @ ..] = operands else { return None };
        let width = a.first()?.bits.width();
        let alike = |other: &&[Lane<B>]| other.len() == a.len() && other[0].bits.width() == width;
        let fits = match self {
            Self::Shift(_) => !b.is_empty(),
            Self::MulAddBytes | Self::SumDifferences | Self::ShuffleBytes | Self::BlendBytes => width == 8 && alike(b),
            Self::MulHighRounded | Self::MulAddWords => width == 16 && alike(b),
            _ => alike(b),
        };
        let whole_parts = [8, 16, 32, 64].contains(&width) && (a.len() as u32 * width).is_multiple_of(PART_BITS);
        (fits && whole_parts && rest.len() == usize::from(self == Self::BlendBytes) && rest.iter().all(alike))
            .then(|| self.compute(a, b, rest.first().unwrap_or(b)))
    }

    fn compute<B: Bits>(self, a: &[Lane<B>], b: &[Lane<B>], c: &[Lane<B>]) -> Vec<Lane<B>> {
        let width = a[0].bits.width();
        let per_part = (PART_BITS / width) as usize;
        let each = |f: &dyn Fn(B, B) -> B| a.iter().zip(b).map(|(&a, &b)| strict([a, b], |[a, b]| f(a, b))).collect();
        let parts = || a.chunks(per_part).zip(b.chunks(per_part));
        let products = |a: B, b: B, signed: bool| a.resize(2 * width, signed) * b.sext(2 * width);
        let pairs = |f: &dyn Fn([B; 4]) -> B| {
            a.chunks(2).zip(b.chunks(2)).map(|(a, b)| strict([a[0], b[0], a[1], b[1]], f)).collect()
        };
        match self {
            Self::Shift(op) => {
                let count = if b.len() == 1 { b[0] } else { vector::regroup(Model::Llvm, b, 64)[0] };
                a.iter().map(|&lane| strict([lane, count], |[value, count]| shift(op, value, count))).collect()
            }
            Self::ShiftEach(op) => each(&|value, count| shift(op, value, count)),
            Self::Average => each(&|a, b| (a | b) - ((a ^ b) >> a.like(1))),
            Self::Sign => each(&|a, b| b.is_zero().select(a.zeros(), b.sign().select(a.negated(), a))),
            Self::MulHigh { signed } => {
                each(&|a, b| (a.resize(2 * width, signed) * b.resize(2 * width, signed)).extract(width, width))
            }
            Self::MulHighRounded => each(&|a, b| (products(a, b, true) + a.constant(32, 1 << 14)).extract(15, 16)),
            Self::Horizontal { op, saturates } => {
                let combine = |[a, b]: [B; 2]| match (saturates, op) {
                    (true, _) => saturating(op, a, b),
                    (false, BinaryOp::Add) => a + b,
                    (false, _) => a - b,
                };
                let neighbours = parts().flat_map(|(a, b)| a.chunks(2).chain(b.chunks(2)));
                neighbours.map(|pair| strict([pair[0], pair[1]], combine)).collect()
            }
            Self::MulAddWords => pairs(&|[a, b, c, d]| products(a, b, true) + products(c, d, true)),
            Self::MulAddBytes => {
                pairs(&|[a, b, c, d]| saturating(BinaryOp::Add, products(a, b, false), products(c, d, false)))
            }
            Self::Pack { signed } => {
                let lanes = parts().flat_map(|(a, b)| a.iter().chain(b));
                lanes.map(|&lane| strict([lane], |[value]| narrow(value, signed))).collect()
            }
            Self::SumDifferences => {
                let differences: Vec<_> = each(&|a, b| a.ult(b).select(b - a, a - b).zext(64));
                let add = |sum, lane| strict([sum, lane], |[sum, lane]: [B; 2]| sum + lane);
                differences.chunks(8).filter_map(|group| group.iter().copied().reduce(add)).collect()
            }
            Self::ShuffleBytes => parts().flat_map(|(a, b)| b.iter().map(move |&index| look_up(a, index))).collect(),
            Self::BlendBytes => {
                let blend = |at: usize| Lane::pick(c[at].bits.sign(), b[at], a[at]).poison_if(c[at].is_poison());
                (0..a.len()).map(blend).collect()
            }
        }
    }
}

fn strict<B: Bits, const N: usize>(lanes: [Lane<B>; N], compute: impl Fn([B; N]) -> B) -> Lane<B> {
    let result = Lane::defined(compute(lanes.map(|lane| lane.bits)));
    lanes.iter().fold(result, |result, lane| result.poison_if(lane.is_poison()))
}

fn shift<B: Bits>(op: BinaryOp, value: B, count: B) -> B {
    let width = value.width();
    let count = count.ult(count.like(width.into())).select(count.resize(width, false), value.like(width.into()));
    match op {
        BinaryOp::Shl => value << count,
        BinaryOp::LShr => value >> count,
        _ => value.ashr(count),
    }
}

fn saturating<B: Bits>(op: BinaryOp, a: B, b: B) -> B {
    IntegerOp::Saturating { op, signed: true }.on_defined(&[a, b]).bits
}

/// The nearest number of half the width to a signed number.
fn narrow<B: Bits>(value: B, signed: bool) -> B {
    let half = value.extract(0, value.width() / 2);
    let smallest = if signed { half.sign_mask() } else { half.zeros() };
    half.resize(value.width(), signed).equals(value).select(half, value.sign().select(smallest, !smallest))
}

fn look_up<B: Bits>(table: &[Lane<B>], index: Lane<B>) -> Lane<B> {
    let found = vector::extract(Model::Llvm, table, Lane::defined(index.bits.extract(0, 4)));
    Lane::pick(index.bits.sign(), Lane::defined(index.bits.zeros()), found).poison_if(index.is_poison())
}

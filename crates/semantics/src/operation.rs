//! Operations on one lane, and how each model spreads poison through them.

use palisade_ir::{BinaryOp, Flags, FloatKind, IntPredicate};

use crate::{Bits, FloatOp, IntegerOp, Lane, Model, Tracked, bitwise, integer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub kind: Kind,
    pub flags: Flags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// On integers.
    Binary(BinaryOp),
    /// To this width.
    Trunc(u32),
    ZExt(u32),
    SExt(u32),
    Compare {
        predicate: IntPredicate,
        /// Whether an operand is a literal. Only then can the bitwise model decide in spite of poison.
        literal: bool,
    },
    /// With the kind of the arms, if they are floating-point numbers.
    Select(Option<FloatKind>),
    Freeze,
    Integer(IntegerOp),
    Float(FloatOp, FloatKind),
    /// The attribute `range`, on `[value, low, high]`.
    Range,
    /// The attribute `nonnull`, on an address.
    NonNull,
    /// The attribute `align`, on an address.
    Aligned(palisade_ir::Align),
}

/// What an operation does with defined operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plain<B> {
    pub bits: B,
    /// Whether the result is poison instead.
    pub poison: B,
    /// Whether the behaviour is undefined.
    pub undefined: B,
}

impl<B: Bits> Plain<B> {
    #[inline]
    pub(crate) fn of(bits: B) -> Self {
        Self { bits, poison: bits.truth(false), undefined: bits.truth(false) }
    }

    #[inline]
    pub(crate) fn poison_if(self, condition: B) -> Self {
        Self { poison: self.poison | condition, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome<B> {
    pub lane: Lane<B>,
    /// Whether the behaviour is undefined.
    pub undefined: B,
}

impl<B: Bits> From<Lane<B>> for Outcome<B> {
    #[inline]
    fn from(lane: Lane<B>) -> Self {
        Self { lane, undefined: lane.bits.truth(false) }
    }
}

impl From<Kind> for Operation {
    #[inline]
    fn from(kind: Kind) -> Self {
        Self { kind, flags: Flags::empty() }
    }
}

/// One part of each operand. An operation has at most three; the last is repeated to fill the array.
#[inline(always)]
pub(crate) fn each<T: Copy, U>(operands: &[T], part: impl Fn(T) -> U) -> [U; 3] {
    std::array::from_fn(|index| part(operands[index.min(operands.len() - 1)]))
}

impl Operation {
    pub const fn arity(self) -> usize {
        match self.kind {
            Kind::Trunc(_) | Kind::ZExt(_) | Kind::SExt(_) | Kind::Freeze | Kind::NonNull | Kind::Aligned(_) => 1,
            Kind::Binary(_) | Kind::Compare { .. } => 2,
            Kind::Select(_) | Kind::Range => 3,
            Kind::Integer(op) => op.arity(),
            Kind::Float(op, _) => op.arity(),
        }
    }

    #[inline(always)]
    pub fn on_defined<B: Bits>(self, operands: &[B]) -> Plain<B> {
        let (flags, a) = (self.flags, operands[0]);
        match self.kind {
            Kind::Binary(op) => integer::binary(op, flags, a, operands[1]),
            Kind::Trunc(width) => integer::truncate(flags, a, width),
            Kind::ZExt(width) => Plain::of(a.zext(width)).poison_if(a.truth(flags.contains(Flags::NNEG)) & a.sign()),
            Kind::SExt(width) => Plain::of(a.sext(width)),
            Kind::Compare { predicate, .. } => Plain::of(integer::compare(predicate, a, operands[1]))
                .poison_if(a.truth(flags.contains(Flags::SAMESIGN)) & (a.sign() ^ operands[1].sign())),
            Kind::Select(None) => Plain::of(a.select(operands[1], operands[2])),
            Kind::Select(Some(kind)) => FloatOp::Keep.on_defined(kind, flags, &[a.select(operands[1], operands[2])]),
            Kind::Freeze => Plain::of(a),
            Kind::Integer(op) => op.on_defined(operands),
            Kind::Float(op, kind) => op.on_defined(kind, flags, operands),
            Kind::Range => Plain::of(a).poison_if(!(a - operands[1]).ult(operands[2] - operands[1])),
            Kind::NonNull => Plain::of(a).poison_if(a.is_zero()),
            Kind::Aligned(align) => Plain::of(a).poison_if((a & a.like((align.bytes() - 1).into())).any()),
        }
    }

    #[inline]
    pub fn apply<B: Bits>(self, model: Model, operands: &[Lane<B>]) -> Outcome<B> {
        match (self.kind, model) {
            (Kind::Freeze, _) => Lane::defined(freeze(model, operands[0])).into(),
            (Kind::Select(kind), _) => {
                let chosen = select(model, operands[0], operands[1], operands[2]);
                match kind.filter(|_| !self.flags.is_empty()) {
                    Some(kind) => Self { kind: Kind::Float(FloatOp::Keep, kind), ..self }.strictly(&[chosen]),
                    None => chosen.into(),
                }
            }
            (Kind::Float(..), _) | (_, Model::Llvm) => self.strictly(operands),
            _ if operands.iter().all(|lane| lane.poison.never()) => self.strictly(operands),
            (_, Model::Bitwise) => bitwise::apply(self, operands),
        }
    }

    /// Any poison in an operand spoils the whole result.
    #[inline]
    fn strictly<B: Bits>(self, operands: &[Lane<B>]) -> Outcome<B> {
        let plain = self.on_defined(&each(operands, |lane| lane.bits)[..operands.len()]);
        let poison = operands.iter().fold(plain.poison, |poison, lane| poison | lane.is_poison());
        let by_poison = match (self.kind, operands) {
            (Kind::Binary(BinaryOp::UDiv | BinaryOp::URem), [_, divisor]) => divisor.is_poison(),
            (Kind::Binary(BinaryOp::SDiv | BinaryOp::SRem), [dividend, divisor]) => {
                divisor.is_poison() | (dividend.is_poison() & divisor.bits.equals(divisor.bits.ones()))
            }
            _ => poison.truth(false),
        };
        Outcome { lane: Lane::defined(plain.bits).poison_if(poison), undefined: plain.undefined | by_poison }
    }

    /// The result, and whether the behaviour is undefined, for known operands.
    ///
    /// A bit of the result is undef if the undef bits of the operands can change it. If they can break a flag the
    /// result is poison. `freeze` picks zeros.
    pub fn track<B: Bits>(self, model: Model, operands: &[Tracked<B>]) -> (Tracked<B>, bool) {
        let lanes = |mask: fn(Tracked<B>) -> B| each(operands, |lane| Lane { bits: lane.bits, poison: mask(lane) });
        let Outcome { lane, undefined } = self.apply(model, &lanes(|lane| lane.poison)[..operands.len()]);
        let mut result = Tracked { bits: lane.bits, poison: lane.poison, undef: lane.bits.zeros() };
        if operands.iter().all(|lane| lane.undef.never()) {
            return (result, undefined.holds());
        }
        let loose = &lanes(|lane| lane.undef | lane.poison)[..operands.len()];
        let mut undefined = undefined.holds();
        match self.kind {
            Kind::Freeze => result.bits = loose[0].least(),
            Kind::Select(_) => {
                let either_arm = operands[0].undef & (operands[1].poison | operands[2].poison).any();
                result.poison = lane.poison_if(either_arm).poison;
                result.undef = select(Model::Bitwise, loose[0], loose[1], loose[2]).poison;
            }
            Kind::Float(..) => {
                let poison = operands.iter().any(|lane| !lane.poison.never());
                (result.poison, result.undef) = (lane.bits.truth(poison).sext(lane.bits.width()), lane.bits.ones());
            }
            _ => {
                let spread = bitwise::spread(self, loose);
                undefined |= spread.undefined.holds();
                result.bits = spread.lane.bits;
                result.poison = lane.poison_if(spread.broken).poison;
                result.undef = spread.lane.poison;
            }
        }
        result.undef = result.undef & !result.poison;
        (result, undefined)
    }
}

#[inline]
fn freeze<B: Bits>(model: Model, lane: Lane<B>) -> B {
    if lane.poison.never() {
        return lane.bits;
    }
    let choice = lane.bits.zeros().choose();
    match model {
        Model::Llvm => lane.is_poison().select(choice, lane.bits),
        Model::Bitwise => lane.least() | (choice & lane.poison),
    }
}

#[inline]
fn select<B: Bits>(model: Model, condition: Lane<B>, then: Lane<B>, otherwise: Lane<B>) -> Lane<B> {
    let chosen = Lane::pick(condition.bits, then, otherwise);
    match model {
        Model::Llvm => chosen.poison_if(condition.poison),
        Model::Bitwise => {
            Lane { poison: condition.poison.select(then.shared_with(otherwise).poison, chosen.poison), ..chosen }
        }
    }
}

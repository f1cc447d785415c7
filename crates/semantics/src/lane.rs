//! Scalars and vector lanes that may be poison.

use crate::Bits;

/// A model of poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Model {
    /// LLVM 22's: a lane is wholly poison or not at all.
    #[default]
    Llvm,
    /// Each bit is 0, 1 or poison. A *completion* sets each poison bit to 0 or 1, and a bit of a result is defined if
    /// all completions of the operands agree on it.
    Bitwise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane<B> {
    /// Those under the mask mean nothing.
    pub bits: B,
    /// The mask of poison bits. In [`Model::Llvm`] it has all bits or none.
    pub poison: B,
}

impl<B: Bits> Lane<B> {
    #[inline]
    pub fn defined(bits: B) -> Self {
        Self { bits, poison: bits.zeros() }
    }

    /// Whether any bit is poison.
    #[inline]
    pub fn is_poison(self) -> B {
        self.poison.any()
    }

    /// Wholly poison if the condition holds.
    #[inline]
    #[must_use]
    pub fn poison_if(self, condition: B) -> Self {
        Self { bits: self.bits, poison: self.poison | condition.sext(self.bits.width()) }
    }

    /// A lane put together from pieces, by a load or a `bitcast`. In LLVM's model one poison bit spoils it all.
    #[inline]
    #[must_use]
    pub fn settled(self, model: Model) -> Self {
        if model == Model::Llvm { Self::defined(self.bits).poison_if(self.is_poison()) } else { self }
    }

    /// Moves the bits and their mask alike.
    #[inline]
    #[must_use]
    pub fn map(self, rearrange: impl Fn(B) -> B) -> Self {
        Self { bits: rearrange(self.bits), poison: rearrange(self.poison) }
    }

    #[inline]
    #[must_use]
    pub fn concat(self, low: Self) -> Self {
        Self { bits: self.bits.concat(low.bits), poison: self.poison.concat(low.poison) }
    }

    /// `then` if the condition, which is defined, holds.
    #[inline]
    pub fn pick(condition: B, then: Self, otherwise: Self) -> Self {
        Self {
            bits: condition.select(then.bits, otherwise.bits),
            poison: condition.select(then.poison, otherwise.poison),
        }
    }

    /// The defined bits that both share.
    #[inline]
    #[must_use]
    pub fn shared_with(self, other: Self) -> Self {
        Self { bits: self.bits, poison: self.poison | other.poison | (self.bits ^ other.bits) }
    }

    /// Whether this lane may stand in for `source`: anything refines a poison bit, and only itself a defined one.
    #[inline]
    pub fn refines(self, source: Self, model: Model) -> B {
        match model {
            Model::Llvm => source.is_poison() | (!self.is_poison() & self.bits.equals(source.bits)),
            Model::Bitwise => ((self.poison | (self.bits ^ source.bits)) & !source.poison).is_zero(),
        }
    }

    /// The completion with every poison bit clear.
    #[inline]
    pub fn least(self) -> B {
        self.bits & !self.poison
    }

    /// The completion with every poison bit set.
    #[inline]
    pub fn most(self) -> B {
        self.bits | self.poison
    }

    /// The smallest and the largest completion.
    #[inline]
    pub(crate) fn extremes(self, signed: bool) -> [B; 2] {
        let flip = if signed { self.poison & self.bits.sign_mask() } else { self.bits.zeros() };
        [self.least() ^ flip, self.most() ^ flip]
    }

    /// Whether `value` is a completion.
    #[inline]
    pub(crate) fn may_be(self, value: B) -> B {
        ((self.bits ^ value) & !self.poison).is_zero()
    }
}

/// A lane in a run of a program, where undef is a second mask and not a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tracked<B> {
    pub bits: B,
    pub poison: B,
    /// Has no bits in [`Model::Bitwise`], where undef is poison.
    pub undef: B,
}

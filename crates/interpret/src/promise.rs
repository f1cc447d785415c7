//! What attributes and metadata promise about a value, and the check that it is so.

use std::fmt;

use palisade_ir::{Align, AttrSet, Body, Constant, Flags, InstId, Module};
use palisade_semantics::{FloatOp, Kind, Promises, class};

use crate::code::Operand;
use crate::execute::Scalar;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::origin::Cause;
use crate::shape::lane_bits;
use crate::stop::{Result, undefined_use};
use crate::word::{Word, Words, low_bits, origin_of};

#[derive(Clone, Copy, Default)]
pub enum Subject {
    Argument(usize),
    #[default]
    Result,
    Loaded,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(index) => write!(f, "argument {}", index + 1),
            Self::Result => f.write_str("the result"),
            Self::Loaded => f.write_str("the loaded value"),
        }
    }
}

#[derive(Default)]
pub struct Promise {
    subject: Subject,
    value: Option<Operand>,
    says: Promises,
    /// `[low, most, field]`: one word keeps its ranges if `(word - low) & field` is at most `most`.
    window: Option<[u64; 3]>,
}

impl Promise {
    pub fn of_attributes(module: &Module, sets: &[AttrSet], subject: Subject) -> Self {
        Self {
            subject,
            says: Promises::of_attributes(sets.iter().map(|&set| &module.attributes[set])),
            ..Self::default()
        }
    }

    pub fn of_load(module: &Module, body: &Body, load: InstId) -> Self {
        let mut says = Promises::default();
        body.attachments(load).for_each(|attachment| _ = says.add_metadata(module, attachment));
        Self { subject: Subject::Loaded, says, ..Self::default() }
    }

    pub fn of_flags(flags: Flags) -> Self {
        let classes = |flag, classes| if flags.contains(flag) { classes } else { 0 };
        let [negative_infinity, positive_infinity] = class::NUMBERS[0];
        let nans = classes(Flags::NNAN, class::SIGNALLING_NAN | class::QUIET_NAN);
        let excluded_classes = nans | classes(Flags::NINF, negative_infinity | positive_infinity);
        Self { says: Promises { excluded_classes, ..Promises::default() }, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        !self.says.is_defined && !self.can_poison()
    }

    /// Whether the program goes on, with poison, if the promise is broken.
    pub fn can_poison(&self) -> bool {
        !self.says.is_defined
            && (self.says.is_non_null
                || self.says.align != Align::ONE
                || !self.says.ranges.is_empty()
                || self.says.excluded_classes != 0)
    }

    /// Readies the promise to be checked on this value.
    pub fn about(self, module: &Module, value: Operand) -> Self {
        let field = low_bits(lane_bits(module, value.ty));
        let window = match self
            .says
            .ranges
            .iter()
            .flatten()
            .next()
            .map(|range| range.map(|end| module.constants[end].as_unsigned().unwrap_or(0)))
        {
            _ if value.len != 1 || self.says.ranges.len() > 1 || self.says.excluded_classes != 0 => None,
            Some([low, high]) => (high.wrapping_sub(low) & field).checked_sub(1).map(|most| [low, most, field]),
            None => Some([self.says.is_non_null.into(), u64::MAX - u64::from(self.says.is_non_null), u64::MAX]),
        };
        Self { value: Some(value), window, ..self }
    }

    /// A shortcut: it may say no for a value that is fine.
    #[inline(always)]
    pub fn surely_holds(&self, word: Word, memory: &Memory) -> bool {
        let Some([low, most, field]) = self.window else { return false };
        let bytes = self.needed_bytes(word);
        (word.mask | word.bits & (self.says.align.bytes() - 1)) == 0
            && word.bits.wrapping_sub(low) & field <= most
            && (bytes == 0 || memory.is_dereferenceable(word.pointer(), bytes))
    }

    #[inline(always)]
    fn needed_bytes(&self, pointer: Word) -> u64 {
        self.says.dereferenceable_bytes.max(if pointer.bits == 0 { 0 } else { self.says.dereferenceable_or_null_bytes })
    }
}

impl Machine<'_> {
    /// Makes poison of each scalar that breaks the promise.
    pub fn enforce(&mut self, promise: &Promise, registers: &mut [Word]) -> Result<()> {
        let value = promise.value.expect("the promise is about a value");
        let words = &mut registers[value.range()];
        let mut rest = &mut words[..];
        for (ty, bits) in self.shapes.of(value.ty)?.scalars() {
            let scalar = rest.split_off_mut(..bits.div_ceil(64) as usize).expect("the shape fits the value");
            let classes = ty.float_kind().filter(|_| promise.says.excluded_classes != 0);
            let checks = [
                (promise.says.is_non_null.then_some(Kind::NonNull), "nonnull"),
                ((promise.says.align != Align::ONE).then_some(Kind::Aligned(promise.says.align)), "align"),
                (classes.map(|kind| Kind::Float(FloatOp::NotClass(promise.says.excluded_classes), kind)), "nofpclass"),
            ];
            for (kind, name) in checks.into_iter().filter_map(|(kind, name)| Some((kind?, name))) {
                let checked = self.check_scalar(kind, name, &[Scalar { bits, words: scalar }])?;
                scalar.copy_from_slice(&checked);
            }
            promise.says.ranges.iter().try_for_each(|ranges| self.enforce_ranges(ranges, bits, scalar))?;
        }
        if let Some(origin) = origin_of(&*words).filter(|_| promise.says.is_defined) {
            return Err(undefined_use(format_args!("{} must be defined, but", promise.subject), origin));
        }
        let bytes = promise.needed_bytes(words[0]);
        let pointer = self.memory.resolved(words[0].pointer());
        if bytes != 0 && !self.memory.is_dereferenceable(pointer, bytes) {
            return Err(self.memory.not_dereferenceable(&promise.subject.to_string(), pointer, bytes));
        }
        Ok(())
    }

    fn enforce_ranges(&mut self, ranges: &[[Constant; 2]], bits: u32, scalar: &mut [Word]) -> Result<()> {
        let (site, mut checked) = (self.site(), Words::from_slice(scalar));
        for &[low, high] in ranges {
            let (low, high) = (self.constant(low, site)?, self.constant(high, site)?);
            checked =
                self.check_scalar(Kind::Range, "range", &[&*scalar, &low, &high].map(|words| Scalar { bits, words }))?;
            if *checked == *scalar {
                break;
            }
        }
        scalar.copy_from_slice(&checked);
        Ok(())
    }

    fn check_scalar(&mut self, kind: Kind, name: &'static str, operands: &[Scalar]) -> Result<Words> {
        self.apply(kind.into(), operands, operands[0].bits, self.site(), Cause::Broken(name))
    }
}

//! Hands scalars to [`palisade_semantics`], and adds what it leaves out: origins and the identity of pointers.

use palisade_ir::BinaryOp;
use palisade_semantics::{Bits, Kind, Model, Operation, Tracked, WideArena, Word as Narrow};
use smallvec::SmallVec;

use crate::machine::Machine;
use crate::origin::{Cause, Origin, Site};
use crate::stop::{Fault, Result, Stop};
use crate::word::{Word, Words, origin_of, undefined};

type Limbs = SmallVec<[u64; 2]>;

#[derive(Clone, Copy)]
pub struct Scalar<'w> {
    pub bits: u32,
    pub words: &'w [Word],
}

/// `number` makes a bit-vector from its width and limbs.
pub fn tracked<B: Bits>(model: Model, scalar: Scalar, number: impl Fn(u32, &[u64]) -> B) -> Tracked<B> {
    let part = |part: fn(&Word) -> u64| number(scalar.bits, &Limbs::from_iter(scalar.words.iter().map(part)));
    let (bits, mask) = (part(|word| word.bits), part(|word| word.mask));
    let is_poison = model == Model::Bitwise || origin_of(scalar.words).is_some_and(Origin::is_poison);
    let (poison, undef) = if is_poison { (mask, mask.zeros()) } else { (mask.zeros(), mask) };
    Tracked { bits, poison, undef }
}

/// `origin` is asked only if there are undefined bits, and is told whether they are poison.
pub fn untracked<B: Bits, L: AsRef<[u64]>>(
    value: Tracked<B>,
    limbs: impl Fn(B) -> L,
    origin: impl FnOnce(bool) -> Origin,
) -> Words {
    let (bits, mask) = (limbs(value.bits), value.poison | value.undef);
    if mask.never() {
        return bits.as_ref().iter().map(|&bits| Word::plain(bits)).collect();
    }
    let origin = origin(!value.poison.never());
    bits.as_ref().iter().zip(limbs(mask).as_ref()).map(|(&bits, &mask)| Word::partly(bits, mask, origin)).collect()
}

impl Machine<'_> {
    /// The result has `bits`. Poison that no operand brings starts at `site`.
    pub fn apply(
        &mut self,
        operation: Operation,
        operands: &[Scalar],
        bits: u32,
        site: Site,
        cause: Cause,
    ) -> Result<Words> {
        let mut operands = SmallVec::<[Scalar; 3]>::from_slice(operands);
        // An arm that is not chosen must not be blamed.
        if let (Kind::Select(_), [Word { bits: condition, mask: 0, .. }]) = (operation.kind, operands[0].words) {
            let chosen = operands[2 - *condition as usize];
            operands[1..].fill(chosen);
        }
        let (model, brought) = (self.model, origin_of(operands.iter().flat_map(|operand| operand.words)));
        let origin = |is_poison: bool| self.blame(brought, is_poison, site, cause);
        let result = if bits <= 64 && operands.iter().all(|operand| operand.bits <= 64) {
            let (value, is_undefined) = track(model, operation, &operands, |bits, limbs| Narrow::new(bits, limbs[0]));
            (!is_undefined).then(|| untracked(value, |bits| [bits.value()], origin))
        } else {
            let arena = WideArena::default();
            let (value, is_undefined) = track(model, operation, &operands, |bits, limbs| arena.number(bits, limbs));
            (!is_undefined).then(|| untracked(value, |bits| bits.limbs(), origin))
        };
        let mut result = result.ok_or_else(|| bad_division(operation, &operands))?;
        let passed = match operation.kind {
            Kind::Select(_) => operands[1].words[0],
            Kind::Freeze | Kind::NonNull | Kind::Aligned(_) => operands[0].words[0],
            _ => return Ok(result),
        };
        if passed.mask | result[0].mask == 0 {
            result[0].tag = passed.tag;
        }
        Ok(result)
    }

    /// The origin of an undefined result, given the worst origin among the operands.
    pub fn blame(&mut self, brought: Option<Origin>, is_poison: bool, site: Site, cause: Cause) -> Origin {
        match brought {
            Some(origin) if origin.is_poison() || !is_poison || self.model == Model::Bitwise => origin,
            _ => self.memory.origins.poison(site, cause, brought),
        }
    }

    /// Scalars that were put together from pieces. Under LLVM's rules one poison bit spoils a whole scalar.
    pub fn settled(&self, mut words: Words, bits: u32) -> Words {
        for scalar in words.chunks_mut(bits.div_ceil(64) as usize).filter(|_| self.model == Model::Llvm) {
            if let Some(origin) = origin_of(&*scalar).filter(|origin| origin.is_poison()) {
                scalar.iter_mut().zip(undefined(bits, origin)).for_each(|(word, poison)| *word = poison);
            }
        }
        words
    }
}

fn track<B: Bits>(
    model: Model,
    operation: Operation,
    operands: &[Scalar],
    number: impl Fn(u32, &[u64]) -> B,
) -> (Tracked<B>, bool) {
    operation
        .track(model, &SmallVec::<[_; 3]>::from_iter(operands.iter().map(|&operand| tracked(model, operand, &number))))
}

/// Only division and remainder have undefined behaviour of their own.
fn bad_division(operation: Operation, operands: &[Scalar]) -> Box<Stop> {
    let (dividend, divisor) = (operands[0].words, operands[1].words);
    let name =
        if matches!(operation.kind, Kind::Binary(BinaryOp::URem | BinaryOp::SRem)) { "remainder" } else { "division" };
    let state = |origin: Origin| if origin.is_poison() { "poison" } else { "uninitialised" };
    let (message, origin) = match (origin_of(dividend), origin_of(divisor)) {
        (_, Some(origin)) => (format!("the divisor of a {name} is {}", state(origin)), Some(origin)),
        _ if divisor.iter().all(|word| word.bits == 0) => (format!("{name} by zero"), None),
        (Some(origin), _) => (format!("{name} by -1 of a number that is {}", state(origin)), Some(origin)),
        _ => (format!("{name} of the smallest integer by -1"), None),
    };
    Box::new(Stop::Undefined(Fault { message, notes: Vec::new(), origin }))
}

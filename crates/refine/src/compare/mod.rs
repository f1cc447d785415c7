//! The ways in which the behaviour of the target can fail to refine that of the source.

mod aliasing;
mod calls;
mod promises;

use palisade_semantics::{Bits, Lane};

use crate::function::Function;
use crate::logic::{Term, Traits};
use crate::memory::Byte;
use crate::run::{Behaviour, TERM_LIMIT, View};
use crate::value::Scalar;
use crate::world::{Findings, World, is_local, same_block};

/// When two things differ: perhaps, and surely.
#[derive(Clone, Copy)]
struct Difference<'t> {
    possible: Term<'t>,
    certain: Term<'t>,
}

impl<'t> Difference<'t> {
    fn certain(condition: Term<'t>) -> Self {
        Self { possible: condition, certain: condition }
    }

    fn possible(condition: Term<'t>) -> Self {
        Self { possible: condition, certain: condition.truth(false) }
    }

    fn or(self, other: Self) -> Self {
        Self { possible: self.possible | other.possible, certain: self.certain | other.certain }
    }

    fn when(self, condition: Term<'t>) -> Self {
        Self { possible: self.possible & condition, certain: self.certain & condition }
    }

    fn surely_when(self, condition: Term<'t>) -> Self {
        Self { certain: self.certain & condition, ..self }
    }
}

pub struct Comparison<'a, 't> {
    world: &'a World<'t>,
    functions: [&'a Function<'a>; 2],
    /// Whether the target makes promises that depend on which pointer another is derived from.
    origins_matter: bool,
    /// Unless one of these holds, the target refines the source.
    pub possible: Findings<'t>,
    /// If one of these holds and no doubt does, it does not.
    pub certain: Findings<'t>,
    /// The values of the source and the target that should be equal.
    pub pairs: Vec<[Term<'t>; 2]>,
    /// For each block that is compared: when, and its bytes in the source and the target.
    pub bytes: Vec<(Term<'t>, Term<'t>, [Byte<'t>; 2])>,
}

impl<'a, 't> Comparison<'a, 't> {
    pub fn new(
        world: &'a World<'t>,
        functions: [&'a Function<'a>; 2],
        source: &Behaviour<'t>,
        target: &Behaviour<'t>,
    ) -> Self {
        let (possible, certain, pairs, bytes) = Default::default();
        let origins_matter = target.leaks || aliasing::has_noalias(functions[1]);
        let mut this = Self { world, functions, origins_matter, possible, certain, pairs, bytes };
        this.writing_calls(source, target);
        this.pure_calls(source, target);
        this.add(Difference::certain(source.returns & !target.returns), "the source returns and the target does not");
        this.add(Difference::certain(target.returns & !source.returns), "the target returns and the source does not");
        let both = source.returns & target.returns;
        let result = this.values(&source.result, &target.result);
        this.add(result.when(both), "the target's result does not refine the source's");
        let memory = this.memory(both, &source.memory, &target.memory);
        this.add(memory, "memory differs on return");
        this.locals(source, target);
        this.attributes(source, target);
        this.punning(&source.typed, &target.typed);
        this.aliasing(&source.accesses, &target.accesses);
        this.observations(&source.observations, &target.observations);
        this
    }

    /// Whether the comparison has grown too large. It then stops early, and must not be used.
    pub fn is_cut_short(&self) -> bool {
        self.world.terms.count() > TERM_LIMIT
    }

    fn add(&mut self, difference: Difference<'t>, reason: &str) {
        self.possible.add(difference.possible, reason);
        self.certain.add(difference.certain, reason);
    }

    /// A difference that may be none, and that makes all after it uncertain too.
    fn add_doubt(&mut self, condition: Term<'t>, reason: &str) {
        self.possible.add(condition, reason);
        self.world.doubt(condition, reason);
    }

    fn none(&self) -> Difference<'t> {
        Difference::certain(self.world.terms.truth(false))
    }

    fn values(&mut self, source: &[[Scalar<'t>; 2]], target: &[[Scalar<'t>; 2]]) -> Difference<'t> {
        let pairs = source.iter().flatten().zip(target.iter().flatten());
        pairs.fold(self.none(), |so_far, (&source, &target)| so_far.or(self.scalar(source, target)))
    }

    fn lane(&mut self, source: Lane<Term<'t>>, target: Lane<Term<'t>>) -> Term<'t> {
        self.pairs.push([source.bits, target.bits]);
        !target.refines(source, self.world.model)
    }

    fn scalar(&mut self, source: Scalar<'t>, target: Scalar<'t>) -> Difference<'t> {
        let (Some(own), Some(other)) = (source.provenance, target.provenance) else {
            return Difference::certain(self.lane(source.lane, target.lane));
        };
        self.pairs.extend([[source.lane.bits, target.lane.bits], [own.block, other.block]]);
        let is_same = same_block(own.block, other.block);
        let moved = !(source.lane.bits.equals(target.lane.bits) & is_same);
        let matters = !(!source.lane.poison).is_zero();
        let is_worse = (target.lane.poison & !source.lane.poison).any();
        if is_same.holds() {
            return Difference::possible(matters & moved)
                .or(Difference::certain(is_worse | (moved & !source.lane.is_poison())));
        }
        // A pointer without a block is refined by any with its address, and null may stand in for its equal.
        let base = |block: Term<'t>| {
            block.by_cases(
                |leaf| if leaf.sign().holds() { source.lane.bits.zeros() } else { self.world.base(leaf, false) },
            )
        };
        let address = base(own.block) + source.lane.bits;
        let involves_local = is_local(own.block) | is_local(other.block);
        let is_alike = !involves_local & address.equals(base(other.block) + target.lane.bits);
        let differs = matters & moved & !(is_alike & same_block(own.block, self.world.block(0)));
        let is_unsure = (involves_local & !is_same) | (is_alike & address.is_zero()) | source.lane.is_poison();
        Difference { possible: is_worse | differs, certain: is_worse | (differs & !is_unsure) }
    }

    fn byte(&mut self, source: Byte<'t>, target: Byte<'t>) -> Difference<'t> {
        if source == target {
            return self.none();
        }
        let differs = self.lane(source.lane, target.lane);
        let is_undef = target.is_fresh & !source.lane.is_poison();
        let has_pointer =
            !same_block(source.block, self.world.block(0)) & !source.is_fresh & (!source.lane.poison).any();
        let plain = source.is_fresh.select(target.lane.is_poison(), differs | is_undef);
        // The source may hold a stored undef, which is as good as a fresh one.
        let may_be_undef = plain.truth(source.lane.bits.has(Traits::UNDEF)) & target.is_fresh;
        let lost = Difference::possible(
            has_pointer & (!same_block(source.block, target.block) | self.has_other_origin(source.block, target.block)),
        );
        // Optimisers drop stores of undef, padding above all, though what was there may be poison.
        Difference::certain(plain).surely_when(!may_be_undef & !source.is_fresh).or(lost)
    }

    fn bytes(&mut self, source: [Byte<'t>; 2], target: [Byte<'t>; 2]) -> Difference<'t> {
        self.byte(source[0], target[0]).or(self.byte(source[1], target[1]))
    }

    fn memory(&mut self, guard: Term<'t>, source: &[View<'t>], target: &[View<'t>]) -> Difference<'t> {
        let mut difference = self.none();
        for own in source {
            let Some(other) = target.iter().find(|other| other.block == own.block) else {
                difference = difference.or(Difference::possible(own.is_visible));
                continue;
            };
            let contents = self.bytes(own.bytes, other.bytes).or(Difference::certain(!other.is_live)).when(own.is_live);
            self.bytes.push((guard & own.is_visible & contents.certain, own.block, [own.bytes[0], other.bytes[0]]));
            let leak = Difference::possible(other.is_live & !own.is_live);
            difference = difference.or(contents.or(leak).when(own.is_visible).surely_when(own.is_readable));
        }
        difference.when(guard)
    }

    /// Locals that share a block must be alike.
    fn locals(&mut self, source: &Behaviour<'t>, target: &Behaviour<'t>) {
        for own in &source.locals {
            for other in target.locals.iter().filter(|other| other.block == own.block) {
                let is_alike = own.size.equals(other.size)
                    & own.size.truth((own.is_heap, own.align_log2) == (other.is_heap, other.align_log2));
                self.add_doubt(
                    own.guard & other.guard & !is_alike,
                    "the locals of the two functions could not be matched",
                );
            }
        }
    }
}

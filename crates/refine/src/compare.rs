//! The ways in which the behaviour of the target can fail to refine that of the source.

use palisade_ir::AttrKind;
use palisade_semantics::{Bits, Lane};

use crate::describe::describe;
use crate::function::Function;
use crate::logic::{Term, Traits};
use crate::memory::Byte;
use crate::run::{Behaviour, Effects, Event, TaggedAccess, TypedAccess, View};
use crate::value::Scalar;
use crate::world::{Findings, World, is_local, same_block};

/// Attributes of a function or its parameters that are not modelled: the target may only keep those of the source.
const OPAQUE_ATTRIBUTES: &[AttrKind] = {
    use AttrKind::*;
    &[
        AllocKind,
        AllocSize,
        ByRef,
        ByVal,
        DeadOnReturn,
        DeadOnUnwind,
        InAlloca,
        InReg,
        Initializes,
        Nest,
        NoAlias,
        NoCallback,
        NoCreateUndefOrPoison,
        NoRecurse,
        NoSync,
        SignExt,
        Speculatable,
        StructRet,
        ZeroExt,
    ]
};

/// Those of them that let the target do more, so that it needs them in the source.
const LICENSING_ATTRIBUTES: &[AttrKind] = &[AttrKind::DeadOnReturn, AttrKind::DeadOnUnwind, AttrKind::Initializes];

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
        let mut this = Self { world, functions, possible, certain, pairs, bytes };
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
        this.aliasing(&source.tagged, &target.tagged);
        this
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
        let lost = Difference::possible(has_pointer & !same_block(source.block, target.block));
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

    fn callee<'e>(event: &'e Event<'t>) -> &'e str {
        event.name.as_deref().unwrap_or("a function through a pointer")
    }

    fn same_callee(&self, source: &Event<'t>, target: &Event<'t>) -> Term<'t> {
        match (&source.name, &target.name, source.address.zip(target.address)) {
            (Some(own), Some(other), _) => self.world.terms.truth(own == other),
            (.., Some((own, other))) => own.equals(other),
            _ => self.world.terms.truth(false),
        }
    }

    fn writing_calls(&mut self, source: &Behaviour<'t>, target: &Behaviour<'t>) {
        let terms = self.world.terms;
        let all = || source.events.iter().chain(&target.events);
        let may_move = terms.any(all().filter(|event| event.is_movable).map(|event| event.guard));
        let [own_events, other_events] =
            [source, target].map(|side| Vec::from_iter(side.events.iter().filter(|event| event.writes)));
        let mut matched = vec![terms.truth(false); own_events.len()];
        for other in other_events {
            let mut is_matched = terms.truth(false);
            for (own, matched) in own_events.iter().zip(&mut matched) {
                let corresponds = own.key.equals(other.key) & self.same_callee(own, other);
                if !corresponds.never() {
                    (*matched, is_matched) =
                        (*matched | (other.guard & corresponds), is_matched | (own.guard & corresponds));
                    self.same_call(own.guard & other.guard & corresponds, own, other, may_move);
                }
            }
            self.unmatched(other.guard & !is_matched, may_move, "target", other);
        }
        for (own, matched) in own_events.into_iter().zip(matched) {
            self.unmatched(own.guard & !matched, may_move, "source", own);
        }
    }

    fn unmatched(&mut self, condition: Term<'t>, may_move: Term<'t>, side: &str, event: &Event<'t>) {
        let place = self.functions[usize::from(side == "target")].locate(event.inst);
        let reason = format!("only the {side} calls {} at this point, {place}", Self::callee(event));
        self.add(Difference::certain(condition), &reason);
        self.world.doubt(condition & may_move, &format!("{reason}, but calls with attributes may be reordered"));
    }

    fn same_call(&mut self, both: Term<'t>, source: &Event<'t>, target: &Event<'t>, may_move: Term<'t>) {
        let call = format!("the call of {}", Self::callee(target));
        if source.signature != target.signature {
            let is_clear = both.truth(source.name.is_some() && source.arguments.len() != target.arguments.len());
            self.add(Difference::certain(both & is_clear), &format!("{call} has other arguments"));
            return self.add_doubt(both & !is_clear, &format!("{call} has another form"));
        }
        let arguments = self.arguments(source, target).when(both);
        let memory = self.memory(both, &source.memory, &target.memory);
        self.add(arguments, &format!("an argument of {call} does not refine the source's"));
        self.add(memory, &format!("memory differs at {call}"));
        // Of several calls that may be reordered, these two need not be the ones that go together.
        let is_repeated = |function: &Function<'_>, event: &Event<'t>| {
            let callee = |inst| function.body.as_call(inst).map(|call| call.callee);
            function.body.all_insts().any(|inst| inst != event.inst && callee(inst) == callee(event.inst))
        };
        if !may_move.never() && is_repeated(self.functions[0], source) {
            self.world
                .doubt(may_move & (arguments.possible | memory.possible), &format!("{call} may have been reordered"));
        }
        self.promises(both, source, target, &call);
    }

    fn arguments(&mut self, source: &Event<'t>, target: &Event<'t>) -> Difference<'t> {
        let copies = source.copied.iter().zip(&target.copied);
        copies.fold(self.values(&source.arguments, &target.arguments), |so_far, (&a, &b)| so_far.or(self.bytes(a, b)))
    }

    /// The target may promise no more of a callee than the source does.
    fn promises(&mut self, both: Term<'t>, source: &Event<'t>, target: &Event<'t>, call: &str) {
        let terms = self.world.terms;
        let tags = || source.restrictions().zip(target.restrictions());
        let lacks =
            |a: &Event<'t>, b: &Event<'t>| a.opaque_attributes.iter().any(|it| !b.opaque_attributes.contains(it));
        let promises_more = terms.any(tags().map(|(own, other)| (other & !own).any()))
            | terms.truth(!source.effects.is_within(target.effects) || lacks(target, source));
        let promises_less = terms.any(tags().map(|(own, other)| (own & !other).any()))
            | terms.truth(!target.effects.is_within(source.effects) || lacks(source, target));
        let adds_tags = source.site_tags.iter().zip(&target.site_tags).any(|(own, other)| !own.contains(*other));
        let is_clear = terms.truth(adds_tags && source.name.is_some() && source.effects == Effects::ANY);
        let reason = format!("the target promises more of {call}");
        self.add(Difference::certain(both & promises_more & is_clear), &reason);
        self.add_doubt(both & promises_more & !is_clear, &reason);
        self.world.doubt(both & promises_less, &format!("the target promises less of {call}"));
    }

    /// Calls that write nothing may be dropped or merged, but not made up.
    fn pure_calls(&mut self, source: &Behaviour<'t>, target: &Behaviour<'t>) {
        let terms = self.world.terms;
        for other in target.events.iter().filter(|event| !event.writes && !event.is_speculatable) {
            let call = format!("the call of {}", Self::callee(other));
            let (mut is_matched, mut may_match) = (terms.truth(false), terms.truth(false));
            for own in &source.events {
                let is_made = own.guard & self.same_callee(own, other);
                if is_made.never() {
                    continue;
                }
                let is_alike = own.signature == other.signature;
                may_match =
                    may_match | (is_made & if is_alike { !self.arguments(own, other).certain } else { is_made });
                if is_alike && !own.writes {
                    let corresponds = is_made & own.key.equals(other.key);
                    let memory = self.memory(terms.truth(true), &own.memory, &other.memory).possible;
                    is_matched = is_matched | (corresponds & !memory);
                    self.promises(corresponds & other.guard, own, other, &call);
                }
            }
            let reason = format!("the source has nothing like {call}, {}", self.functions[1].locate(other.inst));
            self.add(Difference::certain(other.guard & !is_matched & !may_match), &reason);
            self.add_doubt(other.guard & !is_matched & may_match, &format!("{call} may read memory that differs"));
        }
        let pure: Vec<_> = source.events.iter().chain(&target.events).filter(|event| !event.writes).collect();
        for (position, b) in pure.iter().enumerate() {
            for a in pure[..position].iter().filter(|a| a.signature == b.signature) {
                let known = self.pairs.len();
                let is_repeat = a.guard & b.guard & self.same_callee(a, b) & !self.arguments(a, b).certain;
                self.pairs.truncate(known);
                self.world.doubt(
                    is_repeat & !a.key.equals(b.key),
                    &format!("two calls of {} may be the same", Self::callee(a)),
                );
            }
        }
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

    fn attributes(&mut self, source: &Behaviour<'t>, target: &Behaviour<'t>) {
        let terms = self.world.terms;
        let [own, other] = self.functions.map(|function| {
            let list = function.attribute_list();
            let sets = [&list.function, &list.result].into_iter().chain(&list.params).enumerate();
            let all = sets
                .flat_map(|(at, &set)| function.module.attributes[set].attributes().iter().map(move |each| (at, each)));
            Vec::from_iter(all.filter_map(|(at, each)| {
                Some((each.kind()?, at, describe(function.module, |text| text.attribute(each))))
            }))
        });
        let makes_calls =
            terms.any(target.events.iter().filter(|event| event.effects.all() != 0).map(|event| event.guard));
        for added @ (kind, ..) in other.iter().filter(|attribute| !own.contains(attribute)) {
            let is_param = added.1 >= 2;
            let matters = match kind {
                AttrKind::NoRecurse | AttrKind::NoSync | AttrKind::NoCallback => {
                    terms.any(target.events.iter().map(|event| event.guard))
                }
                AttrKind::Memory => {
                    let [own, other] = self.functions.map(|function| Effects::of(&[function.attributes()]));
                    makes_calls & terms.truth(!own.is_within(other))
                }
                AttrKind::NoFree if !is_param => makes_calls,
                AttrKind::Captures => {
                    terms.truth(self.functions[1].param_attributes(added.1 - 2).int(*kind) != Some(0))
                }
                _ => terms.truth(OPAQUE_ATTRIBUTES.contains(kind) || *kind == AttrKind::NoFree),
            };
            self.possible.add(matters, &format!("the target adds `{kind}`, which is not modelled"));
        }
        let has_calls = terms.any(source.events.iter().map(|event| event.guard));
        for kept @ (kind, position, _) in &own {
            let limits_callees = matches!(kind, AttrKind::NoAlias | AttrKind::NoFree) && *position > 0;
            let matters =
                (has_calls & terms.truth(limits_callees)) | terms.truth((*kind, *position) == (AttrKind::NoAlias, 1));
            self.world.doubt(matters, &format!("`{kind}` is not modelled"));
            self.world.doubt(terms.truth(LICENSING_ATTRIBUTES.contains(kind)), &format!("`{kind}` is not modelled"));
            let is_abi = matches!(
                kind,
                AttrKind::ByVal | AttrKind::SignExt | AttrKind::ZeroExt | AttrKind::InReg | AttrKind::StructRet
            );
            self.possible.add(terms.truth(is_abi && !other.contains(kept)), &format!("the target drops `{kind}`"));
            self.world
                .doubt(terms.truth(*kind == AttrKind::ByVal && !other.contains(kept)), "the target drops `byval`");
        }
    }

    /// LangRef leaves open what a pointer is when it is loaded as an integer, and the other way round. Here it is its
    /// address, but no verdict may rest on that where it is plain to see.
    fn punning(&mut self, source: &[TypedAccess<'t>], target: &[TypedAccess<'t>]) {
        const REASON: &str = "loading a pointer as an integer, or an integer as a pointer, is not modelled";
        let terms = self.world.terms;
        let puns = |loads: &[TypedAccess<'t>], others: &[TypedAccess<'t>], other_writes: bool| {
            let has = |load: &TypedAccess<'t>, is_alike: bool| {
                others.iter().any(|other| {
                    other.writes == other_writes
                        && (other.is_pointer == load.is_pointer) == is_alike
                        && other.overlaps(load)
                })
            };
            terms.any(
                loads
                    .iter()
                    .filter(|load| !load.writes && has(load, false) && (other_writes || !has(load, true)))
                    .map(|load| load.guard),
            )
        };
        let [own, other] = [source, target].map(|side| puns(side, side, true));
        self.possible.add((other & terms.truth(own.never())) | puns(target, source, false), REASON);
        self.world.doubt(own | other, REASON);
    }

    fn aliasing(&mut self, source: &[TaggedAccess<'t>], target: &[TaggedAccess<'t>]) {
        let terms = self.world.terms;
        let what = |access: &TaggedAccess<'t>| if access.tag.is_some() { "`!tbaa`" } else { "`noalias`" };
        for other in target {
            let alike = || {
                source.iter().filter(|own| own.tag == other.tag && own.writes >= other.writes && own.size == other.size)
            };
            let has_twin = alike().any(|own| own.at == other.at);
            let covers = |own: &TaggedAccess<'t>| {
                own.guard & same_block(own.at.block, other.at.block) & own.at.offset.equals(other.at.offset)
            };
            let is_covered = terms.any(alike().filter(|own| !has_twin || own.at == other.at).map(covers));
            self.possible.add(
                other.guard & !is_covered,
                &format!("the target has a new access under {}, which is not modelled", what(other)),
            );
        }
        for (position, b) in source.iter().enumerate() {
            let may_conflict = |a: &&TaggedAccess<'t>| {
                (a.writes || b.writes) && a.tag.is_some() == b.tag.is_some() && (a.tag != b.tag || a.tag.is_none())
            };
            let meets = |a: &TaggedAccess<'t>| {
                a.guard & same_block(a.at.block, b.at.block) & terms.truth(a.at.block != b.at.block || a.tag.is_some())
            };
            self.world.doubt(
                b.guard & terms.any(source[..position].iter().filter(may_conflict).map(meets)),
                &format!("{} is not modelled", what(b)),
            );
        }
    }
}

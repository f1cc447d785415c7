//! Matches the events of the target with those of the source.

use palisade_semantics::Bits;

use super::{Comparison, Difference};
use crate::function::Function;
use crate::logic::Term;
use crate::run::{Behaviour, Effects, Event};
use crate::value::Tags;

impl<'t> Comparison<'_, 't> {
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

    pub(super) fn writing_calls(&mut self, source: &Behaviour<'t>, target: &Behaviour<'t>) {
        let terms = self.world.terms;
        let all = || source.events.iter().chain(&target.events);
        let may_move = terms.any(all().filter(|event| event.is_movable).map(|event| event.guard));
        let [own_events, other_events] =
            [source, target].map(|side| Vec::from_iter(side.events.iter().filter(|event| event.writes)));
        let mut matched = vec![terms.truth(false); own_events.len()];
        for other in other_events {
            if self.is_cut_short() {
                return;
            }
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
        self.possible.add(
            both & self.limits_more(source, target),
            &format!("the target limits a pointer that goes into {call}"),
        );
    }

    /// Whether the target has promises about all pointers that are derived from an argument, which the source has not.
    /// The attributes of the call itself do not make up for that, since they end with it.
    fn limits_more(&self, source: &Event<'t>, target: &Event<'t>) -> Term<'t> {
        let new_limits = target.leaked_arguments().flat_map(|(index, other)| {
            let own = source.arguments[index][0];
            [Tags::NO_READ, Tags::NO_WRITE].map(|limit| other.is_tagged(limit) & !own.is_tagged(limit))
        });
        let new_origins = source.arguments.iter().zip(&target.arguments).filter_map(|([own, _], [other, _])| {
            Some(!own.lane.is_poison() & self.has_other_origin(own.provenance?.block, other.provenance?.block))
        });
        self.world.terms.any(new_limits.chain(new_origins))
    }

    /// Calls that write nothing may be dropped or merged, but not made up.
    pub(super) fn pure_calls(&mut self, source: &Behaviour<'t>, target: &Behaviour<'t>) {
        let terms = self.world.terms;
        for other in target.events.iter().filter(|event| !event.writes && !event.is_speculatable) {
            if self.is_cut_short() {
                return;
            }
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
            if self.is_cut_short() {
                return;
            }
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
}

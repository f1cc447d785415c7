//! Each use of a pointer that a promise about aliasing or capture may forbid needs its like in the source.

use std::collections::BTreeMap;

use palisade_ir::AttrKind;
use palisade_semantics::Bits;

use super::Comparison;
use crate::function::Function;
use crate::logic::Term;
use crate::run::{Access, Observation};
use crate::world::{is_local, origin, same_block};

pub fn has_noalias(function: &Function<'_>) -> bool {
    (0..function.body.param_types.len()).any(|index| function.param_attributes(index).has(AttrKind::NoAlias))
}

impl<'t> Comparison<'_, 't> {
    pub(super) fn aliasing(&mut self, source: &[Access<'t>], target: &[Access<'t>]) {
        for other in target {
            if self.is_cut_short() {
                return;
            }
            if self.origins_matter {
                let is_new = !is_local(other.at.block) & !self.is_covered(other, source.iter());
                let reason = "the target has a new access under `noalias` or its kin, which is not modelled";
                self.possible.add(other.guard & is_new, reason);
            }
            if other.tag.is_some() && !other.is_private.holds() {
                let is_new =
                    !other.is_private & !self.is_covered(other, source.iter().filter(|own| own.tag == other.tag));
                self.possible
                    .add(other.guard & is_new, "the target has a new access under `!tbaa`, which is not modelled");
            }
        }
        self.private_types(source, target);
        self.doubt_conflicts(source);
    }

    fn is_covered<'a>(&self, access: &Access<'t>, candidates: impl Iterator<Item = &'a Access<'t>>) -> Term<'t>
    where
        't: 'a,
    {
        let alike = Vec::from_iter(candidates.filter(|own| own.writes >= access.writes && own.size == access.size));
        let has_twin = alike.iter().any(|own| own.at == access.at);
        let covers = |own: &Access<'t>| {
            let is_same = same_block(own.at.block, access.at.block) & own.at.offset.equals(access.at.offset);
            own.guard & is_same & !self.has_other_origin(own.at.block, access.at.block)
        };
        self.world.terms.any(alike.into_iter().filter(|own| !has_twin || own.at == access.at).map(covers))
    }

    /// Whether a promise could tell apart two pointers into these blocks, though the blocks are the same.
    pub(super) fn has_other_origin(&self, own: Term<'t>, other: Term<'t>) -> Term<'t> {
        if !self.origins_matter || own == other {
            return own.truth(false);
        }
        own.any() & same_block(own, other) & !origin(own).equals(origin(other))
    }

    /// No other code reaches a private local, so its types can only clash with each other.
    fn private_types(&mut self, source: &[Access<'t>], target: &[Access<'t>]) {
        const REASON: &str = "accessing a local as two types under `!tbaa` is not modelled";
        let [own, other] = [source, target].map(|side| self.clashes(side));
        for (tags, clashes) in other {
            self.possible.add(own.get(&tags).map_or(clashes, |&also| clashes & !also), REASON);
        }
        self.world.doubt(self.world.terms.any(own.into_values()), REASON);
    }

    /// For each pair of tags, when the one writes bytes of a private local that the other accesses.
    fn clashes<'a>(&self, accesses: &'a [Access<'t>]) -> BTreeMap<[&'a Option<String>; 2], Term<'t>> {
        let tagged = Vec::from_iter(accesses.iter().filter(|it| it.tag.is_some() && !it.is_private.never()));
        let mut clashes = BTreeMap::new();
        for a in tagged.iter().take_while(|_| !self.is_cut_short()) {
            for b in tagged.iter().filter(|b| a.tag < b.tag && (a.writes || b.writes)) {
                let is_shared = a.is_private & same_block(a.at.block, b.at.block);
                if !is_shared.never() {
                    let overlap = (a.at.offset - b.at.offset).ult(b.size) | (b.at.offset - a.at.offset).ult(a.size);
                    let so_far = clashes.entry([&a.tag, &b.tag]).or_insert(is_shared.truth(false));
                    *so_far = *so_far | (a.guard & b.guard & is_shared & overlap);
                }
            }
        }
        clashes
    }

    /// An example in which the source may break its own promises does not count.
    fn doubt_conflicts(&self, source: &[Access<'t>]) {
        let (terms, has_noalias) = (self.world.terms, has_noalias(self.functions[0]));
        for (position, b) in source.iter().enumerate().take_while(|_| !self.is_cut_short()) {
            let doubt = |is_open: Term<'t>, may_clash: &dyn Fn(&Access<'t>) -> bool, reason: &str| {
                let earlier = source[..position].iter().filter(|a| (a.writes || b.writes) && may_clash(a));
                let meets = terms.any(earlier.map(|a| a.guard & same_block(a.at.block, b.at.block)));
                self.world.doubt(b.guard & is_open & meets, reason);
            };
            if has_noalias {
                doubt(!is_local(b.at.block), &|a| a.at.block != b.at.block, "`noalias` is not modelled");
            }
            if b.tag.is_some() {
                doubt(!b.is_private, &|a| a.tag.is_some() && a.tag != b.tag, "`!tbaa` is not modelled");
            }
        }
    }

    pub(super) fn observations(&mut self, source: &[Observation<'t>], target: &[Observation<'t>]) {
        for other in target {
            if self.is_cut_short() {
                return;
            }
            let covers = |own: &Observation<'t>| {
                own.guard & origin(own.block).equals(origin(other.block)) & (!own.is_null_test | other.is_null_test)
            };
            let is_new = !self.world.terms.any(source.iter().map(covers));
            self.possible
                .add(other.guard & is_new, "the target looks at the address of a parameter that is not captured");
        }
    }
}

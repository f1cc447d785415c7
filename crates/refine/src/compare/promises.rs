//! Promises that are not modelled. The target may rely on no more of them than the source does, and where the source
//! makes one, an example that might break it does not count.

use palisade_ir::AttrKind;
use palisade_semantics::Bits;

use super::Comparison;
use crate::describe::describe;
use crate::opaque::{ABI_ATTRIBUTES, LICENSING_ATTRIBUTES, OPAQUE_ATTRIBUTES};
use crate::run::{Behaviour, Effects, TypedAccess};

impl<'t> Comparison<'_, 't> {
    pub(super) fn attributes(&mut self, source: &Behaviour<'t>, target: &Behaviour<'t>) {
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
                    (makes_calls | terms.truth(target.leaks)) & terms.truth(!own.is_within(other))
                }
                AttrKind::NoFree if !is_param => makes_calls,
                AttrKind::Captures => {
                    terms.truth(self.functions[1].param_attributes(added.1 - 2).int(*kind) != Some(0))
                }
                AttrKind::Writable => continue,
                _ => terms.truth(OPAQUE_ATTRIBUTES.contains(kind) || ABI_ATTRIBUTES.contains(kind)),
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
            let is_abi = ABI_ATTRIBUTES.contains(kind);
            self.possible.add(terms.truth(is_abi && !other.contains(kept)), &format!("the target drops `{kind}`"));
            self.world
                .doubt(terms.truth(*kind == AttrKind::ByVal && !other.contains(kept)), "the target drops `byval`");
        }
    }

    /// LangRef leaves open what a pointer is when it is loaded as an integer, and the other way round. Here it is its
    /// address, but no verdict may rest on that where it is plain to see.
    pub(super) fn punning(&mut self, source: &[TypedAccess<'t>], target: &[TypedAccess<'t>]) {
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
}

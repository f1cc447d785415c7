//! Records the uses of pointers that `noalias`, `!tbaa`, `captures` and their kin may forbid.
//!
//! Such promises are not modelled. But if each use in the target is also one in the source, then the target breaks a
//! promise only if the source does.

use palisade_ir::InstId;
use palisade_semantics::Bits;

use super::{Effects, Run};
use crate::describe::describe;
use crate::function::Function;
use crate::logic::Term;
use crate::value::{Place, Scalar, Tags};

pub struct Access<'t> {
    pub guard: Term<'t>,
    pub at: Place<'t>,
    pub size: Term<'t>,
    pub writes: bool,
    /// Whether the block is a local that the other side has no match for.
    pub is_private: Term<'t>,
    /// What `!tbaa` says.
    pub tag: Option<String>,
}

/// A look at the address of a parameter that `captures` hides.
pub struct Observation<'t> {
    pub guard: Term<'t>,
    pub block: Term<'t>,
    /// Whether it only tells if the parameter is null.
    pub is_null_test: Term<'t>,
}

pub fn type_tag(function: &Function<'_>, inst: InstId) -> Option<String> {
    let module = function.module;
    let tags = function.body.attachments(inst).filter(|attachment| module.names[attachment.kind].starts_with(b"tbaa"));
    Some(describe(module, |text| tags.for_each(|tag| text.metadata(tag.node)))).filter(|text| !text.is_empty())
}

impl<'t> Run<'_, 't> {
    pub(super) fn note_access(&mut self, at: Place<'t>, size: Term<'t>, writes: bool) {
        let is_private = at.block.by_cases(|leaf| self.truth(self.local(leaf).is_some_and(|local| !local.is_shared())));
        let tag = self.inst.and_then(|inst| type_tag(self.function, inst));
        self.behaviour.accesses.push(Access { guard: self.guard, at, size, writes, is_private, tag });
    }

    pub(super) fn note_observation(&mut self, pointer: Scalar<'t>, is_against_null: bool) {
        if pointer.is_tagged(Tags::HIDES_ADDRESS).never() {
            return;
        }
        // To test a pointer at some distance from a parameter is to compare the parameter with that distance.
        let params = self.params.iter().flat_map(|value| value.iter()).filter(|param| param.provenance.is_some());
        let is_null_test =
            self.truth(is_against_null) & self.world.terms.any(params.map(|param| param.equals(pointer)));
        let is_hidden =
            is_null_test.select(pointer.is_tagged(Tags::HIDES_NULL), pointer.is_tagged(Tags::HIDES_ADDRESS));
        let (guard, block) = (self.guard & is_hidden, pointer.place().block);
        self.behaviour.observations.push(Observation { guard, block, is_null_test });
    }

    /// The pointer may come back from a call or from memory, and its tags do not come with it.
    pub(super) fn note_leak(&mut self, pointer: Scalar<'t>) {
        let effects = Effects::of(&[self.own_attributes()]);
        let mut limits = Tags::NO_READ | Tags::NO_WRITE;
        limits.set(Tags::ARGUMENT, effects.other & !effects.arguments != 0);
        self.behaviour.leaks |= !pointer.is_tagged(limits).never();
    }
}

//! The attributes that hold for a call.

use std::collections::BTreeSet;

use palisade_ir::{self as ir, AttrKind, AttrSetData};

use super::Effects;
use crate::describe::describe;

/// The attributes of a call site and of its callee.
pub struct Site<'a> {
    pub module: &'a ir::Module,
    pub lists: Vec<&'a ir::AttrListData>,
    /// Set for the intrinsics that only mark an event.
    pub implied: Option<(Effects, &'static [AttrKind])>,
}

impl<'a> Site<'a> {
    pub fn sets(&self, pick: impl Fn(&ir::AttrListData) -> ir::AttrSet) -> Vec<&'a AttrSetData> {
        self.lists.iter().map(|list| &self.module.attributes[pick(list)]).collect()
    }

    pub fn has(&self, kind: AttrKind) -> bool {
        self.implied.is_some_and(|implied| implied.1.contains(&kind))
            || self.sets(|list| list.function).iter().any(|set| set.has(kind))
    }

    /// Each attribute, with where it stands: 0 for the function, 1 for the result, and then the arguments.
    pub fn attributes(&self) -> impl Iterator<Item = (usize, &'a ir::Attribute)> {
        let sets = self
            .lists
            .iter()
            .flat_map(|list| [&list.function, &list.result].into_iter().chain(&list.params).enumerate());
        sets.flat_map(|(position, &set)| {
            self.module.attributes[set].attributes().iter().map(move |each| (position, each))
        })
    }

    /// Spells out the attributes of these kinds, each once.
    pub fn describe(&self, is_wanted: impl Fn(AttrKind) -> bool) -> BTreeSet<String> {
        let wanted = self.attributes().filter(|(_, attribute)| attribute.kind().is_some_and(&is_wanted));
        wanted.map(|(at, each)| format!("{at} {}", describe(self.module, |text| text.attribute(each)))).collect()
    }
}

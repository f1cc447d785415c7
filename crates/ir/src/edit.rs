//! Changes that reach every use at once, because they change what an index stands for.

use rustc_hash::FxHashMap;

use crate::layout::LayoutCache;
use crate::{ConstantKind, GlobalId, Module, Result, Table, Type, TypeKind};

impl Module {
    /// Reads and keeps every body that is still in the input.
    pub fn load_bodies(&mut self) -> Result<()> {
        for global in self.globals.ids() {
            self.body_mut(global)?;
        }
        self.body_reader = None;
        Ok(())
    }

    /// Gives each type in the map its new meaning, and leaves the old one in the map. No other type may have that
    /// meaning already.
    pub fn swap_types(&mut self, kinds: &mut FxHashMap<Type, TypeKind>) -> Result<()> {
        self.load_bodies()?;
        self.types.edit(|ty, kind| kinds.get_mut(&ty).into_iter().for_each(|other| std::mem::swap(kind, other)));
        self.layouts = LayoutCache::default();
        Ok(())
    }

    /// Removes globals, which renumbers the others. Any use of a removed one becomes poison.
    pub fn retain_globals(&mut self, mut keep: impl FnMut(GlobalId) -> bool) -> Result<()> {
        self.load_bodies()?;
        let old = std::mem::take(&mut self.globals);
        let ids = old.ids().zip(old.into_vec()).map(|(id, global)| keep(id).then(|| self.globals.push(global)));
        let new_ids: Table<GlobalId, Option<GlobalId>> = ids.collect();
        self.globals_by_name.retain(|_, id| new_ids[*id].map(|new| *id = new).is_some());
        self.constants.0.edit(|_, constant| {
            use ConstantKind::{BlockAddress, DsoLocalEquivalent, Global, NoCfi, Poison};
            if let Global(id) | DsoLocalEquivalent(id) | NoCfi(id) | BlockAddress { function: id, .. } =
                &mut constant.kind
            {
                match new_ids[*id] {
                    Some(new) => *id = new,
                    None => constant.kind = Poison,
                }
            }
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::*;

    #[test]
    fn addresses_follow_their_globals() {
        let mut module = Module::default();
        let [first, second] = ["first", "second"].map(|name| {
            let global = Global::new(module.names.intern(name), Type::I8, GlobalKind::Variable(Variable::default()));
            module.add_global(global).map(|id| module.address_of(id)).unwrap()
        });
        module.retain_globals(|id| id != GlobalId(0)).unwrap();
        assert_eq!(module.constants[first].kind, ConstantKind::Poison);
        assert_eq!(module.find_global("first"), None);
        assert_eq!(module.find_global("second").map(|id| module.address_of(id)), Some(second));
    }
}

//! Aliases and ifuncs, and what their targets may be.

use palisade_ir::{Constant, ConstantKind, Global, GlobalId, GlobalKind, Linkage, Result};
use rustc_hash::FxHashMap;

use crate::Verifier;

/// How far the walk over all aliases has come with a constant.
#[derive(Clone, Copy)]
enum Visit {
    Open,
    /// With the global that the constant is, under all aliases and casts.
    Done(Option<GlobalId>),
}

impl Verifier<'_> {
    pub(crate) fn alias(&self, alias: &Global, aliasee: Constant) -> Result<()> {
        let ty = self.constant(aliasee)?;
        let fits = self.module.types.address_space(ty) == Some(alias.address_space);
        ensure!(fits, "the aliasee must be a pointer in address space {}, not {}", alias.address_space, self.show(ty));
        let aliasee = &self.module.constants[aliasee];
        ensure!(
            matches!(aliasee.kind, ConstantKind::Global(_) | ConstantKind::Expr(_)),
            "the aliasee must be a global or an expression"
        );
        if alias.linkage == Linkage::AvailableExternally {
            let alike = aliasee.as_global().is_some_and(|target| self.module.globals[target].linkage == alias.linkage);
            ensure!(alike, "the aliasee must be available_externally too");
        }
        Ok(())
    }

    pub(crate) fn ifunc(&self, ifunc: &Global, resolver: Constant) -> Result<()> {
        ensure!(ifunc.linkage != Linkage::AvailableExternally, "an ifunc cannot have available_externally linkage");
        let ty = self.constant(resolver)?;
        let fits = self.module.types.address_space(ty) == Some(ifunc.address_space);
        ensure!(fits, "the resolver must be a pointer in address space {}, not {}", ifunc.address_space, self.show(ty));
        Ok(())
    }

    /// Follows every alias and ifunc to its end, each step once. They have been checked one by one.
    pub(crate) fn aliases(&self) -> Result<()> {
        let mut visits = FxHashMap::default();
        for (id, global) in self.module.globals.entries() {
            let result = match global.kind {
                GlobalKind::Alias { aliasee } if global.is_emitted() => self.follow(aliasee, &mut visits),
                GlobalKind::IFunc { resolver } => self.resolver(resolver, &mut visits),
                _ => continue,
            };
            result.map_err(|error| self.in_global(id, error))?;
        }
        Ok(())
    }

    fn resolver(&self, resolver: Constant, visits: &mut FxHashMap<Constant, Visit>) -> Result<()> {
        let mut target = self.strip_casts(resolver).as_global();
        if let Some(&GlobalKind::Alias { aliasee }) = target.map(|target| &self.module.globals[target].kind) {
            self.follow(aliasee, visits)?;
            target = final_target(visits, aliasee);
        }
        let function =
            target.map(|target| &self.module.globals[target]).filter(|target| target.as_function().is_some());
        let Some(function) = function else { bail!("the resolver must be a function") };
        ensure!(function.is_emitted(), "the resolver must be defined in this module");
        let types = &self.module.types;
        let returns_pointer = types.as_function(function.value_type).is_some_and(|ty| types.is_pointer(ty.result));
        ensure!(returns_pointer, "the resolver must return a pointer");
        Ok(())
    }

    fn follow(&self, aliasee: Constant, visits: &mut FxHashMap<Constant, Visit>) -> Result<()> {
        // A constant is pushed twice: to be entered, and under its parts, to be left.
        let mut stack = vec![(aliasee, false)];
        while let Some((constant, leaving)) = stack.pop() {
            let data = &self.module.constants[constant];
            let global = data.as_global();
            let parts = match global.map(|global| &self.module.globals[global].kind) {
                Some(GlobalKind::Alias { aliasee }) => std::slice::from_ref(aliasee),
                _ => data.operands(),
            };
            if leaving {
                let transparent = self.strip_casts(constant).as_global().is_some();
                let target = parts.first().map_or(global, |&first| final_target(visits, first).filter(|_| transparent));
                visits.insert(constant, Visit::Done(target));
                continue;
            }
            match visits.get(&constant) {
                Some(Visit::Open) => bail!("the aliases form a cycle"),
                Some(Visit::Done(_)) => continue,
                None => visits.insert(constant, Visit::Open),
            };
            global.map_or(Ok(()), |global| self.alias_target(global))?;
            stack.push((constant, true));
            stack.extend(parts.iter().map(|&part| (part, false)));
        }
        Ok(())
    }

    fn alias_target(&self, id: GlobalId) -> Result<()> {
        let (target, name) = (&self.module.globals[id], self.module.display_global(id));
        ensure!(target.is_emitted(), "an alias needs a definition, but {name} is not defined in this module");
        let replaceable = matches!(target.linkage, Linkage::Weak | Linkage::LinkOnce);
        let is_alias = matches!(target.kind, GlobalKind::Alias { .. });
        ensure!(
            !(is_alias && replaceable),
            "an alias cannot lead through {name}, an alias that the linker may replace"
        );
        Ok(())
    }
}

fn final_target(visits: &FxHashMap<Constant, Visit>, constant: Constant) -> Option<GlobalId> {
    if let Visit::Done(target) = *visits.get(&constant)? { target } else { None }
}

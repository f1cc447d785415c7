//! The check that makes recursion over types safe: no type contains itself, and none nests too deeply.

use rustc_hash::FxHashMap;

use crate::{Data, Error, Module, NESTING_LIMIT, Place, Result, Type, TypeKind};

/// The depth of a type that has not been reached, and of one whose members are being measured.
const UNSEEN: u32 = 0;
const OPEN: u32 = u32::MAX;

/// Checks every type that the module has so far, in linear time and without recursion.
pub fn check_types(module: &Module) -> Result<()> {
    let layout_key = module.names.find("layout");
    let layouts = module.target_types.iter().filter_map(|info| match info.properties.get(layout_key?)? {
        Data::Type(layout) => Some((info.ty, (*layout, info.place))),
        _ => None,
    });
    let graph = Graph { module, layouts: layouts.collect() };
    let roots = module.types.all();
    let mut depths = vec![UNSEEN; module.types.len()];
    let mut path = Vec::new();
    for root in roots {
        let mut entering = Some(root);
        while entering.is_some() || !path.is_empty() {
            if let Some(ty) = entering {
                match ty.table_index().map(|index| (index, depths[index])) {
                    Some((_, OPEN)) => return Err(graph.cycle(&path, ty)),
                    Some((index, UNSEEN)) => {
                        depths[index] = OPEN;
                        path.push(Step { ty, index, next_member: 0, deepest_member: 1 });
                    }
                    Some((_, depth)) => path.last_mut().into_iter().for_each(|step| step.note(depth)),
                    None => {}
                }
            }
            let Some(step) = path.last_mut() else { break };
            entering = graph.member(step.ty, step.next_member);
            step.next_member += 1;
            if entering.is_none() {
                // A type without members has depth 1, so that 0 stays free for `UNSEEN`.
                let depth = step.deepest_member + u32::from(step.next_member > 1);
                depths[step.index] = depth;
                if depth > NESTING_LIMIT + 1 {
                    let place = path.iter().rev().find_map(|step| graph.definition(step.ty)).unwrap_or_default().1;
                    return Err(Error::unsupported(format!("types may nest at most {NESTING_LIMIT} deep")).at(place));
                }
                path.pop();
                path.last_mut().into_iter().for_each(|step| step.note(depth));
            }
        }
    }
    Ok(())
}

struct Step {
    ty: Type,
    index: usize,
    next_member: usize,
    deepest_member: u32,
}

impl Step {
    fn note(&mut self, depth: u32) {
        self.deepest_member = self.deepest_member.max(depth);
    }
}

struct Graph<'a> {
    module: &'a Module,
    /// A target type contains the type that gives its layout.
    layouts: FxHashMap<Type, (Type, Place)>,
}

impl Graph<'_> {
    fn member(&self, ty: Type, index: usize) -> Option<Type> {
        let (list, last): (&[Type], _) = match self.module.types.kind(ty) {
            TypeKind::Array { element, .. } => (&[], Some(*element)),
            TypeKind::Vector(vector) => (&[], Some(vector.element)),
            TypeKind::Function(function) => (&function.params, Some(function.result)),
            TypeKind::Target(target) => (&target.types, self.layouts.get(&ty).map(|entry| entry.0)),
            _ => (&self.module.types.as_struct(ty)?.fields, None),
        };
        if index == list.len() { last } else { list.get(index).copied() }
    }

    /// The spelling and place of a type that has a definition of its own.
    fn definition(&self, ty: Type) -> Option<(String, Place)> {
        let Module { names, types, .. } = self.module;
        if let TypeKind::Target(target) = types.kind(ty) {
            return Some((format!("target(\"{}\")", names.lossy(target.name)), self.layouts.get(&ty)?.1));
        }
        let named = types.as_named(ty)?;
        let spelling = if named.name.is_empty() { "this type".into() } else { format!("%{}", names.lossy(named.name)) };
        Some((spelling, named.place))
    }

    fn cycle(&self, path: &[Step], start: Type) -> Error {
        let mut cycle = path.iter().skip_while(|step| step.ty != start);
        let (spelling, place) = cycle.find_map(|step| self.definition(step.ty)).unwrap_or_default();
        Error::invalid(format!("{spelling} contains itself")).at(place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ErrorKind, StructBody};

    #[test]
    fn a_cycle_is_invalid() {
        let module = Module::default();
        let node = module.types.declare_struct(module.names.intern("node"), Place::at(7));
        let fields = [Type::I8, module.types.array(node, 2)].into();
        assert!(module.types.define_struct(node, StructBody { fields, packed: false }));
        assert_eq!(check_types(&module), Err(Error::invalid("%node contains itself").at(Place::at(7))));
    }

    #[test]
    fn the_limit_is_exact() {
        let module = Module::default();
        let deepest = (0..NESTING_LIMIT).fold(Type::I8, |inner, _| module.types.structure(&[inner, inner]));
        assert_eq!(check_types(&module), Ok(()));
        module.types.array(deepest, 1);
        assert_eq!(check_types(&module).unwrap_err().kind(), ErrorKind::Unsupported);
    }
}

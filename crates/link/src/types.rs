//! Copies types. Named structures are one type if their names, less any numeric suffix, and their fields agree.

use palisade_ir::{FunctionType, Name, NamedStruct, StructBody, TargetType, Type, TypeKind, VectorType};
use rustc_hash::FxHashMap;

use crate::{Copier, Output, Suffixes};

#[derive(Default)]
pub(crate) struct Structs {
    by_name: FxHashMap<Name, Type>,
    by_content: FxHashMap<(Name, StructBody), Type>,
    suffixes: Suffixes,
}

impl Copier<'_> {
    #[inline]
    pub(crate) fn ty(&mut self, ty: Type) -> Type {
        let Some(index) = ty.table_index() else { return ty };
        self.types.get(index as u32).unwrap_or_else(|| {
            let copy = self.new_type(ty);
            self.types.set(index as u32, copy)
        })
    }

    fn new_type(&mut self, ty: Type) -> Type {
        let kind = match self.from.types.kind(ty) {
            TypeKind::Named(id) => return self.named_struct(self.from.types.named(*id)),
            &TypeKind::Array { element, len } => TypeKind::Array { element: self.ty(element), len },
            TypeKind::Vector(vector) => TypeKind::Vector(VectorType { element: self.ty(vector.element), ..*vector }),
            TypeKind::Struct(body) => TypeKind::Struct(self.struct_body(body)),
            TypeKind::Function(function) => TypeKind::Function(FunctionType {
                result: self.ty(function.result),
                params: self.type_list(&function.params),
                ..*function
            }),
            TypeKind::Target(target) => TypeKind::Target(TargetType {
                name: self.name(target.name),
                types: self.type_list(&target.types),
                ints: target.ints.clone(),
            }),
            simple => simple.clone(),
        };
        self.output.module.types.intern(kind)
    }

    fn type_list(&mut self, types: &[Type]) -> Box<[Type]> {
        types.iter().map(|&ty| self.ty(ty)).collect()
    }

    fn struct_body(&mut self, body: &StructBody) -> StructBody {
        StructBody { fields: self.type_list(&body.fields), packed: body.packed }
    }

    fn named_struct(&mut self, named: &NamedStruct) -> Type {
        let (name, place) = (self.name(named.name), self.input.place(named.place));
        let body = named.body().map(|body| self.struct_body(body));
        let Output { module, structs, .. } = &mut *self.output;
        let key = body.map(|body| (module.names.intern(stem(&module.names[name])), body));
        let namesake = structs.by_name.get(&name).copied().filter(|_| !name.is_empty());
        if let Some(known) = key.as_ref().map_or(namesake, |key| structs.by_content.get(key).copied()) {
            return known;
        }
        // Fields that all have a size cannot hold the opaque type, so giving them to it makes no cycle.
        let completes = |&opaque: &Type| {
            module.types.as_struct(opaque).is_none()
                && key.iter().flat_map(|key| &key.1.fields).all(|&field| module.layout(field).is_some())
        };
        let ty = namesake.filter(completes).unwrap_or_else(|| {
            let name = structs.suffixes.distinct(module, name, |name| structs.by_name.contains_key(&name));
            *structs.by_name.entry(name).insert_entry(module.types.declare_struct(name, place)).get()
        });
        if let Some(key) = key {
            let was_opaque = module.types.define_struct(ty, key.1.clone());
            debug_assert!(was_opaque);
            structs.by_content.insert(key, ty);
        }
        ty
    }
}

/// A name without the suffix, such as `.12`, that told it from others.
fn stem(name: &[u8]) -> &[u8] {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    name[..name.len() - digits].strip_suffix(b".").filter(|_| digits > 0).unwrap_or(name)
}

//! Making and explaining types.

use palisade_ir as raw;

use super::{FloatKind, Type};
use crate::ext::Record;
use crate::{Error, ErrorKind, Module, Result};

/// What a [`Type`] is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the parts have the names that the language gives them")]
pub enum TypeKind {
    Void,
    Int {
        bits: u32,
    },
    Float(FloatKind),
    Pointer {
        address_space: u32,
    },
    Array {
        element: Type,
        len: u64,
    },
    Vector {
        element: Type,
        lanes: u32,
        scalable: bool,
    },
    /// A structure. One with a name, even an empty one, is distinct from all others.
    Struct {
        name: Option<String>,
        fields: Vec<Type>,
        packed: bool,
    },
    /// A structure whose fields are not known.
    Opaque {
        name: String,
    },
    Function {
        result: Type,
        params: Vec<Type>,
        variadic: bool,
    },
    Target {
        name: String,
        types: Vec<Type>,
        ints: Vec<u32>,
    },
    Label,
    Metadata,
    Token,
    X86Amx,
}

/// Types.
impl Module {
    /// What a type is made of.
    pub fn type_kind(&self, ty: Type) -> TypeKind {
        let (ty, types) = (self.raw_type(ty), &self.ir.types);
        let handles = |types: &[raw::Type]| types.iter().map(|&ty| self.type_handle(ty)).collect();
        let text = |name| self.ir.names.lossy(name).into_owned();
        match *types.kind(ty) {
            raw::TypeKind::Int => TypeKind::Int { bits: ty.int_bits().unwrap_or_default() },
            raw::TypeKind::Float(kind) => TypeKind::Float(FloatKind::of(kind)),
            raw::TypeKind::Void => TypeKind::Void,
            raw::TypeKind::Label => TypeKind::Label,
            raw::TypeKind::Metadata => TypeKind::Metadata,
            raw::TypeKind::Token => TypeKind::Token,
            raw::TypeKind::X86Amx => TypeKind::X86Amx,
            raw::TypeKind::Ptr { address_space } => TypeKind::Pointer { address_space },
            raw::TypeKind::Array { element, len } => TypeKind::Array { element: self.type_handle(element), len },
            raw::TypeKind::Vector(raw::VectorType { element, lanes, scalable }) => {
                TypeKind::Vector { element: self.type_handle(element), lanes, scalable }
            }
            raw::TypeKind::Struct(_) | raw::TypeKind::Named(_) => {
                let name = types.as_named(ty).map(|named| text(named.name));
                match types.as_struct(ty) {
                    Some(body) => TypeKind::Struct { name, fields: handles(&body.fields), packed: body.packed },
                    None => TypeKind::Opaque { name: name.unwrap_or_default() },
                }
            }
            raw::TypeKind::Function(raw::FunctionType { result, ref params, variadic }) => {
                TypeKind::Function { result: self.type_handle(result), params: handles(params), variadic }
            }
            raw::TypeKind::Target(ref target) => {
                TypeKind::Target { name: text(target.name), types: handles(&target.types), ints: target.ints.to_vec() }
            }
        }
    }

    /// The type that is made of these parts.
    ///
    /// A structure with a name is the module's type of that name, if there is one, and otherwise new. It is an error
    /// if the existing one has other fields.
    pub fn make_type(&self, kind: TypeKind) -> Result<Type> {
        let body = |fields: &[Type], packed| raw::StructBody { fields: self.raw_types(fields), packed };
        let kind = match kind {
            TypeKind::Int { bits } => return Ok(Type::int(bits)),
            TypeKind::Opaque { name } => return self.named_type(&name, None),
            TypeKind::Struct { name: Some(name), fields, packed } => {
                return self.named_type(&name, Some(body(&fields, packed)));
            }
            TypeKind::Struct { name: None, fields, packed } => raw::TypeKind::Struct(body(&fields, packed)),
            TypeKind::Float(kind) => raw::TypeKind::Float(kind.raw()),
            TypeKind::Void => raw::TypeKind::Void,
            TypeKind::Label => raw::TypeKind::Label,
            TypeKind::Metadata => raw::TypeKind::Metadata,
            TypeKind::Token => raw::TypeKind::Token,
            TypeKind::X86Amx => raw::TypeKind::X86Amx,
            TypeKind::Pointer { address_space } => raw::TypeKind::Ptr { address_space },
            TypeKind::Array { element, len } => raw::TypeKind::Array { element: self.raw_type(element), len },
            TypeKind::Vector { element, lanes, scalable } => {
                raw::TypeKind::Vector(raw::VectorType { element: self.raw_type(element), lanes, scalable })
            }
            TypeKind::Function { result, params, variadic } => {
                let (result, params) = (self.raw_type(result), self.raw_types(&params));
                raw::TypeKind::Function(raw::FunctionType { result, params, variadic })
            }
            TypeKind::Target { name, types, ints } => {
                let (name, types) = (self.ir.names.intern(name), self.raw_types(&types));
                raw::TypeKind::Target(raw::TargetType { name, types, ints: ints.into() })
            }
        };
        Ok(self.type_handle(self.ir.types.intern(kind)))
    }

    /// The fields exist before the structure does, so no type that is made here can contain itself.
    fn named_type(&self, name: &str, body: Option<raw::StructBody>) -> Result<Type> {
        let (types, is_new) = (&self.ir.types, name.is_empty() || self.ir.names.find(name).is_none());
        let interned = self.ir.names.intern(name);
        let has_name = |&ty: &raw::Type| types.as_named(ty).is_some_and(|named| named.name == interned);
        match if is_new { None } else { types.all().find(has_name) } {
            Some(ty) if body.is_none() || types.as_struct(ty) == body.as_ref() => Ok(self.type_handle(ty)),
            Some(_) => Err(Error::new(ErrorKind::Usage, format!("the type %{name} exists with other fields"))),
            None => Ok(self.type_handle(match body {
                Some(body) => types.intern(types.detached_struct(interned, body)),
                None => types.declare_struct(interned, raw::Place::NOWHERE),
            })),
        }
    }

    pub(super) fn raw_types(&self, types: &[Type]) -> Box<[raw::Type]> {
        types.iter().map(|&ty| self.raw_type(ty)).collect()
    }

    /// `[len x element]`.
    pub fn array_type(&self, element: Type, len: u64) -> Type {
        self.type_handle(self.ir.types.array(self.raw_type(element), len))
    }

    /// `<lanes x element>`.
    pub fn vector_type(&self, element: Type, lanes: u32) -> Type {
        self.type_handle(self.ir.types.vector(self.raw_type(element), lanes))
    }

    /// `{ fields }`.
    pub fn struct_type(&self, fields: &[Type]) -> Type {
        self.type_handle(self.ir.types.structure(&self.raw_types(fields)))
    }

    /// `result (params)`.
    pub fn function_type(&self, result: Type, params: &[Type]) -> Type {
        self.type_handle(self.ir.types.function(self.raw_type(result), &self.raw_types(params), false))
    }

    /// A type as the text form spells it.
    pub fn type_name(&self, ty: Type) -> String {
        self.ir.display_type(self.raw_type(ty)).to_string()
    }

    /// The distance in bytes between neighbours in an array; `None` if the type has no size.
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        Some(self.ir.layout(self.raw_type(ty))?.size_bytes)
    }

    /// The alignment in bytes that the data layout requires; `None` if the type has no size.
    pub fn align_of(&self, ty: Type) -> Option<u64> {
        Some(self.ir.layout(self.raw_type(ty))?.align.bytes())
    }

    /// Where each field of a structure starts, in bytes. Empty for any other type.
    pub fn field_offsets(&self, ty: Type) -> &[u64] {
        self.ir.field_offsets(self.raw_type(ty))
    }

    /// What `type target(...) { ... }` says of a target type.
    pub fn target_type_properties(&self, ty: Type) -> Option<Record> {
        let info = self.ir.target_types.iter().find(|info| info.ty == self.raw_type(ty))?;
        Some(self.public_record(&info.properties))
    }

    /// Gives a target type its properties, in place of any that it has.
    pub fn set_target_type_properties(&mut self, ty: Type, properties: &Record) -> Result<()> {
        let (ty, properties) = (self.raw_type(ty), self.raw_record(properties)?);
        let before = self.ir.target_types.clone();
        self.ir.target_types.retain(|info| info.ty != ty);
        self.ir.target_types.push(raw::TargetTypeInfo { ty, properties, place: raw::Place::NOWHERE });
        // Sizes that were worked out under the old properties are forgotten.
        self.ir.set_data_layout(self.ir.data_layout().clone());
        self.blame(raw::check_types(&self.ir)).inspect_err(|_| self.ir.target_types = before)
    }
}

//! Types. Two types are the same exactly if their [`Type`]s are equal.

use std::fmt;
use std::sync::OnceLock;

use crate::intern::Interner;
use crate::{Name, Place, define_id, keyword_enum};

/// An integer type is its width with the top bit set; any other type is an index into [`Types`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);

const INTEGER: u32 = 1 << 31;

keyword_enum! {
    pub enum FloatKind {
        Half = "half",
        BFloat = "bfloat",
        Float = "float",
        Double = "double",
        X86Fp80 = "x86_fp80",
        Fp128 = "fp128",
        PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }

    pub const fn exponent_bits(self) -> u32 {
        match self {
            Self::Half => 5,
            Self::BFloat | Self::Float => 8,
            Self::Double => 11,
            Self::X86Fp80 | Self::Fp128 | Self::PpcFp128 => 15,
        }
    }

    /// Whether the digit before the point is stored, between the exponent and the fraction.
    pub const fn stores_unit(self) -> bool {
        matches!(self, Self::X86Fp80)
    }

    pub const fn fraction_bits(self) -> u32 {
        self.bits() - 1 - self.exponent_bits() - self.stores_unit() as u32
    }
}

impl Type {
    pub const HALF: Self = Self::float(FloatKind::Half);
    pub const FLOAT: Self = Self::float(FloatKind::Float);
    pub const DOUBLE: Self = Self::float(FloatKind::Double);
    pub const VOID: Self = Self(7);
    pub const LABEL: Self = Self(8);
    pub const METADATA: Self = Self(9);
    pub const TOKEN: Self = Self(10);
    pub const X86_AMX: Self = Self(11);
    /// A pointer in address space 0.
    pub const PTR: Self = Self(12);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const MAX_INT_BITS: u32 = 1 << 23;

    #[inline]
    pub const fn int(bits: u32) -> Self {
        debug_assert!(bits >= 1 && bits <= Self::MAX_INT_BITS);
        Self(INTEGER | bits)
    }

    pub const fn float(kind: FloatKind) -> Self {
        Self(kind as u32)
    }

    #[inline]
    pub const fn int_bits(self) -> Option<u32> {
        if self.is_int() { Some(self.0 & !INTEGER) } else { None }
    }

    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 & INTEGER != 0
    }

    #[inline]
    pub fn float_kind(self) -> Option<FloatKind> {
        FloatKind::ALL.get(self.0 as usize).copied()
    }

    /// A dense index for side tables, below [`Types::len`]. Integer types have none.
    #[inline]
    pub fn table_index(self) -> Option<usize> {
        (!self.is_int()).then_some(self.0 as usize)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.int_bits() {
            Some(bits) => write!(f, "i{bits}"),
            None => write!(f, "type{}", self.0),
        }
    }
}

define_id! {
    /// A structure type that has an identity of its own, as `%name = type { ... }` gives.
    pub struct StructId = "struct"
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// Any integer type. [`Type::int_bits`] has its width.
    Int,
    Float(FloatKind),
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Ptr {
        address_space: u32,
    },
    Array {
        element: Type,
        len: u64,
    },
    Vector(VectorType),
    Struct(StructBody),
    Named(StructId),
    Function(FunctionType),
    Target(TargetType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    pub element: Type,
    pub lanes: u32,
    pub scalable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructBody {
    pub fields: Box<[Type]>,
    pub packed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Box<[Type]>,
    pub variadic: bool,
}

/// `target("name", types..., integers...)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: Name,
    pub types: Box<[Type]>,
    pub ints: Box<[u32]>,
}

pub struct NamedStruct {
    /// Empty for a numbered type.
    pub name: Name,
    pub place: Place,
    body: OnceLock<StructBody>,
}

impl NamedStruct {
    /// `None` while the type is opaque.
    pub fn body(&self) -> Option<&StructBody> {
        self.body.get()
    }
}

pub struct Types {
    kinds: Interner<TypeKind>,
    structs: boxcar::Vec<NamedStruct>,
}

impl Default for Types {
    fn default() -> Self {
        let types = Self { kinds: Interner::default(), structs: boxcar::Vec::new() };
        let floats = FloatKind::ALL.iter().map(|&kind| TypeKind::Float(kind));
        let others = [TypeKind::Void, TypeKind::Label, TypeKind::Metadata, TypeKind::Token, TypeKind::X86Amx];
        for kind in floats.chain(others).chain([TypeKind::Ptr { address_space: 0 }]) {
            types.intern(kind);
        }
        types
    }
}

impl Types {
    /// Integer types come from [`Type::int`] instead.
    pub fn intern(&self, kind: TypeKind) -> Type {
        assert!(kind != TypeKind::Int, "an integer type needs a width");
        Type(self.kinds.intern(kind))
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> &TypeKind {
        if ty.is_int() { &TypeKind::Int } else { self.kinds.get(ty.0) }
    }

    /// The number of types that have a [`Type::table_index`].
    #[expect(clippy::len_without_is_empty, reason = "the primitive types are always there")]
    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    /// Every type but the integers, in the order of their making.
    pub fn all(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.len() as u32).map(Type)
    }

    pub fn pointer(&self, address_space: u32) -> Type {
        if address_space == 0 { Type::PTR } else { self.intern(TypeKind::Ptr { address_space }) }
    }

    pub fn array(&self, element: Type, len: u64) -> Type {
        self.intern(TypeKind::Array { element, len })
    }

    pub fn vector(&self, element: Type, lanes: u32) -> Type {
        self.intern(TypeKind::Vector(VectorType { element, lanes, scalable: false }))
    }

    pub fn structure(&self, fields: &[Type]) -> Type {
        self.intern(TypeKind::Struct(StructBody { fields: fields.into(), packed: false }))
    }

    pub fn function(&self, result: Type, params: &[Type], variadic: bool) -> Type {
        self.intern(TypeKind::Function(FunctionType { result, params: params.into(), variadic }))
    }

    /// Makes a new opaque structure type. The caller keeps names distinct.
    pub fn declare_struct(&self, name: Name, place: Place) -> Type {
        let id = StructId(self.structs.push(NamedStruct { name, place, body: OnceLock::new() }) as u32);
        self.intern(TypeKind::Named(id))
    }

    /// Gives an opaque structure type its fields. Returns `false`, and does nothing, if `ty` is not one.
    #[must_use]
    pub fn define_struct(&self, ty: Type, body: StructBody) -> bool {
        self.as_named(ty).is_some_and(|named| named.body.set(body).is_ok())
    }

    pub(crate) fn edit(&mut self, mut change: impl FnMut(Type, &mut TypeKind)) {
        self.kinds.edit(|index, kind| change(Type(index), kind));
    }

    /// Makes a structure that no type stands for yet. See [`Module::swap_types`](crate::Module::swap_types).
    pub fn detached_struct(&self, name: Name, body: StructBody) -> TypeKind {
        let named = NamedStruct { name, place: Place::NOWHERE, body: body.into() };
        TypeKind::Named(StructId(self.structs.push(named) as u32))
    }

    pub fn named(&self, id: StructId) -> &NamedStruct {
        &self.structs[id.0 as usize]
    }

    pub fn as_named(&self, ty: Type) -> Option<&NamedStruct> {
        if let TypeKind::Named(id) = self.kind(ty) { Some(self.named(*id)) } else { None }
    }

    /// The fields of a literal or named structure type, unless it is opaque.
    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<&StructBody> {
        match self.kind(ty) {
            TypeKind::Struct(body) => Some(body),
            TypeKind::Named(id) => self.named(*id).body(),
            _ => None,
        }
    }

    #[inline]
    pub fn as_function(&self, ty: Type) -> Option<&FunctionType> {
        if let TypeKind::Function(function) = self.kind(ty) { Some(function) } else { None }
    }

    #[inline]
    pub fn as_vector(&self, ty: Type) -> Option<VectorType> {
        if let TypeKind::Vector(vector) = self.kind(ty) { Some(*vector) } else { None }
    }

    /// The address space of a pointer type.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if ty == Type::PTR {
            return Some(0);
        }
        if let TypeKind::Ptr { address_space } = self.kind(ty) { Some(*address_space) } else { None }
    }

    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        self.address_space(ty).is_some()
    }

    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Named(_))
    }

    /// The type of a vector's lanes; any other type is its own scalar.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        self.as_vector(ty).map_or(ty, |vector| vector.element)
    }

    /// `scalar`, or a vector of it if `shape` is a vector.
    #[inline]
    pub fn with_scalar(&self, shape: Type, scalar: Type) -> Type {
        self.as_vector(shape).map_or(scalar, |v| self.intern(TypeKind::Vector(VectorType { element: scalar, ..v })))
    }

    /// The type of a field of a structure, or of an element of an array or vector, if `index` is in range.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match *self.kind(ty) {
            TypeKind::Array { element, len } => (index < len).then_some(element),
            TypeKind::Vector(vector) => (index < u64::from(vector.lanes)).then_some(vector.element),
            _ => self.as_struct(ty)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The number of fields, elements or lanes; 0 for any other type.
    pub fn member_count(&self, ty: Type) -> u64 {
        match *self.kind(ty) {
            TypeKind::Array { len, .. } => len,
            TypeKind::Vector(vector) => vector.lanes.into(),
            _ => self.as_struct(ty).map_or(0, |body| body.fields.len() as u64),
        }
    }
}

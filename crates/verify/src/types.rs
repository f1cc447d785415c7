//! Which types are well formed, and what each may be used for.

use std::fmt::Display;

use palisade_ir::{Data, Result, StructBody, TargetType, TargetTypeInfo, Type, TypeKind};

use crate::Verifier;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Facts: u16 {
        /// Set for every well-formed type, so that its entry in the memo is not zero.
        const KNOWN = 1;
        const UNSIZED = 1 << 1;
        const SCALABLE = 1 << 2;
        /// It holds a target type that no global, or no `alloca`, may have.
        const NOT_GLOBAL = 1 << 3;
        const NOT_LOCAL = 1 << 4;
        /// Its natural alignment is above the largest that IR can state.
        const OVERALIGNED = 1 << 5;
        /// The last two say nothing of an aggregate's members.
        const NO_ZERO = 1 << 6;
        const TOKEN_LIKE = 1 << 7;
    }
}

const OF_ITSELF: Facts = Facts::NO_ZERO.union(Facts::TOKEN_LIKE);

/// The target types that LLVM knows, by the start of their names. The first row that fits holds.
const KNOWN_TARGET_TYPES: &[(&str, Facts)] = &[
    ("spirv.Image", Facts::NO_ZERO),
    ("spirv.SignedImage", Facts::NO_ZERO),
    ("spirv.IntegralConstant", UNKNOWN_TARGET_TYPE),
    ("spirv.Literal", UNKNOWN_TARGET_TYPE),
    ("spirv.", Facts::empty()),
    ("aarch64.svcount", Facts::SCALABLE.union(Facts::NOT_GLOBAL)),
    ("riscv.vector.tuple", Facts::SCALABLE.union(Facts::NOT_GLOBAL)),
    ("dx.Padding", Facts::NO_ZERO.union(Facts::NOT_LOCAL)),
    ("dx.", OF_ITSELF),
    ("amdgcn.named.barrier", Facts::NO_ZERO.union(Facts::NOT_LOCAL)),
    (VECTOR_LANE_TYPE, Facts::NO_ZERO.union(Facts::NOT_GLOBAL)),
];
const UNKNOWN_TARGET_TYPE: Facts =
    Facts::UNSIZED.union(Facts::NOT_GLOBAL).union(Facts::NOT_LOCAL).union(Facts::NO_ZERO);
const VECTOR_LANE_TYPE: &str = "llvm.test.vectorelement";

impl<'m> Verifier<'m> {
    pub(crate) fn show(&self, ty: Type) -> impl Display {
        self.module.display_type(ty)
    }

    /// Checks the named structures and the declared target types, used or not.
    pub(crate) fn type_definitions(&self) -> Result<()> {
        for (index, info) in self.module.target_types.iter().enumerate() {
            self.target_type_info(index, info).map_err(|error| error.at(info.place))?;
        }
        let types = &self.module.types;
        types.all().filter(|&ty| types.as_named(ty).is_some()).try_for_each(|ty| self.facts(ty).map(drop))
    }

    fn target_type_info(&self, index: usize, info: &TargetTypeInfo) -> Result<()> {
        let ty = self.show(info.ty);
        ensure!(matches!(self.module.types.kind(info.ty), TypeKind::Target(_)), "{ty} is not a target type");
        ensure!(self.target_types[&info.ty] == index, "{ty} is given properties twice");
        for field in &info.properties.0 {
            let key = self.module.names.lossy(field.key);
            match (&*key, &field.value) {
                ("layout", &Data::Type(layout)) => self.sized(layout, "the layout of a target type")?,
                ("layout", _) => bail!("the layout of {ty} must be a type, as in `layout: type i64`"),
                ("canBeGlobal" | "hasZeroInit", value) => {
                    ensure!(self.truth(value).is_some(), "{key} of {ty} must be `i1 true` or `i1 false`");
                }
                _ => bail!("a target type has no property `{key}`; it has layout, canBeGlobal and hasZeroInit"),
            }
        }
        self.facts(info.ty).map(drop)
    }

    fn truth(&self, value: &Data) -> Option<bool> {
        let Data::Scalar(constant) = *value else { return None };
        let constant = &self.module.constants[constant];
        constant.as_signed().filter(|_| constant.ty == Type::I1).map(|value| value != 0)
    }

    /// What holds of a type, or why it is malformed.
    #[inline]
    pub(crate) fn facts(&self, ty: Type) -> Result<Facts> {
        let Some(index) = ty.table_index() else { return Ok(Facts::KNOWN) };
        match self.type_facts.get(index as u32) {
            0 => self.learn_facts(ty, index),
            bits => Ok(Facts::from_bits_retain(bits)),
        }
    }

    /// Checks that a type has a size. `what` is the thing that needs one.
    #[inline]
    pub(crate) fn sized(&self, ty: Type, what: &str) -> Result<()> {
        ensure!(
            !self.facts(ty)?.contains(Facts::UNSIZED),
            "{what} needs a sized type, but {} has no size",
            self.show(ty)
        );
        Ok(())
    }

    /// Whether a value can have the type.
    pub(crate) fn is_first_class(&self, ty: Type) -> bool {
        match self.module.types.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) => false,
            TypeKind::Named(_) => self.module.types.as_struct(ty).is_some(),
            _ => true,
        }
    }

    /// Whether the type may be that of a field or a variable.
    pub(crate) fn is_data(&self, ty: Type) -> bool {
        use TypeKind::*;
        !matches!(self.module.types.kind(ty), Void | Label | Metadata | Token | Function(_))
    }

    /// Whether fast-math flags and `nofpclass` apply to a value of the type.
    pub(crate) fn is_float_like(&self, mut ty: Type) -> bool {
        let types = &self.module.types;
        if let TypeKind::Struct(StructBody { fields, .. }) = types.kind(ty) {
            return is_uniform(fields) && types.scalar(fields[0]).float_kind().is_some();
        }
        while let TypeKind::Array { element, .. } = types.kind(ty) {
            ty = *element;
        }
        types.scalar(ty).float_kind().is_some()
    }

    #[cold]
    fn learn_facts(&self, ty: Type, index: usize) -> Result<Facts> {
        let facts = self.compute_facts(ty)? | Facts::KNOWN;
        self.type_facts.add(index as u32, facts.bits());
        Ok(facts)
    }

    fn compute_facts(&self, ty: Type) -> Result<Facts> {
        let types = &self.module.types;
        Ok(match *types.kind(ty) {
            TypeKind::Int | TypeKind::Float(_) => Facts::empty(),
            TypeKind::X86Amx => Facts::NO_ZERO,
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata => Facts::UNSIZED | Facts::NO_ZERO,
            TypeKind::Token => Facts::UNSIZED | Facts::TOKEN_LIKE,
            TypeKind::Ptr { address_space } => {
                ensure!(address_space < 1 << 24, "an address space must fit in 24 bits");
                Facts::empty()
            }
            TypeKind::Array { element, .. } => {
                ensure!(
                    self.is_data(element) && element != Type::X86_AMX,
                    "an array cannot hold {}",
                    self.show(element)
                );
                self.facts(element)? - OF_ITSELF
            }
            TypeKind::Vector(vector) => {
                ensure!(vector.lanes != 0, "a vector needs at least one lane");
                ensure!(self.is_lane(vector.element), "a vector cannot hold {}", self.show(vector.element));
                let mut facts = self.facts(vector.element)? - OF_ITSELF;
                facts.set(Facts::SCALABLE, vector.scalable);
                facts.set(Facts::OVERALIGNED, self.module.bit_width(ty) > Some(8 << 32));
                facts
            }
            TypeKind::Struct(ref body) => self.struct_facts(body)?,
            TypeKind::Named(id) => match types.named(id).body() {
                Some(body) => self.struct_facts(body).map_err(|error| error.at(types.named(id).place))?,
                None => Facts::UNSIZED | Facts::NO_ZERO,
            },
            TypeKind::Function(ref function) => {
                let result = function.result;
                let allowed = self.is_data(result) || result == Type::VOID || result == Type::TOKEN;
                ensure!(allowed, "a function cannot return {}", self.show(result));
                self.facts(result)?;
                for &param in &function.params {
                    ensure!(
                        self.is_first_class(param) && param != Type::LABEL,
                        "a function cannot take {}",
                        self.show(param)
                    );
                    self.facts(param)?;
                }
                Facts::UNSIZED | Facts::NO_ZERO
            }
            TypeKind::Target(ref target) => self.target_facts(ty, target)?,
        })
    }

    fn is_lane(&self, ty: Type) -> bool {
        match self.module.types.kind(ty) {
            TypeKind::Int | TypeKind::Float(_) | TypeKind::Ptr { .. } => true,
            TypeKind::Target(target) => &self.module.names[target.name] == VECTOR_LANE_TYPE.as_bytes(),
            _ => false,
        }
    }

    fn struct_facts(&self, body: &StructBody) -> Result<Facts> {
        let mut facts = Facts::empty();
        for &field in &body.fields {
            ensure!(self.is_data(field), "a structure cannot hold {}", self.show(field));
            facts |= self.facts(field)? - OF_ITSELF;
        }
        // The offsets of scalable fields are known only if they are all one vector type.
        if facts.contains(Facts::SCALABLE)
            && !(is_uniform(&body.fields) && self.module.types.as_vector(body.fields[0]).is_some())
        {
            facts |= Facts::UNSIZED;
        }
        Ok(if body.packed { facts - Facts::OVERALIGNED } else { facts })
    }

    fn target_facts(&self, ty: Type, target: &TargetType) -> Result<Facts> {
        let name = &self.module.names[target.name];
        target.types.iter().try_for_each(|&param| self.facts(param).map(drop))?;
        let (types, ints) = match name {
            b"aarch64.svcount" => (0, 0),
            b"riscv.vector.tuple" => (1, 1),
            b"amdgcn.named.barrier" => (0, 1),
            _ => (target.types.len(), target.ints.len()),
        };
        let fits = (types, ints) == (target.types.len(), target.ints.len());
        ensure!(fits, "{} must have {types} type parameters and {ints} integer parameters", self.show(ty));
        let Some(&index) = self.target_types.get(&ty) else {
            let row = KNOWN_TARGET_TYPES.iter().find(|row| name.starts_with(row.0.as_bytes()));
            return Ok(row.map_or(UNKNOWN_TARGET_TYPE, |row| row.1));
        };
        let property = |key| self.module.target_types[index].properties.get(self.module.names.find(key)?);
        let holds = |key| property(key).and_then(|value| self.truth(value)) == Some(true);
        let mut facts = match property("layout") {
            Some(&Data::Type(layout)) => self.facts(layout)? - OF_ITSELF,
            _ => UNKNOWN_TARGET_TYPE,
        };
        facts.set(Facts::NOT_GLOBAL, !holds("canBeGlobal"));
        facts.set(Facts::NO_ZERO, !holds("hasZeroInit"));
        Ok(facts)
    }
}

fn is_uniform(fields: &[Type]) -> bool {
    fields.first().is_some_and(|first| fields.iter().all(|field| field == first))
}

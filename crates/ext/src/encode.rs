//! Structured data as plain metadata.

use palisade_ir::{Constant, Data, Metadata, MetadataId, Module, Name, Place, Record, TargetType, Type, TypeKind};

use crate::{KEYWORD_TYPES, MARK, VERSION};

#[derive(Clone, Copy)]
pub struct Encoder<'a> {
    pub module: &'a Module,
    pub place: Place,
}

impl Encoder<'_> {
    /// The tuple for an extension, whose other operands are `subject` and `fields`.
    pub fn extension(self, distinct: bool, subject: MetadataId, fields: &Record) -> Metadata {
        let operands = [self.word(&[MARK, VERSION].concat()), subject, self.record(fields)];
        Metadata::Tuple { distinct, operands: operands.map(Some).into() }
    }

    pub fn add(self, metadata: Metadata) -> MetadataId {
        self.module.metadata.add(metadata, self.place)
    }

    pub fn string(self, name: Name) -> MetadataId {
        self.add(Metadata::String(name))
    }

    fn word(self, word: &str) -> MetadataId {
        self.string(self.module.names.intern(word))
    }

    fn constant(self, constant: Constant) -> MetadataId {
        self.add(Metadata::Constant(constant))
    }

    pub fn tagged(self, tag: &str, rest: impl IntoIterator<Item = MetadataId>) -> MetadataId {
        let operands = [self.word(tag)].into_iter().chain(rest).map(Some).collect();
        self.add(Metadata::Tuple { distinct: false, operands })
    }

    fn record(self, record: &Record) -> MetadataId {
        self.tagged("record", record.0.iter().flat_map(|field| [self.string(field.key), self.data(&field.value)]))
    }

    fn data(self, data: &Data) -> MetadataId {
        match data {
            Data::Scalar(constant) => self.constant(*constant),
            Data::Number(number) => self.constant(self.module.constants.int(Type::I64, *number as i64)),
            Data::String(name) => self.string(*name),
            Data::Type(ty) => self.ty(*ty),
            Data::Metadata(id) => self.tagged("metadata", [*id]),
            Data::Null => self.tagged("metadata", []),
            Data::List(items) => self.tagged("list", items.0.iter().map(|item| self.data(item))),
            Data::Record(record) => self.record(record),
        }
    }

    pub fn ty(self, ty: Type) -> MetadataId {
        if let Some((keyword, _)) = KEYWORD_TYPES.iter().find(|row| row.1 == ty) {
            return self.tagged(keyword, []);
        }
        match self.module.types.kind(ty) {
            TypeKind::Function(function) => {
                let parts = [&function.result].into_iter().chain(&function.params).map(|&part| self.ty(part));
                self.tagged(if function.variadic { "variadic" } else { "function" }, parts)
            }
            _ => self.tagged("type", [self.constant(self.module.constants.poison(ty))]),
        }
    }

    /// The parts of a target type, which the plain module no longer has as a type.
    pub fn target_type(self, target: &TargetType) -> MetadataId {
        let types = target.types.iter().map(|&ty| self.ty(ty));
        let ints = target.ints.iter().map(|&int| self.constant(self.module.constants.int(Type::I32, int.into())));
        self.tagged("target", [self.string(target.name)].into_iter().chain(types).chain(ints))
    }
}

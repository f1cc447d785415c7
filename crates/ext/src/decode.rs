//! Plain metadata as structured data again. Anything may have happened to it on the way.

use palisade_ir::{
    ConstantKind, Data, Error, Field, Metadata, MetadataId, Module, NESTING_LIMIT, Name, Record, Result, TargetType,
    Type,
};
use rustc_hash::FxHashSet;

use crate::{KEYWORD_TYPES, MARK, VERSION};

/// Equal tuples are one tuple to LLVM, so a short text can stand for a vast value.
const VALUE_LIMIT: u32 = 1 << 24;

pub struct Decoder<'a> {
    module: &'a Module,
    depth: u32,
    values: u32,
}

type Operands<'a> = &'a [Option<MetadataId>];

pub fn damaged() -> Error {
    Error::invalid("this lowered extension is damaged")
}

impl<'a> Decoder<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, depth: 0, values: 0 }
    }

    /// The subject and the fields, if the node stands for an extension.
    pub fn extension(&mut self, id: MetadataId) -> Result<Option<(MetadataId, Record)>> {
        let marked = self.tagged(id).ok().and_then(|(tag, rest)| Some((tag.strip_prefix(MARK.as_bytes())?, rest)));
        match marked {
            None => Ok(None),
            Some((version, _)) if version != VERSION.as_bytes() => Err(Error::unsupported(format!(
                "this extension was lowered in version {} of the plain form, and Palisade reads version {VERSION}",
                String::from_utf8_lossy(version)
            ))),
            Some((_, &[Some(subject), Some(fields)])) => match self.tagged(fields)? {
                (b"record", fields) => Ok(Some((subject, self.record(fields)?))),
                _ => Err(damaged()),
            },
            Some(_) => Err(damaged()),
        }
    }

    pub fn string(&self, id: impl Into<Option<MetadataId>>) -> Result<Name> {
        match id.into().and_then(|id| self.module.metadata.get(id)) {
            Some(Metadata::String(name)) => Ok(*name),
            _ => Err(damaged()),
        }
    }

    pub fn tagged(&self, id: MetadataId) -> Result<(&'a [u8], Operands<'a>)> {
        let (tag, rest) =
            self.module.metadata.get(id).and_then(|node| node.operands().split_first()).ok_or_else(damaged)?;
        Ok((&self.module.names[self.string(*tag)?], rest))
    }

    fn record(&mut self, operands: Operands<'_>) -> Result<Record> {
        let (pairs, []) = operands.as_chunks() else { return Err(damaged()) };
        let mut keys = FxHashSet::default();
        let field = |&[key, value]: &[_; 2]| {
            let key = self.string(key)?;
            if keys.insert(key) { Ok(Field { key, value: self.data(value)? }) } else { Err(damaged()) }
        };
        pairs.iter().map(field).collect::<Result<_>>().map(Record)
    }

    fn data(&mut self, id: Option<MetadataId>) -> Result<Data> {
        let id = id.ok_or_else(damaged)?;
        self.values += 1;
        if self.depth > NESTING_LIMIT || self.values > VALUE_LIMIT {
            let limits = format!("nest at most {NESTING_LIMIT} deep and hold at most {VALUE_LIMIT} values");
            return Err(Error::unsupported(format!("the lowered extensions of a module may {limits}")));
        }
        match self.module.metadata.get(id) {
            Some(Metadata::String(name)) => Ok(Data::String(*name)),
            Some(&Metadata::Constant(constant)) => match self.module.constants[constant].kind {
                ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_) => Ok(Data::Scalar(constant)),
                _ => Err(damaged()),
            },
            _ => {
                self.depth += 1;
                let data = self.compound(id);
                self.depth -= 1;
                data
            }
        }
    }

    fn compound(&mut self, id: MetadataId) -> Result<Data> {
        Ok(match self.tagged(id)? {
            (b"record", fields) => Data::Record(Box::new(self.record(fields)?)),
            (b"list", items) => Data::list(items.iter().map(|&item| self.data(item)).collect::<Result<Vec<_>>>()?),
            // LLVM leaves a null where a global that it has deleted was.
            (b"metadata", [] | [None]) => Data::Null,
            (b"metadata", &[Some(node)]) => Data::Metadata(node),
            (b"type", &[Some(poison)]) => match self.module.metadata.get(poison) {
                Some(&Metadata::Constant(constant)) => Data::Type(self.module.constants[constant].ty),
                _ => return Err(damaged()),
            },
            (tag @ (b"function" | b"variadic"), [result, params @ ..]) => {
                let params = params.iter().map(|&param| self.ty(param)).collect::<Result<Vec<_>>>()?;
                Data::Type(self.module.types.function(self.ty(*result)?, &params, tag == b"variadic"))
            }
            (tag, _) => Data::Type(KEYWORD_TYPES.iter().find(|row| row.0.as_bytes() == tag).ok_or_else(damaged)?.1),
        })
    }

    pub fn ty(&mut self, id: Option<MetadataId>) -> Result<Type> {
        if let Data::Type(ty) = self.data(id)? { Ok(ty) } else { Err(damaged()) }
    }

    pub fn target_type(&mut self, id: MetadataId) -> Result<TargetType> {
        let (b"target", [name, parts @ ..]) = self.tagged(id)? else { return Err(damaged()) };
        let (mut types, mut ints) = (Vec::new(), Vec::new());
        for &part in parts {
            match self.data(part)? {
                Data::Type(ty) => types.push(ty),
                Data::Scalar(int) => ints.push(self.module.constants[int].as_signed().ok_or_else(damaged)? as u32),
                _ => return Err(damaged()),
            }
        }
        Ok(TargetType { name: self.string(*name)?, types: types.into(), ints: ints.into() })
    }
}

//! Structured data, as the `EXT` records hold it.

use palisade_ir::*;
use rustc_hash::FxHashSet;

use super::fields::Fields;
use super::tables::Tables;
use crate::codes::data as tag;
use crate::encoding::{corrupt, is_number, unknown};

/// Turns metadata ids into what they stand for.
pub trait References {
    fn string(&self, id: u64) -> Result<Name>;
    fn reference(&mut self, id: u64) -> Result<MetadataId>;
}

pub struct DataReader<'a, 'record> {
    pub module: &'a Module,
    pub tables: &'a Tables,
    pub references: &'a mut dyn References,
    pub fields: &'a mut Fields<'record>,
}

impl DataReader<'_, '_> {
    /// A record inside `depth` other records and lists.
    pub fn record(&mut self, depth: u32) -> Result<Record> {
        let (mut keys, mut fields) = (FxHashSet::default(), Vec::new());
        for _ in 0..self.fields.next()? {
            let key = self.references.string(self.fields.next()?)?;
            if !keys.insert(key) {
                return Err(corrupt("some structured data repeats a key"));
            }
            fields.push(Field { key, value: self.value(depth)? });
        }
        Ok(Record(fields.into()))
    }

    fn list(&mut self, depth: u32) -> Result<Data> {
        let mut items = Vec::new();
        for _ in 0..self.fields.next()? {
            items.push(self.value(depth)?);
        }
        Ok(Data::list(items))
    }

    fn value(&mut self, depth: u32) -> Result<Data> {
        match self.fields.next()? {
            tag::LIST | tag::RECORD if depth >= NESTING_LIMIT => Err(too_deep()),
            tag::LIST => self.list(depth + 1),
            tag::RECORD => Ok(Data::Record(Box::new(self.record(depth + 1)?))),
            tag::NULL => Ok(Data::Null),
            other => self.leaf(other),
        }
    }

    #[inline(never)]
    fn leaf(&mut self, tag: u64) -> Result<Data> {
        let field = self.fields.next()?;
        Ok(match tag {
            tag::SCALAR => match self.tables.constant(field)? {
                number if is_number(&self.module.constants[number]) => Data::Scalar(number),
                _ => return Err(corrupt("some structured data holds a constant that is not a number")),
            },
            tag::NUMBER => Data::Number(field),
            tag::TYPE => Data::Type(self.tables.ty(field)?),
            tag::METADATA => Data::Metadata(self.references.reference(field)?),
            tag::STRING => Data::String(self.references.string(field)?),
            _ => return Err(unknown("sort of structured data", tag)),
        })
    }
}

#[cold]
fn too_deep() -> Error {
    Error::unsupported(format!("structured data may nest at most {NESTING_LIMIT} deep"))
}

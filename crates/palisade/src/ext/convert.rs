//! Between the structured data in a module and the plain values of the library.

use palisade_ir as raw;

use super::{Data, Float, Int, Record};
use crate::{Error, ErrorKind, Module, Result};

/// What a record is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Extension,
    DebugInfo,
}

impl Module {
    pub(crate) fn public_record(&self, record: &raw::Record) -> Record {
        let field = |field: &raw::Field| (self.ir.names.lossy(field.key).into_owned(), self.public_data(&field.value));
        Record(record.0.iter().map(field).collect())
    }

    fn public_data(&self, data: &raw::Data) -> Data {
        match *data {
            raw::Data::Scalar(constant) => {
                let constant = &self.ir.constants[constant];
                let number = Int::of(constant).map(Data::Int).or_else(|| Float::of(constant).map(Data::Float));
                number.unwrap_or(Data::Metadata(None))
            }
            raw::Data::Number(number) => Data::Number(number),
            raw::Data::Type(ty) => Data::Type(self.type_handle(ty)),
            raw::Data::Metadata(id) => Data::Metadata(Some(self.metadata_handle(id))),
            raw::Data::Null => Data::Metadata(None),
            raw::Data::String(name) => Data::String(self.ir.names[name].to_vec()),
            raw::Data::List(ref items) => Data::List(items.0.iter().map(|item| self.public_data(item)).collect()),
            raw::Data::Record(ref record) => Data::Record(self.public_record(record)),
        }
    }

    pub(crate) fn raw_record(&self, record: &Record) -> Result<raw::Record> {
        self.raw_fields(record, Purpose::Extension, 0)
    }

    pub(crate) fn raw_debug_record(&self, record: &Record) -> Result<raw::Record> {
        self.raw_fields(record, Purpose::DebugInfo, 0)
    }

    fn raw_fields(&self, record: &Record, purpose: Purpose, depth: u32) -> Result<raw::Record> {
        let field = |(key, value)| {
            Ok(raw::Field { key: self.ir.names.intern(key), value: self.raw_data(value, purpose, depth)? })
        };
        record.iter().map(field).collect::<Result<_>>().map(raw::Record)
    }

    fn raw_data(&self, data: &Data, purpose: Purpose, depth: u32) -> Result<raw::Data> {
        Ok(match data {
            Data::List(_) | Data::Record(_) if depth == raw::NESTING_LIMIT => {
                let message = format!("structured data may nest at most {} deep", raw::NESTING_LIMIT);
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            Data::Number(number) if purpose == Purpose::DebugInfo => raw::Data::Number(*number),
            Data::Number(_) => {
                return Err(Error::new(ErrorKind::Usage, "only debug information has numbers without a type"));
            }
            Data::Int(int) => raw::Data::Scalar(self.raw_constant(self.wide_int(int))),
            Data::Float(float) => raw::Data::Scalar(self.raw_constant(self.float(*float))),
            Data::Type(ty) => raw::Data::Type(self.raw_type(*ty)),
            Data::Metadata(node) => node.map_or(raw::Data::Null, |node| raw::Data::Metadata(self.raw_metadata(node))),
            Data::String(bytes) => raw::Data::String(self.ir.names.intern(bytes)),
            Data::List(items) => {
                let items = items.iter().map(|item| self.raw_data(item, purpose, depth + 1));
                raw::Data::list(items.collect::<Result<Vec<_>>>()?)
            }
            Data::Record(record) => raw::Data::Record(Box::new(self.raw_fields(record, purpose, depth + 1)?)),
        })
    }
}

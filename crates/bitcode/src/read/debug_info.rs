//! The record of a debug-info node, read by following its class's [`Layout`].

use palisade_ir::debug_info::{FieldKind, FieldSpec, Presence};
use palisade_ir::*;

use super::data::References;
use super::fields::{Fields, int_type};
use super::metadata::{MetadataReader, MetadataSlot};
use crate::debug_layout::{Codec, FieldLayout, Layout};
use crate::encoding::corrupt;

pub fn read(reader: &mut MetadataReader, layout: &Layout, record: &[u64]) -> Result<Metadata> {
    let header = Fields(record).next()?;
    if header & layout.version != layout.version {
        return Err(Error::unsupported(format!("a `{}` has the form of a release before LLVM 14", layout.class)));
    }
    let mut node = NodeReader { reader, record, sizes_are_nodes: header & layout.sizes_are_nodes != 0 };
    for field in &layout.fields {
        let is_required = field.spec.presence == Presence::Required;
        let value = match record.get(field.column) {
            // Most columns are zero, and most fields are then left out.
            Some(0) if field.codec == Codec::Plain && field.spec.presence == Presence::Default(0) => continue,
            Some(&number) => node.field(field, number)?,
            None if field.codec == Codec::Rest && record.len() == field.column => Data::list([]),
            None if is_required => return Err(corrupt("a record is too short")),
            None => continue,
        };
        if !field.spec.omits(&value) {
            node.reader.scratch.push(Field { key: field.spec.key.name(), value });
        }
    }
    let mut fields = Vec::with_capacity(reader.scratch.len());
    fields.append(&mut reader.scratch);
    let fields = Record(fields.into());
    Ok(Metadata::Node { distinct: header & 1 != 0, class: layout.class.name(), fields })
}

struct NodeReader<'a, 'module> {
    reader: &'a mut MetadataReader<'module>,
    record: &'a [u64],
    sizes_are_nodes: bool,
}

impl NodeReader<'_, '_> {
    #[inline(always)]
    fn field(&mut self, field: &FieldLayout, number: u64) -> Result<Data> {
        let number = match field.codec {
            Codec::Plain => number,
            Codec::Bare => return self.reader.reference(number).map(Data::Metadata),
            Codec::Bound => return self.node(number),
            Codec::Extent if self.sizes_are_nodes => number,
            Codec::Extent => return Ok(Data::Number(number)),
            Codec::PlusOne if number != 0 => number - 1,
            Codec::Unless(absent) if number != absent => number,
            Codec::Tagged(tag) if (number >> 63 != 0) == tag => number << 1 >> 1,
            Codec::PlusOne | Codec::Unless(_) | Codec::Tagged(_) => return Ok(Data::Null),
            Codec::Bits { shift, width } => number >> shift & ((1 << width) - 1),
            Codec::Rest | Codec::Width | Codec::Wide(_) => return self.tail(field),
        };
        self.plain(field.spec, number)
    }

    #[inline(always)]
    fn plain(&mut self, spec: &FieldSpec, number: u64) -> Result<Data> {
        Ok(match spec.kind {
            FieldKind::Unsigned(most) if number > most => return Err(out_of_range(spec)),
            FieldKind::Enum(_) | FieldKind::Flags(_) if number > u32::MAX.into() => return Err(out_of_range(spec)),
            FieldKind::Unsigned(_) | FieldKind::Signed | FieldKind::Enum(_) | FieldKind::Flags(_) => {
                Data::Number(number)
            }
            FieldKind::Bool => Data::Number((number != 0).into()),
            FieldKind::String => match number.checked_sub(1) {
                Some(id) => Data::String(self.reader.string(id)?),
                None if spec.presence == Presence::Required => Data::String(Name::EMPTY),
                None => Data::Null,
            },
            FieldKind::NonNull if number == 0 => return Err(out_of_range(spec)),
            FieldKind::UnsignedOrNode => self.number_or_node(number, ConstantData::as_unsigned)?,
            FieldKind::SignedOrNode => self.number_or_node(number, |int| int.as_signed().map(|int| int as u64))?,
            _ => self.node(number)?,
        })
    }

    #[inline(always)]
    fn node(&mut self, id_plus_one: u64) -> Result<Data> {
        id_plus_one.checked_sub(1).map_or(Ok(Data::Null), |id| self.reader.reference(id).map(Data::Metadata))
    }

    fn number_or_node(&mut self, id_plus_one: u64, number: fn(&ConstantData) -> Option<u64>) -> Result<Data> {
        if let Some(MetadataSlot::Constant(constant)) = self.reader.slot(id_plus_one.wrapping_sub(1))
            && let Some(number) = number(&self.reader.module.constants[constant])
        {
            return Ok(Data::Number(number));
        }
        self.node(id_plus_one)
    }

    /// A field that takes several columns.
    fn tail(&mut self, field: &FieldLayout) -> Result<Data> {
        let mut rest = Fields(&self.record[field.column..]);
        match (field.codec, field.spec.kind) {
            (Codec::Width, _) => {
                let (ty, _name) = (int_type(rest.next()?)?, rest.next()?);
                Ok(Data::Scalar(rest.wide_int(self.reader.module, ty)))
            }
            (Codec::Wide(rank), _) => {
                let mut next = || rest.next().and_then(|counts| Ok((counts & 0xffff_ffff, rest.take(counts >> 32)?)));
                (0..rank).try_for_each(|_| next().map(drop))?;
                let (bits, words) = next()?;
                // Only a rational type has these; LLVM writes a zero of one bit for any other.
                let is_absent = bits == 1 && words.0.iter().all(|&word| word == 0);
                Ok(if is_absent {
                    Data::Null
                } else {
                    Data::Scalar(words.wide_int(self.reader.module, int_type(bits)?))
                })
            }
            (_, FieldKind::Nodes) => {
                Ok(Data::list(rest.0.iter().map(|&id| self.node(id)).collect::<Result<Vec<_>>>()?))
            }
            _ => Ok(Data::list(rest.0.iter().map(|&number| Data::Number(number)).collect::<Box<_>>())),
        }
    }
}

#[cold]
fn out_of_range(spec: &FieldSpec) -> Error {
    corrupt(&format!("the `{}` of a debug-info node is out of range", spec.key))
}

//! The record of one node of metadata. The same code finds out what a node refers to, while the module is numbered,
//! and later writes it; the two differ only in their [`Ids`].

use palisade_ir::debug_info::{Class, FieldKind, FieldSpec, Presence};
use palisade_ir::*;

use super::constants::push_words;
use crate::codes::{data as tag, metadata as code};
use crate::debug_layout::{Codec, FieldLayout, Layout};
use crate::encoding::encode_signed;

/// Something that a record refers to by a number.
#[derive(Clone, Copy)]
pub enum Referent {
    Metadata(MetadataId),
    String(Name),
    /// A constant, as metadata.
    Wrapped(Constant),
    /// The `!DIExpression` that yields this number.
    Expression(u64),
    Constant(Constant),
    Type(Type),
}

pub trait Ids: FnMut(Referent) -> u64 {}

impl<T: FnMut(Referent) -> u64> Ids for T {}

/// Fills `fields` for a tuple or a node, and returns the record's code.
pub fn encode(module: &Module, node: &Metadata, ids: &mut impl Ids, fields: &mut Vec<u64>) -> Result<u32> {
    fields.clear();
    let &Metadata::Node { distinct, class, fields: ref record } = node else {
        fields.extend(node.operands().iter().map(|operand| operand.map_or(0, |id| ids(Referent::Metadata(id)) + 1)));
        return Ok(if node.is_distinct() { code::DISTINCT_TUPLE } else { code::TUPLE });
    };
    let Some(class) = Class::from_name(class) else {
        fields.extend([distinct.into(), ids(Referent::String(class))]);
        push_record(record, ids, fields);
        return Ok(code::EXT_NODE);
    };
    let layout = Layout::of_class(class);
    let is_node = |field: &FieldLayout| matches!(record.get(field.spec.key.name()), Some(Data::Metadata(_)));
    let sizes_are_nodes = layout.fields.iter().any(|field| field.codec == Codec::Extent && is_node(field));
    fields.resize(layout.fixed_columns, 0);
    fields[0] = u64::from(distinct) | layout.version | if sizes_are_nodes { layout.sizes_are_nodes } else { 0 };
    let (mut writer, mut left) = (DebugWriter { module, ids, fields, sizes_are_nodes }, record.0.iter().peekable());
    let misfit = |key| Error::invalid(format!("a `{class}` cannot have this `{}`", module.names.lossy(key)));
    for field in &layout.fields {
        let value = left.next_if(|own| own.key == field.spec.key.name()).map(|own| &own.value);
        writer.field(field, value).ok_or_else(|| misfit(field.spec.key.name()))?;
    }
    left.next().map_or(Ok(layout.code), |extra| Err(misfit(extra.key)))
}

struct DebugWriter<'a, I> {
    module: &'a Module,
    ids: &'a mut I,
    fields: &'a mut Vec<u64>,
    sizes_are_nodes: bool,
}

/// The methods return `None` if the value is not of the field's kind.
impl<I: Ids> DebugWriter<'_, I> {
    fn field(&mut self, field: &FieldLayout, value: Option<&Data>) -> Option<()> {
        let number = match (field.codec, value) {
            (Codec::Rest | Codec::Wide(_), _) => return self.tail(field.codec, value),
            (Codec::Width, Some(&Data::Scalar(int))) => {
                push_words(&self.module.constants[int], self.fields);
                self.module.constants[int].ty.int_bits()?.into()
            }
            (Codec::Width, _) => return None,
            (Codec::Extent, Some(&Data::Number(number))) if !self.sizes_are_nodes => number,
            (Codec::Bound, Some(&Data::Number(number))) => (self.ids)(Referent::Expression(number)) + 1,
            (Codec::Bare, Some(&Data::Metadata(id))) => (self.ids)(Referent::Metadata(id)),
            (Codec::Bare, _) => return None,
            (Codec::Unless(absent), None) => absent,
            (Codec::PlusOne, Some(&Data::Number(number))) => number.checked_add(1)?,
            (Codec::Tagged(tag), Some(&Data::Number(number))) => u64::from(tag) << 63 | number,
            (Codec::Bits { shift, .. }, _) => self.plain(field.spec, value)? << shift,
            _ => self.plain(field.spec, value)?,
        };
        self.fields[field.column] |= number;
        Some(())
    }

    fn plain(&mut self, spec: &FieldSpec, value: Option<&Data>) -> Option<u64> {
        use FieldKind::*;
        let referent = match (value, spec.kind) {
            (None | Some(Data::Null), _) => {
                return Some(if let Presence::Default(number) = spec.presence { number } else { 0 });
            }
            (Some(&Data::Number(number)), Unsigned(_) | Signed | Bool | Enum(_) | Flags(_)) => return Some(number),
            (Some(&Data::Number(number)), UnsignedOrNode | SignedOrNode) => {
                Referent::Wrapped(self.module.constants.int(Type::I64, number as i64))
            }
            (Some(&Data::String(Name::EMPTY)), String) if spec.presence != Presence::Optional => return Some(0),
            (Some(&Data::String(name)), String) => Referent::String(name),
            (Some(&Data::Metadata(id)), Node | NonNull | UnsignedOrNode | SignedOrNode) => Referent::Metadata(id),
            _ => return None,
        };
        Some((self.ids)(referent) + 1)
    }

    fn tail(&mut self, codec: Codec, value: Option<&Data>) -> Option<()> {
        match (codec, value) {
            (Codec::Rest, None) => {}
            (Codec::Rest, Some(Data::List(list))) => {
                for item in &list.0 {
                    self.fields.push(match *item {
                        Data::Number(number) => number,
                        Data::Metadata(id) => (self.ids)(Referent::Metadata(id)) + 1,
                        Data::Null => 0,
                        _ => return None,
                    });
                }
            }
            (Codec::Wide(_), None) => self.fields.extend([1 << 32 | 1, encode_signed(0)]),
            (Codec::Wide(_), Some(&Data::Scalar(int))) => {
                let (int, start) = (&self.module.constants[int], self.fields.len());
                let words = push_words(int, self.fields);
                self.fields.insert(start, words << 32 | u64::from(int.ty.int_bits()?));
            }
            _ => return None,
        }
        Some(())
    }
}

/// Adds structured data, as the `EXT` records hold it.
pub fn push_record(record: &Record, ids: &mut impl Ids, fields: &mut Vec<u64>) {
    fields.push(record.0.len() as u64);
    for field in &record.0 {
        fields.push(ids(Referent::String(field.key)));
        push_data(&field.value, ids, fields);
    }
}

fn push_data(data: &Data, ids: &mut impl Ids, fields: &mut Vec<u64>) {
    match data {
        Data::Null => fields.push(tag::NULL),
        Data::Scalar(constant) => fields.extend([tag::SCALAR, ids(Referent::Constant(*constant))]),
        Data::Number(number) => fields.extend([tag::NUMBER, *number]),
        Data::Type(ty) => fields.extend([tag::TYPE, ids(Referent::Type(*ty))]),
        Data::Metadata(id) => fields.extend([tag::METADATA, ids(Referent::Metadata(*id))]),
        Data::String(name) => fields.extend([tag::STRING, ids(Referent::String(*name))]),
        Data::List(list) => {
            fields.extend([tag::LIST, list.0.len() as u64]);
            list.0.iter().for_each(|item| push_data(item, ids, fields));
        }
        Data::Record(record) => {
            fields.push(tag::RECORD);
            push_record(record, ids, fields);
        }
    }
}

//! A block of metadata, of the module or of one function.

use palisade_ir::*;
use rustc_hash::FxHashMap;

use super::data::{DataReader, References};
use super::debug_info;
use super::fields::{Fields, narrow};
use super::tables::{Tables, nested_entry};
use crate::codes::metadata as code;
use crate::debug_layout::Layout;
use crate::encoding::{corrupt, unknown};
use crate::stream::{Bits, Record, Span, Stream};

/// What a metadata id stands for. Strings and constants are mostly fields of debug-info nodes, which hold them
/// directly, so they get an entry in the module's table only when something else needs one.
#[derive(Clone, Copy)]
pub enum MetadataSlot {
    Node(MetadataId),
    String(Name),
    Constant(Constant),
    /// The id of a value of the function.
    Local(u32),
    /// An index into [`OwnMetadata::arg_lists`].
    ArgList(u32),
}

impl MetadataSlot {
    #[inline]
    pub fn node(self) -> Result<MetadataId> {
        if let Self::Node(id) = self { Ok(id) } else { Err(corrupt("some metadata should be a node, and is not")) }
    }

    #[inline]
    pub fn materialize(self, module: &Module, place: Place) -> Result<MetadataId> {
        match self {
            Self::Node(id) => Ok(id),
            _ => Ok(module.metadata.add(self.leaf()?, place)),
        }
    }

    fn leaf(self) -> Result<Metadata> {
        match self {
            Self::String(name) => Ok(Metadata::String(name)),
            Self::Constant(constant) => Ok(Metadata::Constant(constant)),
            _ => Err(corrupt("a node refers to a value of a function")),
        }
    }
}

/// The metadata whose ids follow those in the [`Tables`].
#[derive(Default)]
pub struct OwnMetadata {
    pub slots: Vec<MetadataSlot>,
    /// The metadata ids in each `!DIArgList`, after their count.
    pub arg_lists: Vec<u64>,
}

impl OwnMetadata {
    #[inline(always)]
    pub fn get(&self, tables: &Tables, id: u64) -> Result<MetadataSlot> {
        nested_entry(&tables.metadata, &self.slots, id).ok_or_else(|| unknown("metadata", id))
    }
}

/// What the module's own block says about the module.
#[derive(Default)]
pub struct Found {
    pub named: Vec<NamedMetadata>,
    pub attachments: Vec<(GlobalId, Attachment)>,
    pub target_types: Vec<TargetTypeInfo>,
}

pub struct MetadataReader<'a> {
    pub module: &'a Module,
    tables: &'a Tables,
    pub own: OwnMetadata,
    pub found: Found,
    /// The nodes that were used before their record, by id.
    reserved: FxHashMap<u64, MetadataId>,
    /// The fields of the node that is being read, until their number is known.
    pub scratch: Vec<Field>,
    /// The name for the next list of named metadata.
    name: Option<Name>,
    place: Place,
}

impl<'a> MetadataReader<'a> {
    pub fn new(module: &'a Module, tables: &'a Tables) -> Self {
        let (own, found, reserved, scratch) = Default::default();
        Self { module, tables, own, found, reserved, scratch, name: None, place: Place::NOWHERE }
    }

    pub fn read(&mut self, stream: &Stream, span: Span, record: &mut Record) -> Result<()> {
        self.own.slots.reserve(span.size_bytes() / 8);
        stream.for_each_record(span, record, |code, record, place| {
            self.place = place;
            match code {
                code::STRINGS => self.strings(Fields(record.fields()), &stream.bytes()[record.blob.clone()]),
                _ => self.record(code, Fields(record.fields())),
            }
        })?;
        self.reserved.keys().min().map_or(Ok(()), |&id| Err(unknown("metadata", id).at(span.place())))
    }

    fn record(&mut self, code: u32, mut fields: Fields) -> Result<()> {
        let (module, tables, place) = (self.module, self.tables, self.place);
        match code {
            code::VALUE => {
                let (_ty, id) = (fields.next()?, fields.narrow::<u32>()?);
                let constant = tables.values.get(id as usize).map(|slot| slot.constant()).transpose()?;
                self.add_leaf(constant.map_or(MetadataSlot::Local(id), MetadataSlot::Constant))?;
            }
            code::ARG_LIST => {
                self.add_leaf(MetadataSlot::ArgList(narrow(self.own.arg_lists.len() as u64)?))?;
                self.own.arg_lists.push(fields.0.len() as u64);
                self.own.arg_lists.extend_from_slice(fields.0);
            }
            code::TUPLE | code::DISTINCT_TUPLE => {
                let mut operands = Vec::with_capacity(fields.0.len());
                for &field in fields.0 {
                    operands.push(field.checked_sub(1).map(|id| self.reference(id)).transpose()?);
                }
                self.add_node(Metadata::Tuple { distinct: code == code::DISTINCT_TUPLE, operands: operands.into() });
            }
            code::NAME => self.name = Some(fields.name(&module.names)),
            code::NAMED => {
                let name = self.name.take().ok_or_else(|| corrupt("some named metadata has no name"))?;
                let operands = fields.0.iter().map(|&id| self.own.get(tables, id)?.node()).collect::<Result<_>>()?;
                self.found.named.push(NamedMetadata { name, operands, place });
            }
            code::GLOBAL_ATTACHMENT => {
                let id = fields.next()?;
                let global = module.constants[tables.constant(id)?].as_global().ok_or_else(|| unknown("global", id))?;
                while !fields.is_empty() {
                    self.found.attachments.push((global, read_attachment(&mut fields, tables, &self.own)?));
                }
            }
            code::INDEX_OFFSET | code::INDEX => {}
            code::EXT_NODE => {
                let (distinct, class) = (fields.flag()?, self.string(fields.next()?)?);
                if palisade_ir::debug_info::Class::from_name(class).is_some() {
                    return Err(corrupt("some extended metadata has a class of debug information"));
                }
                let fields = DataReader { module, tables, references: self, fields: &mut fields }.record(0)?;
                self.add_node(Metadata::Node { distinct, class, fields });
            }
            code::EXT_TARGET_TYPE => {
                let ty = tables.ty(fields.next()?)?;
                let properties = DataReader { module, tables, references: self, fields: &mut fields }.record(0)?;
                self.found.target_types.push(TargetTypeInfo { ty, properties, place });
            }
            _ => {
                let layout = Layout::of_code(code).ok_or_else(|| unknown("sort of metadata", code))?;
                let node = debug_info::read(self, layout, fields.0)?;
                self.add_node(node);
            }
        }
        Ok(())
    }

    /// The blob holds the lengths of all the strings, and then their bytes.
    fn strings(&mut self, mut fields: Fields, blob: &[u8]) -> Result<()> {
        let cut_short = || corrupt("the strings of some metadata are cut short");
        let (count, offset) = (fields.next()?, fields.narrow()?);
        let (lengths, mut bytes) = blob.split_at_checked(offset).ok_or_else(cut_short)?;
        let mut bits = Bits::new(lengths, 0);
        for _ in 0..count {
            let string = bytes.split_off(..narrow(bits.vbr6())?).filter(|_| bits.position <= lengths.len() * 8);
            self.add_leaf(MetadataSlot::String(self.module.names.intern(string.ok_or_else(cut_short)?)))?;
        }
        Ok(())
    }

    #[inline]
    fn take_reservation(&mut self) -> Option<MetadataId> {
        let id = self.tables.metadata.len() + self.own.slots.len();
        if self.reserved.is_empty() { None } else { self.reserved.remove(&(id as u64)) }
    }

    fn add_leaf(&mut self, slot: MetadataSlot) -> Result<()> {
        if let Some(id) = self.take_reservation() {
            _ = self.module.metadata.define(id, slot.leaf()?, self.place);
        }
        self.own.slots.push(slot);
        Ok(())
    }

    #[inline]
    fn add_node(&mut self, node: Metadata) {
        let id = match self.take_reservation() {
            Some(id) => {
                _ = self.module.metadata.define(id, node, self.place);
                id
            }
            None => self.module.metadata.add(node, self.place),
        };
        self.own.slots.push(MetadataSlot::Node(id));
    }

    /// `None` if the record for `id` is still to come.
    #[inline(always)]
    pub fn slot(&self, id: u64) -> Option<MetadataSlot> {
        nested_entry(&self.tables.metadata, &self.own.slots, id)
    }
}

impl References for MetadataReader<'_> {
    #[inline]
    fn string(&self, id: u64) -> Result<Name> {
        if let Some(MetadataSlot::String(name)) = self.slot(id) { Ok(name) } else { Err(unknown("string", id)) }
    }

    #[inline]
    fn reference(&mut self, id: u64) -> Result<MetadataId> {
        match self.slot(id) {
            Some(slot) => slot.materialize(self.module, self.place),
            None => Ok(*self.reserved.entry(id).or_insert_with(|| self.module.metadata.reserve())),
        }
    }
}

/// A kind and a node.
#[inline]
pub fn read_attachment(fields: &mut Fields, tables: &Tables, own: &OwnMetadata) -> Result<Attachment> {
    Ok(Attachment { kind: tables.metadata_kind(fields.next()?)?, node: own.get(tables, fields.next()?)?.node()? })
}

//! Attribute groups, each a set with its position, and the lists that are made of them.

use palisade_ir::*;
use rustc_hash::FxHashMap;

use super::fields::{Fields, int_type};
use super::tables::{Budget, Tables};
use crate::codes::attribute;
use crate::encoding::{corrupt, decode_memory, unknown};
use crate::stream::{Record, Span, Stream};

/// The position and the attributes of each group, by id.
pub type Groups = FxHashMap<u64, (u64, AttrSet)>;

/// The attributes that newer ones have replaced, at some positions or at all.
const OLD_KEYWORDS: [(u64, &str); 7] = [
    (11, "nocapture"),
    (20, "readnone"),
    (21, "readonly"),
    (45, "argmemonly"),
    (49, "inaccessiblememonly"),
    (50, "inaccessiblemem_or_argmemonly"),
    (52, "writeonly"),
];

/// What `uwtable` meant before it took an argument.
const ASYNCHRONOUS_TABLES: u64 = 2;

pub fn read_groups(stream: &Stream, span: Span, module: &Module, tables: &Tables) -> Result<Groups> {
    let mut groups = Groups::default();
    stream.for_each_record(span, &mut Record::default(), |code, record, _| {
        if code != attribute::GROUP {
            return Err(unknown("record of attributes", code));
        }
        let mut fields = Fields(record.fields());
        let (id, position) = (fields.next()?, fields.next()?);
        let mut attributes = Vec::new();
        while !fields.is_empty() {
            match fields.next()? {
                attribute::FLAG => add_flag(fields.next()?, position, &mut attributes)?,
                form => attributes.push(read_attribute(form, &mut fields, module, tables)?),
            }
        }
        groups.insert(id, (position, module.attributes.set(&module.names, attributes)));
        Ok(())
    })?;
    Ok(groups)
}

fn add_flag(code: u64, position: u64, attributes: &mut Vec<Attribute>) -> Result<()> {
    let position = if position == attribute::OF_FUNCTION { AttrPositions::FUNCTION } else { AttrPositions::PARAM };
    let old = OLD_KEYWORDS.iter().find(|row| row.0 == code);
    if !old.is_some_and(|row| upgrade::old_attribute(row.1.as_bytes(), position, attributes)) {
        attributes.push(match AttrKind::from_code(code) {
            Some(AttrKind::UwTable) => Attribute::Int(AttrKind::UwTable, ASYNCHRONOUS_TABLES),
            _ => Attribute::Flag(kind(code, AttrShape::Flag)?),
        });
    }
    Ok(())
}

fn read_attribute(form: u64, fields: &mut Fields, module: &Module, tables: &Tables) -> Result<Attribute> {
    Ok(match form {
        attribute::INT => match kind(fields.next()?, AttrShape::Int)? {
            AttrKind::Memory => Attribute::Int(AttrKind::Memory, decode_memory(fields.next()?)),
            other => Attribute::Int(other, fields.next()?),
        },
        attribute::KEY => Attribute::String(fields.until_zero()?.name(&module.names), Name::EMPTY),
        attribute::KEY_AND_VALUE => {
            Attribute::String(fields.until_zero()?.name(&module.names), fields.until_zero()?.name(&module.names))
        }
        attribute::TYPE => Attribute::Type(kind(fields.next()?, AttrShape::Type)?, tables.ty(fields.next()?)?),
        attribute::RANGE => {
            kind(fields.next()?, AttrShape::Range)?;
            let ty = int_type(fields.next()?)?;
            let [low, high] = fields.range(module, ty)?;
            Attribute::Range(low, high)
        }
        attribute::RANGES => {
            kind(fields.next()?, AttrShape::Ranges)?;
            let (count, ty) = (fields.next()?, int_type(fields.next()?)?);
            Attribute::Initializes((0..count).map(|_| fields.small_range(module, ty)).collect::<Result<_>>()?)
        }
        _ => return Err(unknown("form of attribute", form)),
    })
}

fn kind(code: u64, shape: AttrShape) -> Result<AttrKind> {
    let kind = AttrKind::from_code(code).ok_or_else(|| unknown("attribute", code))?;
    if kind.shape() == shape { Ok(kind) } else { Err(corrupt(&format!("`{kind}` has the wrong sort of argument"))) }
}

pub fn read_lists(
    stream: &Stream,
    span: Span,
    module: &Module,
    groups: &Groups,
    budget: &mut Budget,
) -> Result<Vec<AttrList>> {
    let (mut lists, mut sets) = (Vec::new(), Vec::new());
    stream.for_each_record(span, &mut Record::default(), |code, record, _| {
        if code != attribute::LIST {
            return Err(unknown("record of attributes", code));
        }
        sets.clear();
        sets.resize(2, AttrSet::EMPTY);
        for id in record.fields() {
            let &(position, set) = groups.get(id).ok_or_else(|| unknown("attribute group", *id))?;
            // Wrapping puts the function first, before the result and the parameters.
            let index = super::fields::narrow::<u32>(position)?.wrapping_add(1) as usize;
            if index >= sets.len() {
                budget.spend((index - sets.len()) as u64 * size_of::<AttrSet>() as u64)?;
                sets.resize(index + 1, AttrSet::EMPTY);
            }
            if std::mem::replace(&mut sets[index], set) != AttrSet::EMPTY {
                return Err(corrupt("an attribute list has two groups for one position"));
            }
        }
        lists.push(module.attributes.list(sets[0], sets[1], &sets[2..]));
        Ok(())
    })?;
    Ok(lists)
}

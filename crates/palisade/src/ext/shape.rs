//! What a schema says of one field, and the check of a value against it.

use std::cmp::Ordering;

use super::structured::{each, items};
use super::support::{one_of, record_with_keys, take};
use super::{Data, Fault, Record, Structured};
use crate::Module;
use crate::ir::TypeKind;

pub(super) struct Shape {
    sort: Sort,
    min: Option<Data>,
    max: Option<Data>,
    unsigned: bool,
    optional: bool,
    default: Option<Data>,
}

enum Sort {
    /// An integer or floating-point type, as text spells it.
    Number(String),
    String,
    Type,
    Metadata,
    Any,
    OneOf(Vec<String>),
    List(Box<Shape>),
    Record(Fields),
}

/// The fields of a class or of a nested record.
#[derive(Default)]
pub(super) struct Fields(Vec<(String, Shape)>);

/// The long form of a field in a schema. The short form is the value of `is` alone.
#[derive(Default, Structured)]
#[ext(rename_all = "camelCase")]
struct Written {
    is: Option<Data>,
    one_of: Option<Vec<String>>,
    list_of: Option<Data>,
    fields: Option<Record>,
    min: Option<Data>,
    max: Option<Data>,
    #[ext(default)]
    unsigned: bool,
    #[ext(default)]
    optional: bool,
    default: Option<Data>,
}

impl Fields {
    /// `schema` is the module that the record is from.
    pub fn parse(schema: &Module, written: &Record) -> Result<Self, Fault> {
        let field = |(key, data): (&str, _)| Ok((key.into(), Shape::parse(schema, data).map_err(|f| f.in_field(key))?));
        written.iter().map(field).collect::<Result<_, _>>().map(Self)
    }

    pub fn get(&self, key: &str) -> Option<&Shape> {
        self.0.iter().find(|field| field.0 == key).map(|field| &field.1)
    }

    /// The fields in the order of the schema, with their defaults.
    pub fn check(&self, data: &Data) -> Result<Record, Fault> {
        let record = record_with_keys(data, &self.0.iter().map(|field| field.0.as_str()).collect::<Vec<_>>())?;
        let mut complete = Record::new();
        for (key, shape) in &self.0 {
            let absent = || (shape.optional || shape.default.is_some()).then(|| shape.default.clone());
            let value = take(record, key, absent, |data| shape.check(data).map(Some))?;
            complete.0.extend(value.map(|value| (key.clone(), value)));
        }
        Ok(complete)
    }

    /// For each field of a checked record that is one of a list of words, its index there.
    pub fn ordinals(&self, record: &Record) -> Vec<(String, usize)> {
        let ordinal = |(key, shape): &(String, Shape)| match &shape.sort {
            Sort::OneOf(words) => Some((key.clone(), one_of(record.get(key)?, words).ok()?)),
            _ => None,
        };
        self.0.iter().filter_map(ordinal).collect()
    }
}

impl Shape {
    fn parse(schema: &Module, data: &Data) -> Result<Self, Fault> {
        let written = match data {
            Data::Record(_) => Written::from_data(data)?,
            _ => Written { is: Some(data.clone()), ..Written::default() },
        };
        let sort = match (&written.is, written.one_of, &written.list_of, &written.fields) {
            (Some(sort), None, None, None) => Sort::parse(schema, sort)?,
            (None, Some(words), None, None) => Sort::OneOf(words),
            (None, None, Some(item), None) => {
                Sort::List(Box::new(Self::parse(schema, item).map_err(|f| f.in_field("listOf"))?))
            }
            (None, None, None, Some(fields)) => {
                Sort::Record(Fields::parse(schema, fields).map_err(|f| f.in_field("fields"))?)
            }
            _ => return Err("a field needs exactly one of `is`, `oneOf`, `listOf` and `fields`".into()),
        };
        let Written { min, max, unsigned, optional, default, .. } = written;
        let mut shape = Self { sort, min: None, max: None, unsigned, optional, default: None };
        let [min, max] = [("min", min), ("max", max)].map(|(key, bound)| {
            bound.map(|bound| shape.check_bound(bound).map_err(|fault| fault.in_field(key))).transpose()
        });
        (shape.min, shape.max) = (min?, max?);
        if let Some(min) = &shape.min {
            shape.check(min).map_err(|fault| fault.in_field("min"))?;
        }
        shape.default =
            default.map(|default| shape.check_default(&default).map_err(|f| f.in_field("default"))).transpose()?;
        Ok(shape)
    }

    fn check_bound(&self, bound: Data) -> Result<Data, Fault> {
        if self.compare(&bound, &bound).is_none() {
            return Err("a bound must be a float, a double, or an integer that fits in 128 bits".into());
        }
        if matches!(self.sort, Sort::Number(_)) { self.check(&bound) } else { Err("only a number has bounds".into()) }
    }

    fn check_default(&self, default: &Data) -> Result<Data, Fault> {
        if is_portable(default) {
            self.check(default)
        } else {
            Err("a default cannot hold metadata or a compound type".into())
        }
    }

    fn check(&self, data: &Data) -> Result<Data, Fault> {
        let expect = |fits: bool, what: &str| if fits { Ok(data.clone()) } else { Err(Fault::expected(what, data)) };
        match &self.sort {
            Sort::Number(ty) => expect(data.sort().to_string() == *ty, ty).and_then(|data| self.check_range(data)),
            Sort::String => expect(matches!(data, Data::String(_)), "a string"),
            Sort::Type => expect(matches!(data, Data::Type(_)), "a type"),
            Sort::Metadata => expect(matches!(data, Data::Metadata(_)), "metadata"),
            Sort::Any => Ok(data.clone()),
            Sort::OneOf(words) => one_of(data, words).map(|_| data.clone()),
            Sort::List(item) => each(items(data)?, |data| item.check(data)).map(Data::List),
            Sort::Record(fields) => fields.check(data).map(Data::Record),
        }
    }

    fn check_range(&self, data: Data) -> Result<Data, Fault> {
        for (bound, outside, words) in
            [(&self.min, Ordering::Less, "at least"), (&self.max, Ordering::Greater, "at most")]
        {
            if let Some(bound) = bound
                && self.compare(&data, bound).is_none_or(|order| order == outside)
            {
                return Err(format!("the value must be {words} {}", self.spell(bound).unwrap_or_default()).into());
            }
        }
        Ok(data)
    }

    fn compare(&self, a: &Data, b: &Data) -> Option<Ordering> {
        match (a, b) {
            (Data::Int(a), Data::Int(b)) if self.unsigned => Some(a.unsigned()?.cmp(&b.unsigned()?)),
            (Data::Int(a), Data::Int(b)) => Some(a.signed()?.cmp(&b.signed()?)),
            (Data::Float(a), Data::Float(b)) => a.to_f64()?.partial_cmp(&b.to_f64()?),
            _ => None,
        }
    }

    fn spell(&self, bound: &Data) -> Option<String> {
        match bound {
            Data::Int(int) if self.unsigned => Some(int.unsigned()?.to_string()),
            Data::Int(int) => Some(int.signed()?.to_string()),
            Data::Float(float) => Some(float.to_f64()?.to_string()),
            _ => None,
        }
    }

    /// Whether the field always has a value that a parameter of type `ty` can take.
    pub fn can_be_passed_as(&self, schema: &Module, ty: crate::ir::Type) -> bool {
        let fits = match (&self.sort, schema.type_kind(ty)) {
            (Sort::Number(own), _) => *own == schema.type_name(ty),
            (Sort::OneOf(words), TypeKind::Int { bits }) => words.len().next_power_of_two().ilog2() <= bits,
            (Sort::OneOf(_) | Sort::String, TypeKind::Pointer { address_space: 0 }) => true,
            _ => false,
        };
        fits && (!self.optional || self.default.is_some())
    }
}

impl Sort {
    fn parse(schema: &Module, data: &Data) -> Result<Self, Fault> {
        match data {
            Data::Type(ty) if matches!(schema.type_kind(*ty), TypeKind::Int { .. } | TypeKind::Float(_)) => {
                Ok(Self::Number(schema.type_name(*ty)))
            }
            Data::String(_) => Ok(match one_of(data, &["string", "type", "metadata", "any"])? {
                0 => Self::String,
                1 => Self::Type,
                2 => Self::Metadata,
                _ => Self::Any,
            }),
            _ => Err("expected the type of a number, as in `type i32`, or a word such as \"string\"".into()),
        }
    }
}

/// Whether a value means the same in every module.
fn is_portable(data: &Data) -> bool {
    match data {
        Data::Type(ty) => ty.is_universal(),
        Data::Metadata(node) => node.is_none(),
        Data::List(items) => items.iter().all(is_portable),
        Data::Record(record) => record.iter().all(|field| is_portable(field.1)),
        _ => true,
    }
}

//! The table of types. A typed pointer loses its pointee here: since LLVM 14, every record that needs one states it.

use palisade_ir::*;
use rustc_hash::FxHashSet;

use super::fields::{Fields, address_space, entry, int_type, narrow};
use crate::codes::ty;
use crate::encoding::{PLAIN_TYPES, corrupt, unknown};
use crate::stream::{Record, Span, Stream};

/// Types share their members, so a small table can hold a type whose spelling is exponentially long.
const LONGEST_SPELLING: u32 = 1 << 24;

pub fn read(stream: &Stream, span: Span, module: &Module) -> Result<Vec<Type>> {
    let mut record = Record::default();
    let mut table = TypeTable { module, entries: declare_structs(stream, span, module)?, spelling: 0 };
    let (mut index, mut name) = (0, Name::EMPTY);
    stream.for_each_record(span, &mut record, |code, record, _| {
        let fields = Fields(record.fields());
        match code {
            ty::COUNT => {}
            ty::NAME => name = fields.name(&module.names),
            _ => {
                table.define(index, code, std::mem::take(&mut name), fields)?;
                index += 1;
            }
        }
        Ok(())
    })?;
    check_types(module).map_err(|error| error.at(span.place()))?;
    Ok(table.entries.into_iter().flatten().map(|entry| entry.ty).collect())
}

/// Only structures that have an identity may be used before their record, so a first pass makes those.
fn declare_structs(stream: &Stream, span: Span, module: &Module) -> Result<Vec<Option<Entry>>> {
    let (mut entries, mut name, mut taken) = (Vec::new(), Name::EMPTY, FxHashSet::default());
    stream.for_each_record(span, &mut Record::default(), |code, record, place| {
        let own = std::mem::take(&mut name);
        match code {
            ty::COUNT => {}
            ty::NAME => name = Fields(record.fields()).name(&module.names),
            ty::OPAQUE | ty::NAMED_STRUCT if !own.is_empty() && !taken.insert(own) => {
                return Err(corrupt("two types have one name"));
            }
            ty::OPAQUE | ty::NAMED_STRUCT => {
                entries.push(Some(Entry { ty: module.types.declare_struct(own, place), spelling: 1 }));
            }
            _ => entries.push(None),
        }
        Ok(())
    })?;
    Ok(entries)
}

#[derive(Clone, Copy)]
struct Entry {
    ty: Type,
    /// How many types are named when this one is spelt out.
    spelling: u32,
}

struct TypeTable<'a> {
    module: &'a Module,
    entries: Vec<Option<Entry>>,
    /// Of the type being defined.
    spelling: u32,
}

impl TypeTable<'_> {
    fn define(&mut self, index: usize, code: u32, name: Name, mut fields: Fields) -> Result<()> {
        self.spelling = 1;
        match (self.entries[index], code) {
            (Some(declared), ty::NAMED_STRUCT) => {
                _ = self.module.types.define_struct(declared.ty, self.struct_body(&mut fields)?);
            }
            (Some(_), _) => {}
            (None, _) => {
                let ty = self.structural(code, name, fields)?;
                self.entries[index] = Some(Entry { ty, spelling: self.spelling });
            }
        }
        if self.spelling > LONGEST_SPELLING {
            return Err(Error::unsupported(format!("a type may be made of at most {LONGEST_SPELLING} others")));
        }
        Ok(())
    }

    fn structural(&mut self, code: u32, name: Name, mut fields: Fields) -> Result<Type> {
        let types = &self.module.types;
        Ok(match code {
            ty::INTEGER => int_type(fields.next()?)?,
            ty::POINTER => types.pointer(address_space(fields.next()?)?),
            ty::TYPED_POINTER => {
                let _pointee = fields.next()?;
                types.pointer(address_space(fields.optional())?)
            }
            ty::X86_MMX => types.vector(Type::I64, 1),
            ty::ARRAY => {
                let len = fields.next()?;
                types.array(self.member(fields.next()?)?, len)
            }
            ty::VECTOR => {
                let (lanes, element) = (fields.narrow()?, self.member(fields.next()?)?);
                types.intern(TypeKind::Vector(VectorType { element, lanes, scalable: fields.optional() != 0 }))
            }
            ty::STRUCT => types.intern(TypeKind::Struct(self.struct_body(&mut fields)?)),
            ty::FUNCTION => {
                let (variadic, result) = (fields.flag()?, self.member(fields.next()?)?);
                types.intern(TypeKind::Function(FunctionType { result, params: self.members(fields)?, variadic }))
            }
            ty::TARGET => {
                let members = self.members(fields.counted()?)?;
                let ints = fields.0.iter().map(|&field| narrow(field)).collect::<Result<_>>()?;
                types.intern(TypeKind::Target(TargetType { name, types: members, ints }))
            }
            _ => PLAIN_TYPES.iter().find(|row| row.0 == code).ok_or_else(|| unknown("sort of type", code))?.1,
        })
    }

    fn struct_body(&mut self, fields: &mut Fields) -> Result<StructBody> {
        let packed = fields.flag()?;
        Ok(StructBody { packed, fields: self.members(*fields)? })
    }

    fn members(&mut self, fields: Fields) -> Result<Box<[Type]>> {
        fields.0.iter().map(|&id| self.member(id)).collect()
    }

    fn member(&mut self, id: u64) -> Result<Type> {
        let member = entry(&self.entries, id, "type")?.ok_or_else(|| corrupt("a type is used before its record"))?;
        self.spelling = self.spelling.saturating_add(member.spelling);
        Ok(member.ty)
    }
}

//! Type information as section 2.9 of the Itanium C++ ABI lays it out, and the casts that read it.

use super::{error_category, standard_exception};
use crate::machine::Machine;
use crate::stop::{Result, unsupported};
use crate::word::Pointer;

const CLASS: &str = "N10__cxxabiv117__class_type_infoE";
const ONE_BASE: &str = "N10__cxxabiv120__si_class_type_infoE";
const MANY_BASES: &str = "N10__cxxabiv121__vmi_class_type_infoE";
const POINTER: &str = "N10__cxxabiv119__pointer_type_infoE";
const FUNDAMENTAL: &str = "N10__cxxabiv123__fundamental_type_infoE";
const FUNDAMENTAL_TYPES: &str = "v b c a h s t i j l m x y n o f d e g w Dn Du Ds Di";
/// From the start of a virtual table to where objects point.
pub const ADDRESS_POINT: u64 = 16;
/// The most paths to base classes that one object may have.
const PATH_LIMIT: usize = 1 << 16;

shims! { SHIMS, "":
    "__dynamic_cast" "p:pppl" |m, a| dynamic_cast(m, a.pointer(0), a.pointer(1), a.pointer(2))?;
}

/// Only its identity matters for a class of type information.
pub fn vtable(machine: &mut Machine, class: &str) -> Result<Option<Pointer>> {
    if class.starts_with("N10__cxxabiv1") {
        kind_table(machine, class).map(Some)
    } else if class == error_category::CLASS {
        error_category::vtable(machine).map(Some)
    } else {
        standard_exception::vtable(machine, class)
    }
}

fn kind_table(machine: &mut Machine, class: &str) -> Result<Pointer> {
    machine.own_object(format!("_ZTV{class}"), ADDRESS_POINT, |_, _| Ok(()))
}

/// That of a fundamental type, a pointer to one, a standard exception, or `std::error_category`.
pub fn type_info(machine: &mut Machine, ty: &str) -> Result<Option<Pointer>> {
    let is_fundamental = |ty: &str| FUNDAMENTAL_TYPES.split(' ').any(|other| other == ty);
    let pointee = ty.strip_prefix("PK").or(ty.strip_prefix('P')).filter(|pointee| is_fundamental(pointee));
    let (kind, other) = match standard_exception::base_of(ty) {
        Some("") => (CLASS, ""),
        Some(base) => (ONE_BASE, base),
        None if ty == error_category::CLASS => (CLASS, ""),
        None if is_fundamental(ty) => (FUNDAMENTAL, ""),
        None if pointee.is_some() => (POINTER, pointee.unwrap_or_default()),
        None => return Ok(None),
    };
    let fill = |machine: &mut Machine, at: Pointer| {
        let (table, name) = (kind_table(machine, kind)?.plus(ADDRESS_POINT), machine.own_string(ty)?);
        let other = type_info(machine, other)?.unwrap_or_default();
        let qualifiers = Pointer::NULL.plus(ty.starts_with("PK").into());
        machine.set_pointers(at, &[table, name, if kind == POINTER { qualifiers } else { other }, other])
    };
    machine.own_object(format!("_ZTI{ty}"), 32, fill).map(Some)
}

#[derive(Clone, Copy)]
struct Subobject {
    ty: Pointer,
    at: Pointer,
    is_public: bool,
}

impl Machine<'_> {
    fn is_kind(&mut self, type_info: Pointer, kind: &str) -> Result<bool> {
        Ok(self.memory.pointer(type_info)?.address == kind_table(self, kind)?.address + ADDRESS_POINT)
    }

    /// The object and each of its bases, once for each path. All are at null if the object is.
    fn subobjects(&mut self, ty: Pointer, at: Pointer) -> Result<Vec<Subobject>> {
        const VIRTUAL: i64 = 1;
        const PUBLIC: i64 = 2;
        let (mut all, mut done) = (vec![Subobject { ty, at, is_public: true }], 0);
        while let Some(&derived) = all.get(done) {
            done += 1;
            if self.is_kind(derived.ty, ONE_BASE)? {
                all.push(Subobject { ty: self.memory.pointer(derived.ty.plus(16))?, ..derived });
            }
            let count =
                if self.is_kind(derived.ty, MANY_BASES)? { self.memory.integer(derived.ty.plus(20), 4)? } else { 0 };
            for row in (0..count).map(|index| derived.ty.plus(24 + 16 * index)) {
                let flags = self.memory.integer(row.plus(8), 8)? as i64;
                let offset = match (flags >> 8) as u64 {
                    _ if at.is_null() => 0,
                    slot if flags & VIRTUAL != 0 => {
                        self.memory.pointer(derived.at).and_then(|table| self.memory.integer(table.plus(slot), 8))?
                    }
                    offset => offset,
                };
                let is_public = derived.is_public && flags & PUBLIC != 0;
                all.push(Subobject { ty: self.memory.pointer(row)?, at: derived.at.plus(offset), is_public });
            }
            if all.len() > PATH_LIMIT {
                return Err(unsupported(format_args!("a class with more than {PATH_LIMIT} paths to its bases")));
            }
        }
        Ok(all)
    }

    /// The base of this type, if there is just one and it is public.
    pub(super) fn upcast(&mut self, object: Pointer, ty: Pointer, base: Pointer) -> Result<Option<Pointer>> {
        let found =
            Vec::from_iter(self.subobjects(ty, object)?.into_iter().filter(|part| part.ty.address == base.address));
        let is_unique = found.iter().all(|part| part.at.address == found[0].at.address);
        Ok(found.iter().find(|part| part.is_public && is_unique).map(|part| part.at))
    }

    /// What a handler for the type `wanted` gets, if it takes the object. For a pointer that is its value.
    pub(super) fn convert_thrown(
        &mut self,
        object: Pointer,
        thrown: Pointer,
        wanted: Pointer,
    ) -> Result<Option<Pointer>> {
        if !self.is_kind(wanted, POINTER)? {
            return self.upcast(object, thrown, wanted);
        }
        if Some(thrown) == type_info(self, "Dn")? {
            return Ok(Some(Pointer::NULL));
        }
        if !self.is_kind(thrown, POINTER)?
            || self.memory.integer(thrown.plus(16), 4)? & !self.memory.integer(wanted.plus(16), 4)? & 7 != 0
        {
            return Ok(None);
        }
        let (value, from, to) = (
            self.memory.pointer(object)?,
            self.memory.pointer(thrown.plus(24))?,
            self.memory.pointer(wanted.plus(24))?,
        );
        if Some(to) == type_info(self, "v")? { Ok(Some(value)) } else { self.upcast(value, from, to) }
    }
}

fn dynamic_cast(machine: &mut Machine, source: Pointer, from: Pointer, to: Pointer) -> Result<Option<Pointer>> {
    let table = machine.memory.pointer(source)?;
    let (whole, ty) =
        (source.plus(machine.memory.integer(table.minus(16), 8)?), machine.memory.pointer(table.minus(8))?);
    let is_source =
        |part: &Subobject| part.is_public && part.ty.address == from.address && part.at.address == source.address;
    let (parts, mut derived) = (machine.subobjects(ty, whole)?, Vec::new());
    for part in parts.iter().filter(|part| part.ty.address == to.address) {
        if machine.subobjects(to, part.at)?.iter().any(is_source) && !derived.contains(&part.at) {
            derived.push(part.at);
        }
    }
    match derived[..] {
        [only] => Ok(Some(only)),
        _ if parts.iter().any(is_source) => machine.upcast(whole, ty, to),
        _ => Ok(None),
    }
}

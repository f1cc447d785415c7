//! Sizes, alignments and field offsets of types under a module's data layout.
//!
//! Assumes that types do not contain themselves and nest within [`NESTING_LIMIT`](crate::NESTING_LIMIT), which
//! readers check. A size that does not fit in 64 bits is `u64::MAX`.

use std::sync::OnceLock;

use crate::{Align, Alignments, Data, Module, StructBody, Type, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The bytes that a store may write. For a scalable vector, the least such number.
    pub store_bytes: u64,
    /// The distance between neighbours in an array.
    pub size_bytes: u64,
    pub align: Align,
    pub preferred_align: Align,
}

/// The layout of each non-integer type, with the offsets of a structure's fields.
#[derive(Default)]
pub(crate) struct LayoutCache(boxcar::Vec<OnceLock<(Layout, Box<[u64]>)>>);

impl Module {
    /// `None` if the type has no size.
    #[inline]
    pub fn layout(&self, ty: Type) -> Option<Layout> {
        match ty.int_bits() {
            Some(bits) => Some(self.int_layout(bits)),
            None => self.cached_layout(ty).map(|entry| entry.0),
        }
    }

    /// The offset in bytes of each field of a sized structure type; empty for any other type.
    #[inline]
    pub fn field_offsets(&self, ty: Type) -> &[u64] {
        self.cached_layout(ty).map_or(&[], |entry| &entry.1)
    }

    /// The width of an integer, float, pointer or vector, without any padding.
    pub fn bit_width(&self, ty: Type) -> Option<u64> {
        match *self.types.kind(ty) {
            TypeKind::Int => ty.int_bits().map(u64::from),
            TypeKind::Float(kind) => Some(kind.bits().into()),
            TypeKind::Ptr { address_space } => Some(self.data_layout().pointer(address_space).size_bits.into()),
            TypeKind::Vector(vector) => Some(self.bit_width(vector.element)? * u64::from(vector.lanes)),
            TypeKind::X86Amx => Some(8192),
            _ => None,
        }
    }

    /// The type whose layout a target type has, if it has one.
    pub fn target_type_layout(&self, ty: Type) -> Option<Type> {
        if let Data::Type(layout) = self.target_type_property(ty, "layout")? { Some(*layout) } else { None }
    }

    #[inline]
    fn int_layout(&self, bits: u32) -> Layout {
        // A width without a row takes that of the next wider one, or else of the widest.
        let rows = &self.data_layout().ints;
        scalar_layout(bits.into(), rows.iter().find(|row| row.0 >= bits).unwrap_or(&rows[rows.len() - 1]).1)
    }

    #[inline]
    fn cached_layout(&self, ty: Type) -> Option<&(Layout, Box<[u64]>)> {
        let index = ty.table_index()?;
        self.layouts.0.get(index).and_then(OnceLock::get).or_else(|| self.fill_layout(ty, index))
    }

    #[cold]
    fn fill_layout(&self, ty: Type, index: usize) -> Option<&(Layout, Box<[u64]>)> {
        let entry = match self.types.as_struct(ty) {
            Some(body) => self.struct_layout(body)?,
            None => (self.compute_layout(ty)?, Box::default()),
        };
        loop {
            match self.layouts.0.get(index) {
                Some(slot) => return Some(slot.get_or_init(|| entry)),
                None => _ = self.layouts.0.push(OnceLock::new()),
            }
        }
    }

    fn compute_layout(&self, ty: Type) -> Option<Layout> {
        let spec = self.data_layout();
        let by_width = |rows: &[(u32, Alignments)]| {
            let bits = self.bit_width(ty)?;
            let natural = Align::from_bytes(bits.div_ceil(8).next_power_of_two().min(1 << 32))?;
            let row = rows.iter().find(|row| u64::from(row.0) == bits);
            Some(scalar_layout(bits, row.map_or(Alignments { abi: natural, preferred: natural }, |row| row.1)))
        };
        match *self.types.kind(ty) {
            TypeKind::Float(_) => by_width(&spec.floats),
            TypeKind::Vector(_) => by_width(&spec.vectors),
            TypeKind::X86Amx => {
                Align::from_bytes(64).map(|abi| scalar_layout(8192, Alignments { abi, preferred: abi }))
            }
            TypeKind::Ptr { address_space } => {
                let pointer = spec.pointer(address_space);
                Some(scalar_layout(pointer.size_bits.into(), pointer.align))
            }
            TypeKind::Array { element, len } => {
                let element = self.layout(element)?;
                let size_bytes = element.size_bytes.saturating_mul(len);
                Some(Layout { store_bytes: size_bytes, size_bytes, ..element })
            }
            TypeKind::Target(_) => self.layout(self.target_type_layout(ty)?),
            _ => None,
        }
    }

    fn struct_layout(&self, body: &StructBody) -> Option<(Layout, Box<[u64]>)> {
        let (mut end, mut align) = (0u64, Align::ONE);
        let mut offsets = Vec::with_capacity(body.fields.len());
        for &field in &body.fields {
            let field = self.layout(field)?;
            if !body.packed {
                align = align.max(field.align);
                end = round_up(end, field.align);
            }
            offsets.push(end);
            end = end.saturating_add(field.size_bytes);
        }
        let store_bytes = round_up(end, align);
        let aggregate = self.data_layout().aggregate;
        let preferred_align = align.max(aggregate.preferred);
        let align = if body.packed { align } else { align.max(aggregate.abi) };
        Some((Layout { store_bytes, size_bytes: round_up(store_bytes, align), align, preferred_align }, offsets.into()))
    }
}

#[inline]
fn scalar_layout(bits: u64, align: Alignments) -> Layout {
    let store_bytes = bits.div_ceil(8);
    Layout {
        store_bytes,
        size_bytes: round_up(store_bytes, align.abi),
        align: align.abi,
        preferred_align: align.preferred,
    }
}

#[inline]
fn round_up(bytes: u64, align: Align) -> u64 {
    bytes.checked_add(align.bytes() - 1).map_or(u64::MAX, |sum| sum & !(align.bytes() - 1))
}

#[cfg(test)]
mod tests {
    use crate::{DataLayout, FloatKind, Module, Type};

    #[test]
    fn fields_follow_the_data_layout() {
        let mut module = Module::default();
        let long_double = Type::float(FloatKind::X86Fp80);
        let ty = module.types.structure(&[Type::I8, Type::I64, Type::int(24), long_double]);
        assert_eq!(module.field_offsets(ty), [0, 4, 12, 16]);
        module.set_data_layout(DataLayout::parse("e-i64:64-f80:128").unwrap());
        assert_eq!(module.field_offsets(ty), [0, 8, 16, 32]);
        assert_eq!(module.layout(ty).unwrap().size_bytes, 48);
    }

    #[test]
    fn a_vast_size_saturates() {
        let module = Module::default();
        assert_eq!(module.layout(module.types.array(Type::I64, 1 << 62)).unwrap().size_bytes, u64::MAX);
    }
}

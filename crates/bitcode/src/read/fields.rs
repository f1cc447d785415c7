//! Takes the fields of a record one by one.

use palisade_ir::{Constant, Module, Name, Names, Result, Type};
use smallvec::SmallVec;

use crate::encoding::{Coded, corrupt, decode_signed, unknown};

#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u64]);

impl<'a> Fields<'a> {
    #[inline(always)]
    pub fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(|| corrupt("a record is too short"))
    }

    /// A field that the writer may leave out, or that older releases lack; it is 0 then.
    #[inline(always)]
    pub fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.next()? != 0)
    }

    #[inline(always)]
    pub fn coded<T: Coded>(&mut self) -> Result<T> {
        T::decode(self.next()?)
    }

    #[inline(always)]
    pub fn narrow<T: TryFrom<u64>>(&mut self) -> Result<T> {
        narrow(self.next()?)
    }

    pub fn take(&mut self, count: u64) -> Result<Fields<'a>> {
        self.0.split_off(..narrow(count)?).map(Fields).ok_or_else(|| corrupt("a record is too short"))
    }

    /// A count, and that many fields.
    pub fn counted(&mut self) -> Result<Fields<'a>> {
        let count = self.next()?;
        self.take(count)
    }

    /// The fields up to a zero, which is dropped.
    pub fn until_zero(&mut self) -> Result<Fields<'a>> {
        let fields = self.take(self.0.iter().take_while(|&&field| field != 0).count() as u64)?;
        self.next().map(|_| fields)
    }

    /// LLVM sign-extends the bytes of some strings, so only the low bits of a field count.
    #[inline]
    pub fn bytes(self) -> SmallVec<[u8; 128]> {
        let mut bytes = SmallVec::from_elem(0, self.0.len());
        for (byte, &field) in bytes.iter_mut().zip(self.0) {
            *byte = field as u8;
        }
        bytes
    }

    pub fn name(self, names: &Names) -> Name {
        names.intern(self.bytes())
    }

    /// The fields as the words of an integer, lowest first. Words that are zero are left off its top.
    pub fn wide_int(self, module: &Module, ty: Type) -> Constant {
        let limbs: SmallVec<[u64; 4]> = self.0.iter().map(|&field| decode_signed(field) as u64).chain([0]).collect();
        module.constants.wide_int(ty, &limbs)
    }

    /// The two ends of a range of integers, after their width.
    pub fn range(&mut self, module: &Module, ty: Type) -> Result<[Constant; 2]> {
        let counts = if ty.int_bits() > Some(64) { self.next()? } else { 1 << 32 | 1 };
        let (low, high) = (self.take(counts & 0xffff_ffff)?, self.take(counts >> 32)?);
        Ok([low, high].map(|words| words.wide_int(module, ty)))
    }

    /// A range whose ends fit in 64 bits.
    pub fn small_range(&mut self, module: &Module, ty: Type) -> Result<(i64, i64)> {
        let [low, high] = self.range(module, ty)?.map(|end| module.constants[end].as_signed());
        low.zip(high).ok_or_else(|| corrupt("a range of offsets does not fit in 64 bits"))
    }
}

#[inline(always)]
pub fn narrow<T: TryFrom<u64>>(field: u64) -> Result<T> {
    T::try_from(field).map_err(|_| corrupt("a number is too large for its field"))
}

#[inline(always)]
pub fn entry<T: Copy>(table: &[T], index: u64, what: &str) -> Result<T> {
    usize::try_from(index).ok().and_then(|index| table.get(index)).copied().ok_or_else(|| unknown(what, index))
}

/// The entry before `index`, or `None` for 0.
#[inline(always)]
pub fn optional_entry<T: Copy>(table: &[T], index: u64, what: &str) -> Result<Option<T>> {
    index.checked_sub(1).map(|index| entry(table, index, what)).transpose()
}

pub fn int_type(bits: u64) -> Result<Type> {
    let is_allowed = (1..=Type::MAX_INT_BITS.into()).contains(&bits);
    is_allowed.then(|| Type::int(bits as u32)).ok_or_else(|| unknown("integer type of width", bits))
}

pub fn address_space(field: u64) -> Result<u32> {
    if field < 1 << 24 { Ok(field as u32) } else { Err(unknown("address space", field)) }
}

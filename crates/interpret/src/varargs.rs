//! Variable arguments, laid out as in section 3.5.7 of the x86-64 System V ABI.
//!
//! Front ends expand `va_arg` into loads from these areas. What no argument fills stays uninitialised.

use palisade_ir::{FloatKind, Module, Type};

use crate::code::ByValue;
use crate::library::Arguments;
use crate::machine::Machine;
use crate::stop::{Result, defined, undefined_behaviour};
use crate::word::{Pointer, Words};

const INTEGER_AREA_BYTES: u64 = 6 * 8;
const SAVE_AREA_BYTES: u64 = INTEGER_AREA_BYTES + 8 * 16;
pub const LIST_BYTES: u64 = 24;

/// The fields of a `va_list`.
#[derive(Clone, Copy)]
pub struct List {
    integer_offset: u64,
    float_offset: u64,
    overflow: Pointer,
    save_area: Pointer,
}

impl List {
    /// Moves past an argument, and says where it is.
    fn advance(&mut self, module: &Module, ty: Type) -> Pointer {
        let layout = module.layout(ty);
        let (size, align) = layout.map_or((0, 1), |layout| (layout.size_bytes, layout.align.bytes()));
        let is_integer = ty.is_int() || module.types.is_pointer(ty);
        let is_float =
            module.types.as_vector(ty).is_some() || ty.float_kind().is_some_and(|kind| kind != FloatKind::X86Fp80);
        let (offset, step, end) = match is_integer {
            true => (&mut self.integer_offset, size.next_multiple_of(8), INTEGER_AREA_BYTES),
            false => (&mut self.float_offset, 16, SAVE_AREA_BYTES),
        };
        if (is_integer || is_float) && size <= 16 && *offset + step <= end {
            *offset += step;
            return self.save_area.plus(*offset - step);
        }
        self.advance_in_memory(size, align)
    }

    fn advance_in_memory(&mut self, size: u64, align: u64) -> Pointer {
        let place = self.overflow.plus(self.overflow.address.wrapping_neg() % align.max(8));
        self.overflow = place.plus(size).plus(size.wrapping_neg() % 8);
        place
    }

    fn advance_past(&mut self, module: &Module, ty: Type, copy: Option<&ByValue>) -> Pointer {
        match copy {
            Some(copy) => self.advance_in_memory(copy.size, copy.align),
            None => self.advance(module, ty),
        }
    }
}

impl Machine<'_> {
    /// Stores the arguments after the first `named`, and returns the list that `va_start` gives.
    pub fn pass_variadic(&mut self, arguments: Arguments, by_value: &[ByValue], named: usize) -> Result<List> {
        let module = self.module;
        let copy_of =
            |index| by_value.binary_search_by_key(&index, |copy| copy.argument).ok().map(|found| &by_value[found]);
        let skip = |mut list: List, indices: std::ops::Range<usize>| {
            indices.for_each(|index| _ = list.advance_past(module, arguments.operands[index].ty, copy_of(index)));
            list
        };
        let empty = List {
            integer_offset: 0,
            float_offset: INTEGER_AREA_BYTES,
            overflow: Pointer::NULL,
            save_area: Pointer::NULL,
        };
        let overflow_bytes = skip(empty, 0..arguments.operands.len()).overflow.address;
        let align = by_value.iter().map(|copy| copy.align).fold(64, u64::max);
        let (overflow, save_area) =
            (self.allocate_on_stack(overflow_bytes, align)?, self.allocate_on_stack(SAVE_AREA_BYTES, 16)?);

        let start = skip(List { overflow, save_area, ..empty }, 0..named);
        let mut list = start;
        for (index, (ty, words)) in arguments.values().enumerate().skip(named) {
            let place = list.advance_past(module, ty, copy_of(index));
            match copy_of(index) {
                Some(copy) => self.memory.copy(
                    place,
                    defined(words, "the address of a `byval` argument")?.pointer(),
                    copy.size,
                )?,
                None => self.store(place, ty, 1, words)?,
            }
        }
        Ok(start)
    }

    pub fn start_list(&mut self, at: Pointer) -> Result<()> {
        let list = self.frame().variadic.as_deref().copied();
        self.write_list(at, list.ok_or_else(|| undefined_behaviour("`va_start` in a function that is not variadic"))?)
    }

    /// `va_arg`.
    pub fn next_argument(&mut self, at: Pointer, ty: Type) -> Result<Words> {
        let mut list = List {
            integer_offset: self.memory.integer(at, 4)?,
            float_offset: self.memory.integer(at.plus(4), 4)?,
            overflow: self.memory.pointer(at.plus(8))?,
            save_area: self.memory.pointer(at.plus(16))?,
        };
        let place = list.advance(self.module, ty);
        self.write_list(at, list)?;
        self.load(place, ty, 1)
    }

    fn write_list(&mut self, at: Pointer, list: List) -> Result<()> {
        self.memory.set_integer(at, 8, list.integer_offset | list.float_offset << 32)?;
        self.memory.set_pointer(at.plus(8), list.overflow)?;
        self.memory.set_pointer(at.plus(16), list.save_area)
    }
}

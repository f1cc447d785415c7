//! The types that cross the boundary, and where the C calling convention puts them.

use palisade_validate::Machine;

use crate::space::WORD_BYTES;
use crate::switch::{INT_ARGUMENTS, INT_RESULT, MACHINE, Passed};
use crate::{Pointer, Result};

/// Room for all the arguments that a call can have.
pub const STACK_ARGUMENT_BYTES: u32 = 16 * 8;

/// An argument or a result: an integer of up to 64 bits, `bool`, `f32`, `f64` or [`Pointer`]. `()` is `void`.
///
/// The guest has the host's word size, so `usize` is `size_t`, and the types of [`std::ffi`] fit too.
pub trait Value: Bits {}

/// A tuple of up to 16 [`Value`]s.
pub trait Arguments: Tuple {}

/// Out of users' reach, which seals [`Value`].
pub trait Bits: Copy + 'static {
    const BYTES: usize;
    const IS_FLOAT: bool = false;
    fn to_bits(self, base: usize) -> u64;
    /// Any bits give a valid value.
    fn from_bits(bits: u64) -> Self;
}

/// Out of users' reach, which seals [`Arguments`].
pub trait Tuple: Sized + 'static {
    /// The stack is reached through a function, by offsets from its first argument.
    fn scatter(self, base: usize, passed: &mut Passed, write: impl FnMut(usize, &[u8]) -> Result<()>) -> Result<()>;
    fn gather<'a>(passed: &Passed, read: impl Fn(usize, usize) -> Result<&'a [u8]>) -> Result<Self>;
}

macro_rules! values {
    ($($type:ty, $bytes:expr, $is_float:literal, |$value:pat_param, $base:pat_param| $to:expr, |$bits:pat_param| $from:expr;)*) => {$(
        impl Value for $type {}

        impl Bits for $type {
            const BYTES: usize = $bytes;
            const IS_FLOAT: bool = $is_float;

            #[inline]
            fn to_bits(self, $base: usize) -> u64 {
                let $value = self;
                $to
            }

            #[inline]
            fn from_bits($bits: u64) -> Self {
                $from
            }
        }
    )*};
    ($($integer:ty)*) => {
        values!($($integer, size_of::<$integer>(), false, |value, _| value as u64, |bits| bits as Self;)*);
    };
}

values!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);
values! {
    (), 0, false, |(), _| 0, |_| ();
    bool, 1, false, |value, _| value.into(), |bits| bits as u8 != 0;
    f32, 4, true, |value, _| value.to_bits().into(), |bits| f32::from_bits(bits as u32);
    f64, 8, true, |value, _| value.to_bits(), |bits| f64::from_bits(bits);
    Pointer, WORD_BYTES, false,
        |pointer, base| if pointer.is_null() { 0 } else { base as u64 + u64::from(pointer.address()) },
        |bits| Pointer::at(bits as u32);
}

macro_rules! tuples {
    () => {
        tuples!(@one);
    };
    ($first:ident $first_name:ident $($type:ident $name:ident)*) => {
        tuples!(@one $first $first_name $($type $name)*);
        tuples!($($type $name)*);
    };
    (@one $($type:ident $name:ident)*) => {
        impl<$($type: Value),*> Arguments for ($($type,)*) {}

        #[allow(unused, reason = "the empty tuple uses nothing")]
        impl<$($type: Value),*> Tuple for ($($type,)*) {
            #[inline(always)]
            fn scatter(
                self,
                base: usize,
                passed: &mut Passed,
                mut write: impl FnMut(usize, &[u8]) -> Result<()>,
            ) -> Result<()> {
                let (($($name,)*), mut placer) = (self, Placer::default());
                $(match (placer.next::<$type>(), $name.to_bits(base)) {
                    (Place::Registers(registers), bits) => passed.put(registers, bits),
                    (Place::Stack { offset, len }, bits) => write(offset, &bits.to_le_bytes()[..len])?,
                })*
                Ok(())
            }

            #[inline(always)]
            fn gather<'a>(passed: &Passed, read: impl Fn(usize, usize) -> Result<&'a [u8]>) -> Result<Self> {
                let mut placer = Placer::default();
                Ok(($($type::from_bits(match placer.next::<$type>() {
                    Place::Registers(registers) => passed.get(registers),
                    Place::Stack { offset, len } => bits_of(read(offset, len)?),
                }),)*))
            }
        }
    };
}

tuples!(A a B b C c D d E e F f G g H h I i J j K k L l M m N n O o P p);

/// The little-endian number in up to eight bytes.
pub fn bits_of(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// Where one value is.
enum Place {
    Registers(Registers),
    Stack { offset: usize, len: usize },
}

#[derive(Clone, Copy)]
pub enum Registers {
    Ints {
        first: usize,
        count: usize,
    },
    /// On ARM, a `float` is either half of a register.
    Float {
        register: usize,
        is_high_half: bool,
    },
}

impl Registers {
    #[inline]
    pub fn of_result<T: Value>() -> Self {
        match T::IS_FLOAT {
            true => Self::Float { register: 0, is_high_half: false },
            false => Self::Ints { first: INT_RESULT, count: T::BYTES.div_ceil(WORD_BYTES) },
        }
    }
}

impl Passed {
    /// The registers must be 0 so far.
    #[inline(always)]
    pub fn put(&mut self, registers: Registers, bits: u64) {
        match registers {
            Registers::Ints { first, count } => {
                (0..count).for_each(|word| self.ints[first + word] = (bits >> (32 * word)) as usize);
            }
            Registers::Float { register, is_high_half } => {
                self.floats[register] |= bits << (32 * u8::from(is_high_half))
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, registers: Registers) -> u64 {
        match registers {
            Registers::Ints { first, count } => {
                (0..count).map(|word| (self.ints[first + word] as u64) << (32 * word)).sum()
            }
            Registers::Float { register, is_high_half } => self.floats[register] >> (32 * u8::from(is_high_half)),
        }
    }
}

/// Places arguments as the System V psABI and the hard-float AAPCS do.
#[derive(Default)]
struct Placer {
    ints: usize,
    /// A bit for each half of a floating-point register that is taken.
    halves: u32,
    stack_bytes: usize,
}

impl Placer {
    #[inline(always)]
    fn next<T: Value>(&mut self) -> Place {
        let words = T::BYTES.div_ceil(WORD_BYTES);
        if T::IS_FLOAT {
            // On ARM a later `float` fills the gap that a `double` left.
            let width = if MACHINE == Machine::Armv7 { T::BYTES / 4 } else { 2 };
            let wanted = (1 << width) - 1;
            if let Some(half) = (0..16).step_by(width).find(|half| self.halves >> half & wanted == 0) {
                self.halves |= wanted << half;
                return Place::Registers(Registers::Float { register: half / 2, is_high_half: half % 2 != 0 });
            }
            self.halves = u32::MAX;
        } else {
            let first = self.ints.next_multiple_of(words.max(1));
            self.ints = first + words;
            if self.ints <= INT_ARGUMENTS {
                return Place::Registers(Registers::Ints { first, count: words });
            }
        }
        let len = words * WORD_BYTES;
        let offset = self.stack_bytes.next_multiple_of(len.max(1));
        self.stack_bytes = offset + len;
        Place::Stack { offset, len }
    }
}

//! Abbreviations, compiled so that literal, fixed and variable-width fields are all read by the same few operations.

use palisade_ir::{Error, Result};

use super::{ARRAY, BLOB, Bits, CHAR6, CHAR6_ALPHABET, FIXED, Record, VBR};
use crate::encoding::{corrupt, unknown};

/// Literals take no bits, so without a limit a short file could spell a great many fields.
const MOST_FIELDS: u64 = 64;

#[derive(Clone)]
pub struct Abbreviation {
    code: Scalar,
    fields: Box<[Scalar]>,
    tail: Tail,
}

#[derive(Clone, Copy, Default)]
struct Scalar {
    literal: u64,
    mask: u32,
    /// The bit that says that another chunk follows; 0 unless the width is variable.
    more: u32,
    width: u32,
}

#[derive(Clone)]
enum Tail {
    None,
    Array(Scalar),
    Char6Array,
    Blob,
}

enum Operand {
    Scalar(Scalar),
    Array,
    Char6,
    Blob,
}

impl Abbreviation {
    pub fn parse(bits: &mut Bits) -> Result<Self> {
        let count = bits.vbr(5);
        if count > MOST_FIELDS {
            return Err(Error::unsupported(format!("an abbreviation may have at most {MOST_FIELDS} fields")));
        }
        let (mut scalars, mut tail) = (Vec::with_capacity(count as usize), Tail::None);
        for left in (0..count).rev() {
            match (Operand::parse(bits)?, left) {
                (Operand::Scalar(scalar), _) => scalars.push(scalar),
                (Operand::Blob, 0) => tail = Tail::Blob,
                (Operand::Array, 1) => {
                    tail = match Operand::parse(bits)? {
                        Operand::Scalar(element) => Tail::Array(element),
                        Operand::Char6 => Tail::Char6Array,
                        Operand::Array | Operand::Blob => return Err(corrupt("an abbreviation nests arrays")),
                    };
                    break;
                }
                _ => return Err(corrupt("an abbreviation has an array, a blob or a character out of place")),
            }
        }
        let (&code, fields) = scalars.split_first().ok_or_else(|| corrupt("an abbreviation has no code"))?;
        Ok(Self { code, fields: fields.into(), tail })
    }

    /// Reads one record, which must end by the bit `end`, and returns its code.
    #[inline(always)]
    pub fn read(&self, bits: &mut Bits, end: usize, record: &mut Record) -> Result<u64> {
        let code = self.code.read(bits);
        let count = self.fields.len();
        for (field, scalar) in record.room(0, count).iter_mut().zip(&self.fields) {
            *field = scalar.read(bits);
        }
        match self.tail {
            Tail::None => {}
            Tail::Array(element) => {
                let len = read_length(bits, element.width, end)?;
                for field in record.room(count, len) {
                    *field = element.read(bits);
                }
            }
            Tail::Char6Array => {
                let len = read_length(bits, 6, end)?;
                for field in record.room(count, len) {
                    *field = CHAR6_ALPHABET[bits.fixed(6) as usize].into();
                }
            }
            Tail::Blob => {
                let len = read_length(bits, 8, end)?;
                bits.align_to_word();
                record.blob = bits.position / 8..bits.position / 8 + len;
                bits.position += len * 8;
                bits.align_to_word();
            }
        }
        Ok(code)
    }
}

/// The length of a list whose elements take at least `element_bits` each, if there is room for them.
#[inline(always)]
pub fn read_length(bits: &mut Bits, element_bits: u32, end: usize) -> Result<usize> {
    let len = bits.vbr(6);
    let room = end.saturating_sub(bits.position) as u64;
    if len.saturating_mul(element_bits.into()) > room || (element_bits == 0 && len != 0) {
        return Err(corrupt("a record is longer than its block"));
    }
    Ok(len as usize)
}

impl Scalar {
    #[inline(always)]
    fn read(self, bits: &mut Bits) -> u64 {
        let word = bits.peek() as u32;
        if word & self.more != 0 {
            return if self.width == 6 { bits.vbr6() } else { bits.vbr(self.width) };
        }
        bits.position += self.width as usize;
        u64::from(word & self.mask) | self.literal
    }
}

impl Operand {
    fn parse(bits: &mut Bits) -> Result<Self> {
        if bits.fixed(1) == 1 {
            return Ok(Self::Scalar(Scalar { literal: bits.vbr(8), ..Scalar::default() }));
        }
        match bits.fixed(3) {
            encoding @ (FIXED | VBR) => {
                let width = bits.vbr(5);
                if width > 32 || (encoding, width) == (VBR, 1) {
                    return Err(unknown("field of width", width));
                }
                let more = if encoding == VBR { (1u64 << width >> 1) as u32 } else { 0 };
                Ok(Self::Scalar(Scalar { literal: 0, mask: ((1u64 << width) - 1) as u32, more, width: width as u32 }))
            }
            ARRAY => Ok(Self::Array),
            CHAR6 => Ok(Self::Char6),
            BLOB => Ok(Self::Blob),
            other => Err(unknown("field encoding", other)),
        }
    }
}

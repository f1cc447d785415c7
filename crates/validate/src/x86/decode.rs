//! Takes one instruction apart (Intel SDM, volume 2, chapter 2), and refuses any prefix that it does not need.

use super::rows::{Role, Traits};
use super::table::{Entry, Key, Table};
use crate::{Violation, violation};

pub const LONGEST_BYTES: usize = 15;

/// The bytes at an instruction's start. Decoding may look past the longest instruction before it gives up.
pub type Window = [u8; 32];

const NOT_LISTED: Violation = violation("instruction", "it is not among the allowed instructions");
const SPARE_PREFIX: Violation = violation("instruction", "it has a prefix that is not allowed on it");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    None,
    Rip,
    Register(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Base,
    pub index: Option<u8>,
    pub scale_log2: u8,
    pub displacement: i32,
    /// It is computed in 32 bits, and added to the base of `gs`.
    pub is_in_segment: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub entry: &'a Entry,
    pub len: usize,
    pub opcode: u8,
    /// As the prefixes say; byte operations ignore it.
    pub operand_bytes: u8,
    pub reg: u8,
    /// It means nothing if there is an address.
    pub rm: u8,
    pub address: Option<Address>,
    pub immediate_bytes: usize,
    /// Sign-extended from at most 32 bits.
    pub immediate: i32,
    /// A bit for each general register that it may change, apart from what pushing and popping do to `rsp`.
    pub writes: u16,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Prefixes: u8 {
        const SIZE = 1 << 0;
        const REP = 1 << 1;
        const REPNE = 1 << 2;
        const LOCK = 1 << 3;
        const GS = 1 << 4;
        const ADDRESS_SIZE = 1 << 5;
        /// `cs`, or a second `66`. Assemblers lengthen a `nop` with them.
        const PADDING = 1 << 6;
        const REPEATED = 1 << 7;
        const IN_SEGMENT = Self::GS.bits() | Self::ADDRESS_SIZE.bits();
    }
}

/// What comes before the ModRM byte.
struct Opening {
    prefixes: Prefixes,
    key: Key,
    has_rex: bool,
    /// The bits W, R, X and B, from REX or VEX.
    extension: u8,
    vvvv: u8,
    is_long: bool,
    len: usize,
}

/// Fails with the instruction's name, if that is known, and the number of bytes that were read.
#[inline(always)]
pub fn decode<'a>(
    table: &'a Table,
    bytes: &Window,
) -> Result<Instruction<'a>, (Violation, Option<&'static str>, usize)> {
    let opening = read_opening(bytes);
    let Opening { key, extension, mut len, .. } = opening;
    let mod_rm = bytes[len];
    let entry = table.find(key, mod_rm).ok_or((NOT_LISTED, None, len))?;
    let traits = entry.traits;
    let (mut reg, mut rm, mut address) = (0, 0, None);
    if traits.contains(Traits::IN_OPCODE) {
        rm = key.opcode & 7 | (extension & 1) << 3;
    } else if !traits.contains(Traits::BARE) {
        (reg, rm) = (mod_rm >> 3 & 7 | (extension & 4) << 1, mod_rm & 7 | (extension & 1) << 3);
        len += 1;
        if mod_rm < 0xc0 {
            address = Some(read_address(bytes, &mut len, mod_rm, &opening));
        } else if entry.rm_values >> (mod_rm & 7) & 1 == 0 {
            return Err((NOT_LISTED, None, len));
        }
    }
    let is_short = opening.prefixes.contains(Prefixes::SIZE) && traits.contains(Traits::SIZED);
    let operand_bytes = if extension & 8 != 0 { 8 } else { 4 >> u8::from(is_short) };
    let immediate_bytes = usize::from(
        u8::from(traits.contains(Traits::IB))
            + u8::from(traits.contains(Traits::IZ)) * operand_bytes.min(4)
            + u8::from(traits.contains(Traits::IV)) * operand_bytes,
    );
    let immediate = read_signed(bytes, len, immediate_bytes.min(4));
    len += immediate_bytes;
    if entry.role == Role::Forbidden || len > LONGEST_BYTES {
        return Err((NOT_LISTED, Some(entry.name), len));
    }
    if !prefixes_suit(&opening, entry, address.as_ref()) {
        return Err((SPARE_PREFIX, Some(entry.name), len));
    }
    let writes = written_registers(&opening, entry, reg, address.is_none().then_some(rm));
    let opcode = key.opcode;
    Ok(Instruction { entry, len, opcode, operand_bytes, reg, rm, address, immediate_bytes, immediate, writes })
}

/// A prefix in the wrong place, such as one after REX, is taken for an opcode, which no row has.
#[inline(always)]
fn read_opening(bytes: &Window) -> Opening {
    let (mut prefixes, mut len) = (Prefixes::empty(), 0);
    while len < LONGEST_BYTES {
        let prefix = match bytes[len] {
            0x66 if prefixes.contains(Prefixes::SIZE) => Prefixes::PADDING,
            0x2e => Prefixes::PADDING,
            0x66 => Prefixes::SIZE,
            0xf3 => Prefixes::REP,
            0xf2 => Prefixes::REPNE,
            0xf0 => Prefixes::LOCK,
            0x65 => Prefixes::GS,
            0x67 => Prefixes::ADDRESS_SIZE,
            _ => break,
        };
        prefixes |= if (prefixes - Prefixes::PADDING).contains(prefix) { Prefixes::REPEATED } else { prefix };
        len += 1;
    }
    let vex = |inverted_rxb: u8, map: u8, last: u8, w: u8, len: usize| Opening {
        prefixes,
        // Map 0 has no VEX instructions, so it stands for those that are unknown.
        key: Key { is_vex: true, prefix: last & 3, map: if map < 4 { map } else { 0 }, opcode: bytes[len] },
        has_rex: false,
        extension: w << 3 | !inverted_rxb >> 5,
        vvvv: !last >> 3 & 15,
        is_long: last & 4 != 0,
        len: len + 1,
    };
    let (first, second, third) = (bytes[len], bytes[len + 1], bytes[len + 2]);
    match first {
        0xc5 => return vex(second | 0x7f, 1, second, 0, len + 2),
        0xc4 => return vex(second, second & 31, third, third >> 7, len + 3),
        _ => {}
    }
    let has_rex = first & 0xf0 == 0x40;
    len += usize::from(has_rex);
    let (map, escape_bytes) = match (bytes[len], bytes[len + 1]) {
        (0x0f, 0x38) => (2, 2),
        (0x0f, 0x3a) => (3, 2),
        (0x0f, _) => (1, 1),
        _ => (0, 0),
    };
    len += escape_bytes;
    // The last of `66`, `f3` and `f2` that is present, counted from 1.
    let prefix = (u8::BITS - (prefixes.bits() & 7).leading_zeros()) as u8;
    let (key, extension) = (Key { is_vex: false, prefix, map, opcode: bytes[len] }, first & 15);
    Opening { prefixes, key, has_rex, extension: extension * u8::from(has_rex), vvvv: 0, is_long: false, len: len + 1 }
}

#[inline(always)]
fn read_address(bytes: &Window, len: &mut usize, mod_rm: u8, opening: &Opening) -> Address {
    const HAS_SIB: u8 = 4;
    const NO_INDEX: u8 = 4;
    const NO_BASE: u8 = 5;
    let (mode, has_sib) = (mod_rm >> 6, mod_rm & 7 == HAS_SIB);
    let (mut base_field, mut index, mut scale_log2) = (mod_rm & 7, None, 0);
    if has_sib {
        let sib = bytes[*len];
        *len += 1;
        index = Some(sib >> 3 & 7 | (opening.extension & 2) << 2).filter(|&index| index != NO_INDEX);
        (base_field, scale_log2) = (sib & 7, sib >> 6);
    }
    let (base, displacement_bytes) = match (mode, base_field) {
        (0, NO_BASE) => (if has_sib { Base::None } else { Base::Rip }, 4),
        _ => (Base::Register(base_field | (opening.extension & 1) << 3), usize::from(mode * mode)),
    };
    let displacement = read_signed(bytes, *len, displacement_bytes);
    *len += displacement_bytes;
    Address { base, index, scale_log2, displacement, is_in_segment: opening.prefixes.contains(Prefixes::IN_SEGMENT) }
}

#[inline(always)]
fn read_signed(bytes: &Window, at: usize, len: usize) -> i32 {
    let word = i32::from_le_bytes(*bytes[at..].first_chunk().expect("the window has room for every field"));
    let unused_bits = 32 - 8 * len as u32;
    word.unbounded_shl(unused_bits).unbounded_shr(unused_bits)
}

#[inline(always)]
fn prefixes_suit(opening: &Opening, entry: &Entry, address: Option<&Address>) -> bool {
    let (traits, is_wide) = (entry.traits, opening.extension & 8 != 0);
    if opening.has_rex && traits.contains(Traits::NO_REX) || opening.key.is_vex && !vex_suits(opening, traits, address)
    {
        return false;
    }
    if opening.prefixes.is_empty() {
        return true;
    }
    let mut allowed = Prefixes::empty();
    if !opening.key.is_vex {
        allowed = [allowed, Prefixes::SIZE, Prefixes::REP, Prefixes::REPNE][usize::from(opening.key.prefix)];
        if traits.contains(Traits::SIZED) {
            allowed.set(Prefixes::SIZE, !is_wide);
        }
    }
    allowed.set(Prefixes::LOCK, traits.contains(Traits::LOCKS) && address.is_some());
    allowed.set(Prefixes::PADDING, entry.role == Role::Nop);
    let may_be_in_segment = |address: &Address| address.is_in_segment && address.base != Base::Rip;
    allowed.set(Prefixes::IN_SEGMENT, address.is_some_and(may_be_in_segment) && entry.role != Role::Lea);
    allowed.contains(opening.prefixes)
}

/// Other values are undefined today, and a later processor may give them any meaning.
fn vex_suits(opening: &Opening, traits: Traits, address: Option<&Address>) -> bool {
    let mut ruled_out = if opening.is_long { Traits::L0 } else { Traits::L1 };
    ruled_out |= if opening.extension & 8 != 0 { Traits::W0 } else { Traits::W1 };
    ruled_out.set(Traits::NO_VVVV, opening.vvvv != 0);
    ruled_out.set(Traits::NO_VVVV_WITH_MEMORY, opening.vvvv != 0 && address.is_some());
    !traits.intersects(ruled_out)
}

#[inline(always)]
fn written_registers(opening: &Opening, entry: &Entry, reg: u8, rm: Option<u8>) -> u16 {
    let traits = entry.traits;
    if entry.role == Role::ExchangeWithRax && rm == Some(0) {
        return 0;
    }
    let number_mask = if traits.contains(Traits::BYTE) && !opening.has_rex { 3 } else { 15 };
    let bit = |wanted: Traits, number: u8| u16::from(traits.contains(wanted)) << (number & number_mask);
    let implied = traits & (Traits::RAX | Traits::RCX | Traits::RDX | Traits::RBX);
    implied.bits() as u16
        | bit(Traits::REG, reg)
        | bit(Traits::VVVV, opening.vvvv)
        | rm.map_or(0, |rm| bit(Traits::RM, rm))
}

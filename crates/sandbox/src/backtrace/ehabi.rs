//! One step of unwinding by `.ARM.exidx` (Exception Handling ABI for the Arm Architecture, sections 6, 7 and 10.3).

use super::Entry;
use crate::space::Space;
use crate::switch::Snapshot;

const SP: usize = 13;
const LR: usize = 14;
const PC: usize = 15;
const CANNOT_UNWIND: u32 = 1;
const IS_COMPACT: u32 = 1 << 31;
const ENTRY_BYTES: usize = 8;

/// Where a word at `place` points with its low 31 bits.
fn relative(place: u32, word: u32) -> u32 {
    place.wrapping_add_signed((word << 1) as i32 >> 1)
}

pub(super) fn entries(address: u32, table: &[u8]) -> Vec<Entry> {
    let entry = |(offset, &[a, b, c, d, ..]): (usize, &[u8; ENTRY_BYTES])| Entry {
        function: relative(address.wrapping_add(offset as u32), u32::from_le_bytes([a, b, c, d])),
        offset,
    };
    (0..).step_by(ENTRY_BYTES).zip(table.as_chunks().0).map(entry).collect()
}

/// `entry` is the address of the function's entry in the table.
pub(super) fn caller(space: &Space, entry: u32, registers: &Snapshot) -> Option<Snapshot> {
    let word = |at: u32| space.read_word(at as usize).map(|word| word as u32);
    let mut at = entry.checked_add(4)?;
    match word(at)? {
        CANNOT_UNWIND => return None,
        entry if entry & IS_COMPACT == 0 => at = relative(at, entry),
        _ => {}
    }
    // How many bytes of the first word are no instructions, and how many more words there are.
    let (skipped, more) = match word(at)?.to_be_bytes() {
        [0x80, ..] => (1, 0),
        [0x81 | 0x82, more, ..] => (2, more),
        // A personality routine. Those of C and C++ go on in much the same way.
        _ => {
            at += 4;
            (1, word(at)?.to_be_bytes()[0])
        }
    };
    let words = (0..=u32::from(more)).map_while(|index| word(at.checked_add(4 * index)?));
    execute(space, words.flat_map(u32::to_be_bytes).skip(skipped), *registers)
}

fn execute(space: &Space, mut code: impl Iterator<Item = u8>, mut registers: Snapshot) -> Option<Snapshot> {
    let mut has_popped_pc = false;
    while let Some(byte) = code.next() {
        let low = usize::from(byte);
        // A step of the stack pointer, and a set of registers to pop.
        let (step, popped) = match byte {
            0x00..=0x3f => (4 * low + 4, 0),
            0x40..=0x7f => ((4 * (low & 0x3f) + 4).wrapping_neg(), 0),
            0x80..=0x8f => (0, Some((low & 15) << 12 | usize::from(code.next()?) << 4).filter(|&set| set != 0)?),
            0x90..=0x9f => (registers[low & 15].wrapping_sub(registers[SP]), 0),
            0xa0..=0xaf => (0, ((2 << (low & 7)) - 1) << 4 | (low >> 3 & 1) << LR),
            0xb0 => break,
            0xb1 => (0, usize::from(code.next()?)),
            0xb2 => (read_unsigned(&mut code)?.wrapping_mul(4).wrapping_add(0x204), 0),
            0xc8 | 0xc9 => (8 * usize::from(code.next()? & 15) + 8, 0),
            0xd0..=0xd7 => (8 * (low & 7) + 8, 0),
            _ => return None,
        };
        let mut stack = registers[SP].wrapping_add(step);
        for number in (0..16).filter(|number| popped >> number & 1 != 0) {
            (registers[number], stack) = (space.read_word(stack)?, stack + 4);
        }
        if popped >> SP & 1 == 0 {
            registers[SP] = stack;
        }
        has_popped_pc |= popped >> PC != 0;
    }
    registers[PC] = registers[if has_popped_pc { PC } else { LR }];
    Some(registers)
}

/// ULEB128, of at most 28 bits.
fn read_unsigned(code: &mut impl Iterator<Item = u8>) -> Option<usize> {
    let mut value = 0;
    for (shift, byte) in [0, 7, 14, 21].into_iter().zip(code) {
        value |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

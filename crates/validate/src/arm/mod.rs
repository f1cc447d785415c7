//! The nine rules for ARMv7. Those here concern pairs, bundles and branch targets; `decode` has the others.

mod decode;
mod rows;

use decode::{ALWAYS, Instruction, SP, decode, find_row};
use rows::Form;

use crate::{Rejection, Violation, violation};

pub const BUNDLE_BYTES: u32 = 16;
pub const FILL: u32 = 0xe7fe_deff;
/// In a bundle's first slot, it makes the rest of the bundle data.
pub const DATA_MARKER: u32 = 0xe125_be70;

const DATA_MASK: u32 = 0xc000_0000;
const CODE_MASK: u32 = 0xc000_000f;

const STACK_UNMASKED: Violation = violation("1", "a write to sp must be paired with `bic sp, sp, #0xc0000000`");
const OUT_OF_PLACE: Violation = violation("1", "code must start a bundle, and lie below 1 GiB");
const INTO_PAIR: Violation = violation("2", "it leads into the middle of a pair");
const BAD_TARGET: Violation = violation("2", "a target in other code must start a bundle below 1 GiB");
const BASE_UNMASKED: Violation = violation("3", "its base must be paired with a `bic` of 0xc0000000");
const TARGET_UNMASKED: Violation = violation("3", "its target must be paired with a `bic` of 0xc000000f");
const CUT_SHORT: Violation = violation("4", "the code ends in the middle of it");
const INTO_DATA: Violation = violation("5", "it leads into a data bundle");
const NOT_PATCHABLE: Violation =
    violation("6", "only data bundles and the immediates of movw, movt, mov, mvn and orr may change");
const EARLY_CALL: Violation = violation("8", "a call must end its bundle");

/// What a direct branch would find at a word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Landing {
    Safe,
    SecondOfPair,
    Data,
}

/// Checks code that will lie at `address`. The rest of a last, partial bundle must hold [`FILL`].
pub fn validate(code: &[u8], address: u32) -> Result<(), Rejection> {
    let words = words(code, address)?;
    let reject = |index: usize, violation| rejection(address + 4 * index as u32, words[index], violation);
    let (mut landings, mut branches) = (vec![Landing::Safe; words.len()], Vec::new());
    for (start, bundle) in (0..).step_by(4).zip(words.chunks(4)) {
        let landings = &mut landings[start..start + bundle.len()];
        if bundle[0] == DATA_MARKER {
            landings[1..].fill(Landing::Data);
            continue;
        }
        let mut previous = None;
        for (slot, &word) in bundle.iter().enumerate() {
            let instruction = decode(word).map_err(|violation| reject(start + slot, violation))?;
            if let Some(write) = previous.filter(unsettles_stack) {
                if write.sets_flags || !instruction.clears(SP, DATA_MASK) || !covers(&instruction, &write) {
                    return Err(reject(start + slot - 1, STACK_UNMASKED));
                }
                landings[slot] = Landing::SecondOfPair;
            }
            if check_mask(previous.as_ref(), &instruction).map_err(|violation| reject(start + slot, violation))? {
                landings[slot] = Landing::SecondOfPair;
            }
            match instruction.form {
                Form::Branch { links: true } | Form::BranchIndirect { links: true } if slot != 3 => {
                    return Err(reject(start + slot, EARLY_CALL));
                }
                Form::Branch { .. } => branches.push(start + slot),
                _ => {}
            }
            previous = Some(instruction);
        }
        if previous.as_ref().is_some_and(unsettles_stack) {
            return Err(reject(start + bundle.len() - 1, STACK_UNMASKED));
        }
    }
    branches.into_iter().try_for_each(|index| {
        let distance = (words[index] << 8) as i32 >> 6;
        let target = (address + 4 * index as u32 + 8).wrapping_add_signed(distance);
        match landings.get((target.wrapping_sub(address) / 4) as usize) {
            Some(Landing::SecondOfPair) => Err(reject(index, INTO_PAIR)),
            Some(Landing::Data) => Err(reject(index, INTO_DATA)),
            None if target & CODE_MASK != 0 => Err(reject(index, BAD_TARGET)),
            _ => Ok(()),
        }
    })
}

/// Checks that `new` may replace `old`, which is valid, as long, and starts a bundle. No rule depends on what may
/// change.
pub fn validate_patch(old: &[u8], new: &[u8], address: u32) -> Result<(), Rejection> {
    assert_eq!(old.len(), new.len());
    let (old, new) = (words(old, address)?, words(new, address)?);
    for (index, (&before, &after)) in old.iter().zip(&new).enumerate() {
        let free_bits = match find_row(before).map(|row| row.form) {
            _ if index % 4 != 0 && old[index & !3] == DATA_MARKER => u32::MAX,
            Some(Form::Patchable(bits)) => bits,
            _ => 0,
        };
        if (before ^ after) & !free_bits != 0 {
            return Err(rejection(address + 4 * index as u32, after, NOT_PATCHABLE));
        }
    }
    Ok(())
}

fn words(code: &[u8], address: u32) -> Result<Vec<u32>, Rejection> {
    let (words, rest) = code.as_chunks();
    let unnamed = |address, encoding, violation| Err(Rejection { address, encoding, mnemonic: None, violation });
    if address & CODE_MASK != 0 || u64::from(address) + code.len() as u64 > 1 << 30 {
        return unnamed(address, "not read".to_owned(), OUT_OF_PLACE);
    }
    if !rest.is_empty() {
        let encoding = rest.iter().rev().map(|byte| format!("{byte:02x}")).collect();
        return unnamed(address + 4 * words.len() as u32, encoding, CUT_SHORT);
    }
    Ok(words.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

fn rejection(address: u32, word: u32, violation: Violation) -> Rejection {
    Rejection { address, encoding: format!("{word:08x}"), mnemonic: find_row(word).map(|row| row.name), violation }
}

fn unsettles_stack(instruction: &Instruction) -> bool {
    instruction.writes >> SP & 1 != 0 && !instruction.clears(SP, DATA_MASK)
}

/// Whether `mask` runs whenever `other` does, given that the first of the two leaves the flags alone.
fn covers(mask: &Instruction, other: &Instruction) -> bool {
    mask.condition == ALWAYS || mask.condition == other.condition
}

/// Returns whether `user` needs a mask.
fn check_mask(mask: Option<&Instruction>, user: &Instruction) -> Result<bool, Violation> {
    let (register, bits, violation) = match (user.form, user.base) {
        (Form::BranchIndirect { .. }, _) => (user.field(0, 4), CODE_MASK, TARGET_UNMASKED),
        (_, Some(base)) => (base, DATA_MASK, BASE_UNMASKED),
        _ => return Ok(false),
    };
    let is_paired = mask.is_some_and(|mask| mask.clears(register, bits) && !mask.sets_flags && covers(mask, user));
    if is_paired { Ok(true) } else { Err(violation) }
}

//! Finds what one A32 word does, and applies the rules that need no neighbour.

use super::rows::{Form, ROWS, Row};
use crate::{Violation, violation};

pub const SP: u32 = 13;
pub const ALWAYS: u32 = 14;
const THREAD: u32 = 9;
const PC: u32 = 15;

const TWO_REGISTERS: Violation = violation("1", "an address may not be the sum of two registers");
const NOT_LISTED: Violation = violation("4", "it is not among the allowed instructions");
const UNPREDICTABLE: Violation = violation("4", "the architecture leaves its effect unpredictable");
const STORES_AT_PC: Violation = violation("6", "a store may not be relative to pc");
const WRITES_PC: Violation = violation("7", "only a branch may write pc");
const USES_THREAD: Violation = violation("9", "r9 may appear only in `ldr rD, [r9]` and `ldr rD, [r9, #4]`");

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub word: u32,
    pub form: Form,
    pub condition: u32,
    /// It is known only for instructions that write a general register too, as only those can start a pair.
    pub sets_flags: bool,
    /// Sets of registers. `writes` leaves out a constant writeback to `sp`, which the guards make harmless.
    pub writes: u16,
    reads: u16,
    /// The base register of an access that needs a mask.
    pub base: Option<u32>,
}

pub fn find_row(word: u32) -> Option<&'static Row> {
    ROWS.iter().find(|row| word & row.fixed == row.ones && !(row.is_conditional && word >> 28 == 15))
}

pub fn decode(word: u32) -> Result<Instruction, Violation> {
    let row = find_row(word).filter(|row| row.form != Form::Forbidden).ok_or(NOT_LISTED)?;
    let (writes, reads) = (registers(word, row.written), registers(word, row.read));
    let is_double = word >> 8 & 1 != 0;
    refuse_if(is_double && word & row.high != 0, NOT_LISTED)?;
    refuse_if(reads >> PC != 0 || writes.count_ones() * 4 != row.written.count_ones(), UNPREDICTABLE)?;
    let mut instruction = Instruction {
        word,
        form: row.form,
        condition: (word >> 28).min(ALWAYS),
        sets_flags: word & row.sets_flags != 0,
        writes,
        reads: reads | registers(word, row.read_or_pc),
        base: None,
    };
    instruction.complete()?;
    refuse_if(instruction.writes >> PC != 0, WRITES_PC)?;
    refuse_if((instruction.writes | instruction.reads) >> THREAD & 1 != 0, USES_THREAD)?;
    Ok(instruction)
}

/// The registers in those fields of `word` that `fields` covers.
fn registers(word: u32, fields: u32) -> u16 {
    let used = [0, 8, 12, 16].into_iter().filter(|shift| fields >> shift & 1 != 0);
    used.fold(0, |set, shift| set | 1 << (word >> shift & 15))
}

fn refuse_if(is_broken: bool, violation: Violation) -> Result<(), Violation> {
    if is_broken { Err(violation) } else { Ok(()) }
}

impl Instruction {
    pub fn field(&self, shift: u32, bits: u32) -> u32 {
        self.word >> shift & ((1 << bits) - 1)
    }

    fn bit(&self, shift: u32) -> bool {
        self.field(shift, 1) != 0
    }

    /// Whether it leaves all of `bits` clear in `register`.
    pub fn clears(&self, register: u32, bits: u32) -> bool {
        let immediate = self.field(0, 8).rotate_right(2 * self.field(8, 4));
        self.form == Form::Mask && self.field(12, 4) == register && immediate & bits == bits
    }

    fn complete(&mut self) -> Result<(), Violation> {
        let (is_load, writes_back) = (self.bit(20), self.bit(21));
        match self.form {
            Form::Extract => refuse_if(self.field(7, 5) + self.field(16, 5) > 31, UNPREDICTABLE),
            Form::Insert => refuse_if(self.field(16, 5) < self.field(7, 5), UNPREDICTABLE),
            Form::TwoSingles => refuse_if(self.field(0, 4) == 15 && self.bit(5), UNPREDICTABLE),
            Form::Transfer { is_load, is_pair, by_register } => self.transfer(is_load, is_pair, by_register),
            Form::Exclusive { is_load, is_pair } => {
                if is_pair {
                    self.add_second_register(self.field(if is_load { 12 } else { 0 }, 4), is_load)?;
                }
                refuse_if(!is_load && self.writes & self.reads != 0, UNPREDICTABLE)?;
                self.access(is_load, false)
            }
            Form::Multiple => {
                let list = self.word as u16;
                let has_base = list >> self.field(16, 4) & 1 != 0;
                refuse_if(list == 0 || writes_back && has_base || !is_load && list >> PC != 0, UNPREDICTABLE)?;
                *if is_load { &mut self.writes } else { &mut self.reads } |= list;
                self.access(is_load, writes_back)
            }
            Form::FloatMultiple => {
                let (words, is_double) = (self.field(0, 8), self.bit(8));
                let first_word = 2 * self.field(12, 4) + self.field(22, 1);
                refuse_if(words == 0 || first_word + words > 32 || is_double && words % 2 != 0, UNPREDICTABLE)?;
                self.access(is_load, writes_back)
            }
            Form::FloatTransfer | Form::Preload => self.access(is_load, false),
            _ => Ok(()),
        }
    }

    fn transfer(&mut self, is_load: bool, is_pair: bool, by_register: bool) -> Result<(), Violation> {
        const LOADS_THREAD_POINTER: (u32, u32) = (0x0fff_0ffb, 0x0599_0000);
        let (base, first, offset) = (self.field(16, 4), self.field(12, 4), self.field(0, 4));
        if self.word & LOADS_THREAD_POINTER.0 == LOADS_THREAD_POINTER.1 {
            self.reads = 0;
            return Ok(());
        }
        let is_post_indexed = !self.bit(24);
        // That is `ldrt` and its kin.
        refuse_if(is_post_indexed && self.bit(21), NOT_LISTED)?;
        refuse_if(by_register && !is_post_indexed, TWO_REGISTERS)?;
        if is_pair {
            self.add_second_register(first, is_load)?;
        }
        let moved = if is_pair { 3 << first } else { 1 << first };
        let writes_back = is_post_indexed || self.bit(21);
        refuse_if(writes_back && moved >> base & 1 != 0, UNPREDICTABLE)?;
        if by_register {
            refuse_if(offset == base || is_pair && is_load && moved >> offset & 1 != 0, UNPREDICTABLE)?;
            self.writes |= 1 << base;
        }
        self.access(is_load, writes_back)
    }

    fn add_second_register(&mut self, first: u32, is_load: bool) -> Result<(), Violation> {
        refuse_if(!first.is_multiple_of(2) || first + 1 == PC, UNPREDICTABLE)?;
        *if is_load { &mut self.writes } else { &mut self.reads } |= 2 << first;
        Ok(())
    }

    fn access(&mut self, is_load: bool, writes_back: bool) -> Result<(), Violation> {
        let base = self.field(16, 4);
        refuse_if(base == PC && !is_load, STORES_AT_PC)?;
        self.writes |= u16::from(writes_back && base != SP) << base;
        self.base = Some(base).filter(|&base| base != SP && base != PC);
        Ok(())
    }
}

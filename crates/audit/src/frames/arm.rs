//! Turns A32 code into effects: core instructions by way of their steps, and those of VFP directly (chapter A7 of the
//! ARMv7-A manual). Advanced SIMD is not decoded.

use std::collections::BTreeSet;

use super::effect::{Address, Code, Convention, Effect, Operand, Reg, Transfer, regs, span};
use crate::step::{Operation, Source, Step, TEMPORARIES};

const SP: Reg = 13;
const LR: Reg = 14;
const PC: Reg = 15;
/// `s0` to `s31`.
const SINGLES: Reg = 20;
/// `d16` to `d31`. No wipe of these is recognised.
const OTHER: Reg = 52;

const ALWAYS: u32 = 14;
const NOT_EQUAL: u32 = 1;

pub static CONVENTION: Convention = Convention {
    stack_pointer: SP,
    red_zone_bytes: 0,
    clobbered: span(0, 4) | regs(&[12, LR]) | span(SINGLES, 16),
    scratch: span(0, 4) | regs(&[12, OTHER]) | span(SINGLES, 16),
    arguments: span(0, 4) | span(SINGLES, 16),
    results: span(0, 2) | span(SINGLES, 8),
};

#[derive(Clone, Copy)]
struct Word(u32);

pub fn decode(code: &mut Code, bytes: &[u8]) {
    let words: Vec<Word> = bytes.as_chunks().0.iter().map(|&bytes| Word(u32::from_le_bytes(bytes))).collect();
    let (mut literals, mut sets_flags) = (BTreeSet::new(), Vec::new());
    for (&word, address) in words.iter().zip((code.start..).step_by(4)) {
        let steps: Vec<Step> = crate::arm::decode(&word.0.to_le_bytes(), address).into_iter().map(|it| it.1).collect();
        sets_flags.push(steps.iter().any(|step| matches!(step, Step::Compare(..) | Step::ForgetFlags | Step::Call(_))));
        let transfer = match (word.field(25, 3), word.field(9, 3)) {
            _ if literals.contains(&address) => Transfer::Trap,
            (1 | 2, _) if word.condition() > ALWAYS && word.field(24, 4) < 5 => Transfer::Unknown,
            (7, _) if word.has(24) => Transfer::Call(Operand::Unknown),
            (6 | 7, 5) => word.floating_point(code, address),
            _ => word.core(code, &steps),
        };
        literals.extend(word.literal(address).into_iter().flatten());
        code.end_inst(address, transfer);
    }
    for (index, word) in words.iter().enumerate().rev() {
        if word.condition() < ALWAYS && !matches!(code.insts[index].transfer, Transfer::Branch { .. }) {
            let shares = words.get(index + 1).is_some_and(|next| next.condition() == word.condition());
            let shared = (shares && !sets_flags[index]).then(|| code.insts[index + 1].skips_to).flatten();
            code.insts[index].skips_to = shared.or(Some(index + 1));
        }
    }
}

fn operand(source: Source) -> Operand {
    match source {
        Source::Reg(reg) => Operand::Reg(reg),
        Source::Number(number) => Operand::Number((number as i32).into()),
    }
}

fn at(source: Source) -> Address {
    Address::new(operand(source), 0)
}

impl Word {
    fn field(self, low: u32, width: u32) -> u32 {
        self.0 >> low & ((1 << width) - 1)
    }

    fn has(self, bit: u32) -> bool {
        self.field(bit, 1) == 1
    }

    fn reg(self, low: u32) -> Reg {
        self.field(low, 4) as Reg
    }

    fn condition(self) -> u32 {
        self.0 >> 28
    }

    /// The words further on in the code that an `ldr` or a `vldr` reads as data.
    fn literal(self, address: u64) -> Option<impl Iterator<Item = u64>> {
        let (offset, words) = match self.0 & 0x0fbf_0000 {
            0x059f_0000 => (self.field(0, 12), 1),
            0x0d9f_0000 => (4 * self.field(0, 8), 1 + usize::from(self.has(8))),
            _ => return None,
        };
        Some((address + 8 + u64::from(offset)..).step_by(4).take(words))
    }

    fn core(self, code: &mut Code, steps: &[Step]) -> Transfer {
        let is_data_processing = self.field(26, 2) == 0;
        if self.0 & 0x0ff0_0000 == 0x0340_0000 {
            code.push(Effect::SetTop(self.reg(12), (self.field(16, 4) << 12 | self.field(0, 12)) as i16));
            return Transfer::Next;
        }
        if self.0 & 0x0f50_0010 == 0x0710_0000 && self.has(23) && !self.has(21) && self.field(5, 2) == 0 {
            return self.indexed_load(code, steps);
        }
        self.unfollowed(code, steps);
        let mut transfer = if steps.is_empty() && self.0 == 0xe320_f000 { Transfer::Padding } else { Transfer::Next };
        for (position, &step) in steps.iter().enumerate() {
            match step {
                Step::Branch(_, target) if self.field(24, 4) == 10 => {
                    transfer = Transfer::Branch { target, if_not_equal: self.condition() == NOT_EQUAL };
                }
                Step::Jump(target) => transfer = Transfer::Jump(operand(target)),
                Step::Call(target) => transfer = Transfer::Call(operand(target)),
                Step::Return => transfer = Transfer::Return,
                Step::Trap => transfer = Transfer::Trap,
                Step::Compute(to, Operation::Add | Operation::Subtract, ..)
                    if is_data_processing && position + 1 == steps.len() && steps.contains(&Step::ForgetFlags) =>
                {
                    data(code, step);
                    code.push(Effect::Compare(Operand::Reg(to), Operand::Number(0)));
                }
                _ => data(code, step),
            }
        }
        if self.0 & 0x0e10_00d0 == 0x0010_00d0 {
            // The steps of a signed load give only its address.
            code.push(Effect::Load(None, at(Source::Reg(TEMPORARIES[0])), 1 + i64::from(self.field(5, 1))));
        }
        transfer
    }

    /// `ldr` with a scaled index, kept whole so that a table can be recognised.
    fn indexed_load(self, code: &mut Code, steps: &[Step]) -> Transfer {
        let base = steps.iter().find_map(|&step| match step {
            Step::Compute(_, Operation::Add, base, _) => Some(operand(base)),
            _ => None,
        });
        let scale = u8::try_from(1u32 << self.field(7, 5)).ok();
        let (Some(base), Some(scale)) = (base, scale) else { return Transfer::Unknown };
        code.push(Effect::Load(Some(self.reg(12)), Address { base, index: Some((self.reg(0), scale)), offset: 0 }, 4));
        if self.reg(12) == PC { Transfer::Jump(Operand::Reg(PC)) } else { Transfer::Next }
    }

    /// Steps tell only what an instruction overwrites, if they do not follow it. This adds what it reads and stores.
    fn unfollowed(self, code: &mut Code, steps: &[Step]) {
        if !steps.iter().any(|step| matches!(step, Step::Forget(_))) {
            return;
        }
        let is_extra = self.field(25, 3) == 0 && self.has(7) && self.has(4);
        let sources: &[u32] = match self.field(25, 3) {
            // Signed loads.
            0 if is_extra && self.field(5, 2) != 0 => &[],
            // Exclusive accesses.
            0 if is_extra && self.has(24) => &[0, 16],
            // Multiplications, with or without a sum.
            0 if is_extra => &[0, 8, 12][..2 + usize::from(self.has(21))],
            1 => &[16],
            3 if self.has(4) && self.field(23, 2) == 2 => &[0, 8, 12],
            _ => &[0, 16],
        };
        // A field may be part of a number instead, so the register does not count as read. `sp` is not an operand here.
        sources.iter().map(|&low| self.reg(low)).filter(|&reg| reg != SP).for_each(|reg| code.push(Effect::Lose(reg)));
        if is_extra && self.field(5, 2) == 0 && self.has(24) {
            let address = Address::new(Operand::Reg(self.reg(16)), 0);
            let bytes = [4, 8, 1, 2][self.field(21, 2) as usize];
            code.push(Effect::Load(None, address, bytes));
            (!self.has(20)).then(|| code.push(Effect::Store(Operand::Unknown, address, bytes)));
        }
    }

    /// The singles of the register whose number is four bits at `low` and one more at `extra`.
    fn singles(self, low: u32, extra: u32, is_double: bool) -> std::ops::Range<Reg> {
        match (is_double, self.has(extra)) {
            (true, true) => OTHER..OTHER + 1,
            (true, false) => SINGLES + 2 * self.reg(low)..SINGLES + 2 * self.reg(low) + 2,
            (false, odd) => {
                SINGLES + 2 * self.reg(low) + Reg::from(odd)..SINGLES + 2 * self.reg(low) + Reg::from(odd) + 1
            }
        }
    }

    fn floating_point(self, code: &mut Code, address: u64) -> Transfer {
        let (is_double, to_core) = (self.has(8), self.has(20));
        let mut exchange = |core: Reg, single: Reg| {
            let (to, from) = if to_core { (core, single) } else { (single, core) };
            code.push(Effect::Set(to, if single >= OTHER { Operand::Unknown } else { Operand::Reg(from) }));
        };
        match self.field(24, 4) {
            14 if !self.has(4) => self.compute(code),
            // `vmrs` and `vmsr`.
            14 if self.field(21, 3) == 7 => {
                (to_core && self.reg(12) != PC).then(|| code.push(Effect::Set(self.reg(12), Operand::Unknown)));
            }
            14 if self.field(21, 3) == 0 && !is_double => exchange(self.reg(12), self.singles(16, 7, false).start),
            14 => return Transfer::Unknown,
            _ if self.field(21, 4) == 2 => {
                let first = self.singles(0, 5, is_double).start;
                [(12, first), (16, (first + 1).min(OTHER))]
                    .into_iter()
                    .for_each(|(low, it)| exchange(self.reg(low), it));
            }
            _ => self.access(code, address),
        }
        Transfer::Next
    }

    fn compute(self, code: &mut Code) {
        let is_double = self.has(8);
        let unary = (self.field(20, 4) & 0b1011 == 0b1011).then(|| if self.has(6) { self.field(16, 4) } else { 16 });
        let result_is_double = match unary {
            // Comparisons.
            Some(4 | 5) => None,
            // Conversions between the sizes, to and from half precision, and to integers.
            Some(7) => Some(!is_double),
            Some(2 | 3 | 12 | 13) => Some(false),
            _ => Some(is_double),
        };
        let first = unary.is_none().then(|| self.singles(16, 7, is_double));
        let second =
            (!matches!(unary, Some(5 | 10 | 11 | 14..))).then(|| self.singles(0, 5, is_double && unary != Some(8)));
        let compared = result_is_double.is_none().then(|| self.singles(12, 22, is_double));
        [first, second, compared].into_iter().flatten().flatten().for_each(|reg| code.push(Effect::Use(reg)));
        let result = result_is_double.map(|is_double| self.singles(12, 22, is_double));
        result.into_iter().flatten().for_each(|reg| code.push(Effect::Set(reg, Operand::Unknown)));
    }

    /// `vldr`, `vstr`, `vldm` and `vstm`.
    fn access(self, code: &mut Code, address: u64) {
        let (bytes, first) = (4 * i64::from(self.field(0, 8)), self.singles(12, 22, self.has(8)).start);
        let moved = if self.has(23) { bytes } else { -bytes };
        let is_single = self.has(24) && !self.has(21);
        let (start, words) = if is_single { (moved, 1 + self.field(8, 1)) } else { (moved.min(0), self.field(0, 8)) };
        let base = if self.reg(16) == PC { Operand::Number(address as i64 + 8) } else { Operand::Reg(self.reg(16)) };
        for word in 0..words {
            let reg = first.saturating_add(word as Reg).min(OTHER);
            let place = Address::new(base, start + 4 * i64::from(word));
            code.push(if self.has(20) {
                Effect::Load(Some(reg), place, 4)
            } else {
                Effect::Store(Operand::Reg(reg), place, 4)
            });
        }
        if self.has(21) {
            code.push(Effect::Add(self.reg(16), Address::new(base, moved)));
        }
    }
}

fn data(code: &mut Code, step: Step) {
    match step {
        Step::Move(to, from) | Step::Compute(to, Operation::ShiftLeft, from, Source::Number(0)) => {
            code.push(Effect::Set(to, operand(from)));
        }
        Step::Compute(to, Operation::Add, base, Source::Reg(index)) => {
            code.push(Effect::Add(to, Address { index: Some((index, 1)), ..at(base) }));
        }
        Step::Compute(to, Operation::Add, base, Source::Number(number)) => {
            code.push(Effect::Add(to, Address::new(operand(base), (number as i32).into())));
        }
        Step::Compute(to, Operation::Subtract, lhs, rhs) => code.push(Effect::Subtract(to, operand(lhs), operand(rhs))),
        Step::Compute(to, _, lhs, rhs) => {
            for source in [lhs, rhs] {
                if let Source::Reg(reg) = source {
                    code.push(Effect::Use(reg));
                }
            }
            code.push(Effect::Set(to, Operand::Unknown));
        }
        Step::Load { to, address, bytes, .. } => code.push(Effect::Load(Some(to), at(address), bytes.into())),
        Step::Store { from, address, bytes } => {
            code.push(Effect::Store(from.map_or(Operand::Unknown, Operand::Reg), at(address), bytes.into()));
        }
        Step::Forget(reg) => code.push(Effect::Set(reg, Operand::Unknown)),
        Step::Compare(lhs, rhs) => code.push(Effect::Compare(operand(lhs), operand(rhs))),
        Step::ForgetFlags => code.push(Effect::Compare(Operand::Unknown, Operand::Unknown)),
        Step::Lose(reg) => code.push(Effect::Use(reg)),
        Step::StoreAnywhere => code.push(Effect::Store(Operand::Unknown, Address::new(Operand::Unknown, 0), 1)),
        Step::Branch(..) | Step::Jump(_) | Step::Call(_) | Step::Return | Step::Trap => {}
    }
}

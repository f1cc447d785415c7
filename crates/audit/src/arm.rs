//! Turns A32 code into steps. The groups of encodings are those of chapter A5 of the ARMv7-A manual.

use crate::step::{Condition, Convention, NOTHING, Operation, Placed, Reg, Source, Step, TEMPORARIES};

const LR: Reg = 14;
const PC: Reg = 15;
const ALWAYS: u32 = 14;
const NOP: u32 = 0xe320_f000;

pub static CONVENTION: Convention = Convention {
    stack_pointer: 13,
    frame_pointer: None,
    check_arguments: [0, 1],
    arguments: [0, 1],
    result: 0,
    clobbered: &[0, 1, 2, 3, 12, LR],
    clobbered_by_check: &[0, 1, 2, 3, 12, LR],
};

pub fn decode(code: &[u8], address: u64) -> Vec<Placed> {
    let words = code.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
    let mut insts: Vec<_> = (0..).zip(words).map(|(index, word)| Translator::run(word, address + 4 * index)).collect();
    // An instruction that is skipped skips the following ones with its condition too, since it leaves the flags alone.
    let mut next = None;
    for inst in insts.iter_mut().rev() {
        let (condition, after) = (inst.word >> 28, inst.address + 4);
        let resumes_at = next.filter(|&(other, _)| other == condition).map_or(after, |(_, address)| address);
        next = Some((condition, resumes_at));
        if condition < ALWAYS && !inst.steps.is_empty() {
            use Condition::*;
            let known = [Equal, NotEqual, AboveOrEqual, Below, Other, Other, Other, Other, Above, BelowOrEqual];
            let condition = known.get(condition as usize).copied().unwrap_or(Other);
            match inst.steps[..] {
                [Step::Jump(Source::Number(target))] => inst.steps[0] = Step::Branch(condition, target),
                _ => inst.steps.insert(0, Step::Branch(condition.inverse(), resumes_at)),
            }
        }
    }
    insts.into_iter().flat_map(|inst| inst.steps.into_iter().map(move |step| (inst.address, step))).collect()
}

struct Translator {
    word: u32,
    address: u64,
    steps: Vec<Step>,
}

impl Translator {
    fn run(word: u32, address: u64) -> Self {
        let mut this = Self { word, address, steps: Vec::new() };
        match (this.field(25, 3), this.has(4)) {
            _ if word >> 28 == 15 => this.unconditional(),
            (0, true) if this.has(7) => this.multiply_or_odd_access(),
            (0 | 1, _) if this.field(23, 2) == 2 && !this.has(20) => this.miscellaneous(),
            (0 | 1, _) => this.data_processing(),
            (3, true) => this.media(),
            (2 | 3, _) => this.word_or_byte_access(),
            (4, _) => this.list_access(),
            (5, _) if this.has(24) => this.steps.push(Step::Call(this.branch_target())),
            (5, _) => this.steps.push(Step::Jump(this.branch_target())),
            _ => this.coprocessor(),
        }
        this.steps.extend((this.steps.is_empty() && word != NOP).then_some(NOTHING));
        this
    }

    fn field(&self, low: u32, width: u32) -> u32 {
        self.word >> low & ((1 << width) - 1)
    }

    fn has(&self, bit: u32) -> bool {
        self.field(bit, 1) == 1
    }

    fn reg(&self, low: u32) -> Reg {
        self.field(low, 4) as Reg
    }

    fn read(&self, low: u32) -> Source {
        if self.reg(low) == PC { Source::Number(self.address + 8) } else { Source::Reg(self.reg(low)) }
    }

    fn forget(&mut self, regs: &[Reg]) {
        self.steps.extend(regs.iter().map(|&reg| Step::Forget(reg & 15)));
    }

    fn compute(&mut self, to: Reg, operation: Operation, lhs: Source, rhs: Source) -> Source {
        self.steps.push(Step::Compute(to, operation, lhs, rhs));
        Source::Reg(to)
    }

    fn branch_target(&self) -> Source {
        Source::Number((self.address + 8).wrapping_add_signed(i64::from((self.word << 8) as i32 >> 6)))
    }

    fn unconditional(&mut self) {
        if self.field(25, 3) == 5 {
            self.steps.push(Step::Call(self.branch_target()));
        } else if self.field(24, 4) == 4 && !self.has(20) {
            // The loads and stores of Advanced SIMD.
            self.steps.extend((!self.has(21)).then(|| Step::Store { from: None, address: self.read(16), bytes: 32 }));
            self.steps.extend((self.reg(0) != PC).then(|| Step::Forget(self.reg(16))));
        }
    }

    fn shifted_register(&mut self) -> Source {
        let to = TEMPORARIES[1];
        let count = if self.has(4) { self.read(8) } else { Source::Number(self.field(7, 5).into()) };
        let operation = match (self.field(5, 2), count) {
            (0, Source::Number(_)) => Operation::ShiftLeft,
            (1, Source::Number(1..)) => Operation::ShiftRight,
            (3, Source::Number(1..) | Source::Reg(_)) => Operation::RotateRight,
            // Unlike a step, a shift by a register does not wrap at 32. A check has masked the count.
            (1, Source::Reg(_)) => Operation::ShiftRight,
            _ => {
                self.steps.push(Step::Forget(to));
                return Source::Reg(to);
            }
        };
        self.compute(to, operation, self.read(0), count)
    }

    fn data_processing(&mut self) {
        use Operation::*;
        let (to, lhs, opcode) = (self.reg(12), self.read(16), self.field(21, 4));
        let number = self.field(0, 8).rotate_right(2 * self.field(8, 4));
        let rhs = if self.has(25) { Source::Number(number.into()) } else { self.shifted_register() };
        self.steps.extend(self.has(20).then_some(Step::ForgetFlags));
        let step = match opcode {
            0 => Step::Compute(to, And, lhs, rhs),
            2 => Step::Compute(to, Subtract, lhs, rhs),
            3 => Step::Compute(to, Subtract, rhs, lhs),
            4 => Step::Compute(to, Add, lhs, rhs),
            8 => Step::Compare(self.compute(TEMPORARIES[0], And, lhs, rhs), Source::Number(0)),
            9 | 11 => return,
            10 => Step::Compare(lhs, rhs),
            12 => Step::Compute(to, Or, lhs, rhs),
            13 if to == PC && self.field(0, 12) == u32::from(LR) && !self.has(25) => {
                return self.steps.push(Step::Return);
            }
            13 => Step::Move(to, rhs),
            15 => Step::Compute(to, Subtract, Source::Number(u32::MAX.into()), rhs),
            _ => Step::Forget(to),
        };
        self.steps.push(step);
        self.steps.extend((to == PC && !matches!(step, Step::Compare(..))).then_some(Step::Jump(Source::Reg(PC))));
    }

    fn miscellaneous(&mut self) {
        let (to, half) = (self.reg(12), u64::from(self.field(16, 4) << 12 | self.field(0, 12)));
        match (self.has(25), self.field(21, 2), self.field(4, 4)) {
            (true, 0, _) => self.steps.push(Step::Move(to, Source::Number(half))),
            (true, 2, _) => {
                let low = self.compute(to, Operation::And, Source::Reg(to), Source::Number(0xffff));
                self.compute(to, Operation::Or, low, Source::Number(half << 16));
            }
            // The hints.
            (true, _, _) if self.field(16, 4) == 0 => {}
            (true, _, _) | (false, 1 | 3, 0) => self.steps.push(Step::ForgetFlags),
            (false, 1, 1) if self.reg(0) == LR => self.steps.push(Step::Return),
            (false, 1, 1) => self.steps.push(Step::Jump(self.read(0))),
            (false, 1, 3) => self.steps.push(Step::Call(self.read(0))),
            (false, 1, 7) => self.steps.push(Step::Trap),
            (false, _, 8..) => self.forget(&[self.reg(16), to]),
            _ => self.forget(&[to]),
        }
    }

    fn multiply_or_odd_access(&mut self) {
        let data = self.reg(12);
        match (self.field(5, 2), self.has(20)) {
            // Exclusive accesses, which write a pair if they load two words.
            (0, is_load) if self.has(24) => {
                self.steps.extend(
                    (!is_load).then_some([Step::Lose(self.reg(16)), Step::StoreAnywhere]).into_iter().flatten(),
                );
                self.forget(&[data, data + Reg::from(is_load && self.field(21, 2) == 1)]);
            }
            (0, sets_flags) => {
                self.forget(&[self.reg(16), if self.has(23) || self.field(21, 2) == 2 { data } else { self.reg(16) }]);
                self.steps.extend(sets_flags.then_some(Step::ForgetFlags));
            }
            (kind, is_load) => {
                let number = Source::Number((self.field(8, 4) << 4 | self.field(0, 4)).into());
                let offset = if self.has(22) { number } else { self.read(0) };
                self.access(offset, |this, address| match (kind, is_load) {
                    (1, _) => this.transfer(data, address, 2, is_load),
                    (_, true) => this.forget(&[data]),
                    _ => this.transfer_words([data, (data + 1) & 15].into_iter(), address, kind == 2),
                });
            }
        }
    }

    fn word_or_byte_access(&mut self) {
        let offset = if self.has(25) { self.shifted_register() } else { Source::Number(self.field(0, 12).into()) };
        let (data, bytes, is_load) = (self.reg(12), if self.has(22) { 1 } else { 4 }, self.has(20));
        self.access(offset, |this, address| this.transfer(data, address, bytes, is_load));
        if is_load && data == PC {
            self.leave();
        }
    }

    /// `pc` has been loaded. From the stack, that is a return.
    fn leave(&mut self) {
        self.steps.push(if self.reg(16) == CONVENTION.stack_pointer {
            Step::Return
        } else {
            Step::Jump(Source::Reg(PC))
        });
    }

    /// Forms the address, before or after the offset, and writes the base back if that is asked for.
    fn access(&mut self, offset: Source, transfer: impl FnOnce(&mut Self, Source)) {
        let [address, _, moved] = TEMPORARIES;
        let moved =
            self.compute(moved, if self.has(23) { Operation::Add } else { Operation::Subtract }, self.read(16), offset);
        self.steps.push(Step::Move(address, if self.has(24) { moved } else { self.read(16) }));
        self.steps.extend((!self.has(24) || self.has(21)).then(|| Step::Move(self.reg(16), moved)));
        transfer(self, Source::Reg(address));
    }

    fn transfer(&mut self, reg: Reg, address: Source, bytes: u8, is_load: bool) {
        let load = Step::Load { to: reg, address, bytes, is_signed: false };
        self.steps.push(if is_load { load } else { Step::Store { from: Some(reg), address, bytes } });
    }

    fn transfer_words(&mut self, regs: impl Iterator<Item = Reg>, mut address: Source, is_load: bool) {
        for reg in regs {
            self.transfer(reg, address, 4, is_load);
            address = self.compute(TEMPORARIES[0], Operation::Add, address, Source::Number(4));
        }
    }

    /// The lowest address of a block that lies above or below the base, which is written back if that is asked for.
    fn block(&mut self, bytes: u64, skips_word: bool) -> Source {
        let (size, word) = (if self.has(23) { bytes } else { bytes.wrapping_neg() }, if skips_word { 4 } else { 0 });
        let lowest = if self.has(23) { word } else { size.wrapping_add(word) };
        let address = self.compute(TEMPORARIES[0], Operation::Add, self.read(16), Source::Number(lowest));
        if self.has(21) {
            self.compute(self.reg(16), Operation::Add, self.read(16), Source::Number(size));
        }
        address
    }

    fn list_access(&mut self) {
        let list = self.field(0, 16);
        let address = self.block(4 * u64::from(list.count_ones()), self.has(23) == self.has(24));
        self.transfer_words((0..16).filter(|reg| list >> reg & 1 == 1), address, self.has(20));
        if self.has(20) && self.has(PC.into()) {
            self.leave();
        }
    }

    fn media(&mut self) {
        let (low, high) = (self.reg(12), self.reg(16));
        match self.field(20, 5) {
            31 if self.field(5, 3) == 7 => self.steps.push(Step::Trap),
            // `ubfx`
            30 | 31 if self.field(5, 2) == 2 => {
                self.extract(low, Operation::ShiftRight, self.field(7, 5), self.field(16, 5) + 1);
            }
            // `uxtb` and `uxth`
            kind @ (14 | 15) if high == PC && self.field(5, 3) == 3 => {
                self.extract(low, Operation::RotateRight, 8 * self.field(10, 2), 8 << (kind - 14));
            }
            20 => self.forget(&[low, high]),
            16..=24 => self.forget(&[high]),
            _ => self.forget(&[low]),
        }
    }

    fn extract(&mut self, to: Reg, shift: Operation, lowest_bit: u32, bits: u32) {
        let shifted = self.compute(to, shift, self.read(0), Source::Number(lowest_bit.into()));
        self.compute(to, Operation::And, shifted, Source::Number((1 << bits) - 1));
    }

    fn coprocessor(&mut self) {
        let (is_load, bytes) = (self.has(20), 4 * u64::from(self.field(0, 8)));
        match self.field(24, 4) {
            15 => self.steps.extend([Step::StoreAnywhere, Step::Forget(0)]),
            14 if is_load && self.has(4) && self.reg(12) == PC => self.steps.push(Step::ForgetFlags),
            14 if is_load && self.has(4) => self.forget(&[self.reg(12)]),
            14 => {}
            _ if self.field(21, 4) == 2 => self.forget(&[self.reg(12), self.reg(16)][..if is_load { 2 } else { 0 }]),
            _ => {
                let is_single = self.has(24) && !self.has(21);
                let mut address = self.block(bytes, false);
                if is_single && self.has(23) {
                    address = self.compute(TEMPORARIES[0], Operation::Add, address, Source::Number(bytes));
                }
                let bytes = if is_single { 4 << self.field(8, 1) } else { bytes.min(u8::MAX.into()) as u8 };
                self.steps.extend((!is_load).then_some(Step::Store { from: None, address, bytes }));
            }
        }
    }
}

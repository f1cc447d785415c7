//! What is known at a point of a function. Places on the stack count from the stack pointer at the entry.

use std::ops::Range;

use super::bytes::Bytes;
use super::effect::{Address, Convention, Effect, Operand, REG_COUNT, Reg, Regs};

/// All that could be part of a frame, however deep it turns out to be.
pub const FRAME: Range<i64> = i64::MIN..0;

/// Larger numbers and offsets count as unknown, so sums neither overflow here nor wrap on the machine unnoticed.
const LARGEST: u64 = 1 << 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Number(i64),
    Stack(i64),
    /// Perhaps an address in the frame, which has not been used yet.
    Vague,
    /// Loaded from the table at this address.
    Entry(u64),
    /// An entry plus the address of its table.
    RelativeEntry(u64),
    /// It leads into the frame only if that is exposed.
    Unknown,
}

pub const ZERO: Value = Value::Number(0);

impl Value {
    /// The end of the frame counts, since code may go down from there.
    fn is_in_frame(self) -> bool {
        matches!(self, Self::Vague | Self::Stack(..=0))
    }

    pub fn plus(self, amount: i64) -> Self {
        let moved = |number: i64| number.checked_add(amount).filter(|sum| sum.unsigned_abs() < LARGEST);
        match self {
            Self::Number(number) => moved(number).map_or(Self::Unknown, Self::Number),
            Self::Stack(offset) => moved(offset).map_or(Self::Vague, Self::Stack),
            _ if amount == 0 || self == Self::Vague => self,
            _ => Self::Unknown,
        }
    }

    fn join(self, other: Self) -> Self {
        match self {
            _ if self == other => self,
            _ if self.is_in_frame() || other.is_in_frame() => Self::Vague,
            _ => Self::Unknown,
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct State {
    pub values: [Value; REG_COUNT],
    /// Registers that may hold something that this function has used.
    pub dirty_regs: Regs,
    /// Those that are dirty only if one of `callees` does not wipe them.
    pub lent_regs: Regs,
    /// A bit for each function of this file that may have been called. Several may share one.
    pub callees: u128,
    /// Bytes that may still be as earlier calls left them.
    pub stale: Bytes,
    /// Bytes that this function may have set to something other than zero.
    pub dirty: Bytes,
    /// Bytes that a store through an unknown address may have set since, if they are part of the frame.
    pub reachable: Bytes,
    /// Whether an address in the frame may be where the analysis does not follow it.
    pub is_exposed: bool,
}

/// What an effect did that the verdicts depend on.
#[derive(Clone, Copy)]
pub enum Access {
    Load(i64, i64),
    Store {
        offset: i64,
        bytes: i64,
        is_zero: bool,
    },
    /// A load that may be of any byte of the frame.
    LoadAnywhere,
}

impl State {
    pub fn at_entry(convention: &Convention) -> Self {
        let (dirty_regs, lent_regs, callees, stale, dirty, reachable, is_exposed) = Default::default();
        let values = [Value::Unknown; REG_COUNT];
        let mut state = Self { values, dirty_regs, lent_regs, callees, stale, dirty, reachable, is_exposed };
        state.values[usize::from(convention.stack_pointer)] = Value::Stack(0);
        state.stale.insert(FRAME);
        state
    }

    /// Adds what another path brings, and says whether that was anything new.
    pub fn join(&mut self, other: &Self) -> bool {
        let old = self.clone();
        self.values.iter_mut().zip(other.values).for_each(|(value, other)| *value = value.join(other));
        self.dirty_regs |= other.dirty_regs;
        self.lent_regs |= other.lent_regs;
        self.callees |= other.callees;
        self.stale.unite(&other.stale);
        self.dirty.unite(&other.dirty);
        self.reachable.unite(&other.reachable);
        self.is_exposed |= other.is_exposed;
        *self != old
    }

    pub fn peek(&self, operand: Operand) -> Value {
        match operand {
            Operand::Reg(reg) => self.values[usize::from(reg)],
            Operand::Number(number) => ZERO.plus(number),
            Operand::Unknown => Value::Unknown,
        }
    }

    /// An argument becomes the function's to wipe when it is read.
    pub fn read(&mut self, operand: Operand) -> Value {
        let value = self.peek(operand);
        if let Operand::Reg(reg) = operand {
            self.dirty_regs |= Regs::from(value != ZERO) << reg;
        }
        value
    }

    fn set(&mut self, reg: Reg, value: Value) {
        self.values[usize::from(reg)] = value;
        self.dirty_regs = self.dirty_regs & !(1 << reg) | Regs::from(value != ZERO) << reg;
        self.lent_regs &= !(1 << reg);
    }

    /// The value goes where the analysis does not follow it.
    pub fn lose(&mut self, value: Value) {
        self.is_exposed |= value.is_in_frame();
    }

    /// Something has been written through a pointer that the analysis does not follow.
    pub fn write_anywhere(&mut self) {
        if self.is_exposed {
            self.reachable.insert(FRAME);
        }
    }

    /// The base plus the offset, and the whole address.
    fn address(&mut self, address: Address) -> [Value; 2] {
        let base = self.read(address.base).plus(address.offset);
        let Some((index, scale)) = address.index else { return [base; 2] };
        let whole = match (base, self.read(Operand::Reg(index))) {
            (Value::Entry(table), Value::Number(it)) | (Value::Number(it), Value::Entry(table))
                if it as u64 == table && scale == 1 =>
            {
                Value::RelativeEntry(table)
            }
            (_, Value::Number(number)) => base.plus(number * i64::from(scale)),
            (Value::Number(number), index @ Value::Stack(_)) if scale == 1 => index.plus(number),
            (_, index) if base.is_in_frame() || index.is_in_frame() => Value::Vague,
            _ => Value::Unknown,
        };
        [base, whole]
    }

    /// The place on the stack that the address in an effect starts from.
    pub fn place_of(&self, effect: Effect) -> Option<i64> {
        let (Effect::Add(_, address) | Effect::Load(_, address, _) | Effect::Store(_, address, _)) = effect else {
            return None;
        };
        if let Value::Stack(offset) = self.peek(address.base).plus(address.offset) { Some(offset) } else { None }
    }

    pub fn apply(&mut self, effect: Effect) -> Option<Access> {
        let (reg, value) = match effect {
            Effect::Set(reg, operand) => (reg, self.read(operand)),
            Effect::Add(reg, address) => (reg, self.address(address)[1]),
            Effect::Subtract(reg, lhs, rhs) => match (self.read(lhs), self.read(rhs)) {
                (lhs, Value::Number(number)) => (reg, lhs.plus(-number)),
                (lhs, rhs) => (reg, if lhs.is_in_frame() || rhs.is_in_frame() { Value::Vague } else { Value::Unknown }),
            },
            Effect::Narrow(reg) => match self.peek(Operand::Reg(reg)) {
                Value::Number(number) => (reg, Value::Number((number as u32).into())),
                value => (reg, value.join(Value::Unknown)),
            },
            Effect::SetTop(reg, top) => match self.peek(Operand::Reg(reg)) {
                Value::Number(number) => (reg, Value::Number(i64::from(top) << 16 | number & 0xffff)),
                value => (reg, value.join(Value::Unknown)),
            },
            Effect::Use(reg) | Effect::Lose(reg) => {
                let operand = Operand::Reg(reg);
                let value = if let Effect::Use(_) = effect { self.read(operand) } else { self.peek(operand) };
                self.lose(value);
                return None;
            }
            Effect::Compare(lhs, rhs) => {
                _ = [lhs, rhs].map(|operand| self.read(operand));
                return None;
            }
            Effect::Load(to, address, bytes) => return self.load(to, address, bytes),
            Effect::Store(from, address, bytes) => return self.store(from, address, bytes),
        };
        self.set(reg, value);
        None
    }

    fn load(&mut self, to: Option<Reg>, address: Address, bytes: i64) -> Option<Access> {
        let [base, whole] = self.address(address);
        if let Some(to) = to {
            let table = if let (Value::Number(table), Some(_)) = (base, address.index) { Some(table) } else { None };
            self.set(to, table.map_or(Value::Unknown, |table| Value::Entry(table as u64)));
        }
        match whole {
            Value::Stack(offset) => Some(Access::Load(offset, bytes)),
            Value::Number(_) => None,
            _ => (self.is_exposed || whole == Value::Vague).then_some(Access::LoadAnywhere),
        }
    }

    fn store(&mut self, from: Operand, address: Address, bytes: i64) -> Option<Access> {
        let (value, [_, whole]) = (self.read(from), self.address(address));
        self.lose(value);
        match whole {
            Value::Stack(offset) => {
                self.write(offset..offset + bytes, value == ZERO);
                return Some(Access::Store { offset, bytes, is_zero: value == ZERO });
            }
            _ if value == ZERO => {}
            Value::Number(_) => {}
            Value::Vague => self.reachable.insert(FRAME),
            _ => self.write_anywhere(),
        }
        None
    }

    pub fn write(&mut self, range: Range<i64>, is_zero: bool) {
        self.stale.remove(range.clone());
        self.reachable.remove(range.clone());
        if is_zero { self.dirty.remove(range) } else { self.dirty.insert(range) }
    }
}

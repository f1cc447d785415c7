//! The inner loop: runs steps for as long as their shortcuts apply.
//!
//! A shortcut never makes poison and never finds fault. It declines whenever an operand is undefined or a rule is
//! broken, and may decline at any other time. Tests hold each one to the full definition.

use std::cmp::Ordering;

use palisade_ir::{BinaryOp, CastOp, Flags, IntPredicate};

use crate::code::{Code, Register, Step, Three, Transfer};
use crate::memory::{Memory, Use};
use crate::word::{Identity, Pointer, Word, sign_extend};

/// Runs from step `pc`, and returns the step that it cannot do. Each jump uses up fuel, and the last one ends the run.
pub fn run(code: &Code, registers: &mut [Word], memory: &mut Memory, mut pc: usize, fuel: &mut u32) -> usize {
    let (steps, mut frame, mut left) = (&code.steps[..], Registers(registers), *fuel);
    while left != 0 {
        let target = match steps[pc] {
            Step::Jump { target } => Some(target),
            Step::Branch { condition, then, otherwise } => {
                frame.defined(condition).map(|bit| if bit != 0 { then } else { otherwise })
            }
            Step::Switch { value, index } => frame.defined(value).and_then(|value| {
                let table = &code.switches[index as usize];
                let case = table.cases.binary_search_by_key(&value, |case| case.0);
                (table.value.len == 1).then(|| case.map_or(table.default, |case| table.cases[case].1))
            }),
            ref step => match frame.step(step, code, memory) {
                Some(()) => {
                    pc += 1;
                    continue;
                }
                None => None,
            },
        };
        let Some(target) = target else { break };
        (pc, left) = (target as usize, left - 1);
    }
    *fuel = left;
    pc
}

struct Registers<'r>(&'r mut [Word]);

impl Registers<'_> {
    #[inline(always)]
    fn step(&mut self, step: &Step, code: &Code, memory: &mut Memory) -> Option<()> {
        match *step {
            Step::Move { to, from } => self.set(to, self.get(from)),
            Step::MoveMany { to, from, count } => {
                self.0.copy_within(from as usize..(from + count) as usize, to as usize);
                Some(())
            }
            Step::Binary { op, flags, width, at } => self.apply(at, |a, b| binary(op, flags, width.into(), a, b)),
            Step::Compare { predicate, same_sign, width, at } => self.apply(at, |a, b| {
                let is_poison = same_sign && (a ^ b) >> (width - 1) != 0;
                (!is_poison).then(|| compare(predicate, width.into(), a, b).into())
            }),
            Step::Extreme { predicate, width, at } => {
                self.apply(at, |a, b| Some(if compare(predicate, width.into(), a, b) { a } else { b }))
            }
            Step::FloatBinary { op, width, at } => self.apply(at, |a, b| float_binary(op, width, a, b)),
            Step::FloatCompare { predicate, width, at } => self.apply(at, |a, b| {
                let outcome = match float(width, a).partial_cmp(&float(width, b))? {
                    Ordering::Equal => 1,
                    Ordering::Greater => 2,
                    Ordering::Less => 4,
                };
                Some((predicate as u8 & outcome != 0).into())
            }),
            Step::Cast { op, flags, from_width, to_width, to, from } => {
                let value = self.defined(from)?;
                if op == CastOp::PtrToInt {
                    memory.expose(Identity(self.get(from).tag));
                }
                self.set(to, Word::plain(cast(op, flags, from_width, to_width, value)?))
            }
            Step::Select { condition, at } => {
                self.set(at.to, self.get(if self.defined(condition)? != 0 { at.left } else { at.right }))
            }
            Step::Freeze { to, from } => self.defined(from).and_then(|_| self.set(to, self.get(from))),
            Step::Offset { flags, index_width, scale, at } => self.offset(flags, index_width, scale, at, memory),
            Step::Load(transfer) => self.load(transfer, memory),
            Step::LoadPointer(transfer) => {
                let word = *memory.quick_word(self.address(transfer)?, 8, Use::Read)?;
                (word.mask == 0 && (word.tag != 0 || word.bits == 0)).then(|| self.0[transfer.value as usize] = word)
            }
            Step::Store(transfer) => self.store(transfer, memory),
            Step::Promise { value, index } => {
                code.promises[index as usize].surely_holds(self.get(value), memory).then_some(())
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn get(&self, register: Register) -> Word {
        self.0[register as usize]
    }

    #[inline(always)]
    fn set(&mut self, register: Register, word: Word) -> Option<()> {
        self.0[register as usize] = word;
        Some(())
    }

    #[inline(always)]
    fn defined(&self, register: Register) -> Option<u64> {
        let word = &self.0[register as usize];
        (word.mask == 0).then_some(word.bits)
    }

    #[inline(always)]
    fn apply(&mut self, at: Three, operation: impl FnOnce(u64, u64) -> Option<u64>) -> Option<()> {
        self.set(at.to, Word::plain(operation(self.defined(at.left)?, self.defined(at.right)?)?))
    }

    #[inline(always)]
    fn offset(&mut self, flags: Flags, index_width: u8, scale: u32, at: Three, memory: &Memory) -> Option<()> {
        let (base, identity) = (self.defined(at.left)?, Identity(self.get(at.left).tag));
        let bytes = sign_extend(self.defined(at.right)?, index_width.into()).checked_mul(scale.into())?;
        let address = base.checked_add_signed(bytes)?;
        if flags.contains(Flags::NUW) && self.get(at.right).bits >> (index_width - 1) != 0 {
            return None;
        }
        if flags.contains(Flags::NUSW) {
            memory.object(identity).filter(|object| object.spans(base) && object.spans(address))?;
        }
        self.set(at.to, Pointer { address, identity }.into())
    }

    /// The address of a transfer, if it is aligned and the bytes are in one word.
    #[inline(always)]
    fn address(&self, transfer: Transfer) -> Option<Pointer> {
        let address = self.defined(transfer.pointer)?.wrapping_add(transfer.offset.into());
        let is_easy = address & u64::from(transfer.align_mask) == 0 && address % 8 + u64::from(transfer.bytes) <= 8;
        is_easy.then(|| Pointer { address, identity: Identity(self.get(transfer.pointer).tag) })
    }

    #[inline(always)]
    fn load(&mut self, transfer: Transfer, memory: &mut Memory) -> Option<()> {
        let pointer = self.address(transfer)?;
        let word = memory.quick_word(pointer, transfer.bytes.into(), Use::Read)?;
        let (shift, field) = (pointer.address % 8 * 8, ones(u32::from(transfer.bytes) * 8));
        if word.tag != 0 && (word.mask == 0 || word.mask >> shift & field != 0) {
            return None;
        }
        self.set(transfer.value, Word::plain(word.bits >> shift & field))
    }

    #[inline(always)]
    fn store(&mut self, transfer: Transfer, memory: &mut Memory) -> Option<()> {
        let (pointer, bits) = (self.address(transfer)?, self.defined(transfer.value)?);
        let word = memory.quick_word(pointer, transfer.bytes.into(), Use::Write)?;
        if transfer.bytes == 8 {
            *word = self.get(transfer.value);
            return Some(());
        }
        let shift = pointer.address % 8 * 8;
        let field = ones(u32::from(transfer.bytes) * 8) << shift;
        if word.tag != 0 {
            if word.mask == 0 {
                return None;
            }
            word.mask &= !field;
            word.tag = if word.mask == 0 { 0 } else { word.tag };
        }
        word.bits = word.bits & !field | bits << shift;
        Some(())
    }
}

/// A mask of 1 to 64 ones.
#[inline(always)]
const fn ones(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

#[inline(always)]
fn binary(op: BinaryOp, flags: Flags, width: u32, a: u64, b: u64) -> Option<u64> {
    let (signed_a, signed_b) = (sign_extend(a, width), sign_extend(b, width));
    let fits_signed = |value: Option<i64>| value.is_some_and(|value| sign_extend(value as u64, width) == value);
    let fits_unsigned = |value: Option<u64>| value.is_some_and(|value| value <= ones(width));
    let wrapping = |result: u64, signed: Option<i64>, unsigned: Option<u64>| {
        let keeps_nsw = !flags.contains(Flags::NSW) || fits_signed(signed);
        (keeps_nsw && (!flags.contains(Flags::NUW) || fits_unsigned(unsigned))).then_some(result)
    };
    let exact = |result: u64, lost: u64| (lost == 0 || !flags.contains(Flags::EXACT)).then_some(result);
    let amount = || (b < width.into()).then_some(b as u32);
    let quotient = || signed_a.checked_div(signed_b).filter(|&quotient| fits_signed(Some(quotient)));
    let result = match op {
        BinaryOp::Add => wrapping(a.wrapping_add(b), signed_a.checked_add(signed_b), a.checked_add(b)),
        BinaryOp::Sub => wrapping(a.wrapping_sub(b), signed_a.checked_sub(signed_b), a.checked_sub(b)),
        BinaryOp::Mul => wrapping(a.wrapping_mul(b), signed_a.checked_mul(signed_b), a.checked_mul(b)),
        BinaryOp::UDiv => exact(a.checked_div(b)?, a % b),
        BinaryOp::URem => a.checked_rem(b),
        BinaryOp::SDiv => exact(quotient()? as u64, (signed_a % signed_b) as u64),
        BinaryOp::SRem => quotient().map(|quotient| (signed_a - quotient * signed_b) as u64),
        BinaryOp::Shl => {
            let (result, signed) = (a << amount()?, signed_a << b);
            wrapping(result, (signed >> b == signed_a).then_some(signed), (result >> b == a).then_some(result))
        }
        BinaryOp::LShr => exact(a >> amount()?, a & !(u64::MAX << b)),
        BinaryOp::AShr => exact((signed_a >> amount()?) as u64, a & !(u64::MAX << b)),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => (a & b == 0 || !flags.contains(Flags::DISJOINT)).then_some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        _ => None,
    };
    Some(result? & ones(width))
}

#[inline(always)]
fn compare(predicate: IntPredicate, width: u32, a: u64, b: u64) -> bool {
    /// For each predicate, the orders in which it holds: 1 less, 2 equal, 4 greater.
    const ORDERS: [u8; 10] = [2, 5, 4, 6, 1, 3, 4, 6, 1, 3];
    let bias = u64::from(predicate.is_signed()) << (width - 1);
    ORDERS[predicate as usize] >> ((a ^ bias).cmp(&(b ^ bias)) as i8 + 1) & 1 != 0
}

#[inline(always)]
fn cast(op: CastOp, flags: Flags, from_width: u8, to_width: u8, value: u64) -> Option<u64> {
    let (signed, field) = (sign_extend(value, from_width.into()), ones(to_width.into()));
    if flags.contains(Flags::NNEG) && signed < 0 {
        return None;
    }
    match op {
        CastOp::ZExt | CastOp::PtrToInt => Some(value & field),
        CastOp::SExt => Some(signed as u64 & field),
        CastOp::Trunc => {
            let keeps_nsw = !flags.contains(Flags::NSW) || sign_extend(value, to_width.into()) == signed;
            (keeps_nsw && (!flags.contains(Flags::NUW) || value <= field)).then_some(value & field)
        }
        CastOp::SiToFp if to_width == 32 => Some((signed as f32).to_bits().into()),
        CastOp::SiToFp => Some((signed as f64).to_bits()),
        CastOp::UiToFp if to_width == 32 => Some((value as f32).to_bits().into()),
        CastOp::UiToFp => Some((value as f64).to_bits()),
        CastOp::FpExt | CastOp::FpTrunc => float_bits(to_width, float(from_width, value)),
        CastOp::FpToSi => {
            let (whole, limit) = (float(from_width, value).trunc(), (1u64 << (to_width - 1)) as f64);
            (-limit..limit).contains(&whole).then_some(whole as i64 as u64 & field)
        }
        _ => None,
    }
}

/// A `float` has so few bits that to round first to `double` changes no sum, product or quotient.
#[inline(always)]
fn float_binary(op: BinaryOp, width: u8, a: u64, b: u64) -> Option<u64> {
    let (a, b) = (float(width, a), float(width, b));
    let result = match op {
        BinaryOp::FAdd => a + b,
        BinaryOp::FSub => a - b,
        BinaryOp::FMul => a * b,
        BinaryOp::FDiv => a / b,
        _ => return None,
    };
    float_bits(width, result)
}

#[inline(always)]
fn float(width: u8, bits: u64) -> f64 {
    if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Declines a NaN, whose payload would depend on the host.
#[inline(always)]
fn float_bits(width: u8, value: f64) -> Option<u64> {
    (!value.is_nan()).then(|| if width == 32 { (value as f32).to_bits().into() } else { value.to_bits() })
}

//! The rules for x86-64.
//!
//! One walk in address order tracks which registers are known to be safe in an address. Such a fact holds only if
//! control came straight from the instruction that made it. So whenever one is relied on, the instructions since then
//! are struck from the list of branch targets. Direct branches are checked against that list at the end, and indirect
//! ones look it up as they run.

mod decode;
mod rows;
mod table;
#[cfg(test)]
mod tests;

use decode::{Address, Base, Instruction, Window, decode};
use rows::{Role, Traits};
use table::{TABLE, Table};

use crate::layout::{TARGET_MAP_DISTANCE, is_trampoline};
use crate::{Accepted, Rejection, Violation, violation};

const RSP: u8 = 4;
/// It holds the sandbox's base, whose low 32 bits are 0.
const R14: u8 = 14;
/// The condition of `je`.
const EQUAL: u8 = 4;
/// Far less than either guard.
const LARGEST_STACK_STEP: u32 = 1 << 20;

const CUT_SHORT: Violation = violation("instruction", "the code ends in the middle of it");
const TOO_HIGH: Violation = violation("target", "code must end below 2 GiB");
const UNCONFINED: Violation = violation("memory", "its address is not confined to the sandbox");
const WRITES_BASE: Violation = violation("base", "it writes r14");
const WRITES_STACK: Violation = violation("stack", "it may take rsp out of the sandbox");
const STACK_UNTOUCHED: Violation = violation("stack", "a step of rsp must be followed by an access at rsp");
const UNCHECKED: Violation = violation("branch", "its target has not been looked up in the target map");
const BAD_TARGET: Violation = violation("target", "it leads to a place that is no branch target");
const NOT_PATCHABLE: Violation = violation("patch", "only the constant that a `mov` puts in a register may change");

/// Checks code that will lie at `address`. `is_target_elsewhere` knows the branch targets in other code.
pub fn validate(code: &[u8], address: u32, is_target_elsewhere: &dyn Fn(u32) -> bool) -> Result<Accepted, Rejection> {
    let reader = Reader { table: &TABLE, code, address };
    if u64::from(address) + code.len() as u64 > TARGET_MAP_DISTANCE {
        return Err(reader.reject(0, TOO_HIGH));
    }
    let mut walk = Walk { address, targets: Vec::with_capacity(code.len() / 4), ..Walk::default() };
    let (mut offset, mut traits) = (0, Traits::empty());
    while offset < code.len() {
        let instruction = reader.read(offset)?;
        walk.step(offset as u32, &instruction).map_err(|violation| reader.reject(offset, violation))?;
        traits |= instruction.entry.traits;
        offset += instruction.len;
    }
    if walk.sequence == Sequence::StackStepped {
        return Err(reader.reject(walk.here as usize, STACK_UNTOUCHED));
    }

    let mut targets = vec![0; code.len()];
    walk.targets.iter().for_each(|&offset| targets[offset as usize] = 1);
    let is_target = |target: u32| match targets.get(target.wrapping_sub(address) as usize) {
        Some(&mark) => mark != 0,
        // A call to a missing weak function goes to 0, and faults.
        None => target == 0 || is_trampoline(target) || is_target_elsewhere(target),
    };
    match walk.branches.iter().find(|&&(_, target)| !target.is_some_and(is_target)) {
        Some(&(offset, _)) => Err(reader.reject(offset as usize, BAD_TARGET)),
        None => {
            Ok(Accepted { targets, uses_x87: traits.contains(Traits::X87), uses_mxcsr: traits.contains(Traits::MXCSR) })
        }
    }
}

/// Checks that `new` may replace `old`: whole, valid instructions of the same length in all, at a branch target.
/// No rule depends on what may change.
pub fn validate_patch(old: &[u8], new: &[u8], address: u32) -> Result<(), Rejection> {
    assert_eq!(old.len(), new.len());
    let (reader, mut offset) = (Reader { table: &TABLE, code: new, address }, 0);
    while offset < new.len() {
        let Instruction { entry, len, immediate_bytes, .. } = reader.read(offset)?;
        let fixed = offset..offset + len - if entry.traits.contains(Traits::IV) { immediate_bytes } else { 0 };
        if old[fixed.clone()] != new[fixed] {
            return Err(reader.reject(offset, NOT_PATCHABLE));
        }
        offset += len;
    }
    Ok(())
}

struct Reader<'a> {
    table: &'a Table,
    code: &'a [u8],
    address: u32,
}

impl Reader<'_> {
    #[inline(always)]
    fn read(&self, offset: usize) -> Result<Instruction<'_>, Rejection> {
        let padded;
        let window = match self.code[offset..].first_chunk() {
            Some(window) => window,
            None => {
                padded = self.padded_window(offset);
                &padded
            }
        };
        match decode(self.table, window) {
            Ok(instruction) if offset + instruction.len <= self.code.len() => Ok(instruction),
            Ok(_) => Err(self.reject(offset, CUT_SHORT)),
            Err((violation, ..)) => Err(self.reject(offset, violation)),
        }
    }

    fn padded_window(&self, offset: usize) -> Window {
        std::array::from_fn(|index| self.code.get(offset + index).copied().unwrap_or(0))
    }

    #[cold]
    fn reject(&self, offset: usize, violation: Violation) -> Rejection {
        let (mnemonic, len) = match decode(self.table, &self.padded_window(offset)) {
            Ok(instruction) => (Some(instruction.entry.name), instruction.len),
            Err((_, mnemonic, len)) => (mnemonic, len),
        };
        let bytes: Vec<_> = self.code[offset..].iter().take(len).map(|byte| format!("{byte:02x}")).collect();
        Rejection { address: self.address + offset as u32, encoding: bytes.join(" "), mnemonic, violation }
    }
}

/// How far the last instructions went in one of the fixed sequences.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Sequence {
    #[default]
    None,
    StackStepped,
    /// `cmp [r14 + R - 2 GiB], r14b`
    LookedUp(u8),
    /// `je`
    Guarded(u8),
    /// `add R, r14`
    Rebased(u8),
    /// `push R` or `mov [rsp], R`
    OnStack,
}

#[derive(Default)]
struct Walk {
    address: u32,
    /// The offset of the instruction in hand.
    here: u32,
    /// The registers that are below 4 GiB, and those that point into the sandbox.
    narrow: u16,
    inside: u16,
    /// For each of those, the offset of the first instruction that its fact rests on.
    since: [u32; 16],
    sequence: Sequence,
    sequence_start: u32,
    /// In rising order.
    targets: Vec<u32>,
    /// Each direct branch's offset, and the address that it leads to if that is in the sandbox.
    branches: Vec<(u32, Option<u32>)>,
}

impl Walk {
    #[inline(always)]
    fn step(&mut self, here: u32, instruction: &Instruction) -> Result<(), Violation> {
        self.here = here;
        self.targets.push(here);
        let role = instruction.entry.role;
        if let Some(address) = instruction.address.filter(|_| !matches!(role, Role::Lea | Role::Nop)) {
            self.confine(&address)?;
        }
        if self.sequence != Sequence::None || matches!(role, Role::CompareByte) || is_indirect(role) {
            self.advance_sequence(instruction)?;
        }
        if instruction.writes & (1 << RSP | 1 << R14) != 0 {
            return self.write_reserved(instruction);
        }
        self.update_facts(instruction);
        if matches!(role, Role::Branch | Role::Jump | Role::Call) {
            self.branches.push((here, self.relative(instruction, instruction.immediate)));
        }
        Ok(())
    }

    /// No branch may land after the instruction at `start`, up to and including the one in hand.
    fn rely_on(&mut self, start: u32) {
        while self.targets.pop_if(|target| *target > start).is_some() {}
    }

    /// Relies on `register` being among `known`.
    fn require(&mut self, known: u16, register: u8) -> Result<(), Violation> {
        if known >> register & 1 == 0 {
            return Err(UNCONFINED);
        }
        self.rely_on(self.since[usize::from(register)]);
        Ok(())
    }

    #[inline(always)]
    fn confine(&mut self, address: &Address) -> Result<(), Violation> {
        match address.base {
            _ if address.is_in_segment => return Ok(()),
            Base::Rip | Base::Register(RSP | R14) => {}
            Base::Register(base) => self.require(self.inside, base)?,
            Base::None => return Err(UNCONFINED),
        }
        address.index.map_or(Ok(()), |index| self.require(self.narrow, index))
    }

    fn advance_sequence(&mut self, instruction: &Instruction) -> Result<(), Violation> {
        let Instruction { entry, reg, rm, address, .. } = *instruction;
        let is_at_stack_top = address.is_some_and(|address| plain_parts(&address) == Some((RSP, None, 0)));
        self.sequence = match (self.sequence, entry.role) {
            (Sequence::StackStepped, Role::Push | Role::Pop | Role::Call) => Sequence::None,
            (Sequence::StackStepped, Role::Load | Role::Store | Role::Test) if is_at_stack_top => Sequence::None,
            (Sequence::StackStepped, _) => return Err(STACK_UNTOUCHED),
            (_, Role::CompareByte) if reg == R14 => match address.as_ref().and_then(plain_parts) {
                Some((R14, Some(target), i32::MIN)) => {
                    self.sequence_start = self.here;
                    Sequence::LookedUp(target)
                }
                _ => Sequence::None,
            },
            (Sequence::LookedUp(target), Role::Branch) if instruction.opcode & 15 == EQUAL => Sequence::Guarded(target),
            (Sequence::Guarded(target), _) if adds_base(instruction) == Some(target) => Sequence::Rebased(target),
            (Sequence::Rebased(target), Role::Push) if entry.traits.contains(Traits::IN_OPCODE) && rm == target => {
                Sequence::OnStack
            }
            (Sequence::Rebased(target), Role::Store)
                if (instruction.opcode, instruction.operand_bytes, reg) == (0x89, 8, target) && is_at_stack_top =>
            {
                Sequence::OnStack
            }
            (Sequence::Rebased(target), Role::JumpIndirect | Role::CallIndirect)
                if address.is_none() && rm == target =>
            {
                self.finish_branch()
            }
            (Sequence::OnStack, Role::Return) => self.finish_branch(),
            (_, role) if is_indirect(role) => return Err(UNCHECKED),
            _ => Sequence::None,
        };
        Ok(())
    }

    fn finish_branch(&mut self) -> Sequence {
        self.rely_on(self.sequence_start);
        Sequence::None
    }

    fn write_reserved(&mut self, instruction: &Instruction) -> Result<(), Violation> {
        if instruction.writes >> R14 & 1 != 0 {
            return Err(WRITES_BASE);
        }
        if let Some(offset) = loads_base_plus(instruction) {
            return self.require(self.narrow, offset).map_err(|_| WRITES_STACK);
        }
        let is_step = instruction.entry.role == Role::AddOrSubImmediate && instruction.operand_bytes == 8;
        if !is_step || instruction.immediate.unsigned_abs() > LARGEST_STACK_STEP {
            return Err(WRITES_STACK);
        }
        self.sequence = Sequence::StackStepped;
        Ok(())
    }

    #[inline(always)]
    fn update_facts(&mut self, instruction: &Instruction) {
        let (role, writes) = (instruction.entry.role, instruction.writes);
        if matches!(role, Role::Jump | Role::Call | Role::Trap) || is_indirect(role) {
            (self.narrow, self.inside) = (0, 0);
            return;
        }
        let inside_since =
            if matches!(role, Role::Add | Role::Lea) { self.result_inside_since(instruction) } else { None };
        // An instruction that makes a fact writes at most one register.
        if writes != 0 && (inside_since.is_some() || narrows(instruction)) {
            self.since[writes.trailing_zeros() as usize] = inside_since.unwrap_or(self.here);
        }
        self.narrow = self.narrow & !writes | if narrows(instruction) { writes } else { 0 };
        self.inside = self.inside & !writes | if inside_since.is_some() { writes } else { 0 };
    }

    fn result_inside_since(&self, instruction: &Instruction) -> Option<u32> {
        if let Some(offset) = adds_base(instruction).or_else(|| loads_base_plus(instruction)) {
            return (self.narrow >> offset & 1 != 0).then(|| self.since[usize::from(offset)]);
        }
        let address = instruction.address.filter(|address| address.base == Base::Rip)?;
        let is_whole_address = instruction.entry.role == Role::Lea && instruction.operand_bytes == 8;
        self.relative(instruction, address.displacement).filter(|_| is_whole_address).map(|_| self.here)
    }

    /// The address at a distance from the instruction's end, if it is in the sandbox.
    fn relative(&self, instruction: &Instruction, distance: i32) -> Option<u32> {
        (self.address + self.here + instruction.len as u32).checked_add_signed(distance)
    }
}

fn is_indirect(role: Role) -> bool {
    matches!(role, Role::JumpIndirect | Role::CallIndirect | Role::Return)
}

#[inline(always)]
fn narrows(instruction: &Instruction) -> bool {
    match (instruction.entry.role, instruction.operand_bytes) {
        (Role::ZeroExtend, 8) => true,
        (Role::ShiftByImmediate, _) if instruction.immediate & 31 == 0 => false,
        (_, bytes) => bytes == 4 && instruction.entry.traits.contains(Traits::NARROWS),
    }
}

/// The base, index and displacement of an address that has no scale and no segment.
fn plain_parts(address: &Address) -> Option<(u8, Option<u8>, i32)> {
    match *address {
        Address { base: Base::Register(base), index, scale_log2: 0, displacement, is_in_segment: false } => {
            Some((base, index, displacement))
        }
        _ => None,
    }
}

/// The `R` of `add R, r14`.
fn adds_base(instruction: &Instruction) -> Option<u8> {
    let Instruction { entry, reg, rm, address, operand_bytes, .. } = *instruction;
    let (result, source) = if entry.traits.contains(Traits::REG) { (reg, rm) } else { (rm, reg) };
    (entry.role == Role::Add && operand_bytes == 8 && address.is_none() && source == R14).then_some(result)
}

/// The `N` of `lea R, [r14 + N]`.
fn loads_base_plus(instruction: &Instruction) -> Option<u8> {
    match (instruction.entry.role, instruction.operand_bytes, plain_parts(&instruction.address?)?) {
        (Role::Lea, 8, (R14, offset, 0)) => offset,
        _ => None,
    }
}

//! Operands in registers that the allocator does not know, or knows only part of.
//!
//! Each waits in an area of the frame, the *stage*. The target loads it just before the template, and stores it just
//! after. So no such register is in use between statements, and the rest of the back end never hears of them.

use super::assign::Clobbers;
use super::operand::{Operand, Way};
use crate::assembly::{Binding, Staged};
use crate::lower::*;
use crate::{Reg, RegClass, RegSet};

/// The room for one operand.
pub const STAGED_BYTES: u32 = 4 * VECTOR_BYTES as u32;

impl Lowerer<'_> {
    /// The type in which an operand is staged, if it is.
    pub(super) fn staged_type(&self, operand: &Operand<'_>) -> Option<Type> {
        match operand.way {
            Way::Bank { carrier, .. } => Some(carrier),
            Way::Regs { carrier, .. } if self.size_of(carrier) == STAGED_BYTES.into() => Some(carrier),
            _ => None,
        }
    }

    pub(super) fn staged_operands(&self, operands: &[Operand<'_>], bindings: &[Binding]) -> Vec<Staged> {
        let staged = (0..).zip(operands.iter().zip(bindings)).filter(|(_, pair)| self.staged_type(pair.0).is_some());
        let describe = |(index, (operand, binding)): (u32, (&Operand<'_>, &Binding))| Staged {
            register: binding.clone(),
            offset: index * STAGED_BYTES,
            is_output: operand.is_output(),
        };
        staged.map(describe).collect()
    }

    /// The place of the operand with this number among `count`. Statements share a stage while it is large enough.
    pub(super) fn stage_address(&mut self, index: usize, count: usize) -> Val {
        let start = match self.frame.stage {
            Some((start, room)) if room >= count => start,
            _ => self.b.new_slot(count as u32 * STAGED_BYTES, self.isa.stack_align()),
        };
        self.frame.stage = self.frame.stage.filter(|stage| stage.0 == start).or(Some((start, count)));
        self.b.offset(start, index as i64 * i64::from(STAGED_BYTES))
    }

    /// The register for the stage's address, which must outlast the template.
    pub(super) fn stage_reg(&self, operands: &[Operand<'_>], clobbers: RegSet) -> Result<Reg> {
        let taken: RegSet = operands.iter().flat_map(|operand| operand.regs.clone()).collect();
        let free = RegClass::Int.regs() - taken - clobbers - RegSet::of(&self.isa.frame_regs());
        free.first().ok_or_else(|| Error::unsupported("no register is left for the address of the operands"))
    }
}

/// Gives each operand in a bank its register. Those that name one go first.
pub fn assign_banks(operands: &mut [Operand<'_>], clobbers: &Clobbers) -> Result<()> {
    let mut taken = clobbers.in_banks.clone();
    for is_named in [true, false] {
        for operand in operands.iter_mut().filter(|operand| operand.tie.is_none()) {
            let Way::Bank { bank, .. } = &mut operand.way else { continue };
            if (bank.numbers.len() == 1) != is_named {
                continue;
            }
            let is_free = |&number: &u8| is_named || !taken.contains(&(bank.name, number));
            let Some(number) = bank.numbers.clone().find(is_free) else {
                let text = operand.written.text.escape_ascii();
                return Err(Error::unsupported(format!("no register is left for the constraint \"{text}\"")));
            };
            taken.push((bank.name, number));
            bank.numbers.start = number;
        }
    }
    Ok(())
}

//! Gives the operands of a statement their registers, and their places on the `x86_fp80` unit's stack.

use super::constraint::{Role, Written};
use super::operand::{Operand, Way};
use crate::assembly::Constraint;
use crate::lower::*;
use crate::{Reg, RegClass, RegSet};

#[derive(Default)]
pub struct Clobbers {
    pub regs: RegSet,
    /// The depths on the unit's stack whose inputs the statement pops.
    pub extended: Vec<u8>,
    pub in_banks: Vec<(&'static str, u8)>,
}

/// The operands on the unit's stack, by their positions, top first.
#[derive(Default)]
pub struct ExtendedStack {
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    /// The inputs that the statement leaves under its outputs.
    pub left_over: usize,
}

impl Lowerer<'_> {
    pub(super) fn clobbers(&self, written: &[Written<'_>]) -> Result<Clobbers> {
        let mut clobbers = Clobbers::default();
        for written in written.iter().filter(|written| written.role == Role::Clobber) {
            match self.isa.clobber(&written.text[1..]) {
                Some(Constraint::Regs(regs)) => clobbers.regs |= RegSet::of(regs),
                Some(Constraint::Extended(depth)) => clobbers.extended.extend(depth),
                Some(Constraint::Bank(bank)) => clobbers.in_banks.push((bank.name, bank.numbers.start)),
                Some(Constraint::Unmanaged) => {}
                _ => {
                    let text = written.text.escape_ascii();
                    return Err(Error::unsupported(format!("the clobber \"{text}\" is not supported")));
                }
            }
        }
        // A statement must put the stack pointer back in any case.
        clobbers.regs -= self.isa.frame_regs()[0];
        Ok(clobbers)
    }

    /// The operands with the fewest choices go first. An output shares with an input only if nothing else is left.
    pub(super) fn assign_regs(&mut self, operands: &mut [Operand<'_>], clobbers: RegSet) -> Result<()> {
        let Some(Constraint::Regs(address_regs)) = self.isa.constraint(b"r") else { unreachable!("`r` is universal") };
        let [stack_pointer, frame_pointer] = self.isa.frame_regs();
        let mut requests = Vec::<(usize, SmallVec<[Reg; 16]>)>::new();
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.tie.is_none()) {
            match operand.way {
                Way::Regs { pool, carrier } => {
                    requests.push((index, pool.into()));
                    if self.known_part_count(carrier) == 2 {
                        // The template never sees the upper half, so any register of the class will do.
                        requests.push((index, (pool[0].class().regs() - stack_pointer).collect()));
                    }
                }
                Way::RegPair(pair) => requests.extend(pair.map(|reg| (index, smallvec![reg]))),
                Way::Memory | Way::Address => requests.push((index, address_regs.into())),
                _ => {}
            }
        }
        requests.sort_by_key(|(_, pool)| pool.len());
        let reserved = clobbers | self.b.tables.traits.needs_frame_pointer.then_some(frame_pointer);
        let (mut read, mut written) = (RegSet::EMPTY, RegSet::EMPTY);
        for (index, pool) in requests {
            let operand = &operands[index];
            let is_written = operand.is_output() && !matches!(operand.way, Way::Memory);
            let is_tied = operands.iter().any(|other| other.tie == Some(index));
            let is_read = !is_written || is_tied || (operand.written.is_early && pool.len() > 1);
            let early = operands.iter().filter(|other| other.written.is_early).flat_map(|other| other.regs.clone());
            let mut barred = if pool.len() > 1 { reserved | early.collect::<RegSet>() } else { stack_pointer.into() };
            barred |= if is_read { read } else { RegSet::EMPTY };
            barred |= if is_written { written } else { RegSet::EMPTY };
            let first_outside = |set: RegSet| pool.iter().copied().find(|&reg| !set.contains(reg));
            let Some(reg) = first_outside(barred | read | written | frame_pointer).or(first_outside(barred)) else {
                let text = operand.written.text.escape_ascii();
                return Err(Error::unsupported(format!("no register is left for the constraint \"{text}\"")));
            };
            (read, written) = (read | is_read.then_some(reg), written | is_written.then_some(reg));
            operands[index].regs.push(reg);
        }
        for index in 0..operands.len() {
            if let Some(output) = operands[index].tie {
                operands[index].regs = operands[output].regs.clone();
            }
        }
        Ok(())
    }

    /// The register for the number of a label. It is written last, so only the outputs are in its way.
    pub(super) fn label_reg(&self, operands: &[Operand<'_>]) -> Result<Reg> {
        let outputs = operands.iter().filter(|operand| operand.is_output()).flat_map(|output| output.regs.clone());
        let free = RegClass::Int.regs() - outputs.collect::<RegSet>() - RegSet::of(&self.isa.frame_regs());
        free.first().ok_or_else(|| Error::unsupported("an `asm goto` that writes every register is not supported"))
    }
}

/// The statement pops the inputs that are tied or clobbered, and then pushes its outputs.
pub fn extended_stack(operands: &[Operand<'_>], clobbers: &Clobbers) -> Result<ExtendedStack> {
    /// The unit has no more registers.
    const DEPTH_LIMIT: usize = 8;
    let depth_of = |index: usize| if let Way::Extended(depth) = operands[index].way { Some(depth) } else { None };
    let mut on_unit: Vec<usize> = (0..operands.len()).filter(|&index| depth_of(index).is_some()).collect();
    on_unit.sort_by_key(|&index| depth_of(index).flatten().unwrap_or(u8::MAX));
    let (outputs, inputs): (Vec<_>, Vec<_>) = on_unit.into_iter().partition(|&index| operands[index].is_output());
    let is_in_order = |list: &[usize]| {
        list.len() <= DEPTH_LIMIT
            && list.iter().zip(0..).all(|(&index, at)| depth_of(index).flatten().is_none_or(|depth| depth == at))
    };
    if !is_in_order(&inputs) || !is_in_order(&outputs) || outputs.iter().any(|&index| depth_of(index) == Some(None)) {
        return Err(Error::invalid("the x87 operands of inline assembly must fill the stack from its top"));
    }
    let stays = |&&index: &&usize| {
        operands[index].tie.is_none() && depth_of(index).flatten().is_none_or(|at| !clobbers.extended.contains(&at))
    };
    Ok(ExtendedStack { left_over: inputs.iter().filter(stays).count(), inputs, outputs })
}

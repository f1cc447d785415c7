//! Proves that an allocation is right, by running it on symbols.
//!
//! Each register and slot holds a set of virtual registers. A move copies the set, a result replaces it, and where
//! paths meet the sets are intersected. At the fixed point every use must find its own name where it is read from.
//! This knows only the operands' roles and the slots' places in the frame, and nothing of how they were chosen.

use std::collections::{BTreeMap, BTreeSet};

use palisade_ir::Table;

use crate::lir::{BlockId, ENTRY, Edge, SlotId, Val};
use crate::mir::{Function, Inst, Op, Origin, Role};
use crate::{Reg, RegSet, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Reg(Reg),
    /// By its offset in the frame, since slots share space.
    Slot(u32),
}

/// A place that is missing holds nothing known.
type Contents = BTreeMap<Place, BTreeSet<Val>>;

struct Checker<'a, T: Target> {
    function: &'a Function<T>,
    offsets: Table<SlotId, u32>,
    allocatable: RegSet,
}

/// Must run straight after allocation, while blocks still have their parameters.
pub fn run<T: Target>(allocatable: RegSet, function: &Function<T>) -> Result<(), String> {
    let checker = Checker { function, allocatable, offsets: crate::frame::lay_out_slots(function).offsets };
    let mut at_entry = Table::<BlockId, Option<Contents>>::filled(function.blocks.len(), None);
    at_entry[ENTRY] = Some(Contents::new());
    let mut ranks = Table::<BlockId, usize>::filled(function.blocks.len(), usize::MAX);
    function.order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
    let mut pending = BTreeSet::from([(0, ENTRY)]);
    // Sets only shrink, so a use that fails on the way to the fixed point fails there too.
    while let Some((_, id)) = pending.pop_first() {
        let (block, mut contents) = (&function.blocks[id], at_entry[id].clone().unwrap_or_default());
        for (position, inst) in block.insts.iter().enumerate() {
            checker.step(inst, &mut contents).map_err(|fault| format!("in {id:?}, instruction {position}: {fault}"))?;
        }
        for edge in &block.edges {
            let arriving = checker.cross(edge, &contents);
            let merged = match &at_entry[edge.target] {
                Some(known) => intersection(known, &arriving),
                None => arriving,
            };
            if at_entry[edge.target].as_ref() != Some(&merged) {
                at_entry[edge.target] = Some(merged);
                // A block that splits an edge comes last in the order, but should be looked at as its source is.
                pending.insert((
                    ranks[edge.target].min(if function.blocks[edge.target].params.is_empty() {
                        ranks[id]
                    } else {
                        usize::MAX
                    }),
                    edge.target,
                ));
            }
        }
    }
    Ok(())
}

fn intersection(first: &Contents, second: &Contents) -> Contents {
    let common = first.iter().filter_map(|(place, names)| Some((*place, names & second.get(place)?)));
    common.filter(|(_, names)| !names.is_empty()).collect()
}

impl<T: Target> Checker<'_, T> {
    fn slot(&self, slot: SlotId) -> Place {
        Place::Slot(self.offsets[slot])
    }

    fn step(&self, inst: &Inst<T::Op>, contents: &mut Contents) -> Result<(), String> {
        let operands = self.function.operands(inst);
        let reg = |index: usize| Place::Reg(operands[index].reg);
        let moved = match inst.op {
            Op::Copy(_) => Some((reg(0), reg(1))),
            Op::Reload(_, slot) => Some((reg(0), self.slot(slot))),
            Op::Spill(_, slot) => Some((self.slot(slot), reg(0))),
            _ => None,
        };
        if let Some((to, from)) = moved {
            match contents.get(&from).cloned() {
                Some(names) => contents.insert(to, names),
                None => contents.remove(&to),
            };
            return Ok(());
        }
        self.check_roles(inst)?;
        for operand in operands.iter().filter(|operand| !operand.is_result()) {
            let place = match &inst.op {
                Op::Target(op) if operand.role.contains(Role::FOLDED) => {
                    self.slot(T::slot_of(op).ok_or("a folded operand has no slot")?)
                }
                _ => Place::Reg(operand.reg),
            };
            let is_there = contents.get(&place).is_some_and(|names| names.contains(&operand.vreg));
            if !is_there && self.function.vregs[operand.vreg].origin != Origin::Undefined {
                return Err(format!(
                    "{:?} is read from {place:?}, which holds {:?}",
                    operand.vreg,
                    contents.get(&place)
                ));
            }
        }
        inst.clobbers.for_each(|reg| _ = contents.remove(&Place::Reg(reg)));
        for result in operands.iter().filter(|operand| operand.is_result()) {
            // In a loop, copies of the value from the round before are stale now. Those of a constant never are.
            if self.function.vregs[result.vreg].origin == Origin::Computed {
                forget(contents, &[result.vreg]);
            }
            contents.insert(Place::Reg(result.reg), BTreeSet::from([result.vreg]));
        }
        Ok(())
    }

    fn check_roles(&self, inst: &Inst<T::Op>) -> Result<(), String> {
        let operands = self.function.operands(inst);
        let in_regs = || operands.iter().enumerate().filter(|(_, operand)| !operand.role.contains(Role::FOLDED));
        for (index, operand) in in_regs() {
            let clashes = |(other_index, other): (usize, &crate::mir::Operand)| {
                other_index != index
                    && other.reg == operand.reg
                    && (other.is_result() || operand.role.contains(Role::EARLY))
            };
            let fault = match operand.role {
                _ if operand.reg.class() != self.function.class(operand.vreg) => "is in a register of the wrong class",
                _ if !self.allocatable.contains(operand.reg) => "is in a reserved register",
                role if role.contains(Role::TIED) && operands[index + 1].reg != operand.reg => {
                    "is apart from its tied operand"
                }
                _ if operand.is_result() && in_regs().any(clashes) => "shares its register",
                _ => continue,
            };
            return Err(format!("{:?} {fault}", operand.vreg));
        }
        Ok(())
    }

    /// Gives each parameter's name to the places that hold its argument.
    fn cross(&self, edge: &Edge, before: &Contents) -> Contents {
        let params = &self.function.blocks[edge.target].params;
        let mut after = before.clone();
        forget(&mut after, params);
        let mut receivers = BTreeMap::<Val, Vec<Val>>::new();
        edge.args.iter().zip(params).for_each(|(&arg, &param)| receivers.entry(arg).or_default().push(param));
        for (place, names) in before {
            let renamed = names.iter().filter_map(|name| receivers.get(name)).flatten();
            renamed.for_each(|&param| _ = after.entry(*place).or_default().insert(param));
        }
        // Whatever a place holds will do for an undefined argument.
        let undefined = receivers.iter().filter(|(arg, _)| self.function.vregs[**arg].origin == Origin::Undefined);
        for &param in undefined.flat_map(|(_, params)| params) {
            let slots = self.function.spills.iter().map(|spill| self.slot(spill.0));
            for place in self.allocatable.map(Place::Reg).chain(slots) {
                after.entry(place).or_default().insert(param);
            }
        }
        after
    }
}

fn forget(contents: &mut Contents, stale: &[Val]) {
    contents.retain(|_, names| {
        stale.iter().for_each(|name| _ = names.remove(name));
        !names.is_empty()
    });
}

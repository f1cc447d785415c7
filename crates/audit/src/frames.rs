//! Whether each function clears its frame.
//!
//! A function runs on abstract values, along every path of its flow graph. At *entry* it has cleared if no call, and no
//! load of its own, can see a byte of the frame that it has not written. At *exit* it has cleared if, at each way out,
//! all stack bytes and scratch registers that it may have used are zero, but for the registers of results.
//!
//! Code does not say where a variable ends. So once an address in the frame gets out of sight, any byte of the frame
//! may be read or written through it.

mod arm;
mod bytes;
mod effect;
mod flow;
mod labels;
mod loops;
mod state;
mod x86;

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Function, Image, Machine};
use effect::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clearing {
    pub entry: Verdict,
    pub exit: Verdict,
}

/// From the best to the worst. The numbers are offsets of instructions in the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// There is nothing to clear.
    NoFrame,
    Cleared,
    NeverReturns,
    CannotTell(Doubt, u64),
    NotCleared(Gap, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// A tail call or a call, whose callee leaves what this function does not wipe.
    Callee,
    Registers,
    Stack,
    /// A call or a load can see bytes that the function has not written.
    Unwritten,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// The verdict rests on a callee for which there is none.
    Callee,
    /// It depends on where an indirect jump or an exception leads.
    Flow,
    /// The stack pointer moves by an amount that is known only at run time.
    StackPointer,
    Instruction,
    Budget,
}

/// For each function of the image, in order.
pub fn run(image: &Image) -> Vec<Clearing> {
    let convention = if image.machine == Machine::X86_64 { &x86::CONVENTION } else { &arm::CONVENTION };
    let constants = |function| labels::constants(image, convention, &decode(image, function));
    let all_constants: BTreeSet<u64> = image.functions.par_iter().flat_map_iter(constants).collect();
    let examine = |function| flow::run(image, convention, &decode(image, function), &all_constants);
    settle(image, image.functions.par_iter().map(examine).collect())
}

fn decode(image: &Image, function: &Function) -> Code {
    let mut code = Code::new(function.address, function.size);
    match image.machine {
        _ if function.is_thumb => code.end_inst(function.address, effect::Transfer::Unknown),
        Machine::X86_64 => x86::decode(&mut code, image.code(function)),
        Machine::Arm => arm::decode(&mut code, image.code(function)),
    }
    code
}

/// What one function shows, if the callees that it relies on wipe their registers.
struct Judged {
    clearing: Clearing,
    /// Each callee by its address, with the offset of a way out that relies on it.
    relies_on: Vec<(u64, u64)>,
}

/// Passes each failure on to the callers that rely on it. A cycle of functions that all wipe keeps its verdicts.
fn settle(image: &Image, judged: Vec<Judged>) -> Vec<Clearing> {
    let mut callers = FxHashMap::<u64, Vec<(usize, u64)>>::default();
    for (caller, judged) in judged.iter().enumerate() {
        judged.relies_on.iter().for_each(|&(callee, offset)| callers.entry(callee).or_default().push((caller, offset)));
    }
    let mut all: Vec<Clearing> = judged.into_iter().map(|judged| judged.clearing).collect();
    let mut pending: Vec<usize> = (0..all.len()).collect();
    while let Some(callee) = pending.pop() {
        for &(caller, offset) in callers.get(&image.functions[callee].address).into_iter().flatten() {
            let verdict = match (all[callee].exit, all[caller].exit) {
                (_, Verdict::NotCleared(..)) | (Verdict::CannotTell(..), Verdict::CannotTell(..)) => continue,
                (Verdict::NotCleared(..), _) => Verdict::NotCleared(Gap::Callee, offset),
                (Verdict::CannotTell(..), _) => Verdict::CannotTell(Doubt::Callee, offset),
                _ => continue,
            };
            all[caller].exit = verdict;
            pending.push(caller);
        }
    }
    all
}

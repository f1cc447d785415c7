//! A small optimiser for IR. Internal to Palisade: use the `palisade` crate.
//!
//! Each pass turns a valid function into one that refines it under LLVM 22's rules for poison and undef. A pass is a
//! fixed number of sweeps, so time is linear, and it sees one function, so functions run in parallel.

mod common;
mod constant;
mod dead;
mod debug;
mod effects;
mod flow;
mod fold;
mod function;
mod merges;
mod peephole;
mod promote;
mod simplify;
mod speculate;

use palisade_ir::{
    AttrKind, BlockId, Body, BodyState, Call, Constant, ConstantKind, Global, GlobalId, Module, Op, Result,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use function::Function;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    PromoteAllocas,
    FoldConstants,
    Peephole,
    CommonSubexpressions,
    Speculate,
    SimplifyFlow,
    DeadCode,
    /// All the others, in a few rounds.
    Default,
}

/// One round of the default pipeline. Blocks are joined before `speculate`, which wants arms of one block.
const ROUND: &[fn(&mut Function)] =
    &[promote::run, simplify::fold_and_peephole, common::run, dead::run, flow::run, speculate::run, flow::run];

/// A round can uncover work for the next. Few functions change after this many, and the bound keeps time linear.
const MOST_ROUNDS: usize = 4;

/// Runs a pass on every function of a valid module.
pub fn run(module: &mut Module, pass: Pass) -> Result<()> {
    module.load_bodies()?;
    let addressed = addressed_blocks(module);
    // The bodies leave the module for a while, so that threads can change them while they share its tables.
    let ids = module.globals.ids();
    let take = |id: GlobalId| Some((id, std::mem::take(loaded_body(&mut module.globals[id])?)));
    let mut bodies: Vec<(GlobalId, Body)> = ids.filter_map(take).collect();
    bodies.par_iter_mut().for_each(|(id, body)| {
        if may_change(module, *id, body) {
            run_on(&mut Function::new(module, *id, body, &addressed), pass);
        }
    });
    bodies.into_iter().for_each(|(id, body)| module.set_body(id, body));
    Ok(())
}

fn run_on(function: &mut Function, pass: Pass) {
    match pass {
        Pass::PromoteAllocas => promote::run(function),
        Pass::FoldConstants => simplify::fold(function),
        Pass::Peephole => simplify::peephole(function),
        Pass::CommonSubexpressions => common::run(function),
        Pass::Speculate => speculate::run(function),
        Pass::SimplifyFlow => flow::run(function),
        Pass::DeadCode => dead::run(function),
        Pass::Default => {
            for _ in 0..MOST_ROUNDS {
                ROUND.iter().for_each(|pass| pass(function));
                if !std::mem::take(&mut function.changed) {
                    break;
                }
            }
        }
    }
}

fn loaded_body(global: &mut Global) -> Option<&mut Body> {
    if let BodyState::Loaded(body) = &mut global.as_function_mut()?.body { Some(body) } else { None }
}

/// The blocks that a `blockaddress` names, which have to stay.
fn addressed_blocks(module: &Module) -> FxHashSet<(GlobalId, BlockId)> {
    let constants = (0..module.constants.len() as u32).map(Constant);
    let named = |constant| match module.constants[constant].kind {
        ConstantKind::BlockAddress { function, block } => Some((function, block)),
        _ => None,
    };
    constants.filter_map(named).collect()
}

/// False if the function asks to be left alone, or if its flow graph does not show all that can happen.
fn may_change(module: &Module, id: GlobalId, body: &Body) -> bool {
    let has = |global: GlobalId, kind| {
        module.globals[global].as_function().is_some_and(|it| module.attributes.of_function(it.attributes).has(kind))
    };
    let returns_twice = |call: Call| {
        module.attributes.of_function(call.site.attributes).has(AttrKind::ReturnsTwice)
            || module.as_global(call.callee).is_some_and(|callee| {
                has(callee, AttrKind::ReturnsTwice) || module.global_name(callee) == b"llvm.eh.sjlj.setjmp"
            })
    };
    let is_obstacle = |inst| {
        matches!(body.insts[inst].op, Op::CatchSwitch { .. } | Op::CleanupPad)
            || body.as_call(inst).is_some_and(returns_twice)
    };
    let opts_out = [AttrKind::OptNone, AttrKind::Naked, AttrKind::PresplitCoroutine].into_iter().any(|it| has(id, it));
    !opts_out && !body.all_insts().any(is_obstacle)
}

//! Finds the parameters that get the same offset from one value on every path.
//!
//! A front end's optimiser makes such phis of a field's address. As a sum, the address needs no register.

use rustc_hash::FxHashMap;

use crate::flow::Flow;
use crate::lir::*;

/// Each such parameter, with its base and offset. The base dominates it, since it dominates every way in.
pub fn find(function: &Function, flow: &Flow) -> FxHashMap<Val, (Val, i64)> {
    let args_of = |block: BlockId, position: usize| {
        flow.incoming(block)
            .iter()
            .map(move |edge| function.blocks[edge.from].edges[edge.index as usize].args[position])
    };
    let as_offset = |found: &FxHashMap<Val, (Val, i64)>, arg: Val| match function.op(arg) {
        Op::Param => found.get(&arg).copied(),
        _ => function.with_constant(arg, Op::Add),
    };
    // Each parameter is first taken to be what it gets along one forward edge.
    let (mut found, mut guesses) = (FxHashMap::default(), Vec::new());
    for &block in flow.order().iter().filter(|&&block| !function.blocks[block].params.is_empty()) {
        let edge = flow.incoming(block).iter().find(|edge| !flow.is_back_edge(edge.from, block)).expect("a way in");
        let args = &function.blocks[edge.from].edges[edge.index as usize].args;
        for (position, (&param, &arg)) in function.blocks[block].params.iter().zip(args).enumerate() {
            if let Some(offset) = as_offset(&found, arg) {
                found.insert(param, offset);
                guesses.push((param, offset, block, position));
            }
        }
    }
    let (mut wrong, mut links) = (Vec::new(), Vec::new());
    for (param, offset, block, position) in guesses {
        match args_of(block, position).all(|arg| as_offset(&found, arg) == Some(offset)) {
            true => links.extend(args_of(block, position).map(|arg| (arg, param))),
            false => wrong.push(param),
        }
    }
    links.sort_unstable();
    while let Some(param) = wrong.pop() {
        if found.remove(&param).is_some() {
            let onward = &links[links.partition_point(|link| link.0 < param)..];
            wrong.extend(onward.iter().take_while(|link| link.0 == param).map(|link| link.1));
        }
    }
    found
}

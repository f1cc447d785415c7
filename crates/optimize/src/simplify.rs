//! The sweep that applies constant folding and peepholes to each instruction in turn.

use palisade_ir::{InstId, Op, Value};

use crate::fold;
use crate::function::{Function, entries};
use crate::peephole::{self, Rewrite};

/// How often one instruction is rewritten in a sweep. Chains of rules are shorter; the bound rules out a cycle.
const MOST_REWRITES: usize = 8;

pub fn fold(function: &mut Function) {
    sweep(function, folded);
}

pub fn peephole(function: &mut Function) {
    sweep(function, peephole::first_match);
}

/// In one sweep, so that each can use at once what the other found.
pub fn fold_and_peephole(function: &mut Function) {
    sweep(function, |function, inst| folded(function, inst).or_else(|| peephole::first_match(function, inst)));
}

fn folded(function: &Function, inst: InstId) -> Option<Rewrite> {
    let value = match function.op(inst) {
        Op::Phi(_) => only_input(function, inst),
        _ => fold::instruction(function, inst),
    };
    value.map(Rewrite::Value)
}

/// The one value that a phi can have. Undef counts as a value of its own, since the other might be poison.
fn only_input(function: &Function, phi: InstId) -> Option<Value> {
    let mut inputs = entries(function.body, phi).map(|entry| entry.0).filter(|&value| value != phi.into());
    inputs.next().filter(|&first| inputs.all(|value| value == first))
}

fn sweep(function: &mut Function, rewrite: impl Fn(&Function, InstId) -> Option<Rewrite>) {
    for inst in function.insts_in_order() {
        function.update_operands(inst);
        for _ in 0..MOST_REWRITES {
            match rewrite(function, inst) {
                None => break,
                Some(Rewrite::Value(value)) => {
                    function.replace(inst, value);
                    break;
                }
                Some(Rewrite::Inst(op, operands)) => function.rewrite(inst, op, &operands),
            }
        }
    }
    function.commit();
}

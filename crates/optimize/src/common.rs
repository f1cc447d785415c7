//! `common-subexpressions`: reuses a result that a dominating instruction has computed, loaded or stored.
//!
//! Memory has a version, which changes at each instruction that may write and at each block where paths meet. A load
//! is an expression of its address and that version.

use palisade_ir::{AttrList, BlockId, CallId, Flags, InstId, Op, Table, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::effects::Freedom;
use crate::function::Function;

#[derive(PartialEq, Eq, Hash)]
enum Expression {
    /// The flags are part of the operation, so a result never stands in for one with less poison.
    Computed(Op, Type, SmallVec<[Value; 3]>),
    Called(Flags, AttrList, SmallVec<[Value; 3]>),
    Loaded {
        address: Value,
        ty: Type,
        version: u32,
    },
}

/// Metadata that makes a result neither poison nor less exact.
const HARMLESS: &[&[u8]] = &[b"tbaa", b"noundef", b"alias.scope", b"noalias", b"prof", b"DIAssignID"];

pub fn run(function: &mut Function) {
    let (dominators, order) = function.dominator_tree();
    // In preorder, a block that does not dominate this one dominates no later one. So one entry a key is enough.
    let mut known = FxHashMap::<Expression, (Value, BlockId)>::default();
    let mut final_versions = Table::<BlockId, u32>::filled(function.body.blocks.len(), 0);
    let mut versions = 0..;
    let mut fresh = || versions.next().expect("more numbers than instructions");
    for block in order {
        let mut version = if let [only] = *function.cfg.predecessors(block) { final_versions[only] } else { fresh() };
        for inst in function.body.blocks[block].insts.clone() {
            function.update_operands(inst);
            if may_write(function, inst) {
                version = fresh();
            }
            let Some((expression, value)) = expression(function, inst, version) else { continue };
            let is_harmless = |kind| HARMLESS.contains(&&function.module.names[kind]);
            match known.get(&expression) {
                Some(&(earlier, home)) if dominators.dominates(home, block) => function.replace(inst, earlier),
                _ if function.body.attachments(inst).all(|attachment| is_harmless(attachment.kind)) => {
                    known.insert(expression, (value, block));
                }
                _ => {}
            }
        }
        final_versions[block] = version;
    }
    function.commit();
}

fn may_write(function: &Function, inst: InstId) -> bool {
    !matches!(function.op(inst), Op::Debug(_) | Op::Br | Op::CondBr | Op::Switch)
        && function.freedom(inst) == Freedom::Fixed
}

/// The expression that the instruction makes known, and its value. That of a store is new, as its version is.
fn expression(function: &Function, inst: InstId, version: u32) -> Option<(Expression, Value)> {
    let (ty, operands) = (function.body.insts[inst].ty, function.body.operands(inst));
    let called = |id: CallId| {
        let site = &function.body.calls[id];
        Expression::Called(site.flags, site.attributes, operands.into())
    };
    Some(match (function.op(inst), operands) {
        (Op::Load(access), &[address]) if access.is_plain() => {
            (Expression::Loaded { address, ty, version }, inst.into())
        }
        (Op::Store(access), &[value, address]) if access.is_plain() => {
            (Expression::Loaded { address, ty: function.type_of(value), version }, value)
        }
        _ if function.freedom(inst) < Freedom::Repeatable => return None,
        (Op::Call(id), _) => (called(id), inst.into()),
        (op, _) => (Expression::Computed(op, ty, operands.into()), inst.into()),
    })
}

//! Replaces an extended instruction by the function that gives its meaning: first by a call, then by a copy.

use std::borrow::Cow;

use palisade_ir::{
    AttrKind, AttrSet, Block, BlockId, Body, CallSite, Constant, Flags, GlobalId, InstId, Module, Op, Result, Table,
    Type, Value, ValueKind,
};
use rustc_hash::FxHashMap;

/// A larger meaning stays a call, which then costs little beside it.
const INLINE_LIMIT_INSTS: usize = 200;

/// Makes the extended instruction `inst` a call of `meaning`, with `constants` after its operands. The caller has
/// checked the types.
pub fn call_meaning(module: &Module, body: &mut Body, inst: InstId, meaning: GlobalId, constants: &[Constant]) {
    let (Op::Ext(id), Some(function)) = (body.insts[inst].op, module.globals[meaning].as_function()) else {
        panic!("only an extended instruction has a meaning, and it is a function");
    };
    let mut operands = vec![Value::from(module.address_of(meaning))];
    operands.extend(body.operands(inst).iter().copied().chain(constants.iter().map(|&constant| constant.into())));
    let list = &module.attributes[function.attributes];
    body.calls[id] = CallSite {
        attributes: module.attributes.list(AttrSet::EMPTY, list.result, &list.params),
        convention: function.convention,
        ..CallSite::plain(module.globals[meaning].value_type, operands.len() as u32 - 1)
    };
    body.set_operands(inst, &operands);
    body.insts[inst].op = Op::Call(id);
}

/// Copies the small and simple ones of `meanings` into the functions that call them, one level deep.
pub fn inline_calls(module: &mut Module, meanings: &[GlobalId]) -> Result<()> {
    let mut templates = FxHashMap::default();
    for &meaning in meanings {
        if let Some(body) = module.body(meaning)?.filter(|body| can_inline(module, meaning, body)) {
            templates.insert(meaning, Cow::into_owned(body));
        }
    }
    for caller in module.globals.ids() {
        if let Some(mut body) = module.body_mut(caller)?.map(std::mem::take) {
            inline_into(module, &mut body, &templates);
            module.set_body(caller, body);
        }
    }
    Ok(())
}

/// Whether the body means the same in another function's frame.
fn can_inline(module: &Module, id: GlobalId, body: &Body) -> bool {
    let Some(function) = module.globals[id].as_function() else { return false };
    let list = &module.attributes[function.attributes];
    let own = &module.attributes[list.function];
    let takes_memory = |&set: &AttrSet| {
        module.attributes[set].attributes().iter().any(|a| matches!(a, palisade_ir::Attribute::Type(..)))
    };
    let is_portable = |inst: InstId| match body.insts[inst].op {
        Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::Unreachable => true,
        // A call may look at the frame that it is in, unless it is of an intrinsic that only computes.
        Op::Call(_) => body.as_call(inst).and_then(|call| module.as_global(call.callee)).is_some_and(|callee| {
            let name = module.global_name(callee);
            name.starts_with(b"llvm.") && !is_about_frames(name)
        }),
        Op::Alloca { .. } | Op::Ext(_) | Op::Debug(_) => false,
        op => !op.is_terminator(),
    };
    body.insts.len() <= INLINE_LIMIT_INSTS
        && body.metadata_operands.is_empty()
        && !own.has(AttrKind::NoInline)
        && own.string(&module.names, "target-features").is_none()
        && !list.params.iter().any(takes_memory)
        && body.all_insts().all(is_portable)
}

fn is_about_frames(intrinsic: &[u8]) -> bool {
    const WORDS: &[&str] = &["address", "stack", "sponentry", "local", "va_", "eh.", "coro.", "gc", "experimental"];
    WORDS.iter().any(|word| intrinsic.windows(word.len()).any(|part| part == word.as_bytes()))
}

fn inline_into(module: &Module, body: &mut Body, templates: &FxHashMap<GlobalId, Body>) {
    let (mut results, mut ends) = (FxHashMap::default(), FxHashMap::default());
    let old_inst_count = body.insts.len();
    for block in std::mem::take(&mut body.layout) {
        let mut current = block;
        body.layout.push(block);
        for inst in std::mem::take(&mut body.blocks[block].insts) {
            let callee = body
                .as_call(inst)
                .filter(|call| call.site.tail.is_none() && matches!(body.insts[inst].op, Op::Call(_)));
            let template = callee.and_then(|call| {
                let id = module.as_global(call.callee)?;
                templates.get(&id).filter(|_| module.globals[id].value_type == call.site.function_type)
            });
            match template {
                Some(template) => {
                    results.extend(copy(module, body, inst, template, &mut current).map(|value| (inst, value)))
                }
                None => body.blocks[current].insts.push(inst),
            }
        }
        ends.insert(block, current);
    }
    // A block that was split now ends elsewhere, which the phis after it must know.
    for inst in body.insts.ids().take(old_inst_count) {
        if matches!(body.insts[inst].op, Op::Phi(_)) {
            for operand in body.operands_mut(inst) {
                *operand = operand.as_block().and_then(|block| ends.get(&block)).map_or(*operand, |&end| end.into());
            }
        }
    }
    body.map_values(|value| value.as_inst().and_then(|inst| results.get(&inst)).copied().unwrap_or(value));
}

/// Appends a copy of `template` in place of `call`, and moves `current` to the block where it ends. Returns the
/// result, which is never one of the arguments: these may be calls that are replaced too.
fn copy(module: &Module, body: &mut Body, call: InstId, template: &Body, current: &mut BlockId) -> Option<Value> {
    let (place, location, ty) = (body.place(call), body.location(call), body.insts[call].ty);
    let arguments = body.operands(call)[1..].to_vec();
    let append = |body: &mut Body, block: BlockId, op: Op, ty: Type, operands: &[Value]| {
        let inst = body.append(block, op, ty, operands, place);
        body.set_location(inst, location);
        inst
    };
    // No branch leads to an entry block, so its copy can go on in the current one.
    let mut blocks = Table::filled(template.blocks.len(), *current);
    template.layout[1..].iter().for_each(|&block| blocks[block] = body.append_block());
    let is_straight = template.layout.len() == 1
        && template.all_insts().any(|inst| {
            template.insts[inst].op == Op::Ret
                && template.operands(inst).iter().all(|value| !matches!(value.kind(), ValueKind::Param(_)))
        });
    if !is_straight {
        *current = body.blocks.push(Block::default());
        body.layout.push(*current);
    }

    let mut insts = Table::filled(template.insts.len(), call);
    let mut returned: Vec<Value> = Vec::new();
    for &block in &template.layout {
        for &inst in &template.blocks[block].insts {
            let op = match template.insts[inst].op {
                Op::Ret => {
                    returned.extend(template.operands(inst).iter().flat_map(|&value| [value, block.into()]));
                    if !is_straight {
                        append(body, blocks[block], Op::Br, Type::VOID, &[(*current).into()]);
                    }
                    continue;
                }
                Op::Call(id) => Op::Call(body.calls.push(CallSite { tail: None, ..template.calls[id].clone() })),
                op => op,
            };
            insts[inst] = append(body, blocks[block], op, template.insts[inst].ty, template.operands(inst));
        }
    }
    let translate = |value: Value| match value.kind() {
        ValueKind::Inst(inst) => insts[inst].into(),
        ValueKind::Block(block) => blocks[block].into(),
        ValueKind::Param(index) => arguments[index as usize],
        _ => value,
    };
    for &inst in insts.iter().filter(|&&inst| inst != call) {
        body.operands_mut(inst).iter_mut().for_each(|operand| *operand = translate(*operand));
    }
    returned.iter_mut().for_each(|value| *value = translate(*value));
    match returned[..] {
        _ if ty == Type::VOID => None,
        [] => Some(module.constants.poison(ty).into()),
        [value, _] if is_straight => Some(value),
        _ => Some(append(body, *current, Op::Phi(Flags::empty()), ty, &returned).into()),
    }
}

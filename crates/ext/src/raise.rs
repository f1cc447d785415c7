//! `raise-ext`: the extensions again, from what `lower-ext` wrote and LLVM's passes have left of it.

use palisade_ir::debug_info::Class;
use palisade_ir::{
    AttrSet, Body, CallSite, Error, ExtSite, GlobalId, InstId, Metadata, MetadataId, MetadataOperand, Module, Name, Op,
    Place, Record, Result, TargetTypeInfo, Type, TypeKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::decode::{Decoder, damaged};
use crate::{CALLEE_PREFIX, CARRIER_PREFIX, TYPE_LIST};

/// A tuple that stands for a node or for the constants of an instruction.
type Payloads = FxHashMap<MetadataId, (Name, Record)>;

/// A target type, and the structure that stands for it.
struct Description {
    carrier: Type,
    target: TypeKind,
    properties: Record,
    place: Place,
}

pub fn raise(module: &mut Module) -> Result<()> {
    module.load_bodies()?;
    let (payloads, descriptions) = decode_all(module)?;
    for function in module.globals.ids() {
        if let Some(mut body) = module.body_mut(function)?.map(std::mem::take) {
            let raised = body.all_insts().collect::<Vec<_>>().into_iter().try_for_each(|inst| {
                raise_instruction(module, &mut body, inst, &payloads).map_err(|error| error.at(body.place(inst)))
            });
            module.set_body(function, body);
            raised?;
        }
    }
    // Those that only instructions used become nodes that nothing refers to.
    for (id, (class, fields)) in payloads.into_iter().filter(|(_, (class, _))| Class::from_name(*class).is_none()) {
        let node = module.metadata.get_mut(id).expect("the node was decoded");
        *node = Metadata::Node { distinct: node.is_distinct(), class, fields };
    }
    let callees: FxHashSet<GlobalId> = module.globals.ids().filter(|&id| is_callee(module, id)).collect();
    module.retain_globals(|id| !callees.contains(&id))?;
    let list = module.names.intern(TYPE_LIST);
    module.named_metadata.retain(|named| named.name != list);
    raise_types(module, descriptions)
}

fn decode_all(module: &Module) -> Result<(Payloads, Vec<Description>)> {
    let (mut decoder, mut payloads, mut descriptions) = (Decoder::new(module), Payloads::default(), Vec::new());
    let listed = module.find_named_metadata(TYPE_LIST).map_or(&[][..], |list| &list.operands);
    for &id in listed {
        let place = module.metadata.place(id);
        descriptions.push(description(&mut decoder, id, place).map_err(|error| error.at(place))?);
    }
    for id in (0..module.metadata.len() as u32).map(MetadataId) {
        if let Some((subject, fields)) = decoder.extension(id).map_err(|error| error.at(module.metadata.place(id)))?
            && let Some(name) = decoder.string(subject).ok().filter(|name| !name.is_empty())
        {
            payloads.insert(id, (name, fields));
        }
    }
    Ok((payloads, descriptions))
}

fn description(decoder: &mut Decoder<'_>, id: MetadataId, place: Place) -> Result<Description> {
    let (subject, properties) = decoder.extension(id)?.ok_or_else(damaged)?;
    let (b"carrier", &[carrier, Some(target)]) = decoder.tagged(subject)? else { return Err(damaged()) };
    let target = TypeKind::Target(decoder.target_type(target)?);
    Ok(Description { carrier: decoder.ty(carrier)?, target, properties, place })
}

fn is_callee(module: &Module, global: GlobalId) -> bool {
    module.global_name(global).starts_with(CALLEE_PREFIX.as_bytes()) && module.globals[global].as_function().is_some()
}

fn raise_instruction(module: &Module, body: &mut Body, inst: InstId, payloads: &Payloads) -> Result<()> {
    let is_lowered = |callee| module.as_global(callee).is_some_and(|callee| is_callee(module, callee));
    let Some(call) = body.as_call(inst).filter(|call| is_lowered(call.callee)) else { return Ok(()) };
    let (Op::Call(id), Some((last, arguments))) = (body.insts[inst].op, call.arguments.split_last()) else {
        return Err(damaged());
    };
    if !call.site.bundles.is_empty() {
        return Err(Error::unsupported("a lowered instruction that has gained an operand bundle cannot be raised"));
    }
    let Some(MetadataOperand::Module(payload)) = last.as_metadata().map(|id| &body.metadata_operands[id]) else {
        return Err(damaged());
    };
    let (name, constants) = payloads.get(payload).cloned().ok_or_else(damaged)?;
    let types: Vec<Type> = arguments.iter().map(|&argument| body.type_of(module, argument)).collect();
    let list = &module.attributes[call.site.attributes];
    let params: Vec<AttrSet> = (0..arguments.len()).map(|index| list.param(index)).collect();
    let site = CallSite {
        attributes: module.attributes.list(list.function, list.result, &params),
        ext: Some(Box::new(ExtSite { name, constants })),
        ..CallSite::plain(module.types.function(body.insts[inst].ty, &types, false), types.len() as u32)
    };
    let arguments = arguments.to_vec();
    body.calls[id] = site;
    body.set_operands(inst, &arguments);
    body.insts[inst].op = Op::Ext(id);
    Ok(())
}

/// The structures become target types again, unless a pass has looked inside one, which a target type forbids. Then
/// they all stay, with the same layout, and only the descriptions come back.
fn raise_types(module: &mut Module, mut descriptions: Vec<Description>) -> Result<()> {
    // Linking repeats the entries that two modules share.
    let mut seen = FxHashSet::default();
    descriptions.retain(|entry| seen.insert((entry.carrier, entry.target.clone())));
    if descriptions.is_empty() {
        return Ok(());
    }
    let info =
        |ty, entry: &Description| TargetTypeInfo { ty, properties: entry.properties.clone(), place: entry.place };
    let mut kinds: FxHashMap<_, _> = descriptions.iter().map(|entry| (entry.carrier, entry.target.clone())).collect();
    if kinds.len() == descriptions.len() && can_swap(module, &kinds) {
        let described = module.target_types.len();
        module.swap_types(&mut kinds)?;
        module.target_types.extend(descriptions.iter().map(|entry| info(entry.carrier, entry)));
        if palisade_verify::verify(module).is_ok() {
            return Ok(());
        }
        module.target_types.truncate(described);
        module.swap_types(&mut kinds)?;
    }
    let mut described: FxHashSet<Type> = module.target_types.iter().map(|info| info.ty).collect();
    for entry in &descriptions {
        let ty = module.types.intern(entry.target.clone());
        module.target_types.extend(described.insert(ty).then(|| info(ty, entry)));
    }
    Ok(())
}

/// Whether each structure is still ours alone, and each target type is new to the module. Linking can undo both.
fn can_swap(module: &Module, kinds: &FxHashMap<Type, TypeKind>) -> bool {
    let targets: FxHashSet<&TypeKind> = kinds.values().collect();
    let is_carrier = |&ty| {
        module.types.as_named(ty).is_some_and(|named| module.names[named.name].starts_with(CARRIER_PREFIX.as_bytes()))
    };
    targets.len() == kinds.len()
        && kinds.keys().all(is_carrier)
        && !module.types.all().any(|ty| targets.contains(module.types.kind(ty)))
}

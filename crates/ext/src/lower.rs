//! `lower-ext`: every extension as IR that LLVM accepts and that its passes keep.

use palisade_ir::{
    AttrKind, AttrSet, Attribute, Body, Data, Error, Function, Global, GlobalId, GlobalKind, InstId, Metadata,
    MetadataId, MetadataOperand, Module, Name, NamedMetadata, Op, Place, Result, StructBody, Type, TypeKind, Value,
};
use rustc_hash::FxHashMap;

use crate::encode::Encoder;
use crate::{CALLEE_PREFIX, CARRIER_PREFIX, TYPE_LIST};

pub fn lower(module: &mut Module) -> Result<()> {
    module.load_bodies()?;
    lower_nodes(module);
    for function in module.globals.ids() {
        if let Some(mut body) = module.body_mut(function)?.map(std::mem::take) {
            let lowered = lower_instructions(module, &mut body);
            module.set_body(function, body);
            lowered?;
        }
    }
    lower_types(module)
}

fn lower_nodes(module: &mut Module) {
    for id in (0..module.metadata.len() as u32).map(MetadataId) {
        if let Some(node @ Metadata::Node { distinct, class, fields }) = module.metadata.get(id)
            && node.as_debug_node().is_none()
        {
            let encoder = Encoder { module, place: module.metadata.place(id) };
            let tuple = encoder.extension(*distinct, encoder.string(*class), fields);
            *module.metadata.get_mut(id).expect("the node is defined") = tuple;
        }
    }
}

fn lower_instructions(module: &mut Module, body: &mut Body) -> Result<()> {
    for inst in body.all_insts().collect::<Vec<InstId>>() {
        let Op::Ext(call) = body.insts[inst].op else { continue };
        let (place, site) = (body.place(inst), &mut body.calls[call]);
        let ext = site.ext.take().expect("the module is verified");
        let written = module.types.as_function(site.function_type).expect("the module is verified");
        let ty = module.types.function(written.result, &[&written.params[..], &[Type::METADATA]].concat(), false);
        let callee = callee(module, ext.name, site.function_type, ty).map_err(|error| error.at(place))?;
        (site.function_type, site.argument_count) = (ty, site.argument_count + 1);

        let encoder = Encoder { module, place };
        let constants = encoder.add(encoder.extension(false, encoder.string(ext.name), &ext.constants));
        let constants: Value = body.metadata_operands.push(MetadataOperand::Module(constants)).into();
        let operands = [&[module.address_of(callee).into()], body.operands(inst), &[constants]].concat();
        body.set_operands(inst, &operands);
        body.insts[inst].op = Op::Call(call);
    }
    Ok(())
}

/// The declaration for one instruction with one signature. Its name says both, so lowered modules can be linked.
fn callee(module: &mut Module, instruction: Name, written: Type, ty: Type) -> Result<GlobalId> {
    let signature = format!(": {}", module.display_type(written));
    let name =
        module.names.intern([CALLEE_PREFIX.as_bytes(), &module.names[instruction], signature.as_bytes()].concat());
    match module.global_named(name) {
        Some(earlier) if module.globals[earlier].value_type == ty => Ok(earlier),
        Some(earlier) => Err(Error::invalid(format!("the name {} is reserved", module.display_global(earlier)))),
        None => {
            // Otherwise LLVM's inliner would make an `invoke` of the call, which it then refuses.
            let no_unwind = module.attributes.set(&module.names, vec![Attribute::Flag(AttrKind::NoUnwind)]);
            let attributes = module.attributes.list(no_unwind, AttrSet::EMPTY, &[]);
            let mut global =
                Global::new(name, ty, GlobalKind::Function(Function { attributes, ..Function::default() }));
            global.address_space = module.data_layout().program_address_space;
            module.add_global(global)
        }
    }
}

/// To LLVM, a target type that it does not know has no size. So each becomes a structure around its layout.
fn lower_types(module: &mut Module) -> Result<()> {
    let (mut carriers, mut entries) = (FxHashMap::default(), Vec::new());
    let layout_key = module.names.intern("layout");
    for info in std::mem::take(&mut module.target_types) {
        let TypeKind::Target(target) = module.types.kind(info.ty) else { unreachable!("the module is verified") };
        let encoder = Encoder { module, place: info.place };
        let subject = encoder.tagged("carrier", [encoder.ty(info.ty), encoder.target_type(target)]);
        entries.push(encoder.add(encoder.extension(false, subject, &info.properties)));

        let fields =
            if let Some(&Data::Type(layout)) = info.properties.get(layout_key) { vec![layout] } else { vec![] };
        let name = unused_type_name(module, format!("{CARRIER_PREFIX}{}", module.display_type(info.ty)));
        carriers
            .insert(info.ty, module.types.detached_struct(name, StructBody { fields: fields.into(), packed: false }));
    }
    if !entries.is_empty() {
        let name = module.names.intern(TYPE_LIST);
        match module.named_metadata.iter_mut().find(|named| named.name == name) {
            Some(list) => list.operands.append(&mut entries),
            None => module.named_metadata.push(NamedMetadata { name, operands: entries, place: Place::NOWHERE }),
        }
    }
    module.swap_types(&mut carriers)
}

fn unused_type_name(module: &Module, mut name: String) -> Name {
    let is_used = |name| module.types.all().any(|ty| module.types.as_named(ty).is_some_and(|named| named.name == name));
    while module.names.find(&name).is_some_and(is_used) {
        name.push('.');
    }
    module.names.intern(name)
}

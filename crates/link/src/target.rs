//! What the inputs say of the machine: triple, data layout, module assembly and the properties of target types.

use palisade_ir::{Data, FloatKind, Module, Place, Record, Result, TargetTypeInfo, Type};
use rustc_hash::FxHashMap;

use crate::{Copier, Input, Output};

/// For each target type that has properties, its entry in the output and the input that gave it.
pub(crate) type TargetTypes = FxHashMap<Type, (usize, usize)>;

pub(crate) fn merge(inputs: &[Input], output: &mut Output) -> Result<()> {
    let triple = |input: &Input| input.module.names.lossy(input.module.triple).into_owned();
    let mut with_triple = inputs.iter().filter(|input| !input.module.triple.is_empty());
    if let Some(first) = with_triple.next() {
        let ours = triple(first);
        output.module.triple = output.module.names.intern(&ours);
        for (input, theirs) in with_triple.map(|input| (input, triple(input))) {
            let fault = input.conflict(first, Place::NOWHERE, format_args!("the targets {ours} and {theirs} differ"));
            if family(&ours) != family(&theirs) {
                return Err(fault);
            }
            // The second part of a triple is the vendor, which changes nothing.
            if !ours.split('-').skip(2).eq(theirs.split('-').skip(2)) {
                output.warnings.push(fault);
            }
        }
    }
    let mut with_layout = inputs.iter().filter(|input| !input.module.data_layout().as_str().is_empty());
    if let Some(first) = with_layout.next() {
        output.module.set_data_layout(first.module.data_layout().clone());
        for input in with_layout.filter(|input| input.module.data_layout() != first.module.data_layout()) {
            let fault = input.conflict(first, Place::NOWHERE, "the data layouts differ");
            if !same_basic_layout(first.module, input.module) {
                return Err(fault);
            }
            output.warnings.push(fault);
        }
    }
    if let Some(first) = inputs.first() {
        output.module.source_filename = output.module.names.intern(&first.module.names[first.module.source_filename]);
    }
    output.module.assembly = inputs.iter().flat_map(|input| &input.module.assembly).copied().collect();
    Ok(())
}

/// The processor family of a triple. Code for two members of one family can be mixed.
fn family(triple: &str) -> &str {
    match triple.split('-').next().unwrap_or_default() {
        "amd64" => "x86_64",
        "arm64" => "aarch64",
        "i386" | "i486" | "i586" | "i686" => "x86",
        name if name.starts_with("armv") || name.starts_with("thumb") => "arm",
        name => name,
    }
}

/// Whether both modules would place the types of C alike.
fn same_basic_layout(a: &Module, b: &Module) -> bool {
    let types = [
        Type::I8,
        Type::I16,
        Type::I32,
        Type::I64,
        Type::PTR,
        Type::FLOAT,
        Type::DOUBLE,
        Type::float(FloatKind::X86Fp80),
    ];
    let placing = |module: &Module, ty| module.layout(ty).map(|layout| (layout.size_bytes, layout.align));
    a.data_layout().big_endian == b.data_layout().big_endian
        && types.into_iter().all(|ty| placing(a, ty) == placing(b, ty))
}

impl Copier<'_> {
    pub(crate) fn target_types(&mut self) -> Result<()> {
        for info in &self.from.target_types {
            let (ty, properties) = (self.ty(info.ty), self.record(&info.properties));
            let Output { module, target_types, .. } = &mut *self.output;
            let Some(&(entry, earlier)) = target_types.get(&ty) else {
                target_types.insert(ty, (module.target_types.len(), self.index));
                module.target_types.push(TargetTypeInfo { ty, properties, place: self.input.place(info.place) });
                continue;
            };
            let known = &module.target_types[entry].properties;
            let absent = Data::Scalar(module.constants.bool(false));
            let value = |record: &Record, key| record.get(key).unwrap_or(&absent).clone();
            if let Some(field) = known
                .0
                .iter()
                .chain(&properties.0)
                .find(|field| value(known, field.key) != value(&properties, field.key))
            {
                let fault = format!("{} has a different {}", module.display_type(ty), module.names.lossy(field.key));
                return Err(self.conflict(earlier, info.place, fault));
            }
        }
        Ok(())
    }
}

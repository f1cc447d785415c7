//! The records of the module block itself: the target, comdats and globals.

use palisade_ir::*;
use rustc_hash::FxHashMap;

use super::numbering::Numbered;
use super::{Context, attributes};
use crate::codes::module as code;
use crate::encoding::{Coded, LINKAGES, encode_align};
use crate::stream::Sink;

/// Returns the string table. A global's value id is its index in the module.
pub fn write(cx: &Context, sink: &mut Sink) -> Vec<u8> {
    let module = cx.module;
    let strings = [
        (code::TRIPLE, &module.names[module.triple]),
        (code::DATA_LAYOUT, module.data_layout().as_str().as_bytes()),
        (code::ASSEMBLY, &module.assembly),
        (code::SOURCE_FILENAME, &module.names[module.source_filename]),
    ];
    strings.iter().filter(|(_, text)| !text.is_empty()).for_each(|&(code, text)| sink.text(code, &[], text));
    let (sections, collectors, offsets) = Default::default();
    let mut writer = GlobalWriter { cx, sink, sections, collectors, names: Vec::new(), offsets };
    for comdat in module.comdats.iter() {
        let [offset, size] = writer.name(comdat.name);
        writer.sink.record(code::COMDAT, &[offset, size, comdat.selection.encode()]);
    }
    module.globals.iter().for_each(|global| writer.global(global));
    writer.names
}

struct GlobalWriter<'a, 'sink> {
    cx: &'a Context<'a>,
    sink: &'a mut Sink<'sink>,
    sections: Numbered<Name>,
    collectors: Numbered<Name>,
    names: Vec<u8>,
    offsets: FxHashMap<Name, u64>,
}

impl GlobalWriter<'_, '_> {
    /// The offset and the size of a name in the string table.
    fn name(&mut self, name: Name) -> [u64; 2] {
        let bytes = &self.cx.module.names[name];
        let offset = self.offsets.entry(name).or_insert_with(|| {
            self.names.extend_from_slice(bytes);
            (self.names.len() - bytes.len()) as u64
        });
        [*offset, bytes.len() as u64]
    }

    /// The number of a section or a garbage collector plus one. Its record is written at its first use.
    fn listed_name(&mut self, code: u32, name: Name) -> u64 {
        let list = if code == code::GC_NAME { &mut self.collectors } else { &mut self.sections };
        if !name.is_empty() && list.add(name) {
            self.sink.text(code, &[], &self.cx.module.names[name]);
        }
        list.find(name).map_or(0, |id| id + 1)
    }

    fn global(&mut self, global: &Global) {
        let Context { module, numbering, .. } = self.cx;
        let optional = |constant: Option<Constant>| constant.map_or(0, |own| numbering.constant(module, own) + 1);
        let ([offset, size], partition) = (self.name(global.name), self.name(global.partition));
        let (ty, space) = (numbering.types.id(global.value_type), u64::from(global.address_space));
        let linkage = LINKAGES.iter().find(|row| row.1 == global.linkage).expect("a complete table").0;
        let (align, section) = (encode_align(global.align), self.listed_name(code::SECTION_NAME, global.section));
        let (visibility, dso_local) = (global.visibility.encode(), u64::from(global.is_dso_local()));
        let (dll, tls) = (Coded::encode_optional(global.dll_storage), Coded::encode_optional(global.thread_local));
        let unnamed = Coded::encode_optional(global.unnamed_addr);
        let comdat = global.comdat.map_or(0, |comdat| u64::from(comdat.0) + 1);
        let attributes = numbering.attributes(attributes::of_global(module, global));
        #[rustfmt::skip]
        let (code, middle, last): (_, &[u64], &[u64]) = match &global.kind {
            GlobalKind::Variable(variable) => (code::VARIABLE, &[
                space << 2 | 2 | u64::from(variable.is_constant), optional(variable.initializer), linkage, align,
                section, visibility, tls, unnamed, variable.externally_initialized.into(), dll, comdat, attributes,
                dso_local,
            ], &[variable.sanitizer.bits().into(), Coded::encode_optional(variable.code_model)]),
            GlobalKind::Function(function) => (code::FUNCTION, &[
                function.convention.0.into(), global.is_declaration().into(), linkage, attributes, align, section,
                visibility, self.listed_name(code::GC_NAME, function.gc), unnamed, optional(function.prologue), dll,
                comdat, optional(function.prefix), optional(function.personality), dso_local, space,
            ], &[]),
            GlobalKind::Alias { aliasee } => (code::ALIAS, &[
                space, numbering.constant(module, *aliasee), linkage, visibility, dll, tls, unnamed, dso_local,
            ], &[]),
            GlobalKind::IFunc { resolver } => (code::IFUNC, &[
                space, numbering.constant(module, *resolver), linkage, visibility, dso_local,
            ], &[]),
        };
        self.sink.record(code, &[&[offset, size, ty], middle, &partition, last].concat());
        if global.is_bitset() {
            self.sink.record(code::EXT_BITSET, &[]);
        }
    }
}

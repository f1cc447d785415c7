//! Variables, aliases, ifuncs and the headers of functions.

use palisade_ir::{Body, Constant, Function, Global, GlobalId, Linkage, TlsModel, Value, Variable, Visibility};

use super::attribute::Group;
use super::constant::Typed;
use super::printer::{AddressSpace, Printer, Quoted, Sigil, When, put};
use crate::keywords::SANITIZERS;

impl Printer<'_> {
    pub fn variable(&mut self, id: GlobalId, variable: &Variable) {
        let global = &self.module.globals[id];
        put!(self, id, " =", When(global.linkage == Linkage::External && global.is_declaration(), " external"));
        self.data_qualifiers(global);
        put!(self, AddressSpace(global.address_space, 0));
        put!(self, When(variable.externally_initialized, " externally_initialized"));
        put!(self, When(variable.is_bitset, " bitset"));
        put!(self, if variable.is_constant { " constant " } else { " global " }, global.value_type);
        put!(self, variable.initializer.map(|initializer| (" ", initializer)));
        self.placement(global, ",");
        put!(self, variable.code_model.map(|model| (", code_model ", Quoted(model.keyword().as_bytes()))));
        for &(keyword, flag) in SANITIZERS {
            put!(self, When(variable.sanitizer.contains(flag), (", ", keyword)));
        }
        self.comdat_and_alignment(global, ",");
        self.global_attachments(global, ", ");
        put!(self, Group(variable.attributes), "\n");
    }

    /// An alias or an ifunc.
    pub fn indirect(&mut self, id: GlobalId, keyword: &str, target: Constant) {
        let global = &self.module.globals[id];
        put!(self, id, " =");
        self.data_qualifiers(global);
        put!(self, " ", keyword, global.value_type, ", ", Typed(target));
        put!(self, When(!global.partition.is_empty(), (", partition ", global.partition)));
        self.global_attachments(global, ", ");
        put!(self, "\n");
    }

    /// Everything before the `{`. The slots of `body` are numbered already.
    pub fn function_header(&mut self, id: GlobalId, function: &Function, body: Option<&Body>) {
        let (module, global) = (self.module, &self.module.globals[id]);
        let attributes = &module.attributes[function.attributes];
        let Some(ty) = module.types.as_function(global.value_type) else {
            return self
                .fail(palisade_ir::Error::invalid(format!("{} has no function type", module.display_global(id))));
        };
        put!(self, if body.is_some() { "define" } else { "declare" });
        if body.is_none() {
            self.global_attachments(global, " ");
        }
        self.linkage(global);
        put!(self, function.convention, attributes.result, " ", ty.result, " ", id, "(");
        self.commas(ty.params.iter().enumerate(), |printer, (index, &param)| {
            put!(printer, param, attributes.param(index));
            if let Some(body) = body {
                put!(printer, " %");
                printer.local_name(body, Value::param(index as u32));
            }
        });
        put!(self, When(ty.variadic, (When(!ty.params.is_empty(), ", "), "...")), ")");
        put!(self, global.unnamed_addr.map(|kind| (" ", kind.keyword())));
        put!(self, AddressSpace(global.address_space, module.data_layout().program_address_space));
        put!(self, Group(attributes.function));
        self.placement(global, "");
        self.comdat_and_alignment(global, "");
        put!(self, When(!function.gc.is_empty(), (" gc ", function.gc)));
        put!(self, function.prefix.map(|prefix| (" prefix ", Typed(prefix))));
        put!(self, function.prologue.map(|prologue| (" prologue ", Typed(prologue))));
        put!(self, function.personality.map(|personality| (" personality ", Typed(personality))));
        if body.is_some() {
            self.global_attachments(global, " ");
        }
    }

    fn linkage(&mut self, global: &Global) {
        let has_visibility = global.visibility != Visibility::Default;
        let is_local_anyway = global.linkage.is_local() || has_visibility && global.linkage != Linkage::ExternWeak;
        put!(self, When(global.linkage != Linkage::External, (" ", global.linkage.keyword())));
        put!(self, When(global.dso_local && !is_local_anyway, " dso_local"));
        put!(self, When(has_visibility, (" ", global.visibility.keyword())));
        put!(self, global.dll_storage.map(|storage| (" ", storage.keyword())));
    }

    fn data_qualifiers(&mut self, global: &Global) {
        self.linkage(global);
        match global.thread_local {
            None => {}
            Some(TlsModel::GeneralDynamic) => put!(self, " thread_local"),
            Some(model) => put!(self, " thread_local(", model.keyword(), ")"),
        }
        put!(self, global.unnamed_addr.map(|kind| (" ", kind.keyword())));
    }

    fn placement(&mut self, global: &Global, comma: &str) {
        for (keyword, name) in [(" section ", global.section), (" partition ", global.partition)] {
            if !name.is_empty() {
                put!(self, comma, keyword, name);
            }
        }
    }

    fn comdat_and_alignment(&mut self, global: &Global, comma: &str) {
        let module = self.module;
        if let Some(comdat) = global.comdat.map(|id| module.comdats[id]) {
            put!(self, comma, " comdat");
            if comdat.name != global.name {
                put!(self, "(", Sigil('$', &module.names[comdat.name]), ")");
            }
        }
        put!(self, global.align.map(|align| (comma, (" ", align))));
    }

    fn global_attachments(&mut self, global: &Global, before_each: &str) {
        global.attachments.iter().for_each(|&attachment| put!(self, before_each, attachment));
    }
}

//! The printer. It loses nothing, and what it prints for a module without extensions, LLVM 22 reads.
//!
//! Nodes, attribute groups and nameless types are numbered in the order in which the text first mentions them, so
//! printing what was printed changes nothing.

mod attribute;
mod constant;
mod function;
mod global;
mod instruction;
mod metadata;
mod printer;

use palisade_ir::{GlobalKind, Module, Result, Type, TypeKind};

use printer::{Printer, Quoted, Sigil, put};

/// The text of a module. Unread bodies are read one at a time, so this can fail as reading does.
pub fn write(module: &Module) -> Result<Vec<u8>> {
    let mut printer = Printer::new(module);
    printer.header();
    printer.type_definitions();
    printer.section();
    for comdat in module.comdats.iter() {
        put!(printer, Sigil('$', &module.names[comdat.name]), " = comdat ", comdat.selection.keyword(), "\n");
    }
    printer.section();
    for (id, global) in module.globals.entries() {
        match &global.kind {
            GlobalKind::Variable(variable) => printer.variable(id, variable),
            GlobalKind::Alias { aliasee } => printer.indirect(id, "alias ", *aliasee),
            GlobalKind::IFunc { resolver } => printer.indirect(id, "ifunc ", *resolver),
            GlobalKind::Function(_) => {}
        }
    }
    for (id, global) in module.globals.entries() {
        if let Some(function) = global.as_function() {
            printer.section();
            printer.function(id, function)?;
        }
    }
    printer.attribute_groups();
    printer.metadata_definitions();
    printer.section();
    for entry in module.summary.lines(&module.names).iter() {
        printer.out.extend_from_slice(entry);
        put!(printer, "\n");
    }
    printer.finish()
}

impl Printer<'_> {
    fn header(&mut self) {
        let module = self.module;
        for (key, value) in [
            ("source_filename", &module.names[module.source_filename]),
            ("target datalayout", module.data_layout().as_str().as_bytes()),
            ("target triple", &module.names[module.triple]),
        ] {
            if !value.is_empty() {
                put!(self, key, " = ", Quoted(value), "\n");
            }
        }
        self.section();
        for line in module.assembly.split_inclusive(|&byte| byte == b'\n') {
            // An empty string would add no line.
            let line = line.strip_suffix(b"\n").filter(|line| !line.is_empty()).unwrap_or(line);
            put!(self, "module asm ", Quoted(line), "\n");
        }
    }

    fn type_definitions(&mut self) {
        let module = self.module;
        self.section();
        for ty in std::mem::take(&mut self.named_types) {
            match module.types.as_struct(ty) {
                Some(body) => {
                    let body = self.spelling().display_struct_body(body).to_string();
                    put!(self, ty, " = type ", body.as_str(), "\n");
                }
                None => put!(self, ty, " = type opaque\n"),
            }
        }
        self.section();
        for info in &module.target_types {
            put!(self, "type ", info.ty, " ", &info.properties, "\n");
        }
    }
}

/// The structure types that have an identity, each before those that its definition is the first to mention.
fn named_types(module: &Module) -> Vec<Type> {
    let mut is_seen = vec![false; module.types.len()];
    let (mut order, mut next, mut stack) = (Vec::new(), 0, Vec::new());
    let mut roots = module.types.all().filter(|&ty| module.types.as_named(ty).is_some());
    loop {
        if let Some(&ty) = order.get(next) {
            stack.extend(module.types.as_struct(ty).iter().flat_map(|body| body.fields.iter().rev()));
            next += 1;
        } else if let Some(root) = roots.next() {
            stack.push(root);
        } else {
            return order;
        }
        while let Some(ty) = stack.pop() {
            if ty.table_index().is_none_or(|index| std::mem::replace(&mut is_seen[index], true)) {
                continue;
            }
            match module.types.kind(ty) {
                TypeKind::Named(_) => order.push(ty),
                TypeKind::Array { element, .. } => stack.push(*element),
                TypeKind::Struct(body) => stack.extend(body.fields.iter().rev()),
                TypeKind::Target(target) => stack.extend(target.types.iter().rev()),
                _ => {}
            }
        }
    }
}

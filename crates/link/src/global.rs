//! Fills in the output's globals from the definitions and declarations that were chosen.

use palisade_ir::{
    Attachment, Body, BodyState, ComdatSelection, Constant, ConstantKind, Function, Global, GlobalId, GlobalKind,
    Linkage, Result, Type, Variable,
};
use rayon::prelude::*;

use crate::symbols::Role;
use crate::{Copier, Input, Output};

impl Copier<'_> {
    pub(crate) fn globals(&mut self) -> Result<()> {
        let input = self.input;
        let chosen: Vec<_> =
            self.fates.entries().filter(|entry| entry.1.role == Role::Chosen).map(|entry| entry.0).collect();
        let bodies: Vec<_> = chosen.par_iter().map(|&id| read_body(input, id)).collect();
        for (id, body) in chosen.into_iter().zip(bodies) {
            let symbol = self.symbol(id);
            self.fill_global(id, symbol, body?)?;
        }
        for (id, global) in self.from.globals.entries() {
            // The other members of such a comdat may find this one by its position.
            let undeduplicated = global
                .comdat
                .is_some_and(|comdat| self.from.comdats[comdat].selection == ComdatSelection::NoDeduplicate);
            match self.fates[id].role {
                _ if global.linkage == Linkage::Appending => self.append(id)?,
                Role::Declared => self.declare(id),
                Role::Displaced if undeduplicated && global.as_variable().is_some() => _ = self.definition(id),
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn read_body(&self, id: GlobalId) -> Result<Option<Body>> {
        read_body(self.input, id)
    }

    /// What a reference to a global means in the output.
    pub(crate) fn symbol(&mut self, id: GlobalId) -> GlobalId {
        self.fates[id].symbol.unwrap_or_else(|| self.definition(id))
    }

    /// This input's own definition of a global. An alias or a `blockaddress` means that one even if the name went to
    /// another, as it would in an object file.
    pub(crate) fn definition(&mut self, id: GlobalId) -> GlobalId {
        let global = &self.from.globals[id];
        if let Some(symbol) =
            self.fates[id].symbol.filter(|_| self.fates[id].role == Role::Chosen || global.is_declaration())
        {
            return symbol;
        }
        if let Some(&copy) = self.own_copies.get(&id) {
            return copy;
        }
        let stem = self.name(global.name);
        let Output { module, symbol_names, .. } = &mut *self.output;
        let name = symbol_names.distinct(module, stem, |name| module.global_named(name).is_some());
        let variable = GlobalKind::Variable(Variable::default());
        let Global { address_space, thread_local, unnamed_addr, align, .. } = *global;
        let header = Global {
            address_space,
            thread_local,
            unnamed_addr,
            align,
            linkage: Linkage::Private,
            ..Global::new(name, Type::I8, variable)
        };
        let copy = module.add_global(header).expect("the name is free");
        self.own_copies.insert(id, copy);
        self.unfilled_globals.push((id, copy));
        copy
    }

    fn aliasee(&mut self, constant: Constant) -> Constant {
        match self.from.constants[constant].kind {
            ConstantKind::Global(_) => self.constant_with(constant, Self::constant, Self::definition),
            // Only the first operand can be the base of an address.
            ConstantKind::Expr(ref expr) if !expr.operands.is_empty() => {
                let (copy, base) = (self.constant(constant), self.aliasee(expr.operands[0]));
                let constants = &self.output.module.constants;
                let mut copy = constants[copy].clone();
                if let ConstantKind::Expr(expr) = &mut copy.kind {
                    expr.operands[0] = base;
                }
                constants.intern(copy.ty, copy.kind)
            }
            _ => self.constant(constant),
        }
    }

    pub(crate) fn fill_global(&mut self, id: GlobalId, symbol: GlobalId, body: Option<Body>) -> Result<()> {
        let global = &self.from.globals[id];
        let kind = match global.kind {
            GlobalKind::Variable(ref variable) => {
                let all_agree =
                    self.output.module.globals[symbol].as_variable().is_some_and(|header| header.is_constant);
                // The entries of a list are copied one by one.
                let initializer = variable.initializer.filter(|_| global.linkage != Linkage::Appending);
                GlobalKind::Variable(Variable {
                    initializer: initializer.map(|constant| self.constant(constant)),
                    is_constant: if global.is_declaration() { all_agree } else { variable.is_constant },
                    attributes: self.attribute_set(variable.attributes),
                    ..*variable
                })
            }
            GlobalKind::Function(ref function) => GlobalKind::Function(Function {
                gc: self.name(function.gc),
                prefix: function.prefix.map(|constant| self.constant(constant)),
                prologue: function.prologue.map(|constant| self.constant(constant)),
                personality: function.personality.map(|constant| self.constant(constant)),
                body: body
                    .map(|body| self.body(body))
                    .transpose()?
                    .map_or(BodyState::Declared, |body| BodyState::Loaded(Box::new(body))),
                ..self.function_header(function)
            }),
            GlobalKind::Alias { aliasee } if global.is_emitted() => {
                GlobalKind::Alias { aliasee: self.aliasee(aliasee) }
            }
            GlobalKind::Alias { aliasee } => GlobalKind::Alias { aliasee: self.constant(aliasee) },
            GlobalKind::IFunc { resolver } => GlobalKind::IFunc { resolver: self.constant(resolver) },
        };
        let attachments = global.attachments.iter().map(|&attachment| self.attachment(attachment)).collect();
        let (section, partition) = (self.name(global.section), self.name(global.partition));
        let comdat = global.comdat.map(|comdat| self.comdats[comdat]).filter(|choice| choice.winner == self.index);
        let copy = self.fill_header(id, symbol, kind);
        (copy.attachments, copy.section, copy.partition) = (attachments, section, partition);
        copy.comdat = comdat.map(|choice| choice.comdat);
        Ok(())
    }

    /// Declares a member of a discarded comdat that nothing else defines.
    fn declare(&mut self, id: GlobalId) {
        let global = &self.from.globals[id];
        let kind = match global.as_function() {
            Some(function) => GlobalKind::Function(self.function_header(function)),
            None if self.from.types.as_function(global.value_type).is_some() => {
                GlobalKind::Function(Function::default())
            }
            None => GlobalKind::Variable(Variable::default()),
        };
        let symbol = self.symbol(id);
        self.fill_header(id, symbol, kind);
    }

    fn function_header(&mut self, function: &Function) -> Function {
        Function {
            convention: function.convention,
            attributes: self.attribute_list(function.attributes),
            ..Function::default()
        }
    }

    fn fill_header(&mut self, id: GlobalId, symbol: GlobalId, kind: GlobalKind) -> &mut Global {
        let global = &self.from.globals[id];
        let value_type = self.ty(global.value_type);
        let copy = &mut self.output.module.globals[symbol];
        (copy.value_type, copy.place, copy.kind) = (value_type, self.input.place(global.place), kind);
        copy
    }

    pub(crate) fn attachment(&mut self, attachment: Attachment) -> Attachment {
        Attachment { kind: self.name(attachment.kind), node: self.node(attachment.node) }
    }
}

fn read_body(input: &Input, id: GlobalId) -> Result<Option<Body>> {
    let shift = |error: palisade_ir::Error| error.shifted(input.first_place);
    Ok(input.module.body(id).map_err(shift)?.map(|body| body.into_owned()))
}

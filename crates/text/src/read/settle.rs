//! What is left to do after the first pass, now that every symbol is known.

use memchr::memmem;
use palisade_ir::{
    Align, AttrKind, Constant, Error, Function, Global, GlobalKind, Metadata, Name, Place, Result, Type, upgrade,
};

use super::outline::Outline;
use super::parser::{ConstantSlot, Parser, Pass, invalid};

/// The prefixes of the intrinsics that belong to one target, of which Palisade has no list.
const TARGETS: &[&str] = &[
    "aarch64",
    "amdgcn",
    "arm",
    "bpf",
    "dx",
    "hexagon",
    "loongarch",
    "mips",
    "nvvm",
    "ppc",
    "r600",
    "riscv",
    "s390",
    "spv",
    "ve",
    "wasm",
    "x86",
    "xcore",
];

impl Outline<'_> {
    pub fn settle(&mut self) -> Result<()> {
        self.check_mentions()?;
        palisade_ir::check_types(&self.module)?;
        self.settle_attributes()?;
        self.declare_called_intrinsics()?;
        for (slot, ty, start) in std::mem::take(&mut self.symbols.early_constants) {
            let constant = self.parser(Pass::Final, start).constant(ty)?;
            self.fill(slot, constant, Place::at(start));
        }
        for start in std::mem::take(&mut self.use_list_orders) {
            self.parser(Pass::Final, start).global_use_list_order()?;
        }
        Ok(())
    }

    fn parser(&mut self, pass: Pass, start: usize) -> Parser<'_> {
        Parser::closed(self.text, &self.module, &self.symbols, &mut self.caches, pass).starting_at(start)
    }

    /// Checks that every type, comdat and node that was mentioned has been defined.
    fn check_mentions(&mut self) -> Result<()> {
        for place in std::mem::take(&mut self.symbols.early_types) {
            let mut parser = self.parser(Pass::Final, place.offset().unwrap_or_default());
            let ident = parser.ident()?;
            if !parser.symbols.types.get(&ident).is_some_and(|named| named.is_defined) {
                return Err(invalid(place, format_args!("the type {} is not defined", ident.display('%'))));
            }
        }
        if let Some((id, _)) = self.comdat_is_defined.entries().find(|entry| !entry.1) {
            let comdat = self.module.comdats[id];
            let name = palisade_ir::display_name('$', &self.module.names[comdat.name]);
            return Err(invalid(comdat.place, format_args!("the comdat {name} is not defined")));
        }
        let early_metadata = std::mem::take(&mut self.symbols.early_metadata);
        if let Some(&(_, place)) = early_metadata.iter().find(|entry| self.module.metadata.get(entry.0).is_none()) {
            let number = self.parser(Pass::Final, place.offset().unwrap_or_default()).sigil_number()?;
            return Err(invalid(place, format_args!("!{number} is not defined")));
        }
        Ok(())
    }

    fn settle_attributes(&mut self) -> Result<()> {
        for (id, written) in std::mem::take(&mut self.attributes) {
            let mut set = self.parser(Pass::Final, 0).merge_groups(written);
            let (attributes, global) = (&self.module.attributes, &mut self.module.globals[id]);
            match &mut global.kind {
                GlobalKind::Variable(variable) => variable.attributes = set,
                GlobalKind::Function(function) => {
                    if attributes[set].has(AttrKind::Builtin) {
                        return Err(invalid(global.place, "`builtin` applies to a call, not to a function"));
                    }
                    if let Some(bytes) = attributes[set].int(AttrKind::Alignment) {
                        global.align = Align::from_bytes(bytes);
                        let others =
                            attributes[set].attributes().iter().filter(|a| a.kind() != Some(AttrKind::Alignment));
                        set = attributes.set(&self.module.names, others.cloned().collect());
                    }
                    let list = &attributes[function.attributes];
                    function.attributes = attributes.list(set, list.result, &list.params);
                }
                GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {}
            }
        }
        Ok(())
    }

    /// An intrinsic may be called without a declaration, but a body that is read lazily cannot add one. So the
    /// bodies that seem to name an unknown one are read now, to learn with which types they call it.
    fn declare_called_intrinsics(&mut self) -> Result<()> {
        let finder = memmem::Finder::new("llvm.");
        for span in &self.symbols.bodies {
            let parser = Parser::closed(self.text, &self.module, &self.symbols, &mut self.caches, Pass::Survey);
            let is_undeclared = |start: usize| {
                let name = parser.run_at(start);
                parser.symbols.globals.names.get(name).is_none()
                    && upgrade::DebugIntrinsic::from_keyword(name).is_none()
            };
            let mut starts = finder.find_iter(&self.text[span.bytes.clone()]).map(|offset| span.bytes.start + offset);
            if starts.any(|start| matches!(self.text[..start], [.., b'@'] | [.., b'@', b'"']) && is_undeclared(start)) {
                // An error in the body is reported when the body is read for good, with the function's name.
                _ = super::body::read(parser, span);
            }
        }
        for (name, ty, place) in std::mem::take(&mut self.caches.undeclared_intrinsics) {
            if !self.symbols.implied_intrinsics.contains_key(&(name, ty)) {
                let address = self.declare_intrinsic(name, ty, place).map_err(|error| error.at(place))?;
                self.symbols.implied_intrinsics.insert((name, ty), address);
            }
        }
        Ok(())
    }

    fn declare_intrinsic(&mut self, name: Name, ty: Type, place: Place) -> Result<Constant> {
        let written = &self.module.names[name];
        let family = written.split(|&byte| byte == b'.').nth(1).unwrap_or_default();
        if palisade_ir::Intrinsic::from_name(written).is_none()
            && upgrade::intrinsic_declaration(&self.module, written, ty).is_none()
            && !TARGETS.iter().any(|target| target.as_bytes() == family)
        {
            return Err(Error::invalid(format!("there is no intrinsic {}", palisade_ir::display_name('@', written))));
        }
        let mut global = Global { place, ..Global::new(name, ty, GlobalKind::Function(Function::default())) };
        global.address_space = self.module.data_layout().program_address_space;
        let clash = |_| Error::invalid("this intrinsic is used with another type elsewhere");
        let id = self.add_intrinsic(global).map_err(clash)?;
        Ok(self.module.address_of(id))
    }

    fn fill(&mut self, slot: ConstantSlot, constant: Constant, place: Place) {
        use ConstantSlot::{Personality, Prefix, Prologue, Value};
        let kind = match slot {
            Value(id) | Prefix(id) | Prologue(id) | Personality(id) => &mut self.module.globals[id].kind,
            ConstantSlot::Metadata(id) => {
                let is_new = self.module.metadata.define(id, Metadata::Constant(constant), place);
                return assert!(is_new, "the node was reserved for this constant");
            }
        };
        match (kind, slot) {
            (GlobalKind::Variable(variable), _) => variable.initializer = Some(constant),
            (GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target }, _) => *target = constant,
            (GlobalKind::Function(function), Prefix(_)) => function.prefix = Some(constant),
            (GlobalKind::Function(function), Prologue(_)) => function.prologue = Some(constant),
            (GlobalKind::Function(function), _) => function.personality = Some(constant),
        }
    }
}

//! Variables, aliases, ifuncs and the headers of functions.

use palisade_ir::{
    AttrPositions, AttrSet, BodyState, CodeModel, DllStorage, Function, Global, GlobalId, GlobalKind, Linkage, Name,
    Place, Result, TlsModel, Type, UnnamedAddr, Variable, Visibility,
};
use smallvec::{SmallVec, smallvec};

use super::attribute::FunctionAttributes;
use super::maps::Ident;
use super::parser::{BodySpan, ConstantSlot, Parser, invalid};
use super::types::Types;
use crate::keywords::{SANITIZERS, value_of};

/// A global as it is written. The outline adds it to the module.
pub struct Definition {
    pub ident: Ident<'static>,
    pub global: Global,
    pub comdat: Option<(Vec<u8>, Place)>,
    pub attributes: FunctionAttributes,
    pub body: Option<BodySpan>,
}

impl Parser<'_> {
    /// The id that the global being read will get.
    fn next_global(&self) -> GlobalId {
        self.module.globals.next_id()
    }

    /// The words from the linkage to the DLL storage class, and whether a linkage was among them.
    fn open_definition(&mut self) -> Result<(Definition, bool)> {
        let mut global = Global::new(Name::EMPTY, Type::VOID, GlobalKind::Variable(Variable::default()));
        global.place = self.place();
        let linkage = self.eat_keyword(Linkage::from_keyword);
        global.linkage = linkage.unwrap_or(Linkage::External);
        global.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = self.eat_keyword(Visibility::from_keyword).unwrap_or(Visibility::Default);
        global.dll_storage = self.eat_keyword(DllStorage::from_keyword);
        if global.linkage.is_local() && (global.visibility != Visibility::Default || global.dll_storage.is_some()) {
            let message = format_args!("a global that is {} takes no visibility or DLL storage", global.linkage);
            return Err(invalid(global.place, message));
        }
        let attributes = FunctionAttributes { own: Vec::new(), groups: SmallVec::new() };
        Ok((Definition { ident: Ident::Number(0), global, comdat: None, attributes, body: None }, linkage.is_some()))
    }

    /// `@name = ...`.
    pub fn global_definition(&mut self) -> Result<Definition> {
        let place = self.place();
        let ident = self.ident()?;
        self.expect(b'=')?;
        let (mut definition, has_linkage) = self.open_definition()?;
        definition.ident = ident.into_owned();
        let global = &mut definition.global;
        global.place = place;
        global.thread_local = self.thread_local()?;
        global.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        if self.eat_word("alias") {
            global.kind = GlobalKind::Alias { aliasee: self.indirect_target(global)? };
        } else if self.eat_word("ifunc") {
            global.kind = GlobalKind::IFunc { resolver: self.indirect_target(global)? };
        } else {
            let is_declaration = has_linkage && matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
            global.kind = GlobalKind::Variable(self.variable(global, is_declaration)?);
        }
        while self.eat(b',') {
            self.global_property(&mut definition)?;
        }
        if definition.global.as_variable().is_some() {
            definition.attributes = self.function_attributes()?;
        }
        Ok(definition)
    }

    fn thread_local(&mut self) -> Result<Option<TlsModel>> {
        if !self.eat_word("thread_local") {
            return Ok(None);
        }
        if self.peek() != b'(' {
            return Ok(Some(TlsModel::GeneralDynamic));
        }
        let model = |word: &[u8]| TlsModel::from_keyword(word).filter(|&model| model != TlsModel::GeneralDynamic);
        self.parenthesized(|parser| parser.keyword("`localdynamic`, `initialexec` or `localexec`", model)).map(Some)
    }

    fn variable(&mut self, global: &mut Global, is_declaration: bool) -> Result<Variable> {
        global.address_space = self.address_space(0)?;
        let externally_initialized = self.eat_word("externally_initialized");
        let is_bitset = self.eat_word("bitset");
        let is_constant = self.eat_word("constant");
        if !is_constant && !self.eat_word("global") {
            return Err(self.expected("`global`, `constant`, `alias` or `ifunc`"));
        }
        global.value_type = self.ty()?;
        let slot = ConstantSlot::Value(self.next_global());
        let initializer = if is_declaration { None } else { Some(self.constant_for(slot, global.value_type)?) };
        Ok(Variable { initializer, is_constant, is_bitset, externally_initialized, ..Variable::default() })
    }

    /// What follows `alias` or `ifunc`. Old text has the linkage here, and only a typed pointer.
    fn indirect_target(&mut self, global: &mut Global) -> Result<palisade_ir::Constant> {
        global.linkage = self.eat_keyword(Linkage::from_keyword).unwrap_or(global.linkage);
        let first = self.ty()?;
        let old_value_type = self.pointee.filter(|_| self.peek() != b',');
        global.value_type = old_value_type.unwrap_or(first);
        if old_value_type.is_none() {
            self.expect(b',')?;
        }
        let (slot, start) = (ConstantSlot::Value(self.next_global()), self.pos);
        // An expression may stand here without its type.
        let target = match self.expression()? {
            Some(target) => {
                self.revisit_if_provisional(slot, self.module.constants[target].ty, start);
                target
            }
            None => {
                let ty = if old_value_type.is_some() { first } else { self.ty()? };
                self.constant_for(slot, ty)?
            }
        };
        let address_space = self.module.types.address_space(self.module.constants[target].ty);
        global.address_space = address_space.ok_or_else(|| invalid(Place::at(start), "expected a pointer"))?;
        Ok(target)
    }

    /// What follows a comma after a variable, an alias or an ifunc.
    fn global_property(&mut self, definition: &mut Definition) -> Result<()> {
        let global = &mut definition.global;
        if self.eat_word("partition") {
            global.partition = self.interned_string()?;
        } else if self.peek() == b'!' && !matches!(global.kind, GlobalKind::Alias { .. }) {
            global.attachments.push(self.attachment()?);
        } else if let GlobalKind::Variable(variable) = &mut global.kind {
            if self.eat_word("align") {
                global.align = Some(self.alignment()?);
            } else if self.eat_word("section") {
                global.section = self.interned_string()?;
            } else if self.eat_word("code_model") {
                let place = self.place();
                let model = CodeModel::from_keyword(&self.string()?);
                variable.code_model = Some(model.ok_or_else(|| invalid(place, "there is no such code model"))?);
            } else if let Some(flag) = self.eat_keyword(|word| value_of(SANITIZERS, word)) {
                variable.sanitizer |= flag;
            } else if !self.eat_comdat(definition)? {
                return Err(self.expected("a property of a variable, such as `align` or `section`"));
            }
        } else {
            return Err(self.expected("`partition`"));
        }
        Ok(())
    }

    fn eat_comdat(&mut self, definition: &mut Definition) -> Result<bool> {
        let place = self.place();
        if !self.eat_word("comdat") {
            return Ok(false);
        }
        let ident = match self.peek() {
            b'(' => self.parenthesized(|parser| parser.expect_ident(b'$', "the name of a comdat"))?,
            // The old spelling has no brackets; but the definition of a comdat may also be next.
            b'$' if !self.at_comdat_definition() => self.ident()?,
            _ => definition.ident.clone(),
        };
        match ident {
            Ident::Name(name) if !name.is_empty() => definition.comdat = Some((name.into_owned(), place)),
            _ => return Err(invalid(place, "a comdat needs a name")),
        }
        Ok(true)
    }

    fn at_comdat_definition(&mut self) -> bool {
        let start = self.pos;
        let found = self.ident().is_ok() && self.peek() == b'=';
        self.pos = start;
        found
    }

    /// What follows `declare`.
    pub fn function_declaration(&mut self) -> Result<Definition> {
        let attachments = self.attachments()?;
        let mut definition = self.function_header(&mut Vec::new())?;
        definition.global.attachments = attachments;
        Ok(definition)
    }

    /// What follows `define`. The body is skipped.
    pub fn function_definition(&mut self) -> Result<Definition> {
        let mut param_names = Vec::new();
        let mut definition = self.function_header(&mut param_names)?;
        definition.global.attachments = self.attachments()?;
        if self.peek() != b'{' {
            return Err(self.expected("`{` and the body of the function"));
        }
        let end = super::skip::closing_brace(self.text, self.pos);
        let bytes = self.pos..end.ok_or_else(|| invalid(self.place(), "the body that opens here is never closed"))?;
        self.finish(bytes.end);
        let symbols = self.outline_symbols();
        let state = BodyState::Unread { key: symbols.bodies.len() as u32, size_bytes: bytes.len() as u32 };
        definition.global.as_function_mut().expect("the header of a function").body = state;
        let (function_type, first_param) = (definition.global.value_type, symbols.param_names.len());
        definition.body = Some(BodySpan { bytes, function_type, first_param, labels: Default::default() });
        symbols.param_names.append(&mut param_names);
        Ok(definition)
    }

    fn attachments(&mut self) -> Result<Vec<palisade_ir::Attachment>> {
        let mut attachments = Vec::new();
        while self.peek() == b'!' {
            attachments.push(self.attachment()?);
        }
        Ok(attachments)
    }

    fn function_header(&mut self, param_names: &mut Vec<Place>) -> Result<Definition> {
        let (mut definition, _) = self.open_definition()?;
        let mut function = Function { convention: self.convention()?, ..Function::default() };
        let mut sets: SmallVec<[AttrSet; 10]> =
            smallvec![AttrSet::EMPTY, self.value_attributes(AttrPositions::RESULT)?];
        let result_place = self.place();
        let mut signature: Types = smallvec![self.result_type()?];
        self.check_result_type(signature[0], result_place)?;
        let global = &mut definition.global;
        global.place = self.place();
        definition.ident = self.expect_ident(b'@', "the name of the function")?.into_owned();

        let mut variadic = false;
        self.expect(b'(')?;
        self.list(b')', |parser| {
            variadic = parser.eat_ellipsis()?;
            if !variadic {
                signature.push(parser.param_type()?);
                sets.push(parser.value_attributes(AttrPositions::PARAM)?);
                let place = parser.place();
                param_names.push(if parser.peek() == b'%' { parser.ident().map(|_| place)? } else { Place::NOWHERE });
            }
            Ok(())
        })?;
        global.value_type = self.intern_function(&signature, variadic);
        function.attributes = self.attribute_list(&sets);

        global.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        global.address_space = self.address_space(self.module.data_layout().program_address_space)?;
        definition.attributes = self.function_attributes()?;
        self.function_properties(&mut definition, &mut function)?;
        definition.global.kind = GlobalKind::Function(function);
        Ok(definition)
    }

    fn function_properties(&mut self, definition: &mut Definition, function: &mut Function) -> Result<()> {
        definition.global.section = self.string_after("section")?;
        definition.global.partition = self.string_after("partition")?;
        self.eat_comdat(definition)?;
        if self.eat_word("align") {
            definition.global.align = Some(self.alignment()?);
        }
        function.gc = self.string_after("gc")?;
        let id = self.next_global();
        for (word, slot, field) in [
            ("prefix", ConstantSlot::Prefix(id), &mut function.prefix),
            ("prologue", ConstantSlot::Prologue(id), &mut function.prologue),
            ("personality", ConstantSlot::Personality(id), &mut function.personality),
        ] {
            if self.eat_word(word) {
                let ty = self.ty()?;
                *field = Some(self.constant_for(slot, ty)?);
            }
        }
        Ok(())
    }

    fn string_after(&mut self, word: &str) -> Result<Name> {
        if self.eat_word(word) { self.interned_string() } else { Ok(Name::EMPTY) }
    }
}

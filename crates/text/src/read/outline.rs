//! The first pass: every item at the top level of a module, in order.

use palisade_ir::{
    Comdat, ComdatId, ComdatSelection, DataLayout, Error, Function, Global, GlobalId, GlobalKind, Intrinsic,
    MetadataId, Module, NESTING_LIMIT, Name, NamedMetadata, Place, Result, StructBody, Table, TargetTypeInfo, Type,
    upgrade,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attribute::FunctionAttributes;
use super::global::Definition;
use super::maps::{Ident, NameMap};
use super::parser::{Caches, NamedType, Parser, Pass, Symbol, Symbols, invalid};
use super::types::Types;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct Outline<'a> {
    pub text: &'a [u8],
    pub module: Module,
    pub symbols: Symbols,
    pub caches: Caches,
    pub pos: usize,
    next_global_number: u32,
    comdats: NameMap<ComdatId>,
    pub comdat_is_defined: Table<ComdatId, bool>,
    named_metadata: FxHashMap<Name, usize>,
    described_target_types: FxHashSet<Type>,
    /// Attribute groups come last, so the attributes of globals wait for the end.
    pub attributes: Vec<(GlobalId, FunctionAttributes)>,
    pub use_list_orders: Vec<usize>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let mut symbols = Symbols::default();
        symbols.globals.reset(text.len());
        symbols.types.reset(text.len());
        symbols.metadata.reset(text.len());
        symbols.attribute_groups.reset(text.len());
        Self {
            text,
            module: Module::default(),
            symbols,
            caches: Caches::default(),
            pos: if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 },
            next_global_number: 0,
            comdats: NameMap::default(),
            comdat_is_defined: Table::default(),
            named_metadata: FxHashMap::default(),
            described_target_types: FxHashSet::default(),
            attributes: Vec::new(),
            use_list_orders: Vec::new(),
        }
    }

    pub fn read(&mut self) -> Result<()> {
        let mut parser = Parser::open(self.text, &self.module, &mut self.symbols, &mut self.caches);
        parser.finish(self.pos);
        self.pos = parser.pos;
        while self.pos < self.text.len() {
            let start = self.pos;
            let mut parser =
                Parser::open(self.text, &self.module, &mut self.symbols, &mut self.caches).starting_at(start);
            let item = parser.item()?;
            self.pos = parser.pos;
            self.add(item, start).map_err(|error| error.at(Place::at(start)))?;
        }
        Ok(())
    }

    fn add(&mut self, item: Item, start: usize) -> Result<()> {
        let place = Place::at(start);
        match item {
            Item::Done => {}
            Item::Global(definition) => self.add_global(definition)?,
            Item::SourceFilename(name) => self.module.source_filename = name,
            Item::Triple(name) => self.module.triple = name,
            Item::DataLayout(_) if !self.module.globals.is_empty() => {
                return Err(Error::invalid("the data layout must come before all globals"));
            }
            Item::DataLayout(layout) => self.module.set_data_layout(layout),
            Item::Assembly(line) => {
                self.module.assembly.extend_from_slice(&line);
                if self.module.assembly.last().is_some_and(|&last| last != b'\n') {
                    self.module.assembly.push(b'\n');
                }
            }
            Item::Comdat(name, selection) => {
                let id = self.comdat(&name, place);
                if std::mem::replace(&mut self.comdat_is_defined[id], true) {
                    return Err(defined_twice(&Ident::Name(name.into()), '$'));
                }
                self.module.comdats[id] = Comdat { selection, place, ..self.module.comdats[id] };
            }
            Item::NamedMetadata(name, mut operands) => {
                let all = &mut self.module.named_metadata;
                let index = *self.named_metadata.entry(name).or_insert(all.len());
                match all.get_mut(index) {
                    Some(earlier) => earlier.operands.append(&mut operands),
                    None => all.push(NamedMetadata { name, operands, place }),
                }
            }
            Item::TargetType(info) if !self.described_target_types.insert(info.ty) => {
                return Err(Error::invalid(format!("{} is described twice", self.module.display_type(info.ty))));
            }
            Item::TargetType(info) => self.module.target_types.push(info),
            Item::Summary => {
                let entry = Parser::closed(self.text, &self.module, &self.symbols, &mut self.caches, Pass::Outline);
                let entry = entry.starting_at(start).tokens_until(self.pos)?;
                self.module.summary.push(entry);
            }
            Item::UseListOrder => self.use_list_orders.push(start),
        }
        Ok(())
    }

    fn comdat(&mut self, name: &[u8], place: Place) -> ComdatId {
        self.comdats.get(name).unwrap_or_else(|| {
            let comdat = Comdat { name: self.module.names.intern(name), selection: ComdatSelection::Any, place };
            self.comdats.insert(name, self.module.comdats.push(comdat));
            self.comdat_is_defined.push(false)
        })
    }

    fn add_global(&mut self, definition: Definition) -> Result<()> {
        let Definition { ident, mut global, comdat, attributes, body } = definition;
        let ident = self.numbered(ident)?;
        global.name = self.module.names.intern(ident.name());
        global.comdat = comdat.map(|(name, place)| self.comdat(&name, place));

        let is_intrinsic = ident.name().starts_with(b"llvm.") && global.as_function().is_some() && body.is_none();
        if is_intrinsic && upgrade::DebugIntrinsic::from_keyword(ident.name()).is_some() {
            return Ok(());
        }
        let (place, ty) = (global.place, self.module.types.pointer(global.address_space));
        if is_intrinsic {
            self.declare_leftover(&global)?;
        }
        let next = self.module.globals.next_id();
        let written_type = global.value_type;
        let id = if is_intrinsic { self.add_intrinsic(global)? } else { self.module.add_global(global)? };
        if id == next && self.module.globals[id].value_type == written_type {
            self.attributes.push((id, attributes));
        }
        let key = body.map(|span| {
            self.symbols.bodies.push(span);
            self.symbols.bodies.len() as u32 - 1
        });
        match self
            .symbols
            .globals
            .insert(&ident, Symbol { global: id, address: self.module.address_of(id), ty, body: key })
        {
            Some(_) => Err(defined_twice(&ident, '@').at(place)),
            None => Ok(()),
        }
    }

    /// Gives `@""` its number, and checks that numbers ascend.
    fn numbered(&mut self, ident: Ident<'static>) -> Result<Ident<'static>> {
        let number = match ident {
            Ident::Number(number) if number < self.next_global_number => {
                return Err(Error::invalid(format!("this global must be @{} or higher", self.next_global_number)));
            }
            Ident::Number(number) => number,
            Ident::Name(name) if name.is_empty() => self.next_global_number,
            named => return Ok(named),
        };
        self.next_global_number = number.saturating_add(1);
        Ok(Ident::Number(number))
    }

    /// Declares an intrinsic under today's name and type, unless another spelling has done so already.
    pub fn add_intrinsic(&mut self, mut global: Global) -> Result<GlobalId> {
        let module = &mut self.module;
        if let Some((name, ty)) = upgrade::intrinsic_declaration(module, &module.names[global.name], global.value_type)
        {
            global.name = module.names.intern(name);
            if std::mem::replace(&mut global.value_type, ty) != ty {
                self.symbols.has_old_intrinsic_signatures = true;
                global.kind = GlobalKind::Function(Function::default());
            }
        }
        let is_same = |other: &Global| {
            (other.value_type, other.address_space) == (global.value_type, global.address_space)
                && other.as_function().is_some()
        };
        match module.global_named(global.name) {
            Some(earlier) if is_same(&module.globals[earlier]) => Ok(earlier),
            _ => module.add_global(global),
        }
    }
}

impl Outline<'_> {
    /// When LLVM 22 reads text with an old lifetime marker, it leaves an unused declaration behind that is
    /// overloaded on the size. Palisade does the same, so that both make the same module of one file.
    fn declare_leftover(&mut self, old: &Global) -> Result<()> {
        let module = &mut self.module;
        let marker = Intrinsic::from_name(&module.names[old.name]);
        let params = module.types.as_function(old.value_type).map(|function| &*function.params);
        if let (Some(marker @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)), Some([Type::I64, _])) =
            (marker, params)
        {
            let name = module.names.intern(format!("llvm.{}.i64", marker.name()));
            if module.global_named(name).is_none() {
                let ty = module.types.function(Type::VOID, &[Type::I64], false);
                module.add_global(Global::new(name, ty, GlobalKind::Function(Function::default())))?;
            }
        }
        Ok(())
    }
}

/// What an item asks of the module, which the parser itself only shares.
enum Item {
    Done,
    Global(Definition),
    SourceFilename(Name),
    Triple(Name),
    DataLayout(DataLayout),
    Assembly(Vec<u8>),
    Comdat(Vec<u8>, ComdatSelection),
    NamedMetadata(Name, Vec<MetadataId>),
    TargetType(TargetTypeInfo),
    UseListOrder,
    Summary,
}

impl Parser<'_> {
    fn item(&mut self) -> Result<Item> {
        match self.peek() {
            b'@' => self.global_definition().map(Item::Global),
            b'!' if self.at_metadata_name() => self.named_metadata(),
            b'!' => {
                while self.peek() == b'!' && !self.at_metadata_name() {
                    self.node_definition()?;
                }
                Ok(Item::Done)
            }
            b'%' => self.type_definition().map(|()| Item::Done),
            b'$' => self.comdat_definition(),
            b'^' => self.skip_summary().map(|()| Item::Summary),
            _ if self.eat_word("define") => self.function_definition().map(Item::Global),
            _ if self.eat_word("declare") => self.function_declaration().map(Item::Global),
            _ if self.eat_word("attributes") => self.group_definition().map(|()| Item::Done),
            _ if self.eat_word("target") => self.target_definition(),
            _ if self.eat_word("source_filename") => self.assigned_string().map(Item::SourceFilename),
            _ if self.eat_word("module") => {
                self.expect_word("asm").and_then(|()| self.string()).map(|line| Item::Assembly(line.into()))
            }
            _ if self.eat_word("type") => {
                let place = self.place();
                Ok(Item::TargetType(TargetTypeInfo { ty: self.target_type()?, properties: self.record()?, place }))
            }
            _ if self.looking_at("uselistorder") => self.global_use_list_order().map(|()| Item::UseListOrder),
            _ => Err(self.expected("a global, a function, a type or metadata")),
        }
    }

    fn assigned_string(&mut self) -> Result<Name> {
        self.expect(b'=')?;
        self.interned_string()
    }

    fn target_definition(&mut self) -> Result<Item> {
        if self.eat_word("triple") {
            return self.assigned_string().map(Item::Triple);
        }
        if !self.eat_word("datalayout") {
            return Err(self.expected("`triple` or `datalayout`"));
        }
        self.expect(b'=')?;
        let place = self.place();
        DataLayout::parse(&String::from_utf8_lossy(&self.string()?)).map(Item::DataLayout).map_err(|e| e.at(place))
    }

    fn comdat_definition(&mut self) -> Result<Item> {
        let place = self.place();
        let Ident::Name(name) = self.ident()? else { return Err(invalid(place, "a comdat needs a name")) };
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        Ok(Item::Comdat(name.into(), self.keyword("a selection kind, such as `any`", ComdatSelection::from_keyword)?))
    }

    fn group_definition(&mut self) -> Result<()> {
        if self.peek() != b'#' {
            return Err(self.expected("`#` and the number of the group"));
        }
        let (module, number) = (self.module, self.sigil_number()?);
        self.expect(b'=')?;
        let earlier = self.symbols.attribute_groups.get(number);
        let mut attributes = earlier.map_or(Vec::new(), |set| module.attributes[set].attributes().to_vec());
        attributes.append(&mut self.attribute_group()?);
        self.outline_symbols().attribute_groups.insert(number, module.attributes.set(&module.names, attributes));
        Ok(())
    }

    fn named_metadata(&mut self) -> Result<Item> {
        let (name, mut operands) = (self.module.names.intern(self.metadata_name()?), Vec::new());
        b"=!{".iter().try_for_each(|&byte| self.expect(byte))?;
        self.list(b'}', |parser| {
            if !(parser.byte(parser.pos + 1).is_ascii_digit() || parser.at_metadata_name()) {
                return Err(parser.expected("the number of a node"));
            }
            parser.node().map(|operand| operands.push(operand))
        })?;
        Ok(Item::NamedMetadata(name, operands))
    }

    fn node_definition(&mut self) -> Result<()> {
        let (place, table) = (self.place(), &self.module.metadata);
        let number = self.sigil_number()?;
        self.expect(b'=')?;
        self.eat_word("metadata");
        let distinct = self.eat_word("distinct");
        let node = self.node_content(distinct)?;
        match self.symbols.metadata.get(number) {
            None => _ = self.outline_symbols().metadata.insert(number, table.add(node, place)),
            Some(id) if table.define(id, node, place) => {}
            Some(_) => return Err(defined_twice(&Ident::Number(number), '!').at(place)),
        }
        Ok(())
    }

    fn type_definition(&mut self) -> Result<()> {
        let place = self.place();
        let ident = self.ident()?;
        self.expect(b'=')?;
        self.expect_word("type")?;
        let earlier = self.symbols.types.get(&ident);
        if earlier.is_some_and(|named| named.is_defined) {
            return Err(defined_twice(&ident, '%').at(place));
        }
        let named = if self.at_struct() || self.at_word("opaque") {
            let named = earlier.map_or_else(|| self.announce_type(&ident, place), Ok)?;
            if !self.eat_word("opaque") {
                let mut fields = Types::new();
                let packed = self.struct_fields(&mut fields)?;
                let is_new =
                    self.module.types.define_struct(named.ty, StructBody { fields: fields[..].into(), packed });
                assert!(is_new, "only a definition gives a type its fields");
            }
            NamedType { is_defined: true, ..named }
        } else {
            let ty = self.ty()?;
            if self.brackets > NESTING_LIMIT {
                let message = format!("an alias may stand for a type with at most {NESTING_LIMIT} pairs of brackets");
                return Err(Error::unsupported(message).at(place));
            }
            if self.symbols.types.get(&ident).is_some() {
                return Err(invalid(place, "only a structure type can be used before its definition is complete"));
            }
            NamedType { ty, pointee: self.pointee, brackets: self.brackets, is_defined: true }
        };
        self.outline_symbols().types.insert(&ident, named);
        Ok(())
    }

    pub fn outline_symbols(&mut self) -> &mut Symbols {
        self.open_symbols().expect("definitions are read in the outline")
    }
}

#[cold]
pub fn defined_twice(ident: &Ident<'_>, sigil: char) -> Error {
    Error::invalid(format!("{} is defined twice", ident.display(sigil)))
}

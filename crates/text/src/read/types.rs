//! Types. A typed pointer, `T*`, is read as `ptr`.

use palisade_ir::{FloatKind, Place, Result, StructBody, TargetType, Type, TypeKind, VectorType};
use smallvec::SmallVec;

use super::maps::Ident;
use super::parser::{NamedType, Parser, invalid};
use super::token::is_name_byte;

pub type Types = SmallVec<[Type; 8]>;

const MAX_ADDRESS_SPACE: u64 = (1 << 24) - 1;

impl Parser<'_> {
    /// Any type but `void`.
    #[inline(always)]
    pub fn ty(&mut self) -> Result<Type> {
        let place = self.place();
        let ty = self.result_type()?;
        if ty == Type::VOID { Err(invalid(place, "only the result of a function can be void")) } else { Ok(ty) }
    }

    /// Any type.
    #[inline]
    pub fn result_type(&mut self) -> Result<Type> {
        self.pointee = None;
        let ty = if let Some(int) = self.eat_int_type() {
            int
        } else if self.eat_word("ptr") {
            if self.peek() == b'*' {
                return Err(invalid(self.place(), "`ptr` takes no `*`"));
            }
            if self.looking_at("addr") { self.module.types.pointer(self.address_space(0)?) } else { Type::PTR }
        } else {
            self.other_type()?
        };
        if matches!(self.peek(), b'*' | b'(') || self.looking_at("addr") { self.type_suffixes(ty) } else { Ok(ty) }
    }

    #[inline(always)]
    fn eat_int_type(&mut self) -> Option<Type> {
        if self.peek() != b'i' {
            return None;
        }
        let (bits, end) = self.digits_at(self.pos + 1)?;
        let next = self.byte(end);
        if !(1..=Type::MAX_INT_BITS.into()).contains(&bits) || is_name_byte(next) && next != b'-' {
            return None;
        }
        self.finish(end);
        Some(Type::int(bits as u32))
    }

    fn other_type(&mut self) -> Result<Type> {
        match self.peek() {
            b'%' => self.named_type(),
            b'[' => self.nested(Self::array_type),
            b'{' | b'<' if self.at_struct() => self.nested(Self::struct_type),
            b'<' => self.nested(Self::vector_type),
            _ if self.at_word("target") => self.nested(Self::target_type),
            _ => self.keyword_type(),
        }
    }

    fn keyword_type(&mut self) -> Result<Type> {
        let word = self.peek_word();
        let ty = match word {
            b"void" => Type::VOID,
            b"label" => Type::LABEL,
            b"metadata" => Type::METADATA,
            b"token" => Type::TOKEN,
            b"x86_amx" => Type::X86_AMX,
            b"x86_mmx" => self.module.types.vector(Type::I64, 1),
            [b'i', b'0'..=b'9', ..] => return Err(self.expected("an integer type from i1 to i8388608")),
            _ => Type::float(FloatKind::from_keyword(word).ok_or_else(|| self.expected("a type"))?),
        };
        self.finish(self.pos + word.len());
        Ok(ty)
    }

    /// The parameter lists and stars that may follow a type.
    pub fn type_suffixes(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            if self.peek() == b'(' {
                ty = self.nested(|parser| parser.function_type(ty))?;
            } else if self.peek() == b'*' || self.at_word("addrspace") {
                ty = self.typed_pointer(ty)?;
            } else {
                return Ok(ty);
            }
        }
    }

    fn typed_pointer(&mut self, pointee: Type) -> Result<Type> {
        if matches!(pointee, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN | Type::X86_AMX) {
            return Err(invalid(self.place(), format_args!("nothing points to {}; use `ptr`", self.show(pointee))));
        }
        let address_space = self.address_space(0)?;
        self.expect(b'*')?;
        self.pointee = Some(pointee);
        Ok(self.module.types.pointer(address_space))
    }

    /// `addrspace(N)`, or else `default`.
    #[inline]
    pub fn address_space(&mut self, default: u32) -> Result<u32> {
        if self.eat_word("addrspace") { self.address_space_operand() } else { Ok(default) }
    }

    pub fn address_space_operand(&mut self) -> Result<u32> {
        self.parenthesized(|parser| {
            if parser.peek() != b'"' {
                return Ok(parser.unsigned(MAX_ADDRESS_SPACE)? as u32);
            }
            let (place, layout) = (parser.place(), parser.module.data_layout());
            match &*parser.string()? {
                b"A" => Ok(layout.alloca_address_space),
                b"G" => Ok(layout.globals_address_space),
                b"P" => Ok(layout.program_address_space),
                name => named_address_space(layout.as_str(), name)
                    .ok_or_else(|| invalid(place, "the data layout has no address space of this name")),
            }
        })
    }

    fn named_type(&mut self) -> Result<Type> {
        let place = self.place();
        let ident = self.ident()?;
        let named = match self.symbols.types.get(&ident) {
            Some(named) => named,
            None => self.announce_type(&ident, place)?,
        };
        self.pointee = named.pointee;
        self.brackets = self.brackets.saturating_add(named.brackets);
        Ok(named.ty)
    }

    /// Makes the structure type that `ident` must turn out to be.
    pub fn announce_type(&mut self, ident: &Ident<'_>, place: Place) -> Result<NamedType> {
        let module = self.module;
        let Some(symbols) = self.open_symbols() else {
            return Err(invalid(place, format_args!("the type {} is not defined", ident.display('%'))));
        };
        let ty = module.types.declare_struct(module.names.intern(ident.name()), place);
        let named = NamedType { ty, pointee: None, brackets: 0, is_defined: false };
        symbols.types.insert(ident, named);
        symbols.early_types.push(place);
        Ok(named)
    }

    fn array_type(&mut self) -> Result<Type> {
        self.bump();
        let len = self.unsigned(u64::MAX)?;
        self.expect_word("x")?;
        let element = self.member_type("an array")?;
        self.expect(b']')?;
        self.pointee = None;
        Ok(self.sequence_type((element, len, b'a'), TypeKind::Array { element, len }))
    }

    /// A vector of typed pointers keeps their pointee, which an old `getelementptr` needs.
    fn vector_type(&mut self) -> Result<Type> {
        self.bump();
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let lanes_place = self.place();
        let lanes = self.unsigned32()?;
        self.expect_word("x")?;
        let place = self.place();
        let element = self.ty()?;
        self.expect(b'>')?;
        if lanes == 0 {
            return Err(invalid(lanes_place, "a vector needs at least one lane"));
        }
        use TypeKind::{Float, Int, Ptr, Target};
        if !matches!(self.module.types.kind(element), Int | Float(_) | Ptr { .. } | Target(_)) {
            return Err(self.misplaced_type(place, "a vector", element));
        }
        let key = (element, lanes.into(), if scalable { b's' } else { b'v' });
        Ok(self.sequence_type(key, TypeKind::Vector(VectorType { element, lanes, scalable })))
    }

    fn sequence_type(&mut self, key: (Type, u64, u8), kind: TypeKind) -> Type {
        *self.caches.sequences.entry(key).or_insert_with(|| self.module.types.intern(kind))
    }

    fn member_type(&mut self, holder: &str) -> Result<Type> {
        let place = self.place();
        let ty = self.ty()?;
        if matches!(ty, Type::LABEL | Type::METADATA | Type::TOKEN) || self.module.types.as_function(ty).is_some() {
            return Err(self.misplaced_type(place, holder, ty));
        }
        Ok(ty)
    }

    #[cold]
    fn misplaced_type(&self, place: Place, holder: &str, ty: Type) -> palisade_ir::Error {
        invalid(place, format_args!("{holder} cannot hold {}", self.show(ty)))
    }

    /// Whether `{` or `<{` is next.
    pub fn at_struct(&mut self) -> bool {
        let start = self.pos;
        self.eat(b'<');
        let found = self.peek() == b'{';
        self.pos = start;
        found
    }

    /// The fields, and whether they are packed.
    pub fn struct_fields(&mut self, fields: &mut Types) -> Result<bool> {
        let packed = self.eat(b'<');
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.member_type("a structure").map(|field| fields.push(field)))?;
        if packed {
            self.expect(b'>')?;
        }
        self.pointee = None;
        Ok(packed)
    }

    fn struct_type(&mut self) -> Result<Type> {
        let mut fields = Types::new();
        let packed = self.struct_fields(&mut fields)?;
        Ok(self.intern_struct(&fields, packed))
    }

    pub fn intern_struct(&mut self, fields: &[Type], packed: bool) -> Type {
        let cache = &mut self.caches.structures[usize::from(packed)];
        cache.get(fields).copied().unwrap_or_else(|| {
            let ty = self.module.types.intern(TypeKind::Struct(StructBody { fields: fields.into(), packed }));
            *cache.entry(fields.into()).or_insert(ty)
        })
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        self.check_result_type(result, self.place())?;
        self.bump();
        let mut signature = Types::from_slice(&[result]);
        let mut variadic = false;
        self.list(b')', |parser| {
            variadic = parser.eat_ellipsis()?;
            if !variadic {
                signature.push(parser.param_type()?);
            }
            Ok(())
        })?;
        self.pointee = None;
        Ok(self.intern_function(&signature, variadic))
    }

    /// Takes `...`, which must end its list.
    #[inline]
    pub fn eat_ellipsis(&mut self) -> Result<bool> {
        let found = self.eat_word("...");
        if found && self.peek() != b')' { Err(self.expected("`)` after `...`")) } else { Ok(found) }
    }

    pub fn param_type(&mut self) -> Result<Type> {
        let place = self.place();
        let ty = self.ty()?;
        if ty == Type::LABEL || self.module.types.as_function(ty).is_some() {
            return Err(invalid(place, format_args!("a parameter cannot have type {}", self.show(ty))));
        }
        Ok(ty)
    }

    pub fn check_result_type(&self, ty: Type, place: Place) -> Result<()> {
        if matches!(ty, Type::LABEL | Type::METADATA) || self.module.types.as_function(ty).is_some() {
            return Err(invalid(place, format_args!("a function cannot return {}", self.show(ty))));
        }
        Ok(())
    }

    /// `signature` is the result, then the parameters.
    pub fn intern_function(&mut self, signature: &[Type], variadic: bool) -> Type {
        let cache = &mut self.caches.functions[usize::from(variadic)];
        cache.get(signature).copied().unwrap_or_else(|| {
            let ty = self.module.types.function(signature[0], &signature[1..], variadic);
            *cache.entry(signature.into()).or_insert(ty)
        })
    }

    pub fn target_type(&mut self) -> Result<Type> {
        self.expect_word("target")?;
        self.expect(b'(')?;
        let name = self.interned_string()?;
        let (mut types, mut ints) = (Vec::new(), Vec::new());
        while self.list_goes_on(b')')? {
            if self.peek().is_ascii_digit() || !ints.is_empty() {
                ints.push(self.unsigned32()?);
            } else {
                types.push(self.result_type()?);
            }
        }
        self.pointee = None;
        Ok(self.module.types.intern(TypeKind::Target(TargetType { name, types: types.into(), ints: ints.into() })))
    }
}

/// The space that a part of the data layout such as `p3(shared):32:32` names.
fn named_address_space(layout: &str, name: &[u8]) -> Option<u32> {
    layout.split('-').find_map(|part| {
        let (number, rest) = part.strip_prefix('p')?.trim_start_matches(['u', 'e']).split_once('(')?;
        (rest.split_once(')')?.0.as_bytes() == name).then(|| number.parse().unwrap_or(0))
    })
}

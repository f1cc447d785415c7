//! Constants, other than expressions. An aggregate gets the same compact form that bitcode gives it.

use palisade_ir::{BlockId, Constant, ConstantKind, Error, Place, Result, Type, TypeKind};

use super::maps::Ident;
use super::parser::{Caches, ConstantSlot, Parser, Pass, Symbol, invalid};

impl Parser<'_> {
    pub fn typed_constant(&mut self) -> Result<Constant> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    /// A constant of the outline. If it is provisional, it is read again for `slot` when all symbols are known.
    pub fn constant_for(&mut self, slot: ConstantSlot, ty: Type) -> Result<Constant> {
        let start = self.pos;
        let constant = self.constant(ty)?;
        self.revisit_if_provisional(slot, ty, start);
        Ok(constant)
    }

    pub fn revisit_if_provisional(&mut self, slot: ConstantSlot, ty: Type, start: usize) {
        if std::mem::take(&mut self.provisional)
            && let Some(symbols) = self.open_symbols()
        {
            symbols.early_constants.push((slot, ty, start));
        }
    }

    #[inline]
    pub fn constant(&mut self, ty: Type) -> Result<Constant> {
        match self.peek() {
            b'0'..=b'9' | b'-' | b'+' => self.number(ty),
            b'@' => self.global_address(ty),
            b'[' | b'{' | b'<' => self.nested(|parser| parser.aggregate(ty)),
            _ => match self.keyword_constant(ty)? {
                Some(constant) => Ok(constant),
                None => self.nested(|parser| parser.compound_constant(ty)),
            },
        }
    }

    #[inline(never)]
    fn keyword_constant(&mut self, ty: Type) -> Result<Option<Constant>> {
        let (word, types) = (self.peek_word(), &self.module.types);
        let has_values = || !matches!(ty, Type::LABEL | Type::METADATA) && types.as_function(ty).is_none();
        let constant = match word {
            b"true" | b"false" if ty == Type::I1 => self.int(ty, (word == b"true").into()),
            b"null" if types.is_pointer(ty) => self.filler(ty, b'z'),
            b"none" if ty == Type::TOKEN => self.filler(ty, b'z'),
            b"zeroinitializer" | b"undef" | b"poison" if has_values() => self.filler(ty, word[0]),
            b"true" | b"false" | b"null" | b"none" | b"zeroinitializer" | b"undef" | b"poison" => {
                return Err(self.not_of_type(ty));
            }
            b"c" => return self.byte_string(ty).map(Some),
            [b'u' | b's', b'0', b'x', ..] => return self.number(ty).map(Some),
            _ => return Ok(None),
        };
        self.finish(self.pos + word.len());
        Ok(Some(constant))
    }

    #[cold]
    pub fn not_of_type(&self, ty: Type) -> Error {
        let what = if self.peek() == b'%' { "constant" } else { "value" };
        self.expected(format_args!("a {what} of type {}", self.show(ty)))
    }

    /// `zeroinitializer`, `undef` or `poison`, by its first letter.
    pub fn filler(&mut self, ty: Type, letter: u8) -> Constant {
        let constants = &self.module.constants;
        *self.caches.fillers.entry((ty, letter)).or_insert_with(|| match letter {
            b'z' => constants.zero(ty),
            b'u' => constants.undef(ty),
            _ => constants.poison(ty),
        })
    }

    /// A stand-in for what this pass cannot know.
    fn placeholder(&mut self, ty: Type) -> Constant {
        self.provisional = true;
        self.filler(ty, b'p')
    }

    /// The global that is named next, which must have type `ty`. `None` if the outline has not reached it.
    #[inline]
    fn global(&mut self, ty: Type) -> Result<Option<Symbol>> {
        let place = self.place();
        let ident = self.expect_ident(b'@', "the name of a global")?;
        match self.symbols.globals.get(&ident) {
            Some(symbol) if symbol.ty == ty => Ok(Some(symbol)),
            Some(symbol) => Err(self.mismatch(place, ident.display('@'), symbol.ty, ty)),
            None if self.pass == Pass::Outline => Ok(None),
            None => Err(undefined_global(&ident, place)),
        }
    }

    fn global_address(&mut self, ty: Type) -> Result<Constant> {
        Ok(self.global(ty)?.map_or_else(|| self.placeholder(ty), |symbol| symbol.address))
    }

    fn compound_constant(&mut self, ty: Type) -> Result<Constant> {
        if self.eat_word("splat") {
            self.splat(ty)
        } else if self.eat_word("ptrauth") {
            self.signed_pointer(ty)
        } else if self.eat_word("blockaddress") {
            self.block_address(ty)
        } else if self.eat_word("dso_local_equivalent") {
            self.wrapped_global(ty, ConstantKind::DsoLocalEquivalent)
        } else if self.eat_word("no_cfi") {
            self.wrapped_global(ty, ConstantKind::NoCfi)
        } else {
            let place = self.place();
            let constant = self.expression()?.ok_or_else(|| self.not_of_type(ty))?;
            let actual = self.module.constants[constant].ty;
            if actual == ty { Ok(constant) } else { Err(self.mismatch(place, "this expression", actual, ty)) }
        }
    }

    #[inline(never)]
    fn wrapped_global(&mut self, ty: Type, wrap: fn(palisade_ir::GlobalId) -> ConstantKind) -> Result<Constant> {
        Ok(match self.global(ty)? {
            Some(symbol) => self.module.constants.intern(ty, wrap(symbol.global)),
            None => self.placeholder(ty),
        })
    }

    #[inline(never)]
    fn splat(&mut self, ty: Type) -> Result<Constant> {
        let vector =
            self.module.types.as_vector(ty).ok_or_else(|| invalid(self.place(), "only a vector is a splat"))?;
        let lane = self.parenthesized(|parser| {
            parser.member_type_is(vector.element)?;
            parser.constant(vector.element)
        })?;
        Ok(self.uniform(ty, &[lane]).unwrap_or_else(|| self.module.constants.intern(ty, ConstantKind::Splat(lane))))
    }

    #[inline(never)]
    fn signed_pointer(&mut self, ty: Type) -> Result<Constant> {
        let (place, mut written) = (self.place(), Vec::new());
        self.expect(b'(')?;
        self.list(b')', |parser| parser.typed_constant().map(|part| written.push(part)))?;
        if !(2..=5).contains(&written.len()) {
            return Err(invalid(place, "`ptrauth` takes from two to five operands"));
        }
        let mut parts = [ty, Type::I32, Type::I64, Type::PTR, Type::PTR].map(|ty| self.filler(ty, b'z'));
        parts[..written.len()].copy_from_slice(&written);
        Ok(self.module.constants.intern(ty, ConstantKind::PtrAuth(Box::new(parts))))
    }

    #[inline(never)]
    fn block_address(&mut self, ty: Type) -> Result<Constant> {
        self.expect(b'(')?;
        let function_place = self.place();
        let symbol = self.global(ty)?;
        self.expect(b',')?;
        let label_place = self.place();
        let label = self.expect_ident(b'%', "the label of a block")?;
        self.expect(b')')?;
        let Some(symbol) = symbol.filter(|_| self.pass == Pass::Final) else { return Ok(self.placeholder(ty)) };
        let block = self.block_of(symbol, function_place, &label, label_place)?;
        Ok(self.module.constants.intern(ty, ConstantKind::BlockAddress { function: symbol.global, block }))
    }

    /// The block of another function, whose body is surveyed once for its labels.
    pub fn block_of(&self, function: Symbol, place: Place, label: &Ident<'_>, label_place: Place) -> Result<BlockId> {
        let name = self.module.display_global(function.global);
        let body = function.body.ok_or_else(|| invalid(place, format_args!("{name} is no function with a body")))?;
        let span = &self.symbols.bodies[body as usize];
        let labels = span.labels.get_or_init(|| {
            let mut caches = Box::<Caches>::default();
            let parser = Parser::closed(self.text, self.module, &self.symbols, &mut caches, Pass::Survey);
            Box::new(super::body::labels(parser, span))
        });
        let block = (**labels).as_ref().map_err(Error::clone)?.get(label);
        block.ok_or_else(|| invalid(label_place, format_args!("{name} has no block {}", label.display('%'))))
    }

    fn byte_string(&mut self, ty: Type) -> Result<Constant> {
        let place = self.place();
        self.bump();
        let bytes = self.string()?;
        if *self.module.types.kind(ty) != (TypeKind::Array { element: Type::I8, len: bytes.len() as u64 }) {
            return Err(self.mismatch(place, "this string", self.module.types.array(Type::I8, bytes.len() as u64), ty));
        }
        Ok(self.packed(ty, bytes.into_owned()))
    }

    fn aggregate(&mut self, ty: Type) -> Result<Constant> {
        let (place, types) = (self.place(), &self.module.types);
        let (close, packed) = self.open_aggregate(ty)?;
        let mut members = Members::new(if close == b'}' { None } else { types.member(ty, 0) });
        self.list(close, |parser| {
            let member = types.member(ty, members.count).ok_or_else(|| parser.wrong_count(parser.place(), ty))?;
            parser.member_type_is(member)?;
            members.count += 1;
            if parser.eat_packed_member(member, &mut members)? {
                return Ok(());
            }
            parser.constant(member).map(|constant| members.constants.push(constant))
        })?;
        if packed {
            self.expect(b'>')?;
        }
        if members.count != types.member_count(ty) {
            return Err(self.wrong_count(place, ty));
        }
        Ok(self.close_aggregate(ty, members))
    }

    /// Takes the brackets that open a constant of type `ty`. Returns the one that closes its list, and whether a
    /// `>` follows that.
    #[inline(never)]
    fn open_aggregate(&mut self, ty: Type) -> Result<(u8, bool)> {
        let at_struct = self.at_struct();
        let (close, packed) = match (self.peek(), self.module.types.kind(ty), self.module.types.as_struct(ty)) {
            (b'[', TypeKind::Array { .. }, _) => (b']', false),
            (b'<', TypeKind::Vector(vector), _) if !at_struct && !vector.scalable => (b'>', false),
            (open, _, Some(body)) if at_struct && body.packed == (open == b'<') => (b'}', body.packed),
            _ => return Err(self.not_of_type(ty)),
        };
        self.bump();
        if packed {
            self.bump();
        }
        Ok((close, packed))
    }

    #[cold]
    fn wrong_count(&self, place: Place, ty: Type) -> Error {
        let count = self.module.types.member_count(ty);
        invalid(place, format_args!("a constant of type {} must have {count} members", self.show(ty)))
    }

    #[inline(never)]
    fn member_type_is(&mut self, wanted: Type) -> Result<()> {
        let place = self.place();
        let written = self.ty()?;
        if written == wanted { Ok(()) } else { Err(self.mismatch(place, "this member", written, wanted)) }
    }

    /// Takes a plain number straight into the bytes, so that a table of a million does not intern each of them.
    #[inline(never)]
    fn eat_packed_member(&mut self, ty: Type, members: &mut Members) -> Result<bool> {
        let Some(width) = members.width_bytes else { return Ok(false) };
        let bits = match ty.float_kind() {
            Some(kind) if matches!(self.peek(), b'0'..=b'9' | b'-' | b'+') => Some(self.float_bits(kind)? as u64),
            Some(_) => None,
            None => self
                .eat_small_integer()
                .map(|value| value as u64)
                .or_else(|| self.eat_word("-9223372036854775808").then_some(i64::MIN as u64)),
        };
        if let Some(bits) = bits {
            members.bytes.extend_from_slice(&bits.to_le_bytes()[..width]);
            return Ok(true);
        }
        members.width_bytes = None;
        for bytes in members.bytes.chunks(width) {
            let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let constants = &self.module.constants;
            members.constants.push(if ty.is_int() {
                self.int(ty, bits as i64)
            } else {
                constants.float(ty, bits.into())
            });
        }
        Ok(false)
    }

    #[inline(never)]
    fn close_aggregate(&mut self, ty: Type, members: Members) -> Constant {
        if members.width_bytes.is_some() {
            return self.packed(ty, members.bytes);
        }
        // LLVM reads `[]` as poison, and `{}` as zero.
        if members.count == 0 && self.module.types.as_struct(ty).is_none() {
            return self.filler(ty, b'p');
        }
        let uniform = self.uniform(ty, &members.constants);
        uniform.unwrap_or_else(|| self.module.constants.intern(ty, ConstantKind::Aggregate(members.constants.into())))
    }

    fn packed(&mut self, ty: Type, bytes: Vec<u8>) -> Constant {
        if bytes.iter().all(|&byte| byte == 0) {
            return self.filler(ty, b'z');
        }
        self.module.constants.intern(ty, ConstantKind::Bytes(bytes.into()))
    }

    /// The one word for an aggregate whose members are all zero, all undefined or all poison.
    fn uniform(&mut self, ty: Type, members: &[Constant]) -> Option<Constant> {
        let letter = |&member: &Constant| match self.module.constants[member].kind {
            ConstantKind::Int(0) | ConstantKind::Float([0, 0]) | ConstantKind::Zero => Some(b'z'),
            ConstantKind::Undef => Some(b'u'),
            ConstantKind::Poison => Some(b'p'),
            _ => None,
        };
        let first = members.first().map_or(Some(b'z'), letter)?;
        members.iter().all(|member| letter(member) == Some(first)).then(|| self.filler(ty, first))
    }
}

/// The members of an aggregate so far: in `bytes` for as long as all are plain numbers, and then in `constants`.
struct Members {
    count: u64,
    width_bytes: Option<usize>,
    bytes: Vec<u8>,
    constants: Vec<Constant>,
}

impl Members {
    fn new(element: Option<Type>) -> Self {
        let bits = element.and_then(|ty| ty.int_bits().or(ty.float_kind().map(|kind| kind.bits())));
        let width_bytes = bits.filter(|bits| matches!(bits, 8 | 16 | 32 | 64)).map(|bits| bits as usize / 8);
        Self { count: 0, width_bytes, bytes: Vec::new(), constants: Vec::new() }
    }
}

#[cold]
pub fn undefined_global(ident: &Ident<'_>, place: Place) -> Error {
    invalid(place, format_args!("{} is neither defined nor declared", ident.display('@')))
}

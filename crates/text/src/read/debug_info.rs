//! Debug-info nodes, all read by one parser from the tables of their classes.

use palisade_ir::debug_info::enumerators::{ENCODINGS, Enumerators, OPERATIONS, VIRTUALITIES};
use palisade_ir::debug_info::{Class, FieldKind, FieldSpec, Key, Presence};
use palisade_ir::{Data, Error, Field, Metadata, Place, Record, Result, Type};

use super::parser::{Parser, invalid};

const SP_LOCAL: u64 = 1 << 2;
const SP_DEFINITION: u64 = 1 << 3;
const SP_OPTIMIZED: u64 = 1 << 4;

/// The fields of a node so far.
struct Fields {
    class: Class,
    /// Where they start in the stack that all open nodes share.
    first: usize,
    /// A bit for each row of the class's table that was written.
    seen: u32,
    /// The row after the one that was written last. Text that LLVM printed never goes back.
    next: usize,
    in_order: bool,
    /// What the fields that `spFlags` has replaced say.
    old_flags: u64,
}

impl Parser<'_> {
    /// What follows the name of the class.
    pub fn debug_node(&mut self, class: Class, distinct: bool, place: Place) -> Result<Metadata> {
        self.expect(b'(')?;
        if class == Class::Expression {
            return self.operations(distinct);
        }
        let first = self.caches.fields.len();
        let mut fields = Fields { class, first, seen: 0, next: 0, in_order: true, old_flags: SP_DEFINITION };
        self.list(b')', |parser| parser.debug_field(&mut fields))?;
        self.close_debug_node(&mut fields, distinct).map_err(|error| error.at(place))
    }

    #[inline]
    fn debug_field(&mut self, fields: &mut Fields) -> Result<()> {
        let Some(spec) = self.field_label(fields)? else { return Ok(()) };
        let value = self.field_value(spec)?;
        if !spec.omits(&value) {
            self.caches.fields.push(Field { key: spec.key.name(), value });
        }
        Ok(())
    }

    /// Takes `key:`. For an old field, takes its value too, and returns `None`.
    #[inline(never)]
    fn field_label(&mut self, fields: &mut Fields) -> Result<Option<&'static FieldSpec>> {
        let (specs, place, word) = (fields.class.fields(), self.place(), self.run_at(self.pos));
        if word.is_empty() || self.byte(self.pos + word.len()) != b':' {
            return Err(self.expected("the name of a field, and a colon"));
        }
        self.finish(self.pos + word.len() + 1);
        let mut rows = (fields.next..specs.len()).chain(0..fields.next);
        let Some(row) = rows.find(|&row| specs[row].key.keyword().as_bytes() == word) else {
            return self.old_field(fields, word).map(|()| None).map_err(|error| error.at(place));
        };
        if fields.seen & 1 << row != 0 {
            return Err(invalid(place, format_args!("the field `{}` is repeated", specs[row].key)));
        }
        fields.in_order &= row >= fields.next;
        (fields.seen, fields.next) = (fields.seen | 1 << row, row + 1);
        Ok(Some(&specs[row]))
    }

    #[cold]
    fn old_field(&mut self, fields: &mut Fields, word: &[u8]) -> Result<()> {
        let (mask, value) = match (fields.class, word) {
            (Class::Subprogram, b"isLocal") => (SP_LOCAL, self.truth()?),
            (Class::Subprogram, b"isDefinition") => (SP_DEFINITION, self.truth()?),
            (Class::Subprogram, b"isOptimized") => (SP_OPTIMIZED, self.truth()?),
            (Class::Subprogram, b"virtuality") => (3, self.enumerator(&VIRTUALITIES)?),
            (class, _) => {
                return Err(Error::invalid(format!("!{class} has no field `{}`", String::from_utf8_lossy(word))));
            }
        };
        fields.old_flags = fields.old_flags & !mask | value << mask.trailing_zeros();
        Ok(())
    }

    #[inline]
    fn field_value(&mut self, spec: &FieldSpec) -> Result<Data> {
        let at_number = matches!(self.peek(), b'0'..=b'9' | b'-');
        match spec.kind {
            FieldKind::UnsignedOrNode | FieldKind::SignedOrNode if at_number => self.plain_field(spec),
            FieldKind::Node | FieldKind::UnsignedOrNode | FieldKind::SignedOrNode => self.reference(),
            FieldKind::NonNull if !self.at_word("null") => self.reference(),
            FieldKind::Nodes => {
                let mut items = Vec::new();
                self.expect(b'{')?;
                self.list(b'}', |parser| parser.reference().map(|item| items.push(item)))?;
                Ok(Data::list(items))
            }
            _ => self.plain_field(spec),
        }
    }

    #[inline]
    fn reference(&mut self) -> Result<Data> {
        Ok(self.metadata_or_null()?.map_or(Data::Null, Data::Metadata))
    }

    /// A field that holds no other node.
    #[inline(never)]
    fn plain_field(&mut self, spec: &FieldSpec) -> Result<Data> {
        let place = self.place();
        Ok(Data::Number(match spec.kind {
            FieldKind::Unsigned(max) => self.unsigned(max)?,
            FieldKind::UnsignedOrNode => self.unsigned(u64::MAX)?,
            FieldKind::Signed | FieldKind::SignedOrNode => {
                let number = self.eat_small_integer().map_or_else(|| self.signed(), Ok)?;
                if spec.kind == FieldKind::Signed && i32::try_from(number).is_err() {
                    return Err(invalid(place, format_args!("`{}` must fit in 32 signed bits", spec.key)));
                }
                number as u64
            }
            FieldKind::Bool => self.truth()?,
            FieldKind::Enum(names) => self.enumerator(names)?,
            FieldKind::Flags(names) => {
                let mut flags = self.enumerator(names)?;
                while self.eat(b'|') {
                    flags |= self.enumerator(names)?;
                }
                flags
            }
            FieldKind::String => return Ok(Data::String(self.interned_string()?)),
            FieldKind::Wide => return self.wide_field(),
            _ => return Err(invalid(place, format_args!("`{}` cannot be null", spec.key))),
        }))
    }

    /// The integer is wide enough to have its value both as a signed and as an unsigned number.
    fn wide_field(&mut self) -> Result<Data> {
        let place = self.place();
        let limbs = self.limbs()?;
        let bits = u32::try_from(limbs.len() * 64).ok().filter(|&bits| bits <= Type::MAX_INT_BITS);
        let bits = bits.ok_or_else(|| invalid(place, "this number is wider than any integer type"))?;
        Ok(Data::Scalar(self.module.constants.wide_int(Type::int(bits), &limbs)))
    }

    fn truth(&mut self) -> Result<u64> {
        self.keyword("`true` or `false`", |word| crate::keywords::value_of(&[("false", 0), ("true", 1)], word))
    }

    fn enumerator(&mut self, names: &Enumerators) -> Result<u64> {
        if self.peek().is_ascii_digit() {
            return self.unsigned(names.max);
        }
        let value = self.eat_keyword(|word| names.value(word));
        value.ok_or_else(|| self.expected(format_args!("a known name such as {}{}", names.prefix, names.rows[1].1)))
    }

    #[inline(never)]
    fn operations(&mut self, distinct: bool) -> Result<Metadata> {
        let mut elements = Vec::new();
        self.list(b')', |parser| {
            elements.push(Data::Number(match parser.peek() {
                b'D' if parser.looking_at(ENCODINGS.prefix) => parser.enumerator(&ENCODINGS)?,
                b'D' => parser.enumerator(&OPERATIONS)?,
                _ => parser.unsigned(u64::MAX)?,
            }));
            Ok(())
        })?;
        Ok(Class::Expression.node(distinct, [(Key::Elements, Data::list(elements))]))
    }

    #[inline(never)]
    fn close_debug_node(&mut self, fields: &mut Fields, distinct: bool) -> Result<Metadata> {
        let (class, specs) = (fields.class, fields.class.fields());
        for (row, spec) in specs.iter().enumerate() {
            if spec.presence == Presence::Required && fields.seen & 1 << row == 0 {
                if spec.key != Key::SpFlags {
                    return Err(Error::invalid(format!("!{class} needs the field `{}`", spec.key)));
                }
                self.caches.fields.push(Field { key: spec.key.name(), value: Data::Number(fields.old_flags) });
                fields.in_order = false;
            }
        }
        let mut own: Box<[Field]> = self.caches.fields.drain(fields.first..).collect();
        if !fields.in_order {
            own.sort_by_key(|field| specs.iter().position(|spec| spec.key.name() == field.key));
        }
        let fields = Record(own);
        match self.debug_node_fault(palisade_ir::debug_info::Node { class, distinct, fields: &fields }) {
            Some(fault) => Err(Error::invalid(format!("!{class} {fault}"))),
            None => Ok(Metadata::Node { distinct, class: class.name(), fields }),
        }
    }

    /// What makes a node an error of syntax. Other faults only make the debug information unusable.
    fn debug_node_fault(&self, node: palisade_ir::debug_info::Node<'_>) -> Option<&'static str> {
        let has = |key| node.get(key).is_some();
        let is_negative = |key| match node.get(key) {
            Some(Data::Scalar(value)) => self.module.constants[*value].limb(usize::MAX) != Some(0),
            _ => false,
        };
        Some(match node.class {
            Class::CompileUnit | Class::AssignId if !node.distinct => "must be `distinct`",
            Class::Subprogram if !node.distinct && node.number(Key::SpFlags) & SP_DEFINITION != 0 => {
                "must be `distinct` if it is a definition"
            }
            Class::CompileUnit if has(Key::Language) == has(Key::SourceLanguageName) => {
                "needs either `language` or `sourceLanguageName`"
            }
            Class::CompileUnit if has(Key::SourceLanguageVersion) && has(Key::Language) => {
                "can have `sourceLanguageVersion` only with `sourceLanguageName`"
            }
            Class::File if has(Key::ChecksumKind) != has(Key::Checksum) => {
                "needs `checksumkind` and `checksum` together"
            }
            Class::Subrange if (node.number(Key::Count) as i64) < -1 => "cannot have a `count` below -1",
            Class::Enumerator if node.is_unsigned() && is_negative(Key::Value) => {
                "is unsigned, but its value is negative"
            }
            _ => return None,
        })
    }
}

//! Metadata: references, strings, constants and tuples. The old `metadata` before each of them is skipped.

use std::sync::PoisonError;

use palisade_ir::debug_info::Class;
use palisade_ir::{Attachment, Metadata, MetadataId, Place, Result, Type};
use smallvec::SmallVec;

use super::parser::{ConstantSlot, Parser, invalid};

impl Parser<'_> {
    /// `!kind !node`.
    #[inline]
    pub fn attachment(&mut self) -> Result<Attachment> {
        let kind = self.metadata_name()?;
        Ok(Attachment { kind: self.common_name(&kind), node: self.node()? })
    }

    /// `!7`, or a node that is written in place.
    #[inline]
    pub fn node(&mut self) -> Result<MetadataId> {
        if self.peek() == b'!' && self.byte(self.pos + 1).is_ascii_digit() {
            return self.numbered_node();
        }
        if self.looking_at("!DIExpression(") { self.inline_expression() } else { self.inline_node() }
    }

    #[inline]
    pub fn numbered_node(&mut self) -> Result<MetadataId> {
        let place = self.place();
        let number = self.sigil_number()?;
        match self.symbols.metadata.get(number) {
            Some(id) => Ok(id),
            None => self.announce_node(number, place),
        }
    }

    fn announce_node(&mut self, number: u32, place: Place) -> Result<MetadataId> {
        let module = self.module;
        let symbols = self.open_symbols().ok_or_else(|| invalid(place, format_args!("!{number} is not defined")))?;
        let id = module.metadata.reserve();
        symbols.metadata.insert(number, id);
        symbols.early_metadata.push((id, place));
        Ok(id)
    }

    fn inline_node(&mut self) -> Result<MetadataId> {
        let place = self.place();
        let node = self.nested(|parser| parser.node_content(false))?;
        Ok(self.module.metadata.add(node, place))
    }

    /// Every debug record has an expression, and few are different.
    #[inline(never)]
    fn inline_expression(&mut self) -> Result<MetadataId> {
        let (start, place) = (self.pos, self.place());
        let rest = &self.text[start..];
        let text = &rest[..memchr::memchr(b')', rest).map_or(0, |close| close + 1)];
        if let Some(id) = self.caches.expressions.get(text) {
            self.finish(start + text.len());
            return Ok(id);
        }
        let node = self.node_content(false)?;
        // The bracket may have been in a comment.
        if text.iter().any(|byte| matches!(byte, b';' | b'/')) {
            return Ok(self.module.metadata.add(node, place));
        }
        let mut shared = self.symbols.expressions.lock().unwrap_or_else(PoisonError::into_inner);
        let id = shared.get(text).unwrap_or_else(|| self.module.metadata.add(node, place));
        shared.insert(text, id);
        self.caches.expressions.insert(text, id);
        Ok(id)
    }

    /// `!{...}`, `!DIFile(...)` or `!class { ... }`.
    pub fn node_content(&mut self, distinct: bool) -> Result<Metadata> {
        if self.at_metadata_name() {
            return self.node_of_class(distinct);
        }
        if !self.eat(b'!') {
            return Err(self.expected("a metadata node"));
        }
        self.expect(b'{')?;
        let mut operands = SmallVec::<[_; 8]>::new();
        self.list(b'}', |parser| parser.metadata_or_null().map(|operand| operands.push(operand)))?;
        Ok(Metadata::Tuple { distinct, operands: operands[..].into() })
    }

    fn node_of_class(&mut self, distinct: bool) -> Result<Metadata> {
        let place = self.place();
        let name = self.metadata_name()?;
        let class = self.common_name(&name);
        match Class::from_name(class) {
            Some(class) => self.debug_node(class, distinct, place),
            None if *name == *b"DIArgList" => Err(invalid(place, "!DIArgList can only be an operand in a function")),
            None if self.peek() == b'{' => Ok(Metadata::Node { distinct, class, fields: self.record()? }),
            None => Err(self.unknown_class(&name, place)),
        }
    }

    #[cold]
    fn unknown_class(&self, name: &[u8], place: Place) -> palisade_ir::Error {
        let name = String::from_utf8_lossy(name);
        invalid(place, format_args!("!{name} is no class of debug information, and no `{{` follows it"))
    }

    #[inline]
    pub fn metadata_or_null(&mut self) -> Result<Option<MetadataId>> {
        if self.eat_word("null") { Ok(None) } else { self.metadata().map(Some) }
    }

    /// A node, a string, or a type and a constant.
    #[inline]
    pub fn metadata(&mut self) -> Result<MetadataId> {
        if self.peek() == b'!' && self.byte(self.pos + 1).is_ascii_digit() {
            return self.numbered_node();
        }
        self.eat_word("metadata");
        let start = self.pos;
        if !self.eat(b'!') {
            return self.constant_metadata();
        }
        if self.peek() == b'"' {
            return self.string_metadata(Place::at(start));
        }
        self.pos = start;
        self.node()
    }

    #[inline(never)]
    fn string_metadata(&mut self, place: Place) -> Result<MetadataId> {
        Ok(self.module.metadata.add(Metadata::String(self.interned_string()?), place))
    }

    #[inline(never)]
    fn constant_metadata(&mut self) -> Result<MetadataId> {
        let place = self.place();
        let ty = self.ty()?;
        if ty == Type::METADATA {
            return Err(invalid(place, "metadata cannot wrap a value of type metadata"));
        }
        let start = self.pos;
        let constant = self.constant(ty)?;
        if self.provisional && self.open_symbols().is_some() {
            let id = self.module.metadata.reserve();
            self.revisit_if_provisional(ConstantSlot::Metadata(id), ty, start);
            return Ok(id);
        }
        Ok(self.module.metadata.add(Metadata::Constant(constant), place))
    }
}

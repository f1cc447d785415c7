//! Attributes of parameters, results, functions and calls, and attribute groups.

use std::sync::LazyLock;

use palisade_ir::{
    AttrKind, AttrList, AttrPositions, AttrSet, AttrShape, Attribute, CallingConvention, Name, Result, upgrade,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::parser::{Parser, invalid};
use crate::keywords::*;

static KINDS: LazyLock<FxHashMap<&[u8], AttrKind>> =
    LazyLock::new(|| AttrKind::ALL.iter().map(|&kind| (kind.keyword().as_bytes(), kind)).collect());

/// The attributes after the parameters of a function or a call, whose groups may be defined further down.
pub struct FunctionAttributes {
    pub own: Vec<Attribute>,
    pub groups: SmallVec<[u32; 2]>,
}

/// Inside `attributes #0 = { ... }`, alignments are spelt with `=`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    Inline,
    Group,
}

impl Parser<'_> {
    /// The attributes of a parameter or a result.
    #[inline(always)]
    pub fn value_attributes(&mut self, position: AttrPositions) -> Result<AttrSet> {
        let maybe =
            self.peek().is_ascii_lowercase() && !self.byte(self.pos + 1).is_ascii_digit() || self.peek() == b'"';
        if maybe { self.some_value_attributes(position) } else { Ok(AttrSet::EMPTY) }
    }

    fn some_value_attributes(&mut self, position: AttrPositions) -> Result<AttrSet> {
        let start = self.pos;
        let mut attributes = std::mem::take(&mut self.caches.attributes);
        attributes.clear();
        while self.eat_attribute(position, Spelling::Inline, &mut attributes)? {}
        let text = &self.text[start..self.pos];
        let set = match self.caches.attribute_sets.get(text) {
            _ if attributes.is_empty() => AttrSet::EMPTY,
            Some(set) => set,
            None => {
                let set = self.module.attributes.set(&self.module.names, attributes.clone());
                self.caches.attribute_sets.insert(text, set);
                set
            }
        };
        self.caches.attributes = attributes;
        Ok(set)
    }

    #[inline]
    pub fn function_attributes(&mut self) -> Result<FunctionAttributes> {
        let mut all = FunctionAttributes { own: Vec::new(), groups: SmallVec::new() };
        loop {
            match self.peek() {
                b'#' if self.byte(self.pos + 1).is_ascii_digit() => all.groups.push(self.sigil_number()?),
                b'a'..=b'z' | b'"'
                    if self.eat_attribute(AttrPositions::FUNCTION, Spelling::Inline, &mut all.own)? => {}
                _ => return Ok(all),
            }
        }
    }

    /// `{ ... }`, after `attributes #0 =`.
    pub fn attribute_group(&mut self) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        self.expect(b'{')?;
        while self.eat_attribute(AttrPositions::FUNCTION, Spelling::Group, &mut attributes)? {}
        if attributes.is_empty() || !self.eat(b'}') {
            return Err(self.expected("a function attribute"));
        }
        Ok(attributes)
    }

    /// As in LLVM, a group that is never defined is empty.
    #[inline]
    pub fn merge_groups(&self, FunctionAttributes { mut own, groups }: FunctionAttributes) -> AttrSet {
        let group = |number: u32| self.symbols.attribute_groups.get(number).unwrap_or(AttrSet::EMPTY);
        match groups[..] {
            [only] if own.is_empty() => group(only),
            _ => {
                own.extend(
                    groups.iter().flat_map(|&number| self.module.attributes[group(number)].attributes()).cloned(),
                );
                self.module.attributes.set(&self.module.names, own)
            }
        }
    }

    /// `sets` is the function's, the result's, and then the parameters'.
    pub fn attribute_list(&mut self, sets: &[AttrSet]) -> AttrList {
        let cache = &mut self.caches.attribute_lists;
        cache.get(sets).copied().unwrap_or_else(|| {
            let list = self.module.attributes.list(sets[0], sets[1], &sets[2..]);
            *cache.entry(sets.into()).or_insert(list)
        })
    }

    /// Attributes, up to the end of the text.
    pub fn only_attributes(&mut self, position: AttrPositions) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.eat_attribute(position, Spelling::Inline, &mut attributes)? {}
        if self.at_end() { Ok(attributes) } else { Err(self.expected("an attribute")) }
    }

    fn eat_attribute(
        &mut self,
        position: AttrPositions,
        spelling: Spelling,
        attributes: &mut Vec<Attribute>,
    ) -> Result<bool> {
        if self.at_string() {
            let key = self.interned_string()?;
            let value = if self.eat(b'=') { self.interned_string()? } else { Name::EMPTY };
            attributes.push(Attribute::String(key, value));
            return Ok(true);
        }
        let (place, word) = (self.place(), self.peek_word());
        // A function's alignment is written among its attributes.
        let fits = |kind: AttrKind| kind.positions().contains(position) || kind == AttrKind::Alignment;
        match KINDS.get(word).copied() {
            Some(kind) if fits(kind) => {
                self.finish(self.pos + word.len());
                attributes.push(match kind.shape() {
                    AttrShape::Flag => Attribute::Flag(kind),
                    AttrShape::Int => Attribute::Int(kind, self.attribute_number(kind, spelling)?),
                    AttrShape::Type => Attribute::Type(kind, self.parenthesized(Self::ty)?),
                    AttrShape::Range => self.parenthesized(Self::range_attribute)?,
                    AttrShape::Ranges => self.initializes_attribute()?,
                });
            }
            _ if upgrade::old_attribute(word, position, attributes) => self.finish(self.pos + word.len()),
            Some(kind) => return Err(invalid(place, format_args!("`{kind}` does not apply to {}", holder(position)))),
            None => return Ok(false),
        }
        Ok(true)
    }

    fn attribute_number(&mut self, kind: AttrKind, spelling: Spelling) -> Result<u64> {
        match kind {
            AttrKind::Alignment | AttrKind::StackAlignment if spelling == Spelling::Group => {
                self.expect(b'=')?;
                Ok(self.alignment()?.bytes())
            }
            AttrKind::Alignment if self.peek() != b'(' => Ok(self.alignment()?.bytes()),
            AttrKind::UwTable if self.peek() != b'(' => Ok(2),
            _ => self.parenthesized(|parser| parser.attribute_arguments(kind)),
        }
    }

    fn attribute_arguments(&mut self, kind: AttrKind) -> Result<u64> {
        let place = self.place();
        match kind {
            AttrKind::Alignment | AttrKind::StackAlignment => Ok(self.alignment()?.bytes()),
            AttrKind::UwTable => self.keyword("`sync` or `async`", |word| value_of(&[("sync", 1), ("async", 2)], word)),
            AttrKind::AllocSize | AttrKind::VScaleRange => {
                let first = self.unsigned32()?;
                let absent = if kind == AttrKind::AllocSize { NO_ELEMENT_COUNT } else { first };
                let second = if self.eat(b',') { self.unsigned32()? } else { absent };
                if kind == AttrKind::AllocSize && first == second {
                    return Err(invalid(place, "`allocsize` names one parameter twice"));
                }
                Ok(u64::from(first) << 32 | u64::from(second))
            }
            AttrKind::AllocKind => {
                let kinds = self
                    .string()?
                    .split(|&byte| byte == b',')
                    .try_fold(0, |kinds, word| value_of(ALLOC_KINDS, word).map(|kind| kinds | kind));
                kinds.ok_or_else(|| invalid(place, "expected alloc, realloc, free, uninitialized, zeroed or aligned"))
            }
            AttrKind::Memory => self.memory_effects(),
            AttrKind::Captures => self.captures(),
            AttrKind::NoFpClass => self.float_classes(),
            _ => match self.unsigned(u64::MAX)? {
                0 => Err(invalid(place, format_args!("`{kind}` needs at least one byte"))),
                bytes => Ok(bytes),
            },
        }
    }

    fn memory_effects(&mut self) -> Result<u64> {
        let access = |parser: &mut Self| {
            parser.keyword("`none`, `read`, `write` or `readwrite`", |word| value_of(MEMORY_ACCESSES, word))
        };
        let (mut effects, mut saw_location) = (0, false);
        loop {
            let word = self.run_at(self.pos);
            if let Some(shift) = value_of(MEMORY_LOCATIONS, word) {
                self.finish(self.pos + word.len());
                self.expect(b':')?;
                effects = effects & !(3 << shift) | access(self)? << shift;
                saw_location = true;
            } else if saw_location {
                return Err(self.expected("a location, since the access to all others must come first"));
            } else {
                effects = access(self)? * EVERY_LOCATION;
            }
            if !self.eat(b',') {
                return Ok(effects);
            }
        }
    }

    fn captures(&mut self) -> Result<u64> {
        let (mut other, mut returned) = (None, None);
        loop {
            let place = self.place();
            if returned.is_none() && self.run_at(self.pos) == b"ret" {
                self.finish(self.pos + 3);
                self.expect(b':')?;
                returned = Some(None);
            }
            let list: &mut Option<u64> = returned.as_mut().unwrap_or(&mut other);
            let part =
                if self.eat_word("none") { 0 } else { self.keyword("what is captured", |w| value_of(CAPTURES, w))? };
            if list.is_some_and(|earlier| earlier == 0 || part == 0) {
                return Err(invalid(place, "`none` must stand alone"));
            }
            *list = Some(list.unwrap_or(0) | part);
            if !self.eat(b',') {
                return Ok(other.unwrap_or(0) << 4 | returned.unwrap_or(other).unwrap_or(0));
            }
        }
    }

    fn float_classes(&mut self) -> Result<u64> {
        if matches!(self.peek(), b'1'..=b'9') {
            return self.unsigned(0x3ff);
        }
        let mut classes = 0;
        while classes == 0 || self.peek() != b')' {
            classes |= self.keyword("a class of floating-point numbers", |word| value_of(FLOAT_CLASSES, word))?;
        }
        Ok(classes)
    }

    fn range_attribute(&mut self) -> Result<Attribute> {
        let place = self.place();
        let ty = self.ty()?;
        let bits = ty.int_bits().ok_or_else(|| invalid(place, "a range needs an integer type"))?;
        let low = self.range_bound(ty, bits)?;
        self.expect(b',')?;
        let high = self.range_bound(ty, bits)?;
        if low == high && low != self.int(ty, 0) {
            return Err(invalid(place, "only the empty range, from 0 to 0, may have equal bounds"));
        }
        Ok(Attribute::Range(low, high))
    }

    fn range_bound(&mut self, ty: palisade_ir::Type, bits: u32) -> Result<palisade_ir::Constant> {
        let start = self.pos;
        if let Some(value) = self.eat_small_integer()
            && (if value < 0 { 65 - value.leading_ones() } else { 64 - value.leading_zeros() }) > bits
        {
            self.pos = start;
            return Err(self.expected(format_args!("a bound that fits in {bits} bits")));
        }
        self.pos = start;
        self.number(ty)
    }

    fn initializes_attribute(&mut self) -> Result<Attribute> {
        let (place, mut ranges) = (self.place(), Vec::new());
        self.expect(b'(')?;
        self.list(b')', |parser| parser.signed_pair().map(|range| ranges.push(range)))?;
        if ranges.is_empty() || !ranges.iter().flat_map(|&(start, end)| [start, end]).is_sorted_by(|a, b| a < b) {
            return Err(invalid(place, "`initializes` needs ranges that ascend, are not empty, and do not touch"));
        }
        Ok(Attribute::Initializes(ranges.into()))
    }

    #[inline]
    pub fn convention(&mut self) -> Result<CallingConvention> {
        const MAX: u64 = 1023;
        let word = self.peek_word();
        let number = match word {
            [b'c', b'c'] | [b'c', b'c', b'0'..=b'9', ..] => {
                self.finish(self.pos + 2);
                self.unsigned(MAX)? as u16
            }
            b"riscv_vls_cc" => self.riscv_vector_length_convention()?,
            // Every keyword ends in `cc` or has an underscore, which the common types and attributes do not.
            _ if word.ends_with(b"cc") || word.contains(&b'_') => {
                self.eat_keyword(|word| value_of(CONVENTIONS, word)).unwrap_or(0)
            }
            _ => 0,
        };
        Ok(CallingConvention(number))
    }

    /// There is a convention for each power of two from 32 to 65536.
    #[cold]
    fn riscv_vector_length_convention(&mut self) -> Result<u16> {
        const FIRST: u16 = 112;
        self.expect_word("riscv_vls_cc")?;
        let place = self.place();
        let bits = if self.peek() == b'(' { self.parenthesized(|parser| parser.unsigned(65536))? } else { 128 };
        if bits < 32 || !bits.is_power_of_two() {
            return Err(invalid(place, "a vector length must be a power of two, from 32 on"));
        }
        Ok(FIRST + (bits / 32).ilog2() as u16)
    }
}

fn holder(position: AttrPositions) -> &'static str {
    match position {
        AttrPositions::FUNCTION => "a function",
        AttrPositions::PARAM => "a parameter",
        _ => "a result",
    }
}

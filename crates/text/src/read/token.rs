//! Tokens. There is no token stream: the grammar asks for what it expects, straight from the bytes.

use std::borrow::Cow;
use std::fmt::Display;

use palisade_ir::{Error, Name, Result};

use super::maps::Ident;
use super::parser::{Parser, invalid};

const NAME: u8 = 1;
/// A byte that makes a keyword before it part of a longer word, or a label.
const JOINS: u8 = 2;
/// The first byte of white space or of a comment.
const TRIVIA: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128u8 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'-' => NAME | JOINS,
            b':' => JOINS,
            b' ' | b'\t' | b'\n' | b'\r' | b';' | b'/' => TRIVIA,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    CLASSES[byte as usize] & NAME != 0
}

/// The end of the comment that starts at `start`; `None` if none does, or if it never ends.
pub fn comment_end(text: &[u8], start: usize) -> Option<usize> {
    match &text[start..] {
        [b';', rest @ ..] => Some(start + 1 + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
        [b'/', b'*', rest @ ..] => Some(start + memchr::memmem::find(rest, b"*/")? + 4),
        _ => None,
    }
}

impl<'a> Parser<'a> {
    /// Zero past the end.
    #[inline(always)]
    pub fn byte(&self, pos: usize) -> u8 {
        self.text.get(pos).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte(self.pos)
    }

    pub fn at_end(&self) -> bool {
        self.pos >= self.text.len()
    }

    /// Ends a token at `end`, and moves to the next one.
    #[inline(always)]
    pub fn finish(&mut self, end: usize) {
        self.pos = end + usize::from(self.byte(end) == b' ');
        if CLASSES[self.peek() as usize] & TRIVIA != 0 {
            self.skip_trivia();
        }
    }

    fn skip_trivia(&mut self) {
        let mut pos = self.pos;
        loop {
            match self.byte(pos) {
                b' ' if self.text[pos..].starts_with(b"        ") => pos += 8,
                b' ' | b'\n' | b'\t' | b'\r' => pos += 1,
                b';' | b'/' if let Some(end) = comment_end(self.text, pos) => pos = end,
                _ => break,
            }
        }
        self.pos = pos;
    }

    /// Takes a token of one byte.
    #[inline(always)]
    pub fn bump(&mut self) {
        self.finish(self.pos + 1);
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.bump();
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Error {
        self.expected(format_args!("`{}`", byte as char))
    }

    #[inline(always)]
    pub fn looking_at(&self, start: &str) -> bool {
        self.text.get(self.pos..self.pos + start.len()) == Some(start.as_bytes())
    }

    #[inline(always)]
    pub fn at_word(&self, word: &str) -> bool {
        self.looking_at(word) && CLASSES[self.byte(self.pos + word.len()) as usize] & JOINS == 0
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.finish(self.pos + word.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    /// Takes `, word`, or nothing.
    #[inline(always)]
    pub fn eat_comma_word(&mut self, word: &str) -> bool {
        let start = self.pos;
        let found = self.eat(b',') && self.eat_word(word);
        if !found {
            self.pos = start;
        }
        found
    }

    /// Takes a comma, unless it leads to the attachments of an instruction.
    #[inline(always)]
    pub fn eat_operand_comma(&mut self) -> bool {
        let start = self.pos;
        let found = self.eat(b',') && self.peek() != b'!';
        if !found {
            self.pos = start;
        }
        found
    }

    /// The longest run of the bytes of names from `start` on.
    #[inline(always)]
    pub fn run_at(&self, start: usize) -> &'a [u8] {
        let rest = self.text.get(start..).unwrap_or_default();
        &rest[..rest.iter().position(|&byte| !is_name_byte(byte)).unwrap_or(rest.len())]
    }

    /// The next word, without taking it. Empty if the next token is a label, or no word.
    #[inline(always)]
    pub fn peek_word(&self) -> &'a [u8] {
        let word = self.run_at(self.pos);
        if self.byte(self.pos + word.len()) == b':' { &[] } else { word }
    }

    /// Takes the next word if `meaning` knows it.
    #[inline(always)]
    pub fn eat_keyword<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let value = meaning(word)?;
        self.finish(self.pos + word.len());
        Some(value)
    }

    #[inline(always)]
    pub fn keyword<T>(&mut self, what: &str, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        self.eat_keyword(meaning).ok_or_else(|| self.expected(what))
    }

    /// Takes `word:` or `"any bytes":`.
    pub fn eat_label(&mut self) -> Option<Cow<'a, [u8]>> {
        let (label, end) = match self.peek() {
            b'"' => self.string_at(self.pos).ok().map(|(bytes, end)| (unescape(bytes), end))?,
            _ => Some(self.run_at(self.pos)).filter(|w| !w.is_empty()).map(|w| (w.into(), self.pos + w.len()))?,
        };
        (self.byte(end) == b':').then(|| {
            self.finish(end + 1);
            label
        })
    }

    /// Whether the next token is a string, and not a label in quotes.
    pub fn at_string(&self) -> bool {
        self.peek() == b'"' && !self.string_at(self.pos).is_ok_and(|(_, end)| self.byte(end) == b':')
    }

    /// What is between the quote at `start` and the next, and the end of the token.
    fn string_at(&self, start: usize) -> Result<(&'a [u8], usize)> {
        let rest = &self.text[start + 1..];
        let len = memchr::memchr(b'"', rest).ok_or_else(|| invalid(self.place(), "this string never ends"))?;
        Ok((&rest[..len], start + len + 2))
    }

    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (bytes, end) = self.string_at(self.pos)?;
        self.finish(end);
        Ok(unescape(bytes))
    }

    pub fn interned_string(&mut self) -> Result<Name> {
        Ok(self.module.names.intern(self.string()?))
    }

    /// Takes a sigil, whichever it is, and the name or number after it.
    #[inline(always)]
    pub fn ident(&mut self) -> Result<Ident<'a>> {
        if self.byte(self.pos + 1).is_ascii_digit() {
            return Ok(Ident::Number(self.sigil_number()?));
        }
        Ok(Ident::Name(self.sigil_name()?))
    }

    pub fn expect_ident(&mut self, sigil: u8, what: &str) -> Result<Ident<'a>> {
        if self.peek() == sigil { self.ident() } else { Err(self.expected(what)) }
    }

    /// Takes a sigil and the number after it.
    #[inline(always)]
    pub fn sigil_number(&mut self) -> Result<u32> {
        match self.digits_at(self.pos + 1) {
            Some((number, end)) if number < u32::MAX.into() => {
                self.finish(end);
                Ok(number as u32)
            }
            _ => Err(self.expected("a number below 4294967295 after the sigil")),
        }
    }

    fn sigil_name(&mut self) -> Result<Cow<'a, [u8]>> {
        let word = self.run_at(self.pos + 1);
        if !word.is_empty() {
            self.finish(self.pos + 1 + word.len());
            return Ok(word.into());
        }
        if self.byte(self.pos + 1) != b'"' {
            return Err(self.expected("a name after the sigil, in quotes if it has unusual characters"));
        }
        let (bytes, end) = self.string_at(self.pos + 1)?;
        let name = unescape(bytes);
        if name.contains(&0) {
            return Err(invalid(self.place(), "a name cannot contain a zero byte"));
        }
        self.finish(end);
        Ok(name)
    }

    /// Whether the next token is `!name`.
    #[inline]
    pub fn at_metadata_name(&self) -> bool {
        let next = self.byte(self.pos + 1);
        self.peek() == b'!' && (is_name_byte(next) && !next.is_ascii_digit() || next == b'\\')
    }

    /// Takes `!name`, which has escapes in place of quotes.
    #[inline]
    pub fn metadata_name(&mut self) -> Result<Cow<'a, [u8]>> {
        if !self.at_metadata_name() {
            return Err(self.expected("`!` and a name"));
        }
        let start = self.pos + 1;
        let plain = self.run_at(start);
        let mut end = start + plain.len();
        while self.byte(end) == b'\\' {
            end += 1 + self.run_at(end + 1).len();
        }
        self.finish(end);
        Ok(if end == start + plain.len() { plain.into() } else { unescape(&self.text[start..end]) })
    }

    /// Reads items with commas between them, and then `close`. The opening bracket is already taken.
    #[inline]
    pub fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut more = !self.eat(close);
        while more {
            item(self)?;
            more = self.list_goes_on(close)?;
        }
        Ok(())
    }

    /// Takes a comma or `close`, and says which.
    #[inline(always)]
    pub fn list_goes_on(&mut self, close: u8) -> Result<bool> {
        let next = self.peek();
        if next != b',' && next != close {
            return Err(self.expected_comma_or(close));
        }
        self.bump();
        Ok(next == b',')
    }

    #[cold]
    fn expected_comma_or(&self, close: u8) -> Error {
        self.expected(format_args!("`,` or `{}`", close as char))
    }

    pub fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let value = inner(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    #[cold]
    #[inline(never)]
    pub fn expected(&self, what: impl Display) -> Error {
        const LONGEST_QUOTE: usize = 40;
        let rest = self.text.get(self.pos..).unwrap_or_default();
        let len = match rest {
            [] => return invalid(self.place(), format_args!("expected {what}, but the file ends here")),
            [0xc2, 0xa0, ..] => return invalid(self.place(), format_args!("expected {what}, found a no-break space")),
            [b'/', b'*', ..] => return invalid(self.place(), "this comment never ends"),
            [b'%' | b'@' | b'!' | b'#', ..] => 1 + self.run_at(self.pos + 1).len(),
            [0x80..=0xff, ..] => rest.iter().take(LONGEST_QUOTE).take_while(|byte| !byte.is_ascii()).count(),
            _ => self.run_at(self.pos).len().max(1),
        };
        let found = String::from_utf8_lossy(&rest[..len.min(LONGEST_QUOTE)]);
        let found = if found.contains(char::is_control) { found.escape_debug().to_string() } else { found.into() };
        invalid(self.place(), format_args!("expected {what}, found `{found}`"))
    }
}

/// Replaces `\\` and `\XX`. Any other backslash stands for itself.
fn unescape(mut rest: &[u8]) -> Cow<'_, [u8]> {
    let Some(first) = memchr::memchr(b'\\', rest) else { return rest.into() };
    let hex = |byte: u8| (byte as char).to_digit(16);
    let mut bytes = Vec::with_capacity(rest.len());
    bytes.extend_from_slice(&rest[..first]);
    rest = &rest[first..];
    loop {
        let (byte, len) = match *rest {
            [] => return bytes.into(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let (Some(high), Some(low)) = (hex(high), hex(low)) => {
                ((high << 4 | low) as u8, 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}

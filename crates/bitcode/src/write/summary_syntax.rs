//! Takes apart one line of a summary, such as `^1 = gv: (guid: 7)`. Every function gives `None` if the text is not
//! of the form that it expects.

use crate::summary::{Packed, Words};

/// No entry nests half as deeply.
const DEEPEST: u32 = 32;

pub struct Item<'a> {
    /// Empty if the item has no key.
    pub key: &'a str,
    pub value: Syntax<'a>,
}

pub enum Syntax<'a> {
    /// A number, a word, or `^` and a number.
    Atom(&'a str),
    Text(Vec<u8>),
    List(Vec<Item<'a>>),
}

/// The entry's own `^N`, and what follows the `=`.
pub fn parse(line: &[u8]) -> Option<(&str, Item<'_>)> {
    let (slot, mut rest) = str::from_utf8(line).ok()?.split_once('=')?;
    let item = item(&mut rest, 0)?;
    rest.trim().is_empty().then_some((slot.trim(), item))
}

fn eat(rest: &mut &str, marks: &[char]) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(marks).map(|after| *rest = after).is_some()
}

fn atom<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let start = rest.trim_start();
    let sign = usize::from(start.starts_with(['^', '-']));
    let len = sign + start[sign..].bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    *rest = &start[len..];
    (len > 0).then(|| &start[..len])
}

fn item<'a>(rest: &mut &'a str, depth: u32) -> Option<Item<'a>> {
    let mut after = *rest;
    // `readonly ^1` has a key without a colon.
    let key = atom(&mut after).filter(|_| eat(&mut after, &[':']) || after.starts_with('^'));
    if key.is_some() {
        *rest = after;
    }
    Some(Item { key: key.unwrap_or_default(), value: value(rest, depth)? })
}

fn value<'a>(rest: &mut &'a str, depth: u32) -> Option<Syntax<'a>> {
    if eat(rest, &['"']) {
        let (inside, after) = rest.split_once('"')?;
        *rest = after;
        return unescape(inside).map(Syntax::Text);
    }
    if !eat(rest, &['(', '[']) {
        return atom(rest).map(Syntax::Atom);
    }
    let mut items = Vec::new();
    while !eat(rest, &[')', ']']) {
        (depth < DEEPEST && (items.is_empty() || eat(rest, &[',']))).then_some(())?;
        items.push(item(rest, depth + 1)?);
    }
    Some(Syntax::List(items))
}

/// The lines spell every backslash, too, as `\XX`.
fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, plain) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend_from_slice(plain.as_bytes());
    }
    Some(bytes)
}

impl<'a> Item<'a> {
    /// The items of a list; anything else has none.
    pub fn items(&self) -> &[Item<'a>] {
        if let Syntax::List(items) = &self.value { items } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Item<'a>> {
        self.items().iter().find(|item| item.key == key)
    }

    /// The items of the list with this key, which may be absent.
    pub fn list(&self, key: &str) -> &[Item<'a>] {
        self.get(key).map_or(&[], Item::items)
    }

    pub fn atom(&self) -> Option<&'a str> {
        if let Syntax::Atom(atom) = self.value { Some(atom) } else { None }
    }

    pub fn text(&self) -> Option<&[u8]> {
        if let Syntax::Text(bytes) = &self.value { Some(bytes) } else { None }
    }

    pub fn number(&self) -> Option<u64> {
        self.atom()?.parse().ok()
    }

    pub fn word(&self, words: Words) -> Option<u64> {
        words.iter().position(|&word| Some(word) == self.atom()).map(|index| index as u64)
    }

    /// The number with this key, or 0 if it is absent.
    pub fn optional(&self, key: &str) -> Option<u64> {
        self.get(key).map_or(Some(0), Item::number)
    }

    pub fn numbers(&self, key: &str) -> Option<Vec<u64>> {
        self.list(key).iter().map(Item::number).collect()
    }

    pub fn pack(&self, packed: Packed) -> Option<u64> {
        packed.iter().rev().try_fold(0, |bits, &(key, width, words)| {
            let number = self.get(key).map_or(Some(0), |item| item.word(words).or_else(|| item.number()))?;
            (number >> width == 0).then_some(bits << width | number)
        })
    }
}

//! The bytes of an input with its name, and the way from a byte offset to a line that a person can find.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use palisade_ir::Place;

use crate::{Error, ErrorKind, Result};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How much of a line is kept on each side of a place. Generated IR has lines of many megabytes.
const EXCERPT_CHARS: usize = 200;

/// IR as text or bitcode, with a name for messages. Clones share the bytes.
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    pub(crate) bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    /// The inputs of a linked module, which has no bytes of its own. Its places count through them in order.
    parts: Arc<[Source]>,
}

/// A place in a text file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// Counts from 1.
    pub line: usize,
    /// Counts characters from 1.
    pub column: usize,
    /// The line up to the place. Of a very long line, only the nearest part.
    pub before: String,
    /// The line from the place on, cut in the same way.
    pub after: String,
}

impl Source {
    /// IR that is already in memory.
    pub fn new(name: &str, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { name: name.into(), bytes: Arc::new(bytes), parts: Arc::default() }
    }

    /// The source of a module that was linked from these.
    pub(crate) fn joined(parts: impl Iterator<Item = Self>) -> Self {
        let parts: Arc<[Self]> = parts.collect();
        let name = parts.iter().map(Self::name).collect::<Vec<_>>().join(" + ");
        Self { parts, ..Self::new(&name, []) }
    }

    /// The bytes of each input.
    pub(crate) fn contents(&self) -> Vec<&[u8]> {
        if self.parts.is_empty() { vec![self.bytes()] } else { self.parts.iter().flat_map(Self::contents).collect() }
    }

    /// How many places there are: one for each byte, and one for the end.
    pub(crate) fn place_count(&self) -> usize {
        if self.parts.is_empty() { self.bytes().len() + 1 } else { self.parts.iter().map(Self::place_count).sum() }
    }

    /// The input that a place is in, and the offset there.
    pub(crate) fn part_at(&self, mut offset: usize) -> (&Self, usize) {
        for part in self.parts.iter() {
            match offset.checked_sub(part.place_count()) {
                Some(rest) => offset = rest,
                None => return part.part_at(offset),
            }
        }
        (self, offset)
    }

    /// Maps or reads a file. It must not be changed in place while the source, or a module read from it, lives.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().to_string_lossy();
        let file = File::open(&path).map_err(|error| unreadable(&name, &error))?;
        #[expect(unsafe_code, reason = "maps memory")]
        // SAFETY: the mapping is read-only, and callers are told not to change the file under it.
        match unsafe { Mmap::map(&file) } {
            Ok(mapping) if !mapping.is_empty() => Ok(Self::new(&name, mapping)),
            // Pipes and devices cannot be mapped, or seem empty.
            _ => Self::from_reader(&name, file),
        }
    }

    /// Reads a stream to its end.
    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        let mut reader = reader.take(Place::INPUT_LIMIT_BYTES as u64 + 1);
        reader.read_to_end(&mut bytes).map_err(|error| unreadable(name, &error))?;
        Ok(Self::new(name, bytes))
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole input.
    pub fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// Whether the content is bitcode and not text.
    pub fn is_bitcode(&self) -> bool {
        palisade_bitcode::is_bitcode(self.bytes())
    }

    /// Turns a stage's error into one that names this source.
    pub(crate) fn blame(&self, error: &palisade_ir::Error) -> Error {
        let Some((part, offset)) = error.place().offset().map(|offset| self.part_at(offset)) else {
            return Error::from_stage(error).in_file(self.name());
        };
        let location = (!part.is_bitcode()).then(|| locate(part.bytes(), offset));
        Error::from_stage(error).in_file(part.name()).at(Some(offset), location)
    }
}

fn unreadable(name: &str, error: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read: {error}")).in_file(name)
}

fn locate(text: &[u8], offset: usize) -> Location {
    let (head, tail) = text.split_at(offset.min(text.len()));
    let head = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head);
    let before = String::from_utf8_lossy(&head[memchr::memrchr(b'\n', head).map_or(0, |end| end + 1)..]);
    let after = String::from_utf8_lossy(&tail[..memchr::memchr2(b'\r', b'\n', tail).unwrap_or(tail.len())]);
    let chars_before = before.chars().count();
    Location {
        line: memchr::memchr_iter(b'\n', head).count() + 1,
        column: chars_before + 1,
        before: before.chars().skip(chars_before.saturating_sub(EXCERPT_CHARS)).collect(),
        after: after.chars().take(EXCERPT_CHARS).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_ignore_a_byte_order_mark() {
        let text = "\u{feff}@\"größe\" = x\r\nsecond\r\n";
        let location = locate(text.as_bytes(), text.find('x').unwrap());
        assert_eq!((location.line, location.column), (1, 12));
        assert_eq!((location.before.as_str(), location.after.as_str()), ("@\"größe\" = ", "x"));
        assert_eq!(locate(text.as_bytes(), text.len()).line, 3);
    }

    #[test]
    fn a_long_line_is_cut_around_the_place() {
        let location = locate(&[b'a'; 100_000], 50_000);
        assert_eq!(location.column, 50_001);
        assert_eq!((location.before.len(), location.after.len()), (EXCERPT_CHARS, EXCERPT_CHARS));
    }
}

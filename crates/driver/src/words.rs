//! The words of command lines, which need not be UTF-8, and the quoting of GNU response files.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use crate::{Error, Result};

/// A response file may name itself.
const RESPONSE_FILE_LIMIT: usize = 2000;

pub trait Word {
    fn after(&self, prefix: &str) -> Option<&OsStr>;

    fn begins(&self, prefix: &str) -> bool {
        self.after(prefix).is_some()
    }

    fn is_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.after(name).is_some_and(OsStr::is_empty))
    }

    fn begins_any(&self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.begins(prefix))
    }
}

impl Word for OsStr {
    fn after(&self, prefix: &str) -> Option<&OsStr> {
        self.as_bytes().strip_prefix(prefix.as_bytes()).map(OsStr::from_bytes)
    }
}

pub fn joined(prefix: &str, rest: impl AsRef<OsStr>) -> OsString {
    [prefix.as_ref(), rest.as_ref()].into_iter().collect()
}

/// The values of an option that is spelt `NAME VALUE`, or `NAME`, `separator` and `VALUE` in one word.
pub fn values<'a>(words: &'a [OsString], name: &str, separator: &str) -> Vec<&'a OsStr> {
    let value = |(index, word): (usize, &'a OsString)| match word.after(name)? {
        rest if rest.is_empty() => words.get(index + 1).map(OsString::as_os_str),
        rest => rest.after(separator),
    };
    words.iter().enumerate().filter_map(value).collect()
}

/// Replaces each `@FILE` by the words in it. As in GNU tools, one that cannot be read stays as it is.
pub fn expand_response_files(words: &[OsString]) -> Result<Vec<OsString>> {
    let mut pending: Vec<_> = words.iter().rev().cloned().collect();
    let (mut expanded, mut files) = (Vec::new(), 0);
    while let Some(word) = pending.pop() {
        let Some(text) = word.after("@").and_then(|path| fs::read(path).ok()) else {
            expanded.push(word);
            continue;
        };
        files += 1;
        if files > RESPONSE_FILE_LIMIT {
            return Err(Error::Usage(format!("the response file {} includes itself", word.display())));
        }
        pending.extend(split(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)).into_iter().rev());
    }
    Ok(expanded)
}

fn split(mut text: &[u8]) -> Vec<OsString> {
    std::iter::from_fn(|| {
        text = text.trim_ascii_start();
        (!text.is_empty()).then(|| take_word(&mut text))
    })
    .collect()
}

/// Reads up to the first white space that is neither quoted nor escaped.
pub fn take_word(text: &mut &[u8]) -> OsString {
    let (mut word, mut quote) = (Vec::new(), None);
    while let Some(&byte) = text.first().filter(|byte| quote.is_some() || !byte.is_ascii_whitespace()) {
        *text = &text[1..];
        match byte {
            b'\\' => word.extend(text.split_off_first()),
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => word.push(byte),
        }
    }
    OsString::from_vec(word)
}

/// The inverse of [`take_word`].
pub fn quote(word: &OsStr) -> Vec<u8> {
    let mut quoted = vec![b'"'];
    for &byte in word.as_bytes() {
        quoted.extend(b"\"\\".contains(&byte).then_some(b'\\'));
        quoted.push(byte);
    }
    quoted.push(b'"');
    quoted
}

#[cfg(test)]
pub fn of(line: &str) -> Vec<OsString> {
    split(line.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_escapes_keep_words_together() {
        assert_eq!(of("a\\ b\r\n\t'c \"d' -D\"e f\"g \"\""), ["a b", "c \"d", "-De fg", ""]);
        for word in ["", "a b", "\"'\\", "line\nbreak", "größe"] {
            assert_eq!(split(&quote(word.as_ref())), [word]);
        }
    }

    #[test]
    fn a_value_is_joined_or_separate() {
        assert_eq!(values(&of("--emit=a --emit b --emitter c --emit"), "--emit", "="), ["a", "b"]);
        assert_eq!(values(&of("-La -L b"), "-L", ""), ["a", "b"]);
    }
}

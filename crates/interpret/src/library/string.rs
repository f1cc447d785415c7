//! `<string.h>` and `<strings.h>`. A function reads no further than its result depends on.

use super::errno::{self, EINVAL, ERANGE};
use crate::machine::Machine;
use crate::memory::Use;
use crate::stop::Result;
use crate::word::{Pointer, Word, origin_of};

const ENDLESS: u64 = u64::MAX;

shims! { SHIMS, "":
    "memcpy" "p:ppl" |m, a| m.memory.copy(a.pointer(0), a.pointer(1), a.size(2)).map(|()| a.pointer(0))?;
    "mempcpy" "p:ppl" |m, a| {
        m.memory.copy(a.pointer(0), a.pointer(1), a.size(2)).map(|()| a.pointer(0).plus(a.size(2)))?
    };
    "memmove" "p:ppl" |m, a| m.memory.copy_overlapping(a.pointer(0), a.pointer(1), a.size(2)).map(|()| a.pointer(0))?;
    "memset" "p:pil" |m, a| m.memory.fill(a.pointer(0), a.word(1), a.size(2)).map(|()| a.pointer(0))?;
    "bzero" | "explicit_bzero" ":pl" |m, a| m.memory.fill(a.pointer(0), Word::ZERO, a.size(1))?;
    "bcopy" ":ppl" |m, a| m.memory.copy_overlapping(a.pointer(1), a.pointer(0), a.size(2))?;
    "memcmp" "i:ppl" |m, a| compare_memory(m, a.pointer(0), a.pointer(1), a.size(2), Wanted::Order)?;
    "bcmp" "i:ppl" |m, a| compare_memory(m, a.pointer(0), a.pointer(1), a.size(2), Wanted::Equality)?;
    "memchr" "p:pil" |m, a| {
        let skipped = m.memory.read_until(a.pointer(0), a.size(2), |byte| byte == a.byte(1))?.len() as u64;
        (skipped < a.size(2)).then(|| a.pointer(0).plus(skipped))
    };
    "memccpy" "p:ppil" |m, a| {
        let len = m.memory.read_until(a.pointer(1), a.size(3), |byte| byte == a.byte(2))?.len() as u64 + 1;
        m.memory.copy(a.pointer(0), a.pointer(1), len.min(a.size(3)))?;
        (len <= a.size(3)).then(|| a.pointer(0).plus(len))
    };
    "memrchr" "p:pil" |m, a| {
        at(a.pointer(0), m.memory.read_bytes(a.pointer(0), a.size(2))?.iter().rposition(|&byte| byte == a.byte(1)))
    };
    "memmem" "p:plpl" |m, a| {
        let needle = m.memory.read_bytes(a.pointer(2), a.size(3))?;
        at(a.pointer(0), memchr::memmem::find(&m.memory.read_bytes(a.pointer(0), a.size(1))?, &needle))
    };

    "strlen" "l:p" |m, a| m.memory.string(a.pointer(0))?.len();
    "strnlen" "l:pl" |m, a| m.memory.string_within(a.pointer(0), a.size(1))?.len();
    "strcpy" "p:pp" |m, a| copy(m, a.pointer(0), a.pointer(1)).map(|_| a.pointer(0))?;
    "stpcpy" "p:pp" |m, a| copy(m, a.pointer(0), a.pointer(1))?;
    "strncpy" "p:ppl" |m, a| copy_padded(m, a.pointer(0), a.pointer(1), a.size(2)).map(|_| a.pointer(0))?;
    "stpncpy" "p:ppl" |m, a| copy_padded(m, a.pointer(0), a.pointer(1), a.size(2))?;
    "strcat" "p:pp" |m, a| append(m, a.pointer(0), a.pointer(1), ENDLESS)?;
    "strncat" "p:ppl" |m, a| append(m, a.pointer(0), a.pointer(1), a.size(2))?;
    "strxfrm" "l:ppl" |m, a| {
        let len = m.memory.string(a.pointer(1))?.len() as u64;
        m.memory.copy(a.pointer(0), a.pointer(1), a.size(2).min(len + 1)).map(|()| len)?
    };
    "strdup" "p:p" |m, a| m.memory.string(a.pointer(0)).and_then(|text| m.malloc_string(&text))?;
    "strndup" "p:pl" |m, a| m.memory.string_within(a.pointer(0), a.size(1)).and_then(|text| m.malloc_string(&text))?;

    "strcmp" | "strcoll" "i:pp" |m, a| compare(m, a.pointer(0), a.pointer(1), ENDLESS, |byte| *byte)?;
    "strncmp" "i:ppl" |m, a| compare(m, a.pointer(0), a.pointer(1), a.size(2), |byte| *byte)?;
    "strcasecmp" "i:pp" |m, a| compare(m, a.pointer(0), a.pointer(1), ENDLESS, u8::to_ascii_lowercase)?;
    "strncasecmp" "i:ppl" |m, a| compare(m, a.pointer(0), a.pointer(1), a.size(2), u8::to_ascii_lowercase)?;

    "strchr" | "index" "p:pi" |m, a| {
        let found = skip(m, a.pointer(0), |byte| byte != a.byte(1))?;
        (m.memory.byte(found)? == a.byte(1)).then_some(found)
    };
    "strchrnul" "p:pi" |m, a| skip(m, a.pointer(0), |byte| byte != a.byte(1))?;
    "strrchr" | "rindex" "p:pi" |m, a| {
        let text = [m.memory.string(a.pointer(0))?, vec![0]].concat();
        at(a.pointer(0), text.iter().rposition(|&byte| byte == a.byte(1)))
    };
    "strspn" "l:pp" |m, a| span(m, a.pointer(0), a.pointer(1), true)?.address - a.size(0);
    "strcspn" "l:pp" |m, a| span(m, a.pointer(0), a.pointer(1), false)?.address - a.size(0);
    "strpbrk" "p:pp" |m, a| {
        let found = span(m, a.pointer(0), a.pointer(1), false)?;
        (m.memory.byte(found)? != 0).then_some(found)
    };
    "strstr" "p:pp" |m, a| find(m, a.pointer(0), a.pointer(1))?;
    "strtok" "p:pp" |m, a| {
        let start = if a.pointer(0).is_null() { m.library.token } else { a.pointer(0) };
        let (found, rest) = token(m, start, a.pointer(1))?;
        m.library.token = rest;
        found
    };
    "strtok_r" "p:ppp" |m, a| {
        let start = if a.pointer(0).is_null() { m.memory.pointer(a.pointer(2))? } else { a.pointer(0) };
        let (found, rest) = token(m, start, a.pointer(1))?;
        m.memory.set_pointer(a.pointer(2), rest).map(|()| found)?
    };
    "strsep" "p:pp" |m, a| separate(m, a.pointer(0), a.pointer(1))?;
    "strerror" "p:i" |m, a| m.own_string(errno::message(a.int(0)))?;
    // GNU's form may leave the buffer alone, and POSIX's fills it.
    "strerror_r" "p:ipl" |m, a| m.own_string(errno::message(a.int(0)))?;
    "__xpg_strerror_r" "i:ipl" |m, a| {
        let text = errno::message(a.int(0));
        m.write_truncated(a.pointer(1), a.size(2), text.as_bytes())?;
        if !errno::is_known(a.int(0)) { EINVAL } else if text.len() as u64 >= a.size(2) { ERANGE } else { 0 }
    };
}

impl Machine<'_> {
    /// Writes as much of the text as fits with a zero after it, and returns how many bytes that was in all.
    pub(super) fn write_truncated(&mut self, to: Pointer, size: u64, text: &[u8]) -> Result<u64> {
        let Some(room) = size.checked_sub(1) else { return Ok(0) };
        let text = &text[..text.len().min(room as usize)];
        self.memory.write_string(to, text).map(|()| text.len() as u64 + 1)
    }
}

fn at(start: Pointer, index: Option<usize>) -> Option<Pointer> {
    index.map(|index| start.plus(index as u64))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Order,
    Equality,
}

/// The result is undefined if it depends on undefined bytes. Optimisers turn such a call into loads, so it is no fault.
pub fn compare_memory(machine: &mut Machine, left: Pointer, right: Pointer, len: u64, wanted: Wanted) -> Result<Word> {
    if len == 0 {
        return Ok(Word::ZERO);
    }
    let memory = &mut machine.memory;
    let (left, right) = (memory.check(left, len, 1, Use::Read)?, memory.check(right, len, 1, Use::Read)?);
    let mut doubt = None;
    for offset in 0..len {
        let (left, right) = (memory.read(left.plus(offset), 1), memory.read(right.plus(offset), 1));
        doubt = doubt.or(origin_of([&left, &right]));
        let differs = (left.bits ^ right.bits) & !(left.mask | right.mask) != 0;
        if doubt.is_some() && wanted == Wanted::Order {
            break;
        } else if differs {
            return Ok(Word::plain((left.bits as u32).wrapping_sub(right.bits as u32).into()));
        }
    }
    Ok(doubt.map_or(Word::ZERO, |origin| Word::partly(0, u32::MAX.into(), origin)))
}

fn compare(machine: &mut Machine, left: Pointer, right: Pointer, limit: u64, fold: fn(&u8) -> u8) -> Result<i32> {
    for offset in 0..limit {
        let (left, right) = (machine.memory.byte(left.plus(offset))?, machine.memory.byte(right.plus(offset))?);
        if left == 0 || fold(&left) != fold(&right) {
            return Ok(i32::from(fold(&left)) - i32::from(fold(&right)));
        }
    }
    Ok(0)
}

/// Returns the end of the copy.
fn copy(machine: &mut Machine, to: Pointer, from: Pointer) -> Result<Pointer> {
    let len = machine.memory.string(from)?.len() as u64;
    machine.memory.copy(to, from, len + 1).map(|()| to.plus(len))
}

fn copy_padded(machine: &mut Machine, to: Pointer, from: Pointer, size: u64) -> Result<Pointer> {
    let len = machine.memory.string_within(from, size)?.len() as u64;
    machine.memory.copy(to, from, len)?;
    machine.memory.fill(to.plus(len), Word::ZERO, size - len).map(|()| to.plus(len))
}

fn append(machine: &mut Machine, to: Pointer, from: Pointer, limit: u64) -> Result<Pointer> {
    let (end, len) = (skip(machine, to, |_| true)?, machine.memory.string_within(from, limit)?.len() as u64);
    machine.memory.copy(end, from, len)?;
    machine.memory.write_bytes(end.plus(len), &[0]).map(|()| to)
}

/// The first byte that is zero or does not pass.
fn skip(machine: &mut Machine, text: Pointer, mut passes: impl FnMut(u8) -> bool) -> Result<Pointer> {
    Ok(text.plus(machine.memory.read_until(text, ENDLESS, |byte| byte == 0 || !passes(byte))?.len() as u64))
}

/// Skips the bytes that are in the set, or those that are not.
fn span(machine: &mut Machine, text: Pointer, set: Pointer, is_member: bool) -> Result<Pointer> {
    let set = machine.memory.string(set)?;
    skip(machine, text, |byte| set.contains(&byte) == is_member)
}

/// Searches ever longer starts of the text, so that an early match in a long text is cheap.
fn find(machine: &mut Machine, text: Pointer, needle: Pointer) -> Result<Option<Pointer>> {
    let needle = machine.memory.string(needle)?;
    let mut limit = needle.len() as u64 + 64;
    loop {
        let start = machine.memory.string_within(text, limit)?;
        match memchr::memmem::find(&start, &needle) {
            None if start.len() as u64 == limit => limit *= 2,
            found => return Ok(at(text, found)),
        }
    }
}

/// The next token, if there is one, and where to go on.
fn token(machine: &mut Machine, text: Pointer, separators: Pointer) -> Result<(Option<Pointer>, Pointer)> {
    let start = span(machine, text, separators, true)?;
    let end = span(machine, start, separators, false)?;
    if machine.memory.byte(end)? == 0 {
        return Ok(((start != end).then_some(start), end));
    }
    machine.memory.write_bytes(end, &[0]).map(|()| (Some(start), end.plus(1)))
}

/// `strsep`: the field that `cursor` points to, which it then passes.
fn separate(machine: &mut Machine, cursor: Pointer, separators: Pointer) -> Result<Pointer> {
    let start = machine.memory.pointer(cursor)?;
    if start.is_null() {
        return Ok(start);
    }
    let end = span(machine, start, separators, false)?;
    let rest = match machine.memory.byte(end)? {
        0 => Pointer::NULL,
        _ => machine.memory.write_bytes(end, &[0]).map(|()| end.plus(1))?,
    };
    machine.memory.set_pointer(cursor, rest).map(|()| start)
}

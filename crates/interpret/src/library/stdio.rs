//! `<stdio.h>`, less formats.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, SeekFrom};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use super::Arguments;
use super::errno::{self, EINVAL};
use super::stream::Stream;
use crate::machine::Machine;
use crate::memory::Use;
use crate::stop::Result;
use crate::word::Pointer;

const EOF: i32 = -1;
/// The size of the buffer that `tmpnam` fills.
const NAME_BYTES: u64 = 20;

shims! { SHIMS, "":
    "fopen" | "fopen64" "p:pp" |m, a| open(m, a.pointer(0), a.pointer(1)).and_then(|file| stream_over(m, file))?;
    "fdopen" "p:ip" |m, a| match m.library.files.device(a.int(0)) {
        Ok(_) => Some(m.open_stream(a.int(0))?),
        Err(error) => m.or_fail(Err(error), None)?,
    };
    "freopen" | "freopen64" "p:ppp" |m, a| reopen(m, a)?;
    "tmpfile" | "tmpfile64" "p:" |m, _| stream_over(m, tempfile::tempfile())?;
    "tmpnam" "p:p" |m, a| temporary_name(m, a.pointer(0))?;
    "fclose" "i:p" |m, a| {
        let result = m.close_device(a.pointer(0))?;
        m.free_stream(a.pointer(0)).and_then(|()| m.status(result))?
    };
    "remove" "i:p" |m, a| {
        let path = m.path(a.pointer(0))?;
        m.status(if path.is_dir() && !path.is_symlink() { fs::remove_dir(path) } else { fs::remove_file(path) })?
    };
    "rename" "i:pp" |m, a| {
        let result = fs::rename(m.path(a.pointer(0))?, m.path(a.pointer(1))?);
        m.status(result)?
    };

    "fputc" | "putc" | "fputc_unlocked" | "putc_unlocked" "i:ip" |m, a| put(m, a.pointer(1), a.byte(0))?;
    "__overflow" "i:pi" |m, a| put(m, a.pointer(0), a.byte(1))?;
    "putchar" | "putchar_unlocked" "i:i" |m, a| m.standard_stream(1).and_then(|file| put(m, file, a.byte(0)))?;
    "fputs" | "fputs_unlocked" "i:pp" |m, a| {
        let text = m.memory.string(a.pointer(0))?;
        if m.write_stream(a.pointer(1), &text)? { 1 } else { EOF }
    };
    "puts" "i:p" |m, a| {
        let (file, line) = (m.standard_stream(1)?, [m.memory.string(a.pointer(0))?, vec![b'\n']].concat());
        if m.write_stream(file, &line)? { line.len() as i32 } else { EOF }
    };
    "fwrite" | "fwrite_unlocked" "l:pllp" |m, a| {
        let bytes = m.memory.read_raw(a.pointer(0), a.size(1).saturating_mul(a.size(2)))?;
        if !bytes.is_empty() && m.write_stream(a.pointer(3), &bytes)? { a.size(2) } else { 0 }
    };
    "perror" ":p" |m, a| print_error(m, a.pointer(0))?;
    "fflush" | "fflush_unlocked" "i:p" |m, a| match a.pointer(0) {
        file if file.is_null() => {
            let result = m.library.flush_all();
            m.status(result)?
        }
        file => if m.flush_stream(file)? { 0 } else { EOF },
    };

    "fgetc" | "getc" | "fgetc_unlocked" | "getc_unlocked" | "__uflow" "i:p" |m, a| get(m, a.pointer(0))?;
    "getchar" | "getchar_unlocked" "i:" |m, _| m.standard_stream(0).and_then(|file| get(m, file))?;
    "ungetc" "i:ip" |m, a| unget(m.stream(a.pointer(1))?, a.int(0));
    "fgets" "p:pip" |m, a| {
        let line = read(m, a.pointer(2), a.int(1).max(1) as u64 - 1, Some(b'\n'))?;
        let is_read = !line.is_empty() || a.int(1) == 1;
        is_read.then(|| m.memory.write_string(a.pointer(0), &line).map(|()| a.pointer(0))).transpose()?
    };
    "fread" | "fread_unlocked" "l:pllp" |m, a| {
        let size = a.size(1).saturating_mul(a.size(2));
        if size != 0 {
            m.memory.check(a.pointer(0), size, 1, Use::Write)?;
        }
        let bytes = read(m, a.pointer(3), size, None)?;
        m.memory.write_bytes(a.pointer(0), &bytes).map(|()| bytes.len() as u64 / a.size(1).max(1))?
    };
    "getline" "l:ppp" |m, a| read_line(m, a, b'\n', a.pointer(2))?;
    "getdelim" | "__getdelim" "l:ppip" |m, a| read_line(m, a, a.byte(2), a.pointer(3))?;

    "fseek" | "fseeko" | "fseeko64" "i:pli" |m, a| seek(m, a.pointer(0), a.long(1), a.int(2))?;
    "ftell" | "ftello" | "ftello64" "l:p" |m, a| tell(m, a.pointer(0))?;
    "rewind" ":p" |m, a| seek(m, a.pointer(0), 0, 0).and_then(|_| m.stream(a.pointer(0)))?.has_failed = false;
    "fgetpos" "i:pp" |m, a| match tell(m, a.pointer(0))? {
        -1 => -1,
        position => m.memory.set_integer(a.pointer(1), 8, position as u64).map(|()| 0)?,
    };
    "fsetpos" "i:pp" |m, a| m.memory.integer(a.pointer(1), 8).and_then(|to| seek(m, a.pointer(0), to as i64, 0))?;
    "feof" "i:p" |m, a| m.stream(a.pointer(0)).map(|stream| stream.is_at_end && stream.unread.is_empty())?;
    "ferror" "i:p" |m, a| m.stream(a.pointer(0))?.has_failed;
    "clearerr" ":p" |m, a| m.stream(a.pointer(0)).map(|stream| (stream.is_at_end, stream.has_failed) = (false, false))?;
    "fileno" "i:p" |m, a| m.stream(a.pointer(0))?.descriptor;
    "setvbuf" "i:ppil" |m, a| m.stream(a.pointer(0)).map(|_| 0)?;
    "setbuf" ":pp" |m, a| m.stream(a.pointer(0)).map(drop)?;
    "flockfile" | "funlockfile" | "setlinebuf" ":p" |m, a| m.stream(a.pointer(0)).map(drop)?;
}

impl Machine<'_> {
    pub(super) fn path(&mut self, name: Pointer) -> Result<PathBuf> {
        Ok(OsString::from_vec(self.memory.string(name)?).into())
    }
}

fn open(machine: &mut Machine, name: Pointer, mode: Pointer) -> Result<io::Result<File>> {
    let (path, mode) = (machine.path(name)?, machine.memory.string(mode)?);
    let (mut options, is_update) = (OpenOptions::new(), mode.contains(&b'+'));
    match mode.first() {
        Some(b'r') => options.read(true).write(is_update),
        Some(b'w') => options.write(true).read(is_update).create(true).truncate(true).create_new(mode.contains(&b'x')),
        Some(b'a') => options.append(true).read(is_update).create(true),
        _ => return Ok(Err(errno::error(EINVAL))),
    };
    Ok(options.open(path))
}

fn stream_over(machine: &mut Machine, file: io::Result<File>) -> Result<Option<Pointer>> {
    let descriptor = file.map(|file| Some(machine.library.files.open(file)));
    machine.or_fail(descriptor, None)?.map(|descriptor| machine.open_stream(descriptor)).transpose()
}

fn reopen(machine: &mut Machine, arguments: Arguments) -> Result<Option<Pointer>> {
    let (name, mode, file) = (arguments.pointer(0), arguments.pointer(1), arguments.pointer(2));
    if name.is_null() {
        return machine.stream(file).map(|_| Some(file));
    }
    _ = machine.close_device(file)?;
    let descriptor = open(machine, name, mode)?.map(|opened| machine.library.files.open(opened));
    let descriptor = machine.or_fail(descriptor, -1)?;
    *machine.stream(file)? = Stream::over(descriptor);
    Ok((descriptor >= 0).then_some(file))
}

fn temporary_name(machine: &mut Machine, buffer: Pointer) -> Result<Option<Pointer>> {
    let buffer = if buffer.is_null() { machine.own_object("tmpnam", NAME_BYTES, |_, _| Ok(()))? } else { buffer };
    let Ok(file) = tempfile::Builder::new().prefix("file").rand_bytes(8).tempfile_in("/tmp") else { return Ok(None) };
    machine.memory.write_string(buffer, file.path().as_os_str().as_bytes()).map(|()| Some(buffer))
}

fn put(machine: &mut Machine, file: Pointer, byte: u8) -> Result<i32> {
    Ok(if machine.write_stream(file, &[byte])? { byte.into() } else { EOF })
}

fn print_error(machine: &mut Machine, context: Pointer) -> Result<()> {
    let (errno, file) = (machine.errno()?, machine.standard_stream(2)?);
    let message = errno::message(machine.memory.integer(errno, 4)? as i32);
    let context = if context.is_null() { Vec::new() } else { machine.memory.string(context)? };
    let separator: &[u8] = if context.is_empty() { b"" } else { b": " };
    machine.write_stream(file, &[&context, separator, message.as_bytes(), b"\n"].concat()).map(drop)
}

fn get(machine: &mut Machine, file: Pointer) -> Result<i32> {
    Ok(machine.read_byte(file)?.map_or(EOF, i32::from))
}

fn unget(stream: &mut Stream, character: i32) -> i32 {
    if character == EOF {
        return EOF;
    }
    stream.unread.push_front(character as u8);
    stream.is_at_end = false;
    character & 0xff
}

/// At most `limit` bytes, up to and with the `last`.
fn read(machine: &mut Machine, file: Pointer, limit: u64, last: Option<u8>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while (bytes.len() as u64) < limit && (bytes.is_empty() || bytes.last() != last.as_ref()) {
        let Some(byte) = machine.read_byte(file)? else { break };
        bytes.push(byte);
    }
    Ok(bytes)
}

/// `getdelim`, whose first arguments point to the buffer and its size.
fn read_line(machine: &mut Machine, arguments: Arguments, last: u8, file: Pointer) -> Result<i64> {
    let line = read(machine, file, i32::MAX as u64, Some(last))?;
    let (mut buffer, needed) = (machine.memory.pointer(arguments.pointer(0))?, line.len() as u64 + 1);
    if buffer.is_null() || machine.memory.integer(arguments.pointer(1), 8)? < needed {
        let Some(larger) = machine.realloc(buffer, needed)? else { return Ok(-1) };
        machine.memory.set_pointer(arguments.pointer(0), larger)?;
        machine.memory.set_integer(arguments.pointer(1), 8, needed)?;
        buffer = larger;
    }
    machine.memory.write_string(buffer, &line).map(|()| if line.is_empty() { -1 } else { line.len() as i64 })
}

pub fn position(offset: i64, whence: i32) -> io::Result<SeekFrom> {
    match whence {
        0 if offset >= 0 => Ok(SeekFrom::Start(offset as u64)),
        1 => Ok(SeekFrom::Current(offset)),
        2 => Ok(SeekFrom::End(offset)),
        _ => Err(errno::error(EINVAL)),
    }
}

fn seek(machine: &mut Machine, file: Pointer, offset: i64, whence: i32) -> Result<i32> {
    machine.flush_stream(file)?;
    let descriptor = machine.stream(file)?.descriptor;
    let result = position(offset, whence).and_then(|to| machine.library.files.seek(descriptor, to));
    if result.is_ok() {
        let stream = machine.stream(file)?;
        stream.unread.clear();
        stream.is_at_end = false;
    }
    machine.status(result)
}

fn tell(machine: &mut Machine, file: Pointer) -> Result<i64> {
    if machine.stream(file)?.unread.is_empty() {
        machine.flush_stream(file)?;
    }
    let Stream { descriptor, ref unread, .. } = *machine.stream(file)?;
    let unread = unread.len() as i64;
    let result = machine.library.files.seek(descriptor, SeekFrom::Current(0));
    machine.or_fail(result.map(|position| position as i64 - unread), -1)
}
